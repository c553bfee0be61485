"""A window of a grid's heights, without the values that only fill its holes."""

import numpy as np
from rasterio.enums import Resampling
from rasterio.windows import Window

from siteanalysis.core.grid import BoolArray, FloatArray
from siteanalysis.io.formats.raster import Raster, read_cells
from siteanalysis.io.surfaces.odd_heights import CLIFF, EARTHLY_HEIGHTS, FILL_VALUES
from siteanalysis.schema.study import HeightLayer


def read_heights(
    layer: HeightLayer,
    file: Raster,
    window: Window,
    shape: tuple[int, ...],
    holes: BoolArray | None,
) -> FloatArray:
    """Return a window's heights in the file's unit, with NaN for nodata, declared or not."""
    is_merged = shape != (window.height, window.width)
    if not is_merged or file.nodata is None or holes is not None:
        heights = read_cells(layer, file, window, shape, Resampling.nearest)
        if holes is not None:
            heights[holes] = np.nan
        # A mean would blend undeclared nodata into heights that look real.
        if _drop_fill_values(heights) or not is_merged or holes is not None:
            return heights
    heights = read_cells(layer, file, window, shape, Resampling.average)
    _drop_fill_values(heights)
    return heights


def _drop_fill_values(heights: FloatArray) -> bool:
    """Put NaN, in place, where a value cannot be ground. Tell whether there was any."""
    low, high = EARTHLY_HEIGHTS
    least, most = (bound.reduce(heights, axis=None) for bound in (np.fmin, np.fmax))
    suspects = [] if least > 0 and most < FILL_VALUES[-1] else list(FILL_VALUES)
    # Any other round number will do for a fill, if it is a cliff away from all of the ground.
    extremes = [extreme for extreme in (least, most) if extreme % 1 == 0]
    if extremes and most - least >= CLIFF and ((heights > least) & (heights < most)).any():
        suspects += extremes
    if not suspects:
        return False
    is_fill = (heights < low) | (heights > high)
    for value in np.array(suspects, np.float32):
        if not ((np.abs(heights - value) < CLIFF) & (heights != value)).any():
            is_fill |= heights == value
    heights[is_fill] = np.nan
    return bool(is_fill.any())
