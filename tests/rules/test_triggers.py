"""140-5 and 140-6, item by item. The limits and their senses are typed from the chapter's text."""

import pytest

from siteanalysis.core.bounds import Bounds
from siteanalysis.rules.black_earth.decision import RULES
from siteanalysis.rules.black_earth.stormwater import history_sqft
from siteanalysis.rules.engine import margin
from siteanalysis.rules.limit import Limit
from tests.rules.cases import CHAPTER, between, case, checked, figures_in, two_doubts

BY_SECTION = {CHAPTER.section_of(rule.key): rule for rule in RULES}
OPEN = "undetermined"
COUNTY = {"commercial_needs_survey_map": True}
BUILT_UP = {"existing_use": "commercial", "predominantly_developed": True}


def ruled(section, **changes):
    finding = checked(BY_SECTION[section].finding(case(**changes)))
    permit = "erosion_control" if section.startswith("140-5") else "stormwater"
    assert (finding.section, finding.kind, finding.permit) == (section, "trigger", permit)
    return finding


def asked(section, **changes):
    return ruled(section, **changes).question_detail


def test_the_chapter_has_these_triggers():
    assert list(BY_SECTION) == [f"140-5{c}" for c in "ABCDEFG"] + [f"140-6{c}" for c in "ABCDEF"]


@pytest.mark.parametrize(
    ("section", "measure", "limit", "step", "unit", "words"),
    [
        ("140-5A", "disturbed", 4000, 1, "sq ft", "4,000 sq ft"),  # "in excess of"
        ("140-5B", "slope", 12, 0.1, "%", "12%"),  # "greater than"
        ("140-5C", "earth", 400, 0.1, "cu yd", "400 cu yd"),  # "in excess of"
        ("140-5D", "channel", 100, 0.1, "ft", "100 ft"),  # "more than"
        ("140-5E", "drive", 125, 0.1, "ft", "125 ft"),  # "longer than"
    ],
)
def test_an_erosion_limit_has_to_be_passed(section, measure, limit, step, unit, words):
    half, at, over, either = (
        ruled(section, **{measure: value})
        for value in (limit / 2, limit + 0.4 * step, limit + step, between(limit, 2 * limit))
    )
    assert [f.outcome for f in (half, at, over, either)] == ["no", "no", "yes", OPEN]
    assert [f.close_call for f in (half, at, over)] == [False, True, True]
    assert (at.value, at.threshold, at.unit, at.source) == (limit, limit, unit, "the drawing")
    assert over.value == pytest.approx(limit + step)
    assert f"is {words}, not over the limit of {words}" in at.statement
    assert f", over the limit of {words}" in over.statement
    assert "at least" not in over.statement
    assert f"at least {words} and at most" in either.statement
    assert figures_in(either.statement)[-1] == words


def test_a_bound_that_settles_it_is_given_as_a_bound():
    over = ruled("140-5E", drive=between(130, 200))
    assert over.outcome == "yes"
    assert "is at least 130 ft, over" in over.statement
    under = ruled("140-5E", drive=between(0, 100))
    assert (under.outcome, under.value) == ("no", None)
    assert "is at most 100 ft, not over" in under.statement


def test_the_question_is_the_one_that_could_cross_the_limit():
    assert asked("140-5E", drive=two_doubts(120, 10, 500)).code == "slight"
    assert asked("140-5E", drive=two_doubts(100, 10, 500)).code == "wide"


def test_what_measuring_remarks_is_passed_on():
    assert ruled("140-5E", drive=Bounds.exactly(9, "stated", "A remark.")).notes == ["A remark."]


