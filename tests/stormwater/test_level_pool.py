"""Storage indication against the linear reservoir, S = K O, whose answers have a closed form."""

import math
import sys

import numpy as np
import pytest

from siteanalysis.schema.structures import Pond
from siteanalysis.stormwater.level_pool import PondFlow, StorageIndication, drawdown_h, route_pond
from siteanalysis.stormwater.pond_table import PondTable, pond_table
from siteanalysis.terrain import compiled

DEPTHS_FT = np.linspace(0, 10, 11)
STEP_H = 0.1
# With K of an hour, the trapezoidal rule leaves (2 K - dt) / (2 K + dt) of a gap after each step.
LEFT = 1.9 / 2.1


def tank(outflow_cfs=DEPTHS_FT, seepage_cfs=0 * DEPTHS_FT, start_ft=100):
    """Return 3,600 sq ft with upright walls, which by default lets out 1 cfs for each foot."""
    return PondTable(
        stages_ft=100 + DEPTHS_FT,
        area_sqft=np.full(11, 3600),
        storage_cuft=3600 * DEPTHS_FT,
        buried_cuft=0 * DEPTHS_FT,
        outflow_cfs=outflow_cfs,
        seepage_cfs=seepage_cfs,
        start_ft=start_ft,
        top_ft=110,
        pool_sqft=0,
    )


def by_each_loop(function):
    """Return a result of the compiled loop, once the plain one has given the same."""
    result = function()
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(sys.modules, compiled.__name__)
        assert function().tolist() == result.tolist()
    return result


@pytest.mark.parametrize(("start_ft", "inflow_cfs"), [(100, 8), (109.5, 0), (102.5, 6), (101, 1)])
def test_a_steady_inflow_is_approached_geometrically(start_ft, inflow_cfs):
    table = tank(0.75 * DEPTHS_FT, 0.25 * DEPTHS_FT, start_ft)
    inflows_cfs = np.full(40, float(inflow_cfs))
    depths_ft = inflow_cfs + (start_ft - 100 - inflow_cfs) * LEFT ** np.arange(40)
    stages_ft = by_each_loop(lambda: route_pond(table, inflows_cfs, STEP_H).stage_ft)
    assert stages_ft == pytest.approx(100 + depths_ft, abs=1e-9)
    flow = route_pond(table, inflows_cfs, STEP_H)
    assert flow.outflow_cfs == pytest.approx(0.75 * depths_ft)
    assert flow.seepage_cfs == pytest.approx(0.25 * depths_ft)
    assert flow.inflow_cfs is inflows_cfs


@pytest.mark.parametrize("inflows_cfs", [[0, 30, 60, 30, *[0] * 40], [0, 250, *[0] * 3, 40, 0, 0]])
def test_each_step_keeps_continuity_on_a_curved_rating(inflows_cfs):
    inflow_cfs, outflow_cfs = np.array(inflows_cfs, float), 0.2 * DEPTHS_FT**2
    curves = StorageIndication(3600 * DEPTHS_FT, outflow_cfs, 0, STEP_H)
    by_step_cfs = by_each_loop(lambda: curves.by_step_cfs(inflow_cfs, 0.0))
    # 2 S / dt is 20 cfs for each foot. Past the top, the curves go on as they end.
    indication_cfs = np.append(20 * DEPTHS_FT + outflow_cfs, 220 + 100 * 23.8)
    depths_ft = np.interp(by_step_cfs, indication_cfs, np.append(DEPTHS_FT, 110))
    net_cfs = inflow_cfs - (by_step_cfs - 20 * depths_ft)
    assert 3600 * np.diff(depths_ft) == pytest.approx(180 * (net_cfs[1:] + net_cfs[:-1]))


@pytest.mark.parametrize("inflows_cfs", [[0, 30, 60, 30, 9, 0, 0, 0], [9, 0, 0, 10, 0, 0, 0, 0]])
def test_a_search_may_stop_at_the_peak_that_follows_the_inflows(inflows_cfs):
    inflow_cfs = np.array(inflows_cfs, float)
    curves = StorageIndication(3600 * DEPTHS_FT, DEPTHS_FT, 0, STEP_H)
    whole_cfs = curves.by_step_cfs(inflow_cfs, 0.0)
    short_cfs = by_each_loop(lambda: curves.by_step_cfs(inflow_cfs, 0.0, to_peak=True))
    assert short_cfs.tolist() == whole_cfs[: whole_cfs.argmax() + 1].tolist()


def test_no_step_lets_out_more_than_stands_above_the_outlet():
    # 2 S / dt is 20 cfs for each foot, and the outlet is 2 ft up.
    outflow_cfs = np.array([0, 0, 0, 500, 500, 50, 50, 50, 50, 50, 50])
    curves = StorageIndication(3600 * DEPTHS_FT, outflow_cfs, 30, STEP_H)
    assert curves.outflow_cfs[:6] == pytest.approx([0, 0, 0, 20, 40, 50])
    assert curves.seepage_cfs[:6] == pytest.approx([0, 20, 30, 30, 30, 30])
    for at_floor_cfs in (0, 500):
        outflow_cfs = np.append(at_floor_cfs, np.full(10, 500))
        curves = StorageIndication(3600 * DEPTHS_FT, outflow_cfs, 0, STEP_H)
        assert curves.outflow_cfs[:3] == pytest.approx([0, 20, 40])
    trickle = StorageIndication(3600 * DEPTHS_FT, np.array([0, 0.5, *[500] * 9]), 0, STEP_H)
    assert trickle.outflow_cfs[:3] == pytest.approx([0, 0.5, 40])


@pytest.mark.parametrize(
    ("table", "stages_ft", "hours"),
    [
        (tank(), [100, 103, 101, 100.1, 100], 0.2),
        (tank(), [100, 103, 101, 100.1], 0.2),
        (tank(), [100, 100.05, 100], 0),
        # The rest of the fall takes K ln(h / 0.1).
        (tank(), [100, 103, 102, 101], 0.2 + math.log(10)),
        (tank(DEPTHS_FT / 4, DEPTHS_FT / 4), [100, 101], 2 * math.log(10)),
        (tank(0 * DEPTHS_FT, np.full(11, 0.5), 102), [102, 105], 2.9 / 0.5),
        (tank(np.maximum(DEPTHS_FT - 1, 0)), [100, 103, 102], None),
    ],
)
def test_the_time_to_drain_within_a_tenth_of_a_foot(table, stages_ft, hours):
    flow = PondFlow(None, None, None, np.array(stages_ft, float))
    assert drawdown_h(table, flow, STEP_H) == (hours and pytest.approx(hours, rel=2e-4))


@pytest.mark.parametrize("sqft", [900, 1000, 1100])
def test_a_vault_that_fills_lets_out_no_more_than_it_gets(sqft):
    vault = {"kind": "vault", "invert_ft": 100, "area_sqft": sqft, "depth_ft": 4}
    weir = {"kind": "weir", "invert_ft": 104, "length_ft": 8}
    orifice = {"kind": "orifice", "invert_ft": 100, "diameter_in": 3}
    table = pond_table(Pond(name="V", storage=[vault], outlet=[orifice, weir]))
    flow = route_pond(table, np.full(60, 10.0), 0.01)
    assert flow.outflow_cfs.max() == pytest.approx(10)
