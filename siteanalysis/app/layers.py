"""The study's layers for the page's map: pictures by the tile, and shapes by the view."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from siteanalysis.core.geometry import middle, multiline, multipolygon
from siteanalysis.core.grid import Box, Geometry, GeometryArray, box_of, corners, padded
from siteanalysis.render import palette, relief
from siteanalysis.schema.layers import UNKNOWN, SoilUnit
from siteanalysis.schema.scene import Frame
from siteanalysis.workflows.counter.study import OpenStudy

_Json = dict[str, Any]
_TILE_PIXELS = 512
_MOST_SHAPES = 6000
# Past this many feet to a pixel, fine lines and labels are only clutter.
_DETAIL_FT = 3.0
_LAYERS: dict[str, tuple[str, _Json]] = {
    "watersheds": (
        "Cold-water watershed",
        {
            "color": palette.BLUE,
            "weight": 2,
            "dashArray": "8 5",
            "fillColor": palette.SKY,
            "fillOpacity": 0.13,
        },
    ),
    "soils": ("Soil boundary", {"color": "#3F7A4A", "weight": 1.2, "dashArray": "3 5"}),
    "floodplain": ("Floodplain", {"weight": 0, "fillColor": palette.BLUE, "fillOpacity": 0.2}),
    "wetlands": ("Wetland", {"weight": 0, "fillColor": palette.GREEN, "fillOpacity": 0.3}),
    "roads": ("Road", {"color": "#8A8A8A", "weight": 4, "opacity": 0.4}),
    "buildings": ("Building", {"weight": 0, "fillColor": "#8C8C8C", "fillOpacity": 0.7}),
    "parcels": ("Parcel", {"color": "#555555", "weight": 0.9}),
    "channels": ("Ditch or channel", {"color": palette.BLUE, "weight": 1.6, "opacity": 0.85}),
    "streams": ("Mapped stream", {"color": palette.BLUE, "weight": 3}),
    "cold": ("Cold water", {"color": palette.NAVY, "weight": 5}),
}


def geojson(shape: Geometry, frame: Frame) -> _Json:
    """Return a shape in ground feet as GeoJSON, to about a millimeter."""
    degrees = shapely.transform(shape, lambda xy: frame.to_lonlat(xy).round(8))
    return dict(degrees.__geo_interface__)


def feet_per_degree(frame: Frame, degrees: Box) -> dict[str, float]:
    """Return the scale at the middle of a box, for the page to measure by."""
    at, step = np.reshape(degrees, (2, 2)).mean(axis=0), np.eye(2) * 1e-4
    east, north = np.hypot(*(frame.from_lonlat(at + step) - frame.from_lonlat(at - step)).T) / 2e-4
    return {"east": east, "north": north, "latitude": at[1]}


class MapLayers:
    """One study's map."""

    def __init__(self, study: OpenStudy) -> None:
        self._study, self._contrast = study, relief.contrast_of(study.sheets["heights"])
        self._extent = shapely.box(*padded(study.screening.reader.dem_box, 100_000))
        self._degrees = shapely.transform(self._extent, study.frame.to_lonlat)

    def legend(self) -> _Json:
        """Describe the layers that the study has, the lowest first."""
        study, around = self._study, self._study.layers.whole
        tiled = {"tileSize": _TILE_PIXELS, "zoomOffset": -1}
        aerial: _Json = {
            "maxNativeZoom": palette.AERIAL_TOP_ZOOM,
            "attribution": palette.AERIAL_CREDIT,
        }
        photo = ("Aerial photo (online)", palette.AERIAL_TILES, "#6B7F5E", 1, aerial)
        pictures: list[tuple[str, str, str, float, _Json]] = [
            ("Hillshade", "/page/relief/{z}/{x}/{y}", "#BDBDB8", 1, tiled),
            *([] if study.settings.invented_data else [photo]),
            (
                f"Slope over {study.limits.steep_pct:g}%",
                "/page/steep/{z}/{x}/{y}",
                palette.ORANGE,
                0.4,
                tiled,
            ),
        ]
        lacks = {"watersheds": not study.watersheds, "cold": not around.cold_reaches} | {
            name: not getattr(around, name) for name in _LAYERS if hasattr(around, name)
        }
        return {
            "pictures": [
                {
                    "words": words,
                    "url": url,
                    "shown": url.startswith("/"),
                    "style": {"fillColor": color, "fillOpacity": opacity},
                    "options": options
                    | {"opacity": opacity, "pane": "steep" if "steep" in url else "tilePane"},
                }
                for words, url, color, opacity, options in pictures
            ],
            "layers": [
                {"name": name, "words": words, "style": style, "shown": True}
                for name, (words, style) in _LAYERS.items()
                if not lacks.get(name)
            ],
        }

    def is_near(self, degrees: Geometry) -> bool:
        """Tell whether a shape is near enough to the study for its frame of feet to hold."""
        return bool(self._degrees.intersects(degrees))

    def _in_feet(self, degrees: Box) -> Box | None:
        near = self._degrees & shapely.box(*degrees)
        return box_of(self._study.frame.from_lonlat(corners(near.bounds))) if near.area else None

    def tile(self, name: str, zoom: int, column: int, row: int) -> bytes:
        """Return one Web Mercator tile of the "relief" or the "steep" ground."""
        study = self._study
        west, east = (360 * (column + step) / 2**zoom - 180 for step in (0, 1))
        north, south = (
            math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * (row + step) / 2**zoom))))
            for step in (0, 1)
        )
        degrees, grid = (west, south, east, north), None
        if box := self._in_feet(degrees):
            pixel_ft = (box[2] - box[0]) / _TILE_PIXELS
            grid = study.steep(box) if name == "steep" else study.heights(box, pixel_ft)
        if grid is None or min(grid.values.shape) < 2 or not grid.values.any():
            return relief.clear_picture()
        canvas = relief.Canvas(degrees, (_TILE_PIXELS, _TILE_PIXELS), study.frame)
        if name == "steep":
            return relief.marked(grid, canvas, palette.ORANGE)
        return relief.hillshade(grid, canvas, self._contrast)

    def view(self, degrees: Box, pixels: int) -> dict[str, list[_Json]]:
        """Return each layer's shapes in and around a view that is so many pixels wide."""
        study, seen = self._study, self._in_feet(degrees)
        if seen is None:
            return {}
        pixel_ft, box = (seen[2] - seen[0]) / pixels, padded(seen, (seen[2] - seen[0]) / 3)
        near, wanted, is_close = study.layers.within(box), shapely.box(*box), pixel_ft < _DETAIL_FT

        def piece(
            shapes: Sequence[Geometry] | GeometryArray, is_exact: bool = False
        ) -> list[_Json]:
            if not 0 < len(shapes) <= _MOST_SHAPES:
                return []
            cut = shapely.simplify(
                shapely.clip_by_rect(shapes, *box), 0 if is_exact else pixel_ft / 2
            )
            joined = [multiline(cut), multipolygon(cut)]
            return [{"shape": geojson(each, study.frame)} for each in joined if each]

        def soil(unit: SoilUnit) -> list[_Json]:
            shape = piece([unit.geometry])
            shown = shapely.make_valid(unit.geometry) & shapely.box(*padded(seen, -40 * pixel_ft))
            if shape and is_close and shown.area > (90 * pixel_ft) ** 2:
                at = shapely.get_coordinates(middle(shown.simplify(5 * pixel_ft)))
                words = "No soil group" if unit.group == UNKNOWN else f"Soil {unit.group}"
                shape[0] |= {"label": words, "at": study.frame.to_lonlat(at)[0].tolist()}
            return shape

        soils = near.soils or []
        return {
            "watersheds": piece(study.watersheds),
            "soils": [p for unit in soils if len(soils) < _MOST_SHAPES / 10 for p in soil(unit)],
            # The drawing snaps to these.
            "parcels": piece([parcel.geometry for parcel in near.parcels], is_exact=is_close),
            "channels": piece(study.channels.geometries[study.channels.query(wanted)])
            if is_close
            else [],
            "streams": piece([line.geometry for line in near.streams or []]),
            "cold": piece([reach.geometry for reach in near.cold_reaches or []]),
            **{
                name: piece(shapely.get_parts(getattr(near, name)))
                for name in ("floodplain", "wetlands", "roads", "buildings")
            },
        }
