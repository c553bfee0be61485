"""Flow directions with every depression resolved, and the level to which each one fills.

Depressions are resolved on the graph of basins, after Cordonnier, Bovy and Braun (2019): a
minimum spanning tree of the passes says where each basin spills, and the path from that pass down
to the pit is reversed. So flow keeps to the bottom of a dammed ditch, and no height is changed.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import (
    COL_STEP,
    LEAVES,
    PIT,
    ROW_STEP,
    flat_steps,
    in_bands,
    inlined,
    kernel,
)
from siteanalysis.terrain.descent import descend
from siteanalysis.terrain.network import label_upstream
from siteanalysis.terrain.slope import TOUCHING

_CELL, _WAY, _BASIN, _OTHER = range(4)
_PASSES_AT_ONCE = 200_000
_LINKS_AT_ONCE = 512


@dataclass(frozen=True)
class Flow:
    """A neighbor code and a basin for each cell.

    Basin n lies around ``pits[n - 1]``, whose water has to rise ``dam_ft[n - 1]`` to reach any
    lower ground; basin 0 is what drains freely. For each basin, `level_ft` is how high water
    would stand, and `pool` is one number for all the basins under that water.
    """

    directions: Array
    basins: Array
    pits: Array
    dam_ft: Array
    level_ft: Array
    pool: Array


def route(z_ft: Array, sinks: Array | None = None) -> Flow:
    """Give every cell a way to the edge of the data, or to one of the `sinks` (flat indices).

    Directions are D8, from `descend`. Every depression but a sink is taken to fill and spill at its
    lowest pass, so none stores any water.
    """
    z = np.ascontiguousarray(z_ft, np.float32)
    directions, patterns, pits = descend(z, np.empty(0, int) if sinks is None else sinks)
    basins = label_upstream(directions, pits, np.arange(1, pits.size + 1))
    bands = in_bands(_passes_in_band, z.shape, z, basins, patterns)
    passes = np.concatenate([chunk for band in bands for chunk in band])
    heights = z.ravel()[passes[:, _CELL]]
    order = _rising_order(heights)
    floors = np.append(np.float32(-np.inf), z.ravel()[pits])
    tree, dams_ft = _spanning_tree(order, passes, heights, floors)
    tree = np.flatnonzero(tree)
    steps = flat_steps(z.shape[1])
    level_ft, pool = _open_basins(
        passes.take(tree, axis=0), heights[tree], directions.ravel(), steps
    )
    return Flow(
        directions=directions,
        basins=basins,
        pits=pits,
        dam_ft=dams_ft[1:],
        level_ft=level_ft,
        pool=pool,
    )


def start_engine() -> None:
    """Load numba's runtime and the kernels, which the first `route` would otherwise wait for."""
    route(np.zeros((3, 3), np.float32))


def filled(z_ft: Array, flow: Flow) -> Array:
    """Return the surface with every depression filled to its spill level.

    w = max(z, L), where L is the highest pass on the lowest way out of the cell's basin.
    """
    z = np.ascontiguousarray(z_ft, np.float32)
    water = np.empty_like(z)
    in_bands(_fill, z.shape, z.ravel(), flow.basins.ravel(), flow.level_ft, water.ravel())
    return water


@kernel
def _fill(z: Array, basins: Array, level: Array, water: Array, start: int, stop: int) -> None:
    for cell in range(start, stop):
        water[cell] = level[basins[cell]] if level[basins[cell]] > z[cell] else z[cell]


def _saddle_patterns() -> Array:
    """Mark the patterns in which a cell's lower neighbors do not all touch one another."""
    rings = np.zeros((256, 3, 3), bool)
    rings[:, ROW_STEP + 1, COL_STEP + 1] = np.arange(256)[:, None] >> np.arange(8) & 1
    return np.array([ndimage.label(ring, TOUCHING)[1] > 1 for ring in rings])


_IS_SADDLE = _saddle_patterns()


def _passes_in_band(z: Array, basins: Array, patterns: Array, start: int, stop: int) -> list[Array]:
    chunks, steps = [np.empty((0, 4), np.int32)], flat_steps(z.shape[1])
    row, stop_row = start // z.shape[1], stop // z.shape[1]
    while row < stop_row:
        chunk = np.empty((_PASSES_AT_ONCE + 8 * z.shape[1], 4), np.int32)
        row, count = _find_passes(z, basins.ravel(), patterns, steps, chunk, row, stop_row)
        chunks.append(chunk[:count])
    return chunks


