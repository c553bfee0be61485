"""Soil loss (140-10C(1)(b)): a plan's factors gathered, and the USLE run over its schedule."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np

from siteanalysis.core.questions import Question, ask
from siteanalysis.hydrology import soil_loss as usle
from siteanalysis.hydrology.hillslopes import ErodingGround, Hillslopes, Inflow
from siteanalysis.rules.black_earth.ordinance import SoilLossLimit
from siteanalysis.rules.black_earth.sediment_credits import (
    CREDITS,
    Service,
    best_credit_pct,
    credit_pct,
    service_of,
)
from siteanalysis.schema.soil_loss import (
    Grade,
    PracticeCredit,
    SedimentPractice,
    SlopeSegment,
    SoilLoss,
    SoilLossPeriod,
    SoilLossPlan,
    SoilLossRun,
)


@dataclass(frozen=True)
class MeasuredFactors:
    """The soil survey's K, and the ground on each grade. A model has neither."""

    k: float | None = None
    grounds: dict[Grade, ErodingGround] = field(default_factory=dict)


@dataclass(frozen=True)
class _Graded:
    """One grade with the plan's typed slope and its practices. A typed plane has no `grade`."""

    grade: Grade | None
    slopes: Hillslopes
    acres: float | None
    services: list[Service]
    ls: float
    credit_pct: float

    @property
    def net_ls(self) -> float:
        return self.ls * (1 - self.credit_pct / 100)


def missing_factors(plan: SoilLossPlan, measured: MeasuredFactors) -> Question | None:
    """Ask for the factors that are neither typed nor measured."""
    keys = [
        f"soil_loss.{key}"
        for key, is_measured in _are_measured(measured).items()
        if not is_measured and getattr(plan, key) is None
    ]
    words = "What are the soil's erodibility and the slope, for soil loss?"
    return ask("soil_loss_factors", words, *keys) if keys else None


def _are_measured(measured: MeasuredFactors) -> dict[str, bool]:
    has_slopes = bool(measured.grounds)
    return {"k": measured.k is not None, "slope_pct": has_slopes, "length_ft": has_slopes}


def soil_loss(
    plan: SoilLossPlan, measured: MeasuredFactors, erosivity: usle.Erosivity, rule: SoilLossLimit
) -> SoilLoss:
    """Return the loss as planned, without the typed figures, and without recalled credits too.

    No factor may be missing.
    """
    planned = _run(plan, measured, erosivity, rule)
    own_plan, typed = without_typed(plan, measured, rule)
    own = _run(own_plan, measured, erosivity, rule) if typed else None
    without_recalled = None
    if any(practice.recalled for practice in planned.practices):
        practices = [
            each.model_copy(update={"credit_pct": 0}) if CREDITS[each.kind].is_recalled else each
            for each in own_plan.practice
        ]
        confirmed = own_plan.model_copy(update={"practice": practices})
        without_recalled = _run(confirmed, measured, erosivity, rule).tons_per_acre
    return SoilLoss(
        **dict(planned), typed=typed, measured=own, without_recalled_tons_per_acre=without_recalled
    )


def without_typed(
    plan: SoilLossPlan, measured: MeasuredFactors, rule: SoilLossLimit
) -> tuple[SoilLossPlan, list[str]]:
    """Return a plan on measured figures and the program's own, and the typed ones in words.

    A typed R, cover factor or credit that raises the loss stays.
    """
    names = {
        "k": "K {:g}",
        "slope_pct": "slope {:g}%",
        "length_ft": "length {:g} ft",
        "r": "R {:g}",
    }
    has_own = _are_measured(measured) | {"r": (plan.r or rule.rainfall_r) < rule.rainfall_r}
    keys = [key for key in names if has_own[key] and getattr(plan, key) is not None]
    typed = [names[key].format(getattr(plan, key)) for key in keys]
    used = {stage.cover for stage in plan.schedule}
    if "seeding" in used:
        used.add("established_seeding")
    factors = {}
    for cover, c in plan.cover_factors.items():
        if cover in used and c < usle.COVER_FACTORS.get(cover, 0):
            typed.append(f"C {c:g} for {cover.replace('_', ' ')}")
        else:
            factors[cover] = c
    practices = []
    for practice in plan.practice:
        if credit_pct(practice) > CREDITS[practice.kind].pct:
            typed.append(f"credit {practice.credit_pct:g}% for {practice.kind.replace('_', ' ')}")
            practices.append(practice.model_copy(update={"credit_pct": None}))
        else:
            practices.append(practice)
    changes = dict.fromkeys(keys) | {"cover_factors": factors, "practice": practices}
    return plan.model_copy(update=changes), typed


