"""The three map sheets: existing drainage, proposed drainage, and site constraints."""

import math

import numpy as np
import shapely

from siteanalysis.core.geometry import middle, parts, polygonal, segments_of
from siteanalysis.core.grid import FloatArray, Geometry, Grid, padded
from siteanalysis.render import relief
from siteanalysis.render.paper.plan import Plan
from siteanalysis.render.paper.symbols import Key
from siteanalysis.render.paper.title_block import TITLES, draw_title_block, new_sheet
from siteanalysis.render.paper.typesetting import pdf_of
from siteanalysis.render.subcatchments import ShownArea, run_on_areas, site_areas
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import Condition
from siteanalysis.schema.scene import Scene
from siteanalysis.schema.structures import Reach

# How far along a line a label is tried.
_SHARES = (0.5, 0.35, 0.65, 0.2, 0.8)
_ARROW = {"edgecolor": "#004C8C", "linewidth": 0.8}


def sheets_pdf(package: Package) -> bytes:
    """Return the sheets, which share one scale and one view."""
    papers = [draw_sheet(package, number).paper for number in range(len(TITLES))]
    return pdf_of(papers, package.result.name, package.day)


def draw_sheet(package: Package, number: int) -> Plan:
    """Draw the sheet with this number, from 0."""
    scene = package.scene
    paper, box, size = new_sheet(package.sheet)
    key = Key(Plan(paper, box, scene.site | scene.disturbed, size))
    key.plan.spare(scene.site)
    conditions: tuple[Condition, ...] = ("pre", "post")
    notes = (
        _drainage(key, package, conditions[number]) if number < 2 else _constraints(key, package)
    )
    draw_title_block(key, package, number, notes, box)
    return key.plan


def draw_context(key: Key, scene: Scene, *, proposed: bool) -> None:
    """Draw the lots, roads, paving and water that every sheet has."""
    around = scene.around
    key.draw("Existing impervious", scene.existing_impervious)
    if proposed:
        key.draw("Proposed impervious", scene.impervious)
    lines = shapely.union_all(
        [a.boundary for lot in around.parcels for a in parts(lot.geometry, 2)]
    )
    key.draw("Other lot line", lines - scene.site.boundary.buffer(0.5))
    key.draw("Road centerline", around.roads)
    key.draw("Channel found in the DEM", [line.geometry for line in scene.channels])
    key.draw("Mapped stream", [line.geometry for line in around.streams or []])
    key.draw("Cold water", around.cold_water)
    drains = scene.drains if proposed else around.drains
    key.draw("Culvert or storm sewer", [line.geometry for line in drains.culverts + drains.sewers])


def _contours(
    key: Key, grid: Grid, name: str, within: Geometry | None = None, interval_ft: int | None = None
) -> tuple[int, dict[int, Geometry]]:
    near = grid.crop(padded(key.plan.view.bounds, 30))
    interval_ft, lines = relief.contours(near, interval_ft, finest_ft=key.plan.scale_ft / 60)
    lines = {height: line if within is None else line & within for height, line in lines.items()}
    for is_index in (False, True):
        own = [
            line for height, line in lines.items() if (height % (5 * interval_ft) == 0) == is_index
        ]
        heavier = {"linewidth": 1.1 if within else 0.75} if is_index else {}
        key.draw(name, own, f"{name}, {interval_ft} ft", **heavier)
    return interval_ft, lines


def _label_contours(plan: Plan, interval_ft: int, lines: dict[int, Geometry], color: str) -> None:
    """Label the heavy lines first, and the others too where there are few."""
    for height in sorted(lines, key=lambda height: height % (5 * interval_ft) > 0):
        if height % (5 * interval_ft) and sum(map(bool, lines.values())) > 16:
            continue
        for line in parts(plan.on_paper(lines[height]), 1):
            count = int(line.length / (6 * plan.size)) + (line.length > 0.8 * plan.size)
            for part in range(count):
                shares = [(part + share) / count for share in _SHARES]
                plan.label(plan.along(line, shares), str(height), 6, color=color)


