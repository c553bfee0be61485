"""Steepest-descent D8 directions, with flats and depressions resolved.

Depressions are resolved on the graph of basins, after Cordonnier, Bovy and Braun (2019): a
minimum spanning tree of the passes says where each basin spills, and the path from that pass down
to the pit is reversed. So flow keeps to the bottom of a dammed ditch, and no height is changed.
"""

from dataclasses import dataclass

import numpy as np

from siteanalysis.model.grid import Array
from siteanalysis.terrain.compiled import (
    COL_STEP,
    FLAT,
    LEAVES,
    NO_DATA,
    PIT,
    ROW_STEP,
    STEP_LENGTH,
    flat_steps,
    kernel,
)


@dataclass(frozen=True)
class Flow:
    """A neighbour code for each cell, and each pit's flat index and spill height."""

    directions: Array
    pits: Array
    spill_ft: Array


def route(z_ft: Array) -> Flow:
    """Give every cell a way to the edge of the data."""
    z_ft = np.ascontiguousarray(z_ft, np.float32)
    steps = flat_steps(z_ft.shape[1])
    directions, rim = _steepest(z_ft)
    z, codes = z_ft.ravel(), directions.ravel()
    pits = _drain_flats(z, codes, steps, np.flatnonzero(codes == FLAT))
    basins = _label_basins(codes, steps, pits)
    # Touching regions of a plane have under 4 links each, and each may have one to the outside.
    capacity = 6 * pits.size + 16
    while (passes := _lowest_passes(z, basins, rim.ravel(), steps, capacity))[0].size == capacity:
        capacity *= 2
    heights, cells, ways = passes
    order = np.argsort(heights, kind="stable")
    tree = _spanning_tree(order, cells, ways, basins, steps, pits.size + 1)
    spill = _open_basins(tree, heights, cells, ways, basins, codes, steps, pits.size + 1)
    return Flow(directions, pits, spill[1:])


@kernel
def _height(z: Array, row: int, col: int) -> float:
    inside = 0 <= row < z.shape[0] and 0 <= col < z.shape[1]
    return float(z[row, col]) if inside else np.nan


@kernel
def _steepest(z: Array) -> tuple[Array, Array]:
    """Return each cell's steepest way down, and a mask of the cells beside missing data."""
    directions = np.full(z.shape, NO_DATA, np.uint8)
    rim = np.zeros(z.shape, np.bool_)
    for row in range(z.shape[0]):
        for col in range(z.shape[1]):
            here = float(z[row, col])
            if np.isnan(here):
                continue
            best, way = 0.0, FLAT
            for k in range(8):
                drop, code = here - _height(z, row + ROW_STEP[k], col + COL_STEP[k]), k
                if np.isnan(drop):
                    # Carry the slope on past the edge, or flow would gather along it.
                    drop, code = _height(z, row - ROW_STEP[k], col - COL_STEP[k]) - here, LEAVES
                    rim[row, col] = True
                if drop / STEP_LENGTH[k] > best:
                    best, way = drop / STEP_LENGTH[k], code
            directions[row, col] = LEAVES if way == FLAT and rim[row, col] else way
    return directions, rim


@kernel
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
def _drain_flats(z: Array, codes: Array, steps: Array, flats: Array) -> Array:
    """Lead each flat to its way out; one with none becomes a single pit. Return the pits."""
    queue = np.empty(flats.size, np.int64)
    ways = np.empty(flats.size, np.uint8)
    count = 0
    for cell in flats:
        for k in range(8):
            if codes[cell + steps[k]] != FLAT and z[cell + steps[k]] == z[cell]:
                queue[count], ways[count] = cell, k
                count += 1
                break
    for i in range(count):
        codes[queue[i]] = ways[i]
    _spread(z, codes, steps, queue, count)
    pits = np.empty(flats.size, np.int64)
    count = 0
    for cell in flats:
        if codes[cell] == FLAT:
            codes[cell] = PIT
            pits[count] = queue[0] = cell
            count += 1
            _spread(z, codes, steps, queue, 1)
    return pits[:count].copy()


