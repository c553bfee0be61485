"""How much open channel a footprint disturbs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt, doubts_on
from siteanalysis.core.geometry import parts, polygonal, run_ft, strip, unbent_ft, wider_than
from siteanalysis.core.grid import Geometry, padded
from siteanalysis.core.questions import ask
from siteanalysis.measure.cells import coverage
from siteanalysis.measure.channels.roadsides import unditched_ft
from siteanalysis.measure.channels.stretches import (
    USUAL_WIDTH_FT,
    channels_touched,
    touched_stretches,
)
from siteanalysis.measure.channels.troughs import OVERLAP, faint_troughs
from siteanalysis.measure.ground.prepared import PreparedTerrain
from siteanalysis.measure.ground.slope_ranges import FINE_CELL_FT
from siteanalysis.schema.layers import ContextLayers, Line
from siteanalysis.schema.measurements import PossibleWork

ASK_CHANNEL = ask(
    "channel_length",
    "How many feet of ditch or waterway does the work touch?",
    "proposal.channel_disturbed_ft",
)
# Work no wider than this, that is not a drive, is what gets laid in a ditch.
_STRIP_FT = 30.0
# On coarse cells, the limits of such work are doubted up to this width.
_WIDE_STRIP_FT = 40.0
_NEAR_FT = 60.0
# A road ditch fits between the centers of larger cells.
_DITCHLESS_CELL_FT = 12.0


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
    footprint: Geometry, ground: PreparedTerrain, around: ContextLayers
) -> DisturbedChannel:
    """Find the channel centerline whose cross section the footprint touches.

    For 140-5D. The section runs from bank top to bank top, or is 20 ft where that is not known. So
    work on one bank counts, and a square crossing counts its own width.
    """
    if footprint.is_empty:
        return DisturbedChannel(shapely.MultiLineString(), shapely.MultiLineString())
    stretches = channels_touched(np.array([footprint]), ground.channels, around)
    return DisturbedChannel(*(shapely.MultiLineString(list(part.ends)) for part in stretches))


@dataclass(frozen=True)
class ChannelSearch:
    """The ground and the layers in which to look for channels, and what kind of work it is.

    Unseen channel is sought only where it could pass `limit_ft`, so with None it never is.
    """

    ground: PreparedTerrain
    around: ContextLayers
    limit_ft: float | None
    is_street: bool
    drive_ft: float = 0.0
    trench_ft: float = 0.0

    def length(
        self, footprint: Geometry, channel: DisturbedChannel, possible: Sequence[PossibleWork]
    ) -> Bounds:
        """Return the length disturbed, with what may be unseen if that could pass the limit."""
        is_mapped = self.around.streams or self.around.cold_streams
        length = Bounds.exactly(
            channel.length_ft, "mapped lines and the DEM" if is_mapped else "the DEM"
        )
        mapped_ft, derived_ft = channel.mapped.length, channel.derived.length
        if channel.length_ft:
            length = length.noting(
                f"{mapped_ft:,.1f} ft is mapped and {derived_ft:,.1f} ft derived."
            )
        for doubt in self.ground.doubts:
            if (doubt.error_ft or doubt.scale < 1) and doubt.reaches(footprint):
                length = length.widened(doubt, less=length.low - mapped_ft)
        if self.limit_ft is None or _is_over(length.low, self.limit_ft):
            return length
        drawn = self._with_unseen(length, footprint) if footprint.area else length
        widest = drawn
        for more in possible:
            more_ft = more.length_ft
            if more.ground is not None:
                both = polygonal(footprint | more.ground)
                shown_ft = disturbed_channel(both, self.ground, self.around).length_ft
                most_ft = self._with_unseen(Bounds.exactly(shown_ft, ""), both).high
                more_ft = min(more_ft, most_ft - drawn.high if most_ft > drawn.high else 0)
            widest = widest.widened(more.doubt, more=more_ft)
        return widest if _is_over(widest.high, self.limit_ft) else length

    @property
    def _too_coarse(self) -> Doubt:
        reason = f"A DEM of {self.ground.dem.cell_ft:.0f} ft cells is too coarse to show a ditch."
        return Doubt(reason, ASK_CHANNEL)

    def _with_unseen(self, length: Bounds, area: Geometry) -> Bounds:
        """Allow for the channel under an area that the DEM and the mapped lines do not show."""
        dem = self.ground.dem
        shapely.prepare(area)
        cells, sqft = coverage(dem, area)
        if sqft[np.isfinite(dem.values.ravel()[cells])].sum() < 0.98 * area.area:
            unseen = Doubt("The DEM does not cover all of the footprint.", ASK_CHANNEL)
            return length.widened(unseen, more=math.inf)
        if self.is_street:
            shallow = Doubt("Shallow ditches along a street often do not show.", ASK_CHANNEL)
            return length.widened(shallow, more=2 * run_ft(area))
        known, shown_ft = self._known_near(area), length.high
        gaps = [gap for gap in self.ground.channel_gaps if area.dwithin(gap.geometry, _NEAR_FT)]
        gap_ft = _touched_ft(gaps, area)
        gap = f"The work is along {gap_ft:,.0f} ft of a gap between two stretches of channel."
        length = length.widened(Doubt(gap, ASK_CHANNEL), more=gap_ft)
        bare_ft = unditched_ft(area, self.around.roads, known + gaps)
        bare = f"The work runs {bare_ft:,.0f} ft beside a road where no ditch was found."
        if blind := self._blindness(area):
            length = length.widened(blind, more=max(run_ft(area), bare_ft))
        else:
            length = length.widened(Doubt(bare, ASK_CHANNEL), more=bare_ft)
            faint = "The DEM shows a faint trough under the work, which may be a shallow ditch."
            trough_ft = self._trough_ft(area, known + gaps, bare_ft)
            length = length.widened(Doubt(faint, ASK_CHANNEL), more=trough_ft)
        length = self._with_whole_strips(self._with_unsure_banks(length, area), area)
        # This comes last, since a ditch that is only supposed is no sign that the work follows one.
        if dem.cell_ft > FINE_CELL_FT and not blind:
            length = length.reaching(self._too_coarse, shown_ft + self._trench_like_ft(area))
        return length

    def _trench_like_ft(self, area: Geometry) -> float:
        """Return the length of the trenches, or of the strips of the work that are not drive."""
        strips = parts(area - wider_than(area, _WIDE_STRIP_FT), 2)
        strips = [piece for piece in strips if piece.area > piece.length / 4]
        return max(self.trench_ft, run_ft(shapely.MultiPolygon(strips)) - self.drive_ft)

    def _trough_ft(self, area: Geometry, ditches: list[Line], bare_ft: float) -> float:
        beds = shapely.union_all([strip(line.geometry, USUAL_WIDTH_FT) for line in ditches])
        troughs = faint_troughs(area, self.ground.trough_depths, beds)
        trough_ft = min(_touched_ft(troughs, area), run_ft(area))
        if not (trough_ft and bare_ft):
            return trough_ft
        # A trough beside the road is a stretch that has been allowed for already.
        shared_ft = bare_ft - unditched_ft(area, self.around.roads, ditches + troughs)
        return max(trough_ft - OVERLAP * shared_ft, 0)

    def _with_unsure_banks(self, length: Bounds, area: Geometry) -> Bounds:
        """Allow for the tops of a derived channel's banks, which are known only to a cell."""
        near = [line for line in self.ground.channels if area.dwithin(line.geometry, _NEAR_FT)]
        leeway_ft = 2 * min(self.ground.dem.cell_ft, FINE_CELL_FT)
        wider = [replace(line, width_ft=(line.width_ft or 0) + leeway_ft) for line in near]
        more_ft = _touched_ft(wider, area) - _touched_ft(near, area)
        reason = f"For {more_ft:,.0f} ft the work is at the very edge of a channel."
        return length.widened(Doubt(reason, ASK_CHANNEL), more=more_ft)

    def _with_whole_strips(self, length: Bounds, area: Geometry) -> Bounds:
        """Allow for a strip that mostly follows a ditch to do so all the way.

        A derived line stops short of a ditch's head, and cuts its corners.
        """
        pieces = np.array(parts(area, 2), object)
        lengths_ft = unbent_ft(pieces)
        strip_ft = float(lengths_ft[shapely.area(pieces) <= _STRIP_FT * lengths_ft].sum())
        mapped_ft = disturbed_channel(area, self.ground, self.around).mapped.length
        if length.high - mapped_ft < strip_ft / 2:
            return length
        reason = "Most of the work follows a ditch, and the rest of it may."
        return length.reaching(Doubt(reason, ASK_CHANNEL), strip_ft)

    def _known_near(self, area: Geometry) -> list[Line]:
        box = padded(area.bounds, _NEAR_FT)
        known = [*self.ground.channels, *(self.around.streams or []), *self.around.cold_streams]
        near = shapely.clip_by_rect(np.array([line.geometry for line in known], object), *box)
        return [Line(piece) for line in near for piece in parts(line, 1)]

    def _blindness(self, area: Geometry) -> Doubt | None:
        """Return why a ditch could run the whole length of an area and leave no sign."""
        for doubt in self.ground.doubts:
            if (doubt.error_ft or doubt.scale > 1) and doubt.reaches(area):
                return doubt
        if self.ground.dem.cell_ft > _DITCHLESS_CELL_FT:
            return self._too_coarse
        return next(iter(doubts_on("channels", self.around.doubts)), None)


def _is_over(length_ft: float, limit_ft: float) -> bool:
    return round(length_ft, 1) > limit_ft


def _touched_ft(lines: list[Line], area: Geometry) -> float:
    return float(touched_stretches(lines, np.array([area])).lengths_ft(1)[0])
