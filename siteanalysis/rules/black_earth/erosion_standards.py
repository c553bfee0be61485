"""The findings on 140-10C(1), gully erosion and soil loss, and what there is to tell besides."""

from collections.abc import Iterator
from pathlib import Path

from siteanalysis.core.diagnostics import Diagnostic, assumption, warning
from siteanalysis.core.questions import Question, ask
from siteanalysis.core.words import joined
from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.hydrology import soil_loss as usle
from siteanalysis.rules.black_earth.ordinance import Ordinance, SoilLossLimit
from siteanalysis.rules.black_earth.performance import FOR_THE_REVIEWER, standard
from siteanalysis.rules.black_earth.soil_loss import (
    MeasuredFactors,
    missing_factors,
    soil_loss,
    without_typed,
)
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.soil_loss import PracticeCredit, SoilLoss, SoilLossPlan, SoilLossRun

_STEEPEST_PCT = 33
_LONGEST_FT = 1000
_ASK_SCHEDULE = ask(
    "schedule", "When is the ground bare, and when is it covered?", "soil_loss.schedule"
)
_PRACTICES_ARE_SOUND = (
    "That each sediment practice is sized and built to its standard, and is in place before the "
    "ground above it is bared."
)


def refuse_unknown_covers(plan: SoilLossPlan, path: Path) -> None:
    """Refuse a stage of the schedule whose cover has no factor."""
    factors = usle.COVER_FACTORS | plan.cover_factors
    for stage in plan.schedule:
        if stage.cover not in factors:
            raise InputError(
                f"{path}: soil_loss.schedule has the cover '{stage.cover}' from {stage.start}."
                f"{did_you_mean(stage.cover, factors)} Use one of {', '.join(factors)}, or add it "
                "to soil_loss.cover_factors."
            )


def erosion_standards(
    plan: SoilLossPlan, measured: MeasuredFactors, erosivity: usle.Erosivity, ordinance: Ordinance
) -> tuple[SoilLoss | None, list[Finding]]:
    """Return the soil loss if it can be had, and the findings on it and on gullies."""
    rule, loss, met = ordinance.soil_loss_tons_per_acre, None, None
    if question := missing_factors(plan, measured):
        statement = (
            f"Soil loss could not be computed; the limit is {rule.limit:g} tons an acre in any "
            "12 months."
        )
    else:
        loss = soil_loss(plan, measured, erosivity, rule)
        own_plan, _ = without_typed(plan, measured, rule)
        met, statement, question = _judged(loss, plan, own_plan, rule)
    gully = standard(
        ordinance.sections.gully,
        "Gully and bank erosion",
        None,
        "The plan must prevent gully and bank erosion.",
        permit="erosion_control",
        for_reviewer=["Whether the plan prevents gully and bank erosion."],
    )
    sheet_and_rill = standard(
        rule.section,
        "Soil loss",
        met,
        statement,
        permit="erosion_control",
        value=loss.tons_per_acre if loss else None,
        threshold=rule.limit,
        unit="t/ac",
        source="the USLE",
        question_detail=question,
        for_reviewer=[_PRACTICES_ARE_SOUND] if plan.practice else [],
    )
    return loss, [gully, sheet_and_rill]


def _judged(
    loss: SoilLoss, plan: SoilLossPlan, own_plan: SoilLossPlan, rule: SoilLossLimit
) -> tuple[bool | None, str, Question | None]:
    """Return the answer, its statement and any question. `own_plan` has no typed figure."""
    met, question = _answer(loss, plan, rule)
    sentences = [_headline(loss, rule)]
    if loss.latest_stabilization:
        sentences.append(
            f"It passes if the last bare ground is stabilized by {loss.latest_stabilization}."
        )
    elif met is False:
        sentences.append(
            "No earlier date alone passes: shorten the slope, use a better cover or add a "
            "sediment practice."
        )
    if loss.measured:
        sentences.append(
            f"That rests on typed figures ({', '.join(loss.typed)}); without them it is "
            f"{loss.measured.tons_per_acre:g} tons an acre."
        )
        if met and not _answer(loss.measured, own_plan, rule)[0]:
            sentences.append("It passes only on the typed figures, so the reviewer decides.")
            met, question = None, FOR_THE_REVIEWER
    unconfirmed = loss.without_recalled_tons_per_acre
    if met and unconfirmed is not None and unconfirmed > rule.limit:
        kinds = dict.fromkeys(p.words for p in loss.practices if p.recalled and p.served_pct)
        sentences.append(
            f"The pass needs the credit for {joined(kinds)}, which is recalled from WDNR's "
            f"guidance and not confirmed; with no such credit the loss is {unconfirmed:g} tons "
            "an acre."
        )
    return met, " ".join(sentences), question


