"""The other ways to read a site's design. A standard is met only if it is met in each of them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from siteanalysis.core.questions import Question, ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.core.words import joined
from siteanalysis.rules.black_earth.pond_limits import most_infiltration_in_per_h
from siteanalysis.rules.black_earth.site_areas import SiteAreas
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck, SiteRun
from siteanalysis.schema.layers import SoilUnit
from siteanalysis.schema.runoff_result import Condition, TypedFigure
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.network import Network, Node, Subcatchment
from siteanalysis.stormwater.pond_table import pond_table

_SMALLEST_SEWER_IN = 12
_SAME_ACRES, _SAME_CFS = 0.005, 0.05
_WORDS: dict[Condition, str] = {"pre": "before", "post": "after"}


@dataclass(frozen=True)
class Guess:
    """The design with one guess made the other way, and the question that settles it."""

    check: RunoffCheck
    question: Question


def guesses(check: RunoffCheck, run: SiteRun) -> Iterator[Guess]:
    """Yield each guess that the run rests on."""
    if unsized := [n.name for n in check.nodes if isinstance(n, Reach) and not n.is_sized]:
        nodes = [
            node.model_copy(update={"diameter_in": _SMALLEST_SEWER_IN})
            if node.name in unsized
            else node
            for node in check.nodes
        ]
        how = "a diameter_in column or option of proposal.storm_sewers"
        question = ask("sewer_sizes", "What size is each sewer?", "proposal.storm_sewers", how=how)
        yield Guess(replace(check, nodes=nodes), question)
    if run.wired.led_around:
        words = f"How much of the run-on enters {joined(run.wired.led_around)}?"
        choices = replace(check.choices, run_on_enters=True)
        yield Guess(replace(check, choices=choices), ask("run_on", words, "pond.run_on_acres"))
    network, placed = run.wired.network, {each.name for each in check.site.drainage.structures}
    spilling = [
        reach.name
        for reach in run.runoff.reaches
        if reach.name not in placed
        and reach.overflow_to is None
        and any(storm.overtopping_cfs for storm in reach.storms)
        and network.reaches_a_pond(reach.name)
    ]
    if spilling:
        nodes = [
            node.model_copy(update={"overflow_to": network.outlet_of(node.name)})
            if node.name in spilling
            else node
            for node in check.nodes
        ]
        words = f"Where does the water go that {joined(spilling)} cannot carry?"
        yield Guess(
            replace(check, nodes=nodes), ask("overflow", words, "reach.overflow_to", "reach.line")
        )


def as_measured(
    check: RunoffCheck, run: SiteRun, site: SiteAreas, soils: list[SoilUnit]
) -> tuple[RunoffCheck, list[TypedFigure]]:
    """Return the design on measured figures alone, and the typed ones beside those.

    `site` is the site with none of its drainage drawn.
    """
    figures, nodes = list(run.wired.typed_figures), list[Node]()
    for node in check.nodes:
        if isinstance(node, Pond):
            pond, own = _measured_pond(node, check.site, soils)
            nodes.append(pond)
            figures += own
        elif figure := _typed_run_on_cfs(node, run):
            nodes.append(Reach(**node.model_dump(exclude_unset=True, exclude={"other_flow_cfs"})))
            figures.append(figure)
        else:
            nodes.append(node)
    measured = RunoffCheck(site, nodes, check.path, replace(check.choices, as_measured=True))
    is_drawn = site is not check.site
    if is_drawn or any(_has_typed_run_on(node) for node in nodes):
        number = check.site.variants.index(run.variant)
        network = measured.wired[min(number, len(measured.wired) - 1)].network
        figures += _run_on_figures(check, network)
        if is_drawn:
            figures += _drawn_figures(check.site, run.wired.network, network)
    return measured, figures


def _typed_run_on_cfs(reach: Reach, run: SiteRun) -> TypedFigure | None:
    """Return an ultimate outlet's other flow, if it stands for run-on that adds more."""
    is_typed = "other_flow_cfs" in reach.model_fields_set
    if not is_typed or reach.role != "ultimate_outlet" or reach.kind == "culvert" or reach.line:
        return None
    name = run.wired.network.outlet_of(reach.name)
    whole_cfs = max(
        storm.whole_post_cfs or 0
        for outlet in run.runoff.outlets
        if outlet.name == name
        for storm in outlet.storms
    )
    (routed,) = (each for each in run.runoff.reaches if each.name == reach.name)
    short_cfs = whole_cfs - max(storm.discharge_cfs for storm in routed.storms)
    if short_cfs <= _SAME_CFS:
        return None
    return TypedFigure(
        what=f"Other flow in {reach.name}",
        unit="cfs",
        typed=reach.other_flow_cfs,
        measured=round(reach.other_flow_cfs + short_cfs, 1),
    )


