"""The cold-water map on paper, made to survive a copier.

Ground that drains to cold water has a solid tone, and all other ground has a pattern.
"""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import shapely
from shapely.ops import substring

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render import cold_water_key as key
from siteanalysis.render import relief
from siteanalysis.render.palette import WATERSHED_TINTS
from siteanalysis.render.paper.canvas import PT_PER_IN, Paper, rectangle, width_in, wrapped
from siteanalysis.render.paper.plan import Plan, View
from siteanalysis.schema.cold_water import NamedLine
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import VillageResult

# The watersheds under the lots, each parcel's own answer, or the watersheds from end to end.
Subject = Literal["watersheds", "parcels", "region"]
_WIDTH_IN, _MAP_IN, _HEIGHT_IN = 9.3, 7.0, 5.9
_SCALES_FT = [
    step * 10**power for power in range(6) for step in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 90)
]
# The web map's hues, each at a lightness of its own.
_TONES = dict(
    zip(
        WATERSHED_TINTS,
        ("#C9E2F6", "#98DBD0", "#ABA1E0", "#A9BCE9", "#DAF4FB", "#8FB3B3"),
        strict=True,
    )
)
_MOST_KEYED = 8
_WATER = "#004C8C"
_NOT_COLD = {"facecolor": "#FFF6EC", "edgecolor": "#5A3312", "hatch": "......"}
_UNDETERMINED = {"facecolor": "#FFFDE0", "edgecolor": "0.35", "hatch": "//"}
_PARCELS: dict[str, tuple[str, dict[str, Any]]] = {
    "yes": ("Drains to cold water", {"facecolor": "#A9CDE9", "edgecolor": "0.2"}),
    "no": (key.NOT_COLD, _NOT_COLD),
    "undetermined": (key.UNDETERMINED, _UNDETERMINED),
}
# Where along a line its name is tried, from the middle outward.
_SHARES = sorted(np.linspace(0.05, 0.95, 31).tolist(), key=lambda share: abs(share - 0.5))
_MOST_BEND_IN = 0.06


