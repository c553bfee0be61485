"""The depressions of a DEM that are large enough to tell the user about."""

import numpy as np
from scipy import ndimage

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import kernel
from siteanalysis.terrain.flow import Flow
from siteanalysis.terrain.slope import TOUCHING

# (depth in ft, area in sq ft): a depression that reaches both of either pair is reported.
_NOTABLE = ((1.0, 4356.0), (3.0, 500.0))
# `window` is first row, last row, first column, last column; `cut` is -1 with no way through.
DEPRESSION = np.dtype(
    [
        ("lowest", "i8"),
        ("level_ft", "f4"),
        ("depth_ft", "f4"),
        ("cells", "i8"),
        ("window", "i8", 4),
        ("cut", "i8", 2),
        ("closed", "?"),
    ]
)


def measure_depressions(z_ft: Array, flow: Flow, water_ft: Array | None = None) -> Array:
    """Return one DEPRESSION for each pool number. Those that hold no water have no cells.

    Its depth is the greatest (water - ground) of its cells, when it is full to its spill level.
    `water_ft` is a filled surface to take in place of the flow's own levels.
    """
    depressions = np.zeros(flow.pool.size, DEPRESSION)
    depressions["window"], depressions["cut"], depressions["level_ft"] = (
        (z_ft.size, 0) * 2,
        -1,
        flow.level_ft,
    )
    columns = (depressions[name] for name in ("lowest", "depth_ft", "cells", "window"))
    _measure(z_ft, water_ft, flow.basins, flow.level_ft, flow.pool, *columns)
    return depressions


@kernel
def _measure(
    z: Array,
    water: Array | None,
    basins: Array,
    levels: Array,
    pools: Array,
    lowest: Array,
    depths: Array,
    cells: Array,
    windows: Array,
) -> None:
    for row in range(z.shape[0]):
        for col in range(z.shape[1]):
            level = levels[basins[row, col]] if water is None else water[row, col]
            depth = level - z[row, col]
            if depth > 0:
                pool = pools[basins[row, col]]
                cells[pool] += 1
                if depth > depths[pool]:
                    depths[pool], lowest[pool] = depth, row * z.shape[1] + col
                windows[pool, 0], windows[pool, 1] = min(windows[pool, 0], row), row
                windows[pool, 2] = min(windows[pool, 2], col)
                windows[pool, 3] = max(windows[pool, 3], col)


def notable(depressions: Array, cell_sqft: float) -> Array:
    """Keep the depressions that are large, deep or marked closed."""
    keep = depressions["closed"].copy()
    for depth_ft, sqft in _NOTABLE:
        keep |= (depressions["depth_ft"] >= depth_ft) & (depressions["cells"] * cell_sqft >= sqft)
    return np.asarray(depressions[keep])


def flooded(z_ft: Array, depression: np.void) -> tuple[Array, tuple[int, int]]:
    """Return a mask of one depression's water, and the row and column at which the mask starts."""
    top, bottom, left, right = depression["window"]
    patches, _ = ndimage.label(
        z_ft[top : bottom + 1, left : right + 1] < depression["level_ft"], TOUCHING
    )
    row, col = divmod(depression["lowest"], z_ft.shape[1])
    # A depression's lowest cell may lie in a culvert's cut, which the DEM itself does not have.
    own = patches[row - top, col - left]
    return (patches == own if own else patches > 0), (top, left)
