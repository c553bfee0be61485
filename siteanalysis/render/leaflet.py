"""A folium map that is one file, needs no network, and shows users' text as text."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Literal

import folium
import numpy as np
import shapely

from siteanalysis.core.geometry import middle, multiline, multipolygon, parts
from siteanalysis.core.grid import Box, Coordinates, FloatArray, Geometry
from siteanalysis.errors import printable
from siteanalysis.render.relief import Canvas
from siteanalysis.render.templates import TEMPLATES
from siteanalysis.schema.scene import Frame

# Of more pieces than this, those too small to see are left out.
_CROWD = 50
# A watershed's name in a box, or bare words on other ground.
AreaLabel = Literal["area", "ground"]


def as_text(words: str) -> str:
    """Encode words so that none is read as HTML, JavaScript or one of folium's templates."""
    return re.sub(r"[^\w ,.:()+/-]", lambda match: f"&#{ord(match[0])};", printable(words))


def _as_json(data: Any) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _numbered(page: str, names: list[str]) -> str:
    """Replace the random part of folium's names, so that the same map gives the same page."""
    numbers = {name: f"_{number}" for number, name in enumerate(names)}
    return re.sub(r"_[0-9a-f]{32}", lambda match: numbers.get(match[0], match[0]), page)


def _random_names(element: dict[str, Any]) -> list[str]:
    """Return the IDs in what an element's `to_dict` gives."""
    below = [name for child in element["children"].values() for name in _random_names(child)]
    return [f"_{element['id']}", *below]


