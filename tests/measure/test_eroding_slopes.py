"""Slopes and sediment practices on ground of known shape. LS is from Handbook 537's table 3."""

import numpy as np
import pytest
import shapely
from shapely.affinity import rotate

from siteanalysis.core.grid import Grid
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.site.eroding_slopes import PlacedPractice, eroding_ground
from tests.builders import line, plane, rectangle, valley


def measure(height, disturbed, *practices, cell=4.0, half_ft=320, turned_deg=0):
    count, angle = int(2 * half_ft / cell), np.radians(turned_deg)
    axes = cell * np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
    grid = Grid(np.empty((count, count)), -axes.sum(axis=0) * (count / 2 + 0.3), axes)
    heights = height(*grid.centers(np.arange(count**2)).T).reshape(count, count)
    flow = Router().route(grid.holding(heights.astype("float32")))
    return eroding_ground(disturbed, flow, [*practices], 10)


@pytest.mark.parametrize("cell", [2, 5, 10, 30])
@pytest.mark.parametrize("bearing", [0, 22.5, 45, 110, 257])
def test_a_plane_has_its_ls_at_any_bearing_and_cell_size(bearing, cell):
    lot = rotate(rectangle(60, 100), -bearing)
    [slope] = measure(plane(6, bearing), lot, cell=cell, half_ft=200).slopes.classes
    assert slope == pytest.approx((1, 6, 100, 0, 0.673), rel=0.02)


def test_a_dem_that_is_turned_from_north():
    [slope] = measure(plane(6), rectangle(20, 100), turned_deg=30).slopes.classes
    assert slope.ls == pytest.approx(0.673, rel=0.02)


@pytest.mark.parametrize("cell", [2, 5, 10])
def test_a_dems_noise_does_not_cut_a_slope_short(cell):
    def rough(x, y):
        return plane(2)(x, y) + np.random.default_rng(0).normal(0, 0.1, x.size)

    slopes = measure(rough, rectangle(200, 200), cell=cell).slopes
    assert slopes.ls.mean() == pytest.approx(0.248, rel=0.1)


def test_no_slope_is_longer_than_400_ft():
    [slope] = measure(plane(8), rectangle(100, 600)).slopes.classes
    assert (slope.length_ft, slope.ls) == pytest.approx((400, 1.98), rel=0.01)


def test_slopes_start_at_a_crest_and_end_in_a_valley():
    ground = measure(lambda x, y: 900 - 0.06 * np.abs(np.abs(x) - 100), rectangle(400, 50), cell=2)
    assert ground.slopes.ls.mean() == pytest.approx(0.673, rel=0.04)


def test_a_slope_starts_again_where_it_flattens():
    ground = measure(lambda x, y: 900 + np.maximum(0.02 * y, 0.2 * y), rectangle(100, 200), cell=2)
    lot, *_, bank = ground.slopes.classes
    assert (lot.length_ft, lot.ls) == pytest.approx((100, 0.201), rel=0.06)
    assert (bank.length_ft, bank.ls) == pytest.approx((100, 4.08), rel=0.08)


def test_a_slope_runs_on_where_it_steepens():
    def convex(x, y):
        return 900 + np.interp(y, [-400, -200 / 3, 200 / 3, 400], [-50, 0, 40 / 3, 30])

    assert measure(convex, rectangle(100, 400)).slopes.ls.mean() == pytest.approx(3.52, rel=0.02)


def test_a_lot_adds_no_length_to_a_bank_that_it_drains_alongside():
    def pad(x, y):
        return 900 + 0.005 * y - 0.2 * np.clip(x, 0, None)

    bank = measure(pad, rectangle(200, 400), cell=2).slopes.classes[-1]
    # Smoothing moves the crest back a few feet. With the lot's 200 ft it would be over 8.
    assert bank.ls == pytest.approx(4.08, rel=0.2)


def test_a_slope_ends_where_flow_concentrates():
    slopes = measure(valley(6, 6), rectangle(2, 300, x=0.8), cell=4).slopes
    assert slopes.foot_ft.max() < 5


def test_ground_with_no_heights_is_not_measured():
    assert measure(plane(6), rectangle(100, 100, x=320)) is None


def test_each_row_of_fence_takes_only_the_ground_below_the_last():
    rows = [PlacedPractice([line((-60, y), (60, y))], takes_sheet_flow=True) for y in (10, -50)]
    ground = measure(plane(6), rectangle(100, 100), *rows, cell=2)
    for [inflow], feet in zip(ground.inflows, (40, 60), strict=True):
        assert 100 * inflow.cells.size / ground.slopes.run_ft.size == pytest.approx(feet, abs=2)
        assert inflow.distance_ft.max() == pytest.approx(feet, abs=2)
        assert (np.median(inflow.slope_pct), inflow.is_concentrated.any()) == (6, False)


def test_a_valley_brings_concentrated_flow_and_its_run_on():
    fence = PlacedPractice([line((-10, -100), (10, -100))], takes_sheet_flow=True)
    trap = PlacedPractice([shapely.Point(0, -120).buffer(20)], takes_sheet_flow=False)
    [at_fence], [at_trap] = measure(valley(9, 1), rectangle(100, 100), fence, trap).inflows
    assert at_fence.is_concentrated.all()
    # All of the grid that is north of the trap's lower edge.
    assert at_trap.drained_acres == pytest.approx(640 * 460 / 43_560, rel=0.03)
