"""Ponds, ditches, pipes and culverts on their own, against geometry and the equations by hand."""

import math

import numpy as np
import pytest

from siteanalysis.schema.structures import BuriedStorage, Pond, Reach
from siteanalysis.stormwater import reaches
from siteanalysis.stormwater.buried import bed_sqft
from siteanalysis.stormwater.pond_table import (
    lowest_outlet_ft,
    pond_discharge_cfs,
    pond_table,
    standing_water_sqft,
)
from tests.stormwater.by_hand import ditch_cfs, drowned_pipe_cfs, full_cfs, inlet_cfs
from tests.stormwater.networks import ditch, orifice, pipe, pond, unsized

PIPES = {"kind": "pipe", "invert_ft": 101, "diameter_in": 36, "length_ft": 50, "count": 4}
CHAMBERS = {"kind": "chamber", "invert_ft": 101, "span_in": 48, "rise_in": 30, "length_ft": 80}
STONE = {"kind": "stone", "invert_ft": 100, "area_sqft": 2000, "depth_ft": 5}
PIPES_CUFT, CHAMBERS_CUFT = math.pi * 1.5**2 * 200, math.pi / 4 * 4 * 2.5 * 80


@pytest.mark.parametrize(
    ("storage", "cuft", "sqft"),
    [
        ([PIPES], PIPES_CUFT, 600),
        ([CHAMBERS], CHAMBERS_CUFT, 320),
        ([STONE], 4000, 2000),
        ([STONE | {"void_pct": 30}, STONE], 7000, 4000),
        ([STONE, PIPES], 4000 + 0.6 * PIPES_CUFT, 2000),
        ([STONE, PIPES, CHAMBERS], 4000 + 0.6 * (PIPES_CUFT + CHAMBERS_CUFT), 2000),
    ],
)
def test_buried_storage_holds_its_voids(storage, cuft, sqft):
    table = pond_table(Pond(name="Bed", storage=storage))
    assert table.buried_at(table.top_ft) == pytest.approx(cuft, rel=0.002)
    assert table.storage_at(table.top_ft) == pytest.approx(cuft, rel=0.003)
    assert bed_sqft([BuriedStorage(**each) for each in storage]) == pytest.approx(sqft, rel=1e-3)


def test_a_pipe_is_half_full_at_its_center():
    table = pond_table(Pond(name="Bed", storage=[PIPES]))
    assert table.buried_at(102.5) == pytest.approx(PIPES_CUFT / 2, rel=0.002)
    assert bed_sqft([]) == 0


def test_stone_under_a_surface_soaks_over_the_wider_of_the_two():
    both = pond(floor_ft=105, top_ft=107, sqft=3000, storage=[STONE], infiltration_in_per_h=0.5)
    table = pond_table(both)
    assert table.storage_at(107) == pytest.approx(4000 + 6000, rel=1e-3)
    assert (table.start_ft, table.pool_sqft) == (100, 0)
    seepage_cfs = np.interp([102, 106], table.stages_ft, table.seepage_cfs)
    assert seepage_cfs == pytest.approx(np.array([2000, 3000]) * 0.5 / 12 / 3600)


def test_storage_is_by_average_end_areas_and_upright_above_the_top():
    table = pond_table(pond(stage_area=[(96, 1000), (100, 3000), (106, 9000)]))
    assert table.storage_at(100) == pytest.approx(8000)
    assert table.storage_at(106) == pytest.approx(44_000)
    assert table.storage_at(107) == pytest.approx(53_000)
    assert (table.start_ft, table.top_ft, table.pool_sqft) == (100, 106, 3000)


@pytest.mark.parametrize(
    ("change", "start_ft", "pool_sqft", "standing_sqft"),
    [
        ({}, 100, 10_000, 10_000),
        ({"floor_ft": 97}, 100, 10_000, 10_000),
        ({"floor_ft": 97.1}, 100, 0, 10_000),
        ({"floor_ft": 99.5}, 100, 0, 10_000),
        ({"floor_ft": 99.6}, 100, 0, 0),
        ({"start_ft": 98}, 98, 0, 10_000),
        ({"start_ft": 96}, 96, 0, 0),
        ({"start_ft": 102}, 102, 10_000, 10_000),
        ({"infiltration_in_per_h": 0.04}, 100, 10_000, 10_000),
        ({"infiltration_in_per_h": 0.05}, 96, 0, 0),
        ({"outlet": []}, 106, 10_000, 10_000),
        ({"stage_area": [(96, 10), (99, 100), (100, 9000), (106, 9000)]}, 100, 0, 9000),
    ],
)
def test_what_stands_in_a_pond(change, start_ft, pool_sqft, standing_sqft):
    table = pond_table(pond(**change))
    assert (table.start_ft, table.pool_sqft) == (start_ft, pool_sqft)
    assert standing_water_sqft(pond(**change)) == standing_sqft


