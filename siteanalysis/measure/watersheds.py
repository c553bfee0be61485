"""The watersheds of given outlets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.errors import InputError
from siteanalysis.measure.cells import outlines, touched
from siteanalysis.measure.flow_paths import path_of_cells, trace_downstream
from siteanalysis.measure.routing import Routing
from siteanalysis.model.geometry import parts
from siteanalysis.model.grid import Array, Box, Geometry, Grid
from siteanalysis.model.layers import Named
from siteanalysis.model.notes import Notes
from siteanalysis.model.scene import Basin
from siteanalysis.model.units import SQFT_PER_ACRE
from siteanalysis.terrain import network
from siteanalysis.terrain.channels import smoothed
from siteanalysis.terrain.snapping import snap

_STRAY_CELLS = 12


@dataclass(frozen=True)
class Delineation:
    """Each outlet's cells and how far it moved, and each cell's first outlet, counted from 1."""

    routing: Routing
    outlets: list[Named]
    seeds: list[Array]
    snapped_ft: list[float]
    labels: Array

    @cached_property
    def window(self) -> Box:
        """The box, in columns and rows, that holds every watershed."""
        cols, rows = (np.flatnonzero(self.labels.max(axis=axis)) for axis in (0, 1))
        return cols[0], rows[0], cols[-1] + 1, rows[-1] + 1


def delineate(routing: Routing, outlets: list[Named], snap_ft: float, notes: Notes) -> Delineation:
    """Place the outlets on the grid, and find the ground above each."""
    placed = [_place(routing, outlet, snap_ft, notes) for outlet in outlets]
    seeds = [cells for cells, _ in placed]
    numbers = np.repeat(np.arange(1, len(seeds) + 1), [cells.size for cells in seeds])
    # Of two outlets on one cell, the one with fewer cells is taken to be upstream.
    order = np.argsort([-seeds[number - 1].size for number in numbers], kind="stable")
    labels = network.label_upstream(
        routing.directions, np.concatenate(seeds)[order], numbers[order]
    )
    return Delineation(routing, outlets, seeds, [moved for _, moved in placed], labels)


def _place(routing: Routing, outlet: Named, snap_ft: float, notes: Notes) -> tuple[Array, float]:
    surface, moved_ft = routing.surface, 0.0
    if outlet.geometry.geom_type != "Point":
        cells = touched(surface, outlet.geometry)
    elif (cells := surface.cells_at(xy := shapely.get_coordinates(outlet.geometry)))[0] >= 0:
        found = snap(
            surface.values,
            routing.directions,
            routing.drained,
            surface.cell_ft,
            surface.to_cells(xy)[0],
            snap_ft,
        )
        if found.cell != cells[0]:
            cells = np.array([found.cell])
            moved_ft = float(np.hypot(*(surface.centres(cells) - xy)[0]))
        if not found.on_flow_line:
            notes.warn(
                f"{outlet.name} has no flow line within {snap_ft:g} ft, so its watershed is a thin "
                "strip. Move it, snap farther, or draw it as a line across the slope."
            )
        if found.larger_acres:
            notes.warn(
                f"{outlet.name} is on the nearest flow line. A far larger one, of "
                f"{found.larger_acres:,.1f} acres, is also within {snap_ft:g} ft."
            )
    cells = cells[(cells >= 0) & np.isfinite(surface.values.ravel()[cells])]
    if not cells.size:
        raise InputError(
            f"{outlet.source} ({outlet.name}) is outside the DEM or on nodata. "
            "Move it, or supply a DEM that covers it."
        )
    return cells, moved_ft


def describe_basins(found: Delineation, notes: Notes) -> list[Basin]:
    """Measure and outline each watershed."""
    routing, labels, count = found.routing, found.labels, len(found.outlets)
    surface, directions = routing.surface, routing.directions
    mouths = [int(cells[routing.drained.ravel()[cells].argmax()]) for cells in found.seeds]
    below = _next_outlets(found, mouths)
    distance = network.distances(directions, np.concatenate(found.seeds), labels > 0)
    farthest, sizes = network.farthest(distance, labels, count)
    left, top, right, bottom = map(int, found.window)
    part = np.s_[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    joined = network.joined_at_corners(directions[part], labels[part])
    origin = surface.to_feet(np.array([part[1].start, part[0].start]))
    shapes = outlines(Grid(joined, origin, surface.axes))
    subareas = _without_strays(shapes, _STRAY_CELLS * surface.cell_sqft)
    cut_off = set(labels.ravel()[routing.rim])
    basins = []
    for number, outlet in enumerate(found.outlets, 1):
        mine = [other for other in range(1, count + 1) if number in _chain(other, below)]
        ends = set(found.seeds[number - 1].tolist())
        ways = [network.path(directions, farthest[other], ends) for other in mine if sizes[other]]
        longest = max(
            (way for way in ways if way[-1] in ends),
            key=lambda way: shapely.LineString(surface.centres(np.append(way[0], way))).length,
            default=np.array([mouths[number - 1]]),
        )
        mouth_xy = surface.centres(np.array(mouths[number - 1]))
        basins.append(
            Basin(
                name=outlet.name,
                point=shapely.Point(mouth_xy),
                snapped_ft=found.snapped_ft[number - 1],
                geometry=shapely.union_all([subareas.get(other) for other in mine]),
                subarea=subareas.get(number, shapely.Polygon()),
                sqft=sizes[mine].sum() * surface.cell_sqft,
                subarea_sqft=sizes[number] * surface.cell_sqft,
                complete=cut_off.isdisjoint(mine),
                drains_to=found.outlets[below[number] - 1].name if below[number] else None,
                flow_path=path_of_cells(routing, longest),
                downstream=trace_downstream([routing], mouth_xy),
            )
        )
        if not sizes[number]:
            notes.warn(f"{outlet.name} is on the same cell as another outlet.")
        if not basins[-1].complete:
            notes.warn(
                f"{outlet.name} is incomplete: it reaches the edge of the data or a void, so its "
                f"{basins[-1].sqft / SQFT_PER_ACRE:,.2f} acres is a lower bound."
            )
    return basins


def _next_outlets(found: Delineation, mouths: list[int]) -> list[int]:
    """Return the outlet that each one's main flow reaches next, or 0. The list starts at 1."""
    labels, below = found.labels.ravel(), [0]
    for number, mouth in enumerate(mouths, 1):
        sharing = [n for n, other in enumerate(mouths, 1) if other == mouth]
        sharing.sort(key=lambda n: (n != labels[mouth], n))
        onward = labels[network.path(found.routing.directions, mouth)]
        later = [
            *sharing[sharing.index(number) + 1 :],
            *onward[~np.isin(onward, [*sharing, labels[mouth]])],
            0,
        ]
        below.append(int(later[0]))
    return below


def _chain(number: int, below: list[int]) -> list[int]:
    chain = [number]
    while below[chain[-1]] and below[chain[-1]] not in chain:
        chain.append(below[chain[-1]])
    return chain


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


def flow_lines(found: Delineation) -> Geometry:
    """Return the main flow lines within the watersheds, for a map."""
    routing, surface = found.routing, found.routing.surface
    most_cells = max(routing.drained.ravel()[cells].max() for cells in found.seeds)
    least_cells = max(most_cells / 250, 0.25 * SQFT_PER_ACRE / surface.cell_sqft)
    cells = np.flatnonzero(routing.drained >= least_cells)
    cells, lines = network.main_stems(
        routing.directions, routing.drained, cells[found.labels.ravel()[cells] > 0]
    )
    xy = smoothed(surface.centres(cells), lines, surface.cell_ft)
    long_enough = np.bincount(lines)[lines] > 3
    index = np.unique(lines[long_enough], return_inverse=True)[1]
    return shapely.MultiLineString(
        list(shapely.linestrings(xy[long_enough], indices=index)) if index.size else []
    )
