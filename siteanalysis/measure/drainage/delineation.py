"""A site's drainage before and after the work, at the same outlets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.diagnostics import Diagnostic, warning
from siteanalysis.core.grid import Geometry, IntArray
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.measure.drainage.catchments import Area, Division, catchments_of
from siteanalysis.measure.drainage.discharges import (
    Discharges,
    Way,
    intake_owners,
    trace_discharges,
)
from siteanalysis.measure.drainage.drawn import fitted_areas, outlets_of_areas
from siteanalysis.measure.drainage.outlets import (
    Exits,
    Outlets,
    drawn_outlets,
    found_outlets,
    with_new_points,
)
from siteanalysis.measure.drainage.run_on import Entries, measure_run_on
from siteanalysis.measure.drainage.site_flow import SiteFlow, flow_over
from siteanalysis.measure.drainage.structures import Placed, place_structures
from siteanalysis.measure.drainage.tc_paths import Runs
from siteanalysis.measure.drainage.working_grid import WorkingGrid
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.site.footprint import Footprint
from siteanalysis.schema.design import Design
from siteanalysis.schema.drainage import Drainage, Structure
from siteanalysis.schema.layers import DrawnDrainage, SiteLayers
from siteanalysis.schema.structures import Pond
from siteanalysis.terrain import network

_ZONE_MARGIN_FT = 10.0


@dataclass(frozen=True)
class FinishedFlow:
    """The flow after the work. `overland` ignores the structures, and `flow` stops at them."""

    overland: FlowDirections
    flow: SiteFlow
    placed: list[Placed]
    owners: IntArray
    ways: Discharges
    diagnostics: list[Diagnostic]

    @cached_property
    def takers(self) -> IntArray:
        """The structure that each of the site's cells drains to, or -1."""
        directions, is_intake = self.flow.routing.directions, self.owners >= 0
        return np.asarray(self.owners[network.first_marked(directions, is_intake, self.flow.cells)])


def finished_flow(grid: WorkingGrid, layers: SiteLayers, design: Design) -> FinishedFlow:
    """Route the finished ground, and place the ponds, pipes and ditches on it."""
    before, proposed = grid.before, layers.work.grading
    surface = grid.finished(proposed, layers.work.disturbance)
    overland = before.routing if proposed is None else grid.route(surface)
    placed, diagnostics = place_structures(design, layers, grid.outer.routing.surface, overland)
    owners = intake_owners(placed, surface.values.size)
    owners[np.isnan(overland.surface.values.ravel())] = -1
    captured = grid.route(surface, np.flatnonzero(owners >= 0)) if placed else overland
    return FinishedFlow(
        overland=overland,
        flow=before if captured is before.routing else flow_over(grid.site, captured),
        placed=placed,
        owners=owners,
        ways=trace_discharges(placed, owners, before, captured, overland),
        diagnostics=diagnostics,
    )


