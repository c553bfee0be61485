"""The triggers of the erosion control permit (140-5)."""

from siteanalysis.core.questions import ask
from siteanalysis.rules.engine import Case, FactRule, LimitRule, Rule, Ruling
from siteanalysis.rules.limit import Limit
from siteanalysis.rules.logic import amount
from siteanalysis.schema.findings import Outcome
from siteanalysis.schema.village import ParcelRecord

ASK_PLAT = ask("plat", "Does the development need a subdivision plat?", "proposal.subdivision_plat")


def is_plat(case: Case) -> Ruling:
    """Rule on a subdivision plat, which triggers both permits."""
    return Ruling(
        case.proposal.subdivision_plat,
        if_yes="The development needs a subdivision plat.",
        if_no="No subdivision plat is needed.",
        question=ASK_PLAT,
    )


def _parcel_size(parcel: ParcelRecord, rule: Limit) -> tuple[Outcome, str]:
    if parcel.area_sqft is not None and parcel.area_sqft <= rule.limit:
        return "no", "The parcel itself is no larger than that."
    return "yes", ""


def _slope_notes(case: Case) -> list[str]:
    steep, limit_pct = case.work.steep, case.ordinance.limit_of(STEEP_SLOPE.key).limit
    notes = []
    if steep.over_limit_sqft.low:
        area = amount(steep.over_limit_sqft.low, "sq ft")
        notes.append(f"{area} of the footprint is over {amount(limit_pct, '%')}.")
    if steep.net_slope_pct is not None:
        notes.append(f"The net slope across it is {amount(steep.net_slope_pct, '%')}.")
    return notes


def _keeping_off(case: Case) -> str | None:
    """Nobody can make the ground less steep, but they can keep off it."""
    steep_sqft, section = (
        case.work.steep.over_limit_sqft,
        case.ordinance.section_of(STEEP_SLOPE.key),
    )
    if not (steep_sqft.low and steep_sqft.is_exact):
        return None
    return (
        f"Keeping off {amount(steep_sqft.low, 'sq ft')} of steep ground would be under {section}."
    )


def _parcel_slope(parcel: ParcelRecord, rule: Limit) -> tuple[Outcome, str]:
    words = {
        "yes": f"{amount(parcel.steep_sqft or 0, 'sq ft')} of this parcel is that steep.",
        "no": "None was found on this parcel.",
        "undetermined": "The DEM cannot show whether this parcel has any.",
    }
    return parcel.steep_slope, words[parcel.steep_slope]


def _parcel_channel(parcel: ParcelRecord, rule: Limit) -> tuple[Outcome, str]:
    length = amount(parcel.channel_ft, "ft") if parcel.channel_ft else "None"
    endings = {
        "yes": ".",
        "no": ", though a shallow road ditch may not show.",
        "undetermined": ", but the DEM could not show all of it.",
    }
    return parcel.long_channel, f"{length} was found on this parcel{endings[parcel.long_channel]}"


def _is_high_risk(case: Case) -> Ruling:
    return Ruling(
        "erosion_control" in case.proposal.village_requires,
        if_yes=f"{case.ordinance.who} has found a high risk of erosion or pollution.",
        if_no=f"No finding of high risk by {case.ordinance.authority} has been stated.",
        notes=case.measured.risk_flags,
    )


STEEP_SLOPE: LimitRule = LimitRule(
    key="slope_pct",
    title="Steep slope",
    permit="erosion_control",
    subject="The steepest slope disturbed",
    unit="%",
    quantity=lambda case: case.work.steep.slope_pct,
    notes=_slope_notes,
    margin=_keeping_off,
    card="Any digging, filling or grading on a slope over {limit}.",
    parcel_shows=_parcel_slope,
    lights="steep",
)
# In the chapter's order. A LimitRule is also applied to the work that an exemption leaves out.
EROSION_RULES: tuple[Rule, ...] = (
    LimitRule(
        key="disturbed_area_sqft",
        title="Disturbed area",
        permit="erosion_control",
        subject="The disturbed area",
        unit="sq ft",
        quantity=lambda case: case.work.disturbed_sqft,
        card="Disturbing more than {limit}.",
        parcel_shows=_parcel_size,
        lights="disturbed",
    ),
    STEEP_SLOPE,
    LimitRule(
        key="cut_fill_cuyd",
        title="Cut and fill",
        permit="erosion_control",
        subject="Cut plus fill",
        unit="cu yd",
        quantity=lambda case: case.work.cut_fill_cuyd,
        card="More than {limit} of cut plus fill.",
        lights="disturbed",
    ),
    LimitRule(
        key="channel_ft",
        title="Ditch or channel",
        permit="erosion_control",
        subject="The length of open channel disturbed",
        unit="ft",
        quantity=lambda case: case.work.channel_ft,
        card="Disturbing more than {limit} of ditch or waterway.",
        parcel_shows=_parcel_channel,
        lights="channel",
    ),
    LimitRule(
        key="drive_ft",
        title="New road or drive",
        permit="erosion_control",
        subject="The longest new road or drive",
        unit="ft",
        quantity=lambda case: case.work.drive_ft,
        card="A new road or drive longer than {limit}.",
        lights="drives",
    ),
    FactRule(
        key="erosion_plat",
        title="Subdivision plat",
        permit="erosion_control",
        ruling=is_plat,
        card=lambda ordinance, settings: "A subdivision plat.",
    ),
    FactRule(
        key="high_risk",
        title="High-risk determination",
        permit="erosion_control",
        ruling=_is_high_risk,
        card=lambda ordinance, settings: f"A finding of high risk by {ordinance.authority}.",
        lights="disturbed",
    ),
)
