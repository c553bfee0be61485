"""Summaries for the terminal: the verdict first, the open questions last."""

from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.launching import command_line
from siteanalysis.render import wording
from siteanalysis.render.console import STYLES, new_console, plain, print_list, ruled_table
from siteanalysis.render.runoff_tables import ALARM, runoff_tables
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.result import RunoffResult, SiteResult, WatershedResult
from siteanalysis.schema.runoff_result import Runoff


def _print_verdict(console: Console, result: SiteResult) -> None:
    console.print(plain(wording.marked_if_invented(result.name, result.invented_data), "bold"))
    for permit, name in wording.PERMIT_NAMES.items():
        status = getattr(result.permits, permit)
        cited = ", ".join(
            finding.section for finding in wording.reasons(result.permits, result.findings, permit)
        )
        line = plain(f"  {name + ':':<24}")
        line += plain(status.replace("_", " ").upper(), STYLES[status])
        console.print(line + plain(f"  {cited}".rstrip()))
    for sentence in wording.headlines(result):
        console.print(plain(f"  {sentence}"))


def _answers_grid() -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    return table


def _print_other_permits(console: Console, screens: list[OtherPermit]) -> None:
    table = _answers_grid()
    for screen in wording.by_urgency(screens):
        words = plain(f"{screen.title}. {screen.statement}")
        if screen.close_call:
            words += plain(" Close call.", "bold")
        words += plain(
            "".join(f" {each}" for each in [*screen.notes, screen.question] if each), "dim"
        )
        outcome = plain(screen.outcome, STYLES.get(screen.outcome, ""))
        table.add_row(plain(f"  {screen.section}"), outcome, words)
    console.print(Text(f"\n{wording.OTHER_PERMITS}", "bold"), table)


def _findings_table(findings: list[Finding]) -> list[Text | Table]:
    shown: list[Text | Table] = []
    for heading, group in wording.sections(findings):
        table = _answers_grid()
        for finding in group:
            word = wording.outcome_word(finding)
            is_good_news = finding.kind in ("exemption", "eligibility") and finding.answer
            words = plain(wording.titled(finding))
            if finding.close_call:
                words += plain(" Close call.", "bold")
            words += plain("".join(f" {note}" for note in finding.notes), "dim")
            style = STYLES.get("exempt" if is_good_news else word, "")
            table.add_row(plain(f"  {finding.section}"), plain(word, style), words)
        shown += [Text(f"\n{heading}", "bold"), table]
    return shown


def _print_runoff(console: Console, runoff: Runoff) -> None:
    for heading, columns, rows in runoff_tables(runoff):
        table = ruled_table(*columns)
        for row in rows:
            table.add_row(
                *(
                    plain(cell.removeprefix(ALARM), "red" if cell.startswith(ALARM) else "")
                    for cell in row
                )
            )
        console.print(Text(f"\n{heading}", "bold"), table)
    for basin in runoff.proposed_basins:
        console.print(Text("\nWhat would pass", "bold"))
        console.print(plain(basin.description + " Paste this at the end of the file:"))
        for line in basin.toml.splitlines():
            console.print(plain(line), soft_wrap=True)


def _print_ending(console: Console, result: SiteResult | RunoffResult, wrote: str) -> None:
    judged = [
        f"{finding.section}: {item}"
        for finding in result.findings
        if finding.applies != "undetermined"
        for item in finding.for_reviewer
    ]
    print_list(console, "Left to the plan reviewer", judged)
    print_list(console, "Warnings", result.warnings)
    print_list(console, "Assumptions", result.provenance.assumptions)
    print_list(console, "Notice", result.notices)
    console.print()
    console.print(plain(f"Wrote {wrote}"), soft_wrap=True)
    print_list(console, "Open questions", result.questions or ["None."])


def print_runoff(result: RunoffResult, folder: Path) -> None:
    """Print a runoff model's result."""
    console = new_console()
    console.print(plain(result.name, "bold"))
    if result.runoff.scenario:
        console.print(plain(result.runoff.scenario.statement))
    console.print(*_findings_table(result.findings))
    _print_runoff(console, result.runoff)
    _print_ending(console, result, str(folder / "result.json"))


def print_site(result: SiteResult, folder: Path) -> None:
    """Print one site's result."""
    console = new_console()
    _print_verdict(console, result)
    console.print(*_findings_table(result.findings))
    _print_other_permits(console, result.other_permits)
    site_sqft = result.measurements.site_area_sqft or 1
    shares = [
        f"{group} {sqft / site_sqft:.0%}" for group, sqft in result.measurements.hsg_sqft.items()
    ]
    lines = [f"{site_sqft / SQFT_PER_ACRE:,.2f} acres; soil groups {', '.join(shares)}."]
    lines += [
        f"{area.name} drains {area.onsite_acres:,.2f} acres of it, and "
        f"{'' if area.offsite_complete else 'at least '}{area.offsite_acres:,.2f} of run-on."
        for area in result.drainage_areas
        if area.condition == "pre"
    ]
    print_list(console, "The site", lines)
    _print_runoff(console, result.runoff)
    _print_ending(console, result, f"{folder / 'map.html'} and result.json")


