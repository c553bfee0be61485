"""What is said of a parcel with no plan. The figures are from 140-5, 140-6 and 140-10B."""

import math

import pandas as pd
import pytest

from siteanalysis.rules.black_earth.parcel_answers import parcel_answers
from siteanalysis.rules.black_earth.screening import parcel_triggers, thresholds
from siteanalysis.schema.study import Settings
from siteanalysis.schema.village import ParcelRecord
from tests.rules.cases import CHAPTER, assert_prose, figures_in

OPEN = "undetermined"
FLAT = {"status": "screened", "area_sqft": 20_000, "is_partly_unseen": False} | dict.fromkeys(
    [
        *("sure_steep_sqft", "maybe_steep_sqft", "sure_sloping_sqft", "maybe_sloping_sqft"),
        *("channel_ft", "gap_ft", "hidden_channel_ft"),
    ],
    0.0,
)


def triggers(parcel=None, **settings):
    record = None if parcel is None else ParcelRecord(parcel_id="1", status="screened", **parcel)
    listed = parcel_triggers(record, CHAPTER, Settings(**settings))
    for trigger in listed:
        assert_prose(trigger.statement)
    return {trigger.section: trigger for trigger in listed}


def test_the_figures_that_measuring_is_given():
    assert dict(thresholds(CHAPTER)) == {
        "steep_pct": 12,
        "channel_ft": 100,
        "checklist_sqft": 20_000,
        "checklist_pct": 6,
        "impervious_sqft": 20_000,
    }


def test_any_trigger_is_possible_on_some_parcel():
    listed = triggers()
    assert [t.permit for t in listed.values()] == ["erosion_control"] * 7 + ["stormwater"] * 6
    assert {trigger.possible for trigger in listed.values()} == {"yes"}
    assert {s: figures for s, t in listed.items() if (figures := figures_in(t.statement))} == {
        "140-5A": ["4,000 sq ft"],
        "140-5B": ["12%"],
        "140-5C": ["400 cu yd"],
        "140-5D": ["100 ft"],
        "140-5E": ["125 ft"],
        "140-6A": ["20,000 sq ft"],
        "140-6E": ["4,000 sq ft"],
    }
    assert "the Village" in listed["140-5G"].statement
    assert "commercial" not in listed["140-6C"].statement


def test_the_county_lists_the_survey_map_and_the_use_as_one():
    listed = triggers(commercial_needs_survey_map=True)
    assert "140-6D" not in listed
    assert "survey map for commercial or industrial" in listed["140-6C"].statement


@pytest.mark.parametrize(
    ("sqft", "disturbing", "paving"),
    [
        (4000, "no", "no"),
        (4001, "yes", "no"),
        (19_999, "yes", "no"),
        (20_000, "yes", "yes"),
        (None, "yes", "yes"),
    ],
)
def test_a_parcel_may_be_too_small_for_a_limit(sqft, disturbing, paving):
    listed = triggers({"area_sqft": sqft})
    for section, possible in (("140-5A", disturbing), ("140-6A", paving)):
        assert listed[section].possible == possible
        assert ("The parcel itself" in listed[section].statement) == (possible == "no")


@pytest.mark.parametrize(
    ("answer", "steep_sqft", "channel_ft", "slope_words", "channel_words"),
    [
        ("yes", 500, 150, "500 sq ft of this", "150 ft was found on this parcel."),
        ("yes", None, 150, ". 0 sq ft of this", "150 ft was found"),
        ("no", 0, 0, "None was found", "None was found on this parcel, though"),
        (OPEN, None, 40, "cannot show", "40 ft was found on this parcel, but"),
    ],
)
def test_a_parcels_own_ground(answer, steep_sqft, channel_ft, slope_words, channel_words):
    ground = {"steep_sqft": steep_sqft, "channel_ft": channel_ft}
    listed = triggers({"steep_slope": answer, "long_channel": answer, **ground})
    assert listed["140-5B"].possible == listed["140-5D"].possible == answer
    assert slope_words in listed["140-5B"].statement
    assert channel_words in listed["140-5D"].statement


def test_a_no_needs_all_that_the_dem_may_hide_to_be_too_little():
    # What differs from flat ground, and then: steep slope, long channel, simplified checklist.
    rows = [
        ({}, "no", "no", "yes"),
        ({"area_sqft": 20_001}, "no", "no", "no"),
        ({"status": "not_a_parcel", "area_sqft": 20_001}, "no", "no", OPEN),
        ({"sure_steep_sqft": 0.5, "maybe_steep_sqft": 9}, "yes", "no", "yes"),
        ({"maybe_steep_sqft": 0.5}, OPEN, "no", "yes"),
        ({"sure_sloping_sqft": 9, "maybe_sloping_sqft": 9}, "no", "no", "no"),
        ({"maybe_sloping_sqft": 9}, "no", "no", OPEN),
        ({"is_partly_unseen": True, "hidden_channel_ft": math.inf}, OPEN, OPEN, OPEN),
        ({"is_partly_unseen": True, "sure_steep_sqft": 9}, "yes", "no", OPEN),
        ({"channel_ft": 100.04}, "no", "no", "yes"),
        ({"channel_ft": 100.1}, "no", "yes", "yes"),
        ({"channel_ft": 60, "gap_ft": 40}, "no", "no", "yes"),
        ({"channel_ft": 60, "gap_ft": 40.1}, "no", OPEN, "yes"),
        ({"channel_ft": 60, "hidden_channel_ft": 40}, "no", "no", "yes"),
        ({"channel_ft": 60, "hidden_channel_ft": 40.1}, "no", OPEN, "yes"),
    ]
    parcels = pd.DataFrame([FLAT | changes for changes, *_ in rows], range(100, 100 + len(rows)))
    answers = parcel_answers(parcels, CHAPTER).loc[parcels.index]
    assert list(answers) == ["steep_slope", "long_channel", "simplified_checklist"]
    assert answers.to_numpy().tolist() == [expected for _, *expected in rows]
