"""One layout: a basin for each service area, and the swales and pipes that bring it its water."""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.design import shortfalls
from siteanalysis.design.basin_plan import Basin, dug_basin, graded_basin
from siteanalysis.design.collectors import Collector, collectors
from siteanalysis.design.duties import MOST_SETTLED_PCT, estimated_duty, required_removal_pct
from siteanalysis.design.land import Land
from siteanalysis.design.loads import Loads
from siteanalysis.design.outlet_works import Duty
from siteanalysis.design.practice_choice import options
from siteanalysis.design.regrading.passages import Passage
from siteanalysis.design.service_areas import (
    ServiceArea,
    above_water,
    collected_area,
    merged,
    service_areas,
)
from siteanalysis.design.sewer_tree import joined
from siteanalysis.design.siting import Request
from siteanalysis.design.swales import Swale, graded_swale
from siteanalysis.design.trial import fresh_names
from siteanalysis.measure.cells import burn
from siteanalysis.schema.plan import Feature
from siteanalysis.terrain import network

_MOST_LOST_OF_THE_REST = 0.6
_THIN_FT = 1.2
# A vault has to get as much as some collectors do. To save one, a little more may be missed.
_COLLECTORS_TO_A_VAULT, _STRETCH = 8, 1.12


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a layout is free to choose.

    The first basins leave out the lowest `lost_share` of the load. If more than `missed_share`
    then passes them, a lower tier is added. `scales` enlarge the basin at an outlet and a tier.
    A thin basin has little depth between its outlet and its spillway, and so is very wide.
    """

    major_share: float = 0.2
    lost_share: float
    missed_share: float
    least_collected_share: float = 0.004
    scales: dict[tuple[str, int], float] = field(default_factory=dict)
    swale_scale: float = 1
    allows_thin: bool = True


@dataclass(frozen=True, kw_only=True)
class Regraded:
    """A pad: the ground that it changes, its shapes, and how each draw gets past it."""

    outline: Geometry
    footprint: Geometry
    features: list[Feature]
    passages: list[Passage]
    questions: list[str]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The works, on the `land` that has them. `served` has each basin's area."""

    land: Land
    basins: list[Basin] = field(default_factory=list)
    served: dict[str, ServiceArea] = field(default_factory=dict)
    collectors: list[Collector] = field(default_factory=list)
    swales: list[Swale] = field(default_factory=list)
    outlet_channels: list[Swale] = field(default_factory=list)
    regraded: Regraded | None = None
    shortfalls: list[str] = field(default_factory=list)

    def with_basin(self, basin: Basin, area: ServiceArea, land: Land) -> "Layout":
        """Return the layout with one more."""
        served = self.served | {basin.name: area}
        return replace(self, land=land, basins=[*self.basins, basin], served=served)


def lay_out(land: Land, loads: Loads, choices: Choices) -> Layout:
    """Place the basins and lead the water to them, and then do so for what is left, if need be."""
    area, layout = collected_area(land, loads), Layout(land=land)
    removal_pct = min(
        required_removal_pct(land.trial) / (1 - choices.missed_share), MOST_SETTLED_PCT
    )
    lost_share = choices.lost_share
    for tier in range(2):
        wanted = service_areas(layout.land, loads, area, choices.major_share, lost_share)
        wanted = [replace(each, tier=tier) for each in wanted]
        count, layout = (
            len(layout.basins),
            _with_basins(layout, loads, wanted, choices, removal_pct),
        )
        if len(layout.basins) == count:
            break
        layout, loads = _with_collectors(layout, loads, area, choices, tier)
        if (missed_share := float(loads.share.sum())) <= choices.missed_share:
            break
        lost_share = min(choices.missed_share / 2 / missed_share, _MOST_LOST_OF_THE_REST)
    piped = [collector.basin for collector in layout.collectors]
    fed = [basin for basin in layout.basins if basin.pond.kind != "buried" or basin in piped]
    return replace(layout, basins=fed)


def _with_basins(
    start: Layout, loads: Loads, wanted: list[ServiceArea], choices: Choices, removal_pct: float
) -> Layout:
    """Place a basin for each area. One that has no room is piped to another, if that then fits."""

    def placed(areas: list[ServiceArea]) -> tuple[Layout, list[ServiceArea]]:
        layout, unplaced = replace(start, shortfalls=[]), []
        for each in areas:
            served = loads.where(each.is_served)
            duty = estimated_duty(start.land.trial, served, each.outlet, removal_pct)
            found = _basin(layout.land, each, duty, choices, layout.basins)
            if isinstance(found, str):
                layout = replace(layout, shortfalls=[*layout.shortfalls, found])
                unplaced.append(each)
            else:
                layout = layout.with_basin(found[0], each, found[1])
        return layout, unplaced

    layout, unplaced = placed(wanted)
    hosts = [each for each in wanted if each not in unplaced]
    if not (unplaced and hosts):
        return layout
    for area in unplaced:
        drops_ft = [host.highest_ft - merged(host, area).highest_ft for host in hosts]
        place = int(np.argmin(drops_ft))
        hosts[place] = merged(hosts[place], area)
    fewer, unplaced = placed(hosts)
    return layout if unplaced else fewer


