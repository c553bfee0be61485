"""Where a basin can go: every place, turn and depth is tried, and the cheapest that fits is kept.

Costs are in cubic feet of earth moved, and land and pipe are priced in that.
"""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.design.basin_core import Core, core_of
from siteanalysis.design.land import Land
from siteanalysis.design.outlet_works import Duty, OutletSearch
from siteanalysis.design.pond_section import Section
from siteanalysis.measure.cells import burn

LEAST_PIPE_SLOPE = 0.004
# Inside the lot line, so that the apron is too.
APRON_ROOM_FT = 6.0
_LIVE_DEPTHS_FT = (4.5, 3.0, 2.0, 1.25, 0.7, 0.3)
# Four barrels take about this times H^2.5, under a head H. With fall to spare, they can lie below
# the outlets.
_BARRELS_CFS, _SPARE_FALL_FT = 16.0, 1.0
_ASPECTS = (1.4, 2.2, 3.5)
# A vault may be deep, and long enough to follow a contour.
_VAULT_DEPTH_FT, _VAULT_ASPECTS = 7.0, (1.4, 3.5, 8.0)
_TURNS = 12
_SIZES_SQFT = np.geomspace(150, 400_000, 127)
_MOST_CENTERS, _FIRST_SPOKE_STEP = 500, 5
_MOST_DAYLIGHTS = 120
_LEAST_OUTFALL_FT, _LONG_OUTFALL_FT = 14.0, 0.4
# A bank higher than this is a dam, and a cut deeper than this makes a crater.
_HIGHEST_BANK_FT, _DEEPEST_CUT_FT = 7.0, 8.0
# How far the floor, or the bed of the pool, is at least below the lowest ground at the rim.
_KEYED_IN_FT = -1.0
_USUAL_RISE_FT = 2.5
_VAULT_COVER_FT, _DEEPEST_VAULT_FT = 0.6, 15.0
_LAND_CUFT_PER_SQFT = 1.5
_PIPE_CUFT_PER_FT = 120.0
_PINNED_CUFT_PER_FT = 5000.0
_VAULT_CUFT_PER_SQFT, _SKEW_TIMES = 30.0, 1.08
# Ground that is opened only to bury a basin sheds sediment that may miss it.
_OPENED_CUFT_PER_SQFT = 10.0


@dataclass(frozen=True, kw_only=True)
class Request:
    """A basin that is wanted, of the kind of `section`, somewhere in `room`.

    Its water may rise to `highest_ft`, and has to fall to the ground at one of `daylights_xy`.
    Its outfall leaves the site from ground that `drained` to its outlet.
    Most of its inflow arrives at `inflow_xy`. `scale` makes it larger than its duty needs.
    `live_range_ft` holds the depth from its outlet to its spillway. Its outfall keeps clear of the
    pipes that are `laid`. A soakaway has no outfall, and takes in every storm whole.
    """

    section: Section
    duty: Duty
    room: Geometry
    highest_ft: float
    inflow_xy: FloatArray
    daylights_xy: FloatArray
    drained: Geometry
    scale: float = 1
    live_range_ft: tuple[float, float] = (0.0, math.inf)
    pin: Geometry | None = None
    is_soakaway: bool = False
    laid: list[Geometry] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Placement:
    """A basin at a place, and where its outfall ends."""

    core: Core
    section: Section
    daylight_xy: FloatArray
    cost_cuft: float


@lru_cache(64)
def needed_sqft(section: Section, duty: Duty) -> float | None:
    """Return the least pool or floor with which a section does a duty, if any does."""

    def is_enough(sqft: float) -> bool:
        core = core_of(sqft, section.base_offset_ft, _ASPECTS[0], section.least_core)
        search = OutletSearch(section.pond(core.polygon), duty, section.outlet_ft, section.high_ft)
        return search.devices() is not None

    least = np.searchsorted(_SIZES_SQFT, section.base_sqft(section.least_core.polygon)) - 1
    place = bisect.bisect_left(_SIZES_SQFT.tolist(), True, max(int(least), 0), key=is_enough)
    return float(_SIZES_SQFT[place]) if place < _SIZES_SQFT.size else None


