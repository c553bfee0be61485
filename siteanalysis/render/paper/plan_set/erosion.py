"""The erosion control plan, and the one sheet that a small job gets."""

from functools import partial

import shapely

from siteanalysis.render.paper.area_tags import tagged_areas
from siteanalysis.render.paper.document import Table
from siteanalysis.render.paper.papers import construction
from siteanalysis.render.paper.papers.construction import CONTROL_NAMES
from siteanalysis.render.paper.papers.project_data import areas_table
from siteanalysis.render.paper.plan_set import base_map, drainage, grading, site_plan
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.details.panels import detail_panels
from siteanalysis.render.paper.plan_set.panels import notes_panels, table_panels
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.symbols import Key
from siteanalysis.render.paper.worksheets import velocity_fps
from siteanalysis.schema.package import Package

# The rest of a kind are known by the legend.
_MOST_LABELS = 2
_SMALLEST_IN = 0.045


def subject(base: BaseMap) -> Subject:
    """Return the sheet."""
    package, size = base.package, base.size
    return Subject(
        title="Erosion control plan",
        focus=base.work,
        draw=partial(_draw, base),
        panels=[
            *notes_panels("Construction sequence", construction.sequence(package), size),
            *table_panels(construction.timetable(package), size),
            *table_panels(construction.seeding_table(package), size),
            *notes_panels("Keeping mud off the road", construction.mud_notes(package), size),
            *notes_panels("Upkeep of the controls", construction.upkeep_notes(package), size),
        ],
        notes=[
            "Arrows show the way that water flows. Seed or sod all open ground inside the limits."
        ],
        most_scale_ft=grading.most_scale_ft(package),
    )


def small_plan(base: BaseMap, size: float) -> Subject:
    """Return a small job's site, drainage, controls and details, with panels of some size."""
    package, scene = base.package, base.package.scene
    notes = ["Arrows show the way that water flows.", site_plan.scaled_note(package)]
    if base.cuts or package.routed_reaches:
        notes.append("On a profile, existing ground is dashed and finished ground solid.")
    if suggested := [CONTROL_NAMES[kind].lower() for kind in sorted(package.works.suggested)]:
        notes.append(f"Suggested, and given no credit in the soil loss: {', '.join(suggested)}.")
    tables = [areas_table(package), _drainage_areas(base)]
    tables += [grading.pipe_schedule(package), grading.flow_table(package)]
    # On a farm's parcel the work would be a speck.
    is_lost = scene.site.envelope.area > 25 * base.work.envelope.area
    return Subject(
        title="Site and erosion control plan",
        focus=base.work.envelope.buffer(60, join_style="mitre") if is_lost else base.whole_site,
        draw=partial(_draw_small, base),
        panels=[
            *(panel for table in tables for panel in table_panels(table, size)),
            *detail_panels(base, size),
        ],
        notes=notes,
        most_scale_ft=200,
        columns=2 if base.size >= 1 else 1,
    )


def _drainage_areas(base: BaseMap) -> Table:
    """Return each area after the work, with the fastest flow on its longest path."""
    own, off = tagged_areas(base.package, "post")
    table = drainage.area_table("Drainage areas", own | off)
    rows = []
    for row, area in zip(table.rows, (own | off).values(), strict=True):
        travel = area.routed[0].travel if area.routed else []
        speeds_fps = filter(None, map(velocity_fps, travel))
        rows.append([*row, max(speeds_fps, default=None)])
    note = f"The velocity is the greatest on the Tc path. {table.note}"
    note += " R is ground off the site." if off else ""
    return Table(table.title, [*table.columns, ("V, fps", 1)], rows, note)


def _draw_controls(key: Key, package: Package) -> None:
    plan = key.plan
    for kind, name in CONTROL_NAMES.items():
        shapes = package.works.controls.get(kind, [])
        if kind in ("ditch_check", "inlet_protection"):
            radius_ft = _SMALLEST_IN * plan.size * plan.scale_ft
            shapes = [shape | shape.centroid.buffer(radius_ft, 4) for shape in shapes]
        key.draw(name, shapes)
        if kind not in ("mat", "vegetative_buffer", "sediment_basin"):
            for shape in shapes:
                plan.spare(shape, 0.7)


def _label_controls(key: Key, package: Package) -> None:
    for kind, name in reversed(CONTROL_NAMES.items()):
        shapes = sorted(package.works.controls.get(kind, []), key=lambda shape: -shape.length)
        shown = [(at, shape) for shape in shapes if (at := base_map.place_in_view(key.plan, shape))]
        if kind == "sediment_trap":
            labels = [(at, f"{name}\n{shape.area:,.0f} sq ft") for at, shape in shown]
        else:
            labels = [(at, name) for at, _ in shown[: 1 if package.is_small else _MOST_LABELS]]
        for at, words in labels:
            key.plan.callout(at, words, 6.5, weight="bold")


def _draw(base: BaseMap, key: Key) -> None:
    package, plan = base.package, key.plan
    base_map.draw_paving(key, base)
    base_map.draw_contours(key, base)
    base_map.draw_faint_contours(key, base)
    base_map.draw_buildings(key, base)
    base_map.draw_surroundings(key, base)
    base_map.draw_structures(key, base)
    key.draw("Riprap apron", package.works.shapes_of("aprons"))
    base_map.draw_limits(key, base, with_lots=False)
    _draw_controls(key, package)
    _label_controls(key, package)
    base_map.draw_arrows(plan, package, "work")
    base_map.spare_buildings(plan, package)
    base_map.label_contours(plan, base, proposed=True, index_only=True)
    base_map.label_contours(plan, base, index_only=True)


def _draw_small(base: BaseMap, key: Key) -> None:
    package, plan = base.package, key.plan
    scene, around = package.scene, package.scene.around
    key.draw("Floodplain", around.floodplain)
    key.draw("Wetland", around.wetlands)
    key.draw("Steep slope", package.steep, f"Slope over {scene.steep_pct:g}%")
    site_plan.draw_surfaces(key, package)
    base_map.draw_contours(key, base)
    base_map.draw_contours(key, base, proposed=True)
    base_map.draw_surroundings(key, base)
    base_map.draw_structures(key, base)
    key.draw("Riprap apron", package.works.shapes_of("aprons"))
    base_map.draw_limits(key, base)
    own, _ = tagged_areas(base.package, "post")
    drainage.draw_divides(key, package, own)
    _draw_controls(key, package)
    base_map.spare_structures(plan, package)
    site_plan.dimension_site(plan, package)
    _label_controls(key, package)
    grading.draw_cuts(plan, base)
    base_map.draw_outlets(plan, package)
    base_map.label_roads_and_streams(plan, package)
    base_map.label_structures(plan, base, grading.pipe_words(package))
    built = shapely.union_all([scene.disturbed, around.buildings])
    for tag, area in own.items():
        if place := base_map.place_in_view(plan, shapely.difference(area.geometry, built)):
            plan.callout(place, tag, 7, boxed=True)
    base_map.draw_arrows(plan, package, "post")
    base_map.spare_buildings(plan, package)
    base_map.label_contours(plan, base, proposed=True)
    base_map.label_contours(plan, base)
