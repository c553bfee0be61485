"""The stormwater plan in words: the project, its drainage, oil and grease, and temperature."""

from collections import defaultdict

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.core.words import joined
from siteanalysis.render import wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.document import BLANK, Block
from siteanalysis.render.paper.papers import construction
from siteanalysis.render.paper.papers.decision import left_to_reviewer
from siteanalysis.render.paper.papers.project_data import (
    LAND_USES,
    by_number,
    depth_notes,
    project_table,
    sentence,
)
from siteanalysis.render.paper.structure_words import POND_KINDS, device_words
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.package import Package


def narrative(package: Package) -> list[Block]:
    """Return the narrative."""
    project = package.facts.project
    return [
        doc.section("Narrative"),
        doc.table(project_table(package)),
        doc.heading("The project", level=2),
        *map(doc.text, filter(None, [project.description])),
        doc.text(_proposed(package)),
        doc.heading("The site today", level=2),
        doc.text(_existing(package)),
        doc.text(" ".join(depth_notes(package))),
        doc.heading("Drainage after the work", level=2),
        *map(doc.text, _drainage(package)),
    ]


def _use(name: str | None) -> str:
    return LAND_USES.get(name, str(name))


def _proposed(package: Package) -> str:
    measured, proposal = package.result.measurements, package.facts.proposal
    words = (
        f"The proposed use is {_use(proposal.land_use)}. The work disturbs "
        f"{measured.disturbed_area_sqft / SQFT_PER_ACRE:,.2f} acres of a site of "
        f"{measured.site_area_sqft / SQFT_PER_ACRE:,.2f}."
    )
    if proposal.lots:
        words += f" It makes {proposal.lots:,} lots."
    if kinds := [f"{k.lower()}, {a.area:,.0f} sq ft" for k, a in package.works.surfaces.items()]:
        words += f" The impervious surfaces that it builds are: {'; '.join(kinds)}."
    return words


def _existing(package: Package) -> str:
    result = package.result
    covers = "; ".join(wording.cover_words(cover).lower() for cover in package.covers)
    groups = [group for group in result.measurements.hsg_sqft if group != UNKNOWN]
    sentences = [
        f"The present use is {_use(package.facts.site.existing_use)}.",
        f"The open ground is in {covers or BLANK}.",
        f"The soils are of hydrologic group {joined(groups) or BLANK}.",
    ]
    for area in (area for area in result.drainage_areas if area.condition == "pre"):
        words = f"{area.name} takes {area.onsite_acres:,.2f} acres of the site"
        if round(area.offsite_acres, 2):
            more = "" if area.offsite_complete else "over "
            words += f" and {more}{area.offsite_acres:,.2f} from off it"
        sentences.append(f"{words}.")
    return " ".join(sentences)


def _drainage(package: Package) -> list[str]:
    runoff, paragraphs = package.result.runoff, []
    if not runoff.outlets:
        return [f"The runoff is not known. {runoff.question or ''}"]
    for pond, routed in package.routed_ponds:
        served = [a for a in runoff.subareas if a.condition == "post" and pond.name in a.passes]
        storm, outlets = routed.storms[-1], joined([device_words(each) for each in pond.outlet])
        words = f"{pond.name} ({POND_KINDS[routed.kind]}) takes "
        words += f"{sum(area.acres for area in served):,.2f} acres, with any run-on."
        words += f" It lets out to {routed.to} by: {outlets}." if outlets else " It has no outlet."
        if pond.infiltration_in_per_h:
            words += f" Its floor soaks in {pond.infiltration_in_per_h:g} in an hour."
        paragraphs.append(
            f"{words} In the {storm.years}-year storm {storm.inflow_cfs:,.2f} cfs comes in and "
            f"{storm.outflow_cfs:,.2f} goes out. The water reaches {storm.peak_stage_ft:.2f} ft, "
            f"and the top is at {routed.top_ft:.2f}."
        )
    above = defaultdict(list)
    for reach in sorted(runoff.reaches, key=lambda reach: by_number(reach.name)):
        above[reach.to].append(reach.name)
    if carried := [f"{to} takes {joined(names)}." for to, names in above.items()]:
        paragraphs.append(" ".join(carried))
    if not paragraphs:
        paragraphs.append("No pond, ditch or pipe is proposed. Runoff leaves over the ground.")
    return [*paragraphs, " ".join(wording.headlines(package.result)[:2])]


def construction_plan(package: Package) -> list[Block]:
    """Return the erosion control plan's words."""
    return [
        doc.section("Construction and erosion control"),
        doc.section("Methods", 2),
        *map(doc.text, construction.methods(package)),
        doc.section("Construction sequence", 2),
        doc.numbered(construction.sequence(package)),
        *doc.titled(construction.timetable(package)),
        *doc.titled(construction.seeding_table(package)),
        doc.section("Keeping mud off the road", 2),
        *map(doc.text, construction.mud_notes(package)),
        *doc.listed("Upkeep of the controls", construction.upkeep_notes(package)),
    ]


def _standard(finding: Finding) -> list[Block]:
    return [doc.text(" ".join([finding.statement, *finding.notes, *left_to_reviewer(finding)]))]


def oil_and_grease(package: Package) -> list[Block]:
    """Return the control of oil and grease, or why there is none."""
    project, finding = package.facts.project, package.standard("oil_first_flush_in")
    parts = [doc.section("Oil and grease")]
    if finding:
        how = (
            package.facts.project.oil_and_grease
            or f"How it is treated, or why it need not be: {BLANK}"
        )
        return [*parts, *_standard(finding), doc.text(how)]
    use = _use(package.facts.proposal.land_use)
    why = (
        f"The use is {use}, for which the standard does not call for treatment. The reviewer may "
        "still find that oil or grease could wash off."
    )
    return [*parts, doc.text(why), *map(doc.text, filter(None, [project.oil_and_grease]))]


def thermal(package: Package) -> list[Block]:
    """Return the control of the runoff's temperature, where that is asked for."""
    finding, measured = package.standard("thermal"), package.result.measurements
    if finding is None:
        return []
    sentences = []
    if measured.cold_water_stream and measured.cold_water_flow_ft is not None:
        way = f"{measured.cold_water_stream} is {measured.cold_water_flow_ft:,.0f} ft downstream."
        sentences.append(sentence(way))
    if not package.facts.practices.thermal:
        sentences.append(f"Practices that cool the runoff: {BLANK}.")
    if package.works.fittings.get("stone_cribs"):
        sentences.append(
            "The first runoff from hot paving is the warmest. In a stone crib it gives up heat to "
            "the buried stone before it leaves. The grading sheet shows where each crib is."
        )
    if any(pond.infiltration_in_per_h for pond, _ in package.routed_ponds):
        sentences.append("Water that soaks in cools in the ground on its way to the stream.")
    how = doc.text(" ".join([*sentences, "No temperature is modeled."]))
    return [doc.section("Runoff temperature"), *_standard(finding), how]
