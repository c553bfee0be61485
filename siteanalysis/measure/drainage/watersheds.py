"""The watersheds of given outlets: their sizes, outlines and flow paths."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.core.diagnostics import Diagnostic, warning
from siteanalysis.core.geometry import line_array, multiline, parts, stations_ft
from siteanalysis.core.grid import Geometry, Grid, padded
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.errors import InputError
from siteanalysis.measure.cells import outlines
from siteanalysis.measure.drainage.flow_paths import path_of_cells, trace_downstream
from siteanalysis.measure.drainage.watershed_labels import (
    WatershedLabels,
    delineate,
    usual_snap_ft,
)
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.schema.layers import Named
from siteanalysis.schema.measurements import Depression
from siteanalysis.schema.scene import DelineatedWatershed
from siteanalysis.terrain import network
from siteanalysis.terrain.sections import smoothed

_STRAY_CELLS = 12
# A coarse grid that finds less than this share of the fine one's watershed has missed the stream.
_SAME_STREAM = 0.9
_NEARBY_FT = 200.0
_MAP_CELLS = 1300


def describe_watersheds(labeled: WatershedLabels) -> list[DelineatedWatershed]:
    """Measure and outline each watershed.

    The area is the count of cells times a cell's area, and not that of the smoothed outline. It is
    a lower bound where it comes within two cells of a void or of the edge of the data.
    """
    routing, labels, routes = labeled.routing, labeled.labels, labeled.routes
    surface, directions = routing.surface, routing.directions
    with ThreadPoolExecutor(1) as beside:
        outlined = beside.submit(_outlined, labeled)
        distance = network.distances(directions, np.concatenate(labeled.seeds), labels > 0)
        farthest, sizes = network.farthest(distance, labels, len(routes) - 1)
    pieces = outlined.result()
    cut_off = set(labels.ravel()[routing.rim])
    watersheds = []
    for index, (outlet, seeds) in enumerate(zip(labeled.outlets, labeled.seeds, strict=True)):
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
                snapped_ft=labeled.snapped_ft[index],
                geometry=shapely.union_all([pieces.get(label) for label in mine]),
                subarea=shapely.union_all([pieces.get(label) for label in own]),
                sqft=sizes[mine].sum() * surface.cell_sqft,
                subarea_sqft=sizes[own].sum() * surface.cell_sqft,
                complete=cut_off.isdisjoint(mine),
                drains_to=labeled.outlets[below[0]].name if below else None,
                flow_path=path_of_cells(routing, longest),
                downstream=trace_downstream([routing], surface.centers(mouth)),
            )
        )
    return watersheds


def _outlined(labeled: WatershedLabels) -> dict[int, Geometry]:
    """Return the ground under each label."""
    routing, surface = labeled.routing, labeled.routing.surface
    left, top, right, bottom = map(int, labeled.window)
    part = np.s_[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    joined = network.joined_at_corners(routing.directions[part], labeled.labels[part])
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


def watershed_of(routing: FlowDirections, point: Geometry) -> DelineatedWatershed:
    """Return the watershed of the flow line nearest to a point."""
    outlet = Named("The point", point, "The point")
    labeled = delineate(routing, [outlet], usual_snap_ft(routing.surface.cell_ft))
    return describe_watersheds(labeled)[0]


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


def flow_lines(labeled: WatershedLabels) -> Geometry:
    """Return the main flow lines within the watersheds, for a map."""
    routing, surface = labeled.routing, labeled.routing.surface
    most_cells = max(routing.flow_accumulation.ravel()[cells].max() for cells in labeled.seeds)
    least_cells = max(most_cells / 250, 0.25 * SQFT_PER_ACRE / surface.cell_sqft)
    cells = np.flatnonzero(routing.flow_accumulation >= least_cells)
    cells, lines = network.main_stems(
        routing.directions, routing.flow_accumulation, cells[labeled.labels.ravel()[cells] > 0]
    )
    xy = smoothed(surface.centers(cells), lines, surface.cell_ft)
    long_enough = np.bincount(lines)[lines] > 3
    index = np.unique(lines[long_enough], return_inverse=True)[1]
    return multiline(line_array(xy[long_enough], index) if index.size else [])