def print_report(result: SiteResult, folder: Path, *, memo_only: bool) -> None:
    """Print the verdict, and the files of the package."""
    console = new_console()
    _print_verdict(console, result)
    print_list(console, "Warnings", result.warnings)
    files = [
        "memo.pdf: one page for the planner",
        "report.pdf and sheets.pdf: the papers and the plan set, to hand in",
        "papers.docx and site.dxf: the same, to edit",
        "site.gpkg, tables.xlsx, map.html, submittal.json and result.json",
    ]
    if result.runoff.outlets:
        files.append("hydrographs.csv and swmm.inp")
    print_list(console, f"Wrote in {folder}", [files[0], "result.json"] if memo_only else files)
    print_list(console, "The application still needs", _lacking(result.checklist))
    print_list(console, "Open questions", result.questions or ["None."])


def _lacking(checklist: list[ChecklistItem]) -> list[str]:
    """Say what needs input. Items that lack the same thing are counted with the first."""
    by_note: dict[str, list[ChecklistItem]] = {}
    for item in checklist:
        if item.status == "needs_input":
            by_note.setdefault(item.note, []).append(item)
    return [
        f"{first.section} {first.what}{f', and {len(more)} more' if more else ''}. {first.note}"
        + (f" ({', '.join(first.keys)})" if first.keys else "")
        for first, *more in by_note.values()
    ]


def print_watersheds(result: WatershedResult, folder: Path) -> None:
    """Print each watershed's size."""
    console = new_console()
    if result.invented_data:
        console.print("The data is invented. It shows no real place.")
    table = ruled_table("Outlet", "Acres", "Complete", "Moved ft", "Longest path ft", "Drains to")
    for watershed in result.watersheds:
        table.add_row(
            plain(watershed.name),
            f"{watershed.acres:,.2f}",
            "yes" if watershed.complete else Text("no", "bold yellow"),
            f"{watershed.snapped_ft:,.1f}",
            f"{watershed.longest_path_ft:,.0f}",
            plain(watershed.drains_to or ""),
        )
    console.print(table)
    print_list(console, "Warnings", result.warnings)
    print_list(console, "Assumptions", result.provenance.assumptions)
    console.print()
    console.print(
        plain(f"Wrote {folder / 'watersheds.gpkg'}, map.html and result.json"), soft_wrap=True
    )


def print_demo(results: dict[str, SiteResult], folder: Path, designed: str) -> None:
    """Print the verdict on each of the demo's proposals, and where the `designed` one is."""
    console = new_console()
    console.print("An invented village: its ground, soils, parcels and proposals are not real.\n")
    for name, result in results.items():
        _print_verdict(console, result)
        console.print(plain(f"  Map: {folder / 'outputs' / name / 'map.html'}"), soft_wrap=True)
        console.print()
    report = folder / "outputs" / list(results)[-1] / "report.pdf"
    console.print(plain(f"The report job: {report}"), soft_wrap=True)
    if (design := folder / "outputs" / designed / "map.html").is_file():
        console.print(plain(f"The design job: {design}"), soft_wrap=True)
    for job, file in (
        ("village", "map.html"),
        ("watersheds", "map.html"),
        ("runoff", "result.json"),
    ):
        console.print(plain(f"The {job} job: {folder / 'outputs' / job / file}"), soft_wrap=True)
    console.print()
    name = list(results)[-1]
    command = command_line("site", folder / "sites" / name, "-o", folder / "outputs" / name)
    console.print("Open a map in a browser. For the full summary, or after editing a site file:")
    console.print(plain(f"  {command}"), soft_wrap=True)
    console.print("To find a parcel and draw some work on it yourself:")
    console.print(plain(f"  {command_line('serve', folder)}"), soft_wrap=True)


def print_steps(console: Console, steps: list[str]) -> None:
    """Print what to do next. No line is broken, so that a command in one can be copied."""
    if steps:
        console.print(Text("\nNext", "bold"))
    for step in steps:
        console.print(plain(f"  - {step}"), soft_wrap=True)


def print_init(written: list[Path], folder: Path) -> None:
    """Print what `init` made, and what to do next."""
    console = new_console()
    for path in written:
        console.print(plain(f"Wrote {path}"), soft_wrap=True)
    if not written:
        console.print("Every starter file is already there. Nothing was changed.")
    starter = folder / "sites" / "YOUR_JOB.toml"
    steps = [
        f"Get the public data: {command_line('fetch', folder)}",
        f"Or put your own in {folder / 'data' / 'raw'}, and name it in siteanalysis.toml.",
        "Copy the starter in sites/ that is nearest to your job, and fill it in.",
        f"Run: {command_line('site', starter, '-o', folder / 'outputs' / 'YOUR_JOB')}",
    ]
    print_steps(console, steps)


def print_design(result: SiteResult, folder: Path) -> None:
    """Print a design's verdict, what it builds, and what it leaves open."""
    console = new_console()
    _print_verdict(console, result)
    console.print(*_findings_table([f for f in result.findings if f.kind == "standard"]))
    _print_runoff(console, result.runoff.model_copy(update={"proposed_basins": []}))
    _print_ending(console, result, f"{folder / 'site.toml'}, its grading and shapes, and map.html")
    shortfalls = [
        each.words for each in result.warning_details if each.code == "design_falls_short"
    ]
    print_list(console, "THIS DESIGN FALLS SHORT", shortfalls)
