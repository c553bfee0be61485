"""Laying triangles on a grid."""

import math

import numpy as np
from rasterio import features

from siteanalysis.core.grid import BoolArray, Box, FloatArray, Grid, IntArray

_MOST_ACROSS = 50_000


def sheet_for(box: Box, least_cell: float, most_cells: int) -> Grid:
    """Return a north-up grid with no heights that covers a box, and a cell more on every side."""
    west, south, east, north = box
    longest = max(east - west, north - south)
    cell = max(
        least_cell, math.sqrt((east - west) * (north - south) / most_cells), longest / _MOST_ACROSS
    )
    shape = (math.ceil((north - south) / cell) + 2, math.ceil((east - west) / cell) + 2)
    return Grid(
        np.full(shape, np.nan, np.float32),
        np.array([west - cell, north + cell]),
        np.diag([cell, -cell]),
    )


def indexed(faces: FloatArray) -> tuple[FloatArray, IntArray]:
    """Return the distinct corners of some triangles, sorted, and the three of each triangle."""
    corners = faces.reshape(-1, 3)
    order = np.lexsort(corners.T[::-1])  # Several times as fast as np.unique on rows.
    is_first = np.append(True, np.diff(corners[order], axis=0).any(axis=1))
    numbers = np.empty_like(order)
    numbers[order] = np.cumsum(is_first) - 1
    return corners[order[is_first]], numbers.reshape(-1, 3)


def normals_of(faces: FloatArray) -> FloatArray:
    """Return each triangle's normal. Its upward part is twice the triangle's area in plan."""
    return np.asarray(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]))


def _on_rim(faces: FloatArray) -> BoolArray:
    """Mark the faces with a side that no other face lies across."""
    starts = faces[..., 0] + 1j * faces[..., 1]
    ends = np.roll(starts, -1, axis=1)
    _, side = np.unique((starts + ends).ravel(), return_inverse=True)
    # Two faces that turn the same way go along their shared side in opposite directions.
    ways = np.where(starts < ends, 1, -1) * np.sign(normals_of(faces)[:, 2:])
    return np.asarray(np.bincount(side, ways.ravel())[side].reshape(-1, 3).any(axis=1))


def gridded(faces: FloatArray, sheet: Grid) -> Grid:
    """Return the height of a TIN at the center of each cell. No face may be upright."""
    transform, cell = sheet.transform, sheet.axes[0, 0]
    rings = faces[:, [0, 1, 2, 0], :2].tolist()
    numbered = [({"type": "Polygon", "coordinates": [ring]}, n) for n, ring in enumerate(rings, 1)]
    # Cells that the rim only touches get a height too, so that the grid covers all of the TIN.
    rim = [numbered[number] for number in np.flatnonzero(_on_rim(faces))]
    under = features.rasterize(
        rim or numbered, sheet.values.shape, transform=transform, all_touched=True, dtype="int32"
    )
    features.rasterize(numbered, out=under, transform=transform)
    normals = normals_of(faces)
    grades = -normals[:, :2] / normals[:, 2:]
    low, high = faces[..., 2].min(axis=1), faces[..., 2].max(axis=1)
    heights = sheet.values.copy()
    for row, numbers in enumerate(under):
        cols = np.flatnonzero(numbers)
        own = numbers[cols] - 1
        x, y = sheet.origin[0] + (cols + 0.5) * cell, sheet.origin[1] - (row + 0.5) * cell
        start = faces[own, 0]
        z = start[:, 2] + grades[own, 0] * (x - start[:, 0]) + grades[own, 1] * (y - start[:, 1])
        # A plane is carried past the rim, but a sliver's may be all but upright.
        heights[row, cols] = z.clip(low[own] - cell, high[own] + cell)
    return sheet.holding(heights)
