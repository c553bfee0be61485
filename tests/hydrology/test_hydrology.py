"""Expected values are published: TR-55 (1986), NEH 630, and HydroCAD reports."""

import csv

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from siteanalysis.hydraulics.outlet_devices import orifice_cfs, rating_cfs, weir_cfs
from siteanalysis.hydrology import graphical, settling
from siteanalysis.hydrology.covers import covers
from siteanalysis.hydrology.hydrograph import (
    storm_hydrograph,
    time_to_peak_h,
    unit_hydrograph_cfs,
    volume_acft,
)
from siteanalysis.hydrology.rainfall import Rainfall
from siteanalysis.hydrology.runoff import composite_cn, runoff_in, weighted_cn
from siteanalysis.hydrology.travel_time import manning_fps, shallow_flow_min, sheet_flow_min
from siteanalysis.schema.structures import Device


@pytest.mark.parametrize(
    ("rain_in", "cn", "expected"), [(6, 75, 3.28), (3, 98, 2.77), (2.9, 30, 0), (4, 100, 4)]
)
def test_runoff_depth(rain_in, cn, expected):
    assert runoff_in(rain_in, cn) == pytest.approx(expected, abs=0.005)


def test_example_2_1():
    assert weighted_cn([75, 175], [61, 74]) == pytest.approx(70.1)


def test_example_3_1():
    assert sheet_flow_min(100, 0.01, 0.24, 3.6) / 60 == pytest.approx(0.30, abs=0.005)
    assert shallow_flow_min(1400, 0.01, paved=False) / 60 == pytest.approx(0.24, abs=0.005)


def test_neh_example_16_1():
    assert time_to_peak_h(2.3 * 60) == pytest.approx(1.53, abs=0.005)
    assert 4.6 * 640 * unit_hydrograph_cfs(2.3 * 60, 0.01).max() == pytest.approx(1455, rel=0.005)


@pytest.mark.parametrize("distribution", ["type_ii", "type_ia", "mse3", "mse4"])
@pytest.mark.parametrize("smooth", [False, True])
def test_a_hydrograph_holds_the_runoff(distribution, smooth):
    flow = storm_hydrograph([(12, 75)], 17, 6.0, Rainfall.nrcs(distribution, smooth=smooth), 0.01)
    assert volume_acft(flow, 0.01) == pytest.approx(3.28, abs=0.005)


def test_short_cover_names_mean_good_condition():
    assert list(covers()["row_crops"].curve_numbers.values()) == [67, 78, 85, 89]
    assert list(covers()["woods"].curve_numbers.values()) == [30, 55, 70, 77]
    assert covers()["gravel"].curve_numbers["A"] == 98


