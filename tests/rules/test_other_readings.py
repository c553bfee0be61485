"""Each other reading of a design, and what a pass becomes when it is held to one.

Nothing is routed here: a run's figures are invented. `test_site_standards.py` routes whole sites.
"""

from dataclasses import replace

import pytest

from siteanalysis.core.doubts import Doubt
from siteanalysis.rules.black_earth.other_readings import as_measured, guesses
from siteanalysis.rules.black_earth.performance import FOR_THE_REVIEWER, standard
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck, SiteRun
from siteanalysis.rules.black_earth.site_standards import Judgment, SiteStandards
from siteanalysis.schema.design import Practices
from tests.rules.cases import doubt
from tests.rules.records import asks, basin, channel, peaks, runoff, storm
from tests.rules.sites import ACRE, NEW, OUTLINE, hill, patch, path, shop, site, soil, stretch
from tests.stormwater.networks import PATH, ditch, drawn, pipe, pond, storms, unsized

OUT = ["Out"]
SPILLING = {"overtopping_cfs": 1}


def checked(areas, *typed, record=None):
    check = RunoffCheck(areas, [*typed, *(s.node for s in areas.drainage.structures)], PATH)
    return check, SiteRun(areas.variants[0], check.wired[0], None, record or runoff())


def measured(areas, *typed, record=None, undrawn=None, group="B"):
    check, figures = as_measured(
        *checked(areas, *typed, record=record), undrawn or areas, [soil(group)]
    )
    assert (check.choices.as_measured, check.site, check.path) == (True, undrawn or areas, PATH)
    return check.nodes, [(f.what, f.unit, f.typed, f.measured) for f in figures]


def test_a_sewer_with_no_size_is_tried_at_12_inches():
    structures = drawn(unsized(to=None), "Main"), drawn(pipe("Main", None))
    (guess,) = guesses(*checked(site(shop(area="Pipe"), structures=structures)))
    assert [node.diameter_in for node in guess.check.nodes] == [12, 24]
    how = "a diameter_in column or option of proposal.storm_sewers"
    assert asks(guess.question) == ("sewer_sizes", how)
    assert guess.question.keys == ("proposal.storm_sewers",)


def test_a_creek_that_is_led_around_is_tried_entering():
    nodes = pond("A", "B", receives=OUT), pond("B")
    areas = site(run_on=[hill(40)])
    check, run = checked(areas, *nodes)
    (guess,) = guesses(check, replace(run, wired=replace(run.wired, led_around=["A", "B"])))
    assert guess.check.choices.run_on_enters
    assert guess.question.words == "How much of the run-on enters A and B?"
    assert asks(guess.question) == ("run_on", "pond.run_on_acres")


def test_what_overflows_above_a_pond_is_tried_missing_it():
    nodes = pipe("A", "B", receives=OUT), pipe("B", "C"), pipe("C", "D"), pipe("D", "Pond")
    record = runoff(
        *(channel(name, flow=SPILLING) for name in ("A", "B", "Outfall")),
        channel("C"),
        channel("D", flow=SPILLING, overflow_to="Pond"),
    )
    (guess,) = guesses(*checked(site(), *nodes, pond(to="Outfall"), pipe("Outfall"), record=record))
    assert [node.overflow_to for node in guess.check.nodes[:4]] == ["Out", "Out", None, None]
    assert guess.question.words == "Where does the water go that A and B cannot carry?"
    assert asks(guess.question) == ("overflow", "reach.overflow_to, reach.line")
    structures = drawn(pipe("A", None), "Pond"), drawn(pond())
    drawn_site = site(shop(area="A"), structures=structures)
    assert list(guesses(*checked(drawn_site, record=runoff(record.reaches[0])))) == []


