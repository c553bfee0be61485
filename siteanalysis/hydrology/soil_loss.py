"""Soil loss by the USLE (Agriculture Handbook 537), day by day over a schedule."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from siteanalysis.hydrology.rainfall import Series

# Maryland DNR (1973): a national table, not Dane County's. Mulch and stone are by tons an acre.
COVER_FACTORS = {
    "bare": 1.0,
    "seeding": 0.4,
    "established_seeding": 0.05,
    "sod": 0.01,
    "straw_1_ton": 0.2,
    "straw_1.5_tons": 0.1,
    "straw_2_tons": 0.05,
    "woodchips_12_tons": 0.1,
    "stone_135_tons": 0.1,
    "paved": 0.0,
}
LONGEST_SLOPE_FT = {
    "straw_1_ton": 30,
    "straw_1.5_tons": 40,
    "straw_2_tons": 50,
    "woodchips_12_tons": 100,
    "stone_135_tons": 175,
}
_ESTABLISHES_IN = timedelta(days=60)
_YEAR_DAYS = 365
Schedule = list[tuple[date, str]]


def slope_factor(length_ft: float, slope_pct: float) -> float:
    """Return LS (Handbook 537, eq. 4)."""
    exponent = 0.2 if slope_pct < 1 else 0.3 if slope_pct < 3.5 else 0.4 if slope_pct < 5 else 0.5
    sine = math.sin(math.atan(slope_pct / 100))
    return math.pow(length_ft / 72.6, exponent) * (65.41 * sine**2 + 4.56 * sine + 0.065)


def day_of_year(month: int, day: int) -> int:
    """Count days in a common year, with 29 February taken as the 28th."""
    return date(2001, month, min(day, 28) if month == 2 else day).timetuple().tm_yday


@dataclass(frozen=True)
class Usle:
    """A bare year's loss (R K LS), the percent of R that has come by each day, and each C."""

    bare_tons_per_acre: float
    days: Series
    percents: Series
    cover_factors: dict[str, float]

    def erosivity_pct(self, start: date, end: date) -> float:
        """Return the percent of a year's R between two dates."""
        first, last = np.interp(
            [day_of_year(d.month, d.day) for d in (start, end)], self.days, self.percents
        )
        return float(100 * (end.year - start.year) + last - first)

    def loss(self, start: date, end: date, cover: str) -> float:
        """Return the tons an acre lost under one cover."""
        return (
            self.bare_tons_per_acre
            * self.cover_factors[cover]
            * self.erosivity_pct(start, end)
            / 100
        )

    def worst_year(self, periods: list[tuple[date, date, str]]) -> tuple[float, date]:
        """Return the most that is lost in any twelve months, and when those start."""
        first, last = periods[0][0], periods[-1][1]
        # Loss grows linearly in cumulative R within each period.
        marks = [self.erosivity_pct(first, start) for start, _, _ in periods]
        marks.append(self.erosivity_pct(first, last))
        lost = np.cumsum([0, *(self.loss(*period) for period in periods)])
        days = np.arange(max((last - first).days - _YEAR_DAYS, 0) + 1)
        years, within = np.divmod(day_of_year(first.month, first.day) - 1 + days, _YEAR_DAYS)
        starts = 100 * years + np.interp(within + 1, self.days, self.percents)
        starts -= starts[0]
        totals = np.interp(starts + 100, marks, lost) - np.interp(starts, marks, lost)
        return float(totals.max()), first + timedelta(days=int(totals.argmax()))


def periods_of(schedule: Schedule, end: date | None) -> list[tuple[date, date, str]]:
    """Return each cover's dates. Seeding establishes in 60 days; with no end, a year is added."""
    end = end or schedule[-1][0] + timedelta(days=_YEAR_DAYS)
    periods = []
    for (start, cover), (stop, _) in pairwise([*schedule, (end, "")]):
        if cover == "seeding" and stop - start > _ESTABLISHES_IN:
            grown = start + _ESTABLISHES_IN
            periods += [(start, grown, cover), (grown, stop, "established_seeding")]
        else:
            periods.append((start, stop, cover))
    return periods


def latest_stabilization(
    usle: Usle, schedule: Schedule, end: date | None, limit: float
) -> date | None:
    """Return the last day on which the final bare spell can end and pass, if there is one.

    What follows it moves up with it. Ground that the schedule leaves bare is seeded.
    """
    bare = [i for i, (_, cover) in enumerate(schedule) if cover == "bare"]
    if not bare:
        return None
    before = schedule[: bare[-1] + 1]
    after = schedule[bare[-1] + 1 :] or [(periods_of(schedule, end)[-1][1], "seeding")]
    for days in range(1, (after[0][0] - before[-1][0]).days):
        moved = [(start - timedelta(days=days), cover) for start, cover in after]
        if round(usle.worst_year(periods_of(before + moved, end))[0], 2) <= limit:
            return moved[0][0]
    return None
