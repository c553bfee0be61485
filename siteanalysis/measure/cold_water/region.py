"""The flow of a whole region, on coarse cells, and its cold-water watersheds."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.geometry import multiline, polygonal
from siteanalysis.core.grid import Geometry, Grid, IntArray, box_of, sheet_over
from siteanalysis.measure.cells import outline, outlines
from siteanalysis.measure.cold_water.destinations import (
    CLOSED,
    COLD,
    NO_GROUND,
    WARM_STREAM,
    FlowDestinations,
    chained_destinations,
    waters_on,
)
from siteanalysis.measure.cold_water.stream_network import Waters
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.schema.layers import ContextLayers

_SHEET_CELLS = 2_000_000
_DRAWN_CELLS_ACROSS = 1000
# Water strays over the edge of the data from this near to it. A shorter divide is a speck.
_RIM_CELLS, _SHORTEST_DIVIDE_CELLS = 5, 20


@dataclass(frozen=True)
class Region:
    """The mapped water, and the coarse grids that carry water on, finest first.

    `heights` are those of the widest, on few enough cells to draw.
    """

    waters: Waters
    destinations: list[FlowDestinations]
    directions: list[IntArray]
    heights: Grid

    def sheet(self, fine_ft: float) -> Grid:
        """Return the destinations on one north-up grid, for the blocks to write their own over."""
        box = box_of(np.reshape([grid.codes.bounds for grid in self.destinations], (-1, 2)))
        usual_ft = math.sqrt((box[2] - box[0]) * (box[3] - box[1]) / _SHEET_CELLS)
        cell_ft = max(fine_ft, min(usual_ft, self.destinations[-1].codes.cell_ft))
        sheet = sheet_over(box, cell_ft, np.int16(NO_GROUND))
        for grid in self.destinations:
            unset = sheet.values == NO_GROUND
            np.copyto(sheet.values, grid.codes.under(sheet, NO_GROUND), where=unset)
        return sheet


def region_of(routings: list[FlowDirections], around: ContextLayers) -> Region | None:
    """Follow the water of some grids, finest first. None if there is no grid or no cold water."""
    waters = waters_on([routing.surface for routing in routings], around)
    if not (waters and routings):
        return None
    heights = routings[-1].surface.thinned(_DRAWN_CELLS_ACROSS)
    return Region(
        waters=waters,
        destinations=chained_destinations(routings, waters),
        directions=[routing.directions for routing in routings],
        heights=heights.holding(heights.values.copy()),
    )


def watersheds_on(sheet: Grid, receivers: list[Receiver]) -> list[tuple[Receiver, Geometry, bool]]:
    """Return each receiver's watershed, and whether that stops short of the edge of the data."""
    destinations = sheet.values
    rim = ndimage.maximum_filter(destinations == NO_GROUND, 5, mode="constant", cval=True)
    cut_off = set(np.unique(destinations[rim]).tolist())
    shapes = outlines(sheet.holding(np.maximum(destinations - COLD + 1, 0)))
    return [
        (receivers[label - 1], polygonal(shape), label - 1 + COLD not in cut_off)
        for label, shape in shapes.items()
    ]


def ground_on(sheet: Grid) -> Geometry:
    """Return the ground that any of the DEMs shows."""
    return outline(sheet.holding(sheet.values != NO_GROUND))


def divides_on(sheet: Grid, ground: Geometry, watersheds: list[Geometry]) -> Geometry:
    """Return the watersheds' outlines, less where they only follow the edge of the data."""
    inner = ground.buffer(-_RIM_CELLS * sheet.cell_ft, join_style="mitre")
    divides = shapely.intersection(shapely.boundary(watersheds), inner)
    lines = shapely.get_parts(shapely.line_merge(divides))
    return multiline(lines[shapely.length(lines) > _SHORTEST_DIVIDE_CELLS * sheet.cell_ft])


def surely_not_cold(*, streams_complete: bool) -> list[int]:
    """Return the destinations whose water is known to reach no cold water."""
    return [CLOSED, WARM_STREAM] if streams_complete else [CLOSED]


def other_ground_on(sheet: Grid, not_cold: list[int]) -> tuple[Geometry, Geometry]:
    """Return the ground that has one of the `not_cold` destinations, and that which is in doubt."""
    destinations = sheet.values
    is_other = (destinations != NO_GROUND) & (destinations < COLD)
    shapes = outlines(sheet.holding(np.where(np.isin(destinations, not_cold), 2, is_other)))
    nothing = shapely.Polygon()
    return polygonal(shapes.get(2, nothing)), polygonal(shapes.get(1, nothing))