@pytest.mark.parametrize(
    ("node", "whole_cfs", "measured_cfs"),
    [
        (ditch(role="ultimate_outlet", other_flow_cfs=2), 13.26, 5.3),
        (ditch(role="ultimate_outlet", other_flow_cfs=2), 10.04, None),
        (ditch(role="ultimate_outlet", other_flow_cfs=2, line="ditch.gpkg"), 13, None),
        (ditch(role="ultimate_outlet"), 13, None),
        (ditch(role="site_outlet", other_flow_cfs=2), 13, None),
        (pipe("Ditch", kind="culvert", role="ultimate_outlet", other_flow_cfs=2), 13, None),
    ],
)
def test_a_typed_other_flow_is_set_beside_the_run_on(node, whole_cfs, measured_cfs):
    node = node.model_copy(update={"receives": OUT})
    west = peaks(storm(100, 1, 1, whole_post_cfs=99), name="West")
    record = runoff(peaks(storm(100, 1, 1, whole_post_cfs=whole_cfs)), west, channel())
    (own,), figures = measured(site(), node, record=record)
    assert figures == ([("Other flow in Ditch", "cfs", 2, measured_cfs)] if measured_cfs else [])
    is_typed = "other_flow_cfs" in node.model_fields_set and not measured_cfs
    assert ("other_flow_cfs" in own.model_fields_set) == is_typed


@pytest.mark.parametrize(("drained", "most_in_per_h"), [(True, 0.5), (False, 0.07)])
def test_a_pond_is_held_to_its_soil_and_its_graded_storage(drained, most_in_per_h):
    graded = [(96, 1000), (106, 1000)]
    structure = drawn(pond(infiltration_in_per_h=1), stage_area=graded)
    areas = site(shop(area="Pond"), structures=[structure], drained=drained)
    (own,), figures = measured(areas, group="B/D")
    assert (own.infiltration_in_per_h, own.stage_area) == (most_in_per_h, graded)
    assert figures == [
        ("Infiltration rate of Pond", "in/h", 1, most_in_per_h),
        ("Storage of Pond, to its top", "ac-ft", 2.296, 0.23),
    ]
    same = drawn(pond(infiltration_in_per_h=0.5), stage_area=pond().stage_area)
    assert measured(site(shop(area="Pond"), structures=[same])) == ([same.node], [])


@pytest.mark.parametrize(
    ("typed", "to", "figures"),
    [
        ({"run_on_cn": 40}, "Pond", [("Curve number of the run-on to Pond", "", 40, 55)]),
        # 100 ft of woods at 2% take 22.6 minutes, and 400 ft of shallow flow 2.9.
        ({"run_on_tc_min": 90}, "Pond", [("Tc of the run-on to Pond", "min", 90, 25.5)]),
        ({"run_on_cn": 40}, "Out", []),
        ({"run_on_cn": 40, "outline": None}, "Pond", []),
        ({}, "Pond", []),
    ],
)
def test_typed_run_on_is_set_beside_the_largest_piece_that_enters(typed, to, figures):
    structure = drawn(pond(**{"outline": "pond.gpkg"} | typed))
    bank = replace(hill(0.1, to, flow_path=path(stretch("shallow", 100))), name="Bank")
    areas = site(shop(area="Pond"), structures=[structure], run_on=[bank, hill(1, to)])
    assert measured(areas)[1] == figures


@pytest.mark.parametrize(("moved_acres", "is_told"), [(0.004, False), (0.0064, True)])
def test_a_drawn_area_is_told_once_it_differs_by_a_two_hundredth_of_an_acre(moved_acres, is_told):
    undrawn = site([patch(4 - moved_acres), patch(moved_acres, area="West")], run_on=[hill()])
    assert measured(site([patch(4)]), undrawn=undrawn)[1] == is_told * [
        ("Area to Out, after the work", "acres", 4, 3.994),
        ("Area to West, after the work", "acres", 0, 0.006),
    ]


