"""Slope, and the patches of it that are large enough to count."""

import numpy as np
from scipy import ndimage

from siteanalysis.model.grid import Array

_UNSMOOTHED_FROM_FT = 6.0
TOUCHING = np.ones((3, 3), bool)


def smoothing_cells(cell_ft: float, smoothing_ft: float) -> int:
    """Return the side of the averaging window: odd, and 1 where a mean would hide real banks."""
    if round(cell_ft, 1) >= _UNSMOOTHED_FROM_FT or smoothing_ft == 0:
        return 1
    # Rounding first keeps a map projection's scale from tipping 1 ft cells from 11 to 9.
    return max(3, 2 * int(round(smoothing_ft / cell_ft, 1) // 2) + 1)


def mean_of_valid(values: Array, size: int) -> Array:
    """Return a square moving mean that leaves out NaN."""
    valid = np.isfinite(values)
    total = ndimage.uniform_filter(np.where(valid, values, 0), size, mode="constant")
    share = ndimage.uniform_filter(valid.astype(values.dtype), size, mode="constant")
    return np.asarray(total / np.where(share > 0.5 / size**2, share, np.nan))


def slope_pct(z_ft: Array, cell_ft: float, window_cells: int = 1) -> Array:
    """Return Horn's (1981) slope of the surface after a square moving mean.

    The mean is taken of the gradient. Inside the data that equals the gradient of the mean;
    at an edge it does not flatten the slope as a mean of heights would.
    """
    parts = []
    for axis in (0, 1):
        rise = ndimage.sobel(z_ft, axis, mode="constant", cval=np.nan) / np.float32(8 * cell_ft)
        mean = mean_of_valid(rise, max(3, window_cells))
        parts.append(mean if window_cells > 1 else np.where(np.isnan(rise), mean, rise))
    return np.where(np.isnan(z_ft), np.nan, 100 * np.hypot(*parts))


def is_over(slope: Array, limit_pct: float) -> Array:
    """Mark slopes that exceed a limit once rounded to 0.1 percent."""
    return slope >= limit_pct + 0.05


def steep_patches(slope: Array, limit_pct: float, min_cells: float) -> Array:
    """Give each patch over the limit a number, leaving out those of under `min_cells`."""
    labels, _ = ndimage.label(is_over(slope, limit_pct), TOUCHING)
    return np.where(np.bincount(labels.ravel())[labels] >= min_cells, labels, 0)
