"""The site plan: lots, buildings and paving, with their dimensions, setbacks and areas."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from siteanalysis.core.geometry import parts, polygonal, segments_of
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.document import Table
from siteanalysis.render.paper.papers.project_data import areas_table
from siteanalysis.render.paper.plan import Plan
from siteanalysis.render.paper.plan_set import base_map, traffic
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.panels import notes_panels, table_panels
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import BUILDING, UNSORTED, Drawing, Package

_LEAST_BUILDING_SQFT = 20
_BEARING_IN = 1.15
# With more than this, each building has only its least setback drawn, and the rest in the table.
_FEW_BUILDINGS = 4


@dataclass(frozen=True)
class _Building:
    tag: str
    kind: str
    outline: Geometry
    setbacks: list[shapely.LineString]


def subject(base: BaseMap) -> Subject:
    """Return the sheet."""
    package, size, buildings = base.package, base.size, _buildings(base.package)
    return Subject(
        title="Site plan",
        focus=base.whole_site,
        draw=partial(_draw, base, buildings),
        panels=[
            *table_panels(areas_table(package), size),
            *notes_panels("Surfacing and traffic", traffic.notes(package), size),
            *table_panels(_building_table(buildings), size),
        ],
        notes=[scaled_note(package)],
    )


def scaled_note(package: Package) -> str:
    """Say where the dimensions and the bearings come from."""
    grid = shortened(package.drawing.crs.name, 60)
    return f"Lengths and bearings are scaled, on the grid of {grid}. This is no survey."


def bearing(start: FloatArray, end: FloatArray) -> str:
    """Write the line between two grid points as a bearing from north, to the nearest minute."""
    east, north = np.subtract(end, start)
    minutes = round(60 * ((math.degrees(math.atan2(east, north)) + 90) % 180 - 90))
    degrees, rest = divmod(abs(minutes), 60)
    side = "W" if -90 * 60 < minutes < 0 else "E"
    return f"N {degrees:02}\N{DEGREE SIGN}{rest:02}' {side}"


def _sides(areas: list[Geometry]) -> list[shapely.LineString]:
    """Return the straight sides of some areas, each once and with the area on its right."""
    simple = shapely.orient_polygons(shapely.simplify(np.array(areas, object), 0.3))
    sides, _ = segments_of(shapely.get_rings(shapely.get_parts(simple)))
    once = {tuple(sorted(map(tuple, side.reshape(2, 2).round(1)))): side for side in sides}
    lines = np.array(
        [shapely.LineString(side.reshape(2, 2)[::-1]) for side in once.values()], object
    )
    # A street's long side is dimensioned already, lot by lot.
    middles = shapely.line_interpolate_point(lines, 0.5, normalized=True)
    short, long = shapely.STRtree(lines).query(middles, "dwithin", 0.3)
    is_longer = shapely.length(lines[long]) > shapely.length(lines[short]) + 1
    return list(np.delete(lines, long[is_longer]))


def _setbacks(outline: Geometry, lot_lines: list[shapely.LineString]) -> list[shapely.LineString]:
    """Return the shortest way to the lot line on each side, the least first."""
    setbacks: dict[float, shapely.LineString] = {}
    for way in sorted(shapely.shortest_line(outline, lot_lines), key=lambda way: way.length):
        east, north = np.diff(shapely.get_coordinates(way), axis=0)[0]
        angle = math.atan2(north, east)
        if all(math.cos(angle - other) < 0.5 for other in setbacks):
            setbacks[angle] = way
    return list(setbacks.values())


def _buildings(package: Package) -> list[_Building]:
    scene, surfaces, facts = package.scene, package.works.surfaces, package.facts.site
    standing = polygonal((scene.around.buildings or shapely.Polygon()) & scene.site)
    kinds = {
        "Proposed": surfaces.get(BUILDING),
        "Proposed roof or paving": surfaces.get(UNSORTED),
        "Existing": standing,
    }
    if not standing:
        kinds["Existing roof or paving"] = package.kept_paving & scene.site
    lots = shapely.STRtree(package.lots)

    def lot_lines(outline: Geometry) -> list[shapely.LineString]:
        near = (package.lots[number] for number in lots.query(outline))
        own = [lot for lot in near if (lot & outline).area > 1] or package.lots
        return _sides(own) if facts.boundary or facts.parcel_ids else []

    outlines = [
        (kind, outline)
        for kind, areas in kinds.items()
        for outline in sorted(parts(areas or shapely.Polygon(), 2), key=_reading_order)
        if outline.area >= _LEAST_BUILDING_SQFT
    ]
    return [
        _Building(f"B{number}", kind, outline, _setbacks(outline, lot_lines(outline)))
        for number, (kind, outline) in enumerate(outlines, 1)
    ]


def _reading_order(area: Geometry) -> tuple[float, float]:
    return -round(area.centroid.y, -1), area.centroid.x


def _building_table(buildings: list[_Building]) -> Table:
    rows = []
    for each in buildings:
        corners = shapely.get_coordinates(shapely.oriented_envelope(each.outline))[:3]
        width_ft, length_ft = sorted(np.hypot(*np.diff(corners, axis=0).T))
        # Of two that go the same way, the lesser comes last and stands.
        setbacks_ft = {_way_of(way): way.length for way in reversed(each.setbacks)}
        size = f"{length_ft:,.1f}\N{MULTIPLICATION SIGN}{width_ft:,.1f}"
        rows.append([each.tag, each.kind, size, each.outline.area, *map(setbacks_ft.get, "NESW")])
    columns = [("", None), ("Kind", None), ("Size, ft", 1), ("Sq ft", 0)]
    note = "The size is overall. N, E, S and W are the setbacks from its lot's lines, in feet."
    return Table("Buildings and setbacks", [*columns, *((way, 1) for way in "NESW")], rows, note)


def _way_of(line: shapely.LineString) -> str:
    """Return the point of the compass that a line runs nearest to."""
    east, north = np.diff(shapely.get_coordinates(line), axis=0)[0]
    return "NESW"[round(math.atan2(east, north) / (math.pi / 2)) % 4]


def _dimension_sides(
    plan: Plan, areas: list[Geometry], size_pt: float, grid: Drawing | None = None
) -> None:
    """Give each side's length and, on a `grid`, its bearing where there is room."""
    for side in _sides(areas):
        shown = max(parts(plan.on_paper(side), 1), key=lambda line: line.length, default=None)
        if not shown or shown.length <= 0.33 * plan.size:
            continue
        length = f"{side.length:,.1f}'"
        if grid and shown.length > _BEARING_IN * plan.size:
            words = f"{bearing(*grid.to_drawing(shapely.get_coordinates(side)))}  {length}"
            if plan.label(plan.beside(shown, 0.1), words, size_pt):
                continue
        plan.label(plan.beside(shown, 0.1), length, size_pt)


