"""The gaps in a derived channel: at a high point, a shallow stretch or a drive's culvert."""

import numpy as np
import shapely

from siteanalysis.core.geometry import free_ends, multiline, point_array, points_along
from siteanalysis.core.grid import GeometryArray, Grid
from siteanalysis.schema.layers import Line
from siteanalysis.terrain.sections import cut_sections

_LONGEST_GAP_FT = 120.0
_HEADING_FT = 40.0
# The cosine of the most that a channel may turn to cross a gap: 25 degrees.
_IN_LINE = 0.9
_SAME_BED_FT = 5.0
_CHANNEL_SHARE = 0.9


def bridge_gaps(channels: list[Line], dem: Grid) -> tuple[list[Line], list[Line]]:
    """Join the ends that face each other.

    Return the joins that have a channel's cross section, though too little drains to them to
    make a flow line, and then those that do not.
    """
    lines = [channel.geometry for channel in channels]
    joins = _facing_ends(multiline(lines))
    if joins.size:
        middles = shapely.centroid(joins)
        in_a_bed, _ = shapely.STRtree(lines).query(middles, "dwithin", _SAME_BED_FT)
        joins = np.delete(joins, in_a_bed)
    if not joins.size:
        return [], []
    stations = [dem.to_cells(points_along(join, dem.cell_ft)) for join in joins]
    owner = np.repeat(np.arange(joins.size), [len(each) for each in stations])
    sections = cut_sections(
        dem.values, np.vstack(stations), owner, np.zeros(owner.size), dem.cell_ft
    )
    count = np.bincount(owner)
    is_channel = np.bincount(owner, sections.is_channel) >= _CHANNEL_SHARE * count
    widths_ft = np.bincount(owner, sections.width_ft) / count
    return (
        [Line(joins[i], float(widths_ft[i])) for i in np.flatnonzero(is_channel)],
        [Line(join) for join in joins[~is_channel]],
    )


def _facing_ends(channels: shapely.MultiLineString) -> GeometryArray:
    """Return a line between each pair of facing ends, the nearest first, using no end twice."""
    ends, headings = free_ends(channels, _HEADING_FT)
    points = point_array(ends)
    one, other = shapely.STRtree(points).query(points, "dwithin", _LONGEST_GAP_FT)
    one, other = one[one < other], other[one < other]
    steps = ends[other] - ends[one]
    lengths_ft = np.hypot(*steps.T)
    is_facing = ((headings[one] * steps).sum(axis=1) > _IN_LINE * lengths_ft) & (
        (headings[other] * -steps).sum(axis=1) > _IN_LINE * lengths_ft
    )
    used: set[int] = set()
    joins = []
    for pair in np.flatnonzero(is_facing)[np.argsort(lengths_ft[is_facing], kind="stable")]:
        both = [int(one[pair]), int(other[pair])]
        if used.isdisjoint(both):
            used.update(both)
            joins.append(shapely.LineString(ends[both]))
    return np.array(joins, object)
