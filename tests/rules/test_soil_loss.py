"""140-10C(1)(b) on invented ground, with every figure worked by hand.

R K is 150 x 0.2 = 30 and R falls evenly, so 73 bare days on the unit plot (LS 1) lose 6 t/ac.
"""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from siteanalysis.errors import InputError
from siteanalysis.hydrology.hillslopes import ErodingGround, Hillslopes, Inflow
from siteanalysis.hydrology.soil_loss import Erosivity
from siteanalysis.rules.black_earth.erosion_standards import (
    erosion_standards,
    refuse_unknown_covers,
    soil_loss_cautions,
)
from siteanalysis.rules.black_earth.ordinance import WholeOrdinance, chapter_140
from siteanalysis.rules.black_earth.performance import FOR_THE_REVIEWER
from siteanalysis.rules.black_earth.sediment_credits import service_of
from siteanalysis.rules.black_earth.soil_loss import MeasuredFactors
from siteanalysis.schema.soil_loss import SoilLossPlan
from tests.stormwater.networks import assert_sentences, said

ORDINANCE = WholeOrdinance.model_validate(chapter_140())
EVEN = Erosivity(np.array([1, 366]), np.array([0, 100]))
MODEL = MeasuredFactors()
# LS is 0.9993 for the unit plot, and twice that for four times its length.
UNIT, LONG = (9, 72.6), (9, 290.4)
FENCE, TRAP, BASIN = ({"kind": k} for k in ("silt_fence", "sediment_trap", "sediment_basin"))


def day(number):
    return date(2029, 1, 1) + timedelta(days=number)


def stages(*rows):
    return [dict(zip(("start", "cover", "grade"), (day(n), *r), strict=False)) for n, *r in rows]


def bare_for(days):
    return stages((0, "bare"), (days, "paved"))


def inflow(*cells, feet=10, pct=1, entry=None, concentrated=False, acres=0.5):
    each = np.ones(len(cells))
    entry = np.array(entry or cells)
    return Inflow(np.array(cells), entry, each * feet, each * pct, each * concentrated > 0, acres)


def ground(*planes, inflows=()):
    slopes, lengths = np.array(planes, float).T
    cells = Hillslopes(slopes, np.zeros(slopes.size), lengths, lengths / 2)
    return ErodingGround(cells, [[each] if each else [] for each in inflows], acres=2)


def site(*planes, inflows=(), k=0.2, finished=None):
    grounds = {"existing": ground(*planes, inflows=inflows)}
    return MeasuredFactors(k, grounds | ({"finished": finished} if finished else {}))


def check(measured, **keys):
    loss, (gully, found) = erosion_standards(SoilLossPlan(**keys), measured, EVEN, ORDINANCE)
    assert (gully.title, found.title) == ("Gully and bank erosion", "Soil loss")
    assert (gully.permit, found.permit) == ("erosion_control", "erosion_control")
    assert (found.unit, found.source) == ("t/ac", "the USLE")
    for text in (gully.statement, gully.for_reviewer[0], found.statement):
        assert_sentences(text)
    if found.question_detail not in (None, FOR_THE_REVIEWER):
        said(found.question_detail)
        assert found.question_detail.keys[0].startswith("soil_loss.")
    return loss, found


def told(measured, **keys):
    cautions = list(soil_loss_cautions(SoilLossPlan(**keys), check(measured, **keys)[0]))
    about_the_ground = ("slope_outside_usle", "banks_outside_usle", "soil_loss_factors")
    assert all(each.keys or each.code in about_the_ground for each in cautions)
    return said(*cautions)


def test_a_passing_schedule():
    plan = SoilLossPlan(schedule=stages((0, "bare"), (50, "sod")), end=day(100))
    loss, (gully, found) = erosion_standards(plan, site(UNIT), EVEN, ORDINANCE)
    assert (gully.section, gully.question_detail) == ("140-10C(1)(a)", FOR_THE_REVIEWER)
    assert (found.outcome, found.value, found.threshold) == ("yes", 4.15, 7.5)
    assert found.statement == (
        "4.15 tons an acre are lost in the 12 months from 2029-01-01; the limit is 7.5."
    )
    assert (loss.r, loss.k, loss.slope_pct, loss.length_ft, loss.ls) == (150, 0.2, 9, 73, 0.999)
    assert (loss.bare_year_tons_per_acre, loss.latest_stabilization) == (29.98, None)
    assert [(p.c, p.erosivity_pct, p.ls, p.tons_per_acre) for p in loss.periods] == [
        (1, 13.7, 0.999, 4.11),
        (0.01, 13.7, 0.999, 0.04),
    ]
    assert (loss.typed, loss.measured, loss.without_recalled_tons_per_acre) == ([], None, None)
    assert found.for_reviewer == []


