"""Walks along flow directions. Cells are flat indices."""

from collections.abc import Collection

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import (
    COL_STEP,
    LEAVES,
    NO_DATA,
    ROW_STEP,
    STEP_LENGTH,
    flat_steps,
    in_bands,
    inlined,
    kernel,
)

_UNSEEN = -2
_DONE = 255
# Cells that are taken together: few enough to stay in the processor's cache.
_BATCH = 1 << 15


def _flat(directions: Array) -> tuple[Array, Array]:
    return directions.ravel(), flat_steps(directions.shape[1])


def receivers(directions: Array, cells: Array) -> Array:
    """Return the cell that each of some cells drains to; one where water stops is its own."""
    codes, steps = _flat(directions)
    return np.asarray(cells + np.append(steps, [0] * 8)[codes[cells]])


def accumulate(directions: Array) -> Array:
    """Return the flow accumulation: the cells that drain through each cell, itself included.

    A(c) = 1 + the sum of A over the neighbors that drain to c. Times a cell's area, that is the
    drainage area. A void counts 0, and ground beyond the grid is left out.
    """
    codes, steps = _flat(directions)
    waiting, accumulation = np.zeros(codes.size, np.uint8), np.zeros(codes.size, np.int32)
    in_bands(_count_feeders, directions.shape, codes, steps, waiting)
    crossings = in_bands(_accumulate, directions.shape, codes, steps, waiting, accumulation)
    _cross_bands(codes, steps, waiting, accumulation, np.concatenate(crossings))
    return accumulation.reshape(directions.shape)


def accumulate_weights(directions: Array, weights: Array) -> Array:
    """Return the sum of the weights of the cells that drain through each cell, itself included."""
    codes, steps = _flat(directions)
    waiting, totals = np.zeros(codes.size, np.uint8), weights.astype(np.float64).ravel()
    _count_feeders(codes, steps, waiting, 0, codes.size)
    _pass_weights(codes, steps, waiting, totals)
    return totals.reshape(directions.shape)


def lengths_on(directions: Array, ends: Array, counted: Array) -> Array:
    """Return how far, in cells, each cell's water runs over `counted` cells to the first end."""
    known = np.full(directions.size, -1, np.float32)
    known[ends] = 0
    _lengths_on(*_flat(directions), counted.ravel(), known)
    return known


def label_upstream(directions: Array, seeds: Array, numbers: Array) -> Array:
    """Give each cell the number of the first seed that its water reaches, or 0."""
    labels = np.empty(directions.size, np.int32)
    in_bands(_link_downstream, directions.shape, *_flat(directions), labels)
    labels[seeds] = numbers
    # Bands may walk into each other, but whatever one writes is true for the other too.
    in_bands(_label_upstream, directions.shape, labels)
    return labels.reshape(directions.shape)


def last_marked(directions: Array, marked: Array) -> Array:
    """Return, for every cell, the last marked cell that its water passes, or -1."""
    return _last_marked(*_flat(directions), marked.ravel())


def first_marked(directions: Array, marked: Array, starts: Array) -> Array:
    """Return the first marked cell below each start, or else the cell where its water stops."""
    # Zeros take no memory until written, so answers are kept as the cell plus one.
    known = np.zeros(directions.size, np.int32)
    return _first_marked(*_flat(directions), marked.ravel(), starts.astype(np.int64), known)


def distances(directions: Array, ends: Array, wanted: Array) -> Array:
    """Return each wanted cell's flow distance, in cells, to the first of `ends` that it reaches.

    It runs from center to center: 1 across a side and sqrt(2) across a corner. So a straight line
    between those bearings measures up to 8% long.
    """
    known = np.full(directions.size, -1, np.float32)
    known[ends] = 0
    in_bands(_distances, directions.shape, *_flat(directions), wanted.ravel(), known)
    return known


def farthest(distance: Array, labels: Array, count: int) -> tuple[Array, Array]:
    """Return the cell at the greatest distance under each label up to `count`, and their sizes."""
    cells, sizes = np.full(count + 1, -1, np.int64), np.zeros(count + 1, np.int64)
    _farthest(distance, labels.ravel(), cells, sizes)
    return cells, sizes


def path(directions: Array, start: int, ends: Collection[int] = ()) -> Array:
    """Return the cells from `start` down to the first of `ends`, or to where the water stops."""
    codes, steps = directions.ravel().data, flat_steps(directions.shape[1]).tolist()
    cells = [int(start)]
    while cells[-1] not in ends and codes[cells[-1]] < LEAVES:
        cells.append(cells[-1] + steps[codes[cells[-1]]])
    return np.array(cells)


