"""Where each item of the application is in the package. What is on no page is not supplied."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from siteanalysis.render.paper.document import label_of
from siteanalysis.schema.checklist import ChecklistItem, Place
from siteanalysis.schema.package import Item

_SMALL, _AREAS = "Site and erosion control plan", "Drainage areas"
_FLOWS, _EXISTING = "Design flows and velocities", "Existing conditions"
# For each part of a package, how its headings on the sheets start, and its sections of the report.
_HEADINGS: dict[str, tuple[list[str], list[str]]] = {
    "cover": (["Cover and location map"], []),
    "owner": (["Project data", _SMALL], []),
    "constraints": ([_EXISTING, _SMALL], []),
    "soils": ([_EXISTING], []),
    "bedrock": (["Depth to bedrock and water"], []),
    "water_table": (["Depth to bedrock and water"], []),
    "water": (["Water, wetlands and floodplain"], []),
    "limits": (["Site plan", "Erosion control plan", _SMALL], []),
    **{part: (["Site plan", _SMALL], []) for part in ("impervious", "lots")},
    **{part: (["Site plan"], []) for part in ("buildings", "paving")},
    "grading": (["Grading and storm sewer"], []),
    "pond_outlines": (["Grading and storm sewer"], []),
    "pipes": (["Pipes and culverts"], []),
    "reaches": ([_FLOWS], ["Ditches and pipes"]),
    "velocities": ([_FLOWS, _AREAS], ["Travel times"]),
    "existing": (["Existing drainage areas", _AREAS], []),
    "proposed": (["Developed drainage areas", _AREAS], []),
    "drainage_features": (["Existing drainage areas", "Developed drainage areas"], []),
    "arrows": (["Developed drainage areas", "Erosion control plan", _SMALL], []),
    "controls": (["Erosion control plan", _SMALL], []),
    "ditches": (["Road or drive", "Ditch:", "Existing channel"], []),
    "details": (["Sections, profiles and details"], []),
    "ponds": (["Pond section", "Outlet structure"], ["Ponds"]),
    "methods": ([], ["Methods"]),
    **{
        part: ([heading], [heading])
        for part, heading in {
            "sequence": "Construction sequence",
            "timetable": "Timetable",
            "schedule": "Timetable",
            "seeding": "Seeding, fertilizer and mulch",
            "mud": "Keeping mud off the road",
        }.items()
    },
    **{part: ([], ["Peak flows"]) for part in ("peaks", "detention")},
    "curve_numbers": ([], ["Peak flows", "Curve numbers"]),
    "travel_times": ([], ["Peak flows", "Travel times"]),
    "narrative": ([], ["Narrative"]),
    "cost": ([], ["Quantities and cost"]),
    "oil": ([], ["Oil and grease"]),
    "thermal": ([], ["Runoff temperature"]),
    **{part: ([], ["Maintenance plan"]) for part in ("maintenance", "maintainer")},
    "agreement": ([], ["Draft maintenance agreement"]),
}


def placed(
    item: Item, sheet_headings: Sequence[Sequence[str]], report_pages: Mapping[str, int]
) -> ChecklistItem:
    """Return an item with its places, from each sheet's headings and each label's page."""
    places, is_whole = list[Place](), True
    for part in item.shown:
        starts, sections = _HEADINGS[part]
        own = [
            Place(file="sheets.pdf", page=number, heading=start)
            for start in starts
            for number, headings in enumerate(sheet_headings, 1)
            if any(heading.startswith(start) for heading in headings)
        ]
        own += [
            Place(file="report.pdf", page=report_pages[label_of(name)], heading=name)
            for name in sections
            if label_of(name) in report_pages
        ]
        places, is_whole = places + own, is_whole and bool(own)
    places = sorted(set(places), key=lambda at: (at.file != "sheets.pdf", at.page, at.heading))
    pages = dict.fromkeys(f"Page {at.page}" for at in places if at.file == "report.pdf")
    changes: dict[str, object] = {"places": places}
    changes["where"] = ", ".join([*sheet_words(places), *pages])
    if item.record.status == "supplied" and not is_whole:
        changes |= {"status": "needs_input", "note": "Nothing that is given puts it on a page."}
    return item.record.model_copy(update=changes)


def sheet_words(places: Sequence[Place]) -> list[str]:
    """Name each sheet among some places."""
    numbers = (at.page for at in places if at.file == "sheets.pdf")
    return [f"Sheet {number}" for number, _ in groupby(numbers)]