def test_the_limit_itself_passes():
    loss, found = check(site(UNIT, k=0.2502), schedule=bare_for(73))
    assert (found.value, found.outcome, loss.latest_stabilization) == (7.5, "yes", None)


def test_a_failing_schedule_is_told_what_would_pass():
    _, found = check(site(UNIT), schedule=bare_for(92))
    assert found.outcome == "no"
    assert found.statement.endswith(f"stabilized by {day(91)}.")
    _, found = check(site(UNIT), schedule=stages((0, "seeding")), r=600)
    assert "No earlier date alone passes" in found.statement


@pytest.mark.parametrize(("k", "outcome"), [(0.05, "yes"), (0.06, "undetermined")])
def test_with_no_schedule_a_bare_year_is_the_bound(k, outcome):
    _, found = check(site(UNIT, k=k), end=day(10))
    assert (found.outcome, found.value) == (outcome, pytest.approx(150 * k, abs=0.011))
    assert found.statement.startswith("A whole year of bare ground")
    assert "earlier date" not in found.statement
    assert outcome == "yes" or found.question_detail.code == "schedule"


@pytest.mark.parametrize(
    ("measured", "typed", "asked"),
    [(MODEL, {"slope_pct": 0}, ["k", "length_ft"]), (site(UNIT, k=None), {}, ["k"])],
)
def test_missing_factors_are_asked_for(measured, typed, asked):
    loss, found = check(measured, **typed)
    assert (loss, found.outcome, found.value) == (None, "undetermined", None)
    assert found.question_detail.keys == tuple(f"soil_loss.{key}" for key in asked)


def test_the_headline_slope_is_the_commonest_and_ls_is_the_mean():
    loss, _ = check(site((2, 100), (6, 100), (6, 100)))
    assert (loss.slope_pct, loss.length_ft, loss.ls) == (6, 100, pytest.approx(0.515, abs=0.001))
    assert [tuple(dict(each).values()) for each in loss.segments] == [
        ("existing", 0.667, 2, 100, 0, 0.201),
        ("existing", 1.333, 6, 100, 0, pytest.approx(0.673, abs=0.0015)),
    ]


@pytest.mark.parametrize(
    ("before", "after", "stated", "grades"),
    [
        (LONG, UNIT, [None, None], ["existing", "finished"]),
        (UNIT, LONG, [None, None], ["finished", "finished"]),
        (UNIT, LONG, ["existing", None], ["existing", "finished"]),
        (LONG, UNIT, ["finished", "existing"], ["finished", "existing"]),
    ],
)
def test_each_stage_is_on_its_grade(before, after, stated, grades):
    schedule = stages((0, "bare", stated[0]), (73, "bare", stated[1]))
    loss, found = check(site(before, finished=ground(after)), schedule=schedule, end=day(146))
    ls = [{"existing": before, "finished": after}[grade][1] ** 0.5 / 72.6**0.5 for grade in grades]
    assert [period.grade for period in loss.periods] == grades
    assert (loss.grade, loss.ls) == (grades[0], pytest.approx(ls[0], abs=0.002))
    assert found.value == pytest.approx(6 * sum(ls), abs=0.02)
    assert [segment.grade for segment in loss.segments] == list(dict.fromkeys(grades))


def test_the_worse_grade_is_the_one_that_loses_more_after_credit():
    measured = site(UNIT, inflows=[None], finished=ground(LONG, inflows=[inflow(0)]))
    assert check(measured, practice=[BASIN])[0].grade == "existing"


def test_with_no_proposed_surface_there_is_one_grade():
    keys = {"schedule": stages((0, "bare", "finished"))}
    assert check(site(UNIT), **keys)[0].grade == "existing"
    assert "no_finished_grade" in told(site(UNIT), **keys)
    assert "no_finished_grade" not in told(site(UNIT, finished=ground(UNIT)), **keys)


