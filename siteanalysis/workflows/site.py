"""The main job: a site's files in; permit findings, a runoff check and a map out."""

import math
from dataclasses import replace
from os import PathLike
from pathlib import Path

from siteanalysis.ingest.law import read_law
from siteanalysis.ingest.site import SiteReader
from siteanalysis.ingest.site_file import cache_for, read_site_file
from siteanalysis.measure.cold_water import judge_cold_water
from siteanalysis.measure.drainage import depressions_near, measure_drainage
from siteanalysis.measure.earthwork import graded_surface
from siteanalysis.measure.flow_paths import ending_zones, trace_downstream
from siteanalysis.measure.footprint import footprint_of
from siteanalysis.measure.ground import Ground, prepare_ground
from siteanalysis.measure.impervious import (
    existing_impervious,
    parcels_under,
    property_of,
)
from siteanalysis.measure.other_work import measure_other_work
from siteanalysis.measure.routing import Router
from siteanalysis.measure.site_flow import flow_over
from siteanalysis.measure.slopes import counted_patches, measure_slope
from siteanalysis.measure.soils import soils_on
from siteanalysis.measure.work import Limits, MeasuredWork, measure_work, risk_flags
from siteanalysis.model.findings import outcome_of
from siteanalysis.model.grid import Box, Geometry, padded
from siteanalysis.model.layers import SiteLayers
from siteanalysis.model.measurements import Measurements
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import SiteFile
from siteanalysis.model.result import SiteResult
from siteanalysis.model.scene import Scene
from siteanalysis.ordinance.decision import decide, notices
from siteanalysis.ordinance.law import Law
from siteanalysis.ordinance.standards import open_questions
from siteanalysis.workflows import cautions
from siteanalysis.workflows.outputs import provenance, write_outputs
from siteanalysis.workflows.records import (
    measured_values,
    outlet_trace,
    parcel_ids,
    ponded_ground,
)
from siteanalysis.workflows.site_standards import MeasuredSite
from siteanalysis.workflows.window import Window, read_window

_VIEW_MARGINS_FT = (400.0, 1000.0)


def analyze_site(
    site_file: str | PathLike[str], out_dir: str | PathLike[str] | None = None
) -> SiteResult:
    """Find which permits a proposal needs, and whether it raises peak runoff.

    Parameters
    ----------
    site_file
        The site's TOML file. The nearest siteanalysis.toml at or above it adds shared layers.
    out_dir
        Where to write result.json and map.html. With None, nothing is written.

    Raises
    ------
    InputError
        If an input cannot be used. Earlier results in `out_dir` are left as they were.
    """
    notes = Notes()
    result, scene = _analyze(Path(site_file), notes)
    if out_dir is not None:
        from siteanalysis.render.site_map import site_map_html

        write_outputs(
            Path(out_dir), result, {"map.html": site_map_html(result, scene).encode()}, notes
        )
    return result


def _view_around(area: Geometry) -> Box:
    west, south, east, north = area.bounds
    least_ft, most_ft = _VIEW_MARGINS_FT
    return padded(area.bounds, min(max(0.7 * max(east - west, north - south), least_ft), most_ft))


