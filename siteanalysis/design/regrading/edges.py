"""Tying a pad into the ground: by its ramps, by slopes where there is room, and else by walls."""

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import parts, points_along, polygonal
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.design.grading import Graded, Patch
from siteanalysis.design.regrading.pad import Pad
from siteanalysis.measure.cells import outline
from siteanalysis.schema.plan import Feature

_LONGEST_SLOPE_FT = 50.0
_LEAST_FILL_FT = 0.1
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
