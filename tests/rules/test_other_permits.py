"""The screens for other authorities, from typed measurements."""

import math
from dataclasses import fields

import pytest

from siteanalysis.rules.black_earth.decision import decide
from siteanalysis.rules.state_and_county.construction_site import ScreenedWork
from siteanalysis.rules.state_and_county.waters import other_permits
from siteanalysis.schema.near_water import NearWater
from tests.rules.cases import CHAPTER, between, bounds, job, work

FARM = {"land_use": "agricultural", "existing_use": "agricultural"}


def screens(*, land=40_000, **changes):
    near = {field.name: bounds(changes.pop(field.name, 0)) for field in fields(NearWater)}
    measured, file = job(**changes)
    claimed = decide(measured, file, CHAPTER).claimed
    crops = claimed if file.proposal.exemption == "crops" else None
    screened = ScreenedWork(measured=measured, file=file, crops=crops, land_sqft=land)
    found = other_permits(screened, NearWater(**near))
    for screen in found:
        assert (screen.question is not None) == (screen.outcome == "undetermined")
        assert screen.statement.endswith(f"sk the {screen.authority}.")
        assert all(each in screen.statement for each in screen.unconfirmed)
    return {screen.id: screen for screen in found}


def notice(**changes):
    return screens(**changes)["wdnr_construction_site"]


@pytest.mark.parametrize(
    ("disturbed", "outcome"),
    [(43_559, "no"), (43_560, "yes"), (between(43_000, 43_560), "undetermined")],
)
def test_the_notice_is_due_from_one_acre(disturbed, outcome):
    found = notice(disturbed=disturbed)
    assert (found.outcome, found.threshold, found.close_call) == (outcome, 43_560, True)
    assert (found.authority, found.unconfirmed) == ("Wisconsin DNR", [])
    assert ("is due" in found.statement) == (outcome != "no")


@pytest.mark.parametrize("exemption", ["farm_building", "dwelling_code", "state_project"])
def test_no_local_exemption_lifts_it(exemption):
    found = notice(disturbed=47_916, exemption=exemption)
    assert (found.outcome, found.value) == ("yes", 47_916)
    assert "exempt" in found.statement


@pytest.mark.parametrize(
    ("facts", "outcome"),
    [
        ({"exemption": "crops"}, "no"),
        ({"exemption": "crops", "other_work": work(disturbed=43_559)}, "no"),
        ({"exemption": "crops", "other_work": work(disturbed=43_560)}, "yes"),
        ({"exemption": "crops", "paving": 5000}, "undetermined"),
        ({"exemption": "crops", "subdivision_plat": True}, "yes"),
        ({"pasture_or_forestry": True}, "no"),
        ({"pasture_or_forestry": True, "paving": 5000}, "undetermined"),
        ({"pasture_or_forestry": True, "paving": 43_560}, "yes"),
        ({"pasture_or_forestry": True, "subdivision_plat": True}, "yes"),
        ({"pasture_or_forestry": True, "land_use": "commercial"}, "yes"),
        ({"pasture_or_forestry": True, "trenches": "main.gpkg"}, "undetermined"),
        ({}, "yes"),
    ],
)
def test_only_the_farming_itself_is_exempt(facts, outcome):
    found = notice(disturbed=200_000, **FARM | facts)
    assert found.outcome == outcome
    assert any("are exempt" in note for note in found.notes) == (not facts)


@pytest.mark.parametrize(
    ("facts", "code"),
    [
        ({}, None),
        ({"land": math.inf}, None),
        ({"subdivision_plat": True}, "common_plan"),
        ({"certified_survey_map": True}, "common_plan"),
        ({"lots": 2}, "common_plan"),
        ({"existing_use": "undeveloped", "paving": 1500}, "common_plan"),
        ({"existing_use": "undeveloped", "paving": 1500, "land": 217_799}, "common_plan"),
        ({"existing_use": "undeveloped", "paving": 1500, "land": 217_800}, None),
        ({"existing_use": "undeveloped", "paving": 1500, "land_use": "commercial"}, "common_plan"),
        ({"existing_use": "undeveloped", "paving": 1500, "land_use": "agricultural"}, None),
        ({"certified_survey_map": None, "land": 43_560}, "survey_map"),
        ({"existing_use": "undeveloped"}, None),
        ({"subdivision_plat": None, "land": 43_559}, None),
        ({"subdivision_plat": None, "land": 43_560}, "plat"),
        ({"subdivision_plat": True, "common_plan_sqft": 0}, None),
    ],
)
def test_a_common_plan_is_asked_about_only_where_there_may_be_one(facts, code):
    found = notice(**facts)
    assert (found.question_detail and found.question_detail.code) == code
    assert (found.outcome, bool(found.unconfirmed)) == (
        ("undetermined", True) if code else ("no", False)
    )


@pytest.mark.parametrize(
    ("own", "rest", "outcome", "is_recalled"),
    [(2000, 41_559, "no", False), (2000, 41_560, "yes", True), (43_560, 5000, "yes", False)],
)
def test_a_common_plan_counts_and_is_announced_as_recalled(own, rest, outcome, is_recalled):
    found = notice(disturbed=own, common_plan_sqft=rest)
    assert (found.outcome, found.value) == (outcome, own + rest)
    assert ("Unconfirmed" in found.statement) == is_recalled


@pytest.mark.parametrize(
    ("on_bank", "facts", "outcome", "opening"),
    [
        (10_000, {}, "no", "The layers show 10,000 sq ft"),
        (0, {}, "no", "The layers show none"),
        (10_001, {}, "yes", "10,001 sq ft"),
        (between(10_001, 12_000), {}, "yes", "At least 10,001 sq ft"),
        (between(0, 2000), {"disturbed": 2000}, "no", "The work disturbs no more than 10,000"),
        (6000, {"common_plan_sqft": 4000}, "no", "The layers show 6,000"),
        (6000, {"common_plan_sqft": 4001}, "undetermined", "Over 10,000"),
        (6000, {"subdivision_plat": True}, "undetermined", "Over 10,000"),
        (0, {"subdivision_plat": True}, "no", "The layers show none"),
    ],
)
def test_a_bank_is_summed_over_a_common_plan(on_bank, facts, outcome, opening):
    found = screens(**{"disturbed": 30_000, "bank_sqft": on_bank} | facts)["wdnr_bank_grading"]
    assert (found.outcome, found.statement[: len(opening)]) == (outcome, opening)
    assert len(found.unconfirmed) == {"yes": 2, "undetermined": 1, "no": 0}[outcome]


@pytest.mark.parametrize(
    ("quantity", "key"),
    [
        ("waterway_sqft", "wdnr_waterway_crossing"),
        ("pond_sqft", "wdnr_pond"),
        ("wetland_sqft", "wetland"),
        ("wetland_soil_sqft", "wetland_soils"),
        ("floodplain_sqft", "floodplain"),
        ("protective_paving_sqft", "wdnr_protective_area"),
    ],
)
@pytest.mark.parametrize(("sqft", "outcome"), [(1, "yes"), (between(0, 1), "undetermined")])
def test_any_amount_counts_and_only_for_its_own_screen(quantity, key, sqft, outcome):
    found = screens(paving=100, **{quantity: sqft})
    assert {k: s.outcome for k, s in found.items() if s.outcome != "no"} == {key: outcome}
    assert found[key].threshold is None
    assert ("may" in found[key].statement.split(".")[0].split(",")[0]) == (outcome != "yes")
