"""The DNR's construction site notice (NR 216, subchapter III), and the common plan."""

import math
from dataclasses import dataclass

from siteanalysis.core.bounds import STATED, Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.questions import Question, ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.rules.black_earth.erosion import ASK_PLAT
from siteanalysis.rules.black_earth.stormwater import ASK_SURVEY_MAP
from siteanalysis.rules.logic import amount, in_words
from siteanalysis.rules.state_and_county.figures import state_figures
from siteanalysis.rules.state_and_county.screen import DNR, Screen
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.measurements import Measurements
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.proposal import SiteFile

_ASK_PLAN = ask(
    "common_plan",
    "How much more ground is disturbed under the same plan of development or sale, on other lots "
    "or at other times?",
    "proposal.common_plan_sqft",
)
_ASK_FARM_PAVING = ask(
    "farm_paving",
    "How much of the disturbed ground is for roofs, paving, gravel or trenches? Screen that work "
    "on its own.",
    "proposal.new_impervious_sqft",
)
# No rule gives this. A larger vacant parcel is taken to be no lot of a subdivision.
_LARGEST_LOT_SQFT = 5 * SQFT_PER_ACRE
_DEVELOPED_USES = ("commercial", "industrial", "institutional", "multifamily")
_NOTICE = Screen(
    id="wdnr_construction_site",
    title="Construction site notice",
    authority=DNR,
    rule=state_figures().construction_site_sqft,
    or_equals=True,
)


@dataclass(frozen=True, kw_only=True)
class ScreenedWork:
    """What the screens are applied to.

    `crops` is the local finding on a claim that the work is growing crops, if that is claimed.
    `land_sqft` is the property or else the site, and is infinite if neither has known limits.
    """

    measured: Measurements
    file: SiteFile
    crops: Finding | None
    land_sqft: float


def rest_of_plan_sqft(work: ScreenedWork) -> Bounds:
    """Return what else a common plan disturbs. It is asked only where there may be a plan."""
    proposal, acre_sqft = work.file.proposal, _NOTICE.rule.limit
    if proposal.common_plan_sqft is not None:
        return Bounds.exactly(proposal.common_plan_sqft, STATED)
    none = Bounds.exactly(0, "not stated")
    makes_lots = proposal.lots or proposal.impervious_per_lot_sqft
    if proposal.subdivision_plat or proposal.certified_survey_map or makes_lots:
        reason = "Land is divided, so the work may be one part of a common plan."
        return none.widened(Doubt(reason, _ASK_PLAN), more=math.inf)
    builds_on_vacant_land = (
        proposal.land_use != "agricultural"
        and work.file.site.existing_use == "undeveloped"
        and work.measured.work.new_impervious_sqft.high > 0
    )
    if builds_on_vacant_land and work.land_sqft < _LARGEST_LOT_SQFT:
        reason = "Building on a vacant lot may be one part of a subdivision's common plan."
        return none.widened(Doubt(reason, _ASK_PLAN), more=math.inf)
    if work.land_sqft >= acre_sqft and None in (
        proposal.subdivision_plat,
        proposal.certified_survey_map,
    ):
        question = ASK_PLAT if proposal.subdivision_plat is None else ASK_SURVEY_MAP
        return none.widened(
            Doubt("Dividing the land would be a common plan.", question), more=math.inf
        )
    return none


def _up_to(least: Bounds, whole: Bounds, question: Question) -> Bounds:
    return least.reaching(Doubt("Not all of the work may be farming.", question), whole.high)


def _besides_farming(work: ScreenedWork) -> Bounds | None:
    """Return the disturbed area that is not crops, pasture or forestry, if any of it is those."""
    whole, other = work.measured.work, work.measured.other_work
    if work.crops and work.crops.answer is not False:
        rest = other.disturbed_sqft if other else Bounds.exactly(0, STATED)
        question = work.crops.question_detail
        return _up_to(rest, whole.disturbed_sqft, question) if question else rest
    proposal, paving = work.file.proposal, whole.new_impervious_sqft
    is_developed = proposal.subdivision_plat or proposal.land_use in _DEVELOPED_USES
    if is_developed or not proposal.pasture_or_forestry:
        return None
    rest = Bounds.exactly(paving.low, paving.source)
    return (
        _up_to(rest, whole.disturbed_sqft, _ASK_FARM_PAVING)
        if paving.high or proposal.trenches
        else rest
    )


def construction_site(work: ScreenedWork) -> OtherPermit:
    """Screen for the notice of intent, which is due from one acre of disturbance.

    Crops, pasture and silviculture are exempt. Barns and manure storage are not, and no local
    exemption lifts it.
    """
    proposal, besides = work.file.proposal, _besides_farming(work)
    own = work.measured.work.disturbed_sqft if besides is None else besides
    plan = rest_of_plan_sqft(work)
    total = own + plan if own.high else own
    answer, limit = _NOTICE.answer(total), f"one acre ({amount(_NOTICE.rule.limit, 'sq ft')})"
    subject = "The disturbed area"
    if besides is not None:
        subject = "Crops, pasture and forestry are exempt. The rest of the disturbed area"
    size = in_words(own, "sq ft")
    if own.high and plan.low:
        size += f", and with its common plan {in_words(total, 'sq ft')}"
    statement = {
        True: f"{subject} is {size}. From {limit}, a notice of intent is due before work starts.",
        False: f"{subject} is {size}, under {limit}.",
        None: f"{subject} is {size}. From {limit} in all, a notice of intent is due.",
    }[answer]
    if answer and proposal.exemption == "farm_building":
        statement += " A farm building is not exempt from it."
    elif answer and proposal.exemption:
        statement += " A local exemption does not lift it."
    notes = []
    if answer is False and own.high and proposal.common_plan_sqft is None:
        notes.append("Work that is one part of a larger plan of development may count with it.")
    is_unclaimed = proposal.exemption is None and proposal.pasture_or_forestry is None
    if proposal.land_use == "agricultural" and is_unclaimed and answer is not False:
        notes.append("Crops, pasture and forestry are exempt. Barns and manure storage are not.")
    turns_on_plan = answer != _NOTICE.answer(own)
    unconfirmed = [state_figures().unconfirmed("common_plan")] if turns_on_plan else []
    return _NOTICE.finding(total, statement, unconfirmed, notes)
