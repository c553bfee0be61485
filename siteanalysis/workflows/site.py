"""The main job: a site's files in; permit findings, a runoff check and a map out."""

import math
from dataclasses import replace
from os import PathLike
from pathlib import Path

from siteanalysis.ingest.inputs import record_file
from siteanalysis.ingest.site import SiteReader
from siteanalysis.ingest.site_file import cache_for, read_site_file, validated
from siteanalysis.ingest.text import read_toml
from siteanalysis.measure.cold_water import judge_cold_water
from siteanalysis.measure.cover import overlay_of
from siteanalysis.measure.drainage import depressions_near, measure_drainage
from siteanalysis.measure.earthwork import graded_surface
from siteanalysis.measure.flow_paths import trace_downstream
from siteanalysis.measure.footprint import footprint_of
from siteanalysis.measure.ground import Ground, prepare_ground
from siteanalysis.measure.impervious import (
    existing_impervious,
    is_built_out,
    parcels_under,
    placed_sqft,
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
from siteanalysis.model.layers import SiteLayers, SoilUnit
from siteanalysis.model.measurements import Drainage, Measurements
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import SiteFile
from siteanalysis.model.result import SiteResult
from siteanalysis.model.scene import Scene
from siteanalysis.ordinance.decision import decide, notices
from siteanalysis.ordinance.law import Law, chapter_140
from siteanalysis.workflows import cautions
from siteanalysis.workflows.outputs import write_outputs
from siteanalysis.workflows.records import (
    measured_values,
    outlet_trace,
    parcel_ids,
    ponded_ground,
    provenance,
)
from siteanalysis.workflows.runoff_check import RunoffCheck, SiteRunoff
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

        contents = {
            "map.html": site_map_html(result, scene).encode(),
            "result.json": result.model_dump_json(indent=2).encode() + b"\n",
        }
        write_outputs(Path(out_dir), contents, notes)
    return result


def _read_law(path: Path | None, notes: Notes) -> Law:
    if path is None:
        return Law.model_validate(chapter_140())
    law = validated(Law, chapter_140(read_toml(path, "settings.ordinance")), path)
    record_file(notes, "settings.ordinance", path)
    return law


def _view_around(area: Geometry) -> Box:
    west, south, east, north = area.bounds
    least_ft, most_ft = _VIEW_MARGINS_FT
    return padded(area.bounds, min(max(0.7 * max(east - west, north - south), least_ft), most_ft))


def _analyze(path: Path, notes: Notes) -> tuple[SiteResult, Scene]:
    file = read_site_file(path, notes)
    law = _read_law(file.settings.ordinance, notes)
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
    downstream = [
        trace_downstream(window.routings, catchment.last_cell_xy, around.cold_water)
        for catchment in drainage.pre
    ]
    depressions = depressions_near(window.flow, downstream, view)

    cautions.warn_of_depressions(depressions, notes)
    cautions.warn_of_place(site, work, layers, notes)
    cautions.warn_of_terrain(site, work, ground, window.dem, drainage, notes)
    cautions.warn_of_soils(soils if around.soils is not None else [], notes)
    checked = _check_runoff(site, measured, work, drainage, soils, layers, file, law, notes)
    decision = decide(measured, file, checked.runoff, law)
    settings = file.settings
    notes.assume(
        f"Slope is Horn's, over a mean of {ground.smoothing_cells} x {ground.smoothing_cells} "
        f"cells of {ground.dem.cell_ft:.1f} ft. A steep patch counts from "
        f"{settings.slope_min_patch_sqft:g} sq ft, where the work overlaps it by more than "
        f"{settings.slope_min_overlap_sqft:g} sq ft."
    )
    invented = ["The data is invented. It shows no real place."] * settings.invented_data
    shown_settings = settings.model_dump(mode="json")
    shown_settings["ordinance"] = settings.ordinance and settings.ordinance.name
    result = SiteResult(
        name=file.name or path.resolve().parent.name,
        parcel_ids=parcel_ids(layers),
        invented_data=settings.invented_data,
        permits=decision.permits,
        findings=decision.findings,
        standards=[finding.section for finding in decision.findings if finding.kind == "standard"],
        measurements=measured_values(site, measured, work, soils),
        cold_water=outcome_of(measured.cold_water.drains_there),
        drainage_areas=checked.areas,
        downstream=[
            outlet_trace(catchment.outlet, catchment.point, way, reader.frame)
            for catchment, way in zip(drainage.pre, downstream, strict=True)
        ],
        depressions=[ponded_ground(depression, reader.frame) for depression in depressions],
        runoff=checked.runoff,
        questions=decision.questions,
        warnings=decision.warnings + notes.warnings,
        notices=invented + notices(disturbed.area, law),
        provenance=provenance(notes, reader.frame.name, shown_settings, law.name),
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


def _check_runoff(
    site: Geometry,
    measured: Measurements,
    work: MeasuredWork,
    drainage: Drainage,
    soils: list[SoilUnit],
    layers: SiteLayers,
    file: SiteFile,
    law: Law,
    notes: Notes,
) -> SiteRunoff:
    paved = work.footprint.impervious
    # Postdevelopment is full development, in which every lot is built on or lawn.
    developed = site if is_built_out(file.proposal) else work.footprint.disturbed
    overlay = overlay_of(layers, soils, drainage, developed, paved) if drainage.pre else None
    patches = overlay.patches(site) if overlay else []
    drawn_sqft = placed_sqft(work.footprint, layers, developed)
    off_site_sqft = (work.footprint.disturbed - site).area
    check = RunoffCheck(file, law, measured, drainage, overlay, patches, drawn_sqft, off_site_sqft)
    return check.run(notes)
