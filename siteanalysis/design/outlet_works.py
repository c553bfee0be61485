"""A pond's orifice, weirs and barrel, in sizes that can be bought and built."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeVar

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.core.units import IN_PER_FT, S_PER_H
from siteanalysis.hydraulics.outlet_devices import rating_cfs
from siteanalysis.hydraulics.pipes import STANDARD_SIZES_IN, required_diameter_ft
from siteanalysis.hydrology.settling import settled_microns
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.sediment import removal_pct
from siteanalysis.schema.structures import Device, Pond
from siteanalysis.stormwater.level_pool import StorageIndication
from siteanalysis.stormwater.pond_table import pond_table

BARREL = "Barrel"
PIPE_N = 0.013
STEP_H = 0.02
_ORIFICES_IN = (*np.arange(1, 3, 0.25).tolist(), 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12, 15, 18, 24)
# The longest is the rim of a box 6 ft square.
_WEIRS_FT = (0.25, 0.33, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24)
_MOST_BARRELS, _USUAL_BARREL_IN = 4, 60
# Steps here are longer than the check's, so each limit is aimed under.
_AIM = 0.975
_CLEAR_FT = 0.03
_LIVE_STAGES, _OVER_CREST_FT = 60, np.array([0.2, 0.5, 1, 3, 10, 100, 10_000])
_HIGHEST_CREST_SHARE = 0.7
_Option = TypeVar("_Option")


@dataclass(frozen=True, kw_only=True)
class Storm:
    """An inflow at steps of `STEP_H`, and the most that may leave the site with it.

    The pond's outflow counts for 1 / `share` of itself, since other ponds use the rest of the room
    that `bypass_cfs` leaves.
    """

    years: int
    inflow_cfs: Series
    bypass_cfs: Series | float = 0
    limit_cfs: float = math.inf
    share: float = 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Duty:
    """What a pond has to do: hold some storms, and trap a share of the one-year storm's load."""

    storms: list[Storm]
    one_year_cfs: Series
    removal_pct: float
    ordinance: Ordinance

    def with_no_outflow(self) -> "Duty":
        """Return the duty of a basin that has to soak in all that it gets."""
        storms = [Storm(years=s.years, inflow_cfs=s.inflow_cfs, limit_cfs=0) for s in self.storms]
        return replace(self, storms=storms)

    @property
    def outflow_cfs(self) -> float:
        """The most that may have to leave."""
        return max(min(float(storm.inflow_cfs.max()), storm.limit_cfs) for storm in self.storms)

    @property
    def peak_cfs(self) -> float:
        """The greatest inflow."""
        return max(float(storm.inflow_cfs.max()) for storm in self.storms)


