"""One layout, put on the site and sized, and how near it comes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.design.delivery import astray_sqft
from siteanalysis.design.duties import MOST_SETTLED_PCT, holds_peaks, required_removal_pct
from siteanalysis.design.finishing import with_aprons, with_practices
from siteanalysis.design.layout import Layout
from siteanalysis.design.regrading.culverts import culvert_sizes, with_culverts
from siteanalysis.design.sizing import Sizes, sizes_of
from siteanalysis.design.trial import Trial, fresh_names
from siteanalysis.design.works import Works
from siteanalysis.schema.plan import DUG_AROUND_FT, LIMITS_MARGIN_FT, Plan

_NEAR_SHARE, _NEAR_GROWTH, _NEAR_CFS = 0.8, 2.5, 0.2
_CLOSE_SHARE = 0.992
_ASTRAY_SHARE = 0.02
# Aprons and cribs come later, and disturb a little more ground.
_SPARE_PCT = 0.5
# The load of a square foot of lawn, beside the mean of a site's.
_LAWN_LOAD_SHARE = 0.6
# Puts a plan on the site, and leaves out any part of it that no water reaches.
TryPlan = Callable[[Plan], tuple[Plan, Trial]]


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """A plan, with the check of it and the land that it leaves."""

    plan: Plan
    trial: Trial
    layout: Layout
    sizes: Sizes

    @property
    def faults(self) -> int:
        """How many standards are unmet and parts too small, or else whether water goes astray."""
        count = 2 * len(self.trial.unmet) + len(self.sizes.too_small) + self.is_lacking
        return count or int(bool(self.astray_sqft))

    @cached_property
    def astray_sqft(self) -> float:
        """The paving whose water the surface does not bring to a basin, if that is much."""
        sqft = astray_sqft(self.plan, self.trial)
        return sqft if sqft > _ASTRAY_SHARE * (self.trial.paving & self.trial.grid.site).area else 0

    @property
    def rank(self) -> tuple[bool, int, float]:
        """Its place among the tries, the best being least."""
        return self.is_lacking and bool(self.trial.unmet), self.faults, -self.trial.treated_share

    @property
    def is_far_off(self) -> bool:
        """Whether so much misses or swamps the basins that more tries on its ground seldom pass."""
        is_missed = self.is_lacking and self.trial.treated_share < _NEAR_SHARE
        is_swamped = max(self.sizes.growth.values(), default=1) > _NEAR_GROWTH
        return self.is_leaking or is_missed or is_swamped

    @property
    def may_be_restored(self) -> bool:
        """Whether its soil is the designer's to restore, and that could help."""
        return self.trial.file.proposal.compaction is None and holds_peaks(self.trial)

    @property
    def is_near_on_peaks(self) -> bool:
        """Whether all that is wrong is a rise so small that a lawn may be its cause."""
        outlets = self.trial.run.runoff.outlets
        rise_cfs = max(storm.rise_cfs for outlet in outlets for storm in outlet.storms)
        is_sound = not (self.is_lacking or self.sizes.growth)
        return is_sound and len(self.trial.unmet) == 1 and 0 < rise_cfs <= _NEAR_CFS

    @property
    def is_leaking(self) -> bool:
        """Whether a peak rises at an outlet where no larger basin would hold it."""
        runoff = self.trial.run.runoff
        growing = self.trial.outlets_below(self.sizes.growth)
        rising = {o.name for o in runoff.outlets if any(storm.rises for storm in o.storms)}
        return holds_peaks(self.trial) and bool(rising - growing)

    @property
    def is_lacking(self) -> bool:
        """Whether so much misses the basins that they cannot make up for it with some to spare."""
        basins = self.layout.basins
        most_pct = 100 if all(each.section.soaks_in_per_h for each in basins) else MOST_SETTLED_PCT
        required_pct = required_removal_pct(self.trial)
        return (
            bool(required_pct) and self.trial.treated_share * most_pct < required_pct + _SPARE_PCT
        )


def attempt(start: Attempt, layout: Layout, try_plan: TryPlan) -> Attempt:
    """Put a layout on the site and size its parts, on restored soil if a lawn is all that fails."""
    if not layout.basins:
        return replace(start, layout=layout)
    tried = _with_fittings(start, layout, try_plan)
    if not (tried.faults and start.may_be_restored and tried.is_near_on_peaks):
        return tried
    restored = replace(start, plan=replace(start.plan, restores_soil=True))
    return _with_fittings(restored, layout, try_plan)


def _with_fittings(start: Attempt, layout: Layout, try_plan: TryPlan) -> Attempt:
    """Aprons and cribs follow from the sizes. If they would use up the margin, size it again."""
    tried = _sized(start, layout, try_plan, None)
    if tried.faults:
        return tried
    plan = with_practices(layout, with_aprons(tried.plan, tried.trial), tried.trial)
    fittings = [each.geometry for each in plan.features if each not in tried.plan.features]
    disturbed = tried.trial.disturbed
    dug = shapely.union_all(fittings).buffer(DUG_AROUND_FT, 2)
    more_sqft = (dug.buffer(LIMITS_MARGIN_FT, 2) - disturbed).area
    lost_pct = 100 * _LAWN_LOAD_SHARE * more_sqft / disturbed.area
    loses_sediment = required_removal_pct(tried.trial) and lost_pct > _SPARE_PCT
    if loses_sediment or _has_a_close_peak(tried.trial):
        return _sized(start, layout, try_plan, dug)
    return tried


def _has_a_close_peak(trial: Trial) -> bool:
    outlets = trial.outlets_below(pond.name for pond in trial.run.runoff.ponds)
    storms = [s for each in trial.run.runoff.outlets if each.name in outlets for s in each.storms]
    peaks_cfs = [storm.governing_cfs for storm in storms]
    return holds_peaks(trial) and any(after > _CLOSE_SHARE * before for before, after in peaks_cfs)


def _sized(start: Attempt, layout: Layout, try_plan: TryPlan, dug: Geometry | None) -> Attempt:
    works, passages = Works.named(layout), layout.regraded.passages if layout.regraded else []
    piped = filter(None, (each.culvert for each in passages))
    culverts = dict(zip(fresh_names("Culvert", start.trial), piped, strict=False))
    plan = with_culverts(works.added_to(start.plan), culverts)
    plan, trial = try_plan(replace(plan, graded=shapely.union_all([plan.graded, dug])))
    sizes = Sizes()
    if culverts:
        sizes = culvert_sizes(culverts, trial, layout.land.defaults)
        trial = trial.resized(sizes.keys)
    sizes |= sizes_of(works, trial)
    return Attempt(plan=sizes.on(plan), trial=trial.resized(sizes.keys), layout=layout, sizes=sizes)
