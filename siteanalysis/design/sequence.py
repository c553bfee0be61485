"""A sequence of work that keeps the soil loss within its limit."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from siteanalysis.design.land import Land
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.plan import Plan
from siteanalysis.schema.soil_loss import SoilLossPlan, Stage

_USUAL_BARE_DAYS = 90
# From the cheapest. Straw's factor holds only on short slopes, which the check sees to.
_COVERS = ("seeding", "straw_2_tons", "sod")
_ESTABLISHED_DAYS = 60
_WORKABLE_BARE_DAYS = 30
_SPARE_SHARE = 0.96
# Months and days, before and after the summer's storms, for work whose start is not stated.
_MILDER_STARTS = ((4, 1), (9, 15))


def with_sequence(
    land: Land, plan: Plan, stated: SoilLossPlan, judge: Callable[[SoilLossPlan], Finding]
) -> Plan:
    """Return a plan with a schedule that passes, or else with the best there is and a shortfall.

    A stated schedule is kept if it passes. Otherwise its first day is, and the ground is left bare
    as long as the cheapest workable cover allows.
    """
    first, start = judge(stated), land.trial.file.design.start or land.trial.file.project.start
    if first.value is None or (stated.schedule and first.answer):
        return replace(plan, soil_loss=stated)
    options = list(_options(stated, start or land.defaults.start, land.defaults))
    milder = []
    if start is None and not stated.schedule:
        days = (date(land.defaults.start.year, *day) for day in _MILDER_STARTS)
        milder = [option for day in days for option in _options(stated, day, land.defaults)]
    chosen = next((each for each in (*options, *milder) if _passes(judge(each))), options[-1])
    bare, covered = chosen.schedule[:2]
    bare_days, cover = (covered.start - bare.start).days, _words(covered.cover)
    note = (
        "The sequence: the tracking pad, fence, traps and basins first; then grading; and within "
        f"{bare_days} days, {cover} on all that is not paved."
    )
    questions, shortfalls = [], []
    if stated.schedule:
        was = ", ".join(f"{_words(each.cover)} from {_day(each.start)}" for each in stated.schedule)
        why = "it cannot be shown to pass"
        if first.answer is False:
            why = f"it does not pass, at {first.value:g} tons an acre"
        questions = [
            f"Can the ground be in {cover} by {_day(covered.start)}? The stated schedule ({was}) "
            f"was replaced, since with the same controls {why}."
        ]
    elif start is None:
        questions = [
            f"When does the work start? For the soil loss it was taken as {_day(bare.start)}. "
            "Give start under [project]."
        ]
    if not (last := judge(chosen)).answer:
        shortfalls = [
            f"{last.section} is not met, even with {cover} within {bare_days} days. "
            f"{last.statement} Grade it in phases, or outside the summer."
        ]
    return replace(
        plan,
        soil_loss=chosen,
        notes=[*plan.notes, note],
        questions=[*plan.questions, *questions],
        shortfalls=[*plan.shortfalls, *shortfalls],
    )


def _words(cover: str) -> str:
    return re.sub(r"^straw (\S+ tons?)$", r"straw at \1 an acre", cover.replace("_", " "))


def _day(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"


def _passes(finding: Finding) -> bool:
    return bool(finding.answer) and (finding.value or 0) <= _SPARE_SHARE * (finding.threshold or 0)


def _options(plan: SoilLossPlan, start: date, defaults: DesignDefaults) -> Iterator[SoilLossPlan]:
    bare_days = _USUAL_BARE_DAYS
    if plan.schedule:
        start = plan.schedule[0].start
        covered = (stage.start for stage in plan.schedule[1:] if stage.cover != "bare")
        bare_days = (next(covered, start + timedelta(bare_days)) - start).days
    spells = sorted({bare_days, 75, 60, 45, 30, 21, 14, 10, defaults.least_bare_days}, reverse=True)
    spells = [days for days in spells if defaults.least_bare_days <= days <= bare_days] or [
        bare_days
    ]
    options = [(days, cover) for cover in _COVERS for days in spells if days >= _WORKABLE_BARE_DAYS]
    options += [(days, cover) for days in spells for cover in _COVERS if days < _WORKABLE_BARE_DAYS]
    for days, cover in options:
        covered_on = start + timedelta(days)
        stages = [Stage(start=start, cover="bare"), Stage(start=covered_on, cover=cover)]
        if cover.startswith("straw"):
            grown_on = covered_on + timedelta(_ESTABLISHED_DAYS)
            stages.append(Stage(start=grown_on, cover="established_seeding"))
        end = plan.end if plan.end and plan.end > stages[-1].start else None
        yield plan.model_copy(update={"schedule": stages, "end": end})