@pytest.mark.parametrize(
    ("section", "changes", "words"),
    [
        ("140-5E", {"drive": 150.5}, "25.5 ft less would be under 140-5E"),
        ("140-5E", {"drive": between(150, 200)}, "at least 25 ft less to be under 140-5E"),
        ("140-5E", {"drive": 124.9}, "0.1 ft more would still be under 140-5E"),
        ("140-5E", {"drive": between(50, 100)}, "25 ft more would still be under"),
        ("140-5E", {"drive": 125}, "Any more would trigger 140-5E"),
        ("140-5E", {"drive": between(50, 125)}, None),
        ("140-5E", {"drive": between(50, 126)}, None),
        ("140-5E", {"drive": 0}, None),
        ("140-6A", {"paving": 20_000}, "1 sq ft less would be under 140-6A"),
        ("140-6A", {"paving": 19_999}, "Any more would trigger 140-6A"),
        ("140-6A", {"paving": 1}, "19,998 sq ft more would still be under"),
        (
            "140-5B",
            {"slope": 15, "steep": 300},
            "off 300 sq ft of steep ground would be under 140-5B",
        ),
        ("140-5B", {"slope": 15, "steep": between(300, 400)}, None),
        ("140-5B", {"slope": 5}, None),
        ("140-6E", {"disturbed": 4500, **BUILT_UP}, "500 sq ft less would be under 140-6E"),
        ("140-6E", {"disturbed": 4500}, None),
    ],
)
def test_how_near_the_line(section, changes, words):
    said = ruled(section, **changes).margin
    assert said is None if words is None else words in said


def test_a_limit_that_is_reached_leaves_one_tenth_less():
    rule = Limit(section="1", limit=125)
    assert margin(Bounds.exactly(130, "stated"), rule, "ft", or_equals=True).startswith(
        "5.1 ft less"
    )


def test_a_slope_comes_with_its_area_and_its_net():
    notes = ruled("140-5B", slope=15, steep=300, net=7.5).notes
    assert [figures_in(note) for note in notes] == [["300 sq ft", "12%"], ["7.5%"]]
    assert ruled("140-5B").notes == []


def test_20000_square_feet_are_cumulative_and_need_only_be_reached():
    def added(new, earlier):
        return ruled("140-6A", paving=new, impervious_added_since_adoption_sqft=earlier)

    under, at = added(4999, 15_000), added(5000, 15_000)
    assert (under.outcome, at.outcome, at.value, at.threshold) == ("no", "yes", 20_000, 20_000)
    assert ", under the limit of 20,000 sq ft" in under.statement
    assert ", reaching the limit of 20,000 sq ft" in at.statement
    assert figures_in(at.notes[0]) == ["5,000 sq ft", "15,000 sq ft"]


def test_an_unstated_history_is_at_most_all_that_is_paved():
    unstated = {"paving": 5000, "impervious_added_since_adoption_sqft": None}
    assert ruled("140-6A", paved_now=14_999, **unstated).outcome == "no"
    question = asked("140-6A", paved_now=15_000, **unstated)
    assert question.keys == ("site.impervious_added_since_adoption_sqft",)
    stated = case(impervious_added_since_adoption_sqft=700)
    assert history_sqft(stated.measured, stated.site) == Bounds.exactly(700, "stated")


def test_no_more_is_paved_than_the_property_holds():
    small = {"property_sqft": 9000, "paved_now": between(0)}
    finding = ruled("140-6A", paving=2000, impervious_added_since_adoption_sqft=None, **small)
    assert finding.outcome == "no"
    assert figures_in(finding.notes[0]) == ["2,000 sq ft", "7,000 sq ft"]
    finding = ruled("140-6A", paving=between(0), impervious_added_since_adoption_sqft=1000, **small)
    assert figures_in(finding.notes[0]) == ["8,000 sq ft", "1,000 sq ft"]


@pytest.mark.parametrize(
    ("section", "key", "yes", "no", "words"),
    [
        ("140-5F", "subdivision_plat", True, False, "subdivision plat"),
        ("140-6B", "subdivision_plat", True, False, "subdivision plat"),
        ("140-6C", "certified_survey_map", True, False, "certified survey map"),
        ("140-6D", "land_use", "commercial", "institutional", "commercial"),
        ("140-6D", "land_use", "industrial", "multifamily", "industrial"),
    ],
)
def test_a_fact_that_is_not_stated_is_asked(section, key, yes, no, words):
    holds, fails, unstated = (ruled(section, **{key: value}) for value in (yes, no, None))
    assert [f.outcome for f in (holds, fails, unstated)] == ["yes", "no", OPEN]
    assert [f.source for f in (holds, fails, unstated)] == ["stated", "stated", "not stated"]
    assert [words in f.statement for f in (holds, fails, unstated)] == [True, True, False]
    assert [is_denial(f.statement) for f in (holds, fails)] == [False, True]
    assert unstated.question_detail.keys == (f"proposal.{key}",)
    assert [f.waits_on_a_fact for f in (holds, fails, unstated)] == [False, False, True]


