"""A site's runoff through its ponds and reaches, under every reading of what is unstated."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from siteanalysis.core.questions import Question, ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.rules.black_earth.rate_control import greatest_rise_cfs, overtopped
from siteanalysis.rules.black_earth.site_areas import SiteAreas, Variant
from siteanalysis.rules.black_earth.storms import judged_record
from siteanalysis.rules.black_earth.stormwater import history_sqft
from siteanalysis.schema.findings import outcome_of
from siteanalysis.schema.runoff_result import Runoff
from siteanalysis.schema.structures import Pond
from siteanalysis.stormwater.network import Network, Node
from siteanalysis.stormwater.pond_table import standing_water_sqft
from siteanalysis.stormwater.simulation import Simulation, simulate
from siteanalysis.stormwater.site_wiring import WiredSite, WiringChoices, wire_site
from siteanalysis.stormwater.storms import DesignStorms

_ASK_SOIL = ask(
    "soil_group",
    "What hydrologic group is the soil that has none?",
    "site.soil_groups",
    "layers.soils",
    how="site.soil_groups, or layers.soils",
)


@dataclass(frozen=True)
class SiteRun:
    """The strictest variant, as it was joined and routed."""

    variant: Variant
    wired: WiredSite
    simulation: Simulation
    runoff: Runoff


@dataclass(frozen=True)
class RunoffCheck:
    """A site with some ponds and reaches, and the file that they came from."""

    site: SiteAreas
    nodes: list[Node]
    path: Path
    choices: WiringChoices = field(default_factory=WiringChoices)

    @cached_property
    def wired(self) -> list[WiredSite]:
        """Each variant's network, in which a permanent pool is water."""
        variants = self.site.variants
        dry = self._wire(variants[0], {})
        pools_sqft = _pools_sqft(dry.network)
        if not pools_sqft:
            return [dry, *(self._wire(variant, {}) for variant in variants[1:])]
        return [self._wire(variant, pools_sqft) for variant in variants]

    def _wire(self, variant: Variant, pools_sqft: dict[str, float]) -> WiredSite:
        areas = self.site.subcatchments(variant, pools_sqft)
        return wire_site(areas, self.nodes, self.site.drainage, self.choices, self.path)

    def run(self, storms: DesignStorms) -> SiteRun:
        """Route every variant, and say whether a peak rises."""
        ordinance, variants = self.site.ordinance, self.site.variants
        simulations = [simulate(wired.network, storms) for wired in self.wired]
        runs = [judged_record(simulation, ordinance) for simulation in simulations]
        ranks = [(bool(overtopped(run)), greatest_rise_cfs(run, ordinance)) for run in runs]
        strictest = ranks.index(max(ranks))
        shown, runoff = variants[strictest], runs[strictest]
        # Drained or not, the stricter governs. On soil and history the readings have to agree.
        rises: dict[tuple[str, float], bool] = defaultdict(bool)
        for variant, (_, rise_cfs) in zip(variants, ranks, strict=True):
            rises[variant.unknown_soil_as, variant.added_sqft] |= rise_cfs > 0
        question: Question | None = None
        if len(set(rises.values())) > 1:
            by_soil = {rise for (_, added), rise in rises.items() if added == shown.added_sqft}
            history = history_sqft(self.site.measured, self.site.file.site)
            question = _ASK_SOIL if len(by_soil) > 1 else history.question
        elif not any(rises.values()):
            question = runoff.question_detail or self.site.doubt(shown.added_sqft)
        # The most runoff, not the greatest rise, is the hardest to settle.
        ponds = [
            max((run.ponds[number] for run in runs), key=lambda pond: pond.settles_microns or 0)
            for number in range(len(runoff.ponds))
        ]
        ponds = [
            pond.model_copy(update={"settles_microns": worst.settles_microns})
            for pond, worst in zip(runoff.ponds, ponds, strict=True)
        ]
        outcome = outcome_of(None if question else any(rises.values()))
        runoff = runoff.model_copy(update={"peak_rises": outcome, "ponds": ponds}).asking(question)
        return SiteRun(shown, self.wired[strictest], simulations[strictest], runoff)


def _pools_sqft(network: Network) -> dict[str, float]:
    """Share each pond's standing water among the areas that drain straight to it, or else to it."""
    pools_sqft: dict[str, float] = defaultdict(float)
    own = [area for area in network.subcatchments_in("post") if area.kind == "own"]
    for pond in network.nodes.values():
        if not (isinstance(pond, Pond) and (sqft := standing_water_sqft(pond))):
            continue
        areas = [area for area in own if area.to == pond.name]
        if sum(area.acres for area in areas) * SQFT_PER_ACRE < sqft:
            areas = [area for area in own if pond.name in network.downstream_path(area.to)]
        for area in areas:
            pools_sqft[area.name] += sqft * area.acres / sum(each.acres for each in areas)
    return pools_sqft
