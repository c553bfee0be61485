"""Joining a site's measured subcatchments with its ponds and reaches, drawn or only typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.runoff_result import TypedFigure
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.network import Network, Node, Subcatchment
from siteanalysis.stormwater.site_destinations import SiteDestinations
from siteanalysis.stormwater.wiring import (
    receivers_of,
    refuse_dry_nodes,
    refuse_loops,
    refuse_other_outlets,
    refuse_repeated_names,
)

_LEAST_ACRES = 0.01
_SLIVER_SHARE = 1e-6


@dataclass(frozen=True, kw_only=True)
class WiringChoices:
    """One way to read a design.

    `as_measured` sets aside each typed figure that the drawing has its own for. `run_on_enters`
    leads no run-on around a pond unasked. `left_out` are nodes, with the outlet that their water
    goes to instead.
    """

    as_measured: bool = False
    run_on_enters: bool = False
    left_out: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class WiredSite:
    """A network, and what joining it showed.

    `contradicted` are the typed destinations that the ground does not bear out, in words.
    `led_around` are the ponds that run-on is taken to miss.
    """

    network: Network
    typed_figures: list[TypedFigure]
    contradicted: list[str]
    led_around: list[str]
    diagnostics: list[Diagnostic]


def wire_site(
    areas: list[Subcatchment],
    given: Sequence[Node],
    drainage: Drainage,
    choices: WiringChoices,
    path: Path,
) -> WiredSite:
    """Return a site's network. `given` has the nodes of its drawing and those of its file.

    A node with a place gets what the ground sends it. One with none gets what it `receives`: all
    that is bound for an outlet, or for the next node that has a place.
    """
    refuse_repeated_names(areas, given, path)
    left_out, told = choices.left_out, Diagnostics()

    def instead(name: str | None) -> str | None:
        return left_out.get(str(name), name)

    placed = {
        each.name: replace(each, to=str(instead(each.to)), overflow_to=instead(each.overflow_to))
        for each in drainage.structures
        if each.name not in left_out
    }
    areas = [replace(a, to=left_out[a.to]) if a.to in left_out else a for a in areas]
    nodes = {node.name: node for node in given}
    refuse_loops(nodes, path)
    outlets = [outlet.name for outlet in drainage.outlets]
    own = {a.name: a.to for a in areas if a.condition == "post" and a.kind == "own"}
    bound_for = {**drainage.outlets_below, **own, **{name: name for name in outlets}}
    names = list(dict.fromkeys([*outlets, *own]))
    if not choices.as_measured:
        receivers_of(names, [node for node in given if node.name not in placed], nodes, path)
        for name in placed:
            receivers_of(names, [nodes[name]], nodes, path)
    destinations = SiteDestinations(nodes, placed, bound_for, told, choices.as_measured)
    nodes = destinations.joined()
    refuse_loops(nodes, path)
    refuse_other_outlets(Network(areas, nodes), set(outlets), path)

    joining = _Joining(areas, nodes, set(placed), outlets, choices, told)
    network = joining.network()
    refuse_loops(network.nodes, path)
    reached = network.reached_in("post")
    unused = {
        s.name for s in drainage.structures if not s.is_typed or choices.as_measured
    } - reached
    network = replace(network, nodes={n: e for n, e in network.nodes.items() if n not in unused})
    if not choices.as_measured:
        refuse_dry_nodes(network, path)
    return WiredSite(
        network=network,
        typed_figures=joining.typed_figures,
        contradicted=destinations.contradicted,
        led_around=joining.led_around,
        diagnostics=list(told),
    )


def _acres(areas: list[Subcatchment]) -> float:
    return sum(area.acres for area in areas)


def _has_other_flow(node: Node) -> bool:
    """Tell whether a typed flow stands for a reach's run-on. A culvert gets its own anyway."""
    is_stated = "other_flow_cfs" in node.model_fields_set
    return isinstance(node, Reach) and node.kind != "culvert" and is_stated


