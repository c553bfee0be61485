"""Peak runoff before and after the work, at each of the site's outlets.

Where a fact is unstated, the check is run at both of its extremes.
"""

from dataclasses import dataclass
from itertools import product

from siteanalysis.hydrology.hydrograph import storm_hydrograph
from siteanalysis.hydrology.runoff import weighted_cn
from siteanalysis.hydrology.travel_time import (
    LEAST_TC_MIN,
    channel_flow_min,
    shallow_flow_min,
    sheet_flow_min,
)
from siteanalysis.measure.cover import Overlay, area_of, spread
from siteanalysis.measure.impervious import ASK_LOTS
from siteanalysis.model.findings import outcome_of
from siteanalysis.model.layers import UNKNOWN
from siteanalysis.model.measurements import Bounds, Catchment, Drainage, Measurements, Patch
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import SiteFile
from siteanalysis.model.result import (
    Condition,
    DrainageArea,
    OutletRunoff,
    Runoff,
    StormRunoff,
    TravelTime,
)
from siteanalysis.model.units import SQFT_PER_ACRE
from siteanalysis.ordinance.law import Law
from siteanalysis.ordinance.stormwater import ASK_HISTORY, history_sqft
from siteanalysis.workflows.curve_numbers import Reading, Surface, worksheet

_LEAST_DEM_COVERAGE = 0.95
_SLIVER_FRACTION = 0.01
_LEAST_VALID_CN = 40
_ASK_SOIL = "What hydrologic group is the soil that has none? (site.soil_groups, or layers.soils)"
_ASK_EARLIER_COVER = "What covered the land when the chapter was adopted? (site.cover_at_adoption)"


@dataclass(frozen=True)
class SiteRunoff:
    """The drainage areas' figures, and the storms at their outlets."""

    areas: list[DrainageArea]
    runoff: Runoff


@dataclass(frozen=True)
class _Run:
    areas: list[DrainageArea]
    outlets: list[OutletRunoff]

    @property
    def greatest_rise_cfs(self) -> float:
        return max(s.post_detained_cfs - s.pre_cfs for o in self.outlets for s in o.storms)


