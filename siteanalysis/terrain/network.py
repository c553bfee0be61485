"""Walks along flow directions. Cells are flat indices."""

import numpy as np

from siteanalysis.model.grid import Array
from siteanalysis.terrain.compiled import LEAVES, NO_DATA, STEP_LENGTH, flat_steps, kernel

_UNSEEN = -2


def _flat(directions: Array) -> tuple[Array, Array]:
    return directions.ravel(), flat_steps(directions.shape[1])


def receivers(directions: Array) -> Array:
    """Return the cell that each cell drains to; one that leaves the data is its own."""
    codes, steps = _flat(directions)
    return np.asarray(np.arange(codes.size) + np.append(steps, [0] * 4)[codes])


def accumulate(directions: Array) -> Array:
    """Count the cells that drain through each cell, itself included."""
    return _accumulate(*_flat(directions)).reshape(directions.shape)


def last_marked(directions: Array, marked: Array) -> Array:
    """Return, for every cell, the last marked cell that its water passes, or -1."""
    return _last_marked(*_flat(directions), marked.ravel())


def first_marked(directions: Array, marked: Array, starts: Array) -> Array:
    """Return the first marked cell below each start, or else the cell where its water leaves."""
    return _first_marked(*_flat(directions), marked.ravel(), starts.astype(np.int64))


def distance_to(directions: Array, starts: Array, ends: Array) -> Array:
    """Return the flow distance, in cells, from each start to its end. Shared paths share an end."""
    return _distance_to(*_flat(directions), starts.astype(np.int64), ends.astype(np.int64))


def path(directions: Array, start: int, end: int = -1) -> Array:
    """Return the cells from `start` down to `end`, or to where the water leaves."""
    codes, steps = _flat(directions)
    cells = [start]
    while cells[-1] != end and codes[cells[-1]] < LEAVES:
        cells.append(cells[-1] + steps[codes[cells[-1]]])
    return np.array(cells)


def main_stems(directions: Array, drained: Array, min_cells: float) -> tuple[Array, Array]:
    """Split the cells that drain at least `min_cells` into lines, each following its main stem.

    Return the cells, line after line and downstream in each, and the line number of each.
    A line stops at a cell whose `drained` has been set to zero.
    """
    cells = np.flatnonzero(drained >= min_cells)
    return _main_stems(*_flat(directions), drained.ravel(), cells)


@kernel
def _accumulate(codes: Array, steps: Array) -> Array:
    waiting = np.zeros(codes.size, np.uint8)
    drained = np.zeros(codes.size, np.int32)
    for cell in range(codes.size):
        if codes[cell] < LEAVES:
            waiting[cell + steps[codes[cell]]] += 1
    for start in range(codes.size):
        cell = start
        while waiting[cell] == 0 and codes[cell] != NO_DATA:
            waiting[cell] = 255
            drained[cell] += 1
            if codes[cell] < LEAVES:
                below = cell + steps[codes[cell]]
                drained[below] += drained[cell]
                waiting[below] -= 1
                cell = below
    return drained


@kernel
def _last_marked(codes: Array, steps: Array, marked: Array) -> Array:
    found = np.full(codes.size, _UNSEEN, np.int32)
    for start in range(codes.size):
        cell, last = start, -1
        while found[cell] == _UNSEEN:
            if marked[cell]:
                last = cell
            if codes[cell] >= LEAVES:
                break
            cell += steps[codes[cell]]
        answer = found[cell] if found[cell] >= 0 else last
        cell = start
        while found[cell] == _UNSEEN:
            found[cell] = answer
            if cell == answer:
                answer = -1
            if codes[cell] < LEAVES:
                cell += steps[codes[cell]]
    return found


@kernel
def _first_marked(codes: Array, steps: Array, marked: Array, starts: Array) -> Array:
    found = np.full(codes.size, _UNSEEN, np.int32)
    answers = np.empty(starts.size, np.int64)
    for i in range(starts.size):
        cell = starts[i]
        while found[cell] == _UNSEEN and not marked[cell] and codes[cell] < LEAVES:
            cell += steps[codes[cell]]
        if found[cell] == _UNSEEN:
            found[cell] = cell
        answers[i] = found[cell]
        cell = starts[i]
        while found[cell] == _UNSEEN:
            found[cell] = answers[i]
            cell += steps[codes[cell]]
    return answers


@kernel
def _distance_to(codes: Array, steps: Array, starts: Array, ends: Array) -> Array:
    known = np.full(codes.size, -1, np.float32)
    answers = np.empty(starts.size, np.float32)
    for i in range(starts.size):
        known[ends[i]] = 0
        cell, distance = starts[i], 0.0
        while known[cell] < 0:
            distance += STEP_LENGTH[codes[cell]]
            cell += steps[codes[cell]]
        distance += known[cell]
        answers[i] = distance
        cell = starts[i]
        while known[cell] < 0:
            known[cell] = distance
            distance -= STEP_LENGTH[codes[cell]]
            cell += steps[codes[cell]]
    return answers


@kernel
def _main_stems(codes: Array, steps: Array, drained: Array, cells: Array) -> tuple[Array, Array]:
    feeder = np.full(codes.size, -1, np.int32)
    for cell in cells:
        if codes[cell] < LEAVES and drained[cell + steps[codes[cell]]] > 0:
            below = cell + steps[codes[cell]]
            if feeder[below] < 0 or drained[cell] > drained[feeder[below]]:
                feeder[below] = cell
    ordered = np.empty(cells.size, np.int64)
    numbers = np.empty(cells.size, np.int64)
    count = line = 0
    for cell in cells:
        if feeder[cell] >= 0:
            continue
        while True:
            ordered[count], numbers[count] = cell, line
            count += 1
            if codes[cell] >= LEAVES or feeder[cell + steps[codes[cell]]] != cell:
                break
            cell += steps[codes[cell]]
        line += 1
    return ordered, numbers
