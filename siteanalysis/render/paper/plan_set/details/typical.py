"""Typical details of erosion controls and fittings. None is to scale."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from shapely import LineString, Polygon, box

from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.chart import Chart
from siteanalysis.render.paper.plan_set.details.card import FINISHED, SOLID, STONE, WATER, Card
from siteanalysis.render.paper.plan_set.panels import Panel

_HEAVY: dict[str, Any] = {"linewidth": 2.2}
_FABRIC: dict[str, Any] = {"linewidth": 1.3, "linestyle": (0, (2, 1))}
_GRATE: dict[str, Any] = {"linewidth": 4, "linestyle": (0, (0.3, 0.4))}
_OPEN: dict[str, Any] = {"facecolor": "white", "linewidth": 0.8}
_Drawn = list[tuple[Geometry, dict[str, Any]]]


@dataclass(frozen=True)
class Detail:
    """A drawing 10 wide and 6 high, the notes on points of it, and any arrow of flow."""

    title: str
    caption: str
    shapes: _Drawn
    notes: dict[tuple[float, float], str]
    flow: tuple[float, float] | None = None


def _line(*xy: float) -> LineString:
    return LineString(np.reshape(xy, (-1, 2)))


def _area(*xy: float) -> Polygon:
    return Polygon(np.reshape(xy, (-1, 2)))


def _silt_fence() -> Detail:
    return Detail(
        "Silt fence",
        "Set it on the contour, with its ends turned uphill, and never across a ditch.",
        [
            (_line(0, 2.8, 5, 2.3, 10, 2), FINISHED),
            (box(4.7, 1.3, 6, 2.25), _OPEN | {"hatch": "...."}),
            (box(6.1, 0, 6.45, 5.8), SOLID),
            (_line(6, 5.3, 6, 1.3, 4.7, 1.3), _FABRIC),
        ],
        {
            (6.3, 5.6): "Post, every 3 ft, or\n8 ft with top cord",
            (6, 3.8): "Fabric, 14 to 28 in\nhigh, on the uphill side",
            (5.4, 1.7): "Trench, 6 in deep,\nfilled and tamped",
            (6.3, 0.2): "20 in into the ground",
        },
        (1, 3.6),
    )


def _straw_bales() -> Detail:
    return Detail(
        "Straw bale barrier",
        "Butt the bales tightly, on the contour, with the ends turned uphill.",
        [
            (_line(0, 2.6, 10, 2), FINISHED),
            (box(4, 1.6, 7.5, 4.4), _OPEN | {"hatch": "---"}),
            (box(5.6, 0, 5.9, 4.9), SOLID),
        ],
        {(5.75, 4.7): "Two stakes to a bale", (7, 1.7): "Set 4 in into\nthe ground"},
        (0.5, 3.5),
    )


def _buffer() -> Detail:
    blades = [_line(x, 3 - x / 7, x + 0.15, 4 - x / 7) for x in np.arange(3.5, 10, 0.35)]
    return Detail(
        "Vegetative buffer",
        "Fence it off from traffic. Water has to enter it as a sheet.",
        [(_line(0, 3, 10, 1.57), FINISHED), (shapely.MultiLineString(blades), {"linewidth": 0.5})],
        {(8, 2.5): "Dense grass, left\nundisturbed, as wide\nas the plan shows"},
        (0.3, 3.8),
    )


def _tracking_pad() -> Detail:
    return Detail(
        "Stone tracking pad",
        "In section. It is as wide as the way out, and at least 12 ft. Its place is on the plan.",
        [
            (_line(0, 3.2, 1, 3.2), FINISHED),
            (box(1, 2, 8, 3.3), STONE),
            (_line(1, 1.85, 8, 1.85), _FABRIC),
            (box(8, 2.7, 10, 3.2), SOLID),
            (_line(1, 4.2, 1, 4.8, 1, 4.5, 8, 4.5, 8, 4.8, 8, 4.2), {"linewidth": 0.4}),
        ],
        {
            (8, 4.5): "50 ft long, or the\nlength of the drive",
            (9.5, 3): "Road",
            (6, 2.4): "3 to 6-in stone,\n12 in deep",
            (7, 1.85): "Fabric beneath",
        },
    )


def _ditch_check() -> Detail:
    return Detail(
        "Stone ditch check",
        "Seen from upstream. The toe of each is about level with the crest of the next below.",
        [
            (_area(1, 4, 3.5, 3, 6.5, 3, 9, 4, 6.5, 1, 3.5, 1), STONE),
            (_line(0, 5.2, 3.5, 1, 6.5, 1, 10, 5.2), FINISHED),
        ],
        {
            (9, 4): "Ends 6 in above\nthe middle",
            (5, 3): "10 to 36 in high",
            (5.5, 1.7): "Angular stone,\n3 in or larger",
        },
    )


def _inlet_protection() -> Detail:
    return Detail(
        "Inlet protection",
        "At the open end of a pipe, use a ring of clear stone instead.",
        [
            (box(2.6, 0, 7.4, 4.5), SOLID),
            (box(3, 0.4, 7, 4.5), _OPEN),
            (_line(0, 4.8, 2.6, 4.5, 7.4, 4.5, 10, 4.8), FINISHED),
            (_line(3, 4.65, 7, 4.65), _GRATE),
            (_line(2, 5, 3.2, 4.3, 3.6, 2, 6.4, 2, 6.8, 4.3, 8, 5), _FABRIC),
        ],
        {
            (8, 5): "Flaps for lifting",
            (6.7, 3.7): "Overflow holes",
            (6, 2): "Fabric bag, hung\nunder the grate",
        },
    )


def _sediment_trap() -> Detail:
    return Detail(
        "Sediment trap",
        "Its area is on the plan. Water leaves only through the stone, onto stable ground.",
        [
            (_line(0, 3.4, 1.2, 1, 4.6, 1, 5.6, 2.7, 10, 2.5), FINISHED),
            (_line(6, 2.7, 7, 5, 8.2, 5, 9.4, 2.5), {"linewidth": 0.6}),
            (_area(5.6, 2.7, 6.7, 4, 8.4, 4, 9.8, 2.5), STONE),
            (_line(0.1, 3.3, 6.1, 3.3), WATER),
        ],
        {
            (8, 5): "Berm, 4 ft wide on top\nand up to 5 ft high",
            (8, 3.6): "Stone outlet, 1 ft\nbelow the berm",
            (4, 1): "3 ft deep, with\nsides at 2:1",
        },
        (0.3, 4.6),
    )


def _sediment_basin() -> Detail:
    return Detail(
        "Sediment basin",
        "A permanent basin that serves for the work has its levels on its own section.",
        [
            (_line(0, 4, 1.5, 1, 5.5, 1, 7.3, 5, 8.5, 5, 10, 2), FINISHED),
            (_area(1.5, 1, 5.5, 1, 5.8, 1.7, 1.15, 1.7), _OPEN | {"hatch": "....."}),
            (_line(0.4, 3.2, 6.5, 3.2), WATER),
            (_line(5.3, 3.8, 5.3, 2.3, 9.9, 2.1), _HEAVY),
        ],
        {
            (8.3, 5): "Bank, seeded at once",
            (5.3, 3.6): "Outlet, drawing from\nnear the surface",
            (5, 1.3): "2 ft for sediment",
        },
    )


def _mat() -> Detail:
    staples = [_line(x, 6.15 - x / 1.7, x - 0.4, 5.3 - x / 1.7) for x in (3.2, 4.8, 6.4, 8)]
    return Detail(
        "Erosion mat",
        "Seed first. Unroll it downhill, and lap each piece over the one below. In a ditch, use a "
        "mat that is rated for the shear in that ditch's caption.",
        [
            (_line(0, 4.8, 2, 4.8, 8.5, 1, 10, 1), FINISHED),
            (_line(0.6, 4, 1.2, 4, 1.2, 5, 2.1, 5, 8.6, 1.2, 9.8, 1.2), _FABRIC),
            (shapely.MultiLineString(staples), {"linewidth": 0.8}),
        ],
        {(2, 5): "Top edge buried 6 in", (6.4, 2.4): "Staples, to the\nmaker's pattern"},
    )


def _inlet() -> Detail:
    return Detail(
        "Storm inlet",
        "Each invert is on its pipe's profile. The designer names the casting.",
        [
            (box(2, 0, 6.5, 5), SOLID),
            (box(2.4, 0.4, 6.1, 5) | box(6, 2, 10, 3.1), _OPEN),
            (_line(0, 5.3, 2, 5, 6.5, 5, 10, 5.3), FINISHED),
            (_line(2.4, 5.15, 6.1, 5.15), _GRATE),
        ],
        {(6, 5.15): "Frame and grate", (9, 2.5): "Pipe", (5, 0.9): "Sump, 2 ft deep"},
    )


def _trench_drain() -> Detail:
    return Detail(
        "Trench drain",
        "It carries a swale across paving. The designer sizes it for that swale's flow.",
        [
            (box(0, 3.9, 10, 4.5) | box(2.8, 1, 7.2, 4.5), SOLID),
            (box(3.6, 1.8, 6.4, 4.5), _OPEN),
            (_line(3.6, 4.45, 6.4, 4.45), _GRATE),
        ],
        {(6, 4.45): "Grate, rated\nfor traffic", (7, 2): "Concrete channel"},
    )


def _stone_crib() -> Detail:
    return Detail(
        "Stone crib",
        "Its area and depth are in the grading notes.",
        [
            (_line(0, 5, 10, 4.8), FINISHED),
            (box(1.5, 1, 8.5, 4.2), STONE),
            (box(1.35, 0.85, 8.65, 4.35).exterior, _FABRIC),
            (shapely.MultiLineString([[(0, 3.5), (4, 3.4)], [(6, 3.3), (10, 3.2)]]), _HEAVY),
        ],
        {
            (8.6, 4.35): "Fabric all around",
            (9.5, 3.2): "Pipe, perforated\nwithin the stone",
            (7.5, 1.6): "Washed stone",
        },
    )


def _wall() -> Detail:
    return Detail(
        "Retaining wall",
        "Its height is on the grading plan. Its structure is not designed here.",
        [
            (box(3.8, 0.8, 5.2, 4.7), STONE),
            (_area(5.2, 5.3, 5.9, 5.3, 6.3, 0.4, 5.2, 0.4), SOLID),
            (shapely.MultiLineString([[(0, 5), (5.2, 5)], [(6.25, 1.3), (10, 1.2)]]), FINISHED),
        ],
        {(5.8, 4.5): "Wall, by a structural\ndesigner", (4.6, 2.4): "Drained backfill"},
    )


def apron_detail() -> Detail:
    """Return a riprap apron, in the words of its table's columns."""
    return Detail(
        "Riprap apron",
        "In plan. It is level, and lies on fabric. Its sizes are in the table of aprons.",
        [(_area(2.5, 1.8, 9, 0.3, 9, 5.7, 2.5, 4.2), STONE), (box(0, 2.6, 2.5, 3.4), SOLID)],
        {
            (6, 5): "Length, along the flow",
            (9, 3): "End width",
            (2.6, 1.9): "Three pipe heights\nwide at the pipe",
        },
    )


