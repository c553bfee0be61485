"""140-11B(1) on invented records. The chapter pairs 5, 20 and 40 microns with 80, 40 and 20%.

Between two pairs the share is linear in log d, so 10 microns is 60%.
"""

import pytest

from siteanalysis.rules.black_earth.ordinance import WholeOrdinance, chapter_140
from siteanalysis.rules.black_earth.sediment import removal_pct, sediment, treated_share
from tests.rules.cases import CHAPTER
from tests.rules.records import asks, basin, before, channel, runoff, subarea

NEW, REBUILT = CHAPTER.sediment_new, CHAPTER.sediment_redevelopment
AIM = "80% of the sediment (particles over 5 microns)"


def judged(*parts, rule=NEW):
    return sediment(rule, "Sediment", runoff(before(), *parts), CHAPTER, "A note.")


def retained_pct(*parts, **rule):
    return float(judged(*parts, **rule).statement.split("retains ")[1].split("%")[0])


def test_with_no_practice_on_the_waters_way_one_is_asked_for():
    finding = judged(subarea(), basin(5), channel(removal_pct=90))
    assert (finding.outcome, finding.value, finding.threshold) == ("undetermined", None, 5)
    assert asks(finding.question_detail) == ("sediment_practice", "[[pond]]")
    assert finding.statement.endswith(f"retain {AIM} in the one-year storm.")
    assert (finding.notes, len(finding.for_reviewer)) == (["A note."], 2)


@pytest.mark.parametrize(
    ("microns", "outcome", "pct", "is_close"),
    [(5, "yes", 80, True), (5.02, "no", 79.9, True), (10, "no", 60, False), (50, "no", 0, False)],
)
def test_one_pool_for_the_whole_site(microns, outcome, pct, is_close):
    finding = judged(subarea("Pond"), basin(microns))
    assert (finding.outcome, finding.value, finding.close_call) == (outcome, microns, is_close)
    assert finding.notes == ["A note."]
    said = f"The site retains {pct}% in the one-year storm, and is to retain {AIM}."
    if outcome == "no":
        # By Stokes' law, the area goes as the inverse square of the particle.
        said += (
            f" Pond retains only particles over {microns} microns. It needs "
            f"{microns**2 / 25:.2f} times the area, or a smaller outlet."
        )
    assert finding.statement == said


@pytest.mark.parametrize(
    ("microns", "ponded", "pct", "as_microns"),
    [
        (4, 1, 84, 4),
        (5, 0.75, 60, 10),
        (5, 0.5, 40, 20),
        (5, 0.375, 30, 28.28),
        (5, 0.25, 20, 40),
        (5, 0.24, 19.2, None),
        (5, 2 / 3, 53.3, 12.61),
        (7, 1, 70.3, 7),
        # 6.5 microns is 72.43%, which is shown as 72.4.
        (6.5, 1, 72.4, 6.5),
    ],
)
def test_a_site_is_as_good_as_the_pool_that_would_retain_as_much(microns, ponded, pct, as_microns):
    parts = subarea("Pond", load=ponded), subarea(name="Lot", load=1 - ponded), basin(microns)
    assert (retained_pct(*parts), judged(*parts).value) == (pct, as_microns)


def test_a_site_that_meets_the_standard_is_given_no_coarser_particle_than_it():
    parts = subarea("Pond"), basin(10, one_year_soaked_pct=50)
    assert (retained_pct(*parts), judged(*parts).value) == (80, 5)


def test_what_falls_short_is_named():
    parts = subarea("Dry"), subarea("Pond"), subarea(name="Lot", load=2, developed_acres=1.25)
    assert judged(*parts, basin(name="Dry"), basin(5)).statement.endswith(
        "microns). 1.25 developed acres, with 50% of the load, bypass every pond. Dry has no "
        "permanent pool, 3 ft deep and 1.5 on average."
    )


def test_credit_for_finer_particles_is_told_where_it_decides_and_noted_elsewhere():
    decides = judged(subarea("Pond", load=19), subarea(name="Lot"), basin(3))
    assert (decides.outcome, decides.notes) == ("yes", ["A note."])
    assert "retains 83.6%" in decides.statement
    assert "With no credit above 80% it would be 76%. Credit above 80% takes" in decides.statement
    spare = judged(subarea("Pond"), basin(3))
    assert "credit" not in spare.statement
    assert [note[:16] for note in spare.notes] == ["A note.", "Credit above 80%"]


def test_a_chapter_with_a_finer_pair_gives_no_credit_past_it():
    finer = WholeOrdinance.model_validate(chapter_140({"sediment_new": {"microns": 2}}))
    assert removal_pct(1, finer) == 80


@pytest.mark.parametrize(
    ("before_microns", "after_microns", "outcome"),
    [(None, 4, "yes"), (4, 4, "yes"), (3.9, 4, "no"), (0, 4, "no"), (0.5, 0, "yes")],
)
def test_a_pond_may_not_trap_less_than_it_does_now(before_microns, after_microns, outcome):
    finding = judged(subarea("Pond"), basin(after_microns, settles_microns_before=before_microns))
    assert finding.outcome == outcome
    assert finding.statement.endswith("Pond would trap less than it does now.") == (outcome == "no")


def test_paving_that_stays_is_a_load_except_in_new_construction():
    parts = subarea("Pond"), subarea(name="Old", load=0, kept_paving_one_year_acft=3), basin(5)
    assert (retained_pct(*parts), retained_pct(*parts, rule=REBUILT)) == (80, 20)
    shares = [treated_share(runoff(*parts), whole_site=is_whole) for is_whole in (False, True)]
    assert shares == [1, 0.25]
    assert treated_share(runoff(subarea("Pond", load=0.1), basin()), whole_site=True) == 1
    assert treated_share(runoff(), whole_site=True) == 0


def test_with_no_runoff_the_load_goes_by_area():
    parts = subarea("Pond", load=0, developed_acres=3), subarea(load=0, developed_acres=1)
    assert retained_pct(*parts, basin(5)) == 60


def test_sediment_follows_an_overflow_and_meets_the_best_pool_on_its_way():
    sewer = channel("Pipe", to="Pond", overflow_to="Low", one_year_overflow_pct=25)
    parts = subarea("Pipe", "Pond"), sewer, basin(5), basin(20, "Low")
    assert retained_pct(*parts) == 0.75 * 80 + 0.25 * 40
    parts = subarea("Top", "Pipe", "Pond"), basin(10, "Top", to="Pipe"), *parts[1:]
    assert retained_pct(*parts) == 0.75 * 80 + 0.25 * 60


def test_a_makers_figure_is_for_the_reviewer():
    finding = judged(subarea("Pond"), basin(removal_pct=80))
    assert (finding.outcome, finding.question_detail.code) == ("undetermined", "for_the_reviewer")
    assert finding.statement.endswith("On a maker's figure it is 80%, so the reviewer decides.")
