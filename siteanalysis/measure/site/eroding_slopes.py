"""The slopes of the disturbed ground, and which of it drains to each sediment practice."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.grid import BoolArray, Geometry, Grid, IntArray, padded, sheet_over
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.hydrology.hillslopes import LONGEST_SLOPE_FT, ErodingGround, Hillslopes, Inflow
from siteanalysis.measure.cells import coverage, touched
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.terrain import network
from siteanalysis.terrain.slope import gradient, smoothing_cells
from siteanalysis.terrain.slope_length import slope_lengths, trend

_SAMPLE_CELLS = 40_000
_MOST_SHEET_CELLS = 1_000_000
_LEAST_CELL_FT = 0.5
_LEAST_KNOWN_SHARE = 0.95
_SMOOTHED_OVER_CELLS = 2.4
_MARGIN_FT = 20.0
_CONCENTRATED_SQFT = SQFT_PER_ACRE / 2
# A line of flow carries up to 5 times the mean of the 5 by 5 cells around it; a sheet, the mean.
_CHANNEL_WINDOW_CELLS = 5
_CHANNEL_TIMES_MEAN = 2.0


@dataclass(frozen=True)
class PlacedPractice:
    """A practice's shapes. One that `takes_sheet_flow` gets only what no other such has met."""

    shapes: list[Geometry]
    takes_sheet_flow: bool


def eroding_ground(
    disturbed: Geometry, flow: FlowDirections, practices: list[PlacedPractice], smoothing_ft: float
) -> ErodingGround | None:
    """Measure the disturbed ground on one grade, or return None if it has too few heights.

    It is cut into small cells of its own, so that lengths do not depend on the DEM's.
    """
    if not disturbed.area:
        return None
    sheet, surface = _sheet_of(disturbed), flow.surface
    cells = np.flatnonzero(sheet.values)
    under = surface.cells_at(sheet.centers(cells))
    is_known = (under >= 0) & np.isfinite(surface.values.ravel()[under])
    if is_known.mean() < _LEAST_KNOWN_SHARE:
        return None
    cells, under = cells[is_known], under[is_known]
    is_concentrated = concentrated_flow(flow)
    slopes = _hillslopes(sheet, cells, surface.holding(is_concentrated), surface, smoothing_ft)
    inflows = _inflows(practices, under, flow, is_concentrated.ravel())
    return ErodingGround(slopes, inflows, disturbed.area / SQFT_PER_ACRE)


def _sheet_of(disturbed: Geometry) -> Grid:
    """Return a grid on which the cells that are mostly disturbed are marked."""
    cell_sqft = max(disturbed.area / _SAMPLE_CELLS, disturbed.envelope.area / _MOST_SHEET_CELLS)
    sheet = sheet_over(disturbed.bounds, max(cell_sqft**0.5, _LEAST_CELL_FT), np.False_)
    cells, sqft = coverage(sheet, disturbed)
    sheet.values.ravel()[cells[sqft >= sqft.max() / 2]] = True
    return sheet


def concentrated_flow(flow: FlowDirections) -> BoolArray:
    """Mark where half an acre or more runs in a line on the surface."""
    drained = flow.flow_accumulation.astype(np.float32)
    drained.ravel()[flow.sewer_cells] = 0
    is_line = drained >= _CHANNEL_TIMES_MEAN * ndimage.uniform_filter(
        drained, _CHANNEL_WINDOW_CELLS
    )
    return np.asarray(is_line & (drained * flow.surface.cell_sqft >= _CONCENTRATED_SQFT))


