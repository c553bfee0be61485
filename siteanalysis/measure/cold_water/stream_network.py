"""The mapped streams: which way each runs, and which lead to cold water."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
import shapely
from shapely.ops import substring

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.geometry import parts, points_along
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
from siteanalysis.core.units import FT_PER_MILE
from siteanalysis.schema.layers import ColdReach, Line

# Mapped lines sit this far off the lidar channel, and have gaps this wide.
OFF_LINE_FT = 50.0
# Within this of a cold stream's mouth, being near it is not the same as flowing into it.
MOUTH_FT = 200.0
# A line that stops short of another ahead of it, as at a road, joins it; or from farther, may.
_SURE_GAP_FT, _WIDEST_GAP_FT = 150.0, 1000.0
_CLEAR_FALL_FT = 0.5
_END_STRETCH_FT, _END_SEARCH_FT = 3000.0, 2 * FT_PER_MILE
# The fall along an end's stretch shows on this many cells.
MOST_END_CELLS = 100_000
_AROUND_FT = np.array([(x, y) for x in (-35, 0, 35) for y in (-35, 0, 35)])


@dataclass(frozen=True)
class Waters:
    """Mapped water, sorted by where it leads.

    `courses` are cold water and then the lines that feed it, each drawn downstream. For each,
    `receiver` is an index of `receivers`, and `onward_ft` the way left from its end, which is NaN
    for cold water itself. `mouths` are lines along the last stretch of each cold stream.
    """

    receivers: list[Receiver]
    courses: GeometryArray
    receiver: IntArray
    onward_ft: FloatArray
    doubtful: GeometryArray
    warm: GeometryArray
    mouths: GeometryArray

    def within(self, box: Box) -> "Waters":
        """Return the shapes that come near a box."""
        near = shapely.box(*padded(box, 2 * MOUTH_FT))
        kept = shapely.intersects(near, self.courses)
        return replace(
            self,
            courses=self.courses[kept],
            receiver=self.receiver[kept],
            onward_ft=self.onward_ft[kept],
            doubtful=self.doubtful[shapely.intersects(near, self.doubtful)],
            warm=self.warm[shapely.intersects(near, self.warm)],
            mouths=self.mouths[shapely.intersects(near, self.mouths)],
        )


@dataclass(frozen=True)
class _Ends:
    """The ends of the cold streams. Those that the DEM does not settle are taken as drawn."""

    mouths: GeometryArray
    unsure_mouths: GeometryArray
    unsure_heads: GeometryArray


def _shapes(shapes: Sequence[Geometry]) -> GeometryArray:
    return np.array(shapes, object)


def sort_waters(reaches: list[ColdReach], streams: list[Line], surfaces: list[Grid]) -> Waters:
    """Sort mapped water into what is or feeds cold water, what may, and what does not."""
    receivers = sorted({reach.receiver for reach in reaches})
    cold = _shapes([reach.geometry for reach in reaches])
    receiver = np.array([receivers.index(reach.receiver) for reach in reaches], int)
    ends = _cold_ends(cold, surfaces)
    lines = _outside(_shapes([stream.geometry for stream in streams]), cold, ends)
    falls = _falls_ft(lines, surfaces)
    lines = np.where(falls < -_CLEAR_FALL_FT, shapely.reverse(lines), lines)
    # Each line is a way as it runs and, where the DEM does not show that, a way back as well.
    unclear = np.flatnonzero(np.abs(falls) <= _CLEAR_FALL_FT)
    bridges = _bridges(lines, unclear, cold, ends)
    is_guess = np.append(np.zeros(lines.size, bool), shapely.length(bridges) > _SURE_GAP_FT)
    lines = np.append(lines, bridges)
    line_of = np.append(np.arange(lines.size), unclear)
    ways = np.append(lines, shapely.reverse(lines[unclear]))
    met, is_sure = _contacts(ways, line_of, cold, ends)
    sure_links = _links(ways, line_of, ~is_guess[line_of])
    onward_ft, last = _way_down(sure_links, is_sure & ~is_guess[line_of])
    links = _links(ways, line_of, np.ones(ways.size, bool))
    may_arrive = (met >= 0) | _runs_beside(ways, cold, ends)
    shortest_first = np.argsort(onward_ft, kind="stable")[: np.isfinite(onward_ft).sum()]
    fed, first = np.unique(line_of[shortest_first], return_index=True)
    feeders = shortest_first[first]
    emptied = met[last[feeders]]
    gap_ft = shapely.distance(shapely.get_point(ways[last[feeders]], -1), cold[emptied])
    feeds = np.isin(np.arange(lines.size), fed)
    may_feed = np.isin(np.arange(lines.size), line_of[_way_down(links, may_arrive)[1] >= 0])
    return Waters(
        receivers=receivers,
        courses=np.append(cold, ways[feeders]),
        receiver=np.append(receiver, receiver[emptied]),
        onward_ft=np.append(np.full(cold.size, np.nan), onward_ft[feeders] + gap_ft),
        doubtful=lines[may_feed & ~feeds],
        warm=lines[~may_feed & (np.arange(lines.size) < lines.size - bridges.size)],
        mouths=ends.mouths,
    )


def _falls_ft(lines: GeometryArray, surfaces: list[Grid]) -> FloatArray:
    """Return how far each line falls, on the surface that holds most of it, or 0."""
    falls, seen = np.zeros(lines.size), np.zeros(lines.size)
    for surface in surfaces:
        for i in np.flatnonzero(shapely.intersects(shapely.box(*surface.bounds), lines)):
            xy = points_along(lines[i], 20)
            # The lowest ground near a mapped line is the stream, wherever the line itself lies.
            cells = surface.cells_at((xy[:, None] + _AROUND_FT).reshape(-1, 2)).reshape(len(xy), -1)
            around = np.where(cells >= 0, surface.values.flat[cells], np.nan)
            heights = around[np.isfinite(around).all(axis=1)].min(axis=1)
            if heights.size > seen[i] and (third := heights.size // 3):
                falls[i] = np.median(heights[:third]) - np.median(heights[-third:])
                seen[i] = heights.size
    return falls


def _last(line: shapely.LineString, length_ft: float) -> Geometry:
    return substring(line, max(line.length - length_ft, line.length / 2), line.length)


def _free_ends(cold: GeometryArray) -> tuple[GeometryArray, BoolArray]:
    """Return a line toward each end that meets no other cold water, and whether it is as drawn."""
    lines = [line for shape in cold for line in parts(shape, 1)]
    chains = _shapes(parts(shapely.line_merge(shapely.MultiLineString(lines)), 1))
    chains = chains[~shapely.is_closed(chains)]
    toward = np.append(chains, shapely.reverse(chains))
    others = np.append(chains, cold[shapely.get_dimensions(cold) == 2])
    end, other = shapely.STRtree(others).query(
        shapely.get_point(toward, -1), "dwithin", OFF_LINE_FT
    )
    free = np.setdiff1d(np.arange(toward.size), end[other != end % max(chains.size, 1)])
    return toward[free], free < chains.size


def boxes_at_ends(reaches: list[ColdReach], view: Box) -> list[Box]:
    """Return the ground near a view whose fall tells the cold streams' mouths from their heads."""
    toward, _ = _free_ends(_shapes([reach.geometry for reach in reaches]))
    stretches = [_last(line, _END_STRETCH_FT) for line in toward]
    near = shapely.box(*padded(view, _END_SEARCH_FT))
    return [padded(line.bounds, 2 * OFF_LINE_FT) for line in stretches if line.intersects(near)]


