"""140-11B(4) on invented records: capacity, velocity and shear, at the site and beyond it."""

import pytest

from siteanalysis.rules.black_earth.stable_outlet import stable_outlet
from tests.rules.cases import CHAPTER
from tests.rules.records import asks, basin, before, channel, peaks, runoff, storm, subarea

SERVED = subarea("Near", "Far"), channel("Near", "site_outlet")


def judged(*parts):
    return stable_outlet(runoff(before(), *parts), CHAPTER)


def far(flow=None, **more):
    return channel("Far", "ultimate_outlet", flow, **more)


@pytest.mark.parametrize(
    ("flow", "fault"),
    [
        ({"discharge_cfs": 20, "velocity_fps": 4, "shear_psf": 0.5}, None),
        ({}, None),
        ({"discharge_cfs": 20.1}, "Far carries 20.0 cfs, but gets 20.1 in the 100-year storm."),
        ({"overtopping_cfs": 3}, "Far carries 7.0 cfs, but gets 10.0 in the 100-year storm."),
        ({"velocity_fps": 4.01}, "Far runs at 4.01 fps, over the 4 that its lining stands."),
        ({"shear_psf": 0.51}, "The shear in Far is 0.51 psf, over the 0.5 that its lining stands."),
    ],
)
def test_an_outlet_may_run_at_each_of_its_limits(flow, fault):
    finding = judged(*SERVED, far(flow, permissible_psf=0.5))
    fps = flow.get("velocity_fps", 2)
    assert (finding.outcome, finding.value) == ("no" if fault else "yes", fps)
    holds = f"Each outlet carries its flow. The nearest to its limit runs at {fps:.1f} fps of 4.0."
    assert finding.statement.startswith(fault or holds)
    assert len(finding.for_reviewer) == 1


def test_every_fault_is_told_though_an_outlet_is_missing():
    finding = judged(subarea("Far"), far({"velocity_fps": 5}), basin(freeboard_ft=-1))
    assert finding.outcome == "no"
    assert finding.statement.endswith("armor it. Pond overtops its bank.")


def test_shear_rates_a_ditch_and_not_a_pipe():
    rated = {"permissible_fps": None, "permissible_psf": 1}
    assert judged(*SERVED, far(**rated)).outcome == "yes"
    assert judged(*SERVED, far(kind="pipe", **rated)).outcome == "undetermined"


@pytest.mark.parametrize(
    ("outlets", "named"),
    [("AA", "Lot 1, Lot 2"), ("BAB", "A, B"), ("ABCDEFG", "A, B, C, D, E, F and more")],
)
def test_many_areas_with_no_outlet_are_named_by_where_they_leave(outlets, named):
    lots = [subarea("Near", name=f"Lot {n}", outlet=to) for n, to in enumerate(outlets, 1)]
    question = judged(*lots, SERVED[1]).question_detail
    assert question.words == f"Can you describe the ultimate outlet below {named}?"
    assert asks(question) == ("outlet_reaches", "[[reach]], with role and lining")


def test_with_no_developed_ground_nothing_passes():
    finding = judged(subarea(developed_acres=0), far())
    assert finding.question_detail.words == "Can you describe the outlets?"
    assert judged(subarea()).question_detail.words.startswith("What do the site outlet and")


def test_ground_that_is_not_collected_may_leave_where_no_peak_rises():
    banks = subarea("Far", name="Bank", developed_acres=0.5), subarea(developed_acres=0.25)
    calm = judged(*SERVED, far(), *banks, peaks())
    assert (calm.outcome, calm.for_reviewer[1][:19]) == ("yes", "That 0.75 developed")
    rising = judged(*SERVED, far(), *banks, peaks(storm(2, 1, 2)))
    assert "the site outlet below Bank, Yard, and" in rising.question
    # Something has to be collected: a whole site cannot be the bank of a pond.
    assert judged(far(), *banks, peaks()).outcome == "undetermined"
