"""Putting one run's files in place of another's: all of them, or none."""

import os
import shutil
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import SoftFileLease, Timeout

from siteanalysis.errors import InputError, cause_of, is_disk_full, write_remedy
from siteanalysis.storage.file_list import LIST_FILE, RESULT_FILE, FileList

_KEPT_FOLDER = "_replaced"
_LOCK_FILE = ".siteanalysis.lock"
# A run that crashed renews its lock no more, and after this long the next one takes it over.
LEASE_SECONDS = 10
WAIT_SECONDS = 60
_MOVE_TRIES = 5
_MOVE_WAIT_SECONDS = 0.1
_Move = tuple[Path, Path]


@dataclass(frozen=True)
class Displaced:
    """What made way for a run, besides the files of the last one that it wrote anew.

    `removed` were the last run's own. `kept` may be wanted still, and are now in `kept_in`.
    """

    removed: list[str]
    kept: list[str]
    kept_in: Path


def replace_run(
    folder: Path, job: str, contents: dict[str, bytes], inputs: Collection[Path]
) -> Displaced:
    """Make `contents` the only results in a folder. `inputs`, resolved, are never touched.

    Only what the same `job` wrote, and no one has changed, is deleted. The rest is moved aside.

    Raises
    ------
    InputError
        If a file cannot be written or is in use. The folder is then as it was.
    """
    for name in contents:
        if (folder / name).resolve() in inputs or (folder / name).is_dir():
            raise InputError(
                f"{folder / name}: an input or a folder has this name. Choose another folder."
            )
    # Not mkdtemp: on Windows its files could be read by no one else, even after a move.
    drafts = folder / f".new-{uuid.uuid4().hex[:8]}"
    listing = FileList.of(job, contents).model_dump_json(indent=2).encode() + b"\n"
    try:
        _write_all(drafts, contents | {LIST_FILE: listing})
        with SoftFileLease(folder / _LOCK_FILE, lease_duration=LEASE_SECONDS, timeout=WAIT_SECONDS):
            return _swap(folder, job, drafts, list(contents), inputs)
    except Timeout:
        raise InputError(
            f"{folder}: another run is writing there. If none is, remove {_LOCK_FILE} from it."
        ) from None
    except OSError as error:
        raise _unwritable(folder, error) from None
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _write_all(folder: Path, contents: dict[str, bytes]) -> None:
    folder.mkdir(parents=True)
    for name, data in contents.items():
        with (folder / name).open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())


def _in_use(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path}: it cannot be replaced ({cause_of(error)}). {write_remedy(error)} "
        "The earlier results are as they were."
    )


def _unwritable(folder: Path, error: OSError) -> InputError:
    remedy = "Choose another output folder."
    if is_disk_full(error):
        remedy = "Free some space on that disk, or choose another output folder."
    return InputError(
        f"{folder}: the results cannot be written there ({cause_of(error)}). {remedy}"
    )


def _swap(
    folder: Path, job: str, drafts: Path, names: list[str], inputs: Collection[Path]
) -> Displaced:
    earlier = FileList.in_folder(folder)
    leaving = [
        name
        for name in dict.fromkeys([RESULT_FILE, *earlier.sha256, *names])
        if (folder / name).is_file() and (folder / name).resolve() not in inputs
    ]
    own = [name for name in leaving if earlier.job == job and earlier.is_unchanged(folder / name)]
    kept = [name for name in leaving if name not in own]
    old, kept_in = drafts.with_name(drafts.name.replace("new", "old")), _new_kept_folder(folder)
    # A crash at any step leaves files of one run only, and result.json only if they are all there.
    moves = [(folder / name, (old if name in own else kept_in) / name) for name in leaving]
    if (folder / LIST_FILE).exists():
        moves.append((folder / LIST_FILE, old / LIST_FILE))
    arriving = [LIST_FILE, *sorted(names, key=lambda name: name == RESULT_FILE)]
    moves += [(drafts / name, folder / name) for name in arriving]
    try:
        _move_all(moves, folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        for unused in (old, kept_in, kept_in.parent):
            with suppress(OSError):
                unused.rmdir()
    return Displaced([name for name in own if name not in names], kept, kept_in)


def _new_kept_folder(folder: Path) -> Path:
    day = f"{datetime.now():%Y-%m-%d}"
    choices = (folder / _KEPT_FOLDER / f"{day}-{number}" for number in count(1))
    return next(choice for choice in choices if not choice.exists())


def _move_all(moves: list[_Move], folder: Path) -> None:
    """Make every move or, after a failure or Ctrl+C, take back those that were made."""
    made: list[_Move] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            move(source, target)
            made.append((source, target))
    except BaseException as error:
        _take_back(made)
        if isinstance(error, OSError):
            raise _in_use(folder / source.name, error) from None
        raise


def _take_back(made: list[_Move]) -> None:
    for source, target in reversed(made):
        try:
            move(target, source)
        except OSError as error:
            raise InputError(
                f"{target}: writing stopped partway, and this could not be moved back "
                f"({cause_of(error)}). The results are incomplete, so run the command again."
            ) from None


def move(source: Path, target: Path) -> None:
    """Move a file, though a virus scanner or a search index may hold it for a moment."""
    for _ in range(_MOVE_TRIES - 1):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(_MOVE_WAIT_SECONDS)
    source.replace(target)