class _Legend:
    """Draws on a plan, and lists what showed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._shown: dict[str, dict[str, Any]] = {}

    def draw(self, words: str, shapes: Iterable[Geometry | None], **style: Any) -> None:
        if self.plan.draw(shapely.GeometryCollection([s for s in shapes if s]), **style):
            self._shown.setdefault(words, style)

    def write(self, x: float, y: float) -> None:
        paper, room_in = self.plan.paper, _WIDTH_IN - x - 0.55
        for words, style in self._shown.items():
            if "facecolor" in style:
                paper.draw(shapely.box(x, y - 0.07, x + 0.42, y + 0.07), **style)
                paper.draw(shapely.box(x, y - 0.07, x + 0.42, y + 0.07), linewidth=0.3)
            else:
                paper.line((x, y), (x + 0.42, y), **style)
            lines = [line for own in words.split("\n") for line in wrapped(own, room_in, 7)][:3]
            paper.write(x + 0.52, y + 0.04, "\n".join(lines), 7)
            y -= 0.09 + 0.12 * len(lines)


def cold_water_map(result: VillageResult, scene: VillageScene, view: Subject) -> Paper:
    """Return one view of the map."""
    focus: Geometry = shapely.box(*scene.heights.bounds)
    if view == "region":
        focus = shapely.GeometryCollection([focus, *scene.watersheds]).envelope
    plan = _plan_of(focus)
    legend, around, cold = _Legend(plan), scene.around, scene.cold_water
    if view == "parcels":
        _draw_answers(legend, result, scene)
    else:
        _draw_ground(legend, result, scene)
        wide = key.wider_relief(scene) if view == "region" else None
        interval_ft, contours = relief.contours(wide or scene.heights, most=key.MOST_CONTOURS)
        words = f"Contour, {interval_ft} ft"
        legend.draw(words, contours.values(), edgecolor="#8C7B63", linewidth=0.25)
    if view == "watersheds":
        lots = [shape.boundary for shape in scene.parcels if shape]
        legend.draw("Lot line", lots, edgecolor="0.4", linewidth=0.2)
    if view != "region":
        plan.draw(cold.roads, edgecolor="0.3", linewidth=2.4)
        plan.draw(cold.roads, edgecolor="white", linewidth=1.8)
    plan.draw(cold.divides, edgecolor="white", linewidth=3.4)
    legend.draw("Divide", [cold.divides], linewidth=1.7, linestyle=(0, (1, 1)))
    streams = [line.geometry for line in around.streams or []]
    dots = (0, (6, 1.5, 1, 1.5, 1, 1.5))
    legend.draw("Other mapped stream", streams, edgecolor=_WATER, linewidth=0.9, linestyle=dots)
    legend.draw("Cold water", [around.cold_water], edgecolor=_WATER, linewidth=2.6)
    edge = around.boundary and around.boundary.boundary
    legend.draw("Study boundary", [edge], linewidth=1.3, linestyle=(0, (5, 3)))
    _name_watersheds(plan, result, scene)
    for line in key.stream_labels(scene):
        _write_along(plan, line, 7, aside_in=0.12, style="italic", color=_WATER)
    for line in key.street_labels(scene) if view != "region" else []:
        _write_along(plan, line, 5.5, aside_in=0)
    plan.frame()
    legend.write(_MAP_IN + 0.2, _HEIGHT_IN - 0.15)
    plan.compass(_MAP_IN + 0.2, 0.35, 1)
    return plan.paper


def _plan_of(focus: Geometry) -> Plan:
    """Return a plan with north up, at the largest round scale that holds a shape."""
    low, high = np.reshape(focus.bounds, (2, 2))
    needed_ft = ((high - low) / (_MAP_IN - 0.1, _HEIGHT_IN - 0.1)).max()
    scale_ft = next((scale for scale in _SCALES_FT if scale >= needed_ft), _SCALES_FT[-1])
    box = (0.02, 0.02, _MAP_IN, _HEIGHT_IN - 0.02)
    return Plan(Paper(_WIDTH_IN, _HEIGHT_IN), box, View(scale_ft, 0, (low + high) / 2))


def _draw_ground(legend: _Legend, result: VillageResult, scene: VillageScene) -> None:
    tints = key.watershed_tints(scene.watersheds)
    is_keyed = sum(map(legend.plan.view.intersects, scene.watersheds)) <= _MOST_KEYED
    for shape, watershed, tint in zip(scene.watersheds, result.watersheds, tints, strict=True):
        words = "\n".join(key.watershed_label(watershed))
        if not is_keyed:
            words = "Drains to cold water\n(any solid tone)"
        legend.draw(words, [shape], facecolor=_TONES[tint], linewidth=0)
    legend.draw(key.NOT_COLD, [scene.cold_water.not_cold], **_NOT_COLD, linewidth=0)
    legend.draw(key.UNDETERMINED, [scene.cold_water.undetermined], **_UNDETERMINED, linewidth=0)


def _draw_answers(legend: _Legend, result: VillageResult, scene: VillageScene) -> None:
    for answer, (words, style) in _PARCELS.items():
        lots = [
            shape
            for shape, row in zip(scene.parcels, result.parcels, strict=True)
            if row.cold_water == answer and row.status != "same_ground"
        ]
        legend.draw(words, lots, **style, linewidth=0.25)


def _name_watersheds(plan: Plan, result: VillageResult, scene: VillageScene) -> None:
    spared, pairs = key.lines_to_spare(scene), zip(scene.watersheds, result.watersheds, strict=True)
    for shape, watershed in sorted(pairs, key=lambda pair: -pair[0].area):
        words = "\n".join(key.watershed_label(watershed))
        for piece in key.labeled_pieces(shape & plan.view):
            if piece.area > plan.view.area / 400:
                spots = key.label_spots(piece, plan.view, spared)
                if not plan.label(((at, 0.0) for at in plan.at(spots)), words, 6.5, boxed=True):
                    plan.callout(shapely.Point(spots[0]), words, 6.5, boxed=True)


def _write_along(
    plan: Plan, line: NamedLine, size_pt: float, *, aside_in: float, **style: Any
) -> None:
    """Write a name once, on a stretch of its line that is straight enough and free."""
    half_in = width_in(line.name, size_pt) / 2
    shown = sorted(parts(plan.on_paper(line.geometry), 1), key=lambda part: -part.length)
    for part in (part for part in shown if part.length > 1.2 * half_in):
        for middle_in in part.length * np.array(_SHARES):
            stretch = substring(part, max(middle_in - half_in, 0), middle_in + half_in)
            start, end = shapely.get_coordinates(stretch)[[0, -1]]
            chord = shapely.LineString([start, end])
            bend_in = chord.hausdorff_distance(stretch)
            if chord.length < 1.2 * half_in or bend_in > _MOST_BEND_IN + aside_in / 3:
                continue
            # What is about upright reads from the bottom up.
            angle = (np.arctan2(*(end - start)[::-1]) + 1.4) % np.pi - 1.4
            x, y = (start + end) / 2 + aside_in * np.array([-np.sin(angle), np.cos(angle)])
            turn_deg = float(np.degrees(angle))
            area = rectangle(x, y, half_in + 0.01, 0.55 * size_pt / PT_PER_IN, turn_deg)
            if plan.claim(area):
                plan.paper.draw(area, facecolor="white", linewidth=0)
                plan.paper.write(
                    x, y, line.name, size_pt, va="center", ha="center", rotation=turn_deg, **style
                )
                return