@kernel
def _label_basins(codes: Array, steps: Array, pits: Array) -> Array:
    """Give each cell its pit's number, from 1. What leaves the data, or has none, is basin 0."""
    basins = np.full(codes.size, -1, np.int32)
    for i in range(pits.size):
        basins[pits[i]] = i + 1
    for start in range(codes.size):
        cell = start
        while basins[cell] < 0 and codes[cell] < LEAVES:
            cell += steps[codes[cell]]
        basin = basins[cell] = max(basins[cell], 0)
        cell = start
        while basins[cell] < 0:
            basins[cell] = basin
            cell += steps[codes[cell]]
    return basins


@kernel
def _lowest_passes(
    z: Array, basins: Array, rim: Array, steps: Array, capacity: int
) -> tuple[Array, Array, Array]:
    """Return the height, cell and neighbour code of the lowest pass between each two basins."""
    heights = np.empty(capacity, np.float32)
    cells = np.empty(capacity, np.int64)
    ways = np.empty(capacity, np.uint8)
    keys = np.empty(capacity, np.int64)
    slots = np.full(2 * capacity + 1, -1, np.int32)
    count = 0
    for cell in range(z.size):
        basin = basins[cell]
        if basin == 0:
            continue
        # No pass from a cell on the rim is lower than simply leaving.
        for way in range(LEAVES, LEAVES + 1) if rim[cell] else range(8):
            beyond = cell if way == LEAVES else cell + steps[way]
            other = 0 if way == LEAVES else basins[beyond]
            if other == basin or (other > basin and not rim[beyond]):
                continue
            key = np.int64(max(basin, other)) << 32 | min(basin, other)
            slot = (np.int64(max(basin, other)) * 12 + min(basin, other) * 7) % slots.size
            while slots[slot] >= 0 and keys[slots[slot]] != key:
                slot = (slot + 1) % slots.size
            if slots[slot] < 0:
                if count == capacity:
                    return heights, cells, ways
                slots[slot], keys[count], heights[count] = count, key, np.inf
                count += 1
            link, height = slots[slot], max(z[cell], z[beyond])
            if height < heights[link]:
                heights[link], cells[link], ways[link] = height, cell, way
    return heights[:count], cells[:count], ways[:count]


@kernel
def _root(parents: Array, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel
def _basin_beyond(basins: Array, steps: Array, cell: int, way: int) -> int:
    return 0 if way == LEAVES else int(basins[cell + steps[way]])


@kernel
def _spanning_tree(
    order: Array, cells: Array, ways: Array, basins: Array, steps: Array, count: int
) -> Array:
    """Return the passes that Kruskal's algorithm keeps."""
    parents = np.arange(count)
    tree = np.empty(count - 1, np.int64)
    kept = 0
    for link in order:
        one = _root(parents, basins[cells[link]])
        other = _root(parents, _basin_beyond(basins, steps, cells[link], ways[link]))
        if one != other:
            parents[max(one, other)] = min(one, other)
            tree[kept] = link
            kept += 1
    return tree


@kernel
def _open_basins(
    tree: Array,
    heights: Array,
    cells: Array,
    ways: Array,
    basins: Array,
    codes: Array,
    steps: Array,
    count: int,
) -> Array:
    """Send each pit's water over its pass, and return each basin's spill height."""
    # Peel leaves off the tree. XOR of a basin's links leaves the last one: its way out.
    degree = np.zeros(count, np.int32)
    last = np.zeros(count, np.int64)
    for link in tree:
        for basin in (
            np.int64(basins[cells[link]]),
            _basin_beyond(basins, steps, cells[link], ways[link]),
        ):
            degree[basin] += 1
            last[basin] ^= link
    peeled = np.empty(count - 1, np.int64)
    below = np.zeros(count, np.int64)
    done = 0
    for start in range(1, count):
        basin = start
        while basin != 0 and degree[basin] == 1:
            link = last[basin]
            cell, way = cells[link], ways[link]
            if basins[cell] != basin:
                cell, way = cell + steps[way], way ^ 1
            below[basin] = _basin_beyond(basins, steps, cell, way)
            while True:
                onward = codes[cell]
                codes[cell] = way
                if onward == PIT:
                    break
                cell, way = cell + steps[onward], onward ^ 1
            peeled[done], degree[basin] = basin, 0
            done += 1
            basin = below[basin]
            degree[basin] -= 1
            last[basin] ^= link
    spill = np.full(count, -np.inf, np.float32)
    for basin in peeled[::-1]:
        spill[basin] = max(spill[below[basin]], heights[last[basin]])
    return spill
