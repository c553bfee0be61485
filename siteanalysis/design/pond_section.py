"""A practice's cross section, and the basin that it makes around a core.

A basin is every point within some distance of its core, a polygon. So its contours are parallel,
its corners are round, and no side is steeper than the section.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.core.units import IN_PER_FT
from siteanalysis.design.basin_core import Core
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.schema.structures import BuriedStorage, Pond, PondKind

# Wide enough for a machine, and over the 15 ft that WDNR 1003 asks of a floor.
_FLOOR_HALF_WIDTH_FT = 8.0
_VAULT_HALF_WIDTH_FT = 4.0
_VAULT_POOL_FT = 3.5
_VAULT_AIR_FT = 0.3
# A bank is built a little high, so that its freeboard survives being gridded.
_OVERBUILD_FT = 0.1
_GARDEN_PONDING_FT = 1.0
_GARDEN_SOIL_FT = 2.0
_GARDEN_VOID_PCT = 27
_STAGE_STEP_FT = 0.25
# Chambers in stone: their share of voids, the most that soaks away from them, and in how long.
_BED_VOID_PCT, _BED_DEPTH_FT, _BED_DRAINS_H = 60, 4.5, 54
# And a slope a little flat, for the same reason.
_FLATTER = 1.05
_BERM_TOP_FT = 4.0
# A forebay's berm is under a pool, and above a floor.
_BERM_UNDER_FT, _BERM_OVER_FT = 1.0, 0.5
# The least that leaves a pool a mean depth over 1.5 ft, with its shelf and its berm.
_LEAST_POOL = Core(40, 12)
_LEAST_FLOOR = Core(12, 2)
_TITLES = {
    "wet": "Wet Pond",
    "dry": "Dry Basin",
    "infiltration": "Infiltration Basin",
    "bioretention": "Bioretention Cell",
    "buried": "Vault",
}


@dataclass(frozen=True, kw_only=True)
class Section:
    """Water rises `live_ft` from the lowest outlet to `high_ft`, the crest of the spillway."""

    kind: PondKind
    high_ft: float
    live_ft: float
    defaults: DesignDefaults
    soaks_in_per_h: float = 0

    @property
    def title(self) -> str:
        """What it is called."""
        is_bed = self.kind == "buried" and self.soaks_in_per_h
        return "Infiltration Bed" if is_bed else _TITLES[self.kind]

    @property
    def side_slope(self) -> float:
        """The run for each foot of rise, above the water."""
        return self.defaults.side_slope * _FLATTER

    @property
    def least_core(self) -> Core:
        """The smallest that is built."""
        return _LEAST_POOL if self.kind == "wet" else _LEAST_FLOOR

    @property
    def has_forebay(self) -> bool:
        """Whether a berm parts its inlet's end from the rest."""
        return self.kind in ("wet", "infiltration", "bioretention")

    @property
    def outlet_ft(self) -> float:
        """The invert of the lowest outlet."""
        return round(self.high_ft - self.live_ft, 2)

    @property
    def top_ft(self) -> float:
        """The top of the bank, or a vault's ceiling."""
        if self.kind == "buried":
            return self.high_ft + _VAULT_AIR_FT
        return self.high_ft + self.defaults.freeboard_ft + _OVERBUILD_FT

    @property
    def base_ft(self) -> float:
        """The permanent pool, or else the floor, with as much over it as soaks in in time."""
        most_ft = _GARDEN_PONDING_FT if self.kind == "bioretention" else self.defaults.ponding_ft
        soaked_ft = self.soaks_in_per_h * self.defaults.ponding_h / IN_PER_FT
        if self.kind == "buried":
            most_ft = _BED_DEPTH_FT
            soaked_ft = self.soaks_in_per_h * _BED_DRAINS_H / IN_PER_FT * 100 / _BED_VOID_PCT
        return round(self.outlet_ft - min(most_ft, soaked_ft), 2)

    @property
    def bottom_ft(self) -> float:
        """How deep it is dug."""
        return self.knots[0][1] - (_GARDEN_SOIL_FT if self.kind == "bioretention" else 0)

    @cached_property
    def knots(self) -> list[tuple[float, float]]:
        """Each break in the section, as (ft from the core, elevation)."""
        defaults, base_ft = self.defaults, self.base_ft
        if self.kind == "buried":
            pool_ft = 0 if self.soaks_in_per_h else _VAULT_POOL_FT
            walls_ft = (base_ft - pool_ft, base_ft, self.top_ft)
            return [(_VAULT_HALF_WIDTH_FT, level_ft) for level_ft in walls_ft]
        knots = [(_FLOOR_HALF_WIDTH_FT, base_ft)]
        if self.kind == "wet":
            shelf_ft = defaults.shelf_width_ft / defaults.shelf_slope
            run_ft = (defaults.pool_depth_ft - shelf_ft) * defaults.pool_slope
            knots = [
                (0.0, base_ft - defaults.pool_depth_ft),
                (run_ft, base_ft - shelf_ft),
                (run_ft + defaults.shelf_width_ft, base_ft),
            ]
        return [*knots, (knots[-1][0] + (self.top_ft - base_ft) * self.side_slope, self.top_ft)]

    @property
    def base_offset_ft(self) -> float:
        """From the core to the edge of the pool or the floor."""
        return self.knots[-2][0]

    @property
    def rim_offset_ft(self) -> float:
        """From the core to the top of the bank."""
        return self.knots[-1][0]

    def heights_ft(self, offsets_ft: FloatArray) -> FloatArray:
        """Return the surface at some distances from the core, within the rim."""
        knots_ft, levels_ft = np.array(self.knots).T
        return np.asarray(np.interp(offsets_ft, knots_ft, levels_ft))

    def berm_station_ft(self, core: Core) -> float:
        """Return how far along a core, from its center, the forebay's berm lies."""
        whole_ft = core.length_ft + 2 * self.base_offset_ft
        from_end_ft = whole_ft * self.defaults.forebay_pct / 100 - self.base_offset_ft / 2
        return max(from_end_ft, 2 * _BERM_TOP_FT * (self.kind == "wet")) - core.length_ft / 2

    def berm_heights_ft(self, from_berm_ft: FloatArray) -> FloatArray:
        """Return the forebay's berm at some distances from its centerline."""
        crest_ft, slope = self.base_ft + _BERM_OVER_FT, self.side_slope
        if self.kind == "wet":
            crest_ft, slope = self.base_ft - _BERM_UNDER_FT, self.defaults.pool_slope
        return np.asarray(crest_ft - (from_berm_ft - _BERM_TOP_FT / 2).clip(0) / slope)

    def forebay(self, core: Core) -> Geometry:
        """Return the part of the pool or the floor that is behind the berm."""
        water = core.polygon.buffer(self.base_offset_ft, 8)
        berm_xy = core.center + self.berm_station_ft(core) * core.axes[0]
        behind = shapely.LineString([berm_xy, berm_xy - water.length * core.axes[0]])
        return water & behind.buffer(water.length, cap_style="flat")

    def description(self, core: Core) -> str:
        """Say what is to be built."""
        length_ft, width_ft = 2 * (core.half_ft + self.rim_offset_ft)
        size, sqft = f"{length_ft:.0f} by {width_ft:.0f} ft", self.base_sqft(core.polygon)
        if self.kind == "buried" and self.soaks_in_per_h:
            return (
                f"chambers in a bed of stone {size}, from {self.bottom_ft:.2f} to "
                f"{self.top_ft:.2f} ft, with {_BED_VOID_PCT}% voids and a lined first row that "
                "can be flushed"
            )
        if self.kind == "buried":
            return (
                f"a watertight vault {size}, from {self.bottom_ft:.2f} to {self.top_ft:.2f} ft, "
                f"with a pool {_VAULT_POOL_FT:g} ft deep"
            )
        base = f"a floor of {sqft:,.0f} sq ft at {self.base_ft:.2f} ft"
        if self.kind == "wet":
            base = (
                f"a pool of {sqft:,.0f} sq ft at {self.base_ft:.2f} ft that is "
                f"{self.defaults.pool_depth_ft:g} ft deep, a safety shelf"
            )
        if self.kind == "bioretention":
            base += f" on {_GARDEN_SOIL_FT:g} ft of engineered soil"
        return (
            f"{size}, with {base}{', a forebay' if self.has_forebay else ''}, slopes of "
            f"{self.defaults.side_slope:g}:1, and a bank {self.defaults.top_width_ft:g} ft wide at "
            f"{self.top_ft:.2f} ft"
        )

    def base_sqft(self, core: Geometry) -> float:
        """Return the area of the pool or the floor."""
        return _area_within_sqft(core, self.base_offset_ft)

    def stage_area(self, core: Geometry) -> list[tuple[float, float]]:
        """Return rows of (ft, sq ft)."""
        offsets_ft, levels_ft = zip(*self.knots, strict=True)
        stages_ft = np.union1d(np.arange(levels_ft[0], self.top_ft, _STAGE_STEP_FT), levels_ft)
        return [
            (stage_ft, _area_within_sqft(core, float(np.interp(stage_ft, levels_ft, offsets_ft))))
            for stage_ft in np.unique(stages_ft.round(3)).tolist()
        ]

    def pond(self, core: Geometry, name: str = "") -> Pond:
        """Return the pond that it makes, with no outlets."""
        floor_sqft = round(self.base_sqft(core))
        keys: dict[str, Any] = {"name": name, "kind": self.kind}
        if self.soaks_in_per_h:
            keys["infiltration_in_per_h"] = self.soaks_in_per_h
        voids: dict[str, Any] = {"invert_ft": round(self.bottom_ft, 2), "area_sqft": floor_sqft}
        if self.kind == "buried":
            voids["depth_ft"] = round(self.top_ft - self.bottom_ft, 2)
            if self.soaks_in_per_h:
                return Pond(
                    **keys, storage=[BuriedStorage(kind="stone", void_pct=_BED_VOID_PCT, **voids)]
                )
            return Pond(**keys, storage=[BuriedStorage(kind="vault", **voids)])
        if self.kind == "bioretention":
            voids |= {"depth_ft": _GARDEN_SOIL_FT, "void_pct": _GARDEN_VOID_PCT}
            keys["storage"] = [BuriedStorage(kind="stone", **voids)]
        return Pond(**keys, stage_area=self.stage_area(core))


def _area_within_sqft(core: Geometry, offset_ft: float) -> float:
    """Return Steiner's A + P d + pi d^2, which is exact for a convex core."""
    return float(core.area + core.length * offset_ft + math.pi * offset_ft**2)
