"""Laying the plan set out: tiles with match lines, columns of panels, and the sheets' numbers."""

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.geometry import parts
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
from siteanalysis.render.paper.plan_set.panels import (
    COLUMN_IN,
    HEADING_IN,
    MARGIN_IN,
    Panel,
    Placed,
    new_panel,
    packed,
)
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.plan_set.title_block import STOCKS, Stock, draw_title_block
from siteanalysis.render.paper.symbols import Key

_FEW_TILES, _MOST_TILES = 3, 12
# A match line is named near its ends, where there is least to hide.
_ENDS = (0.13, 0.87, 0.3, 0.7, 0.5)
# A match line is hollow, so that it hides no pipe and is not taken for a lot line.
_MATCH_LINE_IN, _KEY_MAP_IN = 0.035, 3.6
# A small job's tables and details are set this much smaller, if that saves a sheet or a scale.
_SHRINKS, _FINE_SCALE_FT = (1, 0.92, 0.85), 60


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
class _Tile:
    """A view and, if it is one of several, the `cell` of turned ground within its match lines."""

    view: View
    cell: Geometry | None = None


@dataclass(frozen=True)
class _Layout:
    """One sheet's share of a subject."""

    title: str
    placed: list[Placed]
    subject: Subject | None = None
    tile: _Tile | None = None
    notes: list[str] = field(default_factory=list)


def _plan_box(stock: Stock, subject: Subject) -> Box:
    left, bottom, right, top = stock.box
    column_in = subject.panels[0].column_in if subject.panels else COLUMN_IN * stock.size
    return left, bottom, right - subject.columns * column_in, top


def _strips(area: Geometry, axis: int, most_ft: float) -> list[Geometry]:
    """Cut a shape's box across an axis, into the fewest equal strips that are narrow enough."""
    low, high = np.reshape(area.bounds, (2, 2))
    count = max(math.ceil((high - low)[axis] / most_ft), 1)
    strips: list[Geometry] = []
    for start_ft, end_ft in itertools.pairwise(np.linspace(low[axis], high[axis], count + 1)):
        low[axis], high[axis] = start_ft, end_ft
        strips.append(shapely.box(*low, *high))
    return strips


def _cells(focus: Geometry, room_ft: FloatArray, axis: int) -> list[Geometry]:
    """Return boxes that cover a shape, in reading order.

    Each strip is shared out evenly over its own part of the shape, so no box holds only a scrap.
    """
    cells: list[Geometry] = []
    for strip in _strips(focus, axis, room_ft[axis]):
        if own := focus & strip:
            bounds = np.reshape(own.bounds, (2, 2))
            bounds[:, axis] = np.reshape(strip.bounds, (2, 2))[:, axis]
            cut = _strips(shapely.box(*bounds.ravel()), 1 - axis, room_ft[1 - axis])
            cells += filter(focus.intersects, cut)
    return sorted(cells, key=lambda cell: (-round(cell.centroid.y), cell.centroid.x))


def _tiles(subject: Subject, stock: Stock) -> list[_Tile]:
    """Return one view that holds the subject, or else several that do between them."""
    box = _plan_box(stock, subject)
    whole = fitted_view(subject.focus, box, stock.size)
    # Larger lettering needs a larger scale, or it hides the plan.
    most_ft = (subject.most_scale_ft or math.inf) * (2 if stock.size < 1 else 1 / stock.size)
    if whole.scale_ft <= most_ft:
        return [_Tile(whole)]
    focus = shapely.union_all(shapely.get_parts(subject.focus))
    turned = shapely.make_valid(shapely.transform(focus, lambda xy: xy @ whole.turn))
    # Once it has to tile, a finer scale is worth a sheet more.
    finer_ft = [scale_ft for scale_ft in SCALES_FT if scale_ft <= most_ft][-2]
    for scale_ft in (each for each in SCALES_FT if finer_ft <= each < whole.scale_ft):
        room_ft = room_in(box, stock.size) * scale_ft
        if turned.envelope.area > room_ft.prod() * _MOST_TILES**2:
            continue
        cells = min((_cells(turned, room_ft, axis) for axis in (1, 0)), key=len)
        if len(cells) <= (_FEW_TILES if scale_ft == finer_ft else _MOST_TILES):
            middles_ft = shapely.get_coordinates(shapely.centroid(cells))
            return [
                _Tile(View(scale_ft, whole.turn_deg, middle_ft), cell)
                for middle_ft, cell in zip(middles_ft, cells, strict=True)
            ]
    return [_Tile(whole)]


