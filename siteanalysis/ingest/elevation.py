"""DEMs and proposed surfaces: tiles in, the part that is needed out, in ground feet."""

import copy
import math
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio.enums import MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from siteanalysis.errors import InputError
from siteanalysis.ingest.crs import System, is_dane_county, located, parse_crs
from siteanalysis.ingest.inputs import record_raster
from siteanalysis.ingest.text import require_file
from siteanalysis.model.grid import Array, Box, Geometry, Grid, box_of, corners, interpolate, padded
from siteanalysis.model.notes import Notes
from siteanalysis.model.study import HeightLayer, height_unit
from siteanalysis.model.units import FT_PER_M

MOST_CELLS = 120_000_000
_SUFFIXES = (".tif", ".tiff")
_DANE_COUNTY_HEIGHTS = {"m": (200, 530), "ft": (660, 1730)}
_UNIT_WORDS = {"m": "metres", "ft": "feet"}
# No ground lies outside this range in either unit, so such a value is undeclared nodata.
_EARTHLY_HEIGHTS = (-990, 30_000)
_SEA_CLIFF = 30
_WARP_ROWS = 256
_WARP_STEP = 16


@dataclass(frozen=True)
class Tile:
    """One raster file. `cells` places its cells in its own system and holds no values."""

    path: Path
    system: System
    cells: Grid
    size: tuple[int, int]
    place: Geometry
    declared_unit: str | None
    is_invented: bool

    def offset_on(self, other: "Tile") -> Array | None:
        """Return this tile's first column and row on another's cells, if the two line up."""
        if self.system != other.system:
            return None
        ends = other.cells.to_cells(self.cells.to_feet(np.array([(0, 0), self.size])))
        start = np.round(ends[0])
        return start.astype(int) if np.allclose(ends, [start, start + self.size], 0, 0.02) else None

    def axes_ft(self, frame: System, xy_ft: Array) -> Array:
        """Return the ground vectors of one column and one row, at a point."""
        at = self.cells.to_cells(frame.convert(xy_ft[None], self.system))
        steps = at + np.array([(0.5, 0), (0, 0.5), (-0.5, 0), (0, -0.5)])
        around = self.system.convert(self.cells.to_feet(steps), frame)
        return np.asarray(around[:2] - around[2:])


def _tile_paths(layer: HeightLayer, role: str) -> list[Path]:
    path = layer.path
    if path.is_dir():
        found = [file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES]
    elif not path.exists() and (wild := re.search(r"[^/]*[*?].*", path.as_posix())):
        found = list(
            Path(path.as_posix()[: wild.start()]).glob(re.sub(r"\*{2,}(?!/)", "*", wild[0]))
        )
    else:
        require_file(path, role)
        found = [path]
    if not found:
        raise InputError(f"{path}: no GeoTIFF (.tif) is there, and {role} needs at least one.")
    return sorted(found)


def _open_tile(path: Path, stated_crs: str | None) -> Tile:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
            rasterio.open(path.resolve(), driver="GTiff") as raster,
        ):
            a, b, x, d, e, y = tuple(raster.transform)[:6]
            size, bands = (raster.width, raster.height), raster.count
            crs = parse_crs(raster.crs and raster.crs.to_wkt(), stated_crs, path)
            own_crs = parse_crs(raster.crs and raster.crs.to_wkt(), None, path)
            units, is_invented = [raster.units[0]], raster.tags().get("source") == "invented"
    except RasterioError:
        raise InputError(f"{path}: this cannot be read as a GeoTIFF. Export it as one.") from None
    if bands > 2:
        raise InputError(f"{path}: it has {bands} bands, like a picture. Give a grid of heights.")
    cells = Grid(np.empty((0, 0)), np.array([x, y]), np.array([(a, d), (b, e)]))
    box = box_of(cells.to_feet(corners((0, 0, *size))))
    system, place = located(path, crs, box)
    for known in filter(None, [crs, own_crs]):
        units += [axis.unit_name for axis in known.axis_info if axis.direction == "up"]
    unit = next((unit for unit in map(height_unit, units) if unit in _UNIT_WORDS), None)
    return Tile(path, system, cells, size, place, unit, is_invented)


