"""Changing a file that several people use: one at a time, and whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLease, Timeout

from siteanalysis.errors import InputError, cause_of, write_remedy
from siteanalysis.storage.output_folder import LEASE_SECONDS, WAIT_SECONDS, move


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Keep other writers from a file while it is read, changed and replaced.

    Raises
    ------
    InputError
        If it is open in a spreadsheet, whose next save would undo the change, or is unwritable.
    """
    lock = path.with_name(f".{path.name}.lock")
    # Excel holds the file itself, so that replacing it fails. These programs leave a note.
    for note in (path.with_name(f".~lock.{path.name}#"), path.with_name(f"~${path.name}")):
        if note.exists():
            raise InputError(
                f"{path}: it is open in a spreadsheet. Close it, and try again. Nothing was "
                f"changed. If it is open nowhere, remove {note.name}."
            )
    try:
        with SoftFileLease(lock, lease_duration=LEASE_SECONDS, timeout=WAIT_SECONDS):
            yield
    except Timeout:
        raise InputError(
            f"{path}: someone else is writing it. If nobody is, remove {lock.name}."
        ) from None
    except OSError as error:
        raise InputError(
            f"{path}: it cannot be written ({cause_of(error)}). {write_remedy(error)} "
            "Nothing was changed."
        ) from None


def replace_whole(path: Path, data: bytes) -> None:
    """Put new contents in place of a file's, so that a crash leaves the one or the other."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.new")
    try:
        _write(draft, "wb", data)
        if path.exists():
            # A file that is marked read-only could still be replaced, but is not meant to be.
            path.open("r+b").close()
            with suppress(OSError):
                shutil.copymode(path, draft)
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def append(path: Path, data: bytes) -> None:
    """Add to the end of a file."""
    _write(path, "ab", data)


def _write(path: Path, mode: str, data: bytes) -> None:
    with path.open(mode) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
