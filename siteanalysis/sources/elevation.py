"""DEMs from The National Map: only the needed windows of its tiles are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import shapely
from pyproj import CRS
from rasterio.errors import RasterioError
from rasterio.io import MemoryFile
from rasterio.transform import Affine
from rasterio.windows import Window

from siteanalysis.ingest.crs import System, horizontal
from siteanalysis.model.grid import Array, Geometry, Grid
from siteanalysis.sources.remote_file import RemoteFile
from siteanalysis.sources.web import Download, Reply, ServiceError, as_json, unexpected

WINDOW_CELLS = 2048
_LISTED_AT_ONCE = 100
_NO_DATA = -999_999.0
_DEGREES = System(CRS(4326))
# Tiles meet to within rounding, so a gap thinner than this (about a foot) is none.
_SEAM_DEGREES = 3e-6


def _products(download: Download) -> list[dict[str, Any]]:
    """Return the tiles that are listed for the area, the newest first."""

    def read(reply: Reply) -> dict[str, Any]:
        found = as_json(reply)
        if not (isinstance(found.get("total"), int) and isinstance(found.get("items"), list)):
            raise unexpected(reply, "a list of products")
        if len(items) < found["total"] and not found["items"]:
            raise ServiceError(
                f"it counts {found['total']} tiles, but lists {len(items)}", is_passing=True
            )
        return found

    items: list[dict[str, Any]] = []
    query = {
        "datasets": download.service.dataset,
        "bbox": ",".join(f"{n:.6f}" for n in shapely.bounds(download.area)),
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
def _opened(download: Download, url: str) -> Iterator[tuple[Any, RemoteFile]]:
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
    """List the tiles, and read the start of the newest."""
    items = _products(download)
    with _opened(download, items[0]["downloadURL"]):
        return f"{len(items)} tile(s), the newest of {items[0].get('publicationDate')}"


def fetch(download: Download, target: Path) -> int:
    """Write windows to a folder, and return how many. Older tiles only fill gaps."""
    target.mkdir()
    wanted = shapely.envelope(download.area)
    missing, count, done = wanted, 0, 0
    for item in _products(download):
        box = item.get("boundingBox")
        listed = (
            shapely.box(*(box[key] for key in ("minX", "minY", "maxX", "maxY"))) if box else wanted
        )
        if not missing.buffer(-_SEAM_DEGREES).intersects(listed):
            continue
        with _opened(download, item["downloadURL"]) as (raster, remote):
            system = horizontal(CRS(raster.crs.to_wkt()))
            windows = [
                w
                for w in _windows(raster, system, wanted)
                if _ground(raster, system, w).intersects(missing.buffer(-_SEAM_DEGREES))
            ]
            total = done + len(windows)
            for window in windows:
                download.progress(done, total)
                key = (item["downloadURL"], remote.size, window.flatten())
                data = download.piece(key, partial(_window_file, raster, remote, window))
                download.progress(done := done + 1, total)
                if data:
                    # Where two overlap, the first by name is read.
                    (target / f"{(count := count + 1):04d}.tif").write_bytes(data)
                    if _is_full(data):
                        missing -= _ground(raster, system, window)
    if not count:
        raise ServiceError("the tiles that it lists hold no heights there")
    return count


def _windows(raster: Any, system: System, wanted: Geometry) -> list[Window]:
    a, b, x, d, e, y = tuple(raster.transform)[:6]
    cells: Array = np.broadcast_to(0, raster.shape)
    grid = Grid(cells, np.array([x, y]), np.array([(a, d), (b, e)]))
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


def _transform(raster: Any, window: Window) -> Affine:
    a, b, x, d, e, y = tuple(raster.transform)[:6]
    col, row = window.col_off, window.row_off
    return Affine(a, b, x + a * col + b * row, d, e, y + d * col + e * row)


def _ground(raster: Any, system: System, window: Window) -> Geometry:
    a, _, x, _, e, y = tuple(_transform(raster, window))[:6]
    return system.place_of((x, y + e * window.height, x + a * window.width, y))


def _window_file(raster: Any, remote: RemoteFile, window: Window) -> bytes:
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
    rows, cols = heights.shape
    options = {"compress": "deflate", "predictor": 3, "tiled": True}
    with MemoryFile() as file:
        place = (raster.crs, _transform(raster, window))
        with file.open("GTiff", cols, rows, 1, *place, "float32", _NO_DATA, **options) as out:
            out.write(heights, 1)
            # 3DEP's heights are meters on NAVD 88, though few of its tiles say so.
            out.update_tags(vertical_datum="NAVD 88")
            out.units = (raster.units[0] or "metre",)
        return bytes(file.read())


def _is_full(data: bytes) -> bool:
    with MemoryFile(data) as file, file.open() as raster:
        return bool((raster.read(1) != _NO_DATA).all())
