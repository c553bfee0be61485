"""Level-pool routing by storage indication (NEH 630, chapter 17)."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.core.units import S_PER_H
from siteanalysis.stormwater.pond_table import PondTable

_DRAINED_WITHIN_FT = 0.1
_DRAWDOWN_STAGES = 200
# A loop over Python's own floats is several times as fast as one over an array's, uncompiled.
_Floats: TypeAlias = list[float] | Series


@dataclass(frozen=True)
class PondFlow:
    """A storm's passage through a pond."""

    inflow_cfs: Series
    outflow_cfs: Series
    seepage_cfs: Series
    stage_ft: Series


class StorageIndication:
    """A pond's curves for routing at one time step, by the modified Puls method.

    Continuity over a step dt gives I1 + I2 + (2 S1 / dt - O1) = 2 S2 / dt + O2. The right side is
    the storage indication, from which the curves give the stage and the outflow. O includes
    seepage. The water is level, and the outflow depends on the stage alone: there is no tailwater.
    """

    def __init__(
        self, storage_cuft: Series, outflow_cfs: Series, seepage_cfs: Series | float, step_h: float
    ) -> None:
        storage_cfs = 2 * storage_cuft / (step_h * S_PER_H)  # 2 S / dt
        # No step may let out more than is there to go, or a nearly empty pond would ring.
        last_held = max(int((outflow_cfs > 0).argmax()) - 1, 0)
        self.outflow_cfs = np.minimum(
            outflow_cfs, np.maximum(storage_cfs - storage_cfs[last_held], 0)
        )
        self.seepage_cfs = np.minimum(seepage_cfs, storage_cfs - self.outflow_cfs)
        self.indication_cfs = storage_cfs + self.outflow_cfs + self.seepage_cfs
        self._carryover_cfs = 2 * storage_cfs - self.indication_cfs
        self._slopes = np.diff(self._carryover_cfs) / np.diff(self.indication_cfs)

    def by_step_cfs(self, inflow_cfs: Series, start_cfs: float, *, to_peak: bool = False) -> Series:
        """Return 2 S / dt + O at each step. `to_peak` stops once it and the inflow both fall."""
        sums_cfs = inflow_cfs[:-1] + inflow_cfs[1:]  # I1 + I2
        curves = sums_cfs, self.indication_cfs, self._carryover_cfs, self._slopes
        stops_after = int(inflow_cfs.argmax()) if to_peak else inflow_cfs.size
        # A site has loaded the compiler for its terrain. A model is done before that could load.
        if "siteanalysis.terrain.compiled" in sys.modules:
            by_step = np.full(inflow_cfs.size, start_cfs)
            return by_step[: _compiled_steps()(*curves, by_step, stops_after)]
        listed = [start_cfs] * inflow_cfs.size
        sums, indications, carryovers, slopes = (curve.tolist() for curve in curves)
        count = _steps(sums, indications, carryovers, slopes, listed, stops_after)
        return np.fromiter(listed, float, count)


def _steps(
    sums: _Floats,
    indications: _Floats,
    carryovers: _Floats,
    slopes: _Floats,
    by_step: _Floats,
    stops_after: int,
) -> int:
    """Fill in each indication after the first, and return how many there are."""
    row, last_row, indication = 0, len(slopes) - 1, by_step[0]
    low, high, carryover, slope = indications[0], indications[1], carryovers[0], slopes[0]
    for step, inflows in enumerate(sums, 1):
        # Most steps stay between the same two rows of the curves.
        if not low <= indication < high:
            while row < last_row and indication >= indications[row + 1]:
                row += 1
            while row > 0 and indication < indications[row]:
                row -= 1
            low, high = indications[row], indications[row + 1]
            carryover, slope = carryovers[row], slopes[row]
        before, indication = indication, inflows + (carryover + slope * (indication - low))
        if step > stops_after and indication < before:
            return step
        by_step[step] = indication
    return len(by_step)


@cache
def _compiled_steps() -> Callable[..., int]:
    from siteanalysis.terrain.compiled import kernel

    return kernel(_steps)


def route_pond(table: PondTable, inflow_cfs: Series, step_h: float) -> PondFlow:
    """Route a hydrograph through a pond, from its starting level."""
    curves = StorageIndication(table.storage_cuft, table.outflow_cfs, table.seepage_cfs, step_h)
    indication_cfs = curves.indication_cfs
    start_cfs = float(np.interp(table.start_ft, table.stages_ft, indication_cfs))
    by_step_cfs = curves.by_step_cfs(inflow_cfs, start_cfs)
    # Water rises only while more comes in than leaves. The step that fills a vault can overshoot.
    leaving_cfs = np.maximum.accumulate(curves.outflow_cfs + curves.seepage_cfs)
    if 0 < inflow_cfs.max() < leaving_cfs[-1]:
        most_cfs = float(np.interp(inflow_cfs.max(), leaving_cfs, indication_cfs))
        by_step_cfs = np.minimum(by_step_cfs, max(most_cfs, start_cfs))
    return PondFlow(
        inflow_cfs=inflow_cfs,
        outflow_cfs=np.interp(by_step_cfs, indication_cfs, curves.outflow_cfs),
        seepage_cfs=np.interp(by_step_cfs, indication_cfs, curves.seepage_cfs),
        stage_ft=np.interp(by_step_cfs, indication_cfs, table.stages_ft),
    )


def drawdown_h(table: PondTable, flow: PondFlow, step_h: float) -> float | None:
    """Return the time from the peak until the pond is within 0.1 ft of its start, if it ever is.

    Past the end of the hydrograph nothing flows in, so the rest takes t = integral of dS / O.
    """
    falling_ft = flow.stage_ft[flow.stage_ft.argmax() :]
    drained_ft = table.start_ft + _DRAINED_WITHIN_FT
    if falling_ft[-1] <= drained_ft:
        return float(np.argmax(falling_ft <= drained_ft) * step_h)
    stages_ft = np.linspace(drained_ft, falling_ft[-1], _DRAWDOWN_STAGES)
    leaving_cfs = np.interp(stages_ft, table.stages_ft, table.outflow_cfs + table.seepage_cfs)
    if leaving_cfs[0] <= 0:
        return None
    storage_cuft = np.interp(stages_ft, table.stages_ft, table.storage_cuft)
    routed_h = (falling_ft.size - 1) * step_h
    return routed_h + float(np.trapezoid(1 / leaving_cfs, storage_cuft)) / S_PER_H
