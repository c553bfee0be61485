"""Writing a job's files so that a failure leaves the earlier ones whole."""

import os
import uuid
from pathlib import Path

from siteanalysis.errors import InputError
from siteanalysis.model.notes import Notes


def write_outputs(folder: Path, contents: dict[str, bytes], notes: Notes) -> None:
    """Write every file beside its target, and only then move them all into place."""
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