def _open_ground(plan: Plan, area: Geometry, built: list[Geometry | None]) -> Geometry:
    """Return a place for an area's label, clear of what is built if there is room."""
    half_label_ft = 0.45 * plan.size * plan.scale_ft
    clear = (area - shapely.union_all(built)).buffer(-half_label_ft)
    return middle(clear or area)


def _drainage(key: Key, package: Package, condition: Condition) -> list[str]:
    scene, plan, is_post = package.scene, key.plan, condition == "post"
    drainage, runoff = scene.drainage, package.result.runoff
    catchments, run_on = (each(drainage, runoff, condition) for each in (site_areas, run_on_areas))
    reaches = [each for each in drainage.structures if is_post and isinstance(each.node, Reach)]
    key.draw("Off-site run-on", [area.geometry for area in run_on])
    draw_context(key, scene, proposed=is_post)
    graded = package.graded if is_post else None
    interval_ft, existing = _contours(key, scene.dem, "Existing contour" if graded else "Contour")
    proposed = (
        _contours(key, graded, "Proposed contour", scene.disturbed, interval_ft)[1]
        if graded
        else {}
    )
    if is_post:
        key.draw("Limits of disturbance", scene.disturbed)
        key.draw("Pond", [*package.ponds.values()])
        key.draw("Culvert or storm sewer", [s.geometry for s in reaches if s.node.kind != "ditch"])
        key.draw("Ditch", [s.geometry for s in reaches if s.node.kind == "ditch"])
    key.draw("Site boundary", scene.site.boundary)
    # Two neighbors' edges, drawn over each other, would fill in each other's dashes.
    edges = shapely.union_all([area.geometry.boundary for area in catchments], grid_size=0.01)
    key.draw("Drainage divide", shapely.line_merge(edges - scene.site.boundary.buffer(0.1)))
    paths = [reach for area in catchments for reach in area.paths]
    key.draw("Tc path", [reach.geometry for area in catchments + run_on for reach in area.paths])
    spots = [shapely.Point(plan.at(shapely.get_coordinates(o.point)[0])) for o in drainage.outlets]
    for spot in spots:
        plan.paper.draw(
            spot.buffer(0.07 * plan.size), facecolor="black", edgecolor="white", linewidth=1
        )
        plan.claim(spot.buffer(0.09 * plan.size), always=True)
    for outlet in drainage.outlets:
        plan.callout(outlet.point, outlet.name[:28], 7.5, weight="bold")
    built = [
        scene.existing_impervious,
        *([scene.impervious, *package.ponds.values()] if is_post else []),
    ]
    for area in sorted(catchments, key=lambda area: -area.acres):
        plan.callout(_open_ground(plan, area.geometry, built), _label(area), 7, boxed=True)
    for area in run_on:
        if (in_view := polygonal(area.geometry & plan.view)).area:
            plan.callout(middle(in_view), _label(area), 6.5, boxed=True, style="italic")
    for each in reaches:
        place = shapely.line_interpolate_point(parts(each.geometry, 1)[0], 0.5, normalized=True)
        plan.callout(place, each.name[:28], 6.5, style="italic")
    for name, outline in package.ponds.items() if is_post else ():
        plan.callout(middle(outline), name[:28], 7, style="italic")
    for reach in paths:
        for line in (line for line in parts(plan.on_paper(reach.geometry), 1) if line.length > 0.5):
            spots_beside = _beside(plan, line, 0.11 * plan.size)
            plan.label(
                spots_beside, f"{reach.kind} {reach.geometry.length:,.0f}'", 6, color="#9C3A00"
            )
    _label_contours(plan, interval_ft, proposed, "black")
    _label_contours(plan, interval_ft, existing, "0.35")
    for x, y, *way in package.arrows[condition]:
        at, half = plan.at(np.array([x, y])), np.array(way) @ plan.turn * 0.12 * plan.size
        shaft = shapely.LineString([at - half, at + half]).buffer(0.06 * plan.size)
        if not shapely.intersects(shaft, plan.labels).any():
            plan.labels.append(shaft)
            plan.paper.arrow(at - half, at + half, 0.085 * plan.size, **_ARROW)
    notes = ["Arrows show the way that water flows. A dot is an outlet."]
    if not catchments:
        notes = ["No drainage area could be found: the DEM does not cover the site."]
    elif not package.result.runoff.outlets:
        notes.append("CN and Tc are missing. See the report's open questions.")
    if is_post and not graded:
        notes.append("No proposed surface was given, so the contours are the existing ones.")
    placed = {each.name for each in drainage.structures}
    routed = [pond.name for pond in runoff.ponds] + [reach.name for reach in runoff.reaches]
    if is_post and (unplaced := [name for name in routed if name not in placed]):
        notes.append(f"Modeled but not located: {', '.join(unplaced)}.")
    return notes


