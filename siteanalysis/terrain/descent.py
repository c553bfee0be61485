"""Each cell's steepest way down (D8), and the way off each flat."""

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import (
    COL_STEP,
    FLAT,
    LEAVES,
    NO_DATA,
    PIT,
    ROW_STEP,
    SINK,
    STEP_LENGTH,
    flat_steps,
    in_bands,
    inlined,
    kernel,
)

# A cell's pattern has bit k set where neighbor k is lower. A cell on the rim, or level with a
# neighbor, gets the pattern of a saddle instead, so that it is looked at closely.
TIED = 0b0000_0011
_DIAGONAL = np.float32(np.sqrt(0.5))


def descend(z: Array, sinks: Array) -> tuple[Array, Array, Array]:
    """Return each cell's neighbor code and pattern of lower neighbors, and the pits.

    A flat with no way out becomes a single pit.

    Water goes to the one neighbor of eight with the greatest (z - z_k) / d_k, where d_k is 1 across
    a side and sqrt(2) across a corner. It is never divided. Ground that falls toward the edge of
    the data sheds over it.
    """
    codes, patterns = np.empty(z.shape, np.uint8), np.empty(z.shape, np.uint8)
    in_bands(_steepest, z.shape, z, codes, patterns)
    codes.ravel()[sinks] = SINK
    patterns.ravel()[sinks] = TIED
    flats = np.empty(np.count_nonzero(codes == FLAT), np.int32)
    pits = _drain_flats(z.ravel(), codes.ravel(), flat_steps(z.shape[1]), flats)
    return codes, patterns, flats[:pits].copy()


@kernel
def _steepest(z: Array, codes: Array, patterns: Array, start: int, stop: int) -> None:
    rows, cols = z.shape
    for row in range(start // cols, stop // cols):
        if 0 < row < rows - 1:
            _steepest_inside(z[row - 1], z[row], z[row + 1], codes[row, 1:], patterns[row, 1:])
            codes[row, 0] = codes[row, cols - 1] = NO_DATA
        else:
            for col in range(cols):
                codes[row, col] = NO_DATA
        for col in range(cols):
            if codes[row, col] == NO_DATA:
                codes[row, col] = _steepest_on_rim(z, row, col)
                patterns[row, col] = 0 if codes[row, col] == NO_DATA else TIED


@kernel
def _steepest_inside(up: Array, level: Array, down: Array, codes: Array, patterns: Array) -> None:
    """Do one row without a branch, so that it vectorizes. A cell by a void is left as NO_DATA."""
    for i in range(level.size - 2):
        here = level[i + 1]
        drops = (
            here - down[i + 1],
            here - up[i + 1],
            here - level[i + 2],
            here - level[i],
            (here - down[i + 2]) * _DIAGONAL,
            (here - up[i]) * _DIAGONAL,
            (here - down[i]) * _DIAGONAL,
            (here - up[i + 2]) * _DIAGONAL,
        )
        best, code, pattern = np.float32(0), np.int32(FLAT), np.int32(0)
        tied = missing = False
        for k in range(8):
            drop = drops[k]
            code = np.int32(k) if drop > best else code
            best = drop if drop > best else best
            pattern = np.int32(pattern | (drop > 0) << k)
            tied |= drop == 0
            missing |= drop != drop
        codes[i] = NO_DATA if missing else code
        patterns[i] = TIED if tied else pattern


@inlined
def _height_at(z: Array, row: int, col: int) -> float:
    """Return a cell's height, or NaN off the grid."""
    inside = 0 <= row < z.shape[0] and 0 <= col < z.shape[1]
    return float(z[row, col]) if inside else np.nan


@inlined
def _steepest_on_rim(z: Array, row: int, col: int) -> int:
    here = float(z[row, col])
    if np.isnan(here):
        return NO_DATA
    best, way = 0.0, LEAVES
    for k in range(8):
        drop = (here - _height_at(z, row + ROW_STEP[k], col + COL_STEP[k])) / STEP_LENGTH[k]
        # Ground that falls toward the edge sheds over it, or flow would gather along it.
        if k < 4 and np.isnan(drop) and _height_at(z, row - ROW_STEP[k], col - COL_STEP[k]) > here:
            return LEAVES
        if drop > best:
            best, way = drop, k
    return way


@inlined
def _spread(z: Array, codes: Array, steps: Array, queue: Array, end: int) -> None:
    """Point level cells at the nearest of the queued ones."""
    start = 0
    while start < end:
        cell = queue[start]
        start += 1
        for k in range(8):
            other = cell + steps[k]
            if codes[other] == FLAT and z[other] == z[cell]:
                codes[other] = k ^ 1
                queue[end] = other
                end += 1


@kernel
def _drain_flats(z: Array, codes: Array, steps: Array, flats: Array) -> int:
    """Lead each flat to its way out. Put the pits at the start of `flats`, and count them."""
    queue = np.empty(flats.size, np.int32)
    ways = np.empty(flats.size, np.uint8)
    listed = queued = pits = 0
    for cell in range(codes.size):
        if codes[cell] == FLAT:
            flats[listed] = cell
            listed += 1
            for k in range(8):
                if codes[cell + steps[k]] != FLAT and z[cell + steps[k]] == z[cell]:
                    queue[queued], ways[queued] = cell, k
                    queued += 1
                    break
    for i in range(queued):
        codes[queue[i]] = ways[i]
    _spread(z, codes, steps, queue, queued)
    for cell in flats:
        if codes[cell] == FLAT:
            codes[cell] = PIT
            flats[pits] = queue[0] = cell
            pits += 1
            _spread(z, codes, steps, queue, 1)
    return pits
