"""Pools that feel the water below: their tables against the equations, and their routing."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import ODEintWarning

from siteanalysis import InputError
from siteanalysis.stormwater.backwater import Pool, base_ft, pools_of, route_together
from tests.stormwater.by_hand import ditch_cfs, drowned_pipe_cfs, inlet_cfs
from tests.stormwater.networks import area, ditch, network, orifice, pipe, pond

FREE_FT = -1e6
ROOTS = np.linspace(0, 1, 33)


def linear_pool(base_ft=0, start_ft=0, seepage_cfs=0):
    """Return 3,600 sq ft that let out 1 cfs a foot, times the root of the share that is drop."""
    return Pool(
        stages_ft=[0, 2, 10],
        storage_cuft=[0, 7200, 36_000],
        seepage_cfs=[seepage_cfs, 2 * seepage_cfs, 0],
        flows_cfs=[list(stage_ft * ROOTS) for stage_ft in (0, 2, 10)],
        base_ft=base_ft,
        start_ft=start_ft,
    )


def test_a_pool_reads_between_its_rows_and_columns():
    pool = linear_pool(base_ft=1, seepage_cfs=3)
    stages_ft = [pool.stage_ft(cuft) for cuft in (-5, 1800, 18_000, 72_000)]
    assert stages_ft == pytest.approx([0, 0.5, 5, 20])
    soaking_cfs = [pool.soaking_cfs(stage_ft) for stage_ft in (0, 0.005, 1, 5)]
    assert soaking_cfs == pytest.approx([0, 1.5, 3, 6])
    for head_ft, tail_ft in ((1.5, 0), (6, 1), (6, 1.01), (6, 3), (1.5, 1.2), (4, 3.99)):
        by_hand_cfs = head_ft * min((head_ft - tail_ft) / (head_ft - 1), 1) ** 0.5
        assert pool.discharge_cfs(head_ft, tail_ft) == pytest.approx(by_hand_cfs)
        assert pool.discharge_cfs(tail_ft, head_ft) == pytest.approx(-by_hand_cfs)
    # Within a thousandth of a foot of level, the flow is linear in the drop.
    assert pool.discharge_cfs(5, 4.9995) == pytest.approx(5 * (0.001 / 4) ** 0.5 / 2)
    assert pool.discharge_cfs(5, 5) == 0


def test_the_level_at_which_tailwater_is_first_felt():
    nodes = pond(), ditch(invert_ft=100), pipe(invert_ft=100)
    assert [base_ft(node) for node in nodes] == [100, 100, 99]


def pools(*nodes):
    return pools_of(network(area(to=nodes[0].name), *nodes), tuple(node.name for node in nodes))


def test_a_ponds_orifice_runs_on_the_drop_to_its_tailwater():
    below = pond("B", top_ft=104, tailwater_elev_ft=101)
    upper, last = pools(pond("A", "B", top_ft=104, infiltration_in_per_h=0.036), below).values()
    for pool, tail_ft, drop_ft in ((upper, 102, 1), (upper, 100.5, 2.5), (last, FREE_FT, 2)):
        by_hand_cfs = 0.6 * math.pi / 36 * (64.348 * drop_ft) ** 0.5
        assert pool.discharge_cfs(103, tail_ft) == pytest.approx(by_hand_cfs, rel=0.002)
    free_cfs = 0.6 * math.pi / 36 * (64.348 * (3 - 1 / 6)) ** 0.5
    assert upper.discharge_cfs(103, 90) == pytest.approx(free_cfs, rel=0.002)
    assert (upper.start_ft, upper.stage_ft(25_000)) == pytest.approx((101, 98.5))
    assert upper.soaking_cfs(101) == pytest.approx(10_000 * 0.003 / 3600)


def above(reach):
    return pools(pond(to=reach.name, top_ft=104.5, outlet=[orifice(101)]), reach)[reach.name]


def test_a_ditch_runs_at_normal_depth_less_its_other_flow_and_drowns_as_a_weir():
    pool = above(ditch(invert_ft=100, other_flow_cfs=2))
    assert pool.discharge_cfs(101, FREE_FT) == pytest.approx(ditch_cfs(1) - 2, rel=0.003)
    drowned_cfs = ditch_cfs(1) * (1 - 0.5**1.5) ** 0.385  # Villemonte
    assert pool.discharge_cfs(101, 100.5) == pytest.approx(drowned_cfs - 2, rel=0.003)
    assert ditch_cfs(pool.start_ft - 100) == pytest.approx(2, rel=0.002)
    assert pool.discharge_cfs(100.1, FREE_FT) == pool.soaking_cfs(101) == 0
    # It holds only a manhole, 4 ft across.
    assert pool.stage_ft(4 * math.pi) == pytest.approx(101, abs=1e-3)


@pytest.mark.parametrize(
    ("keys", "spill_ft", "weir_ft"),
    [
        ({"rim_ft": 105}, 105, 20),
        ({"kind": "culvert", "road_elev_ft": 105, "road_length_ft": 40}, 105, 40),
        ({}, 104.5, 20),
    ],
)
def test_a_barrel_has_its_inlet_its_drop_and_a_weir_over_it(keys, spill_ft, weir_ft):
    pool = above(pipe(invert_ft=100, length_ft=20, count=2, **keys))
    assert pool.discharge_cfs(104, FREE_FT) == pytest.approx(2 * inlet_cfs(4), rel=0.004)
    assert pool.discharge_cfs(104, 103) == pytest.approx(2 * drowned_pipe_cfs(1), rel=0.004)
    head_ft, over_cfs = spill_ft + 0.64, 2.6 * weir_ft * 0.64**1.5
    free_cfs = 2 * inlet_cfs(head_ft - 100) + over_cfs
    assert pool.discharge_cfs(head_ft, FREE_FT) == pytest.approx(free_cfs, rel=0.002)
    both_cfs = 2 * drowned_pipe_cfs(0.32) + over_cfs * (1 - 0.5**1.5) ** 0.385
    assert pool.discharge_cfs(head_ft, head_ft - 0.32) == pytest.approx(both_cfs, rel=0.002)


def test_the_last_reach_runs_against_its_stated_tailwater():
    pool = above(pipe(invert_ft=100, length_ft=20, count=2, tailwater_elev_ft=103))
    assert pool.discharge_cfs(104, FREE_FT) == pytest.approx(2 * drowned_pipe_cfs(1), rel=0.004)


def perched(pool):
    """Return the pool 50 ft higher, where nothing stands against it."""
    stages_ft = [50 + stage_ft for stage_ft in pool.stages_ft]
    return replace(pool, stages_ft=stages_ft, base_ft=50, start_ft=50 + pool.start_ft)


def test_two_linear_reservoirs_in_series():
    hours = np.arange(13) * 0.25
    joined = network(area(to="A"), pond("A", "B"), pond("B"))
    both = {"A": perched(linear_pool(start_ft=4)), "B": linear_pool()}
    flows = route_together(joined, both, {"B": 2 * hours}, 0.25)
    # A empties as 4 e^-t. B gets that and a ramp, so it stands at 4 t e^-t + 2 (t - 1 + e^-t).
    upper_ft = 4 * np.exp(-hours)
    lower_ft = hours * upper_ft + 2 * (hours - 1 + np.exp(-hours))
    for name, inflow_cfs, stage_ft in (("A", 0, upper_ft), ("B", upper_ft + 2 * hours, lower_ft)):
        assert flows[name].inflow_cfs == pytest.approx(inflow_cfs, abs=1e-3)
        assert flows[name].stage_ft - both[name].base_ft == pytest.approx(stage_ft, abs=1e-3)
        assert flows[name].outflow_cfs == pytest.approx(stage_ft, abs=1e-3)


def test_seepage_is_lost_on_the_way():
    joined = network(area(to="A"), pond("A", "B"), pond("B"))
    both = {"A": perched(linear_pool(seepage_cfs=0.5)), "B": linear_pool()}
    flows = route_together(joined, both, {"A": np.full(16, 2.0)}, 1)
    last = [(f.inflow_cfs[-1], f.seepage_cfs[-1], f.outflow_cfs[-1]) for f in flows.values()]
    assert np.array(last) == pytest.approx(np.array([(2, 0.5, 1.5), (1.5, 0, 1.5)]), abs=1e-3)


def test_pools_that_the_solver_gives_up_on_are_refused(monkeypatch):
    monkeypatch.setattr("siteanalysis.stormwater.backwater._MOST_STEPS", 500)
    # This rating jumps from full flow one way to full flow the other as the two levels cross.
    both = {"A": linear_pool(base_ft=99, start_ft=4), "B": linear_pool()}
    joined = network(area(to="A"), pond("A", "B"), pond("B"))
    words = (
        r"^The water that backs up between A and B could not be routed\. .* tailwater_elev_ft\.$"
    )
    with pytest.warns(ODEintWarning), pytest.raises(InputError, match=words):
        route_together(joined, both, {"B": np.arange(13) / 2}, 0.25)
