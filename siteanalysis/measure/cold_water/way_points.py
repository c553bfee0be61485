"""Ways as points that each lead to the next: thinning them, joining them, and following streams."""

import numpy as np
import shapely

from siteanalysis.core.geometry import line_array, point_array, stations_ft
from siteanalysis.core.grid import FloatArray, IntArray
from siteanalysis.measure.cold_water.stream_network import OFF_LINE_FT, Waters
from siteanalysis.schema.cold_water import WAY_POINT, Ways
from siteanalysis.terrain.paths import in_walking_order

# In place of a next point, while a way is unfinished: it is in a mapped stream, or off its grid.
ARRIVES, RUNS_OFF = -2, -3


def _renumbered(ways: Ways, kept: IntArray, onward: IntArray) -> Ways:
    """Return only the `kept` points, in that order. `onward` is their next, by its old number."""
    number = np.full(ways.points.size + 1, -1)
    number[kept] = np.arange(kept.size)
    points = ways.points[kept]
    points["onward"] = np.where(onward >= 0, number[onward.clip(-1)], onward)
    return Ways(points, number[ways.first])


def simplified(ways: Ways, tolerance_ft: float) -> Ways:
    """Return the ways in walking order, without the points that they need not pass.

    Each link between two starts, junctions or ends is simplified by Douglas and Peucker's method.
    """
    order = in_walking_order(ways.points["onward"], ways.first)
    ways = _renumbered(ways, order, ways.points["onward"][order])
    if not order.size:
        return ways
    onward, numbers = ways.points["onward"], np.arange(order.size)
    jumps = onward != numbers + 1
    is_node = np.append(True, jumps[:-1]) | (onward < 0)
    is_node[ways.first[ways.first >= 0]] = True
    is_node[onward[jumps & (onward >= 0)]] = True
    link = np.cumsum(is_node) - 1
    lasts = np.flatnonzero(np.append(is_node[1:], True))
    # A link's line runs on to the next node. Each point carries its own number as a height.
    on_line = np.insert(numbers, lasts + 1, np.where(onward[lasts] < 0, lasts, onward[lasts]))
    xyz = np.column_stack([ways.points["xy"][on_line], on_line])
    lines = line_array(xyz, np.insert(link, lasts + 1, link[lasts]))
    simple = shapely.simplify(lines, tolerance_ft, preserve_topology=False)
    is_kept = is_node.copy()
    is_kept[shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int)] = True
    kept = np.flatnonzero(is_kept)
    ends_link = np.append(is_node[kept[1:]], True)
    return _renumbered(
        ways, kept, np.where(ends_link, onward[lasts[link[kept]]], np.roll(kept, -1))
    )


def continued(ways: Ways, ends: IntArray, rest: Ways) -> Ways:
    """Return the ways with each of some of their end points led on into one of the `rest`."""
    both = Ways.side_by_side([ways, rest])
    both.points["onward"][ends] = both.first[ways.first.size :]
    return Ways(both.points, ways.first)


def along_streams(waters: Waters, xy: FloatArray) -> Ways:
    """Follow the mapped streams to cold water, from the place on them nearest to each point."""
    if not len(xy):
        return Ways(np.empty(0, WAY_POINT), np.empty(0, np.int64))
    courses, tree = waters.courses, shapely.STRtree(waters.courses)
    is_feeder = np.isfinite(waters.onward_ft)
    feeders = np.flatnonzero(is_feeder)
    tips = shapely.get_point(courses[feeders], -1)
    # Water enters a course from each of the points, and from the end of each feeder.
    sources = np.append(point_array(xy), tips)
    entered = np.append(
        tree.query_nearest(sources[: len(xy)], all_matches=False)[1],
        _emptied_into(waters, feeders, tree),
    )
    places = shapely.get_point(shapely.shortest_line(sources, courses[entered]), -1)
    on_feeder = np.flatnonzero(is_feeder[entered])
    vertices = [shapely.get_coordinates(line) for line in courses[feeders]]
    counts = [len(each) for each in vertices]
    points = np.zeros(sources.size + sum(counts), WAY_POINT)
    points["xy"], points["onward"] = np.vstack([shapely.get_coordinates(places), *vertices]), -1
    if feeders.size:
        numbers = np.append(on_feeder, np.arange(sources.size, points.size))
        course = np.append(entered[on_feeder], np.repeat(feeders, counts))
        entry_ft = shapely.line_locate_point(courses[entered[on_feeder]], sources[on_feeder])
        along_ft = np.concatenate([entry_ft, *map(stations_ft, vertices)])
        downstream = numbers[np.lexsort((along_ft, course))]
        points["onward"][downstream] = np.roll(downstream, -1)
        is_last = np.append(np.diff(np.sort(course)) > 0, True)
        points["onward"][downstream[is_last]] = len(xy) + np.arange(feeders.size)
    return Ways(points, np.arange(len(xy)))


def _emptied_into(waters: Waters, feeders: IntArray, tree: shapely.STRtree) -> IntArray:
    """Return the course that takes each feeder's water, by the shortest way to its cold water."""
    courses, onward_ft = waters.courses, waters.onward_ft
    emptied = np.zeros(feeders.size, np.int64)
    for i, feeder in enumerate(feeders.tolist()):
        tip = shapely.get_point(courses[feeder], -1)
        # Only a course that ends nearer to the cold water will do, so no way runs in a circle.
        is_below = (waters.receiver == waters.receiver[feeder]) & ~(onward_ft >= onward_ft[feeder])
        near = tree.query(tip, "dwithin", OFF_LINE_FT + 1)
        below = near[is_below[near]] if is_below[near].any() else np.flatnonzero(is_below)
        left_ft = shapely.distance(tip, courses[below])
        lines = np.flatnonzero(np.isfinite(onward_ft[below]))
        left_ft[lines] += (
            shapely.length(courses[below[lines]])
            - shapely.line_locate_point(courses[below[lines]], tip)
            + onward_ft[below[lines]]
        )
        emptied[i] = below[left_ft.argmin()]
    return emptied
