"""A site's drainage areas, their run-on and their longest flow paths."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage
from shapely.ops import substring

from siteanalysis.hydrology.travel_time import SHEET_FLOW_MOST_FT
from siteanalysis.measure.cells import coverage, outlines
from siteanalysis.measure.ground import Routing
from siteanalysis.measure.outlets import group_exits
from siteanalysis.model.geometry import polygonal
from siteanalysis.model.grid import Array, Box, Geometry, Grid, padded
from siteanalysis.model.measurements import Catchment, Drainage, FlowReach
from siteanalysis.terrain import network
from siteanalysis.terrain.channels import running_mean

_LEAST_SLOPE = 0.001
_PATH_SMOOTHING_FT = 15.0


@dataclass(frozen=True)
class SiteFlow:
    """Flow over a site: its cells and their sq ft, and where each cell of the grid leaves it."""

    routing: Routing
    cells: Array
    sqft: Array
    exit_of: Array

    @property
    def exits(self) -> Array:
        """The last cell on the site that each site cell's water passes."""
        return np.asarray(self.exit_of[self.cells])

    def cut_off(self) -> Array:
        """Return the cells at the edge of the data that drain to the site."""
        return np.flatnonzero(self.routing.near_edge().ravel() & (self.exit_of >= 0))


def flow_over(site: Geometry, routing: Routing) -> SiteFlow:
    """Follow the water across a site."""
    surface = routing.surface
    cells, sqft = coverage(surface, site)
    known = np.isfinite(surface.values.ravel()[cells])
    inside = np.zeros(surface.values.size, bool)
    inside[cells[known]] = True
    return SiteFlow(
        routing, cells[known], sqft[known], network.last_marked(routing.directions, inside)
    )


def measure_drainage(site: Geometry, pre: SiteFlow, post: SiteFlow | None, view: Box) -> Drainage:
    """Divide a site among its outlets, the same ones before and after any grading."""
    if not pre.cells.size:
        return Drainage()
    surface = pre.routing.surface
    flows = [pre, post] if post else [pre]
    exits, index = np.unique(np.concatenate([flow.exits for flow in flows]), return_inverse=True)
    exit_sqft = np.bincount(index, np.concatenate([flow.sqft for flow in flows]))
    groups = group_exits(site, surface, surface.centres(exits), exit_sqft)
    ranked = [g for g in np.argsort(-np.bincount(groups, exit_sqft), kind="stable") if g in groups]
    # The spare last entry is what an exit of -1, "never reaches the site", looks up.
    number_of = np.zeros(surface.values.size + 1, np.int16)
    points = {}
    for number, group in enumerate(ranked, 1):
        members = exits[groups == group]
        number_of[members] = number
        points[number] = _outlet_point(site, surface.centres(members), exit_sqft[groups == group])
    before = _catchments(site, pre, number_of, points)
    drains_here = surface.holding((pre.exit_of >= 0).reshape(surface.values.shape))
    upslope = outlines(drains_here.crop(view)).get(1, site)
    return Drainage(
        pre=before,
        post=_catchments(site, post, number_of, points) if post else before,
        run_on=polygonal((upslope - site).buffer(-surface.cell_ft).buffer(surface.cell_ft)),
        covered_fraction=float(pre.sqft.sum() / site.area),
    )


def _outlet_point(site: Geometry, xy: Array, sqft: Array) -> Geometry:
    """Return the main exit or, where flow is spread evenly, the middle one."""
    main = xy[sqft >= 0.8 * sqft.max()]
    middle = main[np.hypot(*(main - main.mean(axis=0)).T).argmin()]
    return shapely.get_point(shapely.shortest_line(site.boundary, shapely.Point(middle)), 0)


def _catchments(
    site: Geometry, flow: SiteFlow, number_of: Array, points: dict[int, Geometry]
) -> list[Catchment]:
    surface = flow.routing.surface
    numbers = number_of[flow.exit_of]
    on_site = numbers[flow.cells]
    areas = _divide(site, surface, flow.cells, on_site)
    distances = network.distance_to(flow.routing.directions, flow.cells, flow.exits)
    cut_off = numbers[flow.cut_off()]
    catchments = []
    for number, area in areas.items():
        mine = on_site == number
        farthest = np.flatnonzero(mine)[distances[mine].argmax()]
        cells = network.path(flow.routing.directions, flow.cells[farthest], flow.exits[farthest])
        # Cells that straddle the boundary are the site's, or every site would have run-on.
        run_on_cells = np.count_nonzero(numbers == number) - np.count_nonzero(mine)
        catchments.append(
            Catchment(
                f"Outlet {number}",
                points[number],
                area,
                run_on_cells * surface.cell_sqft,
                number not in cut_off,
                *_reaches(surface, cells),
            )
        )
    return catchments


def _divide(site: Geometry, surface: Grid, cells: Array, numbers: Array) -> dict[int, Geometry]:
    """Give every part of the site to one outlet; ground with no heights goes to the nearest."""
    present = [int(number) for number in np.unique(numbers)]
    if len(present) == 1:
        return {present[0]: site}
    labels = np.zeros(surface.values.shape, np.int16)
    labels.ravel()[cells] = numbers
    near = surface.holding(labels).crop(padded(site.bounds, 3 * surface.cell_ft))
    nearest = ndimage.distance_transform_edt(
        near.values == 0, return_distances=False, return_indices=True
    )
    shapes = outlines(near.holding(near.values[tuple(nearest)]))
    areas, rest = {}, site
    for number in present[1:]:
        areas[number], rest = polygonal(rest & shapes[number]), polygonal(rest - shapes[number])
    return {number: area for number, area in ({present[0]: rest} | areas).items() if area.area}


def _reaches(surface: Grid, cells: Array) -> tuple[FlowReach, FlowReach]:
    """Split a flow path into sheet flow and shallow concentrated flow."""
    cells = np.repeat(cells, 2) if cells.size == 1 else cells
    half = max(1, round(_PATH_SMOOTHING_FT / surface.cell_ft))
    xy = running_mean(surface.centres(cells), np.zeros(cells.size, int), half)
    line = shapely.LineString(xy)
    along = np.concatenate([[0], np.hypot(*np.diff(xy, axis=0).T).cumsum()])
    heights = surface.values.ravel()[cells]

    def reach(start_ft: float, end_ft: float) -> FlowReach:
        top, bottom = np.interp([start_ft, end_ft], along, heights)
        slope = (top - bottom) / max(end_ft - start_ft, 1e-9)
        return FlowReach(substring(line, start_ft, end_ft), max(float(slope), _LEAST_SLOPE))

    sheet_ft = min(SHEET_FLOW_MOST_FT, line.length)
    return reach(0, sheet_ft), reach(sheet_ft, line.length)
