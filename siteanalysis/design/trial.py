"""A site with a plan on it, as the check sees it. The designer knows it only through these."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.measure.drainage.delineation import FinishedFlow
from siteanalysis.measure.drainage.site_flow import SiteFlow
from siteanalysis.measure.drainage.working_grid import WorkingGrid
from siteanalysis.rules.black_earth.sediment import treated_share
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck, SiteRun
from siteanalysis.rules.black_earth.site_standards import SiteStandards
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.stormwater.network import Network, Node
from siteanalysis.stormwater.routing import StormRouter

# The standards that a design has to meet: rate, sediment and soil loss. The rest it may not fail.
COMPUTED_UNITS = ("cfs", "microns", "t/ac")


@dataclass(frozen=True, kw_only=True)
class Trial:
    """`after` is the flow on the working `grid` once the work is done."""

    layers: SiteLayers
    disturbed: Geometry
    paving: Geometry
    new_paving: Geometry
    grid: WorkingGrid
    after: FinishedFlow
    standards: SiteStandards
    check: RunoffCheck

    @property
    def file(self) -> SiteFile:
        """The site's tables, with the plan in them."""
        return self.standards.site.file

    @property
    def before(self) -> SiteFlow:
        """The flow before the work."""
        return self.grid.before

    def outlets_below(self, ponds: Iterable[str]) -> set[str]:
        """Return the outlets that get the water of some ponds."""
        names = set(ponds)
        return {area.outlet for area in self.run.runoff.subareas if names & set(area.passes)}

    def drained_before(self, *outlets: str) -> Geometry:
        """Return the ground that drained straight to some outlets before the work."""
        catchments = self.standards.site.drainage.pre
        return shapely.union_all([each.geometry for each in catchments if each.to in outlets])

    def drained_after(self, outlet: str) -> Geometry:
        """Return the ground that drains straight to an outlet after it."""
        catchments = self.standards.site.drainage.post
        return shapely.union_all([each.geometry for each in catchments if each.to == outlet])

    def greatest_flows_cfs(self, rain_in: float) -> dict[str, float]:
        """Return each reach's peak in one storm, in the reading of the site that gives the most."""
        peaks_cfs: dict[str, float] = {}
        for _, router in self.routers:
            for name, flow_cfs in router.route("post", rain_in).reaches.items():
                peaks_cfs[name] = max(peaks_cfs.get(name, 0), float(flow_cfs.max()))
        return peaks_cfs

    @cached_property
    def readings(self) -> list[RunoffCheck]:
        """The site as it is drawn and, if some work is in doubt, with all of that too."""
        site = self.standards.site
        most = site.at_most() if site.open_amount() else None
        return [self.check, *([replace(self.check, site=most)] if most else [])]

    @cached_property
    def routers(self) -> list[tuple[Network, StormRouter]]:
        """Each network that the site may have, with its router."""
        rainfall = self.standards.storms.rainfall
        networks = [wired.network for check in self.readings for wired in check.wired]
        return [(network, StormRouter(network, rainfall)) for network in networks]

    @cached_property
    def treated_share(self) -> float:
        """The least share of the sediment whose water passes a pond."""
        whole_site = self.standards.scope.new_sediment is False
        return min(treated_share(run.runoff, whole_site=whole_site) for run in self.runs)

    @cached_property
    def runs(self) -> list[SiteRun]:
        """The storms, routed through each of the readings."""
        return [self.run, *(check.run(self.standards.storms) for check in self.readings[1:])]

    @cached_property
    def run(self) -> SiteRun:
        """The storms, routed."""
        return self.check.run(self.standards.storms)

    @cached_property
    def findings(self) -> list[Finding]:
        """The stormwater standards."""
        return self.standards.check(self.check, self.run)[0].findings

    @cached_property
    def unmet(self) -> list[Finding]:
        """The standards that fail, or that can be computed and that a better design would meet."""
        site = self.standards.site
        facts = {
            site.doubt(self.run.variant.added_sqft),
            None if self.readings[1:] else site.open_amount(),
        }
        return [
            finding
            for finding in self.findings
            if finding.answer is False
            or (
                finding.answer is None
                and finding.unit in COMPUTED_UNITS
                and finding.question_detail not in facts
            )
        ]

    def resized(self, changes: dict[str, dict[str, object]]) -> "Trial":
        """Return the trial with some keys of some nodes changed. The ground is the same."""
        nodes: list[Node] = [n.model_copy(update=changes.get(n.name)) for n in self.check.nodes]
        return replace(self, check=replace(self.check, nodes=nodes))


def fresh_names(stem: str, trial: Trial, others: Iterable[str] = ()) -> Iterator[str]:
    """Yield a word with each number that no pond or reach has, nor any of some other names."""
    taken = {name.casefold() for name in (*others, *(node.name for node in trial.check.nodes))}
    names = (f"{stem} {number}" for number in itertools.count(1))
    return (name for name in names if name.casefold() not in taken)