def _cold_ends(cold: GeometryArray, surfaces: list[Grid]) -> _Ends:
    toward, is_last = _free_ends(cold)
    falls = _falls_ft(_shapes([_last(line, _END_STRETCH_FT) for line in toward]), surfaces)
    # A short or gentle stream may show its fall only from end to end.
    falls = np.where(np.abs(falls) > _CLEAR_FALL_FT, falls, _falls_ft(toward, surfaces))
    unclear = np.abs(falls) <= _CLEAR_FALL_FT
    stretches = _shapes([_last(line, MOUTH_FT) for line in toward])
    return _Ends(
        stretches[np.where(unclear, is_last, falls > 0)],
        shapely.get_point(stretches[unclear & is_last], -1),
        shapely.get_point(stretches[unclear & ~is_last], -1),
    )


def _outside(streams: GeometryArray, cold: GeometryArray, ends: _Ends) -> GeometryArray:
    """Return the streams less their parts along cold water. One that passes a mouth stays whole."""
    tree = shapely.STRtree(streams)
    reach, stream = tree.query(cold, "dwithin", OFF_LINE_FT)
    zones = {i: cold[i].buffer(OFF_LINE_FT) for i in set(reach)}
    tips = shapely.get_point(ends.mouths, -1)
    discs = shapely.union_all(shapely.buffer(tips, shapely.length(ends.mouths)))
    kept = streams.copy()
    for i in set(stream):
        kept[i] -= shapely.union_all([zones[j] for j in reach[stream == i]]) - discs
    return _shapes([line for shape in kept for line in parts(shape, 1) if line.length > 1])


def _is_near(shapes: GeometryArray, others: GeometryArray, within_ft: float) -> BoolArray:
    near, _ = shapely.STRtree(others).query(shapes, "dwithin", within_ft)
    return np.isin(np.arange(shapes.size), near)


