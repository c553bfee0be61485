"""Grading and storm sewer: both sets of contours, spot heights, and the pipes."""

from functools import partial

import numpy as np
import shapely

from siteanalysis.core.geometry import middle, parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.render.paper.papers.project_data import by_number
from siteanalysis.render.paper.plan import Plan
from siteanalysis.render.paper.plan_set import base_map
from siteanalysis.render.paper.plan_set.base_map import FITTING_STYLES, BaseMap
from siteanalysis.render.paper.plan_set.panels import notes_panels, table_panels
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.structure_words import POND_KINDS, barrel_words
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import BUILDING, Package

_NOT_SET = "____"
_SPOT_SPACING_IN, _FEW_PIPES, _FEW_BLANKS = 0.75, 6, 4
# One with no label here has its own description.
_FITTING_LABELS = {
    "spillways": "Spillway",
    "forebays": "Forebay",
    "stone_cribs": "Stone crib",
    "walls": "",
    "ramps": "Ramp",
}


def subject(base: BaseMap) -> Subject | None:
    """Return the sheet, if there is a finished grade or anything that carries water."""
    package, size = base.package, base.size
    if not (package.graded or package.routed_ponds or package.routed_reaches or base.cuts):
        return None
    tables = [pipe_schedule(package), ditch_schedule(package), _pond_schedule(package)]
    tables.append(flow_table(package))
    return Subject(
        title="Grading and storm sewer",
        focus=base.work,
        draw=partial(_draw, base),
        panels=[
            *(panel for table in tables for panel in table_panels(table, size)),
            *notes_panels("Grading notes", _notes(package), size),
        ],
        notes=["A cross is a finished spot height. Letters mark sections."],
        most_scale_ft=most_scale_ft(package),
    )


def most_scale_ft(package: Package) -> int:
    """Return the coarsest scale at which the pipes, and the controls along them, can be read."""
    pipes = sum(reach.kind != "ditch" for reach, _ in package.routed_reaches)
    return 60 if pipes > _FEW_PIPES else 100


def pipe_schedule(package: Package) -> Table:
    """Return each pipe and culvert, with its size and inverts."""
    rows, note = [], ""
    for reach, _ in sorted(package.routed_reaches, key=lambda pair: by_number(pair[0].name)):
        if reach.kind != "ditch":
            inverts = package.inverts_ft(reach) or (_NOT_SET, _NOT_SET)
            rows.append(
                [reach.name, barrel_words(reach), reach.length_ft, 100 * reach.slope, *inverts]
            )
            if _NOT_SET in inverts:
                note = "A blank invert is not given. That pipe was checked on its slope alone."
    columns = [("Pipe", None), ("Size", None), ("Length, ft", 0), ("Slope, %", 2)]
    return Table(
        "Pipes and culverts", [*columns, ("Upper invert", 2), ("Lower invert", 2)], rows, note
    )


def ditch_schedule(package: Package) -> Table:
    """Return each ditch's shape."""
    rows = [
        [r.name, r.length_ft, 100 * r.slope, r.bottom_width_ft, f"{r.side_slope:g}:1", r.depth_ft]
        for r, _ in package.routed_reaches
        if r.kind == "ditch"
    ]
    columns = [("Ditch", None), ("Length, ft", 0), ("Slope, %", 2), ("Bed, ft", 1), ("Sides", 0)]
    return Table("Ditches and swales", [*columns, ("Depth, ft", 2)], rows)


