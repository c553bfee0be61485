"""Each stormwater standard on a network that is built in memory, against the chapter's figures."""

from dataclasses import replace

import pytest

from siteanalysis.core.bounds import ColdWater
from siteanalysis.rules.black_earth.sediment import removal_pct
from siteanalysis.rules.black_earth.standards import (
    Scope,
    off_site_findings,
    open_questions,
    standard_findings,
)
from siteanalysis.rules.black_earth.storms import judged_record
from siteanalysis.schema.design import Design
from tests.rules.cases import CHAPTER
from tests.rules.sites import NEW
from tests.stormwater.networks import (
    area,
    assert_sentences,
    ditch,
    field,
    orifice,
    pipe,
    pond,
    routed,
    run_on,
    runoff_in,
    said,
)

ALL = Scope(True, True, True, True, True, small_addition=True, street=True)


def findings(*things, scope=ALL, cold=True, design=None, **storms):
    runoff = judged_record(routed(*things, **storms)[0], CHAPTER)
    design = Design.model_validate(design or {})
    rows = standard_findings(scope, design, ColdWater(cold, 0.4, "the map"), runoff, CHAPTER)
    rows += off_site_findings(design, runoff, CHAPTER)
    for each in rows:
        for text in (each.statement, f"{each.title}.", *each.notes, *each.for_reviewer):
            assert_sentences(text)
        assert (each.kind, each.permit) == ("standard", "stormwater")
        assert each.unit in ("microns", "cu ft", "cfs", "fps", "%", "sq ft impervious")
        assert each.source.islower() or each.source.startswith("TR-55 and the NRCS")
        assert (each.question_detail is None) == (each.outcome != "undetermined")
    assert all(question.keys for question in open_questions(rows))
    said(*open_questions(rows))
    return {each.section.removeprefix("140-11"): each for each in rows}


def retained_pct(finding):
    return float(finding.statement.split("retains ")[1].split("%")[0])


def settling(microns, name="Pond", to="Out", source=None):
    """Return a pond whose pool retains a particle, by Stokes' law and the pool's outflow."""
    sqft, source = 5000, source or area(to=name)
    for _ in range(25):
        node = pond(name, to, sqft, top_ft=140, outlet=[orifice(inches=12)])
        (own,) = routed(replace(source, to=name), node, depths_in={1: 2.5})[1].ponds
        if abs(own.settles_microns - microns) < 0.01:
            break
        sqft *= (own.settles_microns / microns) ** 1.2
    return node


@pytest.mark.parametrize(
    ("microns", "pct"),
    [(41, 0), (40, 20), (800**0.5, 30), (20, 40), (10, 60), (5, 80), (4, 84), (3, 88), (1, 88)],
)
def test_the_chapters_pairs(microns, pct):
    assert removal_pct(microns, CHAPTER) == pytest.approx(pct)


def test_a_pool_is_credited_for_the_particle_that_it_retains():
    rows = findings(area(to="Pond"), settling(10))
    new, old, goal = rows["B(1)(a)"], rows["B(1)(b)"], rows["C(1)"]
    assert (new.outcome, old.outcome, goal.outcome) == ("no", "yes", "yes")
    assert (new.threshold, old.threshold, goal.threshold, new.unit) == (5, 20, 40, "microns")
    assert (retained_pct(new), new.value) == pytest.approx((60, 10), abs=0.1)
    assert f"It needs {(new.value / 5) ** 2:.2f} times the area" in new.statement
    assert (new.close_call, new.notes, len(old.notes), len(goal.notes)) == (False, [], 1, 1)
    assert findings(area(to="Pond"), settling(5.1))["B(1)(a)"].close_call


def test_sediment_is_weighted_by_the_load_from_developed_ground():
    lot, wood = area("Lot", acres=0.5, cn=98), area("Wood", acres=9, developed_parts=())
    finding = findings(area(to="Pond"), lot, wood, *run_on(), settling(10))["B(1)(b)"]
    yard, missed = 2 * runoff_in(2.5, 85), 0.5 * runoff_in(2.5, 98)
    pct = 60 * yard / (yard + missed)
    assert retained_pct(finding) == pytest.approx(pct, abs=0.1)
    assert finding.value == pytest.approx(20 * 2 ** ((40 - pct) / 20), abs=0.06)
    words = findings(area(to="Pond"), lot, settling(10))["B(1)(a)"].statement
    assert f"0.50 developed acres, with {missed / (yard + missed):.0%} of the load" in words


def test_paving_that_stays_is_in_a_redevelopments_load():
    old = area("Old", developed_parts=(), kept_paved_acres=2)
    rows = findings(area(to="Pond"), old, settling(10))
    share = runoff_in(2.5, 85) / (runoff_in(2.5, 85) + runoff_in(2.5, 98))
    pcts = [retained_pct(rows[section]) for section in ("B(1)(a)", "B(1)(b)")]
    assert pcts == pytest.approx([60, 60 * share], abs=0.1)


