"""The least fill that drains, against distances on a grid."""

import numpy as np
import pytest

from siteanalysis.terrain.filling import drain_to


def walled(size):
    return np.pad(np.zeros((size - 2, size - 2)), 1, constant_values=np.inf)


def test_level_ground_becomes_a_cone_around_each_inlet():
    floor_ft, levels_ft = walled(21), np.full((21, 21), np.inf)
    drain_to(levels_ft, floor_ft, 5 * 21 + 5, 1.0, 0.1)
    assert levels_ft[5, 15] == pytest.approx(1 + 0.1 * 10)
    assert levels_ft[15, 15] == pytest.approx(1 + 0.1 * 10 * 2**0.5)
    drain_to(levels_ft, floor_ft, 15 * 21 + 12, 1.0, 0.1)
    assert levels_ft[15, 15] == pytest.approx(1.3)
    assert levels_ft[5, 6] == pytest.approx(1.1)
    assert np.isinf(levels_ft[0]).all()


def test_the_ground_behind_a_ridge_is_filled_to_pass_over_it():
    floor_ft, levels_ft = walled(11), np.full((11, 11), np.inf)
    floor_ft[1:-1, 5] = 4
    drain_to(levels_ft, floor_ft, 5 * 11 + 2, 0.0, 0.1)
    assert levels_ft[5, 3:9] == pytest.approx([0.1, 0.2, 4, 4.1, 4.2, 4.3])
