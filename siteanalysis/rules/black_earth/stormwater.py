"""The triggers of the stormwater permit (140-6)."""

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.questions import ask
from siteanalysis.rules.black_earth.erosion import is_plat
from siteanalysis.rules.engine import (
    Case,
    FactRule,
    Figures,
    LimitRule,
    Rule,
    Ruling,
    margin,
)
from siteanalysis.rules.limit import Limit
from siteanalysis.rules.logic import all_of, amount, exceeds, in_words, is_close
from siteanalysis.schema.findings import Finding, Outcome
from siteanalysis.schema.measurements import Measurements
from siteanalysis.schema.permit_record import ROUNDING_SHARE
from siteanalysis.schema.proposal import ProposalTable, SiteTable
from siteanalysis.schema.study import Settings
from siteanalysis.schema.village import ParcelRecord

_REDEVELOPED_USES = ("commercial", "industrial", "institutional", "multifamily")
_ASK_USE = ask("land_use", "What will the property be used for?", "proposal.land_use")
ASK_HISTORY = ask(
    "paving_history",
    "How much impervious surface has been added to the property since the ordinance was adopted?",
    "site.impervious_added_since_adoption_sqft",
)
ASK_SURVEY_MAP = ask(
    "survey_map",
    "Does the development need a certified survey map?",
    "proposal.certified_survey_map",
)
_ASK_USE_NOW = ask("existing_use", "What is the site used for now?", "site.existing_use")
_ASK_DEVELOPED = ask(
    "predominantly_developed",
    "Is the entire site mostly developed already?",
    "site.predominantly_developed",
)


def is_commercial(land_use: str | None) -> bool | None:
    """Tell whether a use is commercial or industrial."""
    return None if land_use is None else land_use in ("commercial", "industrial")


def is_developed(site: SiteTable) -> bool | None:
    """Tell whether the whole site is developed in the sense of "redevelopment" (140-2)."""
    use = None if site.existing_use is None else site.existing_use in _REDEVELOPED_USES
    return all_of(use, site.predominantly_developed)


def history_sqft(measured: Measurements, site: SiteTable) -> Bounds:
    """Return the impervious area added since adoption.

    It is what is stated. Else it is at least what the permit record has as built, and at most all
    that is there now, since paving can go unrecorded. What is approved and not yet built raises
    only the most.
    """
    stated_sqft, recorded = site.impervious_added_since_adoption_sqft, measured.recorded
    now_sqft = measured.existing_impervious_sqft.high
    if recorded is None:
        if stated_sqft is None:
            return Bounds.unknown(ASK_HISTORY, now_sqft)
        return Bounds.exactly(stated_sqft, "stated")
    built = recorded.built_sqft
    if stated_sqft is not None and stated_sqft >= (1 - ROUNDING_SHARE) * built.low:
        earlier = Bounds.exactly(max(stated_sqft, built.low), "stated", *built.remarks)
        return earlier + recorded.approved_sqft
    reason = "Unrecorded paving also counts." if built.low else ""
    if stated_sqft is not None:
        reason = f"The stated {amount(stated_sqft, 'sq ft')} is less than that, so was not used."
    earlier = built.capped(now_sqft).reaching(Doubt(reason, ASK_HISTORY), now_sqft)
    return earlier + recorded.approved_sqft


def _added_impervious(case: Case) -> Bounds:
    history = history_sqft(case.measured, case.site)
    return (case.work.new_impervious_sqft + history).capped(case.measured.property_sqft)


def _new_and_earlier(case: Case) -> list[str]:
    """Each part is held to what the other leaves of the total, so that the figures agree."""
    new, earlier = case.work.new_impervious_sqft, history_sqft(case.measured, case.site)
    most_sqft = _added_impervious(case).high
    new_words = in_words(new.capped(most_sqft - earlier.low), "sq ft")
    earlier_words = in_words(earlier.capped(most_sqft - new.low), "sq ft")
    return [f"New: {new_words}; added earlier: {earlier_words}."]


def _parcel_size(parcel: ParcelRecord, rule: Limit) -> tuple[Outcome, str]:
    if parcel.area_sqft is not None and parcel.area_sqft < rule.limit:
        return "no", "The parcel itself is smaller than that."
    return "yes", ""


def _as_one_item(proposal: ProposalTable) -> Ruling:
    """Read C and D as one item, as Dane County prints them."""
    return Ruling(
        all_of(proposal.certified_survey_map, is_commercial(proposal.land_use)),
        if_yes="A certified survey map is needed for commercial or industrial property.",
        if_no="No certified survey map for commercial or industrial property is needed.",
        question=_ASK_USE if proposal.certified_survey_map else ASK_SURVEY_MAP,
    )


def _needs_survey_map(case: Case) -> Ruling:
    if case.settings.commercial_needs_survey_map:
        return _as_one_item(case.proposal)
    return Ruling(
        case.proposal.certified_survey_map,
        if_yes="The development needs a certified survey map.",
        if_no="No certified survey map is needed.",
        question=ASK_SURVEY_MAP,
    )


