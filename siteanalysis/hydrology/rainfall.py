"""How a storm's rain is spread over time."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from siteanalysis.hydrology.tables import read_columns

Series: TypeAlias = NDArray[np.float64]
# Not NRCS values: a third party's fit of Type II's peak to HydroCAD's output, in fractions an hour.
_FITTED_TYPE_II_RATES = {11.8: 0.75, 11.9: 1.6, 12.0: 0.214}


@dataclass(frozen=True, eq=False)
class Rainfall:
    """The fraction that has fallen by each hour, joined by straight lines or by a curve."""

    name: str
    hours: Series
    fallen: Series
    smooth: bool = False

    @classmethod
    def nrcs(cls, name: str, *, smooth: bool = False) -> "Rainfall":
        """Return type_ii, type_ia, mse3 or mse4."""
        return cls(name, *read_columns("rainfall_24h", "hour", name), smooth)

    def fallen_by(self, times_h: Series) -> Series:
        """Return the cumulative fraction at some times."""
        if not self.smooth:
            return np.interp(times_h, self.hours, self.fallen)
        rates = self._rates()
        i = np.clip(np.searchsorted(self.hours, times_h) - 1, 0, self.hours.size - 2)
        span = np.diff(self.hours)[i]
        t = np.clip((times_h - self.hours[i]) / span, 0, 1)
        ends = self.fallen[i] + np.diff(self.fallen)[i] * t**2 * (3 - 2 * t)
        curve = ends + span * t * (1 - t) * (rates[i] * (1 - t) - rates[i + 1] * t)
        return np.asarray(np.maximum.accumulate(curve))

    def _rates(self) -> Series:
        """Return the slopes of a monotone cubic (Fritsch and Butland, 1984).

        SciPy's would do, but importing it takes half of the time that a runoff model may.
        """
        spans = np.diff(self.hours)
        means = np.diff(self.fallen) / spans
        early, late = 2 * spans[1:] + spans[:-1], spans[1:] + 2 * spans[:-1]
        with np.errstate(divide="ignore"):
            inner = (early + late) / (early / means[:-1] + late / means[1:])
        rates = np.concatenate([means[:1], inner, means[-1:]])
        for hour, rate in _FITTED_TYPE_II_RATES.items() if self.name == "type_ii" else ():
            rates[np.isclose(self.hours, hour)] = rate
        return rates
