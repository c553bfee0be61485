"""The ponds, pipes and ditches that have a place on the plan, and the cells that feed each."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.ops import substring

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.core.geometry import multiline, parts, points_along
from siteanalysis.core.grid import Geometry, Grid, IntArray
from siteanalysis.errors import InputError
from siteanalysis.measure.cells import touched
from siteanalysis.measure.drainage.drawn_reaches import (
    GroundLevels,
    drawn_pipe,
    typed_matches,
    with_ground_levels,
    with_typed_pipes,
)
from siteanalysis.measure.drainage.hollows import hollow_in, weirs_of
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.ground.sewers import JOIN_WITHIN_FT, Sewer, low_spots_ft, sewer_network
from siteanalysis.schema.design import Design
from siteanalysis.schema.drainage import Structure
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.structures import Pond, Reach

_INLET_FT = 3.0
_LOW_SPOT_FT = 10.0
# An outfall does not take in the stream that it ends at.
_OUTFALL_FT = 10.0
_THERE_ALREADY_SHARE = 0.5


@dataclass(frozen=True)
class Placed:
    """A structure, the cells whose water enters it, and the one that it is drawn into, if any."""

    structure: Structure
    intake: IntArray
    joins: str | None = None


def place_structures(
    design: Design, layers: SiteLayers, existing: Grid, overland: FlowDirections
) -> tuple[list[Placed], list[Diagnostic]]:
    """Return each pond with an outline, each drawn pipe and each ditch with a line.

    `overland` is the flow over the finished ground, with none of them.
    """
    surface, told = overland.surface, Diagnostics()
    ponds = [_pond(pond, layers, existing) for pond in design.pond if pond.outline]
    network = sewer_network(
        with_typed_pipes(layers.proposed_sewers, design.reach, layers.reach_lines),
        surface,
        ponds={pond.geometry: _floor_and_top_ft(pond) for pond in ponds},
        inlets=layers.proposed_inlets or (),
        mains=multiline(line.geometry for line in layers.around.drains.sewers),
    )
    told.extend(network.diagnostics("proposal.storm_sewers"))
    outfalls = _outfalls(ponds, network.sewers, layers)
    matches, by_length = typed_matches(network.sewers, outfalls, design.pond, design.reach)
    for name in by_length:
        words = f"{name} is taken to be the drawn pipe of the same length."
        told.assume("reach_found_by_length", words, "reach.line")
    names = _names(network.sewers, matches, design)
    fed = {sewer.below for sewer in network.sewers}
    placed = []
    for number, sewer in enumerate(network.sewers):
        line, is_head = sewer.line.geometry, number not in fed
        ground = GroundLevels.along(line, overland)
        if number in outfalls.values():
            ground = replace(ground, upper_ft=math.nan, rim_ft=math.nan, spill_ft=math.nan)
        reach = matches.get(number)
        if reach is None:
            alone = is_head and sewer.below is None
            reach = drawn_pipe(names[number], sewer.line, ground, stands_alone=alone)
        structure = Structure(
            node=with_ground_levels(reach, ground),
            geometry=line,
            is_typed=number in matches,
            is_outfall=number in outfalls.values(),
            ground_ft=ground.lower_ft,
            escape_ft=ground.spill_ft,
        )
        inlets = [] if reach.sealed else layers.proposed_inlets
        intake = _pipe_intake(sewer, surface, inlets, is_head=is_head or reach.sealed)
        joins = _pond_at(line, ponds) if sewer.below is None else names[sewer.below]
        placed.append(Placed(structure, intake[: 0 if structure.is_outfall else None], joins))
    takers = [each.structure.node for each in placed if each.intake.size]
    is_open = any(isinstance(node, Reach) and not node.sealed for node in takers)
    if is_open and layers.proposed_inlets is None:
        words = "No inlets are drawn, so a sewer takes the water that crosses any part of its line."
        told.assume("sewer_takes_all_along", words, "proposal.inlets")
    ditches = [r for r in design.reach if r.kind == "ditch" and r.name in layers.reach_lines]
    placed += [_ditch(ditch, layers.reach_lines[ditch.name], surface) for ditch in ditches]
    piped = {each.joins for each in placed}
    for pond in ponds:
        assert isinstance(pond.node, Pond)
        is_covered = not pond.node.stage_area and pond.name in piped
        intake = touched(surface, pond.geometry)[: 0 if is_covered else None]
        outfall = outfalls.get(pond.name)
        placed.append(Placed(pond, intake, None if outfall is None else names[outfall]))
    return placed, list(told)


def _pond(pond: Pond, layers: SiteLayers, existing: Grid) -> Structure:
    assert pond.outline
    bank, proposed = layers.pond_outlines[pond.name], layers.work.grading
    is_buried = pond.kind == "buried" and pond.storage and not pond.stage_area
    hollow = None if is_buried else hollow_in(bank, pond, existing, proposed)
    if hollow is None:
        if pond.stage_area or pond.storage:
            return Structure(node=pond, geometry=bank)
        raise InputError(
            f"{pond.outline.path}: the proposed surface holds no hollow inside the outline of "
            f"{pond.name}. Draw it around the top of the bank, and give proposal.grading."
        )
    before = hollow_in(bank, pond, existing, None) if proposed else hollow
    return Structure(
        node=pond if pond.stage_area else pond.model_copy(update={"stage_area": hollow.stage_area}),
        geometry=hollow.water,
        stage_area=hollow.stage_area,
        is_there_already=before is not None and before.cuft > _THERE_ALREADY_SHARE * hollow.cuft,
    )


def with_other_outlets(
    structures: list[Structure], ponds: list[Pond], layers: SiteLayers, existing: Grid
) -> list[Structure] | None:
    """Return the structures with their ponds as now typed, or None if a pond's water would move.

    Only a weir can move it, by being taken for a notch in the bank.
    """
    by_name, changed = {pond.name: pond for pond in ponds}, []
    for each in structures:
        if not isinstance(each.node, Pond):
            changed.append(each)
            continue
        pond = by_name[each.name]
        if weirs_of(pond) != weirs_of(each.node):
            again = _pond(pond, layers, existing)
            if (again.stage_area, again.geometry) != (each.stage_area, each.geometry):
                return None
        if each.stage_area and not pond.stage_area:
            pond = pond.model_copy(update={"stage_area": each.stage_area})
        changed.append(replace(each, node=pond))
    return changed


def _floor_and_top_ft(pond: Structure) -> tuple[float, float]:
    if not pond.stage_area:
        return -math.inf, math.inf
    return pond.stage_area[0][0], pond.stage_area[-1][0]


def _pond_at(line: Geometry, ponds: list[Structure]) -> str | None:
    end = shapely.get_point(line, -1)
    return next((p.name for p in ponds if p.geometry.dwithin(end, _INLET_FT)), None)


def _outfalls(ponds: list[Structure], sewers: list[Sewer], layers: SiteLayers) -> dict[str, int]:
    """Return the sewer that leaves each pond that has one."""
    fed, outfalls = {sewer.below for sewer in sewers}, dict[str, int]()
    for pond in ponds:
        bank = layers.pond_outlines[pond.name] | pond.geometry
        for number, sewer in enumerate(sewers):
            start, end = shapely.get_point(sewer.line.geometry, [0, -1])
            leaves = bank.dwithin(start, JOIN_WITHIN_FT) and not bank.dwithin(end, _INLET_FT)
            if leaves and number not in fed:
                outfalls.setdefault(pond.name, number)
    return outfalls


def _names(sewers: list[Sewer], matches: dict[int, Reach], design: Design) -> dict[int, str]:
    """Keep each pipe's own name, and number the rest from the outfalls up, and from the west."""
    taken = {node.name.casefold() for node in design.nodes}
    ranks: list[tuple[int, float, float]] = []
    for sewer in sewers:
        x, y = shapely.get_coordinates(sewer.line.geometry)[0].tolist()
        ranks.append((0 if sewer.below is None else ranks[sewer.below][0] + 1, round(x), -y))
    names = {number: reach.name for number, reach in matches.items()}
    numbered = (f"Pipe {n}" for n in itertools.count(1))
    for number in sorted(set(range(len(sewers))) - matches.keys(), key=ranks.__getitem__):
        pipe = sewers[number].line.pipe
        options: Iterator[str] = numbered
        if pipe and pipe.name:
            options = itertools.chain([pipe.name], (f"{pipe.name} ({n})" for n in range(2, 10**6)))
        names[number] = next(name for name in options if name.casefold() not in taken)
        taken.add(names[number].casefold())
    return names


