"""The chapter's storms (2.9, 4.2 and 6.0 in), and what a typed model has to show in them."""

import pytest

from siteanalysis.hydrology.rainfall import Rainfall
from siteanalysis.rules.black_earth.model_check import model_findings, model_runoff
from siteanalysis.rules.black_earth.ordinance import WholeOrdinance, chapter_140
from siteanalysis.rules.black_earth.performance import standard
from siteanalysis.rules.black_earth.storms import (
    datum_doubts,
    design_storms,
    interpolation_cautions,
    storm_cautions,
)
from siteanalysis.schema.design import RunoffModel
from siteanalysis.schema.study import Storms
from siteanalysis.stormwater.simulation import simulate
from tests.rules.cases import CHAPTER
from tests.rules.records import asks, runoff
from tests.stormwater.networks import area, field, network, pipe, said, storms

TYPE_II = Rainfall.nrcs("type_ii")
SUNK = pipe(invert_ft=100, tailwater_elev_ft=900)


def amended(depths_in):
    return WholeOrdinance.model_validate(chapter_140({"rate_control": {"depths_in": depths_in}}))


@pytest.mark.parametrize(
    ("depths_in", "ordinance", "one_year_in", "two_year_in"),
    [
        ({100: 6.6, 2: 2.84, 1: 2.49}, CHAPTER, 2.49, 2.84),
        ({100: 6.6}, CHAPTER, 2.5, 2.9),
        ({100: 6.6}, amended({"1": 2.4, "2": 3, "10": 4}), 2.5, 3),
        ({100: 6.6}, amended({"10": 4, "5": 3.5}), 2.5, 3.5),
    ],
)
def test_the_storms_for_settling_and_sheet_flow(depths_in, ordinance, one_year_in, two_year_in):
    run = design_storms(Storms(graphical=True), depths_in, TYPE_II, ordinance)
    assert list(run.depths_in.items()) == sorted(depths_in.items())
    assert (run.one_year_in, run.two_year_in) == (one_year_in, two_year_in)
    assert (run.rainfall, run.graphical) == (TYPE_II, True)


def test_what_is_left_to_the_chapter_or_falls_short_of_it_is_told():
    told = list(storm_cautions(Storms(), storms({2: 2.9, 10: 4.19}), CHAPTER))
    assert said(*told) == {
        "storm_distribution": "Storms follow the NRCS Type II distribution.",
        "storm_below_ordinance": "The 10-year storm is set below the ordinance's 4.2 in.",
    }
    assert [each.keys for each in told] == [("storms.distribution",), ("storms.depths_in",)]
    assert list(storm_cautions(Storms(distribution="mse4"), storms(), CHAPTER)) == []


def test_a_finding_that_turns_on_the_interpolation_is_told():
    met, failed = (standard("140-11B(3)", "Rate", answer, "So.") for answer in (True, False))
    (told,) = interpolation_cautions([met, met], [met, failed])
    assert said(told)["interpolation_decides"].startswith("140-11B(3) would be 'no', not 'yes',")
    assert told.words.endswith("NRCS tables go with linear, and HydroCAD with smooth.")
    assert told.keys == ("storms.interpolation",)


def test_a_pipe_800_ft_under_water_is_on_another_datum():
    (doubt,) = datum_doubts(network(area(to="Pipe"), SUNK))
    assert doubt.reason.startswith("Pipe lies below the water that it drains to")
    assert asks(doubt.question) == ("pond_datum", "pond.stage_area, reach.invert_ft")


@pytest.mark.parametrize(
    ("after", "rises", "code"),
    [
        ([area(acres=9, cn=70)], "no", None),
        ([area(acres=8.9, cn=70)], "undetermined", "missing_subareas"),
        ([area(acres=8, cn=98)], "yes", None),
        ([area(to="Pipe", acres=10, cn=60), SUNK], "undetermined", "pond_datum"),
        ([area(to="Pipe", acres=10, cn=98), SUNK], "yes", None),
    ],
)
def test_a_models_lower_peak_needs_nine_tenths_of_its_ground_on_one_datum(after, rises, code):
    record = model_runoff(simulate(network(field(acres=10), *after), storms()), CHAPTER)
    assert record.peak_rises == rises
    assert (record.question_detail and record.question_detail.code) == code


@pytest.mark.parametrize(
    ("is_cold", "applies", "code"),
    [(True, "yes", "thermal_practice"), (None, "undetermined", "cold_water")],
)
def test_a_model_states_whether_it_drains_to_cold_water(is_cold, applies, code):
    model = RunoffModel(settings={"cold_water": is_cold}, offsite={"in_place": True})
    *_, thermal, facility = model_findings(model, runoff(), CHAPTER)
    assert (thermal.applies, thermal.question_detail.code) == (applies, code)
    assert (thermal.source, facility.section) == ("stated", "140-12")
    assert thermal.statement.startswith("The site drains" if is_cold else "If the site")
