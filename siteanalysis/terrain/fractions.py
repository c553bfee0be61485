"""The exact share of each cell that polygons cover, by Green's theorem along each row.

exactextract gives the same figures, and checks these in the tests. It takes ten times as long
over a village's parcels, and holds the GIL while it does.
"""

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import inlined, kernel

_LEAST_FRACTION = 1e-6


def cell_fractions(
    edges: Array, owner: Array, shape: tuple[int, ...]
) -> tuple[Array, Array, Array]:
    """Return the owner, flat index and covered share of each cell under some polygons.

    `edges` has rows of (column, row, column, row), in order of `owner`. Holes run against shells.

    By Green's theorem the area is the integral of x dy around the rings. So an edge that drops dy
    within a row adds dy to each cell on its right, and dy (1 - x) to the cell that it crosses, at a
    mean x from that cell's left side. Polygons are taken to be valid.
    """
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    if not starts.size:
        return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    low = np.floor(np.minimum.reduceat(edges[:, :2], starts)).clip(0, shape[::-1])
    high = np.ceil(np.maximum.reduceat(edges[:, :2], starts)).clip(0, shape[::-1])
    windows = np.hstack([low, high - low]).astype(np.int64)
    cols, rows = windows[:, 2:].T
    # A cell that is covered is either wholly inside or crossed by an edge.
    inside = np.abs(np.bincount(owner, (edges[:, 0] + edges[:, 2]) * (edges[:, 3] - edges[:, 1])))
    crossed = np.bincount(owner, np.abs(edges[:, 2:] - edges[:, :2]).sum(axis=1) + 3)
    room = int(np.minimum((inside / 2 + crossed)[owner[starts]], cols * rows).sum()) + 1
    cells, shares = np.empty(room, np.int64), np.empty(room)
    counts, scratch = np.zeros(starts.size, np.int64), np.zeros(((cols + 1) * rows).max())
    stops = np.append(starts, owner.size)
    _cover(edges, stops, windows, shape[1], scratch, cells, shares, counts)
    total = counts.sum()
    return np.repeat(owner[starts], counts), cells[:total], shares[:total]


@kernel
def add_by_owner(owner: Array, sizes: Array, shares: Array, totals: Array) -> None:
    """Add a share of each cell's size to its owner's total."""
    if not owner.size:
        return
    current, total = owner[0], totals[owner[0]]
    for i in range(owner.size):
        # Cells come owner by owner, so a total is stored only when that changes.
        if owner[i] != current:
            totals[current] = total
            current, total = owner[i], totals[owner[i]]
        total += sizes[i] * shares[i]
    totals[current] = total


@inlined
def _add_crossing(steps: Array, at: int, cols: int, x0: float, x1: float, drop: float) -> None:
    """Record an edge that falls by `drop` within one row, as steps in the share to its right."""
    left, right = min(x0, x1), max(x0, x1)
    if right - left < 1e-9:
        x = min(max(left, 0.0), cols)
        col = min(int(x), cols - 1)
        steps[at + col] += drop * (col + 1 - x)
        steps[at + col + 1] += drop * (x - col)
        return
    rate = drop / (right - left)
    steps[at] += rate * (min(right, 0.0) - min(left, 0.0))
    for col in range(max(int(left), 0), min(int(np.ceil(right)), cols)):
        start, end = max(left, col), min(right, col + 1)
        beyond = (start + end) / 2 - col
        steps[at + col] += rate * (end - start) * (1 - beyond)
        steps[at + col + 1] += rate * (end - start) * beyond


@kernel
def _cover(
    edges: Array,
    stops: Array,
    windows: Array,
    grid_cols: int,
    steps: Array,
    cells: Array,
    shares: Array,
    counts: Array,
) -> None:
    total = 0
    for area in range(len(windows)):
        left, top, cols, rows = windows[area]
        if cols == 0 or rows == 0:
            continue
        for i in range(stops[area], stops[area + 1]):
            x0, y0 = edges[i, 0] - left, edges[i, 1] - top
            x1, y1 = edges[i, 2] - left, edges[i, 3] - top
            if y0 == y1:
                continue
            for row in range(max(int(min(y0, y1)), 0), min(int(np.ceil(max(y0, y1))), rows)):
                enters, leaves = min(max(y0, row), row + 1), min(max(y1, row), row + 1)
                xa = x0 + (x1 - x0) * (enters - y0) / (y1 - y0)
                xb = x0 + (x1 - x0) * (leaves - y0) / (y1 - y0)
                _add_crossing(steps, row * (cols + 1), cols, xa, xb, leaves - enters)
        for row in range(rows):
            at, share = row * (cols + 1), 0.0
            for col in range(cols):
                share += steps[at + col]
                steps[at + col] = 0
                if abs(share) > _LEAST_FRACTION and total < cells.size:
                    cells[total] = (top + row) * grid_cols + left + col
                    shares[total] = abs(share)
                    total += 1
                    counts[area] += 1
            steps[at + cols] = 0
