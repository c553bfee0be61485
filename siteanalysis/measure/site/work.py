"""Measuring a proposal on prepared ground: the quick step."""

from dataclasses import dataclass, replace

import shapely

from siteanalysis.core.bounds import STATED, Bounds
from siteanalysis.core.diagnostics import Diagnostic
from siteanalysis.core.doubts import doubts_on
from siteanalysis.core.geometry import multiline
from siteanalysis.core.grid import Geometry
from siteanalysis.measure.channels.disturbed import (
    ChannelSearch,
    DisturbedChannel,
    disturbed_channel,
)
from siteanalysis.measure.ground.prepared import PreparedTerrain
from siteanalysis.measure.site.drives import drawn_drives, longest_drive
from siteanalysis.measure.site.earthwork import Grading, compare_surfaces, cut_and_fill
from siteanalysis.measure.site.footprint import Footprint, footprint_of
from siteanalysis.measure.site.impervious import new_impervious
from siteanalysis.measure.site.possible_work import DrawnWork, disturbed_area, worth_measuring
from siteanalysis.measure.site.slopes import as_stated, measure_slope
from siteanalysis.measure.site.structure_work import structures_beyond
from siteanalysis.schema.layers import SiteLayers, Work
from siteanalysis.schema.measurements import PossibleWork, Steepness, WorkMeasurements
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.village import Thresholds

_NEAR_WATER_FT = 300.0


@dataclass(frozen=True)
class MeasuredWork:
    """The figures for the rules, and the shapes behind them."""

    figures: WorkMeasurements
    drawing: DrawnWork
    possible: list[PossibleWork]
    channel: DisturbedChannel
    diagnostics: list[Diagnostic]

    @property
    def footprint(self) -> Footprint:
        """The ground that is drawn as disturbed."""
        return self.drawing.footprint

    @property
    def grading(self) -> Grading | None:
        """The proposed surface against the DEM, if one is given."""
        return self.drawing.grading


def drawing_of(
    work: Work, ground: PreparedTerrain, layers: SiteLayers, file: SiteFile
) -> DrawnWork:
    """Measure what some work draws, before any doubt is allowed for."""
    proposal, footprint, existing = file.proposal, footprint_of(work), layers.existing_impervious
    grading = None
    if work.grading and proposal.grading and footprint.disturbed.area:
        name = str(proposal.grading.path)
        grading = compare_surfaces(work.grading, ground.dem, footprint.disturbed, name)
    drives = drawn_drives(work, footprint, existing)
    return DrawnWork(
        work=work,
        footprint=footprint,
        drives=drives,
        drive_ft=longest_drive(work, footprint, drives, proposal, knows_paving=bool(existing)),
        grading=grading,
        proposal=proposal,
        site=layers.boundary,
        margin_ft=file.settings.working_margin_ft,
    )


def measure_work(
    site: Geometry,
    ground: PreparedTerrain,
    layers: SiteLayers,
    file: SiteFile,
    limits: Thresholds,
) -> MeasuredWork:
    """Measure everything that a permit trigger asks of the work."""
    work = replace(layers.work, doubts=doubts_on("work", layers.doubts))
    drawing = drawing_of(work, ground, layers, file)
    disturbed, possible = drawing.footprint.disturbed, drawing.possible_work()
    possible += worth_measuring([structures_beyond(disturbed, layers, file, site)])
    new_sqft, diagnostics = new_impervious(drawing, possible, layers, file, site)
    channel = disturbed_channel(disturbed, ground, layers.around)
    heights = [doubt for doubt in ground.doubts + work.grading_doubts if doubt.reaches(disturbed)]
    figures = WorkMeasurements(
        disturbed_sqft=disturbed_area(drawing.footprint, file.proposal, new_sqft.low, possible),
        steep=steepness(disturbed, possible, ground, file, limits),
        channel_ft=channel_length(
            drawing, channel, possible, ground=ground, layers=layers, limit_ft=limits.channel_ft
        ),
        cut_fill_cuyd=cut_and_fill(work, drawing.grading, file.proposal, heights, possible),
        drive_ft=drawing.drive_ft,
        new_impervious_sqft=new_sqft,
    )
    return MeasuredWork(figures, drawing, possible, channel, diagnostics)


def steepness(
    disturbed: Geometry,
    possible: list[PossibleWork],
    ground: PreparedTerrain,
    file: SiteFile,
    limits: Thresholds,
) -> Steepness:
    """Return the slope that some work disturbs, with any figure that is stated for it."""
    steep = measure_slope(disturbed, ground, limits.steep_pct, file.settings, possible)
    stated_pct = file.proposal.steepest_slope_pct
    return steep if stated_pct is None else as_stated(steep, stated_pct, limits.steep_pct)


def channel_length(
    drawing: DrawnWork,
    channel: DisturbedChannel,
    possible: list[PossibleWork],
    ground: PreparedTerrain,
    layers: SiteLayers,
    limit_ft: float | None,
) -> Bounds:
    """Return the length of channel that some work disturbs. A figure from a site visit wins."""
    stated_ft = drawing.proposal.channel_disturbed_ft
    if stated_ft is not None:
        length = Bounds.exactly(stated_ft, STATED)
        if channel.length_ft and abs(channel.length_ft - stated_ft) > 1:
            return length.noting(f"The mapped lines and the DEM show {channel.length_ft:,.1f} ft.")
        return length
    search = ChannelSearch(
        ground,
        layers.around,
        limit_ft,
        is_street=drawing.proposal.street_reconstruction,
        drive_ft=drawing.drive_ft.low,
        trench_ft=sum(trench.geometry.length for trench in drawing.work.trenches),
    )
    return search.length(drawing.footprint.disturbed, channel, possible)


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
        "a mapped stream or ditch": multiline([stream.geometry for stream in around.streams or []]),
        "a wetland": around.wetlands,
        "open water": shapely.union_all([u.geometry for u in around.soils or [] if u.is_water]),
    }
    for name, water in waters.items():
        if water and (gap_ft := disturbed.distance(water)) <= _NEAR_WATER_FT:
            place = f"is {gap_ft:,.0f} ft from" if gap_ft >= 0.5 else "touches"
            flags.append(f"The work {place} {name}.")
    return tuple(dict.fromkeys(flags))
