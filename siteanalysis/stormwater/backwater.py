"""Ponds that feel the water below them, routed together with it.

Each node is a level pool, dS/dt = I - O, whose outflow turns on its own stage and the next one's,
and may run backward. A pipe or a ditch holds only a manhole of water, so it earns no storage.
"""

import bisect
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.core.units import S_PER_H
from siteanalysis.core.words import joined
from siteanalysis.errors import InputError
from siteanalysis.hydraulics.culverts import drowned_barrel_cfs, headwater_elev_ft
from siteanalysis.hydraulics.outlet_devices import FREE_OUTFALL_FT, submergence, weir_cfs
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.backed_up import MANHOLE_SQFT
from siteanalysis.stormwater.level_pool import PondFlow
from siteanalysis.stormwater.network import Network
from siteanalysis.stormwater.pond_table import RIM_WEIR_COEFFICIENT, pond_discharge_cfs
from siteanalysis.stormwater.reaches import culvert_of, reach_flow

_COLUMNS = 33
# Below this difference in level the flow is taken as linear in it, since a root has no slope at 0.
_LEVEL_WITHIN_FT = 0.001
_STAGE_TOLERANCE_FT = 1e-5
_LONGEST_STEP_S = 360.0
_MOST_STEPS = 50_000
_DRY_WITHIN_FT = 0.01
_REACH_FLOWS_CFS = np.append(0, np.geomspace(0.01, 50_000, 140))
_SPILL_LENGTH_FT = 20.0
_SOLVED = "Integration successful."


@dataclass(frozen=True, kw_only=True)
class Pool:
    """A node's curves by stage, as lists for speed.

    For each stage, `flows_cfs` has the outflow against evenly spaced values of
    ((stage - tailwater) / (stage - base))^0.5, from a level tailwater to a free outfall.
    """

    stages_ft: list[float]
    storage_cuft: list[float]
    seepage_cfs: list[float]
    flows_cfs: list[list[float]]
    base_ft: float
    start_ft: float

    def stage_ft(self, cuft: float) -> float:
        """Return the stage at which it holds a volume."""
        row, share = _place(self.storage_cuft, cuft)
        return self.stages_ft[row] + share * (self.stages_ft[row + 1] - self.stages_ft[row])

    def soaking_cfs(self, stage_ft: float) -> float:
        """Return the seepage, which stops as the floor dries."""
        row, _ = _place(self.stages_ft, stage_ft)
        return self.seepage_cfs[row] * min((stage_ft - self.stages_ft[0]) / _DRY_WITHIN_FT, 1)

    def discharge_cfs(self, headwater_ft: float, tailwater_ft: float) -> float:
        """Return the flow between two elevations, which is negative where it runs backward."""
        if tailwater_ft > headwater_ft:
            return -self.discharge_cfs(tailwater_ft, headwater_ft)
        row, up = _place(self.stages_ft, headwater_ft)
        lower, upper = self.flows_cfs[row], self.flows_cfs[row + 1]
        if tailwater_ft <= self.base_ft:
            return lower[-1] + up * (upper[-1] - lower[-1])
        drop_ft = headwater_ft - tailwater_ft
        root = drop_ft / math.sqrt((headwater_ft - self.base_ft) * max(drop_ft, _LEVEL_WITHIN_FT))
        column = min(int(root * (_COLUMNS - 1)), _COLUMNS - 2)
        across = root * (_COLUMNS - 1) - column
        low_cfs = lower[column] + across * (lower[column + 1] - lower[column])
        high_cfs = upper[column] + across * (upper[column + 1] - upper[column])
        return low_cfs + up * (high_cfs - low_cfs)


def _place(values: list[float], value: float) -> tuple[int, float]:
    """Return the row of a rising table that a value follows, and its share of the way on."""
    row = bisect.bisect_right(values, value, 1, len(values) - 1) - 1
    return row, max(value - values[row], 0) / (values[row + 1] - values[row])


