"""A pond's outlet structure, to scale: its face, and a section along the flow."""

import math

import numpy as np
import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import IN_PER_FT
from siteanalysis.core.words import joined
from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.chart import Chart
from siteanalysis.render.paper.plan_set.details.card import SOLID, WATER, Card, span_of
from siteanalysis.render.paper.plan_set.details.ponds import water_levels
from siteanalysis.render.paper.plan_set.panels import Panel
from siteanalysis.render.paper.structure_words import device_words
from siteanalysis.schema.runoff_result import PondRunoff
from siteanalysis.schema.structures import Device, Pond

# Typical sizes, which the model does not have.
_WALL_FT, _BOX_FT, _SUMP_FT, _GAP_FT = 0.5, 4.0, 1.0, 0.75
_POND_FT, _BARREL_FT, _PAST_TOP_FT = 3.0, 3.5, 0.01
_TOPS, _HOLES = ("riser", "grate"), ("orifice", "slot", "culvert")
_OPEN = {"facecolor": "white", "linewidth": 0.7}
_BEYOND = {"linewidth": 0.6, "linestyle": (0, (3, 2))}


def _height_ft(device: Device, top_ft: float) -> float:
    """Return how high an opening is. One with no top of its own is open to the structure's."""
    if device.kind in _HOLES:
        return (device.diameter_in or device.height_in or 0) / IN_PER_FT
    return max(top_ft - device.invert_ft, 0) + _PAST_TOP_FT


def _width_ft(device: Device, top_ft: float) -> float:
    if device.kind == "v_notch":
        return 2 * _height_ft(device, top_ft) * math.tan(math.radians(device.angle_deg or 0) / 2)
    if device.kind == "weir":
        return device.length_ft or 0
    if device.kind == "grate":
        return (device.perimeter_ft or 0) / 4
    return (device.diameter_in or device.width_in or 0) / IN_PER_FT


def _opening(device: Device, left_ft: float, top_ft: float) -> Geometry:
    """Return an opening as it is seen from the pond."""
    right_ft, low_ft = left_ft + _width_ft(device, top_ft), device.invert_ft
    high_ft, middle_ft = low_ft + _height_ft(device, top_ft), (left_ft + right_ft) / 2
    if device.kind in ("orifice", "culvert"):
        return shapely.Point(middle_ft, (low_ft + high_ft) / 2).buffer((high_ft - low_ft) / 2)
    if device.kind == "v_notch":
        return shapely.Polygon([(middle_ft, low_ft), (right_ft, high_ft), (left_ft, high_ft)])
    return shapely.box(left_ft, low_ft, right_ft, high_ft)


def _draw_face(card: Card, devices: list[Device], low_ft: float, top_ft: float) -> None:
    """Draw the openings side by side. A barrel that others lead to is beyond the wall."""
    ordered = sorted(devices, key=lambda device: -device.invert_ft)
    lefts_ft = np.cumsum([_GAP_FT, *(_width_ft(each, top_ft) + _GAP_FT for each in ordered)])
    chart = card.chart((0, lefts_ft[-1]), (low_ft, top_ft), 4.55, is_true=True)
    fed, notes = {device.through for device in devices if device.through}, []
    holes = [(d, _opening(d, ft, top_ft)) for d, ft in zip(ordered, lefts_ft, strict=False)]
    through_wall = shapely.union_all([hole for device, hole in holes if device.name not in fed])
    chart.draw(shapely.box(0, low_ft, lefts_ft[-1], top_ft) - through_wall, **SOLID)
    for device, hole in holes:
        if device.name in fed:
            chart.draw(hole, **_BEYOND)
        words = f"{shortened(device_words(device), 22)}\nat {device.invert_ft:.2f}"
        notes.append((chart.at((hole.centroid.x, device.invert_ft)), words))
    card.call_out(chart.box[2] + 0.17 * card.size, notes)


