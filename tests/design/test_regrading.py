"""`design`, where the paving has to be raised on a pad."""

import re
import tomllib

import numpy as np
import pytest
import shapely
from shapely.affinity import translate

import siteanalysis
from tests.builders import ORIGIN, ditch, line, plane, rectangle, valley
from tests.design.lot import BUILDING, LOT, PAVING, Lot, said
from tests.seeded_layouts import write_layout
from tests.surface_check import Surface, all_faults, shortfalls, unmet


def fill_ft(lot, ground):
    """The written surface less the ground, on each cell, and the cells of the paving."""
    surface = Surface(lot.out)
    rows, cols = np.indices(surface.z.shape) + 0.5
    x, y = surface.transform @ (cols, rows)
    paved = surface.mask(translate(PAVING, *ORIGIN))
    return surface.z - ground(x - ORIGIN[0], y - ORIGIN[1]), paved


def test_level_ground_is_raised_until_it_drains(tmp_path):
    ground = plane(0.1)
    lot = Lot(tmp_path, ground)
    result = lot.passes()
    assert lot.layer("pads").contains(PAVING)
    assert [pond.kind for pond in result.runoff.ponds] == ["wet"]
    # Inlets share their pipes, and none of those overflows.
    inflows = [reach for reach in result.runoff.reaches if reach.name.startswith("Inflow")]
    assert any(reach.to.startswith("Inflow") for reach in inflows)
    assert not any(storm.overtopping_cfs for reach in inflows for storm in reach.storms)
    assert "So it is raised where it has to be, to fall 1% or more" in said(result)
    fill, paved = fill_ft(lot, ground)
    assert 1 < fill[paved].min() < fill[paved].max() < 10
    surface = Surface(lot.out)
    slopes = np.hypot(*np.gradient(surface.z, surface.cell_ft))
    assert np.median(slopes[paved]) == pytest.approx(0.01, abs=0.001)
    cuyd = np.abs(fill).sum() * surface.cell_ft**2 / 27
    assert result.measurements.cut_fill_cuyd == pytest.approx(cuyd, rel=0.03)


def test_a_draw_is_piped_under_the_pad(tmp_path):
    lot = Lot(tmp_path)
    lot.dem(valley(2, 2), half_ft=900, cell=10)
    result = lot.passes()
    [culvert] = [reach for reach in result.runoff.reaches if reach.kind == "culvert"]
    way = translate(Surface(lot.out).shape("pipes", culvert.name), -ORIGIN[0], -ORIGIN[1])
    assert way.crosses(line((-120, 80), (120, 80)))
    assert not way.intersects(BUILDING)
    assert [storm.overtopping_cfs for storm in culvert.storms] == [0] * len(culvert.storms)
    # The valley above the pad is 1,800 by 700 ft, and the part within its V drains to it.
    upper = [area for area in result.runoff.subareas if area.to == culvert.name]
    assert sum(area.acres for area in upper) > 10


