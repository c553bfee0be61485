"""A pond's stages, taken from the ground."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import parts, points_along
from siteanalysis.core.grid import BoolArray, Geometry, Grid, padded, sheet_over
from siteanalysis.measure.cells import burn, outline
from siteanalysis.measure.drainage.working_grid import heights_on
from siteanalysis.schema.structures import Device, Pond
from siteanalysis.terrain import flow
from siteanalysis.terrain.depressions import flooded, measure_depressions

_STAGE_STEP_FT = 0.25
_LEAST_CELL_FT = 1.0
_MOST_CELLS = 100_000
# A surface's cells round a crest off over about this many of them, and its triangles cut corners.
_BLUR_CELLS = 1.5
_CREST_WITHIN_FT = 4.0
_LEVEL_FT = 0.1
_AT_THE_CREST_FT = 0.3
_NOTCH_SIDES_FT = 30.0


@dataclass(frozen=True)
class Hollow:
    """Rows of (ft, sq ft) up to the top of the bank, and the ground that is then under water."""

    stage_area: list[tuple[float, float]]
    water: Geometry
    cuft: float


def hollow_in(bank: Geometry, pond: Pond, existing: Grid, proposed: Grid | None) -> Hollow | None:
    """Return the largest hollow inside a top of bank, or None if it is under 0.5 ft deep.

    Its top is where it would spill, leaving aside a notch at the level of one of its weirs. The
    area at each stage h is dV/dh, with V = sum(max(h - z, 0)) times a cell's area.
    """
    if not bank.area:
        return None
    cell_ft = max(_LEAST_CELL_FT, math.sqrt(bank.envelope.area / _MOST_CELLS))
    blur_ft = max(_BLUR_CELLS * max((proposed or existing).cell_ft, cell_ft), _CREST_WITHIN_FT)
    sheet = sheet_over(padded(bank.bounds, 2 * blur_ft + cell_ft), cell_ft, np.False_)
    surface = heights_on(sheet, existing, proposed)
    within, near, far = (_filled(surface, bank.buffer(n * blur_ft)) for n in range(3))
    # Where the ground goes on rising there is no crest to look for, and the line is the top.
    top_ft, is_wet = near if abs(far[0] - near[0]) < _LEVEL_FT else within
    if not is_wet.any() or top_ft - surface.values[is_wet].min() < 2 * _STAGE_STEP_FT:
        return None
    bank_ft = _bank_beside_notch_ft(surface, bank, pond, top_ft, blur_ft)
    if bank_ft > top_ft + _AT_THE_CREST_FT:
        top_ft = bank_ft
        is_wet |= burn(surface, [bank], by_centers=True) & (surface.values < top_ft)
    beds_ft = np.sort(surface.values[is_wet]).astype(float)
    count = math.ceil((top_ft - beds_ft[0]) / _STAGE_STEP_FT) + 1
    stages_ft = np.linspace(beds_ft[0], top_ft - 0.004, count).round(2)
    # Areas from the growth of volume, since a count of cells jumps from one ring to the next.
    cuft = [np.maximum(stage_ft - beds_ft, 0).sum() * surface.cell_sqft for stage_ft in stages_ft]
    sqft = np.gradient(cuft, stages_ft).round().clip(1)
    rows = list(zip(stages_ft.tolist(), sqft.tolist(), strict=True))
    return Hollow(rows, shapely.make_valid(outline(surface.holding(is_wet))), float(cuft[-1]))


def _filled(surface: Grid, area: Geometry) -> tuple[float, BoolArray]:
    """Return the level at which the largest hollow in an area spills from it, and its cells."""
    z_ft = np.where(burn(surface, [area]), surface.values, np.float32(np.nan))
    is_wet = np.zeros(z_ft.shape, bool)
    if not np.isfinite(z_ft).any():
        return math.nan, is_wet
    routed = flow.route(z_ft)
    hollows = measure_depressions(z_ft, routed)
    largest = hollows[(hollows["cells"] * hollows["depth_ft"]).argmax()]
    if not largest["cells"]:
        return math.nan, is_wet
    wet, (top, left) = flooded(z_ft, largest)
    is_wet[top : top + wet.shape[0], left : left + wet.shape[1]] = wet
    return float(largest["level_ft"]), is_wet


def weirs_of(pond: Pond) -> list[Device]:
    """Return the outlets that may be graded into its bank."""
    return [device for device in pond.outlet if device.kind in ("spillway", "weir")]


def _bank_beside_notch_ft(
    surface: Grid, bank: Geometry, pond: Pond, spill_ft: float, blur_ft: float
) -> float:
    """Return the lowest crest along the bank, but for a weir that is graded into it."""
    lengths_ft = [
        device.length_ft or 0
        for device in weirs_of(pond)
        if abs(device.invert_ft - spill_ft) <= _AT_THE_CREST_FT
    ]
    if not lengths_ft:
        return spill_ft
    size = 2 * math.ceil(blur_ft / surface.cell_ft) + 1
    crests = surface.holding(ndimage.maximum_filter(np.nan_to_num(surface.values), size))
    stations = np.vstack([points_along(part.exterior, 1) for part in parts(bank, 2)])
    crests_ft = np.sort(crests.sample(stations))
    return float(crests_ft[min(int(sum(lengths_ft) + _NOTCH_SIDES_FT), crests_ft.size // 4)])