def main_stems(directions: Array, accumulation: Array, cells: Array) -> tuple[Array, Array]:
    """Split some cells, in rising order, into lines that each follow their main stem.

    Return the cells, line after line and downstream in each, and the line number of each.
    """
    order, lines = np.empty((2, cells.size), np.int64)
    at = np.divmod(cells, directions.shape[1])
    _walk_stems(cells, directions[at], accumulation[at], directions.shape[1], order, lines)
    return cells[order], lines


def joined_at_corners(directions: Array, labels: Array) -> Array:
    """Return labels with a cell added wherever an area hangs together only by a corner."""
    joined = labels.copy()
    _join_at_corners(np.ascontiguousarray(directions), joined)
    return joined


@kernel
def _count_feeders(codes: Array, steps: Array, waiting: Array, start: int, stop: int) -> None:
    for k in range(8):
        first, last = max(start, -steps[k]), min(stop, codes.size - steps[k])
        if first < last:
            feeders, counts = codes[first + steps[k] : last + steps[k]], waiting[first:last]
            for i in range(counts.size):
                counts[i] += feeders[i] == k ^ 1


@kernel
def _accumulate(
    codes: Array, steps: Array, waiting: Array, accumulation: Array, start: int, stop: int
) -> Array:
    """Pass on each total once it is complete. Return the cells whose water leaves the band.

    The cells that are ready go down together, a step at a time. A processor cannot guess where
    one cell's walk will end, so the next round is listed by counting, with no branch.
    """
    crossings, ready = np.empty(2 * steps[0], np.int64), np.empty(_BATCH + 1, np.uint32)
    crossed = 0
    for first in range(start, stop, _BATCH):
        count = 0
        for cell in range(first, min(first + _BATCH, stop)):
            ready[count] = cell
            count += waiting[cell] == 0
        while count:
            this_round, count = ready[:count], 0
            for cell in this_round:
                waiting[cell] = _DONE
                accumulation[cell] += codes[cell] != NO_DATA
                if codes[cell] >= LEAVES:
                    continue
                below = np.uint32(cell + steps[codes[cell]])
                if start <= below < stop:
                    accumulation[below] += accumulation[cell]
                    waiting[below] -= 1
                    ready[count] = below
                    count += waiting[below] == 0
                else:
                    crossings[crossed] = cell
                    crossed += 1
    return crossings[:crossed]


@kernel
def _cross_bands(
    codes: Array, steps: Array, waiting: Array, accumulation: Array, crossings: Array
) -> None:
    for cell in crossings:
        while codes[cell] < LEAVES:
            below = cell + steps[codes[cell]]
            accumulation[below] += accumulation[cell]
            waiting[below] -= 1
            if waiting[below]:
                break
            accumulation[below] += codes[below] != NO_DATA
            cell = below


@kernel
def _pass_weights(codes: Array, steps: Array, waiting: Array, totals: Array) -> None:
    for first in range(codes.size):
        cell = first
        while waiting[cell] == 0 and codes[cell] < LEAVES:
            below = cell + steps[codes[cell]]
            waiting[cell] = _DONE
            totals[below] += totals[cell]
            waiting[below] -= 1
            cell = below


@kernel
def _lengths_on(codes: Array, steps: Array, counted: Array, known: Array) -> None:
    trail = np.empty(codes.size, np.int32)
    for first in range(codes.size):
        cell, length = first, 0
        while known[cell] < 0 and codes[cell] < LEAVES:
            trail[length] = cell
            cell, length = cell + steps[codes[cell]], length + 1
        known[cell] = max(known[cell], 0)
        for i in range(length - 1, -1, -1):
            known[trail[i]] = known[cell] + counted[trail[i]] * STEP_LENGTH[codes[trail[i]]]
            cell = trail[i]


@kernel
def _link_downstream(codes: Array, steps: Array, labels: Array, start: int, stop: int) -> None:
    """Write ~n at a cell that drains to cell n, and the label 0 at one where water stops."""
    for cell in range(np.uint64(start), np.uint64(stop)):
        code = codes[cell]
        labels[cell] = ~(np.int64(cell) + steps[code & 7]) if code < LEAVES else 0


@inlined
def _jump(labels: Array, cell: int) -> None:
    """Replace a cell's link with the link or label of the cell that it leads to."""
    link = labels[np.uint64(cell)]
    labels[np.uint64(cell)] = labels[np.uint64(cell ^ ((cell ^ ~link) & (link >> 31)))]


