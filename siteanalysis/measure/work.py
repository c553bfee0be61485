"""Measuring a proposal on prepared ground: the quick step."""

from dataclasses import dataclass

import shapely

from siteanalysis.measure import footprint as shapes
from siteanalysis.measure.channels import DisturbedChannel, channel_length, disturbed_channel
from siteanalysis.measure.earthwork import Grading, compare_surfaces, cut_and_fill
from siteanalysis.measure.ground import Ground
from siteanalysis.measure.impervious import new_impervious
from siteanalysis.measure.slopes import measure_slope
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import SiteLayers, Work
from siteanalysis.model.measurements import WorkMeasurements
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import SiteFile
from siteanalysis.model.village import Thresholds

_NEAR_WATER_FT = 300.0


@dataclass(frozen=True)
class MeasuredWork:
    """The figures for the rules, and the shapes behind them."""

    figures: WorkMeasurements
    footprint: shapes.Footprint
    channel: DisturbedChannel
    grading: Grading | None


def measure_work(
    work: Work,
    site: Geometry,
    ground: Ground,
    layers: SiteLayers,
    file: SiteFile,
    limits: Thresholds,
    notes: Notes,
) -> MeasuredWork:
    """Measure everything that a permit trigger asks of a piece of work."""
    proposal, around = file.proposal, layers.around
    footprint = shapes.footprint_of(work)
    disturbed = footprint.disturbed
    channel = disturbed_channel(disturbed, ground, around)
    grading = None
    if work.grading and proposal.grading:
        grading = compare_surfaces(work.grading, ground.dem, disturbed, str(proposal.grading.path))
    if proposal.channel_disturbed_ft is None:
        channel_ft = channel_length(
            channel,
            disturbed,
            ground,
            around,
            limit_ft=limits.channel_ft,
            is_street=proposal.street_reconstruction,
        )
    else:
        differs = abs(channel.length_ft - proposal.channel_disturbed_ft) > 1 and channel.length_ft
        found = [f"The mapped lines and the DEM show {channel.length_ft:,.1f} ft."] * bool(differs)
        channel_ft = Bounds.exactly(proposal.channel_disturbed_ft, "stated", *found)
    figures = WorkMeasurements(
        disturbed_sqft=shapes.disturbed_area(
            work, footprint, proposal, grading.outside_sqft if grading else 0
        ),
        steep=measure_slope(disturbed, ground, limits.steep_pct, file.settings),
        channel_ft=channel_ft,
        cut_fill_cuyd=cut_and_fill(work, grading, proposal),
        drive_ft=shapes.longest_drive(work, footprint, proposal, layers.existing_impervious),
        new_impervious_sqft=new_impervious(work, footprint, layers, file, site, notes),
    )
    return MeasuredWork(figures, footprint, channel, grading)


def risk_flags(disturbed: Geometry, layers: SiteLayers) -> tuple[str, ...]:
    """Return what the Village may want to weigh before finding a high risk."""
    around = layers.around
    flags = [
        f"The work is on erodible soil ({unit.symbol or unit.key})."
        for unit in around.soils or []
        if unit.is_erodible and unit.geometry.intersects(disturbed)
    ]
    waters = {
        "cold water": around.cold_water,
        "a mapped stream or ditch": shapely.MultiLineString(
            [stream.geometry for stream in around.streams or []]
        ),
        "a wetland": around.wetlands,
        "open water": shapely.union_all([u.geometry for u in around.soils or [] if u.is_water]),
    }
    for name, water in waters.items():
        if water and (gap_ft := disturbed.distance(water)) <= _NEAR_WATER_FT:
            place = f"is {gap_ft:,.0f} ft from" if gap_ft >= 0.5 else "touches"
            flags.append(f"The work {place} {name}.")
    return tuple(dict.fromkeys(flags))
