"""How far a grid's heights are from triangles whose corners are some of its cells."""

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import kernel


def worst_cells(z_ft: Array, faces: Array, tolerance_ft: float) -> Array:
    """Return the cell that is farthest out in each triangle that has one out. NaN is never out.

    `faces` has the three flat indices of each triangle's corners.
    """
    rows, cols = np.divmod(faces.astype(np.int64), z_ft.shape[1])
    worst = _worst_cells(np.ascontiguousarray(z_ft, np.float64), rows, cols, tolerance_ft)
    return np.asarray(worst[worst >= 0])


@kernel
def _worst_cells(z_ft: Array, rows: Array, cols: Array, tolerance_ft: float) -> Array:
    worst = np.full(len(rows), -1, np.int64)
    for face in range(len(rows)):
        r0, r1, r2 = rows[face, 0], rows[face, 1], rows[face, 2]
        c0, c1, c2 = cols[face, 0], cols[face, 1], cols[face, 2]
        twice_area = (r1 - r0) * (c2 - c0) - (r2 - r0) * (c1 - c0)
        if twice_area == 0:
            continue
        z0, most_ft = z_ft[r0, c0], tolerance_ft
        for row in range(min(r0, r1, r2), max(r0, r1, r2) + 1):
            for col in range(min(c0, c1, c2), max(c0, c1, c2) + 1):
                w1 = ((row - r0) * (c2 - c0) - (r2 - r0) * (col - c0)) / twice_area
                w2 = ((r1 - r0) * (col - c0) - (row - r0) * (c1 - c0)) / twice_area
                if w1 < 0 or w2 < 0 or w1 + w2 > 1 + 1e-12:
                    continue
                plane_ft = z0 + w1 * (z_ft[r1, c1] - z0) + w2 * (z_ft[r2, c2] - z0)
                if abs(plane_ft - z_ft[row, col]) > most_ft:
                    most_ft = abs(plane_ft - z_ft[row, col])
                    worst[face] = row * z_ft.shape[1] + col
    return worst