@dataclass(frozen=True)
class Siting:
    """Tries one request on the land."""

    land: Land
    request: Request

    def placements(self) -> Iterator[Placement]:
        """Yield the best place for each shape and turn. Shallower basins are larger, and last."""
        for section in self.sections():
            if not len(self._centers_xy) or (sqft := self.size_sqft(section)) is None:
                continue
            if sqft > self.request.room.area:
                return
            offset_ft, least = section.base_offset_ft, section.least_core
            aspects = _VAULT_ASPECTS if section.kind == "buried" else _ASPECTS
            cores = dict.fromkeys(core_of(sqft, offset_ft, aspect, least) for aspect in aspects)
            for headings in self._headings(section):
                turned = [replace(core, heading=heading) for core in cores for heading in headings]
                found = filter(None, (self._best(core, section) for core in turned))
                yield from sorted(found, key=lambda each: each.cost_cuft)[:6]

    def sections(self) -> list[Section]:
        """Return the sections that the fall to daylight allows, the deepest first."""
        if self.request.is_soakaway:
            return [replace(self.request.section, live_ft=_LIVE_DEPTHS_FT[-1])]
        fall_ft = float(np.floor(20 * (self.fall_ft - 0.2)) / 20)
        least_ft, most_ft = self.request.live_range_ft
        head_ft = (self.request.duty.outflow_cfs / _BARRELS_CFS) ** 0.4
        if fall_ft < head_ft + _SPARE_FALL_FT:
            least_ft = max(least_ft, head_ft)
        deep_ft = [_VAULT_DEPTH_FT] if self.request.section.kind == "buried" else []
        # The last leaves some fall for a longer outfall.
        depths_ft = {min(each_ft, fall_ft) for each_ft in (*deep_ft, *_LIVE_DEPTHS_FT)}
        depths_ft.add(min(round(fall_ft - _LONG_OUTFALL_FT, 2), max(depths_ft)))
        return [
            replace(self.request.section, live_ft=live_ft)
            for live_ft in sorted(depths_ft, reverse=True)
            if max(least_ft, _LIVE_DEPTHS_FT[-1]) <= live_ft < most_ft
        ]

    def size_sqft(self, section: Section) -> float | None:
        """Return the pool or floor that a section needs."""
        sqft = needed_sqft(section, self.request.duty)
        return sqft and sqft * self.request.scale

    @property
    def fall_ft(self) -> float:
        """From the highest that the water may stand, to the lowest that it can drain to."""
        drains_ft = self._drains_to_ft(self.request.inflow_xy[None]).min(initial=math.inf)
        return float(self.request.highest_ft - drains_ft)

    def _headings(self, section: Section) -> list[list[float]]:
        """Return the turns to try. Under paving any place is as good, so square ones come first."""
        if section.kind != "buried" or not self._is_disturbed:
            return [self._turns]
        square = self._turns[:: _TURNS // 2]
        return [square, [turn for turn in self._turns if turn not in square]]

    @cached_property
    def _turns(self) -> list[float]:
        """Even turns from the lot's longest side."""
        corners = shapely.get_coordinates(shapely.oriented_envelope(self.land.site))
        east, north = corners[1] - corners[0]
        return [math.atan2(north, east) + turn * math.pi / _TURNS for turn in range(_TURNS)]

    @cached_property
    def _is_disturbed(self) -> bool:
        """Whether all of the room is."""
        return bool((self.request.room - self.land.trial.disturbed).area < 1)

    @cached_property
    def _untouched(self) -> Grid:
        """Ones where the work leaves the ground alone."""
        sheet = self.land.sheet
        return sheet.holding(1.0 - burn(sheet, [self.land.trial.disturbed], by_centers=True))

    @cached_property
    def _clearance_ft(self) -> Grid:
        """How far each cell is inside the room."""
        sheet = self.land.sheet
        is_in = burn(sheet, [self.request.room], by_centers=True) & np.isfinite(sheet.values)
        return sheet.holding((ndimage.distance_transform_edt(is_in) - 0.5) * sheet.cell_ft)

    @cached_property
    def _centers_xy(self) -> FloatArray:
        """Places to try, which lie closest together near the inflow or the pin."""
        section, clearance = self.request.section, self._clearance_ft
        least_ft = section.least_core.width_ft / 2 + section.base_offset_ft
        xy = clearance.centers(np.flatnonzero(clearance.values >= least_ft))
        pin = self.request.pin
        focus_xy = self.request.inflow_xy if pin is None else shapely.get_coordinates(pin.centroid)
        order = np.argsort(np.hypot(*(xy - focus_xy).T), kind="stable")
        picks = np.linspace(0, 1, min(_MOST_CENTERS, len(xy))) ** 2 * (len(xy) - 1)
        return np.asarray(xy[order[np.unique(picks.astype(int))]])

    @cached_property
    def _daylights(self) -> tuple[FloatArray, FloatArray]:
        """The lowest of the places to drain to and an even share of the rest, and their ground."""
        xy = self.request.daylights_xy
        ground_ft = self.land.ground_ft(xy)
        order = np.argsort(ground_ft, kind="stable")[: np.isfinite(ground_ft).sum()]
        picks = np.linspace(0, 1, min(_MOST_DAYLIGHTS, order.size)) ** 2 * (order.size - 1)
        kept = order[np.unique(picks.astype(int))]
        return xy[kept], ground_ft[kept]

    def _drains_to_ft(self, xy: FloatArray) -> FloatArray:
        """Return the lowest outlet at each of some points that drains to each daylight."""
        daylights_xy, ground_ft = self._daylights
        apart_ft = np.linalg.norm(xy[:, None] - daylights_xy, axis=2)
        return np.asarray(ground_ft + LEAST_PIPE_SLOPE * apart_ft)

    def _best(self, core: Core, section: Section) -> Placement | None:
        request, is_buried = self.request, section.kind == "buried"
        starts, outward = core.spokes()
        spokes_xy, centers_xy = starts + outward * section.rim_offset_ft, self._centers_xy
        # A few spokes rule out most places.
        for spokes in (spokes_xy[::_FIRST_SPOKE_STEP], spokes_xy):
            rims_xy = centers_xy[:, None] + spokes
            fits = (_under(self._clearance_ft, rims_xy) > 0).all(axis=1)
            centers_xy, rims_xy = centers_xy[fits], rims_xy[fits]
            if not fits.any():
                return None
        rims_ft = _under(self.land.sheet, rims_xy)
        lowest_ft, sunk_ft = rims_ft.min(axis=1), section.high_ft - section.knots[0][1]
        above_ft = section.top_ft - section.high_ft
        # The usual level, unless the outfall needs it higher, within what the ground allows.
        if is_buried:
            usual_ft = most_ft = lowest_ft - _VAULT_COVER_FT - above_ft
        else:
            usual_ft = lowest_ft + _USUAL_RISE_FT
            most_ft = lowest_ft + min(_HIGHEST_BANK_FT - above_ft, sunk_ft - _KEYED_IN_FT)
        placed_xy = self._daylights[0] - centers_xy[:, None]
        outside_ft = core.offsets_ft(placed_xy) - section.rim_offset_ft
        reach_ft = 0 if is_buried else section.defaults.top_width_ft
        outlets_ft = self._daylights[1] + LEAST_PIPE_SLOPE * (outside_ft + section.rim_offset_ft)
        outlets_ft[outside_ft < max(reach_ft + APRON_ROOM_FT, _LEAST_OUTFALL_FT)] = math.inf
        if request.is_soakaway:
            outlets_ft[:], outside_ft[:] = -math.inf, 0
        least_ft = outlets_ft.min(axis=1) + section.live_ft
        least_ft = np.fmax(
            least_ft, self.floors_ft(centers_xy) + section.high_ft - section.bottom_ft
        )
        most_ft = np.minimum(most_ft, request.highest_ft)
        high_ft = np.floor(20 * np.minimum(np.maximum(usual_ft, least_ft + 0.05), most_ft)) / 20
        is_possible = high_ft >= least_ft
        tops_ft = (high_ft + above_ft)[:, None]
        if is_buried:
            is_possible &= (rims_ft - tops_ft).max(axis=1) <= _DEEPEST_VAULT_FT
            dug_ft = (rims_ft - tops_ft).mean(axis=1)
            dug_ft += _OPENED_CUFT_PER_SQFT * _under(self._untouched, rims_xy).mean(axis=1)
            cost_cuft = core.polygon.area * (_VAULT_CUFT_PER_SQFT + dug_ft)
        else:
            ties_in, cost_cuft = self._tie_in(core, section, rims_xy, outward, tops_ft)
            is_possible &= ties_in
        lengths_ft = np.where(
            outlets_ft <= (high_ft - section.live_ft)[:, None], outside_ft, np.inf
        )
        inflow_ft = core.offsets_ft(request.inflow_xy - centers_xy) - section.rim_offset_ft
        cost_cuft += _PIPE_CUFT_PER_FT * (lengths_ft.min(axis=1) + 2 * inflow_ft.clip(0))
        cost_cuft *= 1 if core.heading in self._turns[:: _TURNS // 2] else _SKEW_TIMES
        if request.pin is not None:
            from_pin_xy = shapely.get_coordinates(request.pin.centroid) - centers_xy
            is_possible &= core.offsets_ft(from_pin_xy) <= section.rim_offset_ft
            cost_cuft += _PINNED_CUFT_PER_FT * np.hypot(*from_pin_xy.T)
        cost_cuft[~is_possible] = math.inf
        best = int(np.argmin(np.nan_to_num(cost_cuft, nan=math.inf, posinf=math.inf)))
        if not math.isfinite(cost_cuft[best]):
            return None
        core = replace(core, center=tuple(centers_xy[best].tolist()))
        daylight_xy = self._daylights[0][lengths_ft[best].argmin()]
        if core.local_ft(request.inflow_xy)[0] > 0:
            core = replace(core, heading=core.heading + math.pi)
        return Placement(
            core=core,
            section=replace(section, high_ft=float(high_ft[best])),
            daylight_xy=daylight_xy,
            cost_cuft=float(cost_cuft[best]),
        )

    def floors_ft(self, xy: FloatArray) -> FloatArray:
        """Return the lowest that may be dug at some points, or NaN where nothing limits it."""
        section = self.request.section
        rock_ft, water_ft = (_under(each, xy) for each in self.land.levels_below)
        clear_ft = section.defaults.separation_ft if section.soaks_in_per_h else 0
        return np.asarray(np.fmax(rock_ft, water_ft) + clear_ft)

    def _tie_in(
        self,
        core: Core,
        section: Section,
        rims_xy: FloatArray,
        outward: FloatArray,
        tops_ft: FloatArray,
    ) -> tuple[FloatArray, FloatArray]:
        """Tell where the banks meet the ground inside the room, and return the cost of each."""
        sheet, top_width_ft = self.land.sheet, section.defaults.top_width_ft
        rises_ft = at_rim_ft = _under(sheet, rims_xy) - tops_ft
        for _ in range(3):
            ties_ft = np.abs(rises_ft) * section.side_slope + top_width_ft * (rises_ft < 0)
            toes_xy = rims_xy + outward * np.nan_to_num(ties_ft)[..., None]
            rises_ft = _under(sheet, toes_xy) - tops_ft
        ties_in = (_under(self._clearance_ft, toes_xy) > 0).all(axis=1)
        ties_in &= (rises_ft.max(axis=1) <= _DEEPEST_CUT_FT) & (
            rises_ft.min(axis=1) >= -_HIGHEST_BANK_FT - _USUAL_RISE_FT
        )
        # The spillway needs ground that is below it.
        ties_in &= rises_ft.min(axis=1) <= section.high_ft - section.top_ft
        rim = core.polygon.buffer(section.rim_offset_ft, 4)
        stages_ft, sqft = np.array(section.stage_area(core.polygon)).T
        dug_cuft = np.trapezoid(sqft, stages_ft) + rim.area * at_rim_ft.mean(axis=1)
        banks_cuft = rim.length * (np.abs(at_rim_ft) * ties_ft / 2).mean(axis=1)
        land_sqft = rim.area + rim.length * ties_ft.mean(axis=1)
        return ties_in, np.abs(dug_cuft) + banks_cuft + _LAND_CUFT_PER_SQFT * land_sqft


def _under(sheet: Grid, xy: FloatArray) -> FloatArray:
    """Return the value of the cell under each point, or of the nearest at the sheet's edge."""
    cells = sheet.to_cells(xy).astype(int)
    places = np.ravel_multi_index((cells[..., 1], cells[..., 0]), sheet.values.shape, mode="clip")
    return np.asarray(sheet.values.take(places))
