"""The site as a DXF, in the coordinates and units of the user's own drawing."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import ezdxf
import shapely
from ezdxf import units
from ezdxf.enums import TextEntityAlignment
from PIL import ImageColor

from siteanalysis.core.geometry import middle, parts
from siteanalysis.render.exports.cad_text import literal
from siteanalysis.render.exports.dxf_sheets import add_layouts
from siteanalysis.render.exports.export import Export
from siteanalysis.render.palette import INK
from siteanalysis.render.paper.plan_set.sheets import Sheet
from siteanalysis.schema.package import Drawing, Package


def site_dxf(package: Package, layers: list[Export], sheets: list[Sheet]) -> bytes:
    """Return site.dxf. Names are on a -TEXT layer beside each layer that has them."""

    def build() -> Any:
        document = _document(package, layers)
        add_layouts(document, sheets, layers, package.drawing)
        return document

    return dxf_bytes(build)


def dxf_bytes(build: Callable[[], Any]) -> bytes:
    """Build a document, and return the same bytes for it every time."""
    options: Any = ezdxf.options  # type: ignore[attr-defined]
    was_fixed = options.write_fixed_meta_data_for_testing
    # Otherwise each file gets a time and a random ID.
    options.write_fixed_meta_data_for_testing = True
    try:
        stream = io.StringIO()
        document = build()
        # These are otherwise written in the order of a set.
        for name in sorted(document.entitydb.dxf_types_in_use()):
            document.classes.add_class(name)
        document.write(stream)
        return stream.getvalue().encode()
    finally:
        options.write_fixed_meta_data_for_testing = was_fixed


def new_document(drawing: Drawing) -> Any:
    """Return an empty document in a drawing's unit."""
    is_feet = abs(drawing.feet_per_unit - 1) < 0.01
    return ezdxf.new("R2010", units=units.FT if is_feet else units.M)  # type: ignore[attr-defined]


def write_text(document: Any, words: str, at: Sequence[float], height: float, layer: str) -> None:
    """Put some words above a point."""
    if layer not in document.layers:
        document.layers.add(layer)
    text = document.modelspace().add_text(
        literal(words), height=height, dxfattribs={"layer": layer}
    )
    text.set_placement(tuple(at), align=TextEntityAlignment.BOTTOM_CENTER)


def _vertices(line: shapely.Geometry) -> Any:
    return shapely.get_coordinates(line).round(4).tolist()


def _label(attributes: dict[str, Any]) -> str:
    words = [attributes["name"], attributes.get("size")]
    if "onsite_acres" in attributes:
        words.append(f"{attributes['onsite_acres']:.2f} ac")
    if attributes.get("invert_ft") is not None:
        words.append(f"inv. {attributes['invert_ft']:.2f} to {attributes['outlet_invert_ft']:.2f}")
    return " ".join(filter(None, words))


def _document(package: Package, layers: list[Export]) -> Any:
    drawing, site = package.drawing, package.scene.site
    document = new_document(drawing)
    space, height = document.modelspace(), site.envelope.length / 300 / drawing.feet_per_unit

    def write(words: str, point: shapely.Geometry, layer: str) -> None:
        [at] = drawing.to_drawing(shapely.get_coordinates(point))
        write_text(document, words, at, height, layer)

    for layer in layers:
        made = document.layers.add(layer.cad_name)
        # CAD's own color 7 is black on paper and white on a dark screen.
        if layer.style.color != INK:
            made.rgb = ImageColor.getrgb(layer.style.color)
        for shape, attributes in layer.rows:
            if shape is None:
                continue
            moved, own = shapely.transform(shape, drawing.to_drawing), {"layer": layer.cad_name}
            for point in parts(moved, 0):
                space.add_point(point.coords[0], own)
            own |= {"elevation": attributes.get("height_ft", 0) / drawing.feet_per_unit}
            for line in parts(moved, 1):
                space.add_lwpolyline(_vertices(line), format="xy", dxfattribs=own)
            for ring in (ring for area in parts(moved, 2) for ring in shapely.get_rings(area)):
                space.add_lwpolyline(_vertices(ring)[:-1], "xy", close=True, dxfattribs=own)
            if shape and attributes.get("name"):
                write(
                    _label(attributes),
                    middle(shape) if shape.area else shape.point_on_surface(),
                    f"{layer.cad_name}-TEXT",
                )
    west, south, east, north = site.bounds
    flag = " Invented data." if package.result.invented_data else ""
    below = shapely.Point((west + east) / 2, south - site.envelope.length / 40)
    write(f"{package.result.name}. {drawing.name}.{flag}", below, "G-ANNO")
    [center] = drawing.to_drawing(shapely.get_coordinates(site.envelope.centroid))
    span = max(east - west, north - south) / drawing.feet_per_unit
    document.set_modelspace_vport(1.5 * span, tuple(center))
    return document
