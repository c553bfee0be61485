"""Cross sections of flow lines, and whether each has the shape of a channel.

Sections are averaged along the line, which removes noise without rounding off the banks as a
square mean would.
"""

from dataclasses import dataclass

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import kernel

# (acres drained, reach in ft, rise in ft on both sides): a swale, and a wide waterway or creek.
_SWALES = ((0.1, 25.0, 0.33), (5.0, 50.0, 1.0))
# A ditch on a side slope has little rise on its low side, but lies well below its two banks.
_DITCH_HALF_WIDTH_FT = 12.0
_DITCH_DEPTH_FT = 0.5
_DITCH_LOW_BANK_FT = 0.1
# Clear banks this high make a channel of a wide bed too, however little it drains.
_BANKED_REACH_FT = 35.0
_BANKED_RISE_FT = 1.0
_SECTION_REACH_FT = 50.0
_ALONG_FT = 12.0
_UNCLEAR_BANK_FT = 10.0
_SAMPLED_AT_ONCE = 128


@dataclass(frozen=True)
class CrossSections:
    """A cross section at each point of some lines.

    Its samples are `step_ft` apart, which is `across` in columns and rows. `tops` is how many
    steps away its left and right bank tops are.
    """

    points: Array
    across: Array
    step_ft: float
    is_channel: Array
    tops: Array
    depth_ft: Array

    @property
    def width_ft(self) -> Array:
        """The distance from bank top to bank top."""
        return np.asarray(self.tops.sum(axis=1) * self.step_ft)


def _reaches(lines: Array, half: int) -> Array:
    """Return the half-width of a window along each line. It shrinks at the ends, which stay put."""
    reaches = np.empty(lines.size, np.int64)
    _fill_reaches(lines, half, reaches)
    return reaches


@kernel
def _fill_reaches(lines: Array, half: int, reaches: Array) -> None:
    for i in range(lines.size):
        reaches[i] = min(reaches[i - 1] + 1, half) if i and lines[i] == lines[i - 1] else 0
    for i in range(lines.size - 1, -1, -1):
        goes_on = i + 1 < lines.size and lines[i] == lines[i + 1]
        reaches[i] = min(reaches[i], reaches[i + 1] + 1) if goes_on else 0


@kernel
def _running_mean(points: Array, reaches: Array, means: Array) -> None:
    for i in range(reaches.size):
        x = y = 0.0
        for k in range(i - reaches[i], i + reaches[i] + 1):
            x, y = x + points[k, 0], y + points[k, 1]
        means[i, 0], means[i, 1] = x / (2 * reaches[i] + 1), y / (2 * reaches[i] + 1)


def _half_window(cell_ft: float) -> int:
    return max(1, round(_ALONG_FT / cell_ft))


