"""DEMs and proposed surfaces: tiles in, the part that is needed out, in ground feet."""

import copy
import math
from pathlib import Path

import numpy as np
import shapely
from rasterio.windows import Window

from siteanalysis.core.doubts import HeightDoubt
from siteanalysis.core.grid import (
    BoolArray,
    Box,
    FloatArray,
    Geometry,
    Grid,
    box_of,
    corners,
    padded,
)
from siteanalysis.core.questions import ask
from siteanalysis.core.units import FT_PER_M
from siteanalysis.errors import InputError
from siteanalysis.io.files.archives import holder
from siteanalysis.io.files.inputs import record_file, record_raster
from siteanalysis.io.formats.masks import UnreadableMaskError
from siteanalysis.io.formats.raster import read_holes
from siteanalysis.io.spatial.crs import UNIT_WORDS, CoordinateSystem, NoSystemError, is_dane_county
from siteanalysis.io.spatial.height_cells import read_heights
from siteanalysis.io.spatial.resampling import on_own_cells, resampled
from siteanalysis.io.spatial.tiles import MOST_CELLS, Tile, is_one_file, open_tiles
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import GradingLayer, HeightLayer

_DANE_COUNTY_HEIGHTS = {"m": (200, 530), "ft": (660, 1730)}
_FT_PER_UNIT = {"m": FT_PER_M, "ft": 1.0}
_UNLIKE_FT = 2
_UNLIKE_REACH_FT = 30


