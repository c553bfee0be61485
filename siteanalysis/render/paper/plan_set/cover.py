"""The cover sheet: where the site is, its data, the index and the general notes."""

from functools import partial
from itertools import groupby

import numpy as np
import shapely

from siteanalysis.core.geometry import middle
from siteanalysis.render import wording
from siteanalysis.render.paper.document import Table
from siteanalysis.render.paper.papers.project_data import general_notes, project_table
from siteanalysis.render.paper.plan_set.base_map import (
    BaseMap,
    draw_surroundings,
    label_contours,
    label_roads_and_streams,
)
from siteanalysis.render.paper.plan_set.panels import notes_panels, table_panels, title_panel
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import Package

TITLE = "Cover and location map"
_AROUND_FT, _LEAST_CONTOURS = 450, 4


def subject(base: BaseMap, titles: list[str]) -> Subject:
    """Return the cover of a set whose sheets have these titles."""
    package, size = base.package, base.size
    rows = []
    for title, run in groupby(enumerate(titles, 1), key=lambda pair: pair[1]):
        first, *more = (number for number, _ in run)
        rows.append([f"{first}\N{EN DASH}{more[-1]}" if more else str(first), title])
    result = package.result
    permits = [
        [wording.PERMIT_NAMES[name], status.replace("_", " ")] for name, status in result.permits
    ]
    permits += [
        [f"{finding.title}, {finding.section}", wording.outcome_word(finding)]
        for finding in result.findings
        if finding.kind == "standard"
    ]
    [[longitude, latitude]] = package.scene.frame.to_lonlat(
        np.array(base.whole_site.centroid.coords)
    )
    notes = [f"The site is at latitude {latitude:.5f}, longitude {longitude:.5f}."]
    if not package.scene.around.roads:
        notes.append("No map of roads is given.")
    return Subject(
        title=TITLE,
        focus=base.whole_site.envelope.buffer(_AROUND_FT, join_style="mitre"),
        draw=partial(_draw, base),
        panels=[
            title_panel(result.name, _kind_of_plan(package), size),
            *table_panels(project_table(package), size),
            *table_panels(Table("Sheet index", [("Sheet", None), ("Title", None)], rows), size),
            *notes_panels("General notes", general_notes(package), size),
            *table_panels(Table("Permits and standards", [("", None)] * 2, permits), size),
        ],
        notes=notes,
        most_scale_ft=None,
        columns=2 if size >= 1 else 1,
    )


def _kind_of_plan(package: Package) -> str:
    if package.needs("stormwater"):
        return "Erosion control and stormwater management plan"
    return "Erosion control plan"


def _draw(base: BaseMap, key: Key) -> None:
    scene, around = base.package.scene, base.package.scene.around
    index_ft = 5 * base.interval_ft
    heavy = [line for height, line in base.existing.items() if height % index_ft == 0]
    if len(heavy) < _LEAST_CONTOURS:
        heavy, index_ft = [*base.existing.values()], base.interval_ft
    key.draw("Contour", heavy, f"Contour, {index_ft} ft")
    key.draw("Floodplain", around.floodplain)
    key.draw("Wetland", around.wetlands)
    key.draw("Existing building", around.buildings)
    draw_surroundings(key, base, is_after=False)
    key.draw("Municipal limits", around.boundary and around.boundary.boundary)
    key.draw("The site", scene.site)
    key.plan.spare(scene.site, 0.8)
    key.plan.callout(middle(scene.site), "Site", 11, weight="bold", boxed=True)
    key.plan.claim(key.plan.on_paper(shapely.convex_hull(scene.site)), always=True)
    label_roads_and_streams(key.plan, base.package)
    label_contours(key.plan, base, index_only=True)