def test_a_draw_with_little_fall_goes_under_in_a_siphon(tmp_path):
    def ground(x, y):
        """A draw between ridges 0.8 ft high, which falls 0.3% to the south."""
        return 900 + 0.003 * y + np.minimum(0.01 * abs(x), 1.6 - 0.01 * abs(x)).clip(-0.2)

    lot = Lot(tmp_path)
    lot.dem(ground, half_ft=900, cell=10)
    result = lot.passes()
    assert "Is an inverted siphon acceptable as Culvert 1?" in said(result)
    reaches = tomllib.loads((lot.out / "site.toml").read_text("utf-8"))["reach"]
    [siphon] = [reach for reach in reaches if reach["kind"] == "culvert"]
    [routed] = [reach for reach in result.runoff.reaches if reach.kind == "culvert"]
    start, end = np.array(Surface(lot.out).shape("pipes", routed.name).coords)[[0, -1]] - ORIGIN
    assert start[1] > end[1]
    assert siphon["tailwater_elev_ft"] > ground(*end)
    # It runs full, so HDS-5's H = (1 + ke + 29 n^2 L / R^1.33) V^2 / 2g holds.
    span_ft = (siphon.get("diameter_in") or siphon["span_in"]) / 12
    rise_ft = (siphon.get("diameter_in") or siphon["rise_in"]) / 12
    assert siphon["outlet_invert_ft"] + rise_ft <= ground(*end) + 0.02
    sqft = span_ft * rise_ft * (np.pi / 4 if "diameter_in" in siphon else 1)
    radius_ft = span_ft * rise_ft / (2 * span_ft + 2 * rise_ft)
    storm = routed.storms[-1]
    fps = (storm.discharge_cfs - storm.overtopping_cfs) / siphon.get("count", 1) / sqft
    losses = 1 + (0.2 if "diameter_in" in siphon else 0.4)
    losses += 29 * 0.013**2 * siphon["length_ft"] / radius_ft ** (4 / 3)
    headwater_ft = siphon["tailwater_elev_ft"] + losses * fps**2 / 64.4
    assert storm.headwater_elev_ft == pytest.approx(headwater_ft, abs=0.02)
    assert headwater_ft <= siphon["road_elev_ft"] + 0.01


def test_water_that_a_pad_dams_is_asked_about(tmp_path):
    def ground(x, y):
        """Level, with a ditch 1.5 ft deep that starts 25 ft past the north lot line."""
        return plane(0.1)(x, y) - ditch(x + 70, 30, 1.5) * (y < 225)

    lot = Lot(tmp_path, ground)
    words = said(lot.passes())
    [(depth_ft, sqft)] = re.findall(
        r"up to ([\d.]+) ft deeper than before, over ([\d,]+) sq", words
    )
    assert float(depth_ft) == pytest.approx(1.4, abs=0.25)
    # From the edge of the pad to the ditch's head.
    assert int(sqft.replace(",", "")) == pytest.approx(28 * (225 - 182), rel=0.25)
    assert "are off the site" in words


def test_two_pieces_of_paving_on_level_ground_both_drain(tmp_path):
    lot, pieces = Lot(tmp_path, plane(0.02)), [rectangle(200, 110, 0, y) for y in (-90, 90)]
    paving = shapely.union_all(pieces)
    lot.footprint(paving.buffer(10, join_style="mitre"))
    lot.proposal["impervious"] = lot.shapes("paving", paving)
    lot.brief |= {"buildings": lot.shapes("roofs", rectangle(60, 30, 0, 110)), "practice": "buried"}
    lot.passes()
    assert lot.layer("pads").contains(paving.centroid | paving)


def test_with_no_limits_drawn_the_pad_takes_in_the_working_room(tmp_path):
    lot, paving = Lot(tmp_path, plane(0.02), "D"), rectangle(120, 100, 0, 80)
    lot.proposal |= {"disturbance": None, "impervious": lot.shapes("paving", paving)}
    lot.brief |= {"buildings": lot.shapes("roofs", rectangle(30, 20, 0, 115)), "practice": "buried"}
    assert "No limits of disturbance were given" in said(lot.passes())
    assert lot.layer("pads").contains(paving.buffer(14.5, join_style="mitre").buffer(-2))


def test_a_pad_leaves_room_for_its_outfall_where_the_whole_lot_is_disturbed(tmp_path):
    lot = Lot(tmp_path, plane(0.1))
    lot.footprint(LOT)
    lot.passes()
    end = shapely.get_point(Surface(lot.out).shape("pipes", "Outfall 1"), -1)
    assert (LOT - lot.layer("pads")).contains(translate(end, -ORIGIN[0], -ORIGIN[1]))


def test_sand_with_no_fall_soaks_in_every_storm(tmp_path):
    lot = Lot(tmp_path, plane(0.02), "A")
    lot.brief["practice"] = "buried"
    result = lot.passes()
    [bed] = result.runoff.ponds
    assert [storm.outflow_cfs for storm in bed.storms] == [0] * len(bed.storms)
    assert "with no outfall" in said(result)
    assert "The soil is restored" in said(result)
    assert "Can the disturbed ground be deep tilled?" in said(result)


