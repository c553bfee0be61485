"""Placing given outlets on a grid, and labeling the cells above each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics, warning
from siteanalysis.core.grid import Box, Grid, IntArray, box_of, corners, has_voids, padded
from siteanalysis.errors import InputError
from siteanalysis.measure.cells import touched
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.ground.windows import grown, open_sides
from siteanalysis.schema.layers import Named
from siteanalysis.terrain import network
from siteanalysis.terrain.snapping import snap

_SNAP_FT, _SNAP_CELLS = 30.0, 1.5
# A grid that is turned from north needs more cells than its box holds.
_TURNED_SHARE = 0.85


@dataclass(frozen=True)
class WatershedLabels:
    """Each outlet's cells and how far it moved, and the ground above them in pieces.

    The water of the cells with label n passes the outlets ``routes[n]``, in that order. So a
    line across two valleys has two pieces, and each counts toward the outlets below it.
    """

    routing: FlowDirections
    outlets: list[Named]
    seeds: list[IntArray]
    snapped_ft: list[float]
    labels: IntArray
    routes: list[tuple[int, ...]]
    diagnostics: list[Diagnostic]

    @cached_property
    def window(self) -> Box:
        """The box, in columns and rows, that holds every watershed."""
        cols, rows = (np.flatnonzero(self.labels.max(axis=axis)) for axis in (0, 1))
        return cols[0], rows[0], cols[-1] + 1, rows[-1] + 1


def usual_snap_ft(cell_ft: float) -> float:
    """Return how far a point may move to a flow line, unless the user says."""
    return round(max(_SNAP_FT, _SNAP_CELLS * cell_ft), 1)


def delineate(routing: FlowDirections, outlets: list[Named], snap_ft: float) -> WatershedLabels:
    """Place the outlets on the grid, and find the ground above each."""
    placed = [_place(routing, outlet, snap_ft) for outlet in outlets]
    seeds = [cells for cells, _, _ in placed]
    cells, passed = _outlets_passed(routing.directions, seeds)
    numbers = {route: number for number, route in enumerate(dict.fromkeys([(), *passed]))}
    labels = network.label_upstream(
        routing.directions, cells, np.array([numbers[route] for route in passed])
    )
    return WatershedLabels(
        routing=routing,
        outlets=outlets,
        seeds=seeds,
        snapped_ft=[moved_ft for _, moved_ft, _ in placed],
        labels=labels.astype(np.min_scalar_type(len(numbers))),
        routes=list(numbers),
        diagnostics=[each for _, _, told in placed for each in told],
    )


def _outlets_passed(
    directions: IntArray, seeds: list[IntArray]
) -> tuple[IntArray, list[tuple[int, ...]]]:
    """Return every outlet cell, and the outlets that water passes from there on."""
    owners: dict[int, list[int]] = {}
    # Of two outlets on one cell, the one with fewer cells is taken to be upstream.
    for index in sorted(range(len(seeds)), key=lambda index: seeds[index].size):
        for cell in seeds[index].tolist():
            owners.setdefault(cell, []).append(index)
    cells, marked = np.array(list(owners)), np.zeros(directions.size, bool)
    marked[cells] = True
    reached = network.first_marked(directions, marked, network.receivers(directions, cells))
    onward = dict(zip(owners, reached.tolist(), strict=True))
    routes: dict[int, tuple[int, ...]] = {}
    for start in owners:
        trail, cell = {}, start
        while cell in owners and cell not in routes and cell not in trail:
            trail[cell], cell = owners[cell], onward[cell]
        route = routes.get(cell, ())
        for cell in reversed(trail):
            routes[cell] = route = tuple(dict.fromkeys([*trail[cell], *route]))
    return cells, [routes[cell] for cell in owners]


def _place(
    routing: FlowDirections, outlet: Named, snap_ft: float
) -> tuple[IntArray, float, Diagnostics]:
    """Return an outlet's cells, how far it was moved to them, and any warning about that."""
    surface, moved_ft, told = routing.surface, 0.0, Diagnostics()
    if outlet.geometry.geom_type != "Point":
        cells = touched(surface, outlet.geometry)
    elif (cells := surface.cells_at(xy := shapely.get_coordinates(outlet.geometry)))[0] >= 0:
        snapped = snap(
            surface.values,
            routing.directions,
            routing.flow_accumulation,
            cell_ft=surface.cell_ft,
            col_row=surface.to_cells(xy)[0],
            reach_ft=snap_ft,
        )
        if snapped.cell != cells[0]:
            cells = np.array([snapped.cell])
            moved_ft = float(np.hypot(*(surface.centers(cells) - xy)[0]))
        if not snapped.on_flow_line:
            told.warn(
                "no_flow_line_near",
                f"{outlet.name} has no flow line within {snap_ft:g} ft, so its watershed is a thin "
                "strip. Move it, snap farther, or draw it as a line across the slope.",
            )
        if snapped.larger_acres:
            told.warn(
                "larger_flow_line_near",
                f"{outlet.name} is on the nearest flow line. A far larger one, of "
                f"{snapped.larger_acres:,.1f} acres, is also within {snap_ft:g} ft.",
            )
    cells = cells[(cells >= 0) & np.isfinite(surface.values.ravel()[cells])]
    if not cells.size:
        raise InputError(
            f"{outlet.source} ({outlet.name}) is outside the DEM or on nodata. "
            "Move it, or supply a DEM that covers it."
        )
    return cells, moved_ft, told


def about_voids(labeled: WatershedLabels, dem: Grid) -> Iterator[Diagnostic]:
    """Tell the voids of the unpatched DEM that are in a watershed."""
    if has_voids(dem.values) and (count := np.count_nonzero(labeled.labels[np.isnan(dem.values)])):
        yield warning(
            "voids_interpolated",
            f"{count:,} void cell(s) in the watersheds were interpolated across.",
        )


def next_window(
    labeled: WatershedLabels, box: Box, extent: Box, cell_ft: float, most_cells: int
) -> tuple[Box | None, bool]:
    """Return any larger box to try within the data's `extent`, and whether this one cuts."""
    if shapely.box(*box).covers(shapely.box(*extent)):
        return None, False
    routing, surface = labeled.routing, labeled.routing.surface
    ends = surface.centers(routing.open_ends(labeled.labels > 0))
    cut = open_sides(box, extent, ends, cell_ft)
    # A flat that the window cuts seems to have a divide halfway, so leave as much room again.
    west, south, east, north = inside = box_of(surface.to_feet(corners(labeled.window)))
    room = corners(padded(inside, max(east - west, north - south)))
    sides = cut | open_sides(box, extent, room, cell_ft)
    most_sqft = _TURNED_SHARE * most_cells * cell_ft**2
    larger = grown(box, sides, extent, most_sqft) or grown(box, cut, extent, most_sqft)
    return larger, bool(cut.any())
