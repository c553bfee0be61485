"""A grid's surface as triangles, few where it is plane."""

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import Delaunay

from siteanalysis.core.grid import Geometry, Grid, padded
from siteanalysis.core.tin import Tin
from siteanalysis.terrain.triangles import worst_cells

TOLERANCE_FT = 0.1
_FIRST_STEP = 16
_MARGIN_FT = 10.0


def tin_of(surface: Grid, area: Geometry) -> Tin:
    """Return triangles that are within the tolerance at each cell's center in and near an area.

    The worst cell of each triangle is added until none is out (Garland and Heckbert 1995).
    """
    grid = surface.crop(padded(area.bounds, _MARGIN_FT))
    near = area.buffer(_MARGIN_FT / 2, 2)
    shape, heights_ft = grid.values.shape, grid.values.ravel().astype(float)
    cells = np.arange(heights_ft.size)
    is_known = np.isfinite(heights_ft)
    is_wanted = is_known & shapely.contains_xy(near, grid.centers(cells))
    rows, cols = np.divmod(cells, shape[1])
    is_edge = is_wanted & ~ndimage.binary_erosion(is_wanted.reshape(shape)).ravel()
    is_kept = is_wanted & (rows % _FIRST_STEP == 0) & (cols % _FIRST_STEP == 0)
    is_kept |= is_edge & ((rows + cols) % 3 == 0)
    # A slight shear parts the ties of a square grid, which slow the triangulation.
    places = np.column_stack([cols + 1e-3 * rows, rows * 1.0])
    wanted_ft = np.where(is_wanted, heights_ft, np.nan).reshape(shape)
    while True:
        kept = np.flatnonzero(is_kept)
        triangles = Delaunay(places[kept])
        worst = worst_cells(wanted_ft, kept[triangles.simplices], TOLERANCE_FT)
        if is_kept[worst].all():
            break
        is_kept[worst] = True
    xyz = np.column_stack([grid.centers(kept), heights_ft[kept]])
    corners = xyz[triangles.simplices, :2]
    is_face = shapely.contains_xy(near.buffer(grid.cell_ft, 2), corners.mean(axis=1))
    return Tin(xyz, triangles.simplices[is_face & (shapely.area(shapely.polygons(corners)) > 1e-6)])
