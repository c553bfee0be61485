"""Whether the graded surface itself brings the paving's water to the basins.

The check routes it on other cells, and takes a swale to hold whatever reaches its line. A design
must not rest on either.
"""

import numpy as np
import shapely

from siteanalysis.design.trial import Trial
from siteanalysis.measure.cells import burn
from siteanalysis.measure.ground.routing import Router
from siteanalysis.schema.plan import Plan
from siteanalysis.schema.structures import Pond
from siteanalysis.terrain import network


def astray_sqft(plan: Plan, trial: Trial) -> float:
    """Return the paving that the check routes to a pond, and that a plan's own cells do not."""
    surface, after = plan.surface, trial.after
    if surface is None:
        return 0.0
    paved = np.flatnonzero(burn(surface, [trial.paving & trial.grid.site], by_centers=True))
    # The last place is for the cells that no structure takes.
    is_held, is_swale = np.zeros((2, len(after.placed) + 1), bool)
    for number, each in enumerate(after.placed):
        nodes = (after.placed[below].structure.node for below in after.ways.path(number))
        is_held[number] = any(isinstance(node, Pond) for node in nodes)
        is_swale[number] = each.structure.name in plan.basin_below
    under = after.overland.surface.cells_at(surface.centers(np.arange(surface.values.size)))
    takers = network.first_marked(after.flow.routing.directions, after.owners >= 0, under[paved])
    paved = paved[is_held[after.owners[takers]]]
    owners = after.owners[under]
    is_intake = (owners >= 0) & ~is_swale[owners]
    inlets = shapely.union_all([each.geometry for each in plan.on_layer("inlets")])
    is_inlet = burn(surface, [inlets.buffer(surface.cell_ft)]).ravel()
    flow = Router(trial.grid.router.drains, trial.grid.router.engine).route(
        surface, sinks=np.flatnonzero(is_intake | is_inlet), regraded=np.arange(under.size)
    )
    ends = network.first_marked(flow.directions, is_intake | is_inlet, paved)
    arrives = is_inlet[ends] | (is_intake[ends] & is_held[owners[ends]])
    return float(np.count_nonzero(~arrives) * surface.cell_sqft)