def test_a_pad_that_would_be_too_high_is_refused_with_its_height(tmp_path):
    lot = Lot(tmp_path, plane(0.02))
    (tmp_path / "own.toml").write_text("highest_fill_ft = 1\n", encoding="utf-8")
    lot.brief["defaults"] = "own.toml"
    reasons = " ".join(shortfalls(lot.design()))
    assert "ft of fill, and 1 ft is the most that is tried" in reasons


def test_a_surface_that_repeats_the_ground_outside_the_limits_moves_no_divide(tmp_path):
    lot, rough = Lot(tmp_path, plane(0.5)), np.random.default_rng(0)

    def acres():
        areas = lot.run().runoff.subareas
        return sorted(round(area.acres, 2) for area in areas if area.condition == "post")

    def resurveyed(x, y):
        is_far = ~shapely.contains_xy(PAVING.buffer(40), x, y)
        return plane(0.5)(x, y) + is_far * rough.uniform(-0.15, 0.15, np.shape(x))

    before = acres()
    lot.proposal["grading"] = lot.dem(resurveyed, "finished.tif", cell=6, half_ft=300)
    assert acres() == before


def test_a_ramp_is_no_wider_than_its_drive(tmp_path):
    lot, drive = Lot(tmp_path, plane(0.02)), rectangle(24, 30, 0, 185)
    lot.footprint((PAVING | drive).buffer(12, join_style="mitre") & LOT)
    lot.proposal["impervious"] = lot.shapes("paving", PAVING | drive)
    lot.brief["buildings"] = lot.shapes("roofs", rectangle(60, 40, 70, 100))
    lot.passes()
    west, south, east, north = lot.layer("ramps").bounds
    assert (north, east - west < 24 + 2 * 12 + 1) == (pytest.approx(200, abs=1), True)
    ends = np.array([[0, north - 2], [0, south + 2]]) + ORIGIN
    foot_ft, top_ft = Surface(lot.out).heights_ft(ends)
    assert 0.05 < (top_ft - foot_ft) / (north - south - 4) < 0.125
    assert lot.layer("tracking_pad").bounds == pytest.approx((-12, 150, 12, 200), abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "is_short"), [(1194, True), (1154, False)])
def test_an_outfall_that_leaves_by_the_forebay_is_asked_about(shared, tmp_path, seed, is_short):
    layout = write_layout(seed, shared / "data", tmp_path)
    result = siteanalysis.design_site(layout.path, tmp_path / "out")
    surface = Surface(tmp_path / "out")
    start = shapely.get_point(surface.shape("pipes", "Outfall 1"), 0)
    assert surface.shape("forebays", "Forebay of Wet Pond 1").contains(start) == is_short
    assert ("Can Wet Pond 1 have a baffle" in said(result)) == is_short


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(355, id="a terrace is turned"),
        pytest.param(398, id="a draw misses its culvert"),
        pytest.param(448, id="a lawn's peak"),
        pytest.param(337, id="a crib in a draw"),
        pytest.param(552, id="a ramp misses the basin"),
        pytest.param(891, id="a swale beside a pond that is cut"),
        pytest.param(810, id="a draw with no fall"),
        pytest.param(912, id="two spill points are nearly tied"),
        pytest.param(916, id="a swale on a steep bank"),
        pytest.param(925, id="an edge needs its curb"),
        pytest.param(1034, id="the gap to a pond crosses itself"),
    ],
)
def test_layouts_on_real_ground_that_need_a_remedy(shared, tmp_path, seed):
    layout = write_layout(seed, shared / "data", tmp_path)
    result = siteanalysis.design_site(layout.path, tmp_path / "out")
    assert (unmet(result), shortfalls(result)) == ([], [])
    assert all_faults(tmp_path / "out", tmp_path / "impervious.gpkg") == []
