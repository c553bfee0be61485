"""Runoff depth by the curve-number method (TR-55, 1986, chapter 2)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def retention_in(cn: float) -> float:
    """Return the potential maximum retention S (eq. 2-4)."""
    return 1000 / cn - 10


def runoff_in(rain_in: ArrayLike, cn: float) -> NDArray[np.float64]:
    """Return the runoff depth Q (eq. 2-3), which is zero until rain exceeds 0.2 S."""
    retention = retention_in(cn)
    excess = np.maximum(np.asarray(rain_in, float) - 0.2 * retention, 0)
    return np.asarray(excess**2 / np.maximum(excess + retention, np.finfo(float).tiny))


def weighted_cn(areas: Sequence[float], cns: Sequence[float]) -> float:
    """Return the area-weighted curve number, unrounded (worksheet 2)."""
    return float(np.average(cns, weights=areas))
