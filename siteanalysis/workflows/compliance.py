"""The performance standards for a site, from its own measurements and its design."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import shapely

from siteanalysis.core.doubts import Doubt, doubts_on
from siteanalysis.core.grid import box_of
from siteanalysis.design.preliminary.site_basins import site_basins
from siteanalysis.io.site import SiteReader
from siteanalysis.measure.site.cover import off_site_patches, overlay_of
from siteanalysis.measure.site.impervious import placed_sqft
from siteanalysis.measure.site.possible_work import is_built_out
from siteanalysis.measure.site.soils import governing_soils, soils_on
from siteanalysis.rules.black_earth.drainage_areas import bare_drainage_areas, drainage_areas
from siteanalysis.rules.black_earth.site_areas import SiteAreas
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck
from siteanalysis.rules.black_earth.site_standards import SiteStandards
from siteanalysis.rules.black_earth.standards import left_open
from siteanalysis.rules.state_and_county.county import scenario_of
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.result import DrainageArea
from siteanalysis.schema.runoff_result import Runoff, StormScenario
from siteanalysis.schema.soil_loss import SoilLoss
from siteanalysis.stormwater.network import Node
from siteanalysis.stormwater.records import empty_record
from siteanalysis.stormwater.simulation import Simulation
from siteanalysis.stormwater.storms import DesignStorms
from siteanalysis.workflows.evaluation import Evaluation
from siteanalysis.workflows.steps.design_inputs import read_storms, scenario_storms
from siteanalysis.workflows.steps.drainage import SiteDrainage
from siteanalysis.workflows.steps.erosion import check_erosion
from siteanalysis.workflows.steps.site_memory import OpenSite


@dataclass(frozen=True)
class ErosionCheck:
    """The soil loss and its findings, with what working them out read and told."""

    loss: SoilLoss | None
    findings: list[Finding]
    log: InputLog


@dataclass(frozen=True, kw_only=True)
class ComplianceResult:
    """The hydrology, and the findings on erosion, stormwater and any off-site facility."""

    areas: list[DrainageArea]
    runoff: Runoff
    soil_loss: SoilLoss | None
    erosion: list[Finding]
    stormwater: list[Finding]
    off_site: list[Finding]
    simulation: Simulation | None
    erosion_check: ErosionCheck


def check_design(
    opened: OpenSite,
    evaluation: Evaluation,
    drainage: SiteDrainage,
    log: InputLog,
    *,
    eroding: ErosionCheck | None = None,
    proposes_basins: bool = True,
) -> ComplianceResult:
    """Check every standard that the permits bring. `eroding` is an earlier check that holds."""
    reader, path = opened.reader, opened.path
    log.extend([*evaluation.cautions, *drainage.diagnostics])
    standards = site_standards(evaluation, drainage.areas, reader, log)
    site, storms, ordinance = standards.site, standards.storms, evaluation.site.ordinance
    simulation = None
    if question := site.missing():
        areas = bare_drainage_areas(site.drainage)
        judgment = standards.without_runoff(empty_record(storms).asking(question))
        runoff = judgment.runoff
    else:
        check = runoff_check(site, path)
        run = check.run(storms)
        judgment, diagnostics = standards.check(check, run)
        runoff = judgment.runoff
        if proposes_basins:
            runoff, warnings = site_basins(runoff, check, run, standards.scope, storms)
            diagnostics = [*diagnostics, *warnings]
        areas, simulation = drainage_areas(site.drainage, run.wired.network), run.simulation
        log.extend(diagnostics)
        runoff = runoff.model_copy(update={"scenario": _scenario(check, runoff)})
    eroding = eroding or _erosion_check(evaluation, drainage, reader, path)
    log.take(eroding.log)
    erosion = eroding.findings
    if site.unread:
        erosion = left_open(erosion, [], site.unread[0].question)
    return ComplianceResult(
        areas=areas,
        runoff=runoff,
        soil_loss=eroding.loss,
        erosion=erosion,
        stormwater=[f for f in judgment.findings if f.section != ordinance.sections.off_site],
        off_site=[f for f in judgment.findings if f.section == ordinance.sections.off_site],
        simulation=simulation,
        erosion_check=eroding,
    )


def _erosion_check(
    evaluation: Evaluation, drainage: SiteDrainage, reader: SiteReader, path: Path
) -> ErosionCheck:
    existing, log = evaluation.site.window.flow.routing, InputLog()
    finished = drainage.after if evaluation.work.grading else None
    return ErosionCheck(*check_erosion(evaluation, reader, existing, finished, path, log), log)


def _scenario(check: RunoffCheck, judged: Runoff) -> StormScenario | None:
    """Run the design again in the scenario that the file names, if it names one."""
    site, stated = check.site, check.site.file.storms
    if stated.scenario is None:
        return None
    scenario = scenario_of(stated.scenario, site.ordinance)
    storms = scenario_storms(stated, scenario.ordinance)
    other = replace(site, ordinance=scenario.ordinance, two_year_in=storms.two_year_in)
    is_in_doubt = judged.peak_rises == "undetermined" or site.open_amount() is not None
    return scenario.record(replace(check, site=other).run(storms).runoff, is_in_doubt=is_in_doubt)


def runoff_check(site: SiteAreas, path: Path) -> RunoffCheck:
    """Return a site with its typed nodes, as they were placed, and then its drawn ones."""
    nodes: dict[str, Node] = {each.name: each.node for each in site.drainage.structures}
    typed = [nodes.pop(node.name, node) for node in site.file.nodes]
    return RunoffCheck(site, [*typed, *nodes.values()], path)


def site_standards(
    evaluation: Evaluation, drainage: Drainage, reader: SiteReader, log: InputLog
) -> SiteStandards:
    """Gather what a site is judged with."""
    stated, ordinance = evaluation.proposal.facts.storms, evaluation.site.ordinance
    depths_in = ordinance.rate_control.depths_in | stated.depths_in
    storms = read_storms(stated, depths_in, ordinance, log)
    soils = soils_on(evaluation.work.footprint.disturbed, evaluation.layers.around.soils or [])
    _, bedrock_ft, water_table_ft = governing_soils(soils)
    site = undrawn = _site_areas(evaluation, drainage, reader, storms)
    if drainage.as_measured:
        undrawn = _site_areas(evaluation, drainage.as_measured, reader, storms)
    return SiteStandards(
        site=site,
        undrawn=undrawn,
        outline=evaluation.site.outline,
        soils=evaluation.site.soils,
        scope=evaluation.decision.scope,
        storms=storms,
        bedrock_ft=bedrock_ft,
        water_table_ft=water_table_ft,
    )


def _site_areas(
    evaluation: Evaluation, drainage: Drainage, reader: SiteReader, storms: DesignStorms
) -> SiteAreas:
    file, layers, site = evaluation.proposal.facts, evaluation.layers, evaluation.site
    footprint = evaluation.work.footprint
    # Postdevelopment is full development, in which every lot is built on or lawn.
    developed = site.outline if is_built_out(file.proposal) else footprint.disturbed
    overlay = overlay_of(layers, site.soils, developed, footprint.impervious)
    areas = SiteAreas(
        file=file,
        ordinance=site.ordinance,
        measured=evaluation.measured,
        drainage=drainage,
        patches=overlay.site_patches(drainage.pre, drainage.post) if drainage.pre else [],
        run_on_patches={},
        patches_along=cache(overlay.patches),
        drawn_sqft=placed_sqft(footprint, layers, developed),
        off_site_sqft=(footprint.disturbed - site.outline).area,
        two_year_in=storms.two_year_in,
        unread=_doubts_on_runoff(evaluation),
    )
    if not drainage.run_on:
        return areas
    soils, covers = layers.around.soils or [], [layers.existing_cover]
    box = box_of(np.vstack([piece.samples_xy for piece in drainage.run_on]))
    is_far = not shapely.box(*site.view).covers(shapely.box(*box))
    # Reading more is worth its time only where the run-on is routed through something.
    if (drainage.structures or file.pond or file.reach) and (is_far or file.layers.land_cover):
        soils, cover = reader.off_site_ground(box)
        covers += [cover] if cover else []
    patches = off_site_patches(drainage.run_on, soils, covers, areas.patches)
    return replace(areas, run_on_patches=patches)


def _doubts_on_runoff(evaluation: Evaluation) -> list[Doubt]:
    """Return the doubts that the bounds of the work do not already allow for."""
    layers, site = evaluation.layers, evaluation.site
    shapes = doubts_on("runoff", layers.doubts)
    heights = site.ground.doubts + layers.work.grading_doubts
    return [
        *(doubt for doubt in shapes if doubt.shapes is None or not doubt.moves("work")),
        *(doubt for doubt in heights if doubt.reaches(site.outline)),
    ]
