"""Existing conditions: soils, depths, steep slopes, woodland, water, wetlands and floodplain."""

from functools import partial

import shapely

from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.papers.project_data import depth_notes, soils_table, water_notes
from siteanalysis.render.paper.plan_set import base_map
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.panels import notes_panels, table_panels
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.symbols import Key
from siteanalysis.render.wording import cover_words
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.package import Package


def subject(base: BaseMap) -> Subject:
    """Return the sheet."""
    package, size = base.package, base.size
    return Subject(
        title="Existing conditions",
        focus=base.whole_site,
        draw=partial(_draw, base),
        panels=[
            *table_panels(soils_table(package.result), size),
            *notes_panels("Depth to bedrock and water", depth_notes(package), size),
            *notes_panels("Slopes, woodland and prairie", _ground_notes(package), size),
            *notes_panels("Water, wetlands and floodplain", water_notes(package), size),
        ],
        most_scale_ft=200,
    )


def _ground_notes(package: Package) -> list[str]:
    scene = package.scene
    steep_sqft = (package.steep & (scene.site | scene.disturbed)).area
    notes = [f"No slope over {scene.steep_pct:g}% was found on the site."]
    if steep_sqft >= 1:
        notes = [f"Slopes over {scene.steep_pct:g}% are hatched."]
    if any("proposal.steepest_slope_pct" in each.keys for each in package.result.question_details):
        notes[0] += " The ground data may hide a steeper bank."
    if not package.covers:
        return [*notes, "The land's cover is not given, so woodland and prairie are not shown."]
    notes.append(f"The land's cover: {'; '.join(cover_words(c).lower() for c in package.covers)}.")
    woods_sqft = (package.woodland & scene.site).area if package.woodland else 0
    woods = f"Woodland covers {woods_sqft:,.0f} sq ft." if woods_sqft >= 1 else "None is woodland."
    is_grassland = any(name.startswith(("meadow", "brush", "pasture")) for name in package.covers)
    prairie = (
        "The data do not tell prairie from other grassland."
        if is_grassland
        else "None is given as prairie."
    )
    return [*notes, f"{woods} {prairie}"]


def _draw(base: BaseMap, key: Key) -> None:
    package, plan = base.package, key.plan
    scene, around = package.scene, package.scene.around
    key.draw("Floodplain", around.floodplain)
    key.draw("Woodland", package.woodland)
    key.draw("Wetland", around.wetlands)
    key.draw("Existing impervious", scene.existing_impervious)
    key.draw("Existing building", around.buildings)
    key.draw("Steep slope", package.steep, f"Slope over {scene.steep_pct:g}%")
    base_map.draw_contours(key, base)
    base_map.draw_surroundings(key, base, is_after=False)
    edges = shapely.union_all(
        [unit.geometry.boundary for unit in around.soils or []], grid_size=0.1
    )
    key.draw("Soil boundary", shapely.line_merge(edges) if edges else None)
    key.draw("Protective area", scene.protective_area.boundary, "State protective area")
    base_map.draw_limits(key, base, with_lots=False)
    plan.spare(scene.site)
    for unit in scene.soils:
        if place := base_map.place_in_view(plan, unit.geometry):
            lines = [shortened(f"Soil {unit.symbol or unit.key}".strip(), 20)]
            lines.append("no group" if unit.group == UNKNOWN else f"group {unit.group}")
            depths_ft = {"rock": unit.bedrock_ft, "water": unit.water_table_ft}
            lines += [f"{what} at {ft:.1f} ft" for what, ft in depths_ft.items() if ft is not None]
            plan.callout(place, "\n".join(lines), 7, boxed=True, color="#1E5B2E")
    if place := base_map.place_in_view(plan, scene.protective_area.boundary):
        plan.callout(place, "Edge of the protective area", 6.5, style="italic")
    base_map.label_roads_and_streams(plan, package)
    base_map.label_contours(plan, base)
