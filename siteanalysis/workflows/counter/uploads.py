"""Shapes from a file that is dropped on the page."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import shapely

from siteanalysis.core.geometry import multiline, nearly_closes
from siteanalysis.errors import InputError
from siteanalysis.io.files import limits
from siteanalysis.io.files.archives import scratch_for, unpacked_bytes
from siteanalysis.io.spatial.crs import PlacementError
from siteanalysis.io.spatial.shapes import polygon_of, read_lines_and_rest
from siteanalysis.io.spatial.vectors import ReadingContext, VectorFile
from siteanalysis.io.starting.work_parts import Part, parts_of
from siteanalysis.schema.draft import LINE_KINDS, Kind, Shape
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import LineLayer, TrenchLayer
from siteanalysis.workflows.counter.saving import WINDOWS_DEVICES
from siteanalysis.workflows.counter.shapes import (
    as_shapes,
    require_few_enough,
    shapes_in,
    shapes_in_doubt,
)
from siteanalysis.workflows.counter.study import OpenStudy

MOST_BYTES = limits.UPLOAD_BYTES
_MOST_PARTS = 40
_ROLES = {
    "disturbance": "disturbed ground",
    "impervious": "a roof or paving",
    "drives": "a drive",
    "trenches": "a trench",
}
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj")
# Each file's name and contents. Any after the first belong to it, as a Shapefile's parts do.
Upload = list[tuple[str, bytes]]


def safe_name(name: str) -> str:
    """Return an upload's name as one that is harmless on any disk."""
    given = PurePosixPath(re.sub(r"[^\w .()/-]", "_", name.replace("\\", "/")))
    stem = given.stem[:40].strip(". ") or "upload"
    return (f"{stem}_" if WINDOWS_DEVICES.fullmatch(stem.lower()) else stem) + given.suffix[:12]


def _require_usable(names: list[Path]) -> None:
    suffixes = [name.suffix.lower() for name in names]
    if suffixes[0] == ".pdf":
        raise InputError(
            f"{names[0]}: A PDF has no coordinates. Ask for the DXF, or draw the work from it."
        )
    lacking = [suffix for suffix in _SHAPEFILE_PARTS[:3] if suffix not in suffixes]
    if suffixes[0] in _SHAPEFILE_PARTS and lacking:
        raise InputError(
            f"{names[0]}: A Shapefile is several files, and this one lacks its "
            f"{' and '.join(lacking)}. Drop all of them together, or a zip of them."
        )


@contextmanager
def _received(upload: Upload) -> Iterator[Path]:
    """Yield an upload as a file, and leave nothing of it behind."""
    names = [Path(safe_name(name)) for name, _ in upload]
    _require_usable(names)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = folder / names[0]
        for name, (_, data) in zip(names, upload, strict=True):
            path.with_name(path.stem + name.suffix).write_bytes(data)
        try:
            limits.require_size(path, unpacked_bytes(path), limits.UNPACKED_UPLOAD_BYTES)
            yield path
        except InputError as error:
            said = str(error).replace(str(path), path.name)
            # What to write in a site file is no help at the counter.
            if isinstance(error, PlacementError) and error.remedy:
                said = said.removesuffix(error.remedy)
                said += "Check that it is this site's, in county coordinates."
            raise InputError(said) from None
        finally:
            shutil.rmtree(scratch_for(path), ignore_errors=True)


def _opened(path: Path, layer: str, role: str, study: OpenStudy, log: InputLog) -> VectorFile:
    dem, engine = study.screening.reader.dem, study.settings.vector_engine
    table = TrenchLayer if role == _ROLES["trenches"] else LineLayer
    chosen = table(path=path, layer=[layer] if layer else [])
    return VectorFile(chosen, role, ReadingContext(dem, log, engine, may_be_guessed=True))


def _parts(path: Path, study: OpenStudy) -> list[Part]:
    return parts_of(path, lambda layer: _opened(path, layer, "the work", study, InputLog()))


def parts_in(upload: Upload, study: OpenStudy) -> list[Part]:
    """Return a file's layers and named shapes, and what each seems to show."""
    with _received(upload) as path:
        if not (parts := _parts(path, study)):
            raise InputError(f"{path}: it holds no shapes. Export it again.")
        return parts


def shapes_of(
    upload: Upload, roles: list[tuple[str, Kind]], study: OpenStudy, log: InputLog
) -> list[Shape]:
    """Return the shapes of some of a file's parts, each given by its label."""
    if not 0 < len(roles) <= _MOST_PARTS:
        raise InputError(f"Say what 1 to {_MOST_PARTS} of the file's parts show.")
    with _received(upload) as path:
        by_label, shapes_read = {part.label: part for part in _parts(path, study)}, []
        for label, kind in roles:
            part = by_label.get(label, Part(label, label, kind))
            file = _opened(path, part.layer, _ROLES[kind], study, log)
            part.narrow(file)
            try:
                shapes_read += _areas_with_drives(file, kind, study) or shapes_in(
                    file, kind, study.frame
                )
            except InputError as error:
                other = " Or take it as a roof or paving." if kind == "drives" else ""
                where = f" That is in “{label}”." if label and label not in str(error) else ""
                raise InputError(f"{error}{where}{other}") from None
        if not shapes_read:
            raise InputError(f"{path}: it holds no shapes. Export it again.")
    require_few_enough(shapes_read)
    return shapes_read


def _areas_with_drives(file: VectorFile, kind: Kind, study: OpenStudy) -> list[Shape]:
    """Read a layer that has both areas and open lines, as one from Google Earth often does."""
    if kind in LINE_KINDS or file.is_drawing:
        return []
    frame = study.frame
    lines, areas = read_lines_and_rest(file, frame)
    joined = shapely.line_merge(multiline(line.geometry for line in lines))
    if not (lines and areas) or any(map(nearly_closes, shapely.get_parts(joined))):
        return []
    file.log.assume("lines_as_drives", f"Its {len(lines)} open line(s) were taken as drives.")
    shapes = [s for area in areas for s in as_shapes(kind, polygon_of(file, area), frame)]
    shapes += [s for ln in lines for s in as_shapes("drives", ln.geometry, frame, ln.width_ft)]
    return shapes + shapes_in_doubt(file, kind, frame, shapes)
