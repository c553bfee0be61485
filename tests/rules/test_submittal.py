"""The items of an application, by the permits that it is for and the parts that it has."""

import pytest

from siteanalysis.rules.black_earth.ordinance import Submittal
from siteanalysis.rules.black_earth.submittal import Provision, is_small_job, submittal_items
from siteanalysis.schema.findings import Permits
from tests.rules.cases import CHAPTER, assert_prose

BOTH = Permits(erosion_control="required", stormwater="required")
REVIEWER = next(iter(CHAPTER.reviewers))
PARTS = {
    "whole": Provision(),
    "noted": Provision(note="By slope."),
    "needless": Provision("not_applicable", "No pond."),
    "undrawn": Provision("needs_input", "Not drawn.", ("a", "b")),
    "unsized": Provision("needs_input", "No size.", ("b", "c")),
}


def item(permits=BOTH, standards=(), when="either", **keys):
    listed = Submittal(section="140-9B", when=when, reviewer=REVIEWER, what="A plan", **keys)
    ordinance = CHAPTER.model_copy(update={"submittal": [listed]})
    (only,) = submittal_items(permits, standards, PARTS, ordinance)
    record = only.record
    assert (record.section, record.what, record.where) == ("140-9B", "A plan", "")
    assert record.reviewer == CHAPTER.reviewers[REVIEWER]
    return record.status, record.note, record.keys, only.shown


@pytest.mark.parametrize(
    ("erosion", "stormwater", "is_cold", "applying"),
    [
        ("not_required", "exempt", True, ""),
        ("required", "not_required", True, "either erosion_control"),
        ("undetermined", "not_required", False, "either erosion_control"),
        ("exempt", "required", False, "either stormwater"),
        ("not_required", "undetermined", True, "either stormwater thermal"),
    ],
)
def test_an_item_applies_unless_its_permit_is_surely_not_needed(
    erosion, stormwater, is_cold, applying
):
    permits = Permits(erosion_control=erosion, stormwater=stormwater)
    standards = ["140-11B(6)"] if is_cold else []
    for when in ("either", "erosion_control", "stormwater", "thermal"):
        status, note, keys, shown = item(permits, standards, when, shown=["whole"])
        if when in applying.split():
            assert (status, note, keys, shown) == ("supplied", "", [], ["whole"])
        else:
            assert (status, keys, shown) == ("not_applicable", [], [])
            assert_prose(note)


@pytest.mark.parametrize(
    ("parts", "rest", "expected"),
    [
        ("", "", ("applicant", "", [], [])),
        ("needless", "", ("not_applicable", "No pond.", [], [])),
        ("needless noted whole", "", ("supplied", "By slope.", [], ["noted", "whole"])),
        ("noted", "Seal it.", ("applicant", "Seal it.", [], ["noted"])),
        ("whole unheard_of", "", ("applicant", "", [], ["whole"])),
        (
            "undrawn noted unsized",
            "Seal it.",
            ("needs_input", "Not drawn. No size.", [*"abc"], ["undrawn", "noted", "unsized"]),
        ),
    ],
)
def test_an_item_is_as_complete_as_its_least_complete_part(parts, rest, expected):
    assert item(shown=parts.split(), rest=rest) == expected


@pytest.mark.parametrize(
    ("stormwater", "sqft", "ponds", "reaches", "is_small"),
    [
        ("not_required", 43_559, 0, 2, True),
        ("not_required", 43_560, 0, 0, False),
        ("exempt", 100, 0, 3, False),
        ("exempt", 100, 1, 0, False),
        ("undetermined", 100, 0, 0, False),
    ],
)
def test_a_small_job(stormwater, sqft, ponds, reaches, is_small):
    permits = Permits(erosion_control="required", stormwater=stormwater)
    assert is_small_job(permits, sqft, ponds, reaches) is is_small