def test_tailwater_stands_in_a_pond_and_is_no_deeper_pool():
    table = pond_table(pond(floor_ft=99), tailwater_ft=103)
    assert (table.start_ft, table.pool_sqft) == (103, 0)
    by_hand_cfs = 0.6 * math.pi / 36 * 64.348**0.5
    assert np.interp(104, table.stages_ft, table.outflow_cfs) == pytest.approx(by_hand_cfs, 1e-3)


@pytest.mark.parametrize(("barrel_ft", "level_ft"), [(94, 100), (101, 101)])
def test_a_pond_drains_to_the_higher_of_an_opening_and_its_barrel(barrel_ft, level_ft):
    barrel = {"kind": "culvert", "name": "Barrel", "invert_ft": barrel_ft, "diameter_in": 12}
    assert lowest_outlet_ft(pond(outlet=[orifice(through="Barrel"), barrel])) == level_ft
    assert lowest_outlet_ft(pond(outlet=[orifice(102), barrel])) == max(barrel_ft, 96)


def test_the_top_is_a_weir_as_long_as_a_side():
    stages_ft = np.array([105.0, 108.0])
    free_cfs = 2.6 * 100 * 2**1.5
    assert pond_discharge_cfs(pond(outlet=[]), stages_ft, 90) == pytest.approx([0, free_cfs])
    drowned_cfs = free_cfs * (1 - 0.5**1.5) ** 0.385
    assert pond_discharge_cfs(pond(outlet=[]), stages_ft, 107)[1] == pytest.approx(drowned_cfs)


def test_a_ditch_at_normal_depth():
    assert reaches.capacity_cfs(ditch()) == pytest.approx(ditch_cfs(2), rel=1e-4)
    flow = reaches.reach_flow(ditch(invert_ft=90), ditch_cfs(1))
    assert (flow.depth_ft, flow.level_ft, flow.overflow_cfs) == pytest.approx((1, 91, 0), abs=1e-3)
    assert flow.velocity_fps == pytest.approx(ditch_cfs(1) / 7, rel=1e-3)
    assert reaches.reach_flow(ditch(), ditch_cfs(1)).level_ft == pytest.approx(1, abs=1e-3)
    assert reaches.reach_flow(ditch(invert_ft=90), ditch_cfs(1), 93).level_ft == 93
    over_cfs = reaches.reach_flow(ditch(), ditch_cfs(2) + 5).overflow_cfs
    assert over_cfs == pytest.approx(5, abs=0.02)
    assert reaches.reach_flow(ditch(), 0).velocity_fps == 0


def test_shear_in_a_ditch_and_what_its_lining_stands():
    assert reaches.shear_psf(ditch(), 1) == pytest.approx(0.624)
    bend = 2.38 - 0.206 * 5 + 0.0073 * 25
    assert reaches.shear_psf(ditch(bend_radius_ft=50), 1) == pytest.approx(0.624 * bend, rel=1e-3)
    assert reaches.shear_psf(ditch(bend_radius_ft=50), 0) == 0
    assert reaches.shear_psf(pipe(), 1) is None
    stone = {"lining": "riprap", "d50_in": 6}
    assert reaches.permissible_psf(ditch(**stone)) == pytest.approx(2.4, abs=0.03)
    assert reaches.permissible_psf(ditch(**stone, permissible_psf=3)) == 3
    assert reaches.permissible_psf(ditch()) is None


@pytest.mark.parametrize(
    ("slope_pct", "resistant", "fps"), [(1, False, 5), (1, True, 7), (7, False, 4), (7, True, 6)]
)
def test_bluegrass_by_scs_tp_61(slope_pct, resistant, fps):
    lined = ditch(lining="bluegrass", slope_pct=slope_pct, erosion_resistant=resistant)
    assert reaches.permissible_fps(lined) == fps
    assert reaches.permissible_fps(lined.model_copy(update={"permissible_fps": 9})) == 9