def test_every_row_of_tables_2_1_and_2_2(shared):
    with (shared / "reference/tr55_table_2_2_curve_numbers.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 66
    for row in rows:
        name = "/".join(filter(None, [row["cover"], row["treatment"], row["condition"]]))
        assert covers()[name].curve_numbers == {group: int(row[group]) for group in "ABCD"}
    with (shared / "reference/tr55_table_2_1_runoff.csv").open() as stream:
        header, *depths = csv.reader(stream)
    cns = [int(name[-2:]) for name in header[1:]]
    misses = [
        (float(rain_in), cn)
        for rain_in, *printed in depths
        for cn, depth in zip(cns, printed, strict=True)
        if abs(runoff_in(float(rain_in), cn) - float(depth)) > 0.00501
    ]
    assert misses == [(7.0, 50)]  # The book prints 1.68 for 1.667.


def test_unconnected_paving_as_in_chapter_2():
    assert [round(composite_cn(61, 20, share)) for share in (0, 0.75)] == [68, 66]
    assert composite_cn(61, 30, 1) == composite_cn(61, 30)


def test_example_4_1():
    assert graphical.unit_peak_csm_per_in(1.53, 0.11, "type_ii") == pytest.approx(270, abs=5)
    peak_cfs = graphical.graphical_peak_cfs(
        acres=250, cn=75, tc_min=1.53 * 60, rain_in=6.0, distribution="type_ii"
    )
    assert round(peak_cfs) == 345


@pytest.mark.parametrize(
    ("cn", "tc_min", "rain_in", "distribution", "swamp_pct"),
    [
        (51, 30, 2.9, "type_ii", 0),
        (39, 30, 9, "type_ii", 0),
        (75, 5, 6, "type_ii", 0),
        (75, 601, 6, "type_ii", 0),
        (75, 30, 6, "mse4", 0),
        (75, 30, 6, "type_ii", 6),
    ],
)
def test_the_graphical_method_refuses_past_its_limits(cn, tc_min, rain_in, distribution, swamp_pct):
    with pytest.raises(graphical.OutsideLimitsError):
        graphical.graphical_peak_cfs(
            acres=10,
            cn=cn,
            tc_min=tc_min,
            rain_in=rain_in,
            distribution=distribution,
            pond_swamp_pct=swamp_pct,
        )


def weir_length_ft(flow_cfs, head_ft):
    return round(flow_cfs / weir_cfs(np.array(head_ft), 1, 3.2), 1)


def test_examples_6_1_and_6_2():
    ratio = graphical.storage_ratio(180 / 360, "type_ii")
    assert (round(ratio, 2), round(ratio * 21.2, 1), weir_length_ft(180, 5.7)) == (0.28, 5.9, 4.1)
    ratio = graphical.storage_ratio(50 / 91, "type_ii")
    assert (round(ratio, 2), round(ratio * 9.4, 1), weir_length_ft(50, 3.6)) == (0.26, 2.4, 2.3)
    assert weir_length_ft(180 - round(float(weir_cfs(np.array(5.7), 2.3, 3.2))), 2.1) == 8.2


def test_examples_6_3_and_6_4():
    # Example 6-3 reads the figure backward: Vs/Vr of 0.18 lets out 33 of 42 cfs.
    assert round(graphical.storage_ratio(33 / 42, "type_ii"), 2) == 0.18
    # The book reads 0.475 off its figure, which is drawn to 0.005.
    assert graphical.storage_ratio(82 / 468, "type_ii") == pytest.approx(0.475, abs=0.0025)


def test_hec22_orifice_example():
    assert orifice_cfs(np.array([3.3]), 0.49, 0.6)[0] == pytest.approx(1.59, abs=0.005)


def test_a_culvert_limits_what_feeds_it():
    riser = Device(kind="riser", invert_ft=103, diameter_in=48, through="barrel")
    barrel = Device(kind="culvert", name="barrel", invert_ft=100, diameter_in=12)
    dry, weir, choked = rating_cfs([riser, barrel], np.array([102.9, 103.1, 105]))
    assert dry == 0
    assert weir == pytest.approx(3.27 * np.pi * 4 * 0.1**1.5)
    assert choked == pytest.approx(0.6 * np.pi / 4 * (64.35 * 4.5) ** 0.5, rel=0.002)


def test_wdnr_1064_sample_basin():
    # The sample rounds the settling velocity to 7.3e-5 fps.
    assert settling.pool_needed_sqft(0.61, 5) == pytest.approx(10_027, rel=0.007)


def test_example_3_1s_channel():
    assert round(manning_fps(27 / 28.2, 0.005, 0.05), 2) == 2.05


def test_smooth_rain_is_scipys_monotone_cubic_between_uneven_rows():
    hours, fallen = np.array([0, 1, 4, 6, 7, 11, 24.0]), np.array([0, 0.1, 0.2, 0.7, 0.7, 0.9, 1])
    rain = Rainfall("invented", hours, fallen, smooth=True)
    inside_h = np.linspace(1, 11, 101)
    assert rain.fallen_by(inside_h) == pytest.approx(PchipInterpolator(hours, fallen)(inside_h))
    # At each end the rate is the mean of that interval.
    ends = rain.fallen_by(np.array([0, 1e-4, 24 - 1e-4, 24]))
    assert np.diff(ends)[::2] / 1e-4 == pytest.approx([0.1, 0.1 / 13], rel=1e-3)


def test_smooth_type_ii_has_the_fitted_rate_at_its_peak():
    fallen = Rainfall.nrcs("type_ii", smooth=True).fallen_by(np.array([11.9, 11.9 + 1e-6]))
    assert np.diff(fallen) / 1e-6 == pytest.approx([1.6], rel=1e-3)