def flow_table(package: Package) -> Table:
    """Return each structure's discharge in each storm, and its greatest velocity."""
    runoff, rows = package.result.runoff, list[list[object]]()
    for reach in sorted(runoff.reaches, key=lambda reach: by_number(reach.name)):
        fastest_fps = max(storm.velocity_fps for storm in reach.storms)
        flows = [
            Marked(
                s.discharge_cfs, alarm=s.discharge_cfs > reach.capacity_cfs or s.overtopping_cfs > 0
            )
            for s in reach.storms
        ]
        is_fast = fastest_fps > (reach.permissible_fps or fastest_fps)
        rows.append([reach.name, *flows, Marked(fastest_fps, alarm=is_fast)])
    note = ""
    if any(isinstance(cell, Marked) and cell.alarm for row in rows for cell in row):
        note = "\N{BLACK UP-POINTING TRIANGLE} is over its full-flow capacity or its safe velocity."
    rows += [[f"Out of {p.name}", *(s.outflow_cfs for s in p.storms), None] for p in runoff.ponds]
    storms = runoff.outlets[0].storms if runoff.outlets else []
    columns = [("Structure", None), *((f"{s.years}-yr cfs", 2) for s in storms), ("Most fps", 2)]
    return Table("Design flows and velocities", columns, rows, note)


def _pond_schedule(package: Package) -> Table:
    rows, years = [], 0
    for pond, routed in package.routed_ponds:
        storm, years = routed.storms[-1], routed.storms[-1].years
        peak = Marked(storm.peak_stage_ft, alarm=storm.freeboard_ft < 0)
        rows.append([pond.name, POND_KINDS[routed.kind], pond.floor_ft, peak, routed.top_ft])
    columns = [("Practice", None), ("Kind", None), ("Floor", 2), (f"{years}-year level", 2)]
    return Table("Stormwater practices", [*columns, ("Top", 2)], rows)


def _notes(package: Package) -> list[str]:
    measured, notes = package.result.measurements, []
    if package.graded is None:
        notes.append("No finished grade is given, so only the existing contours are shown.")
    elif not package.facts.proposal.grading_complete:
        has_pads = bool(package.works.shapes_of("pads"))
        graded = "the pads and the drainage are" if has_pads else "the drainage is"
        notes.append(f"Only {graded} graded. Any other paving follows the existing ground.")
    if measured.cut_cuyd is not None and measured.fill_cuyd is not None:
        notes.append(
            f"Between the two surfaces, the cut is {measured.cut_cuyd:,.1f} cu yd and the fill "
            f"{measured.fill_cuyd:,.1f} cu yd."
        )
    if floors := [height for _, height in _floors(package)]:
        count = f"{sum(map(bool, floors))} of {len(floors)}"
        notes.append(f"FFE is a finished floor's height. Floors that the drawing gives: {count}.")
    for layer in ("pads", "ramps", "stone_cribs"):
        described = (each for each in package.works.fittings.get(layer, []) if each.description)
        notes += dict.fromkeys(f"{f.name}: {f.description}.".removeprefix(": ") for f in described)
    runoff = package.result.runoff
    below = {p.name: p.to for p in runoff.ponds} | {r.name: r.to for r in runoff.reaches}
    for node in package.flows.nodes.values() if package.flows else ():
        if node.name in below and not package.place_of(node.name):
            above = [name for name, to in below.items() if to == node.name]
            source = ", ".join(above or [f"the area of {name}" for name in node.receives])
            notes.append(
                f"{node.name} is modeled, not drawn. It runs from {source} to {below[node.name]}."
            )
    return notes


def pipe_words(package: Package) -> dict[str, str]:
    """Return what is written under each pipe's name."""
    words = {}
    for reach, _ in package.routed_reaches:
        if reach.kind != "ditch":
            lines = [f"{barrel_words(reach)} at {100 * reach.slope:.2f}%"]
            if inverts := package.inverts_ft(reach):
                lines.append(f"inv. {inverts[0]:.2f} to {inverts[1]:.2f}")
            if reach.name in package.aprons:
                lines.append("riprap apron below")
            words[reach.name] = "\n".join(lines)
    return words


