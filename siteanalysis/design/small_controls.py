"""A silt fence and a tracking pad for a small job that has drawn neither."""

import numpy as np
import shapely
from scipy import ndimage
from shapely.ops import substring

from siteanalysis.core.geometry import ends_of, parts
from siteanalysis.core.grid import Geometry, Grid

_STEP_FT, _ACROSS_FT, _LEAST_FENCE_FT = 2.0, 6.0, 8.0
# Ground that falls less than this sheds water any way. Otherwise it has to cross the fence.
_LEVEL_FT, _LEAST_CROSSING = 0.02, 0.25
_PAD_FT, _PAD_WIDTH_FT = 50.0, 12.0
_AS_NEAR_FT, _LEAST_GATE_FT = 1.0, 8.0


def downhill_fences(disturbed: Geometry, ground: Grid, open_at: Geometry) -> list[Geometry]:
    """Return the stretches of the limits that water crosses on its way out."""
    fences = []
    for area in parts(shapely.orient_polygons(disturbed), 2):
        xy = shapely.get_coordinates(area.exterior.segmentize(_STEP_FT))
        along = np.gradient(xy, axis=0)
        outward = along[:, ::-1] * (1, -1) / np.hypot(*along.T).clip(1e-9)[:, None]
        step = _ACROSS_FT * outward
        out_ft, along_ft = (
            ground.sample(xy - way) - ground.sample(xy + way)
            for way in (step, step[:, ::-1] * (1, -1))
        )
        fall_ft = np.hypot(out_ft, along_ft)
        is_dry = (fall_ft > _LEVEL_FT) & (out_ft < _LEAST_CROSSING * fall_ft)
        runs = ndimage.find_objects(ndimage.label(~is_dry)[0])
        fences += [shapely.LineString(xy[run]) for (run,) in runs if len(xy[run]) > 1]
    joined = shapely.line_merge(shapely.MultiLineString(fences)) - open_at
    return [line for line in parts(joined, 1) if line.length >= _LEAST_FENCE_FT]


def entrance_pad(
    disturbed: Geometry,
    drives: list[Geometry],
    road: Geometry,
    length_ft: float = _PAD_FT,
    width_ft: float = _PAD_WIDTH_FT,
) -> Geometry:
    """Return a pad from the drive's end that is nearest the road, or else from the limits'."""
    lines = [line for drive in drives for line in parts(drive, 1)]
    if lines:
        drive = min(lines, key=road.distance)
        start, end = ends_of(drive)
        way = drive.reverse() if road.distance(end) < road.distance(start) else drive
    else:
        way = _way_in(disturbed, road, length_ft)
    return substring(way, 0, length_ft).buffer(width_ft / 2, cap_style="flat")


def _way_in(disturbed: Geometry, road: Geometry, length_ft: float) -> shapely.LineString:
    """Return a line in from the edge that is nearest the road: square to it, if that has room."""
    edge = disturbed.boundary
    near = shapely.line_merge(edge & road.buffer(edge.distance(road) + _AS_NEAR_FT))
    gate = max(parts(near, 1), key=lambda line: line.length)
    middle, (start, end) = gate.interpolate(0.5, normalized=True), ends_of(gate)
    if (width_ft := start.distance(end)) >= _LEAST_GATE_FT:
        east, north = np.subtract(end.coords[0], start.coords[0]) * length_ft / width_ft
        for side in (1, -1):
            inner = shapely.Point(middle.x - side * north, middle.y + side * east)
            if disturbed.buffer(_AS_NEAR_FT).covers(way := shapely.LineString([middle, inner])):
                return way
    return shapely.LineString([middle, disturbed.point_on_surface()])
