"""Subcatchments, reaches and ponds, joined together."""

from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import TypeAlias

from siteanalysis.hydraulics.outlet_devices import FREE_OUTFALL_FT
from siteanalysis.hydrology.hydrograph import step_for_h
from siteanalysis.hydrology.runoff import PAVED_CN, weighted_cn
from siteanalysis.hydrology.travel_time import LEAST_TC_MIN
from siteanalysis.schema.runoff_result import AreaKind, Condition, CoverShare, TravelTime
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.pond_table import PondTable, pond_table
from siteanalysis.stormwater.reaches import reach_flow

# Where water goes when nothing says otherwise.
SHARED_OUTLET = "Outlet"
# Water that stands this far over a pipe's invert, before any rain, is on another datum.
_DEEPEST_BACKWATER_FT = 20.0
# A pipe that is farther under a pond's floor is never empty, or is on another datum.
_SUMP_FT = 0.25
Node: TypeAlias = Pond | Reach
# Each is (acres, curve number).
Parts: TypeAlias = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Subcatchment:
    """Ground with one destination. Each of its `parts` runs off alone, and they share a Tc.

    Directly connected paving is no part: it runs off in a Tc of its own. Sediment comes from the
    `developed_parts`, and in a redevelopment from the `kept_paved_acres` too. Of the paving that
    has a place, some drains onto pervious ground. Run-on `joins` the area that it crosses.
    """

    name: str
    condition: Condition
    _: KW_ONLY
    parts: Parts
    tc_min: float
    to: str
    kind: AreaKind = "own"
    connected_acres: float = 0
    connected_tc_min: float = LEAST_TC_MIN
    developed_parts: Parts = ()
    impervious_acres: float = 0
    kept_paved_acres: float = 0
    placed_paving_acres: float = 0
    onto_pervious_acres: float = 0
    joins: str = ""
    pond_swamp_pct: float = 0
    covers: tuple[CoverShare, ...] = ()
    travel: tuple[TravelTime, ...] = ()
    connected_travel: tuple[TravelTime, ...] = ()

    @property
    def acres(self) -> float:
        """The whole area."""
        return sum(acres for acres, _ in self.parts) + self.connected_acres

    @property
    def developed_acres(self) -> float:
        """The area that the work disturbs."""
        return sum(acres for acres, _ in self.developed_parts)

    @property
    def cn(self) -> float:
        """The area-weighted curve number of all of it."""
        return weighted_cn(*zip(*self.parts, (self.connected_acres, PAVED_CN), strict=True))

    def share(self, fraction: float) -> "Subcatchment":
        """Return a fraction of it, with the same cover and Tc."""
        return replace(
            self,
            parts=tuple((acres * fraction, cn) for acres, cn in self.parts),
            developed_parts=tuple((acres * fraction, cn) for acres, cn in self.developed_parts),
            connected_acres=self.connected_acres * fraction,
            impervious_acres=self.impervious_acres * fraction,
            kept_paved_acres=self.kept_paved_acres * fraction,
            placed_paving_acres=self.placed_paving_acres * fraction,
            onto_pervious_acres=self.onto_pervious_acres * fraction,
            covers=tuple(
                cover.model_copy(update={"acres": round(cover.acres * fraction, 5)})
                for cover in self.covers
            ),
        )


def ways_out(node: Node) -> list[str]:
    """Return where a node's water goes, and then where any that it cannot carry does."""
    overflow_to = node.overflow_to if isinstance(node, Reach) else None
    return [name for name in (node.to, overflow_to) if name is not None]


