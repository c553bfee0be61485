"""Preparing the ground: the slow step, done once before any proposal is measured."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.model.grid import Array, Box, Grid
from siteanalysis.model.layers import Line
from siteanalysis.model.study import Settings
from siteanalysis.terrain import conditioning, flow, network
from siteanalysis.terrain.channels import derive_channels
from siteanalysis.terrain.slope import slope_pct, smoothing_cells

_ROUTED_VOID_SQFT = 2000.0
_ROUTED_VOID_CELLS = 9
_CULVERT_END_SEARCH_FT = 10.0


@dataclass(frozen=True)
class Routing:
    """Where water goes. `surface` is the DEM with its small voids patched, and nothing cut."""

    surface: Grid
    directions: Array
    breaches_xy: Array

    def near_edge(self) -> Array:
        """Mark the cells within two of the edge of the data or of a void."""
        missing = np.isnan(self.surface.values)
        return np.asarray(ndimage.maximum_filter(missing, 5, mode="constant", cval=True))


@dataclass(frozen=True)
class Ground:
    """The terrain around a site."""

    dem: Grid
    slope: Grid
    smoothing_cells: int
    routing: Routing
    channels: list[Line]


def route_water(dem: Grid, culverts: list[Line]) -> Routing:
    """Route flow over a DEM, through the known culverts and through narrow embankments."""
    most_cells = max(_ROUTED_VOID_CELLS, int(_ROUTED_VOID_SQFT / dem.cell_sqft))
    surface = conditioning.patch_voids(dem.values, most_cells)
    cut = np.array(surface, np.float32, order="C")
    for culvert in culverts:
        col_row = dem.to_cells(shapely.get_coordinates(culvert.geometry))
        conditioning.cut_culvert(cut, col_row, round(_CULVERT_END_SEARCH_FT / dem.cell_ft))
    routed = flow.route(cut)
    crests = conditioning.breach(cut, routed, dem.cell_ft)
    if crests.size:
        routed = flow.route(cut)
    return Routing(dem.holding(surface), routed.directions, dem.centres(crests))


def prepare_ground(dem: Grid, routing: Routing, box: Box, settings: Settings) -> Ground:
    """Derive slope and channels within a box, from the unconditioned DEM."""
    near = dem.crop(box)
    # A void too small to hide a steep patch need not leave the slope in doubt.
    most_cells = int(np.ceil(settings.slope_min_patch_sqft / dem.cell_sqft)) - 1
    near = near.holding(conditioning.patch_voids(near.values, most_cells))
    window = smoothing_cells(dem.cell_ft, settings.slope_smoothing_ft)
    drained = network.accumulate(routing.directions)
    derived = derive_channels(
        routing.surface.values, routing.directions, drained, dem.cell_ft, dem.window(box)
    )
    return Ground(
        dem=near,
        slope=near.holding(slope_pct(near.values, dem.cell_ft, window)),
        smoothing_cells=window,
        routing=routing,
        channels=[
            Line(shapely.LineString(dem.to_feet(piece.col_row)), piece.width_ft)
            for piece in derived
        ],
    )
