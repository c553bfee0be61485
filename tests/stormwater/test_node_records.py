"""A record holds its simulation's figures, each to the decimals that result.json has for it."""

from dataclasses import replace

import numpy as np
import pytest

from siteanalysis.schema.runoff_result import CoverShare, TravelTime
from siteanalysis.schema.structures import Pond
from siteanalysis.stormwater.flows import flows_of
from siteanalysis.stormwater.level_pool import PondFlow
from siteanalysis.stormwater.node_records import pond_record, reach_record
from siteanalysis.stormwater.reaches import ReachFlow
from siteanalysis.stormwater.records import empty_record
from siteanalysis.stormwater.routing import Hydrographs
from tests.stormwater.networks import (
    area,
    ditch,
    field,
    invented,
    orifice,
    pipe,
    pond,
    routed,
    run_on,
    runoff_in,
    storms,
    unsized,
)

THIRD = 1 / 3


def passage(outflow_cfs=THIRD, seepage_cfs=0.0, peak_ft=102 + THIRD, start_ft=100):
    pulse = np.array([0, 1, 0])
    stages_ft = np.array([start_ft, peak_ft, start_ft])
    return PondFlow(pulse * 10 / 3, pulse * outflow_cfs, pulse * seepage_cfs, stages_ft)


def recorded(node, flow, *below, before=None, **more):
    pre = Hydrographs(ponds={"Pond": before} if before else {})
    return pond_record(
        node, invented([node, *below], Hydrographs(ponds={"Pond": flow}, **more), pre)
    )


def test_a_wet_ponds_figures():
    spillways = [
        {"kind": "spillway", "invert_ft": ft, "length_ft": 9, "breadth_ft": 9} for ft in (105, 104)
    ]
    node = pond(sqft=10_000.4, outlet=[orifice(), *spillways], removal_pct=50)
    own = recorded(node, passage(seepage_cfs=100), before=passage(THIRD / 9))
    assert dict(own.storms[0]) == {
        "years": 100,
        "inflow_cfs": 3.333,
        "outflow_cfs": 0.333,
        "peak_stage_ft": 102.333,
        # 23,334 cu ft are held, and 100 cfs soak away for 36 seconds.
        "peak_storage_acft": 0.5357,
        "infiltrated_acft": 0.0826,
        "freeboard_ft": 3.667,
        "drawdown_h": 0,
    }
    assert (own.name, own.to, own.spillway_ft, own.removal_pct) == ("Pond", "Out", 104, 50)
    assert (own.pool_sqft, own.one_year_outflow_cfs, own.one_year_soaked_pct) == (10_000, 0.333, 0)
    # By Stokes' law a micron falls at 2.938e-6 fps, and the pool retains 1.2 q / A = 4e-5 fps.
    assert (own.settles_microns, own.settles_microns_before) == (3.69, 1.23)
    assert recorded(node, passage(-1)).settles_microns == 0


@pytest.mark.parametrize(
    ("outflow_cfs", "seepage_cfs", "pct", "microns"),
    [
        (10 / 9, 1, 66.67, None),
        (0, 1, 100, 0),
        (9, 1, 0, None),
        (-1, 1, 100, None),
        (1, 0, 0, None),
    ],
)
def test_what_does_not_flow_out_of_a_basin_that_soaks_has_soaked(
    outflow_cfs, seepage_cfs, pct, microns
):
    own = recorded(
        pond(floor_ft=100, infiltration_in_per_h=0.05), passage(outflow_cfs, seepage_cfs)
    )
    assert (own.kind, own.one_year_soaked_pct) == ("infiltration", pct)
    assert (own.settles_microns, own.spillway_ft) == (microns, None)


def test_buried_storage_counts_from_the_starting_level():
    stone = [{"kind": "stone", "invert_ft": 95, "area_sqft": 1000, "depth_ft": 9}]
    node = Pond(name="Pond", to="Out", storage=stone, outlet=[orifice()])
    # 40% of 1,000 sq ft, for 2.333 ft.
    assert recorded(node, passage()).buried_acft == 0.0214
    assert recorded(node, passage(peak_ft=99, start_ft=99)).buried_acft == 0