@pytest.mark.parametrize(
    ("typed", "words", "tons"),
    [
        ({"k": 0.1}, "K 0.1", 6),
        ({"length_ft": 72.6}, "length 72.6 ft", 6),
        ({"slope_pct": 0}, "slope 0%", 6 * 0.065 * 4**0.2),
        ({"r": 75}, "R 75", 6),
        ({"cover_factors": {"bare": 0.5, "sod": 0}}, "C 0.5 for bare", 6),
    ],
)
def test_a_pass_on_a_typed_figure_alone_is_the_reviewers(typed, words, tons):
    loss, found = check(site(LONG), schedule=bare_for(73), **typed)
    assert (found.outcome, found.question_detail) == ("undetermined", FOR_THE_REVIEWER)
    assert found.value == pytest.approx(tons, abs=0.01)
    assert (loss.typed, loss.measured.worst_year_tons_per_acre) == ([words], 11.99)
    assert f"({words}); without them it is 11.99 tons an acre. It passes only" in found.statement
    assert all(getattr(loss, key) == typed[key] for key in typed.keys() - {"cover_factors"})


@pytest.mark.parametrize(
    ("k", "days", "outcome"), [(0.1, 73, "yes"), (0.4, 73, "no"), (0.19, 200, "no")]
)
def test_both_figures_are_printed_where_the_typed_one_does_not_decide_a_pass(k, days, outcome):
    _, found = check(site(UNIT), schedule=bare_for(days), k=k)
    assert found.outcome == outcome
    assert "without them it is" in found.statement


def test_a_figure_that_replaces_nothing_or_raises_the_loss_is_not_held_against_a_plan():
    factors = {"bare": 1, "paved": 0.1, "mat": 0}
    schedule = stages((0, "bare"), (5, "mat"), (9, "paved"))
    loss, found = check(site(UNIT, k=None), k=0.2, r=150, schedule=schedule, cover_factors=factors)
    assert (loss.typed, found.outcome) == ([], "yes")
    loss, _ = check(site(UNIT), k=0.1, r=300, schedule=schedule, cover_factors=factors)
    assert (loss.measured.r, loss.measured.periods[-1].c) == (300, 0.1)


def test_established_seeding_is_a_cover_of_any_schedule_that_seeds():
    keys = {"schedule": stages((0, "seeding")), "cover_factors": {"established_seeding": 0}}
    assert check(site(UNIT), **keys)[0].typed == ["C 0 for established seeding"]


@pytest.mark.parametrize(
    ("keys", "feet", "code"),
    [
        ({}, 50, None),
        ({}, 51, "cover_factor"),
        ({"cover_factors": {"straw_2_tons": 0.06}}, 51, None),
        ({"cover_factors": {"straw_2_tons": 0.04}}, 51, "for_the_reviewer"),
        ({"length_ft": 50}, 51, "for_the_reviewer"),
    ],
)
def test_mulch_holds_only_on_a_short_slope(keys, feet, code):
    measured = site((2, 20), (2, 20), (9, feet))
    _, found = check(measured, schedule=stages((0, "straw_2_tons")), **keys)
    assert (found.question_detail and found.question_detail.code) == code


def test_mulch_is_held_to_the_slopes_of_its_own_grade():
    schedule = stages((0, "bare"), (5, "straw_2_tons"))
    assert check(site(LONG, finished=ground((9, 40))), schedule=schedule)[1].outcome == "yes"
    _, found = check(MODEL, k=0.2, slope_pct=2, length_ft=60, schedule=schedule)
    assert found.question_detail.code == "cover_factor"


def test_a_schedule_that_ends_bare_is_asked_what_follows():
    schedule = stages((0, "sod"), (5, "paved"), (9, "bare"))
    assert (
        check(site(UNIT), schedule=schedule, end=day(20))[1].question_detail.code == "final_cover"
    )
    assert check(site(UNIT, k=0.01), schedule=schedule)[1].outcome == "yes"


