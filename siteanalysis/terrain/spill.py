"""The level at which water that stands at one cell gets away."""

import bisect

import numpy as np
from scipy import ndimage

from siteanalysis.core.grid import Array
from siteanalysis.terrain.slope import TOUCHING

_AROUND_CELLS = 200


def spill_level_ft(z_ft: Array, way: Array, bank_ft: float) -> float:
    """Return the lowest pass over the first bank on a way of water, which starts at `way[0]`.

    The way's own summit will not do. It may follow a cut through a higher part of the bank, or
    go on to a higher bank. A rise of less than `bank_ft` is no bank.
    """
    heights_ft = z_ft.ravel()[way]
    lowest_ft = np.fmin.accumulate(heights_ft)
    has_climbed = np.maximum.accumulate(heights_ft - lowest_ft >= bank_ft)
    beyond = np.flatnonzero(has_climbed & (heights_ft <= lowest_ft))
    last = int(beyond[0]) if beyond.size else way.size - 1
    return _lowest_pass_ft(z_ft, way[[0, last]], float(np.fmax.reduce(heights_ft[: last + 1])))


def _lowest_pass_ft(z_ft: Array, ends: Array, known_ft: float) -> float:
    """Return the least level at which water joins two cells, which it does at `known_ft`."""
    least_ft = z_ft.ravel()[ends].max()
    if not known_ft > least_ft:
        return known_ft
    rows, cols = np.unravel_index(ends, z_ft.shape)
    top, left = max(rows.min() - _AROUND_CELLS, 0), max(cols.min() - _AROUND_CELLS, 0)
    near_ft = z_ft[top : rows.max() + _AROUND_CELLS, left : cols.max() + _AROUND_CELLS]

    def joins(level_ft: float) -> bool:
        pools, _ = ndimage.label(near_ft <= level_ft, TOUCHING)
        one, other = pools[rows - top, cols - left]
        return bool(one == other)

    levels_ft = np.unique(near_ft[(near_ft >= least_ft) & (near_ft < known_ft)])
    # Most ways do take the lowest pass, which one try shows.
    if not joins(levels_ft[-1]):
        return known_ft
    return float(levels_ft[bisect.bisect_left(levels_ft, True, key=joins)])
