"""DEMs from The National Map: only the needed windows of its tiles are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.features
import shapely
from pyproj import CRS
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader, MemoryFile
from rasterio.transform import Affine
from rasterio.windows import Window

from siteanalysis.core.geometry import multipolygon
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.io.spatial.crs import CoordinateSystem, horizontal
from siteanalysis.sources.remote_file import RemoteFile
from siteanalysis.sources.web import Download, Reply, ServiceError, as_json, unexpected
from siteanalysis.storage.geotiff import COMPRESSED, geotiff_bytes

WINDOW_CELLS = 2048
_LISTED_AT_ONCE = 100
_NO_DATA = -999_999.0
_DEGREES = CoordinateSystem(CRS(4326))
# Tiles meet to within rounding, so a gap thinner than this (about a foot) is none.
_SEAM_DEGREES = 3e-6
_EDGE_CELLS = 100
# Surveys have small voids, often in the same places, so a stand-in may lack this much.
_MOST_BARE_SHARE = 0.01
_MOST_PROBED = 4


def _products(download: Download) -> list[dict[str, Any]]:
    """Return the tiles that are listed for the area, the newest first."""

    def read(reply: Reply) -> dict[str, Any]:
        answer = as_json(reply)
        if not (isinstance(answer.get("total"), int) and isinstance(answer.get("items"), list)):
            raise unexpected(reply, "a list of products")
        if len(items) < answer["total"] and not answer["items"]:
            raise ServiceError(
                f"it counts {answer['total']} tiles, but lists {len(items)}", is_passing=True
            )
        return answer

    items: list[dict[str, Any]] = []
    query = {
        "datasets": download.service.dataset,
        "bbox": ",".join(f"{n:.6f}" for n in download.bounds),
        "prodFormats": "GeoTIFF",
        "max": _LISTED_AT_ONCE,
    }
    while True:
        page = download.web.ask(download.service.url, read, params=query | {"offset": len(items)})
        items += page["items"]
        if len(items) >= page["total"]:
            break
    if not items:
        raise ServiceError(f"it lists no tile of '{download.service.dataset}' there")
    return sorted(
        items,
        key=lambda item: (item.get("publicationDate") or "", item["downloadURL"]),
        reverse=True,
    )


@contextmanager
def _opened(download: Download, url: str) -> Iterator[tuple[DatasetReader, RemoteFile]]:
    remote = RemoteFile(download.web, url)
    try:
        with (
            rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PAM_ENABLED="NO"),
            rasterio.open("remote.tif", driver="GTiff", opener=remote.opener) as raster,
        ):
            if not raster.crs:
                raise remote.fault or ServiceError(
                    f"{url.rpartition('/')[2]} has no coordinate system"
                )
            yield raster, remote
    except RasterioError:
        raise remote.fault or ServiceError(f"{url.rpartition('/')[2]} is damaged") from None


def probe(download: Download) -> str:
    """List the tiles, and read the start of the newest that answers."""
    items, faults = _products(download), list[ServiceError]()
    for item in items[:_MOST_PROBED]:
        try:
            with _opened(download, item["downloadURL"]):
                day = item.get("publicationDate")
        except ServiceError as error:
            faults.append(error)
            continue
        if faults:
            return f"{len(items)} tile(s); one of {day} answers, but not the newest ({faults[0]})"
        return f"{len(items)} tile(s), the newest of {day}"
    raise faults[0]


def fetch(download: Download, target: Path) -> int:
    """Write windows to a folder, and return how many.

    Older tiles fill the gaps in newer ones, and stand in for one that cannot be had.
    """
    target.mkdir()
    mosaic, dead = _Mosaic(download, target), []
    for item in _products(download):
        if not mosaic.lacks(mosaic.listed_ground(item)):
            continue
        try:
            mosaic.add(item)
        except ServiceError as error:
            dead.append((item, error))
    for item, fault in dead:
        download.shortfalls.append(mosaic.stand_in_for(item, fault))
    if not mosaic.count:
        raise ServiceError("the tiles that it lists hold no heights there")
    return mosaic.count


class _Mosaic:
    """The windows that are written so far, and the ground, in degrees, that they leave out."""

    def __init__(self, download: Download, folder: Path) -> None:
        self._download, self._folder = download, folder
        self._wanted: Geometry = shapely.box(*download.bounds)
        self._missing: Geometry = self._wanted
        self._windows_read = 0
        self._written: list[tuple[str, Geometry]] = []

    @property
    def count(self) -> int:
        return len(self._written)

    def listed_ground(self, item: dict[str, Any]) -> Geometry:
        box = item.get("boundingBox")
        if not box:
            return self._wanted
        west, south, east, north = (float(box[key]) for key in ("minX", "minY", "maxX", "maxY"))
        return shapely.box(west, south, east, north) & self._wanted

    def lacks(self, ground: Geometry) -> bool:
        return bool((self._missing & ground).buffer(-_SEAM_DEGREES).area)

    def add(self, item: dict[str, Any]) -> None:
        """Write those of a tile's windows that have heights for missing ground."""
        download, url = self._download, item["downloadURL"]
        with _opened(download, url) as (raster, remote):
            system = horizontal(CRS(raster.crs.to_wkt()))
            windows = [
                window
                for window in _windows(raster, system, self._wanted)
                if self.lacks(_ground(raster, system, window))
            ]
            total = self._windows_read + len(windows)
            for window in windows:
                download.progress(self._windows_read, total)
                key = (url, remote.size, window.flatten())
                data = download.piece(key, partial(_window_file, raster, remote, window))
                self._windows_read += 1
                download.progress(self._windows_read, total)
                if data:
                    self._write(data, system, item.get("publicationDate") or "unknown date")

    def _write(self, data: bytes, system: CoordinateSystem, day: str) -> None:
        ground = _ground_with_heights(data, system)
        self._written.append((day, ground & self._missing))
        self._missing -= ground
        # Where two overlap, the first by name is read.
        (self._folder / f"{self.count:04d}.tif").write_bytes(data)

    def stand_in_for(self, item: dict[str, Any], fault: ServiceError) -> str:
        """Say what took the place of a tile that failed, or raise if too little did."""
        ground, name = self.listed_ground(item), item["downloadURL"].rpartition("/")[2]
        bare_share = (self._missing & ground).area / ground.area
        if bare_share > _MOST_BARE_SHARE:
            raise ServiceError(
                f"{fault}. That is the tile {name}, and no other covers {bare_share:.0%} of the "
                "ground that is wanted from it"
            )
        days = sorted({day for day, part in self._written if (part & ground).area}, reverse=True)
        sentence = (
            f"The tile {name}, of {item.get('publicationDate') or 'unknown date'}, could not be "
            f"read ({fault}). Its ground comes from tiles of {' and '.join(days)}, which may not "
            "show later grading."
        )
        if self.lacks(ground):
            sentence += f" Up to {_MOST_BARE_SHARE:.0%} of that ground has no heights."
        return sentence


