"""The main job: a site's files in; permit findings, a runoff check and a map out."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import shapely

from siteanalysis.core.diagnostics import Diagnostics
from siteanalysis.core.geometry import polygonal
from siteanalysis.core.questions import texts_of
from siteanalysis.io.site import SiteReader
from siteanalysis.io.site_file import SITE_FILE, cache_for, file_meant, name_of, read_site_file
from siteanalysis.measure.cells import outline
from siteanalysis.measure.site.cautions import slope_method
from siteanalysis.measure.site.slopes import steep_ground
from siteanalysis.render.site_frames import SiteFrames
from siteanalysis.rules.black_earth.decision import notices
from siteanalysis.rules.black_earth.standards import open_questions
from siteanalysis.schema.display import is_notebook, keep_for_map
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.map_layers import keep_layers
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.scene import Frame, Scene
from siteanalysis.workflows.compliance import ComplianceResult, check_design
from siteanalysis.workflows.evaluation import Evaluation, evaluate
from siteanalysis.workflows.steps.drainage import SiteDrainage, site_drainage
from siteanalysis.workflows.steps.outputs import provenance, write_outputs
from siteanalysis.workflows.steps.records import (
    measured_values,
    outlet_trace,
    parcel_ids,
    ponded_ground,
)
from siteanalysis.workflows.steps.site_memory import OpenSite, open_site


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """A site's result and scene, and what they were made from, for a report to draw on."""

    result: SiteResult
    scene: Scene
    evaluation: Evaluation
    drainage: SiteDrainage
    compliance: ComplianceResult
    reader: SiteReader


def analyze_site(
    site_file: str | PathLike[str], out_dir: str | PathLike[str] | None = None
) -> SiteResult:
    """Find which permits a proposal needs, and whether it raises peak runoff.

    Parameters
    ----------
    site_file
        The site's TOML file, or a folder with a site.toml. The nearest siteanalysis.toml at or
        above it adds shared layers.
    out_dir
        Where to write result.json and map.html. With None, nothing is written.

    Raises
    ------
    InputError
        If an input cannot be used. Earlier results in `out_dir` are left as they were.
    """
    log = InputLog()
    analysis = analyze(Path(site_file), log)
    if out_dir is None:
        return analysis.result
    from siteanalysis.render.site_map import site_map_html

    page = site_map_html(analysis.result, analysis.scene).encode()
    return write_outputs(Path(out_dir), analysis.result, {"map.html": page}, log)


def analyze(path: Path, log: InputLog) -> Analysis:
    """Read a site file, and analyze the proposal in it."""
    path = file_meant(path, SITE_FILE)
    file = read_site_file(path, log)
    return analyze_open(open_site(path, file, cache_for(path.parent), log), log)


def analyze_open(site: OpenSite, log: InputLog) -> Analysis:
    """Evaluate a proposal, divide its site into subcatchments, and analyze that."""
    evaluation = evaluate(site.prepared, site.proposal)
    drainage = site_drainage(evaluation, site.reader)
    return analysis_of(
        site, evaluation, drainage, check_design(site, evaluation, drainage, log), log
    )


def analysis_of(
    site: OpenSite,
    evaluation: Evaluation,
    drainage: SiteDrainage,
    compliance: ComplianceResult,
    log: InputLog,
) -> Analysis:
    """Put a checked site's result and scene together."""
    log.extend([slope_method(site.prepared.ground.dem.cell_ft, site.proposal.facts.settings)])
    log.extend(site.proposal.facts.design.remarks())
    result = _result(site, evaluation, drainage, compliance, log)
    scene = _scene(evaluation, drainage, site.reader.frame)
    steep = outline(scene.steep)
    keep_layers(result, SiteFrames(result, scene, steep, site.reader.frame.crs))
    if is_notebook():
        keep_for_map(result, scene, steep)
    return Analysis(
        result=result,
        scene=scene,
        evaluation=evaluation,
        drainage=drainage,
        compliance=compliance,
        reader=site.reader,
    )


def _result(
    site: OpenSite,
    evaluation: Evaluation,
    drainage: SiteDrainage,
    compliance: ComplianceResult,
    log: InputLog,
) -> SiteResult:
    file, frame, prepared = site.proposal.facts, site.reader.frame, site.prepared
    decision, measured = evaluation.decision, evaluation.measured
    standards = [*compliance.erosion, *compliance.stormwater, *compliance.off_site]
    questions = open_questions(
        [*decision.open_findings, *decision.findings, *standards],
        compliance.runoff.question_detail,
        measured.cold_water.question,
    )
    told, is_invented = Diagnostics([*decision.warnings, *log]), file.settings.invented_data
    disturbed_sqft = evaluation.work.footprint.disturbed.area
    return SiteResult(
        name=name_of(file, site.path),
        parcel_ids=parcel_ids(evaluation.layers),
        invented_data=is_invented,
        permits=decision.permits,
        findings=[*decision.findings, *standards],
        other_permits=evaluation.other_permits,
        standards=[finding.section for finding in compliance.stormwater],
        measurements=measured_values(prepared.outline, measured, evaluation.work, prepared.soils),
        cold_water=evaluation.cold_water,
        drainage_areas=compliance.areas,
        downstream=[
            outlet_trace(outlet.name, outlet.point, way, frame)
            for outlet, way in zip(drainage.areas.outlets, drainage.downstream, strict=True)
        ],
        depressions=[ponded_ground(depression, frame) for depression in prepared.depressions],
        runoff=compliance.runoff,
        soil_loss=compliance.soil_loss,
        questions=texts_of(questions),
        question_details=questions,
        warnings=told.warnings,
        warning_details=told.warning_details,
        notices=notices(disturbed_sqft, prepared.ordinance, invented=is_invented),
        provenance=provenance(log, frame.name, file.settings, prepared.ordinance.name),
    )


def _scene(evaluation: Evaluation, drainage: SiteDrainage, frame: Frame) -> Scene:
    site, work = evaluation.site, evaluation.work
    around, steep_pct = evaluation.layers.around, site.ordinance.slope_pct.limit
    protective, view = site.water_zones.protective, shapely.box(*site.view)
    return Scene(
        frame=frame,
        dem=site.ground.dem,
        steep=steep_ground(site.ground.slope, steep_pct, evaluation.proposal.facts.settings),
        steep_pct=steep_pct,
        site=site.outline,
        disturbed=work.footprint.disturbed,
        impervious=work.footprint.impervious,
        existing_impervious=evaluation.layers.existing_impervious or around.buildings,
        soils=site.soils if around.soils is not None else [],
        channels=site.ground.channels,
        disturbed_channel=work.channel.mapped | work.channel.derived,
        drainage=drainage.areas,
        downstream=drainage.downstream,
        depressions=site.depressions,
        drains=replace(
            around.drains, sewers=around.drains.sewers + evaluation.layers.proposed_sewers
        ),
        around=around,
        protective_area=polygonal(protective.sure & view),
        possible_protective_area=polygonal((protective.widest - protective.sure) & view),
    )
