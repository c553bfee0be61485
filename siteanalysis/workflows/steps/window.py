"""Reading only as much of the DEM as is needed."""

from dataclasses import dataclass, replace

import numpy as np

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.core.grid import Box, FloatArray, Geometry, Grid, padded
from siteanalysis.errors import InputError
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.study import StudyReader
from siteanalysis.measure.cold_water.destinations import exits_short_of_cold_water, waters_on
from siteanalysis.measure.cold_water.stream_network import MOST_END_CELLS, Waters, boxes_at_ends
from siteanalysis.measure.drainage.site_flow import SiteFlow, flow_over
from siteanalysis.measure.ground.routing import FlowDirections, Router
from siteanalysis.measure.ground.windows import (
    DOWNSTREAM_FT,
    MOST_COARSE_CELLS,
    MOST_FINE_CELLS,
    grown,
    open_sides,
)
from siteanalysis.schema.layers import ContextLayers


@dataclass(frozen=True)
class Window:
    """The DEM that was read for a box, the flow over the site, and the way on from there.

    `routings` starts with the site's own, and goes on to any coarser ones downstream. `leaving`
    is where the site's water leaves the first without having reached cold water. `ends` is the
    ground at the ends of the cold streams.
    """

    dem: Grid
    box: Box
    flow: SiteFlow
    routings: list[FlowDirections]
    waters: Waters | None
    leaving: FloatArray
    ends: list[Grid]
    diagnostics: list[Diagnostic]


def read_or_refuse(dem: Elevation, frame: CoordinateSystem, box: Box) -> Grid:
    """Return the heights over a box, which has to hold some."""
    grid = dem.read(frame, box)
    if grid is None:
        raise InputError(
            f"{dem.layer.path}: the DEM has no heights at or near the place, only nodata. "
            "Supply a tile that covers it."
        )
    return grid


def grow_window(
    dem: Elevation,
    frame: CoordinateSystem,
    router: Router,
    site: Geometry,
    view: Box,
    around: ContextLayers,
    *,
    traced: bool,
) -> Window:
    """Grow a window toward the site's run-on and its way to cold water, up to a size limit."""
    box, extent = view, dem.extent(frame) if dem.tiles else view
    ends = _around_cold_ends(dem, frame, view, around)
    told = Diagnostics()
    while True:
        grid = read_or_refuse(dem, frame, box)
        flow = flow_over(site, router.route(grid))
        told.extend(flow.routing.diagnostics)
        waters = waters_on([flow.routing.surface, *ends], around)
        leaving: FloatArray = np.empty((0, 2))
        if waters and traced:
            leaving = exits_short_of_cold_water(flow.routing, flow.cells, waters)
        sides = open_sides(
            box, extent, np.vstack([grid.centers(flow.open_ends()), leaving]), grid.cell_ft
        )
        larger = grown(box, sides, extent, MOST_FINE_CELLS * grid.cell_sqft)
        if larger is None:
            return Window(
                dem=grid,
                box=box,
                flow=flow,
                routings=[flow.routing],
                waters=waters,
                leaving=leaving,
                ends=ends,
                diagnostics=list(told),
            )
        box = larger


def follow_onward(
    window: Window, reader: StudyReader, router: Router, view: Box, around: ContextLayers
) -> Window:
    """Add the coarser grids that carry on what leaves the window short of cold water."""
    if not window.leaving.size:
        return window
    routings = window.routings + coarser_routings(window, window.leaving, reader, router, view)
    surfaces = [routing.surface for routing in routings] + window.ends
    return replace(window, routings=routings, waters=waters_on(surfaces, around))


def coarser_routings(
    window: Window, crossings: FloatArray, reader: StudyReader, router: Router, view: Box
) -> list[FlowDirections]:
    """Route the ground beyond some points on a window's edge: the DEM's, then the region's."""
    dem, frame = reader.dem, reader.frame
    has_more = open_sides(window.box, dem.extent(frame), crossings, window.dem.cell_ft).any()
    far = padded(view, DOWNSTREAM_FT)
    sources = filter(None, [dem if has_more else None, reader.regional_dem])
    grids = (source.read(frame, far, MOST_COARSE_CELLS) for source in sources)
    return [router.route(grid) for grid in grids if grid]


def _around_cold_ends(
    dem: Elevation, frame: CoordinateSystem, view: Box, around: ContextLayers
) -> list[Grid]:
    """Read the ground that shows which way the cold streams nearby run, in the window or not."""
    boxes = boxes_at_ends(around.cold_reaches or [], view)
    grids = (dem.read(frame, box, MOST_END_CELLS) for box in boxes)
    return [grid for grid in grids if grid]