def _basin(
    land: Land, area: ServiceArea, duty: Duty, choices: Choices, others: list[Basin]
) -> tuple[Basin, Land] | str:
    """Return the first kind of basin that fits, or else what stops them."""
    # No pipe can cross a draw, which is lower than both of its sides.
    side = min(
        parts(land.site - land.draws, 2),
        key=shapely.Point(area.inflow_xy).distance,
        default=land.site,
    )
    on_site = [
        Request(
            section=section,
            duty=duty,
            room=polygonal(room & side),
            highest_ft=area.highest_ft,
            inflow_xy=area.inflow_xy,
            daylights_xy=area.daylights_xy,
            drained=area.drained,
            scale=choices.scales.get((area.outlet, area.tier), 1),
            pin=land.pin_near(area.inflow_xy, [each.bank for each in others]),
        )
        for section, room in options(land)
    ]
    either_xy = np.vstack([area.daylights_xy, area.beyond_xy])
    off_site = [replace(each, daylights_xy=either_xy) for each in on_site if len(area.beyond_xy)]
    # An easement costs less than a basin that is spread very thin.
    requests = [
        replace(request, live_range_ft=depths_ft)
        for depths_ft in ((_THIN_FT, math.inf), (0, _THIN_FT))[: 1 + choices.allows_thin]
        for request in (*on_site, *off_site)
    ]

    def name_of(request: Request) -> str:
        return next(fresh_names(request.section.title, land.trial, (b.name for b in others)))

    kept = (
        graded_basin(land, request, area.hollow, name_of(request))
        for request in (*on_site, *off_site)
        if area.hollow and request.section.kind in ("wet", "dry")
    )
    dug = (dug_basin(land, request, name_of(request)) for request in requests)
    if found := next(filter(None, itertools.chain(kept, dug)), None):
        basin, surface = found
        return basin, land.with_works(basin.footprint, surface)
    return shortfalls.no_room(land, area, off_site or on_site)


def _with_collectors(
    layout: Layout, loads: Loads, area: Geometry, choices: Choices, tier: int
) -> tuple[Layout, Loads]:
    """Return a layout with the collectors of its last tier, and the loads that it still misses."""
    land, basins, numbers = layout.land, layout.basins, np.full(loads.share.size, -1)
    for number, basin in enumerate(basins):
        if layout.served[basin.name].tier == tier:
            numbers[layout.served[basin.name].is_served] = number
    dug = [basin for basin in basins if basin.pond.kind != "buried"]
    loads = _past(replace(loads, basin=numbers), land, [basin.bank for basin in dug])
    footprints = shapely.union_all([basin.footprint for basin in dug])
    area = above_water(land, area, loads, basins)
    # A swale may pass over a vault.
    taken = shapely.union_all([footprints, *(swale.footprint for swale in layout.swales)])
    open_land = layout.land.with_only(taken)
    pipes = [*(each.pipe for each in layout.collectors), *(each.outfall for each in basins)]
    found = collectors(open_land, area, loads, basins, pipes, choices.least_collected_share)
    found = joined(open_land, _without_idle_vaults(found, loads, choices), pipes)
    surface, swales = land.surface, list[Swale]()
    for collector in found:
        for run in collector.runs:
            swale, surface = graded_swale(
                open_land, surface, area, collector, run, choices.swale_scale
            )
            swales.append(swale)
    land = land.with_works(shapely.union_all([swale.footprint for swale in swales]), surface)
    layout = replace(
        layout, land=land, collectors=[*layout.collectors, *found], swales=[*layout.swales, *swales]
    )
    return layout, _past(loads, land, [swale.line.buffer(3) for swale in swales])


def _without_idle_vaults(found: list[Collector], loads: Loads, choices: Choices) -> list[Collector]:
    """Leave out the collectors of a buried basin that gets little, if that can be spared."""
    least_share = _COLLECTORS_TO_A_VAULT * choices.least_collected_share

    def is_idle(basin: Basin) -> bool:
        share = sum(each.share for each in found if each.basin is basin)
        return basin.pond.kind == "buried" and share < least_share

    kept = [each for each in found if not is_idle(each.basin)]
    missed_share = loads.share.sum() - sum(each.share for each in kept)
    return kept if missed_share <= _STRETCH * choices.missed_share else found


def _past(loads: Loads, land: Land, works: list[Geometry]) -> Loads:
    """Return the loads whose water misses some works, on the surface that has those."""
    if not works:
        return loads
    grid = land.trial.grid
    flow = grid.route(grid.finished(land.surface))
    is_work = burn(flow.surface, works, by_centers=True).ravel()
    is_held = is_work[network.first_marked(flow.directions, is_work, loads.origin)]
    return replace(loads, flow=flow).where(np.logical_not(is_held))
