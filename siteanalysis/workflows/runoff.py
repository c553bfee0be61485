"""The runoff job: a typed model in; peaks, ponds, soil loss and the standards out."""

from os import PathLike
from pathlib import Path

from siteanalysis.core.questions import texts_of
from siteanalysis.design.preliminary.basins import SizingCriteria, by_subareas, propose_basins
from siteanalysis.io.model_file import read_model
from siteanalysis.io.ordinance_file import read_ordinance
from siteanalysis.rules.black_earth.model_check import (
    ASK_SUBAREAS,
    model_findings,
    model_runoff,
    model_scope,
)
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.soil_loss import MeasuredFactors
from siteanalysis.rules.black_earth.standards import applying, open_questions
from siteanalysis.rules.black_earth.storms import datum_doubts, interpolation_cautions
from siteanalysis.rules.black_earth.typed_subareas import typed_subcatchment
from siteanalysis.schema.design import RunoffModel
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.result import RunoffResult
from siteanalysis.schema.runoff_result import Runoff, StormScenario
from siteanalysis.stormwater.cautions import cautions
from siteanalysis.stormwater.records import empty_record
from siteanalysis.stormwater.simulation import simulate
from siteanalysis.stormwater.storms import DesignStorms
from siteanalysis.stormwater.wiring import compare_conditions, wire, with_pond, without_new_nodes
from siteanalysis.workflows.steps.design_inputs import check_soil_loss, read_storms, scenario_storms
from siteanalysis.workflows.steps.outputs import provenance, write_outputs


def analyze_runoff(
    model_file: str | PathLike[str], out_dir: str | PathLike[str] | None = None
) -> RunoffResult:
    """Check a typed runoff model against the performance standards. No GIS file is needed.

    Parameters
    ----------
    model_file
        The model's TOML file.
    out_dir
        Where to write result.json. With None, nothing is written.

    Raises
    ------
    InputError
        If the model cannot be used.
    """
    path, log = Path(model_file), InputLog()
    model = read_model(path, log)
    ordinance = read_ordinance(model.settings.ordinance, log)
    depths_in = model.storms.depths_in or ordinance.rate_control.depths_in
    storms = read_storms(model.storms, depths_in, ordinance, log)
    runoff = empty_record(storms).asking(ASK_SUBAREAS)
    findings: list[Finding] = []
    if model.subarea:
        runoff = _check_stormwater(model, storms, ordinance, path, log)
        findings = model_findings(model, runoff, ordinance)
        runoff = runoff.model_copy(update={"scenario": _scenario(model, ordinance, path)})
    loss = None
    if "soil_loss" in model.model_fields_set:
        loss, erosion = check_soil_loss(model.soil_loss, MeasuredFactors(), ordinance, path, log)
        findings = applying([(True, finding) for finding in erosion]) + findings
    questions = open_questions(findings)
    result = RunoffResult(
        name=model.name or path.stem,
        runoff=runoff,
        soil_loss=loss,
        findings=findings,
        questions=texts_of(questions),
        question_details=questions,
        warnings=log.warnings,
        warning_details=log.warning_details,
        notices=[f"This is a screening and design aid. {ordinance.who} decides."],
        provenance=provenance(log, None, model.settings, ordinance.name),
    )
    if out_dir is not None:
        result = write_outputs(Path(out_dir), result, {}, log)
    return result


def _scenario(model: RunoffModel, ordinance: Ordinance, path: Path) -> StormScenario | None:
    """Run the model again in the scenario that it names, if it names one."""
    if model.storms.scenario is None:
        return None
    from siteanalysis.rules.state_and_county.county import scenario_of

    scenario = scenario_of(model.storms.scenario, ordinance)
    storms = scenario_storms(model.storms, scenario.ordinance)
    areas = [
        typed_subcatchment(
            subarea, model.settings, scenario.ordinance, two_year_in=storms.two_year_in, path=path
        )[0]
        for subarea in model.subarea
    ]
    runoff = model_runoff(simulate(wire(areas, model.nodes, path), storms), scenario.ordinance)
    return scenario.record(runoff, is_in_doubt=False)


def _check_stormwater(
    model: RunoffModel, storms: DesignStorms, ordinance: Ordinance, path: Path, log: InputLog
) -> Runoff:
    areas = []
    for subarea in model.subarea:
        area, diagnostics = typed_subcatchment(
            subarea, model.settings, ordinance, two_year_in=storms.two_year_in, path=path
        )
        areas.append(area)
        log.extend(diagnostics)
    network = wire(areas, model.nodes, path)
    log.extend(compare_conditions(network, path))
    simulation = simulate(network, storms)
    runoff = model_runoff(simulation, ordinance)
    log.extend(cautions(simulation, runoff))
    for doubt in datum_doubts(network):
        log.warn(doubt.question.code, doubt.reason, *doubt.question.keys)
    otherwise = model_runoff(simulate(network, storms.other_interpolation()), ordinance)
    log.extend(
        interpolation_cautions(
            model_findings(model, runoff, ordinance), model_findings(model, otherwise, ordinance)
        )
    )
    scope = model_scope(model.settings)
    if scope.rate and network.acres_in("pre") and network.acres_in("post"):
        undetained = without_new_nodes(areas, network, path)
        criteria = SizingCriteria(
            networks=lambda pond: [with_pond(undetained, pond, path)],
            keys=by_subareas,
            storms=storms,
            microns=scope.finest_microns(ordinance),
        )
        runoff, warnings = propose_basins(runoff, criteria)
        log.extend(warnings)
    return runoff