def _windows(raster: DatasetReader, system: CoordinateSystem, wanted: Geometry) -> list[Window]:
    a, b, x, d, e, y = tuple(raster.transform)[:6]
    grid = Grid(np.broadcast_to(0, raster.shape), np.array([x, y]), np.array([(a, d), (b, e)]))
    rows, cols = grid.window(_DEGREES.convert_box(wanted.bounds, system))
    return [
        Window(
            col,
            row,
            min(WINDOW_CELLS, int(cols.stop) - col),
            min(WINDOW_CELLS, int(rows.stop) - row),
        )
        for row in range(rows.start, rows.stop, WINDOW_CELLS)
        for col in range(cols.start, cols.stop, WINDOW_CELLS)
    ]


def _transform(raster: DatasetReader, window: Window) -> Affine:
    a, b, x, d, e, y = tuple(raster.transform)[:6]
    col, row = window.col_off, window.row_off
    return Affine(a, b, x + a * col + b * row, d, e, y + d * col + e * row)


def _ground(raster: DatasetReader, system: CoordinateSystem, window: Window) -> Geometry:
    a, _, x, _, e, y = tuple(_transform(raster, window))[:6]
    place = system.place_of((x, y + e * window.height, x + a * window.width, y))
    if place is None:
        raise ServiceError("it sent a tile whose coordinates are not on the Earth")
    return place


def _window_file(raster: DatasetReader, remote: RemoteFile, window: Window) -> bytes:
    """Return a window as a GeoTIFF, or nothing if it holds no height."""
    heights = raster.read(1, window=window, out_dtype="float32")
    if remote.fault:
        raise remote.fault
    is_void = ~(heights > -1000)
    if raster.nodata is not None:
        is_void |= heights == np.float32(raster.nodata)
    if is_void.all():
        return b""
    heights[is_void] = _NO_DATA
    # 3DEP's heights are meters on NAVD 88, though few of its tiles say so.
    return geotiff_bytes(
        heights,
        _transform(raster, window),
        raster.units[0] or "metre",
        {"vertical_datum": "NAVD 88"},
        crs=raster.crs,
        nodata=_NO_DATA,
        tiled=True,
        **COMPRESSED,
    )


def _ground_with_heights(data: bytes, system: CoordinateSystem) -> Geometry:
    """Return the part of a window's file that is not void, in degrees."""
    with MemoryFile(data) as file, file.open() as raster:
        has_height, transform = raster.read(1) != _NO_DATA, raster.transform
    patches = rasterio.features.shapes(has_height.view(np.uint8), has_height, transform=transform)
    ground = multipolygon(shapely.geometry.shape(patch) for patch, _ in patches)
    # A long edge that is straight on the grid is curved in degrees.
    ground = shapely.segmentize(ground, _EDGE_CELLS * abs(float(transform.a)))
    return shapely.make_valid(
        shapely.transform(ground, system.to_lonlat), method="structure", keep_collapsed=False
    )