def test_a_pass_that_needs_credit_above_80_percent_says_so():
    def finding(acres):
        return findings(area(to="Pond"), area("Lot", acres=acres), pond(sqft=40_000))["B(1)(a)"]

    assert (finding(0.1).outcome, retained_pct(finding(0.1))) == ("yes", round(88 / 1.05, 1))
    assert "no credit above 80% it would be 76.2%. Credit above 80%" in finding(0.1).statement
    assert (finding(0.3).outcome, "recalled" in finding(0.3).notes[0]) == ("no", True)


def test_pools_in_series_remove_a_particle_once():
    first = settling(10, to="B")
    second = pond("B", sqft=300, floor_ft=80, top_ft=95, outlet=[orifice(84, 24)])
    assert retained_pct(findings(area(to="Pond"), first, second)["B(1)(a)"]) == pytest.approx(
        60, abs=0.1
    )


def test_what_overflows_a_pipe_misses_the_pool():
    small = pipe(to="Pond", inches=6, overflow_to="Out")
    things = area(to="Pipe"), small, pond(sqft=40_000)
    share = routed(*things)[1].reaches[0].one_year_overflow_pct / 100
    assert retained_pct(findings(*things)["B(1)(a)"]) == pytest.approx(88 * (1 - share), abs=0.06)


@pytest.mark.parametrize(
    ("node", "outcome", "words"),
    [
        (pipe("A", removal_pct=80), "undetermined", "On a maker's figure it is 80%"),
        (pipe("A", removal_pct=79), "no", "retains 0%"),
        (pipe("A"), "undetermined", "No pond is given"),
        (pond("A", floor_ft=100), "no", "A has no permanent pool"),
        (pond("A", outlet=[], infiltration_in_per_h=1), "yes", "retains 100%"),
    ],
)
def test_other_practices(node, outcome, words):
    finding = findings(area(to="A"), node)["B(1)(a)"]
    assert (finding.outcome, words in finding.statement) == (outcome, True)


def test_a_pond_may_not_trap_less_than_it_does():
    finding = findings(field("Pond"), area(to="Pond"), pond())["B(1)(b)"]
    assert (finding.outcome, "Pond would trap less" in finding.statement) == ("no", True)


@pytest.mark.parametrize(("cuft", "outcome"), [(1815, "yes"), (1814, "no"), (None, "undetermined")])
def test_half_an_inch_from_an_acre_is_treated_for_oil(cuft, outcome):
    things = field(impervious_acres=1), area(impervious_acres=1), *run_on(impervious_acres=1)
    finding = findings(*things, design={"practices": {"oil_treatment_cuft": cuft}})["B(2)"]
    assert (finding.outcome, finding.value, finding.threshold) == (outcome, cuft, 1815)
    assert "0.5 in of runoff is treated: 1,815 cu ft from 43,560 sq ft." in finding.statement
    assert (finding.close_call, finding.unit) == (bool(cuft), "cu ft")


@pytest.mark.parametrize(
    ("things", "storms", "expected"),
    [
        ([field(cn=85), area()], {}, "yes"),
        ([field(cn=84), area()], {}, "no"),
        ([area()], {}, "both_conditions"),
        ([field(cn=85), area()], {"depths_in": {2: 2.9}}, "missing_storm"),
        ([field(cn=85), area()], {"depths_in": {2: 2.6, 10: 4.2, 100: 6}}, "storm_depth"),
        ([field(cn=85), area()], {"depths_in": {2: 2.62, 10: 4.2, 100: 6}}, "yes"),
        ([field(), area(to="Pond"), pond(outlet=[], start_ft=96)], {}, "pond_drawdown"),
    ],
)
def test_rate_control(things, storms, expected):
    finding = findings(*things, **storms)["B(3)"]
    assert (finding.question_detail.code if finding.question else finding.outcome) == expected
    assert (finding.unit, finding.close_call) == ("cfs", False)


def outlets(**far):
    near = ditch("Near", "Far", role="site_outlet", permissible_fps=9)
    return area(to="Near"), near, ditch("Far", **{"role": "ultimate_outlet"} | far)


@pytest.mark.parametrize(
    ("far", "outcome", "words"),
    [
        ({"permissible_fps": 4}, "yes", "fps of 4"),
        ({"permissible_psf": 1}, "yes", "fps of 9"),
        ({"permissible_fps": 1}, "no", "fps, over the 1 that its lining stands"),
        ({"permissible_psf": 0.1}, "no", "psf, over the 0.1 that its lining stands"),
        ({"depth_ft": 0.5}, "no", "Far carries 5.4 cfs, but gets"),
        ({}, "undetermined", "describe the ultimate outlet below Yard?"),
        ({"role": None, "depth_ft": 0.5}, "undetermined", "the ultimate outlet below Yard?"),
    ],
)
def test_a_stable_outlet(far, outcome, words):
    finding = findings(*outlets(**far))["B(4)"]
    assert (finding.outcome, finding.unit) == (outcome, "fps")
    assert words in f"{finding.statement} {finding.question}"
    assert finding.threshold == far.get("permissible_fps", 9)
    assert finding.value == routed(*outlets(**far))[1].reaches[0].storms[2].velocity_fps


