"""Words that the terminal and the map share."""

import re
from typing import TYPE_CHECKING

from siteanalysis.schema.findings import Finding, Permits
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.result import SiteResult

if TYPE_CHECKING:
    from siteanalysis.schema.village import VillageResult

OTHER_PERMITS = "Other permits"
PERMIT_NAMES = {"erosion_control": "Erosion control permit", "stormwater": "Stormwater permit"}
_PEAK_WORDS = {
    "yes": "Peak runoff rises",
    "no": "Peak runoff does not rise",
    "undetermined": "Whether peak runoff rises is undetermined",
}
ENDINGS = {
    "cold_water": "cold water",
    "stream_to_cold_water": "a mapped stream that leads to cold water",
    "closed_depression": "a closed depression",
    "edge_of_data": "the edge of the elevation data",
}
DEPRESSIONS = {
    "likely_culvert": "Likely culvert",
    "depression": "Depression, filled",
    "closed": "Depression, closed",
}
_COLD_WORDS = {
    "yes": "The site drains to cold water",
    "no": "The site does not drain to cold water",
    "undetermined": "Whether the site drains to cold water is undetermined",
}
THERMAL = {
    "yes": "A stormwater plan here has to include thermal control.",
    "no": "A stormwater plan here needs no thermal control.",
    "undetermined": "A stormwater plan here may have to include thermal control.",
}
_OTHER_ROWS = {
    "same_ground": "stacked on another's ground",
    "no_number": "with no number",
    "not_a_parcel": "of right-of-way or water",
    "failed": "that could not be measured",
}


def row_count(result: "VillageResult") -> str:
    """Account for every row of the parcel layer."""
    counts = result.counts["status"]
    parts = [f"{counts.get('screened', 0):,} parcels on {result.acres:,.1f} acres"]
    parts += [f"{counts[key]:,} {words}" for key, words in _OTHER_ROWS.items() if counts.get(key)]
    if merged := result.input_rows - sum(counts.values()):
        parts.append(f"{merged:,} that repeat a number and were joined to it")
    return f"Of the layer's {result.input_rows:,} rows: {'; '.join(parts)}."


def answer_counts(result: "VillageResult") -> list[tuple[str, list[int]]]:
    """Return how many numbered parcels are yes, no and undetermined on each question."""
    limits = result.thresholds
    labels = {
        "cold_water": "Drains to cold water",
        "steep_slope": f"Has slopes over {limits.steep_pct:g}%",
        "long_channel": f"Has over {limits.channel_ft:g} ft of channel",
        "simplified_checklist": "May use the checklist",
    }
    return [
        (label, [result.counts[key].get(answer, 0) for answer in ("yes", "no", "undetermined")])
        for key, label in labels.items()
    ]


def acres(size: float, is_complete: bool) -> str:
    """Write a watershed's acres. One that the data cuts off may be larger."""
    return f"{size:,.1f}" if is_complete else f"at least {size:,.1f}"


def marked_if_invented(name: str, is_invented: bool) -> str:
    """Return a result's heading."""
    return f"{name} (invented data)" if is_invented else name


def titled(finding: Finding) -> str:
    """Return a finding's sentence, after its title where it would not be clear alone."""
    needs_title = finding.kind != "trigger" or finding.waits_on_a_fact
    return f"{finding.title}. {finding.statement}" if needs_title else finding.statement


def cover_words(cover: str) -> str:
    """Write a TR-55 cover's name as words."""
    if cover == "impervious_paved_roof":
        return "Paving and roofs"
    fractions = re.sub(r"(\d)_(\d)", r"\1/\2", cover.replace("/", ", "))
    return fractions.replace("_", " ").capitalize()


def headlines(result: SiteResult) -> list[str]:
    """Return the sentences that follow the verdict."""
    has_rate_control = any(
        finding.section in result.standards and finding.unit == "cfs" for finding in result.findings
    )
    peak = _PEAK_WORDS[result.runoff.peak_rises]
    if result.runoff.peak_rises == "yes" and not has_rate_control:
        peak += ", but rate control does not apply"
    others = other_permits_headline(result.other_permits)
    scenario = [result.runoff.scenario.statement] if result.runoff.scenario else []
    return [f"{peak}.", f"{_COLD_WORDS[result.cold_water]}.", *others, *scenario]


def other_permits_headline(screens: list[OtherPermit]) -> list[str]:
    """Name the other authorities' rules that reach the work, and those that may."""
    sentences = []
    for outcome, opening in (
        ("yes", "Other permits to ask about"),
        ("undetermined", "Not ruled out"),
    ):
        if titles := [screen.title.lower() for screen in screens if screen.outcome == outcome]:
            sentences.append(f"{opening}: {'; '.join(titles)}.")
    return sentences


def screen_remarks(screen: OtherPermit) -> str:
    """Return what follows a screen's statement: its notes, and the question that settles it."""
    question = [screen.question_detail.words] if screen.question_detail else []
    return " ".join([*screen.notes, *question])


def by_urgency(screens: list[OtherPermit]) -> list[OtherPermit]:
    """Put first the screens that are yes, and last those that are no."""
    return sorted(screens, key=lambda screen: ("yes", "undetermined", "no").index(screen.outcome))


def reasons(permits: Permits, findings: list[Finding], permit: str) -> list[Finding]:
    """Return the findings that explain a permit's status."""
    status = getattr(permits, permit)
    kinds = ("exemption",) if status == "exempt" else ("trigger", "exemption")
    outcome = "undetermined" if status == "undetermined" else "yes"
    mine = [f for f in findings if f.permit in (permit, None) and f.kind in kinds]
    deciding = [f for f in mine if f.outcome == outcome]
    if status == "required":
        return [f for f in deciding if f.kind == "trigger"]
    return deciding if status != "not_required" else []


def worth_showing(finding: Finding) -> bool:
    """Leave out the exemptions that are neither claimed nor within reach."""
    return not finding.is_unclaimed or bool(finding.notes)


def outcome_word(finding: Finding) -> str:
    """Say a finding's outcome; for a standard, whether it binds and whether it is met."""
    if finding.kind != "standard":
        return finding.outcome
    if finding.applies == "undetermined":
        return "may apply"
    return {"yes": "met", "no": "not met", "undetermined": "to be shown"}[finding.outcome]


def sections(findings: list[Finding]) -> list[tuple[str, list[Finding]]]:
    """Group the findings under headings."""
    groups: dict[str, list[Finding]] = {}
    for finding in filter(worth_showing, findings):
        if finding.kind in ("exemption", "exception"):
            heading = "Exemptions"
        elif finding.kind == "standard":
            heading = (
                "Stormwater standards" if finding.permit == "stormwater" else "Erosion standards"
            )
        else:
            heading = "Stormwater" if finding.permit == "stormwater" else "Erosion control"
        groups.setdefault(heading, []).append(finding)
    return list(groups.items())
