"""Slope, and the patches of it that are large enough to count."""

import numpy as np
from scipy import ndimage

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import kernel

_UNSMOOTHED_FROM_FT = 6.0
_BEND_SQFT = 200.0
TOUCHING = np.ones((3, 3), bool)


def smoothing_cells(cell_ft: float, smoothing_ft: float) -> int:
    """Return the side of the averaging window: odd, and 1 where a mean would hide real banks.

    n = max(3, 2 floor(L / 2 s) + 1), for a length L and cells of side s under 6 ft. 140-2 asks for
    a "relatively homogeneous" incline and gives no length, so L is a setting.
    """
    if round(cell_ft, 1) >= _UNSMOOTHED_FROM_FT or smoothing_ft == 0:
        return 1
    # Rounding first keeps a map projection's scale from tipping 1 ft cells from 11 to 9.
    return max(3, 2 * int(round(smoothing_ft / cell_ft, 1) // 2) + 1)


def mean_of_valid(values: Array, size: int) -> Array:
    """Return a square moving mean that leaves out NaN."""
    means = np.empty(values.shape, values.dtype)
    _moving_mean(np.ascontiguousarray(values), size // 2, means)
    return means


@kernel
def _moving_mean(values: Array, half: int, means: Array) -> None:
    rows, cols = values.shape
    # Each column's sum and count over the rows in the window, with a margin on both sides.
    sums, counts = np.zeros(cols + 2 * half + 1), np.zeros(cols + 2 * half + 1)
    for row in range(-half, rows):
        for edge, sign in ((row + half, 1), (row - half - 1, -1)):
            for col in range(cols if 0 <= edge < rows else 0):
                is_known = np.isfinite(values[edge, col])
                sums[col + half + 1] += sign * values[edge, col] if is_known else 0.0
                counts[col + half + 1] += sign * is_known
        total = count = 0.0
        for col in range(-2 * half, cols if row >= 0 else -2 * half):
            total += sums[col + 2 * half + 1] - sums[max(col, 0)]
            count += counts[col + 2 * half + 1] - counts[max(col, 0)]
            if col >= 0:
                means[row, col] = total / count if count else np.nan


def gradient(z_ft: Array, cell_ft: float, window_cells: int = 1) -> tuple[Array, Array]:
    """Return Horn's (1981) rise per foot down the rows and along them, after a square moving mean.

    The mean is taken of the gradient. Inside the data that equals the gradient of the mean;
    at an edge it does not flatten the slope as a mean of heights would.

    For cells of side s, with the 3 x 3 heights a b c / d e f / g h i:

        dz/dx = ((c + 2 f + i) - (a + 2 d + g)) / 8 s
        dz/dy = ((g + 2 h + i) - (a + 2 b + c)) / 8 s

    Cells are square, and heights are in the same feet as their sides. A cell on the rim or by a
    void takes the mean of its neighbors' gradients.
    """
    parts = []
    for turned in (z_ft.T, z_ft):
        across = turned[:, 2:] - turned[:, :-2]
        rise = np.full_like(turned, np.nan)
        rise[1:-1, 1:-1] = (across[:-2] + 2 * across[1:-1] + across[2:]) / np.float32(8 * cell_ft)
        rise = rise if turned is z_ft else rise.T
        mean = mean_of_valid(rise, max(3, window_cells))
        parts.append(mean if window_cells > 1 else np.where(np.isnan(rise), mean, rise))
    return parts[0], parts[1]


def slope_pct(z_ft: Array, cell_ft: float, window_cells: int = 1) -> Array:
    """Return the size of the `gradient`, in percent.

    S = 100 sqrt((dz/dx)^2 + (dz/dy)^2): rise over horizontal run, as 140-2 defines a slope. A void
    has none.
    """
    down, along = gradient(z_ft, cell_ft, window_cells)
    return np.where(np.isnan(z_ft), np.nan, 100 * np.sqrt(down**2 + along**2))


def bend_ft(z_ft: Array) -> Array:
    """Return the greatest second difference, |z[i-1] - 2 z[i] + z[i+1]|, within one cell.

    It is taken along the rows, the columns and the diagonals, and is zero on a plane.
    """
    rows, cols = z_ft.shape
    rimmed = np.pad(z_ft, 1, constant_values=np.nan)
    greatest_ft = np.zeros(z_ft.shape, np.float32)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        ahead = rimmed[1 + down : rows + 1 + down, 1 + across : cols + 1 + across]
        behind = rimmed[1 - down : rows + 1 - down, 1 - across : cols + 1 - across]
        second_ft = np.abs((ahead - z_ft) - (z_ft - behind)) / np.hypot(down, across)
        greatest_ft = np.fmax(greatest_ft, second_ft)
    return np.asarray(ndimage.maximum_filter(greatest_ft, 3))


def hidden_slope_pct(z_ft: Array, cell_ft: float) -> Array:
    """Return how much steeper than Horn's slope a bank between coarse cells may be.

    A bank narrower than two cells shows only as a bend b. The larger the cells, the less of its
    height is left in that, so the allowance is 100 b c / K percent for cells of c feet. K is
    fitted to coarsened lidar (docs/validation.md).
    """
    return np.asarray(100 * bend_ft(z_ft) * cell_ft / _BEND_SQFT)


def is_over(slope: Array, limit_pct: float) -> Array:
    """Mark slopes that exceed a limit once rounded to 0.1 percent."""
    return slope >= limit_pct + 0.05


def steep_patches(slope: Array, limit_pct: float, min_cells: float) -> Array:
    """Give each patch over the limit a number, leaving out those of under `min_cells`.

    Cells that meet at a side or a corner are one patch. The least size keeps a noisy lidar cell
    from counting as a slope (docs/methods.md, Slope).
    """
    labels, count = ndimage.label(is_over(slope, limit_pct), TOUCHING)
    _drop_small(labels.ravel(), np.zeros(count + 1, np.int64), float(min_cells))
    return np.asarray(labels)


@kernel
def _drop_small(labels: Array, sizes: Array, min_cells: float) -> None:
    for label in labels:
        if label:
            sizes[label] += 1
    for cell in range(labels.size):
        if sizes[labels[cell]] < min_cells:
            labels[cell] = 0


def in_overlapped_patch(patch: Array, area: Array, sqft: Array, least_sqft: Array) -> Array:
    """Mark the cells of each area, given area by area, in a patch that it overlaps enough."""
    marks = np.zeros(patch.size, bool)
    starts = np.searchsorted(area, np.arange(least_sqft.size + 1))
    _mark_overlapped(patch, starts, sqft, least_sqft, np.zeros(patch.max(initial=0) + 1), marks)
    return marks


@kernel
def _mark_overlapped(
    patch: Array, starts: Array, sqft: Array, least_sqft: Array, overlaps: Array, marks: Array
) -> None:
    for area in range(least_sqft.size):
        own = slice(starts[area], starts[area + 1])
        patches, sizes, own_marks = patch[own], sqft[own], marks[own]
        # Cells come in runs of one patch, so each is looked up only where a run starts.
        last, total = 0, 0.0
        for i in range(patches.size):
            if patches[i] != last:
                overlaps[last] = total
                last, total = patches[i], overlaps[patches[i]]
            total += sizes[i]
        overlaps[last] = total
        last, is_enough = 0, False
        for i in range(patches.size):
            if patches[i] != last:
                last = patches[i]
                is_enough = last > 0 and np.rint(10 * overlaps[last]) / 10 > least_sqft[area]
            own_marks[i] = is_enough
        for number in patches:
            overlaps[np.uint32(number)] = 0
