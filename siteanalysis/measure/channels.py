"""How much open channel a footprint disturbs."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.measure.cells import coverage
from siteanalysis.measure.ground import Ground
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.geometry import parts
from siteanalysis.model.grid import Array, Geometry
from siteanalysis.model.layers import Line, Surroundings

_USUAL_WIDTH_FT = 20.0
_SEGMENT_FT = 5.0
_SAME_LINE_FT = 1.0
# A mapped line sits this far off the lidar channel and is still the same reach.
_SAME_REACH_FT = 35.0
_ROADSIDE_FT = 45.0
_FINEST_BLIND_CELL_FT = 17.0
_ASK = "How many feet of ditch or waterway does the work touch? (proposal.channel_disturbed_ft)"


@dataclass(frozen=True)
class DisturbedChannel:
    """The disturbed centreline, as mapped and as derived from the DEM, no reach twice."""

    mapped: Geometry
    derived: Geometry

    @property
    def length_ft(self) -> float:
        """The length of both."""
        return float(self.mapped.length + self.derived.length)


def touched_segments(line: Line, footprint: Geometry) -> Array:
    """Return the stretches of a centreline whose cross section the footprint reaches into.

    The result has one row for each stretch: its two ends, each as (x, y).
    """
    half_ft = (line.width_ft or _USUAL_WIDTH_FT) / 2
    found = []
    near = shapely.clip_by_rect(line.geometry, *footprint.envelope.buffer(half_ft + 1).bounds)
    for part in parts(near, 1):
        xy = shapely.get_coordinates(shapely.remove_repeated_points(part).segmentize(_SEGMENT_FT))
        start, end = xy[:-1], xy[1:]
        along = (end - start) / np.hypot(*(end - start).T)[:, None]
        side = along[:, ::-1] * (-half_ft, half_ft)
        beds = shapely.polygons(np.stack([start - side, end - side, end + side, start + side], 1))
        for i in np.flatnonzero(shapely.intersects(footprint, beds)):
            overlaps = [piece for piece in parts(beds[i] & footprint, 2) if piece.area > 1e-4]
            reached = 0.0
            for stations in sorted(
                ((shapely.get_coordinates(piece) - start[i]) @ along[i] for piece in overlaps),
                key=np.min,
            ):
                first, last = max(stations.min(), reached), stations.max()
                if last > first + 1e-6:
                    found.append(start[i] + np.outer([first, last], along[i]))
                    reached = last
    return np.array(found).reshape(-1, 2, 2)


def _not_yet_counted(
    lines: list[Line], footprint: Geometry, counted: Array, within_ft: float, past_end_ft: float
) -> Array:
    """Return the touched stretches of `lines`, less those that run beside a counted stretch."""
    new = np.concatenate([counted[:0], *(touched_segments(line, footprint) for line in lines)])
    if not (new.size and counted.size):
        return new
    middles, segments = shapely.points(new.mean(axis=1)), shapely.linestrings(counted)
    nearest = shapely.STRtree(segments).nearest(middles)
    links = shapely.shortest_line(middles, segments[nearest])
    gap = shapely.get_coordinates(links).reshape(-1, 2, 2)
    along, other = (ends[:, 1] - ends[:, 0] for ends in (new, counted[nearest]))
    along, other = (vector / np.hypot(*vector.T)[:, None] for vector in (along, other))
    apart_ft = shapely.length(links)
    abreast = np.abs(((gap[:, 1] - gap[:, 0]) * other).sum(axis=1)) <= past_end_ft + apart_ft / 10
    parallel = np.abs((along * other).sum(axis=1)) > 0.5
    # Of two ditches beside one mapped line, only the nearer is that line.
    closest_ft = shapely.distance(
        shapely.points(gap[:, 1]), shapely.MultiLineString([line.geometry for line in lines])
    )
    twin = abreast & parallel & (apart_ft <= np.minimum(within_ft, closest_ft + _SEGMENT_FT))
    return np.asarray(new[~twin])


def disturbed_channel(
    footprint: Geometry, ground: Ground, around: Surroundings
) -> DisturbedChannel:
    """Find the channel centreline whose cross section the footprint touches."""
    shapely.prepare(footprint)

    def near(lines: list[Line]) -> list[Line]:
        return [
            line
            for line in lines
            if footprint.dwithin(line.geometry, (line.width_ft or 0) + 2 * _SAME_REACH_FT)
        ]

    mapped = np.empty((0, 2, 2))
    for lines, within_ft in (
        (around.streams or [], _SAME_LINE_FT),
        (around.cold_streams, _SAME_REACH_FT),
    ):
        earlier = mapped
        for line in near(lines):
            # Within a layer only a repeated line is the same reach; between layers a near one is.
            others, reach_ft = (earlier, within_ft) if earlier.size else (mapped, _SAME_LINE_FT)
            new = _not_yet_counted([line], footprint, others, reach_ft, 0.01)
            mapped = np.concatenate([mapped, new])
    derived = _not_yet_counted(near(ground.channels), footprint, mapped, _SAME_REACH_FT, 3.0)
    return DisturbedChannel(
        shapely.MultiLineString(list(mapped)), shapely.MultiLineString(list(derived))
    )


def channel_length(
    found: DisturbedChannel,
    footprint: Geometry,
    ground: Ground,
    around: Surroundings,
    *,
    limit_ft: float,
    is_street: bool,
) -> Bounds:
    """Return the disturbed length, left open above where a ditch could have gone unseen."""
    split = f"{found.mapped.length:,.1f} ft is mapped and {found.derived.length:,.1f} ft derived."
    notes = [split] if found.length_ft else []
    source = "mapped lines and the DEM" if around.streams or around.cold_streams else "the DEM"
    doubt = _doubt(footprint, ground, around, limit_ft, is_street)
    if doubt is None or found.length_ft > limit_ft + 0.05:
        return Bounds.exactly(found.length_ft, source, *notes)
    return Bounds(found.length_ft, math.inf, source, _ASK, (*notes, doubt))


def _doubt(
    footprint: Geometry,
    ground: Ground,
    around: Surroundings,
    limit_ft: float,
    is_street: bool,
) -> str | None:
    cells, sqft = coverage(ground.dem, footprint)
    if sqft[np.isfinite(ground.dem.values.ravel()[cells])].sum() < 0.98 * footprint.area:
        return "The DEM does not cover all of the footprint."
    if 2 * shapely.minimum_bounding_radius(footprint) <= limit_ft:
        return None
    if ground.dem.cell_ft > _FINEST_BLIND_CELL_FT:
        return f"A DEM of {ground.dem.cell_ft:.0f} ft cells is too coarse to show a ditch."
    if is_street:
        return "Shallow ditches along a street often do not show in a DEM."
    known = [*ground.channels, *(around.streams or []), *around.cold_streams]
    ditches = shapely.STRtree([line.geometry for line in known])
    bare_ft = 0.0
    for road in _road_lines(around):
        beside = shapely.linestrings(touched_segments(road, footprint))
        # The ditch that matters is on the work's side of the road.
        verges = shapely.shortest_line(shapely.centroid(beside), footprint)
        ditched, _ = ditches.query(verges, "dwithin", _USUAL_WIDTH_FT / 2)
        bare_ft += shapely.length(np.delete(beside, ditched)).sum()
    if round(bare_ft, 1) > limit_ft:
        return f"The work runs {bare_ft:,.0f} ft beside a road where no ditch was found."
    return None


def _road_lines(around: Surroundings) -> list[Line]:
    if around.roads is None:
        return []
    edges = [area.boundary for area in parts(around.roads, 2)]
    return [Line(road, 2 * _ROADSIDE_FT) for road in parts(around.roads, 1) + edges]
