"""Changes that let water through: patched voids, culverts, sewers and breaches."""

import heapq

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import points_along
from siteanalysis.core.grid import Array, has_voids
from siteanalysis.terrain.compiled import (
    COL_STEP,
    LEAVES,
    ROW_STEP,
    STEP_LENGTH,
    flat_steps,
    in_bands,
    kernel,
)
from siteanalysis.terrain.network import path
from siteanalysis.terrain.slope import TOUCHING

_BREACH_REACH_FT = 150.0
BREACH_FROM_DEPTH_FT = 1.0
_BREACH_MOST_CUT_FT = 20.0


def patch_voids(z_ft: Array, most_cells: int) -> Array:
    """Interpolate across interior voids of up to `most_cells`. Planes stay planes.

    A void cell is the mean of two linear interpolations, along its row and its column:

        z = (z_ahead d_behind + z_behind d_ahead) / (d_ahead + d_behind)

    A void that touches the edge of the grid is left.
    """
    if most_cells < 1 or not has_voids(z_ft):
        return z_ft
    missing = np.isnan(z_ft)
    labels, _ = ndimage.label(missing, TOUCHING)
    small = np.bincount(labels[missing], minlength=1) <= most_cells
    small[[0, *labels[0], *labels[-1], *labels[:, 0], *labels[:, -1]]] = False
    patched = z_ft.copy()
    _bridge(z_ft, patched, *np.nonzero(small[labels]))
    return patched


@kernel
def _bridge(z: Array, patched: Array, rows: Array, cols: Array) -> None:
    """Average the straight lines across the void, along the row and along the column."""
    for i in range(rows.size):
        total = 0.0
        for k in (0, 2):
            down, across = ROW_STEP[k], COL_STEP[k]
            ahead = behind = 1
            while np.isnan(z[rows[i] + ahead * down, cols[i] + ahead * across]):
                ahead += 1
            while np.isnan(z[rows[i] - behind * down, cols[i] - behind * across]):
                behind += 1
            total += (
                z[rows[i] + ahead * down, cols[i] + ahead * across] * behind
                + z[rows[i] - behind * down, cols[i] - behind * across] * ahead
            ) / (ahead + behind)
        patched[rows[i], cols[i]] = total / 2


def _cells_along(col_row: Array, shape: tuple[int, ...]) -> Array:
    """Return the cells under a line in order, each sharing a side with the one before."""
    line = shapely.LineString(col_row)
    col, row = points_along(line, 0.25).astype(int).clip(0, np.array(shape[::-1]) - 1).T
    # Stepping across before down leaves no corner for a diagonal flow to slip through.
    cells = np.column_stack([np.append(row[0], row[:-1]), row]) * shape[1] + col[:, None]
    return np.asarray(cells.ravel()[np.append(True, np.diff(cells.ravel()) != 0)])


def cut_culvert(z_ft: Array, col_row: Array, search_cells: int) -> None:
    """Lower the cells along a line, in place, to an even grade between the low spots at its ends.

    A culvert is seldom drawn exactly from ditch bottom to ditch bottom, hence the search.
    """
    inlet, outlet = (_lowest_near(z_ft, point, search_cells) for point in col_row[[0, -1]])
    if inlet is not None and outlet is not None:
        cells, z = _cells_along(np.vstack([inlet, col_row, outlet]), z_ft.shape), z_ft.ravel()
        z[cells] = np.minimum(z[cells], np.linspace(z[cells[0]], z[cells[-1]], cells.size))


def to_the_bottom(z_ft: Array, col_row: Array) -> Array:
    """Return a line carried on to the lowest cell beside its end, where its water would collect."""
    bottom = _lowest_near(z_ft, col_row[-1], 1)
    return col_row if bottom is None else np.vstack([col_row, bottom])


def lay_sewer(z_ft: Array, directions: Array, col_row: Array, search_cells: int) -> Array:
    """Send the water that meets a line along it, in place, whatever the ground does.

    The line runs from inlet to outfall. Return the cells that now follow it.
    """
    inlet = _lowest_near(z_ft, col_row[0], search_cells)
    cells = _cells_along(col_row if inlet is None else np.vstack([inlet, col_row]), z_ft.shape)
    cells = cells[: np.append(np.isnan(z_ft.ravel()[cells]), True).argmax()]
    if cells.size < 2:
        return cells[:0]
    if _lowest_near(z_ft, col_row[-1], 1) is None:
        directions.ravel()[cells[-1]] = LEAVES
    # The way on from the outfall is left alone, so no loop can form.
    free = ~np.isin(cells[:-1], path(directions, cells[-1]))
    codes = (np.diff(cells)[:, None] == flat_steps(z_ft.shape[1])).argmax(axis=1)
    directions.ravel()[cells[:-1][free]] = codes[free]
    return np.asarray(cells[:-1][free])


