"""The stretches of centerline whose cross section each of some areas reaches into."""

from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.core.geometry import edges_of, line_array, point_array, segments_of
from siteanalysis.core.grid import BoolArray, FloatArray, GeometryArray, IntArray, padded
from siteanalysis.schema.layers import ContextLayers, Line
from siteanalysis.terrain.touching import touched_spans

USUAL_WIDTH_FT = 20.0
_SEGMENT_FT = 5.0
_SAME_LINE_FT = 1.0
# A mapped line sits this far off the lidar channel and is still the same reach.
_SAME_REACH_FT = 35.0


@dataclass(frozen=True)
class Stretches:
    """For each stretch, the area that touches it, and its two ends as (x, y)."""

    area: IntArray
    ends: FloatArray

    def __getitem__(self, chosen: IntArray | BoolArray) -> "Stretches":
        return Stretches(self.area[chosen], self.ends[chosen])

    def __add__(self, other: "Stretches") -> "Stretches":
        return Stretches(np.append(self.area, other.area), np.vstack([self.ends, other.ends]))

    def lengths_ft(self, count: int) -> FloatArray:
        """Return the length that each area touches."""
        return np.bincount(
            self.area, np.hypot(*(self.ends[:, 1] - self.ends[:, 0]).T), count
        ).astype(float)


_NONE = Stretches(np.empty(0, int), np.empty((0, 2, 2)))


def touched_stretches(lines: list[Line], areas: GeometryArray) -> Stretches:
    """Return what each area touches. A square crossing counts its own length, and no more."""
    if not (lines and areas.size):
        return _NONE
    half_ft = np.array([(line.width_ft or USUAL_WIDTH_FT) / 2 for line in lines])
    box = padded(tuple(shapely.total_bounds(areas)), half_ft.max() + 1)
    near = shapely.clip_by_rect([line.geometry for line in lines], *box)
    pieces, line = shapely.get_parts(near, return_index=True)
    half_ft = half_ft[line]
    boxes = shapely.box(*(shapely.bounds(pieces) + np.outer(half_ft, (-1, -1, 1, 1))).T)
    piece, area = shapely.STRtree(areas).query(boxes)
    nearby, area = np.unique(area, return_inverse=True)
    segments, piece_of = segments_of(shapely.segmentize(pieces, _SEGMENT_FT))
    edges, area_of = edges_of(areas[nearby])
    pairs = np.column_stack(
        [
            np.searchsorted(owners, n + step)
            for owners, n in ((piece_of, piece), (area_of, area))
            for step in (0, 1)
        ]
    )
    spans = touched_spans(np.column_stack([segments, half_ft[piece_of]]), edges, pairs)
    pair, segment = spans[:, :2].astype(int).T
    start, along = segments[segment, :2], segments[segment, 2:] - segments[segment, :2]
    along /= np.hypot(*along.T)[:, None]
    return Stretches(nearby[area[pair]], start[:, None] + spans[:, 2:, None] * along[:, None])


def _not_yet_counted(
    new: Stretches, lines: list[Line], counted: Stretches, within_ft: float, past_end_ft: float
) -> Stretches:
    """Leave out the stretches of `lines` that run beside one which their area has counted."""
    counted = counted[np.isin(counted.area, new.area)]
    rivals = np.flatnonzero(np.isin(new.area, counted.area))
    if not rivals.size:
        return new
    # Each area is moved to a place of its own, so that one search serves them all.
    room_ft = 4 * (np.ptp(np.vstack([new.ends, counted.ends])[..., 0]) + within_ft)
    shift, other_shift = (np.outer(n, (room_ft, 0)) for n in (new.area[rivals], counted.area))
    middles = point_array(new.ends[rivals].mean(axis=1) + shift)
    segments = line_array(counted.ends + other_shift[:, None])
    near, nearest = shapely.STRtree(segments, 2).query_nearest(
        middles, within_ft, all_matches=False
    )
    links = shapely.shortest_line(middles[near], segments[nearest])
    gap = shapely.get_coordinates(links).reshape(-1, 2, 2) - shift[near, None]
    along, other = (n[:, 1] - n[:, 0] for n in (new.ends[rivals[near]], counted.ends[nearest]))
    along, other = (vector / np.hypot(*vector.T)[:, None] for vector in (along, other))
    apart_ft = shapely.length(links)
    abreast = np.abs(((gap[:, 1] - gap[:, 0]) * other).sum(axis=1)) <= past_end_ft + apart_ft / 10
    parallel = np.abs((along * other).sum(axis=1)) > 0.5
    # Of two ditches beside one mapped line, only the nearer is that line.
    alike = np.flatnonzero(abreast & parallel)
    wide = alike[apart_ft[alike] > _SEGMENT_FT]
    has_nearer, _ = shapely.STRtree([line.geometry for line in lines]).query(
        point_array(gap[wide, 1]), "dwithin", apart_ft[wide] - _SEGMENT_FT
    )
    twins = rivals[near[np.setdiff1d(alike, wide[has_nearer])]]
    return new[np.delete(np.arange(new.area.size), twins)]


def channels_touched(
    areas: GeometryArray, derived: list[Line], around: ContextLayers
) -> tuple[Stretches, Stretches]:
    """Return the mapped and the derived channel that each area touches, no reach twice."""
    tree = shapely.STRtree(areas)
    mapped = _NONE
    for layer in (around.streams or [], around.cold_streams):
        earlier = mapped
        for line in layer:
            near = tree.query(line.geometry, "dwithin", line.width_ft or USUAL_WIDTH_FT)
            new = touched_stretches([line], areas[near])
            new = Stretches(near[new.area], new.ends)
            # Within a layer only a repeated line is the same reach; between layers a near one is.
            new = _not_yet_counted(new, [line], earlier, _SAME_REACH_FT, 0.01)
            mapped += _not_yet_counted(new, [line], mapped, _SAME_LINE_FT, 0.01)
    unmapped = touched_stretches(derived, areas)
    return mapped, _not_yet_counted(unmapped, derived, mapped, _SAME_REACH_FT, 3.0)
