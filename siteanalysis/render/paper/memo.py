"""The planner's screening memo: one page, for a site or a bare parcel."""

from datetime import date

from siteanalysis.core.grid import Geometry
from siteanalysis.render import parcel_words, wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper import small_maps
from siteanalysis.render.paper.document import Block, Marked, Table
from siteanalysis.render.paper.papers.decision import site_line, verdicts
from siteanalysis.render.paper.plain_words import plain
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.package import Package
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import ParcelResult

_KIND = "Screening memo"
_FEW_SCREENS = 3


def _closing(notices: list[str], section: str) -> Block:
    basis = (
        f"This memo is a basis for a preliminary review letter ({section}), and no "
        "promise of a permit."
    )
    return doc.text(" ".join([basis, *notices]), small=True)


def _bears_on_the_verdict(finding: Finding) -> bool:
    """Leave out the standards, unclaimed exemptions, and a stated "no" with nothing to add."""
    if finding.kind == "standard" or finding.is_unclaimed:
        return False
    is_bare_no = finding.outcome == "no" and finding.threshold is None and not finding.notes
    return finding.kind == "exemption" or not is_bare_no


def _finding_rows(findings: list[Finding]) -> list[list[str | Marked]]:
    """Return each finding with its cautions. One that several share is given once."""
    rows: list[list[str | Marked]] = []
    said: set[str] = set()
    for finding in findings:
        notes = [note for note in finding.notes if note not in said]
        said.update(notes)
        if finding.answer and finding.margin:
            notes.insert(0, finding.margin)
        words = Marked(wording.titled(finding), note=" ".join(notes))
        rows.append([finding.section, words, Marked(finding.outcome, bold=finding.outcome != "no")])
    return rows


def _other_permits(screens: list[OtherPermit]) -> list[Block]:
    """Give in full each screen that is not a plain no, unless many are open. Name the rest."""
    clear = [screen for screen in screens if screen.outcome == "no" and not screen.unconfirmed]
    unknown = [screen for screen in screens if screen.outcome == "undetermined"]
    unknown = unknown if len(unknown) > _FEW_SCREENS else []
    rows = [
        [
            screen.section,
            Marked(f"{screen.title}. {screen.statement}", note=wording.screen_remarks(screen)),
            Marked(screen.outcome, bold=screen.outcome != "no"),
        ]
        for screen in wording.by_urgency(screens)
        if screen not in clear + unknown
    ]
    if unknown:
        titles = "; ".join(screen.title.lower() for screen in unknown)
        asked = " ".join(dict.fromkeys(map(wording.screen_remarks, unknown)))
        cell = Marked(f"Not ruled out: {titles}.", note=asked)
        rows.append(["", cell, Marked("undetermined", bold=True)])
    parts = [doc.heading(wording.OTHER_PERMITS, level=2)]
    if rows:
        columns = [("Rule", None), ("Screen", None), ("", None)]
        parts.append(doc.table(Table("", columns, rows, widths=[0, 1, 0]), 8.5))
    if clear:
        titles = "; ".join(screen.title.lower() for screen in clear)
        words = (
            f"The drawing and the layers show no call for: {titles}. A map cannot prove that there "
            "is no wetland, or that a stream is not navigable. If in doubt, ask the Wisconsin DNR."
        )
        parts.append(doc.text(words, small=True))
    return parts


def _assumed(assumptions: list[str]) -> list[Block]:
    if not assumptions:
        return []
    return [doc.heading("Assumptions", level=2), doc.text(" ".join(assumptions), small=True)]


def site_memo(package: Package) -> bytes:
    """Return the memo on a proposal."""
    result, scene = package.result, package.scene
    figure = doc.figure(small_maps.site_map(scene, package.steep))
    rows = _finding_rows([f for f in result.findings if _bears_on_the_verdict(f)])
    columns = [("Section", None), ("Finding", None), ("", None)]
    standards = [
        f"{f.title} ({f.section}): {wording.outcome_word(f)}"
        for f in result.findings
        if f.kind == "standard"
    ]
    # A design's own notes and questions would fill the page. The report has them.
    warnings = [each.words for each in result.warning_details if each.code != "design_question"]
    if count := len(result.warning_details) - len(warnings):
        warnings.append(f"Questions that the design raises: {count}, in the report.")
    of_the_design = {plain(note, []) for note in package.facts.design.notes[1:]}
    parts = [
        doc.title(result.name, site_line(result)),
        verdicts(result),
        doc.text(" ".join(wording.headlines(result))),
        doc.beside([doc.table(Table("", columns, rows, widths=[0, 1, 0]), 9)], [figure]),
        *(
            [
                doc.heading("Standards that a plan has to meet", level=2),
                doc.text("; ".join(standards) + ".", small=True),
            ]
            if standards
            else []
        ),
        *_other_permits(result.other_permits),
        *doc.listed("Open questions", [each.words for each in result.question_details]),
        *doc.listed("Warnings", warnings),
        *_assumed([each for each in result.provenance.assumptions if each not in of_the_design]),
        _closing(result.notices, package.sections["review_letter"]),
    ]
    return doc.pdf(
        result.name, _KIND, package.day, [doc.one_page(parts)], invented=result.invented_data
    )


def parcel_memo(
    result: ParcelResult, scene: VillageScene, steep: Geometry, day: date, section: str
) -> bytes:
    """Return the memo on the first of a scene's parcels."""
    parcel, limits = result.parcel, result.thresholds
    figure = doc.figure(small_maps.parcel_map(scene, steep, limits.steep_pct))
    facts = [[Marked(name, bold=True), words] for name, words in parcel_words.card(parcel, limits)]
    name = parcel_words.full_title(parcel)
    parts = [
        doc.title(name, f"Before there is a plan. {result.provenance.ordinance}."),
        doc.beside(
            [doc.table(Table("", [("The ground", None), ("", None)], facts, widths=[1, 2.4]), 9)],
            [figure],
        ),
    ]
    for permit, words in wording.PERMIT_NAMES.items():
        rows = [[t.section, t.statement] for t in result.triggers if t.permit == permit]
        columns = [(words, None), ("is needed for any of these, unless the work is exempt", None)]
        parts.append(doc.table(Table("", columns, rows, widths=[1, 3.4]), 9))
    parts += [
        doc.text(" ".join(filter(None, [wording.THERMAL[parcel.cold_water], parcel.question]))),
        *doc.listed("Warnings", [each.words for each in result.warning_details]),
        _closing(result.notices, section),
    ]
    return doc.pdf(name, _KIND, day, [doc.one_page(parts)], invented=result.invented_data)
