"""Saving drafts in the study's `sites` folder. What a save replaces is moved aside, not lost."""

import re
import shutil
import threading
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from siteanalysis.errors import InputError
from siteanalysis.io.site_file import SITE_FILE
from siteanalysis.schema.draft import Draft, SavedFolder
from siteanalysis.workflows.counter.site_folder import (
    base_of,
    site_text,
    source_of,
    stamp_of,
    stated_in,
    write_drawing,
)
from siteanalysis.workflows.counter.study import OpenStudy

REPLACED = "_replaced"
_SAVING = threading.Lock()
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


class TakenError(InputError):
    """Saving would replace work that the user may not know of."""


@dataclass(frozen=True)
class Saved:
    """One site folder, and when it was last written."""

    folder: str
    name: str
    when: datetime


def _name_in(path: Path) -> str:
    with suppress(InputError):
        return stated_in(path).name or path.parent.name
    return path.parent.name


def saved_sites(study_folder: Path) -> list[Saved]:
    """List the study's site folders, the latest first."""
    saved = [
        Saved(path.parent.name, _name_in(path), datetime.fromtimestamp(path.stat().st_mtime))
        for path in (study_folder / "sites").glob(f"[!_.]*/{SITE_FILE}")
        if not (path.is_symlink() or path.parent.is_symlink())
    ]
    return sorted(saved, key=lambda each: each.when, reverse=True)


def folder_name(name: str) -> str:
    """Return a name that is safe for a file on any system."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:60].strip("-") or "proposal"
    return f"{slug}-site" if WINDOWS_DEVICES.fullmatch(slug) else slug


@contextmanager
def staged(draft: Draft, study: OpenStudy) -> Iterator[Path]:
    """Yield a draft's site file in a folder beside the saved ones, so that its paths hold."""
    base, folder = base_of(draft, study), study.folder / "sites" / f"_draft-{uuid.uuid4().hex}"
    try:
        if base:
            shutil.copytree(base.parent, folder, symlinks=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / SITE_FILE).unlink(missing_ok=True)
        (folder / SITE_FILE).write_text(site_text(draft, base), encoding="utf-8")
        write_drawing(draft, folder)
        yield folder / SITE_FILE
    except OSError as error:
        raise InputError(
            "The study's sites folder cannot be written to "
            f"({error.strerror or 'a file is in use'}). "
            "Nothing in it was changed."
        ) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def save_draft(draft: Draft, study: OpenStudy, *, replace: bool) -> SavedFolder:
    """Save a draft under its name. Only its own folder, unchanged since, is replaced unasked."""
    base = base_of(draft, study)
    is_same = base is not None and _name_in(base) == draft.name
    target = base.parent if base and is_same else study.folder / "sites" / folder_name(draft.name)
    with staged(draft, study) as path, _SAVING:
        if not (target.exists() or target.is_symlink()):
            path.parent.rename(target)
            return source_of(target / SITE_FILE)
        is_own = base is not None and base.parent == target
        if not (
            replace
            or (is_own and draft.source and draft.source.stamp == stamp_of(target / SITE_FILE))
        ):
            what = "was changed elsewhere since you opened it" if is_own else "is there already"
            raise TakenError(
                f"“{_name_in(target / SITE_FILE)}”, in sites/{target.name}, {what}. "
                f"If you replace it, it is moved to sites/{REPLACED}."
            )
        aside = target.parent / REPLACED / f"{target.name} {datetime.now():%Y-%m-%d %H%M%S.%f}"
        aside.parent.mkdir(exist_ok=True)
        target.rename(aside)
        try:
            path.parent.rename(target)
        except OSError:
            aside.rename(target)
            raise
        return source_of(target / SITE_FILE)
