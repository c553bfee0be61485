"""140-6A with a permit record, from typed measurements."""

import pytest

from siteanalysis.rules.black_earth.stormwater import ADDED_IMPERVIOUS, history_sqft
from siteanalysis.schema.measurements import RecordedPaving
from tests.rules.cases import between, bounds, case


def with_record(built, approved=0, stated=None, paved_now=None, **more):
    return case(
        recorded=RecordedPaving(bounds(built).noting("On record."), between(0, approved, "open")),
        impervious_added_since_adoption_sqft=stated,
        paved_now=paved_now or between(0, 40_000),
        **more,
    )


@pytest.mark.parametrize(
    ("record", "least", "most", "note"),
    [
        ({"built": 0}, 0, 40_000, None),
        ({"built": 10_000}, 10_000, 40_000, "Unrecorded paving also counts."),
        ({"built": 10_000, "approved": 500}, 10_000, 40_500, "Unrecorded paving also counts."),
        ({"built": 10_000, "stated": 12_000, "approved": 500}, 12_000, 12_500, None),
        ({"built": 10_000, "stated": 9500}, 10_000, 10_000, None),
        (
            {"built": 10_000, "stated": 9499},
            10_000,
            40_000,
            "The stated 9,499 sq ft is less than that, so was not used.",
        ),
        ({"built": between(0, 9000), "paved_now": 2000}, 0, 2000, None),
    ],
)
def test_the_bounds_of_the_history(record, least, most, note):
    given = with_record(**record)
    history = history_sqft(given.measured, given.site)
    assert (history.low, history.high) == (least, most)
    assert history.notes == ["On record.", *filter(None, [note])]


@pytest.mark.parametrize(
    ("record", "outcome", "code"),
    [
        ({"built": 13_000}, "yes", None),
        ({"built": 12_999}, "undetermined", "paving_history"),
        ({"built": 0, "approved": 13_000}, "undetermined", "paving_history"),
        ({"built": 0, "approved": 13_000, "stated": 0}, "undetermined", "open"),
        ({"built": 0, "approved": 12_999, "stated": 0}, "no", None),
    ],
)
def test_only_what_was_built_can_trigger(record, outcome, code):
    found = ADDED_IMPERVIOUS.finding(with_record(**record, paving=7000))
    assert (found.outcome, found.question_detail and found.question_detail.code) == (outcome, code)