@kernel
def _label_upstream(labels: Array, start: int, stop: int) -> None:
    """Replace each link with the label at its end, by pointer jumping.

    A few sweeps with no branch settle most cells, several times as fast as a walk from each.
    """
    for first in range(start, stop, 4 * _BATCH):
        last = min(first + 4 * _BATCH, stop)
        for _ in range(2):
            for cell in range(last - 1, first - 1, -1):
                _jump(labels, cell)
            for cell in range(first, last):
                _jump(labels, cell)
    for first in range(start, stop):
        label = labels[np.uint64(first)]
        while label < 0:
            label = labels[np.uint64(~label)]
        link = ~first
        while link < 0:
            linked = np.uint64(~link)
            link, labels[linked] = labels[linked], label


@kernel
def _last_marked(codes: Array, steps: Array, marked: Array) -> Array:
    known = np.full(codes.size, _UNSEEN, np.int32)
    for start in range(codes.size):
        cell, last = start, -1
        while known[cell] == _UNSEEN:
            if marked[cell]:
                last = cell
            if codes[cell] >= LEAVES:
                break
            cell += steps[codes[cell]]
        answer = known[cell] if known[cell] >= 0 else last
        cell = start
        while known[cell] == _UNSEEN:
            known[cell] = answer
            if cell == answer:
                answer = -1
            if codes[cell] < LEAVES:
                cell += steps[codes[cell]]
    return known


@kernel
def _first_marked(codes: Array, steps: Array, marked: Array, starts: Array, known: Array) -> Array:
    answers = np.empty(starts.size, np.int64)
    for i in range(starts.size):
        cell = starts[i]
        while not known[cell] and not marked[cell] and codes[cell] < LEAVES:
            cell += steps[codes[cell]]
        if not known[cell]:
            known[cell] = cell + 1
        answers[i] = known[cell] - 1
        cell = starts[i]
        while not known[cell]:
            known[cell] = answers[i] + 1
            cell += steps[codes[cell]]
    return answers


@kernel
def _distances(
    codes: Array, steps: Array, wanted: Array, known: Array, start: int, stop: int
) -> None:
    trail = np.empty(codes.size, np.uint32)  # Only as much as is used takes up memory.
    # An unsigned index spares the check for one that counts from the end.
    for first in range(np.uint64(start), np.uint64(stop)):
        if not wanted[first]:
            continue
        cell, length = np.uint32(first), 0
        while known[cell] < 0 and codes[cell] < LEAVES:
            trail[np.uint64(length)] = cell
            cell, length = np.uint32(cell + steps[codes[cell]]), length + 1
        # Summing upward gives the same bits whichever band comes first.
        distance = known[cell]
        for i in range(length - 1, -1, -1):
            cell = trail[np.uint64(i)]
            distance = known[cell] = np.float32(distance + STEP_LENGTH[codes[cell]])


@kernel
def _farthest(distance: Array, labels: Array, cells: Array, sizes: Array) -> None:
    for cell in range(labels.size):
        label = labels[cell]
        sizes[label] += 1
        if label and (cells[label] < 0 or distance[cell] > distance[cells[label]]):
            cells[label] = cell


@kernel
def _walk_stems(
    cells: Array, codes: Array, drained: Array, cols: int, order: Array, lines: Array
) -> None:
    sizes, onward = np.zeros(cells.size, np.int32), np.full(cells.size, -1, np.int32)
    feeders = np.full(cells.size, -1, np.int32)
    # Cells that drain the same way do so to ever later cells, so each search goes on from the last.
    searched = np.zeros(8, np.int64)
    for i, code in enumerate(codes):
        if code >= LEAVES or not 0 <= cells[i] % cols + COL_STEP[code] < cols:
            continue
        wanted, below = cells[i] + ROW_STEP[code] * cols + COL_STEP[code], searched[code]
        while below < cells.size - 1 and cells[below] < wanted:
            below += 1
        searched[code] = below
        if cells[below] == wanted:
            onward[i] = below
            # Of several feeders, the largest carries the line on.
            if drained[i] >= sizes[below]:
                sizes[below], feeders[below] = drained[i], i
    count = line = 0
    for head in range(cells.size):
        at = head if feeders[head] < 0 else -1
        while at >= 0:
            order[count], lines[count] = at, line
            at, count = (
                (onward[at] if onward[at] >= 0 and feeders[onward[at]] == at else -1),
                count + 1,
            )
        line += feeders[head] < 0


@kernel
def _join_at_corners(codes: Array, labels: Array) -> None:
    for row in range(1, codes.shape[0] - 1):
        for col in range(1, codes.shape[1] - 1):
            label = labels[row, col]
            if label == 0 or labels[row, col - 1] == label == labels[row, col + 1]:
                continue
            if 4 <= codes[row, col] < LEAVES:
                r, c = row + ROW_STEP[codes[row, col]], col + COL_STEP[codes[row, col]]
                if labels[row, c] != label != labels[r, col] and labels[r, c] == label:
                    labels[row, c] = label
