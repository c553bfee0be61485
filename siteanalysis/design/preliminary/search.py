"""A quick search for the narrowest basin that holds each storm's outflow to a limit."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.design.preliminary.shape import LEAST_WET_WIDTH_FT, BasinShape
from siteanalysis.hydraulics.outlet_devices import rating_cfs
from siteanalysis.hydrology.settling import pool_needed_sqft
from siteanalysis.schema.structures import Device, Pond
from siteanalysis.stormwater.cautions import LEAST_FREEBOARD_FT
from siteanalysis.stormwater.level_pool import StorageIndication

_LIVE_DEPTH_FT = 4.0
_ORIFICES_IN = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 18, 21, 24, 30, 36)
_SHORT_WEIRS_FT = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8)
_WEIRS_FT = (*_SHORT_WEIRS_FT, 10, 12, 15, 20, 25, 30, 40)
_WIDTHS_FT = np.unique(np.geomspace(4, 1500, 200).round()).tolist()
_SPILLWAY_COEFFICIENT = 2.6
_LEAST_SPILLWAY_FT = 4
_SPILLWAY_BREADTH_FT = 10
_SEARCH_STEP_H = 0.04
_HEIGHTS_FT = np.append(np.arange(0, 5, 0.05), np.geomspace(5, 60, 20))
_CRESTS_TRIED = 3
# A weir takes at most this share of an end, and a spillway of a side.
_SIDE_SHARE = 0.5
_WIDTHS_OFFERED = 4
# The search is coarser than the proof, so it aims under each limit, and lower if the proof fails.
_AIMS = (0.985, 0.93, 0.8)


@dataclass(frozen=True, kw_only=True)
class Demand:
    """An inflow, and the most that may leave. With `microns`, the pool sets that instead.

    Each square foot of pool adds a little to the inflow, since it is water in place of lawn.
    """

    inflow_cfs: Series
    per_pool_sqft_cfs: Series
    step_h: float
    limit_cfs: float = math.inf
    microns: float | None = None
    aim: float = 1.0

    def coarser(self, aim: float) -> "Demand":
        """Return the same water in longer steps, for a search that aims at a share of the limit."""
        group = max(1, int(_SEARCH_STEP_H / self.step_h))
        steps = np.flatnonzero(self.inflow_cfs + self.per_pool_sqft_cfs)
        first, last = steps[[0, -1]] if steps.size else (0, 0)
        flowing = np.array([self.inflow_cfs, self.per_pool_sqft_cfs])[:, first : last + 1]
        padded = np.pad(flowing, ((0, 0), (group, 2 * group - flowing.shape[1] % group)))
        inflow_cfs, pool_cfs = padded.reshape(2, -1, group).mean(axis=2)
        step_h = self.step_h * group
        return replace(
            self, inflow_cfs=inflow_cfs, per_pool_sqft_cfs=pool_cfs, step_h=step_h, aim=aim
        )


class _Outlets(NamedTuple):
    """An orifice at the basin's level, and perhaps a weir some height above that."""

    orifice_in: float
    crest_ft: float = 0
    weir_ft: float = 0

    def devices(self, level_ft: float) -> list[Device]:
        orifice = Device(kind="orifice", invert_ft=level_ft, diameter_in=self.orifice_in)
        if not self.weir_ft:
            return [orifice]
        crest_ft = round(level_ft + self.crest_ft, 2)
        return [orifice, Device(kind="weir", invert_ft=crest_ft, length_ft=self.weir_ft)]


class _Trial(NamedTuple):
    """Outlets that meet some demands, and how far each of those rises above the lowest."""

    outlets: _Outlets
    heights_ft: list[float]


def candidate_basins(demands: list[Demand], level_ft: float) -> Iterator[tuple[BasinShape, Pond]]:
    """Yield the narrowest basin that a quick search passes, and then safer ones, to be proven."""
    peak_cfs = max(float(demand.inflow_cfs.max()) for demand in demands)
    for aim in _AIMS:
        yield from _narrowest([demand.coarser(aim) for demand in demands], level_ft, peak_cfs)


def _narrowest(
    demands: list[Demand], level_ft: float, peak_cfs: float
) -> Iterator[tuple[BasinShape, Pond]]:
    """Bisect on the width, taking a wider basin to do no worse than a narrower one."""
    wet = any(demand.microns for demand in demands)
    spillway_ft = _spillway(level_ft, peak_cfs).length_ft or 0
    shapes = [
        shape
        for shape in (BasinShape(width_ft, level_ft, wet) for width_ft in _WIDTHS_FT)
        if shape.width_ft >= (LEAST_WET_WIDTH_FT if wet else 0)
        and spillway_ft <= _SIDE_SHARE * shape.sides_ft(LEAST_FREEBOARD_FT)[1]
    ]
    best_trial = cache(lambda shape: _best_trial(shape, demands))
    first = bisect.bisect_left(shapes, True, key=lambda shape: best_trial(shape) is not None)
    for shape in shapes[first : first + _WIDTHS_OFFERED]:
        if trial := best_trial(shape):
            crest_ft = math.ceil(max(trial.heights_ft) * 10 + 0.2) / 10
            outlets = [*trial.outlets.devices(level_ft), _spillway(level_ft + crest_ft, peak_cfs)]
            yield shape, shape.pond(outlets, crest_ft + LEAST_FREEBOARD_FT)