def test_a_pond_that_is_still_full_drains_by_its_seepage():
    node = pond(floor_ft=100, outlet=[], infiltration_in_per_h=0.7)
    flow = replace(passage(), stage_ft=np.array([100, 101, 101.1]))
    assert recorded(node, flow).storms[0].drawdown_h == round(12 / 0.7, 1)


@pytest.mark.parametrize(
    ("keys", "below_ft", "drowned", "feels"),
    [
        ({}, 100, set(), False),
        ({}, 100.1, set(), True),
        ({}, 100, {"Pond"}, True),
        ({"tailwater_elev_ft": 100}, 100, set(), False),
        ({"tailwater_elev_ft": 100.1}, 100, set(), True),
    ],
)
def test_a_pond_feels_water_that_stands_over_its_outlet(keys, below_ft, drowned, feels):
    below = pond("Low", outlet=[orifice(below_ft)])
    own = recorded(pond(to="Low", **keys), passage(), below, drowned=drowned)
    assert own.feels_tailwater == feels


def through(reach, *below, peak_cfs=10 / 3, overflow_cfs=0, **more):
    peak = ReachFlow(
        depth_ft=2 / 3, velocity_fps=7 / 3, level_ft=100 + THIRD, overflow_cfs=overflow_cfs
    )
    flow_cfs = np.array([0, peak_cfs, 0])
    flows = Hydrographs(reaches={reach.name: flow_cfs}, peaks={reach.name: peak}, **more)
    return reach_record(reach, invented([reach, *below], flows))


def test_a_ditchs_figures():
    reach = ditch(invert_ft=100, other_flow_cfs=1, lining="bluegrass", overflow_to="West")
    over = {"overflows": {"Ditch": np.array([0, 10 / 9, 0])}, "overflow_cfs": 10 / 9}
    own = through(reach, tailwaters_ft={"Ditch": 99 + THIRD}, **over)
    assert dict(own.storms[0]) == {
        "years": 100,
        "discharge_cfs": 4.33,
        "depth_ft": 0.67,
        "velocity_fps": 2.33,
        "shear_psf": 0.42,
        "overtopping_cfs": 1.11,
        "headwater_elev_ft": 100.33,
        "tailwater_elev_ft": 99.33,
    }
    assert (own.one_year_overflow_pct, own.overflow_to, own.permissible_fps) == (33.33, "West", 5)
    # Bank-full, it has 20 sq ft and a wetted perimeter of 16.65 ft.
    assert (own.capacity_cfs, own.needs_diameter_in, own.apron) == (83.96, None, None)
    dry = through(reach, peak_cfs=0, overflows={"Ditch": np.zeros(3)})
    assert dry.one_year_overflow_pct == 0


def test_a_pipe_needs_the_size_that_carries_its_other_flow_too():
    # Full at 1%, 12 in carry 3.56 cfs, 15 in carry 6.46 and 18 in carry 10.5.
    assert through(pipe()).needs_diameter_in == 12
    assert through(pipe(other_flow_cfs=1)).needs_diameter_in == 15
    assert through(pipe(count=2), peak_cfs=14).needs_diameter_in == 18
    assert through(pipe()).capacity_cfs == pytest.approx(22.62, abs=0.011)
    half_full = through(unsized(), peak_cfs=3.563 / 2)
    assert (half_full.capacity_cfs, half_full.storms[0].depth_ft) == (3.56, 0.5)
    assert (half_full.is_sized, half_full.apron.length_ft) == (False, 4)
    level = pipe(slope_pct=None, invert_ft=100, outlet_invert_ft=100)
    assert (
        through(level).needs_diameter_in is through(pipe(kind="culvert")).needs_diameter_in is None
    )


