"""Watersheds as a GeoPackage."""

import tempfile
from pathlib import Path
from typing import Any

import geopandas

from siteanalysis.model.geometry import polygonal
from siteanalysis.model.grid import Geometry
from siteanalysis.model.result import WatershedResult
from siteanalysis.model.scene import WatershedScene

_Rows = list[tuple[Geometry, dict[str, Any]]]


def geopackage(layers: dict[str, _Rows], crs: Any) -> bytes:
    """Return a file with a layer for each list of (shape, attributes) that is not empty."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "layers.gpkg"
        for name, rows in layers.items():
            if rows:
                shapes, attributes = zip(*rows, strict=True)
                geopandas.GeoDataFrame(attributes, geometry=list(shapes), crs=crs).to_file(
                    path, layer=name
                )
        return path.read_bytes()


def watershed_layers(result: WatershedResult, scene: WatershedScene) -> dict[str, _Rows]:
    """Return the layers of watersheds.gpkg."""
    basins = list(zip(scene.basins, result.watersheds, strict=True))
    ponds = list(zip(scene.depressions, result.depressions, strict=True))
    columns = {
        "name",
        "acres",
        "complete",
        "subarea_acres",
        "drains_to",
        "snapped_ft",
        "longest_path_ft",
    }
    return {
        "watersheds": [(polygonal(b.geometry), w.model_dump(include=columns)) for b, w in basins],
        "subareas": [
            (
                polygonal(b.subarea),
                {"name": w.name, "acres": w.subarea_acres, "drains_to": w.drains_to},
            )
            for b, w in basins
            if b.subarea.area
        ],
        "outlets": [(b.point, w.model_dump(include={"name", "snapped_ft"})) for b, w in basins],
        "flow_paths": [
            (reach.geometry, {"name": w.name} | segment.model_dump())
            for b, w in basins
            for reach, segment in zip(b.flow_path.reaches, w.segments, strict=True)
        ],
        "downstream": [
            (b.downstream.geometry, w.model_dump(include={"name", "downstream_ft", "ends"}))
            for b, w in basins
        ],
        "depressions": [(polygonal(d.outline), record.model_dump()) for d, record in ponds],
        "likely_culverts": [(d.crossing, record.model_dump()) for d, record in ponds if d.crossing],
    }
