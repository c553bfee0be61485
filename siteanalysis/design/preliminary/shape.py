"""The one shape that a preliminary basin has."""

import math
from dataclasses import dataclass

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.schema.structures import Device, Pond

SIDE_SLOPE = 4
_LENGTH_TO_WIDTH = 3
_POOL_SIDE_SLOPE = 3
_LEAST_POOL_DEPTH_FT = 3
_GREATEST_POOL_DEPTH_FT = 5
_LEAST_FLOOR_WIDTH_FT = 4
LEAST_WET_WIDTH_FT = 2 * _POOL_SIDE_SLOPE * _LEAST_POOL_DEPTH_FT + _LEAST_FLOOR_WIDTH_FT


@dataclass(frozen=True)
class BasinShape:
    """A rectangle `width_ft` across at its lowest outlet, which is at `level_ft`.

    A `wet` one has a permanent pool below that.
    """

    width_ft: float
    level_ft: float
    wet: bool

    @property
    def pool_depth_ft(self) -> float:
        """As deep as the width allows, leaving a floor."""
        if not self.wet:
            return 0
        room_ft = (self.width_ft - _LEAST_FLOOR_WIDTH_FT) // (2 * _POOL_SIDE_SLOPE)
        return min(max(room_ft, _LEAST_POOL_DEPTH_FT), _GREATEST_POOL_DEPTH_FT)

    def sides_ft(self, height_ft: float) -> tuple[float, float]:
        """Return the width and length at a height above the lowest outlet."""
        flare_ft = 2 * height_ft * (SIDE_SLOPE if height_ft > 0 else _POOL_SIDE_SLOPE)
        return self.width_ft + flare_ft, _LENGTH_TO_WIDTH * self.width_ft + flare_ft

    def live_storage_cuft(self, heights_ft: Series) -> Series:
        """Return the volume above the lowest outlet, W L h + z (W + L) h^2 + 4/3 z^2 h^3."""
        width_ft, length_ft = self.sides_ft(0)
        flared_sqft = (
            SIDE_SLOPE * heights_ft * (width_ft + length_ft + 4 / 3 * SIDE_SLOPE * heights_ft)
        )
        return heights_ft * (width_ft * length_ft + flared_sqft)

    def pond(self, outlets: list[Device], height_ft: float) -> Pond:
        """Return the basin built to a height above its lowest outlet, with a row for each foot."""
        heights = [*np.arange(-self.pool_depth_ft, height_ft - 0.01).tolist(), height_ft]
        rows = [(round(self.level_ft + h, 2), round(math.prod(self.sides_ft(h)))) for h in heights]
        return Pond(name="Basin", stage_area=rows, outlet=outlets)
