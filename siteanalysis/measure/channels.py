"""How much open channel a footprint disturbs."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.measure.cells import coverage
from siteanalysis.measure.ground import COARSE_CELL_FT, Ground
from siteanalysis.measure.stretches import USUAL_WIDTH_FT, channels_touched, touched_stretches
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.geometry import parts
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import Line, Surroundings

_ROADSIDE_FT = 45.0
_ASK = "How many feet of ditch or waterway does the work touch? (proposal.channel_disturbed_ft)"


@dataclass(frozen=True)
class DisturbedChannel:
    """The disturbed centerline, as mapped and as derived from the DEM, no reach twice."""

    mapped: Geometry
    derived: Geometry

    @property
    def length_ft(self) -> float:
        """The length of both."""
        return float(self.mapped.length + self.derived.length)


def disturbed_channel(
    footprint: Geometry, ground: Ground, around: Surroundings
) -> DisturbedChannel:
    """Find the channel centerline whose cross section the footprint touches."""
    found = channels_touched(np.array([footprint]), ground.channels, around)
    return DisturbedChannel(*(shapely.MultiLineString(list(part.ends)) for part in found))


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
    if ground.dem.cell_ft > COARSE_CELL_FT:
        return f"A DEM of {ground.dem.cell_ft:.0f} ft cells is too coarse to show a ditch."
    if is_street:
        return "Shallow ditches along a street often do not show in a DEM."
    known = [*ground.channels, *(around.streams or []), *around.cold_streams]
    ditches = shapely.STRtree([line.geometry for line in known])
    bare_ft = 0.0
    for road in _road_lines(around):
        beside = shapely.linestrings(touched_stretches([road], np.array([footprint])).ends)
        # The ditch that matters is on the work's side of the road.
        verges = shapely.shortest_line(shapely.centroid(beside), footprint)
        ditched, _ = ditches.query(verges, "dwithin", USUAL_WIDTH_FT / 2)
        bare_ft += shapely.length(np.delete(beside, ditched)).sum()
    if round(bare_ft, 1) > limit_ft:
        return f"The work runs {bare_ft:,.0f} ft beside a road where no ditch was found."
    return None


def _road_lines(around: Surroundings) -> list[Line]:
    if around.roads is None:
        return []
    edges = [area.boundary for area in parts(around.roads, 2)]
    return [Line(road, 2 * _ROADSIDE_FT) for road in parts(around.roads, 1) + edges]