@dataclass(frozen=True)
class Delineation:
    """Divides a site that has heights. `layers` has its work and whatever drainage is drawn."""

    grid: WorkingGrid
    after: FinishedFlow
    layers: SiteLayers
    footprint: Footprint
    design: Design

    def drainage(self) -> Drainage:
        """Return the drainage as it is drawn and, if any of it is, as it is measured too."""
        pre, post = self._fitted
        drawn = self._drainage(pre, post)
        if not (pre.areas or pre.flow_paths or post.areas or post.flow_paths):
            return drawn
        # Nothing can be measured to a pond that has no place.
        placed = {each.structure.name for each in self.after.placed}
        unplaced = [n for n in self.design.nodes if n.name not in placed]
        names = {name.casefold() for node in unplaced for name in (node.name, *node.receives)}
        names -= {name.casefold() for name in self._outlets.names}
        kept = [a for a in post.areas if {a.name.casefold(), a.to.casefold()} & names]
        return replace(drawn, as_measured=self._drainage(DrawnDrainage(), DrawnDrainage(kept)))

    def repaved(self, drainage: Drainage, layers: SiteLayers, footprint: Footprint) -> Drainage:
        """Return its own drainage with other work on it, where no work moves the water."""
        paving = paving_after(layers, footprint)
        runs = Runs.over(self.grid.before, paving)
        return replace(drainage, post=catchments_of(self._pre.areas, runs, paving, []))

    def diagnostics(self) -> list[Diagnostic]:
        """Tell how the structures were read, and whose water one was not given."""
        after, warnings = self.after, []
        is_left_out = (after.takers >= 0) & (self._post.numbers < len(self._outlets.names))
        for number in np.unique(after.takers[is_left_out]).tolist():
            acres = after.flow.sqft[is_left_out & (after.takers == number)].sum() / SQFT_PER_ACRE
            words = (
                f"{after.placed[number].structure.name} also gets {acres:,.2f} acres that leave "
                "the site by another outlet. They are compared there, and are not in its flow."
            )
            if acres >= 0.01:
                warnings.append(warning("reach_gets_more", words, "reach.other_flow_cfs"))
        return [*after.diagnostics, *warnings]

    @cached_property
    def _fitted(self) -> tuple[DrawnDrainage, DrawnDrainage]:
        pre, post = (
            replace(drawn, areas=fitted_areas(self.grid.site, drawn.areas))
            for drawn in (self.layers.drawn_pre, self.layers.drawn_post)
        )
        return pre, post

    @cached_property
    def _leaving(self) -> tuple[Exits, Exits]:
        """Where the site's water leaves after the work: with no pond on its way, and in all."""
        after, flow = self.after, self.after.flow
        # The last row is for the cells that no structure takes.
        exits, is_held, is_drawn = np.full((3, len(after.placed) + 1), -1)
        for number in range(len(after.placed)):
            nodes = [after.placed[each].structure.node for each in after.ways.path(number)]
            cell = after.ways.exit_of(number)
            exits[number] = -1 if cell is None else cell
            is_held[number] = any(isinstance(node, Pond) for node in nodes)
            is_drawn[number] = not isinstance(nodes[-1], Pond)
        cells = np.where(exits[after.takers] < 0, flow.exits, exits[after.takers])
        ways = [*after.ways.onward.values(), *after.ways.overflows.values()]
        others = np.array([way.exit for way in ways if way.exit is not None], np.int64)
        cells, none = np.append(cells, others), np.zeros(others.size)
        unheld_sqft = np.where(is_held[after.takers] == 1, 0, flow.sqft)
        drawn_sqft = np.where(is_drawn[after.takers] == 0, 0, flow.sqft)
        return Exits(cells, np.append(unheld_sqft, none)), Exits(cells, np.append(drawn_sqft, none))

    @cached_property
    def _outlets(self) -> Outlets:
        grid, before, overland = self.grid, self.grid.before, self.after.overland
        pre, (unheld, whole) = Exits(before.exits, before.sqft), self._leaving
        named = self.layers.outlets or outlets_of_areas(before, self._fitted[0].areas)
        flows = [(before.routing, pre), (overland, unheld)]
        if named:
            outlets = drawn_outlets(named, flows, grid.outer.routing)
        else:
            outlets = found_outlets(grid.site, flows)
        return with_new_points(outlets, grid.site, before.routing.surface, pre, whole)

    @cached_property
    def _pre(self) -> Division:
        flow, names = self.grid.before, self._outlets.names
        numbers = self._outlets.number_of(flow.exits)
        return Division(self.grid.site, flow, numbers, names, {name: name for name in names})

    @cached_property
    def _post(self) -> Division:
        after, outlets = self.after, self._outlets
        if after.flow is self.grid.before:
            return self._pre
        names = [*outlets.names, *(each.structure.name for each in after.placed)]
        numbers = np.where(after.takers < 0, 0, after.takers + len(outlets.names))
        ends = self._structure_outlets
        own = outlets.number_of(self._leaving[0].cells[: numbers.size])
        # A structure beyond the site takes only the water of its own outlet.
        is_direct = (after.takers < 0) | (own != np.append(ends, -1)[after.takers])
        numbers[is_direct] = own[is_direct]
        outlet_names = [*outlets.names, *(outlets.names[number] for number in ends)]
        outlet_of = dict(zip(names, outlet_names, strict=True))
        return Division(self.grid.site, after.flow, numbers, names, outlet_of)

    @cached_property
    def _structure_outlets(self) -> IntArray:
        """The outlet of each structure. Off the site, it is that of most of what it takes."""
        after, outlets, numbers = self.after, self._outlets, []
        lasts = np.array([after.ways.path(n)[-1] for n in range(len(after.placed))] + [-1])
        for number in range(len(after.placed)):
            cell = after.ways.exit_of(number)
            exits = np.array([cell])
            if cell is None:
                exits = self._leaving[0].cells[: after.takers.size]
                exits = exits[lasts[after.takers] == lasts[number]]
            if exits.size:
                numbers.append(np.bincount(outlets.number_of(exits)).argmax())
            else:
                last = after.placed[lasts[number]].structure
                numbers.append(shapely.distance(last.geometry, outlets.points).argmin())
        return np.array(numbers, np.int64)

    def _structures(self) -> list[Structure]:
        after, outlets = self.after, self._outlets

        def name_of(way: Way) -> str | None:
            if way.structure is not None:
                return after.placed[way.structure].structure.name
            return None if way.exit is None else outlets.name_of(way.exit)

        structures = []
        for number, each in enumerate(after.placed):
            onward, overflow = after.ways.onward[number], after.ways.overflows.get(number)
            to = outlets.names[self._structure_outlets[number]]
            if onward.structure is not None:
                to = str(name_of(onward))
            overflow_to = name_of(overflow) if overflow else None
            structures.append(
                replace(
                    each.structure, to=to, overflow_to=None if overflow_to == to else overflow_to
                )
            )
        return structures

    @cached_property
    def _paving(self) -> tuple[Geometry | None, Geometry]:
        return self.layers.existing_impervious, paving_after(self.layers, self.footprint)

    @cached_property
    def _runs(self) -> tuple[Runs, Runs]:
        old, new = self._paving
        return Runs.over(self.grid.before, old), Runs.over(self.after.flow, new)

    def _drainage(self, pre: DrawnDrainage, post: DrawnDrainage) -> Drainage:
        grid, after, structures = self.grid, self.after, self._structures()
        before = self._pre.as_drawn(pre.areas) if pre.areas else self._pre.areas
        is_as_before = after.flow is grid.before and not post.areas
        typed = [node.name for node in self.design.nodes]
        areas = before if is_as_before else self._post.areas
        if post.areas:
            areas = self._post.as_drawn(post.areas, typed)
        # Run-on may enter a structure with no area of the site on its way.
        owners = after.owners.copy()
        owners[np.concatenate([area.cells for area in areas])] = -1
        intakes = [
            Area(
                f"Area to {s.name}", s.name, s.geometry, each.intake[owners[each.intake] == number]
            )
            for number, (each, s) in enumerate(zip(after.placed, structures, strict=True))
        ]
        shapes = [grid.site, self.footprint.disturbed, *(s.geometry for s in structures)]
        zone = shapely.GeometryCollection([shape.buffer(_ZONE_MARGIN_FT) for shape in shapes])
        entries = Entries(grid.before.routing, before), Entries(after.flow.routing, areas + intakes)
        beyond = {
            s.name for number, s in enumerate(structures) if after.ways.exit_of(number) is None
        }
        return Drainage(
            outlets=self._outlets.described(grid.before.routing),
            pre=catchments_of(before, self._runs[0], self._paving[0], pre.flow_paths),
            post=catchments_of(areas, self._runs[1], self._paving[1], post.flow_paths),
            run_on=measure_run_on(grid, zone, *entries, self._post.outlet_of, beyond),
            structures=structures,
            outlets_below={
                area.to: self._post.main_destination(area.geometry, outlets_only=True)
                for area in areas
                if area.to not in self._post.outlet_of
            },
            highest_ft=float(after.overland.surface.values.ravel()[after.flow.cells].max()),
            covered_fraction=float(grid.outer.sqft.sum() / grid.site.area),
            is_unchanged=is_as_before and not post.flow_paths,
        )


def paving_after(layers: SiteLayers, footprint: Footprint) -> Geometry:
    """Return the roofs and paving that are new, and those that stay."""
    old, removed = layers.existing_impervious, layers.work.removed
    return shapely.union_all([old - removed if old and removed else old, footprint.impervious])
