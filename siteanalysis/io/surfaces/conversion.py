"""Turning a survey into a GeoTIFF, once for each run, so that it is read as any grid is."""

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.files.archives import holder, scratch_for
from siteanalysis.io.spatial.crs import parse_crs
from siteanalysis.io.surfaces.reading import read_placed_survey
from siteanalysis.io.surfaces.survey import SurfaceDoubt, in_words
from siteanalysis.schema.study import HeightLayer, height_unit
from siteanalysis.storage.geotiff import new_geotiff

_CONVERTING = threading.Lock()
_SIDE_FILES = (".dbf", ".prj")


@dataclass(frozen=True)
class Converted:
    """What a grid was made from, and what there is to say of it. `digest` is that of its cells.

    `likely_unit` is that of a drawing's heights, if they are in the unit of its coordinates.
    """

    format: str
    layer: str | None
    contents: str
    crs: str
    likely_unit: str | None
    remarks: list[str]
    doubts: list[SurfaceDoubt]
    digest: str


_DONE: dict[Path, Converted] = {}


def converted(layer: HeightLayer, near: Geometry | None = None) -> tuple[Path, Converted]:
    """Return the GeoTIFF of a survey, and what was made of it."""
    paths = [layer.path, *(more.path for more in layer.more_files)]
    paths += [p.with_suffix(s) for p in paths if p.suffix.lower() == ".shp" for s in _SIDE_FILES]
    stamps = [holder(path).stat().st_mtime_ns for path in paths if holder(path).exists()]
    target = scratch_for(layer.path, layer, stamps)
    with _CONVERTING:
        if target not in _DONE or not target.exists():
            _DONE[target] = _convert(layer, near, target)
    return target, _DONE[target]


def _convert(layer: HeightLayer, near: Geometry | None, target: Path) -> Converted:
    from siteanalysis.io.surfaces.surface import SurfaceMaker

    survey, system = read_placed_survey(layer, near)
    contents = in_words(survey)
    maker = SurfaceMaker(layer, survey, system)
    grid = maker.grid()
    if np.isnan(grid.values).all():
        raise InputError(f"{layer.path}: its heights cover no ground. Export it again.")
    with new_geotiff(target, grid.values.shape, grid.transform, nodata=np.nan) as out:
        out.write(grid.values, 1)
        out.units = (survey.height_unit or "",)
    stated = parse_crs(survey.crs, layer.crs, layer.path)
    is_drawn = survey.format in ("DXF", "point file")
    return Converted(
        format=survey.format,
        layer=survey.layer,
        contents=contents,
        # As it was given, a system may also say what the heights are in.
        crs=(stated if stated and stated.is_projected else system.crs).srs,
        likely_unit=height_unit(system.crs.axis_info[0].unit_name) if is_drawn else None,
        remarks=survey.remarks + maker.remarks,
        doubts=survey.doubts + maker.doubts,
        digest=hashlib.sha256(grid.values.tobytes()).hexdigest(),
    )