def _analyze(path: Path, notes: Notes) -> tuple[SiteResult, Scene]:
    file = read_site_file(path, notes)
    law = read_law(file.settings.ordinance, notes)
    reader = SiteReader(path, file, notes)
    layers = reader.read()
    around, disturbed = layers.around, footprint_of(layers.work).disturbed
    site = disturbed if layers.boundary is None else layers.boundary
    view = _view_around(site | disturbed)
    traced = around.cold_water is not None and file.site.cold_water is None
    router = Router(
        around.drains, file.settings.terrain_engine, notes, cache_for(path.parent).remembered
    )
    window = read_window(reader, router, site, view, around, traced=traced)
    ground = prepare_ground(window.dem, window.flow.routing, view, file.settings)
    soils = soils_on(site, around.soils or [])
    measured, work = _measure(site, ground, window, layers, file, law, notes)
    drains = replace(around.drains, sewers=around.drains.sewers + layers.proposed_sewers)
    post = None
    if work.grading or layers.proposed_sewers:
        graded = graded_surface(window.dem, work.grading) if work.grading else window.dem
        post = flow_over(site, replace(router, drains=drains).route(graded))
    drainage = measure_drainage(site, window.flow, post, layers, view)
    zones = ending_zones(around, window.routings[0])
    downstream = [
        trace_downstream(window.routings, catchment.last_cell_xy, zones)
        for catchment in drainage.pre
    ]
    depressions = depressions_near(window.flow, downstream, view)

    cautions.warn_of_depressions(depressions, notes)
    cautions.warn_of_place(site, work, layers, notes)
    cautions.warn_of_terrain(site, work, ground, window.dem, drainage, notes)
    cautions.warn_of_soils(soils if around.soils is not None else [], notes)
    decision = decide(measured, file, law)
    after = (post or window.flow).routing
    checked = MeasuredSite(
        path,
        file,
        layers,
        site,
        work.footprint,
        soils,
        measured,
        drainage,
        after,
        ground.smoothing_cells,
    ).check(decision, law, notes)
    findings = [*decision.findings, *checked.erosion, *checked.stormwater, *checked.off_site]
    settings = file.settings
    notes.assume(
        f"Slope is Horn's, over a mean of {ground.smoothing_cells} x {ground.smoothing_cells} "
        f"cells of {ground.dem.cell_ft:.1f} ft. A steep patch counts from "
        f"{settings.slope_min_patch_sqft:g} sq ft, where the work overlaps it by more than "
        f"{settings.slope_min_overlap_sqft:g} sq ft."
    )
    invented = ["The data is invented. It shows no real place."] * settings.invented_data
    result = SiteResult(
        name=file.name or path.resolve().parent.name,
        parcel_ids=parcel_ids(layers),
        invented_data=settings.invented_data,
        permits=decision.permits,
        findings=findings,
        standards=[finding.section for finding in checked.stormwater],
        measurements=measured_values(site, measured, work, soils),
        cold_water=outcome_of(measured.cold_water.drains_there),
        drainage_areas=checked.areas,
        downstream=[
            outlet_trace(catchment.outlet, catchment.point, way, reader.frame)
            for catchment, way in zip(drainage.pre, downstream, strict=True)
        ],
        depressions=[ponded_ground(depression, reader.frame) for depression in depressions],
        runoff=checked.runoff,
        soil_loss=checked.soil_loss,
        questions=open_questions(
            decision.open_findings + findings, checked.runoff.question, measured.cold_water.question
        ),
        warnings=decision.warnings + notes.warnings,
        notices=invented + notices(disturbed.area, law),
        provenance=provenance(notes, reader.frame.name, settings, law.name),
    )
    scene = Scene(
        frame=reader.frame,
        dem=ground.dem,
        steep=ground.slope.holding(
            counted_patches(ground.slope, law.slope_pct.limit, settings) > 0
        ),
        steep_pct=law.slope_pct.limit,
        site=site,
        disturbed=disturbed,
        impervious=work.footprint.impervious,
        existing_impervious=layers.existing_impervious or around.buildings,
        soils=soils if around.soils is not None else [],
        channels=ground.channels,
        disturbed_channel=work.channel.mapped | work.channel.derived,
        drainage=drainage,
        downstream=downstream,
        depressions=depressions,
        drains=drains,
        around=around,
    )
    return result, scene


def _measure(
    site: Geometry,
    ground: Ground,
    window: Window,
    layers: SiteLayers,
    file: SiteFile,
    law: Law,
    notes: Notes,
) -> tuple[Measurements, MeasuredWork]:
    limits = Limits(law.slope_pct.limit, law.channel_ft.limit)
    work = measure_work(layers.work, site, ground, layers, file, limits, notes)
    disturbed = work.footprint.disturbed
    whole = property_of(layers, site, disturbed, file.site, work.figures.new_impervious_sqft)
    property_sqft = math.inf if whole is None else whole.area
    # A boundary says which ground is one lot, whatever the parcel lines are.
    worked = (
        []
        if file.site.boundary
        else parcels_under(disturbed, layers.parcels or layers.around.parcels)
    )
    measured = Measurements(
        site_sqft=site.area,
        property_sqft=property_sqft,
        site_slope=measure_slope(site, ground, law.checklist.slope_pct, file.settings),
        existing_impervious_sqft=existing_impervious(layers, file.site, whole),
        work=work.figures,
        cold_water=judge_cold_water(
            window.trace,
            site.area,
            file.site.cold_water,
            streams_complete=file.settings.streams_complete,
        ),
        other_work=measure_other_work(work, site, ground, layers, file, limits),
        parcels_worked=len({parcel.geometry for parcel in worked}),
        risk_flags=risk_flags(disturbed, layers),
    )
    return measured, work
