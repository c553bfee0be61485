"""The record of which files a result was made from."""

import hashlib
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from siteanalysis.model.notes import Notes
from siteanalysis.model.result import InputFile

_WHOLE_RASTER_BYTES = 64 * 2**20
_SHAPEFILE_PARTS = (".dbf", ".prj")


def record_file(notes: Notes, role: str, path: Path) -> None:
    """Note a file's name and hash, and those of a Shapefile's table and projection."""
    parts = _SHAPEFILE_PARTS if path.suffix.lower() == ".shp" else ()
    for part in [path, *map(path.with_suffix, parts)]:
        if (role, str(part)) not in notes.inputs and part.is_file():
            with part.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            notes.inputs[role, str(part)] = InputFile(role=role, name=part.name, sha256=digest)


def record_raster(notes: Notes, role: str, path: Path, cells: NDArray[Any]) -> None:
    """Note a raster. Hashing a large one whole would take longer than the analysis."""
    if path.stat().st_size <= _WHOLE_RASTER_BYTES:
        record_file(notes, role, path)
        return
    digest = hashlib.sha256(cells.data).hexdigest()
    notes.record(
        (role, str(path)), InputFile(role=role, name=path.name, sha256=digest, hash_of="cells_read")
    )