def _draw(base: BaseMap, key: Key) -> None:
    package, plan = base.package, key.plan
    base_map.draw_paving(key, base)
    base_map.draw_contours(key, base)
    base_map.draw_contours(key, base, proposed=True)
    base_map.draw_buildings(key, base)
    base_map.draw_surroundings(key, base)
    base_map.draw_structures(key, base)
    for layer, style in FITTING_STYLES.items():
        key.draw(style, package.works.shapes_of(layer))
    base_map.draw_limits(key, base)
    half_ft = 0.035 * plan.size * plan.scale_ft
    inlets = [
        at.centroid.buffer(half_ft, cap_style="square") for at in package.works.shapes_of("inlets")
    ]
    key.draw("Storm inlet", inlets)
    for inlet in filter(None, map(plan.on_paper, inlets)):
        plan.claim(inlet, always=True)
    base_map.spare_structures(plan, package)
    for layer in ("aprons", "spillways", "walls"):
        for shape in package.works.shapes_of(layer):
            plan.spare(shape)
    draw_cuts(plan, base)
    base_map.label_structures(plan, base, pipe_words(package))
    for layer, words in _FITTING_LABELS.items():
        for each in package.works.fittings.get(layer, []):
            if place := base_map.place_in_view(plan, each.geometry):
                plan.callout(place, words or shortened(each.description, 40), 6, style="italic")
    label_floors(plan, package)
    base_map.spare_buildings(plan, package)
    _spot_heights(plan, package)
    base_map.label_contours(plan, base, proposed=True)
    base_map.label_contours(plan, base)


def _floors(package: Package) -> list[tuple[Geometry, str | None]]:
    """Return each new building, with its floor if the drawing gives it just one height."""
    floors: list[tuple[Geometry, str | None]] = []
    for outline in parts(package.works.surfaces.get(BUILDING) or shapely.Polygon(), 2):
        heights = {words for at, words in package.works.floors if outline.contains(at)}
        floors.append((outline, heights.pop() if len(heights) == 1 else None))
    return floors


def label_floors(plan: Plan, package: Package) -> None:
    """Give each new building's finished floor or, where there are few, a blank for it."""
    floors = _floors(package)
    for outline, height in floors:
        if (height or len(floors) <= _FEW_BLANKS) and plan.view.intersects(outline):
            plan.callout(middle(outline), f"FFE {height or _NOT_SET}", 6.5, boxed=True)


def draw_cuts(plan: Plan, base: BaseMap) -> None:
    """Draw each section's line, with its letter at both ends of what is in view."""
    for cut in base.cuts:
        plan.under_labels(plan.on_paper(cut.line), linewidth=0.6, linestyle=(0, (14, 3, 3, 3)))
        shown = cut.line & plan.view.buffer(-0.01 * plan.scale_ft)
        for end in (end for line in parts(shown, 1) for end in parts(line.boundary, 0)):
            plan.callout(end, cut.letter, 8, weight="bold", boxed=True)


def _spot_heights(plan: Plan, package: Package) -> None:
    """Give the finished grade at inlets, the corners of buildings and paving, and ditches' ends."""
    if package.graded is None:
        return
    ditches = [s.geometry for s in package.scene.drainage.structures if s.node.kind == "ditch"]
    shapes = [area.simplify(2) for area in package.works.surfaces.values()]
    inlets = shapely.centroid(np.array(package.works.shapes_of("inlets"), object))
    xy = shapely.get_coordinates([*inlets, *shapes, *(line.boundary for line in ditches)])
    taken, arm = np.empty((0, 2)), 0.03 * plan.size
    offsets = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)]) * (0.24, 0.12) * plan.size
    for at, height_ft in zip(plan.at(xy), package.graded.sample(xy), strict=True):
        is_near = np.hypot(*(taken - at).T) < _SPOT_SPACING_IN * plan.size
        cross = shapely.MultiLineString([[at - step, at + step] for step in arm * np.eye(2)])
        if np.isnan(height_ft) or is_near.any() or shapely.intersects(cross, plan.labels).any():
            continue
        is_inside = shapely.box(*plan.box).contains(cross)
        if is_inside and plan.label(((at + step, 0) for step in offsets), f"{height_ft:.1f}", 6):
            plan.paper.draw(cross, linewidth=0.9)
            plan.claim(cross, always=True)
            taken = np.vstack([taken, at])