def test_a_drawn_path_is_set_beside_the_measured_before_the_work_too():
    undrawn = site([patch(4)])
    # Unpaved shallow flow at 2% runs at 2.28 fps, and sheet flow over corn takes 4.9 minutes.
    slow = replace(undrawn.drainage.pre[0], flow_path=path(stretch("shallow", 8000), is_drawn=True))
    areas = site([patch(4)], drainage={"pre": [slow]})
    ((what, unit, *minutes),) = measured(areas, undrawn=undrawn)[1]
    assert (what, unit) == ("Tc of Out, before the work", "min")
    assert minutes == pytest.approx([8000 / 2.282 / 60, 7.8], abs=0.1)


def judgment(*ponds, rises="no", rate=True, oil=True):
    findings = [
        standard("B(3)", "Rate", rate, "As routed.", unit="cfs"),
        standard("B(2)", "Oil", oil, "As typed.", unit="cu ft"),
    ]
    return Judgment(runoff(*ponds, peak_rises=rises), findings)


def outcomes(held):
    return held.runoff.peak_rises, *(finding.outcome for finding in held.findings)


OPEN = "undetermined"


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        (judgment(), judgment(), ("no", "yes", "yes")),
        (judgment(), None, (OPEN, OPEN, OPEN)),
        (judgment(), judgment(rises="yes", rate=False), (OPEN, OPEN, "yes")),
        (judgment(), judgment(basin(freeboard_ft=-1), rate=False), (OPEN, OPEN, "yes")),
        (judgment(basin(freeboard_ft=-1)), judgment(basin(freeboard_ft=-2)), ("no", "yes", "yes")),
        (judgment(rises="yes", rate=False), None, ("yes", "no", OPEN)),
    ],
)
def test_a_pass_is_held_to_another_reading_and_a_failure_is_not(own, other, expected):
    question = doubt("more").question
    held = own.held_to(other, question)
    assert outcomes(held) == expected
    for record, outcome in zip([held.runoff, *held.findings], expected, strict=True):
        assert record.question_detail == (question if outcome == OPEN else None)
    assert all(f.statement.startswith(("The result turns", "As ")) for f in held.findings)


def test_a_pond_that_is_in_doubt_or_impossible_touches_only_what_is_routed():
    waiting = judgment().waiting_on(Doubt("It is too low.", doubt("datum").question))
    assert outcomes(waiting) == (OPEN, OPEN, "yes")
    assert waiting.findings[0].statement == "It is too low. As drawn: As routed."
    failed = judgment().failed_by("It has no room.")
    assert outcomes(failed) == (OPEN, "no", "yes")
    assert failed.findings[0].statement == "It has no room."
    assert failed.runoff.question_detail == FOR_THE_REVIEWER
    assert judgment(rate=None).failed_by("It has no room.").findings[0].outcome == OPEN


@pytest.mark.parametrize(
    ("bedrock_ft", "water_ft", "outcome", "words"),
    [
        (9, 9, "yes", "100% of the impervious area"),
        (9, 4, OPEN, "100% of the impervious area"),
        (
            2,
            9,
            OPEN,
            "It passes only on what is typed or drawn, so the reviewer decides. Depth to bedrock "
            "is 12 ft, and 2 ft as measured. As drawn: 100%",
        ),
    ],
)
def test_with_no_runoff_typed_depths_are_still_checked(bedrock_ft, water_ft, outcome, words):
    practices = Practices(impervious_to_pervious_pct=100, depth_to_bedrock_ft=12)
    areas = site(practices=practices, lot=ACRE)
    standards = SiteStandards(
        site=areas,
        undrawn=areas,
        outline=OUTLINE,
        soils=[],
        scope=NEW,
        storms=storms(),
        bedrock_ft=bedrock_ft,
        water_table_ft=water_ft,
    )
    finding = standards.without_runoff(runoff()).findings[-1]
    assert (finding.section, finding.outcome) == ("140-11B(5)", outcome)
    assert finding.statement.startswith(words)
    assert finding.question_detail == (FOR_THE_REVIEWER if outcome == OPEN else None)
