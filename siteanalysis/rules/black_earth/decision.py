"""From measurements and stated facts to the permits, and the standards that they bring."""

from dataclasses import dataclass, field, replace

from siteanalysis.core.diagnostics import Diagnostic, warning
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.rules.black_earth.checklist import simplified_checklist
from siteanalysis.rules.black_earth.erosion import EROSION_RULES
from siteanalysis.rules.black_earth.exemptions import exemption_findings, permits_waived
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.standards import Scope
from siteanalysis.rules.black_earth.stormwater import (
    ADDED_IMPERVIOUS,
    COMMERCIAL,
    REDEVELOPMENT,
    STORMWATER_RULES,
    SURVEY_MAP,
    is_commercial,
    is_developed,
)
from siteanalysis.rules.engine import Case, LimitRule
from siteanalysis.rules.logic import all_of, any_of, negated
from siteanalysis.schema.findings import Finding, Permits, PermitStatus
from siteanalysis.schema.measurements import Highlight, Measurements
from siteanalysis.schema.proposal import Permit, SiteFile

RULES = (*EROSION_RULES, *STORMWATER_RULES)
_NOT_OILY = ("one_two_family", "agricultural")
_STATUS: dict[bool | None, PermitStatus] = {
    True: "required",
    False: "not_required",
    None: "undetermined",
}


@dataclass(frozen=True)
class Decision:
    """The ordinance applied to one proposal. `open_findings` are what the verdict waits on.

    `claimed` is the finding on the exemption that is claimed, if any is.
    """

    permits: Permits
    findings: list[Finding]
    open_findings: list[Finding]
    scope: Scope
    warnings: list[Diagnostic]
    claimed: Finding | None = None


@dataclass(frozen=True)
class _Verdict:
    status: PermitStatus
    triggers: list[Finding]
    open_findings: list[Finding] = field(default_factory=list)
    remarks: list[Diagnostic] = field(default_factory=list)


def decide(measured: Measurements, file: SiteFile, ordinance: Ordinance) -> Decision:
    """Apply the chapter."""
    case = Case(
        work=measured.work,
        measured=measured,
        site=file.site,
        proposal=file.proposal,
        settings=file.settings,
        ordinance=ordinance,
    )
    exemptions, claimed = exemption_findings(measured, file.proposal, ordinance)
    erosion = _verdict("erosion_control", case, claimed)
    stormwater = _verdict("stormwater", case, claimed)
    permits = Permits(erosion_control=erosion.status, stormwater=stormwater.status)
    checklist = simplified_checklist(measured, ordinance)
    return Decision(
        permits=permits,
        findings=[*erosion.triggers, checklist, *stormwater.triggers, *exemptions],
        open_findings=erosion.open_findings + stormwater.open_findings,
        scope=_scope(case, is_needed(stormwater.status)),
        warnings=[
            *erosion.remarks,
            *stormwater.remarks,
            *_by_the_other_reading(case, claimed, stormwater.status),
            *_exempt_though_required(case, permits),
        ],
        claimed=claimed,
    )


def highlights(ordinance: Ordinance) -> dict[str, Highlight]:
    """Return the ground that a map shows for each section. Any other is about the whole site."""
    by_section = {ordinance.section_of(rule.key): rule.lights for rule in RULES}
    return by_section | {ordinance.checklist.section: "sloping"}


def is_needed(status: PermitStatus) -> bool | None:
    """Tell whether a permit has to be had."""
    return {"required": True, "undetermined": None}.get(status, False)


def _scope(case: Case, needs_permit: bool | None) -> Scope:
    """Work out which standards each trigger brings with it."""
    use, developed = case.proposal.land_use, is_developed(case.site)
    answers = {rule: rule.finding(case).answer for rule in STORMWATER_RULES}
    commercial, redevelopment = answers.pop(COMMERCIAL), answers.pop(REDEVELOPMENT)
    in_full = any_of(*answers.values())
    new = any_of(in_full, all_of(commercial, negated(developed)))
    small_addition = all_of(commercial, developed, negated(any_of(in_full, redevelopment)))
    rebuilt = any_of(redevelopment, small_addition)
    return Scope(
        permit=needs_permit,
        # On a redeveloped site the more specific sediment rule binds; this may, for what is new.
        new_sediment=all_of(new, None if redevelopment else True),
        redevelopment=rebuilt,
        rate=new,
        oily=any_of(is_commercial(use), rebuilt, False if use in _NOT_OILY else None),
        small_addition=small_addition,
        street=case.proposal.street_reconstruction,
    )