def smoothed(points: Array, lines: Array, cell_ft: float) -> Array:
    """Take the steps out of numbered lines of cell centers."""
    half = _half_window(cell_ft)
    once, twice = np.empty((2, lines.size, 2))
    _running_mean(np.ascontiguousarray(points, float), _reaches(lines, half), once)
    _running_mean(once, _reaches(lines, max(1, half // 2)), twice)
    return np.asarray(twice)


def cut_sections(
    z_ft: Array, points: Array, lines: Array, acres: Array, cell_ft: float
) -> CrossSections:
    """Cut across numbered lines at each (column, row) point, which drains so many acres.

    Heights are sampled bilinearly for 50 ft to each side, and averaged over 24 ft along the line. A
    section is a channel's if any of these holds:

        ditch     0.5 ft below the mean of its sides within 12 ft, each rising 0.1 ft
        banked    both bank tops within 35 ft, and both sides rising 1 ft
        swale     drains 0.1 acre, and both sides rise 0.33 ft within 25 ft
        waterway  drains 5 acres, and both sides rise 1 ft within 50 ft

    The ordinance gives no shape for a "defined open channel", so these figures are this project's
    own (docs/methods.md, Channels). The DEM is taken to be bare earth.
    """
    half, step_ft = _half_window(cell_ft), float(np.clip(cell_ft, 2.5, 12.5))
    points = np.ascontiguousarray(points, float)
    across = np.empty_like(points)
    _normals(points, lines, half, step_ft / cell_ft, across)
    samples = 2 * int(np.ceil(_SECTION_REACH_FT / step_ft)) + 1
    # Section n is in row n modulo the number of rows, for as long as a mean needs it.
    rises = np.zeros((2 * half + 4 + _SAMPLED_AT_ONCE, samples), np.float32)
    is_channel, tops = np.zeros(lines.size, bool), np.zeros((lines.size, 2))
    depth_ft = np.zeros(lines.size)
    z, reaches = np.ascontiguousarray(z_ft, np.float32), _reaches(lines, half)
    _classify(
        z, points, across, rises, reaches, acres.astype(float), step_ft, is_channel, tops, depth_ft
    )
    return CrossSections(
        points=points,
        across=across,
        step_ft=step_ft,
        is_channel=is_channel,
        tops=tops,
        depth_ft=depth_ft,
    )


@kernel
def _normals(points: Array, lines: Array, half: int, length: float, normals: Array) -> None:
    first = last = 0
    for i in range(lines.size):
        while first < i - half or lines[first] != lines[i]:
            first += 1
        last = max(last, i)
        while last < min(i + half, lines.size - 1) and lines[last + 1] == lines[i]:
            last += 1
        x, y = points[last, 0] - points[first, 0], points[last, 1] - points[first, 1]
        scale = length / max(np.sqrt(x * x + y * y), 1e-9)
        normals[i, 0], normals[i, 1] = -y * scale, x * scale


@kernel
def _sample_rises(
    z: Array, points: Array, across: Array, rises: Array, start: int, stop: int
) -> None:
    """Sample as `grid.interpolate` does: the slope carries on through the outer half cell."""
    rows, cols = z.shape
    flat, one, below = z.ravel(), np.uint64(1), np.uint64(cols)
    count, middle = rises.shape[1], rises.shape[1] // 2
    cells, corners = np.empty(count, np.uint32), np.empty((4, count), np.float32)
    downs, overs, heights = np.empty(count), np.empty(count), np.empty(count)
    # Each loop does one thing to a whole section, so that it vectorizes.
    for i in range(start, stop if rows > 1 and cols > 1 else 0):
        x, y, right, lower = points[i, 0] - 0.5, points[i, 1] - 0.5, across[i, 0], across[i, 1]
        for k in range(count):
            offset = np.float64(np.int32(k - middle))
            col, row = x + offset * right, y + offset * lower
            top = np.trunc(min(max(row, 0.0), rows - 2.0))
            left = np.trunc(min(max(col, 0.0), cols - 2.0))
            downs[k], overs[k], cells[k] = row - top, col - left, np.int32(top * cols + left)
        for k in range(count):
            at = np.uint64(cells[k])
            corners[0, k], corners[1, k] = flat[at], flat[at + one]
            corners[2, k], corners[3, k] = flat[at + below], flat[at + below + one]
        for k in range(count):
            north = corners[0, k] + (corners[1, k] - corners[0, k]) * overs[k]
            south = corners[2, k] + (corners[3, k] - corners[2, k]) * overs[k]
            is_inside = (abs(downs[k] - 0.5) <= 1) & (abs(overs[k] - 0.5) <= 1)
            heights[k] = north + (south - north) * downs[k] if is_inside else np.nan
        bed, own = heights[middle], rises[i % len(rises)]
        for k in range(count):
            rise = heights[k] - bed
            own[k] = 0 if np.isnan(rise) else rise


@kernel
def _classify(
    z: Array,
    points: Array,
    across: Array,
    rises: Array,
    reaches: Array,
    acres: Array,
    step_ft: float,
    is_channel: Array,
    tops: Array,
    depth_ft: Array,
) -> None:
    middle = rises.shape[1] // 2
    sums, banks = np.zeros(rises.shape[1]), np.zeros((2, middle + 1))
    # How high the lower side climbs within each number of steps.
    climb = np.zeros(middle + 1)
    ditch_steps = round(_DITCH_HALF_WIDTH_FT / step_ft)
    first = stop = sampled = 0
    for i in range(len(points)):
        for station in range(stop, i + reaches[i] + 1):
            if station == sampled:
                sampled = min(station + _SAMPLED_AT_ONCE, len(points))
                _sample_rises(z, points, across, rises, station, sampled)
            row = station % len(rises)
            for k in range(sums.size):
                sums[k] += rises[row, k]
        for station in range(first, i - reaches[i]):
            row = station % len(rises)
            for k in range(sums.size):
                sums[k] -= rises[row, k]
        first, stop = i - reaches[i], i + reaches[i] + 1
        far_top_ft, depth_ft[i] = 0.0, np.inf
        for side in range(2):
            highest, steepest, top, has_dropped = 0.0, -np.inf, np.inf, False
            for k in range(middle + 1):
                height = banks[side, k] = sums[middle + (2 * side - 1) * k] / (stop - first)
                # What lies beyond lower ground is no bank.
                has_dropped |= height <= -0.25
                highest = highest if has_dropped else max(highest, height)
                climb[k] = min(climb[k], highest) if side else highest
                if k and top == np.inf:
                    # A bank's top is where it eases to half of its steepest grade.
                    grade = height - banks[side, k - 1]
                    steepest = max(steepest, grade)
                    if grade < steepest / 2 and banks[side, k - 1] >= 0.1:
                        top = k - 1
            far_top_ft = max(far_top_ft, top * step_ft)
            tops[i, side] = _UNCLEAR_BANK_FT / step_ft if top == np.inf else top
            depth_ft[i] = min(depth_ft[i], banks[side, round(tops[i, side])])
        below_banks = 0.0
        for k in range(ditch_steps + 1):
            below_banks = max(below_banks, (banks[0, k] + banks[1, k]) / 2)
        fits = below_banks >= _DITCH_DEPTH_FT and climb[ditch_steps] >= _DITCH_LOW_BANK_FT
        if far_top_ft <= _BANKED_REACH_FT:
            fits |= climb[round(_BANKED_REACH_FT / step_ft)] >= _BANKED_RISE_FT
        for least_acres, reach_ft, rise_ft in _SWALES:
            fits |= acres[i] >= least_acres and climb[round(reach_ft / step_ft)] >= rise_ft
        is_channel[i] = fits
