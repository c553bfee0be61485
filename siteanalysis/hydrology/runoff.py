"""Runoff depth by the curve-number method (TR-55, 1986, chapter 2)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

PAVED_CN = 98
UNCONNECTED_BELOW_PCT = 30


def retention_in(cn: float) -> float:
    """Return the potential maximum retention S (eq. 2-4)."""
    return 1000 / cn - 10


def initial_abstraction_in(cn: float) -> float:
    """Return Ia, the rain that is held before any runs off (eq. 2-2)."""
    return 0.2 * retention_in(cn)


def composite_cn(
    pervious_cn: float, impervious_pct: float, unconnected_fraction: float = 0
) -> float:
    """Return the curve number of partly paved ground (figures 2-3 and 2-4)."""
    credit = 0.5 * unconnected_fraction if impervious_pct < UNCONNECTED_BELOW_PCT else 0
    return pervious_cn + impervious_pct / 100 * (PAVED_CN - pervious_cn) * (1 - credit)


def runoff_in(rain_in: ArrayLike, cn: float) -> NDArray[np.float64]:
    """Return the runoff depth Q (eq. 2-3), which is zero until rain exceeds 0.2 S."""
    retention = retention_in(cn)
    excess = np.maximum(np.asarray(rain_in, float) - initial_abstraction_in(cn), 0)
    return np.asarray(excess**2 / np.maximum(excess + retention, np.finfo(float).tiny))


def weighted_cn(areas: Sequence[float], cns: Sequence[float]) -> float:
    """Return the area-weighted curve number, unrounded (worksheet 2)."""
    return float(np.average(cns, weights=areas))
