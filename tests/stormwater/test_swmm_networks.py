"""Networks with tailwater, against EPA SWMM's dynamic wave, which rates each outlet itself."""

import numpy as np
import pytest

from siteanalysis.hydrology.rainfall import Rainfall
from siteanalysis.render.exports.swmm import swmm_input
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.flows import flows_of
from siteanalysis.stormwater.network import Network, Subcatchment
from siteanalysis.stormwater.records import runoff_record
from siteanalysis.stormwater.simulation import simulate
from siteanalysis.stormwater.storms import DesignStorms

STORMS = DesignStorms(
    depths_in={100: 6.0}, one_year_in=2.5, two_year_in=2.9, rainfall=Rainfall.nrcs("type_ii")
)


def orifice(invert_ft, inches):
    return {"kind": "orifice", "invert_ft": invert_ft, "diameter_in": inches}


def weir(invert_ft, feet):
    return {"kind": "weir", "invert_ft": invert_ft, "length_ft": feet}


def barrel(invert_ft, inches, feet):
    sizes = {"diameter_in": inches, "length_ft": feet, "outlet_invert_ft": invert_ft - 0.3}
    return {"kind": "culvert", "invert_ft": invert_ft} | sizes


def pond(name, to, floor_ft, sqft, *outlet, **more):
    rows = [(floor_ft, sqft), (floor_ft + 10, 2.2 * sqft)]
    return Pond(name=name, to=to, stage_area=rows, outlet=list(outlet), **more)


def pipe(name, to, inches, invert_ft, kind="pipe", **more):
    sizes = {"length_ft": 80, "manning_n": 0.013, "outlet_invert_ft": invert_ft - 0.4}
    return Reach(
        name=name, to=to, kind=kind, diameter_in=inches, invert_ft=invert_ft, **sizes, **more
    )


LOWER = pond("B", "Out", 100, 9000, orifice(100, 6), weir(103.5, 2))
STONE = [{"kind": "stone", "invert_ft": 100.5, "area_sqft": 20_000, "depth_ft": 8}]
NETWORKS = {
    "level orifices": [pond("A", "B", 100, 6000, orifice(100, 12)), LOWER],
    "one pool": [pond("A", "B", 100.3, 3000, barrel(100.3, 36, 40)), LOWER],
    "a small barrel": [pond("A", "B", 100.5, 8000, barrel(100.5, 12, 80)), LOWER],
    "a drowned weir": [pond("A", "B", 100, 5000, orifice(100, 4), weir(102, 6)), LOWER],
    "free of it": [pond("A", "B", 106, 8000, orifice(106, 8), weir(109, 3)), LOWER],
    "three in a row": [
        pond("A", "C", 101, 5000, orifice(101, 15)),
        pond("C", "B", 100.5, 4000, orifice(100.5, 10), weir(104, 3)),
        LOWER,
    ],
    "two into one": [
        pond("A", "B", 101, 6000, orifice(101, 10)),
        pond("C", "B", 100.5, 3000, orifice(100.5, 8)),
        LOWER,
    ],
    "through a pipe": [
        pond("A", "P", 101, 7000, orifice(101, 12)),
        pipe("P", "B", 15, 100.6),
        LOWER,
    ],
    "a small outfall": [
        pond("A", "P", 101, 7000, orifice(101, 15)),
        pipe("P", "Out", 10, 100.6, tailwater_elev_ft=101.1),
    ],
    "buried": [Pond(name="A", to="B", storage=STONE, outlet=[orifice(100.5, 12)]), LOWER],
}


def against_swmm(nodes, folder, areas=None):
    """Return our peak at the outlet over SWMM's, and each pond's stage less SWMM's."""
    from pyswmm import Nodes, Simulation

    areas = areas or [
        Subcatchment(f"To {node.name}", "post", parts=((acres, 88),), tc_min=12, to=node.name)
        for node, acres in zip(nodes, (5, 1.5, 1), strict=False)
        if isinstance(node, Pond) or node is nodes[0]
    ]
    simulation = simulate(Network(areas, {node.name: node for node in nodes}), STORMS)
    runoff = runoff_record(simulation)
    (folder / "a.inp").write_bytes(swmm_input("Invented", flows_of(simulation, runoff)))
    with Simulation(str(folder / "a.inp")) as theirs:
        theirs.step_advance(3600)
        for _ in theirs:
            pass
        swmm = Nodes(theirs)
        peak_cfs = swmm["Out_outfall"].outfall_statistics["peak_flowrate"]
        stages_ft = [
            each.storms[0].peak_stage_ft
            - swmm[each.name].invert_elevation
            - swmm[each.name].statistics["max_depth"]
            for each in runoff.ponds
        ]
        assert abs(theirs.flow_routing_error) < 1
    return runoff.outlets[0].storms[0].post_detained_cfs / peak_cfs - 1, stages_ft


@pytest.mark.parametrize("name", NETWORKS)
def test_ponds_in_series_against_swmm(tmp_path, name):
    share, stages_ft = against_swmm(NETWORKS[name], tmp_path)
    print(f"SWMM, {name}: peak {share:+.2%}, stages {np.round(stages_ft, 3)} ft")
    assert abs(share) <= 0.02
    assert np.abs(stages_ft).max() <= 0.05


def test_a_long_ditch_flattens_a_peak_that_is_only_delayed_here(tmp_path):
    shape = {"bottom_width_ft": 4, "side_slope": 4, "depth_ft": 3, "manning_n": 0.04}
    ditch = Reach(name="D", to="Out", kind="ditch", length_ft=600, slope_pct=0.5, **shape)
    share, _ = against_swmm([ditch], tmp_path)
    print(f"SWMM, 600 ft of ditch: peak {share:+.1%}")
    assert 0 < share < 0.2


def test_a_pipe_that_ends_on_a_dry_floor_fills_its_bed(tmp_path):
    stone = [{"kind": "stone", "invert_ft": 100, "area_sqft": 20_000, "depth_ft": 8}]
    # SWMM stores water in the pipe, so this has to as well.
    soaking = {"storage": stone, "infiltration_in_per_h": 3.6, "fills_pipes": True}
    bed = Pond(name="B", to="Out", outlet=[weir(102, 4)], **soaking)
    inflow = pipe("P", "B", 36, 100.4, rim_ft=107, overflow_to="Out")
    areas = [Subcatchment("To P", "post", parts=((5, 88),), tc_min=12, to="P")]
    share, stages_ft = against_swmm([inflow, bed], tmp_path, areas)
    assert abs(share) <= 0.02
    assert np.abs(stages_ft).max() <= 0.05


def test_what_overtops_a_road_gets_to_the_outlet(tmp_path):
    share, _ = against_swmm([pipe("P", "Out", 18, 100, "culvert", road_elev_ft=103)], tmp_path)
    assert abs(share) <= 0.02
