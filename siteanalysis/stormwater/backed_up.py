"""The water that a pond backs up into the pipes above it, as a plan area at each of its stages."""

from collections.abc import Sequence

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.schema.structures import Reach
from siteanalysis.stormwater.reaches import culvert_of

# A manhole 4 ft across, in which water stands where nothing else holds it.
MANHOLE_SQFT = 12.57


def backed_up_sqft(pipes: Sequence[Reach], stages_ft: Series) -> Series:
    """Return the level surface of the water in some pipes that have inverts.

    A barrel of length L between the inverts z1 and z2, wet over the area A(y) at the depth y, has

        surface = L (A(z - z2) - A(z - z1)) / (z1 - z2)

    at the stage z. That is the mean of its top width along it, which is what a level one has.
    One with a rim has a manhole at its upper end.
    """
    surface_sqft = np.zeros(stages_ft.size)
    for pipe in pipes:
        culvert = culvert_of(pipe)
        barrel, ends_ft = culvert.barrel, [culvert.invert_ft, culvert.outlet_invert_ft]
        # A level pipe is given a hair of fall.
        low_ft, high_ft = min(ends_ft), max(*ends_ft, min(ends_ft) + 0.001)
        deep_sqft, shallow_sqft = (
            np.interp(stages_ft - invert_ft, barrel.depth_ft, barrel.area_sqft)
            for invert_ft in (low_ft, high_ft)
        )
        width_ft = (deep_sqft - shallow_sqft) / (high_ft - low_ft)
        surface_sqft += pipe.count * pipe.length_ft * width_ft
        if pipe.rim_ft is not None:
            is_within = (culvert.invert_ft < stages_ft) & (stages_ft < pipe.rim_ft)
            surface_sqft += MANHOLE_SQFT * is_within
    return surface_sqft
