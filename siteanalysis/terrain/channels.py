"""Defined open channels: flow lines that also have a cross section.

Each flow line is smoothed and cut across at every cell. Sections are averaged along the line,
which removes noise without rounding off the banks as a square mean would.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from siteanalysis.model.geometry import stations_ft
from siteanalysis.model.grid import Array, interpolate
from siteanalysis.model.units import SQFT_PER_ACRE
from siteanalysis.terrain.network import main_stems

# (acres drained, reach in ft, rise in ft on both sides): a swale, and a wide waterway or creek.
_SWALES = ((0.1, 25.0, 0.33), (5.0, 50.0, 1.0))
# A ditch on a side slope has little rise on its low side, but lies well below its two banks.
_DITCH_ACRES = 0.02
_DITCH_HALF_WIDTH_FT = 12.0
_DITCH_DEPTH_FT = 0.5
_DITCH_LOW_BANK_FT = 0.1
# Clear banks this high make a channel of a wide bed too, however little it drains.
_BANKED_REACH_FT = 35.0
_BANKED_RISE_FT = 1.0
_SECTION_REACH_FT = 50.0
_ALONG_FT = 12.0
_GAP_FT = 20.0
_SHORTEST_FT = 50.0
_PIECE_FT = 100.0
_UNCLEAR_BANK_FT = 10.0


@dataclass(frozen=True)
class DerivedChannel:
    """A piece of centreline as (column, row) points and as cells, and its bank-top width."""

    col_row: Array
    cells: Array
    width_ft: float


@dataclass(frozen=True)
class Sections:
    """A cross section at each point of some lines. `spots` are where each was sampled."""

    points: Array
    is_channel: Array
    width_ft: Array
    depth_ft: Array
    spots: Array
    in_bed: Array


def running_mean(values: Array, lines: Array, half: int) -> Array:
    """Average rows along each numbered line. The window shrinks at the ends, which stay put."""
    index = np.arange(lines.size)
    first, last = _line_ends(lines)
    reach = np.minimum(half, np.minimum(index - first, last - index))
    sums = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0, dtype=float)])
    return np.asarray((sums[index + reach + 1] - sums[index - reach]) / (2 * reach + 1)[:, None])


def _line_ends(lines: Array) -> tuple[Array, Array]:
    return np.searchsorted(lines, lines), np.searchsorted(lines, lines, side="right") - 1


def derive_channels(
    z_ft: Array, directions: Array, drained: Array, cell_ft: float
) -> list[DerivedChannel]:
    """Find the channels. The grids may be windows of larger ones; `z_ft` is unconditioned."""
    cells_per_acre = SQFT_PER_ACRE / cell_ft**2
    flowing = np.flatnonzero(drained >= max(2, _DITCH_ACRES * cells_per_acre))
    cells, lines = main_stems(directions, drained, flowing)
    long_enough = np.bincount(lines)[lines] * cell_ft * np.sqrt(2) >= _SHORTEST_FT
    cells, lines = cells[long_enough], lines[long_enough]
    if not cells.size:
        return []
    centres = np.stack(np.divmod(cells, z_ft.shape[1])[::-1], axis=1) + 0.5
    acres = drained.ravel()[cells] / cells_per_acre
    found = survey(z_ft, smoothed(centres, lines, cell_ft), lines, acres, cell_ft)
    is_channel = found.is_channel & ~_beside_larger(z_ft.shape, cells, lines, acres, found)
    return _pieces(found, cells, lines, is_channel, cell_ft)


def _half_window(cell_ft: float) -> int:
    return max(1, round(_ALONG_FT / cell_ft))


def smoothed(points: Array, lines: Array, cell_ft: float) -> Array:
    """Take the steps out of lines of cell centres."""
    half = _half_window(cell_ft)
    return running_mean(running_mean(points, lines, half), lines, max(1, half // 2))


def survey(z_ft: Array, points: Array, lines: Array, acres: Array, cell_ft: float) -> Sections:
    """Cut across numbered lines at each (column, row) point, which drains so many acres."""
    half, step_ft = _half_window(cell_ft), float(np.clip(cell_ft, 2.5, 12.5))
    across = _unit_normals(points, lines, half) * step_ft / cell_ft
    reach = int(np.ceil(_SECTION_REACH_FT / step_ft))
    steps = np.arange(-reach, reach + 1)
    spots = points[:, None] + steps[:, None] * across[:, None]
    banks = _banks(interpolate(z_ft, spots), lines, half)
    tops_ft = [_bank_top_ft(bank, step_ft) for bank in banks]
    is_channel = _has_section(*banks, acres, step_ft, np.maximum(*tops_ft))
    left_ft, right_ft = (np.where(np.isinf(top), _UNCLEAR_BANK_FT, top) for top in tops_ft)
    heights_ft = [
        bank[np.arange(lines.size), np.round(top_ft / step_ft).astype(int)]
        for bank, top_ft in zip(banks, (left_ft, right_ft), strict=True)
    ]
    in_bed = (steps * step_ft > -left_ft[:, None]) & (steps * step_ft < right_ft[:, None])
    return Sections(points, is_channel, left_ft + right_ft, np.minimum(*heights_ft), spots, in_bed)


def _unit_normals(points: Array, lines: Array, half: int) -> Array:
    index = np.arange(lines.size)
    first, last = _line_ends(lines)
    along = points[np.minimum(index + half, last)] - points[np.maximum(index - half, first)]
    along /= np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    return np.stack([-along[:, 1], along[:, 0]], axis=1)


def _banks(sections: Array, lines: Array, half: int) -> tuple[Array, Array]:
    """Return each side's heights above the centre, going outward, averaged along the line."""
    middle = sections.shape[1] // 2
    rise = running_mean(np.nan_to_num(sections - sections[:, [middle]]), lines, half)
    return rise[:, middle::-1], rise[:, middle:]