def _verdict(permit: Permit, case: Case, claimed: Finding | None) -> _Verdict:
    """Decide one permit. `claimed` is the finding on the exemption that is claimed, if any is."""
    triggers = [rule.finding(case) for rule in RULES if rule.permit == permit]
    needed, exemption = any_of(*(trigger.answer for trigger in triggers)), case.proposal.exemption
    is_lifted = exemption is not None and permit in permits_waived(exemption)
    if not is_lifted or claimed is None or claimed.answer is False:
        return _Verdict(_STATUS[needed], triggers, triggers if needed is None else [])
    beyond = _erosion_beyond(case) if permit == "erosion_control" else _stormwater_beyond(case)
    rest = any_of(*(trigger.answer for trigger in beyond))
    if rest is not False:
        asked = beyond if claimed.answer else [claimed, *beyond]
        remarks = [_not_covered(trigger) for trigger in beyond if trigger.answer is not False]
        return _Verdict(_STATUS[rest], triggers, [] if rest else asked, remarks)
    if claimed.answer:
        return _Verdict("exempt", triggers)
    if needed is False:
        return _Verdict("not_required", triggers)
    return _Verdict("undetermined", triggers, [claimed, *triggers])


def _erosion_beyond(case: Case) -> list[Finding]:
    """Return the triggers of the work that the exemption leaves out."""
    if case.measured.other_work is None:
        return []
    other = replace(case, work=case.measured.other_work)
    return [rule.finding(other) for rule in EROSION_RULES if isinstance(rule, LimitRule)]


def _stormwater_beyond(case: Case) -> list[Finding]:
    """Return the stormwater triggers that farming does not answer for."""
    beyond = [SURVEY_MAP.finding(case)]
    if work := case.measured.other_work:
        other = replace(case, work=work)
        if work.new_impervious_sqft.high > 0 and case.proposal.exemption == "crops":
            beyond.append(ADDED_IMPERVIOUS.finding(other))
        beyond.append(REDEVELOPMENT.finding(other))
    if case.proposal.exempt_work_only is False:
        beyond.append(COMMERCIAL.finding(case))
    return beyond


def _not_covered(trigger: Finding) -> Diagnostic:
    return warning(
        "work_beyond_exemption",
        f"The exemption {'does' if trigger.answer else 'may'} not cover all of the work. Under "
        f"{trigger.section}, for the rest: {' '.join([trigger.statement, *trigger.notes])}",
    )


def _by_the_other_reading(
    case: Case, claimed: Finding | None, status: PermitStatus
) -> list[Diagnostic]:
    """Tell the user if joining 140-6C and D, or parting them, would change the permit."""
    is_joined = case.settings.commercial_needs_survey_map
    settings = case.settings.model_copy(update={"commercial_needs_survey_map": not is_joined})
    otherwise = _verdict("stormwater", replace(case, settings=settings), claimed).status
    if otherwise == status:
        return []
    first, second = (case.ordinance.section_of(rule.key) for rule in (SURVEY_MAP, COMMERCIAL))
    reading = "two triggers, as printed" if is_joined else "one trigger, as Dane County prints them"
    words = (
        f"Read {first} and {second} as {reading}, and the stormwater permit would be "
        f"{otherwise.replace('_', ' ')}"
    )
    key = "settings.commercial_needs_survey_map"
    return [warning("other_reading", f"{words}.", key, text=f"{words} ({key}).")]


def _exempt_though_required(case: Case, permits: Permits) -> list[Diagnostic]:
    return [
        warning(
            "exempt_but_required",
            f"{case.ordinance.who} is stated to require a permit ({permit}), but the exemption "
            "lifts it. Ask them.",
            "proposal.village_requires",
            "proposal.exemption",
        )
        for permit in case.proposal.village_requires
        if getattr(permits, permit) == "exempt"
    ]


def notices(disturbed_sqft: float, ordinance: Ordinance, *, invented: bool) -> list[str]:
    """Return what every report says once."""
    state = "from one acre of disturbance"
    if disturbed_sqft >= SQFT_PER_ACRE:
        state += " (which this work reaches)"
    return [
        *(["The data is invented. It shows no real place."] if invented else []),
        f"This is a screening and design aid. {ordinance.who} decides.",
        "No zoning permit is issued before any required permit is "
        f"({ordinance.sections.zoning_permit}).",
        f"The state's permits, {state} or near water, are only screened, and only for work that "
        "is drawn. County permits are not checked.",
    ]
