"""One storm sent through a network, from the top down. Nothing here is rounded."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import lru_cache, partial
from graphlib import TopologicalSorter

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.hydraulics.outlet_devices import FREE_OUTFALL_FT
from siteanalysis.hydrology.hydrograph import storm_hydrograph, time_base_h
from siteanalysis.hydrology.rainfall import Rainfall
from siteanalysis.hydrology.runoff import PAVED_CN
from siteanalysis.schema.runoff_result import Condition
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.backwater import Pool, base_ft, pools_of, route_together
from siteanalysis.stormwater.level_pool import PondFlow, route_pond
from siteanalysis.stormwater.network import Network, Parts, Subcatchment, ways_out
from siteanalysis.stormwater.reaches import ReachFlow, carried_cfs, lagged, reach_flow

_SPARE_H = 1
# Long enough for a pond below another to have peaked.
_ROUTED_TAIL_H = 24
_FELT_FT = 0.01
# Near its rim, a hair more tailwater takes much of a pipe's flow.
_SETTLED_FT, _MOST_HALVINGS = 0.05, 24
# Nodes that are routed together, upstream first.
_Group = tuple[str, ...]
# Most subcatchments are the same in every reading of a site, and with every basin that is tried.
_hydrograph = lru_cache(400)(storm_hydrograph)


@dataclass(frozen=True)
class Hydrographs:
    """The flow from each subcatchment, into each reach, through each pond and at each outlet.

    `overflows` is what a reach sends elsewhere. `peaks` is each reach at its greatest flow, against
    its `tailwaters_ft`. `drowned` are the nodes that were routed with the next. What no water
    reaches is left out.
    """

    subcatchments: dict[str, Series] = field(default_factory=dict)
    reaches: dict[str, Series] = field(default_factory=dict)
    overflows: dict[str, Series] = field(default_factory=dict)
    ponds: dict[str, PondFlow] = field(default_factory=dict)
    outlets: dict[str, Series] = field(default_factory=dict)
    peaks: dict[str, ReachFlow] = field(default_factory=dict)
    tailwaters_ft: dict[str, float] = field(default_factory=dict)
    drowned: set[str] = field(default_factory=set)


class StormRouter:
    """Routes storms of one pattern through one network, and keeps what they share."""

    def __init__(self, network: Network, rainfall: Rainfall) -> None:
        self._network, self._rainfall = network, rainfall
        longest_tc_min = max(area.tc_min for area in network.subcatchments)
        span_h = rainfall.hours[-1] + time_base_h(longest_tc_min) + _SPARE_H
        if network.nodes:
            span_h += _ROUTED_TAIL_H
        self._steps = int(span_h / network.step_h)
        self._existing = network.reached_in("pre")
        self._runoffs: dict[tuple[Parts, float, float, float, float], Series] = {}
        self._ponds: dict[tuple[str, bytes], PondFlow] = {}
        self._peaks: dict[tuple[str, float, float], ReachFlow] = {}
        self._pools: dict[_Group, dict[str, Pool]] = {}
        self._runs: dict[tuple[Condition, float, frozenset[str], bool], Hydrographs] = {}

    def route(
        self,
        condition: Condition,
        rain_in: float,
        *,
        without: frozenset[str] = frozenset(),
        detained: bool = True,
    ) -> Hydrographs:
        """Send one storm through.

        Hydrographs that meet are added step by step. A reach delays its flow, and a pond is a
        level pool. Where that shows water standing against a pond's outlets, the storm is sent
        again with the two routed together.

        Parameters
        ----------
        without
            The subcatchments to leave out.
        detained
            With False, only the ponds that are there before the work hold water.
        """
        ponds = self._network.pond_tables.keys()
        holding = ponds if detained else ponds & self._existing
        key = condition, rain_in, without, len(holding) == len(ponds)
        if key not in self._runs:
            areas = self._network.subcatchments_in(condition)
            runoffs = {
                a.name: (a.to, self._runoff(a, rain_in)) for a in areas if a.name not in without
            }
            reached = self._network.reached_in(condition) & self._network.nodes.keys()
            flows = self._pass(runoffs, reached, holding, set(), {})
            while (drowned := self._drowned(flows)) != flows.drowned:
                flows = self._pass(runoffs, reached, holding, drowned, {})
            if any(flows.peaks[name].overflow_cfs for name in flows.tailwaters_ft):
                against = partial(self._pass, runoffs, reached, holding, flows.drowned)
                flows = _settled(against, flows.tailwaters_ft)
            self._runs[key] = flows
        return self._runs[key]

    def _runoff(self, area: Subcatchment, rain_in: float) -> Series:
        key = area.parts, area.tc_min, area.connected_acres, area.connected_tc_min, rain_in
        if key not in self._runoffs:
            total_cfs = self._runoffs[key] = np.zeros(self._steps)
            paving = ((area.connected_acres, PAVED_CN),) if area.connected_acres else ()
            for parts, tc_min in ((area.parts, area.tc_min), (paving, area.connected_tc_min)):
                if parts:
                    step_h = self._network.step_h
                    flow_cfs = _hydrograph(parts, tc_min, rain_in, self._rainfall, step_h)
                    total_cfs[: flow_cfs.size] += flow_cfs[: self._steps]
        return self._runoffs[key]

    def _pass(
        self,
        runoffs: dict[str, tuple[str, Series]],
        reached: Collection[str],
        holding: Collection[str],
        drowned: set[str],
        tailwaters_ft: dict[str, float],
    ) -> Hydrographs:
        network, flows = self._network, Hydrographs(drowned=drowned)
        arriving: dict[str, Series] = {name: np.zeros(self._steps) for name in reached}

        def send(flow_cfs: Series, to: str | None) -> None:
            arriving[str(to)] = arriving.get(str(to), 0) + flow_cfs

        for name, (to, runoff_cfs) in runoffs.items():
            flows.subcatchments[name] = runoff_cfs
            send(runoff_cfs, to)
        for group in self._groups(drowned):
            inflows_cfs = {name: arriving.pop(name) for name in group if name in arriving}
            if not inflows_cfs:
                continue
            node = network.nodes[group[-1]]
            if group[1:]:
                flow_cfs = self._together(group, inflows_cfs, flows)
            elif isinstance(node, Reach):
                flow_cfs = flows.reaches[node.name] = inflows_cfs[node.name]
                if node.overflow_to not in (None, node.to):
                    below_ft = tailwaters_ft.get(node.name, FREE_OUTFALL_FT)
                    flows.overflows[node.name] = _overflow_cfs(node, flow_cfs, below_ft)
                    send(flows.overflows[node.name], node.overflow_to)
                    flow_cfs = flow_cfs - flows.overflows[node.name]
            else:
                flow_cfs = inflows_cfs[node.name]
                if node.name in holding:
                    flows.ponds[node.name] = self._level_pool(node.name, flow_cfs)
                    flow_cfs = flows.ponds[node.name].outflow_cfs
            if isinstance(node, Reach):
                flow_cfs = lagged(flow_cfs, node, network.step_h)
            send(flow_cfs, node.to)
        flows.outlets.update(arriving)
        self._add_grade_line(flows)
        return flows

    def _level_pool(self, name: str, inflow_cfs: Series) -> PondFlow:
        """Route a pond, once for each inflow: run-on that misses it changes nothing."""
        key = name, inflow_cfs.tobytes()
        if key not in self._ponds:
            table = self._network.pond_tables[name]
            self._ponds[key] = route_pond(table, inflow_cfs, self._network.step_h)
        return self._ponds[key]

    def _groups(self, drowned: set[str]) -> list[_Group]:
        """Return the nodes in the order to route them, each with those that it drowns."""
        network = self._network
        if not drowned:
            return [(name,) for name in network.upstream_first]
        last_of: dict[str, str] = {}
        members: dict[str, list[str]] = defaultdict(list)
        for name in reversed(network.upstream_first):
            last_of[name] = last_of[str(network.nodes[name].to)] if name in drowned else name
            members[last_of[name]].insert(0, name)
        below = {}
        for last, names in members.items():
            # The overflow of a reach that is routed with a pond follows the reach.
            ways = ways_out(network.nodes[last])[: 1 if names[1:] else 2]
            below[last] = [last_of[way] for way in ways if way in last_of]
        return [tuple(members[last]) for last in TopologicalSorter(below).static_order()][::-1]

    def _together(
        self, group: _Group, inflows_cfs: dict[str, Series], flows: Hydrographs
    ) -> Series:
        network = self._network
        if group not in self._pools:
            self._pools[group] = pools_of(network, group)
        routed = route_together(network, self._pools[group], inflows_cfs, network.step_h)
        for name, flow in routed.items():
            if isinstance(network.nodes[name], Pond):
                flows.ponds[name] = flow
            else:
                flows.reaches[name] = flow.inflow_cfs
        return routed[group[-1]].outflow_cfs

    def _add_grade_line(self, flows: Hydrographs) -> None:
        """Work each reach's peak up from the outlets, against the peak of the water below it."""
        network = self._network
        for name in reversed(network.upstream_first):
            reach = network.nodes[name]
            if not isinstance(reach, Reach) or name not in flows.reaches:
                continue
            below, tailwater_ft = network.nodes.get(str(reach.to)), reach.tailwater_elev_ft
            if network.feels_below(name):
                tailwater_ft = _peak_level_ft(str(reach.to), flows)
            elif tailwater_ft is None and reach.inverts_ft and _is_bare_ditch(below):
                tailwater_ft = reach.inverts_ft[1] + flows.peaks[str(reach.to)].depth_ft
            if tailwater_ft is None or name in network.on_other_datums:
                tailwater_ft = FREE_OUTFALL_FT
            else:
                flows.tailwaters_ft[name] = tailwater_ft
            peak_cfs = float(flows.reaches[name].max()) + reach.other_flow_cfs
            if (key := (name, peak_cfs, tailwater_ft)) not in self._peaks:
                self._peaks[key] = reach_flow(reach, peak_cfs, tailwater_ft)
            flows.peaks[name] = self._peaks[key]

    def _drowned(self, flows: Hydrographs) -> set[str]:
        """Return each pond that the water below stands against, and the reaches on the way."""
        network, drowned = self._network, set(flows.drowned)
        for name in network.upstream_first:
            node = network.nodes[name]
            is_held = name in flows.ponds or (
                name in flows.reaches and any(network.nodes[up].to == name for up in drowned)
            )
            if is_held and network.feels_below(name):
                level_ft = _peak_level_ft(str(node.to), flows) or FREE_OUTFALL_FT
                if level_ft > max(base_ft(node), network.resting_ft(str(node.to))) + _FELT_FT:
                    drowned.add(name)
        return drowned


