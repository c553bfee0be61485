"""A sheet's border, and the strip down its right side: legend, notes, scale, seal and titles."""

from dataclasses import dataclass

import shapely

from siteanalysis.core.grid import Box
from siteanalysis.render.paper.canvas import LINE_SPACING, PT_PER_IN, Paper, shortened, wrapped
from siteanalysis.render.paper.document import BLANK, INVENTED, long_date
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import Package

_MARGIN_IN, _STRIP_IN = 0.45, 2.68
# A Wisconsin engineer's seal is up to 2 inches across.
_SEAL_IN = 2.05


@dataclass(frozen=True)
class Stock:
    """A size of paper, and how much larger than on 11 x 17 its lettering and its details are."""

    width_in: float
    height_in: float
    size: float
    detail_size: float

    @property
    def box(self) -> Box:
        """The part that is left of the strip."""
        right = self.width_in - _MARGIN_IN - _STRIP_IN * self.size
        return _MARGIN_IN, _MARGIN_IN, right, self.height_in - _MARGIN_IN


STOCKS = {
    "letter": Stock(11, 8.5, 0.78, 0.78),
    "11x17": Stock(17, 11, 1, 1),
    "24x36": Stock(36, 24, 1.5, 1.85),
}


def draw_title_block(
    paper: Paper, package: Package, title: str, number: str, key: Key | None, notes: list[str]
) -> None:
    """Fill the strip from the bottom up. The legend has what is left, from the top down."""
    stock, result, project = STOCKS[package.sheet], package.result, package.facts.project
    (edge, bottom, left, top), size = stock.box, stock.size
    right, x, room = left + _STRIP_IN * size, left + 0.11 * size, (_STRIP_IN - 0.22) * size

    def rule(y: float) -> float:
        paper.line((left, y), (right, y), linewidth=0.8)
        return y

    def cell(y: float, *texts: tuple[str, float, str]) -> float:
        """Write paragraphs in a cell whose bottom is at a height, and return its top."""
        lines = [
            (line, size_pt * size, weight)
            for words, size_pt, weight in texts
            for line in filter(None, wrapped(words, room, size_pt * size, weight))
        ]
        at = y = y + 0.05 * size + sum(line[1] for line in lines) / PT_PER_IN * LINE_SPACING
        for line, size_pt, weight in lines:
            at -= size_pt / PT_PER_IN * LINE_SPACING
            paper.write(x, at, line, size_pt, va="bottom", weight=weight)
        return rule(y + 0.04 * size)

    y = cell(bottom, (f"{number}  \N{MIDDLE DOT}  {long_date(package.day)}", 8, "normal"))
    y = cell(y, (title, 11, "bold"))
    parcels = f"Parcel {', '.join(result.parcel_ids)}" if result.parcel_ids else ""
    people = {"Owner": project.owner, "By": project.preparer, "Project no.": project.number}
    y = cell(
        y,
        (shortened(result.name, 80), 9.5, "bold"),
        (shortened(parcels, 80), 6.5, "normal"),
        *((f"{k}: {shortened(words or BLANK, 70)}", 6.5, "normal") for k, words in people.items()),
        (INVENTED if result.invented_data else "", 6.5, "bold"),
    )
    y = rule(y + max(_SEAL_IN, 1.5 * size))
    paper.write(x, y - 0.05 * size, "Designer's signature and seal", 6.5 * size, color="0.4")
    y = cell(
        y,
        (shortened(f"Measured in {result.provenance.crs}", 120), 6.5, "normal"),
        (
            f"Heights in feet. Datum: {shortened(package.vertical_datum or BLANK, 40)}",
            6.5,
            "normal",
        ),
    )
    if key:
        key.plan.compass(x, y + 0.3 * size, int((_STRIP_IN - 1.05) * size))
        scale = f"Scale 1\" = {key.plan.scale_ft:,}'"
        paper.write(x + 0.65 * size, y + 0.3 * size + 0.07, scale, 7.5 * size, va="bottom")
        y = rule(y + 0.64 * size)
    if notes:
        y = cell(y, *((note, 6.5, "normal") for note in notes))
    if key:
        paper.write(x, top - 0.1 * size, "Legend", 8.5 * size, weight="bold")
        pitch = min(0.19 * size, (top - 0.33 * size - y) / max(len(key.shown), 1))
        for row, words in enumerate(reversed(key.shown)):
            key.swatch(words, x, top - 0.28 * size - (row + 0.5) * pitch)
    paper.draw(shapely.box(edge, bottom, right, top), linewidth=1.5, joinstyle="miter")
    paper.line((left, bottom), (left, top), linewidth=1.5)