def _bridges(
    lines: GeometryArray, unclear: IntArray, cold: GeometryArray, ends: _Ends
) -> GeometryArray:
    """Return a line from each dead end to the nearest water that lies ahead of it."""
    ways = np.append(lines, shapely.reverse(lines[unclear]))
    own, tips = np.append(np.arange(lines.size), unclear), shapely.get_point(ways, -1)
    others = np.append(lines, cold)
    tree, bridges = shapely.STRtree(others), []
    way, other = tree.query(tips, "dwithin", OFF_LINE_FT + 1)
    mouths = shapely.get_point(ends.mouths, -1)
    for i in np.setdiff1d(np.arange(ways.size), way[other != own[way]]):
        before, tip = shapely.get_coordinates(_last(ways[i], MOUTH_FT))[[0, -1]]
        bearings = np.arctan2(*(tip - before)[::-1]) + np.radians([-60, -20, 20, 60])
        reach_ft = _WIDEST_GAP_FT if i < lines.size else _SURE_GAP_FT
        ahead = shapely.Polygon(
            [tip, *(tip + reach_ft * np.column_stack([np.cos(bearings), np.sin(bearings)]))]
        )
        seen = shapely.intersection(
            others[np.setdiff1d(tree.query(ahead, "intersects"), own[i])], ahead
        )
        if seen.size:
            bridge = shapely.shortest_line(tips[i], shapely.union_all(seen))
            # A way back that ends near a mouth is the stream which leaves it.
            if i < lines.size or not shapely.dwithin(bridge, mouths, OFF_LINE_FT).any():
                bridges.append(bridge)
    return _shapes(bridges)


def _runs_beside(ways: GeometryArray, cold: GeometryArray, ends: _Ends) -> BoolArray:
    """Mark lines so near cold water, above its mouth, that they may be the same stream."""
    way, shape = shapely.STRtree(cold).query(ways, "dwithin", 2 * OFF_LINE_FT)
    mouths = shapely.union_all(shapely.buffer(ends.mouths, 3 * OFF_LINE_FT))
    above = shapely.difference(cold, mouths) if mouths else cold
    return np.isin(
        np.arange(ways.size), way[shapely.dwithin(ways[way], above[shape], 2 * OFF_LINE_FT)]
    )


def _contacts(
    ways: GeometryArray, line_of: IntArray, cold: GeometryArray, ends: _Ends
) -> tuple[IntArray, BoolArray]:
    """Return the cold water that each way may empty into, or -1, and whether it surely does."""
    tips, reach_ft = shapely.get_point(ways, -1), OFF_LINE_FT + 1
    way, shape = shapely.STRtree(cold).query_nearest(tips, reach_ft, all_matches=False)
    met = np.full(ways.size, -1)
    met[way] = shape
    is_backward = np.arange(ways.size) > line_of
    # Neither a river that passes a mouth nor the stream that leaves it empties into cold water.
    at_mouth = _is_near(ways, shapely.get_point(ends.mouths, -1), OFF_LINE_FT)
    at_mouth &= _is_near(tips, ends.mouths, reach_ft)
    unsure = at_mouth & _is_near(tips, ends.unsure_mouths, MOUTH_FT + reach_ft)
    way, line = shapely.STRtree(ways[~is_backward]).query(tips, "dwithin", OFF_LINE_FT)
    is_alone = ~np.isin(np.arange(ways.size), way[line != line_of[way]])
    met[at_mouth & ~unsure] = -1
    may_leave = np.append(ends.unsure_heads, cold[shapely.get_dimensions(cold) == 2])
    doubted = np.where(
        is_backward, at_mouth | _is_near(tips, may_leave, reach_ft), at_mouth & ~is_alone
    )
    return met, (met >= 0) & ~doubted


def _links(ways: GeometryArray, line_of: IntArray, usable: BoolArray) -> "scipy.sparse.csr_array":
    """Return the distance from the end of each way to the end of each that it flows into."""
    tips = shapely.get_point(ways, -1)
    upper, lower = shapely.STRtree(ways).query(tips, "dwithin", OFF_LINE_FT)
    upper, lower = (
        index[(line_of[upper] != line_of[lower]) & usable[upper]] for index in (upper, lower)
    )
    left_ft = shapely.length(ways[lower]) - shapely.line_locate_point(ways[lower], tips[upper])
    # A link of no length would be no link.
    feet = shapely.distance(tips[upper], ways[lower]) + left_ft + 0.01
    return scipy.sparse.csr_array((feet, (upper, lower)), shape=(ways.size, ways.size))


def _way_down(links: "scipy.sparse.csr_array", arrives: BoolArray) -> tuple[FloatArray, IntArray]:
    """Return the distance from each way's end to the nearest that arrives, and which that is."""
    if not arrives.any():
        return np.full(arrives.size, np.inf), np.full(arrives.size, -1)
    feet, _, last = scipy.sparse.csgraph.dijkstra(
        links.T, indices=np.flatnonzero(arrives), min_only=True, return_predecessors=True
    )
    return feet, last
