"""Swales along the lower edges of the developed ground, and pipes from their low points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from siteanalysis.core.geometry import ends_of, parts, points_along
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, IntArray
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.land import PIPES_APART_FT, Land
from siteanalysis.design.loads import Loads
from siteanalysis.design.siting import LEAST_PIPE_SLOPE

STATION_FT = 2.0
LEAST_SWALE_SLOPE = 0.005
_LEAST_CUT_FT, _MOST_CUT_FT = 0.75, 3.0
_SMOOTHED_STATIONS = 7
_OVERLAP_STATIONS = 5
_TRENCH_SIDES_FT = 4.0 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
_LONGEST_DRY_FT = 100.0
_CREST_FT = 0.5
# The swale may be this far under a basin's highest water, if it is over the lowest outlet.
_BACKWATER_FT = 1.0
_LONGEST_PIPE_FT, _DEEPEST_PIPE_FT = 900.0, 20.0
# A pipe goes this much farther to the basin that was sized for it.
_DETOUR_FT = 400.0
_LEAST_BURIED_FT = 0.5
# A stretch with less of the load than this, for each foot, is not worth a swale.
_LEAST_SHARE_PER_FT = 0.02


class Run(NamedTuple):
    """One swale, from its top down to its inlet, and the acres that drain to each station."""

    xy: FloatArray
    bed_ft: FloatArray
    acres: FloatArray


@dataclass(frozen=True, kw_only=True)
class Collector:
    """An inlet with the swales that lead to it, its pipe to a basin, and its share of the load.

    With a `host`, the pipe goes only as far as the inlet at that point.
    """

    runs: list[Run]
    bed_ft: float
    pipe: Geometry
    basin: Basin
    share: float
    host: Geometry | None = None

    @property
    def inlet(self) -> Geometry:
        """The head of its pipe."""
        return ends_of(self.pipe)[0]


@dataclass(frozen=True, kw_only=True)
class _Edge:
    """Stations around some ground, with the load and the acres whose water leaves at each."""

    xy: FloatArray
    ground_ft: FloatArray
    share: FloatArray
    acres: FloatArray
    is_free: BoolArray
    is_wanted: BoolArray
    basin: IntArray


def collectors(
    land: Land,
    area: Geometry,
    loads: Loads,
    basins: list[Basin],
    laid: list[Geometry],
    least_share: float,
) -> list[Collector]:
    """Return what gathers the water that leaves an area, from each low point that matters."""
    found: list[Collector] = []
    for edge in _edges(land, area, loads):
        is_left = edge.is_wanted & edge.is_free
        while is_left.any():
            low = int(np.where(is_left, edge.ground_ft, np.inf).argmin())
            pipes = [*(each.pipe for each in found), *laid]
            collector, stations = _collector(land, edge, low, basins, pipes)
            is_left[stations] = False
            if collector and collector.share >= least_share:
                found.append(collector)
                edge.is_free[stations] = False
    return found


def _edges(land: Land, area: Geometry, loads: Loads) -> list[_Edge]:
    rings = [points_along(part.exterior, STATION_FT)[:-1] for part in parts(area, 2)]
    if not rings:
        return []
    exits, xy = loads.exits(area), np.vstack(rings)
    cells, index = np.unique(exits[exits >= 0], return_inverse=True)
    _, nearest = KDTree(xy).query(loads.flow.surface.centers(cells))
    share, acres = (
        np.bincount(np.asarray(nearest)[index], each[exits >= 0], len(xy)).astype(float)
        for each in (loads.share, loads.acres)
    )
    basin = np.full(len(xy), -1)
    basin[np.asarray(nearest)[index]] = loads.basin[exits >= 0]
    edges, start = [], 0
    for ring in rings:
        own, start = slice(start, start + len(ring)), start + len(ring)
        ground_ft = land.surface.sample(ring).astype(float)
        # A trench has no berm, so on a cross slope it is cut from its lower side.
        is_trench = ~shapely.contains_xy(land.bankable, ring)
        beside_ft = land.surface.sample(ring[is_trench, None] + _TRENCH_SIDES_FT)
        ground_ft[is_trench] = np.fmin(ground_ft[is_trench], beside_ft.min(axis=1))
        near_share = ndimage.uniform_filter1d(share[own], 2 * _OVERLAP_STATIONS + 1, mode="wrap")
        edges.append(
            _Edge(
                xy=ring,
                ground_ft=_smoothed_ft(ground_ft),
                share=share[own],
                acres=acres[own],
                basin=ndimage.maximum_filter1d(basin[own], 2 * _OVERLAP_STATIONS + 1, mode="wrap"),
                is_free=np.isfinite(ground_ft) & ~shapely.contains_xy(land.barred, ring),
                is_wanted=near_share * len(xy) > _LEAST_SHARE_PER_FT,
            )
        )
    return edges


def _smoothed_ft(ground_ft: FloatArray) -> FloatArray:
    known_ft = np.nan_to_num(ground_ft, nan=float(np.nanmax(ground_ft, initial=0)))
    smooth_ft = ndimage.uniform_filter1d(known_ft, _SMOOTHED_STATIONS, mode="wrap")
    return np.asarray(np.minimum(smooth_ft, known_ft + _LEAST_CUT_FT / 3))


def _collector(
    land: Land, edge: _Edge, low: int, basins: list[Basin], pipes: list[Geometry]
) -> tuple[Collector | None, IntArray]:
    """Return the collector at one station, if it can drain, and the stations that are settled."""
    inlet, inlet_ft = shapely.Point(edge.xy[low]), edge.ground_ft[low] - _LEAST_CUT_FT
    meant = basins[edge.basin[low] : edge.basin[low] + 1]
    ranked = sorted(basins, key=lambda b: b.water.distance(inlet) - _DETOUR_FT * (b in meant))
    for basin, pipe in ((each, way) for each in ranked for way in each.pipes_from(inlet, land)):
        floor_ft = max(basin.section.base_ft, basin.high_ft - _BACKWATER_FT)
        floor_ft += LEAST_PIPE_SLOPE * pipe.length * 0.75
        if inlet_ft >= floor_ft and can_be_laid(land, pipe, basin, inlet_ft, pipes):
            break
    else:
        return None, (low + np.arange(-2, 3)) % len(edge.xy)
    is_own = np.isin(edge.basin, [-1, edge.basin[low], basins.index(basin)]) | (edge.basin[low] < 0)
    is_free, runs, stations = edge.is_free & is_own, [], [np.array([low])]
    for step in (1, -1):
        own = _upstream(edge, is_free, low, step, floor_ft)
        is_free[own[1:]] = False
        stations.append(own[1:])
        if own.size > 1:
            runs.append(_run(edge, own))
    taken = np.concatenate(stations)
    bed_ft = min([inlet_ft, *(run.bed_ft[-1] for run in runs)])
    if not runs:
        return None, taken
    collector = Collector(
        runs=runs,
        bed_ft=float(bed_ft),
        pipe=pipe,
        basin=basin,
        share=float(edge.share[taken].sum()),
    )
    return collector, taken


def can_be_laid(
    land: Land, pipe: Geometry, basin: Basin, inlet_ft: float, others: list[Geometry]
) -> bool:
    """Tell whether a pipe stays in the ground, and its ends clear of other pipes."""
    if not (PIPES_APART_FT < pipe.length <= _LONGEST_PIPE_FT and land.is_apart(pipe, others)):
        return False
    xy = points_along(pipe, 5)
    ground_ft = land.surface.sample(xy)
    if basin.pond.kind != "buried":
        ground_ft = ground_ft[~shapely.contains_xy(basin.bank, xy)]
    # It can drop at a manhole, so it is buried wherever the ground is over its lower end.
    is_buried = (ground_ft >= basin.section.base_ft + _LEAST_BURIED_FT).all()
    is_shallow = (ground_ft - inlet_ft <= _DEEPEST_PIPE_FT).all()
    return bool(is_buried and is_shallow) and land.can_lay(pipe - basin.footprint.buffer(0.5))


def _upstream(edge: _Edge, is_free: BoolArray, low: int, step: int, floor_ft: float) -> IntArray:
    """Return the stations, from a low point one way, that a swale can drain to it.

    Its bed falls all the way, is never deeper than the most that is cut, and ends over a floor.
    """
    stations = (low + step * np.arange(len(edge.xy))) % len(edge.xy)
    along_ft = STATION_FT * np.arange(stations.size)
    ground_ft, is_wanted = edge.ground_ft[stations], edge.is_wanted[stations]
    # The bed at the low point, if it were to fall at the least slope from each station.
    ends_ft = ground_ft - _LEAST_CUT_FT - LEAST_SWALE_SLOPE * along_ft
    is_too_deep = np.maximum.accumulate(ends_ft) - ends_ft > _MOST_CUT_FT - _LEAST_CUT_FT
    is_too_deep |= ends_ft < floor_ft
    dry_ft = along_ft - np.maximum.accumulate(np.where(is_wanted, along_ft, 0))
    stops = is_too_deep | ~is_free[stations] | (dry_ft > _LONGEST_DRY_FT)
    count = max(int(np.append(stops, True).argmax()), 1)
    if count < stations.size and is_too_deep[count]:
        crest = int(ground_ft[:count].argmax())
        if ground_ft[crest] - ground_ft[count] > _CREST_FT:
            count = crest + 1
    return np.asarray(stations[: np.flatnonzero(is_wanted[:count]).max(initial=0) + 1])


def _run(edge: _Edge, stations: IntArray) -> Run:
    down = stations[::-1]
    fall_ft = LEAST_SWALE_SLOPE * STATION_FT * np.arange(down.size)
    bed_ft = np.minimum.accumulate(edge.ground_ft[down] - _LEAST_CUT_FT + fall_ft) - fall_ft
    return Run(edge.xy[down], bed_ft, np.cumsum(edge.acres[down]))
