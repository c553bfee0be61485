"""The size of the work that an exemption leaves out."""

import math
from dataclasses import replace
from functools import partial

from siteanalysis.core.bounds import STATED, Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.geometry import run_ft
from siteanalysis.core.questions import Question
from siteanalysis.core.units import CUFT_PER_CUYD
from siteanalysis.measure.channels.disturbed import ASK_CHANNEL, disturbed_channel
from siteanalysis.measure.ground.prepared import PreparedTerrain
from siteanalysis.measure.ground.slope_ranges import ASK_SLOPE
from siteanalysis.measure.other_work.besides import besides_crops, besides_the_building
from siteanalysis.measure.other_work.off_lot import off_the_lot
from siteanalysis.measure.other_work.part import (
    ASK_OTHER_AREA,
    ASK_OTHER_CHANNEL,
    ASK_OTHER_EARTHWORK,
    ASK_OTHER_SLOPE,
    OtherWork,
)
from siteanalysis.measure.site.earthwork import cut_and_fill
from siteanalysis.measure.site.possible_work import DEEPEST_GRADING_FT, DrawnWork
from siteanalysis.measure.site.slopes import measure_slope
from siteanalysis.measure.site.work import MeasuredWork, channel_length, drawing_of
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.measurements import PossibleWork, Steepness, WorkMeasurements
from siteanalysis.schema.proposal import ProposalTable, SiteFile
from siteanalysis.schema.village import Thresholds

_DEEPEST_TRENCH_FT = 10.0


def measure_other_work(
    whole: MeasuredWork,
    ground: PreparedTerrain,
    layers: SiteLayers,
    file: SiteFile,
    limits: Thresholds,
    *,
    seeks_unseen_channel: bool = True,
) -> WorkMeasurements | None:
    """Measure what lies off an exempt home's lot, or is no part of the crops or the building."""
    proposal, exemption = file.proposal, file.proposal.exemption
    if exemption in (None, "state_project"):
        return None
    if exemption in ("crops", "dwelling_code") and proposal.exempt_work_only is False:
        return whole.figures
    # Stated totals are of the whole job, so only what is drawn can be laid to this part.
    alone = ProposalTable(longest_drive_ft=0).model_copy(update={"grading": proposal.grading})
    draw = partial(
        drawing_of, ground=ground, layers=layers, file=file.model_copy(update={"proposal": alone})
    )
    if exemption == "dwelling_code":
        part = off_the_lot(whole, layers, draw)
    elif exemption == "crops":
        part = besides_crops(whole, draw)
    else:
        part = besides_the_building(whole, draw)
    stated = (
        proposal.other_work_sqft,
        proposal.other_work_cuyd,
        proposal.other_work_channel_ft,
        proposal.other_work_slope_pct,
    )
    if part.drawing.work.drawn.is_empty and not part.possible and not any(stated):
        return None
    job, limit_ft = whole.figures, limits.channel_ft if seeks_unseen_channel else None
    return WorkMeasurements(
        disturbed_sqft=_as_stated(_area(part), job.disturbed_sqft, proposal.other_work_sqft),
        steep=_steepness(part, whole, ground, file, limits),
        channel_ft=_as_stated(
            _channel_length(part, whole, ground, layers, limit_ft),
            job.channel_ft,
            proposal.other_work_channel_ft,
        ),
        cut_fill_cuyd=_as_stated(_earthwork(part), job.cut_fill_cuyd, proposal.other_work_cuyd),
        drive_ft=part.drive_ft.capped(job.drive_ft.high),
        new_impervious_sqft=_paving(part, layers).capped(job.new_impervious_sqft.high),
    )


def _as_stated(part: Bounds, whole: Bounds, stated: float | None) -> Bounds:
    """Close a part's gap with a stated figure. Without one, it is no more than the whole."""
    if stated is None:
        return part.capped(whole.high)
    return Bounds.exactly(stated, STATED) if stated >= part.low else part.capped(0)


def _with_ground(possible: list[PossibleWork]) -> list[PossibleWork]:
    return [more for more in possible if more.ground is None or more.ground.area]


def _reasked(quantity: Bounds, question: Question, *others: Question) -> Bounds:
    """Ask for the part's own figure, in place of a question that cannot settle it."""
    allowances = tuple(
        each._replace(doubt=Doubt(each.doubt.reason, question))
        if each.doubt.question in (ASK_OTHER_AREA, *others)
        else each
        for each in quantity.allowances
    )
    return replace(quantity, allowances=allowances)


