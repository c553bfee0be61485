"""Where standing water gets away, on invented ground whose passes are known."""

import numpy as np
import pytest

from siteanalysis.terrain.spill import spill_level_ft

ROWS, COLS = np.indices((60, 41))
WAY = np.arange(5, 55) * 41 + 20


def banked(*banks):
    """Return ground that falls 0.01 ft a row from 100 ft, with banks across it."""
    z_ft = 100 - 0.01 * ROWS
    for row, crest_ft in banks:
        z_ft[row] = crest_ft
    return z_ft


def test_a_road_spills_at_its_sag_and_not_where_the_way_crosses_it():
    road_ft = 103 + 0.1 * np.abs(COLS[0] - 32)
    assert spill_level_ft(banked((20, road_ft)), WAY, 1.5) == pytest.approx(103)


def test_a_higher_bank_farther_down_holds_nothing_back():
    assert spill_level_ft(banked((20, 102), (40, 106)), WAY, 1.5) == 102


@pytest.mark.parametrize(("bank_ft", "level_ft"), [(1.5, 103), (0.25, 100.4)])
def test_a_lesser_rise_is_no_bank(bank_ft, level_ft):
    assert spill_level_ft(banked((10, 100.4), (20, 103)), WAY, bank_ft) == level_ft


def test_on_an_open_slope_it_runs_off_at_once():
    assert spill_level_ft(banked(), WAY, 1.5) == pytest.approx(99.95)