class OutletSearch:
    """Routes a duty through one pond, whose water may rise from `outlet_ft` to `high_ft`."""

    def __init__(self, pond: Pond, duty: Duty, outlet_ft: float, high_ft: float) -> None:
        self._duty, self._outlet_ft, self._high_ft = duty, outlet_ft, high_ft
        sill = Device(kind="weir", invert_ft=outlet_ft, length_ft=1)
        whole = pond_table(pond.model_copy(update={"outlet": [sill]}))
        stages_ft = np.append(
            np.linspace(pond.floor_ft - 1e-3, outlet_ft, 9)[:-1],
            _live_stages_ft(outlet_ft, high_ft),
        )
        self._table = replace(
            whole,
            stages_ft=stages_ft,
            storage_cuft=np.interp(stages_ft, whole.stages_ft, whole.storage_cuft)
            + 1e-3 * (stages_ft - stages_ft[0]),
            seepage_cfs=np.interp(stages_ft, whole.stages_ft, whole.seepage_cfs),
        )
        self._storms = sorted(duty.storms, key=lambda storm: -storm.years)

    def devices(self) -> list[Device] | None:
        """Return the outlets that keep the water lowest, or None if that is not low enough.

        The orifice is the largest that meets every limit. Each weir starts where a lesser storm
        stops, so that it leaves that storm alone, and is the longest that meets them.
        """
        live_in = (self._high_ft - self._outlet_ft) * IN_PER_FT
        orifices = [[self._orifice(size)] for size in _ORIFICES_IN if size <= max(live_in / 2, 1)]
        devices = _last_that(self._meets_limits, orifices)
        if devices is None:
            return None
        lesser = {storm.years: storm.inflow_cfs for storm in self._storms[1:]}
        for inflow_cfs in [self._duty.one_year_cfs, *list(lesser.values())[:1]]:
            if self.holds(devices):
                return devices
            options = [self._with_weir(devices, ft) for ft in self._crests_ft(devices, inflow_cfs)]
            devices = min(options, key=self.highest_ft)
        return devices if self.holds(devices) else None

    def _crests_ft(self, devices: list[Device], inflow_cfs: Series) -> list[float]:
        """Return the level at which a lesser storm stops or, if that is too high, some below it."""
        reached_ft = self._route(self._curves(devices), inflow_cfs)[1].max() + _CLEAR_FT
        live_ft = self._high_ft - self._outlet_ft
        rises_ft = [max(reached_ft - self._outlet_ft, 0)]
        if rises_ft[0] > _HIGHEST_CREST_SHARE * live_ft:
            rises_ft = [min(rises_ft[0], 0.9 * live_ft), live_ft / 2, 0]
        return [round(self._outlet_ft + math.ceil(20 * rise_ft) / 20, 2) for rise_ft in rises_ft]

    def _with_weir(self, devices: list[Device], crest_ft: float) -> list[Device]:
        def with_length(length_ft: float) -> list[Device]:
            return [*devices, Device(kind="weir", invert_ft=crest_ft, length_ft=length_ft)]

        lengths_ft = _WEIRS_FT if crest_ft < self._high_ft else ()
        length_ft = _last_that(lambda each: self._meets_limits(with_length(each)), lengths_ft)
        return with_length(length_ft) if length_ft else devices

    def nearest_devices(self) -> list[Device]:
        """Return the orifice that meets every limit below the spillway, or else the smallest."""
        orifices = [[self._orifice(size)] for size in _ORIFICES_IN]
        return _last_that(self._meets_limits, orifices) or orifices[0]

    def holds(self, devices: list[Device]) -> bool:
        """Tell whether every storm stays below the spillway."""
        return self.highest_ft(devices) <= self._high_ft - _CLEAR_FT

    def peak_outflow_cfs(self, devices: list[Device], overflow_ft: float) -> float:
        """Return the most that leaves in any storm, with an overflow of some length at the top."""
        overflow = Device(kind="weir", invert_ft=self._high_ft, length_ft=overflow_ft)
        curves = self._curves([*devices, overflow])
        return max(float(self._route(curves, s.inflow_cfs)[0].max()) for s in self._storms)

    def _orifice(self, diameter_in: float) -> Device:
        return Device(kind="orifice", invert_ft=self._outlet_ft, diameter_in=diameter_in)

    def _curves(self, devices: list[Device]) -> StorageIndication:
        table = self._table
        outflow_cfs = np.zeros(table.stages_ft.size)
        for device in devices:
            sizes = device.kind, device.invert_ft, device.diameter_in, device.length_ft
            own_cfs = _rating_cfs(*sizes, self._outlet_ft, self._high_ft)
            outflow_cfs[-own_cfs.size :] += own_cfs
        return StorageIndication(table.storage_cuft, outflow_cfs, table.seepage_cfs, STEP_H)

    def _route(self, curves: StorageIndication, inflow_cfs: Series) -> tuple[Series, Series]:
        """Return the outflow and the stage at each step."""
        table, indication_cfs = self._table, curves.indication_cfs
        start_cfs = float(np.interp(table.start_ft, table.stages_ft, indication_cfs))
        by_step_cfs = curves.by_step_cfs(inflow_cfs, start_cfs)
        return (
            np.interp(by_step_cfs, indication_cfs, curves.outflow_cfs),
            np.interp(by_step_cfs, indication_cfs, table.stages_ft),
        )

    def highest_ft(self, devices: list[Device]) -> float:
        """Return the highest that any storm rises."""
        curves = self._curves(devices)
        return max(float(self._route(curves, s.inflow_cfs)[1].max()) for s in self._storms)

    def _meets_limits(self, devices: list[Device]) -> bool:
        curves = self._curves(devices)
        return self._traps_pct(curves) >= self._duty.removal_pct and all(
            (storm.bypass_cfs + self._route(curves, storm.inflow_cfs)[0] / storm.share / _AIM).max()
            <= storm.limit_cfs
            for storm in self._storms
            if math.isfinite(storm.limit_cfs)
        )

    def _traps_pct(self, curves: StorageIndication) -> float:
        duty, table = self._duty, self._table
        outflow_cfs, stages_ft = self._route(curves, duty.one_year_cfs)
        if table.pool_sqft:
            microns = settled_microns(float(outflow_cfs.max()) / _AIM, table.pool_sqft)
            return removal_pct(microns, duty.ordinance)
        if not table.seepage_cfs.any():
            return 0.0
        # What still stands over the outlet at the end has yet to leave by it.
        left_cuft = max(table.storage_at(stages_ft[-1]) - table.storage_at(self._outlet_ft), 0)
        lost_cfs = outflow_cfs.sum() + left_cuft / (STEP_H * S_PER_H)
        return 100 * (1 - float(lost_cfs / _AIM / max(duty.one_year_cfs.sum(), 1e-9)))


