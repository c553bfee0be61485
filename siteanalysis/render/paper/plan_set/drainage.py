"""The drainage areas before and after the work, with an inset of the ground off the site."""

from functools import partial

import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.area_tags import Tagged, tagged_areas
from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.document import Table
from siteanalysis.render.paper.plan import SCALES_FT, Plan, fitted_view
from siteanalysis.render.paper.plan_set import base_map
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.panels import (
    HEADING_IN,
    MARGIN_IN,
    Panel,
    new_panel,
    table_panels,
)
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import Condition

TITLES = {"pre": "Existing drainage areas", "post": "Developed drainage areas"}
_INSET_IN = 3.9
_INSET_SCALES_FT = sorted([*SCALES_FT, 800, 1500])
# With more areas than this, the plan has only their tags, and the table their figures.
_FEW_AREAS = 8
# A developed area that is smaller on the paper has only its tag too, or its label hides the works.
_ROOMY_SQIN = 1.0


def area_table(title: str, areas: Tagged) -> Table:
    """Return each area's size, curve number, time and greatest peak."""
    rows, years = [], ""
    for tag, area in areas.items():
        acres = f"{area.acres:,.2f}" if area.is_complete else f"over {area.acres:,.2f}"
        storms = [share.storms[-1] for share in area.routed]
        years = f"{storms[0].years}-yr " if storms else years
        peak_cfs = sum(storm.peak_cfs for storm in storms) if storms else None
        rows.append([tag, area.destination, acres, area.cn, area.tc_min, peak_cfs])
    columns = [("", None), ("Drains to", None), ("Acres", 2), ("CN", 1), ("Tc, min", 1)]
    is_cut_off = not all(area.is_complete for area in areas.values())
    note = '"Over" means that the area reaches the edge of the ground data.' if is_cut_off else ""
    return Table(title, [*columns, (f"{years}cfs", 2)], rows, note)


def subject(base: BaseMap, condition: Condition) -> Subject | None:
    """Return the sheet, if the site could be divided."""
    own, off = tagged_areas(base.package, condition)
    if not own:
        return None
    notes = ["Arrows show the way that water flows. A dot is an outlet."]
    if not base.package.result.runoff.outlets:
        notes.append("CN and Tc are missing. See the report's open questions.")
    return Subject(
        title=TITLES[condition],
        focus=base.whole_site,
        draw=partial(_draw, base, condition, own, off),
        panels=[
            *table_panels(area_table("Areas on the site", own), base.size),
            *table_panels(area_table("Areas off the site", off), base.size),
            *([_inset(base, off)] if off else []),
        ],
        notes=notes,
        most_scale_ft=200 if len(own) <= _FEW_AREAS else 100,
    )


def _inset(base: BaseMap, off: Tagged) -> Panel:
    size, site = base.size, base.package.scene.site
    panel = new_panel("Inset: the whole watershed", _INSET_IN, size)
    paper, margin = panel.paper, MARGIN_IN * size
    box = (margin, 0.62 * size, paper.width_in - margin, paper.height_in - HEADING_IN * size)
    areas = [area.geometry for area in off.values()]
    view = fitted_view(
        shapely.GeometryCollection([site, *areas]), box, size * 0.5, _INSET_SCALES_FT
    )
    key = Key(Plan(paper, box, view, size * 0.9))
    key.draw("Off-site run-on", areas, edgecolor="0.3")
    key.draw(
        "Tc path", [reach.geometry for area in off.values() for reach in area.paths], linewidth=1.1
    )
    key.draw("The site", site, facecolor="0.8")
    for tag, shape in {"Site": site, **{tag: area.geometry for tag, area in off.items()}}.items():
        if place := base_map.place_in_view(key.plan, shape):
            key.plan.callout(place, tag, 6.5, boxed=True)
    key.plan.frame()
    key.plan.compass(margin, 0.28 * size, 1)
    scale = f"1\" = {key.plan.scale_ft:,}'"
    paper.write(paper.width_in - margin, 0.3 * size, scale, 7 * size, ha="right", va="center")
    return panel


def _open_ground(plan: Plan, area: Geometry, built: Geometry) -> Geometry | None:
    """Return a place for an area's label, clear of what is built if there is room."""
    shown = polygonal(area & plan.view)
    clear = (shown - built).buffer(-0.4 * plan.size * plan.scale_ft, 2)
    return base_map.place_in_view(plan, clear or shown)


def draw_divides(key: Key, package: Package, areas: Tagged, style: str = "Drainage divide") -> None:
    """Draw the lines between some areas."""
    # Two neighbors' edges, drawn over each other, would fill in each other's dashes.
    edges = shapely.union_all([area.geometry.boundary for area in areas.values()], grid_size=0.01)
    divides = shapely.line_merge(edges - package.scene.site.boundary.buffer(0.1))
    key.draw(style, divides.simplify(package.ground.cell_ft))


def _draw(base: BaseMap, condition: Condition, own: Tagged, off: Tagged, key: Key) -> None:
    package, plan, is_post = base.package, key.plan, condition == "post"
    scene = package.scene
    key.draw("Off-site run-on", [area.geometry for area in off.values()])
    if is_post:
        base_map.draw_paving(key, base)
    else:
        key.draw("Existing impervious", scene.existing_impervious)
    base_map.draw_contours(key, base)
    base_map.draw_surroundings(key, base, is_after=is_post)
    if is_post:
        base_map.draw_faint_contours(key, base)
        base_map.draw_buildings(key, base)
        base_map.draw_structures(key, base)
    key.draw("Site boundary", scene.site.boundary)
    draw_divides(key, package, own, "Drainage divide" if is_post else "Existing divide")
    paths = [reach for area in own.values() for reach in area.paths]
    key.draw("Tc path" if is_post else "Existing Tc path", [reach.geometry for reach in paths])
    plan.spare(scene.site)
    base_map.draw_outlets(plan, package)
    built = shapely.union_all([scene.impervious, *package.ponds.values()] if is_post else [])
    for tag, area in sorted(own.items(), key=lambda pair: -pair[1].acres):
        if place := _open_ground(plan, area.geometry, built):
            first, *rest = (shortened(line, 44) for line in area.lines())
            is_roomy = area.geometry.area > _ROOMY_SQIN * (plan.size * plan.scale_ft) ** 2
            is_in_full = len(own) <= _FEW_AREAS and (is_roomy or condition == "pre")
            lines = [f"{tag}: {first}", *rest] if is_in_full else [tag]
            plan.callout(place, "\n".join(lines), 7, boxed=True)
    for tag, area in off.items():
        if place := base_map.place_in_view(plan, area.geometry):
            plan.callout(place, tag, 7, boxed=True, style="italic")
    if is_post:
        base_map.label_structures(plan, base, ponds_only=len(own) > _FEW_AREAS)
    for reach in paths if len(own) <= _FEW_AREAS else []:
        for line in (line for line in parts(plan.on_paper(reach.geometry), 1) if line.length > 0.7):
            # It is rounded as the result is, so that the worksheet has the same figure.
            words = f"{reach.kind} {round(reach.geometry.length, 1):,.0f}'"
            plan.label(plan.beside(line, 0.1), words, 6, color="#9C3A00")
    base_map.draw_arrows(plan, package, condition)
    if is_post:
        base_map.spare_buildings(plan, package)
        base_map.label_contours(plan, base, proposed=True, index_only=True)
    base_map.label_contours(plan, base, index_only=is_post)
