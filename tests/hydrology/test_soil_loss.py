"""The USLE's arithmetic, against Agriculture Handbook 537 and hand calculation."""

from datetime import date, timedelta

import numpy as np
import pytest

from siteanalysis.hydrology import soil_loss as usle
from siteanalysis.hydrology.hillslopes import Hillslopes, segment_factor
from siteanalysis.hydrology.soil_loss import Period, Phase

EVEN = usle.Erosivity(np.array([1, 366]), np.array([0, 100]))
# Bare ground loses one ton an acre a day, and twice that on the steep grade.
DAILY = usle.Usle(730, {None: 0.5, "steep": 1}, EVEN, usle.COVER_FACTORS)


def day(number):
    return date(2029, 1, 1) + timedelta(days=number)


def profile(*stretches):
    """One-foot cells down a slope of (percent, feet) stretches."""
    slopes = np.concatenate([np.full(feet, float(pct)) for pct, feet in stretches])
    runs = np.concatenate([np.arange(feet) + 0.5 for _, feet in stretches])
    tops = np.arange(slopes.size, dtype=float)
    return Hillslopes(slopes, tops, tops + 1, runs)


@pytest.mark.parametrize(
    ("pct", "feet", "ls"),
    [
        (9, 72.6, 1.0),
        (0.5, 100, 0.096),
        (2, 100, 0.201),
        (3, 400, 0.437),
        (4, 400, 0.697),
        (5, 400, 1.07),
        (6, 100, 0.673),
        (10, 200, 1.94),
        (20, 100, 4.08),
    ],
)
def test_a_uniform_slope_has_the_ls_of_table_3(pct, feet, ls):
    # The table prints 0.437 where its own equation gives 0.435.
    assert Hillslopes.uniform(pct, feet).ls == pytest.approx([ls], rel=0.006, abs=0.001)


@pytest.mark.parametrize(
    ("pct", "m"), [(0.9, 0.2), (1, 0.3), (3.4, 0.3), (3.5, 0.4), (4.9, 0.4), (5, 0.5)]
)
def test_the_length_exponent(pct, m):
    short, long = segment_factor(np.full(2, pct), np.zeros(2), np.array([50.0, 100.0]))
    assert long / short == pytest.approx(2**m)


def test_the_handbooks_convex_slope():
    # Table 4 gives thirds 19, 35 and 46% of the loss: 0.19 x 1.07 + 0.35 x 2.74 + 0.46 x 5.12.
    ends = np.linspace(0, 400, 4)
    thirds = segment_factor(np.array([5, 10, 15]), ends[:-1], ends[1:])
    assert thirds / 3 / [1.07, 2.74, 5.12] == pytest.approx([0.19, 0.35, 0.46], abs=0.005)
    assert thirds.mean() == pytest.approx(3.52, abs=0.02)


def test_cells_add_up_to_their_plane():
    [plane] = profile((6, 100)).classes
    assert plane == pytest.approx((1, 6, 100, 0, 0.673), abs=0.002)
    assert Hillslopes.uniform(6, 100).classes == [pytest.approx(plane)]


def test_a_bank_below_a_lot_is_its_own_class():
    lot, bank = profile((2, 100), (20, 25)).classes
    assert lot == pytest.approx((0.8, 2, 100, 0, 0.201), abs=0.001)
    # From table 3: (125 x 4.08 x 1.25^0.5 - 100 x 4.08) / 25.
    assert bank == pytest.approx((0.2, 20, 125, 100, 6.49), rel=0.005)


def test_a_class_is_described_by_a_slope_that_exists():
    [mixed] = profile((6, 30), (9, 60), (7.5, 10)).classes
    assert mixed[1:4] == (9, 90, 30)


@pytest.mark.parametrize("pct", [1, 3.5, 5, 10, 20, 33])
def test_where_classes_part(pct):
    classes = profile((pct - 0.1, 10), (pct, 30)).classes
    assert [each.share for each in classes] == [0.25, 0.75]


