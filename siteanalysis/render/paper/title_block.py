"""A sheet's border, and the strip down its right side: legend, notes, seal and titles."""

import shapely

from siteanalysis.core.grid import Box
from siteanalysis.render.paper.canvas import Paper, wrapped
from siteanalysis.render.paper.document import long_date
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import Package, SheetSize

TITLES = ("Existing drainage areas", "Proposed drainage areas", "Site constraints")
# Width and height in inches, and how much larger than on 11 x 17 the lettering is.
_PAPERS = {"letter": (11, 8.5, 0.78), "11x17": (17, 11, 1.0), "24x36": (36, 24, 1.55)}
_MARGIN_IN, _STRIP_IN = 0.45, 3.0
# A Wisconsin engineer's seal is up to 2 inches across.
_SEAL_IN = 2.0


def new_sheet(sheet: SheetSize) -> tuple[Paper, Box, float]:
    """Return a page, the box for its map, and the size of its lettering."""
    width, height, size = _PAPERS[sheet]
    box = (_MARGIN_IN, _MARGIN_IN, width - _MARGIN_IN - _STRIP_IN * size, height - _MARGIN_IN)
    return Paper(width, height), box, size


def draw_title_block(key: Key, package: Package, number: int, notes: list[str], box: Box) -> None:
    """Fill the strip beside the map: from the top down, and from the bottom up."""
    paper, size, result = key.plan.paper, key.plan.size, package.result
    left, right, top, bottom = box[2], box[2] + _STRIP_IN * size, box[3], box[1]
    x, room = left + 0.13 * size, (_STRIP_IN - 0.26) * size

    def rule(y: float) -> None:
        paper.draw(shapely.LineString([(left, y), (right, y)]), linewidth=0.8)

    def cell(y: float, *texts: tuple[str, float, str]) -> float:
        """Write paragraphs in a cell whose bottom is at a height, and return its top."""
        lines = [
            (line, size_pt * size, weight)
            for words, size_pt, weight in texts
            for line in filter(None, wrapped(words, room, size_pt * size, weight)[:3])
        ]
        at = y = y + 0.07 * size + sum(size_pt for _, size_pt, _ in lines) / 72 * 1.25
        for line, size_pt, weight in lines:
            paper.write(
                x, at := at - size_pt / 72 * 1.25, line, size_pt, va="bottom", weight=weight
            )
        rule(y + 0.06 * size)
        return y + 0.06 * size

    y = cell(
        bottom,
        (
            f"Sheet {number + 1} of {len(TITLES)}  \N{MIDDLE DOT}  {long_date(package.day)}",
            8,
            "normal",
        ),
    )
    y = cell(y, (TITLES[number], 12, "bold"))
    parcels = f"Parcel {', '.join(result.parcel_ids)}" if result.parcel_ids else ""
    flag = "Invented data, for demonstration only" if result.invented_data else ""
    y = cell(y, (result.name, 10, "bold"), (parcels, 7, "normal"), (flag, 7, "bold"))
    rule(y := y + max(_SEAL_IN + 0.1, 1.5 * size))
    paper.write(x, y - 0.05 * size, "Seal", 6.5 * size, color="0.45")
    datum = package.vertical_datum or "not stated by the DEM"
    y = cell(
        y,
        (f"Coordinates: {result.provenance.crs}", 6.5, "normal"),
        (f"Heights: feet; datum {datum}", 6.5, "normal"),
    )
    key.plan.compass(x, y + 0.32 * size, int((_STRIP_IN - 0.95) * size))
    ratio = f"Scale 1\" = {key.plan.scale_ft:,}'"
    paper.write(x + 0.65 * size, y + 0.32 * size + 0.07, ratio, 7.5 * size, va="bottom")
    rule(y := y + 0.66 * size)
    lines = [line for note in notes for line in wrapped(note, room, 6.5 * size)[:4]]
    if lines:
        paper.write(x, y + 0.07 * size, "\n".join(lines), 6.5 * size, va="bottom")
        rule(y := y + (0.14 + len(lines) * 6.5 / 72 * 1.3) * size)
    paper.write(x, top - 0.1 * size, "Legend", 9 * size, weight="bold")
    pitch = min(0.2 * size, (top - 0.36 * size - y) / max(len(key.shown), 1))
    for row, words in enumerate(reversed(key.shown)):
        key.swatch(words, x, top - 0.3 * size - (row + 0.5) * pitch)
    paper.draw(shapely.box(box[0], bottom, right, top), linewidth=1.5, joinstyle="miter")
    paper.draw(shapely.LineString([(left, bottom), (left, top)]), linewidth=1.5)