class Elevation:
    """The tiles of one surface."""

    def __init__(self, layer: HeightLayer, role: str, notes: Notes) -> None:
        self.layer, self.role, self._notes = layer, role, notes
        self.tiles = [_open_tile(path, layer.crs) for path in _tile_paths(layer, role)]
        self.place: Geometry = shapely.union_all([tile.place for tile in self.tiles])
        self._units: dict[Path, str] = {}

    def within(self, frame: System, box: Box, notes: Notes) -> "Elevation":
        """Return the tiles that a box needs, as a surface that reports to other notes."""
        part, wanted = copy.copy(self), frame.place_of(box)
        part.tiles = [tile for tile in self.tiles if tile.place.intersects(wanted)]
        part.place = shapely.union_all([tile.place for tile in part.tiles])
        part._notes, part._units = notes, {}
        return part

    def fingerprint(self) -> list[object]:
        """Return what changes whenever the heights may have, without reading them."""
        files = [(str(tile.path), tile.path.stat()) for tile in self.tiles]
        return [self.layer, *((name, stat.st_size, stat.st_mtime_ns) for name, stat in files)]

    def extent(self, frame: System) -> Box:
        """Return the box that holds every tile."""
        return box_of(frame.from_lonlat(shapely.get_coordinates(self.place)))

    def cell_ft(self, frame: System, box: Box) -> float:
        """Return the size of the finest cells."""
        centre = corners(box).mean(axis=0)
        return math.sqrt(
            min(abs(np.linalg.det(tile.axes_ft(frame, centre))) for tile in self.tiles)
        )

    def read(self, frame: System, box: Box, most_cells: int | None = None) -> Grid | None:
        """Return the heights over a box in feet, or None if there are none.

        With `most_cells`, cells are merged as needed to keep under that number.
        """
        wanted = frame.place_of(box)
        centre = corners(box).mean(axis=0)
        tiles = [tile for tile in self.tiles if tile.place.intersects(wanted)]
        tiles.sort(key=lambda tile: round(abs(np.linalg.det(tile.axes_ft(frame, centre))), 2))
        mosaics = []
        while tiles:
            group = [tile for tile in tiles if tile.offset_on(tiles[0]) is not None]
            tiles = [tile for tile in tiles if tile.offset_on(group[0]) is None]
            if mosaic := self._mosaic(group, frame, box, most_cells):
                mosaics.append((group[0].system, mosaic))
        if not mosaics:
            return None
        grid = _kept(*mosaics[0], frame) if len(mosaics) == 1 else None
        return grid or _warped(mosaics, frame, box)

    def _mosaic(
        self, tiles: list[Tile], frame: System, box: Box, most_cells: int | None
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
                np.copyto(target, part, where=np.isnan(target))
        if heights is None or np.isnan(np.fmax.reduce(heights, axis=None)):
            return None
        return Grid(heights, first.cells.to_feet(start), first.cells.axes * step)

    def _read_feet(
        self, tile: Tile, window: Window, shape: tuple[int, ...], frame: System
    ) -> Array:
        heights = _read_cells(tile.path, window, shape)
        record_raster(self._notes, self.role, tile.path, heights)
        low, high = (float(bound.reduce(heights, axis=None)) for bound in (np.fmin, np.fmax))
        if tile.path not in self._units and not math.isnan(low):
            self._units[tile.path] = self._unit(tile, low, high, frame)
        if self._units.get(tile.path) == "m":
            heights *= np.float32(FT_PER_M)
        return heights

    def _unit(self, tile: Tile, low: float, high: float, frame: System) -> str:
        span = f"{low:,.0f} to {high:,.0f}"
        ranges = _DANE_COUNTY_HEIGHTS if is_dane_county(frame) else {}
        local = next((u for u, (least, most) in ranges.items() if least < low <= high < most), None)
        unit = self.layer.z_units or tile.declared_unit or local
        if unit is None:
            raise InputError(
                f"{tile.path}: the file does not say whether its heights ({span}) are in feet or "
                f'metres. Give z_units as "ft" or "m": {{ path = "...", z_units = "ft" }} in a '
                "site or study file, or --z-units on the command line."
            )
        if not (self.layer.z_units or tile.declared_unit):
            self._notes.assume(
                f"Heights in {tile.path.name} are {_UNIT_WORDS[unit]}: in Dane County no other "
                "unit fits their range."
            )
        for other, reason in ((tile.declared_unit, "the file says"), (local, "here that means")):
            if other not in (None, unit):
                self._notes.warn(
                    f"Heights in {tile.path.name} ({span}) were read as {_UNIT_WORDS[unit]}, but "
                    f"{reason} {_UNIT_WORDS[other]}. Check z_units: every slope depends on it."
                )
        return unit


def _read_cells(path: Path, window: Window, shape: tuple[int, ...]) -> Array:
    """Return a window's heights in the file's unit, with NaN for nodata, declared or not."""
    options = {"window": window, "out_shape": shape, "resampling": Resampling.average}
    try:
        with (
            rasterio.Env(GDAL_CACHEMAX=16 * 2**20),
            rasterio.open(path.resolve(), driver="GTiff") as raster,
            np.errstate(over="ignore"),
        ):
            heights: Array = raster.read(1, out_dtype="float32", **options)
            if MaskFlags.per_dataset in raster.mask_flag_enums[0]:
                heights[raster.read_masks(1, **options) == 0] = np.nan
            if raster.nodata is not None:
                heights[heights == np.float32(raster.nodata)] = np.nan
            if (raster.scales[0], raster.offsets[0]) != (1, 0):
                heights = heights * np.float32(raster.scales[0]) + np.float32(raster.offsets[0])
    except RasterioError:
        raise InputError(
            f"{path}: the file is damaged or cut short. Copy or download it again."
        ) from None
    low, high = _EARTHLY_HEIGHTS
    if np.fmin.reduce(heights, axis=None) <= 0 or np.fmax.reduce(heights, axis=None) > high:
        heights[(heights < low) | (heights > high)] = np.nan
        # Zeros below a cliff, or with no other ground at all, are a fill value.
        if not ((heights < _SEA_CLIFF) & (heights != 0)).any():
            heights[heights == 0] = np.nan
    return heights


def _kept(system: System, mosaic: Grid, frame: System) -> Grid | None:
    """Place a grid in the frame without resampling, if its cells are square on the ground."""
    rows, cols = mosaic.values.shape
    spots = np.vstack([corners((0, 0, cols, rows)), (cols / 2, rows / 2)])
    feet = system.convert(mosaic.to_feet(spots), frame)
    fit = np.linalg.lstsq(np.column_stack([np.ones(5), spots]), feet, rcond=None)[0]
    grid = Grid(mosaic.values, fit[0], fit[1:])
    stretch = np.linalg.svd(grid.axes, compute_uv=False)
    misplaced_ft = np.abs(grid.to_feet(spots) - feet).max()
    return grid if stretch[0] < 1.001 * stretch[1] and misplaced_ft < grid.cell_ft / 10 else None


def _warped(mosaics: list[tuple[System, Grid]], frame: System, box: Box) -> Grid:
    """Resample bilinearly to square cells as fine as the finest source, which takes precedence."""
    system, finest = mosaics[0]
    middle = np.array(finest.values.shape[::-1]) / 2 + np.array([(0, 0), (1, 0), (0, 1)])
    feet = system.convert(finest.to_feet(middle), frame)
    cell_ft = round(float(np.hypot(*(feet[1:] - feet[0]).T).min()), 2)
    covered = [corners(source.convert_box(grid.bounds, frame)) for source, grid in mosaics]
    area = shapely.box(*box_of(np.vstack(covered))) & shapely.box(*padded(box, 2 * cell_ft))
    west, south, east, north = np.round(np.array(area.bounds) / cell_ft).astype(int)
    heights = np.full((north - south, east - west), np.nan, np.float32)
    grid = Grid(heights, np.array([west, north]) * cell_ft, np.diag([cell_ft, -cell_ft]))
    # Projections bend so slowly that positions can be interpolated between a few exact ones.
    rows, cols = (np.arange(size) for size in heights.shape)
    lattice = np.meshgrid(*(np.arange(0, n.size + _WARP_STEP, _WARP_STEP) for n in (cols, rows)))
    lattice_ft = grid.to_feet(np.stack(lattice, axis=-1) + 0.5)
    for source, mosaic in mosaics:
        exact = mosaic.to_cells(frame.convert(lattice_ft, source))
        across = _between(exact.swapaxes(0, 1), cols).swapaxes(0, 1)
        for band in np.array_split(rows, rows.size // _WARP_ROWS + 1):
            found = interpolate(mosaic.values, _between(across, band))
            heights[band] = np.where(np.isnan(heights[band]), found, heights[band])
    return grid


def _between(lattice: Array, index: Array) -> Array:
    before, share = index // _WARP_STEP, (index % _WARP_STEP / _WARP_STEP)[:, None, None]
    return np.asarray(lattice[before] * (1 - share) + lattice[before + 1] * share)