@kernel
def _find_passes(
    z: Array, basins: Array, patterns: Array, steps: Array, passes: Array, start: int, stop: int
) -> tuple[int, int]:
    """List the ways from some rows' saddles down into other basins, until `passes` is full.

    Rising water first joins two basins at a saddle, so no other cell need be looked at. Loops
    count instead of branching, since on rough ground no branch could be guessed.
    """
    rows, cols = z.shape
    heights, saddles = z.ravel(), np.empty(cols + 1, np.int64)
    ways, others = np.empty(9, np.int32), np.empty(9, np.int32)
    count = 0
    for row in range(start, stop):
        if count > _PASSES_AT_ONCE:
            return row, count
        saddle_count = 0
        for col in range(cols):
            saddles[saddle_count] = col
            saddle_count += _IS_SADDLE[patterns[row, col]]
        for col in saddles[:saddle_count]:
            cell, is_inside = row * cols + col, 0 < row < rows - 1 and 0 < col < cols - 1
            here, basin, way_count = heights[cell], basins[cell], 0
            for k in range(8):
                beyond, other = np.float32(np.nan), 0
                if is_inside or (0 <= row + ROW_STEP[k] < rows and 0 <= col + COL_STEP[k] < cols):
                    neighbor = np.uint64(cell + steps[k])
                    beyond, other = heights[neighbor], basins[neighbor]
                way, other = (LEAVES, 0) if np.isnan(beyond) else (k, other)
                ways[way_count], others[way_count] = way, other
                way_count += (not beyond > here) & (other != basin)
            for i in range(way_count):
                is_fresh = True
                for earlier in range(i):
                    is_fresh &= others[earlier] != others[i]
                passes[count, _CELL], passes[count, _WAY] = cell, ways[i]
                passes[count, _BASIN], passes[count, _OTHER] = basin, others[i]
                count += is_fresh
    return stop, count


def _rising_order(heights: Array) -> Array:
    """Return a stable argsort, by sorting integers that hold a height and then an index."""
    bits = heights.view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFF_FFFF)).astype(np.int64)
    keys <<= 32
    keys |= np.arange(heights.size, dtype=np.int32)
    keys.sort()
    return np.asarray(keys.astype(np.int32))


@inlined
def _root(parents: Array, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel
def _spanning_tree(
    order: Array, passes: Array, heights: Array, floors: Array
) -> tuple[Array, Array]:
    """Mark the passes that Kruskal's algorithm keeps.

    Also return how far above its floor each basin was joined to a deeper one.
    """
    parents, dams = np.empty(floors.size, np.int32), np.zeros(floors.size, np.float32)
    for basin in range(floors.size):
        parents[basin] = basin
    kept = np.zeros(len(passes), np.bool_)
    ends = np.empty((_LINKS_AT_ONCE, 2), np.int32)
    for first in range(0, order.size, _LINKS_AT_ONCE):
        links = order[first : first + _LINKS_AT_ONCE]
        # Sorted passes lie all over the grid. Fetched together, their waits for memory overlap.
        for i, link in enumerate(links):
            ends[i, 0] = parents[parents[passes[link, _BASIN]]]
            ends[i, 1] = parents[parents[passes[link, _OTHER]]]
        for i, link in enumerate(links):
            one, other = _root(parents, ends[i, 0]), _root(parents, ends[i, 1])
            if one != other:
                deep, shallow = (one, other) if floors[one] < floors[other] else (other, one)
                parents[shallow], kept[link] = deep, True
                dams[shallow] = heights[link] - floors[shallow]
    return kept, dams


@kernel
def _open_basins(tree: Array, heights: Array, codes: Array, steps: Array) -> tuple[Array, Array]:
    """Send each pit's water over its pass. Return each basin's water level and pool."""
    count = len(tree) + 1
    # Peel leaves off the tree. XOR of a basin's links leaves the last one: its way out.
    degree, last = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for link in range(len(tree)):
        for side in (_BASIN, _OTHER):
            degree[tree[link, side]] += 1
            last[tree[link, side]] ^= link
    peeled, below = np.empty(count, np.int32), np.empty(count, np.int32)
    done = 0
    for start in range(1, count):
        basin = start
        while basin != 0 and degree[basin] == 1:
            link = last[basin]
            cell, way, below[basin] = tree[link, _CELL], tree[link, _WAY], tree[link, _OTHER]
            if below[basin] == basin:
                cell, way, below[basin] = cell + steps[way], way ^ 1, tree[link, _BASIN]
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
    level, pool = np.empty(count, np.float32), np.zeros(count, np.int32)
    level[0] = -np.inf
    for i in range(done - 1, -1, -1):
        basin = peeled[i]
        drowned = level[below[basin]] > heights[last[basin]]
        level[basin] = level[below[basin]] if drowned else heights[last[basin]]
        pool[basin] = pool[below[basin]] if drowned else basin
    return level, pool
