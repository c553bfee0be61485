"""Writing a job's files so that a failure leaves the earlier ones whole."""

import os
import uuid
from datetime import date
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from siteanalysis.errors import InputError
from siteanalysis.model.notes import Notes
from siteanalysis.model.result import Provenance


def provenance(
    notes: Notes, crs: str | None, settings: BaseModel, ordinance: str | None = None
) -> Provenance:
    """Return the record of what a result was made from. No folder of the user's is named."""
    shown = {key: value.name if isinstance(value, Path) else value for key, value in settings}
    return Provenance(
        version=version("siteanalysis"),
        ordinance=ordinance,
        crs=crs,
        settings=shown,
        assumptions=notes.assumptions,
        inputs=list(notes.inputs.values()),
    )


def dated(day: date | str | None) -> date:
    """Return the date that a document carries: the one given, or today's."""
    try:
        return date.fromisoformat(day) if isinstance(day, str) else day or date.today()
    except ValueError:
        raise InputError(f"The date '{day}' should be written as 2027-05-15.") from None


def warn_of_stale(folder: Path, unmade: list[str], notes: Notes) -> None:
    """Say which files of an earlier run this one will not replace."""
    for name in (name for name in unmade if (folder / name).exists()):
        notes.warn(f"{name} in the output folder is from an earlier run.")


def write_outputs(folder: Path, result: BaseModel, others: dict[str, bytes], notes: Notes) -> None:
    """Write result.json and the others beside their targets, and only then move them into place."""
    contents = others | {"result.json": result.model_dump_json(indent=2).encode() + b"\n"}
    inputs = {Path(path).resolve() for _, path in notes.inputs}
    for name in contents:
        if (folder / name).resolve() in inputs or (folder / name).is_dir():
            raise InputError(
                f"{folder / name}: an input or a folder has this name. Choose another folder."
            )
    drafts = {name: folder / f".{name}.{uuid.uuid4().hex}.tmp" for name in contents}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, draft in drafts.items():
            with draft.open("wb") as stream:
                stream.write(contents[name])
                stream.flush()
                os.fsync(stream.fileno())
        for name, draft in drafts.items():
            draft.replace(folder / name)
    except OSError as error:
        raise InputError(
            f"{folder}: the results cannot be written there ({error.strerror}). "
            "Choose another output folder."
        ) from None
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
