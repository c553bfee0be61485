"""The report: a page to decide from, the papers, the calculations, and the checklist last."""

from siteanalysis.render import wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper import plots
from siteanalysis.render.paper.document import Block, Marked, Table
from siteanalysis.render.paper.papers import maintenance, narrative
from siteanalysis.render.paper.papers.decision import cautions, decision_page, open_points
from siteanalysis.render.paper.papers.estimate import estimate_table
from siteanalysis.render.paper.papers.small_job import (
    closing_notes,
    simplified_checklist,
    small_job_parts,
)
from siteanalysis.render.paper.papers.sources import sources_table
from siteanalysis.render.paper.places import placed, sheet_words
from siteanalysis.render.paper.plain_words import plain
from siteanalysis.render.paper.routing_diagram import routing_diagrams
from siteanalysis.render.paper.tables import Tables
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import distribution_words

CHECKLIST_COLUMNS = [(name, None) for name in ("Section", "Item", "Status", "Where", "Reviewer")]
_STATUSES = {
    "supplied": "Supplied",
    "not_applicable": "Does not apply",
    "needs_input": "Incomplete",
    "applicant": "Applicant",
}
_HOW = {"smooth": "smoothly", "linear": "linearly"}
_METHODS = {
    "Curve numbers": (
        "TR-55 worksheet 2. Q = (P - 0.2 S)\N{SUPERSCRIPT TWO} / (P + 0.8 S), where S "
        "= 1000 / CN - 10. Each Q is the runoff in inches. Ground that the work compacts is a "
        "soil group lower than the survey's."
    ),
    "Travel times": (
        "TR-55 worksheet 3. Sheet flow, in hours: Tt = 0.007 (nL)^0.8 / (P2^0.5 s^0.4). "
        "Shallow flow: V = 16.1345 s^0.5 unpaved and 20.3282 s^0.5 paved. Channels and pipes: "
        "V = 1.49 r^(2/3) s^0.5 / n. Tc is taken as no less than 6 minutes."
    ),
    "Ponds": (
        "Level-pool routing by storage indication. A pond that the water below stands against is "
        "routed together with it."
    ),
    "Ditches and pipes": (
        "Normal depth by Manning's equation. Headwater by HDS-5, under inlet and outlet control. "
        "Shear by HEC-15, and aprons by HEC-14. A reach delays its flow and stores none."
    ),
}


def papers(package: Package) -> list[Block]:
    """Return the parts that an engineer may want to reword."""
    if package.is_small:
        _, left, right = small_job_parts(package)
        return [*left, *right, *closing_notes(package)]
    return [*_plan_in_words(package), *_agreement(package)]


def _plan_in_words(package: Package) -> list[Block]:
    parts = [*narrative.narrative(package), *narrative.construction_plan(package)]
    parts += simplified_checklist(package)
    if package.needs("stormwater"):
        parts += [*narrative.oil_and_grease(package), *narrative.thermal(package)]
        parts += maintenance.maintenance_plan(package)
    return [*parts, doc.heading("Cost estimate"), *doc.titled(estimate_table(package))]


def _agreement(package: Package) -> list[Block]:
    return maintenance.draft_agreement(package) if package.needs("stormwater") else []


def report_pdf(
    package: Package, tables: Tables, sheet_headings: list[list[str]], changes: list[Block]
) -> tuple[bytes, list[ChecklistItem]]:
    """Return the report, and the checklist with the pages that its items came to be on."""
    result, kind = package.result, "Erosion control and stormwater report"
    if package.is_small:
        head, left, right = small_job_parts(package)
        parts, kind = (
            [doc.one_page([*head, doc.halves(left, right), *closing_notes(package)]), *changes],
            "Notes and schedule",
        )
    else:
        parts = [decision_page(package), *changes, *_plan_in_words(package)]
        parts += [*_calculations(package, tables), *_basis(package), *_agreement(package)]
        # Typst fills in the report's own pages, which are not known until it has run.
        labels = dict.fromkeys(doc.labels_in(parts), 0)
        parts += _checklist(package, [placed(i, sheet_headings, labels) for i in package.items])
    pdf, pages = doc.pdf_and_pages(
        result.name, kind, package.day, parts, invented=result.invented_data
    )
    return pdf, [placed(item, sheet_headings, pages) for item in package.items]


