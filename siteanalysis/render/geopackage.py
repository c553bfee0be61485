"""Layers as a GeoPackage."""

from collections.abc import Sequence
from typing import Any

from pyproj import CRS

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.render.qgis_styles import Style, style_rows
from siteanalysis.schema.result import WatershedResult
from siteanalysis.schema.scene import WatershedScene
from siteanalysis.storage.geopackage import Columns, Table, undated_bytes

Features = tuple[Sequence[Geometry | None], Columns]


def table_of(rows: list[tuple[Geometry | None, dict[str, Any]]]) -> Features:
    """Turn rows of (shape, attributes) into shapes and columns."""
    names = rows[0][1] if rows else ()
    return [shape for shape, _ in rows], {name: [row[name] for _, row in rows] for name in names}


def geopackage(
    layers: dict[str, Features], crs: CRS, styles: dict[str, list[Style]] | None = None
) -> bytes:
    """Return a file with a layer for each table that is not empty."""
    tables: dict[str, Table] = {name: layer for name, layer in layers.items() if layer[0]}
    styled = [row for name in tables for row in style_rows(name, (styles or {}).get(name, []))]
    if styled:
        tables["layer_styles"] = None, {key: [row[key] for row in styled] for key in styled[0]}
    return undated_bytes(tables, crs)


def watershed_layers(result: WatershedResult, scene: WatershedScene) -> dict[str, Features]:
    """Return the layers of watersheds.gpkg."""
    watersheds = list(zip(scene.watersheds, result.watersheds, strict=True))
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
    rows: dict[str, list[tuple[Geometry | None, dict[str, Any]]]] = {
        "watersheds": [
            (polygonal(b.geometry), w.model_dump(include=columns)) for b, w in watersheds
        ],
        "subareas": [
            (
                polygonal(b.subarea),
                {"name": w.name, "acres": w.subarea_acres, "drains_to": w.drains_to},
            )
            for b, w in watersheds
            if b.subarea.area
        ],
        "outlets": [(b.point, w.model_dump(include={"name", "snapped_ft"})) for b, w in watersheds],
        "flow_paths": [
            (reach.geometry, {"name": w.name} | segment.model_dump())
            for b, w in watersheds
            for reach, segment in zip(b.flow_path.reaches, w.segments, strict=True)
        ],
        "downstream": [
            (b.downstream.geometry, w.model_dump(include={"name", "downstream_ft", "ends"}))
            for b, w in watersheds
        ],
        "depressions": [(polygonal(d.outline), record.model_dump()) for d, record in ponds],
        "likely_culverts": [(d.crossing, record.model_dump()) for d, record in ponds if d.crossing],
    }
    return {name: table_of(own) for name, own in rows.items()}