def _spillway(crest_ft: float, peak_cfs: float) -> Device:
    """Size L = Q / (C H^1.5), to pass the worst inflow within the freeboard if all else blocks."""
    length_ft = math.ceil(peak_cfs / (_SPILLWAY_COEFFICIENT * LEAST_FREEBOARD_FT**1.5))
    return Device(
        kind="spillway",
        invert_ft=round(crest_ft, 2),
        length_ft=max(_LEAST_SPILLWAY_FT, length_ft),
        breadth_ft=_SPILLWAY_BREADTH_FT,
    )


def _best_trial(shape: BasinShape, demands: list[Demand]) -> _Trial | None:
    """Return the orifice and weir that keep the water lowest, if that is low enough."""
    alone = _largest_that_passes(shape, _orifices(demands), demands)
    if alone is None:
        return None
    trials = [alone]
    risen = list(zip(alone.heights_ft, demands, strict=True))
    # A weir starts where a smaller storm stops, so that it leaves that storm alone.
    crests_ft = {
        math.ceil(height_ft * 10) / 10
        for height_ft, demand in risen
        if height_ft < _LIVE_DEPTH_FT and not demand.microns
    }
    for crest_ft in sorted(crests_ft)[:_CRESTS_TRIED]:
        weirs = [
            _Outlets(alone.outlets.orifice_in, crest_ft, length_ft)
            for length_ft in _WEIRS_FT
            if length_ft <= _SIDE_SHARE * shape.width_ft
        ]
        over_crest = [demand for height_ft, demand in risen if height_ft > crest_ft]
        if over_crest and (trial := _largest_that_passes(shape, weirs, over_crest)):
            trials.append(trial)
    best = min(trials, key=lambda trial: max(trial.heights_ft))
    return best if max(best.heights_ft) <= _LIVE_DEPTH_FT else None


def _orifices(demands: list[Demand]) -> list[_Outlets]:
    """Return the sizes up to the first that passes the worst inflow when just full."""
    peak_cfs = max(float(demand.inflow_cfs.max()) for demand in demands)
    orifices = []
    for diameter_in in _ORIFICES_IN:
        orifices.append(_Outlets(diameter_in))
        if np.interp(diameter_in / 12, _HEIGHTS_FT, _outflow_cfs(orifices[-1])) >= peak_cfs:
            break
    return orifices


def _largest_that_passes(
    shape: BasinShape, options: list[_Outlets], demands: list[Demand]
) -> _Trial | None:
    """Return the last of ever larger sets of outlets that meets every demand."""
    heights_ft: dict[int, list[float] | None] = {}

    def fails(index: int) -> bool:
        heights_ft[index] = _peak_heights_ft(shape, options[index], demands)
        return heights_ft[index] is None

    last = bisect.bisect_left(range(len(options)), True, key=fails) - 1
    passing_ft = heights_ft.get(last)
    return _Trial(options[last], passing_ft) if passing_ft else None


@cache
def _outflow_cfs(outlets: _Outlets) -> Series:
    if not outlets.weir_ft:
        return rating_cfs(outlets.devices(0), _HEIGHTS_FT)
    return _outflow_cfs(_Outlets(outlets.orifice_in)) + rating_cfs(
        outlets.devices(0)[1:], _HEIGHTS_FT
    )


def _peak_heights_ft(
    shape: BasinShape, outlets: _Outlets, demands: list[Demand]
) -> list[float] | None:
    """Return how high each storm rises, or None if one leaves too fast."""
    storage_cuft, heights_ft = shape.live_storage_cuft(_HEIGHTS_FT), []
    pool_sqft = math.prod(shape.sides_ft(0)) if shape.wet else 0
    by_step = {
        step_h: StorageIndication(storage_cuft, _outflow_cfs(outlets), 0, step_h)
        for step_h in {demand.step_h for demand in demands}
    }
    for demand in demands:
        curves = by_step[demand.step_h]
        inflow_cfs = demand.inflow_cfs + pool_sqft * demand.per_pool_sqft_cfs
        peak_cfs = curves.by_step_cfs(inflow_cfs, 0.0, to_peak=True).max()
        limit_cfs = demand.limit_cfs
        if demand.microns:
            limit_cfs = pool_sqft / pool_needed_sqft(1, demand.microns)
        if np.interp(peak_cfs, curves.indication_cfs, curves.outflow_cfs) > demand.aim * limit_cfs:
            return None
        heights_ft.append(float(np.interp(peak_cfs, curves.indication_cfs, _HEIGHTS_FT)))
    return heights_ft
