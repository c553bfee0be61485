"""A job's provenance, its date, and the writing of its files."""

from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from siteanalysis.core.diagnostics import Diagnostics
from siteanalysis.errors import InputError
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.result import Provenance, RunoffResult, SiteResult, WatershedResult
from siteanalysis.storage.file_list import RESULT_FILE
from siteanalysis.storage.output_folder import replace_run

if TYPE_CHECKING:
    from siteanalysis.schema.village import ParcelResult, VillageResult

_Result = TypeVar(
    "_Result", SiteResult, RunoffResult, WatershedResult, "ParcelResult", "VillageResult"
)


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return value.name
    return value.isoformat() if isinstance(value, date) else value


def provenance(
    log: InputLog, crs: str | None, settings: BaseModel, ordinance: str | None = None
) -> Provenance:
    """Return the record of what a result was made from. No folder of the user's is named."""
    shown = {key: _plain(value) for key, value in settings}
    return Provenance(
        version=version("siteanalysis"),
        ordinance=ordinance,
        crs=crs,
        settings=shown,
        assumptions=log.assumptions,
        inputs=list(log.inputs.values()),
    )


def dated(day: date | str | None) -> date:
    """Return the date that a document carries: the one given, or today's."""
    try:
        return date.fromisoformat(day) if isinstance(day, str) else day or date.today()
    except ValueError:
        raise InputError(f"The date '{day}' should be written as 2027-05-15.") from None


def write_outputs(
    folder: Path, result: _Result, others: dict[str, bytes], log: InputLog, *, job: str = ""
) -> _Result:
    """Write result.json and the others in place of the folder's last run.

    Returns the result with a warning of what was removed or moved aside. That is left out of
    result.json, which depends on the inputs alone.
    """
    contents = others | {RESULT_FILE: result.model_dump_json(indent=2).encode() + b"\n"}
    inputs = {Path(path).resolve() for _, path in log.inputs}
    displaced = replace_run(folder, job or type(result).__name__, contents, inputs)
    more = Diagnostics()
    if displaced.removed:
        more.warn(
            "outputs_removed",
            f"Removed from the output folder, as an earlier run's: {', '.join(displaced.removed)}.",
        )
    if displaced.kept:
        more.warn(
            "outputs_moved",
            f"Moved to {displaced.kept_in}, as files that were there and may still be wanted: "
            f"{', '.join(displaced.kept)}.",
        )
    if not more.warnings:
        return result
    return result.model_copy(
        update={
            "warnings": result.warnings + more.warnings,
            "warning_details": result.warning_details + more.warning_details,
        }
    )