def _panel_sheets(title: str, panels: list[Panel], stock: Stock, notes: list[str]) -> list[_Layout]:
    left, bottom, right, top = stock.box
    layouts = []
    while panels:
        columns = math.floor((right - left) / panels[0].column_in)
        placed, panels = packed(panels, columns, top - bottom)
        assert placed, "every panel fits an empty sheet"
        layouts.append(_Layout(title, placed, notes=notes))
    return layouts


def _key_map(subject: Subject, tiles: list[_Tile], own: _Tile, size: float) -> Panel:
    """Return where one part lies among the others."""
    panel, margin = new_panel("Key to the parts", _KEY_MAP_IN, size), MARGIN_IN * size
    paper, to_ground = panel.paper, own.view.turn.T
    cells = shapely.transform(np.array([tile.cell for tile in tiles]), lambda xy: xy @ to_ground)
    box = (margin, 0.3 * size, paper.width_in - margin, paper.height_in - HEADING_IN * size)
    plan = Plan(paper, box, shapely.GeometryCollection([*cells]), size / 2)
    for tile, cell in zip(tiles, cells, strict=True):
        plan.draw(cell, linewidth=0.6, facecolor="0.85" if tile is own else "none")
    plan.draw(subject.focus, linewidth=0.3)
    for number, cell in enumerate(cells, 1):
        plan.callout(cell.centroid, str(number), 16, boxed=True)
    paper.write(margin, 0.1 * size, "The tables and notes start with part 1.", 6.8 * size, "bottom")
    return panel


def _layouts(subject: Subject, stock: Stock) -> list[_Layout]:
    if not packed(subject.panels, 1, stock.box[3] - stock.box[1])[1]:
        subject = replace(subject, columns=1)
    tiles, panels, layouts = _tiles(subject, stock), subject.panels, []
    for number, tile in enumerate(tiles, 1):
        if number > 1 and not panels:
            panels = [_key_map(subject, tiles, tile, stock.size)]
        placed, panels = packed(panels, subject.columns, stock.box[3] - stock.box[1])
        title = f"{subject.title}, part {number}" if len(tiles) > 1 else subject.title
        layouts.append(_Layout(title, placed, subject, tile, subject.notes))
    return layouts + _panel_sheets(f"{subject.title}, continued", panels, stock, [])


def _cost(layouts: list[_Layout]) -> tuple[int, int]:
    """Rank a small job's layouts by their sheets, and then by any scale that is too coarse."""
    tile = layouts[0].tile
    return len(layouts), max(tile.view.scale_ft if tile else 0, _FINE_SCALE_FT)


def _all_layouts(base: BaseMap, stock: Stock) -> list[_Layout]:
    if base.package.is_small:
        sizes = (base.size * shrink for shrink in (_SHRINKS if stock.size >= 1 else _SHRINKS[:1]))
        return min((_layouts(erosion.small_plan(base, size), stock) for size in sizes), key=_cost)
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
    if subject and (tile := layout.tile):
        box = _plan_box(stock, subject)
        key = Key(Plan(Paper(stock.width_in, stock.height_in), box, tile.view, stock.size))
        others = {
            n: each.tile.cell
            for n, each in enumerate(layouts, 1)
            if each.subject is subject and each is not layout and each.tile and each.tile.cell
        }
        matches = _label_match_lines(key.plan, tile.cell or shapely.Polygon(), others)
        named = shapely.GeometryCollection(key.plan.labels)
        subject.draw(key)
        key.plan.paper.draw(named, facecolor="white", linewidth=0)
        hollow = matches.buffer(_MATCH_LINE_IN * stock.size, cap_style="square").boundary
        key.plan.under_labels(hollow or matches, linewidth=0.9)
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


def _label_match_lines(plan: Plan, own: Geometry, others: dict[int, Geometry]) -> Geometry:
    """Name the sheet across each edge that a tile's cell shares, and return those edges."""
    edges = []
    for number, cell in others.items():
        # The cells' edges are the very same numbers, so neighbors meet in a line.
        for shared in parts(own & cell, 1):
            edges.append((number, shapely.transform(shared, lambda xy: plan.at(xy @ plan.turn.T))))
    for number, edge in edges:
        spots = plan.beside(edge, 0.14, _ENDS)
        if not plan.label(spots, words := f"Match line: see Sheet {number}", 8, weight="bold"):
            plan.callout(shapely.transform(edge.centroid, plan.on_ground), words, 8, weight="bold")
    return shapely.MultiLineString([edge for _, edge in edges])