def test_two_pipes_half_full():
    assert reaches.capacity_cfs(pipe(count=2)) == pytest.approx(2 * full_cfs(2), rel=1e-3)
    flow = reaches.reach_flow(pipe(count=2), full_cfs(2))
    assert flow.depth_ft == pytest.approx(1, abs=2e-3)
    assert flow.velocity_fps == pytest.approx(full_cfs(2) / math.pi, rel=2e-3)
    assert reaches.carried_cfs(pipe(), 100) == pytest.approx(full_cfs(2), rel=1e-3)
    assert reaches.carried_cfs(unsized(), 100) == 100


def test_a_box_is_as_wide_as_its_span():
    shape = {"kind": "pipe", "length_ft": 100, "slope_pct": 1, "manning_n": 0.013}
    box = Reach(name="Box", span_in=48, rise_in=24, **shape)
    by_hand_cfs = 1.486 / 0.013 * 8 * (8 / 12) ** (2 / 3) * 0.1
    assert reaches.capacity_cfs(box) == pytest.approx(by_hand_cfs, rel=1e-3)


def test_a_pipe_carries_what_its_rim_drives_through():
    short = pipe(invert_ft=100, rim_ft=105, length_ft=20, count=2)
    flow = reaches.reach_flow(short, 100)
    assert 100 - flow.overflow_cfs == pytest.approx(2 * inlet_cfs(5), rel=2e-3)
    assert flow.level_ft == pytest.approx(105, abs=0.01)
    drowned = reaches.reach_flow(short, 100, 104)
    assert 100 - drowned.overflow_cfs == pytest.approx(2 * drowned_pipe_cfs(1), rel=3e-3)


def test_a_culvert_shares_its_flow_with_the_road():
    shape = {"kind": "culvert", "invert_ft": 100, "length_ft": 20, "count": 2}
    assert reaches.capacity_cfs(pipe(**shape)) == pytest.approx(2 * inlet_cfs(3), rel=2e-3)
    assert reaches.carried_cfs(pipe(**shape), 500) == 500
    road = pipe(**shape, road_elev_ft=104, road_length_ft=30)
    assert reaches.capacity_cfs(road) == pytest.approx(2 * inlet_cfs(4), rel=2e-3)
    for is_paved, cr in ((True, 3.03), (False, 2.74)):
        over_cfs = cr * 30 * 0.7**1.5
        crossing = road.model_copy(update={"road_paved": is_paved})
        flow = reaches.reach_flow(crossing, 2 * inlet_cfs(4.7) + over_cfs)
        assert (flow.level_ft, flow.overflow_cfs) == pytest.approx((104.7, over_cfs), abs=0.1)
    drowned = reaches.reach_flow(road, 20, 103)
    assert (drowned.depth_ft, drowned.velocity_fps) == pytest.approx((2, 10 / math.pi), rel=1e-3)
    assert reaches.capacity_cfs(road, 103.9) < 20


def test_hec14s_apron_below_each_barrel():
    mild = pipe(inches=60, count=2, invert_ft=100.1, slope_pct=0.1)
    assert reaches.apron_of(mild, 170, 101.6) == pytest.approx((6, 20, 28.3, 1.65), abs=0.04)
    # At 5% it runs 1.29 ft deep, so D is 3.15 ft and D50 is 12 in, which is in the 14-inch class.
    steep = pipe(inches=60, count=2, invert_ft=105, slope_pct=5)
    assert reaches.apron_of(steep, 170, 101.6).d50_in == 14


def test_a_reach_delays_by_its_length_over_its_velocity():
    flow_cfs = np.zeros(400)
    flow_cfs[10] = ditch_cfs(1) - 2
    long = ditch(length_ft=30 * 36 * ditch_cfs(1) / 7, other_flow_cfs=2)
    late_cfs = reaches.lagged(flow_cfs, long, 0.01)
    assert (late_cfs.size, late_cfs.argmax(), late_cfs.sum()) == (400, 40, flow_cfs.sum())
    assert reaches.lagged(flow_cfs, long, 0.001).argmax() == 110


@pytest.mark.parametrize(("outlet_ft", "pool_sqft"), [(103, 2000), (102.9, 0), (104.5, 2000)])
def test_a_vault_holds_all_of_its_box_and_a_deep_pool_in_it_settles(outlet_ft, pool_sqft):
    vault = {"kind": "vault", "invert_ft": 100, "area_sqft": 2000, "depth_ft": 5}
    outlet = [{"kind": "orifice", "invert_ft": outlet_ft, "diameter_in": 2}]
    table = pond_table(Pond(name="Vault", storage=[vault], outlet=outlet))
    assert table.buried_at(105) == pytest.approx(2000 * 5, rel=0.002)
    assert (table.start_ft, table.pool_sqft) == (outlet_ft, pool_sqft)


