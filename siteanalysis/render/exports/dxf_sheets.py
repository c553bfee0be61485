"""The plan set as a DXF's layouts: each sheet's words and details, over a view of the model."""

import math
import re
from typing import Any

import numpy as np
import shapely
from ezdxf.lldxf import const

from siteanalysis.core.geometry import parts
from siteanalysis.render.exports.cad_text import literal
from siteanalysis.render.exports.export import Export
from siteanalysis.render.paper.canvas import PT_PER_IN, Paper, Shape
from siteanalysis.render.paper.plan_set.sheets import Sheet
from siteanalysis.render.paper.svg import hex_color
from siteanalysis.render.paper.symbols import STYLES, Key
from siteanalysis.schema.package import Drawing

_TEXT_LAYER, _LINE_LAYER, _VIEW_LAYER = "G-ANNO-TEXT", "G-ANNO-LINE", "G-ANNO-NPLT"
# CAD measures text by its capitals. Arial is narrower than the sheets' font, so all still fits.
_CAPITAL_EMS = 0.716
_STYLES = {"normal": ("SHEET", "arial.ttf"), "bold": ("SHEET-BOLD", "arialbd.ttf")}
_HUNDREDTH_MM_PER_PT = 2540 / PT_PER_IN


def add_layouts(document: Any, sheets: list[Sheet], layers: list[Export], drawing: Drawing) -> None:
    """Add a layout for each sheet, in inches, and give the model's layers the legend's lines."""
    for name in (_TEXT_LAYER, _LINE_LAYER):
        document.layers.add(name)
    document.layers.add(_VIEW_LAYER, plot=False)
    for name, font in _STYLES.values():
        document.styles.add(name, font=font)
    document.set_wipeout_variables(frame=0)
    for layer in (layer for layer in layers if layer.symbols):
        symbol = Shape(shapely.Point(), **STYLES[layer.symbols[0]])
        made = document.layers.get(layer.cad_name)
        made.dxf.discard("true_color")
        made.update_dxf_attribs(_pen(document, symbol))
    for number, sheet in enumerate(sheets, 1):
        layout = document.layouts.new(re.sub(r"[^\w ]", "", f"{number} {sheet.title}"))
        size_in = sheet.paper.width_in, sheet.paper.height_in
        layout.page_setup(size_in, margins=(0, 0, 0, 0), units="inch")
        if sheet.key:
            _add_view(layout, sheet.key, layers, drawing)
        _add_paper(layout, sheet.whole)
    document.layouts.delete("Layout1")


def _add_view(layout: Any, key: Key, layers: list[Export], drawing: Drawing) -> None:
    """Show the model at the plan's scale and turn, with the layers that the sheet has."""
    box = np.reshape(key.plan.box, (2, 2))
    center, size_in = box.mean(axis=0), box[1] - box[0]
    middle, right = drawing.to_drawing(key.plan.on_ground(center + np.array([(0, 0), (1, 0)])))
    east, north = right - middle
    view = layout.add_viewport(
        tuple(center), tuple(size_in), (0, 0), size_in[1] * math.hypot(east, north)
    )
    view.dxf.layer, view.dxf.view_target_point = _VIEW_LAYER, tuple(middle)
    view.dxf.view_twist_angle = -math.degrees(math.atan2(north, east))
    shown = {layer.cad_name for layer in layers if key.names.intersection(layer.symbols)}
    names = (layer.dxf.name for layer in layout.doc.layers)
    view.frozen_layers = [n for n in names if n[:2] in ("C-", "V-") and n not in shown] + ["G-ANNO"]


def _pen(document: Any, shape: Shape) -> dict[str, Any]:
    """Return a shape's line as attributes. Dashes are in inches of paper, in a viewport too."""
    wanted = shape.linewidth * _HUNDREDTH_MM_PER_PT
    pen: dict[str, Any] = {
        "lineweight": min(const.VALID_DXF_LINEWEIGHTS, key=lambda valid: abs(valid - wanted))
    }
    if shape.edgecolor != "black":
        pen["true_color"] = int(hex_color(shape.edgecolor)[1:], 16)
    if shape.linestyle:
        mils = [round(1000 * dash * shape.linewidth / PT_PER_IN) for dash in shape.linestyle[1]]
        pen["linetype"] = name = "-".join(["DASH", *map(str, mils)])
        if name not in document.linetypes:
            dashes_in = [length * (-1) ** place / 1000 for place, length in enumerate(mils)]
            document.linetypes.add(name, [sum(mils) / 1000, *dashes_in])
    return pen


def _add_paper(layout: Any, paper: Paper) -> None:
    for shape in (shape for shape in paper.shapes if not shape.is_ground):
        areas = parts(shape.geometry, 2)
        if not shape.linewidth and shape.facecolor == "white":
            for area in areas:
                layout.add_wipeout(area.exterior.coords[:-1], {"layer": _TEXT_LAYER})
            continue
        own = {"layer": _LINE_LAYER} | _pen(layout.doc, shape)
        rings = [ring for area in areas for ring in shapely.get_rings(area)]
        for line in (*parts(shape.geometry, 1), *rings):
            xy = shapely.get_coordinates(line).round(4).tolist()
            if len(xy) == 2:
                layout.add_line(*xy, dxfattribs=own)
            else:
                layout.add_lwpolyline(xy, format="xy", dxfattribs=own)
    for text in paper.texts:
        own = {"layer": _TEXT_LAYER, "style": _STYLES[text.weight][0]}
        own["insert"] = tuple(round(float(inches), 4) for inches in text.start)
        height_in = round(text.size_pt / PT_PER_IN * _CAPITAL_EMS, 4)
        layout.add_text(
            literal(text.words), height=height_in, rotation=text.rotation, dxfattribs=own
        )