def _survey_map_card(ordinance: Figures, settings: Settings) -> str:
    if settings.commercial_needs_survey_map:
        return "A certified survey map for commercial or industrial use."
    return "A certified survey map."


def _is_for_commerce(case: Case) -> Ruling:
    if case.settings.commercial_needs_survey_map:
        return _as_one_item(case.proposal)
    return Ruling(
        is_commercial(case.proposal.land_use),
        if_yes=f"The intended use is {case.proposal.land_use}.",
        if_no="The intended use is not commercial or industrial.",
        question=_ASK_USE,
    )


def _commerce_card(ordinance: Figures, settings: Settings) -> str | None:
    if settings.commercial_needs_survey_map:
        return None
    return "Development for commercial or industrial use."


def _is_redevelopment(case: Case) -> Ruling:
    site, disturbed = case.site, case.work.disturbed_sqft
    limit_sqft = case.ordinance.limit_of(REDEVELOPMENT.key).limit
    developed, limit = is_developed(site), amount(limit_sqft, "sq ft")
    question = disturbed.question_at(limit_sqft)
    if developed is None:
        question = _ASK_USE_NOW if site.existing_use is None else _ASK_DEVELOPED
    if_no = f"The work does not disturb over {limit}."
    if developed is False:
        uses = "commercial, industrial, institutional or multifamily use"
        if_no = f"The site is not already developed to {uses}."
    return Ruling(
        all_of(exceeds(disturbed, limit_sqft, "sq ft"), developed),
        if_yes=f"The work disturbs over {limit} of a site developed to {site.existing_use} use.",
        if_no=if_no,
        question=question,
    )


def _redevelopment_card(ordinance: Figures, settings: Settings) -> str:
    limit = amount(ordinance.limit_of(REDEVELOPMENT.key).limit, "sq ft")
    return (
        f"Disturbing more than {limit} of a site that is already commercial, industrial, "
        "institutional or multifamily."
    )


class _RedevelopmentRule(FactRule):
    """A fact and a limit together, so its finding gives the figures too."""

    def finding(self, case: Case) -> Finding:
        rule, disturbed = case.ordinance.limit_of(self.key), case.work.disturbed_sqft
        developed = is_developed(case.site)
        figures: dict[str, object] = {
            "value": round(disturbed.low, 0),
            "threshold": rule.limit,
            "unit": "sq ft",
            "close_call": developed is not False and is_close(disturbed.low, rule.limit),
            "margin": margin(disturbed, rule, "sq ft") if developed else None,
        }
        if exceeds(disturbed, rule.limit, "sq ft") is None and developed is not False:
            size, limit = in_words(disturbed, "sq ft"), amount(rule.limit, "sq ft")
            figures["statement"] = (
                f"The disturbed area is {size}; on a developed site the limit is {limit}."
            )
        return super().finding(case).model_copy(update=figures)


def _is_determined(case: Case) -> Ruling:
    return Ruling(
        "stormwater" in case.proposal.village_requires,
        if_yes=f"{case.ordinance.who} has determined that a stormwater permit is needed.",
        if_no=f"No determination by {case.ordinance.authority} has been stated.",
    )


ADDED_IMPERVIOUS = LimitRule(
    key="impervious_sqft",
    title="Added impervious surface",
    permit="stormwater",
    subject="Impervious surface added since adoption",
    unit="sq ft",
    quantity=_added_impervious,
    or_equals=True,
    notes=_new_and_earlier,
    card="{limit} or more of roofs, paving and gravel, counting all that has been added since "
    "the ordinance was adopted.",
    parcel_shows=_parcel_size,
    lights="impervious",
)
SURVEY_MAP = FactRule(
    key="survey_map",
    title="Certified survey map",
    permit="stormwater",
    ruling=_needs_survey_map,
    card=_survey_map_card,
)
COMMERCIAL = FactRule(
    key="commercial",
    title="Commercial or industrial use",
    permit="stormwater",
    ruling=_is_for_commerce,
    card=_commerce_card,
)
REDEVELOPMENT: FactRule = _RedevelopmentRule(
    key="redevelopment_sqft",
    title="Redevelopment",
    permit="stormwater",
    ruling=_is_redevelopment,
    card=_redevelopment_card,
    lights="disturbed",
)
# In the chapter's order. Each brings all of the standards, but for COMMERCIAL and REDEVELOPMENT.
STORMWATER_RULES: tuple[Rule, ...] = (
    ADDED_IMPERVIOUS,
    FactRule(
        key="stormwater_plat",
        title="Subdivision plat",
        permit="stormwater",
        ruling=is_plat,
        card=lambda ordinance, settings: "A subdivision plat.",
    ),
    SURVEY_MAP,
    COMMERCIAL,
    REDEVELOPMENT,
    FactRule(
        key="determination",
        title="Determination of impact",
        permit="stormwater",
        ruling=_is_determined,
        card=lambda ordinance, settings: f"A determination by {ordinance.authority}.",
    ),
)
