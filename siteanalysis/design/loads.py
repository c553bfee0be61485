"""Where the runoff that has to be treated comes from, cell by cell."""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import shapely

from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, IntArray
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.land import Land
from siteanalysis.design.trial import Trial
from siteanalysis.hydrology.runoff import PAVED_CN, runoff_in, weighted_cn
from siteanalysis.measure.cells import burn
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.site.possible_work import is_built_out
from siteanalysis.schema.structures import Pond
from siteanalysis.terrain import network

_USUAL_LAWN_CN = 80.0


@dataclass(frozen=True, kw_only=True)
class Loads:
    """The cells of the working grid whose water no pond has yet.

    `share` is each one's part of the site's sediment. Its water is on the surface from `origin`,
    which is the end of the sewer that takes it, or else the cell itself. It is meant for the
    `basin` of that number, or for none if that is -1.
    """

    flow: FlowDirections
    developed: Geometry
    lawn_cn: float
    lawn_share_per_sqft: float
    origin: IntArray
    share: FloatArray
    acres: FloatArray
    is_paved: BoolArray
    is_on_site: BoolArray
    basin: IntArray

    def exits(self, area: Geometry) -> IntArray:
        """Return the last cell of an area that each one's water passes, or -1."""
        is_in = burn(self.flow.surface, [area], by_centers=True).ravel()
        return np.asarray(network.last_marked(self.flow.directions, is_in)[self.origin])

    def where(self, is_kept: BoolArray) -> "Loads":
        """Return some of them."""
        keys = "origin", "share", "acres", "is_paved", "is_on_site", "basin"
        return replace(self, **{key: getattr(self, key)[is_kept] for key in keys})

    @property
    def heights_ft(self) -> FloatArray:
        """The ground at each one's origin."""
        return np.asarray(self.flow.surface.values.ravel()[self.origin])

    @property
    def paved_acres(self) -> float:
        """The roofs and paving among them."""
        return float(self.acres[self.is_paved].sum())


def loads_of(land: Land) -> Loads:
    """Weigh each developed cell by its runoff in the one-year storm, as the standard does."""
    trial = land.trial
    flow, scope = trial.after.overland, trial.standards.scope
    developed = trial.standards.outline if is_built_out(trial.file.proposal) else trial.disturbed
    if scope.binds(scope.redevelopment) is not False or scope.small_addition is not False:
        developed |= trial.paving & trial.standards.outline
    is_developed, is_paved = (
        burn(flow.surface, [shape], by_centers=True).ravel() for shape in (developed, trial.paving)
    )
    lawn_cn, rain_in = _lawn_cn(trial), trial.standards.storms.one_year_in
    lawn_in = float(runoff_in(rain_in, lawn_cn))
    depths_in = np.where(is_paved, runoff_in(rain_in, PAVED_CN), lawn_in)
    weights = depths_in * (is_developed & trial.before.inside)
    cells = np.ones(weights.size) + (0 if flow.inflow is None else flow.inflow.ravel())
    outfalls = [line for hollow in land.hollows for line in land.outfalls_of(hollow)]
    origin, is_held = _origins(trial, outfalls)
    loads = Loads(
        flow=flow,
        developed=developed,
        lawn_cn=lawn_cn,
        lawn_share_per_sqft=lawn_in / max(weights.sum(), 1e-9) / flow.surface.cell_sqft,
        origin=origin,
        share=weights / max(weights.sum(), 1e-9),
        acres=cells * flow.surface.cell_sqft / SQFT_PER_ACRE,
        is_paved=is_paved,
        is_on_site=trial.before.inside,
        basin=np.full(weights.size, -1),
    )
    crosses = loads.exits(trial.standards.outline) >= 0
    return loads.where((crosses | trial.before.inside) & ~is_held)


def _lawn_cn(trial: Trial) -> float:
    areas = trial.run.wired.network.subcatchments_in("post")
    lawns = [part for area in areas for part in area.developed_parts if part[1] < PAVED_CN]
    if not sum(acres for acres, _ in lawns):
        return _USUAL_LAWN_CN
    return weighted_cn(*zip(*lawns, strict=True))


def _origins(trial: Trial, outfalls: list[Geometry]) -> tuple[IntArray, BoolArray]:
    """Return where each cell's water leaves the structures that take it, and if one is a pond.

    The `outfalls` are not followed, since they are to be those of ponds.
    """
    after, surface = trial.after, trial.after.overland.surface
    cells = np.arange(surface.values.size)
    ends, is_held = np.full(len(after.placed) + 1, -1), np.zeros(len(after.placed) + 1, bool)
    for number in range(len(after.placed)):
        way = [after.placed[each].structure for each in after.ways.path(number)]
        is_held[number] = any(isinstance(each.node, Pond) for each in way)
        way = list(takewhile(lambda each: not any(map(each.geometry.equals, outfalls)), way))
        if way:
            ends[number] = surface.cells_at(shapely.get_coordinates(way[-1].geometry)[-1:])[0]
    takers = after.owners[
        network.first_marked(after.flow.routing.directions, after.owners >= 0, cells)
    ]
    return np.where(ends[takers] >= 0, ends[takers], cells), is_held[takers]
