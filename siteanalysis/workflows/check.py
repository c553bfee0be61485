"""Checking a study, site, model or data file, with nothing written but the cache."""

from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from siteanalysis.errors import InputError
from siteanalysis.io.describing.data_files import contents_of, is_data_file
from siteanalysis.io.describing.description import (
    described,
    note_missing_systems,
    note_partial_coverage,
)
from siteanalysis.io.describing.inspection import Inspector
from siteanalysis.io.files.text import read_toml
from siteanalysis.io.files.toml_tables import sound_part
from siteanalysis.io.layers.cover_names import cover_name
from siteanalysis.io.layers.curves import read_erosivity, read_rainfall
from siteanalysis.io.layers.soil_groups import soil_group
from siteanalysis.io.ordinance_file import read_ordinance
from siteanalysis.io.permits.table import read_permits
from siteanalysis.io.site import SiteReader
from siteanalysis.io.site_file import (
    SITE_FILE,
    STUDY_FILE,
    file_meant,
    nearest_study,
    over_study,
    with_its_record,
)
from siteanalysis.schema.checks import CheckResult
from siteanalysis.schema.design import RunoffModel
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import DRAWN_KEYS, SiteFile
from siteanalysis.schema.soil_loss import practice_role
from siteanalysis.schema.study import Layer, Study
from siteanalysis.schema.toml_table import as_choice
from siteanalysis.workflows.runoff import analyze_runoff
from siteanalysis.workflows.site import analyze
from siteanalysis.workflows.steps.erosion import require_places

_Model = TypeVar("_Model", bound=BaseModel)


def check_file(file: str | PathLike[str]) -> CheckResult:
    """Say what each input of a study, site or runoff model is, and list every problem.

    Of a data file, such as a drawing or a grid, say what each layer holds and where.

    Raises
    ------
    InputError
        Only if the file itself is missing or cannot be read. Anything else is in `problems`.
    """
    path, log = file_meant(Path(file), STUDY_FILE, SITE_FILE), InputLog()
    if is_data_file(Path(file)) or (Path(file).is_dir() and not path.is_file()):
        return _check_data(Path(file))
    data, problems = read_toml(path, "the file to check"), list[str]()
    tables = {as_choice(key) for key in data}
    if not tables & {"site", "proposal", "layers"} and tables & {"subarea", "soil_loss", "pond"}:
        return _check_model(path, data)
    is_site = bool(tables & {"site", "proposal"})
    site = _sound(SiteFile, data, path, problems)
    study_path = nearest_study(path.parent)
    if is_site and study_path and study_path != path.resolve():
        study = _sound(Study, read_toml(study_path, "the study file"), study_path, problems)
        site = over_study(site, study)
    inspector = Inspector(site.settings.vector_engine, log, site.settings.crs)
    _inspect_layers(inspector, site, path, is_site=is_site, is_sound=not problems)
    _check_the_rest(inspector, site, path, log)
    if record := with_its_record(site, path, study_path).settings.permit_record:
        with inspector.trying():
            read_permits(record, "settings.permit_record")
    if is_site and not (problems or inspector.problems):
        # What is left is whether the layers fit one another.
        with inspector.trying():
            SiteReader(path, site, log).read()
            if site.pond or site.reach:
                # They name outlets, which are known only once the ground is routed.
                analyze(path, InputLog())
    note_partial_coverage(inspector.inputs.values(), log)
    return CheckResult(
        kind="site" if is_site else "study",
        inputs=sorted(inspector.inputs.values(), key=lambda checked: checked.role),
        problems=problems + inspector.problems,
        warnings=log.warnings,
        warning_details=log.warning_details,
        assumptions=log.assumptions,
    )


def _check_data(path: Path) -> CheckResult:
    layers, log = contents_of(path), InputLog()
    inputs = [described(layer, log) for layer in layers]
    note_missing_systems(layers, log)
    return CheckResult(
        kind="data_file",
        inputs=inputs,
        problems=[],
        warnings=log.warnings,
        warning_details=log.warning_details,
        assumptions=log.assumptions,
    )


def _sound(model: type[_Model], data: dict[str, Any], path: Path, problems: list[str]) -> _Model:
    sound, faults = sound_part(model, data, path)
    problems += [f"{path}: {fault}" for fault in faults]
    return sound


def _inspect_layers(
    inspector: Inspector, file: SiteFile, path: Path, *, is_site: bool, is_sound: bool
) -> None:
    """Inspect first the layers that say where the site is, and then the rest against that."""
    layers = {
        f"{table}.{key}": layer
        for table in ("site", "proposal", "layers")
        for key, layer in getattr(file, table)
        if isinstance(layer, Layer)
    } | {f"the outline of {pond.name}": pond.outline for pond in file.pond if pond.outline}
    layers |= {f"the line of {reach.name}": reach.line for reach in file.reach if reach.line}
    for number, practice in enumerate(file.soil_loss.practice, 1):
        if practice.where:
            layers[practice_role(number)] = practice.where
    if file.layers.dem:
        inspector.open_dem(file.layers.dem)
    elif is_sound:
        inspector.problems.append(f'{path}: no DEM is given. Add dem = "..." under [layers].')
    if is_site and is_sound and not any(getattr(file.proposal, key) for key in DRAWN_KEYS):
        inspector.problems.append(
            f'{path}: no footprint is given. Add disturbance = "..." under [proposal].'
        )
    parcels = None
    if file.layers.parcels:
        parcels = inspector.parcels(file.layers.parcels, file.site.parcel_ids)
    first = (
        ("site.boundary", "proposal.disturbance")
        if is_site
        else ("layers.boundary", "layers.parcels")
    )
    grounds = [
        inspector.inspect(role, layers.pop(role)) if role in layers else None for role in first
    ]
    inspector.focus = grounds[0] or parcels or grounds[1] or None
    for role, layer in layers.items():
        inspector.inspect(role, layer)


def _check_the_rest(inspector: Inspector, file: SiteFile, path: Path, log: InputLog) -> None:
    _check_tables(inspector, file, log)
    with inspector.trying():
        require_places(file.soil_loss, path)
    for table, key in (
        ("site", "existing_cover"),
        ("site", "cover_at_adoption"),
        ("proposal", "cover"),
    ):
        if isinstance(cover := getattr(getattr(file, table), key), str):
            with inspector.trying():
                cover_name(cover, f"{path}: {table}.{key}")
    for unit, group in file.site.soil_groups.items():
        with inspector.trying():
            soil_group(group, f"{path}: site.soil_groups.{unit}")


def _check_tables(inspector: Inspector, file: SiteFile | RunoffModel, log: InputLog) -> None:
    with inspector.trying():
        read_ordinance(file.settings.ordinance, log)
    if isinstance(file.storms.distribution, Path):
        with inspector.trying():
            read_rainfall(file.storms.distribution, log)
    with inspector.trying():
        read_erosivity(file.soil_loss.erosivity, log)


def _check_model(path: Path, data: dict[str, Any]) -> CheckResult:
    log, problems = InputLog(), list[str]()
    inspector = Inspector("pyogrio", log)
    _check_tables(inspector, _sound(RunoffModel, data, path, problems), log)
    problems += inspector.problems
    if not problems:
        # A model's parts are tied together as it is worked, which takes a moment.
        try:
            log.extend(analyze_runoff(path).warning_details)
        except InputError as error:
            problems.append(str(error))
    return CheckResult(
        kind="runoff_model",
        inputs=[],
        problems=problems,
        warnings=log.warnings,
        warning_details=log.warning_details,
        assumptions=[],
    )
