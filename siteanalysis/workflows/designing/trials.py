"""Trying a plan on a site, by the same steps as `site`, with no file between."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import shapely

from siteanalysis.core.geometry import grown, polygonal, simplified, strip
from siteanalysis.core.grid import Geometry
from siteanalysis.design.erosion_control import LAYERS
from siteanalysis.design.trial import Trial
from siteanalysis.errors import InputError
from siteanalysis.hydrology.covers import covers
from siteanalysis.io.layers.curves import read_erosivity
from siteanalysis.measure.drainage.delineation import paving_after
from siteanalysis.measure.site.eroding_slopes import PlacedPractice
from siteanalysis.measure.site.footprint import TRENCH_WIDTHS_FT, footprint_of
from siteanalysis.rules.black_earth.erosion_standards import (
    erosion_standards,
    refuse_unknown_covers,
)
from siteanalysis.rules.black_earth.sediment_credits import CREDITS
from siteanalysis.rules.black_earth.soil_loss import MeasuredFactors
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import CoverMap, Named
from siteanalysis.schema.plan import DUG_AROUND_FT, GRADING_FILE, LIMITS_MARGIN_FT, Plan, own_layer
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.soil_loss import SedimentPractice, SoilLossPlan
from siteanalysis.schema.study import GradingLayer
from siteanalysis.workflows.compliance import runoff_check, site_standards
from siteanalysis.workflows.evaluation import Evaluation, evaluate
from siteanalysis.workflows.steps.drainage import site_drainage
from siteanalysis.workflows.steps.erosion import measured_factors, placed_practices, require_places
from siteanalysis.workflows.steps.site_memory import OpenSite

_GRADING = GradingLayer(path=GRADING_FILE, z_units="ft", z_units_checked=True)
_LEAST_DRAINED_SQFT, _CRACK_FT = 100, 0.02
_DUG_LAYERS = ("pipes", "aprons", "stone_cribs")


@dataclass(frozen=True)
class Trials:
    """An open site, on which any number of plans are tried. It keeps the `pinned` outlets."""

    site: OpenSite
    pinned: list[Named] = field(default_factory=list)

    def with_outlets_of(self, trial: Trial) -> "Trials":
        """Pin the outlets if a pond or a reach names one, since a design may number them anew."""
        file, outlets = trial.file, trial.standards.site.drainage.outlets
        used = {name.casefold() for n in file.nodes for name in [*n.receives, n.to] if name}
        is_named = any(outlet.name.casefold() in used for outlet in outlets)
        if not is_named or len(outlets) == 1 or trial.layers.outlets or file.site.drainage_areas:
            return self
        return replace(self, pinned=[Named(o.name, o.point, "the design") for o in outlets])

    def __call__(self, plan: Plan) -> tuple[Plan, Trial]:
        """Return the plan without any part that no water reaches, and the site with that."""
        site, evaluation = self.site, self.evaluation(plan)
        drainage = site_drainage(evaluation, site.reader)
        if dry := {node.name for node in plan.nodes} - _reached(drainage.areas):
            cut_off = {pond.name for pond in plan.ponds if pond.to in dry}
            return self(plan.without(dry | cut_off))
        standards = site_standards(evaluation, drainage.areas, site.reader, InputLog())
        question = standards.site.missing()
        if question or drainage.delineation is None:
            words = question.text if question else "Does the DEM cover the site?"
            raise InputError(
                f"{site.path}: nothing can be designed until the runoff is known. {words}"
            )
        footprint = evaluation.work.footprint
        return plan, Trial(
            layers=evaluation.layers,
            disturbed=footprint.disturbed,
            paving=paving_after(evaluation.layers, footprint),
            new_paving=footprint.impervious,
            grid=drainage.delineation.grid,
            after=drainage.delineation.after,
            standards=standards,
            check=runoff_check(standards.site, site.path),
        )

    def evaluation(self, plan: Plan) -> Evaluation:
        """Evaluate the site's proposal with a plan added."""
        prepared, proposal = self.site.prepared, self.site.proposal
        layers, work = prepared.layers, proposal.work
        layers = replace(
            layers,
            outlets=self.pinned or layers.outlets,
            pond_outlines=layers.pond_outlines
            | {p.name: plan.shape_of(p.name) for p in plan.ponds},
            reach_lines=layers.reach_lines | {r.name: plan.shape_of(r.name) for r in plan.reaches},
        )
        if plan.has_limits:
            work = replace(
                work, disturbance=self.limits(plan), grading=plan.surface or work.grading
            )
        facts, cover = self.facts(plan), proposal.cover
        if facts.proposal.cover != proposal.facts.proposal.cover:
            cover = CoverMap(elsewhere=covers()[str(facts.proposal.cover)].name)
        proposal = replace(proposal, facts=facts, work=work, cover=cover)
        return evaluate(replace(prepared, layers=layers, unmoved=[]), proposal)

    def facts(self, plan: Plan) -> SiteFile:
        """Return the site's tables with a plan's ponds, reaches and practices."""
        file = self.site.proposal.facts
        changes: dict[str, object] = {"grading": _GRADING} if plan.surface else {}
        if plan.restores_soil:
            is_stated = "cover" in file.proposal.model_fields_set
            changes |= {"compaction": "restored"} | ({} if is_stated else {"cover": "meadow"})
        tables = {
            "pond": [*file.pond, *plan.ponds],
            "reach": [*file.reach, *plan.reaches],
            "proposal": file.proposal.model_copy(update=changes),
            "practices": plan.practices,
            "soil_loss": plan.soil_loss,
        }
        if self.pinned:
            tables["site"] = file.site.model_copy(update={"outlets": own_layer("outlets")})
        if plan.oil_method and not file.project.oil_and_grease:
            tables["project"] = file.project.model_copy(update={"oil_and_grease": plan.oil_method})
        return file.model_copy(update={key: value for key, value in tables.items() if value})

    def limits(self, plan: Plan) -> Geometry:
        """Return the limits of disturbance, with all that a plan digs."""
        drawn = self._drawn_limits
        dug = [each.geometry for layer in _DUG_LAYERS for each in plan.on_layer(layer)]
        works = shapely.union_all([plan.graded, *(shape.buffer(DUG_AROUND_FT, 2) for shape in dug)])
        on_site = simplified(works.buffer(LIMITS_MARGIN_FT, 2), 0.5) & self.site.prepared.outline
        # Past the lot line, only the trench itself is opened.
        trenches = [shape if shape.area else strip(shape, TRENCH_WIDTHS_FT[0]) for shape in dug]
        # A crack of no width would cross itself, once it is in the drawing's coordinates.
        whole = shapely.union_all([drawn, on_site, *trenches]).buffer(_CRACK_FT, join_style="mitre")
        return polygonal(whole.buffer(-_CRACK_FT, join_style="mitre"))

    @cached_property
    def _drawn_limits(self) -> Geometry:
        """The engineer's limits, at the most that they may be, since the design's replace them."""
        work, settings = self.site.proposal.work, self.site.proposal.facts.settings
        doubts = [doubt for doubt in work.doubts if doubt.role == "proposal.disturbance"]
        for doubt in (*(d for d in doubts if d.shapes is None), *work.grading_doubts):
            raise InputError(
                f"{self.site.path}: settle this before a design is made. {doubt.reason} "
                f"{doubt.question.text}"
            )
        limits = work.disturbance
        if limits is None:
            room = grown(footprint_of(work).disturbed, settings.working_margin_ft)
            limits = room & self.site.prepared.outline
        return polygonal(shapely.union_all([limits, *(doubt.shapes for doubt in doubts)]))

    def eroding(self, plan: Plan, trial: Trial) -> "Eroding":
        """Measure the disturbed ground with the engineer's erosion controls and a plan's."""
        site, stated = self.site, self.site.proposal.facts.soil_loss
        require_places(stated, site.path)
        refuse_unknown_covers(stated, site.path)
        practices, placed = [*stated.practice], placed_practices(stated, site.reader, InputLog())
        for kind, layer in LAYERS.items():
            if shapes := [each.geometry for each in plan.on_layer(layer)]:
                practices.append(SedimentPractice(kind=kind, where=own_layer(layer)))
                whole = shapely.union_all(shapes)
                pieces = [whole] if practices[-1].is_line else list(shapely.get_parts(whole))
                placed.append(PlacedPractice(pieces, CREDITS[kind].takes_sheet_flow))
        evaluation = self.evaluation(plan)
        finished = trial.after.overland if evaluation.work.grading else None
        measured = measured_factors(evaluation, placed, site.prepared.window.flow.routing, finished)
        return Eroding(stated.model_copy(update={"practice": practices}), measured, evaluation)


@dataclass(frozen=True)
class Eroding:
    """A site's plan for soil loss, and the ground on which any schedule for it is judged."""

    plan: SoilLossPlan
    measured: MeasuredFactors
    evaluation: Evaluation

    def judge(self, plan: SoilLossPlan) -> Finding:
        """Return the finding on soil loss."""
        erosivity = read_erosivity(plan.erosivity, InputLog())
        _, findings = erosion_standards(
            plan, self.measured, erosivity, self.evaluation.site.ordinance
        )
        return findings[-1]


def _reached(drainage: Drainage) -> set[str]:
    """Return all that water reaches. A few cells' worth might not, once the files are read back."""
    below, sqft = {each.name: each.to for each in drainage.structures}, Counter[str]()
    inflows = [(each.to, each.geometry.area) for each in drainage.post]
    for name, own_sqft in [*inflows, *((each.to, each.sqft) for each in drainage.run_on)]:
        while name in below:
            sqft[name], name = sqft[name] + round(own_sqft), below[name]
    return {name for name, total in sqft.items() if total >= _LEAST_DRAINED_SQFT}
