"""Tables and notes for a sheet, each on a paper of its own, and their packing into columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from siteanalysis.render.paper.canvas import (
    LINE_SPACING,
    PT_PER_IN,
    Paper,
    shortened,
    width_in,
    wrapped,
)
from siteanalysis.render.paper.document import Marked, Table, written

# All at a lettering size of 1. The tallest panel fits the smallest sheet.
COLUMN_IN, MARGIN_IN, HEADING_IN = 3.35, 0.1, 0.3
CARD_IN, _TALLEST_IN = 2.42, 9.6
TEXT_PT, _HEADING_PT, _TITLE_PT = 6.8, 8.5, 17
_CELL_GAP_IN, _ROW_GAP_IN = 0.08, 0.045
_MOST_LETTERS = 700


@dataclass(frozen=True)
class Panel:
    """Something under a heading, a whole number of columns wide."""

    heading: str
    paper: Paper
    columns: int = 1

    @property
    def column_in(self) -> float:
        """The width of one of its columns."""
        return self.paper.width_in / self.columns


def new_panel(heading: str, height_in: float, size: float, columns: int = 1) -> Panel:
    """Return a panel with only its heading. Its height is that at a size of 1."""
    paper = Paper(COLUMN_IN * columns * size, height_in * size)
    left, top = MARGIN_IN * size, paper.height_in - MARGIN_IN * size
    words = shortened(heading, 56 * columns)
    room_in = paper.width_in - 2 * left
    size_pt = _HEADING_PT * size * min(1, room_in / width_in(words, _HEADING_PT * size, "bold"))
    paper.write(left, top, words, size_pt, weight="bold")
    rule = top - 0.14 * size
    paper.line((left, rule), (paper.width_in - left, rule), linewidth=0.8)
    return Panel(heading, paper, columns)


def title_panel(name: str, kind: str, size: float) -> Panel:
    """Return a cover's title."""
    room_in, size_pt = (COLUMN_IN - 2 * MARGIN_IN) * size, _TITLE_PT * size
    lines = wrapped(shortened(name, 100), room_in, size_pt, "bold")
    paper = Paper(COLUMN_IN * size, len(lines) * LINE_SPACING * size_pt / PT_PER_IN + 0.45 * size)
    left = MARGIN_IN * size
    paper.write(left, paper.height_in - 1.5 * left, "\n".join(lines), size_pt, weight="bold")
    paper.write(left, 0.12 * size, kind, _HEADING_PT * size, "bottom")
    return Panel("", paper)


def _stacked(heading: str, strips: list[Paper], size: float, repeated: int = 0) -> list[Panel]:
    """Stack strips under a heading, in as many panels as it takes. The first may be in each."""
    groups = [strips[:repeated]]
    for strip in strips[repeated:]:
        used_in = sum(each.height_in for each in groups[-1]) + strip.height_in
        if used_in / size + HEADING_IN + MARGIN_IN > _TALLEST_IN:
            groups.append(strips[:repeated])
        groups[-1].append(strip)
    panels = []
    for number, group in enumerate(groups):
        height_in = sum(strip.height_in for strip in group) / size + HEADING_IN + MARGIN_IN / 2
        panel = new_panel(f"{heading}, continued" if number else heading, height_in, size)
        y = panel.paper.height_in - HEADING_IN * size
        for strip in group:
            panel.paper.paste(strip, MARGIN_IN * size, y := y - strip.height_in)
        panels.append(panel)
    return panels


def _paragraph(words: str, size: float, number: str = "", color: str = "black") -> Paper:
    room_in, size_pt = (COLUMN_IN - 2 * MARGIN_IN) * size, TEXT_PT * size
    indent_in = 0.2 * size if number else 0
    lines = wrapped(shortened(words, _MOST_LETTERS), room_in - indent_in, size_pt)
    height_in = len(lines) * LINE_SPACING * size_pt / PT_PER_IN
    strip = Paper(room_in, height_in + _ROW_GAP_IN * size)
    strip.write(0, height_in, number, size_pt)
    strip.write(indent_in, height_in, "\n".join(lines), size_pt, color=color)
    return strip