@dataclass(frozen=True)
class Network:
    """The site both before and after the work.

    Every `to` is a node's name or else an outlet's, and there is no loop. `wire` sees to that.
    """

    subcatchments: list[Subcatchment]
    nodes: dict[str, Node] = field(default_factory=dict)

    @cached_property
    def step_h(self) -> float:
        """The time step that every hydrograph shares."""
        times_min = [area.tc_min for area in self.subcatchments]
        times_min += [area.connected_tc_min for area in self.subcatchments if area.connected_acres]
        return step_for_h(min(times_min))

    @cached_property
    def upstream_first(self) -> list[str]:
        """The nodes, each before all that its water reaches."""
        graph = {name: ways_out(node) for name, node in self.nodes.items()}
        names = [name for name in TopologicalSorter(graph).static_order() if name in self.nodes]
        return names[::-1]

    @property
    def pond_tables(self) -> dict[str, PondTable]:
        """Each pond's storage and outflows, against the water that stands below it."""
        return self._at_rest[0]

    @property
    def on_other_datums(self) -> list[str]:
        """The nodes that lie wholly below the water that they are said to drain to."""
        return self._at_rest[2]

    def resting_ft(self, name: str) -> float:
        """Return the level of the water at a node before a storm, or `FREE_OUTFALL_FT`."""
        return self._at_rest[1].get(name, FREE_OUTFALL_FT)

    def feels_below(self, name: str) -> bool:
        """Tell whether a node has levels that the next one's water can be set against."""
        node = self.nodes[name]
        has_levels = isinstance(node, Pond) or node.inverts_ft is not None
        is_set = node.tailwater_elev_ft is not None or name in self.on_other_datums
        return has_levels and not is_set and node.to in self._at_rest[1]

    @cached_property
    def _at_rest(self) -> tuple[dict[str, PondTable], dict[str, float], list[str]]:
        tables, levels_ft, conflicts = {}, dict[str, float](), []
        for name in reversed(self.upstream_first):
            node = self.nodes[name]
            below_ft = node.tailwater_elev_ft
            if below_ft is None:
                below_ft = levels_ft.get(str(node.to), FREE_OUTFALL_FT)
            if isinstance(node, Pond):
                highest_ft = node.top_ft
            elif node.inverts_ft:
                highest_ft = node.inverts_ft[0] + _DEEPEST_BACKWATER_FT
            else:
                continue
            if below_ft >= highest_ft:
                conflicts.append(name)
                below_ft = FREE_OUTFALL_FT
            if isinstance(node, Pond):
                pipes = self._pipes_above(name, node.floor_ft) if node.fills_pipes else []
                tables[name] = pond_table(node, tailwater_ft=below_ft, pipes=pipes)
                levels_ft[name] = tables[name].start_ft
            else:
                levels_ft[name] = reach_flow(node, node.other_flow_cfs, below_ft).level_ft
        return {name: tables[name] for name in self.nodes if name in tables}, levels_ft, conflicts

    def _pipes_above(self, name: str, floor_ft: float) -> list[Reach]:
        """Return the pipes that a pond can fill: sized, joined to it, and above its floor."""
        pipes = []
        for node in self.nodes.values():
            if not (isinstance(node, Reach) and node.kind == "pipe" and node.to == name):
                continue
            is_open = node.is_sized and node.tailwater_elev_ft is None and not node.other_flow_cfs
            if is_open and node.inverts_ft and min(node.inverts_ft) >= floor_ft - _SUMP_FT:
                pipes += [node, *self._pipes_above(node.name, floor_ft)]
        return pipes

    @cached_property
    def passing_run_on(self) -> frozenset[str]:
        """The run-on that enters no pond and leaves where it did. It would dilute a comparison."""
        run_on = [area for area in self.subcatchments if area.kind == "run_on"]
        before = {area.name: self.outlet_of(area.to) for area in run_on if area.condition == "pre"}
        return frozenset(
            area.name
            for area in run_on
            if area.condition == "post"
            and before.get(area.name) == self.outlet_of(area.to)
            and not self.reaches_a_pond(area.to)
        )

    def reaches_a_pond(self, name: str) -> bool:
        """Tell whether a node is a pond, or its water goes on to one."""
        return any(isinstance(self.nodes.get(each), Pond) for each in self.downstream_path(name))

    def draining_to(self, outlet: str) -> "Network":
        """Return the part whose water can reach one outlet."""
        upstream = {outlet}
        for name in reversed(self.upstream_first):
            if upstream.intersection(ways_out(self.nodes[name])):
                upstream.add(name)
        part = Network([area for area in self.subcatchments if area.to in upstream], self.nodes)
        reached = part.reached_in("pre") | part.reached_in("post")
        return replace(part, nodes={n: node for n, node in self.nodes.items() if n in reached})

    def subcatchments_in(self, condition: Condition) -> list[Subcatchment]:
        """Return those before the work, or those after it."""
        return [area for area in self.subcatchments if area.condition == condition]

    def acres_in(self, condition: Condition) -> float:
        """Return the area that drains before the work, or after it."""
        return sum(area.acres for area in self.subcatchments_in(condition))

    def reached_in(self, condition: Condition) -> set[str]:
        """Return the nodes and outlets that water can reach before the work, or after it."""
        reached = {area.to for area in self.subcatchments_in(condition)}
        for name in self.upstream_first:
            if name in reached:
                reached.update(ways_out(self.nodes[name]))
        return reached

    def downstream_path(self, name: str) -> list[str]:
        """Return the nodes from this one down, and last the outlet."""
        path = [name]
        while path[-1] in self.nodes:
            below = self.nodes[path[-1]].to
            assert below is not None
            path.append(below)
        return path

    def outlet_of(self, name: str) -> str:
        """Return where the water that reaches a node leaves the network."""
        return self.downstream_path(name)[-1]