def _run(
    plan: SoilLossPlan, measured: MeasuredFactors, erosivity: usle.Erosivity, rule: SoilLossLimit
) -> SoilLossRun:
    r, k = plan.r or rule.rainfall_r, plan.k or measured.k
    assert k is not None
    grades = _grades(plan, measured)
    by_name = {graded.grade: graded for graded in grades}
    worse, final = max(grades, key=lambda graded: graded.net_ls), by_name.get("finished", grades[0])
    staged = [
        by_name.get(stage.grade, final) if stage.grade or number else worse
        for number, stage in enumerate(plan.schedule)
    ] or [worse]
    first, used = staged[0], [by_name[name] for name in dict.fromkeys(g.grade for g in staged)]
    main = max(first.slopes.classes, key=lambda each: each.share)
    run = SoilLossRun(
        r=r,
        k=k,
        slope_pct=round(main.slope_pct, 1) if plan.slope_pct is None else plan.slope_pct,
        length_ft=plan.length_ft or round(main.length_ft),
        ls=round(first.ls, 3),
        grade=first.grade,
        credit_pct=round(first.credit_pct, 1),
        bare_year_tons_per_acre=round(r * k * first.net_ls, 2),
        segments=[segment for graded in used for segment in _segments(graded)],
        practices=[credit for graded in used for credit in _credits(plan, graded)],
    )
    if not plan.schedule:
        return run
    net_ls: dict[str | None, float] = {graded.grade: graded.net_ls for graded in grades}
    equation = usle.Usle(r * k, net_ls, erosivity, usle.COVER_FACTORS | plan.cover_factors)
    schedule = [
        usle.Phase(stage.start, stage.cover, graded.grade)
        for stage, graded in zip(plan.schedule, staged, strict=True)
    ]
    periods = usle.periods_of(schedule, plan.end)
    tons_per_acre, start = equation.worst_year(periods)
    latest: date | None = None
    if round(tons_per_acre, 2) > rule.limit:
        latest = usle.latest_stabilization(equation, schedule, plan.end, rule.limit, final.grade)
    return run.model_copy(
        update={
            "periods": [_period(period, equation, grades) for period in periods],
            "worst_year_tons_per_acre": round(tons_per_acre, 2),
            "worst_year_start": start,
            "latest_stabilization": latest,
        }
    )


def _grades(plan: SoilLossPlan, measured: MeasuredFactors) -> list[_Graded]:
    if measured.grounds:
        return [_graded(plan, grade, ground) for grade, ground in measured.grounds.items()]
    assert plan.slope_pct is not None
    assert plan.length_ft is not None
    at_the_foot = Inflow(
        cells=np.array([0]),
        entry=np.array([0]),
        distance_ft=np.array([plan.length_ft]),
        slope_pct=np.array([plan.slope_pct]),
        is_concentrated=np.array([False]),
        drained_acres=0,
    )
    # Water cannot be followed to a drawn practice over ground that has no heights.
    inflows = [[] if practice.where else [at_the_foot] for practice in plan.practice]
    plane = Hillslopes.uniform(plan.slope_pct, plan.length_ft)
    return [_graded(plan, None, ErodingGround(plane, inflows))]


def _graded(plan: SoilLossPlan, grade: Grade | None, ground: ErodingGround) -> _Graded:
    slopes = ground.slopes
    if plan.slope_pct is not None:
        slopes = slopes.with_slope(plan.slope_pct)
    if plan.length_ft is not None:
        slopes = slopes.with_length(plan.length_ft)
    ls = slopes.ls
    services = [
        service_of(practice.kind, inflows, ls.size)
        for practice, inflows in zip(plan.practice, ground.inflows, strict=True)
    ]
    mean_pct = np.average(best_credit_pct(plan.practice, services, ls.size), weights=ls)
    return _Graded(grade, slopes, ground.acres, services, float(ls.mean()), float(mean_pct))


def _segments(graded: _Graded) -> list[SlopeSegment]:
    if graded.grade is None or graded.acres is None:
        return []
    return [
        SlopeSegment(
            grade=graded.grade,
            acres=round(each.share * graded.acres, 3),
            slope_pct=round(each.slope_pct, 1),
            length_ft=round(each.length_ft),
            above_ft=round(each.above_ft),
            ls=round(each.ls, 3),
        )
        for each in graded.slopes.classes
    ]


def _credits(plan: SoilLossPlan, graded: _Graded) -> list[PracticeCredit]:
    def record(number: int, practice: SedimentPractice, service: Service) -> PracticeCredit:
        return PracticeCredit(
            number=number,
            kind=practice.kind,
            grade=graded.grade,
            credit_pct=credit_pct(practice),
            recalled=CREDITS[practice.kind].is_recalled,
            served_pct=round(100 * service.is_served.mean(), 1),
            past_limits_pct=round(100 * service.is_past_limits.mean(), 1),
            limits_passed=service.limits_passed,
        )

    pairs = zip(plan.practice, graded.services, strict=True)
    return [record(number, *pair) for number, pair in enumerate(pairs, 1)]


def _period(period: usle.Period, equation: usle.Usle, grades: list[_Graded]) -> SoilLossPeriod:
    graded = next(graded for graded in grades if graded.grade == period.grade)
    return SoilLossPeriod(
        start=period.start,
        end=period.end,
        cover=period.cover,
        c=equation.cover_factors[period.cover],
        erosivity_pct=round(equation.erosivity_pct(period.start, period.end), 1),
        tons_per_acre=round(equation.loss(period), 2),
        grade=graded.grade,
        ls=round(graded.ls, 3),
        credit_pct=round(graded.credit_pct, 1),
    )
