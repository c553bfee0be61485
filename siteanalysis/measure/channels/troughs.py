"""Faint troughs: ground that may be a ditch, though it is too shallow or blurred to count."""

import numpy as np
import shapely

from siteanalysis.core.geometry import line_array, parts
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, GeometryArray, Grid
from siteanalysis.measure.ground.slope_ranges import FINE_CELL_FT
from siteanalysis.schema.layers import Line

_STEP_FT = 5.0
_BEARINGS = 8
_TURNS = np.arange(_BEARINGS) * np.pi / _BEARINGS
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_MOST_KEPT = 40_000
_HALF_WIDTH_FT = 12.0
_ALONG_FT = np.linspace(-20, 20, 5)
_WIDTH_FT = 16.0
_SHORTEST_FT = 50.0
# Coarse cells spread a ditch over more ground, so less of its depth is left.
_FINE_DEPTH_FT, _COARSE_DEPTH_FT = 0.2, 0.12
# Points of a square lattice fall unevenly on a line, so each stands for a little more of it.
OVERLAP = 1.25


class TroughDepths:
    """A DEM's depth of trough at each point of the lattice, along each bearing.

    Each is worked out once, since one proposal and the next are mostly on the same ground.
    """

    def __init__(self, dem: Grid) -> None:
        self.dem = dem
        self.least_ft = _COARSE_DEPTH_FT if dem.cell_ft > FINE_CELL_FT else _FINE_DEPTH_FT
        self._known: dict[tuple[float, ...], FloatArray] = {}

    def prepare(self, area: Geometry) -> None:
        """Work them out ahead for an area, unless it is too large to keep."""
        if area.area < _MOST_KEPT * _STEP_FT**2 / 2:
            self.at(_lattice(area.buffer(_WIDTH_FT / 2)))

    def at(self, xy: FloatArray) -> FloatArray:
        """Return a row for each bearing, with a column for each point."""
        known, points = self._known, list(map(tuple, xy.tolist()))
        if new := [point for point in points if point not in known]:
            known.update(zip(new, self._measured(np.array(new)).T, strict=True))
        depths_ft = np.array([known[point] for point in points]).reshape(-1, _BEARINGS).T
        if len(known) > _MOST_KEPT:
            self._known = {}
        return depths_ft

    def _measured(self, xy: FloatArray) -> FloatArray:
        depths_ft = np.zeros((_BEARINGS, len(xy)))
        for depth_ft, along in zip(depths_ft, _DIRECTIONS, strict=True):
            # One section rules out most of the ground.
            dips = _depth_ft(self.dem, xy, along, np.zeros(1)) > self.least_ft / 4
            depth_ft[dips] = _depth_ft(self.dem, xy[dips], along, _ALONG_FT)
        return depths_ft


def faint_troughs(area: Geometry, depths: TroughDepths, known_beds: Geometry) -> list[Line]:
    """Return short lines along the troughs in and beside an area, outside the known channels."""
    xy = _lattice(area.buffer(_WIDTH_FT / 2) - known_beds)
    dem, depths_ft = depths.dem, depths.at(xy)
    is_deep = depths_ft.max(axis=0, initial=0) >= depths.least_ft
    xy, depths_ft = xy[is_deep], depths_ft[:, is_deep]
    along = _DIRECTIONS[depths_ft.argmax(axis=0)]
    is_bottom = np.ones(len(xy), bool)
    for side in (-1, 1):
        beside = xy + side * _STEP_FT * _across(along)
        is_bottom &= depths_ft.max(axis=0) >= _depth_ft(dem, beside, along, _ALONG_FT) - 0.005
    half = along[is_bottom] * _STEP_FT * OVERLAP / 2
    ends = np.stack([xy[is_bottom] - half, xy[is_bottom] + half], axis=1)
    lines = line_array(ends)
    return [Line(line, _WIDTH_FT) for line in lines[_are_in_long_runs(lines, known_beds)]]


def _are_in_long_runs(lines: GeometryArray, known_beds: Geometry) -> BoolArray:
    """Mark the lines that are part of a long trough, or of one that a known channel goes on in."""
    runs = np.array(
        parts(shapely.union_all(shapely.buffer(lines, _STEP_FT, quad_segs=2)), 2), object
    )
    is_long = 2 * shapely.minimum_bounding_radius(runs) >= _SHORTEST_FT + 2 * _STEP_FT
    shapely.prepare(known_beds)
    kept = runs[is_long | shapely.intersects(known_beds, runs)]
    return np.isin(np.arange(lines.size), shapely.STRtree(lines).query(kept, "intersects")[1])


def _lattice(area: Geometry) -> FloatArray:
    """Return evenly spaced points in an area, by rows, so that a long diagonal costs little."""
    if area.is_empty:
        return np.empty((0, 2))
    west, south, east, north = np.array(area.bounds) / _STEP_FT
    shapely.prepare(area)
    x = np.arange(np.floor(west), east + 1) * _STEP_FT
    rows = [
        np.column_stack([x, np.full(x.size, y)])[shapely.contains_xy(area, x, y)]
        for y in np.arange(np.floor(south), north + 1) * _STEP_FT
    ]
    return np.vstack(rows)


def _across(along: FloatArray) -> FloatArray:
    return np.asarray(along[..., ::-1] * (-1, 1))


def _depth_ft(dem: Grid, xy: FloatArray, along: FloatArray, stations_ft: FloatArray) -> FloatArray:
    """Return how far each point lies below its two sides, averaged along a bearing.

    With d(r) the mean rise at r feet to either side, a ditch has d(2r) = d(r), and the foot of a
    slope has d(2r) = 2 d(r). So 2 d(r) - d(2r) is a ditch's depth, and nothing at a slope's foot.
    """
    reach_ft = max(_HALF_WIDTH_FT, 1.5 * dem.cell_ft)
    along = np.broadcast_to(along, xy.shape)
    offsets_ft = np.array([-2, -1, 0, 1, 2]) * reach_ft
    points = (
        xy
        + stations_ft[:, None, None, None] * along
        + offsets_ft[None, :, None, None] * _across(along)
    )
    far_left, left, middle, right, far_right = dem.sample(points).astype(float).mean(axis=0)
    near_ft, far_ft = (left + right) / 2 - middle, (far_left + far_right) / 2 - middle
    return np.asarray(np.nan_to_num(np.minimum(near_ft, 2 * near_ft - far_ft)))
