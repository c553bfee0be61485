"""Between shapes and grid cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
import shapely
from rasterio import features

from siteanalysis.core.geometry import edges_of, polygonal
from siteanalysis.core.grid import (
    Array,
    BoolArray,
    FloatArray,
    Geometry,
    GeometryArray,
    Grid,
    IntArray,
    padded,
)
from siteanalysis.terrain.fractions import add_by_owner, cell_fractions


@dataclass(frozen=True)
class Covered:
    """The cells under some areas: for each, which area, its flat index, and its exact sq ft."""

    area: IntArray
    cells: IntArray
    sqft: FloatArray
    count: int

    def total(self, share: Array) -> FloatArray:
        """Return each area's sq ft, counting this share of each of its cells."""
        totals = np.zeros(self.count)
        add_by_owner(self.area, self.sqft, share, totals)
        return totals

    def runs(self, kinds: Array) -> IntArray:
        """Return where each run of cells starts that have one area and one of the `kinds`."""
        changes = (self.area[1:] != self.area[:-1]) | (kinds[1:] != kinds[:-1])
        return np.flatnonzero(np.append(True, changes)[: kinds.size])


def coverages(grid: Grid, areas: Sequence[Geometry] | GeometryArray) -> Covered:
    """Return the cells under each of some polygons."""
    edges, area = edges_of(np.array(areas, object))
    in_cells = grid.to_cells(edges.reshape(-1, 2)).reshape(-1, 4)
    owner, cells, shares = cell_fractions(in_cells, area, grid.values.shape)
    shares *= grid.cell_sqft
    return Covered(owner, cells, shares, len(areas))


def coverage(grid: Grid, area: Geometry) -> tuple[IntArray, FloatArray]:
    """Return the flat index of each cell under an area, and the exact sq ft of it that is."""
    covered = coverages(grid, [polygonal(area)])
    return covered.cells, covered.sqft


def burn(grid: Grid, shapes: Sequence[Geometry], *, by_centers: bool = False) -> BoolArray:
    """Mark the cells that shapes touch, or those whose centers they hold."""
    in_cells = [shapely.transform(shape, grid.to_cells) for shape in shapes if not shape.is_empty]
    if not in_cells:
        return np.zeros(grid.values.shape, bool)
    marks = features.rasterize(
        in_cells, grid.values.shape, all_touched=not by_centers, dtype="uint8"
    )
    return np.asarray(marks > 0)


def touched(grid: Grid, shape: Geometry) -> IntArray:
    """Return the flat index of each cell that one small shape touches."""
    box = padded(shape.bounds, grid.cell_ft)
    near = grid.crop(box)
    if not near.values.size:
        return np.empty(0, np.int64)
    return grid.cells_at(near.centers(np.flatnonzero(burn(near, [shape]))))


def outline(mask: Grid) -> Geometry:
    """Return the area of the marked cells. For one area this is far quicker than `outlines`."""
    tracer = contourpy.contour_generator(z=np.pad(mask.values, 1), fill_type="OuterOffset")
    polygons = []
    for points, offsets in zip(*tracer.filled(0.45, 2), strict=True):
        shell, *holes = np.split(mask.to_feet(np.asarray(points) - 0.5), np.asarray(offsets)[1:-1])
        polygons.append(shapely.Polygon(shell, holes))
    return shapely.MultiPolygon(polygons).simplify(mask.cell_ft / 2)


def outlines(labels: Grid) -> dict[int, Geometry]:
    """Return the area under each label above zero, with the cells' steps smoothed away.

    Shared edges are simplified once, so neighbors still meet exactly.
    """
    values = labels.values
    if values.dtype not in (np.uint8, np.uint16):
        values = values.astype(np.int32, copy=False)
    traced = [
        (shapely.geometry.shape(shape), int(label))
        for shape, label in features.shapes(values, mask=values > 0)
    ]
    if not traced:
        return {}
    # A corner at every cell makes neighbors agree on their vertices.
    stepped = shapely.segmentize([shape for shape, _ in traced], 1.0)
    smooth = shapely.coverage_simplify(shapely.set_precision(stepped, 1.0, mode="pointwise"), 1.5)
    numbers = np.array([label for _, label in traced])
    return {
        int(label): shapely.union_all(
            shapely.make_valid(shapely.transform(smooth[numbers == label], labels.to_feet))
        )
        for label in np.unique(numbers)
    }
