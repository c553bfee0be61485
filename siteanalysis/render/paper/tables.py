"""The package's tables. Their figures are the result's, set out so that each can be checked."""

from dataclasses import replace

from siteanalysis.render import wording
from siteanalysis.render.paper.area_tags import subarea_tags
from siteanalysis.render.paper.design_tables import (
    pond_tables,
    reach_tables,
    sediment_table,
)
from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.render.paper.papers.decision import figure_of, left_to_reviewer
from siteanalysis.render.paper.papers.project_data import soils_table
from siteanalysis.render.paper.soil_loss_tables import soil_loss_tables
from siteanalysis.render.paper.worksheets import (
    curve_numbers,
    peaks,
    subareas,
    travel_times,
    typed_figures,
)
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import Runoff, distribution_words

Tables = dict[str, list[Table]]


def all_tables(package: Package) -> Tables:
    """Return the tables of each part of the report. A part with nothing to show has none."""
    result, flows, runoff = package.result, package.flows, package.result.runoff
    # A share of an area has that area's worksheets, and run-on is the same before and after.
    worked = [
        area
        for area in runoff.subareas
        if area.kind == "own" or (area.kind, area.condition) == ("run_on", "post")
    ]
    tags = subarea_tags(package) if runoff.outlets else {}
    return {
        "Findings": [_findings(*group) for group in wording.sections(result.findings)],
        "Other permits": [_other_permits(result.other_permits)] if result.other_permits else [],
        "Peak flows": [peaks(runoff), *_scenario(runoff)] if runoff.outlets else [],
        "Routing": [subareas(runoff, tags)] if runoff.outlets else [],
        "Typed figures": [typed_figures(runoff)] if runoff.typed_figures else [],
        "Curve numbers": curve_numbers(worked, runoff, tags),
        "Travel times": travel_times(worked, flows, tags) if flows else [],
        "Ponds": [t for pond in runoff.ponds if flows for t in pond_tables(pond, flows)],
        "Ditches and pipes": reach_tables(runoff, flows, package.aprons)
        if runoff.reaches and flows
        else [],
        "Sediment": [sediment_table(runoff.ponds)] if runoff.ponds else [],
        "Soil loss": soil_loss_tables(result.soil_loss) if result.soil_loss else [],
        "Soils": [soils_table(result)],
    }


def _scenario(runoff: Runoff) -> list[Table]:
    """Return the peaks in another authority's storms, if those were run."""
    if (scenario := runoff.scenario) is None:
        return []
    table = peaks(runoff.model_copy(update={"outlets": scenario.outlets}))
    title = f"Unconfirmed: peak flow in cfs with {scenario.name}"
    note = f"On the {distribution_words(scenario.distribution)} distribution. {table.note}"
    return [replace(table, title=title, note=note)]


def _is_notable(finding: Finding) -> bool:
    """Pick out what applies or still may, and a standard that binds and is not met."""
    if finding.kind == "standard":
        return finding.applies != "undetermined" and finding.outcome == "no"
    return finding.outcome != "no"


def _findings(name: str, findings: list[Finding]) -> Table:
    rows = []
    for finding in findings:
        word = wording.outcome_word(finding)
        if finding.close_call:
            word += ", close call"
        notes = [*finding.notes, *left_to_reviewer(finding)]
        if finding.value is not None:
            notes.append(f"Source: {finding.source}.")
        words = Marked(wording.titled(finding), note=" ".join(notes))
        figures = [figure_of(value, finding.unit) for value in (finding.value, finding.threshold)]
        rows.append(
            [
                finding.section,
                words,
                *figures,
                (finding.unit or "").removesuffix(" impervious"),
                Marked(word, bold=_is_notable(finding)),
            ]
        )
    columns = [
        ("Section", None),
        ("Finding", None),
        ("Value", 1),
        ("Limit", 1),
        ("Unit", None),
        ("Answer", None),
    ]
    return Table(name, columns, rows, widths=[0, 5.5, 0, 0, 0, 1.25])


def _other_permits(screens: list[OtherPermit]) -> Table:
    rows = [
        [
            screen.section,
            Marked(f"{screen.title}. {screen.statement}", note=wording.screen_remarks(screen)),
            Marked(screen.outcome, bold=screen.outcome != "no"),
        ]
        for screen in wording.by_urgency(screens)
    ]
    note = (
        "These are screens, and no authority's decision. Copies of any permits are the applicant's."
    )
    columns = [("Rule", None), ("Screen", None), ("Applies", None)]
    return Table("Other authorities' rules", columns, rows, note, [1, 4.5, 0])