def _headline(loss: SoilLoss, rule: SoilLossLimit) -> str:
    amount, limit = f"{loss.tons_per_acre:g} tons an acre", f"the limit is {rule.limit:g}"
    if loss.periods:
        return f"{amount} are lost in the 12 months from {loss.worst_year_start}; {limit}."
    return f"A whole year of bare ground would lose {amount}; {limit}."


def _answer(
    run: SoilLossRun, plan: SoilLossPlan, rule: SoilLossLimit
) -> tuple[bool | None, Question | None]:
    if run.tons_per_acre > rule.limit:
        return (False, None) if plan.schedule else (None, _ASK_SCHEDULE)
    question = _doubt(run, plan)
    return (None if question else True), question


def _doubt(run: SoilLossRun, plan: SoilLossPlan) -> Question | None:
    """Return why a passing loss may still be too low."""
    for period in run.periods:
        most_ft = usle.LONGEST_MULCHED_FT.get(period.cover)
        lengths_ft = [s.length_ft for s in run.segments if s.grade == period.grade]
        longest_ft = max(lengths_ft, default=run.length_ft)
        if most_ft and period.cover not in plan.cover_factors and longest_ft > most_ft:
            words = f"What is the cover factor of {period.cover} on a slope over {most_ft} ft long?"
            return ask("cover_factor", words, "soil_loss.cover_factors")
    if plan.end and plan.schedule and plan.schedule[-1].cover == "bare":
        words = f"What covers the bare ground from {plan.end}?"
        return ask("final_cover", words, "soil_loss.schedule")
    return None


def soil_loss_cautions(plan: SoilLossPlan, loss: SoilLoss) -> Iterator[Diagnostic]:
    """Say where the method is stretched, what earned no credit, and which tables are not local."""
    if loss.slope_pct > _STEEPEST_PCT or loss.length_ft > _LONGEST_FT:
        words = f"The USLE is not meant for slopes over {_STEEPEST_PCT}% or {_LONGEST_FT:,} ft."
        yield warning("slope_outside_usle", words)
    elif steep_acres := sum(
        s.acres for s in loss.segments if s.grade == loss.grade and s.slope_pct > _STEEPEST_PCT
    ):
        words = (
            f"The USLE is not meant for slopes over {_STEEPEST_PCT}%, and was also used on the "
            f"{steep_acres:g} acres that are steeper."
        )
        yield assumption("banks_outside_usle", words)
    if loss.grade:
        words = (
            f"Soil loss takes K {loss.k:g} and a mean LS of {loss.ls:g} on the {loss.grade} grade, "
            f"whose commonest slope is {loss.slope_pct:g}% over {loss.length_ft:g} ft. Slopes "
            "start no higher than the limits of disturbance, as if run-on were diverted."
        )
        yield assumption("soil_loss_factors", words)
    grades = {period.grade for period in loss.periods}
    if "finished" not in grades and any(stage.grade == "finished" for stage in plan.schedule):
        words = "There is no proposed surface, so soil loss takes the same slopes in every stage."
        yield warning("no_finished_grade", words, "soil_loss.schedule")
    for practice in loss.practices:
        yield from _uncredited(practice)
    national = []
    if plan.schedule and plan.erosivity is None:
        national.append("seasonal erosivity")
    if any(stage.cover not in plan.cover_factors for stage in plan.schedule):
        national.append("cover factors")
    if national:
        words = f"Soil loss uses national tables of {joined(national)}, not the county's."
        keys = "soil_loss.erosivity", "soil_loss.cover_factors"
        yield assumption("national_usle_tables", words, *keys)
    if kinds := dict.fromkeys(p.words for p in loss.practices if p.recalled):
        words = (
            f"The program's credit and limits for {joined(kinds)} are recalled from WDNR's "
            "guidance, and not confirmed."
        )
        yield assumption("recalled_credits", words, "soil_loss.practice")


def _uncredited(practice: PracticeCredit) -> Iterator[Diagnostic]:
    name = f"Practice {practice.number} ({practice.words})"
    on_grade = f" on the {practice.grade} grade" if practice.grade else ""
    if practice.past_limits_pct:
        words = (
            f"{name} earns no credit for {practice.past_limits_pct:g}% of the disturbed ground"
            f"{on_grade}: {'; '.join(practice.limits_passed)}."
        )
        yield warning("practice_past_limits", words, "soil_loss.practice")
    elif not practice.served_pct:
        words = f"{name} earns no credit{on_grade}: no disturbed ground was found to drain to it."
        yield warning("practice_not_reached", words, "soil_loss.practice")
