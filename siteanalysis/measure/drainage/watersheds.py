"""The watersheds of given outlets."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics, warning
from siteanalysis.core.geometry import line_array, multiline, parts, stations_ft
from siteanalysis.core.grid import Box, Geometry, Grid, IntArray, box_of, corners, has_voids, padded
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.errors import InputError
from siteanalysis.measure.cells import outlines, touched
from siteanalysis.measure.drainage.flow_paths import path_of_cells, trace_downstream
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.ground.windows import grown, open_sides
from siteanalysis.schema.layers import Named
from siteanalysis.schema.measurements import Depression
from siteanalysis.schema.scene import DelineatedWatershed
from siteanalysis.terrain import network
from siteanalysis.terrain.sections import smoothed
from siteanalysis.terrain.snapping import snap

_STRAY_CELLS = 12
_SNAP_FT, _SNAP_CELLS = 30.0, 1.5
# A coarse grid that finds less than this share of the fine one's watershed has missed the stream.
_SAME_STREAM = 0.9
# A grid that is turned from north needs more cells than its box holds.
_TURNED_SHARE = 0.85
_NEARBY_FT = 200.0
_MAP_CELLS = 1300


@dataclass(frozen=True)
class Delineation:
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


def delineate(routing: FlowDirections, outlets: list[Named], snap_ft: float) -> Delineation:
    """Place the outlets on the grid, and find the ground above each."""
    placed = [_place(routing, outlet, snap_ft) for outlet in outlets]
    seeds = [cells for cells, _, _ in placed]
    cells, passed = _outlets_passed(routing.directions, seeds)
    numbers = {route: number for number, route in enumerate(dict.fromkeys([(), *passed]))}
    labels = network.label_upstream(
        routing.directions, cells, np.array([numbers[route] for route in passed])
    )
    return Delineation(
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


def describe_watersheds(delineation: Delineation) -> list[DelineatedWatershed]:
    """Measure and outline each watershed.

    The area is the count of cells times a cell's area, and not that of the smoothed outline. It is
    a lower bound where it comes within two cells of a void or of the edge of the data.
    """
    routing, labels, routes = delineation.routing, delineation.labels, delineation.routes
    surface, directions = routing.surface, routing.directions
    with ThreadPoolExecutor(1) as beside:
        outlined = beside.submit(_outlined, delineation)
        distance = network.distances(directions, np.concatenate(delineation.seeds), labels > 0)
        farthest, sizes = network.farthest(distance, labels, len(routes) - 1)
    pieces = outlined.result()
    cut_off = set(labels.ravel()[routing.rim])
    watersheds = []
    for index, (outlet, seeds) in enumerate(
        zip(delineation.outlets, delineation.seeds, strict=True)
    ):
        mine = [label for label, route in enumerate(routes) if index in route]
        own = [label for label in mine if routes[label][0] == index]
        ends, mouth = set(seeds.tolist()), seeds[routing.flow_accumulation.ravel()[seeds].argmax()]
        longest = max(
            (network.path(directions, farthest[label], ends) for label in mine),
            key=lambda way: stations_ft(surface.centers(way))[-1],
        )
        route = routes[labels.ravel()[mouth]]
        below = route[route.index(index) + 1 :]
        watersheds.append(
            DelineatedWatershed(
                name=outlet.name,
                point=shapely.Point(surface.centers(mouth)),
                snapped_ft=delineation.snapped_ft[index],
                geometry=shapely.union_all([pieces.get(label) for label in mine]),
                subarea=shapely.union_all([pieces.get(label) for label in own]),
                sqft=sizes[mine].sum() * surface.cell_sqft,
                subarea_sqft=sizes[own].sum() * surface.cell_sqft,
                complete=cut_off.isdisjoint(mine),
                drains_to=delineation.outlets[below[0]].name if below else None,
                flow_path=path_of_cells(routing, longest),
                downstream=trace_downstream([routing], surface.centers(mouth)),
            )
        )
    return watersheds


def _outlined(delineation: Delineation) -> dict[int, Geometry]:
    """Return the ground under each label."""
    routing, surface = delineation.routing, delineation.routing.surface
    left, top, right, bottom = map(int, delineation.window)
    part = np.s_[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    joined = network.joined_at_corners(routing.directions[part], delineation.labels[part])
    origin = surface.to_feet(np.array([part[1].start, part[0].start]))
    shapes = outlines(Grid(joined, origin, surface.axes))
    return _without_strays(shapes, _STRAY_CELLS * surface.cell_sqft)


def about_watersheds(watersheds: list[DelineatedWatershed]) -> Iterator[Diagnostic]:
    """Tell the outlets that have no ground of their own, and the watersheds that are cut off."""
    for watershed in watersheds:
        if not watershed.subarea_sqft:
            yield warning(
                "outlets_share_a_cell", f"{watershed.name} is on the same cell as another outlet."
            )
        if not watershed.complete:
            yield warning(
                "watershed_incomplete",
                f"{watershed.name} is incomplete: it reaches the edge of the data or a void, so "
                f"its {watershed.sqft / SQFT_PER_ACRE:,.2f} acres is a lower bound.",
            )


def about_voids(delineation: Delineation, dem: Grid) -> Iterator[Diagnostic]:
    """Tell the voids of the unpatched DEM that are in a watershed."""
    if has_voids(dem.values) and (
        count := np.count_nonzero(delineation.labels[np.isnan(dem.values)])
    ):
        yield warning(
            "voids_interpolated",
            f"{count:,} void cell(s) in the watersheds were interpolated across.",
        )


def next_window(
    delineation: Delineation, box: Box, extent: Box, cell_ft: float, most_cells: int
) -> tuple[Box | None, bool]:
    """Return any larger box to try within the data's `extent`, and whether this one cuts."""
    if shapely.box(*box).covers(shapely.box(*extent)):
        return None, False
    routing, surface = delineation.routing, delineation.routing.surface
    ends = surface.centers(routing.open_ends(delineation.labels > 0))
    cut = open_sides(box, extent, ends, cell_ft)
    # A flat that the window cuts seems to have a divide halfway, so leave as much room again.
    west, south, east, north = inside = box_of(surface.to_feet(corners(delineation.window)))
    room = corners(padded(inside, max(east - west, north - south)))
    sides = cut | open_sides(box, extent, room, cell_ft)
    most_sqft = _TURNED_SHARE * most_cells * cell_ft**2
    larger = grown(box, sides, extent, most_sqft) or grown(box, cut, extent, most_sqft)
    return larger, bool(cut.any())