def _calculations(package: Package, tables: Tables) -> list[Block]:
    parts = []
    for name, own in tables.items():
        if own or name == "Peak flows":
            cited = package.sections["peak_summary"] if name == "Peak flows" else ""
            parts.append(doc.section(name, cited=cited))
            parts += [doc.text(_METHODS[name], small=True, leads=True)] if name in _METHODS else []
            parts += _after(name, package, [doc.table(table) for table in own])
    return parts


def _basis(package: Package) -> list[Block]:
    result = package.result
    designed = [plain(note, []) for note in package.facts.design.notes]
    assumed = [words for words in result.provenance.assumptions if words not in designed]
    # The tables have each pipe, ditch and apron as it is now, which an engineer may have changed.
    tabled = tuple(f"{of}{r.name}: " for r in result.runoff.reaches for of in ("", "Apron of "))
    return [
        doc.heading("Basis"),
        *doc.listed("Open questions", open_points(result)),
        *doc.listed("Warnings", cautions(result)),
        *doc.listed("Assumptions", assumed),
        *doc.listed(
            "Notes on the design as it was first made",
            [note for note in designed if not note.startswith(tabled)],
        ),
        doc.table(sources_table(result.provenance)),
    ]


def _after(name: str, package: Package, tables: list[Block]) -> list[Block]:
    """Return a part's tables, with the words and plots that go with them."""
    runoff, flows = package.result.runoff, package.flows
    if name == "Ponds" and flows:
        per_pond = len(tables) // len(runoff.ponds)
        return [
            block
            for i, pond in enumerate(runoff.ponds)
            for block in (
                *tables[i * per_pond : (i + 1) * per_pond],
                doc.heading(f"{pond.name}: flow and stage", level=2),
                doc.figure(plots.pond_plot(flows, pond.name, pond.top_ft)),
            )
        ]
    if name == "Routing":
        years = runoff.outlets[0].storms[-1].years
        words = f"The developed site in the {years}-year storm. Water runs down the page."
        return [
            doc.text(words, small=True, leads=True),
            *map(doc.figure, routing_diagrams(runoff)),
            *tables,
        ]
    if name != "Peak flows":
        return tables
    if not flows:
        return [doc.text(f"The runoff check could not be made. {runoff.question or ''}")]
    method = (
        f"NRCS unit hydrograph; 24-hour storms on the {distribution_words(runoff.distribution)} "
        f"distribution, interpolated {_HOW[runoff.interpolation]}. "
        "Run-on that only passes through is left out of the comparison."
    )
    parts = [doc.text(method, small=True, leads=True), *tables]
    parts += [doc.text(runoff.scenario.statement)] if runoff.scenario else []
    for outlet in runoff.outlets:
        parts += [
            doc.heading(f"Hydrographs at {outlet.name}", level=2),
            doc.figure(plots.outlet_plot(flows, outlet.name)),
        ]
    basins = [basin.description for basin in runoff.proposed_basins]
    if basins:
        basins.append("No such basin is part of this design.")
    parts += doc.listed("What would pass", basins)
    return parts


def checklist_row(item: ChecklistItem) -> list[object]:
    """Return an item's cells."""
    status = Marked(_STATUSES[item.status], bold=item.status == "needs_input")
    return [item.section, Marked(item.what, note=item.note), status, item.where, item.reviewer]


def _checklist(package: Package, items: list[ChecklistItem]) -> list[Block]:
    result, heading = package.result, doc.heading("Application checklist")
    if all(item.status == "not_applicable" for item in items):
        return [heading, doc.text("No permit is needed, so no item applies.")]
    rows = []
    for item in items:
        labels = [doc.label_of(at.heading) for at in item.places if at.file == "report.pdf"]
        section, what, status, _, reviewer = checklist_row(item)
        rows.append(
            [section, what, status, {"sheets": sheet_words(item.places), "refs": labels}, reviewer]
        )
    words = ["A sheet is one of the plan set, and a page one of this report."]
    words += [
        f"The {wording.PERMIT_NAMES[p].lower()} is undetermined, so its items may not be needed."
        for p, s in result.permits
        if s == "undetermined"
    ]
    table = Table("", CHECKLIST_COLUMNS, rows, widths=[0, 3, 0, 1.3, 0])
    return [doc.page_break(), heading, doc.text(" ".join(words), small=True), doc.table(table, 8.5)]