class Elevation:
    """The tiles of one surface. `doubts` are those about the parts that have been read.

    `usual_crs` is the system of a lone file that has none of its own.
    """

    def __init__(
        self,
        layer: HeightLayer,
        role: str,
        log: InputLog,
        near: Geometry | None = None,
        *,
        usual_crs: str | None = None,
    ) -> None:
        try:
            self.tiles = open_tiles(layer, role, near)
        except NoSystemError:
            # Among tiles, it would override the systems that the others do have.
            if layer.crs or not usual_crs or not is_one_file(layer.path, role):
                raise
            layer = layer.model_copy(update={"crs": usual_crs})
            self.tiles = open_tiles(layer, role, near)
        self.layer, self.role, self._log = layer, role, log
        for file in (tile.file for tile in self.tiles):
            if file.bands > 2 or file.dtype == "uint8":
                made_of = f"{file.bands} bands" if file.bands > 2 else "values of one byte"
                raise InputError(
                    f"{file.path}: it has {made_of}, like a picture or a hillshade. Give only "
                    "grids of heights."
                )
        self.place: Geometry = shapely.union_all([tile.place for tile in self.tiles])
        self.units: dict[Path, str] = {}
        self.doubts: list[HeightDoubt] = []

    def doubt(self, doubt: HeightDoubt) -> None:
        """Report that the heights may be wrong. Whatever is measured from them allows for it."""
        if doubt not in self.doubts:
            self.doubts.append(doubt)
        self._log.warn("heights_in_doubt", doubt.reason)

    def within(self, frame: CoordinateSystem, box: Box, log: InputLog) -> "Elevation":
        """Return the tiles that a box needs, as a surface that reports to another log."""
        part, wanted = copy.copy(self), frame.place_of(box)
        part.tiles = [tile for tile in self.tiles if tile.place.intersects(wanted)]
        part.place = shapely.union_all([tile.place for tile in part.tiles])
        part._log, part.units, part.doubts = log, {}, []
        return part

    def fingerprint(self) -> list[object]:
        """Return what changes whenever the heights may have, without reading them."""
        grids = [path for tile in self.tiles for path in (tile.path, *tile.file.sources)]
        masks = [mask for path in grids if (mask := Path(f"{path}.msk")).is_file()]
        files = [(str(path), holder(path).stat()) for path in grids + masks]
        return [
            self.layer,
            [tile.file for tile in self.tiles],
            *((name, stat.st_size, stat.st_mtime_ns) for name, stat in files),
        ]

    def extent(self, frame: CoordinateSystem) -> Box:
        """Return the box that holds every tile."""
        return box_of(frame.from_lonlat(shapely.get_coordinates(self.place)))

    def cell_ft(self, frame: CoordinateSystem, box: Box) -> float:
        """Return the size of the finest cells."""
        center = corners(box).mean(axis=0)
        return math.sqrt(
            min(abs(np.linalg.det(tile.axes_ft(frame, center))) for tile in self.tiles)
        )

    def read(self, frame: CoordinateSystem, box: Box, most_cells: int | None = None) -> Grid | None:
        """Return the heights over a box in feet, or None if there are none.

        With `most_cells`, cells are merged as needed to keep under that number.
        """
        wanted = frame.place_of(box)
        center = corners(box).mean(axis=0)
        tiles = [tile for tile in self.tiles if tile.place.intersects(wanted)]
        tiles.sort(key=lambda tile: round(abs(np.linalg.det(tile.axes_ft(frame, center))), 2))
        mosaics = []
        while tiles:
            group = [tile for tile in tiles if tile.offset_on(tiles[0]) is not None]
            tiles = [tile for tile in tiles if tile.offset_on(group[0]) is None]
            if mosaic := self._mosaic(group, frame, box, most_cells):
                mosaics.append((group[0].system, mosaic))
        if not mosaics:
            return None
        grid = on_own_cells(*mosaics[0], frame) if len(mosaics) == 1 else None
        return grid or resampled(mosaics, frame, box)

    def _mosaic(
        self, tiles: list[Tile], frame: CoordinateSystem, box: Box, most_cells: int | None
    ) -> Grid | None:
        """Join tiles that line up, in their own system."""
        first = tiles[0]
        starts = np.array([tile.offset_on(first) for tile in tiles])
        stops = starts + [tile.size for tile in tiles]
        wanted = first.cells.to_cells(corners(frame.convert_box(box, first.system)))
        start = np.maximum(np.floor(wanted.min(axis=0)) - 1, starts.min(axis=0)).astype(int)
        stop = np.minimum(np.ceil(wanted.max(axis=0)) + 1, stops.max(axis=0)).astype(int)
        count = int(np.prod(np.maximum(stop - start, 0)))
        step = math.ceil(math.sqrt(count / most_cells)) if most_cells and count else 1
        if count / step**2 > MOST_CELLS:
            raise InputError(
                f"{self.layer.path}: the work spans {count:,} cells, over the limit of "
                f"{MOST_CELLS:,}. Remove any stray shape far from the rest, or use a coarser DEM."
            )
        shape = tuple((np.maximum(stop - start, 0) // step)[::-1])
        heights = None
        for tile, tile_start, tile_stop in zip(tiles, starts, stops, strict=True):
            low = -(-(np.maximum(tile_start, start) - start) // step)
            high = (np.minimum(tile_stop, stop) - start) // step
            if (high <= low).any():
                continue
            window = Window(*(start + low * step - tile_start), *((high - low) * step))
            part = self._read_feet(tile, window, tuple((high - low)[::-1]), frame)
            if heights is None:
                heights = part if part.shape == shape else np.full(shape, np.nan, np.float32)
            if heights is not part:
                target = heights[low[1] : high[1], low[0] : high[0]]
                corner = first.cells.to_feet(start + low * step)
                differences = Grid(np.abs(target - part), corner, first.cells.axes * step)
                self._doubt_if_unlike(tile, differences, frame)
                np.copyto(target, part, where=np.isnan(target))
        if heights is None or np.isnan(np.fmax.reduce(heights, axis=None)):
            return None
        return Grid(heights, first.cells.to_feet(start), first.cells.axes * step)

    def _doubt_if_unlike(self, tile: Tile, differences_ft: Grid, frame: CoordinateSystem) -> None:
        unlike = np.flatnonzero(differences_ft.values > _UNLIKE_FT)
        if not unlike.size:
            return
        box = tile.system.convert_box(box_of(differences_ft.centers(unlike)), frame)
        self.doubt(
            HeightDoubt(
                f"{tile.path.name} overlaps another tile of {self.role}, and differs from it by "
                f"over {_UNLIKE_FT} ft. The first by name was used.",
                ask(
                    "overlapping_tiles",
                    "Which of the overlapping tiles is right? Keep only that one.",
                    self.role,
                ),
                error_ft=math.inf,
                within=shapely.box(*padded(box, _UNLIKE_REACH_FT)),
            )
        )

    def _read_feet(
        self, tile: Tile, window: Window, shape: tuple[int, ...], frame: CoordinateSystem
    ) -> FloatArray:
        heights = read_heights(
            self.layer, tile.file, window, shape, self._holes(tile, window, shape)
        )
        record_raster(self._log, self.role, tile.path, heights, is_mosaic=bool(tile.file.sources))
        low, high = (float(bound.reduce(heights, axis=None)) for bound in (np.fmin, np.fmax))
        if math.isnan(low):
            return heights
        if tile.path not in self.units:
            self.units[tile.path] = self._unit(tile, low, high, frame)
            self._report_survey(tile, frame)
        unit = self.units[tile.path]
        # Level ground at a round height is no sign of rounding, unless the file holds only those.
        if (high > low or "int" in tile.file.dtype) and _are_whole(heights):
            self.doubt(
                HeightDoubt(
                    f"The heights in {tile.path.name} are rounded to whole {UNIT_WORDS[unit]}, "
                    "which makes steps of even ground.",
                    ask(
                        "rounded_heights", "Can you supply heights that are not rounded?", self.role
                    ),
                    error_ft=_FT_PER_UNIT[unit] / 2,
                    within=_extent_ft(tile, frame),
                )
            )
        if unit == "m":
            heights *= np.float32(FT_PER_M)
        return heights

    def _report_survey(self, tile: Tile, frame: CoordinateSystem) -> None:
        """Pass on what was assumed, and what is in doubt, in making a grid of a survey."""
        made = tile.file.made
        if made is None:
            return
        for more in self.layer.more_files:
            record_file(self._log, self.role, more.path)
        for remark in made.remarks:
            self._log.assume("survey_method", remark)
        for doubt in made.doubts:
            self.doubt(
                HeightDoubt(
                    doubt.reason,
                    ask(
                        "survey_heights",
                        doubt.question,
                        self.role,
                        how=f"on {self.role}: {doubt.keys}",
                    ),
                    scale=doubt.scale,
                    error_ft=doubt.error * _FT_PER_UNIT[self.units[tile.path]],
                    within=shapely.transform(
                        doubt.within, lambda xy: tile.system.convert(xy, frame)
                    ),
                )
            )

    def _holes(self, tile: Tile, window: Window, shape: tuple[int, ...]) -> BoolArray | None:
        try:
            return read_holes(self.layer, tile.file, window, shape)
        except UnreadableMaskError as mask:
            self.doubt(
                HeightDoubt(
                    f"{mask} marks holes in {self.role}, but is not a GeoTIFF of the same size, "
                    "so was not read.",
                    ask(
                        "unread_mask",
                        f"Can {tile.path.name} be exported again, with its holes as nodata?",
                        self.role,
                    ),
                    error_ft=math.inf,
                )
            )
            return None

    def _unit(self, tile: Tile, low: float, high: float, frame: CoordinateSystem) -> str:
        span = f"{low:,.0f} to {high:,.0f}"
        ranges = _DANE_COUNTY_HEIGHTS if is_dane_county(frame) else {}
        local = next((u for u, (least, most) in ranges.items() if least < low <= high < most), None)
        unit = self.layer.z_units or tile.declared_unit or local
        if unit is None and tile.file.made and tile.file.made.likely_unit in UNIT_WORDS:
            return self._as_drawn(tile, tile.file.made.likely_unit)
        if unit is None:
            raise InputError(
                f"{tile.path}: the file does not say whether its heights ({span}) are in feet or "
                f'meters. Give z_units as "ft" or "m": {{ path = "...", z_units = "ft" }} in a '
                "site or study file, or --z-units on the command line."
            )
        if not (self.layer.z_units or tile.declared_unit):
            self._log.assume(
                "z_units_from_range",
                f"Heights in {tile.path.name} are {UNIT_WORDS[unit]}: in Dane County no other "
                "unit fits their range.",
            )
        for other, reason in ((tile.declared_unit, "the file says"), (local, "here that means")):
            if other not in (None, unit) and not self.layer.z_units_checked:
                self.doubt(
                    HeightDoubt(
                        f"Heights in {tile.path.name} ({span}) were read as {UNIT_WORDS[unit]}, "
                        f"but {reason} {UNIT_WORDS[other]}. Every slope depends on that.",
                        ask(
                            "z_units",
                            f"Are the heights in {tile.path.name} in feet or in meters?",
                            f"{self.role}.z_units",
                            f"{self.role}.z_units_checked",
                            how=f"z_units on {self.role}, with z_units_checked = true "
                            "if it is right as it is",
                        ),
                        scale=_FT_PER_UNIT[other] / _FT_PER_UNIT[unit],
                        within=_extent_ft(tile, frame),
                    )
                )
        return unit

    def _as_drawn(self, tile: Tile, unit: str) -> str:
        """Take a drawing's heights to be in the unit of its coordinates."""
        reason = (
            f"Heights in {tile.path.name} were taken to be in {UNIT_WORDS[unit]}, as its "
            "coordinates are."
        )
        if isinstance(self.layer, GradingLayer):
            # In the other unit it would lie far from the ground, and be refused for that.
            self._log.assume("z_units_as_coordinates", reason)
        else:
            question = ask(
                "z_units",
                f"Are the heights in {tile.path.name} in feet or in meters?",
                f"{self.role}.z_units",
                how=f"z_units on {self.role}",
            )
            scale = FT_PER_M if unit == "ft" else 1 / FT_PER_M
            self.doubt(HeightDoubt(reason, question, scale))
        return unit


def _extent_ft(tile: Tile, frame: CoordinateSystem) -> Geometry:
    return shapely.transform(tile.place, frame.from_lonlat)


def _are_whole(heights: FloatArray) -> bool:
    # A few cells settle it for nearly every grid.
    return not ((heights[::37, ::41] % 1 > 0).any() or (heights % 1 > 0).any())
