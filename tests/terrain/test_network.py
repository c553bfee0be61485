"""Walks along flow directions, on a path whose every figure can be counted."""

import numpy as np
import pytest

from siteanalysis.core.grid import Grid
from siteanalysis.measure.ground.routing import Router
from siteanalysis.terrain import network
from siteanalysis.terrain.compiled import LEAVES

SOUTH, NORTH, EAST = 0, 1, 2
ROWS, COLS = 1000, 800


@pytest.mark.parametrize("cores", [1, 3])
def test_one_path_that_winds_through_every_cell(cores, monkeypatch):
    """It runs down one column and up the next, so it crosses every band and batch each time."""
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    directions = np.empty((ROWS, COLS), np.uint8)
    directions[:, ::2], directions[:, 1::2] = SOUTH, NORTH
    directions[-1, ::2] = directions[0, 1::2] = EAST
    directions[0, -1] = LEAVES
    place = np.arange(ROWS * COLS).reshape(COLS, ROWS).T.copy()
    place[:, 1::2] = place[::-1, 1::2]
    assert (network.accumulate(directions) == place + 1).all()
    seeds = np.argsort(place, axis=None)[[123_456, 654_321]]
    labels = network.label_upstream(directions, seeds, np.array([7, 2]))
    assert (labels == np.select([place <= 123_456, place <= 654_321], [7, 2], 0)).all()
    cells = network.distances(directions, seeds[1:], labels > 0).reshape(place.shape)
    assert (cells == np.where(place <= 654_321, 654_321 - place, -1)).all()


@pytest.mark.parametrize("shape", [(7, 9), (3, 8), (1, 1)])
def test_the_rim_of_a_grid_with_no_void_is_its_two_outer_rings(shape):
    dem = Grid(np.zeros(shape, np.float32), np.zeros(2), np.diag([3.0, -3.0]))
    is_rim = np.ones(shape, bool)
    is_rim[2:-2, 2:-2] = False
    assert Router().route(dem).rim.tolist() == np.flatnonzero(is_rim).tolist()
