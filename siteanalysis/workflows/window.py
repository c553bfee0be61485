"""Reading only as much of the DEM as a site needs."""

from dataclasses import dataclass

import numpy as np

from siteanalysis.errors import InputError
from siteanalysis.ingest.crs import System
from siteanalysis.ingest.elevation import Elevation
from siteanalysis.measure.cold_water import Trace, follow
from siteanalysis.measure.drainage import SiteFlow, flow_over
from siteanalysis.measure.ground import route_water
from siteanalysis.model.grid import Array, Box, Geometry, Grid, padded
from siteanalysis.model.layers import Surroundings
from siteanalysis.model.units import FT_PER_MILE

_MOST_FINE_CELLS = 5_000_000
_MOST_COARSE_CELLS = 2_000_000
_DOWNSTREAM_MILES = 6
_GROWTH = 1.5


@dataclass(frozen=True)
class Window:
    """The DEM that was read, the flow over the site, and how far its water has been followed."""

    dem: Grid
    flow: SiteFlow
    trace: Trace | None


def read_window(
    dem: Elevation,
    regional: Elevation | None,
    frame: System,
    site: Geometry,
    view: Box,
    around: Surroundings,
    *,
    traced: bool,
) -> Window:
    """Grow a window toward the site's run-on and its way downstream, until both are inside it.

    Past a size limit, the way downstream is followed on coarser cells.
    """
    box, extent = view, dem.extent(frame)
    while True:
        grid = dem.read(frame, box)
        if grid is None:
            raise InputError(
                f"{dem.layer.path}: the DEM has no heights at or near the site, only nodata. "
                "Supply a tile that covers it."
            )
        flow = flow_over(site, route_water(grid, around.culverts))
        trace = None
        if traced:
            trace = follow(
                Trace.starting(grid.centres(flow.cells), flow.sqft), flow.routing, around
            )
        downstream = trace.xy if trace else np.empty((0, 2))
        open_ends = np.vstack([grid.centres(flow.cut_off()), downstream])
        grown = _grown(box, _open_sides(box, extent, open_ends, grid.cell_ft), extent, grid.cell_ft)
        if grown is None:
            break
        box = grown
    wider = [dem] if _open_sides(box, extent, downstream, grid.cell_ft).any() else []
    for source in filter(None, [*wider, regional]):
        if trace and trace.sqft.size:
            far = padded(view, _DOWNSTREAM_MILES * FT_PER_MILE)
            if coarse := source.read(frame, far, _MOST_COARSE_CELLS):
                trace = follow(trace, route_water(coarse, around.culverts), around)
    return Window(grid, flow, trace)


def _open_sides(box: Box, extent: Box, points: Array, cell_ft: float) -> Array:
    """Mark the sides (west, south, east, north) that a point touches and that data lies beyond."""
    outward = np.array([-1, -1, 1, 1])
    touched = ((np.tile(points, 2) - box) * outward > -3 * cell_ft).any(axis=0)
    return np.asarray(touched & ((np.array(extent) - box) * outward > cell_ft))


def _grown(box: Box, sides: Array, extent: Box, cell_ft: float) -> Box | None:
    if not sides.any():
        return None
    size = np.tile(np.subtract(box[2:], box[:2]), 2)
    for growth in (_GROWTH, _GROWTH / 2, _GROWTH / 4):
        moved = box + growth * size * sides * (-1, -1, 1, 1)
        west, south = np.maximum(moved[:2], np.minimum(extent[:2], box[:2]))
        east, north = np.minimum(moved[2:], np.maximum(extent[2:], box[2:]))
        if (east - west) * (north - south) <= _MOST_FINE_CELLS * cell_ft**2:
            return west, south, east, north
    return None
