"""140-11B(2), (5) and (6) and 140-12 on invented records, and what each leaves to a person."""

import pytest

from siteanalysis.core.bounds import ColdWater
from siteanalysis.rules.black_earth import performance
from siteanalysis.rules.black_earth.standards import Scope, left_open, standard_findings
from siteanalysis.schema.design import Design, OffSite, Practices
from tests.rules.cases import CHAPTER, doubt
from tests.rules.records import asks, basin, peaks, runoff, storm, subarea
from tests.stormwater.networks import assert_sentences

ACRE_PAVED = runoff(subarea(impervious_acres=1), basin(5), basin(name="Dry"))
COOLING = "the plan must reduce the temperature of runoff."


def reviewed(finding, points):
    for text in (finding.statement, f"{finding.title}.", *finding.for_reviewer):
        assert_sentences(text)
    assert (finding.title[1:].islower(), len(finding.for_reviewer)) == (True, points)
    return finding


@pytest.mark.parametrize(
    ("cuft", "outcome", "is_close"), [(1815, "yes", True), (1814, "no", True), (9000, "yes", False)]
)
def test_half_an_inch_on_an_acre_is_1815_cubic_feet(cuft, outcome, is_close):
    finding = performance.oil_and_grease(ACRE_PAVED, Practices(oil_treatment_cuft=cuft), CHAPTER)
    assert (reviewed(finding, 1).outcome, finding.close_call) == (outcome, is_close)
    assert finding.statement.endswith(f"from 43,560 sq ft. The plan treats {cuft:,} cu ft.")
    assert finding.source == "the design"


def test_a_volume_is_asked_for_only_where_there_is_one_to_set_it_against():
    paved, unknown = (
        reviewed(performance.oil_and_grease(record, Practices(), CHAPTER), 1)
        for record in (ACRE_PAVED, runoff())
    )
    assert asks(paved.question_detail) == ("oil_treatment", "practices.oil_treatment_cuft")
    assert (unknown.threshold, unknown.question_detail) == (None, performance.FOR_THE_REVIEWER)
    assert unknown.statement.endswith("0.5 in of runoff is treated.")


def test_the_share_that_drains_to_pervious_ground():
    unstated = reviewed(performance.infiltration(ACRE_PAVED, Practices(), CHAPTER), 2)
    key = "practices.impervious_to_pervious_pct"
    assert asks(unstated.question_detail) == ("infiltration_share", key)
    some = performance.infiltration(runoff(), Practices(impervious_to_pervious_pct=60), CHAPTER)
    assert (some.value, some.question_detail) == (60, performance.FOR_THE_REVIEWER)
    assert some.statement == "60% of the impervious area drains to pervious ground."


@pytest.mark.parametrize(
    ("cold", "provided", "code", "statement"),
    [
        ((True, None), None, "thermal_practice", f"The site drains to cold water, so {COOLING}"),
        ((True, 0.4), [], None, f"40% of the site drains to cold water, so {COOLING}"),
        ((True, 1), ["shade", "a crib"], "for_the_reviewer", "100% of the site drains"),
        ((None, 0), [], "trout", f"If the site drains to cold water, {COOLING}"),
        ((None, 0), None, "trout", "If the site drains"),
    ],
)
def test_only_a_cold_water_site_that_provides_nothing_fails(cold, provided, code, statement):
    cold = ColdWater(*cold, "the map", doubt("trout").question if cold[0] is None else None)
    finding = performance.thermal(cold, ACRE_PAVED, Practices(thermal=provided), CHAPTER)
    assert reviewed(finding, 1).outcome == ("undetermined" if code else "no")
    assert (finding.question_detail and asks(finding.question_detail)[0]) == code
    assert finding.statement.startswith(statement)
    listed = {0: "nothing.", 2: "shade, a crib."}.get(len(provided)) if provided is not None else ""
    assert finding.statement.partition(" It provides: ")[2] == listed
    assert (finding.value, finding.source) == (43_560, "the map")
    assert finding.notes == ["Pond's permanent pool warms the water."]
    assert performance.thermal(cold, runoff(), Practices(), CHAPTER).value is None


def test_a_buried_pool_is_not_said_to_warm_the_water():
    cold, vault = ColdWater(True, 1, "the map", None), basin(5, kind="buried")
    assert performance.thermal(cold, runoff(vault), Practices(), CHAPTER).notes == []


def test_an_off_site_facility_is_not_sized_for_a_peak_that_is_unknown():
    facility = OffSite(in_place=True, capacity_cfs=0.5, maintained_by="The Village")
    finding = reviewed(performance.off_site_facility(facility, runoff(), CHAPTER), 1)
    assert asks(finding.question_detail) == ("off_site_facility", "[offsite]")
    dry = runoff(peaks(*(storm(years, 1, 0) for years in (2, 10, 100))))
    assert performance.off_site_facility(facility, dry, CHAPTER).outcome == "yes"


def test_the_standards_for_developed_ground_come_with_their_conditions():
    scope = Scope(True, False, True, False, False, small_addition=True)
    rows = standard_findings(scope, Design(), ColdWater(False, 0, ""), runoff(), CHAPTER)
    assert "may not be lowered" in rows[0].notes[0]
    assert "Confirm that with the Village's engineer" in rows[-1].notes[0]


def test_a_pass_that_another_reading_does_not_share_is_left_open():
    met = performance.standard("1", "Oil", True, "It is met.")
    (finding,) = left_open([met], [], doubt("more").question)
    assert finding.statement == "The result turns on an open question. As drawn: It is met."
    assert left_open([met], [met], doubt("more").question) == [met]
