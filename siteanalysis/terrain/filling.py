"""The least fill with which ground drains to a point."""

import heapq

from siteanalysis.core.grid import Array
from siteanalysis.terrain.compiled import STEP_LENGTH, flat_steps, kernel


def drain_to(levels_ft: Array, floor_ft: Array, cell: int, rim_ft: float, rise_ft: float) -> None:
    """Lower some levels, in place, wherever an inlet at one cell lets them be lower.

    Each becomes the least, over all ways to the inlet, of z = max(floor, z_next + rise x step),
    which is priority-flood with a slope (Barnes, Lehman and Mulla 2014). Levels start infinite.
    No water crosses a cell whose floor is infinite, and the grid's rim has to be such cells.
    """
    steps = flat_steps(floor_ft.shape[1])
    _flood(levels_ft.ravel(), floor_ft.ravel(), steps, rise_ft * STEP_LENGTH, cell, rim_ft)


@kernel
def _flood(levels: Array, floor: Array, steps: Array, rises: Array, cell: int, rim: float) -> None:
    levels[cell] = rim
    queue = [(rim, cell)]
    while queue:
        level, cell = heapq.heappop(queue)
        if level > levels[cell]:
            continue
        for k in range(8):
            other = cell + steps[k]
            own = max(floor[other], level + rises[k])
            if own < levels[other]:
                levels[other] = own
                heapq.heappush(queue, (own, other))