def _hillslopes(
    sheet: Grid, cells: IntArray, concentrated: Grid, surface: Grid, smoothing_ft: float
) -> Hillslopes:
    # Horn's gradient spans two cells. Where that is smoothing enough, more would flatten banks.
    is_fine = smoothing_ft / surface.cell_ft > _SMOOTHED_OVER_CELLS
    window = smoothing_cells(surface.cell_ft, smoothing_ft) if is_fine else 1
    box = padded(sheet.bounds, (window + 2) * surface.cell_ft + _MARGIN_FT)
    near, cell_ft = surface.crop(box), sheet.cell_ft
    rise = np.nan_to_num(gradient(near.values, near.cell_ft, window))
    slope_pct = (100 * near.holding(np.hypot(*rise)).under(sheet, 0).astype(float)).round(1)
    down, along = (near.holding(part).under(sheet, 0) for part in trend(rise, near.cell_ft))
    # The DEM's rows and columns may be turned from the sheet's, which is north up.
    east, north = np.tensordot(near.axes.T / near.cell_ft, [along, down], 1)
    is_open = sheet.values & ~concentrated.crop(box).under(sheet, 0)
    lengths, runs = slope_lengths(
        np.array([-north, east]), slope_pct, is_open, cells, LONGEST_SLOPE_FT / cell_ft
    )
    # Ground farther down than the longest slope is taken as a whole slope of that length.
    is_beyond = lengths * cell_ft >= LONGEST_SLOPE_FT
    return Hillslopes(
        slope_pct=slope_pct.ravel()[cells],
        top_ft=np.where(is_beyond, 0, (lengths - 0.5) * cell_ft),
        foot_ft=np.minimum((lengths + 0.5) * cell_ft, LONGEST_SLOPE_FT),
        run_ft=np.where(is_beyond, runs / lengths * LONGEST_SLOPE_FT / 2, runs * cell_ft),
    )


def _inflows(
    practices: list[PlacedPractice],
    starts: IntArray,
    flow: FlowDirections,
    is_concentrated: BoolArray,
) -> list[list[Inflow]]:
    """Follow the water from some of the DEM's cells to each shape of each practice."""
    barriers = [s for practice in practices if practice.takes_sheet_flow for s in practice.shapes]
    is_barrier = _marked(flow, barriers)
    # A sewer passes under a fence.
    is_barrier[flow.sewer_cells] = False
    first_barrier = network.first_marked(flow.directions, is_barrier, starts)

    def inflow(shape: Geometry, takes_sheet_flow: bool) -> Inflow:
        is_own = _marked(flow, [shape])
        if takes_sheet_flow:
            is_own, ends = is_own & is_barrier, first_barrier
        else:
            ends = network.first_marked(flow.directions, is_own, starts)
        cells = np.flatnonzero(is_own[ends])
        origin, entry, surface = starts[cells], ends[cells], flow.surface
        distance_ft = np.hypot(*(surface.centers(origin) - surface.centers(entry)).T)
        fall_ft = surface.values.ravel()[origin] - surface.values.ravel()[entry]
        return Inflow(
            cells=cells,
            entry=entry,
            distance_ft=distance_ft,
            slope_pct=(100 * fall_ft / np.maximum(distance_ft, surface.cell_ft)).round(1),
            is_concentrated=is_concentrated[entry],
            drained_acres=_drained_acres(flow, is_own),
        )

    return [[inflow(shape, each.takes_sheet_flow) for shape in each.shapes] for each in practices]


def _marked(flow: FlowDirections, shapes: list[Geometry]) -> BoolArray:
    marks = np.zeros(flow.directions.size, bool)
    if shapes:
        marks[touched(flow.surface, shapely.GeometryCollection(shapes))] = True
    return marks


def _drained_acres(flow: FlowDirections, is_own: BoolArray) -> float:
    """Return all that drains to some cells, counted where it leaves them for good or stops."""
    cells = np.flatnonzero(is_own)
    below = network.receivers(flow.directions, cells)
    is_last = (below == cells) | ~is_own[network.first_marked(flow.directions, is_own, below)]
    return float(
        flow.flow_accumulation.ravel()[cells[is_last]].sum()
        * flow.surface.cell_sqft
        / SQFT_PER_ACRE
    )