def _area(part: OtherWork) -> Bounds:
    drawn_sqft = part.drawing.footprint.disturbed.area
    area = Bounds.exactly(max(drawn_sqft, part.least_sqft), "the drawing")
    for more in part.possible:
        area = area.widened(more.doubt, more=more.sqft)
    return area


def _paving(part: OtherWork, layers: SiteLayers) -> Bounds:
    paved = part.drawing.footprint.impervious
    if layers.existing_impervious is not None:
        paved -= layers.existing_impervious
    area = Bounds.exactly(paved.area, "the drawing")
    for more in part.possible:
        area = area.widened(more.doubt, more=more.paved_sqft)
    return area


def _earthwork(part: OtherWork) -> Bounds:
    """Bound a part's cut and fill by what is drawn, and by the deepest that it would be dug."""
    drawing = part.drawing
    drawn_cuyd = cut_and_fill(drawing.work, drawing.grading, drawing.proposal, [], []).low
    source = STATED if part.least_cuyd > drawn_cuyd else "the drawing"
    cuyd = Bounds.exactly(max(drawn_cuyd, part.least_cuyd), source)
    cuyd = cuyd.widened(Doubt("", ASK_OTHER_EARTHWORK), more=_unsized_cuyd(drawing))
    for more in part.possible:
        cuyd = cuyd.widened(more.doubt, more=more.cuyd)
    return _reasked(cuyd, ASK_OTHER_EARTHWORK)


def _unsized_cuyd(part: DrawnWork) -> float:
    work = part.work
    has_unsized = not all(trench.depth_ft and trench.width_ft for trench in work.trenches)
    if not (work.drives or work.drawn.area or has_unsized):
        return 0.0
    # A trench counts out and back.
    is_deep = not all(trench.depth_ft for trench in work.trenches)
    depth_ft = 2 * _DEEPEST_TRENCH_FT if is_deep else DEEPEST_GRADING_FT
    return part.footprint.disturbed.area * depth_ft / CUFT_PER_CUYD


def _steepness(
    part: OtherWork,
    whole: MeasuredWork,
    ground: PreparedTerrain,
    file: SiteFile,
    limits: Thresholds,
) -> Steepness:
    """Return the part's slope. A steep bank that is stated, and not seen, may be under it."""
    disturbed, possible = part.drawing.footprint.disturbed, _with_ground(part.possible)
    steep = measure_slope(disturbed, ground, limits.steep_pct, file.settings, possible)
    slope_pct, job = _reasked(steep.slope_pct, ASK_OTHER_SLOPE), whole.figures.steep
    stated_pct = file.proposal.steepest_slope_pct
    if stated_pct is not None:
        slope_pct = _reasked(slope_pct, ASK_OTHER_SLOPE, ASK_SLOPE)
        seen = measure_slope(whole.footprint.disturbed, ground, limits.steep_pct, file.settings)
        if (disturbed.area or possible) and seen.slope_pct.low <= limits.steep_pct:
            reason = f"The DEM does not show where the stated {stated_pct:g}% slope is."
            slope_pct = slope_pct.reaching(Doubt(reason, ASK_OTHER_SLOPE), stated_pct)
    return Steepness(
        _as_stated(slope_pct, job.slope_pct, file.proposal.other_work_slope_pct),
        steep.over_limit_sqft.capped(job.over_limit_sqft.high),
    )


def _channel_length(
    part: OtherWork,
    whole: MeasuredWork,
    ground: PreparedTerrain,
    layers: SiteLayers,
    limit_ft: float | None,
) -> Bounds:
    """Return the part's channel. Any that is stated, and not seen, may be under it."""
    disturbed, possible = part.drawing.footprint.disturbed, _with_ground(part.possible)
    seen = disturbed_channel(disturbed, ground, layers.around)
    length = channel_length(
        part.drawing, seen, possible, ground=ground, layers=layers, limit_ft=limit_ft
    )
    stated_ft = whole.drawing.proposal.channel_disturbed_ft
    if stated_ft is None:
        return _reasked(length, ASK_OTHER_CHANNEL)
    if stated_ft <= length.low:
        return Bounds.exactly(stated_ft, STATED)
    room_ft = run_ft(disturbed) + sum(
        min(more.length_ft, math.inf if more.ground is None else run_ft(more.ground))
        for more in possible
    )
    unseen_ft = min(stated_ft - whole.channel.length_ft, room_ft)
    reason = f"The DEM and the map do not show where {unseen_ft:,.0f} ft of the stated channel is."
    length = length.reaching(Doubt(reason, ASK_OTHER_CHANNEL), length.low + unseen_ft)
    return _reasked(length, ASK_OTHER_CHANNEL, ASK_CHANNEL)
