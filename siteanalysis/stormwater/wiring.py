"""Joining a file's subareas, ponds and reaches into a network, and refusing what cannot be."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from siteanalysis.core.diagnostics import Diagnostic, warning
from siteanalysis.errors import InputError, did_you_mean, nearest_names
from siteanalysis.schema.structures import Pond
from siteanalysis.stormwater.network import SHARED_OUTLET, Network, Node, Subcatchment, ways_out


def wire(areas: list[Subcatchment], given: Sequence[Node], path: Path) -> Network:
    """Return the network. A node that names no destination goes where its water was going.

    `path` is the file that the design came from, for the errors.
    """
    refuse_repeated_names(areas, given, path)
    post = {area.name: area for area in areas if area.condition == "post"}
    receivers = receivers_of(post, given, [node.name for node in given], path)
    nodes = _with_destinations(given, post, receivers)
    refuse_loops(nodes, path)
    bypasses = []
    for name, receiver in receivers.items():
        area, fraction = post[name], receiver.bypass_pct / 100
        post[name] = replace(area.share(1 - fraction), to=receiver.name)
        if fraction:
            below = nodes[receiver.name].to
            assert below is not None
            bypass = area.share(fraction)
            bypasses.append(replace(bypass, name=f"{name}, bypass", to=below, kind="bypass"))
    pre = [area for area in areas if area.condition == "pre"]
    network = Network([*pre, *post.values(), *bypasses], nodes)
    refuse_dry_nodes(network, path)
    return network


def without_new_nodes(areas: list[Subcatchment], network: Network, path: Path) -> Network:
    """Return the network that `areas` were wired into, with the developed ones sent straight out.

    The nodes that are there before the work stay, but developed areas no longer pass them.
    """
    existing = network.reached_in("pre")
    kept = [
        node.model_copy(update={"receives": [], "bypass_pct": 0})
        for node in network.nodes.values()
        if node.name in existing
    ]
    outlets = {area.name: network.outlet_of(area.to) for area in network.subcatchments_in("post")}
    direct = [
        area if area.condition == "pre" else replace(area, to=outlets[area.name]) for area in areas
    ]
    return wire(direct, kept, path)


def with_pond(network: Network, pond: Pond, path: Path) -> Network:
    """Return the part of a network that drains where a pond does, with the pond put in."""
    part = network.draining_to(str(pond.to))
    return wire(part.subcatchments, [*part.nodes.values(), pond], path)


def refuse_other_outlets(network: Network, outlets: set[str], path: Path) -> None:
    """Refuse a node whose water does not end at one of a site's own outlets."""
    for node in network.nodes.values():
        end = network.outlet_of(ways_out(node)[-1])
        if end in outlets:
            end = network.outlet_of(node.name)
        if node.name in outlets:
            problem = "has an outlet's name"
        elif end not in outlets:
            problem = f"goes to '{end}', which is not on the site"
        else:
            continue
        hint = did_you_mean(str(node.to), network.nodes.keys() - {node.name})
        raise InputError(
            f"{path}: '{node.name}' {problem}.{hint} The outlets are: {', '.join(sorted(outlets))}."
        )


def compare_conditions(network: Network, path: Path) -> list[Diagnostic]:
    """Warn where the ground after the work is not the ground before it, if both are given.

    A misspelt outlet is refused, since it would be compared with no flow at all.
    """
    pre_acres, post_acres = network.acres_in("pre"), network.acres_in("post")
    if not (pre_acres and post_acres):
        return []
    pre = {network.outlet_of(area.to) for area in network.subcatchments_in("pre")}
    post = network.reached_in("post") - network.nodes.keys()
    warnings = []
    for name in sorted(post - pre):
        if nearest_names(name, pre - post):
            raise InputError(
                f"{path}: nothing drains to the outlet '{name}' before the work."
                f"{did_you_mean(name, pre - post)}"
            )
        words = (
            f"Nothing drains to the outlet '{name}' before the work, so any flow there is a rise."
        )
        warnings.append(warning("new_outlet", words, "subarea.to"))
    if abs(pre_acres - post_acres) > 0.01 * max(pre_acres, post_acres):
        words = f"The subareas total {pre_acres:,.2f} acres before and {post_acres:,.2f} after."
        warnings.append(warning("subareas_differ", words, "subarea.cover"))
    return warnings