def base_ft(node: Pond | Reach) -> float:
    """Return the level up to which tailwater makes no difference to a node that has levels."""
    if isinstance(node, Pond):
        return node.outfall_ft
    assert node.inverts_ft
    return node.inverts_ft[0] if node.kind == "ditch" else node.inverts_ft[1]


def _tailwaters_ft(stages_ft: Series, base: float) -> tuple[Series, Series]:
    """Return the headwater and the tailwater of each cell of a pool's table, row by row."""
    drops = np.linspace(0, 1, _COLUMNS) ** 2
    tailwaters_ft = stages_ft[:, None] - np.maximum(stages_ft - base, 0)[:, None] * drops
    tailwaters_ft[:, -1] = FREE_OUTFALL_FT
    return np.repeat(stages_ft, _COLUMNS), tailwaters_ft.ravel()


def _pond_pool(network: Network, pond: Pond, *, is_last: bool) -> Pool:
    table = network.pond_tables[pond.name]
    flows_cfs = table.outflow_cfs
    if not is_last:
        flows_cfs = pond_discharge_cfs(pond, *_tailwaters_ft(table.stages_ft, base_ft(pond)))
    return Pool(
        stages_ft=table.stages_ft.tolist(),
        storage_cuft=table.storage_cuft.tolist(),
        seepage_cfs=table.seepage_cfs.tolist(),
        flows_cfs=flows_cfs.reshape(table.stages_ft.size, -1).tolist(),
        base_ft=base_ft(pond),
        start_ft=table.start_ft,
    )


def _reach_pool(network: Network, reach: Reach, highest_ft: float, *, is_last: bool) -> Pool:
    """Tabulate a reach's upper end. With no rim or road, it spills at `highest_ft`."""
    below_ft = FREE_OUTFALL_FT
    if is_last and reach.tailwater_elev_ft is not None:
        below_ft = reach.tailwater_elev_ft
    if reach.kind == "ditch":
        levels_ft = [reach_flow(reach, cfs, below_ft).level_ft for cfs in _REACH_FLOWS_CFS]
    else:
        culvert = culvert_of(reach)
        levels_ft = [
            headwater_elev_ft(culvert, q / reach.count, below_ft) for q in _REACH_FLOWS_CFS
        ]
    rising_ft = np.maximum.accumulate(levels_ft) + 1e-6 * np.arange(len(levels_ft))
    spill_ft = highest_ft if reach.spill_ft is None else reach.spill_ft
    stages_ft = np.union1d(rising_ft, spill_ft + np.linspace(0, 2, 21) ** 2)
    headwaters_ft, tailwaters_ft = _tailwaters_ft(stages_ft, base_ft(reach))
    flows_cfs = np.interp(headwaters_ft, rising_ft, _REACH_FLOWS_CFS)
    if reach.kind == "ditch":
        flows_cfs *= submergence(headwaters_ft - base_ft(reach), tailwaters_ft - base_ft(reach))
    else:
        drowned_cfs = reach.count * drowned_barrel_cfs(
            culvert.barrel,
            drop_ft=headwaters_ft - tailwaters_ft,
            depth_ft=np.maximum(headwaters_ft - culvert.invert_ft, tailwaters_ft - base_ft(reach)),
            length_ft=reach.length_ft,
            manning_n=reach.manning_n,
            ke=culvert.inlet.ke,
        )
        head_ft = headwaters_ft - spill_ft
        length_ft = _SPILL_LENGTH_FT if reach.road_elev_ft is None else reach.road_length_ft
        spilled_cfs = weir_cfs(head_ft, length_ft, RIM_WEIR_COEFFICIENT)
        spilled_cfs *= submergence(head_ft, tailwaters_ft - spill_ft)
        flows_cfs = np.minimum(flows_cfs, drowned_cfs) + spilled_cfs
    # Its other flow takes up room, and is not passed on.
    flows_cfs = np.maximum(flows_cfs - reach.other_flow_cfs, 0)
    return Pool(
        stages_ft=stages_ft.tolist(),
        storage_cuft=(MANHOLE_SQFT * (stages_ft - stages_ft[0])).tolist(),
        seepage_cfs=[0.0] * stages_ft.size,
        flows_cfs=flows_cfs.reshape(-1, _COLUMNS).tolist(),
        base_ft=base_ft(reach),
        start_ft=network.resting_ft(reach.name),
    )


