"""What a design does to the ground around it: new discharges, and water that it backs up."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import ends_of
from siteanalysis.core.grid import FloatArray
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.land import Land
from siteanalysis.design.trial import Trial
from siteanalysis.measure.cells import burn
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.schema.plan import Plan
from siteanalysis.terrain import network
from siteanalysis.terrain.compiled import SINK
from siteanalysis.terrain.flow import route

_CONCENTRATED_SQFT = SQFT_PER_ACRE
_LEAST_FLOODED_SQFT = 100.0
_LEAST_DAMMED_FT, _LEAST_DAMMED_SQFT, _WET_FT = 0.75, 400.0, 0.1


def neighbor_questions(land: Land, plan: Plan, trial: Trial) -> Iterator[str]:
    """Tell of water that is concentrated where it was not, or backed up."""
    yield from _discharges(land, plan, trial)
    yield from _headwaters(plan, trial)
    if plan.surface is not None:
        yield from _dammed(plan, trial)


def _discharges(land: Land, plan: Plan, trial: Trial) -> Iterator[str]:
    before, surface = trial.before, trial.after.overland.surface
    for pond in (each for each in plan.ponds if each.to):
        last = next((r.to for r in plan.reaches if r.name == pond.to), None) or str(pond.to)
        end_xy = shapely.get_coordinates(plan.shape_of(last))[-1:]
        if (beyond_ft := land.site.distance(shapely.Point(end_xy[0]))) > 0:
            yield (
                f"Can an easement be had for {pond.to}? To get its fall it ends {beyond_ft:.0f} ft "
                "past the lot line, where the water ran before. If not, set off_site_outfall = "
                "false under [design]."
            )
            continue
        (exit_cell,) = before.exit_of[surface.cells_at(end_xy)]
        sqft = before.routing.flow_accumulation.ravel()[exit_cell] * surface.cell_sqft
        if exit_cell >= 0 and sqft < _CONCENTRATED_SQFT:
            yield (
                f"{last} is a new concentrated discharge: water left there as a sheet. It needs "
                "a level spreader, or the neighbor's easement."
            )


def _headwaters(plan: Plan, trial: Trial) -> Iterator[str]:
    before, surface = trial.before, trial.after.overland.surface
    culverts = {reach.name for reach in plan.reaches if reach.kind == "culvert"}
    for reach in (each for each in trial.run.runoff.reaches if each.name in culverts):
        storm = max(reach.storms, key=lambda each: each.years)
        is_inlet = burn(surface, [ends_of(plan.shape_of(reach.name))[0].buffer(5)])
        # It is the water above the inlet that stands, and not what has gone over the road.
        marks = is_inlet.ravel()
        cells = np.arange(marks.size)
        is_above = marks[network.first_marked(trial.after.flow.routing.directions, marks, cells)]
        is_under = (surface.values < (storm.headwater_elev_ft or 0)) & is_above.reshape(
            is_inlet.shape
        )
        is_flooded = ndimage.binary_propagation(is_inlet & is_under, mask=is_under)
        sqft = np.count_nonzero(is_flooded.ravel() & ~before.inside) * surface.cell_sqft
        if sqft >= _LEAST_FLOODED_SQFT:
            yield (
                f"In the {storm.years}-year storm {reach.name} backs water up to "
                f"{storm.headwater_elev_ft:.1f} ft, over at least {sqft:,.0f} sq ft off the site."
            )


def _dammed(plan: Plan, trial: Trial) -> Iterator[str]:
    """Ask about each hollow that the grading makes or deepens, and that nothing drains."""
    flow, surface = trial.after.flow.routing, trial.after.overland.surface
    was_ft = np.fmax(_water_levels_ft(trial.before.routing), surface.values)
    deeper_ft = np.nan_to_num(_water_levels_ft(flow) - was_ft)
    pools, _ = ndimage.label(deeper_ft > _WET_FT)
    works = [each for layer in ("pads", "ponds", "ditches") for each in plan.on_layer(layer)]
    for number in np.unique(pools[deeper_ft >= _LEAST_DAMMED_FT]):
        cells = np.flatnonzero(pools == number)
        if (sqft := cells.size * surface.cell_sqft) < _LEAST_DAMMED_SQFT:
            continue
        deepest = cells[deeper_ft.ravel()[cells].argmax()]
        place = shapely.Point(surface.centers(deepest))
        dam = min(works, key=lambda each: each.geometry.boundary.distance(place))
        off_sqft = np.count_nonzero(~trial.before.inside[cells]) * surface.cell_sqft
        off_site = f", of which {off_sqft:,.0f} are off the site" if off_sqft else ""
        yield (
            f"Can the ground beside {dam.name} be filled or drained? The grading holds water there "
            f"up to {deeper_ft.ravel()[deepest]:.1f} ft deeper than before, over {sqft:,.0f} sq ft"
            f"{off_site}."
        )


def _water_levels_ft(flow: FlowDirections) -> FloatArray:
    """Return the level at which each hollow spills, however small it is, and else the ground."""
    heights_ft = flow.surface.values
    routed = route(heights_ft, np.flatnonzero(flow.directions == SINK))
    return np.asarray(np.maximum(routed.level_ft[routed.basins], heights_ft))