def _has_typed_run_on(node: Node) -> bool:
    return isinstance(node, Pond) and bool(node.outline and (node.run_on_cn or node.run_on_tc_min))


def _run_on_figures(check: RunoffCheck, measured: Network) -> Iterator[TypedFigure]:
    for pond in check.nodes:
        run_on = [
            area
            for area in measured.subcatchments_in("post")
            if area.kind == "run_on" and pond.name in measured.downstream_path(area.to)
        ]
        if isinstance(pond, Pond) and _has_typed_run_on(pond) and run_on:
            main = max(run_on, key=lambda area: area.acres)
            for what, unit, typed, own in (
                ("Curve number", "", pond.run_on_cn, main.cn),
                ("Tc", "min", pond.run_on_tc_min, main.tc_min),
            ):
                if typed:
                    words = f"{what} of the run-on to {pond.name}"
                    yield TypedFigure(what=words, unit=unit, typed=typed, measured=round(own, 1))


def _measured_pond(
    pond: Pond, site: SiteAreas, soils: list[SoilUnit]
) -> tuple[Pond, list[TypedFigure]]:
    figures, drained = [], bool(site.file.site.drained)
    most_in_per_h = most_infiltration_in_per_h(pond, site.drainage, soils, drained=drained)
    if pond.infiltration_in_per_h > most_in_per_h:
        what, typed = f"Infiltration rate of {pond.name}", pond.infiltration_in_per_h
        figures.append(TypedFigure(what=what, unit="in/h", typed=typed, measured=most_in_per_h))
        pond = pond.model_copy(update={"infiltration_in_per_h": most_in_per_h})
    rows = next((s.stage_area for s in site.drainage.structures if s.name == pond.name), [])
    if rows and rows != pond.stage_area:
        graded = pond.model_copy(update={"stage_area": rows})
        typed, measured = (
            round(pond_table(each).storage_at(each.top_ft) / SQFT_PER_ACRE, 3)
            for each in (pond, graded)
        )
        what = f"Storage of {pond.name}, to its top"
        figures.append(TypedFigure(what=what, unit="ac-ft", typed=typed, measured=measured))
        pond = graded
    return pond, figures


def _drawn_figures(site: SiteAreas, typed: Network, measured: Network) -> Iterator[TypedFigure]:
    """Compare the area to each destination, and each Tc that is from a drawn path."""
    for condition in _WORDS:
        catchments = site.drainage.pre if condition == "pre" else site.drainage.post
        drawn, found = (_by_destination(each, condition) for each in (typed, measured))
        on_paths = {each.name for each in catchments if each.flow_path.is_drawn}
        for to in dict.fromkeys([*drawn, *found]):
            acres, own_acres = (round(sum(a.acres for a in each[to]), 3) for each in (drawn, found))
            if abs(acres - own_acres) > _SAME_ACRES:
                what = f"Area to {to}, {_WORDS[condition]} the work"
                yield TypedFigure(what=what, unit="acres", typed=acres, measured=own_acres)
            for area in (area for area in drawn[to] if area.name in on_paths and found[to]):
                own_min = max(found[to], key=lambda each: each.acres).tc_min
                what = f"Tc of {area.name}, {_WORDS[condition]} the work"
                yield TypedFigure(what=what, unit="min", typed=area.tc_min, measured=own_min)


def _by_destination(network: Network, condition: Condition) -> dict[str, list[Subcatchment]]:
    areas = defaultdict(list)
    for area in network.subcatchments_in(condition):
        if area.kind != "run_on":
            areas[area.to].append(area)
    return areas
