"""One storm through small networks: what is conserved, where it goes, and what stands on what."""

import numpy as np
import pytest

from siteanalysis.hydrology.hydrograph import volume_acft
from siteanalysis.stormwater.routing import StormRouter
from tests.stormwater.by_hand import ditch_cfs, drowned_pipe_cfs, full_cfs
from tests.stormwater.networks import (
    area,
    ditch,
    field,
    network,
    orifice,
    pipe,
    pond,
    record,
    runoff_in,
    storms,
)


def router(*things):
    return StormRouter(network(*things), storms().rainfall)


def post(*things):
    return router(*things).route("post", 6)


def test_a_slow_area_is_run_until_all_of_its_water_has_left():
    slow = area(tc_min=600)
    flow_cfs, step_h = post(slow).outlets["Out"], network(slow).step_h
    assert volume_acft(flow_cfs, step_h) == pytest.approx(2 * runoff_in(6, 85) / 12, rel=1e-4)
    # With a node, a day is added for it to drain.
    longer_cfs = post(area(to="Ditch", tc_min=600), ditch()).outlets["Out"]
    assert (longer_cfs.size - flow_cfs.size) * step_h == pytest.approx(24, abs=step_h)


def test_with_no_detention_only_the_ponds_that_were_there_hold_water():
    one = router(field("Old"), area(to="New"), pond("New"), pond("Old"), area("Lot", "Old"))
    assert one.route("post", 6).ponds.keys() == {"New", "Old"}
    assert one.route("post", 6, detained=False).ponds.keys() == {"Old"}
    assert one.route("post", 6, without=frozenset(["Lot"])).subcatchments.keys() == {"Yard"}


def test_other_flow_takes_room_from_the_sites_water():
    small = pipe(inches=12, other_flow_cfs=1, overflow_to="West")
    flows = post(area(to="Pipe"), small)
    assert flows.outlets["Out"].max() == pytest.approx(full_cfs(1) - 1, rel=1e-3)
    rest_cfs = np.maximum(flows.subcatchments["Yard"] - flows.outlets["Out"].max(), 0)
    assert flows.outlets["West"] == pytest.approx(rest_cfs)
    full = post(area(to="Pipe"), small.model_copy(update={"other_flow_cfs": 9}))
    assert full.outlets["Out"].max() == 0
    # Both together may be over the capacity, where the site's water alone is not.
    nearly = post(area(to="Pipe"), pipe(other_flow_cfs=full_cfs(2) - 2, overflow_to="West"))
    assert nearly.outlets["Out"].max() == pytest.approx(2, abs=0.01)


def test_a_drowned_pipe_overflows_sooner():
    keys = {"invert_ft": 100, "rim_ft": 104, "tailwater_elev_ft": 103.9, "overflow_to": "West"}
    flows = post(area(to="Pipe"), pipe(length_ft=20, **keys))
    assert flows.outlets["Out"].max() == pytest.approx(drowned_pipe_cfs(0.1), rel=0.004)
    assert flows.tailwaters_ft == {"Pipe": 103.9}


def test_a_ditch_with_no_levels_stands_at_its_normal_depth_over_a_pipes_end():
    flows = post(area(to="Pipe"), pipe(to="Ditch", invert_ft=100), ditch())
    depth_ft = flows.tailwaters_ft["Pipe"] - 99
    assert ditch_cfs(depth_ft) == pytest.approx(flows.reaches["Ditch"].max(), rel=2e-3)


@pytest.mark.parametrize(
    "nodes",
    [
        [pipe(to="Ditch"), ditch()],
        [pipe(to="Main", invert_ft=100), pipe("Main")],
        [pipe(invert_ft=100, tailwater_elev_ft=900)],
        [pipe(to="Ditch", invert_ft=100), ditch(invert_ft=900)],
    ],
)
def test_a_pipe_with_nothing_on_its_datum_below_it_has_a_free_outfall(nodes):
    assert post(area(to="Pipe"), *nodes).tailwaters_ft == {}


def test_a_pond_above_all_the_water_below_it_is_routed_alone():
    flows = post(area(to="Pond"), pond(to="Ditch"), ditch(invert_ft=99.5))
    assert (flows.drowned, flows.peaks["Ditch"].level_ft < 100) == (set(), True)


def test_a_pond_that_cannot_drain_fills_to_its_inlet_s_rim_and_the_rest_overflows():
    """31,000 cu ft come, and the pond holds 8,000 between its orifice and the rim."""
    inflow = pipe(to="Pond", invert_ft=101, rim_ft=104, overflow_to="Out")
    small = pond(sqft=2000, outlet=[orifice(inches=1)])
    runoff = record(field(), area(to="Pipe"), inflow, small)
    assert runoff.ponds[0].storms[-1].peak_stage_ft == pytest.approx(104, abs=0.06)
    storm = runoff.reaches[0].storms[-1]
    assert storm.overtopping_cfs > storm.discharge_cfs / 2
