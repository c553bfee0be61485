"""Whether ground drains to a cold-water stream."""

from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.measure.cells import burn
from siteanalysis.measure.routing import Routing
from siteanalysis.model.bounds import ColdWater
from siteanalysis.model.geometry import parts, points_along
from siteanalysis.model.grid import Array, Geometry, Grid
from siteanalysis.model.layers import Surroundings
from siteanalysis.terrain import network
from siteanalysis.terrain.compiled import SINK

# Mapped lines sit this far off the lidar channel, and have gaps this wide.
OFF_LINE_FT = 50.0
_CLEAR_FALL_FT = 0.5
_SLIVER_FRACTION = 0.01
_SLIVER_SQFT = 1000.0
_STATE_IT = "Or state it from the Village's map (site.cold_water)."


@dataclass(frozen=True)
class Trace:
    """Water on its way downhill.

    `cold_sqft` of ground is known to reach cold water, and `closed_sqft` a closed depression. The
    rest stands at `xy`, with the area that it comes from, and whether it has joined a mapped
    stream that reaches none or that may.
    """

    xy: Array
    sqft: Array
    in_warm: Array
    in_doubt: Array
    cold_sqft: float = 0.0
    closed_sqft: float = 0.0

    @classmethod
    def starting(cls, xy: Array, sqft: Array) -> "Trace":
        """Return water that has not moved yet."""
        return cls(xy, sqft, np.zeros(sqft.size, bool), np.zeros(sqft.size, bool))


def follow(trace: Trace, routing: Routing, around: Surroundings) -> Trace:
    """Carry water across one grid, to cold water or to the edge."""
    surface, directions = routing.surface, routing.directions
    cells = surface.cells_at(trace.xy)
    here = (cells >= 0) & np.isfinite(surface.values.ravel()[cells])
    if not here.any():
        return trace
    starts = cells[here]
    cold, doubtful, warm = (_near(surface, lines) for lines in _sort_streams(around, surface))
    ends = network.first_marked(directions, cold, starts)
    xy, in_warm, in_doubt = trace.xy.copy(), trace.in_warm.copy(), trace.in_doubt.copy()
    xy[here] = surface.centres(ends)
    for joined, marks in ((in_warm, warm), (in_doubt, doubtful)):
        if marks.any():
            joined[here] |= marks[network.first_marked(directions, marks, starts)]
    is_cold, arrived = np.zeros((2, here.size), bool)
    is_cold[here] = cold[ends]
    arrived[here] = cold[ends] | (directions.ravel()[ends] == SINK)
    # Water that stands in one place with one history goes on as one.
    states = np.column_stack([xy, in_warm, in_doubt])[~arrived]
    states, index = np.unique(states, axis=0, return_inverse=True)
    return Trace(
        states[:, :2],
        np.bincount(index.ravel(), trace.sqft[~arrived], len(states)),
        states[:, 2] > 0,
        states[:, 3] > 0,
        trace.cold_sqft + float(trace.sqft[is_cold].sum()),
        trace.closed_sqft + float(trace.sqft[arrived & ~is_cold].sum()),
    )


def feeders(around: Surroundings, surface: Grid) -> Geometry:
    """Return the mapped streams that lead to cold water."""
    return shapely.GeometryCollection(_sort_streams(around, surface)[0][1:])


def _near(surface: Grid, shapes: list[Geometry]) -> Array:
    window = shapely.box(*surface.bounds).buffer(OFF_LINE_FT)
    inside = [shape & window for shape in shapes if shape.intersects(window)]
    return burn(surface, [shape.buffer(OFF_LINE_FT) for shape in inside]).ravel()


def _sort_streams(
    around: Surroundings, surface: Grid
) -> tuple[list[Geometry], list[Geometry], list[Geometry]]:
    """Sort mapped water into what is or feeds cold water, what may, and what does not."""
    cold = around.cold_water
    if cold is None:
        return [], [], []
    zone = cold.buffer(OFF_LINE_FT)
    streams = shapely.difference([stream.geometry for stream in around.streams or []], zone)
    lines = np.array([line for stream in streams for line in parts(stream, 1)], object)
    if not lines.size:
        return [cold], [], []
    falls = _falls_ft(lines, surface)
    lines = np.where(falls < -_CLEAR_FALL_FT, shapely.reverse(lines), lines)
    mouths, heads = shapely.get_point(lines, -1), shapely.get_point(lines, 0)
    feeds = _upstream_of(zone, lines, mouths)
    # Where the DEM does not show which way a line runs, it may have been drawn backwards.
    either = np.where(np.abs(falls) > _CLEAR_FALL_FT, mouths, shapely.union(mouths, heads))
    may_feed = _upstream_of(zone, lines, either)
    return [cold, *lines[feeds]], list(lines[may_feed & ~feeds]), list(lines[~may_feed])


def _falls_ft(lines: Array, surface: Grid) -> Array:
    """Return how far each line falls over its part on the grid, or 0."""
    falls = np.zeros(lines.size)
    for i in np.flatnonzero(shapely.intersects(lines, shapely.box(*surface.bounds))):
        cells = surface.cells_at(points_along(lines[i], max(surface.cell_ft, 10)))
        heights = surface.values.ravel()[cells[cells >= 0]]
        heights = heights[np.isfinite(heights)]
        if third := heights.size // 3:
            falls[i] = np.median(heights[:third]) - np.median(heights[-third:])
    return falls


def _upstream_of(zone: Geometry, lines: Array, mouths: Array) -> Array:
    source, target = shapely.STRtree(lines).query(mouths, "dwithin", OFF_LINE_FT)
    reached: Array = shapely.dwithin(mouths, zone, 1.0)
    while (fresh := reached[target] & ~reached[source]).any():
        reached[source[fresh]] = True
    return reached


def judge_cold_water(
    trace: Trace | None, site_sqft: float, stated: bool | None, *, streams_complete: bool
) -> ColdWater:
    """Decide for a site. `trace` is None where there is no cold-water layer."""
    if stated is not None:
        return ColdWater(stated, None, "stated")
    if trace is None:
        question = f"Can you supply the trout streams? (layers.cold_water) {_STATE_IT}"
        return ColdWater(None, None, "no cold-water layer", question)
    sliver_sqft = min(_SLIVER_FRACTION * site_sqft, _SLIVER_SQFT)
    fraction, source = min(trace.cold_sqft / site_sqft, 1.0), "flow traced on the DEM"
    if trace.cold_sqft > sliver_sqft:
        return ColdWater(True, fraction, source)
    open_sqft = site_sqft - trace.closed_sqft
    if open_sqft - trace.sqft[trace.in_warm & ~trace.in_doubt].sum() > sliver_sqft:
        question = (
            "Where does the water go after it leaves the data? "
            f"Supply a wider DEM (layers.regional_dem) or the streams (layers.streams). {_STATE_IT}"
        )
    elif open_sqft > sliver_sqft and not streams_complete:
        question = (
            "The site drains to a mapped stream that meets no cold water. Is there none beyond "
            f"the data? (settings.streams_complete) {_STATE_IT}"
        )
    else:
        return ColdWater(False, fraction, source)
    return ColdWater(None, fraction or None, source, question)
