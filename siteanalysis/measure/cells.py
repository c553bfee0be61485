"""Between shapes and grid cells."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
import shapely
from exactextract import exact_extract
from exactextract.feature import JSONFeatureSource
from exactextract.raster import NumPyRasterSource
from rasterio import features

from siteanalysis.model.geometry import polygonal
from siteanalysis.model.grid import Array, Geometry, Grid, padded


@dataclass(frozen=True)
class Covered:
    """The cells under some areas: for each, which area, its flat index, and its exact sq ft."""

    area: Array
    cells: Array
    sqft: Array
    count: int

    def total(self, share: Array) -> Array:
        """Return each area's sq ft, counting this share of each of its cells."""
        return np.bincount(self.area, self.sqft * share, self.count)


def coverages(grid: Grid, areas: Sequence[Geometry] | Array) -> Covered:
    """Return the cells under each of some polygons."""
    rows, cols = grid.values.shape
    # exactextract counts y upward from the bottom row.
    upright = shapely.transform(
        np.array(areas, object), lambda xy: grid.to_cells(xy) * (1, -1) + (0, rows)
    )
    west, south, east, north = shapely.bounds(upright).T
    on_grid = np.flatnonzero((west < cols) & (south < rows) & (east > 0) & (north > 0))
    if not (on_grid.size and grid.values.size):
        return Covered(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), len(areas))
    shapes = json.loads(f"[{','.join(shapely.to_geojson(upright[on_grid]))}]")
    found = exact_extract(
        NumPyRasterSource(np.broadcast_to(np.uint8(1), (rows, cols))),
        JSONFeatureSource([{"type": "Feature", "geometry": shape} for shape in shapes]),
        ["cell_id", "coverage"],
        max_cells_in_memory=rows * cols + 1,
    )
    cells, fraction = (
        np.concatenate([feature["properties"][name] for feature in found])
        for name in ("cell_id", "coverage")
    )
    area = np.repeat(on_grid, [len(feature["properties"]["cell_id"]) for feature in found])
    real = fraction > 1e-6
    sqft = fraction[real].astype(float) * grid.cell_sqft
    return Covered(area[real], cells[real].astype(np.int64), sqft, len(areas))


def coverage(grid: Grid, area: Geometry) -> tuple[Array, Array]:
    """Return the flat index of each cell under an area, and the exact sq ft of it that is."""
    covered = coverages(grid, [polygonal(area)])
    return covered.cells, covered.sqft


def groups(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys, and which each one is. Cells come in runs, so few are sorted."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    distinct, index = np.unique(keys[starts], return_inverse=True)
    return distinct, np.repeat(index, np.diff(starts, append=keys.size))


def burn(grid: Grid, shapes: list[Geometry]) -> Array:
    """Mark the cells that shapes touch."""
    in_cells = [shapely.transform(shape, grid.to_cells) for shape in shapes if not shape.is_empty]
    if not in_cells:
        return np.zeros(grid.values.shape, bool)
    marks = features.rasterize(in_cells, grid.values.shape, all_touched=True, dtype="uint8")
    return np.asarray(marks > 0)


def touched(grid: Grid, shape: Geometry) -> Array:
    """Return the flat index of each cell that one small shape touches."""
    box = padded(shape.bounds, grid.cell_ft)
    near = grid.crop(box)
    if not near.values.size:
        return np.empty(0, np.int64)
    return grid.cells_at(near.centres(np.flatnonzero(burn(near, [shape]))))


def outline(mask: Grid) -> Geometry:
    """Return the area of the marked cells. For one area this is far quicker than `outlines`."""
    tracer = contourpy.contour_generator(z=np.pad(mask.values, 1), fill_type="OuterOffset")
    found = []
    for points, offsets in zip(*tracer.filled(0.45, 2), strict=True):
        shell, *holes = np.split(mask.to_feet(np.asarray(points) - 0.5), np.asarray(offsets)[1:-1])
        found.append(shapely.Polygon(shell, holes))
    return shapely.MultiPolygon(found).simplify(mask.cell_ft / 2)


def outlines(labels: Grid) -> dict[int, Geometry]:
    """Return the area under each label above zero, with the cells' steps smoothed away.

    Shared edges are simplified once, so neighbours still meet exactly.
    """
    values = labels.values.astype(np.int32, copy=False)
    traced = [
        (shapely.geometry.shape(shape), int(label))
        for shape, label in features.shapes(values, mask=values > 0)
    ]
    if not traced:
        return {}
    # A corner at every cell makes neighbours agree on their vertices.
    stepped = shapely.segmentize([shape for shape, _ in traced], 1.0)
    smooth = shapely.coverage_simplify(shapely.set_precision(stepped, 1.0, mode="pointwise"), 1.5)
    numbers = np.array([label for _, label in traced])
    return {
        int(label): shapely.union_all(
            shapely.make_valid(shapely.transform(smooth[numbers == label], labels.to_feet))
        )
        for label in np.unique(numbers)
    }
