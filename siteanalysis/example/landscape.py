"""The ground of the invented village: a trout valley between bluffs, with streets and ditches.

Positions are in feet from the south-west corner.
"""

from dataclasses import dataclass

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import FloatArray, Geometry

WIDTH_FT, HEIGHT_FT, CELL_FT = 5200, 4000, 4
STREETS_X = (500, 1100, 1700, 2300, 2900)
STREETS_Y = (1150, 1500, 1850, 2200)
HIGHWAY_Y = STREETS_Y[-1]
_DITCH_OFFSET_FT = 22
_WATERWAY_X = 3750


@dataclass(frozen=True)
class Landscape:
    """Heights (north row first), and the lines and soils that go with them."""

    z_ft: FloatArray
    creek: shapely.LineString
    waterway: shapely.LineString
    roads: list[shapely.LineString]
    culverts: list[shapely.LineString]
    soils: list[tuple[str, str, str, float, Geometry]]
    wetland: Geometry


def cell_centers() -> tuple[FloatArray, FloatArray]:
    """Return the x and y of every cell."""
    x, y = (np.arange(CELL_FT / 2, size, CELL_FT) for size in (WIDTH_FT, HEIGHT_FT))
    across, up = np.meshgrid(x, y[::-1])
    return across, up


def _noise(rng: np.random.Generator, scale_ft: float) -> FloatArray:
    """Return smooth noise of about unit height, with bumps of about this size."""
    shape = np.array([HEIGHT_FT, WIDTH_FT]) // CELL_FT
    coarse = rng.standard_normal((shape * CELL_FT / scale_ft).astype(int) + 2)
    return np.asarray(ndimage.zoom(coarse, shape / coarse.shape, order=3))


