"""Whether a design meets each standard. What only a person can judge is listed, never passed."""

from typing import Any

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.questions import ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.logic import all_of, is_close
from siteanalysis.schema.design import OffSite, Practices
from siteanalysis.schema.findings import Finding, outcome_of
from siteanalysis.schema.runoff_result import Runoff

FOR_THE_REVIEWER = ask("for_the_reviewer", "Does the plan show this? The plan reviewer decides.")
_SHALLOW_FT = 5.0


def standard(section: str, title: str, met: bool | None, statement: str, **more: Any) -> Finding:
    """Return the finding on a standard. One left open with no question is the reviewer's."""
    fields: dict[str, Any] = {"permit": "stormwater", "source": "the design"} | more
    question = fields.get("question_detail") or FOR_THE_REVIEWER
    fields["question_detail"] = question if met is None else None
    if met is not None and fields.get("threshold"):
        fields["close_call"] = is_close(fields.get("value"), fields["threshold"])
    return Finding(
        section=section,
        title=title,
        kind="standard",
        outcome=outcome_of(met),
        statement=statement,
        **fields,
    )


def _impervious_sqft(runoff: Runoff) -> float | None:
    post = [area for area in runoff.subareas if area.condition == "post"]
    acres = [area.impervious_acres for area in post if area.kind != "run_on"]
    return round(sum(acres) * SQFT_PER_ACRE) if acres else None


def oil_and_grease(runoff: Runoff, practices: Practices, ordinance: Ordinance) -> Finding:
    """Return 140-11B(2): the first flush from the impervious area, against what is treated."""
    rule, sqft = ordinance.oil_first_flush_in, _impervious_sqft(runoff)
    needed = round(sqft * rule.limit / 12) if sqft else None
    given = practices.oil_treatment_cuft
    statement = (
        f"Where oil or grease may wash off, the first {rule.limit:g} in of runoff is treated"
    )
    statement += f": {needed:,} cu ft from {sqft:,.0f} sq ft." if needed else "."
    statement += "" if given is None else f" The plan treats {given:,.0f} cu ft."
    return standard(
        rule.section,
        "Oil and grease",
        None if needed is None or given is None else given >= needed,
        statement,
        value=given,
        threshold=needed,
        unit="cu ft",
        question_detail=needed
        and ask(
            "oil_treatment",
            "What volume is treated for oil and grease?",
            "practices.oil_treatment_cuft",
        ),
        for_reviewer=["That the technology is the best available, or a waiver."],
    )


def infiltration(runoff: Runoff, practices: Practices, ordinance: Ordinance) -> Finding:
    """Return 140-11B(5): the share of impervious area that drains to pervious ground."""
    share, sqft = practices.impervious_to_pervious_pct, _impervious_sqft(runoff)
    depths = {
        "Bedrock": practices.depth_to_bedrock_ft,
        "The water table": practices.depth_to_water_table_ft,
    }
    shallow = [
        f"{name} is {depth:.1f} ft down, so infiltration may put groundwater at risk."
        for name, depth in depths.items()
        if depth is not None and depth < _SHALLOW_FT
    ]
    statement = "Downspouts, drives and other paving must drain to pervious ground where feasible."
    if share is not None:
        statement = (
            f"{share:g}% of the impervious area{f' ({sqft:,.0f} sq ft)' if sqft else ''} "
            "drains to pervious ground."
        )
    return standard(
        ordinance.sections.infiltration,
        "Infiltration",
        True if share == 100 and not shallow else None,
        statement,
        value=share,
        unit="%",
        notes=shallow,
        question_detail=share is None
        and (
            ask(
                "infiltration_share",
                "What share of the impervious area drains to pervious ground?",
                "practices.impervious_to_pervious_pct",
            )
        ),
        for_reviewer=[
            "Whether more is feasible, and any risk to groundwater.",
            "That downspouts let out on the ground, unless a pipe is drawn.",
        ],
    )


def thermal(cold: ColdWater, runoff: Runoff, practices: Practices, ordinance: Ordinance) -> Finding:
    """Return 140-11B(6). No model here is county-approved, so it can fail but never pass."""
    share = "The site" if cold.fraction is None else f"{cold.fraction:.0%} of the site"
    statement = f"{share} drains" if cold.drains_there else "If the site drains"
    statement += " to cold water, so" if cold.drains_there else " to cold water,"
    statement += " the plan must reduce the temperature of runoff."
    if practices.thermal is not None:
        statement += f" It provides: {', '.join(practices.thermal) or 'nothing'}."
    warms = [
        f"{pond.name}'s permanent pool warms the water."
        for pond in runoff.ponds
        if pond.pool_sqft and pond.kind != "buried"
    ]
    unstated = None
    if practices.thermal is None:
        unstated = ask(
            "thermal_practice", "How does the plan cool the runoff?", "practices.thermal"
        )
    return standard(
        ordinance.sections.thermal,
        "Thermal control",
        False if cold.drains_there and practices.thermal == [] else None,
        statement,
        value=_impervious_sqft(runoff),
        unit="sq ft impervious",
        source=cold.source,
        notes=warms,
        question_detail=cold.question or unstated,
        for_reviewer=["Whether the practices suffice, or a waiver by a county-approved model."],
    )


def off_site_facility(facility: OffSite, runoff: Runoff, ordinance: Ordinance) -> Finding:
    """Return 140-12: a facility that is in place, large enough and looked after."""
    peaks = [
        max(storm.post_detained_cfs or 0 for storm in outlet.storms) for outlet in runoff.outlets
    ]
    sent_cfs = round(sum(peaks), 2) if peaks else None
    room_cfs, keeper = facility.capacity_cfs, facility.maintained_by
    tests = {
        "in place (in_place)": facility.in_place,
        "sized for the site's peak (capacity_cfs)": None
        if None in (sent_cfs, room_cfs)
        else (sent_cfs or 0) <= (room_cfs or 0),
        "bound to an entity that maintains it (maintained_by)": None
        if keeper is None
        else bool(keeper.strip()),
    }
    met = all_of(*tests.values())
    named = ", and ".join(name for name, answer in tests.items() if answer is met)
    statement = {
        True: (
            f"The facility is in place, takes the site's {sent_cfs} cfs, and is kept by {keeper}."
        ),
        False: f"The facility is not {named}.",
        None: f"The facility is not shown to be {named}.",
    }[met]
    return standard(
        ordinance.sections.off_site,
        "Off-site facility",
        met,
        statement,
        value=sent_cfs,
        threshold=room_cfs,
        unit="cfs",
        source="stated",
        question_detail=ask(
            "off_site_facility", f"Is the off-site facility {named}?", "offsite", how="[offsite]"
        ),
        for_reviewer=["Which standards the facility's own design meets in the site's place."],
    )
