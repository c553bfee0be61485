"""A design as a DXF: its shapes, its contours and its surface, on National CAD Standard layers."""

from typing import Any

import contourpy
import numpy as np
import shapely

from siteanalysis.core.geometry import middle, parts
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.core.tin import Tin
from siteanalysis.render.exports.dxf import dxf_bytes, new_document, write_text
from siteanalysis.schema.package import Drawing
from siteanalysis.schema.plan import Feature

SURFACE_LAYER = "C-TINN"
# Each layer's name, and its number among CAD's colors.
_LAYERS = {
    "ponds": ("C-POND-TOPB", 5),
    "forebays": ("C-POND-FBAY", 4),
    "spillways": ("C-POND-SWAY", 4),
    "pipes": ("C-STRM-PIPE", 6),
    "inlets": ("C-STRM-STRC", 6),
    "trench_drains": ("C-STRM-TRCH", 6),
    "stone_cribs": ("C-STRM-CRIB", 8),
    "ditches": ("C-SWLE-CNTR", 3),
    "aprons": ("C-RRAP", 8),
    "pads": ("C-GRAD-PADS", 2),
    "ramps": ("C-GRAD-RAMP", 2),
    "walls": ("C-WALL-RTWL", 7),
    "outlets": ("C-STRM-OUTL", 6),
    "limits": ("C-LIMT", 1),
    "sediment_basins": ("C-EROS-BASN", 30),
    "sediment_traps": ("C-EROS-TRAP", 30),
    "silt_fence": ("C-EROS-SILT", 30),
    "ditch_checks": ("C-EROS-CHCK", 30),
    "inlet_protection": ("C-EROS-INPR", 30),
    "mat": ("C-EROS-MATT", 52),
    "tracking_pad": ("C-EROS-CNTE", 30),
}
_NAMED = ("ponds", "pipes", "ditches", "stone_cribs", "tracking_pad")
_TEXT_FT = 4.0


def design_dxf(features: list[Feature], surface: Grid, tin: Tin, drawing: Drawing) -> bytes:
    """Return design.dxf. The surface is one mesh, and heights are in the drawing's unit."""

    def build() -> Any:
        document = new_document(drawing)
        _add_features(document, features, drawing)
        limits = next(feature.geometry for feature in features if feature.layer == "limits")
        _add_contours(document, surface, limits, drawing)
        document.layers.add(SURFACE_LAYER, color=9)
        mesh = document.modelspace().add_mesh({"layer": SURFACE_LAYER})
        xy, z = drawing.to_drawing(tin.xyz[:, :2]), tin.xyz[:, 2] / drawing.feet_per_unit
        mesh.vertices, mesh.faces = (
            np.column_stack([xy, z]).round(3).tolist(),
            tin.faces[:, ::-1].tolist(),
        )
        document.set_modelspace_vport(1.3 * np.ptp(xy, axis=0).max(), tuple(xy.mean(axis=0)))
        return document

    return dxf_bytes(build)


def _add_features(document: Any, features: list[Feature], drawing: Drawing) -> None:
    space = document.modelspace()
    for feature in features:
        layer, color = _LAYERS[feature.layer]
        if layer not in document.layers:
            document.layers.add(layer, color=color)
        shape, own = shapely.transform(feature.geometry, drawing.to_drawing), {"layer": layer}
        for point in parts(shape, 0):
            space.add_circle(point.coords[0], 2 / drawing.feet_per_unit, own)
        for line in parts(shape, 1):
            space.add_lwpolyline(line.coords, dxfattribs=own)
        for ring in (ring for area in parts(shape, 2) for ring in shapely.get_rings(area)):
            space.add_lwpolyline(ring.coords[:-1], close=True, dxfattribs=own)
        if feature.layer in _NAMED:
            at = middle(shape) if shape.area else shape.interpolate(0.5, normalized=True)
            height = _TEXT_FT / drawing.feet_per_unit
            write_text(document, feature.name, at.coords[0], height, f"{layer}-TEXT")


def _add_contours(document: Any, surface: Grid, limits: Geometry, drawing: Drawing) -> None:
    near = surface.crop(limits.bounds)
    tracer = contourpy.contour_generator(z=np.ma.masked_invalid(near.values), line_type="Separate")
    document.layers.add("C-TOPO-MAJR", color=2)
    document.layers.add("C-TOPO-MINR", color=8)
    for level_ft in range(int(np.nanmin(near.values)) + 1, int(np.nanmax(near.values)) + 1):
        lines = shapely.MultiLineString(
            [near.to_feet(np.asarray(xy) + 0.5) for xy in tracer.lines(level_ft)]
        )
        own = {
            "layer": "C-TOPO-MINR" if level_ft % 5 else "C-TOPO-MAJR",
            "elevation": level_ft / drawing.feet_per_unit,
        }
        for line in parts(shapely.line_merge(lines.simplify(0.1) & limits), 1):
            xy = drawing.to_drawing(shapely.get_coordinates(line)).round(3)
            document.modelspace().add_lwpolyline(xy.tolist(), dxfattribs=own)
