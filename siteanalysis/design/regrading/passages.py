"""How the water that crossed a pad's ground gets past it: around its foot, or in a culvert."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import ends_of, parts, points_along, polygonal
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, Grid, IntArray
from siteanalysis.design.duties import run_on_peak_cfs
from siteanalysis.design.land import Land
from siteanalysis.design.loads import Loads
from siteanalysis.design.regrading.culvert_levels import (
    HEADWATER_RISES,
    LEAST_CULVERT_SLOPE,
    LEAST_SIPHON_HEAD_FT,
    RISES_FT,
    SUMP_FT,
    Culvert,
    falling,
    rise_for_ft,
    siphon,
    with_sump,
)
from siteanalysis.design.regrading.pad import CURB_FT, Floor, over_floors
from siteanalysis.design.regrading.rising_outlets import Relief
from siteanalysis.measure.cells import burn
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.terrain import network

_SAME_DRAW_FT, _BRAID_SHARE = 45.0, 0.15
_MOST_DRAWS, _MOST_ROUNDS = 8, 3
_OUTSIDE_FT, _ENDS_APART_FT, _LEAST_CULVERT_FT = 4.0, 9.0, 14.0
_WALL_FT = 50.0
_FOLLOWED_FT = 2500.0
# Water that has to rise more than this to get around is piped.
_MOST_PONDED_FT = 1.0
_OVER_WAY_FT = 1.0
_WIDEST_DITCH_FT, _LEAST_DITCH_FT = 60.0, 2.0
_LEAST_RELIEF_HEAD_FT, _MOST_ENDS = 0.75, 8


@dataclass(frozen=True, kw_only=True)
class Passage:
    """One draw's way: its `culvert`, or else the `way` around. `floors` keep it off the pad."""

    acres: float
    floors: list[Floor]
    way: Geometry
    culvert: Culvert | None = None


def passages(
    land: Land,
    loads: Loads,
    outline: Geometry,
    least_acres: float,
    reliefs: Sequence[Relief],
    *,
    may_sink: bool,
) -> list[Passage]:
    """Return the way past a pad of each draw that brings it some acres, and of each relief."""
    blockage, found = _Blockage(land, outline, may_sink), list[Passage]()
    flow = land.trial.before.routing
    # What is filled for one draw can turn it, or another, onto the pad somewhere else.
    for _ in range(_MOST_ROUNDS):
        count = len(found)
        for entry, acres in blockage.entries(flow, loads, least_acres):
            if passage := blockage.passage(entry, acres, lines_of(found)):
                found.append(passage)
        if len(found) == count:
            break
        floored = over_floors(land.surface, outline, [f for each in found for f in each.floors])
        flow = flow_past(with_sumps(land, floored, outline, found), found)
    for relief in reliefs:
        if passage := blockage.relief(relief, lines_of(found)):
            found.append(passage)
    return found


def lines_of(ways: list[Passage]) -> list[Geometry]:
    """Return the lines of their culverts."""
    return [each.culvert.line for each in ways if each.culvert]


def flow_past(land: Land, ways: list[Passage]) -> FlowDirections:
    """Return the flow over some land, which ends at the inlet of each culvert."""
    grid, inlets = land.trial.grid, [ends_of(line)[0].buffer(SUMP_FT) for line in lines_of(ways)]
    finished = grid.finished(land.surface)
    return grid.route(finished, np.flatnonzero(burn(finished, inlets)))


def with_sumps(land: Land, surface: Grid, outline: Geometry, ways: list[Passage]) -> Land:
    """Return the land on a surface that is dug down to each culvert, outside a pad."""
    room = polygonal(land.site - outline)
    for culvert in filter(None, (each.culvert for each in ways)):
        surface = with_sump(surface, culvert, room)
    return land.with_works(shapely.Polygon(), surface)


