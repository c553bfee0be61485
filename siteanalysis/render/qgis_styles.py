"""QGIS styles, as the rows of a GeoPackage's layer_styles table."""

from dataclasses import dataclass, field
from typing import Any, Literal

from PIL import ImageColor

from siteanalysis.render.templates import TEMPLATES


@dataclass(frozen=True)
class Style:
    """One way to draw a layer: in one color, or in `colors` by the values of a column."""

    name: str
    kind: Literal["fill", "line", "marker"]
    color: str = "#BBBBBB"
    column: str | None = None
    colors: dict[str, str] = field(default_factory=dict)
    opacity: float = 1.0
    outline: str = "#555555"
    width_mm: float = 0.15
    label: str | None = None


def _rgba(color: str, opacity: float) -> str:
    return ",".join(map(str, (*ImageColor.getrgb(color), round(255 * opacity))))


def style_rows(layer: str, styles: list[Style]) -> list[dict[str, Any]]:
    """Return a layer's styles. QGIS opens it in the first, and offers the rest."""
    template = TEMPLATES.get_template("style.qml")
    return [
        {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": layer,
            "f_geometry_column": "geom",
            "styleName": style.name,
            "styleQML": template.render(style=style, rgba=_rgba),
            "styleSLD": "",
            "useAsDefault": style is styles[0],
            "description": style.name,
            "owner": "",
            "ui": "",
            "update_time": "",
        }
        for style in styles
    ]
