"""The terrain as pictures and contours for a web map."""

import io
from dataclasses import dataclass

import contourpy
import numpy as np
import shapely
from PIL import Image, ImageColor
from PIL.WebPImagePlugin import WebPImageFile
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject
from scipy import ndimage

from siteanalysis.core.grid import Array, Box, FloatArray, Geometry, Grid, IntArray, box_of, corners
from siteanalysis.schema.scene import Frame

_CONTOUR_INTERVALS_FT = (1, 2, 5, 10, 20, 50, 100, 200, 500)
MOST_CONTOURS = 45
_WEB_MERCATOR = "EPSG:3857"
_EARTH_RADIUS_M = 6_378_137


@dataclass(frozen=True)
class Canvas:
    """Pixels that are square to Web Mercator, as a web map stretches them.

    `degrees` is their (west, south, east, north), and `shape` their rows and columns.
    """

    degrees: Box
    shape: tuple[int, int]
    frame: Frame

    def show(self, grid: Grid, resampling: Resampling = Resampling.bilinear) -> FloatArray:
        """Return a grid's value at each pixel, or NaN off it."""
        lons, lats = np.radians(self.degrees).reshape(2, 2).T
        west, east = _EARTH_RADIUS_M * lons
        south, north = _EARTH_RADIUS_M * np.arcsinh(np.tan(lats))
        pixels = np.full(self.shape, np.nan, np.float32)
        rows, cols = self.shape
        reproject(
            grid.values.astype(np.float32),
            pixels,
            src_transform=grid.transform,
            src_crs=self.frame.crs.to_wkt(),
            dst_transform=Affine((east - west) / cols, 0, west, 0, (south - north) / rows, north),
            dst_crs=_WEB_MERCATOR,
            resampling=resampling,
            init_dest_nodata=False,
            # Four cells to a pixel at any scale, or GDAL would average thin marks away.
            XSCALE=1,
            YSCALE=1,
        )
        return pixels


def canvas_for(dem: Grid, frame: Frame, pixels: int) -> Canvas:
    """Return a canvas over a DEM, with this many pixels on its longer side."""
    box = dem.bounds
    size = np.subtract(box[2:], box[:2])
    cols, rows = np.maximum(size / size.max() * pixels, 2).astype(int)
    return Canvas(box_of(frame.to_lonlat(corners(box))), (int(rows), int(cols)), frame)


def _webp(rgba: IntArray, **options: object) -> bytes:
    stream = io.BytesIO()
    # With its plugin already imported, Pillow does not load every other to look for it.
    Image.fromarray(rgba).save(stream, WebPImageFile.format, method=1, **options)
    return stream.getvalue()


def clear_picture() -> bytes:
    """Return a picture of nothing."""
    return _webp(np.zeros((1, 1, 4), np.uint8), lossless=True)


def _facing(dem: Grid) -> FloatArray:
    """Return each cell's slope toward a light in the north-west."""
    rises = [ndimage.sobel(dem.values, axis, mode="nearest") / 8 for axis in (1, 0)]
    toward_light = (np.array([-1, 1]) @ np.linalg.inv(dem.axes) / np.sqrt(2)).tolist()
    return np.asarray(-(rises[0] * toward_light[0] + rises[1] * toward_light[1]))


def _contrast(facing: FloatArray) -> float:
    return max(2 * float(np.percentile(np.abs(np.nan_to_num(facing[::4, ::4])), 90)), 0.12)


def contrast_of(dem: Grid) -> float:
    """Return the slope that is shaded darkly, so that gentle country shows too."""
    return _contrast(_facing(dem))


def shading(dem: Grid, gain: float = 1, contrast: float | None = None) -> Grid:
    """Return how each cell is lit, from -1 in deep shade to 1."""
    facing = _facing(dem)
    return dem.holding(np.tanh(gain * facing / (contrast or _contrast(facing))))


def hillshade(dem: Grid, canvas: Canvas, contrast: float | None = None, gain: float = 1) -> bytes:
    """Return a picture of pale relief. Pictures that adjoin need the same `contrast`."""
    shade = canvas.show(shading(dem, gain, contrast))
    lit = np.nan_to_num(shade)
    grey = (226 + np.where(lit > 0, 29 * lit, 95 * lit)).astype(np.uint8)
    alpha = np.where(np.isfinite(shade), np.uint8(255), np.uint8(0))
    return _webp(np.dstack([grey, grey, grey - 4, alpha]), quality=80)


def marked(mask: Grid, canvas: Canvas, color: str) -> bytes:
    """Return a picture of the marked cells in one color, on a clear ground."""
    palette = np.array([(0, 0, 0, 0), (*ImageColor.getrgb(color), 255)], np.uint8)
    return _painted(canvas.show(mask) >= 0.5, palette)


def classed(classes: Grid, canvas: Canvas, colors: list[str]) -> bytes:
    """Return a picture of cells that are numbered from 1 in their colors, on a clear ground."""
    palette = np.array([(0, 0, 0, 0)] + [(*ImageColor.getrgb(c), 255) for c in colors], np.uint8)
    return _painted(np.nan_to_num(canvas.show(classes, Resampling.nearest)), palette)


def _painted(numbers: Array, palette: IntArray) -> bytes:
    return _webp(palette.take(numbers.astype(np.uint8), axis=0), lossless=True, quality=20)


def contours(
    dem: Grid,
    interval_ft: int | None = None,
    *,
    finest_ft: float | None = None,
    most: int = MOST_CONTOURS,
) -> tuple[int, dict[int, Geometry]]:
    """Return the interval, and the lines at each height.

    By default the interval is the least that gives no more than the `most` heights. The lines
    are traced on about 500 cells across, or on cells as fine as `finest_ft`.
    """
    step = max(1, int(finest_ft / dem.cell_ft) if finest_ft else max(dem.values.shape) // 500)
    sigma = max(0.6 * step, 4 / dem.cell_ft)
    heights = ndimage.gaussian_filter(dem.values, sigma, truncate=2)[::step, ::step]
    if min(heights.shape) < 2 or np.isnan(heights).all():
        return _CONTOUR_INTERVALS_FT[0], {}
    low, high = np.nanmin(heights), np.nanmax(heights)
    suitable = (n for n in _CONTOUR_INTERVALS_FT if (high - low) / n <= most)
    interval = interval_ft or next(suitable, 1000)
    tracer = contourpy.contour_generator(z=heights)
    lines: dict[int, Geometry] = {}
    for height in range(int(np.ceil(low / interval)) * interval, int(high) + 1, interval):
        traced = [np.asarray(line) for line in tracer.lines(height) if len(line) > 15]
        if traced:
            lines[height] = shapely.MultiLineString([dem.to_feet(t * step + 0.5) for t in traced])
    return interval, lines