def is_denial(statement):
    return statement.startswith("No ") or " not " in statement


@pytest.mark.parametrize(
    ("section", "own", "other"),
    [("140-5G", "erosion_control", "stormwater"), ("140-6F", "stormwater", "erosion_control")],
)
def test_the_villages_determination_is_absent_unless_stated(section, own, other):
    made, not_made = (ruled(section, village_requires=[permit]) for permit in (own, other))
    assert (made.outcome, not_made.outcome, ruled(section).outcome) == ("yes", "no", "no")
    assert made.statement.startswith("The Village has")
    assert is_denial(not_made.statement)


def test_signs_of_risk_are_flagged_and_decide_nothing():
    finding = ruled("140-5G", risk_flags=("The work touches a wetland.",))
    assert (finding.outcome, finding.notes) == ("no", ["The work touches a wetland."])


@pytest.mark.parametrize("section", ["140-6C", "140-6D"])
def test_the_county_joins_the_survey_map_to_the_use(section):
    def joined(survey_map, use):
        return ruled(section, certified_survey_map=survey_map, land_use=use, **COUNTY)

    both, map_only = joined(True, "industrial"), joined(True, "other")
    assert (both.outcome, map_only.outcome) == ("yes", "no")
    assert (is_denial(both.statement), is_denial(map_only.statement)) == (False, True)
    assert joined(False, "commercial").outcome == joined(False, None).outcome == "no"
    assert joined(True, None).question_detail.keys == ("proposal.land_use",)
    assert joined(None, "commercial").question_detail.keys == ("proposal.certified_survey_map",)


@pytest.mark.parametrize(
    ("use", "outcome"),
    [
        *((use, "yes") for use in ("commercial", "industrial", "institutional", "multifamily")),
        *((use, "no") for use in ("one_two_family", "agricultural", "undeveloped")),
    ],
)
def test_redevelopment_is_of_the_four_uses_in_140_2(use, outcome):
    finding = ruled("140-6E", disturbed=4001, existing_use=use, predominantly_developed=True)
    assert (finding.outcome, finding.close_call) == (outcome, outcome == "yes")
    assert (use if outcome == "yes" else "institutional or multifamily use.") in finding.statement
    assert is_denial(finding.statement) == (outcome == "no")


def test_redevelopment_exceeds_4000_square_feet():
    at = ruled("140-6E", disturbed=4000.4, **BUILT_UP)
    assert (at.outcome, at.value, at.threshold, at.unit) == ("no", 4000, 4000, "sq ft")
    assert figures_in(at.statement) == ["4,000 sq ft"]
    assert not ruled("140-6E", disturbed=9000, **BUILT_UP).close_call
    either = ruled("140-6E", disturbed=two_doubts(3900, 200, 800), **BUILT_UP)
    assert (either.question_detail.code, either.waits_on_a_fact) == ("slight", False)
    assert figures_in(either.statement) == ["3,900 sq ft", "4,900 sq ft", "4,000 sq ft"]


def test_redevelopment_needs_the_entire_site_developed():
    mostly_open = {"existing_use": "commercial", "predominantly_developed": False}
    finding = ruled("140-6E", disturbed=between(3000, 5000), **mostly_open)
    assert (finding.outcome, figures_in(finding.statement)) == ("no", [])
    finding = ruled("140-6E", disturbed=4001, existing_use="commercial")
    assert finding.question_detail.keys == ("site.predominantly_developed",)
    assert finding.close_call
    assert finding.waits_on_a_fact
    assert asked("140-6E", disturbed=4001, existing_use=None).keys == ("site.existing_use",)
    assert ruled("140-6E", disturbed=4000, existing_use=None).outcome == "no"
