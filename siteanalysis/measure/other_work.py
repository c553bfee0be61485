"""The part of a proposal that its claimed exemption does not cover."""

import math
from dataclasses import replace

import shapely

from siteanalysis.hydrology.covers import LAWN
from siteanalysis.measure.ground import Ground
from siteanalysis.measure.work import MeasuredWork, measure_work
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.geometry import parts, polygonal
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import DRIVE_WIDTH_FT, CoverMap, SiteLayers, Work
from siteanalysis.model.measurements import Steepness, WorkMeasurements
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import Proposal, SiteFile
from siteanalysis.model.units import CUFT_PER_CUYD
from siteanalysis.model.village import Thresholds

_SLIVER_SQFT = 10.0
# A level drive, as long as is allowed, into ground as steep as is allowed averages 7.5 ft of cut.
_DEEPEST_GRADING_FT = 10.0
_DEEPEST_TRENCH_FT = 10.0
_ASK_PLACE = "Where does the drive run? Draw it, to have it tested on its own. (proposal.drives)"


def _uncovered(layers: SiteLayers, whole: MeasuredWork, proposal: Proposal) -> Work:
    work, lot = layers.work, layers.boundary
    if proposal.exemption == "crops":
        return replace(work, disturbance=None)
    if proposal.exemption in ("farm_building", "commerce_building"):
        return replace(work, disturbance=None, impervious=None)
    if proposal.exemption != "dwelling_code" or lot is None:
        return Work()
    outside = polygonal(whole.footprint.disturbed - lot)
    if outside.area <= _SLIVER_SQFT:
        return Work()
    drives = [
        replace(drive, geometry=line)
        for drive in work.drives or []
        for line in parts(drive.geometry - lot, 1)
    ]
    return Work(outside, shapely.Polygon(), drives, grading=work.grading)


def measure_other_work(
    whole: MeasuredWork,
    site: Geometry,
    ground: Ground,
    layers: SiteLayers,
    file: SiteFile,
    limits: Thresholds,
) -> WorkMeasurements | None:
    """Measure the drives and trenches of exempt work, or what lies off an exempt home's lot."""
    proposal = file.proposal
    if proposal.exemption in (None, "state_project"):
        return None
    work = _uncovered(layers, whole, proposal)
    none = Bounds.exactly(0, "stated")
    # A home's own drive is part of the exempt work; a barn's is not, and a barn usually has one.
    drive = Bounds.exactly(proposal.longest_drive_ft or 0, "stated")
    if proposal.exemption == "farm_building":
        drive = whole.figures.drive_ft
    elif proposal.exemption == "dwelling_code":
        drive = none
    undrawn = none if work.drives else drive
    if work.drawn.is_empty:
        figures = WorkMeasurements(none, Steepness(none, none), none, none, drive, none)
        return _with_undrawn_drive(figures, undrawn, whole.figures) if drive.high else None
    # Stated totals are of the whole job, so only what is drawn can be laid to this part.
    alone = Proposal(longest_drive_ft=0).model_copy(update={"grading": proposal.grading})
    plain = replace(layers, proposed_cover=CoverMap(elsewhere=LAWN))
    other = measure_work(
        work, site, ground, plain, file.model_copy(update={"proposal": alone}), limits, Notes()
    )
    figures = other.figures
    if (stated_ft := proposal.channel_disturbed_ft) is not None:
        figures = replace(
            figures, channel_ft=Bounds.exactly(min(stated_ft, figures.channel_ft.high), "stated")
        )
    figures = replace(
        figures,
        drive_ft=max(figures.drive_ft, drive, key=lambda bounds: bounds.high),
        cut_fill_cuyd=_share_of_earthwork(work, other, whole.figures.cut_fill_cuyd),
    )
    return _with_undrawn_drive(figures, undrawn, whole.figures)


def _with_undrawn_drive(
    part: WorkMeasurements, drive_ft: Bounds, job: WorkMeasurements
) -> WorkMeasurements:
    """Allow for a drive that is not drawn, and so may lie on the job's worst ground."""
    length_ft, question = drive_ft.high, drive_ft.question or _ASK_PLACE
    if not length_ft:
        return part

    def widened(drawn: Bounds, total: Bounds, most_added: float) -> Bounds:
        high = min(drawn.high + most_added, total.high)
        return replace(drawn, high=high, question=question) if high > drawn.high else drawn

    sqft = length_ft * DRIVE_WIDTH_FT
    cuyd = sqft * _DEEPEST_GRADING_FT / CUFT_PER_CUYD
    return WorkMeasurements(
        disturbed_sqft=widened(part.disturbed_sqft, job.disturbed_sqft, sqft),
        steep=Steepness(
            widened(part.steep.slope_pct, job.steep.slope_pct, math.inf),
            widened(part.steep.over_limit_sqft, job.steep.over_limit_sqft, sqft),
        ),
        channel_ft=widened(part.channel_ft, job.channel_ft, length_ft),
        cut_fill_cuyd=widened(part.cut_fill_cuyd, job.cut_fill_cuyd, cuyd),
        drive_ft=part.drive_ft,
        new_impervious_sqft=widened(part.new_impervious_sqft, job.new_impervious_sqft, sqft),
    )


def _share_of_earthwork(work: Work, other: MeasuredWork, total: Bounds) -> Bounds:
    """Bound a part's cut and fill by the job's total, and by the deepest that it would be dug."""
    low = other.figures.cut_fill_cuyd.low
    depth_ft = (
        _DEEPEST_TRENCH_FT * 2
        if any(not t.depth_ft for t in work.trenches)
        else _DEEPEST_GRADING_FT
    )
    has_more = (
        work.drives or work.drawn.area or not all(t.depth_ft and t.width_ft for t in work.trenches)
    )
    most = low + other.footprint.disturbed.area * depth_ft / CUFT_PER_CUYD * bool(has_more)
    question = "How much earthwork is outside the exempt work? Run that part as a site of its own."
    return Bounds(low, max(low, min(most, total.high)), "the drawing", question)
