"""The memo and the package, made by the ordinary commands.

They run in a process of their own, since drawing a sheet would hold up every other tab.
"""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from siteanalysis.errors import InputError
from siteanalysis.schema.draft import Draft
from siteanalysis.workflows.counter.saving import folder_name, staged
from siteanalysis.workflows.counter.study import OpenStudy


def _written_by(command: str, *arguments: object) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as out:
        # -P keeps Python from importing anything out of the current folder.
        line = [
            sys.executable,
            "-P",
            "-m",
            "siteanalysis",
            command,
            "-o",
            out,
            *map(str, arguments),
        ]
        done = subprocess.run(
            line,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PYTHONUTF8": "1"},
            check=False,
        )
        if done.returncode == 2:
            raise InputError(done.stderr.rpartition("Error: ")[2].strip())
        if done.returncode:
            raise RuntimeError(f"siteanalysis {command} failed:\n{done.stderr}")
        return {path.name: path.read_bytes() for path in sorted(Path(out).glob("[!.]*"))}


def _named(draft: Draft, study: OpenStudy) -> Draft:
    first = study.parcel(draft.parcel_ids[0]) if draft.parcel_ids else None
    usual = (first[0].address[:100] or f"Parcel {first[0].parcel_id}") if first else "Proposal"
    return draft.model_copy(update={"name": draft.name.strip() or usual})


def memo(draft: Draft, study: OpenStudy, *, is_drawn: bool) -> tuple[str, bytes]:
    """Return the name and the contents of the memo on the work, or on one bare parcel."""
    draft = _named(draft, study)
    if is_drawn:
        with staged(draft, study) as path:
            files = _written_by("report", path, "--memo-only")
    elif len(draft.parcel_ids) == 1:
        files = _written_by("parcel", "--study", study.screening.path, "--", *draft.parcel_ids)
    else:
        raise InputError("A memo is on one parcel, or on drawn work. Choose one, or draw the work.")
    return f"{folder_name(draft.name)}-memo.pdf", files["memo.pdf"]


def package(draft: Draft, study: OpenStudy) -> tuple[str, bytes]:
    """Return the name and the contents of a zip of the submittal package."""
    draft = _named(draft, study)
    with staged(draft, study) as path:
        return f"{folder_name(draft.name)}-package.zip", zipped_package(path)


def zipped_package(site_file: Path) -> bytes:
    """Return a zip of a site's submittal package."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in _written_by("report", site_file).items():
            archive.writestr(name, contents)
    return packed.getvalue()