def _label(area: ShownArea) -> str:
    return "\n".join(line[:44] for line in area.lines())


def _beside(
    plan: Plan, line: shapely.LineString, offset_in: float
) -> list[tuple[FloatArray, float]]:
    return [
        (
            at
            + side
            * offset_in
            * np.array([-math.sin(math.radians(deg)), math.cos(math.radians(deg))]),
            deg,
        )
        for at, deg in plan.along(line, _SHARES)
        for side in (1, -1)
    ]


def _constraints(key: Key, package: Package) -> list[str]:
    scene, plan, around = package.scene, key.plan, package.scene.around
    key.draw("Floodplain", around.floodplain)
    key.draw("Woodland", package.woodland)
    key.draw("Wetland", around.wetlands)
    draw_context(key, scene, proposed=True)
    key.draw("Steep slope", package.steep, f"Slope over {scene.steep_pct:g}%")
    interval_ft, contours = _contours(key, scene.dem, "Contour")
    edges = shapely.union_all([unit.geometry.boundary for unit in around.soils or []])
    key.draw("Soil boundary", shapely.line_merge(edges) if edges else None)
    key.draw("Limits of disturbance", scene.disturbed)
    if package.lots[1:]:
        key.draw("Lot line", [lot.boundary for lot in package.lots])
    key.draw("Site boundary", scene.site.boundary)
    lots = shapely.orient_polygons(shapely.simplify(package.lots, 0.3))
    sides, _ = segments_of(shapely.get_rings(shapely.get_parts(lots)))
    for side in {tuple(sorted(map(tuple, s.reshape(2, 2).round(1)))): s for s in sides}.values():
        line, length_ft = (
            shapely.LineString(plan.at(side.reshape(2, 2))[::-1]),
            math.dist(side[:2], side[2:]),
        )
        if line.length > 0.3 * plan.size:
            plan.label(_beside(plan, line, 0.12 * plan.size), f"{length_ft:,.1f}'", 7)
    measured = package.result.measurements
    lines = [f"Disturbed {measured.disturbed_area_sqft:,.0f} sq ft"]
    lines += [
        f"New impervious {sqft:,.0f} sq ft" for sqft in [measured.new_impervious_sqft] if sqft
    ]
    plan.spare(scene.disturbed, 2)
    plan.callout(middle(scene.disturbed), "\n".join(lines), 7.5, boxed=True)
    for unit in scene.soils:
        group = "no group" if unit.group == UNKNOWN else f"group {unit.group}"
        free = unit.geometry - scene.disturbed
        place = middle(free if free.area > unit.geometry.area / 4 else unit.geometry)
        words = f"Soil {unit.symbol or unit.key}"[:20].strip() + f"\n{group}"
        plan.callout(place, words, 7, style="italic", color="#1E5B2E")
    _label_contours(plan, interval_ft, contours, "0.35")
    notes = ["Dimensions are scaled from the data. This is not a survey."]
    if package.missing:
        notes.append(f"Not given, so not shown: {', '.join(package.missing)}.")
    return notes
