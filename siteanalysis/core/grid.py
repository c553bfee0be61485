"""A raster placed in ground feet."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from siteanalysis.core import series

if TYPE_CHECKING:
    from rasterio.transform import Affine

# For what takes any dtype. Where the dtype is known, one of those below says so.
Array: TypeAlias = NDArray[Any]
FloatArray: TypeAlias = series.FloatArray
IntArray: TypeAlias = series.IntArray
BoolArray: TypeAlias = series.BoolArray
GeometryArray: TypeAlias = NDArray[np.object_]
RecordArray: TypeAlias = NDArray[np.void]
# Rows of (x, y) in double precision, which is what shapely asks of a transformation.
Coordinates: TypeAlias = NDArray[np.float64]
Geometry: TypeAlias = BaseGeometry
Box: TypeAlias = tuple[float, float, float, float]
REACH_STEP_FT = 100.0

# Rasterio hides these itself while it wraps an array, but not safely across threads.
warnings.filterwarnings(
    "ignore",
    "Dataset has no geotransform|The given matrix is equal to Affine.identity",
    module=r"rasterio\.(features|warp)",
)


def padded(box: Box, margin: float) -> Box:
    """Return a (west, south, east, north) box grown on every side."""
    return (box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin)


def reach_of(site: Box, work: Box) -> Box:
    """Return a site's box, pushed out by each whole step that the work goes beyond it.

    So small changes to a drawing leave the ground that is read for it the same.
    """
    outward = np.array([-1, -1, 1, 1])
    steps = (np.subtract(work, site) * outward).clip(0) // REACH_STEP_FT
    west, south, east, north = (site + steps * REACH_STEP_FT * outward).tolist()
    return west, south, east, north


def corners(box: Box) -> FloatArray:
    """Return the four corners of a box as rows of (x, y)."""
    return np.array([(x, y) for x in box[::2] for y in box[1::2]])


def box_of(xy: FloatArray) -> Box:
    """Return the box that holds rows of (x, y)."""
    (west, south), (east, north) = xy.min(axis=0).tolist(), xy.max(axis=0).tolist()
    return west, south, east, north


def has_voids(values: FloatArray) -> bool:
    """Tell whether any value is NaN, without making a mask of them all."""
    return bool(np.isnan(values.min(initial=0)))


def interpolate(values: FloatArray, col_row: FloatArray) -> FloatArray:
    """Sample bilinearly at (column, row) positions; a cell's center is at .5, and NaN outside."""
    col, row = col_row[..., 0], col_row[..., 1]
    if not (values.size and col.size):
        return np.full(col.shape, np.nan, np.float32)
    outside = (col < 0) | (row < 0) | (col > values.shape[1]) | (row > values.shape[0])
    top, left = (
        int(np.clip(n.min() - 2, 0, size - 1))
        for n, size in zip((row, col), values.shape, strict=True)
    )
    near = values[top : max(int(row.max()), top) + 3, left : max(int(col.max()), left) + 3]
    # An odd reflection carries the slope through the outer half cell instead of flattening it.
    rimmed = np.pad(near, 1, mode="reflect", reflect_type="odd")
    at = [row + (0.5 - top), col + (0.5 - left)]
    samples: FloatArray = ndimage.map_coordinates(rimmed, at, order=1, cval=np.nan)
    samples[outside] = np.nan
    return samples


def _moved(xy: FloatArray, by: FloatArray) -> Coordinates:
    """Add a vector to some points. A column at a time is three times as fast as a broadcast."""
    moved = np.array(xy, np.float64)
    moved[..., 0] += by[0]
    moved[..., 1] += by[1]
    return moved


