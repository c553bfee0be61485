"""Laying the plan set out: tiles with match lines, columns of panels, and the sheets' numbers."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.grid import Box, FloatArray, Geometry
from siteanalysis.render.paper.canvas import Paper
from siteanalysis.render.paper.plan import SCALES_FT, Plan, View, fitted_view, room_in
from siteanalysis.render.paper.plan_set import (
    cover,
    drainage,
    erosion,
    existing,
    grading,
    site_plan,
)
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.details.panels import (
    DETAILS_TITLE,
    PROFILE_NOTES,
    detail_panels,
)
from siteanalysis.render.paper.plan_set.panels import COLUMN_IN, Panel, Placed, packed
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.plan_set.title_block import STOCKS, Stock, draw_title_block
from siteanalysis.render.paper.symbols import Key

_Tiles = dict[tuple[int, int], View]
_FEW_TILES, _MOST_TILES = 3, 12
# A match line is named near its ends, where there is least to hide.
_ENDS = (0.13, 0.87, 0.3, 0.7, 0.5)
_MATCH_LINE = {"linewidth": 2.2, "linestyle": (0, (8, 2, 2, 2))}


@dataclass(frozen=True)
class Sheet:
    """A finished sheet. Its `plan` is drawn on a paper of its own, which `paper` lies over.

    Its lines are `pen` times as heavy as on 11 x 17.
    """

    title: str
    headings: list[str]
    paper: Paper
    key: Key | None
    pen: float

    @cached_property
    def whole(self) -> Paper:
        """The plan and the rest together."""
        whole = Paper(self.paper.width_in, self.paper.height_in)
        for paper in (self.key.plan.paper, self.paper) if self.key else (self.paper,):
            whole.shapes += [replace(s, linewidth=s.linewidth * self.pen) for s in paper.shapes]
            whole.texts += paper.texts
        return whole


@dataclass(frozen=True)
class _Layout:
    """One sheet's share of a subject. A tile is at a `place` among the others."""

    title: str
    placed: list[Placed]
    subject: Subject | None = None
    view: View | None = None
    place: tuple[int, int] = (0, 0)
    notes: list[str] = field(default_factory=list)


def _plan_box(stock: Stock, subject: Subject) -> Box:
    left, bottom, right, top = stock.box
    return left, bottom, right - subject.columns * COLUMN_IN * stock.size, top


def _grids(focus: Geometry, whole: View, scale_ft: int, room: FloatArray) -> Iterator[_Tiles]:
    """Yield the tiles that touch a shape: on a grid that is centered, then flush with each side."""
    turned, step_ft = shapely.transform(focus, lambda xy: xy @ whole.turn), room * scale_ft
    extent_ft = np.diff(np.reshape(turned.bounds, (2, 2)), axis=0)[0]
    columns, rows = counts = np.ceil(extent_ft / step_ft).clip(1).astype(int)
    if columns * rows > _MOST_TILES**2:
        return
    for side in itertools.product((0, 1, -1), repeat=2):
        center_ft, tiles = whole.middle_ft + (counts * step_ft - extent_ft) / 2 * side, {}
        for row, column in itertools.product(range(rows), range(columns)):
            middle_ft = center_ft + step_ft * (column - (columns - 1) / 2, (rows - 1) / 2 - row)
            if turned.intersects(shapely.box(*middle_ft - step_ft / 2, *middle_ft + step_ft / 2)):
                tiles[row, column] = View(scale_ft, whole.turn_deg, middle_ft)
        yield tiles


def _tiles(subject: Subject, stock: Stock) -> _Tiles:
    """Return one view that holds the subject, or else a grid of them, by row and column."""
    box = _plan_box(stock, subject)
    whole = fitted_view(subject.focus, box, stock.size)
    most_ft = (subject.most_scale_ft or math.inf) * (2 if stock.size < 1 else 1)
    if whole.scale_ft <= most_ft:
        return {(0, 0): whole}
    # Once it has to tile, a finer scale is worth a sheet more.
    finer_ft = [scale_ft for scale_ft in SCALES_FT if scale_ft <= most_ft][-2]
    for scale_ft in (each for each in SCALES_FT if finer_ft <= each < whole.scale_ft):
        grids = _grids(subject.focus, whole, scale_ft, room_in(box, stock.size))
        tiles = min(grids, key=len, default={})
        if 0 < len(tiles) <= (_FEW_TILES if scale_ft == finer_ft else _MOST_TILES):
            return tiles
    return {(0, 0): whole}


