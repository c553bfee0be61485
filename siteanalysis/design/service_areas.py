"""Which ground each basin is to serve, and the levels that its water has to keep between."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.spatial import KDTree

from siteanalysis.core.geometry import bridged, ends_of, parts, points_along, polygonal, simplified
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.land import Hollow, Land
from siteanalysis.design.loads import Loads
from siteanalysis.design.siting import APRON_ROOM_FT, LEAST_PIPE_SLOPE
from siteanalysis.measure.cells import burn, outline, touched
from siteanalysis.measure.site.footprint import TRENCH_WIDTHS_FT
from siteanalysis.terrain import network

# A swale's centerline lies this far from paving, and at least this far inside the lot line.
_BESIDE_PAVING_FT, _INSIDE_LOT_FT = 9.0, 11.0
_CLOSES_GAPS_FT = 25.0
_AROUND_SEWER_END_FT = 15.0
# The lowest ground that is collected is this far over the highest water.
ABOVE_WATER_FT = 0.4
# The head that a pipe to a full basin needs.
_HEAD_SLOPE = 0.002
_LEAST_OWN_SHARE, _LEAST_HOLLOW_SHARE = 0.015, 0.05
_USUAL_FALL_FT = 2.5
_EXITS_FOLLOWED, _FARTHEST_OFF_SITE_FT = 24, 100.0
_MOST_OFF_SITE, _APRON_SQFT = 2, 120.0


@dataclass(frozen=True, kw_only=True, eq=False)
class ServiceArea:
    """The cells of some loads that one basin takes, to discharge at an `outlet` of the site.

    Its outfall may end at one of `daylights_xy` or, failing that, off the site at `beyond_xy`.
    `hollow` is where the finished grade has a pond for it already.
    """

    outlet: str
    is_served: BoolArray
    share: float
    highest_ft: float
    inflow_xy: FloatArray
    drained: Geometry
    daylights_xy: FloatArray
    beyond_xy: FloatArray
    hollow: Hollow | None = None
    tier: int = 0


def collected_area(land: Land, loads: Loads) -> Geometry:
    """Return the ground around whose edge the swales run."""
    ends = [ends_of(line)[1].buffer(_AROUND_SEWER_END_FT) for line in land.sewers]
    paving = (land.paved & loads.developed).buffer(_BESIDE_PAVING_FT, 4)
    whole = shapely.union_all([loads.developed, paving, *ends])
    closed = bridged(whole, _CLOSES_GAPS_FT)
    inside = closed & land.site.buffer(-_INSIDE_LOT_FT)
    return _without_holes(_rounded(inside - land.draws.buffer(_BESIDE_PAVING_FT)))


def _rounded(area: Geometry) -> Geometry:
    return polygonal(area.buffer(-_BESIDE_PAVING_FT, 4).buffer(_BESIDE_PAVING_FT, 4))


def _without_holes(area: Geometry) -> Geometry:
    return shapely.union_all([shapely.Polygon(part.exterior) for part in parts(area, 2)])


def above_water(land: Land, area: Geometry, loads: Loads, basins: list[Basin]) -> Geometry:
    """Return an area without the ground that is too low for its basin, or else for any."""
    surface = loads.flow.surface
    cells = np.flatnonzero(burn(surface, [area.buffer(2 * surface.cell_ft, 2)]))
    xy, meant = surface.centers(cells), np.full(surface.values.size, -1)
    meant[loads.origin] = loads.basin
    rims = [KDTree(points_along(parts(basin.bank, 2)[0].exterior, 20)) for basin in basins]
    levels_ft = np.array(
        [
            basin.high_ft + ABOVE_WATER_FT + _HEAD_SLOPE * rim.query(xy)[0]
            for basin, rim in zip(basins, rims, strict=True)
        ]
    )
    own_ft = levels_ft[meant[cells], np.arange(cells.size)]
    is_low = np.zeros(surface.values.shape, bool)
    is_low.ravel()[cells] = surface.values.ravel()[cells] < np.where(
        meant[cells] < 0, levels_ft.min(axis=0), own_ft
    )
    low: Geometry = polygonal(shapely.make_valid(outline(surface.holding(is_low))))
    # A swale that followed each wiggle of the contour could not be built.
    low = simplified(low.buffer(_CLOSES_GAPS_FT, 4).buffer(1 - _CLOSES_GAPS_FT, 4), 2)
    # A pond that is cut into a slope has no bank there, and a swale must still leave it a crest.
    ponds = [basin for basin in basins if basin.pond.kind != "buried"]
    crests = [pond.bank.buffer(land.defaults.top_width_ft, 4) for pond in ponds if pond.core]
    dug = shapely.union_all([*crests, *(pond.footprint for pond in ponds)])
    area = _without_holes(polygonal(area - low)) - dug.buffer(3)
    roofs = parts(land.brief.buildings or shapely.Polygon(), 2)
    in_the_way = [roof.buffer(4) for roof in roofs if roof.intersects(area.boundary)]
    return _rounded(area - shapely.union_all(in_the_way))


def service_areas(
    land: Land, loads: Loads, area: Geometry, major_share: float, lost_share: float
) -> list[ServiceArea]:
    """Give a basin to each outlet with a major share of the load, the largest first.

    A lesser outlet's ground joins the nearest that it can drain to, or else has its own too. Of
    each one's load, the lowest `lost_share` may be too low to collect.
    """
    exits = loads.exits(area)
    surface, leaves = loads.flow.surface, loads.exits(land.site)
    last, index = np.unique(np.where(leaves >= 0, leaves, loads.origin), return_inverse=True)
    catchments = land.trial.standards.site.drainage.pre
    tree = shapely.STRtree([each.geometry for each in catchments])
    outlets = np.array([each.to for each in catchments])
    outlet_of = outlets[tree.nearest(shapely.points(surface.centers(last)))][index]
    is_reached = (exits >= 0) | (loads.share > 0)
    is_reached &= (exits >= 0) | ~shapely.contains_xy(land.draws, surface.centers(loads.origin))
    # Water in a dip of the ground stands until it reaches its way out.
    heights_ft = np.fmax(
        loads.heights_ft, np.where(exits >= 0, surface.values.ravel()[exits], np.nan)
    )
    xy = surface.centers(np.where(exits >= 0, exits, loads.origin))

    def area_of(is_own: BoolArray, outlet: str) -> ServiceArea:
        drained = land.trial.drained_before(outlet)
        shares = loads.share[is_own]
        return ServiceArea(
            outlet=outlet,
            is_served=is_own,
            share=float(shares.sum()),
            highest_ft=_low_ft(heights_ft[is_own], shares, lost_share) - ABOVE_WATER_FT,
            inflow_xy=_low_middle_xy(xy[is_own], surface.sample(xy[is_own]), shares),
            drained=drained,
            daylights_xy=daylights_xy(land, drained),
            beyond_xy=_beyond_xy(land, drained),
        )

    graded = []
    for hollow in land.hollows:
        is_own = is_reached & (loads.exits(hollow.outline) >= 0)
        if loads.share[is_own].sum() >= _LEAST_HOLLOW_SHARE:
            outlet = outlets[tree.nearest(hollow.outline.point_on_surface())]
            own = area_of(is_own, str(outlet))
            middle_xy = shapely.get_coordinates(hollow.outline.centroid)[0]
            highest_ft = hollow.brim_ft - land.defaults.freeboard_ft
            graded.append(replace(own, hollow=hollow, highest_ft=highest_ft, inflow_xy=middle_xy))
            is_reached &= ~is_own
    areas = [
        area_of(is_own, outlet)
        for outlet in dict.fromkeys(outlets.tolist())
        if loads.share[is_own := (outlet_of == outlet) & is_reached].any()
    ]
    return _joined(land, [*graded, *sorted(areas, key=lambda each: -each.share)], major_share)


def _low_ft(heights_ft: FloatArray, shares: FloatArray, lost_share: float) -> float:
    is_load = (shares > 0) & np.isfinite(heights_ft)
    heights_ft, weights = heights_ft[is_load], shares[is_load]
    return float(np.quantile(heights_ft, lost_share, weights=weights, method="inverted_cdf"))


def _low_middle_xy(xy: FloatArray, heights_ft: FloatArray, shares: FloatArray) -> FloatArray:
    """Return the exit with the lowest fifth of the load below it."""
    order = np.argsort(heights_ft, kind="stable")
    return np.asarray(xy[order[np.searchsorted(shares[order].cumsum(), shares.sum() / 5)]])


def daylights_xy(land: Land, drained: Geometry) -> FloatArray:
    """Return the open ground from which water left by an outlet before the work."""
    inside = land.site.buffer(-APRON_ROOM_FT)
    is_open = burn(land.sheet, [(drained & inside) - land.paved.buffer(4)], by_centers=True)
    is_open[1::2] = is_open[:, 1::2] = False
    edges = [points_along(part.exterior, 5) for part in parts(inside, 2)]
    xy = np.vstack([land.sheet.centers(np.flatnonzero(is_open)), *edges])
    is_clear = shapely.contains_xy(drained, xy) & ~shapely.contains_xy(land.paved, xy)
    closed = shapely.union_all([land.barred - land.draws, *(shape for shape, _ in land.hollows)])
    return np.asarray(xy[is_clear & ~shapely.contains_xy(closed, xy)])


def _beyond_xy(land: Land, drained: Geometry) -> FloatArray:
    """Return the way that an outlet's water took on from the site, from its lowest exits."""
    before = land.trial.before
    surface = before.routing.surface
    if land.trial.file.design.off_site_outfall is False:
        return np.empty((0, 2))
    exits, counts = np.unique(
        before.exit_of[touched(surface, drained.buffer(-4) or drained)], return_counts=True
    )
    exits = exits[(exits >= 0) & (counts >= np.median(counts))]
    exits = exits[np.argsort(surface.values.ravel()[exits], kind="stable")][:_EXITS_FOLLOWED:4]
    spare_sqft = land.trial.standards.site.spare_off_site_sqft / _MOST_OFF_SITE - _APRON_SQFT
    farthest_ft = min(_FARTHEST_OFF_SITE_FT, max(spare_sqft, 0) / TRENCH_WIDTHS_FT[0])
    steps = int(farthest_ft / surface.cell_ft)
    ways = [network.path(before.routing.directions, cell)[2:steps:2] for cell in exits]
    xy = surface.centers(np.unique(np.concatenate([np.empty(0, np.int64), *ways])))
    is_near = shapely.dwithin(land.site, shapely.points(xy), farthest_ft)
    return np.asarray(xy[is_near & ~shapely.contains_xy(land.site, xy)])