def test_ground_that_is_not_collected_needs_no_site_outlet_unless_its_peak_rises():
    def finding(cn):
        bank = field("West", 0.25, cn), area("Bank", "West", 0.25)
        return findings(*outlets(permissible_fps=4), *bank)["B(4)"]

    assert (finding(90).outcome, "0.25 developed" in finding(90).for_reviewer[1]) == ("yes", True)
    assert "the site outlet below Bank, and the ultimate outlet below Bank?" in finding(60).question
    assert "What do the site outlet and" in findings(area())["B(4)"].question


@pytest.mark.parametrize(
    ("practices", "outcome", "note"),
    [
        ({"depth_to_bedrock_ft": 5, "depth_to_water_table_ft": 5}, "yes", ""),
        ({"depth_to_bedrock_ft": 4.9}, "undetermined", "Bedrock is 4.9 ft down"),
        ({"depth_to_water_table_ft": 0}, "undetermined", "The water table is 0.0 ft down"),
        ({"impervious_to_pervious_pct": 99}, "undetermined", ""),
    ],
)
def test_infiltration(practices, outcome, note):
    design = {"practices": {"impervious_to_pervious_pct": 100} | practices}
    finding = findings(area(impervious_acres=1), design=design)["B(5)"]
    assert (finding.outcome, [each.split(",")[0] for each in finding.notes]) == (
        outcome,
        [note] * bool(note),
    )
    assert "% of the impervious area (43,560 sq ft) drains" in finding.statement


@pytest.mark.parametrize(
    ("thermal", "cold", "outcome", "words"),
    [
        ([], True, "no", "It provides: nothing."),
        ([], None, "undetermined", "If the site drains to cold water, the plan"),
        (["A crib", "trees"], True, "undetermined", "It provides: A crib, trees."),
        (None, True, "undetermined", "40% of the site drains to cold water, so the plan"),
    ],
)
def test_thermal_control_never_passes(thermal, cold, outcome, words):
    things = area(to="Pond", impervious_acres=1), pond()
    finding = findings(*things, cold=cold, design={"practices": {"thermal": thermal}})["B(6)"]
    assert (finding.outcome, words in finding.statement) == (outcome, True)
    assert (finding.value, finding.source, len(finding.notes)) == (43_560, "the map", 1)
    assert ("practices.thermal" in (finding.question or "")) == (thermal is None)


@pytest.mark.parametrize(
    ("change", "outcome", "words"),
    [
        ({}, "yes", "kept by The Village"),
        ({"capacity_cfs": 1}, "no", "is not sized for"),
        ({"in_place": False, "maintained_by": " "}, "no", "(in_place), and bound to"),
        ({"capacity_cfs": None}, "undetermined", "not shown to be sized for"),
        ({"maintained_by": None}, "undetermined", "not shown to be bound to"),
    ],
)
def test_an_off_site_facility_takes_every_outlets_peak(change, outcome, words):
    things = area(), area("Lot", "West")
    sent_cfs = round(2 * routed(*things)[1].subareas[0].storms[2].peak_cfs, 2)
    facility = {"in_place": True, "capacity_cfs": sent_cfs, "maintained_by": "The Village"} | change
    finding = findings(*things, design={"offsite": facility})["140-12"]
    assert (finding.outcome, words in finding.statement) == (outcome, True)
    assert (finding.value, finding.threshold) == (sent_cfs, facility["capacity_cfs"])
    assert (finding.source, finding.unit, finding.applies) == ("stated", "cfs", "yes")


def test_only_what_may_bind_is_listed():
    rows = findings(area(), scope=replace(NEW, oily=None), cold=False)
    assert {section: each.applies for section, each in rows.items()} == {
        "B(1)(a)": "yes",
        "B(2)": "undetermined",
        "B(3)": "yes",
        "B(4)": "yes",
        "B(5)": "yes",
    }
    assert list(findings(area(), scope=replace(ALL, permit=False))) == ["C(2)"]
    scopes = ALL, replace(ALL, new_sediment=False), replace(ALL, permit=False)
    assert [scope.finest_microns(CHAPTER) for scope in scopes] == [5, 20, None]


@pytest.mark.parametrize(
    ("before_cn", "outcome", "is_close"),
    [(80, "no", False), (84.5, "no", True), (85.5, "yes", True), (90, "yes", False)],
)
def test_a_peak_within_five_percent_is_a_close_call(before_cn, outcome, is_close):
    # Near CN 85, a unit of CN is 2 to 5% of these storms' runoff (TR-55, table 2-1).
    finding = findings(field(cn=before_cn), area())["B(3)"]
    assert (finding.outcome, finding.close_call) == (outcome, is_close)
