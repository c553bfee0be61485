"""One layer of the exports, and its plain styles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render.qgis_styles import Style

Rows = list[tuple[Geometry | None, dict[str, Any]]]


@dataclass(frozen=True)
class Export:
    """Its names in the two files, its style, its rows, and its symbols on the sheets."""

    name: str
    cad_name: str
    style: Style
    rows: Rows
    symbols: tuple[str, ...] = ()


def fill(color: str, opacity: float, **more: Any) -> Style:
    """Return the style of some areas."""
    return Style("Default", "fill", color, opacity=opacity, outline=color, **more)


def line(color: str, width_mm: float, label: str | None = None) -> Style:
    """Return the style of some lines."""
    return Style("Default", "line", color, width_mm=width_mm, label=label)


def area_rows(shape: Geometry | None) -> Rows:
    """Return a row for each area of a shape."""
    return [(area, {"area_sqft": round(area.area)}) for area in parts(shape, 2)] if shape else []


def line_rows(shapes: Sequence[Geometry | None], within: Geometry) -> Rows:
    """Return a row for each line that is within an area."""
    pieces = (piece for shape in shapes if shape for piece in parts(shape & within, 1))
    return [(piece, {"length_ft": round(piece.length, 1)}) for piece in pieces]
