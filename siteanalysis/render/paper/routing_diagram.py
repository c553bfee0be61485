"""The routing diagram: what drains to what, from the top of the page down to each outlet."""

import math
from collections import defaultdict
from dataclasses import dataclass

import shapely

from siteanalysis.render.paper.canvas import Paper, shortened, width_in
from siteanalysis.schema.runoff_result import Runoff

_ROWS_TO_A_FIGURE = 36
_WIDTH_IN, _ROW_IN, _LANE_IN = 6.8, 0.215, 0.26
_MOST_LETTERS = 112
_SYMBOL_IN = 0.065
# Each symbol's corners, the angle of the first, and its fill.
_SYMBOLS = {
    "Subarea": (6, 90, "0.8"),
    "Run-on": (6, 90, "white"),
    "Pipe, culvert or ditch": (4, 45, "white"),
    "Pond": (3, 30, "#A9CDE9"),
    "Outlet": (24, 0, "black"),
}


@dataclass(frozen=True)
class _Item:
    name: str
    symbol: str
    words: str
    to: str | None


@dataclass
class _Row:
    item: _Item
    lane: int
    below: int | None = None


def _items(runoff: Runoff) -> list[_Item]:
    """Describe the developed site in its largest storm."""
    items = [
        _Item(
            area.name,
            "Run-on" if area.kind == "run_on" else "Subarea",
            f"{area.acres:,.2f} ac, CN {area.cn:.1f}, Tc {area.tc_min:.1f} min, "
            f"{area.storms[-1].peak_cfs:,.2f} cfs",
            area.to,
        )
        for area in runoff.subareas
        if area.condition == "post"
    ]
    for reach in runoff.reaches:
        storm = reach.storms[-1]
        words = f"{reach.kind}, {storm.discharge_cfs:,.2f} cfs"
        if storm.overtopping_cfs:
            below = reach.overflow_to or reach.to
            words += f", of which {storm.overtopping_cfs:,.2f} overflows to {below}"
        items.append(_Item(reach.name, "Pipe, culvert or ditch", words, reach.to))
    for pond in runoff.ponds:
        routed = pond.storms[-1]
        words = f"{routed.inflow_cfs:,.2f} cfs in, {routed.outflow_cfs:,.2f} out"
        words += f", at {routed.peak_stage_ft:.2f} ft"
        items.append(_Item(pond.name, "Pond", words, pond.to))
    for outlet in runoff.outlets:
        words = f"{outlet.storms[-1].whole_post_cfs or 0:,.2f} cfs, with all run-on"
        items.append(_Item(outlet.name, "Outlet", words, None))
    return items


def _rows(items: list[_Item]) -> list[_Row]:
    """Put each item above the one that it drains to. The longest branch keeps its lane."""
    feeders: dict[str | None, list[_Item]] = defaultdict(list)
    for item in items:
        feeders[item.to].append(item)

    def above(item: _Item) -> list[_Item]:
        return [] if item.symbol in ("Subarea", "Run-on") else feeders[item.name]

    order = list(feeders[None])
    for item in order:
        order += above(item)
    sizes: dict[_Item, int] = {}
    for item in reversed(order):
        sizes[item] = 1 + sum(sizes[each] for each in above(item))
    upward: list[_Row] = []
    waiting = [_Row(outlet, 0) for outlet in feeders[None]]
    while waiting:
        upward.append(row := waiting.pop())
        branches = sorted(above(row.item), key=lambda item: -sizes[item])
        waiting += [
            _Row(item, row.lane + (n > 0), len(upward) - 1) for n, item in enumerate(branches)
        ]
    last = len(upward) - 1
    return [_Row(r.item, r.lane, None if r.below is None else last - r.below) for r in upward[::-1]]


def routing_diagrams(runoff: Runoff) -> list[Paper]:
    """Return the diagram, in pieces that each fit a page."""
    rows = _rows(_items(runoff))
    return [_figure(rows, first) for first in range(0, len(rows), _ROWS_TO_A_FIGURE)]


def _symbol(paper: Paper, x: float, y: float, name: str) -> None:
    corners, first_deg, fill = _SYMBOLS[name]
    angles = [math.radians(first_deg + 360 * n / corners) for n in range(corners)]
    ring = [(x + _SYMBOL_IN * math.cos(a), y + _SYMBOL_IN * math.sin(a)) for a in angles]
    paper.draw(shapely.Polygon(ring), facecolor=fill, linewidth=0.8)


def _figure(rows: list[_Row], first: int) -> Paper:
    count = min(_ROWS_TO_A_FIGURE, len(rows) - first)
    words_in = _LANE_IN * (max(row.lane for row in rows) + 1.3)
    paper = Paper(_WIDTH_IN, _ROW_IN * (count + 1.5))

    def place(number: int) -> tuple[float, float]:
        down_in = _ROW_IN * (number - first + 0.5)
        return _LANE_IN * (rows[number].lane + 0.5), paper.height_in - down_in

    for number, row in enumerate(rows):
        if row.below is not None:
            start, end = place(number), place(row.below)
            link = shapely.LineString([start, (start[0], end[1]), end])
            shown = shapely.clip_by_rect(link, 0, 1.5 * _ROW_IN, _WIDTH_IN, paper.height_in)
            paper.draw(shown, edgecolor="0.2", linewidth=0.7)
    for number, row in enumerate(rows[first : first + count], first):
        x, y = place(number)
        _symbol(paper, x, y, row.item.symbol)
        words = shortened(f"{shortened(row.item.name, 40)}: {row.item.words}", _MOST_LETTERS)
        weight = "bold" if row.below is None else "normal"
        paper.write(words_in, y, words, 7.5, va="center", weight=weight)
    x = _LANE_IN / 2
    for name in _SYMBOLS:
        _symbol(paper, x, _ROW_IN / 2, name)
        paper.write(x + 0.12, _ROW_IN / 2, name, 7, va="center")
        x += width_in(name, 7) + 0.45
    return paper