@dataclass(frozen=True)
class _Blockage:
    """The flow before the work, with a pad in its way. Culverts with little head `may_sink`."""

    land: Land
    outline: Geometry
    may_sink: bool

    @cached_property
    def _before(self) -> FlowDirections:
        return self.land.trial.before.routing

    @cached_property
    def _is_pad(self) -> BoolArray:
        return burn(self._before.surface, [self.outline], by_centers=True)

    @cached_property
    def _walled(self) -> FlowDirections:
        ground = self._before.surface
        walled_ft = (ground.values + _WALL_FT * self._is_pad).astype(ground.values.dtype)
        return self.land.trial.grid.route(ground.holding(walled_ft))

    @cached_property
    def _foot(self) -> Geometry:
        return self.outline.buffer(_OUTSIDE_FT, 2)

    def entries(
        self, flow: FlowDirections, loads: Loads, least_acres: float
    ) -> Iterator[tuple[int, float]]:
        """Yield the cell at which each draw first meets the pad, the largest first."""
        is_pad, surface = self._is_pad.ravel(), self._before.surface
        firsts = network.first_marked(flow.directions, is_pad, loads.origin)
        enters = is_pad[firsts] & ~is_pad[loads.origin]
        cells, index = np.unique(firsts[enters], return_inverse=True)
        acres, xy = np.bincount(index, loads.acres[enters]), surface.centers(cells)
        for _ in range(_MOST_DRAWS if cells.size else 0):
            is_own = np.hypot(*(xy - xy[acres.argmax()]).T) < _SAME_DRAW_FT
            if acres[is_own].sum() < least_acres:
                return
            braids = cells[is_own & (acres >= _BRAID_SHARE * acres.max())]
            yield int(braids[surface.values.ravel()[braids].argmin()]), float(acres[is_own].sum())
            acres[is_own] = 0

    def passage(self, entry: int, acres: float, laid: list[Geometry]) -> Passage | None:
        """Let a draw go around if it then leaves where it did, and else pipe it."""
        surface = self._before.surface
        through = network.path(self._before.directions, entry)
        inlet = self._on_foot(surface.centers(np.array([entry]))[0], laid)
        (start,) = surface.cells_at(shapely.get_coordinates(inlet))
        around = network.path(self._walled.directions, start)[: int(_FOLLOWED_FT / surface.cell_ft)]
        inlets = shapely.union_all([ends_of(line)[0] for line in laid])
        is_taken = shapely.dwithin(inlets, shapely.points(surface.centers(around)), _ENDS_APART_FT)
        around = around[: np.append(is_taken, True).argmax() + 1]
        heights_ft = self._walled.surface.values.ravel()[around]
        ground_ft, spill_ft = float(heights_ft[0]), float(np.nanmax(heights_ft))
        is_easy = spill_ft - ground_ft <= _MOST_PONDED_FT
        goes_around = is_easy and (is_taken.any() or self._leaves_alike(through, around))
        line = None if goes_around else self._line(inlet, through, laid)
        culvert = self._culvert(line, ground_ft, spill_ft, acres) if line else None
        if culvert is None:
            return self._way_around(around, acres) if spill_ft - ground_ft < _WALL_FT / 2 else None
        floors = [self._over_pool(start, culvert.spill_ft), self._over_pipe(culvert)]
        floors += self._over_bed(through)
        onward = through[np.flatnonzero(self._is_pad.ravel()[through])[-1] :]
        ways = [self._drawn(onward), self._drawn(around[:12]), *ends_of(culvert.line)]
        return Passage(acres=acres, floors=floors, way=shapely.union_all(ways), culvert=culvert)

    def _culvert(
        self, line: Geometry, ground_ft: float, spill_ft: float, acres: float
    ) -> Culvert | None:
        land, cfs = self.land, run_on_peak_cfs(self.land.trial, acres)
        least_ft = land.ground_at_ft(ends_of(line)[1]) + LEAST_CULVERT_SLOPE * line.length
        if spill_ft - least_ft >= RISES_FT[0]:
            ample_ft = max(ground_ft, least_ft) + HEADWATER_RISES * rise_for_ft(cfs) + 0.5
            return falling(land, line, ground_ft, min(spill_ft, ample_ft), cfs)
        return siphon(land, line, self.outline, spill_ft, cfs) if self.may_sink else None

    def relief(self, relief: Relief, laid: list[Geometry]) -> Passage | None:
        """Lay the shortest pipe that has the fall, from a sump to the foot of the pad elsewhere."""
        land, inlet = self.land, self._on_foot(relief.xy, laid)
        cfs, spill_ft = run_on_peak_cfs(land.trial, relief.acres), land.ground_at_ft(inlet)
        rings = [part.exterior for part in parts(self._foot, 2)]
        xy = np.vstack([points_along(ring, _ENDS_APART_FT) for ring in rings])
        xy = xy[shapely.contains_xy(relief.onto - land.paved, xy)]
        lengths_ft, falls_ft = np.hypot(*(xy - inlet.coords[0]).T), spill_ft - land.ground_ft(xy)
        heads_ft = falls_ft - LEAST_CULVERT_SLOPE * lengths_ft
        most_ft = float(np.nanmax(heads_ft, initial=0))
        is_low = heads_ft >= min(HEADWATER_RISES * rise_for_ft(cfs), most_ft)
        if sinks := most_ft < _LEAST_RELIEF_HEAD_FT:
            is_low = falls_ft >= max(np.nanmax(falls_ft, initial=0) / 2, LEAST_SIPHON_HEAD_FT)
        ends = np.flatnonzero(is_low & (lengths_ft > _LEAST_CULVERT_FT))
        for end in ends[np.argsort(lengths_ft[ends], kind="stable")][:_MOST_ENDS]:
            if not (line := self._clear_way(inlet, shapely.Point(xy[end]), laid)):
                continue
            culvert: Culvert | None = falling(land, line, spill_ft, spill_ft, cfs)
            if sinks:
                culvert = siphon(land, line, self.outline, spill_ft, cfs)
            if culvert:
                way, floors = shapely.union_all(ends_of(line)), [self._over_pipe(culvert)]
                return Passage(acres=relief.acres, floors=floors, way=way, culvert=culvert)
        return None

    def _drawn(self, cells: IntArray) -> Geometry:
        return shapely.LineString(self._before.surface.centers(np.append(cells, cells[-1])))

    def _on_foot(self, xy: FloatArray, laid: list[Geometry]) -> shapely.Point:
        """Return the nearest place just outside the pad that is clear of other pipes."""
        foot = self._foot.boundary - shapely.union_all(laid).buffer(_ENDS_APART_FT, 2)
        return ends_of(shapely.shortest_line(shapely.Point(xy), foot or self._foot.boundary))[1]

    def _line(self, inlet: Geometry, through: IntArray, laid: list[Geometry]) -> Geometry | None:
        last = through[np.flatnonzero(self._is_pad.ravel()[through])[-1] :]
        xy = self._before.surface.centers(last)
        end = self._on_foot(xy[(~shapely.contains_xy(self._foot, xy)).argmax()], laid)
        if inlet.distance(end) < _LEAST_CULVERT_FT:
            return None
        return self._clear_way(inlet, end, laid)

    def _clear_way(self, inlet: Geometry, end: Geometry, laid: list[Geometry]) -> Geometry | None:
        ways = self.land.ways_between(inlet, end)
        clear = (way for way in ways if self.land.is_apart(way, laid))
        return next((way for way in clear if self.land.can_lay(way & self.land.site)), None)

    def _leaves_alike(self, through: IntArray, around: IntArray) -> bool:
        """Tell whether a way around keeps to the site, as far as where the draw left it."""
        inside = self.land.trial.before.inside
        surface, is_on_site = self._before.surface, inside[around]
        if not (is_on_site[0] and inside[through].any()):
            return False
        last = around[max(int(np.append(is_on_site, False).argmin()) - 1, 0)]
        exits_xy = surface.centers(np.array([last, through[inside[through]][-1]]))
        return bool(np.hypot(*np.diff(exits_xy, axis=0)[0]) < _SAME_DRAW_FT)

    def _way_around(self, around: IntArray, acres: float) -> Passage:
        heights_ft = np.nan_to_num(self._before.surface.values.ravel()[around])
        water_ft = np.maximum.accumulate(heights_ft[::-1])[::-1]
        floor = Floor(self._before.surface.centers(around), water_ft + _OVER_WAY_FT)
        return Passage(acres=acres, floors=[floor], way=self._drawn(around))

    def _over_pool(self, start: int, spill_ft: float) -> Floor:
        surface = self._before.surface
        is_under = (surface.values < spill_ft - 0.05) & ~self._is_pad
        is_pool = np.zeros(is_under.shape, bool)
        is_pool.ravel()[start] = True
        # Past a sump on a slope, the lower ground is no part of its pool.
        if is_under.ravel()[start]:
            is_pool = ndimage.binary_propagation(is_pool, mask=is_under)
        cells = np.flatnonzero(is_pool & ndimage.binary_dilation(self._is_pad, iterations=3))
        xy = surface.centers(np.append(cells, start))
        return Floor(xy, np.full(len(xy), spill_ft + CURB_FT))

    def _over_bed(self, through: IntArray) -> list[Floor]:
        """Fill a ditch that is piped up to its banks, so that no paving follows them down."""
        surface, bed = self._before.surface, through[self._is_pad.ravel()[through]]
        cells = round(_WIDEST_DITCH_FT / surface.cell_ft) | 1
        known_ft = np.nan_to_num(surface.values, nan=float(np.nanmin(surface.values)))
        banks_ft = ndimage.grey_closing(known_ft, size=(cells, cells)).ravel()[bed]
        is_ditch = banks_ft - known_ft.ravel()[bed] > _LEAST_DITCH_FT
        return [Floor(surface.centers(bed[is_ditch]), banks_ft[is_ditch])] if is_ditch.any() else []

    def _over_pipe(self, culvert: Culvert) -> Floor:
        xy = points_along(culvert.line, 1.5)
        inverts_ft = np.linspace(culvert.invert_ft, culvert.end_ft, len(xy))
        return Floor(xy, inverts_ft + culvert.rise_ft + self.land.defaults.cover_ft + CURB_FT)