def watershed_of(routing: FlowDirections, point: Geometry) -> DelineatedWatershed:
    """Return the watershed of the flow line nearest to a point."""
    outlet = Named("The point", point, "The point")
    delineation = delineate(routing, [outlet], usual_snap_ft(routing.surface.cell_ft))
    return describe_watersheds(delineation)[0]


def completed_on(watershed: DelineatedWatershed, coarser: FlowDirections) -> DelineatedWatershed:
    """Return a watershed that was cut off, as a wider grid shows it if that finds its stream."""
    if watershed.complete:
        return watershed
    try:
        wider = watershed_of(coarser, watershed.point)
    except InputError:
        return watershed
    least_sqft = watershed.sqft * (_SAME_STREAM if wider.complete else 1)
    return replace(wider, point=watershed.point) if wider.sqft >= least_sqft else watershed


def depressions_around(
    watersheds: list[DelineatedWatershed], routing: FlowDirections
) -> list[Depression]:
    """Return those in or near the watersheds. What might join one matters as much."""
    hulls = shapely.union_all([watershed.geometry.convex_hull for watershed in watersheds])
    lowest_xy = routing.surface.centers(routing.depression_table["lowest"])
    return routing.depressions(shapely.contains_xy(hulls.buffer(_NEARBY_FT), lowest_xy))


def ground_around(watersheds: list[DelineatedWatershed], surface: Grid) -> Grid:
    """Return the heights for a map of some watersheds."""
    shapes = shapely.GeometryCollection([watershed.geometry for watershed in watersheds])
    west, south, east, north = shapes.bounds
    margin_ft = max(0.4 * max(east - west, north - south), 300)
    return surface.crop(padded(shapes.bounds, margin_ft)).thinned(_MAP_CELLS)


def _without_strays(shapes: dict[int, Geometry], most_sqft: float) -> dict[int, Geometry]:
    """Give the specks that a grid leaves at a divide to the area around them."""
    kept, strays = {}, []
    for number, shape in shapes.items():
        main, *others = sorted(parts(shape, 2), key=lambda part: -part.area)
        kept[number] = shapely.union_all([main, *(p for p in others if p.area > most_sqft)])
        strays += [part for part in others if part.area <= most_sqft]
    whole = shapely.union_all([*kept.values(), *strays])
    holes = [shapely.Polygon(ring) for part in parts(whole, 2) for ring in part.interiors]
    for speck in strays + [hole for hole in holes if hole.area <= most_sqft]:
        shared = {
            n: (speck.boundary & area).length for n, area in kept.items() if area.intersects(speck)
        }
        if any(shared.values()):
            kept[max(shared, key=shared.__getitem__)] |= speck
    return kept


def flow_lines(delineation: Delineation) -> Geometry:
    """Return the main flow lines within the watersheds, for a map."""
    routing, surface = delineation.routing, delineation.routing.surface
    most_cells = max(routing.flow_accumulation.ravel()[cells].max() for cells in delineation.seeds)
    least_cells = max(most_cells / 250, 0.25 * SQFT_PER_ACRE / surface.cell_sqft)
    cells = np.flatnonzero(routing.flow_accumulation >= least_cells)
    cells, lines = network.main_stems(
        routing.directions, routing.flow_accumulation, cells[delineation.labels.ravel()[cells] > 0]
    )
    xy = smoothed(surface.centers(cells), lines, surface.cell_ft)
    long_enough = np.bincount(lines)[lines] > 3
    index = np.unique(lines[long_enough], return_inverse=True)[1]
    return multiline(line_array(xy[long_enough], index) if index.size else [])
