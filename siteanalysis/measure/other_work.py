"""The part of a proposal that its claimed exemption does not cover."""

from dataclasses import replace

import shapely

from siteanalysis.measure.ground import Ground
from siteanalysis.measure.work import Limits, MeasuredWork, measure_work
from siteanalysis.model.geometry import parts, polygonal
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import SiteLayers, Work
from siteanalysis.model.measurements import Bounds, Steepness, WorkMeasurements
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import Proposal, SiteFile

_SLIVER_SQFT = 10.0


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
    limits: Limits,
) -> WorkMeasurements | None:
    """Measure the drives and trenches of exempt work, or what lies off an exempt home's lot."""
    proposal = file.proposal
    if proposal.exemption in (None, "state_project"):
        return None
    work = _uncovered(layers, whole, proposal)
    # A home's own drive is part of the exempt work.
    drive_ft = 0 if proposal.exemption == "dwelling_code" else proposal.longest_drive_ft or 0
    if work.drawn.is_empty:
        none = Bounds.exactly(0, "stated")
        drive = Bounds.exactly(drive_ft, "stated")
        return (
            WorkMeasurements(none, Steepness(none, none), none, none, drive, none)
            if drive_ft
            else None
        )
    # Stated totals are of the whole job, so only what is drawn can be laid to this part.
    alone = Proposal(longest_drive_ft=drive_ft, cut_fill_cuyd=0).model_copy(
        update={"grading": proposal.grading}
    )
    figures = measure_work(
        work, site, ground, layers, file.model_copy(update={"proposal": alone}), limits, Notes()
    ).figures
    if (stated_ft := proposal.channel_disturbed_ft) is not None:
        capped = Bounds.exactly(min(stated_ft, figures.channel_ft.high), "stated")
        return replace(figures, channel_ft=capped)
    return figures