def test_buried_storage_keeps_its_shape_at_any_depth():
    # A quarter of the way up, a circle holds 19.55% of its area. Half an ellipse holds 60.9% by
    # the middle of its rise.
    for storage, stage_ft, cuft in (
        (PIPES, 101.75, 0.1955 * PIPES_CUFT),
        (CHAMBERS, 102.25, 0.609 * CHAMBERS_CUFT),
    ):
        table = pond_table(Pond(name="Bed", storage=[storage]))
        assert table.buried_at(stage_ft) == pytest.approx(cuft, rel=1e-3)
        assert table.buried_at(110) == table.buried_at(table.top_ft + 0.02)


def test_a_thin_bed_in_a_deep_pond_holds_just_its_voids():
    thin = [STONE | {"depth_ft": 0.5}, STONE | {"invert_ft": 120, "depth_ft": 0.25}]
    table = pond_table(pond(floor_ft=90, top_ft=190, storage=thin))
    held_cuft = [table.buried_at(stage_ft) for stage_ft in (99.9, 110, 190)]
    assert held_cuft == pytest.approx([0, 400, 600], abs=0.2)


def test_a_vault_that_is_wider_than_its_stone_leaves_no_pores():
    vault = STONE | {"kind": "vault", "area_sqft": 3000}
    table = pond_table(Pond(name="Bed", storage=[vault, STONE]))
    assert table.buried_at(105) == pytest.approx(15_000, rel=1e-4)
    halves = pond_table(Pond(name="Bed", storage=[STONE, STONE, vault]))
    assert halves.buried_at(105) == pytest.approx(15_000 + 0.4 * 5000, rel=1e-4)


def test_a_surface_over_stone_begins_at_its_own_floor():
    table = pond_table(pond(floor_ft=105, top_ft=145, sqft=3000, storage=[STONE]))
    assert table.storage_at(104.99) == pytest.approx(800 * 4.99, abs=0.2)
    assert np.interp(106, table.stages_ft, table.area_sqft) == 3000


def test_the_rim_is_that_of_the_top_row():
    tapered = pond(outlet=[], stage_area=[(96, 100), (100, 400), (106, 900)])
    assert pond_discharge_cfs(tapered, np.array([107.0]), 90) == pytest.approx([2.6 * 30])


def test_a_rating_is_tabulated_finely_to_the_top():
    table = pond_table(pond(outlet=[{"kind": "weir", "invert_ft": 100, "length_ft": 1}]))
    heads_ft = np.linspace(0.5, 6, 50)
    flows_cfs = np.interp(100 + heads_ft, table.stages_ft, table.outflow_cfs)
    assert flows_cfs == pytest.approx(3.2 * heads_ft**1.5, rel=3e-4)


def test_a_barrel_with_no_levels_falls_from_a_datum_of_0():
    culvert = reaches.culvert_of(pipe(slope_pct=2))
    assert (culvert.invert_ft, culvert.outlet_invert_ft) == (0, -2)
    assert reaches.reach_flow(pipe(), full_cfs(2) / 2).level_ft == pytest.approx(1, abs=2e-3)


def test_a_level_pipe_is_rated_as_a_culvert():
    level = pipe(slope_pct=None, invert_ft=100, outlet_invert_ft=100, length_ft=20)
    by_hand_cfs = pytest.approx(drowned_pipe_cfs(0.5), rel=3e-3)
    assert reaches.capacity_cfs(level, 102.5) == by_hand_cfs
    assert reaches.carried_cfs(level, 99, 102.5) == by_hand_cfs


def test_a_culverts_velocity_is_at_its_outlet_and_a_pipes_at_normal_depth():
    keys = {"invert_ft": 100, "length_ft": 20}
    sewer, culvert = (pipe(kind=kind, **keys) for kind in ("pipe", "culvert"))
    depths_ft = [reaches.reach_flow(r, full_cfs(2) / 2, 103).depth_ft for r in (sewer, culvert)]
    assert depths_ft == pytest.approx([1, 2], abs=2e-3)
    assert reaches.reach_flow(culvert, 0, 103).velocity_fps == 0


def test_a_dry_reach_delays_nothing():
    assert reaches.lagged(np.zeros(10), ditch(), 0.01).tolist() == [0] * 10
