"""TR-55's graphical peak (chapter 4) and its estimate of detention storage (chapter 6)."""

import math

import numpy as np

from siteanalysis.hydrology.runoff import initial_abstraction_in, runoff_in
from siteanalysis.hydrology.tables import read_table

LEAST_CN = 40
_TYPES = {"type_ii": "II", "type_ia": "IA"}
# Table F-2, and table 4-2 by percent of pond and swamp.
_STORAGE_CUBICS = {"II": (0.682, -1.43, 1.64, -0.804), "IA": (0.660, -1.76, 1.96, -0.730)}
_POND_FACTORS = {0: 1.0, 0.2: 0.97, 1: 0.87, 3: 0.75, 5: 0.72}
_ACRES_PER_SQUARE_MILE = 640


class OutsideLimitsError(ValueError):
    """A method was asked for where its publisher says that it does not hold."""


def _rainfall_type(distribution: str) -> str:
    if distribution not in _TYPES:
        raise OutsideLimitsError(f"TR-55 has no curve for {distribution} rainfall")
    return _TYPES[distribution]


def unit_peak_csm_per_in(tc_h: float, ia_over_p: float, distribution: str) -> float:
    """Return qu (exhibit 4, by table F-1).

    The book takes the last curve past Ia/P = 0.5. That overstates peaks several-fold, and so the
    release that a site is allowed, so it is refused here.
    """
    kind = _rainfall_type(distribution)
    if not 0.1 <= round(tc_h, 6) <= 10:
        raise OutsideLimitsError(f"Tc is {tc_h:.2f} h, outside 0.1 to 10 h")
    if ia_over_p > 0.5:
        raise OutsideLimitsError(f"Ia/P is {ia_over_p:.2f}, over 0.5")
    rows = [row for row in read_table("unit_peak") if row["rainfall_type"] == kind]
    peaks = [
        10 ** sum(float(row[f"c{n}"]) * math.log10(tc_h) ** n for n in range(3)) for row in rows
    ]
    return float(np.interp(ia_over_p, [float(row["ia_over_p"]) for row in rows], peaks))


def pond_factor(pond_swamp_pct: float) -> float:
    """Return Fp, from the nearest row of table 4-2."""
    if pond_swamp_pct > max(_POND_FACTORS):
        raise OutsideLimitsError(f"{pond_swamp_pct:g}% is pond or swamp, over 5%")
    return _POND_FACTORS[min(_POND_FACTORS, key=lambda row: abs(row - pond_swamp_pct))]


def graphical_peak_cfs(
    acres: float,
    cn: float,
    tc_min: float,
    rain_in: float,
    distribution: str,
    pond_swamp_pct: float = 0,
) -> float:
    """Return the peak discharge (eq. 4-1)."""
    if cn < LEAST_CN:
        raise OutsideLimitsError(f"the curve number is under {LEAST_CN}")
    unit_peak = unit_peak_csm_per_in(
        tc_min / 60, initial_abstraction_in(cn) / rain_in, distribution
    )
    square_miles = acres / _ACRES_PER_SQUARE_MILE
    return unit_peak * square_miles * float(runoff_in(rain_in, cn)) * pond_factor(pond_swamp_pct)


def storage_ratio(outflow_over_inflow: float, distribution: str) -> float:
    """Return Vs/Vr (figure 6-1, by table F-2). It may be up to 25% too large."""
    cubic = _STORAGE_CUBICS[_rainfall_type(distribution)]
    if not 0.1 <= outflow_over_inflow <= 0.8:
        raise OutsideLimitsError(f"qo/qi is {outflow_over_inflow:.2f}, outside 0.1 to 0.8")
    return sum(c * outflow_over_inflow**n for n, c in enumerate(cubic))