def pools_of(network: Network, names: tuple[str, ...]) -> dict[str, Pool]:
    """Tabulate some nodes, of which each but the last drains to another."""
    nodes = [network.nodes[name] for name in names]
    highest_ft = max(node.top_ft for node in nodes if isinstance(node, Pond))
    return {
        node.name: _pond_pool(network, node, is_last=node is nodes[-1])
        if isinstance(node, Pond)
        else _reach_pool(network, node, highest_ft, is_last=node is nodes[-1])
        for node in nodes
    }


def route_together(
    network: Network, pools: dict[str, Pool], inflows_cfs: Mapping[str, Series], step_h: float
) -> dict[str, PondFlow]:
    """Route the water that comes from elsewhere to some pools, by SciPy's stiff solver."""
    from scipy.integrate import odeint

    names, tables, step_s = list(pools), list(pools.values()), step_h * S_PER_H
    below = [names.index(str(network.nodes[name].to)) for name in names[:-1]]
    steps = len(next(iter(inflows_cfs.values())))
    given_cfs = np.array([inflows_cfs.get(name, np.zeros(steps)) for name in names]).T

    def state(volumes_cuft: list[float]) -> tuple[list[float], list[float], list[float]]:
        stages = [pool.stage_ft(cuft) for pool, cuft in zip(tables, volumes_cuft, strict=True)]
        tailwaters = [*(stages[index] for index in below), FREE_OUTFALL_FT]
        outflows = list(map(Pool.discharge_cfs, tables, stages, tailwaters))
        return stages, outflows, list(map(Pool.soaking_cfs, tables, stages))

    def gain_cfs(volumes_cuft: Series, time_s: float) -> list[float]:
        row, share = divmod(min(time_s / step_s, steps - 1.000001), 1)
        before, after = given_cfs[int(row) : int(row) + 2].tolist()
        _, outflows, seepages = state(volumes_cuft.tolist())
        gains = [
            one + share * (other - one) - outflow - seepage
            for one, other, outflow, seepage in zip(before, after, outflows, seepages, strict=True)
        ]
        for index, outflow in zip(below, outflows, strict=False):
            gains[index] += outflow
        return gains

    starts_cuft = [float(np.interp(p.start_ft, p.stages_ft, p.storage_cuft)) for p in tables]
    tolerances_cuft = [
        _STAGE_TOLERANCE_FT * float(np.median(np.diff(p.storage_cuft) / np.diff(p.stages_ft)))
        for p in tables
    ]
    volumes_cuft, report = odeint(  # type: ignore[call-overload]  # Its stub has one tolerance.
        gain_cfs,
        starts_cuft,
        np.arange(steps) * step_s,
        rtol=1e-7,
        atol=tolerances_cuft,
        hmax=_LONGEST_STEP_S,
        mxstep=_MOST_STEPS,
        full_output=True,
    )
    # Where the solver gives up it only warns, and the rest of its array is not even zeros.
    if report["message"] != _SOLVED:
        raise InputError(
            f"The water that backs up between {joined(names)} could not be routed. Check "
            "their levels and sizes, or give the upper one a tailwater_elev_ft."
        )
    stages, outflows, seepages = np.transpose(
        [state(row) for row in volumes_cuft.tolist()], (1, 2, 0)
    )
    inflows = given_cfs.T.copy()
    for index, outflow in zip(below, outflows, strict=False):
        inflows[index] += outflow
    return {
        name: PondFlow(inflows[i], outflows[i], seepages[i], stages[i])
        for i, name in enumerate(names)
    }
