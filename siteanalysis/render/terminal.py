"""Summaries for the terminal: the verdict first, the open questions last."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from siteanalysis.errors import printable
from siteanalysis.model.findings import NOT_STATED
from siteanalysis.model.result import SiteResult, WatershedResult
from siteanalysis.model.units import SQFT_PER_ACRE
from siteanalysis.render import wording

_STYLES = {
    **dict.fromkeys(["required", "yes", "not met"], "bold red"),
    **dict.fromkeys(["undetermined", "may apply"], "bold yellow"),
    **dict.fromkeys(["not_required", "exempt", "met", "applies"], "bold cyan"),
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


def _findings_table(result: SiteResult) -> list[Text | Table]:
    shown: list[Text | Table] = []
    for heading, findings in wording.sections(result):
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for finding in findings:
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


def _runoff_table(result: SiteResult) -> Table:
    table = Table(
        "Outlet", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    storms = [f"{storm.years}-yr cfs" for storm in result.runoff.outlets[0].storms]
    for heading in ("", "Acres", "Run-on", "CN", "Tc min", *storms):
        table.add_column(heading, justify="right" if heading else "left")
    outlets = {outlet.name: outlet for outlet in result.runoff.outlets}
    for area in sorted(result.drainage_areas, key=lambda area: area.name):
        is_pre = area.condition == "pre"
        peaks = [
            Text(f"{s.pre_cfs if is_pre else s.post_cfs:,.2f}", "red" * (s.rises and not is_pre))
            for s in outlets[area.name].storms
        ]
        table.add_row(
            _text(area.name),
            "before" if is_pre else "after",
            f"{area.onsite_acres:,.2f}",
            f"{area.offsite_acres:,.2f}{'' if area.offsite_complete else '+'}",
            f"{area.cn:.1f}",
            f"{area.tc_min:.1f}",
            *peaks,
        )
    return table


def print_site(result: SiteResult, folder: Path) -> None:
    """Print one site's result."""
    console = _console()
    _print_verdict(console, result)
    console.print(*_findings_table(result))
    site_sqft = result.measurements.site_area_sqft or 1
    shares = [
        f"{group} {sqft / site_sqft:.0%}" for group, sqft in result.measurements.hsg_sqft.items()
    ]
    console.print(
        Text("\nRunoff", "bold"),
        Text(f"({site_sqft / SQFT_PER_ACRE:,.2f} acres; soil groups {', '.join(shares)})"),
    )
    console.print(_runoff_table(result) if result.runoff.outlets else "  Not computed.")
    _print_list(console, "Warnings", result.warnings)
    _print_list(console, "Assumptions", result.provenance.assumptions)
    _print_list(console, "Notice", result.notices)
    console.print()
    console.print(_text(f"Wrote {folder / 'map.html'} and result.json"), soft_wrap=True)
    _print_list(console, "Open questions", result.questions or ["None."])


def print_watersheds(result: WatershedResult, folder: Path) -> None:
    """Print each watershed's size."""
    console = _console()
    table = Table("Outlet", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Acres", "Complete", "Moved ft", "Longest path ft", "Drains to"):
        table.add_column(heading, justify="right")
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
