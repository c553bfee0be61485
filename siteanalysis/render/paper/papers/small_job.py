"""A drive's or a garage's one page of notes, with the simplified checklist where it may be used."""

from siteanalysis.render import wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.document import Block, Marked, Table
from siteanalysis.render.paper.papers import construction
from siteanalysis.render.paper.papers.decision import cautions, open_points, site_line
from siteanalysis.render.paper.papers.estimate import estimate_table
from siteanalysis.render.paper.papers.project_data import fact_rows, general_notes
from siteanalysis.schema.package import Package

_TABLE_PT, _MOST_CAUTIONS = 9, 6
_EROSION_STANDARD = "standard", "erosion_control"
_STORMWATER_STANDARD = "standard", "stormwater"


def _permits(package: Package) -> list[str]:
    result, sentences = package.result, []
    for permit, status in result.permits:
        reasons = wording.reasons(result.permits, result.findings, permit)
        why = "; ".join(f"{finding.title.lower()}, {finding.section}" for finding in reasons)
        verdict = f"{wording.PERMIT_NAMES[permit]}: {status.replace('_', ' ')}"
        sentences.append(f"{verdict} ({why})." if why else f"{verdict}.")
    if package.needs("stormwater"):
        sentences.append(
            "This is no stormwater plan. The work that is drawn needs none, but other paving "
            "could call for one: see the open questions."
        )
    return sentences + wording.other_permits_headline(result.other_permits)


def _standards(package: Package) -> list[Block]:
    findings = [f for f in package.result.findings if (f.kind, f.permit) == _EROSION_STANDARD]
    lines = [f"{f.title}, {f.section}: {wording.outcome_word(f)}. {f.statement}" for f in findings]
    return doc.listed("Standards", lines)


def _open_points(package: Package) -> list[str]:
    """Leave out what only a stormwater plan's standards ask."""
    findings = package.result.findings
    asked = [(f.question_detail.words, (f.kind, f.permit)) for f in findings if f.question_detail]
    needless = {words for words, by in asked if by == _STORMWATER_STANDARD}
    needless -= {words for words, by in asked if by != _STORMWATER_STANDARD}
    return [words for words in open_points(package.result) if words not in needless]


def simplified_checklist(package: Package) -> list[Block]:
    """Return the checklist, filled in from the plan, if it may stand in for a full plan."""
    findings, controls = package.result.findings, package.works.controls
    allowed = next((f for f in findings if f.kind == "eligibility" and f.answer), None)
    if allowed is None or not package.needs("erosion_control"):
        return []
    planned = {
        "Stone tracking pad": "tracking_pad" in controls,
        "Fence or other barrier downhill": controls.keys()
        & {"silt_fence", "straw_bales", "vegetative_buffer"},
        "Sediment trap or basin": controls.keys() & {"sediment_trap", "sediment_basin"},
        "Ditch checks": "ditch_check" in controls,
        "Inlet protection": "inlet_protection" in controls,
        "Erosion mat": "mat" in controls,
    }
    rows = [[name, "On the plan" if is_there else "None"] for name, is_there in planned.items()]
    noted = ("Soil piles ringed and seeded", "Road cleaned daily", "Seed and mulch, or sod")
    rows += [[name, "In the notes"] for name in noted]
    words = f"A draft for the form of {package.authority}. {allowed.statement}"
    return [
        doc.section("Simplified checklist", 2, allowed.section),
        doc.text(words, small=True),
        doc.table(Table("", [("Practice", None), ("", None)], rows), _TABLE_PT),
    ]


def _still_to_bring(package: Package) -> list[Block]:
    records = [item.record for item in package.items]
    # Items that lack the same thing are named by the first, as the stormwater plan's are.
    by_note = {r.note: r for r in reversed(records) if r.status == "needs_input"}
    lacking = [f"{r.what}, {r.section}. {r.note}" for r in records if r in by_note.values()]
    own = "; ".join(r.what[:1].lower() + r.what[1:] for r in records if r.status == "applicant")
    return doc.listed(
        "Still to be supplied", lacking + ([f"By the applicant: {own}."] if own else [])
    )


def closing_notes(package: Package) -> list[Block]:
    """Return the notes that go across the foot of the page."""
    notes = [*construction.upkeep_notes(package), *general_notes(package)]
    return [doc.heading("General notes", level=2), doc.text(" ".join(notes), small=True)]


def small_job_parts(package: Package) -> tuple[list[Block], list[Block], list[Block]]:
    """Return the page's head, and its left and right columns."""
    result, project = package.result, package.facts.project
    facts = fact_rows(project, "owner", "address", "preparer")
    head = [
        doc.title(result.name, site_line(result)),
        doc.text(" ".join(_permits(package))),
        doc.text(" ".join(result.notices), small=True),
    ]
    rows = [[Marked(name, bold=True), words] for name, words in facts]
    left = [
        doc.table(Table("", [("", None)] * 2, rows, widths=[0, 1]), _TABLE_PT),
        doc.section("Methods", 2),
        doc.text(" ".join([*filter(None, [project.description]), *construction.methods(package)])),
        doc.section("Construction sequence", 2),
        doc.numbered(construction.sequence(package)),
        doc.section("Keeping mud off the road", 2),
        *map(doc.text, construction.mud_notes(package)),
        *_standards(package),
        *doc.listed("Open questions", _open_points(package)),
    ]
    right = [
        *doc.titled(construction.timetable(package), _TABLE_PT),
        *doc.titled(construction.seeding_table(package), _TABLE_PT),
        *simplified_checklist(package),
    ]
    if any(item.shown for item in package.items):
        right += doc.titled(estimate_table(package), _TABLE_PT)
    right += doc.listed("Cautions", cautions(result), _MOST_CAUTIONS, "on the map")
    return head, left, [*right, *_still_to_bring(package)]