def refusal(path: Path, node: Node, problem: str) -> InputError:
    """Return the error for one pond or reach."""
    return InputError(f"{path}: {type(node).__name__.lower()} '{node.name}': {problem}")


def refuse_repeated_names(areas: list[Subcatchment], nodes: Sequence[Node], path: Path) -> None:
    """Refuse two subareas of one condition, or two nodes, with one name."""
    labels = [f"{area.condition} subarea '{area.name}'" for area in areas]
    labels += [f"pond or reach '{node.name}'" for node in nodes]
    for label, count in Counter(labels).items():
        if count > 1:
            raise InputError(f"{path}: there is more than one {label}. Give each its own name.")


def refuse_faults(node: Node, path: Path) -> None:
    """Refuse a node whose own keys do not go together."""
    if isinstance(node, Pond) and (fault := node.level_fault()):
        raise refusal(path, node, f"{fault}. Correct the height.")
    if node.bypass_pct and not node.receives:
        raise refusal(path, node, "bypass_pct is a share of what it receives. Give receives.")


def receivers_of(
    post: Collection[str], nodes: Sequence[Node], node_names: Collection[str], path: Path
) -> dict[str, Node]:
    """Return the node that takes each developed subarea that a `receives` names."""
    receivers: dict[str, Node] = {}
    for node in nodes:
        refuse_faults(node, path)
        for name in node.receives:
            if name in receivers:
                above = receivers[name]
                # It may still get there, by way of a pond put in ahead.
                if above.to == node.name:
                    continue
                problem = f"'{above.name}' does too. {how_to_put_below(above.name, node)}"
            elif name in post:
                receivers[name] = node
                continue
            elif name in node_names:
                problem = f"that is a pond or reach. {how_to_put_below(name, node)}"
            else:
                hint = did_you_mean(name, set(post) - receivers.keys())
                problem = (
                    f"nothing developed has that name.{hint} The names are: {', '.join(post)}."
                )
            raise refusal(path, node, f"it receives '{name}', but {problem}")
    return receivers


def how_to_put_below(above: str, node: Node) -> str:
    """Say how to join two nodes."""
    return (
        f"To put it below '{above}', leave that out of receives, "
        f"and give '{above}' to = \"{node.name}\"."
    )


def _with_destinations(
    given: Sequence[Node], post: dict[str, Subcatchment], receivers: dict[str, Node]
) -> dict[str, Node]:
    """Give each node a `to`: its own, else where the first water that it takes was going."""
    bound_for: dict[str, str] = {}
    for name, node in receivers.items():
        if post[name].to != node.name:
            bound_for.setdefault(node.name, post[name].to)
    # Each pass hands a destination at least one node further down a chain.
    for _ in given:
        for node in given:
            if node.to and node.name in bound_for and bound_for[node.name] != node.to:
                bound_for.setdefault(node.to, bound_for[node.name])
    return {
        node.name: node.model_copy(
            update={"to": node.to or bound_for.get(node.name, SHARED_OUTLET)}
        )
        for node in given
    }


def refuse_loops(nodes: dict[str, Node], path: Path) -> None:
    """Refuse water that comes back to where it was."""
    try:
        TopologicalSorter({name: ways_out(node) for name, node in nodes.items()}).prepare()
    except CycleError as error:
        loop = error.args[1][::-1]
        problem = f"its water goes in a loop: {' -> '.join(loop)}. Send one to an outlet."
        raise refusal(path, nodes[loop[0]], problem) from None


def refuse_dry_nodes(network: Network, path: Path) -> None:
    """Refuse a node that no water reaches."""
    reached = network.reached_in("pre") | network.reached_in("post")
    for name, node in network.nodes.items():
        if name not in reached:
            strays = nearest_names(name, reached - network.nodes.keys())
            hint = f" Is it misspelled as {strays[0]!r}?" if strays else ""
            problem = f"nothing drains to it.{hint} Name it in a `to`, or give receives."
            raise refusal(path, node, problem)
