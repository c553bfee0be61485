"""Compilation of the cell-by-cell loops, and the neighbour codes that they share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sides come before corners, so that ties run straight. The opposite of code k is k ^ 1.
ROW_STEP = np.array([1, -1, 0, 0, 1, -1, 1, -1])
COL_STEP = np.array([0, 0, 1, -1, 1, -1, -1, 1])
STEP_LENGTH = np.hypot(ROW_STEP, COL_STEP)
LEAVES = 8
PIT = 9
FLAT = 10
NO_DATA = 11


def kernel(function: _Function) -> _Function:
    """Compile a function on first use and keep the result on disk."""
    return cast("_Function", numba.njit(cache=True, nogil=True)(function))


def flat_steps(cols: int) -> np.typing.NDArray[np.int64]:
    """Return the change of flat index for each neighbour code."""
    return np.asarray(ROW_STEP * cols + COL_STEP, np.int64)
