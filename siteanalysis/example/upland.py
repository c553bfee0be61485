"""The ground north of the invented valley, where not all water goes to the creek.

A trout branch cuts the bluff. Beyond the divide lie a kettle with no outlet, and a warm stream that
runs off the map. Nothing south of the creek is changed.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.example.landscape import CELL_FT, HEIGHT_FT, WIDTH_FT, Landscape, ease

NORTH_FT = 5200
LANE_Y = 4480
LANE_X = (500, 4100)
_KETTLE = (800, 4800)
_BRANCH_X, _BRANCH_HEAD_Y = 2330, 4750
_RUN_HEAD_X = 3350
_ROUNDING_FT = 3.0


@dataclass(frozen=True)
class Upland:
    """The heights of the whole village (north row first), and the upland's own lines."""

    z_ft: FloatArray
    branch: shapely.LineString
    run: shapely.LineString
    kettle: shapely.Point
    lane: shapely.LineString
    soil: Geometry


def _branch_x(y: FloatArray) -> FloatArray:
    return np.asarray(_BRANCH_X + 85 * np.sin(y / 260) + 18 * np.sin(y / 75))


def _run_y(x: FloatArray) -> FloatArray:
    return np.asarray(4850 + 70 * np.sin(x / 290) + 15 * np.sin(x / 85))


def _lower(one: FloatArray, other: FloatArray) -> FloatArray:
    """Return the lower of two surfaces, with the ridge between them rounded off."""
    overlap = np.clip(1 - np.abs(one - other) / _ROUNDING_FT, 0, 1)
    return np.asarray(np.minimum(one, other) - _ROUNDING_FT / 4 * overlap**2)


def add_upland(land: Landscape, rng: np.random.Generator) -> Upland:
    """Carry the north bluff on as a plateau, and cut the three hollows in it."""
    x, y = np.meshgrid(
        np.arange(CELL_FT / 2, WIDTH_FT, CELL_FT), np.arange(NORTH_FT - CELL_FT / 2, 0, -CELL_FT)
    )
    rows = (NORTH_FT - HEIGHT_FT) // CELL_FT
    brow, below = (ndimage.gaussian_filter1d(land.z_ft[row], 3) for row in (0, 5))
    grade, beyond_ft = (brow - below) / (5 * CELL_FT), y[:rows] - y[rows]
    plateau = brow + 0.03 * beyond_ft + (grade - 0.03) * 60 * (1 - np.exp(-beyond_ft / 60))
    plateau += (ndimage.gaussian_filter1d(brow, 80) + 6 - brow) * ease(beyond_ft / 450)
    z = np.vstack([plateau, land.z_ft])

    down = np.linspace(_BRANCH_HEAD_Y, 2600, 200)
    branch = parts(shapely.LineString(np.column_stack([_branch_x(down), down])) - land.creek, 1)[0]
    mouth_x, mouth_y = branch.coords[-1]
    mouth_ft = z[int((NORTH_FT - mouth_y) / CELL_FT), int(mouth_x / CELL_FT)]
    up = ((y - mouth_y) / (_BRANCH_HEAD_Y - mouth_y)).clip(0, 1)
    to_branch = np.hypot(x - _branch_x(y.clip(None, _BRANCH_HEAD_Y)), (y - _BRANCH_HEAD_Y).clip(0))
    coulee = mouth_ft + (955 - mouth_ft) * (0.1 * up + 0.9 * ease(up**1.6))
    coulee += (0.3 - 0.25 * ease(up**2)) * to_branch
    to_run = np.hypot(y - _run_y(x.clip(_RUN_HEAD_X)), (_RUN_HEAD_X - x).clip(0))
    draw = 972 - 0.018 * (x - _RUN_HEAD_X).clip(0) + 0.045 * to_run
    draw -= 2 * ease(1 - to_run / 20)
    to_kettle = np.hypot((x - _KETTLE[0]) / 1.5, y - _KETTLE[1])
    kettle = 952 + 0.06 * np.hypot(to_kettle, 60)
    # Each of the upland's hollows ends at the brow, so none reaches over it into the valley.
    hollows = _lower(draw, kettle) + 0.3 * (HEIGHT_FT + 250 - y).clip(0)
    cut = _lower(_lower(z, hollows), coulee) - z
    z += cut * ease((y - mouth_y) / 40)
    swells = ndimage.zoom(rng.standard_normal((rows // 50, WIDTH_FT // 200)), 50)
    z[:rows] += 0.3 * swells * ease(beyond_ft / 200) + 0.025 * rng.standard_normal(swells.shape)

    along = np.linspace(_RUN_HEAD_X, WIDTH_FT, 150)
    return Upland(
        z_ft=z.astype(np.float32),
        branch=branch,
        run=shapely.LineString(np.column_stack([along, _run_y(along)])),
        kettle=shapely.Point(_KETTLE),
        lane=shapely.LineString([(end, LANE_Y) for end in LANE_X]),
        soil=shapely.box(0, HEIGHT_FT, WIDTH_FT, NORTH_FT),
    )