def ease(t: FloatArray) -> FloatArray:
    """Rise smoothly from 0 to 1, as `t` does."""
    t = np.clip(t, 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def _distance_ft(line: Geometry) -> FloatArray:
    off_line = np.ones((HEIGHT_FT // CELL_FT, WIDTH_FT // CELL_FT), bool)
    x, y = shapely.get_coordinates(line.segmentize(1)).T
    rows = ((HEIGHT_FT - y) // CELL_FT).astype(int).clip(0, off_line.shape[0] - 1)
    off_line[rows, (x // CELL_FT).astype(int).clip(0, off_line.shape[1] - 1)] = False
    return np.asarray(
        ndimage.gaussian_filter(ndimage.distance_transform_edt(off_line), 1) * CELL_FT
    )


def _where_positive(field: FloatArray) -> Geometry:
    rimmed = np.pad(field[::5, ::5], 1, constant_values=-1e6)
    rings = contourpy.contour_generator(z=rimmed).lines(0)
    area: Geometry = shapely.Polygon()
    for ring in rings:
        xy = (np.asarray(ring) - 1) * 5 * CELL_FT * (1, -1) + (0, HEIGHT_FT)
        area ^= shapely.make_valid(shapely.Polygon(xy)).buffer(0)
    return polygonal(area.simplify(2))


def make_landscape(rng: np.random.Generator) -> Landscape:
    """Shape the valley."""
    x, y = cell_centers()
    phases = rng.uniform(0, 2 * np.pi, 3)
    along = np.linspace(WIDTH_FT, 0, 400)
    bends = 110 * np.sin(along / 400 + phases[0]) + 45 * np.sin(along / 130 + phases[1])
    creek = shapely.LineString(np.column_stack([along, 2950 + bends]))
    down = np.linspace(150, 3200, 200)
    sway = 70 * np.sin((down - HIGHWAY_Y) / 330) + 14 * np.sin((down - HIGHWAY_Y) / 90)
    full = shapely.LineString(np.column_stack([_WATERWAY_X + sway, down]))
    waterway = parts(full - creek, 1)[0]
    to_creek, to_waterway = _distance_ft(creek), _distance_ft(waterway)

    spurs = 45 * _noise(rng, 420) + 55 * np.sin(x / 170 + phases[2]) * ease((900 - y) / 400)
    up_bluff = (
        np.maximum(930 - y - 620 * np.exp(-(((x - _WATERWAY_X) / 420) ** 2)), y - 3380) + spurs
    )
    z = 812 + 0.003 * x + 0.016 * ndimage.gaussian_filter(to_creek, 15)
    z += 135 * ease(up_bluff / 720) + 0.35 * _noise(rng, 330)
    z += 2.2 * _noise(rng, 520) * ease((x - 3050) / 400) * ease((2500 - y) / 400)
    z -= 5.0 * np.exp(-((to_waterway / 210) ** 2)) * ease(to_creek / 500)
    z -= 1.5 * ease(1 - to_creek / 260)
    natural = z.copy()
    z -= 1.6 * ease(1 - to_waterway / 20) + 4.5 * ease((26 - to_creek) / 18)

    roads = [shapely.LineString([(0, HIGHWAY_Y), (WIDTH_FT, HIGHWAY_Y)])]
    roads += [shapely.LineString([(STREETS_X[0], s), (STREETS_X[-1], s)]) for s in STREETS_Y[:-1]]
    roads += [shapely.LineString([(s, STREETS_Y[0]), (s, HIGHWAY_Y)]) for s in STREETS_X]
    to_road = _distance_ft(shapely.MultiLineString(roads))
    crown = ndimage.gaussian_filter(natural, 40 / CELL_FT) + 0.8 - 0.02 * to_road
    z += (crown - z) * ease((21 - to_road) / 9)
    z -= 1.2 * ease(1 - np.abs(to_road - _DITCH_OFFSET_FT) / 9)
    outfalls = [
        shapely.LineString([(s - 22, HIGHWAY_Y + 22), (s - 22, 3200)]) for s in STREETS_X[::2]
    ]
    outfalls = [parts(outfall - creek, 1)[0] for outfall in outfalls]
    to_outfall = _distance_ft(shapely.MultiLineString(outfalls))
    z -= 1.8 * ease(1 - to_outfall / 14) * ease((to_road - 14) / 6) * ease(to_creek / 30)
    z += 0.025 * rng.standard_normal(z.shape) + 0.04 * _noise(rng, 30)

    crossings = [
        (s + side * _DITCH_OFFSET_FT, t) for s in STREETS_X for t in STREETS_Y for side in (-1, 1)
    ]
    culverts = [
        shapely.LineString([(s, t - 24), (s, t + 24)])
        for s, t in [*crossings, (_WATERWAY_X, HIGHWAY_Y)]
    ]
    wet = 95 + 55 * _noise(rng, 380) - to_creek
    soils = _soils(
        [
            ("Wt", "Invented muck, wet", "B/D", 0.24, wet + 70),
            ("Bf", "Invented stony loam, 20 to 35 percent slopes", "D", 0.43, up_bluff - 170),
            ("Ft", "Invented silt loam, foot slopes", "C", 0.43, up_bluff + 90),
            (
                "Dw",
                "Invented silty clay loam, drainageways",
                "C",
                0.32,
                95 + 25 * _noise(rng, 250) - to_waterway,
            ),
            ("Ou", "Invented sandy loam, outwash", "A", 0.17, _noise(rng, 750) - 0.6),
            ("Te", "Invented silt loam, terraces", "B", 0.32, np.ones_like(z)),
        ]
    )
    return Landscape(
        z_ft=z.astype(np.float32),
        creek=creek,
        waterway=waterway,
        roads=roads,
        culverts=culverts,
        soils=soils,
        wetland=_where_positive(wet),
    )


def _soils(
    fields: list[tuple[str, str, str, float, FloatArray]],
) -> list[tuple[str, str, str, float, Geometry]]:
    """Give each soil the ground where its field is positive and no earlier soil lies."""
    rest: Geometry = shapely.box(0, 0, WIDTH_FT, HEIGHT_FT)
    soils: list[tuple[str, str, str, float, Geometry]] = []
    for symbol, name, group, erodibility, field in fields:
        area = _where_positive(field)
        soils.append((symbol, name, group, erodibility, polygonal(rest & area)))
        rest = polygonal(rest - area)
    return soils
