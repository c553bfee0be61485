"""Whether a pond is possible, on a site whose ground is at most 110 ft and drains at 98."""

import math

import pytest
import shapely

from siteanalysis.rules.black_earth.pond_limits import (
    doubts_about_ponds,
    impossible_ponds,
    most_infiltration_in_per_h,
)
from siteanalysis.schema.drainage import Drainage, Structure
from siteanalysis.schema.structures import Pond
from tests.rules.records import asks
from tests.rules.sites import ACRE, OUTLINE, soil
from tests.stormwater.networks import (
    area,
    assert_sentences,
    drawn,
    network,
    orifice,
    outlet,
    pipe,
    pond,
    run_on,
)


def laid_out(*things):
    structures = [each for each in things if isinstance(each, Structure)]
    nodes = [each.node if isinstance(each, Structure) else each for each in things]
    outlets = [outlet("West", daylight_ft=50), outlet("Out")]
    drainage = Drainage(outlets=outlets, structures=structures, highest_ft=110)
    return network(area(impervious_acres=1.5), *run_on(acres=9), *nodes), drainage


def faults(*things):
    return list(impossible_ponds(*laid_out(*things)))


def doubts(*things):
    found = list(doubts_about_ponds(*laid_out(*things), OUTLINE))
    for doubt in found:
        assert_sentences(doubt.reason)
    return [(*asks(doubt.question), doubt.reason) for doubt in found]


def vault(sqft):
    box = {"kind": "vault", "invert_ft": 100, "area_sqft": sqft / 2, "depth_ft": 5}
    return Pond(name="Tank", to="Out", storage=[box, box, box | {"kind": "stone"}])


def at(level_ft, name="Pond", to="Out", **more):
    return pond(name, to, 100, level_ft - 4, level_ft + 6, outlet=[orifice(level_ft)], **more)


def test_ponds_with_no_place_share_the_unpaved_half_acre():
    placed, first = drawn(pond("Drawn")), pond("A", sqft=ACRE / 4)
    assert faults(placed, first, pond("B", sqft=ACRE / 4), vault(100)) == []
    assert faults(placed, first, pond("B", sqft=ACRE / 4 + 1)) == [
        "There is no room for A and B: 21,781 sq ft, on a site with 21,780 that is not paved."
    ]


def test_a_vault_may_lie_under_paving_but_not_beyond_the_site_or_its_outline():
    assert faults(vault(2.19 * ACRE)) == faults(drawn(vault(11_000))) == []
    assert faults(vault(100_000)) == ["Tank has 100,000 sq ft of vault, and the site only 87,120."]
    assert faults(drawn(vault(11_002))) == [
        "Tank has 11,002 sq ft of vault, and its outline only 10,000."
    ]


def test_a_typed_pond_may_be_a_tenth_larger_than_its_outline():
    assert faults(drawn(pond(sqft=11_000))) == []
    assert faults(drawn(pond(sqft=11_001))) == [
        "Pond is 11,001 sq ft at its top, and its outline only 10,000."
    ]
    # Graded storage is compared with the ground's own rows instead.
    assert faults(drawn(pond(sqft=20_000), stage_area=[(96, 1), (106, 1)])) == []


def test_a_pond_off_the_site_or_there_already_is_in_doubt():
    assert doubts(pond("Typed"), drawn(pond(), geometry=shapely.box(-5, 0, 95, 100))) == []
    off = drawn(pond(), geometry=shapely.box(-6, 0, 94, 100), is_there_already=True)
    assert doubts(pond("Typed"), off) == [
        ("pond_off_site", "site.boundary, offsite", "6% of Pond lies off the site."),
        (
            "pond_there_already",
            "a runoff model, with both",
            "The ground already has a hollow at Pond, which the existing peaks ignore.",
        ),
    ]


@pytest.mark.parametrize(
    ("things", "words"),
    [
        ([at(97.5)], None),
        ([at(97.4)], "leaves at 97.4 ft, and the ground where it discharges is at 98.0 ft"),
        ([at(119)], None),
        ([at(119.1)], "at 115.1 ft, is above the site's highest ground, 110.0 ft"),
        # With a stated tailwater it may be in a sewer, down to 15 ft.
        ([at(83, tailwater_elev_ft=80)], None),
        ([at(82.9, tailwater_elev_ft=80)], "leaves at 82.9 ft"),
        ([at(90, to="Pipe"), pipe(invert_ft=90, tailwater_elev_ft=89)], None),
        # A drawn pipe ends where it is drawn to, if the ground there is known.
        ([at(90, to="Pipe"), drawn(pipe(), ground_ft=90.5)], None),
        ([at(90, to="Pipe"), drawn(pipe(), ground_ft=90.6)], "is at 90.6 ft"),
        ([at(90, to="Pipe"), drawn(pipe(), ground_ft=math.nan)], "is at 98.0 ft"),
        ([drawn(at(90), ground_ft=80)], "is at 98.0 ft"),
        # A pond above another may stand full.
        ([at(91.5, "Upper", "Pond"), at(100)], None),
        ([at(91.4, "Upper", "Pond"), at(100)], "Upper cannot drain as it is given"),
    ],
)
def test_a_ponds_levels_have_to_suit_the_ground(things, words):
    keys = "pond.stage_area, pond.outlet, pond.tailwater_elev_ft"
    found = [(code, how, words in reason) for code, how, reason in doubts(*things)]
    assert found == ([("pond_datum", keys, True)] if words else [])


def test_soil_under_a_twentieth_of_a_pond_does_not_govern():
    soils = [soil("A"), soil("D", shapely.box(0, 0, 5, 100))]
    drainage = Drainage(structures=[drawn(pond())])
    assert most_infiltration_in_per_h(pond(), drainage, soils, drained=False) == 3.6
