"""Esri binary grids: bare numbers in a .flt or .bil file, with a .hdr file beside it."""

from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader

from siteanalysis.errors import InputError
from siteanalysis.io.files.archives import copy_once, on_disk, scratch_for
from siteanalysis.io.files.text import require_file

FLOAT_SUFFIXES = (".flt", ".bil")
_PARTS = (".hdr", ".prj")


def vetted_float_grid(path: Path) -> Path:
    """Return a grid on disk with only its header and its projection beside it.

    GDAL has to be shown the folder, and would open an overview or a mask there in any format.
    """
    require_file(path, "a grid")
    local = on_disk(path).resolve()
    stem = f"{local.stem.lower()}."
    beside = [file for file in local.parent.iterdir() if file.name.lower().startswith(stem)]
    parts = {suffix: file for file in beside for suffix in _PARTS if _is_part(file, local, suffix)}
    if ".hdr" not in parts:
        raise InputError(f"{path}: it needs {local.stem}.hdr beside it. Copy that file too.")
    if len(beside) == len(parts) + 1:
        return local
    folder = scratch_for(path, [part.stat().st_mtime_ns for part in parts.values()])
    copy_once(folder, {file.name: file for file in (local, *parts.values())})
    return folder / local.name


def _is_part(file: Path, grid: Path, suffix: str) -> bool:
    return file.name.lower() == grid.stem.lower() + suffix


def require_whole(path: Path, raster: DatasetReader) -> None:
    """Refuse a grid that is shorter than its header says. GDAL would read the rest as zero."""
    size_bytes = raster.width * raster.height * raster.count * np.dtype(raster.dtypes[0]).itemsize
    if on_disk(path).stat().st_size < size_bytes:
        raise InputError(f"{path}: the file is cut short. Copy or download it again.")
