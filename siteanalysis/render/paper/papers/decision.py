"""The report's first page, from which a reviewer can decide."""

from collections import Counter

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.render import wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.document import Block, Marked, Table
from siteanalysis.render.paper.papers.project_data import design_caveat, stated
from siteanalysis.schema.findings import DIGITS, Finding
from siteanalysis.schema.package import Package
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.runoff_result import Runoff

_MOST_POINTS, _MOST_OUTLETS = 5, 5


def verdicts(result: SiteResult) -> Block:
    """Return the two permits side by side, each with its reasons."""
    items = [
        {
            "name": wording.PERMIT_NAMES[permit],
            "status": status,
            "word": status.replace("_", " ").capitalize(),
            "reasons": [
                f"{f.title} ({f.section})"
                for f in wording.reasons(result.permits, result.findings, permit)
            ],
        }
        for permit, status in result.permits
    ]
    return {"kind": "verdicts", "items": items}


def site_line(result: SiteResult) -> str:
    """Say which ground this is, and under which law."""
    parcels = f"Parcel {', '.join(result.parcel_ids[:6])}. " if result.parcel_ids else ""
    acres = result.measurements.site_area_sqft / SQFT_PER_ACRE
    return f"{parcels}{acres:,.2f} acres. {result.provenance.ordinance}."


def figure_of(value: float | None, unit: str | None) -> Marked:
    """Return a finding's value or limit, to the decimals that it is compared at."""
    is_whole = value is not None and float(value).is_integer()
    digits = 0 if is_whole else DIGITS.get(unit or "", 2)
    return Marked("" if value is None else value, digits=digits)


def left_to_reviewer(finding: Finding) -> list[str]:
    """Return one sentence of all that a finding leaves to judgment, if it leaves anything."""
    points = [words[:1].lower() + words[1:].removesuffix(".") for words in finding.for_reviewer]
    return [f"For the reviewer: {'; '.join(points)}."] if points else []


def open_points(result: SiteResult) -> list[str]:
    """Return where a design falls short, the open questions, and what the design had to assume."""
    told = result.warning_details
    short = [each.words for each in told if each.code == "design_falls_short"]
    return [*short, *result.questions, *(w.words for w in told if w.code == "design_question")]


def cautions(result: SiteResult) -> list[str]:
    """Return the warnings that are not among the open points."""
    return [words for words in result.warnings if words not in open_points(result)]


def _standards(findings: list[Finding]) -> Table:
    rows = []
    for each in findings:
        word, has_limit = wording.outcome_word(each), each.threshold is not None
        figures = [
            figure_of(v if has_limit else None, each.unit) for v in (each.value, each.threshold)
        ]
        status = Marked(word, bold=word != "met", alarm=word == "not met")
        rows.append([each.section, each.title, *figures, (has_limit and each.unit) or "", status])
    columns = [("Section", None), ("Standard", None), ("Plan", 1), ("Limit", 1), ("", None)]
    note = '"To be shown" waits on an open question, or on the reviewer\'s judgment. See Findings.'
    return Table("Standards", [*columns, ("Status", None)], rows, note, [0, 1, 0, 0, 0, 0])


def _peaks(runoff: Runoff) -> Table:
    """Return the outlets whose peaks compare worst."""
    worst = sorted(runoff.outlets, key=lambda o: -max(storm.rise_cfs for storm in o.storms))
    rows = []
    for outlet in (outlet for outlet in runoff.outlets if outlet in worst[:_MOST_OUTLETS]):
        pairs = [(*storm.governing_cfs, storm.rises) for storm in outlet.storms]
        cells = [cell for pre, post, up in pairs for cell in (pre, Marked(post, alarm=up))]
        rows.append([outlet.name, *cells])
    years = [storm.years for storm in runoff.outlets[0].storms]
    columns = [(f"{n}-yr {when}", 2) for n in years for when in ("before", "after")]
    note = ""
    if any(outlet.counts_run_on for outlet in runoff.outlets):
        note = "Each pair is with the run-on or without it, whichever compares worse. "
    if any(storm.rises for outlet in runoff.outlets for storm in outlet.storms):
        note += "\N{BLACK UP-POINTING TRIANGLE} is a rise. "
    if worst[_MOST_OUTLETS:]:
        note += f"These are the worst of {len(worst)} outlets."
    return Table("Peak flow in cfs, with any detention", [("Outlet", None), *columns], rows, note)


def _overflows(runoff: Runoff) -> list[str]:
    """Name what cannot hold or carry a storm, which no standard may happen to ask about."""
    spills = [(p.name, s.years) for p in runoff.ponds for s in p.storms if s.freeboard_ft < 0]
    spills += [(r.name, s.years) for r in runoff.reaches for s in r.storms if s.overtopping_cfs]
    first_years = dict(sorted(spills, key=lambda spill: -spill[1]))
    listed = [f"{name} ({years}-year)" for name, years in first_years.items()]
    more = f", and {len(listed) - _MOST_POINTS} more" if listed[_MOST_POINTS:] else ""
    return [f"These overflow: {', '.join(listed[:_MOST_POINTS])}{more}."] if listed else []


def _completeness(package: Package) -> list[str]:
    records = [item.record for item in package.items]
    counts = Counter(record.status for record in records)
    lines = []
    if applying := len(records) - counts["not_applicable"]:
        lines.append(
            f"Of the {applying} items that apply, {counts['supplied']} are supplied here, and "
            f"{counts['applicant']} are the applicant's to bring. The checklist is at the end."
        )
    if lacking := [record.section for record in records if record.status == "needs_input"]:
        lines.append(f"Incomplete: {', '.join(lacking)}.")
    if package.missing:
        lines.append(f"Not given, so not shown or checked: {', '.join(package.missing)}.")
    if count := len(cautions(package.result)):
        lines.append(f"Warnings: {count}, under Basis.")
    return [" ".join(lines)] if lines else []


def decision_page(package: Package) -> Block:
    """Return the permits, the standards, the peaks, and all that is still open."""
    result, project = package.result, package.facts.project
    standards = [finding for finding in result.findings if finding.kind == "standard"]
    people = f"Owner: {stated(project.owner)[:80]}. Prepared by: {stated(project.preparer)[:80]}."
    parts = [
        doc.title(result.name, f"{site_line(result)} {people}"),
        verdicts(result),
        doc.text(" ".join(wording.headlines(result))),
        *([doc.table(_standards(standards))] if standards else []),
        *([doc.table(_peaks(result.runoff))] if result.runoff.outlets else []),
        *map(doc.text, _overflows(result.runoff)),
        *doc.listed("Open questions", open_points(result), _MOST_POINTS, "under Basis"),
        doc.heading("Completeness", level=2),
        *map(doc.text, _completeness(package)),
        doc.text(" ".join([*design_caveat(package), *result.notices]), small=True),
    ]
    return doc.one_page(parts)