def test_an_apron_is_for_the_flow_in_the_barrel_against_its_tailwater():
    # HEC-14's example: 85 cfs from 60 in, against 1.6 ft, need the 6-inch class.
    culvert = pipe(kind="culvert", inches=60, invert_ft=100.1, slope_pct=0.1)
    over = {"peak_cfs": 185, "overflow_cfs": 100}
    own = through(culvert, ditch("Out"), **over, tailwaters_ft={"Pipe": 101.6})
    assert dict(own.apron) == {
        "d50_in": 6,
        "length_ft": 20,
        "end_width_ft": 28.33,
        "depth_ft": 1.65,
    }
    drowned = through(culvert, **over, tailwaters_ft={"Pipe": 107})
    assert (drowned.apron.d50_in, drowned.capacity_cfs < own.capacity_cfs) == (5, True)
    assert through(culvert, pipe("Out")).apron is None


def test_a_subareas_and_an_outlets_figures():
    path = TravelTime(
        kind="pipe", length_ft=9, slope_pct=1, manning_n=None, hydraulic_radius_ft=None, minutes=7
    )
    paving = {"connected_acres": THIRD, "impervious_acres": 2 / 3, "connected_travel": (path,)}
    things = field(acres=1, cn=70 + THIRD), area(acres=THIRD, cn=80 + THIRD, **paving), *run_on()
    simulation, runoff = routed(*things, depths_in={2: 2.9})
    (pre, post, *_), (outlet,), run = runoff.subareas, runoff.outlets, simulation.runs[2]
    assert (post.acres, post.impervious_acres, post.cn) == (0.666667, 0.666667, 89.166667)
    assert (post.developed_acres, post.connected_acres) == (0.333333, 0.333333)
    assert (post.connected_travel, pre.connected_tc_min) == ([path], None)
    assert (outlet.pre_cn, outlet.post_cn) == (70.33, 89.17)
    assert post.developed_one_year_acft == round(runoff_in(2.5, 80 + THIRD) / 36, 6)
    assert pre.storms[0].runoff_in == round(runoff_in(2.9, 70 + THIRD), 3)
    (storm,) = outlet.storms
    assert storm.pre_acft == round(runoff_in(2.9, 70 + THIRD) / 12, 5)
    assert storm.pre_cfs == pre.storms[0].peak_cfs == round(run.own.pre.outlets["Out"].max(), 3)
    assert storm.whole_post_cfs == round(run.whole.post.outlets["Out"].max(), 3)
    assert storm.storage_estimate_acft == round(storm.storage_estimate_acft, 3)
    cover = CoverShare(cover="woods", soil_group="B", acres=1, cn=55)
    assert area(covers=(cover,)).share(THIRD).covers[0].acres == 0.33333


def test_tr55s_example_4_1_and_its_factor_for_ponds():
    def peak_cfs(pct):
        watershed = area(acres=250, cn=75, tc_min=1.53 * 60, pond_swamp_pct=pct)
        (own,) = routed(watershed, depths_in={25: 6}, graphical=True)[1].subareas
        return own.storms[0].graphical_cfs

    assert peak_cfs(0) == pytest.approx(345, abs=1) == round(peak_cfs(0), 2)
    assert peak_cfs(1) == pytest.approx(0.87 * peak_cfs(0), abs=0.01)


def test_storms_that_were_not_run_are_still_named():
    record = empty_record(storms().other_interpolation())
    assert (record.distribution, record.interpolation) == ("type_ii", "smooth")


def test_the_exported_flows_know_which_nodes_feel_the_next():
    above = pipe(to="Ditch", invert_ft=100)
    things = area(to="Pipe"), above, ditch(invert_ft=99), *run_on(to="Ditch"), area("Lot", "West")
    simulation, runoff = routed(*things, depths_in={2: 2.9})
    flows = flows_of(simulation, runoff)
    assert (flows.feel_below, flows.drowned, flows.ratings) == ({"Pipe"}, set(), {})
    assert (flows.step_h, set(flows.storms[2].outlets)) == (
        simulation.network.step_h,
        {"Out", "West"},
    )
    assert flows.subarea_to == {"Yard": "Pipe", "Hill": "Ditch", "Lot": "West"}
    # SWMM's code for a concrete pipe with a square edge in a headwall.
    assert flows.entrances["Pipe"].swmm_code == 1
