"""A pad's inlets, and the least fill with which all of it drains to them."""

import math
from collections.abc import Iterator

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from siteanalysis.core.geometry import parts, points_along
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, Grid
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.collectors import Collector, can_be_laid
from siteanalysis.design.grading import Patch
from siteanalysis.design.land import Land
from siteanalysis.design.regrading.pad import CURB_FT, CURB_WIDTH_FT, HEAD_SLOPE, Pad
from siteanalysis.terrain.filling import drain_to

# An inlet's rim is this far over the highest water, and over the basin's base for its pipe's sake.
_OVER_WATER_FT, _OVER_BASE_FT = 0.5, 2.5
# One more inlet has to save this depth of fill.
_WORTH_FT = 1.0
_INLETS_PER_ACRE, _LEAST_ALLOWED, _MOST_INLETS = 1.5, 4, 14
_MOST_REFUSALS, _REFUSED_FT = 40, 9.0
# The check gives an inlet the lowest spot within 10 ft, which must not be at the foot of a wall.
_FROM_EDGE_FT, _FROM_BUILDINGS_FT = 13.0, 6.0
_NEAR_GATE_FT = 20.0
# An edge with no curb falls inward this much, and by this share of its whole slope.
_INWARD_SLOPE, _INWARD_SHARE = 0.02, 0.45


def drained(
    land: Land, pad: Pad, basin: Basin, laid: list[Geometry]
) -> tuple[Grid, list[Collector]]:
    """Return the surface with a pad that falls to its inlets from a curb, and the inlets.

    `land` has the pad roughly graded. Each inlet goes where it saves the deepest fill.
    """
    patch, cell_ft = Patch.around(land.surface, pad.outline, 10), land.surface.cell_ft
    is_pad = patch.within(pad.outline) & np.isfinite(patch.ground_ft)
    within_ft = ndimage.distance_transform_edt(np.pad(is_pad, 1))[1:-1, 1:-1] * cell_ft
    is_inner = within_ft > CURB_WIDTH_FT
    floor_ft = np.where(is_inner, patch.ground_ft.astype(float), np.inf)
    rims_ft = _least_rims_ft(
        land, patch, np.where(within_ft > _FROM_EDGE_FT, floor_ft, np.inf), basin
    )
    levels_ft, found = np.full(floor_ft.shape, np.inf), list[Collector]()
    rise_ft = land.defaults.least_paving_pct / 100 * cell_ft
    most = min(
        max(_INLETS_PER_ACRE * pad.outline.area / SQFT_PER_ACRE, _LEAST_ALLOWED), _MOST_INLETS
    )
    near_gates = [patch.within(gate.buffer(_NEAR_GATE_FT, 2)) for gate in pad.gates]

    def add_inlet(is_allowed: BoolArray, worth_ft: float) -> bool:
        for cell in _places(patch, levels_ft, np.where(is_allowed, rims_ft, np.inf), worth_ft):
            pipes = [*laid, *(each.pipe for each in found)]
            rim_ft = float(rims_ft.ravel()[cell])
            if inlet := _inlet(land, patch.xy.reshape(-1, 2)[cell], rim_ft, basin, pipes):
                found.append(inlet)
                drain_to(levels_ft, floor_ft, cell, rim_ft, rise_ft)
                return True
        return False

    while len(found) < most and add_inlet(is_inner, _WORTH_FT):
        pass
    # No fill may stand where the paving has to meet a street.
    for is_near in near_gates:
        add_inlet(is_near, CURB_FT / 2)
    values = land.surface.values.copy()
    values[patch.window] = _with_curb(patch, is_pad, levels_ft)
    return land.surface.holding(values), found


def _least_rims_ft(land: Land, patch: Patch, floor_ft: FloatArray, basin: Basin) -> FloatArray:
    """Return the lowest that an inlet could be at each cell, or infinity where none may be."""
    roofs = (land.brief.buildings or shapely.Polygon()).buffer(_FROM_BUILDINGS_FT, 2)
    is_open = np.isfinite(floor_ft) & ~patch.within(roofs)
    shore = KDTree(points_along(parts(basin.water, 2)[0].exterior, 15))
    least_ft = max(basin.high_ft + _OVER_WATER_FT, basin.section.base_ft + _OVER_BASE_FT)
    rims_ft = np.full(floor_ft.shape, np.inf)
    rims_ft[is_open] = np.maximum(
        floor_ft[is_open], least_ft + HEAD_SLOPE * shore.query(patch.xy[is_open])[0]
    )
    return rims_ft


def _places(
    patch: Patch, levels_ft: FloatArray, rims_ft: FloatArray, worth_ft: float
) -> Iterator[int]:
    """Yield the lowest cell that does not drain yet, or else the one that saves most, and so on."""
    cells = np.flatnonzero(np.isfinite(rims_ft))
    saved_ft = np.minimum(levels_ft.ravel()[cells], 1e6) - rims_ft.ravel()[cells]
    cells, saved_ft = cells[saved_ft >= worth_ft], saved_ft[saved_ft >= worth_ft]
    xy = patch.xy.reshape(-1, 2)[cells]
    for _ in range(_MOST_REFUSALS if cells.size else 0):
        best = saved_ft.argmax()
        if saved_ft[best] < worth_ft:
            return
        yield int(cells[best])
        saved_ft[np.hypot(*(xy - xy[best]).T) < _REFUSED_FT] = -math.inf


def _inlet(
    land: Land, xy: FloatArray, rim_ft: float, basin: Basin, pipes: list[Geometry]
) -> Collector | None:
    ways = basin.pipes_from(shapely.Point(xy), land)
    pipe = next((way for way in ways if can_be_laid(land, way, basin, rim_ft, pipes)), None)
    if pipe is None:
        return None
    return Collector(runs=[], bed_ft=rim_ft, pipe=pipe, basin=basin, share=0)


def _with_curb(patch: Patch, is_pad: BoolArray, levels_ft: FloatArray) -> FloatArray:
    """Return the heights with the pad's edge turned up, except where it rises by itself."""
    is_drained, ground_ft = np.isfinite(levels_ft), patch.ground_ft
    if not is_drained.any():
        return ground_ft
    steps, nearest = ndimage.distance_transform_edt(~is_drained, return_indices=True)
    apart_ft = steps * patch.cells.cell_ft
    within_ft = levels_ft[tuple(nearest)]
    curb_ft = within_ft + CURB_FT * np.minimum(apart_ft / CURB_WIDTH_FT, 1.5) ** 0.7
    is_edge = is_pad & ~is_drained & (apart_ft < 4 * CURB_WIDTH_FT)
    # Where the ground falls inward, run-on is let in, since a curb would turn it onto a neighbor.
    slopes = np.nan_to_num(np.hypot(*np.gradient(ground_ft, patch.cells.cell_ft)))
    inward = np.maximum(_INWARD_SLOPE, _INWARD_SHARE * slopes[tuple(nearest)])
    is_edge &= ground_ft < np.minimum(within_ft + inward * apart_ft, curb_ft)
    return np.asarray(np.select([is_drained, is_edge], [levels_ft, curb_ft], ground_ft))
