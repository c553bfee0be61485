"""A pad at one level: its basin, its inlets and its edges."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import shapely

from siteanalysis.core.geometry import bridged, ends_of, polygonal
from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.design import shortfalls
from siteanalysis.design.basin_plan import Basin, dug_basin
from siteanalysis.design.duties import (
    MOST_SETTLED_PCT,
    estimated_duty,
    required_removal_pct,
)
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Layout, Regraded
from siteanalysis.design.loads import Loads
from siteanalysis.design.outlet_works import Duty
from siteanalysis.design.practice_choice import options
from siteanalysis.design.regrading.edges import walls, with_fill_to, with_ramps, with_slopes
from siteanalysis.design.regrading.inlets import drained
from siteanalysis.design.regrading.levels import PadLevels, PadOutlet
from siteanalysis.design.regrading.pad import (
    APRON_FT,
    FROM_PAD_FT,
    HEAD_SLOPE,
    WITHIN_PAD_FT,
    Pad,
    over_floors,
    over_old_paving,
    over_standing_water,
    pad_at,
    roughly_graded,
    steps_at_gates,
)
from siteanalysis.design.regrading.passages import (
    Passage,
    flow_past,
    lines_of,
    with_sumps,
)
from siteanalysis.design.regrading.rising_outlets import Relief
from siteanalysis.design.service_areas import ServiceArea
from siteanalysis.design.sewer_tree import joined
from siteanalysis.design.siting import LEAST_PIPE_SLOPE, Request
from siteanalysis.design.trial import fresh_names
from siteanalysis.measure.cells import burn
from siteanalysis.schema.plan import Feature
from siteanalysis.terrain import network

_UNDER_PAD_FT, _SOAKAWAY_UNDER_FT = 1.0, 0.5
_LEAST_LIVE_FT = 0.7
_WAY_HALF_WIDTH_FT, _SPILLS_FROM_PAD_FT, _MORE_FALL_FT = 7.0, 45.0, 0.25
_USED_OF_MISSED, _SAME_SHARE = 0.7, 0.04
# An open basin also holds the rain on itself, which the first guess at its duty leaves out.
_OWN_RAIN = 1.14
# Half the width of the least open basin, to the toes of its banks.
_LEAST_OPEN_RADIUS_FT = 35.0


@dataclass(frozen=True, kw_only=True)
class PadChoices:
    """A pad that `is_closed` has walls and a buried basin, and takes in old paving.

    So next to nothing misses its basin.
    `duty` is what a trial has shown. `scale` enlarges the basin, and `admitted` the run-on that is
    let onto the pad. `annexed` is ground that is added to it, and `reliefs` is water that is piped
    from its foot. An outfall that ends on `shunned` ground was found to leave by the wrong outlet.
    `least_live_ft` gives an outfall more head. One that `soaks_away` does so if it can, and
    one that `is_kept_low` has the shortest ramps. Where a draw has too little fall to be piped,
    its culvert `may_sink`.
    """

    is_closed: bool = False
    joins_inlets: bool = True
    soaks_away: bool = False
    is_kept_low: bool = False
    may_sink: bool = False
    duty: Duty | None = None
    scale: float = 1
    admitted: float = 1
    least_live_ft: float = 0
    annexed: Geometry = field(default_factory=shapely.Polygon)
    reliefs: tuple[Relief, ...] = ()
    shunned: Geometry = field(default_factory=shapely.Polygon)


@dataclass(frozen=True)
class PadSite:
    """A pad's `outline`, with the `ways` by which draws get past it."""

    land: Land
    loads: Loads
    outline: Geometry
    ways: list[Passage]
    choices: PadChoices
    _duties: dict[tuple[str, int], Duty] = field(default_factory=dict)

    @cached_property
    def levels(self) -> PadLevels:
        """The outlets and the levels to try."""
        return PadLevels(
            self.land, self.outline, self._culverts, self.choices.shunned, self.choices.is_kept_low
        )

    @cached_property
    def _floored(self) -> Grid:
        floors = [floor for each in self.ways for floor in each.floors]
        floors += over_standing_water(self.land, self.outline)
        return over_floors(self.land.surface, self.outline.buffer(2 * APRON_FT, 2), floors)

    @cached_property
    def _culverts(self) -> list[Geometry]:
        return lines_of(self.ways)

    @cached_property
    def _open_ways(self) -> Geometry:
        ways = shapely.union_all([each.way.simplify(1) for each in self.ways])
        return ways.buffer(_WAY_HALF_WIDTH_FT, 2)

    @cached_property
    def _has_open_room(self) -> bool:
        room = self.land.free - self.outline.buffer(FROM_PAD_FT, 2)
        is_allowed = any(section.kind != "buried" for section, _ in options(self.land))
        return is_allowed and not room.buffer(-_LEAST_OPEN_RADIUS_FT, 2).is_empty

    def with_open_basin(self, outlet: PadOutlet) -> Layout | None:
        """Return the lowest pad with an open basin, if its fill costs less than a vault."""
        if self.choices.is_closed or not self._has_open_room:
            return None
        levels_ft = self.levels.worth_a_pond_ft(outlet)

        @cache
        def at(level_ft: float) -> Layout | None:
            layout = self.layout(outlet, level_ft, is_open=True)
            return layout if layout.basins else None

        # Where neither the lowest nor the highest has room, none between them is tried.
        if not any(map(at, levels_ft[:1] + levels_ft[-1:])):
            return None
        return next(filter(None, map(at, levels_ft)))

    def soakaway(self, outlet: PadOutlet) -> Layout:
        """Return a layout with a bed that needs no fall, and so can lie under all of the paving."""
        if not any(s.soaks_in_per_h and s.kind == "buried" for s, _ in options(self.land)):
            return Layout(land=self.land)
        head_ft = HEAD_SLOPE * self.outline.length / 3
        level_ft = self.levels.ground_ft[0] - _SOAKAWAY_UNDER_FT - head_ft
        return self.layout(outlet, level_ft, is_soakaway=True)

    def layout(
        self,
        outlet: PadOutlet,
        level_ft: float,
        *,
        is_soakaway: bool = False,
        is_open: bool = False,
    ) -> Layout:
        """Return the first basin that fits at a level, with the pad graded to it."""
        pad = pad_at(self.land, self.outline, level_ft, outlet.lowest_xy)
        if pad.outline.is_empty:
            return Layout(land=self.land)
        surface = roughly_graded(self.land.surface, self._floored, pad)
        land = with_sumps(self.land, surface, self.outline, self.ways)
        area = self._service_area(land, pad, outlet)
        requests = list(self._requests(land, pad, area))
        if is_open:
            requests = [each for each in requests if each.section.kind != "buried"]
        elif not land.trial.file.design.practice:
            requests = [each for each in requests if each.section.kind == "buried"]
        if self.choices.soaks_away:
            requests.sort(key=lambda each: not each.section.soaks_in_per_h)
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
        reasons = [] if is_open else [shortfalls.no_room(land, area, requests)]
        return Layout(land=self.land, shortfalls=reasons)

    def _service_area(self, land: Land, pad: Pad, outlet: PadOutlet) -> ServiceArea:
        flow, loads = flow_past(land, self.ways), self.loads
        is_pad = burn(flow.surface, [pad.outline], by_centers=True).ravel()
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
        duty = self.choices.duty or self._estimated_duty(area)
        pipes = shapely.union_all(self._culverts).buffer(2 * WITHIN_PAD_FT, 2)
        under = pad.outline.buffer(-WITHIN_PAD_FT) - pipes
        taken = shapely.union_all([self.outline.buffer(FROM_PAD_FT, 2), pipes, self._open_ways])
        away_xy = self._away_from_the_pad(area.daylights_xy)
        for section, room in options(land):
            is_buried = section.kind == "buried"
            least_ft = 0 if section.soaks_in_per_h else _LEAST_LIVE_FT
            yield Request(
                section=section,
                duty=duty,
                room=polygonal(room & under if is_buried else room - taken),
                highest_ft=area.highest_ft,
                inflow_xy=area.inflow_xy,
                daylights_xy=area.daylights_xy if is_buried else away_xy,
                drained=area.drained,
                scale=self.choices.scale * (1 if is_buried or self.choices.duty else _OWN_RAIN),
                live_range_ft=(max(least_ft, self.choices.least_live_ft), np.inf),
                laid=self._culverts,
                pin=land.pin_near(area.inflow_xy, []),
            )

    def _away_from_the_pad(self, xy: FloatArray) -> FloatArray:
        """Keep an outfall and its spillway from the pad, unless it needs the fall."""
        ground_ft = self.land.ground_ft(xy)
        is_away = ~shapely.contains_xy(self.outline.buffer(_SPILLS_FROM_PAD_FT, 2), xy)
        lowest_ft = np.nanmin(ground_ft[is_away], initial=np.inf)
        return np.asarray(xy[is_away | (ground_ft < lowest_ft - _MORE_FALL_FT)])

    def _estimated_duty(self, area: ServiceArea) -> Duty:
        """Levels that take the same ground share a duty, and so the sizes that are found for it."""
        trial, served = self.land.trial, self.loads.where(area.is_served)
        key = area.outlet, round(float(np.log(served.acres.sum() + 0.01)) / _SAME_SHARE)
        if key not in self._duties:
            removal_pct = required_removal_pct(trial) / max(area.share - self._spare_share / 2, 0.1)
            removal_pct = min(removal_pct, MOST_SETTLED_PCT)
            self._duties[key] = estimated_duty(trial, served, area.outlet, removal_pct)
        return self._duties[key]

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
        laid = [basin.outfall, *self._culverts]
        if fill := with_fill_to(basin, land.surface, pad.outline, land.free - self._open_ways):
            basin = replace(basin, footprint=basin.footprint | fill.footprint)
            land = land.with_works(shapely.Polygon(), fill.surface)
        surface, inlets = drained(land, pad, basin, laid)
        if not inlets:
            return Layout(land=self.land, shortfalls=[shortfalls.NO_INLET])
        surface = with_ramps(surface, pad)
        land = land.with_works(basin.footprint, surface)
        if self.choices.joins_inlets:
            inlets = joined(land, inlets, laid)
        slopes = with_slopes(surface, self.outline, self._room(basin), basin.section.side_slope)
        missed_sqft = (slopes.footprint.buffer(1.5, 2) - self.loads.developed).area
        beside: Geometry = shapely.Polygon()
        if not self.choices.is_closed and missed_sqft <= self._spare_sqft(pad, basin):
            surface, beside = slopes.surface, slopes.footprint
        filled = bridged(self.outline | beside, 1, 2)
        filled -= shapely.union_all([ramp.area for ramp in pad.ramps])
        sumps = [ends_of(line)[0].buffer(WITHIN_PAD_FT, 2) for line in self._culverts]
        fill_ft = np.nanmax(surface.values - self.land.surface.values)
        words = f"paving that falls to inlets inside a curb, on up to {fill_ft:.1f} ft of fill"
        features = [Feature("pads", "Pad", pad.outline, words), *walls(surface, filled)]
        words = "A ramp up to the pad, whose water reaches no basin"
        features += [Feature("ramps", "", ramp.area, words) for ramp in pad.ramps]
        regraded = Regraded(
            # The limits get a margin of their own, which here would only miss the basin.
            outline=self.outline,
            footprint=shapely.union_all([self.outline.buffer(-1.5), beside, *sumps]),
            features=features,
            passages=self.ways,
            questions=[*steps_at_gates(self.land, pad, surface), *over_old_paving(self.land, pad)],
        )
        return Layout(
            land=land.with_works(shapely.Polygon(), surface),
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
