"""The planner's screening memo: one page, for a site or a bare parcel."""

from datetime import date

from siteanalysis.model.grid import Geometry
from siteanalysis.model.package import Package
from siteanalysis.model.scene import VillageScene
from siteanalysis.model.village import ParcelResult
from siteanalysis.render import parcel_words, wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.document import Block, Marked, Table
from siteanalysis.render.paper.plan import Paper, Plan, drawing_style, svg_of
from siteanalysis.render.paper.report import site_line, verdicts
from siteanalysis.render.paper.sheets import draw_context
from siteanalysis.render.paper.symbols import Key

_KIND = "Screening memo"
_MAP_IN, _LEGEND_ROW_IN = 3.2, 0.16
_LEGEND_ROWS = 6


def _key(focus: Geometry) -> Key:
    legend_in = _LEGEND_ROWS * _LEGEND_ROW_IN
    paper = Paper(_MAP_IN + 0.04, _MAP_IN + legend_in)
    plan = Plan(
        paper, (0.02, legend_in + 0.6, _MAP_IN + 0.02, _MAP_IN + legend_in - 0.02), focus, 0.78
    )
    return Key(plan)


def _finished(key: Key) -> Block:
    top = _LEGEND_ROWS * _LEGEND_ROW_IN
    key.plan.frame()
    key.plan.compass(0.1, top + 0.3, 2)
    for row, words in enumerate([*key.shown][::-1][: 2 * _LEGEND_ROWS]):
        key.swatch(words, 0.03 + row % 2 * _MAP_IN / 2.1, top - (row // 2 + 0.5) * _LEGEND_ROW_IN)
    return doc.figure(svg_of(key.plan.paper.figure))


def _closing(notices: list[str], section: str) -> Block:
    basis = (
        f"This memo is a basis for a preliminary review letter ({section}), and no "
        "promise of a permit."
    )
    return doc.text(" ".join([basis, *notices]), small=True)


def site_memo(package: Package) -> bytes:
    """Return the memo on a proposal."""
    result, scene = package.result, package.scene
    with drawing_style():
        key = _key(scene.site | scene.disturbed)
        key.draw("Wetland", scene.around.wetlands)
        key.draw("Floodplain", scene.around.floodplain)
        draw_context(key, package, proposed=True)
        key.draw("Steep slope", package.steep, f"Slope over {scene.steep_pct:g}%")
        key.draw("Limits of disturbance", scene.disturbed)
        key.draw("Site boundary", scene.site.boundary)
        figure = _finished(key)
    telling = [
        f
        for f in result.findings
        if f.kind != "standard"
        and (f.outcome != "no" or f.threshold is not None)
        and wording.worth_showing(f)
    ]
    rows = [
        [
            f.section,
            wording.titled(f),
            Marked(f.outcome, bold=f.outcome != "no"),
        ]
        for f in telling
    ]
    columns = [("Section", None), ("Finding", None), ("", None)]
    standards = [
        f"{f.title} ({f.section}): {wording.outcome_word(f)}"
        for f in result.findings
        if f.kind == "standard"
    ]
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
        *doc.listed("Still to be answered", result.questions, 4),
        *doc.listed("Warnings", result.warnings, 3),
        _closing(result.notices, package.sections["review_letter"]),
    ]
    return doc.pdf(
        result.name, _KIND, package.day, [doc.one_page(parts)], invented=result.invented_data
    )


def parcel_memo(
    result: ParcelResult, scene: VillageScene, steep: Geometry, day: date, section: str
) -> bytes:
    """Return the memo on the first of a scene's parcels."""
    parcel, limits, around = result.parcel, result.thresholds, scene.around
    own, *others = filter(None, scene.parcels)
    with drawing_style():
        key = _key(own)
        key.draw("Wetland", around.wetlands)
        key.draw("Floodplain", around.floodplain)
        key.draw("Steep slope", steep, f"Slope over {limits.steep_pct:g}%")
        key.draw("Other lot line", [lot.boundary for lot in others])
        key.draw("Mapped stream", [line.geometry for line in around.streams or []])
        key.draw("Cold water", around.cold_water)
        key.draw("Site boundary", own.boundary, "The parcel")
        figure = _finished(key)
    pairs = zip(parcel_words.headings(limits), parcel_words.facts(parcel, limits), strict=True)
    facts = [[Marked(name, bold=True), words] for name, words in pairs if words]
    name = ", ".join(filter(None, [parcel_words.title(parcel), parcel.address[:60]]))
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
        *doc.listed("Warnings", result.warnings, 3),
        _closing(result.notices, section),
    ]
    return doc.pdf(name, _KIND, day, [doc.one_page(parts)], invented=result.invented_data)
