"""Where the water of every cell ends up: in which cold water, and how far away, or elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy
import shapely

from siteanalysis.core.geometry import points_along
from siteanalysis.core.grid import (
    BoolArray,
    Box,
    FloatArray,
    Geometry,
    GeometryArray,
    Grid,
    IntArray,
    padded,
)
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.measure.cells import burn, touched
from siteanalysis.measure.cold_water.stream_network import OFF_LINE_FT, Waters, sort_waters
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.schema.layers import ContextLayers
from siteanalysis.terrain import network
from siteanalysis.terrain.compiled import LEAVES, NO_DATA, SINK

# Of two destinations that the same water meets, the greater stands. Receiver n is COLD + n.
NO_GROUND, LEAVES_DATA, WARM_STREAM, DOUBTFUL_STREAM, CLOSED, COLD = range(-1, 5)
_SAMPLE_FT = 10.0
_SHEET_FLOW_ACRES = 0.25
_CONCENTRATION = 5
# What joins a cold stream at its mouth is another stream if it drains this share of it, or this.
_OTHER_STREAM_SHARE, _OTHER_STREAM_ACRES = 0.1, 5.0


@dataclass(frozen=True)
class FlowDestinations:
    """The code of each cell's destination and, if that is cold water, its flow distance to it.

    `arrivals` are the cells at which water is in a mapped stream that is or feeds cold water.
    """

    codes: Grid
    flow_ft: FloatArray
    arrivals: IntArray = field(default_factory=lambda: np.empty(0, np.int64))

    def crop(self, box: Box) -> "FlowDestinations":
        """Return a copy of the part that covers a box, without the `arrivals`."""
        part = self.codes.crop(box)
        return FlowDestinations(
            part.holding(part.values.copy()), self.flow_ft[self.codes.window(box)].copy()
        )


def destinations_at(
    grids: Sequence[FlowDestinations], xy: FloatArray
) -> tuple[IntArray, FloatArray]:
    """Return the destination and flow distance at points, from the first grid with ground there."""
    codes, flow_ft = np.full(len(xy), NO_GROUND, np.int16), np.zeros(len(xy), np.float32)
    for grid in grids:
        cells = grid.codes.cells_at(xy)
        here = (cells >= 0) & (codes == NO_GROUND)
        codes[here] = grid.codes.values.ravel()[cells[here]]
        flow_ft[here] = grid.flow_ft.ravel()[cells[here]]
    return codes, flow_ft


def waters_on(surfaces: list[Grid], around: ContextLayers) -> Waters | None:
    """Sort the mapped streams by the fall of some grids, if any cold water is mapped."""
    if not around.cold_reaches:
        return None
    return sort_waters(around.cold_reaches, around.streams or [], surfaces)


def chained_destinations(routings: list[FlowDirections], waters: Waters) -> list[FlowDestinations]:
    """Return the destinations on some grids, each of which hands its water to those after it."""
    chain: list[FlowDestinations] = []
    for routing in routings[::-1]:
        chain.insert(0, trace_destinations(routing, waters, chain))
    return chain


def trace_destinations(
    routing: FlowDirections, waters: Waters, onward: Sequence[FlowDestinations] = ()
) -> FlowDestinations:
    """Follow all of a grid's water. What leaves it goes on over the `onward` grids.

    Water is in a mapped stream once its D8 path comes within 50 ft of the line. The flow distance
    is along the cells to there, and then along the lines (docs/methods.md, Cold water).
    """
    surface, directions = routing.surface, routing.directions.ravel()
    waters = waters.within(surface.bounds)
    arrives = arrivals(routing, waters)
    ends = np.flatnonzero(
        (arrives | (directions == LEAVES) | (directions == SINK)) & (directions != NO_DATA)
    )
    xy, is_cold = surface.centers(ends), arrives[ends]
    end_codes, left_ft = np.zeros(ends.size, np.int16), np.zeros(ends.size, np.float32)
    end_codes[~is_cold], left_ft[~is_cold] = destinations_at(onward, xy[~is_cold])
    end_codes = end_codes.clip(LEAVES_DATA)
    end_codes[directions[ends] == SINK] = CLOSED
    end_codes[is_cold], left_ft[is_cold] = _nearest_course(waters, xy[is_cold], surface)
    end_of = network.label_upstream(routing.directions, ends, np.arange(1, ends.size + 1))
    codes = np.append(np.int16(NO_GROUND), end_codes)[end_of]
    flow_ft = network.distances(routing.directions, ends, codes >= COLD).reshape(codes.shape)
    flow_ft *= surface.cell_ft
    flow_ft += np.append(np.float32(0), left_ft)[end_of]
    for joined, lines in ((WARM_STREAM, waters.warm), (DOUBTFUL_STREAM, waters.doubtful)):
        if lines.size and (end_codes < joined).any():
            seeds = np.flatnonzero(_near(surface, lines))
            seeds = seeds[directions[seeds] != NO_DATA]
            passes = network.label_upstream(routing.directions, seeds, np.ones(seeds.size, int))
            np.maximum(codes, joined, out=codes, where=passes > 0)
    return FlowDestinations(surface.holding(codes), flow_ft, ends[is_cold])


def arrivals(routing: FlowDirections, waters: Waters) -> BoolArray:
    """Mark the cells whose water is in cold water, or in a mapped stream that feeds it."""
    marks = _near(routing.surface, waters.courses)
    for mouth in waters.mouths:
        _let_others_pass(marks, mouth, routing)
    return marks


def exits_short_of_cold_water(
    routing: FlowDirections, cells: IntArray, waters: Waters
) -> FloatArray:
    """Return where the water of some cells leaves the grid without having reached cold water."""
    marks = arrivals(routing, waters.within(routing.surface.bounds))
    ends = np.unique(network.first_marked(routing.directions, marks, cells))
    return routing.surface.centers(ends[~marks[ends] & (routing.directions.ravel()[ends] != SINK)])


def _clipped(shapes: GeometryArray, surface: Grid) -> GeometryArray:
    return np.asarray(
        shapely.intersection(shapes, shapely.box(*padded(surface.bounds, 2 * OFF_LINE_FT)))
    )


def _near(surface: Grid, shapes: GeometryArray) -> BoolArray:
    simple = shapely.simplify(_clipped(shapes, surface), 1)
    return burn(surface, list(shapely.buffer(simple, OFF_LINE_FT, quad_segs=4))).ravel()


def _let_others_pass(marks: BoolArray, mouth: Geometry, routing: FlowDirections) -> None:
    """Near a mouth, mark the cold stream's own channel instead of all that is close to its line.

    Otherwise a warm river that passes the mouth would make its whole basin cold.
    """
    surface, accumulation = routing.surface, routing.flow_accumulation.ravel()
    above, tip = shapely.get_coordinates(mouth)[[0, -1]]
    reach_ft = OFF_LINE_FT + surface.cell_ft
    near = touched(surface, shapely.Point(tip).buffer(mouth.length + reach_ft))
    abreast = touched(surface, shapely.Point(above).buffer(OFF_LINE_FT))
    if not abreast.size:
        return
    stem = network.path(routing.directions, abreast[accumulation[abreast].argmax()])
    stem = stem[: np.append(np.isin(stem, near), False).argmin()]
    away_ft = np.hypot(*(surface.centers(stem) - tip).T)
    if not (away_ft <= reach_ft).any():
        return
    if accumulation[stem[0]] < _CONCENTRATION * np.median(accumulation[near]):
        return
    cells_per_acre = SQFT_PER_ACRE / surface.cell_sqft
    other = np.minimum(
        _OTHER_STREAM_SHARE * accumulation[stem], _OTHER_STREAM_ACRES * cells_per_acre
    )
    is_joined = (np.diff(accumulation[stem]) >= other[:-1]) & (away_ft[1:] <= reach_ft)
    last = int(min(away_ft.argmin(), np.append(is_joined, True).argmax()))
    is_beyond = (surface.centers(near) - tip) @ (tip - above) > 0
    marks[near[is_beyond | (accumulation[near] >= _SHEET_FLOW_ACRES * cells_per_acre)]] = False
    marks[stem] = np.arange(stem.size) <= last


def _nearest_course(waters: Waters, xy: FloatArray, surface: Grid) -> tuple[IntArray, FloatArray]:
    """Return the cold water that the mapped stream nearest to each point leads to, and how far."""
    if not len(xy):
        return np.empty(0, int), np.empty(0)
    window = padded(surface.bounds, 4 * OFF_LINE_FT + surface.cell_ft)
    rows = []
    is_area = shapely.get_dimensions(waters.courses) == 2
    for i, course in enumerate(waters.courses):
        for line in shapely.get_parts(course.boundary if is_area[i] else course):
            points = points_along(line, _SAMPLE_FT)
            left_ft = np.linspace(line.length, 0, len(points)) + waters.onward_ft[i]
            table = np.column_stack([points, np.full(len(points), i), np.nan_to_num(left_ft)])
            rows.append(table[((points >= window[:2]) & (points <= window[2:])).all(axis=1)])
    samples = np.concatenate(rows)
    course, flow_ft = np.zeros(len(xy), int), np.zeros(len(xy))
    outside = np.ones(len(xy), bool)
    for i in np.flatnonzero(is_area).tolist():
        inside = shapely.contains_xy(_clipped(waters.courses[[i]], surface)[0], xy)
        course[inside], outside[inside] = i, False
    if outside.any() and len(samples):
        gap_ft, nearest = scipy.spatial.KDTree(samples[:, :2]).query(xy[outside])
        course[outside], flow_ft[outside] = samples[nearest, 2], gap_ft + samples[nearest, 3]
    return COLD + waters.receiver[course], flow_ft
