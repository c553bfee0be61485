"""A site's drainage areas as subareas: their curve numbers and times of concentration.

Where a fact is unstated, they are worked out at both of its extremes.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import Question, ask
from siteanalysis.measure.site.cover import area_of, spread
from siteanalysis.measure.site.impervious import ASK_LOTS
from siteanalysis.measure.site.possible_work import is_built_out
from siteanalysis.measure.site.slopes import ASK_DEM
from siteanalysis.measure.site.structure_work import BEYOND_THE_LIMITS
from siteanalysis.rules.black_earth.curve_numbers import (
    PAVED_BEFORE,
    CurveNumberAssumptions,
)
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.site_subcatchments import Worksheets, no_slower_than
from siteanalysis.rules.black_earth.stormwater import history_sqft
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.measurements import Measurements, Patch, Treatment
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.runoff_result import (
    Condition,
)
from siteanalysis.stormwater.network import Subcatchment

_LEAST_DEM_COVERAGE = 0.95
_SLIVER_FRACTION = 0.01
_ASK_EARLIER_COVER = ask(
    "cover_at_adoption",
    "What covered the land when the ordinance was adopted?",
    "site.cover_at_adoption",
)


_TO_POOL: tuple[dict[Treatment, Treatment], ...] = (
    {"disturbed": "pool", "paving_removed": "pool"},
    {"untouched": "pool"},
)
# A variant's subcatchments, and the way to work one out again with a pool of some size.
_Worked = tuple[list[Subcatchment], Callable[[str, float], Subcatchment]]
_PAVED_SINCE: dict[Treatment, Treatment] = {
    "paved_before": "paved_since_adoption",
    "repaved": "paved_now",
    "paving_removed": "disturbed",
}


@dataclass(frozen=True)
class Variant:
    """One reading of what is unstated. `added_sqft` is the paving history."""

    added_sqft: float
    drained: bool
    unknown_soil_as: str


@dataclass(frozen=True, kw_only=True)
class SiteAreas:
    """What the areas are worked from. `drawn_sqft` is the new paving that has a drawn shape.

    `unread` are the doubts about the layers and the heights that the runoff rests on, and that
    have no bound. The last two are work in doubt, which may all lie in any one catchment.
    """

    file: SiteFile
    ordinance: Ordinance
    measured: Measurements
    drainage: Drainage
    patches: list[Patch]
    run_on_patches: dict[str, list[Patch]]
    patches_along: Callable[[Geometry], list[Patch]]
    drawn_sqft: float
    off_site_sqft: float
    two_year_in: float
    unread: list[Doubt]
    more_paved_sqft: float = 0.0
    more_disturbed_sqft: float = 0.0

    @cached_property
    def variants(self) -> list[Variant]:
        """Every reading of the site's soils and its history."""
        site = self.file.site
        history = history_sqft(self.measured, site)
        paved_sqft = area_of(self._with_paving(history.low), *PAVED_BEFORE)
        drained = [True, False] if self._drainage_is_open() else [bool(site.drained)]
        soils = "AD" if self._has_unknown_soil() else "D"
        histories = sorted({history.low, max(history.low, min(history.high, paved_sqft))})
        return [Variant(*reading) for reading in product(histories, drained, soils)]

    def _drainage_is_open(self) -> bool:
        return self.file.site.drained is None and any("/" in p.soil_group for p in self.patches)

    def _has_unknown_soil(self) -> bool:
        return any(patch.soil_group == UNKNOWN for patch in self.patches)

    def missing(self) -> Question | None:
        """Return the question without whose answer nothing can be worked out."""
        uncovered_sqft = sum(
            patch.size
            for patch in self.patches
            if UNKNOWN in (patch.existing_cover, patch.cover_at_adoption)
            and patch.treatment not in ("paved_before", "repaved")
        )
        new = self.measured.work.new_impervious_sqft
        if self.drainage.covered_fraction < _LEAST_DEM_COVERAGE:
            return ASK_DEM
        if self.file.layers.soils is None:
            return ask(
                "soil_survey",
                "Can you supply the soil survey, for the runoff check?",
                "layers.soils",
            )
        if uncovered_sqft > _SLIVER_FRACTION * self.measured.site_sqft:
            return ask(
                "existing_cover",
                "What covers the whole site now, for the runoff check?",
                "site.existing_cover",
            )
        if any(doubt.question == ASK_LOTS for doubt, _, _ in new.allowances):
            return ASK_LOTS
        return new.question if new.measured is None else None

    def open_amount(self) -> Question | None:
        """Return the question on which the amount of paving or of disturbed ground still turns."""
        if self.unread:
            return self.unread[0].question
        work = self.measured.work
        if not work.new_impervious_sqft.is_exact:
            return work.new_impervious_sqft.question
        return work.disturbed_sqft.question if self._unplaced_sqft() else None

    def at_most(self) -> "SiteAreas | None":
        """Return the site with all of the work that is in doubt, or None if that has no bound."""
        new = self.measured.work.new_impervious_sqft
        most = replace(
            self, more_paved_sqft=new.high - new.low, more_disturbed_sqft=self._unplaced_sqft()
        )
        is_bounded = math.isfinite(most.more_paved_sqft + most.more_disturbed_sqft)
        return most if is_bounded and not self.unread else None

    def _unplaced_sqft(self) -> float:
        """Return the ground that may be disturbed too. With lots, all of the site is anyway.

        The ponds and pipes are left out, since they are in the model as what they are.
        """
        disturbed = self.measured.work.disturbed_sqft
        besides = [each.more for each in disturbed.allowances if each.doubt != BEYOND_THE_LIMITS]
        sqft = min(disturbed.high - disturbed.low, sum(besides))
        if is_built_out(self.file.proposal):
            return 0.0
        return sqft if sqft > _SLIVER_FRACTION * disturbed.low else 0.0

    @property
    def spare_off_site_sqft(self) -> float:
        """How much more work may lie off the site, and still be too little to move a peak."""
        return _SLIVER_FRACTION * self.measured.work.disturbed_sqft.low - self.off_site_sqft

    def doubt(self, added_sqft: float) -> Question | None:
        """Return what could still make a peak rise, where none does as computed."""
        site = self.file.site
        history = history_sqft(self.measured, site)
        if self.spare_off_site_sqft < 0:
            return ask(
                "site_limits", "Can the site be drawn to hold all of the work?", "site.boundary"
            )
        if not self.measured.existing_impervious_sqft.is_exact and not history.is_exact:
            return history.question if self._rolls_back(history.high) else None
        if added_sqft and self._rolls_back(added_sqft) and not site.cover_at_adoption:
            return _ASK_EARLIER_COVER
        return None

    def _rolls_back(self, history_sqft: float) -> bool:
        added_sqft = history_sqft + self.measured.work.new_impervious_sqft.low
        return round(added_sqft + self.more_paved_sqft, 0) > self.ordinance.impervious_sqft.limit

    def _on_site(self, property_sqft: float) -> float:
        """Return the site's share of an area that is stated for the whole property."""
        measured = self.measured
        is_part = measured.site_sqft * 1.1 < measured.property_sqft < float("inf")
        return property_sqft * (measured.site_sqft / measured.property_sqft if is_part else 1)

    def _with_paving(self, history_sqft: float) -> list[Patch]:
        """Place the paving that is stated as a number and not drawn."""
        undrawn_sqft = self.measured.work.new_impervious_sqft.low - self.drawn_sqft
        patches = spread(self.patches, -undrawn_sqft, {"paved_now": "repaved"})
        patches = spread(
            patches, undrawn_sqft, {"disturbed": "paved_now"}, {"untouched": "paved_now"}
        )
        stated_sqft = max(self.file.site.existing_impervious_sqft or 0, history_sqft)
        missing_sqft = self._on_site(stated_sqft) - area_of(patches, *PAVED_BEFORE)
        patches = spread(
            patches, missing_sqft, {"disturbed": "paved_before", "untouched": "paved_before"}
        )
        if not (self.more_paved_sqft or self.more_disturbed_sqft):
            return patches
        most = []
        for own in _by_area(patches, "post").values():
            disturbed = spread(own, self.more_disturbed_sqft, {"untouched": "disturbed"})
            most += spread(disturbed, self.more_paved_sqft, {"disturbed": "paved_now"})
        return most

    def subcatchments(
        self, variant: Variant, pools_sqft: Mapping[str, float]
    ) -> list[Subcatchment]:
        """Return the site and its run-on before and after the work, with a pool in some areas."""
        if variant not in self._worked:
            self._worked[variant] = self._work_out(variant)
        areas, with_pool = self._worked[variant]
        return [
            with_pool(area.name, pools_sqft[area.name])
            if area.condition == "post" and area.name in pools_sqft
            else area
            for area in areas
        ]

    @cached_property
    def _worked(self) -> dict[Variant, _Worked]:
        return {}

    def _work_out(self, variant: Variant) -> _Worked:
        site, drainage = self.file.site, self.drainage
        patches, rolled_back = (
            self._with_paving(variant.added_sqft),
            self._rolls_back(variant.added_sqft),
        )
        if rolled_back:
            patches = spread(patches, variant.added_sqft, _PAVED_SINCE)
        reading = CurveNumberAssumptions(
            ordinance=self.ordinance,
            drained=variant.drained,
            unknown_soil_as=variant.unknown_soil_as,
            rolled_back=rolled_back,
            compacted=self.file.proposal.compaction in (None, "heavy"),
            farmland=site.existing_use == "agricultural",
            paving_given=bool(site.existing_impervious or site.existing_impervious_sqft),
        )
        sheets = Worksheets(reading, self.patches_along, self.two_year_in)
        before, after = _by_area(patches, "pre"), _by_area(patches, "post")
        pre = {
            c.name: sheets.on_site(c, before[c.name], "pre") for c in drainage.pre if before[c.name]
        }
        catchments = {each.name: each for each in drainage.post if after[each.name]}

        def with_pool(name: str, sqft: float) -> Subcatchment:
            area = sheets.on_site(catchments[name], spread(after[name], sqft, *_TO_POOL), "post")
            return no_slower_than(area, pre[name]) if drainage.is_unchanged else area

        post = [with_pool(name, 0) for name in catchments]
        run_on = [
            area
            for piece in drainage.run_on
            for area in sheets.off_site(piece, self.run_on_patches[piece.name])
        ]
        return [*pre.values(), *post, *run_on], with_pool

    def assumptions(self, shown: Variant) -> list[Diagnostic]:
        """Say what was assumed in the variant that is shown."""
        site, proposal, added = self.file.site, self.file.proposal, shown.added_sqft
        told = Diagnostics()
        if proposal.compaction is None:
            told.assume(
                "ground_compacted",
                "Disturbed ground is heavily compacted, so it drops one soil group.",
            )
        if self.measured.existing_impervious_sqft.is_exact:
            if self.measured.existing_impervious_sqft.low:
                words = "All existing impervious surface stays"
                words += " but what is drawn as removed." if proposal.removed_impervious else "."
                told.assume("existing_paving_stays", words, "proposal.removed_impervious")
        else:
            told.assume(
                "no_paving_now",
                "The site has no impervious surface now beyond what its cover implies.",
            )
        if abs(self.measured.work.new_impervious_sqft.low - self.drawn_sqft) > 1:
            told.assume(
                "undrawn_paving_spread",
                "Impervious surface that is not drawn is spread evenly over the work.",
            )
        if self.drainage.run_on:
            told.assume(
                "run_on_like_the_site",
                "Where no layer shows run-on's cover or soil, it is like most of the site.",
                "layers.land_cover",
            )
        if self.drainage.is_unchanged:
            told.assume(
                "no_proposed_surface",
                "With no proposed surface, drainage areas stay as they are and Tc is no longer.",
            )
        if added and self._rolls_back(added):
            told.assume(
                "predevelopment_at_adoption",
                f"Predevelopment is the land before {added:,.0f} sq ft of impervious surface was "
                f"added{'' if site.cover_at_adoption else ', under its present cover'}.",
            )
        new = self.measured.work.new_impervious_sqft
        if not new.is_exact:
            told.warn(
                "paving_may_be_more",
                f"Peaks are for {new.low:,.0f} sq ft of new impervious surface; there may be more.",
            )
        if new.low > self.measured.site_sqft + self.off_site_sqft + 1:
            told.warn(
                "paving_exceeds_site",
                f"{new.low:,.0f} sq ft of new impervious surface is more than the whole site.",
            )
        if self._drainage_is_open():
            told.warn(
                "dual_soil_groups",
                "The site has dual soil groups, and site.drained is not stated. Runoff was checked "
                "both drained and undrained; the stricter result is shown.",
            )
        if self._has_unknown_soil():
            told.warn(
                "soil_run_as_a_and_d",
                "Soil with no hydrologic group was run as both A and D. The peaks shown are "
                f"those with {shown.unknown_soil_as}, the stricter.",
            )
        return list(told)


def _by_area(patches: list[Patch], condition: Condition) -> dict[str, list[Patch]]:
    grouped = defaultdict(list)
    for patch in patches:
        grouped[patch.pre_area if condition == "pre" else patch.post_area].append(patch)
    return grouped
