"""The share of paving that drains to pervious ground, and typed figures beside measured ones."""

import pytest

from siteanalysis.rules.black_earth.site_practices import pervious_shares_pct, site_practices
from siteanalysis.schema.design import Practices
from tests.stormwater.networks import area, ditch, network, pipe, pond


def lot(name="Lot", to="Out", paved=1.0, placed=1.0, pervious=0.0):
    acres = {"placed_paving_acres": placed, "onto_pervious_acres": pervious}
    return area(name, to, 5, impervious_acres=paved, **acres)


@pytest.mark.parametrize(
    ("things", "shares_pct"),
    [
        ([area()], None),
        ([lot(pervious=0.5), lot("Other", paved=3, placed=2, pervious=0.5)], (25, 50)),
        ([lot(pervious=0.98)], (100, 100)),
        ([lot(pervious=0.97)], (97, 97)),
        ([lot(to="Ditch", placed=0.5), ditch()], (100, 100)),
        ([lot(to="Pipe"), pipe(to="Ditch"), ditch()], (0, 0)),
        ([lot(to="Pipe"), pipe(to="Pond"), pond(infiltration_in_per_h=0.05)], (100, 100)),
    ],
)
def test_paving_that_is_not_drawn_may_drain_anywhere(things, shares_pct):
    assert pervious_shares_pct(network(*things)) == shares_pct


@pytest.mark.parametrize(
    ("placed", "typed", "shown", "as_measured"),
    [
        (0.98, None, 2, 2),
        (0.97, None, None, None),
        (0.5, 50, 50, 50),
        (0.5, 51, 51, 50),
        (1, 0, 0, 0),
    ],
)
def test_a_share_is_measured_if_it_is_known_to_two_points(placed, typed, shown, as_measured):
    stated = Practices(impervious_to_pervious_pct=typed)
    both = site_practices(stated, network(lot(placed=placed)), None, None)
    assert both.typed.impervious_to_pervious_pct == shown
    assert both.measured.impervious_to_pervious_pct == as_measured
    assert len(both.figures) == (shown != as_measured)


def test_the_lesser_of_a_typed_depth_and_the_surveys_is_held_to():
    stated = Practices(depth_to_bedrock_ft=12, depth_to_water_table_ft=3)
    both = site_practices(stated, None, 2.54, 6)
    assert (both.measured.depth_to_bedrock_ft, both.measured.depth_to_water_table_ft) == (2.54, 3)
    assert [(f.typed, f.measured) for f in both.figures] == [(12, 2.5), (3, 6)]
    assert site_practices(stated, None, None, 3).figures == []