def test_each_cell_earns_only_its_best_credit_weighed_by_its_loss():
    measured = site(UNIT, LONG, (9, 653.4), inflows=[inflow(1), inflow(0, 1)])
    loss, found = check(measured, schedule=bare_for(73), practice=[BASIN, FENCE])
    # LS 1, 2 and 3 keep 60, 20 and 100%: 4 of 6.
    assert (loss.credit_pct, loss.periods[0].credit_pct, found.value) == (33.3, 33.3, 7.99)
    assert loss.bare_year_tons_per_acre == pytest.approx(30 * 4 / 3, abs=0.04)
    assert [(p.number, p.credit_pct, p.served_pct, p.past_limits_pct) for p in loss.practices] == [
        (1, 80, 33.3, 0),
        (2, 40, 66.7, 0),
    ]
    assert "recalled" not in found.statement
    assert "sized and built" in found.for_reviewer[0]


@pytest.mark.parametrize("kind", ["silt_fence", "straw_bales", "vegetative_buffer"])
@pytest.mark.parametrize(
    ("pct", "feet"),
    [(1.9, 100), (2, 75), (4.9, 75), (5, 50), (9.9, 50), (10, 25), (32.9, 25), (33, 20)],
)
def test_the_longest_slope_above_a_fence(kind, pct, feet):
    service = service_of(kind, [inflow(0, 1, feet=np.array([feet, feet + 1]), pct=pct)], 3)
    assert service.is_served.tolist() == [True, False, False]
    assert service.is_past_limits.tolist() == [False, True, False]
    assert service.limits_passed == [
        f"the slope above it is up to {feet + 1} ft long at {pct:.1f}%, and its limit there is "
        f"{feet} ft"
    ]


def test_an_overloaded_stretch_of_fence_serves_nothing():
    feet, pct = np.array([10, 60, 90]), np.array([6, 6, 1])
    service = service_of("silt_fence", [inflow(0, 1, 2, feet=feet, pct=pct, entry=[7, 7, 8])], 3)
    assert service.is_served.tolist() == [False, False, True]
    assert "60 ft long" in service.limits_passed[0]


def test_only_a_fence_minds_concentrated_flow():
    arriving = [inflow(0, concentrated=True)]
    assert service_of("silt_fence", arriving, 1).limits_passed == [
        "flow is concentrated where it arrives"
    ]
    assert service_of("ditch_check", [replace(arriving[0], drained_acres=500)], 1).is_served.all()


@pytest.mark.parametrize(
    ("kind", "acres"), [("inlet_protection", 1), ("sediment_trap", 5), ("sediment_basin", 100)]
)
def test_the_most_that_may_drain_to_each_shape(kind, acres):
    service = service_of(
        kind, [inflow(0, acres=acres + 0.004), inflow(0, 1, acres=acres + 0.01)], 2
    )
    assert (service.is_served.tolist(), service.is_past_limits.tolist()) == ([1, 0], [0, 1])
    assert service.limits_passed == [f"it drains {acres}.01 acres in all, and its limit is {acres}"]


@pytest.mark.parametrize(
    ("kind", "pct"),
    [
        ("silt_fence", 40),
        ("straw_bales", 40),
        ("vegetative_buffer", 40),
        ("ditch_check", 30),
        ("inlet_protection", 30),
        ("sediment_trap", 80),
        ("sediment_basin", 80),
    ],
)
def test_in_a_model_a_practice_serves_the_whole_slope(kind, pct):
    loss, _ = check(MODEL, k=0.2, slope_pct=9, length_ft=50, practice=[{"kind": kind}])
    assert (loss.credit_pct, loss.practices[0].recalled) == (pct, kind != "sediment_basin")
    assert (loss.typed, loss.segments, loss.grade) == ([], [], None)


def test_what_earns_nothing_is_told():
    plane = {"k": 0.2, "slope_pct": 9, "length_ft": 51}
    assert told(MODEL, **plane, practice=[BASIN, FENCE])["practice_past_limits"].startswith(
        "Practice 2 (silt fence) earns no credit for 100% of the disturbed ground: the slope"
    )
    drawn = [BASIN | {"where": {"path": "basin.gpkg"}}]
    assert "practice_not_reached" in told(MODEL, **plane, practice=drawn)
    measured = site(UNIT, UNIT, UNIT, inflows=[inflow(0, acres=6)])
    said = told(measured, practice=[TRAP])
    assert "33.3% of the disturbed ground on the existing grade" in said["practice_past_limits"]
    assert "sediment trap" in said["recalled_credits"]
    assert [*told(site(UNIT, inflows=[inflow(0)]), practice=[BASIN])] == ["soil_loss_factors"]