@dataclass(frozen=True)
class Grid:
    """Square cells, NaN where there is no data.

    A DEM keeps its own cells, so the grid is usually turned a little from north:
    a position in feet is ``origin + (column, row) @ axes``.
    """

    values: Array
    origin: FloatArray
    axes: FloatArray

    @cached_property
    def cell_sqft(self) -> float:
        """The ground area of one cell."""
        return float(abs(np.linalg.det(self.axes)))

    @property
    def cell_ft(self) -> float:
        """The ground length of a cell's side."""
        return float(np.sqrt(self.cell_sqft))

    @property
    def bounds(self) -> Box:
        """The box that holds every cell."""
        rows, cols = self.values.shape
        return box_of(self.to_feet(corners((0, 0, cols, rows))))

    @property
    def transform(self) -> "Affine":
        """Where the cells lie, as rasterio takes it."""
        from rasterio.transform import Affine

        (a, d), (b, e) = self.axes.tolist()
        x, y = self.origin.tolist()
        return Affine(a, b, x, d, e, y)

    def holding(self, values: Array) -> "Grid":
        """Return the same cells with other values."""
        return replace(self, values=values)

    def to_feet(self, col_row: FloatArray | IntArray) -> Coordinates:
        """Convert (column, row) positions to (x, y)."""
        return _moved(col_row @ self.axes, self.origin)

    def to_cells(self, xy: FloatArray) -> Coordinates:
        """Convert (x, y) to fractional (column, row)."""
        return np.asarray(_moved(xy, -self.origin) @ np.linalg.inv(self.axes))

    def centers(self, cells: IntArray) -> Coordinates:
        """Return the (x, y) of cells given by flat index."""
        row, col = np.divmod(cells, self.values.shape[1])
        return self.to_feet(np.stack([col, row], axis=-1) + 0.5)

    def cells_at(self, xy: FloatArray) -> IntArray:
        """Return the flat index of the cell under each point, or -1 off the grid."""
        col, row = np.floor(self.to_cells(xy)).astype(np.int64).T
        rows, cols = self.values.shape
        return np.where((col >= 0) & (col < cols) & (row >= 0) & (row < rows), row * cols + col, -1)

    def sample(self, xy: FloatArray) -> FloatArray:
        """Interpolate the values at points."""
        return interpolate(self.values, self.to_cells(xy))

    def window(self, box: Box) -> tuple[slice, slice]:
        """Return the rows and columns that cover a box."""
        cells = self.to_cells(corners(box))
        size = self.values.shape[::-1]
        col0, row0 = np.clip(np.floor(cells.min(axis=0)), 0, size).astype(int)
        col1, row1 = np.clip(np.ceil(cells.max(axis=0)), 0, size).astype(int)
        return slice(row0, row1), slice(col0, col1)

    def thinned(self, most_across: int) -> "Grid":
        """Return every nth cell, with n as small as keeps the longer side to this many."""
        step = -(-max(self.values.shape) // most_across)
        origin = self.to_feet(np.full(2, (1 - step) / 2))
        return Grid(self.values[::step, ::step], origin, self.axes * step)

    def crop(self, box: Box) -> "Grid":
        """Return the part that covers a box."""
        rows, cols = self.window(box)
        origin = self.to_feet(np.array([cols.start, rows.start]))
        return Grid(self.values[rows, cols], origin, self.axes)

    def part(self, box: Box) -> "Grid":
        """Return the cells of a north-up grid whose centers are in a box. None is in two boxes."""
        spans = np.sort(np.round(self.to_cells(np.reshape(box, (2, 2)))), axis=0)
        (left, top), (right, bottom) = spans.clip(0, self.values.shape[::-1]).astype(int)
        origin = self.to_feet(np.array([left, top]))
        return Grid(self.values[top:bottom, left:right], origin, self.axes)

    def under(self, other: "Grid", elsewhere: float) -> Array:
        """Return the value under the center of each of another grid's cells."""
        from rasterio.crs import CRS
        from rasterio.warp import Resampling, reproject

        values = np.full(other.values.shape, elsewhere, self.values.dtype)
        if self.values.size and values.size:
            # GDAL has no booleans. It wants a system, but converts nothing if both have the same.
            dtype = np.uint8 if values.dtype == bool else values.dtype
            plane = CRS.from_wkt('LOCAL_CS["plane",UNIT["foot",0.3048]]')
            reproject(
                np.ascontiguousarray(self.values).view(dtype),
                values.view(dtype),
                src_transform=self.transform,
                dst_transform=other.transform,
                src_crs=plane,
                dst_crs=plane,
                resampling=Resampling.nearest,
                init_dest_nodata=False,
            )
        return values


def sheet_over(box: Box, cell_ft: float, fill: np.generic) -> Grid:
    """Return a north-up grid that covers a box, with one value in every cell."""
    cols, rows = np.ceil(np.subtract(box[2:], box[:2]) / cell_ft).astype(int)
    return Grid(
        np.full((rows, cols), fill), np.array([box[0], box[3]]), np.diag([cell_ft, -cell_ft])
    )
