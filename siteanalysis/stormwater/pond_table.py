"""A pond's storage and outflows by stage, and its permanent pool."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.core.units import IN_PER_FT, S_PER_H
from siteanalysis.hydraulics.outlet_devices import (
    FREE_OUTFALL_FT,
    rating_cfs,
    submergence,
    weir_cfs,
)
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.backed_up import MANHOLE_SQFT, backed_up_sqft
from siteanalysis.stormwater.buried import bed_sqft, buried_stages_ft, void_area_sqft

RIM_WEIR_COEFFICIENT = 2.6
# Slower than this is a liner's leakage, and the pool stays.
SOAKS_FROM_IN_PER_H = 0.05
_STAGES = 400
# Close steps just above each invert follow the sharp start of its curve.
_ABOVE_INVERT_FT = np.linspace(0, 0.7, 15) ** 2
_ABOVE_TOP_FT = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30, 100, 1e3])
_LEAST_POOL_DEPTH_FT = 3.0
_LEAST_MEAN_POOL_DEPTH_FT = 1.5
_LEAST_RIM_FT = 10.0
_LEAST_STANDING_FT = 0.5


@dataclass(frozen=True, kw_only=True, eq=False)
class PondTable:
    """Area, storage and outflows by stage. `pool_sqft` is the surface of a permanent pool, or 0.

    `buried_cuft` is the part of the storage that is in voids below the surface. The area is the
    pond's own, and leaves out any pipes that it fills.
    """

    stages_ft: Series
    area_sqft: Series
    storage_cuft: Series
    buried_cuft: Series
    outflow_cfs: Series
    seepage_cfs: Series
    start_ft: float
    top_ft: float
    pool_sqft: float

    def storage_at(self, stage_ft: float) -> float:
        """Return the cubic feet held at a stage."""
        return float(np.interp(stage_ft, self.stages_ft, self.storage_cuft))

    def buried_at(self, stage_ft: float) -> float:
        """Return the cubic feet held in voids at a stage."""
        return float(np.interp(stage_ft, self.stages_ft, self.buried_cuft))


def pond_discharge_cfs(pond: Pond, stages_ft: Series, tailwater_ft: Series | float) -> Series:
    """Return the flow through a pond's outlets and over its top, between two elevations.

    The top is a weir as long as one side of a square rim.
    """
    rim_ft = math.sqrt(pond.stage_area[-1][1]) if pond.stage_area else _LEAST_RIM_FT
    head_ft = stages_ft - pond.top_ft
    overflow_cfs = weir_cfs(head_ft, rim_ft, RIM_WEIR_COEFFICIENT)
    overflow_cfs *= submergence(head_ft, tailwater_ft - pond.top_ft)
    return rating_cfs(pond.outlet, stages_ft, tailwater_ft) + overflow_cfs


def lowest_outlet_ft(pond: Pond) -> float:
    """Return the level down to which a pond drains through its outlets: with none, its top."""
    barrels_ft = {d.name: d.invert_ft for d in pond.outlet if d.kind == "culvert" and d.name}
    fed = {device.through for device in pond.outlet}
    levels_ft = [
        max(device.invert_ft, barrels_ft.get(str(device.through), device.invert_ft))
        for device in pond.outlet
        if device.name is None or device.name not in fed
    ]
    return max(min([*levels_ft, pond.top_ft]), pond.floor_ft)


def standing_water_sqft(pond: Pond) -> float:
    """Return the surface of the water that stays in a pond between storms."""
    level_ft = min(lowest_outlet_ft(pond), math.inf if pond.start_ft is None else pond.start_ft)
    if pond.infiltration_in_per_h >= SOAKS_FROM_IN_PER_H or not pond.stage_area:
        return 0.0
    stages_ft, sqft = zip(*pond.stage_area, strict=True)
    is_standing = level_ft - stages_ft[0] >= _LEAST_STANDING_FT
    return float(np.interp(level_ft, stages_ft, sqft)) if is_standing else 0.0


def pond_table(
    pond: Pond, *, tailwater_ft: float = FREE_OUTFALL_FT, pipes: Sequence[Reach] = ()
) -> PondTable:
    """Tabulate a pond at some even stages, and more closely where its curves bend.

    Area is linear in stage between the rows given, and storage is by average end areas:
    dS = (A1 + A2) / 2 dh. Above its top a pond has upright walls. Seepage is the infiltration rate
    times the water's surface, or the bed of buried storage. Unless it soaks away, the water below
    the lowest outlet is there before the storm, and so is any that `tailwater_ft` backs up.
    What stands in the `pipes` above it counts as buried storage.
    """
    stages_ft = _stages_ft(pond, tailwater_ft)
    surface_sqft = np.zeros(stages_ft.size)
    if pond.stage_area:
        given_ft, given_sqft = np.array(pond.stage_area, float).T
        surface_sqft = np.interp(stages_ft, given_ft.round(6), given_sqft, left=0)
    void_sqft = void_area_sqft(pond.storage, stages_ft)
    area_sqft = surface_sqft + void_sqft
    if pond.storage:
        area_sqft = np.maximum(area_sqft, min(MANHOLE_SQFT, area_sqft.max()))
    pipes_sqft = backed_up_sqft(pipes, stages_ft)

    outlet_ft = lowest_outlet_ft(pond)
    soaks_away = pond.infiltration_in_per_h >= SOAKS_FROM_IN_PER_H
    start_ft = pond.start_ft
    if start_ft is None:
        start_ft = pond.floor_ft if soaks_away else outlet_ft
    pool_ft = min(start_ft, outlet_ft)
    if tailwater_ft > outlet_ft:
        start_ft = max(start_ft, tailwater_ft)

    soaking_sqft = np.maximum(surface_sqft, bed_sqft(pond.storage))
    return PondTable(
        stages_ft=stages_ft,
        area_sqft=area_sqft,
        storage_cuft=_volumes_cuft(stages_ft, area_sqft + pipes_sqft),
        buried_cuft=_volumes_cuft(stages_ft, void_sqft + pipes_sqft),
        outflow_cfs=pond_discharge_cfs(pond, stages_ft, tailwater_ft),
        seepage_cfs=soaking_sqft * pond.infiltration_in_per_h / IN_PER_FT / S_PER_H,
        start_ft=start_ft,
        top_ft=pond.top_ft,
        pool_sqft=0.0 if soaks_away else _pool_sqft(pond, pool_ft, stages_ft, surface_sqft),
    )


def _volumes_cuft(stages_ft: Series, area_sqft: Series) -> Series:
    return np.append(0, np.cumsum(np.diff(stages_ft) * (area_sqft[1:] + area_sqft[:-1]) / 2))


def _pool_sqft(pond: Pond, pool_ft: float, stages_ft: Series, surface_sqft: Series) -> float:
    """Return the surface of standing water, if it is deep enough to be a permanent pool."""
    vaults_sqft = [
        each.area_sqft or 0
        for each in pond.storage
        if each.kind == "vault"
        and _LEAST_POOL_DEPTH_FT <= round(pool_ft - each.invert_ft, 2) < each.height_ft
    ]
    if vaults_sqft:
        return sum(vaults_sqft)
    if not pond.stage_area or round(pool_ft - pond.stage_area[0][0], 2) < _LEAST_POOL_DEPTH_FT:
        return 0.0
    sqft = float(np.interp(pool_ft, stages_ft, surface_sqft))
    cuft = float(np.interp(pool_ft, stages_ft, _volumes_cuft(stages_ft, surface_sqft)))
    return sqft if cuft >= _LEAST_MEAN_POOL_DEPTH_FT * sqft else 0.0


def _stages_ft(pond: Pond, tailwater_ft: float) -> Series:
    floor_ft, top_ft = pond.floor_ft, pond.top_ft
    starts_ft = [tailwater_ft, *(device.invert_ft for device in pond.outlet)]
    given_ft = [stage_ft for stage_ft, _ in pond.stage_area]
    inside_ft = np.concatenate(
        [
            np.linspace(floor_ft, top_ft, _STAGES),
            given_ft,
            np.subtract(given_ft[:1], 1e-4),
            np.add.outer(starts_ft, _ABOVE_INVERT_FT).ravel(),
            buried_stages_ft(pond.storage),
        ]
    )
    return np.unique(np.append(inside_ft.clip(floor_ft, top_ft), top_ft + _ABOVE_TOP_FT).round(6))