def _joined(land: Land, areas: list[ServiceArea], major_share: float) -> list[ServiceArea]:
    kept = areas[:1]
    for area in areas[1:]:
        hosts = [n for n, host in enumerate(kept) if _can_drain_to(land, area, host)]
        if hosts and area.share < major_share and not area.hollow:
            place = min(hosts, key=lambda n: _apart_ft(area, kept[n]))
            kept[place] = merged(kept[place], area)
        elif area.share >= min(_LEAST_OWN_SHARE, major_share):
            kept.append(area)
    return kept


def merged(host: ServiceArea, area: ServiceArea) -> ServiceArea:
    """Return a service area with another's ground piped to it."""
    piped_ft = area.highest_ft - LEAST_PIPE_SLOPE * _apart_ft(area, host)
    return replace(
        host,
        is_served=host.is_served | area.is_served,
        share=host.share + area.share,
        highest_ft=min(host.highest_ft, piped_ft),
    )


def _apart_ft(area: ServiceArea, other: ServiceArea) -> float:
    return float(np.hypot(*(area.inflow_xy - other.inflow_xy)))


def _can_drain_to(land: Land, area: ServiceArea, host: ServiceArea) -> bool:
    daylight_ft = float(np.nanmin(land.surface.sample(host.daylights_xy), initial=np.inf))
    least_ft = min(daylight_ft + _USUAL_FALL_FT, host.highest_ft - ABOVE_WATER_FT)
    if host.hollow:
        least_ft = host.highest_ft
    pipe = shapely.LineString([area.inflow_xy, host.inflow_xy])
    return bool(merged(host, area).highest_ft >= least_ft) and not land.draws.intersects(pipe)