def notes_panels(heading: str, notes: Sequence[str], size: float) -> list[Panel]:
    """Return numbered notes, or nothing if there are none."""
    strips = [
        _paragraph(note, size, f"{n}." if notes[1:] else "") for n, note in enumerate(notes, 1)
    ]
    return _stacked(heading, strips, size) if notes else []


def _cell_words(value: object, digits: int | None) -> str:
    cell = value if isinstance(value, Marked) else Marked(value)
    words = written(cell.value, digits if cell.digits is None else cell.digits)
    return shortened(words, _MOST_LETTERS // 2) + (" \N{BLACK UP-POINTING TRIANGLE}" * cell.alarm)


def _column_widths(
    table: Table, rows: list[list[str]], room_in: float, size_pt: float
) -> tuple[list[float], float]:
    """Give figures the room that they need, and words the rest. Shrink the type if need be."""
    least, most = [], []
    for number, (name, digits) in enumerate(table.columns):
        cells = [row[number] for row in rows]
        named_in = max((width_in(word, size_pt, "bold") for word in name.split()), default=0)
        whole_in = max(named_in, *(width_in(cell, size_pt) for cell in cells))
        words_in = [width_in(word[:14], size_pt) for cell in cells for word in cell.split()]
        least.append(max(named_in, *words_in, 0) if digits is None else whole_in)
        most.append(whole_in)
    if sum(least) > room_in:
        shrink = room_in / sum(least)
        return [width * shrink for width in least], size_pt * shrink * 0.99
    # Short columns of words are kept on one line first.
    widths, spare_in = list(least), room_in - sum(least)
    order = sorted(range(len(least)), key=lambda n: most[n] - least[n])
    for left, number in zip(range(len(order), 0, -1), order, strict=True):
        more_in = min(most[number] - least[number], spare_in / left)
        widths[number] += more_in
        spare_in -= more_in
    return [width + spare_in / len(widths) for width in widths], size_pt * 0.99


def table_panels(table: Table, size: float) -> list[Panel]:
    """Return a table, or nothing if it has no rows."""
    if not table.rows:
        return []
    names, digits = zip(*table.columns, strict=True)
    rows = [[_cell_words(*pair) for pair in zip(row, digits, strict=True)] for row in table.rows]
    room_in, gap_in = (COLUMN_IN - 2 * MARGIN_IN) * size, _CELL_GAP_IN * size
    widths, size_pt = _column_widths(table, rows, room_in - gap_in * len(names[1:]), TEXT_PT * size)

    def strip_of(cells: Sequence[str], weight: str) -> Paper:
        lines = [wrapped(c, w, size_pt, weight) for c, w in zip(cells, widths, strict=True)]
        text_in = max(map(len, lines)) * LINE_SPACING * size_pt / PT_PER_IN
        strip, x = Paper(room_in, text_in + _ROW_GAP_IN * size), 0.0
        for own, width, decimals in zip(lines, widths, digits, strict=True):
            at, ha = (x, "left") if decimals is None else (x + width, "right")
            strip.write(at, text_in + 0.01 * size, "\n".join(own), size_pt, ha=ha, weight=weight)
            x += width + gap_in
        strip.line((0, 0), (room_in, 0), edgecolor="0.6", linewidth=0.3)
        return strip

    header = [strip_of(names, "bold")] if any(names) else []
    strips = [*header, *(strip_of(row, "normal") for row in rows)]
    strips += [_paragraph(table.note, size, color="0.25")] if table.note else []
    return _stacked(table.title, strips, size, len(header))


Placed = tuple[Panel, int, float]


def packed(panels: list[Panel], columns: int, height_in: float) -> tuple[list[Placed], list[Panel]]:
    """Place panels, each with its column and its depth below the top. Return the rest too."""
    used_in, placed, rest = [0.0] * columns, list[Placed](), list[Panel]()
    for panel in panels:
        starts = range(columns - panel.columns + 1)
        tops_in = {first: max(used_in[first : first + panel.columns]) for first in starts}
        first = min(tops_in, key=lambda n: round(tops_in[n], 2), default=None)
        if first is None or tops_in[first] + panel.paper.height_in > height_in:
            rest.append(panel)
            continue
        placed.append((panel, first, tops_in[first]))
        used_in[first : first + panel.columns] = [
            tops_in[first] + panel.paper.height_in
        ] * panel.columns
    return placed, rest