def _pipe_intake(
    sewer: Sewer, surface: Grid, inlets: list[Geometry] | None, *, is_head: bool
) -> IntArray:
    line, start = sewer.line.geometry, shapely.Point(sewer.line.geometry.coords[0])
    mouths: list[Geometry] = [start] if is_head else []
    if inlets is None:
        along = line if sewer.below is not None else _short_of_its_end(line)
        cells = [touched(surface, along)]
    else:
        mouths += [inlet for inlet in inlets if inlet.dwithin(start, JOIN_WITHIN_FT)]
        cells = [touched(surface, mouth.buffer(_INLET_FT)) for mouth in mouths]
    cells += [_low_spot(surface, mouth) for mouth in mouths]
    return np.concatenate([np.empty(0, np.int64), *cells])


def _short_of_its_end(line: Geometry) -> Geometry:
    return substring(parts(line, 1)[0], 0, max(line.length - _OUTFALL_FT, line.length / 2))


def _low_spot(surface: Grid, point: Geometry) -> IntArray:
    cells = touched(surface, point.buffer(_LOW_SPOT_FT))
    return cells[np.argsort(surface.values.ravel()[cells], kind="stable")[:1]]


def _ditch(ditch: Reach, line: Geometry, surface: Grid) -> Placed:
    # Its own bed tells which way it falls. Beside a berm, the ground nearby may be lower still.
    upper_ft, _, lower_ft = np.array_split(surface.sample(points_along(line, line.length / 20)), 3)
    rise_ft = float(np.mean(lower_ft) - np.mean(upper_ft))
    start_ft, end_ft = low_spots_ft(surface, shapely.get_coordinates(line)[[0, -1]]).tolist()
    if rise_ft > 0 or (math.isnan(rise_ft) and start_ft < end_ft):
        line, end_ft = line.reverse(), start_ft
    bed = _short_of_its_end(line).buffer(max(ditch.bottom_width_ft / 2, _INLET_FT))
    return Placed(Structure(node=ditch, geometry=line, ground_ft=end_ft), touched(surface, bed))