class _Verbatim(folium.Element):
    """Text for the page that folium does not run through Jinja."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def render(self, **_: Any) -> str:
        return self._text


def _asset(package: str, path: str) -> str:
    text = files(package).joinpath(path).read_text(encoding="utf-8")
    return re.sub(r"//# sourceMappingURL=.*", "", text)


@dataclass
class Row:
    """One layer with its line in the legend. `keys` are (style, words) of its swatches.

    A layer with `themes` is shown, and listed, only while the switch is at one of them.
    """

    label: str
    style: dict[str, Any]
    group: folium.FeatureGroup
    shown: bool
    themes: list[str]
    keys: list[tuple[dict[str, Any], str]] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    is_empty: bool = True


@dataclass(frozen=True)
class _Picture:
    row: Row
    webp: Future[bytes]
    canvas: Canvas
    opacity: float
    z_index: int

    def overlay(self) -> folium.raster_layers.ImageOverlay:
        west, south, east, north = self.canvas.degrees
        return folium.raster_layers.ImageOverlay(
            "data:image/webp;base64," + base64.b64encode(self.webp.result()).decode(),
            [[south, west], [north, east]],
            opacity=self.opacity,
            pixelated=False,
            pane="tilePane",
            z_index=self.z_index,
        )


class LeafletMap:
    """Layers are drawn in the order added; the legend lists the last one first."""

    def __init__(self, frame: Frame, center_ft: FloatArray, tolerance_ft: float) -> None:
        # Shapes go in as whole ten-millionths of a degree from here, which halves the page.
        self._center = frame.to_lonlat(center_ft[None])[0]
        self._frame, self._tolerance_ft = frame, tolerance_ft
        self._rows: list[Row] = []
        # Only one, since rasterio's way of hiding its warnings is not safe across threads.
        self._painter, self._pictures = ThreadPoolExecutor(1), list[_Picture]()
        self._scripts, self._calls = ["labels.js", "map.js"], ""
        self._switch: tuple[str, dict[str, str], str] | None = None
        self._map = folium.Map(
            tiles=None, zoom_snap=0.25, font_size="14px", attribution_control=False
        )
        self._map.default_js, self._map.default_css = [], []

    def row(
        self, label: str, *, shown: bool = True, themes: Sequence[str] = (), **style: Any
    ) -> Row:
        """Start a layer whose shapes share a Leaflet path style."""
        self._rows.append(
            Row(
                label=label,
                style=style,
                group=folium.FeatureGroup(show=shown),
                shown=shown,
                themes=list(themes),
            )
        )
        return self._rows[-1]

    def switch(self, title: str, choices: dict[str, str], chosen: str) -> None:
        """Offer a choice among the rows' themes, each by its words."""
        self._switch = title, choices, chosen

    def _whole(self, xy: FloatArray) -> Coordinates:
        return np.asarray(np.round((self._frame.to_lonlat(xy) - self._center) * 1e7))

    def _lat_lon(self, point: Geometry) -> list[float]:
        return list(
            self._frame.to_lonlat(shapely.get_coordinates(point))[0, ::-1].round(7).tolist()
        )

    def shape(self, row: Row, shape: Geometry | None, tip: str | None = None, **style: Any) -> None:
        """Draw a simplified copy of a shape."""
        if shape is None:
            return
        style = (
            {"fill": "fillColor" in row.style | style, "interactive": bool(tip)} | row.style | style
        )
        for dimension, join in ((2, multipolygon), (1, multiline)):
            pieces = parts(shape, dimension)
            if len(pieces) > _CROWD:
                pieces = [piece for piece in pieces if piece.length > 5 * self._tolerance_ft]
            # Lines may cross as they are thinned, and it takes five times as long to prevent that.
            drawn = join(pieces).simplify(self._tolerance_ft, preserve_topology=dimension == 2)
            if drawn.is_empty:
                continue
            whole = shapely.transform(drawn, self._whole)
            own = style | {"fill": style["fill"] and dimension == 2}
            rest = _as_json([own, tip and printable(tip)])
            row.shapes.append(f"[{shapely.to_geojson(whole).replace('.0', '')},{rest[1:]}")
            row.is_empty = False

    def image(
        self, row: Row, paint: Callable[[], bytes], canvas: Canvas, opacity: float = 1
    ) -> None:
        """Lay a picture under all of the shapes. Another thread paints it while they are drawn."""
        webp = self._painter.submit(paint)
        self._pictures.append(_Picture(row, webp, canvas, opacity, len(self._rows)))
        row.is_empty = False

    def tiles(self, row: Row, url: str, credit: str, top_zoom: int) -> None:
        """Offer a basemap, which is fetched only when its box is ticked."""
        options: dict[str, Any] = {
            "max_native_zoom": top_zoom,
            "max_zoom": 23,
            "z_index": len(self._rows),
        }
        row.group.add_child(folium.TileLayer(url, attr=credit, **options))
        row.is_empty = False

    def label(self, row: Row, point: Geometry, kind: str, *lines: str) -> None:
        """Write on the map. Where labels collide, the later one stays."""
        self._pin(row, point, f'<div class="label {kind}">{"<br>".join(map(as_text, lines))}</div>')

    def label_area(self, row: Row, area: Geometry, kind: str, brief: str, *lines: str) -> None:
        """Write on an area. Where the lines would hide it, it is `brief` until it is pointed at."""
        self._pin(
            row,
            middle(area),
            f'<div class="label area {kind}" data-sqft="{area.area:.0f}">'
            f'<span class="whole">{"<br>".join(map(as_text, lines))}</span>'
            f'<span class="brief">{as_text(brief)}</span></div>',
        )

    def _pin(self, row: Row, point: Geometry, html: str) -> None:
        icon = folium.DivIcon(html, (0, 0), class_name="pin")
        row.group.add_child(folium.Marker(self._lat_lon(point), icon=icon, keyboard=False))
        row.is_empty = False

    def name_line(
        self, row: Row, line: Geometry, kind: Literal["street", "stream"], name: str
    ) -> None:
        """Write a name along a line, wherever the reader's view has room for it."""
        pieces = parts(line.simplify(2 * self._tolerance_ft, preserve_topology=False), 1)
        self._name(row, kind, [name], [shapely.get_coordinates(piece) for piece in pieces])

    def name_area(self, row: Row, spots: FloatArray, kind: AreaLabel, *lines: str) -> None:
        """Write at the first of some spots that is in the reader's view, and free."""
        self._name(row, kind, lines, [spots])

    def _name(self, row: Row, kind: str, lines: Sequence[str], places: list[FloatArray]) -> None:
        if places:
            whole = [self._whole(xy).astype(int).tolist() for xy in places]
            row.names.append(_as_json([kind, "\n".join(map(printable, lines)), whole]))
            row.is_empty = False

    def run(self, scripts: Sequence[str], function: str, data: Any) -> None:
        """Call a function of some of the templates with some data, once the map is drawn."""
        self._scripts += scripts
        self._calls += f"{function}({_as_json(data)});"

    def html(self, title: str, panel: str, focus: Box) -> str:
        """Return the page."""
        rows = [row for row in self._rows if not row.is_empty]
        legend = TEMPLATES.get_template("legend.html").render(rows=rows[::-1], switch=self._switch)
        self._painter.shutdown()
        for picture in self._pictures:
            picture.row.group.add_child(picture.overlay())
        for row in rows:
            row.group.add_to(self._map)
        page = folium.Figure()
        page.add_child(self._map)
        styles = _asset("xstatic.pkg.leaflet", "data/leaflet.css") + _asset(
            __package__, "templates/map.css"
        )
        head = (
            f"<title>{as_text(title)}</title><link rel='icon' href='data:,'>"
            f"<style>{styles}</style>"
            f"<script>{_asset('xstatic.pkg.leaflet', 'data/leaflet.js')}</script>"
        )
        corners = [self._lat_lon(shapely.Point(focus[:2])), self._lat_lon(shapely.Point(focus[2:]))]
        layers = ", ".join(
            f"[{row.group.get_name()}, [{','.join(row.shapes)}], [{','.join(row.names)}]]"
            for row in rows
        )
        script = "".join(_asset(__package__, f"templates/{name}") for name in self._scripts)
        start = f"startMap({self._map.get_name()}, [{layers}], {self._center.tolist()}, {corners})"
        page.header.add_child(_Verbatim(head))
        page.html.add_child(_Verbatim(f"{panel}{legend}<script>{script}</script>"))
        started = f"addEventListener('DOMContentLoaded', () => {{{start};{self._calls}}});"
        page.script.add_child(_Verbatim(started))
        return _numbered(str(page.render()), _random_names(self._map.to_dict()))
