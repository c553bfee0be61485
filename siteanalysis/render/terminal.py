"""Summaries for the terminal: the verdict first, the open questions last."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from siteanalysis.errors import printable
from siteanalysis.model.findings import NOT_STATED, Finding
from siteanalysis.model.result import RunoffResult, SiteResult, WatershedResult
from siteanalysis.model.runoff_result import Runoff
from siteanalysis.model.units import SQFT_PER_ACRE
from siteanalysis.render import wording
from siteanalysis.render.runoff_tables import ALARM, runoff_tables

_STYLES = {
    **dict.fromkeys(["required", "yes", "not met"], "bold red"),
    **dict.fromkeys(["undetermined", "may apply", "to be shown"], "bold yellow"),
    **dict.fromkeys(["not_required", "exempt", "met"], "bold cyan"),
}


def _text(words: str, style: str = "") -> Text:
    """Wrap words so that rich reads no markup in them."""
    return Text(printable(words), style)


def _console() -> Console:
    console = Console(highlight=False)
    console.width = min(console.width, 110)
    return console


def _print_verdict(console: Console, result: SiteResult) -> None:
    console.print(_text(result.name + " (invented data)" * result.invented_data, "bold"))
    for permit, name in wording.PERMIT_NAMES.items():
        status = getattr(result.permits, permit)
        cited = ", ".join(finding.section for finding in wording.reasons(result, permit))
        line = _text(f"  {name + ':':<24}")
        line += _text(status.replace("_", " ").upper(), _STYLES[status])
        console.print(line + _text(f"  {cited}".rstrip()))
    for sentence in wording.headlines(result):
        console.print(_text(f"  {sentence}"))


def _print_list(console: Console, heading: str, items: list[str]) -> None:
    if items:
        table = Table.grid(padding=(0, 1))
        table.add_column()
        table.add_column(overflow="fold")
        for item in items:
            table.add_row("  -", _text(item))
        console.print(Text(f"\n{heading}", "bold"), table)


def _findings_table(findings: list[Finding]) -> list[Text | Table]:
    shown: list[Text | Table] = []
    for heading, group in wording.sections(findings):
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for finding in group:
            word = wording.outcome_word(finding)
            is_good_news = finding.kind in ("exemption", "eligibility") and word == "yes"
            needs_title = finding.kind != "trigger" or finding.statement == NOT_STATED
            words = _text(f"{finding.title}. " * needs_title + finding.statement)
            words += _text(" Close call." * finding.close_call, "bold")
            words += _text("".join(f" {note}" for note in finding.notes), "dim")
            style = _STYLES.get("exempt" if is_good_news else word, "")
            table.add_row(_text(f"  {finding.section}"), _text(word, style), words)
        shown += [Text(f"\n{heading}", "bold"), table]
    return shown


def _table(first: str, *others: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _print_runoff(console: Console, runoff: Runoff) -> None:
    for heading, columns, rows in runoff_tables(runoff):
        table = _table(*columns)
        for row in rows:
            table.add_row(
                *(_text(cell.removeprefix(ALARM), "red" * cell.startswith(ALARM)) for cell in row)
            )
        console.print(Text(f"\n{heading}", "bold"), table)
    for basin in runoff.proposed_basins:
        console.print(Text("\nWhat would pass", "bold"))
        console.print(_text(basin.description + " Paste this at the end of the file:"))
        for line in basin.toml.splitlines():
            console.print(_text(line), soft_wrap=True)


def _print_ending(console: Console, result: SiteResult | RunoffResult, wrote: str) -> None:
    judged = [
        f"{found.section}: {item}" for found in result.findings for item in found.for_reviewer
    ]
    _print_list(console, "Left to the plan reviewer", judged)
    _print_list(console, "Warnings", result.warnings)
    _print_list(console, "Assumptions", result.provenance.assumptions)
    _print_list(console, "Notice", result.notices)
    console.print()
    console.print(_text(f"Wrote {wrote}"), soft_wrap=True)
    _print_list(console, "Open questions", result.questions or ["None."])


def print_runoff(result: RunoffResult, folder: Path) -> None:
    """Print a runoff model's result."""
    console = _console()
    console.print(_text(result.name, "bold"))
    console.print(*_findings_table(result.findings))
    _print_runoff(console, result.runoff)
    _print_ending(console, result, str(folder / "result.json"))


def print_site(result: SiteResult, folder: Path) -> None:
    """Print one site's result."""
    console = _console()
    _print_verdict(console, result)
    console.print(*_findings_table(result.findings))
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
    _print_list(console, "The site", lines)
    _print_runoff(console, result.runoff)
    _print_ending(console, result, f"{folder / 'map.html'} and result.json")


def print_watersheds(result: WatershedResult, folder: Path) -> None:
    """Print each watershed's size."""
    console = _console()
    if result.invented_data:
        console.print("The data is invented. It shows no real place.")
    table = _table("Outlet", "Acres", "Complete", "Moved ft", "Longest path ft", "Drains to")
    for found in result.watersheds:
        table.add_row(
            _text(found.name),
            f"{found.acres:,.2f}",
            "yes" if found.complete else Text("no", "bold yellow"),
            f"{found.snapped_ft:,.1f}",
            f"{found.longest_path_ft:,.0f}",
            _text(found.drains_to or ""),
        )
    console.print(table)
    _print_list(console, "Warnings", result.warnings)
    _print_list(console, "Assumptions", result.provenance.assumptions)
    console.print()
    console.print(
        _text(f"Wrote {folder / 'watersheds.gpkg'}, map.html and result.json"), soft_wrap=True
    )


def print_demo(results: dict[str, SiteResult], folder: Path) -> None:
    """Print the verdict on each of the demo's proposals."""
    console = _console()
    console.print("An invented village: its ground, soils, parcels and proposals are not real.\n")
    for name, result in results.items():
        _print_verdict(console, result)
        console.print(_text(f"  Map: {folder / 'outputs' / name / 'map.html'}"), soft_wrap=True)
        console.print()
    for job, file in (("watersheds", "map.html"), ("runoff", "result.json")):
        console.print(_text(f"The {job} job: {folder / 'outputs' / job / file}"), soft_wrap=True)
    console.print()
    name = list(results)[-1]
    command = (
        f"siteanalysis site {folder / 'sites' / name / 'site.toml'} -o {folder / 'outputs' / name}"
    )
    console.print("Open a map in a browser. For the full summary, or after editing a site file:")
    console.print(_text(f"  {command}"), soft_wrap=True)


def print_init(written: list[Path], folder: Path) -> None:
    """Print what `init` made, and what to do next."""
    console = _console()
    for path in written:
        console.print(_text(f"Wrote {path}"), soft_wrap=True)
    if not written:
        console.print("Every starter file is already there. Nothing was changed.")
    steps = [
        f"Put a DEM, parcels and soils in {folder / 'data' / 'raw'}.",
        "Name them in siteanalysis.toml.",
        "Copy the starter in sites/ that is nearest to your job, and fill it in.",
        "Run: siteanalysis site sites/YOUR_JOB.toml -o outputs/YOUR_JOB",
    ]
    _print_list(console, "Next", steps)
