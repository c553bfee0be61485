"""Runoff hydrographs by the NRCS dimensionless unit hydrograph (NEH 630, chapter 16)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from siteanalysis.hydrology.runoff import runoff_in
from siteanalysis.hydrology.tables import read_table
from siteanalysis.model.units import SQFT_PER_ACRE

_STORM_H = 24.0


@dataclass(frozen=True)
class Hydrograph:
    """Flow at even steps from the start of the storm."""

    step_h: float
    flow_cfs: NDArray[np.float64]

    @property
    def peak_cfs(self) -> float:
        """The greatest flow."""
        return float(self.flow_cfs.max())

    @property
    def volume_acft(self) -> float:
        """The water that passes in all."""
        return float(self.flow_cfs.sum()) * self.step_h * 3600 / SQFT_PER_ACRE


@cache
def _curve(table: str, x: str, y: str) -> NDArray[np.float64]:
    return np.array([(row[x], row[y]) for row in read_table(table)], float).T


def time_to_peak_h(tc_min: float) -> float:
    """Return Tp, for the unit duration of 0.133 Tc on which the dimensionless curve rests."""
    return 2 / 3 * tc_min / 60


def unit_hydrograph_cfs(acres: float, tc_min: float, step_h: float) -> NDArray[np.float64]:
    """Return the flow from one inch of runoff: table 16-1, scaled to hold exactly that inch."""
    t_over_tp, q_over_qp = _curve("unit_hydrograph", "t_over_tp", "q_over_qp")
    tp_h = time_to_peak_h(tc_min)
    shape = np.interp(np.arange(0, t_over_tp[-1] * tp_h, step_h) / tp_h, t_over_tp, q_over_qp)
    return np.asarray(shape / shape.sum() * acres * SQFT_PER_ACRE / 12 / (step_h * 3600))


def storm_hydrograph(
    acres: float, cn: float, tc_min: float, rain_in: float, distribution: str
) -> Hydrograph:
    """Return the runoff from a 24-hour storm, with rain falling evenly within each 0.1 h."""
    # A whole number of steps to each 0.1 h of the table, and at least 30 to Tc.
    step_h = 0.1 / max(10, np.ceil(180 / tc_min))
    hours, fallen = _curve("rainfall_24h", "hour", distribution)
    times_h = np.linspace(0, _STORM_H, round(_STORM_H / step_h) + 1)
    excess_in = np.diff(runoff_in(rain_in * np.interp(times_h, hours, fallen), cn))
    return Hydrograph(step_h, np.convolve(excess_in, unit_hydrograph_cfs(acres, tc_min, step_h)))
