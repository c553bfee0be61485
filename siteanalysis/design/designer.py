"""The designer's loop: lay out, try, size, and lay out again for whatever fell short."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import shapely

from siteanalysis.design.crossings import crossing_sizes, with_crossings
from siteanalysis.design.duties import MOST_SETTLED_PCT, holds_peaks, required_removal_pct
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Choices, Layout, lay_out
from siteanalysis.design.loads import Loads, loads_of
from siteanalysis.design.practice_choice import options
from siteanalysis.design.regrading.culverts import culvert_sizes, with_culverts
from siteanalysis.design.regrading.pad_layout import (
    PadChoices,
    can_be_regraded,
    ground_to_annex,
    lay_out_pad,
)
from siteanalysis.design.shortfalls import in_a_draw
from siteanalysis.design.sizing import Sizes, Works, sizes_of
from siteanalysis.design.trial import Trial, fresh_names
from siteanalysis.schema.plan import Plan

MOST_LAYOUTS = 5
_BEFORE_REGRADING, _MOST_PADS = 3, 4
# With less of the load than this in a basin, another try on the same ground seldom passes.
_NEAR_SHARE = 0.8
_GROWTH, _MOST_GROWTH, _SPARE = 1.25, 1.8, 1.05
# Of the load that may miss every basin, the part that is given up at first, and at last.
_LOST_OF_MISSED, _USED_OF_MISSED = 0.35, 0.8
_MOST_LOST_SHARE, _LEAST_SHARE = 0.5, 0.0005
# Aprons and cribs come later, and disturb a little more ground.
_SPARE_PCT = 0.5
# Puts a plan on the site, and leaves out any part of it that no water reaches.
TryPlan = Callable[[Plan], tuple[Plan, Trial]]


@dataclass(frozen=True, kw_only=True)
class Tried:
    """A plan, with the check of it and the land that it leaves."""

    plan: Plan
    trial: Trial
    layout: Layout
    sizes: Sizes

    @property
    def faults(self) -> int:
        """How many standards are unmet, and parts too small."""
        return 2 * len(self.trial.unmet) + len(self.sizes.too_small) + self.is_lacking

    @property
    def rank(self) -> tuple[bool, int, float]:
        """Its place among the tries, the best being least."""
        return self.is_lacking and bool(self.trial.unmet), self.faults, -self.trial.treated_share

    @property
    def is_far_off(self) -> bool:
        """Whether far too much misses the basins."""
        return self.is_lacking and self.trial.treated_share < _NEAR_SHARE

    @property
    def is_lacking(self) -> bool:
        """Whether so much misses the basins that they cannot make up for it with some to spare."""
        basins = self.layout.basins
        most_pct = 100 if all(each.section.soaks_in_per_h for each in basins) else MOST_SETTLED_PCT
        required_pct = required_removal_pct(self.trial)
        return (
            bool(required_pct) and self.trial.treated_share * most_pct < required_pct + _SPARE_PCT
        )


def design_drainage(land: Land, try_plan: TryPlan, on_layout: Callable[[int], None]) -> Tried:
    """Return the first plan that meets the stormwater standards, or else the nearest to it."""
    start = _with_sized_crossings(land, try_plan)
    needs_basins = required_removal_pct(start.trial) or holds_peaks(start.trial)
    if not (needs_basins and start.trial.unmet):
        return start
    first = _with_restored_soil(start, try_plan)
    land = replace(land, trial=first.trial)
    loads, tries = loads_of(land), list[Tried]()
    most_pct = 100 if any(each.soaks_in_per_h for each, _ in options(land)) else MOST_SETTLED_PCT
    barred = in_a_draw(land, loads, 1 - required_removal_pct(land.trial) / most_pct)
    may_regrade = can_be_regraded(land)
    count = _BEFORE_REGRADING if may_regrade else MOST_LAYOUTS
    if barred:
        count = 0 if may_regrade else 1
    on_ground = islice(_on_the_ground(land, loads, first, try_plan), count)
    on_pads = islice(_on_a_pad(land, loads, first, try_plan), _MOST_PADS * may_regrade)
    for number, tried in enumerate(chain(on_ground, on_pads), 1):
        on_layout(min(number, MOST_LAYOUTS))
        tries.append(tried)
        if not tried.faults:
            break
    best = min(tries, key=lambda each: each.rank)
    if best.trial.unmet and land.trial.standards.scope.permit is None:
        # Half a remedy is no use for standards that may not even apply.
        best = start
    if best.trial.unmet:
        reasons = [] if best.layout.regraded else barred
        reasons = reasons or best.layout.shortfalls or tries[0].layout.shortfalls
        if may_regrade:
            reasons = best.layout.shortfalls if best.layout.regraded else reasons
            reasons = list(dict.fromkeys([*reasons, *tries[-1].layout.shortfalls]))
        best = replace(best, layout=replace(best.layout, shortfalls=reasons))
    return replace(best, sizes=start.sizes | best.sizes)


def _with_sized_crossings(land: Land, try_plan: TryPlan) -> Tried:
    plan, trial, sizes = with_crossings(land, Plan()), land.trial, Sizes()
    if plan.reaches:
        plan, trial = try_plan(plan)
        sizes = crossing_sizes(plan.reaches, trial, land.defaults)
        plan, trial = sizes.on(plan), trial.resized(sizes.keys)
    return Tried(plan=plan, trial=trial, layout=Layout(land=land), sizes=sizes)


def _with_restored_soil(start: Tried, try_plan: TryPlan) -> Tried:
    """On group A so little ran off before that no compacted lawn may miss a basin."""
    trial = start.trial
    sandy = [unit.geometry for unit in trial.standards.soils if unit.group == "A"]
    is_sandy = (shapely.union_all(sandy) & trial.disturbed).area > trial.disturbed.area / 2
    if trial.file.proposal.compaction or not (is_sandy and holds_peaks(trial)):
        return start
    plan, trial = try_plan(replace(start.plan, restores_soil=True))
    return replace(start, plan=plan, trial=trial)


def _tried(start: Tried, layout: Layout, try_plan: TryPlan) -> Tried:
    """Put a layout on the site, and size its parts."""
    if not layout.basins:
        return replace(start, layout=layout)
    works, passages = Works.named(layout), layout.regraded.passages if layout.regraded else []
    piped = filter(None, (each.culvert for each in passages))
    culverts = dict(zip(fresh_names("Culvert", start.trial), piped, strict=False))
    plan, trial = try_plan(with_culverts(works.added_to(start.plan), culverts))
    sizes = Sizes()
    if culverts:
        sizes = culvert_sizes(culverts, trial, layout.land.defaults)
        trial = trial.resized(sizes.keys)
    sizes |= sizes_of(works, trial)
    return Tried(plan=sizes.on(plan), trial=trial.resized(sizes.keys), layout=layout, sizes=sizes)


def _on_the_ground(land: Land, loads: Loads, start: Tried, try_plan: TryPlan) -> Iterator[Tried]:
    """Yield layouts that leave the paving as it is, each mending the one before."""
    choices = _first_choices(land.trial)
    while True:
        yield (tried := _tried(start, lay_out(land, loads, choices), try_plan))
        if (following := _next_choices(choices, tried)) == choices:
            return
        if can_be_regraded(land) and tried.is_far_off:
            return
        choices = following


def _on_a_pad(land: Land, loads: Loads, start: Tried, try_plan: TryPlan) -> Iterator[Tried]:
    """Yield layouts that regrade the paving, likewise."""
    choices = PadChoices()
    while True:
        yield (tried := _tried(start, lay_out_pad(land, loads, choices), try_plan))
        if not (regraded := tried.layout.regraded):
            return
        following, duties = choices, list(tried.sizes.duties.values())
        if annexed := ground_to_annex(land, tried.trial, regraded.outline):
            following = replace(following, annexed=choices.annexed | annexed)
        is_swamped = max(tried.sizes.growth.values(), default=1) > _MOST_GROWTH
        if tried.is_lacking or is_swamped or (not duties and (choices.annexed or not annexed)):
            admitted = choices.admitted / (4 if choices.is_closed else 1)
            following = replace(following, is_closed=True, admitted=admitted)
        if duties and (choices.is_closed or not following.is_closed):
            following = replace(following, duty=duties[0], scale=choices.scale * _SPARE**2)
        choices = following


def _growth(times: float) -> float:
    return min(max(_SPARE * times, _SPARE**2), _MOST_GROWTH)


def _first_choices(trial: Trial) -> Choices:
    most_missed = 1 - required_removal_pct(trial) / MOST_SETTLED_PCT
    return Choices(
        lost_share=_LOST_OF_MISSED * most_missed, missed_share=_USED_OF_MISSED * most_missed
    )


def _next_choices(choices: Choices, tried: Tried) -> Choices:
    """Give up more low ground where there is no room, and else collect more or build larger."""
    layout, trial = tried.layout, tried.trial
    places = {name: (area.outlet, area.tier) for name, area in layout.served.items()}
    growth = {places[name]: _growth(times) for name, times in tried.sizes.growth.items()}
    rising = {o.name for o in trial.run.runoff.outlets if any(storm.rises for storm in o.storms)}
    is_lacking = tried.is_lacking
    is_leaking = holds_peaks(trial) and rising and not growth
    if layout.shortfalls and (is_lacking or is_leaking):
        lost_share = min(2.5 * choices.lost_share, _MOST_LOST_SHARE)
        choices = replace(choices, lost_share=lost_share)
    elif is_lacking or is_leaking:
        choices = replace(
            choices, least_collected_share=_LEAST_SHARE, missed_share=choices.missed_share / 3
        )
    elif not growth and trial.unmet:
        growth = dict.fromkeys(places.values(), _GROWTH)
    if any(name.startswith("Swale") for name in tried.sizes.too_small):
        choices = replace(choices, swale_scale=choices.swale_scale * _GROWTH**2)
    grown = {place: times * choices.scales.get(place, 1) for place, times in growth.items()}
    return replace(choices, scales=choices.scales | grown)
