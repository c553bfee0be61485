"""Drawn pipes as a network: joined at their manholes, and each running toward its outfall."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import scipy
import shapely
from shapely.ops import substring

from siteanalysis.core.diagnostics import Diagnostic, assumption, warning
from siteanalysis.core.geometry import parts, point_array
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, Grid, IntArray
from siteanalysis.schema.layers import Line, Pipe

# Pipes are drawn to the wall of a manhole, which is up to this far across.
JOIN_WITHIN_FT = 6.0
_TOUCHING_FT = 0.1
# A pipe is kept as it is drawn unless it would come out this far above where it starts.
_CLIMB_FT = 1.0
_LOW_SPOT_OFFSETS_FT = np.mgrid[-10:11:5, -10:11:5].reshape(2, -1).T


@dataclass(frozen=True)
class Sewer:
    """A pipe from its upper end to its lower. `below` is the next one's place in the list."""

    line: Line
    below: int | None


@dataclass(frozen=True)
class SewerNetwork:
    """Pipes, each after the one that it flows into. `turned` were drawn against their flow.

    `gaps` is the number of joints that were made across one.
    """

    sewers: list[Sewer]
    turned: int = 0
    gaps: int = 0

    def diagnostics(self, key: str) -> list[Diagnostic]:
        """Tell which pipes were not taken as drawn."""
        words = (
            f"{self.turned:,} storm sewer pipe(s) are drawn toward higher ground, and were taken "
            "to flow the other way. Inverts would settle it."
        )
        told = [warning("sewers_turned", words, key)] if self.turned else []
        if self.gaps:
            words = f"Storm sewers were joined across gaps in their lines: {self.gaps:,}."
            told.append(assumption("sewers_joined", words, key))
        return told