@dataclass(frozen=True)
class RunoffCheck:
    """A site's inputs to the check. `drawn_sqft` is the new paving that has a drawn shape."""

    file: SiteFile
    law: Law
    measured: Measurements
    drainage: Drainage
    overlay: Overlay | None
    patches: list[Patch]
    drawn_sqft: float
    off_site_sqft: float

    @property
    def distribution(self) -> str:
        """The name of the rainfall distribution."""
        return self.file.storms.distribution or self.law.rate_control.distribution

    @property
    def depths_in(self) -> dict[int, float]:
        """The design storms, by return period."""
        return dict(sorted((self.law.rate_control.depths_in | self.file.storms.depths_in).items()))

    def run(self, notes: Notes) -> SiteRunoff:
        """Make the check, or say what is missing."""
        if question := self._missing():
            bare = [self._area(catchment, condition) for condition, catchment in self._catchments()]
            return SiteRunoff(bare, Runoff(distribution=self.distribution, question=question))
        site = self.file.site
        history = history_sqft(self.measured, site)
        paved_sqft = area_of(self._with_paving(history.low), "paved_before")
        has_dual = any("/" in patch.soil_group for patch in self.patches)
        drained = [True, False] if has_dual and site.drained is None else [bool(site.drained)]
        soils = "AD" if any(patch.soil_group == UNKNOWN for patch in self.patches) else "D"
        histories = sorted({history.low, max(history.low, min(history.high, paved_sqft))})
        runs = {
            (soil, added): max(
                (self._compute(added, drained=state, unknown_soil_as=soil) for state in drained),
                key=lambda run: run.greatest_rise_cfs,
            )
            for soil, added in product(soils, histories)
        }
        rises = {key: run.greatest_rise_cfs > 0 for key, run in runs.items()}
        (soil, added), worst = max(runs.items(), key=lambda item: item[1].greatest_rise_cfs)
        if len(set(rises.values())) > 1:
            turns_on_soil = len({rises[other, added] for other in soils}) > 1
            question = _ASK_SOIL if turns_on_soil else ASK_HISTORY
        elif not rises[soil, added]:
            question = self._doubt(history, added)
        self._explain(notes, worst, len(drained) > 1, soil if len(soils) > 1 else None, added)
        runoff = Runoff(
            distribution=self.distribution,
            outlets=worst.outlets,
            peak_rises=outcome_of(None if question else rises[soil, added]),
            question=question,
        )
        return SiteRunoff(worst.areas, runoff)

    def _missing(self) -> str | None:
        uncovered_sqft = sum(
            patch.size
            for patch in self.patches
            if UNKNOWN in (patch.existing_cover, patch.cover_at_adoption)
            and patch.treatment != "paved_before"
        )
        new = self.measured.work.new_impervious_sqft
        if self.drainage.covered_fraction < _LEAST_DEM_COVERAGE:
            return "Can you supply a DEM that covers the whole site and footprint? (layers.dem)"
        if self.file.layers.soils is None:
            return "Can you supply the soil survey, for the runoff check? (layers.soils)"
        if uncovered_sqft > _SLIVER_FRACTION * self.measured.site_sqft:
            return "What covers the whole site now, for the runoff check? (site.existing_cover)"
        return new.question if new.measured is None or new.question == ASK_LOTS else None

    def _doubt(self, history: Bounds, added_sqft: float) -> str | None:
        """Return what could still make a peak rise, where none does as computed."""
        new, site = self.measured.work.new_impervious_sqft, self.file.site
        if not new.is_exact:
            return new.question
        if self.off_site_sqft > _SLIVER_FRACTION * self.measured.work.disturbed_sqft.low:
            return "Can the site be drawn to hold all of the work? (site.boundary)"
        if not self.measured.existing_impervious_sqft.is_exact and not history.is_exact:
            return ASK_HISTORY if self._rolls_back(history.high) else None
        if added_sqft and self._rolls_back(added_sqft) and not site.cover_at_adoption:
            return _ASK_EARLIER_COVER
        return None

    def _catchments(self) -> list[tuple[Condition, Catchment]]:
        both: dict[Condition, list[Catchment]] = {
            "pre": self.drainage.pre,
            "post": self.drainage.post,
        }
        return [(condition, catchment) for condition in both for catchment in both[condition]]

    def _rolls_back(self, history_sqft: float) -> bool:
        added_sqft = history_sqft + self.measured.work.new_impervious_sqft.low
        return round(added_sqft, 0) > self.law.impervious_sqft.limit

    def _on_site(self, property_sqft: float) -> float:
        """Return the site's share of an area that is stated for the whole property."""
        measured = self.measured
        is_part = measured.site_sqft * 1.1 < measured.property_sqft < float("inf")
        return property_sqft * (measured.site_sqft / measured.property_sqft if is_part else 1)

    def _with_paving(self, history_sqft: float) -> list[Patch]:
        """Place the paving that is stated as a number and not drawn."""
        undrawn_sqft = self.measured.work.new_impervious_sqft.low - self.drawn_sqft
        patches = spread(self.patches, -undrawn_sqft, "paved_before", ["paved_now"])
        patches = spread(patches, undrawn_sqft, "paved_now", ["disturbed"], ["untouched"])
        stated_sqft = max(self.file.site.existing_impervious_sqft or 0, history_sqft)
        missing_sqft = self._on_site(stated_sqft) - area_of(patches, "paved_before")
        return spread(patches, missing_sqft, "paved_before", ["disturbed", "untouched"])

    def _compute(self, history_sqft: float, *, drained: bool, unknown_soil_as: str) -> _Run:
        site, rolled_back = self.file.site, self._rolls_back(history_sqft)
        patches = self._with_paving(history_sqft)
        if rolled_back:
            patches = spread(patches, history_sqft, "paved_since_adoption", ["paved_before"])
        reading = Reading(
            self.law,
            drained,
            unknown_soil_as,
            rolled_back,
            compacted=self.file.proposal.compaction in (None, "heavy"),
            farmland=site.existing_use == "agricultural",
            paving_given=bool(site.existing_impervious or site.existing_impervious_sqft),
        )
        areas: dict[tuple[str, Condition], DrainageArea] = {}
        for condition, catchment in self._catchments():
            mine = [p for p in patches if getattr(p, f"{condition}_outlet") == catchment.outlet]
            surfaces = [surface for p in mine for surface in reading.surfaces(p, condition)]
            if not surfaces:
                continue
            travel = self._travel(catchment, condition, reading, surfaces)
            before = areas.get((catchment.outlet, "pre"))
            # Only a design can show that the work slows the water down.
            if before and self.drainage.post is self.drainage.pre:
                travel = min(before.travel, travel, key=_minutes)
            cn = weighted_cn([s.size for s in surfaces], [s.cn for s in surfaces])
            figures = {
                "cn": round(cn, 6),
                "tc_min": max(LEAST_TC_MIN, round(_minutes(travel), 2)),
                "covers": worksheet(surfaces),
                "travel": travel,
            }
            area = self._area(catchment, condition).model_copy(update=figures)
            areas[catchment.outlet, condition] = area
        outlets = [
            OutletRunoff(
                name=name, storms=self._storms(areas.get((name, "pre")), areas.get((name, "post")))
            )
            for name in sorted({name for name, _ in areas})
        ]
        return _Run(list(areas.values()), outlets)

    @staticmethod
    def _area(catchment: Catchment, condition: Condition) -> DrainageArea:
        return DrainageArea(
            name=catchment.outlet,
            condition=condition,
            onsite_acres=round(catchment.geometry.area / SQFT_PER_ACRE, 6),
            offsite_acres=round(catchment.run_on_sqft / SQFT_PER_ACRE, 4),
            offsite_complete=catchment.run_on_complete,
        )

    def _travel(
        self, catchment: Catchment, condition: Condition, reading: Reading, area: list[Surface]
    ) -> list[TravelTime]:
        # Undrawn paving is on no path, but a mostly paved area drains at the speed of paving.
        paved_sqft = sum(surface.size * surface.cover.impervious_fraction for surface in area)
        mostly_paved = paved_sqft > catchment.geometry.area / 2 and not catchment.flow_path.is_drawn
        rain_2yr_in = self.depths_in.get(2, min(self.depths_in.values()))
        travel = []
        for reach in catchment.flow_path.reaches:
            patches = self.overlay.patches(reach.geometry) if self.overlay else []
            along = [surface for p in patches for surface in reading.surfaces(p, condition)]
            length_ft, n = reach.geometry.length, reach.manning_n
            if n and reach.hydraulic_radius_ft:
                minutes = channel_flow_min(length_ft, reach.slope, reach.hydraulic_radius_ft, n)
            elif reach.kind == "sheet":
                n = sum(s.size * s.cover.sheet_flow_n for s in along) / length_ft
                n = min(s.cover.sheet_flow_n for s in area if s.size) if mostly_paved else n
                minutes = sheet_flow_min(length_ft, reach.slope, n, rain_2yr_in)
            else:
                paved_ft = sum(s.size * s.cover.impervious_fraction for s in along)
                paved = mostly_paved or paved_ft > length_ft / 2
                minutes = shallow_flow_min(length_ft, reach.slope, paved=paved)
            travel.append(
                TravelTime(
                    kind=reach.kind,
                    length_ft=round(length_ft, 1),
                    slope_pct=round(100 * reach.slope, 2),
                    manning_n=n and round(n, 3),
                    hydraulic_radius_ft=reach.hydraulic_radius_ft
                    and round(reach.hydraulic_radius_ft, 3),
                    minutes=round(minutes, 2),
                )
            )
        return travel

    def _storms(self, pre: DrainageArea | None, post: DrainageArea | None) -> list[StormRunoff]:
        def peak_and_volume(area: DrainageArea | None, rain_in: float) -> tuple[float, float]:
            if not (area and area.cn and area.tc_min):
                return 0.0, 0.0
            flow = storm_hydrograph(
                area.onsite_acres, area.cn, area.tc_min, rain_in, self.distribution
            )
            return round(flow.peak_cfs, 3), round(flow.volume_acft, 5)

        storms = []
        for years, rain_in in self.depths_in.items():
            pre_cfs, pre_acft = peak_and_volume(pre, rain_in)
            post_cfs, post_acft = peak_and_volume(post, rain_in)
            storms.append(
                StormRunoff(
                    years=years,
                    rain_in=rain_in,
                    pre_cfs=pre_cfs,
                    post_cfs=post_cfs,
                    post_detained_cfs=post_cfs,
                    pre_acft=pre_acft,
                    post_acft=post_acft,
                )
            )
        return storms

    def _explain(
        self,
        notes: Notes,
        run: _Run,
        both_drainages: bool,
        unknown_soil_as: str | None,
        added: float,
    ) -> None:
        site, proposal = self.file.site, self.file.proposal
        if self.file.storms.distribution is None:
            name = self.distribution.upper().replace("TYPE_", "Type ")
            notes.assume(f"Storms follow the NRCS {name} distribution.")
        if proposal.compaction is None:
            notes.assume("Disturbed ground is heavily compacted, so it drops one soil group.")
        if self.measured.existing_impervious_sqft.is_exact:
            if self.measured.existing_impervious_sqft.low:
                notes.assume("All existing impervious surface stays.")
        else:
            notes.assume("The site has no impervious surface now beyond what its cover implies.")
        if abs(self.measured.work.new_impervious_sqft.low - self.drawn_sqft) > 1:
            notes.assume("Impervious surface that is not drawn is spread evenly over the work.")
        if self.drainage.post is self.drainage.pre:
            notes.assume(
                "With no proposed surface, drainage areas stay as they are and Tc is no longer."
            )
        if added and self._rolls_back(added):
            notes.assume(
                f"Predevelopment is the land before {added:,.0f} sq ft of impervious surface was "
                f"added{'' if site.cover_at_adoption else ', under its present cover'}."
            )
        new = self.measured.work.new_impervious_sqft
        if not new.is_exact:
            notes.warn(
                f"Peaks are for {new.low:,.0f} sq ft of new impervious surface; there may be more."
            )
        if new.low > self.measured.site_sqft + self.off_site_sqft + 1:
            notes.warn(
                f"{new.low:,.0f} sq ft of new impervious surface is more than the whole site."
            )
        for years, rain_in in self.law.rate_control.depths_in.items():
            if self.depths_in[years] < rain_in:
                notes.warn(f"The {years}-year storm is set below the ordinance's {rain_in:g} in.")
        if both_drainages:
            notes.warn(
                "The site has dual soil groups, and site.drained is not stated. Runoff was checked "
                "both drained and undrained; the stricter result is shown."
            )
        if unknown_soil_as:
            notes.warn(
                "Soil with no hydrologic group was run as both A and D. The peaks shown are "
                f"those with {unknown_soil_as}, the stricter."
            )
        if any(area.cn and area.cn < _LEAST_VALID_CN for area in run.areas):
            notes.warn(f"A curve number is under {_LEAST_VALID_CN}, where TR-55 is not reliable.")


def _minutes(travel: list[TravelTime]) -> float:
    return sum(segment.minutes for segment in travel)