def test_a_pass_that_needs_a_recalled_credit_says_so():
    measured = site(LONG, inflows=[inflow(0), None])
    _, found = check(measured, schedule=bare_for(73), practice=[TRAP, FENCE])
    assert (found.outcome, found.value) == ("yes", 2.4)
    assert "needs the credit for sediment trap, which is recalled" in found.statement
    assert found.statement.endswith("the loss is 11.99 tons an acre.")


def test_a_pass_that_does_not_need_it_says_nothing():
    both = [inflow(0), inflow(0)]
    for measured, practices in [
        (site(LONG, inflows=both), [TRAP, BASIN]),
        (site(UNIT, inflows=both, k=0.2502), [TRAP, FENCE]),
    ]:
        _, found = check(measured, schedule=bare_for(73), practice=practices)
        assert found.outcome == "yes"
        assert "recalled" not in found.statement


@pytest.mark.parametrize(
    ("pct", "days", "outcome", "typed"),
    [
        (70, 90, "undetermined", True),
        (70, 73, "yes", True),
        (40, 73, "yes", False),
        (0, 73, "no", 0),
    ],
)
def test_a_typed_credit(pct, days, outcome, typed):
    practice = [FENCE | {"credit_pct": pct}]
    loss, found = check(site(LONG, inflows=[inflow(0)]), schedule=bare_for(days), practice=practice)
    assert (found.outcome, loss.credit_pct) == (outcome, pct)
    assert loss.typed == (["credit 70% for silt fence"] if typed else [])


@pytest.mark.parametrize(
    ("pct", "feet", "is_outside"), [(33, 1000, False), (33.1, 50, True), (5, 1001, True)]
)
def test_the_methods_range(pct, feet, is_outside):
    said = told(MODEL, k=0.2, slope_pct=pct, length_ft=feet)
    assert [*said] == (["slope_outside_usle"] if is_outside else [])


def test_steep_banks_are_told_of():
    said = told(site(UNIT, UNIT, (33.1, 10), (9, 10)))
    assert "the 0.5 acres that are steeper" in said["banks_outside_usle"]
    assert "banks_outside_usle" not in told(site(UNIT, UNIT, (33, 10)))


def test_national_tables_are_named():
    said = told(site(UNIT), schedule=bare_for(5))["national_usle_tables"]
    assert "seasonal erosivity and cover factors," in said
    own = {"schedule": stages((0, "mat")), "cover_factors": {"mat": 0.1}, "erosivity": "r.csv"}
    assert "national_usle_tables" not in told(site(UNIT), **own)


def test_an_unknown_cover_is_refused():
    plan = SoilLossPlan(
        schedule=stages((0, "bare"), (5, "mat"), (9, "sodd")), cover_factors={"mat": 1}
    )
    with pytest.raises(InputError, match=r"'sodd' from 2029-01-10. Did you mean 'sod'") as error:
        refuse_unknown_covers(plan, Path("site.toml"))
    assert str(error.value).endswith(", mat, or add it to soil_loss.cover_factors.")


def test_several_figures_and_practices_are_listed_together():
    measured = site(LONG, LONG, inflows=[inflow(0), inflow(1)])
    keys = {"schedule": bare_for(73), "practice": [TRAP, FENCE]}
    assert "for sediment trap and silt fence, which" in check(measured, **keys)[1].statement
    assert "for sediment trap and silt fence are" in told(measured, **keys)["recalled_credits"]
    assert "figures (K 0.1, R 75);" in check(measured, k=0.1, r=75, **keys)[1].statement
    both = site(UNIT, UNIT, inflows=[inflow(0, feet=200, concentrated=True)])
    assert "arrives; the slope above" in told(both, practice=[FENCE])["practice_past_limits"]
    twice = service_of("sediment_trap", [inflow(0, acres=6), inflow(1, acres=7)], 2)
    assert twice.limits_passed == ["it drains 7.00 acres in all, and its limit is 5"]


def test_a_measured_slope_is_given_to_a_tenth_and_a_typed_one_as_it_is():
    loss, _ = check(site((6.26, 100)))
    assert (loss.slope_pct, loss.segments[0].slope_pct) == (6.3, 6.3)
    assert check(site(UNIT), slope_pct=6.26)[0].slope_pct == 6.26