# By the kind of control, or the layer of a design.
DETAILS: dict[str, Callable[[], Detail]] = {
    "silt_fence": _silt_fence,
    "straw_bales": _straw_bales,
    "vegetative_buffer": _buffer,
    "tracking_pad": _tracking_pad,
    "ditch_check": _ditch_check,
    "inlet_protection": _inlet_protection,
    "sediment_trap": _sediment_trap,
    "sediment_basin": _sediment_basin,
    "mat": _mat,
    "inlets": _inlet,
    "trench_drains": _trench_drain,
    "stone_cribs": _stone_crib,
    "walls": _wall,
}


def detail_card(detail: Detail, size: float, height_in: float) -> Panel:
    """Return a detail on its card."""
    card = Card(f"{detail.title}, typical", f"{detail.caption} Not to scale.", size, 1, height_in)
    left, bottom, _, top = card.box
    half_in = min(top - bottom, 1.2 * size) / 2
    room = (left, (bottom + top) / 2 - half_in, left + 1.8 * size, (bottom + top) / 2 + half_in)
    chart = Chart(card.paper, room, (-0.1, 10.1), (-0.1, 6.1), size)
    for shape, style in detail.shapes:
        chart.draw(shape, **style)
    if detail.flow:
        tail = chart.at(detail.flow)
        card.paper.arrow(tail, tail + np.array([0.45, -0.04]) * size, 0.08 * size, linewidth=0.7)
        card.paper.write(tail[0], tail[1] + 0.03 * size, "Flow", 6 * size, "bottom")
    card.call_out(
        room[2] + 0.2 * size, [(chart.at(at), words) for at, words in detail.notes.items()]
    )
    return card.panel
