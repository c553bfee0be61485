"""Tying a pad into the ground: by ramps, by fill to its pond, by slopes, and else by walls."""

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import bridged, parts, points_along, polygonal
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.grading import Graded, Patch
from siteanalysis.design.regrading.pad import Pad
from siteanalysis.measure.cells import outline
from siteanalysis.schema.plan import Feature

_LONGEST_SLOPE_FT = 50.0
_LEAST_FILL_FT = 0.1
_WIDEST_GAP_FT, _CLOSING_GAPS, _CLEAR_OF_SPILLWAY_FT = 60.0, 0.75, 12.0
_OVER_PIPE_FT, _FILL_SLOPE = 1.5, 0.02
# A lesser step is a curb.
_LEAST_WALL_FT, _SHORTEST_WALL_FT, _STATION_FT = 1.0, 6.0, 2.0


def with_ramps(surface: Grid, pad: Pad) -> Grid:
    """Return a surface on which each ramp climbs evenly from its gate to the pad."""
    values = surface.values.copy()
    for ramp in pad.ramps:
        patch = Patch.around(surface, ramp.area, 20)
        is_pad = patch.within(pad.outline - ramp.gate.buffer(ramp.length_ft - 2, 8))
        is_gate = patch.within(ramp.gate.buffer(1.5, 2))
        if not (is_pad.any() and is_gate.any()):
            continue
        to_pad, top = ndimage.distance_transform_edt(~is_pad, return_indices=True)
        to_gate, foot = ndimage.distance_transform_edt(~is_gate, return_indices=True)
        top_ft, foot_ft = patch.ground_ft[tuple(top)], patch.ground_ft[tuple(foot)]
        ramp_ft = foot_ft + (top_ft - foot_ft) * to_gate / np.maximum(to_gate + to_pad, 1)
        is_ramp = patch.within(ramp.area)
        values[patch.window][is_ramp] = np.maximum(patch.ground_ft, ramp_ft)[is_ramp]
    return surface.holding(values)


def with_fill_to(basin: Basin, surface: Grid, pad: Geometry, room: Geometry) -> Graded | None:
    """Fill the gap between a pad and an open basin, where it is too low to bury their pipes.

    The fill is as high as the bank, and falls toward it. None is placed across a spillway.
    """
    bank, gap_ft = basin.bank, basin.bank.distance(pad)
    if basin.spillway is None or gap_ft > _WIDEST_GAP_FT:
        return None
    lowest_ft = surface.sample(points_along(shapely.shortest_line(bank, pad), _STATION_FT)).min()
    closed = bridged(bank | pad, _CLOSING_GAPS * gap_ft)
    pieces = parts((closed - bank - pad).buffer(-1).buffer(1.5), 2)
    gap = shapely.union_all([p for p in pieces if p.intersects(bank) and p.intersects(pad)])
    is_low = lowest_ft < basin.section.base_ft + _OVER_PIPE_FT
    if not (is_low and gap) or gap.dwithin(basin.spillway, _CLEAR_OF_SPILLWAY_FT):
        return None
    patch = Patch.around(surface, gap | bank, _LONGEST_SLOPE_FT)
    is_gap, is_bank = patch.within(gap), patch.within(bank)
    from_gap_ft, from_bank_ft = (
        ndimage.distance_transform_edt(~is_own) * surface.cell_ft for is_own in (is_gap, is_bank)
    )
    fill_ft = basin.section.top_ft + _FILL_SLOPE * from_bank_ft
    fill_ft -= from_gap_ft / basin.section.side_slope
    is_open = patch.within(room - pad - basin.spillway.buffer(_CLEAR_OF_SPILLWAY_FT / 2)) & ~is_bank
    heights_ft = np.where(is_open, np.maximum(patch.ground_ft, fill_ft), patch.ground_ft)
    return patch.graded(heights_ft, is_gap & is_open)


def with_slopes(surface: Grid, raised: Geometry, room: Geometry, side_slope: float) -> Graded:
    """Fill down from some raised ground, wherever there is room."""
    patch = Patch.around(surface, raised, _LONGEST_SLOPE_FT)
    is_raised = patch.within(raised)
    steps, nearest = ndimage.distance_transform_edt(~is_raised, return_indices=True)
    apart_ft = steps * surface.cell_ft
    slope_ft = patch.ground_ft[tuple(nearest)] - apart_ft / side_slope
    is_fill = (slope_ft > patch.ground_ft + _LEAST_FILL_FT) & (apart_ft < _LONGEST_SLOPE_FT)
    is_fill = ndimage.binary_propagation(is_raised, mask=is_fill & patch.within(room)) & ~is_raised
    values = surface.values.copy()
    values[patch.window][is_fill] = slope_ft[is_fill]
    footprint = polygonal(shapely.make_valid(outline(patch.cells.holding(is_fill))))
    return Graded(surface.holding(values), footprint)


def walls(surface: Grid, filled: Geometry) -> list[Feature]:
    """Return each stretch of the edge of a fill that is a step, too high for a curb."""
    features, across_ft = [], surface.cell_ft
    for ring in (ring for part in parts(filled, 2) for ring in shapely.get_rings(part)):
        xy = points_along(ring, _STATION_FT)
        around = xy[:, None] + across_ft * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        steps_ft = np.nan_to_num(np.ptp(surface.sample(around), axis=1))
        is_wall = ndimage.binary_closing(steps_ft > _LEAST_WALL_FT + across_ft / 2, iterations=3)
        for (span,) in ndimage.find_objects(ndimage.label(is_wall)[0]):
            if (span.stop - span.start) * _STATION_FT > _SHORTEST_WALL_FT:
                words = f"A retaining wall, up to {np.ceil(steps_ft[span].max()):.0f} ft high"
                line = shapely.LineString(xy[span]).simplify(across_ft / 2)
                features.append(Feature("walls", "", line, words))
    return features