def _rise_within(bank: Array, steps: int) -> Array:
    """Return how high a side climbs, not counting what lies beyond lower ground."""
    near = bank[:, : steps + 1]
    return np.asarray(np.where(np.minimum.accumulate(near, axis=1) > -0.25, near, 0).max(axis=1))


def _has_section(
    left: Array, right: Array, acres: Array, step_ft: float, far_top_ft: Array
) -> Array:
    def lower_bank(reach_ft: float) -> Array:
        steps = round(reach_ft / step_ft)
        return np.asarray(np.minimum(_rise_within(left, steps), _rise_within(right, steps)))

    near = slice(round(_DITCH_HALF_WIDTH_FT / step_ft) + 1)
    below_banks = ((left[:, near] + right[:, near]) / 2).max(axis=1)
    found = (below_banks >= _DITCH_DEPTH_FT) & (
        lower_bank(_DITCH_HALF_WIDTH_FT) >= _DITCH_LOW_BANK_FT
    )
    found |= (far_top_ft <= _BANKED_REACH_FT) & (lower_bank(_BANKED_REACH_FT) >= _BANKED_RISE_FT)
    for least_acres, reach_ft, rise_ft in _SWALES:
        found |= (acres >= least_acres) & (lower_bank(reach_ft) >= rise_ft)
    return np.asarray(found)


def _bank_top_ft(bank: Array, step_ft: float) -> Array:
    """Return the distance at which a bank eases to half of its steepest grade, if it does."""
    grade = np.diff(bank, axis=1)
    eased = (grade < np.maximum.accumulate(grade, axis=1) / 2) & (bank[:, :-1] >= 0.1)
    return np.where(eased.any(axis=1), eased.argmax(axis=1) * step_ft, np.inf)


def _beside_larger(
    shape: tuple[int, ...], cells: Array, lines: Array, acres: Array, found: Sections
) -> Array:
    """Mark flow lines that share a bed with a larger one, as they do in a flat-bottomed ditch."""
    is_channel, spots = found.is_channel, found.spots
    station = np.full(shape, -1, np.int32)
    rows, cols = np.divmod(cells[is_channel], shape[1])
    # Two cells thick, so that a section cannot slip between the cells of a diagonal line.
    for down, across in ((1, 0), (0, 1), (0, 0)):
        station[(rows + down).clip(max=shape[0] - 1), (cols + across).clip(max=shape[1] - 1)] = (
            np.flatnonzero(is_channel)
        )
    col, row = (spots[..., axis].astype(int).clip(0, shape[1 - axis] - 1) for axis in (0, 1))
    met = station[row, col]
    rank = np.argsort(np.argsort(acres, kind="stable"))
    larger = (met >= 0) & (lines[met] != lines[:, None]) & (rank[met] > rank[:, None])
    return np.asarray((larger & found.in_bed).any(axis=1))


def _pieces(
    found: Sections, cells: Array, lines: Array, is_channel: Array, cell_ft: float
) -> list[DerivedChannel]:
    """Close short gaps, drop short runs, and cut the rest into pieces of one width."""
    points = found.points
    pieces = []
    for run in _runs(points, lines, is_channel, max(_GAP_FT / cell_ft, 1.5)):
        length_ft = np.hypot(*np.diff(points[run], axis=0).T).sum() * cell_ft
        if length_ft < _SHORTEST_FT:
            continue
        count = min(int(np.ceil(length_ft / _PIECE_FT)), run.size - 1)
        for start, end in pairwise(np.linspace(0, run.size - 1, count + 1).astype(int)):
            part = run[start : end + 1]
            width_ft = float(np.median(found.width_ft[part]))
            pieces.append(DerivedChannel(points[part], cells[part], width_ft))
    return pieces


def _runs(points: Array, lines: Array, is_channel: Array, gap_cells: float) -> list[Array]:
    """Return the stations of each unbroken channel.

    One ditch can pass from one flow line to another, where a larger flow enters from the side.
    """
    kept = np.flatnonzero(is_channel)
    along = stations_ft(points)
    breaks = (np.diff(lines[kept]) != 0) | (np.diff(along[kept]) > gap_cells)
    runs = [run for run in np.split(kept, np.flatnonzero(breaks) + 1) if run.size > 2]
    if not runs:
        return []
    ends, starts = (points[[run[i] for run in runs]] for i in (-1, 0))
    nearest = shapely.STRtree(shapely.points(starts)).nearest(shapely.points(ends))
    gaps = np.hypot(*(starts[nearest] - ends).T)
    before: dict[int, int] = {}
    for i in np.argsort(gaps)[: (gaps <= gap_cells).sum()]:
        heading = ends[i] - points[runs[i][-3]]
        if nearest[i] != i and heading @ (starts[nearest[i]] - ends[i]) >= 0:
            before.setdefault(nearest[i], i)
    after = {first: second for second, first in before.items()}
    joined, seen, trim = [], set(), int(gap_cells / 2)
    for first in sorted(range(len(runs)), key=before.__contains__):
        chain: list[Array] = []
        link: int | None = first
        while link is not None and link not in seen:
            seen.add(link)
            chain.append(runs[link])
            link = after.get(link)
        # At each joint both lines bend toward the side flow, so go straight past that.
        for i in range(len(chain) - 1):
            chain[i] = chain[i][: max(1, chain[i].size - trim)]
            chain[i + 1] = chain[i + 1][min(trim, chain[i + 1].size - 1) :]
        joined += [np.concatenate(chain)] if chain else []
    return joined