def _live_stages_ft(outlet_ft: float, high_ft: float) -> Series:
    """Return a few stages from an outlet up, closest together just above it."""
    live_ft = outlet_ft + (high_ft - outlet_ft) * np.linspace(0, 1, _LIVE_STAGES) ** 1.5
    return np.append(live_ft, high_ft + _OVER_CREST_FT)


@lru_cache(2048)
def _rating_cfs(
    kind: Literal["orifice", "weir"],
    invert_ft: float,
    diameter_in: float | None,
    length_ft: float | None,
    outlet_ft: float,
    high_ft: float,
) -> Series:
    size = {"diameter_in": diameter_in} if diameter_in else {"length_ft": length_ft}
    device = Device.model_validate({"kind": kind, "invert_ft": invert_ft, **size})
    return rating_cfs([device], _live_stages_ft(outlet_ft, high_ft))


def _last_that(holds: Callable[[_Option], bool], options: Sequence[_Option]) -> _Option | None:
    """Return the last of ever larger options for which something holds."""
    count = bisect.bisect_left(options, True, key=lambda option: not holds(option))
    return options[count - 1] if count else None


def barrel_for(
    flow_cfs: float,
    inverts_ft: tuple[float, float],
    length_ft: float,
    levels_ft: tuple[float, float],
) -> tuple[Device, bool]:
    """Return the least pipe that carries a flow just full, and whether it has the head for it.

    `levels_ft` are the highest water above it, and the highest that its crown may be.
    """
    (invert_ft, end_ft), (high_ft, crown_ft) = inverts_ft, levels_ft
    slope = (invert_ft - end_ft) / length_ft
    sizes_in = [size for size in STANDARD_SIZES_IN if size <= (crown_ft - invert_ft) * IN_PER_FT]
    options = [(size, count) for count in range(1, _MOST_BARRELS + 1) for size in sizes_in]
    # Where none fits, the bank is raised over the pipe.
    options += [(size, 2) for size in STANDARD_SIZES_IN]
    barrels = [
        Device(
            kind="culvert",
            name=BARREL,
            invert_ft=invert_ft,
            outlet_invert_ft=end_ft,
            length_ft=length_ft,
            diameter_in=diameter_in,
            count=count,
        )
        for diameter_in, count in options
        if diameter_in >= required_diameter_ft(flow_cfs / count, slope, PIPE_N) * IN_PER_FT
        or diameter_in == STANDARD_SIZES_IN[-1]
    ]
    for barrel in barrels:
        is_usual = (barrel.diameter_in or 0) <= max(_USUAL_BARREL_IN, barrels[0].diameter_in or 0)
        if is_usual and rating_cfs([barrel], np.array([high_ft])) >= flow_cfs:
            return barrel, True
    return barrels[0], False