class _Joining:
    """Moves water to the nodes that are typed to take it."""

    def __init__(
        self,
        areas: list[Subcatchment],
        nodes: dict[str, Node],
        placed: set[str],
        outlets: list[str],
        choices: WiringChoices,
        told: Diagnostics,
    ) -> None:
        self._pre = {area.name: area for area in areas if area.condition == "pre"}
        self._post = {area.name: area for area in areas if area.condition == "post"}
        self._nodes, self._placed, self._outlets = dict(nodes), placed, outlets
        self._choices, self._told = choices, told
        self.typed_figures: list[TypedFigure] = []
        self.led_around: list[str] = []

    def network(self) -> Network:
        for name in reversed(self._now().upstream_first):
            for source in self._nodes[name].receives:
                if source not in self._outlets:
                    self._take_area(name, source)
                elif name not in self._placed:
                    self._take_outlet(name, source)
        for node in list(self._nodes.values()):
            is_typed_over = node.name in self._placed and not self._choices.as_measured
            if is_typed_over and "bypass_pct" in node.model_fields_set:
                self._set_bypass(node)
            if isinstance(node, Pond) and (is_typed_over or node.name not in self._placed):
                self._set_run_on(node)
        for outlet in self._outlets:
            self._through_ultimate_outlet(outlet)
        return self._now()

    def _now(self) -> Network:
        return Network([*self._pre.values(), *self._post.values()], dict(self._nodes))

    def _way(self, name: str) -> list[str]:
        return Network([], self._nodes).downstream_path(name)

    def _divide(self, area: Subcatchment, share: float, to: str, label: str) -> None:
        """Send a share of an area elsewhere. Run-on is divided before the work as well."""
        if share >= 1 - _SLIVER_SHARE:
            self._post[area.name] = replace(area, to=to)
        if not _SLIVER_SHARE < share < 1 - _SLIVER_SHARE:
            return
        name = f"{area.name}, {label}"
        while name in self._post:
            name += " again"
        kind = "bypass" if area.kind == "own" and label == "bypass" else area.kind
        self._post[area.name] = area.share(1 - share)
        self._post[name] = replace(area.share(share), name=name, to=to, kind=kind)
        if area.kind == "run_on" and (before := self._pre.get(area.name)):
            self._pre[area.name] = before.share(1 - share)
            self._pre[name] = replace(before.share(share), name=name)

    def _take(self, node: Node, areas: list[Subcatchment], around: str) -> None:
        """Give a node some areas, less its bypass. Run-on goes around only to another node."""
        for area in areas:
            goes_around = area.kind != "run_on" or around in self._nodes
            share = node.bypass_pct / 100 if goes_around else 0
            self._post[area.name] = replace(area, to=node.name)
            self._divide(self._post[area.name], share, around, "bypass")

    def _around(self, name: str) -> str:
        """Return where a node's bypass goes. It does not get into a pond's outfall pipe."""
        way = self._way(name)[1:]
        while isinstance(self._nodes[name], Pond) and isinstance(self._nodes.get(way[0]), Reach):
            if self._nodes[way[0]].kind == "ditch":
                break
            way.pop(0)
        return way[0]

    def _take_area(self, name: str, source: str) -> None:
        if self._choices.as_measured and name in self._placed:
            return
        areas = [a for a in self._post.values() if source in (a.name, a.joins)]
        node = self._nodes[name]
        if name in self._placed:
            node = node.model_copy(update={"bypass_pct": 0})
        self._take(node, areas, self._around(name))

    def _take_outlet(self, name: str, outlet: str) -> None:
        node, way = self._nodes[name], self._way(name)
        feeders = (n for n in way[1:-1] if n in self._placed or outlet in self._nodes[n].receives)
        source = next(feeders, outlet)
        has_pond = any(isinstance(self._nodes.get(each), Pond) for each in way)
        takes_run_on = not _has_other_flow(node) or (has_pond and source == outlet)
        areas = [a for a in self._post.values() if a.to == source]
        if source == outlet:
            upper = [n for n in self._placed if self._nodes[n].to == outlet and n not in way]
            piped = [a for a in self._post.values() if set(upper) & set(self._way(a.to))]
            for area in piped:
                if area.kind != "run_on":
                    self._divide(area, node.bypass_pct / 100, self._around(name), "bypass")
            self._redirect(outlet, name, self._placed - set(way))
        areas = [area for area in areas if takes_run_on or area.kind != "run_on"]
        self._take(node, areas, self._around(name) if source == outlet else source)

    def _redirect(self, old: str, new: str, names: set[str]) -> None:
        for name in names:
            node = self._nodes[name]
            ways = {key: new for key in ("to", "overflow_to") if getattr(node, key, None) == old}
            self._nodes[name] = node.model_copy(update=ways)

    def _set_bypass(self, node: Node) -> None:
        """Make the typed share of its outlets' ground miss a node that has a place."""
        ways = {a.name: self._way(a.to) for a in self._post.values() if a.kind != "run_on"}
        inside = [self._post[name] for name, way in ways.items() if node.name in way]
        outside = [
            self._post[name]
            for name, way in ways.items()
            if way[-1] in node.receives
            and node.name not in way
            and not any(isinstance(self._nodes.get(each), Pond) for each in way)
        ]
        if not inside + outside:
            return
        measured, typed = _acres(outside) / _acres(inside + outside), node.bypass_pct / 100
        what = f"Ground that bypasses {node.name}"
        self.typed_figures.append(
            TypedFigure(
                what=what, unit="%", typed=node.bypass_pct, measured=round(100 * measured, 1)
            )
        )
        for area in outside if typed < measured else []:
            self._divide(area, 1 - typed / measured, node.name, f"to {node.name}")
        for area in inside if typed > measured else []:
            self._divide(
                area, (typed - measured) / (1 - measured), self._around(node.name), "bypass"
            )

    def _set_run_on(self, pond: Pond) -> None:
        """Give a pond its typed run-on. With none, a creek is led around one that has no place."""
        ways = {area.name: self._way(area.to) for area in self._post.values()}
        entering = [area for area in self._post.values() if pond.name in ways[area.name]]
        run_on = [area for area in entering if area.kind == "run_on"]
        acres, outlet = pond.run_on_acres, self._way(pond.name)[-1]
        measured_acres = _acres(run_on)
        if acres is None:
            is_creek = measured_acres > _acres(entering) - measured_acres
            if is_creek and pond.name not in self._placed and not self._choices.run_on_enters:
                self.led_around.append(pond.name)
                words = (
                    f"{measured_acres:,.2f} acres of run-on are taken to be led around {pond.name}."
                )
                text = f"{words} If they enter it, give its run_on_acres."
                self._told.warn("run_on_led_around", words, "pond.run_on_acres", text=text)
                acres = 0
        elif pond.name in self._placed:
            what = f"Run-on to {pond.name}"
            self.typed_figures.append(
                TypedFigure(what=what, unit="acres", typed=acres, measured=round(measured_acres, 2))
            )
        if acres is not None and acres < measured_acres:
            for area in run_on:
                above = ways[area.name][: ways[area.name].index(pond.name)]
                if not any(self._nodes[name].kind == "culvert" for name in above):
                    self._divide(area, 1 - acres / measured_acres, outlet, f"around {pond.name}")
        elif acres is not None and acres - measured_acres >= _LEAST_ACRES:
            self._add_run_on(pond, acres - measured_acres, run_on, outlet)
        for area in self._post.values():
            if area.kind == "run_on" and pond.name in self._way(area.to):
                for areas in (self._pre, self._post):
                    if area.name in areas:
                        areas[area.name] = _as_typed(areas[area.name], pond)

    def _add_run_on(
        self, pond: Pond, acres: float, run_on: list[Subcatchment], outlet: str
    ) -> None:
        """Add ground like the measured run-on or, with none, like the site as it is now."""
        like = max(run_on or self._pre.values(), key=lambda area: area.acres)
        name = f"{pond.name}, run-on"
        self._pre[name] = Subcatchment(
            name, "pre", parts=((acres, like.cn),), tc_min=like.tc_min, to=outlet, kind="run_on"
        )
        self._post[name] = replace(self._pre[name], condition="post", to=pond.name)

    def _through_ultimate_outlet(self, outlet: str) -> None:
        """Send all of an outlet's water down the one reach that is typed to lie below it."""
        last = [
            node
            for node in self._nodes.values()
            if isinstance(node, Reach)
            and node.role == "ultimate_outlet"
            and node.to == outlet
            and node.name not in self._placed
        ]
        if len(last) != 1:
            return
        self._redirect(outlet, last[0].name, self._nodes.keys() - {last[0].name})
        for area in list(self._post.values()):
            if area.to == outlet and not (area.kind == "run_on" and _has_other_flow(last[0])):
                self._post[area.name] = replace(area, to=last[0].name)


def _as_typed(run_on: Subcatchment, pond: Pond) -> Subcatchment:
    if pond.run_on_cn:
        run_on = replace(run_on, parts=((run_on.acres, pond.run_on_cn),), covers=())
    if pond.run_on_tc_min:
        run_on = replace(run_on, tc_min=pond.run_on_tc_min, travel=())
    return run_on
