"""The screens for work near water: chapter 30, wetlands, the floodplain and protective areas.

A map proves neither that there is no wetland nor that a stream is not navigable. So a mapped
stream is taken to be navigable, and a "no" says only what the layers show.
"""

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.questions import ask
from siteanalysis.rules.limit import Limit
from siteanalysis.rules.logic import amount, in_words
from siteanalysis.rules.state_and_county.construction_site import (
    ScreenedWork,
    construction_site,
    rest_of_plan_sqft,
)
from siteanalysis.rules.state_and_county.figures import state_figures
from siteanalysis.rules.state_and_county.screen import DNR, Screen
from siteanalysis.schema.near_water import NearWater
from siteanalysis.schema.other_permits import OtherPermit

_STATE = state_figures()
_UNMAPPED_WATER = "A waterway that is not mapped may still be navigable."
_ASK_PLAN_ON_BANK = ask(
    "common_plan_on_bank", "How much of the rest of the common plan is on the bank too?"
)


def _any_amount(id_: str, title: str, section: str, authority: str = DNR) -> Screen:
    rule = Limit(section=_STATE.sections[section], limit=0)
    return Screen(id=id_, title=title, authority=authority, rule=rule)


_BANK = Screen(
    id="wdnr_bank_grading", title="Grading on a bank", authority=DNR, rule=_STATE.bank_sqft
)
_WATERWAY = _any_amount("wdnr_waterway_crossing", "Crossing or work in a waterway", "waterway")
_POND = _any_amount("wdnr_pond", "Pond near a waterway", "pond")
_WETLAND = _any_amount("wetland", "Wetland", "wetland", f"{DNR} and the Army Corps of Engineers")
_WETLAND_SOIL = _any_amount("wetland_soils", "Wetland soils", "wetland")
_FLOODPLAIN = _any_amount(
    "floodplain", "Floodplain", "floodplain", "the local floodplain zoning administrator"
)
_PROTECTIVE = _any_amount("wdnr_protective_area", "Paving in a protective area", "protective_area")

# The zone that a map shows for each screen.
ZONES = {
    _BANK.id: "bank",
    _WATERWAY.id: "waterway",
    _POND.id: "pond",
    _WETLAND.id: "wetland",
    _WETLAND_SOIL.id: "wetland_soil",
    _FLOODPLAIN.id: "floodplain",
    _PROTECTIVE.id: "protective",
}


def other_permits(work: ScreenedWork, near: NearWater) -> list[OtherPermit]:
    """Apply every screen."""
    notice = construction_site(work)
    return [
        notice,
        _bank(near.bank_sqft, work),
        _waterway(near.waterway_sqft),
        _pond(near.pond_sqft),
        _wetland(near.wetland_sqft),
        _wetland_soils(near.wetland_soil_sqft),
        _floodplain(near.floodplain_sqft),
        _protective_area(near.protective_paving_sqft, work, notice),
    ]


def _least(sqft: Bounds) -> str:
    least = amount(sqft.low, "sq ft")
    return least if sqft.is_exact else f"At least {least}"


def _bank(own: Bounds, work: ScreenedWork) -> OtherPermit:
    """Screen for the grading permit: over 10,000 sq ft on a bank, summed over a common plan."""
    plan, sqft = rest_of_plan_sqft(work), own
    if own.high:
        reason = "The rest of a common plan counts too, where it is on the bank."
        sqft = own.widened(Doubt(reason, plan.question or _ASK_PLAN_ON_BANK), more=plan.high)
    limit, answer = amount(_BANK.rule.limit, "sq ft"), _BANK.answer(sqft)
    if answer:
        statement = (
            f"{_least(own)} of the work is on the bank of a mapped stream. Over {limit} needs a "
            "grading permit, if the stream is navigable."
        )
    elif answer is None:
        statement = f"Over {limit} of the work may be on the bank of a navigable water."
    elif _BANK.answer(work.measured.work.disturbed_sqft + plan) is False:
        statement = f"The work disturbs no more than {limit} in all, wherever the banks are."
    else:
        shown = in_words(own, "sq ft") if round(own.high, 0) else "none"
        statement = (
            f"The layers show {shown} of the work on the bank of a water, and the limit is "
            f"{limit}. {_UNMAPPED_WATER}"
        )
    recalled = {True: ["bank", "stands_in"], None: ["bank"], False: []}[answer]
    return _BANK.finding(sqft, statement, [_STATE.unconfirmed(key) for key in recalled])