def test_a_typed_slope_or_length_replaces_only_itself():
    ground = profile((2, 50), (10, 50))
    assert ground.with_slope(6).classes == [pytest.approx((1, 6, 100, 0, 0.673), abs=0.002)]
    assert ground.with_length(200).classes == [
        pytest.approx((0.5, 2, 200, 0, 0.248), abs=0.002),
        pytest.approx((0.5, 10, 200, 0, 1.94), abs=0.006),
    ]


def test_the_covers_of_marylands_table():
    assert [*usle.COVER_FACTORS.values()] == [1, 0.4, 0.05, 0.01, 0.2, 0.1, 0.05, 0.1, 0.1, 0]
    assert [*usle.LONGEST_MULCHED_FT.values()] == [30, 40, 50, 100, 175]


def test_a_leap_day_is_the_day_before():
    days = [(1, 31), (2, 27), (2, 28), (2, 29), (3, 1), (12, 31)]
    assert [usle.day_of_year(*each) for each in days] == [31, 58, 59, 59, 60, 365]


def test_a_periods_loss_takes_its_cover_grade_and_share_of_r():
    assert DAILY.erosivity_pct(day(300), day(738)) == pytest.approx(120)
    assert DAILY.loss(Period(day(10), day(40), "seeding", "steep")) == pytest.approx(30 * 0.4 * 2)


def test_seeding_establishes_in_60_days_on_its_grade():
    assert usle.periods_of([Phase(day(0), "bare"), Phase(day(70), "seeding", "steep")], None) == [
        (day(0), day(70), "bare", None),
        (day(70), day(130), "seeding", "steep"),
        (day(130), day(435), "established_seeding", "steep"),
    ]
    assert len(usle.periods_of([Phase(day(0), "seeding")], day(60))) == 1


def test_the_worst_twelve_months_are_found_across_new_year():
    schedule = [Phase(day(0), "paved"), Phase(day(292), "bare"), Phase(day(438), "paved")]
    assert DAILY.worst_year(usle.periods_of(schedule, None))[0] == pytest.approx(146)


@pytest.mark.parametrize(
    ("end", "tons", "start"), [(100, 130, 20), (385, 700, 20), (400, 715, 35), (415, 730, 50)]
)
def test_the_worst_twelve_months_end_with_a_job_that_ends_worse(end, tons, start):
    periods = usle.periods_of([Phase(day(20), "bare"), Phase(day(50), "bare", "steep")], day(end))
    assert DAILY.worst_year(periods) == (pytest.approx(tons), day(start))


def test_the_worst_twelve_months_follow_the_season():
    # All of R falls evenly from day 101 to day 201.
    summer = usle.Erosivity(np.array([1, 101, 201, 366]), np.array([0, 0, 100, 100]))
    equation = usle.Usle(100, {None: 0.5, "steep": 1}, summer, usle.COVER_FACTORS)
    schedule = [Phase(day(120), "bare"), Phase(day(150), "bare", "steep"), Phase(day(500), "sod")]
    tons, start = equation.worst_year(usle.periods_of(schedule, None))
    assert (tons, start) == (pytest.approx(15 * 0.5 + 50 + 35), day(135))


@pytest.mark.parametrize(("limit", "latest"), [(29.5, 29), (20, 20), (1, 1), (0.5, None)])
def test_the_latest_day_to_cover_bare_ground(limit, latest):
    schedule = [Phase(day(0), "bare"), Phase(day(30), "paved")]
    assert usle.latest_stabilization(DAILY, schedule, None, limit) == (latest and day(latest))


def test_only_the_last_bare_spell_is_shortened_and_what_follows_moves_up():
    covers = {0: "bare", 10: "paved", 20: "bare", 60: "straw_1_ton", 70: "paved"}
    schedule = [Phase(day(start), cover) for start, cover in covers.items()]
    assert usle.latest_stabilization(DAILY, schedule, None, 10 + 5 + 2) == day(25)
    assert usle.latest_stabilization(DAILY, [Phase(day(0), "sod")], None, 1) is None


def test_ground_left_bare_is_seeded_on_the_final_grade():
    # d days bare and 50 - d seeded lose d + 0.8 (50 - d), which is 42 for d = 10.
    latest = usle.latest_stabilization(DAILY, [Phase(day(0), "bare")], day(50), 42, "steep")
    assert latest == day(10)
