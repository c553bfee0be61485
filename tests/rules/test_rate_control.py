"""140-11B(3) on invented peaks: none may rise, at any outlet, in the 2, 10 or 100-year storm."""

import pytest

from siteanalysis.rules.black_earth.rate_control import peaks_rise, rate_finding
from siteanalysis.schema.findings import outcome_of
from tests.rules.cases import CHAPTER
from tests.rules.records import asks, basin, before, peaks, runoff, storm, subarea


def judged(*parts):
    record = runoff(before(), subarea(), *parts)
    rises, question = peaks_rise(record, CHAPTER)
    record = record.model_copy(update={"peak_rises": outcome_of(rises)}).asking(question)
    return rate_finding(record, CHAPTER)


def test_the_greatest_rise_is_the_one_that_is_given():
    finding = judged(peaks(storm(100, 50, 51)), peaks(storm(2, 3, 5), name="West"))
    assert (finding.outcome, finding.threshold, finding.value) == ("no", 3, 5)
    assert "most at West in the 2-year storm, from 3.00 to 5.00 cfs. It needs" in finding.statement
    assert finding.source == "TR-55 and the NRCS unit hydrograph"


def test_a_rise_from_the_sites_own_ground_is_called_that():
    finding = judged(peaks(storm(10, 20, 15, own_pre_cfs=4, own_post_cfs=6)))
    assert "Out in the 10-year storm, from 4.00 to 6.00 cfs from the site's own ground. It" in (
        finding.statement
    )


def test_a_storm_that_the_chapter_does_not_name_decides_nothing():
    assert judged(peaks(storm(500, 10, 99))).outcome == "yes"


@pytest.mark.parametrize(
    ("pre_cfs", "post_cfs", "is_close"),
    [(20, 21, True), (20, 21.01, False), (20, 19, True), (20, 18.99, False), (0, 0.1, True)],
)
def test_a_close_call_is_within_five_percent_or_a_tenth_of_a_cfs(pre_cfs, post_cfs, is_close):
    assert judged(peaks(storm(2, pre_cfs, post_cfs))).close_call == is_close


@pytest.mark.parametrize(("post_cfs", "rest"), [(10, ""), (11, " Peak runoff rises")])
def test_a_pond_that_overtops_fails_whatever_the_peaks(post_cfs, rest):
    assert judged(peaks(), basin(freeboard_ft=0)).outcome == "yes"
    finding = judged(peaks(storm(2, 10, post_cfs)), basin(freeboard_ft=-0.001))
    assert finding.outcome == "no"
    expected = f"Pond overtops. Raise its bank or widen its spillway.{rest}"
    assert finding.statement.partition(",")[0] == expected


def test_what_keeps_equal_peaks_from_passing():
    question = judged(peaks(), basin(drawdown_h=None)).question_detail
    assert asks(question) == ("pond_drawdown", "its outlets, infiltration or start_ft")
    assert (question.words, question.keys) == ("How does Pond empty between storms?", ("pond",))
    assert judged(peaks(), basin(drawdown_h=None, freeboard_ft=-1)).question is None
    unrun = peaks(storm(10, None, 5), storm(100, None, 9))
    assert judged(unrun).question_detail.words == "Can the 10 and 100-year storm be run too?"
    _, question = peaks_rise(runoff(subarea(), peaks()), CHAPTER)
    assert asks(question) == ("both_conditions", "[[subarea]], pre and post")


@pytest.mark.parametrize(("rain_in", "outcome"), [(5.4, "yes"), (5.39, "undetermined")])
def test_a_depth_may_be_a_tenth_under_the_chapters(rain_in, outcome):
    assert judged(peaks(storm(100, 10, 10, rain_in=rain_in))).outcome == outcome
