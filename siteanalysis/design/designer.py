"""The designer's loop: lay out, try, size, and lay out again for whatever fell short."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import shapely

from siteanalysis.design.attempt import Attempt, TryPlan, attempt
from siteanalysis.design.crossings import crossing_sizes, with_crossings
from siteanalysis.design.duties import MOST_SETTLED_PCT, holds_peaks, required_removal_pct
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Layout
from siteanalysis.design.loads import Loads, loads_of
from siteanalysis.design.outlet_channels import with_outlet_channels
from siteanalysis.design.practice_choice import options
from siteanalysis.design.regrading.pad_layout import can_be_regraded
from siteanalysis.design.revising import attempts_on_a_pad, attempts_on_the_ground
from siteanalysis.design.shortfalls import if_they_apply, on_a_pad, on_barred_ground, what_misses
from siteanalysis.design.sizing import Sizes
from siteanalysis.schema.plan import Plan

_MOST_ON_THE_GROUND, _BEFORE_REGRADING, _MOST_PADS = 5, 3, 6
MOST_LAYOUTS = _BEFORE_REGRADING + _MOST_PADS


def design_drainage(land: Land, try_plan: TryPlan, on_layout: Callable[[int], None]) -> Attempt:
    """Return the first plan that meets the stormwater standards, or else the nearest to it.

    `on_layout` is told each layout's number before it is tried.
    """
    start = _with_sized_crossings(land, try_plan)
    needs_basins = required_removal_pct(start.trial) or holds_peaks(start.trial)
    if not (needs_basins and start.trial.unmet):
        return start
    first = _with_restored_soil(_with_limits(start, try_plan), try_plan)
    land = replace(land, trial=first.trial)
    loads, tries = loads_of(land), list[Attempt]()
    most_pct = 100 if any(each.soaks_in_per_h for each, _ in options(land)) else MOST_SETTLED_PCT
    barred = on_barred_ground(land, loads, 1 - required_removal_pct(land.trial) / most_pct)
    on_layout(1)
    for tried in _attempts(land, loads, first, try_plan, is_barred=bool(barred)):
        tries.append(tried)
        if not tried.faults:
            break
        on_layout(min(len(tries) + 1, MOST_LAYOUTS))
    best = min(tries, key=lambda each: each.rank)
    if not best.faults:
        best = _with_covered_outfalls(first, best, try_plan)
    if best.trial.unmet and land.trial.standards.scope.permit is None:
        # Half a remedy is no use for standards that may not even apply.
        best = start
    if best.trial.unmet:
        best = replace(best, layout=replace(best.layout, shortfalls=_reasons(best, tries, barred)))
    return replace(best, sizes=start.sizes | best.sizes)


def _attempts(
    land: Land, loads: Loads, start: Attempt, try_plan: TryPlan, *, is_barred: bool
) -> Iterator[Attempt]:
    """Leave the paving as it is if that may do, since a pad takes much fill."""
    on_the_ground = attempts_on_the_ground(land, loads, start, try_plan)
    if not can_be_regraded(land):
        if is_barred and land.trial.standards.scope.permit is None:
            # No basin can pass, and none may be needed.
            yield start
            return
        yield from islice(on_the_ground, 1 if is_barred else _MOST_ON_THE_GROUND)
        return
    if not is_barred:
        yield from islice(on_the_ground, _BEFORE_REGRADING)
    yield from islice(attempts_on_a_pad(land, loads, start, try_plan), _MOST_PADS)


def _with_covered_outfalls(start: Attempt, passing: Attempt, try_plan: TryPlan) -> Attempt:
    """Put channels in place of bare pipe, unless the design would then no longer pass."""
    layout = with_outlet_channels(passing)
    if not layout.outlet_channels:
        return passing
    start = replace(start, plan=replace(start.plan, restores_soil=passing.plan.restores_soil))
    tried = attempt(start, layout, try_plan)
    return passing if tried.faults else tried


def _reasons(best: Attempt, tries: list[Attempt], barred: list[str]) -> list[str]:
    """Say what stopped the best try, and the last. Barred ground does not stop a pad."""
    own = best.layout.shortfalls
    if not best.layout.regraded:
        own = barred or own or tries[0].layout.shortfalls
    missed = what_misses(best.trial, best.plan) if best.layout.basins else []
    last, on_pads = tries[-1].layout.shortfalls, [each for each in tries if each.layout.regraded]
    if on_pads and not best.layout.regraded:
        nearest = min(on_pads, key=lambda each: each.rank)
        last = on_a_pad(list(what_misses(nearest.trial, nearest.plan)))
    return list(dict.fromkeys([*if_they_apply(best.trial), *own, *missed, *last]))


def _with_sized_crossings(land: Land, try_plan: TryPlan) -> Attempt:
    plan, trial, sizes = with_crossings(land, Plan()), land.trial, Sizes()
    if plan.reaches:
        plan, trial = try_plan(plan)
        sizes = crossing_sizes(land, plan.reaches, trial)
        plan, trial = sizes.on(plan), trial.resized(sizes.keys)
    return Attempt(plan=plan, trial=trial, layout=Layout(land=land), sizes=sizes)


def _with_limits(start: Attempt, try_plan: TryPlan) -> Attempt:
    """Draw the limits if none are, since the working room inside them has to reach a basin too."""
    if start.trial.layers.work.disturbance is not None:
        return start
    plan, trial = try_plan(replace(start.plan, graded=shapely.Polygon()))
    return replace(start, plan=plan, trial=trial)


def _with_restored_soil(start: Attempt, try_plan: TryPlan) -> Attempt:
    """On group A so little ran off before that no compacted lawn may miss a basin."""
    trial = start.trial
    sandy = [unit.geometry for unit in trial.standards.soils if unit.group == "A"]
    is_sandy = (shapely.union_all(sandy) & trial.disturbed).area > trial.disturbed.area / 2
    if not (is_sandy and start.may_be_restored):
        return start
    plan, trial = try_plan(replace(start.plan, restores_soil=True))
    return replace(start, plan=plan, trial=trial)
