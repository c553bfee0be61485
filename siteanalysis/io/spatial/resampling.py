"""Putting grids in the ground frame: on their own cells if they can be, or else resampled."""

import numpy as np
import shapely

from siteanalysis.core.grid import (
    Box,
    FloatArray,
    Grid,
    IntArray,
    box_of,
    corners,
    interpolate,
    padded,
)
from siteanalysis.io.spatial.crs import CoordinateSystem

_WARP_ROWS = 256
_WARP_STEP = 16


def on_own_cells(system: CoordinateSystem, mosaic: Grid, frame: CoordinateSystem) -> Grid | None:
    """Place a grid in the frame without resampling, if its cells are square on the ground."""
    rows, cols = mosaic.values.shape
    spots = np.vstack([corners((0, 0, cols, rows)), (cols / 2, rows / 2)])
    feet = system.convert(mosaic.to_feet(spots), frame)
    fit = np.linalg.lstsq(np.column_stack([np.ones(5), spots]), feet, rcond=None)[0]
    grid = Grid(mosaic.values, fit[0], fit[1:])
    stretch = np.linalg.svd(grid.axes, compute_uv=False)
    misplaced_ft = np.abs(grid.to_feet(spots) - feet).max()
    return grid if stretch[0] < 1.001 * stretch[1] and misplaced_ft < grid.cell_ft / 10 else None


def resampled(
    mosaics: list[tuple[CoordinateSystem, Grid]], frame: CoordinateSystem, box: Box
) -> Grid:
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
            sampled = interpolate(mosaic.values, _between(across, band))
            heights[band] = np.where(np.isnan(heights[band]), sampled, heights[band])
    return grid


def _between(lattice: FloatArray, index: IntArray) -> FloatArray:
    before, share = index // _WARP_STEP, (index % _WARP_STEP / _WARP_STEP)[:, None, None]
    return np.asarray(lattice[before] * (1 - share) + lattice[before + 1] * share)