def _lowest_near(z: Array, col_row: Array, reach: int) -> Array | None:
    start = np.maximum(np.floor(col_row).astype(int) - reach, 0)
    stop = np.maximum(np.floor(col_row).astype(int) + reach + 1, 0)
    near = z[start[1] : stop[1], start[0] : stop[0]]
    if not np.isfinite(near).any():
        return None
    return np.asarray(start + np.unravel_index(np.nanargmin(near), near.shape)[::-1] + 0.5)


def breach(z_ft: Array, pits: Array, cell_ft: float) -> Array:
    """Cut, in place, from each pit through a narrow embankment to lower ground.

    Lidar cannot see culverts, so a road is a dam until it is cut. Return each cut's two ends.

    The way is the least-cost path, at (max(z - z_pit, 0) + 0.1 ft) per cell of length, to the first
    cell lower than the pit. It reaches at most 150 ft and cuts at most 20 ft, and is lowered to an
    even grade. These limits are this project's own (docs/watersheds.md).
    """
    reach, z = min(max(2, round(_BREACH_REACH_FT / cell_ft)), 2000), z_ft.ravel()
    pits = pits[np.argsort(-z[pits], kind="stable")]
    ways = np.zeros((pits.size, 3 * reach), np.int32)
    lengths = np.zeros(pits.size, np.int64)
    # Every search sees the uncut ground, so they can run side by side.
    side = 2 * reach + 1
    in_bands(_search, (pits.size, side * side), z_ft, pits, reach, ways, lengths)
    for way, length in zip(ways[lengths > 0], lengths[lengths > 0], strict=True):
        cells = way[:length]
        z[cells] = np.minimum(z[cells], np.linspace(z[cells[0]], z[cells[-1]], length))
    return np.column_stack([pits, ways[:, 0]])[lengths > 0]


@kernel
def _has_lower(z: Array, row: int, col: int, reach: int) -> bool:
    """Tell whether any cell within reach is lower. Where none is, a search would visit them all."""
    floor, lower = z[row, col], 0
    for r in range(max(row - reach, 0), min(row + reach + 1, z.shape[0])):
        half = int(np.sqrt(reach**2 - (r - row) ** 2))
        for height in z[r, max(col - half, 0) : col + half + 1]:
            lower += height < floor
    return lower > 0


@kernel
def _search(
    z: Array, pits: Array, reach: int, ways: Array, lengths: Array, start: int, stop: int
) -> None:
    """Find the way from each pit to a lower cell that takes the least digging, far end first."""
    rows, cols = z.shape
    side = 2 * reach + 1
    seen_by, came_by = np.zeros((side, side), np.int32), np.zeros((side, side), np.int32)
    for i in range(start // side**2, stop // side**2):
        top, left = pits[i] // cols - reach, pits[i] % cols - reach
        floor = z[top + reach, left + reach]
        if not _has_lower(z, top + reach, left + reach, reach):
            continue
        seen_by[reach, reach] = i + 1
        # One integer holds the cost, in hundredths, above the place: a heap of those is quick.
        heap = [reach * side + reach]
        row = col = reach
        while heap and z[top + row, left + col] >= floor:
            cost, spot = divmod(heapq.heappop(heap), 1 << 24)
            row, col = divmod(spot, side)
            for k in range(8):
                r, c = row + ROW_STEP[k], col + COL_STEP[k]
                if (r - reach) ** 2 + (c - reach) ** 2 > reach**2 or seen_by[r, c] == i + 1:
                    continue
                if 0 <= top + r < rows and 0 <= left + c < cols:
                    cut = z[top + r, left + c] - floor
                    if cut <= _BREACH_MOST_CUT_FT:
                        seen_by[r, c], came_by[r, c] = i + 1, k
                        step = int((100 * max(cut, 0.0) + 10) * STEP_LENGTH[k])
                        heapq.heappush(heap, (cost + step) << 24 | r * side + c)
        for length in range(ways.shape[1] if z[top + row, left + col] < floor else 0):
            ways[i, length] = (top + row) * cols + left + col
            if row == col == reach:
                lengths[i] = length + 1
                break
            row, col = row - ROW_STEP[came_by[row, col]], col - COL_STEP[came_by[row, col]]
