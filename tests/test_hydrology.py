"""Expected values are published: TR-55 (1986), NEH 630, and HydroCAD reports."""

import pytest

from siteanalysis.hydrology.covers import covers
from siteanalysis.hydrology.hydrograph import storm_hydrograph, time_to_peak_h, unit_hydrograph_cfs
from siteanalysis.hydrology.runoff import runoff_in, weighted_cn
from siteanalysis.hydrology.travel_time import shallow_flow_min, sheet_flow_min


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
    assert unit_hydrograph_cfs(4.6 * 640, 2.3 * 60, 0.01).max() == pytest.approx(1455, rel=0.005)


@pytest.mark.parametrize("distribution", ["type_ii", "type_ia", "mse3", "mse4"])
def test_a_hydrograph_holds_the_runoff(distribution):
    flow = storm_hydrograph(12, 75, 17, 6.0, distribution)
    assert flow.volume_acft == pytest.approx(3.28, abs=0.005)


def test_short_cover_names_mean_good_condition():
    assert list(covers()["row_crops"].curve_numbers.values()) == [67, 78, 85, 89]
    assert list(covers()["woods"].curve_numbers.values()) == [30, 55, 70, 77]
    assert covers()["gravel"].curve_numbers["A"] == 98
