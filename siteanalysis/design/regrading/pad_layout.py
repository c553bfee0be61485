"""A layout on a pad: one outlet, one basin, and the least level from which the paving drains."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from siteanalysis.core.geometry import ends_of, parts, points_along, polygonal
from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design import shortfalls
from siteanalysis.design.basin_plan import Basin, dug_basin
from siteanalysis.design.duties import MOST_SETTLED_PCT, estimated_duty, required_removal_pct
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Layout, Regraded
from siteanalysis.design.loads import Loads
from siteanalysis.design.outlet_works import Duty
from siteanalysis.design.practice_choice import options
from siteanalysis.design.regrading.edges import walls, with_ramps, with_slopes
from siteanalysis.design.regrading.inlets import drained
from siteanalysis.design.regrading.pad import (
    HEAD_SLOPE,
    Floor,
    Pad,
    over_standing_water,
    pad_at,
    pad_outline,
    roughly_graded,
    steps_at_gates,
)
from siteanalysis.design.regrading.passages import Passage, passages, with_sump
from siteanalysis.design.service_areas import ServiceArea, daylights_xy
from siteanalysis.design.siting import LEAST_PIPE_SLOPE, Request
from siteanalysis.design.trial import Trial, fresh_names
from siteanalysis.measure.cells import burn
from siteanalysis.schema.plan import Feature
from siteanalysis.terrain import network

# From the place where the outfall ends to the pad, in the order that they are tried.
_LIFTS_FT = (2.4, 4.25, 6.5, 10.0, 15.0)
_AMPLE_LIFT_FT = 6.5
_SOAKING_LIFT_FT = 1.7
_CHEAP_MEAN_FT, _CHEAP_MOST_FT = 0.75, 5.0
_UNDER_PAD_FT, _SOAKAWAY_UNDER_FT = 1.0, 0.5
_LEAST_LIVE_FT = 0.7
_FROM_PAD_FT, _WITHIN_PAD_FT, _WAY_HALF_WIDTH_FT = 2.0, 9.0, 7.0
# Less run-on than this share of the pad's area is let onto it.
_ADMITTED_SHARE, _LEAST_PIPED_ACRES = 0.5, 0.75
# An outfall ends where this share of its outlet's water left nearby, or it would be a new outlet.
_NEARBY_FT, _LEFT_NEARBY_SHARE = 60.0, 0.07
# What the storage costs that an outlet with no allowance would add, as a depth of fill.
_STORAGE_AS_FILL_FT = 4.0
_USED_OF_MISSED = 0.7
# A smaller area has a shorter Tc, so more of it is taken than the peak rises by.
_ANNEXED_TIMES, _ANNEXED_SPARE = 2.0, 0.12
_ANNEXED_FT = (15, 25, 40, 60, 90, 130, 180, 250, 400)


@dataclass(frozen=True, kw_only=True)
class PadChoices:
    """A pad that `is_closed` has walls and a buried basin, so that next to nothing misses that.

    `duty` is what a trial has shown, `scale` enlarges the basin, and `admitted` the run-on that is let onto the pad. `annexed` is
    ground that is added to the pad, to take its water from an outlet whose peak would rise.
    """

    is_closed: bool = False
    duty: Duty | None = None
    scale: float = 1
    admitted: float = 1
    annexed: Geometry = field(default_factory=shapely.Polygon)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Outlet:
    """An outlet of the site, and the places outside a pad where an outfall may end for it."""

    name: str
    drained: Geometry
    daylights_xy: FloatArray
    lowest_xy: FloatArray
    lowest_ft: float
    allowed_cfs: float


def can_be_regraded(land: Land) -> bool:
    """Tell whether the paving's levels are the designer's to set."""
    trial = land.trial
    is_given = trial.layers.work.grading is not None or bool(land.sewers)
    return trial.file.design.regrade and not is_given and not trial.new_paving.is_empty


def lay_out_pad(land: Land, loads: Loads, choices: PadChoices) -> Layout:
    """Return the lowest pad that has a basin, or else a layout that says why none does."""
    outline = pad_outline(land, loads, choices.annexed)
    if outline.is_empty:
        return Layout(land=land)
    land = land.with_draws_past(outline)
    least_acres = max(_ADMITTED_SHARE * outline.area / SQFT_PER_ACRE, _LEAST_PIPED_ACRES)
    ways = passages(land, loads, outline, choices.admitted * least_acres)
    trying, reasons = _Trying(land, loads, outline, ways, choices), list[str]()
    outlets = trying.outlets()[:2]
    if outlets and not trying.is_cheap(outlets[0], trying.levels_ft(outlets[0])[0]):
        layout = trying.layout(outlets[0], None)
        if layout.basins:
            return layout
    for outlet in outlets:
        reason = list[str]()
        for level_ft in trying.levels_ft(outlet):
            if (fill_ft := level_ft - trying.ground_ft[0]) > land.defaults.highest_fill_ft:
                reason.append(shortfalls.too_much_fill(land, outlet.name, fill_ft))
                break
            layout = trying.layout(outlet, level_ft)
            if layout.basins:
                return layout
            reason = layout.shortfalls
        reasons = reasons or reason
    return Layout(land=land, shortfalls=reasons or [shortfalls.NO_DAYLIGHT])


@dataclass(frozen=True)
class _Trying:
    land: Land
    loads: Loads
    outline: Geometry
    ways: list[Passage]
    choices: PadChoices

    @cached_property
    def ground_ft(self) -> FloatArray:
        """The ground under the pad, by hundredths from its lowest."""
        sheet = self.land.sheet
        under_ft = sheet.values[burn(sheet, [self.outline])]
        return np.asarray(np.nanpercentile(under_ft, np.arange(0.5, 100)))

    @cached_property
    def _floors(self) -> list[Floor]:
        passing = [floor for each in self.ways for floor in each.floors]
        return [*passing, *over_standing_water(self.land, self.outline)]

    @cached_property
    def _culverts(self) -> list[Geometry]:
        return [each.culvert.line for each in self.ways if each.culvert]

    @cached_property
    def _open_ways(self) -> Geometry:
        ways = shapely.union_all([each.way.simplify(1) for each in self.ways])
        return ways.buffer(_WAY_HALF_WIDTH_FT, 2)

    def outlets(self) -> list[_Outlet]:
        """Return those that an outfall can reach, by what they would cost in fill and storage."""
        found = list(self._reachable_outlets())
        most_cfs = max((each.allowed_cfs for each in found), default=0)

        def cost_ft(outlet: _Outlet) -> float:
            fill_ft = (outlet.lowest_ft + _LIFTS_FT[0] - self.ground_ft).clip(0).mean()
            return float(fill_ft - _STORAGE_AS_FILL_FT * outlet.allowed_cfs / max(most_cfs, 0.01))

        return sorted(found, key=cost_ft)

    def _reachable_outlets(self) -> Iterator[_Outlet]:
        land, before = self.land, self.land.trial.before
        surface = before.routing.surface
        is_pad = burn(surface, [self.outline], by_centers=True)
        comes_back = network.last_marked(before.routing.directions, is_pad) >= 0
        exits, counts = np.unique(before.exits, return_counts=True)
        tree = KDTree(surface.centers(exits))
        nearby = [counts[near].sum() for near in tree.query_ball_point(tree.data, _NEARBY_FT)]
        nearby_sqft = np.array(nearby) * surface.cell_sqft
        pipes = shapely.union_all(self._culverts).buffer(_WITHIN_PAD_FT, 2)
        taken = self.outline.buffer(_FROM_PAD_FT - 0.1, 2) | pipes
        feet = parts(self.outline.buffer(_FROM_PAD_FT + 0.5, 2), 2)
        foot_xy = np.vstack([points_along(part.exterior, 4) for part in feet])
        closed = land.paved | (land.barred - land.draws)
        for outlet in land.trial.run.runoff.outlets:
            catchments = land.trial.standards.site.drainage.pre
            area = shapely.union_all([c.geometry for c in catchments if c.to == outlet.name])
            is_own = shapely.contains_xy(area, foot_xy) & ~shapely.contains_xy(closed, foot_xy)
            xy = np.vstack([daylights_xy(land, area), foot_xy[is_own]])
            cells = surface.cells_at(xy)
            left_sqft = nearby_sqft[
                np.searchsorted(exits, before.exit_of[cells]).clip(0, exits.size - 1)
            ]
            is_good = ~comes_back[cells] & ~shapely.contains_xy(taken, xy)
            xy = xy[is_good & (left_sqft >= _LEFT_NEARBY_SHARE * area.area)]
            apart_ft = shapely.distance(self.outline, shapely.points(xy))
            levels_ft = land.ground_ft(xy) + LEAST_PIPE_SLOPE * apart_ft
            if np.isfinite(levels_ft).any():
                lowest = int(np.nanargmin(levels_ft))
                yield _Outlet(
                    name=outlet.name,
                    drained=area,
                    daylights_xy=xy,
                    lowest_xy=xy[lowest],
                    lowest_ft=float(levels_ft[lowest]),
                    allowed_cfs=outlet.storms[-1].governing_cfs[0],
                )

    def levels_ft(self, outlet: _Outlet) -> list[float]:
        """Return the levels to try. A deep basin is small, so the first is as high as is cheap."""
        soaks = any(section.soaks_in_per_h for section, _ in options(self.land))
        lifts_ft = (_SOAKING_LIFT_FT, *_LIFTS_FT) if soaks else _LIFTS_FT
        levels_ft = sorted([self.ground_ft[0], *(outlet.lowest_ft + ft for ft in lifts_ft)])
        levels_ft = [ft for ft in levels_ft if ft >= outlet.lowest_ft + lifts_ft[0]]
        levels_ft += [
            levels_ft[-1] + ft for ft in _LIFTS_FT[: 2 * (levels_ft[-1] == self.ground_ft[0])]
        ]

        ample_ft = max(outlet.lowest_ft + _AMPLE_LIFT_FT, self.ground_ft[0])
        cheap_ft = [ft for ft in levels_ft if ft <= ample_ft and self.is_cheap(outlet, ft)]
        return [float(ft) for ft in levels_ft if ft >= max(cheap_ft, default=-np.inf)]

    def is_cheap(self, outlet: _Outlet, level_ft: float) -> bool:
        """Tell whether a level takes little fill, and no ramp."""
        fill_ft = (level_ft - self.ground_ft).clip(0)
        ramps = pad_at(self.land, self.outline, level_ft, [], outlet.lowest_xy).ramps
        return fill_ft.mean() <= _CHEAP_MEAN_FT and fill_ft.max() <= _CHEAP_MOST_FT and not ramps

    def layout(self, outlet: _Outlet, level_ft: float | None) -> Layout:
        """Return the first basin that fits at a level, with the pad graded to it.

        With no level it is a soakaway, which needs no fall and so can lie under all of the paving.
        """
        is_soakaway = level_ft is None
        if level_ft is None:
            if not any(s.soaks_in_per_h and s.kind == "buried" for s, _ in options(self.land)):
                return Layout(land=self.land)
            level_ft = self.ground_ft[0] - _SOAKAWAY_UNDER_FT - HEAD_SLOPE * self.outline.length / 3
        pad = pad_at(self.land, self.outline, level_ft, self._floors, outlet.lowest_xy)
        if pad.outline.is_empty:
            return Layout(land=self.land)
        land = self._with_sumps(roughly_graded(self.land.surface, pad))
        area = self._service_area(land, pad, outlet)
        requests = list(self._requests(land, pad, area))
        if is_soakaway:
            duty = requests[0].duty.with_no_outflow() if requests else None
            requests = [
                replace(each, duty=duty, is_soakaway=True)
                for each in requests
                if duty and each.section.soaks_in_per_h and each.section.kind == "buried"
            ]
        for request in requests:
            name = next(fresh_names(request.section.title, land.trial))
            if (found := dug_basin(land, request, name)) and self._spare_sqft(pad, found[0]) >= 0:
                return self._graded(
                    land.with_works(shapely.Polygon(), found[1]), pad, found[0], area
                )
        return Layout(land=self.land, shortfalls=[shortfalls.no_room(land, area, requests)])

    def _with_sumps(self, surface: Grid) -> Land:
        room = polygonal(self.land.site - self.outline)
        for culvert in filter(None, (each.culvert for each in self.ways)):
            surface = with_sump(surface, culvert, room).surface
        return self.land.with_works(shapely.Polygon(), surface)

    def _service_area(self, land: Land, pad: Pad, outlet: _Outlet) -> ServiceArea:
        grid, loads = land.trial.grid, self.loads
        finished = grid.finished(land.surface)
        inlets = [ends_of(line)[0].buffer(3) for line in self._culverts]
        flow = grid.route(finished, np.flatnonzero(burn(finished, inlets)))
        is_pad = burn(finished, [pad.outline], by_centers=True).ravel()
        is_served = is_pad[network.first_marked(flow.directions, is_pad, loads.origin)]
        cells = np.flatnonzero(burn(land.sheet, [pad.outline], by_centers=True))
        xy = land.sheet.centers(cells)
        ranks = self.land.sheet.values.ravel()[cells].clip(pad.level_ft)
        ranks += LEAST_PIPE_SLOPE * np.hypot(*(xy - outlet.lowest_xy).T)
        return ServiceArea(
            outlet=outlet.name,
            is_served=is_served,
            share=float(loads.share[is_served].sum()),
            highest_ft=pad.level_ft - _UNDER_PAD_FT,
            inflow_xy=xy[np.nanargmin(ranks)],
            drained=outlet.drained,
            daylights_xy=outlet.daylights_xy,
            beyond_xy=np.empty((0, 2)),
        )

    def _requests(self, land: Land, pad: Pad, area: ServiceArea) -> Iterator[Request]:
        removal_pct = required_removal_pct(land.trial) / max(
            area.share - self._spare_share / 2, 0.1
        )
        served = self.loads.where(area.is_served)
        duty = self.choices.duty or estimated_duty(
            land.trial, served, area.outlet, min(removal_pct, MOST_SETTLED_PCT)
        )
        pipes = shapely.union_all(self._culverts).buffer(2 * _WITHIN_PAD_FT, 2)
        under = pad.outline.buffer(-_WITHIN_PAD_FT) - pipes
        taken = shapely.union_all([self.outline.buffer(_FROM_PAD_FT, 2), pipes, self._open_ways])
        is_chosen = land.trial.file.design.practice is not None
        for section, room in options(land):
            is_buried = section.kind == "buried"
            if is_buried or is_chosen or not self.choices.is_closed:
                yield Request(
                    section=section,
                    duty=duty,
                    room=polygonal(room & under if is_buried else room - taken),
                    highest_ft=area.highest_ft,
                    inflow_xy=area.inflow_xy,
                    daylights_xy=area.daylights_xy,
                    drained=area.drained,
                    scale=self.choices.scale,
                    live_range_ft=(_LEAST_LIVE_FT * (not section.soaks_in_per_h), np.inf),
                    laid=self._culverts,
                    pin=land.pin_near(area.inflow_xy, []),
                )

    @property
    def _spare_share(self) -> float:
        """The share of the load that is planned to miss the basin."""
        return _USED_OF_MISSED * (1 - required_removal_pct(self.land.trial) / MOST_SETTLED_PCT)

    def _spare_sqft(self, pad: Pad, basin: Basin) -> float:
        """Return how much more lawn may miss the basin. A basin's own outer bank does."""
        loads, surface = self.loads, self.loads.flow.surface
        is_pad = burn(surface, [pad.outline], by_centers=True).ravel()[loads.origin]
        spare_share = self._spare_share - loads.share[~is_pad].sum()
        spare_sqft = spare_share / max(loads.lawn_share_per_sqft, 1e-12)
        if basin.pond.kind == "buried" or self.land.trial.file.design.practice:
            return float(max(spare_sqft, 0))
        crest = basin.bank.buffer(self.land.defaults.top_width_ft)
        return float(spare_sqft - (basin.footprint.buffer(1.5) - crest).area)

    def _graded(self, land: Land, pad: Pad, basin: Basin, area: ServiceArea) -> Layout:
        surface, inlets = drained(land, pad, basin, [basin.outfall, *self._culverts])
        if not inlets:
            return Layout(land=self.land, shortfalls=[shortfalls.NO_INLET])
        surface = with_ramps(surface, pad)
        slopes = with_slopes(surface, self.outline, self._room(basin), basin.section.side_slope)
        missed_sqft = (slopes.footprint.buffer(1.5, 2) - self.loads.developed).area
        beside: Geometry = shapely.Polygon()
        if not self.choices.is_closed and missed_sqft <= self._spare_sqft(pad, basin):
            surface, beside = slopes.surface, slopes.footprint
        filled = (self.outline | beside).buffer(1, 2).buffer(-1, 2)
        sumps = [ends_of(line)[0].buffer(_WITHIN_PAD_FT, 2) for line in self._culverts]
        fill_ft = np.nanmax(surface.values - self.land.surface.values)
        words = f"paving and verges that fall to inlets inside a curb, on up to {fill_ft:.1f} ft of fill"
        features = [Feature("pads", "Pad", pad.outline, words), *walls(surface, filled)]
        words = "A ramp up to the pad, whose water reaches no basin"
        features += [Feature("ramps", "", ramp.area, words) for ramp in pad.ramps]
        regraded = Regraded(
            # The limits get a margin of their own, which here would only miss the basin.
            outline=self.outline,
            footprint=shapely.union_all([self.outline.buffer(-1.5), beside, *sumps]),
            features=features,
            passages=self.ways,
            questions=steps_at_gates(self.land, pad, surface),
        )
        return Layout(
            land=land.with_works(basin.footprint, surface),
            basins=[basin],
            served={basin.name: area},
            collectors=inlets,
            regraded=regraded,
        )

    def _room(self, basin: Basin) -> Geometry:
        """Return where a fill slope may lie, out of the way of any water."""
        land, before = self.land, self.land.trial.before.routing
        ends = before.surface.cells_at(shapely.get_coordinates(basin.outfall)[-1:])
        onward = [before.surface.centers(network.path(before.directions, end)[:40]) for end in ends]
        below = (
            shapely.union_all(shapely.multipoints(onward)).buffer(_WAY_HALF_WIDTH_FT, 2)
            if onward
            else None
        )
        spillway = (basin.spillway or shapely.Polygon()).buffer(2 * _WAY_HALF_WIDTH_FT, 2)
        ways = [self._open_ways, below, spillway, basin.bank.buffer(land.defaults.top_width_ft)]
        return polygonal(land.unpaved - shapely.union_all(ways))


