"""The levels of a culvert under a pad, and the sump at its inlet."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.optimize import brentq

from siteanalysis.core.geometry import ends_of, points_along
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.design.grading import Patch
from siteanalysis.design.land import Land
from siteanalysis.hydraulics.outlet_devices import weir_cfs

LEAST_CULVERT_SLOPE = 0.003
RISES_FT = (1.5, 2, 2.5, 3, 4, 5, 6)
# Under inlet control, with water 1.3 diameters deep, a barrel takes about 4 D^2.5 cfs.
HEADWATER_RISES, _INLET_CFS = 1.3, 4.0
SUMP_FT, _SUMP_SLOPE = 3.0, 2.0
LEAST_SIPHON_HEAD_FT, _SIPHON_FALL_FT = 0.2, 0.1
_SPREADS_FT, _GROUND_WEIR_COEFFICIENT, _DEEPEST_FT = 25.0, 2.6, 100.0


@dataclass(frozen=True, kw_only=True)
class Culvert:
    """A pipe under a pad, no higher than `rise_ft`. At `spill_ft` its water goes another way.

    One with a `tailwater_ft` is an inverted siphon, whose water wells up at its end.
    """

    line: Geometry
    invert_ft: float
    end_ft: float
    rise_ft: float
    spill_ft: float
    tailwater_ft: float | None = None


def rise_for_ft(flow_cfs: float) -> float:
    """Return the height of the barrel that takes a flow, or else the greatest."""
    needed_ft = (flow_cfs / _INLET_CFS) ** 0.4
    return next((rise_ft for rise_ft in RISES_FT if rise_ft >= needed_ft), RISES_FT[-1])


def falling(land: Land, line: Geometry, inlet_ft: float, spill_ft: float, cfs: float) -> Culvert:
    """Return a culvert that ends on the ground, and starts no higher than `inlet_ft` if it can."""
    rise_ft, end_ft = rise_for_ft(cfs), land.ground_at_ft(ends_of(line)[1])
    invert_ft = min(inlet_ft, spill_ft - HEADWATER_RISES * rise_ft)
    return Culvert(
        line=line,
        invert_ft=math.ceil(100 * max(invert_ft, end_ft + LEAST_CULVERT_SLOPE * line.length)) / 100,
        end_ft=round(end_ft, 2),
        rise_ft=rise_ft,
        spill_ft=math.floor(100 * spill_ft) / 100,
    )


def siphon(
    land: Land, line: Geometry, pad: Geometry, spill_ft: float, cfs: float
) -> Culvert | None:
    """Return a culvert that is sunk until it runs full, if there is the head even for that."""
    end, rise_ft = ends_of(line)[1], rise_for_ft(cfs)
    tailwater_ft = _tailwater_ft(land, end, pad, cfs)
    if spill_ft - tailwater_ft < LEAST_SIPHON_HEAD_FT:
        return None
    end_ft = round(land.ground_at_ft(end) - rise_ft, 2)
    return Culvert(
        line=line,
        invert_ft=round(end_ft + _SIPHON_FALL_FT, 2),
        end_ft=end_ft,
        rise_ft=rise_ft,
        spill_ft=math.floor(100 * spill_ft) / 100,
        tailwater_ft=math.ceil(100 * tailwater_ft) / 100,
    )


def _tailwater_ft(land: Land, end: Geometry, pad: Geometry, cfs: float) -> float:
    """Return the level at which a flow spreads from a point, over an arc of the ground.

    Each foot of the arc is a broad-crested weir, Q = C L H^1.5, no lower than the point itself.
    """
    xy, end_ft = points_along(end.buffer(_SPREADS_FT).boundary, 1), land.ground_at_ft(end)
    crests_ft = np.fmax(land.ground_ft(xy[~shapely.contains_xy(pad, xy)]).astype(float), end_ft)
    if not crests_ft.size:
        return math.inf

    def spare_cfs(level_ft: float) -> float:
        heads_ft = (level_ft - crests_ft).clip(0)
        return float(weir_cfs(heads_ft, 1, _GROUND_WEIR_COEFFICIENT).sum()) - cfs

    return float(brentq(spare_cfs, end_ft, crests_ft.min() + _DEEPEST_FT))


def with_sump(surface: Grid, culvert: Culvert, room: Geometry) -> Grid:
    """Return a surface that is dug down to a culvert's inlet."""
    inlet = ends_of(culvert.line)[0]
    patch = Patch.around(surface, inlet, 30)
    apart_ft = np.linalg.norm(patch.xy - inlet.coords[0], axis=-1)
    sump_ft = culvert.invert_ft + (apart_ft - SUMP_FT).clip(0) / _SUMP_SLOPE
    is_room = patch.within(room)
    heights_ft = np.where(is_room, np.minimum(patch.ground_ft, sump_ft), patch.ground_ft)
    return patch.graded(heights_ft, is_room & (apart_ft < SUMP_FT)).surface