def _panel_sheets(title: str, panels: list[Panel], stock: Stock, notes: list[str]) -> list[_Layout]:
    left, bottom, right, top = stock.box
    layouts = []
    while panels:
        columns = math.floor((right - left) / panels[0].column_in)
        placed, panels = packed(panels, columns, top - bottom)
        assert placed, "every panel fits an empty sheet"
        layouts.append(_Layout(title, placed, notes=notes))
    return layouts


def _layouts(subject: Subject, stock: Stock) -> list[_Layout]:
    if not packed(subject.panels, 1, stock.box[3] - stock.box[1])[1]:
        subject = replace(subject, columns=1)
    tiles, panels, layouts = _tiles(subject, stock), subject.panels, []
    for number, (place, view) in enumerate(tiles.items(), 1):
        placed, panels = packed(panels, subject.columns, stock.box[3] - stock.box[1])
        title = f"{subject.title}, part {number}" if len(tiles) > 1 else subject.title
        layouts.append(_Layout(title, placed, subject, view, place, subject.notes))
    return layouts + _panel_sheets(f"{subject.title}, continued", panels, stock, [])


def _all_layouts(base: BaseMap, stock: Stock) -> list[_Layout]:
    if base.package.is_small:
        return _layouts(erosion.small_plan(base), stock)
    subjects = [
        existing.subject(base),
        site_plan.subject(base),
        grading.subject(base),
        drainage.subject(base, "pre"),
        drainage.subject(base, "post"),
        erosion.subject(base),
    ]
    rest = [layout for subject in subjects if subject for layout in _layouts(subject, stock)]
    rest += _panel_sheets(
        DETAILS_TITLE, detail_panels(base, stock.detail_size), stock, PROFILE_NOTES
    )
    # The index is on the cover, and counts the cover's own sheets.
    titles = [cover.TITLE]
    while True:
        first = _layouts(cover.subject(base, titles + [each.title for each in rest]), stock)
        if len(first) <= len(titles):
            return first + rest
        titles = [each.title for each in first]


def plan_set(base: BaseMap) -> list[Sheet]:
    """Return every sheet that has something to show."""
    stock = STOCKS[base.package.sheet]
    layouts = _all_layouts(base, stock)
    return [_sheet(base, stock, layouts, number) for number in range(len(layouts))]


def _sheet(base: BaseMap, stock: Stock, layouts: list[_Layout], number: int) -> Sheet:
    layout, paper = layouts[number], Paper(stock.width_in, stock.height_in)
    (left, bottom, _, top), key, subject = stock.box, None, layout.subject
    headings = [panel.heading for panel, _, _ in layout.placed]
    if subject and layout.view:
        box = _plan_box(stock, subject)
        key = Key(Plan(Paper(stock.width_in, stock.height_in), box, layout.view, stock.size))
        others = {each.place: n for n, each in enumerate(layouts, 1) if each.subject is subject}
        matches = _label_match_lines(key.plan, layout.place, others)
        named = shapely.GeometryCollection(key.plan.labels)
        subject.draw(key)
        key.plan.paper.draw(named, facecolor="white", linewidth=0)
        key.plan.under_labels(matches, **_MATCH_LINE)
        paper.line((left := box[2], bottom), (left, top), linewidth=0.8)
        headings.insert(0, subject.title)
    elif layout.title == DETAILS_TITLE:
        headings.insert(0, DETAILS_TITLE)
    for panel, column, depth_in in layout.placed:
        x = left + column * panel.column_in
        paper.paste(panel.paper, x, top - depth_in - panel.paper.height_in)
    counted = f"Sheet {number + 1} of {len(layouts)}"
    draw_title_block(paper, base.package, layout.title, counted, key, layout.notes)
    return Sheet(layout.title, headings, paper, key, max(stock.size, 1))


def _label_match_lines(
    plan: Plan, place: tuple[int, int], numbers: dict[tuple[int, int], int]
) -> Geometry:
    """Name the sheet across each edge that has one, and return those edges."""
    center, half = np.reshape(plan.box, (2, 2)).mean(axis=0), room_in(plan.box, plan.size) / 2
    edges = []
    for down, across in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        if number := numbers.get((place[0] + down, place[1] + across)):
            out = np.array([across, -down])
            edge = shapely.LineString(center + half * (out + out[::-1] * [[-1], [1]]))
            spots = ((at + 0.11 * plan.size * out, deg) for at, deg in plan.along(edge, _ENDS))
            plan.label(spots, f"Match line: see Sheet {number}", 8, weight="bold")
            edges.append(edge)
    return shapely.MultiLineString(edges)
