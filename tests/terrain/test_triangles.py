"""The cell of each triangle that is farthest from its plane."""

import numpy as np
import pytest

from siteanalysis.terrain.triangles import worst_cells

# The two halves of a grid of 11 by 11 cells, on either side of its diagonal.
FACES = np.array([[0, 10, 120], [0, 120, 110]])


def tilted(bumps_ft):
    rows, cols = np.indices((11, 11))
    z_ft = 900 + 0.7 * rows - 0.3 * cols
    for cell, bump_ft in bumps_ft.items():
        z_ft[cell] += bump_ft
    return z_ft


@pytest.mark.parametrize("faces", [FACES, FACES[:, ::-1]])
@pytest.mark.parametrize(
    ("bumps_ft", "cells"),
    [
        ({}, []),
        ({(2, 7): 0.09}, []),
        ({(2, 7): np.nan}, []),
        ({(2, 7): 0.2, (3, 9): -0.5}, [(3, 9)]),
        ({(2, 7): 0.2, (8, 1): 0.11}, [(2, 7), (8, 1)]),
        ({(5, 5): 1}, [(5, 5), (5, 5)]),
        ({(0, 4): 1}, [(0, 4)]),
    ],
)
def test_each_triangle_gives_its_worst_cell_over_the_tolerance(faces, bumps_ft, cells):
    assert [divmod(cell, 11) for cell in worst_cells(tilted(bumps_ft), faces, 0.1)] == cells