def sewer_network(
    lines: list[Line],
    ground: Grid,
    *,
    ponds: Mapping[Geometry, tuple[float, float]] | None = None,
    inlets: Sequence[Geometry] = (),
    mains: Geometry | None = None,
) -> SewerNetwork:
    """Join pipes, and find which way each runs.

    A pipe with both inverts runs from the higher. The rest run toward their network's outfall,
    which is its lowest free end. An end that is drawn as the outfall counts 1 ft lower.

    Parameters
    ----------
    ponds
        The floor and the top of each pond. No pipes are joined in one.
    inlets
        Points at which a pipe is divided.
    mains
        Other sewers. A pipe that is drawn into one runs there, whatever the ground does.
    """
    if not lines:
        return SewerNetwork([])
    ponds = ponds or {}
    lines = _divided(lines, inlets)
    ends = _ends_of(lines)
    in_pond = np.zeros(len(ends), bool)
    heights_ft = np.tile(low_spots_ft(ground, ends), (2, 1))
    for outline, (floor_ft, top_ft) in ponds.items():
        is_inside = shapely.contains_xy(outline, ends)
        heights_ft[:, is_inside] = [[top_ft], [floor_ft]]
        in_pond |= is_inside
    # Where the ground is not known, the drawing is believed.
    starts_ft = np.nan_to_num(heights_ft[0, ::2], nan=math.inf)
    ends_ft = np.nan_to_num(heights_ft[1, 1::2] - _CLIMB_FT, nan=-math.inf)
    if mains:
        ends_ft[shapely.dwithin(mains, point_array(ends[1::2]), JOIN_WITHIN_FT)] = -math.inf
    has_inverts = np.array([_falls(line.pipe) for line in lines])
    starts_ft[has_inverts], ends_ft[has_inverts] = math.inf, -math.inf

    joint_of = _joints(ends, in_pond)
    _, firsts = np.unique(joint_of, return_index=True)
    is_apart = np.hypot(*(ends - ends[firsts[joint_of]]).T) > _TOUCHING_FT
    joints = joint_of.reshape(-1, 2).tolist()
    outfalls = _outfalls(joints, np.column_stack([starts_ft, ends_ft]).tolist())
    pipes = _toward(outfalls, lines, joints)
    kept = {joints[end // 2][end % 2] for end in _ends_at(inlets, ends)}
    turned = sum(pipe.is_turned for pipe in pipes)
    return SewerNetwork(_merged(pipes, kept), turned, np.unique(joint_of[is_apart]).size)


def _falls(pipe: Pipe | None) -> bool:
    if pipe is None or pipe.invert_ft is None or pipe.outlet_invert_ft is None:
        return False
    return pipe.invert_ft > pipe.outlet_invert_ft


def _ends_of(lines: list[Line]) -> FloatArray:
    """Return each line's start, and then its end."""
    shapes = np.array([line.geometry for line in lines], object)
    return shapely.get_coordinates(shapely.get_point(shapes[:, None], [0, -1]).ravel())


def _ends_at(inlets: Sequence[Geometry], ends: FloatArray) -> list[int]:
    if not inlets:
        return []
    return np.flatnonzero(
        shapely.dwithin(shapely.union_all(inlets), point_array(ends), JOIN_WITHIN_FT)
    ).tolist()


def low_spots_ft(ground: Grid, xy: FloatArray) -> FloatArray:
    """Return the lowest ground within 10 ft, since an end is seldom drawn right in its ditch."""
    return np.asarray(np.fmin.reduce(ground.sample(xy[:, None] + _LOW_SPOT_OFFSETS_FT), 1), float)


def _divided(lines: list[Line], inlets: Sequence[Geometry]) -> list[Line]:
    """Cut each line where another ends at its side, and at each inlet on it."""
    shapes = np.array([line.geometry for line in lines], object)
    ends = _ends_of(lines)
    is_free = (
        scipy.spatial.KDTree(ends).query_ball_point(ends, _TOUCHING_FT, return_length=True) == 1
    )
    points = np.append(point_array(ends), np.array(inlets, object))
    reach_ft = np.append(np.where(is_free, JOIN_WITHIN_FT, 1.0), [JOIN_WITHIN_FT] * len(inlets))
    point, line = shapely.STRtree(shapes).query(points, "dwithin", reach_ft)
    is_other = (point >= len(ends)) | (point // 2 != line)
    point, line = point[is_other], line[is_other]
    stations: dict[int, list[float]] = defaultdict(lambda: [0.0])
    along_ft = shapely.line_locate_point(shapes[line], points[point])
    for number, station_ft in sorted(zip(line.tolist(), along_ft.tolist(), strict=True)):
        room_ft = min(station_ft - stations[number][-1], shapes[number].length - station_ft)
        if room_ft > JOIN_WITHIN_FT:
            stations[number].append(station_ft)
    return [piece for n, whole in enumerate(lines) for piece in _pieces(whole, stations[n])]


def _pieces(line: Line, stations_ft: list[float]) -> list[Line]:
    if len(stations_ft) == 1:
        return [line]
    length_ft, pieces = line.geometry.length, []
    for start_ft, end_ft in pairwise([*stations_ft, length_ft]):
        pipe = line.pipe
        if pipe and pipe.invert_ft is not None and pipe.outlet_invert_ft is not None:
            inverts_ft = [pipe.invert_ft, pipe.outlet_invert_ft]
            upper_ft, lower_ft = np.interp([start_ft, end_ft], [0, length_ft], inverts_ft).tolist()
            pipe = replace(pipe, invert_ft=upper_ft, outlet_invert_ft=lower_ft)
        elif pipe:
            pipe = replace(pipe, invert_ft=None, outlet_invert_ft=None)
        part = substring(parts(line.geometry, 1)[0], start_ft, end_ft)
        pieces.append(replace(line, geometry=part, pipe=pipe))
    return pieces


def _groups(count: int, pairs: IntArray) -> IntArray:
    """Return a number for each item, which those that some pairs join share."""
    graph = scipy.sparse.coo_array(
        (np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count)
    )
    return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


def _joints(ends: FloatArray, in_pond: BoolArray) -> IntArray:
    """Return each end's joint. Ends that touch share one, and so does a free end nearby."""
    pairs = scipy.spatial.KDTree(ends).query_pairs(JOIN_WITHIN_FT, output_type="ndarray")
    pairs = pairs[~in_pond[pairs].any(axis=1)]
    touches = np.hypot(*(ends[pairs[:, 0]] - ends[pairs[:, 1]]).T) <= _TOUCHING_FT
    is_free = ~np.isin(np.arange(len(ends)), pairs[touches])
    # The short pieces of an exploded curve are near one another, and already joined.
    chain = _groups(len(ends) // 2, pairs[touches] // 2)[pairs // 2]
    is_gap = is_free[pairs].any(axis=1) & (chain[:, 0] != chain[:, 1])
    return _groups(len(ends), pairs[touches | is_gap])


def _outfalls(joints: list[list[int]], heights_ft: list[list[float]]) -> list[int]:
    """Return the lowest way out of each network, given a height for each end of each pipe."""
    starts = {start for start, _ in joints}
    neighbors: dict[int, set[int]] = defaultdict(set)
    for start, end in joints:
        neighbors[start].add(end)
        neighbors[end].add(start)
    network = _groups(len(neighbors), np.array(joints))
    lowest: dict[int, tuple[bool, float, bool, int]] = {}
    for pair, pair_ft in zip(joints, heights_ft, strict=True):
        for joint, height_ft, is_start in zip(pair, pair_ft, (True, False), strict=True):
            is_inner = joint in starts and len(neighbors[joint]) > 1
            rank = is_inner, height_ft, is_start, joint
            lowest[network[joint]] = min(lowest.get(network[joint], rank), rank)
    return [joint for *_, joint in lowest.values()]


@dataclass(frozen=True)
class _Directed:
    line: Line
    upper: int
    lower: int
    is_turned: bool


def _toward(outfalls: list[int], lines: list[Line], joints: list[list[int]]) -> list[_Directed]:
    """Return the pipes outward from the outfalls. Barrels side by side are one pipe."""
    between: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, (start, end) in enumerate(joints):
        if start != end:
            between[start][end].append(number)
            between[end][start].append(number)
    pipes, queue, seen = [], list(outfalls), set(outfalls)
    for lower in queue:
        for upper, numbers in between.pop(lower, {}).items():
            del between[upper][lower]
            if upper not in seen:
                seen.add(upper)
                queue.append(upper)
            line, (start, end) = _as_one([lines[n] for n in numbers]), joints[numbers[0]]
            if start == upper or _falls(line.pipe):
                pipes.append(_Directed(line, start, end, is_turned=False))
            else:
                pipes.append(_Directed(_turned(line), end, start, is_turned=True))
    return pipes


def _as_one(lines: list[Line]) -> Line:
    """Return the first of some lines between two manholes, counting those drawn beside it."""
    first, *others = lines
    gaps_ft = [first.geometry.hausdorff_distance(other.geometry) for other in others]
    count = 1 + sum(
        _TOUCHING_FT < gap_ft <= JOIN_WITHIN_FT and _size(other) == _size(first)
        for other, gap_ft in zip(others, gaps_ft, strict=True)
    )
    return replace(first, pipe=replace(first.pipe or Pipe(), count=count)) if count > 1 else first


def _size(line: Line) -> Pipe:
    return replace(line.pipe or Pipe(), name="", invert_ft=None, outlet_invert_ft=None)


def _turned(line: Line) -> Line:
    pipe = line.pipe and replace(
        line.pipe, invert_ft=line.pipe.outlet_invert_ft, outlet_invert_ft=line.pipe.invert_ft
    )
    return replace(line, geometry=line.geometry.reverse(), pipe=pipe)


def _merged(pipes: list[_Directed], kept: set[int]) -> list[Sewer]:
    """Link the pipes, and make one of a run that has only been drawn in pieces."""
    entering: dict[int, int] = defaultdict(int)
    for pipe in pipes:
        entering[pipe.lower] += 1
    runs: list[tuple[Line, list[FloatArray], int | None]] = []
    leaving: dict[int, int] = {}
    for pipe in pipes:
        below, xy = leaving.get(pipe.lower), shapely.get_coordinates(pipe.line.geometry)
        is_plain = entering[pipe.lower] == 1 and pipe.lower not in kept
        if below is not None and is_plain and _is_one_pipe(pipe.line, runs[below][0]):
            runs[below][1].append(xy)
            leaving.setdefault(pipe.upper, below)
        else:
            onward = [] if below is None else [runs[below][1][-1][:1]]
            runs.append((pipe.line, [*onward, xy], below))
            leaving.setdefault(pipe.upper, len(runs) - 1)
    return [
        Sewer(replace(line, geometry=shapely.LineString(np.vstack(pieces[::-1]))), below)
        for line, pieces, below in runs
    ]


def _is_one_pipe(upper: Line, lower: Line) -> bool:
    pipe = upper.pipe or Pipe()
    has_invert = pipe.invert_ft is not None or pipe.outlet_invert_ft is not None
    return pipe == (lower.pipe or Pipe()) and not has_invert
