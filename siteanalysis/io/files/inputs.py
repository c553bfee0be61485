"""The record of which files a result was made from."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from siteanalysis.io.files.archives import holder
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.result import InputFile
from siteanalysis.schema.study import HeldShapes

_WHOLE_RASTER_BYTES = 64 * 2**20
_REMEMBERED_FROM_BYTES = 2**20
_SHAPEFILE_PARTS = (".dbf", ".prj")


def record_file(log: InputLog, role: str, path: Path) -> None:
    """Note a file's name and hash, and those of a Shapefile's table and projection."""
    path = holder(path)
    parts = _SHAPEFILE_PARTS if path.suffix.lower() == ".shp" else ()
    for part in [path, *map(path.with_suffix, parts)]:
        if (role, str(part)) not in log.inputs and part.exists():
            log.inputs[role, str(part)] = InputFile(
                role=role, name=part.name, sha256=sha256_of(part)
            )


def record_held(log: InputLog, role: str, held: HeldShapes) -> None:
    """Note a layer that was given in memory."""
    file = InputFile(role=role, name=held.name, sha256=held.sha256, hash_of="shapes_and_values")
    log.record((role, held.name), file)


def sha256_of(path: Path) -> str:
    """Return a file's hash or, for a folder such as a geodatabase, that of its files' hashes."""
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file() and file.suffix != ".lock")
        return hashlib.sha256("".join(map(sha256_of, files)).encode()).hexdigest()
    stat = path.stat()
    if stat.st_size < _REMEMBERED_FROM_BYTES:
        return _file_sha256(path)
    return _remembered_sha256(path.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def _file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@lru_cache(256)
def _remembered_sha256(path: Path, *_stamp: int) -> str:
    """Hash a large file once until it changes, since a server asks again at each edit."""
    return _file_sha256(path)


def record_raster(
    log: InputLog, role: str, path: Path, cells: NDArray[Any], *, is_mosaic: bool = False
) -> None:
    """Note a raster. Hashing a large one whole would take longer than the analysis."""
    if holder(path).stat().st_size <= _WHOLE_RASTER_BYTES and not is_mosaic:
        record_file(log, role, path)
        return
    digest = hashlib.sha256(cells.data).hexdigest()
    log.record(
        (role, str(path)), InputFile(role=role, name=path.name, sha256=digest, hash_of="cells_read")
    )
