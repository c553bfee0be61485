"""Which performance standards (140-11B) and goals (140-11C) a site has to meet."""

from typing import Any

from siteanalysis.model.findings import Finding, outcome_of
from siteanalysis.model.measurements import ColdWater
from siteanalysis.model.proposal import SiteFile
from siteanalysis.model.result import Runoff
from siteanalysis.ordinance.law import Law, Sediment
from siteanalysis.ordinance.logic import all_of, any_of, negated
from siteanalysis.ordinance.rate_control import rate_finding
from siteanalysis.ordinance.stormwater import StormwaterTriggers, is_commercial, is_developed

SHOW_IT = "Does the stormwater plan show this? The plan reviewer decides."
_OUTLET = "Discharge needs a stable outlet and a nonerosive velocity, at the site and beyond it."
_INFILTRATION = "Downspouts, drives and other paving must drain to pervious ground where feasible."
_NOT_OILY = ("one_two_family", "agricultural")


def standard_findings(
    triggers: StormwaterTriggers,
    needs_permit: bool | None,
    file: SiteFile,
    cold: ColdWater,
    runoff: Runoff,
    law: Law,
) -> list[Finding]:
    """Return a finding for each standard that applies or still may."""
    use, developed = file.proposal.land_use, is_developed(file.site)
    general = (triggers.impervious, triggers.plat, triggers.survey_map, triggers.determination)
    in_full = any_of(*(trigger.answer for trigger in general))
    commercial, redevelopment = triggers.commercial.answer, triggers.redevelopment.answer
    new = any_of(in_full, all_of(commercial, negated(developed)))
    small_addition = all_of(commercial, developed, negated(any_of(in_full, redevelopment)))
    rebuilt = any_of(redevelopment, small_addition)
    oily = any_of(is_commercial(use), rebuilt, False if use in _NOT_OILY else None)
    # On a redeveloped site the more specific sediment rule binds; the other may, for what is new.
    new_sediment = all_of(new, None if redevelopment else True)
    rows = [
        (new_sediment, _sediment(law.sediment_new, "Sediment control, new construction")),
        (rebuilt, _sediment(law.sediment_redevelopment, "Sediment control, redevelopment")),
        (oily, _oil(law)),
        (new, rate_finding(runoff, law)),
        (True, _to_show(law.sections.stable_outlet, "Stable outlet", _OUTLET)),
        (True, _to_show(law.sections.infiltration, "Infiltration", _INFILTRATION)),
        (cold.drains_there, _thermal(cold, law)),
        (small_addition, _small_addition_goal(law)),
    ]
    rows = [(all_of(needs_permit, applies), finding) for applies, finding in rows]
    street = _sediment(law.goal_street, "Sediment goal, street reconstruction")
    return [
        finding.model_copy(update={"applies": outcome_of(applies)})
        for applies, finding in [*rows, (file.proposal.street_reconstruction, street)]
        if applies is not False
    ]


def _to_show(section: str, title: str, statement: str, **more: Any) -> Finding:
    """Return a standard that turns on the stormwater plan's design, so is never passed here."""
    fields = {"source": "the stormwater plan", "question": SHOW_IT} | more
    return Finding(
        section=section,
        title=title,
        kind="standard",
        permit="stormwater",
        outcome="undetermined",
        statement=statement,
        **fields,
    )


def _sediment(rule: Sediment, title: str, *notes: str) -> Finding:
    statement = (
        f"Practices are to retain particles over {rule.microns:g} microns "
        f"({rule.reduction_pct:g}% of the sediment) in the one-year storm."
    )
    return _to_show(
        rule.section, title, statement, threshold=rule.microns, unit="microns", notes=list(notes)
    )


def _small_addition_goal(law: Law) -> Finding:
    return _sediment(
        law.goal_existing,
        "Sediment goal, existing development",
        "Where the use alone needs the permit on a developed site, the redevelopment standards "
        f"are taken to apply. Confirm that with {law.authority}'s engineer.",
    )


def _oil(law: Law) -> Finding:
    rule = law.oil_first_flush_in
    statement = (
        f"Where oil or grease may wash off, the first {rule.limit:g} in of runoff is treated."
    )
    return _to_show(rule.section, "Oil and grease", statement, threshold=rule.limit, unit="in")


def _thermal(cold: ColdWater, law: Law) -> Finding:
    share = "The site" if cold.fraction is None else f"{cold.fraction:.0%} of the site"
    statement = (
        f"{share} drains to cold water, so the plan must reduce the temperature of runoff."
        if cold.drains_there
        else "If the site drains to cold water, the plan must reduce the temperature of runoff."
    )
    return _to_show(
        law.sections.thermal,
        "Thermal control",
        statement,
        source=cold.source,
        question=cold.question or SHOW_IT,
    )