def _settled(
    against: Callable[[dict[str, float]], Hydrographs], highest_ft: dict[str, float]
) -> Hydrographs:
    """Return the flows whose overflows are those of their own tailwaters, by bisection.

    `highest_ft` are the tailwaters if they held nothing back. Against those more overflows, so
    less arrives and the water is lower. The answer is between the two.
    """
    flows = against(highest_ft)
    spilling = [name for name, flow_cfs in flows.overflows.items() if flow_cfs.any()]
    tried_ft = {name: highest_ft[name] for name in spilling if name in highest_ft}
    low_ft = {name: min(flows.tailwaters_ft[name], ft) for name, ft in tried_ft.items()}
    high_ft = dict(tried_ft)
    for _ in range(_MOST_HALVINGS):
        rises_ft = {name: flows.tailwaters_ft[name] - ft for name, ft in tried_ft.items()}
        if all(abs(rise_ft) <= _SETTLED_FT for rise_ft in rises_ft.values()):
            break
        for name, rise_ft in rises_ft.items():
            (low_ft if rise_ft > 0 else high_ft)[name] = tried_ft[name]
        tried_ft = {name: (low_ft[name] + high_ft[name]) / 2 for name in tried_ft}
        flows = against(highest_ft | tried_ft)
    return flows


def _is_bare_ditch(node: Pond | Reach | None) -> bool:
    return isinstance(node, Reach) and node.kind == "ditch" and node.inverts_ft is None


def _peak_level_ft(name: str, flows: Hydrographs) -> float | None:
    if name in flows.ponds:
        return float(flows.ponds[name].stage_ft.max())
    return flows.peaks[name].level_ft if name in flows.peaks else None


def _overflow_cfs(reach: Reach, flow_cfs: Series, tailwater_ft: float) -> Series:
    """Return all that is over what the reach carries at the peak."""
    peak_cfs = float(flow_cfs.max()) + reach.other_flow_cfs
    room_cfs = max(carried_cfs(reach, peak_cfs, tailwater_ft) - reach.other_flow_cfs, 0)
    return np.maximum(flow_cfs - room_cfs, 0)
