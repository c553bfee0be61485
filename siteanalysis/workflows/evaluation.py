"""The one way from a site and a proposal to its permits. Every front calls `evaluate`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import shapely

from siteanalysis.core.diagnostics import Diagnostic
from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import Question
from siteanalysis.measure.other_work.quantities import measure_other_work
from siteanalysis.measure.site import cautions
from siteanalysis.measure.site.highlights import highlighted_ground
from siteanalysis.measure.site.near_water import measure_near_water
from siteanalysis.measure.site.quantities import measure_site
from siteanalysis.measure.site.work import MeasuredWork
from siteanalysis.rules.black_earth.decision import Decision, decide, highlights, is_needed
from siteanalysis.rules.black_earth.exemptions import within_reach
from siteanalysis.rules.black_earth.screening import thresholds
from siteanalysis.rules.black_earth.standards import open_questions
from siteanalysis.rules.state_and_county.construction_site import ScreenedWork
from siteanalysis.rules.state_and_county.waters import ZONES, other_permits
from siteanalysis.schema.findings import Outcome, outcome_of
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.measurements import Measurements
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.proposed import Proposal
from siteanalysis.workflows.steps.prepared_site import PreparedSite


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A proposal measured on a site, and the ordinance applied to it.

    `layers` are the site's with the proposal's. `cautions` are what measuring has to tell, and
    the decision has its own.
    """

    site: PreparedSite
    proposal: Proposal
    layers: SiteLayers
    measured: Measurements
    work: MeasuredWork
    decision: Decision
    cautions: list[Diagnostic]

    @property
    def questions(self) -> list[Question]:
        """What the permits wait on."""
        return open_questions(self.decision.open_findings)

    @property
    def cold_water(self) -> Outcome:
        """Whether the site drains to cold water."""
        return outcome_of(self.measured.cold_water.drains_there)

    @cached_property
    def other_permits(self) -> list[OtherPermit]:
        """The screens for other authorities' permits, which a design's trials never need."""
        facts, measured = self.proposal.facts, self.measured
        land_sqft = measured.property_sqft
        if math.isinf(land_sqft) and self.layers.boundary is not None:
            land_sqft = measured.site_size_sqft.high
        crops = self.decision.claimed if facts.proposal.exemption == "crops" else None
        work = ScreenedWork(measured=measured, file=facts, crops=crops, land_sqft=land_sqft)
        near = measure_near_water(self.work, self.layers, facts.pond, self.site.water_zones)
        return other_permits(work, near)

    @property
    def questions_for_others(self) -> list[Question]:
        """What those screens wait on that the applicant can state."""
        questions = (screen.question_detail for screen in self.other_permits)
        return [
            question
            for question in dict.fromkeys(filter(None, questions))
            if any(key.startswith("proposal.") for key in question.keys)
        ]

    def ground_by_section(self) -> dict[str, Geometry]:
        """Return the ground behind each finding, and by its id behind each screen."""
        site = self.site
        shapes = highlighted_ground(
            site.outline,
            self.work,
            self.measured,
            site.ground,
            self.proposal.facts.settings,
            thresholds(site.ordinance),
        )
        lit = highlights(site.ordinance)
        ground = {f.section: shapes[lit.get(f.section, "site")] for f in self.decision.findings}
        view = shapely.box(*site.view)
        for screen in self.other_permits:
            ground[screen.id] = shapes["disturbed"]
            if screen.id in ZONES and screen.outcome != "no":
                zone = getattr(site.water_zones, ZONES[screen.id])
                shown = zone.sure if screen.outcome == "yes" else zone.widest
                ground[screen.id] = polygonal(shown & view).simplify(0.5) or shapes["disturbed"]
        return ground

    def would_an_exemption_matter(self) -> bool:
        """Tell whether an exemption that is not claimed, and may hold, would change a permit."""
        facts, site = self.proposal.facts, self.site
        needs = [is_needed(status) for _, status in self.decision.permits]
        limits = thresholds(site.ordinance)
        # Only a channel that is sure could keep a permit required, so none unseen need be sought.
        is_required = self.decision.permits.erosion_control == "required"
        for exemption in within_reach(self.measured, facts.proposal, site.ordinance):
            proposal = facts.proposal.model_copy(update={"exemption": exemption})
            claimed = facts.model_copy(update={"proposal": proposal})
            work = replace(self.work, drawing=replace(self.work.drawing, proposal=proposal))
            other = measure_other_work(
                work,
                site.ground,
                self.layers,
                claimed,
                limits,
                seeks_unseen_channel=not is_required,
            )
            decision = decide(replace(self.measured, other_work=other), claimed, site.ordinance)
            if [is_needed(status) for _, status in decision.permits] != needs:
                return True
        return False


def evaluate(site: PreparedSite, proposal: Proposal) -> Evaluation:
    """Measure a proposal on prepared ground, and decide its permits. No file is read."""
    layers, facts, ground = proposal.laid_on(site.layers), proposal.facts, site.ground
    limits = thresholds(site.ordinance)
    measured, work = measure_site(site.outline, ground, site.cold, layers, facts, limits)
    return Evaluation(
        site=site,
        proposal=proposal,
        layers=layers,
        measured=measured,
        work=work,
        decision=decide(measured, facts, site.ordinance),
        cautions=[
            *work.diagnostics,
            *cautions.about_depressions(site.depressions),
            *cautions.about_the_place(site.outline, work, layers),
            *cautions.about_the_dem(site.outline, work, ground, site.window.dem),
            *cautions.about_run_on(site.window.flow),
            *cautions.about_soils(site.soils if layers.around.soils is not None else []),
        ],
    )