def ground_to_annex(land: Land, trial: Trial, pad: Geometry) -> Geometry:
    """Return enough ground beside a pad to hold the peak at each outlet that has no basin."""
    runoff, annexed = trial.run.runoff, []
    ponds = {pond.name for pond in runoff.ponds}
    served = {area.outlet for area in runoff.subareas if ponds & set(area.passes)}
    room = (land.site.buffer(-land.defaults.setback_ft) & land.buildable) - land.steep.buffer(10, 2)
    for outlet in runoff.outlets:
        peaks_cfs = [storm.governing_cfs for storm in outlet.storms if storm.rises]
        if outlet.name in served or not peaks_cfs:
            continue
        areas = [each.geometry for each in trial.standards.site.drainage.post]
        to = [each.to for each in trial.standards.site.drainage.post]
        area = shapely.union_all(
            [a for a, name in zip(areas, to, strict=True) if name == outlet.name]
        )
        share = _ANNEXED_TIMES * max(1 - before / after for before, after in peaks_cfs)
        near = area.buffer(_ANNEXED_FT[0], 2) & room
        for width_ft in _ANNEXED_FT:
            strip = pad.buffer(width_ft, 2) & near
            if (strip & area).area >= (share + _ANNEXED_SPARE) * area.area:
                break
        annexed.append(strip)
    return shapely.union_all(annexed)