def _waterway(sqft: Bounds) -> OtherPermit:
    statement = {
        True: "The work crosses or enters a mapped stream. A culvert, bridge, ford, fill or "
        "dredging there needs a permit or an exemption, if the stream is navigable.",
        None: "The work may cross or enter a navigable water.",
        False: f"The layers show no stream under the work. {_UNMAPPED_WATER}",
    }[_WATERWAY.answer(sqft)]
    return _WATERWAY.finding(sqft, statement)


def _pond(sqft: Bounds | None) -> OtherPermit:
    if sqft is None:
        statement = "The proposal names no pond. One that is added may need a permit."
        return _POND.finding(Bounds.exactly(0, "not stated"), statement)
    reach = f"within {_STATE.distances.pond_ft:g} ft of"
    statement = {
        True: f"A pond is {reach} a mapped stream. Digging or enlarging it needs a permit, if the "
        "stream is navigable.",
        None: f"A pond may be {reach} a navigable water.",
        False: f"The layers show no water {reach} a pond. {_UNMAPPED_WATER}",
    }[_POND.answer(sqft)]
    return _POND.finding(sqft, statement, [_STATE.unconfirmed("pond")])


def _wetland(sqft: Bounds) -> OtherPermit:
    statement = {
        True: f"{_least(sqft)} of the work is in a mapped wetland. Filling or digging there needs "
        "a permit or an exemption.",
        None: "The work may be in a wetland.",
        False: f"The layer shows no wetland within {_STATE.distances.beside_wetland_ft:g} ft of "
        "the work. Only a delineation can show that there is none.",
    }[_WETLAND.answer(sqft)]
    return _WETLAND.finding(sqft, statement)


def _wetland_soils(sqft: Bounds) -> OtherPermit:
    statement = {
        True: f"{_least(sqft)} of the work is on mostly hydric soil, where there may be a wetland "
        "that is not mapped. It may need a delineation.",
        None: "The work may be on hydric soil, which is a sign of wetland.",
        False: "The soil survey shows no mostly hydric soil under or beside the work. It can miss "
        "a small wet spot.",
    }[_WETLAND_SOIL.answer(sqft)]
    return _WETLAND_SOIL.finding(sqft, statement)


def _floodplain(sqft: Bounds) -> OtherPermit:
    statement = {
        True: f"{_least(sqft)} of the work is in the mapped floodplain, where building and "
        "filling have rules of their own.",
        None: "The work may be in the floodplain.",
        False: f"The layer shows no floodplain within {_STATE.distances.beside_ft:g} ft of the "
        "work. A small stream's may not be mapped.",
    }[_FLOODPLAIN.answer(sqft)]
    return _FLOODPLAIN.finding(sqft, statement)


def _protective_area(sqft: Bounds, work: ScreenedWork, notice: OtherPermit) -> OtherPermit:
    """Screen for NR 151.125, which keeps impervious surface back from waters and wetlands."""
    distances, answer, notes = _STATE.distances, _PROTECTIVE.answer(sqft), []
    widths = f"{distances.protective_ft:g} ft, or {distances.widest_protective_ft:g} ft at some"
    if answer:
        statement = (
            f"{_least(sqft)} of new impervious surface is within {distances.protective_ft:g} ft of "
            "a mapped stream or wetland, which is to be kept free of it."
        )
        notes.append("A crossing is exempt, and a less susceptible wetland has a narrower area.")
    elif answer is None:
        statement = f"New impervious surface may be too near a water or wetland: {widths}."
    elif work.measured.work.new_impervious_sqft.high < 1:
        statement = "The work adds no impervious surface."
    else:
        statement = (
            "The layers show no stream, lake or wetland within "
            f"{distances.widest_protective_ft:g} ft of the new impervious surface. One that is not "
            "mapped has a protective area too."
        )
    if answer is not False and notice.outcome == "no":
        statement += " The state's rule is for sites of an acre or more, so may not bind this one."
    return _PROTECTIVE.finding(sqft, statement, notes=notes)