def _draw_section(
    chart: Chart, inlets: list[Device], barrel: Device | None, low_ft: float, top_ft: float
) -> None:
    """Draw the wall that holds the `inlets`, and any box and barrel behind it."""
    solid: Geometry = shapely.box(_POND_FT, low_ft, _POND_FT + _WALL_FT, top_ft)
    back_ft = _POND_FT
    if barrel and inlets:
        rim_ft = min((each.invert_ft for each in inlets if each.kind in _TOPS), default=top_ft)
        back_ft += _WALL_FT + _inside_ft(inlets)
        solid = shapely.box(_POND_FT, low_ft, back_ft + _WALL_FT, rim_ft)
        solid -= shapely.box(_POND_FT + _WALL_FT, low_ft + _WALL_FT, back_ft, top_ft + 1)
        grate = (_POND_FT, back_ft + _WALL_FT)
        chart.plot(grate, rim_ft, linewidth=1.4, linestyle=(0, (0.6, 0.8)))
    holes = []
    for each in (each for each in inlets if each.kind not in _TOPS):
        high_ft = each.invert_ft + _height_ft(each, top_ft)
        holes.append(shapely.box(_POND_FT - 1, each.invert_ft, _POND_FT + _WALL_FT, high_ft))
    chart.draw(solid - shapely.union_all(holes), **SOLID)
    if barrel:
        end_ft, rise_ft = back_ft + _BARREL_FT, _height_ft(barrel, top_ft)
        pipe = shapely.box(back_ft, barrel.invert_ft, end_ft, barrel.invert_ft + rise_ft)
        chart.draw(pipe, **_OPEN)
        tail, head = (chart.at((x, barrel.invert_ft + rise_ft / 2)) for x in (back_ft + 1, end_ft))
        chart.paper.arrow(tail, head, 0.06 * chart.size, linewidth=0.5)


def _inside_ft(inlets: list[Device]) -> float:
    """Return the box's width: its riser's or grate's, or else one that its weirs fit around."""
    around_ft = sum(each.count * (each.length_ft or 0) for each in inlets)
    tops_ft = (_width_ft(each, 0) for each in inlets if each.kind in _TOPS)
    return max(tops_ft, default=max(_BOX_FT, around_ft / 4))


def _caption(devices: list[Device], inlets: list[Device], barrel: Device | None) -> str:
    words = ["Left, each opening from the pond, at its invert or crest. Right, along the flow."]
    if barrel and inlets:
        words.append(f"Into the barrel: {joined([device_words(each) for each in inlets])}.")
    if barrel and barrel.length_ft:
        words.append(f"The barrel runs {barrel.length_ft:,.0f} ft, to {barrel.end_ft:.2f}.")
    if apart := [device_words(each) for each in devices if each not in (*inlets, barrel)]:
        words.append(f"Not in the section: {joined(apart)}.")
    if barrel and any((each.length_ft or 0) > _BOX_FT for each in inlets):
        words.append("A long weir runs around the box.")
    words.append("The walls, any box and its sump are typical. Fit a trash rack.")
    return " ".join(words)


def outlet_structure(pond: Pond, routed: PondRunoff, size: float) -> list[Panel]:
    """Return each outlet at its size and height, and the storm levels against it."""
    devices = [device for device in pond.outlet if device.kind != "spillway"]
    if not devices:
        return []
    barrels = [device for device in devices if device.kind == "culvert"]
    fed = {device.through for device in devices if device.through}
    barrel = max(barrels, key=lambda each: each.name in fed, default=None)
    inlets = [d for d in devices if not barrel or (d.through and d.through == barrel.name)]
    card = Card(f"Outlet structure: {pond.name}", _caption(devices, inlets, barrel), size, 2)
    crowns_ft = [d.invert_ft + _height_ft(d, routed.top_ft) for d in barrels]
    low_ft = min(device.invert_ft for device in devices) - _SUMP_FT - _WALL_FT
    if barrel is None:
        low_ft = min(low_ft, pond.floor_ft)
    top_ft, levels = max([routed.top_ft, *crowns_ft]), water_levels(routed)
    _draw_face(card, devices, low_ft, top_ft)
    length_ft = _POND_FT + _WALL_FT + _inside_ft(inlets) + _BARREL_FT
    heights = span_of(low_ft, top_ft, [*levels.values()])
    chart = card.chart((0, length_ft), heights, 1.1, 3.1, is_true=True)
    for level_ft in levels.values():
        chart.plot((0, _POND_FT), level_ft, **WATER)
    _draw_section(chart, inlets, barrel, low_ft, top_ft)
    marks = levels | {"Top": routed.top_ft}
    notes = [(chart.at((chart.x_span[1], ft)), f"{name} {ft:.2f}") for name, ft in marks.items()]
    card.call_out(chart.box[2] + 0.17 * size, notes)
    return [card.panel]
