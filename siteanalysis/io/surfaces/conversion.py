"""Turning a survey into a GeoTIFF, which the cache keeps, so that it is read as any grid is."""

import hashlib
import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import shapely

from siteanalysis.core.grid import Array, Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.files.archives import holder, scratch_for
from siteanalysis.io.files.inputs import sha256_of
from siteanalysis.io.site_file import cache_for
from siteanalysis.io.spatial.crs import parse_crs
from siteanalysis.io.surfaces.reading import read_placed_survey
from siteanalysis.io.surfaces.survey import SurfaceDoubt, in_words
from siteanalysis.schema.study import HeightLayer, height_unit
from siteanalysis.storage.geotiff import geotiff_bytes

_CONVERTING = threading.Lock()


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

    def to_json(self) -> str:
        """Return it as text. A doubt's shape loses nothing."""
        return json.dumps(asdict(self), default=lambda shape: shape.wkb_hex)

    @classmethod
    def from_json(cls, text: str) -> "Converted":
        """Return what `to_json` wrote."""
        values = json.loads(text)
        doubts = [
            SurfaceDoubt(**doubt | {"within": shapely.from_wkb(doubt["within"])})
            for doubt in values.pop("doubts")
        ]
        return cls(**values, doubts=doubts)


_DONE: dict[Path, Converted] = {}


def converted(layer: HeightLayer, near: Geometry | None = None) -> tuple[Path, Converted]:
    """Return the GeoTIFF of a survey, and what was made of it."""
    files = [file for each in (layer, *layer.more_files) for file in _files_of(holder(each.path))]
    target = scratch_for(layer.path, layer, [file.stat().st_mtime_ns for file in files])

    def survey_grid(_inputs: object) -> dict[str, Array]:
        geotiff, made = _convert(layer, near)
        return {"geotiff": np.frombuffer(geotiff, np.uint8), "made": np.array(made.to_json())}

    with _CONVERTING:
        if target not in _DONE or not target.exists():
            cache = cache_for(holder(layer.path).parent)
            arrays = cache.get_or_compute(survey_grid, [layer, *map(sha256_of, files)])
            target.write_bytes(arrays["geotiff"].data)
            _DONE[target] = Converted.from_json(str(arrays["made"]))
    return target, _DONE[target]


def _files_of(path: Path) -> list[Path]:
    """Return all that a survey may be read from: a Shapefile's parts, or a GeoPackage's journal."""
    files = [path]
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.suffix != ".lock"]
    elif path.suffix.lower() == ".shp":
        files = [file for file in path.parent.glob("*") if file.stem.lower() == path.stem.lower()]
    elif path.suffix.lower() == ".gpkg":
        files.append(path.with_name(f"{path.name}-wal"))
    return sorted(file for file in files if file.is_file())


def _convert(layer: HeightLayer, near: Geometry | None) -> tuple[bytes, Converted]:
    from siteanalysis.io.surfaces.surface import SurfaceMaker

    survey, system = read_placed_survey(layer, near)
    contents = in_words(survey)
    maker = SurfaceMaker(layer, survey, system)
    grid = maker.grid()
    if np.isnan(grid.values).all():
        raise InputError(f"{layer.path}: its heights cover no ground. Export it again.")
    geotiff = geotiff_bytes(grid.values, grid.transform, survey.height_unit or "", nodata=np.nan)
    stated = parse_crs(survey.crs, layer.crs, layer.path)
    is_drawn = survey.format in ("DXF", "point file")
    return geotiff, Converted(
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