def _dimension_setback(plan: Plan, way: shapely.LineString) -> None:
    for line in parts(plan.on_paper(way), 1):
        if line.length < 0.02:
            continue
        start, end = shapely.get_coordinates(line)
        head_in, words = min(0.07 * plan.size, line.length / 3), f"{way.length:,.1f}'"
        plan.under_labels(line, linewidth=0.4)
        for tip, other in ((start, end), (end, start)):
            plan.paper.arrow(
                tip + (other - tip) * head_in / line.length, tip, head_in, linewidth=0.4
            )
        if line.length < 0.4 * plan.size or not plan.label(plan.beside(line, 0.08), words, 6):
            plan.callout(way.centroid, words, 6)


def dimension_site(plan: Plan, package: Package, buildings: list[_Building] | None = None) -> None:
    """Give the lengths of the lot lines, and the buildings' sides and setbacks."""
    buildings = _buildings(package) if buildings is None else buildings
    if package.facts.site.boundary or package.facts.site.parcel_ids:
        _dimension_sides(plan, package.lots, 6.5, package.drawing)
    is_few = len(buildings) <= _FEW_BUILDINGS
    for each in buildings:
        if is_few:
            _dimension_sides(plan, [each.outline], 6.5)
        for way in each.setbacks[: 4 if is_few and each.kind.startswith("Proposed") else 1]:
            _dimension_setback(plan, way)


def draw_surfaces(key: Key, package: Package) -> None:
    """Draw the paving that stays and that goes, and the new by its kind."""
    key.draw("Existing impervious", package.kept_paving)
    key.draw("Existing building", package.scene.around.buildings)
    key.draw("Paving to be removed", package.works.removed)
    for kind, area in reversed(package.works.surfaces.items()):
        key.draw(kind, base_map.seamless(area), f"Proposed {kind.lower()}")


def _draw(base: BaseMap, buildings: list[_Building], key: Key) -> None:
    package, plan = base.package, key.plan
    scene, surfaces = package.scene, package.works.surfaces
    draw_surfaces(key, package)
    base_map.draw_surroundings(key, base)
    base_map.draw_ponds(key, base)
    base_map.draw_limits(key, base)
    plan.spare(scene.site)
    for each in buildings:
        is_new = each.kind.startswith("Proposed")
        seen = each.outline if is_new else (each.outline - scene.impervious or each.outline)
        if place := base_map.place_in_view(plan, seen):
            plan.callout(place, each.tag, 7, weight="bold")
    dimension_site(plan, package, buildings)
    traffic.draw(plan, package)
    base_map.label_roads_and_streams(plan, package)
    for area in (*surfaces.values(), scene.site.boundary):
        plan.spare(area, 0.9)
    base_map.spare_buildings(plan, package)
    for kind, area in surfaces.items():
        if kind != BUILDING and (place := base_map.place_in_view(plan, area)):
            plan.callout(place, f"{kind}\n{area.area:,.0f} sq ft in all", 6.5, boxed=True)
    if place := base_map.place_in_view(plan, scene.disturbed.boundary):
        sqft = package.result.measurements.disturbed_area_sqft
        words = f"Limits of disturbance\n{sqft:,.0f} sq ft"
        plan.callout(place, words, 7, boxed=True, color="#9C3A00")
    for name, outline in package.ponds.items():
        if place := base_map.place_in_view(plan, outline):
            plan.callout(place, shortened(name, 28), 6.5, style="italic")
