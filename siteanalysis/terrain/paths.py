"""The paths of water from many cells at once, which share their lower parts."""

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import LEAVES, flat_steps, kernel


def cells_below(directions: Array, starts: Array, is_end: Array) -> Array:
    """Return each cell on the way from any start to the first end, or to where the water stops."""
    codes, steps = directions.ravel(), flat_steps(directions.shape[1])
    is_passed = np.zeros(codes.size, np.bool_)
    _mark_paths(codes, steps, starts.astype(np.int64), is_end.ravel(), is_passed)
    return np.flatnonzero(is_passed)


def in_walking_order(onward: Array, starts: Array) -> Array:
    """Return the nodes of a forest as they are met, walking from each start to one already met.

    `onward` is each node's next, or -1. A start of -1 is passed over.
    """
    return _walk(np.ascontiguousarray(onward, np.int64), np.ascontiguousarray(starts, np.int64))


def least_of_runs(starts: Array, values: Array) -> Array:
    """Return where the least value first is, in each of the runs that begin at `starts`."""
    least = starts.copy()
    _least_of_runs(np.append(starts[1:], values.size), values, least)
    return least


@kernel
def _mark_paths(codes: Array, steps: Array, starts: Array, is_end: Array, is_passed: Array) -> None:
    for start in starts:
        cell = start
        while not is_passed[cell]:
            is_passed[cell] = True
            if codes[cell] < LEAVES and not is_end[cell]:
                cell += steps[codes[cell]]


@kernel
def _walk(onward: Array, starts: Array) -> Array:
    order, is_met, count = np.empty(onward.size, np.int64), np.zeros(onward.size, np.bool_), 0
    for start in starts:
        node = start
        while node >= 0 and not is_met[node]:
            order[count], is_met[node] = node, True
            node, count = onward[node], count + 1
    return order[:count]


@kernel
def _least_of_runs(stops: Array, values: Array, least: Array) -> None:
    for run in range(least.size):
        least[run] += values[least[run] : stops[run]].argmin()
