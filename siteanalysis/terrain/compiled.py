"""Compilation of the cell-by-cell loops, and the neighbor codes that they share."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")

# Sides come before corners, so that ties run straight. The opposite of code k is k ^ 1.
ROW_STEP = np.array([1, -1, 0, 0, 1, -1, 1, -1])
COL_STEP = np.array([0, 0, 1, -1, 1, -1, -1, 1])
STEP_LENGTH = np.hypot(ROW_STEP, COL_STEP)
LEAVES = 8
SINK = 9
PIT = 10
FLAT = 11
NO_DATA = 12

_LEAST_BAND_CELLS = 250_000
_MOST_THREADS = 8


@cache
def _announce() -> None:
    logging.getLogger("siteanalysis").warning("Compiling the terrain engine (once; about 10 s)...")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        # Routing is most of the wait. The few kernels that a later job adds pass unannounced.
        if started.data["dispatcher"].py_func.__module__ == "siteanalysis.terrain.descent":
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: _Function, **options: Any) -> _Function:
    """Compile a function on first use, and keep the result beside it or in the user's cache."""
    try:
        return cast("_Function", numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # Nowhere is writable.
        return cast("_Function", numba.njit(nogil=True, **options)(function))


def inlined(function: _Function) -> _Function:
    """Compile a function into its callers. A call per cell would lock each array's refcount."""
    return kernel(function, inline="always")


def flat_steps(cols: int) -> np.typing.NDArray[np.int64]:
    """Return the change of flat index for each neighbor code."""
    return np.asarray(ROW_STEP * cols + COL_STEP, np.int64)


def in_bands(
    function: Callable[..., _Result], shape: tuple[int, ...], *arguments: Any
) -> list[_Result]:
    """Call ``function(*arguments, start, stop)`` on bands of whole rows, one to a core.

    `start` and `stop` are flat indices. Plain threads compile far sooner than numba's own.
    """
    rows, cols = shape
    count = max(1, min(os.cpu_count() or 1, _MOST_THREADS, rows * cols // _LEAST_BAND_CELLS))
    bands = list(pairwise(rows * band // count * cols for band in range(count + 1)))
    if count == 1:
        return [function(*arguments, *bands[0])]
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda band: function(*arguments, *band), bands))
