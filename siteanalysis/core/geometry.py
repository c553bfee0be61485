"""Shapely operations that reading, measuring and drawing share."""

from collections.abc import Iterable, Sequence
from typing import Literal, overload

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely import LineString, MultiLineString, MultiPolygon, Point, Polygon

from siteanalysis.core.grid import FloatArray, Geometry, GeometryArray, IntArray


@overload
def parts(geometry: Geometry, dimension: Literal[0]) -> list[Point]: ...
@overload
def parts(geometry: Geometry, dimension: Literal[1]) -> list[LineString]: ...
@overload
def parts(geometry: Geometry, dimension: Literal[2]) -> list[Polygon]: ...
@overload
def parts(geometry: Geometry, dimension: int) -> Sequence[Geometry]: ...
def parts(geometry: Geometry, dimension: int) -> Sequence[Geometry]:
    """Return a geometry's points (0), lines (1) or polygons (2), however they are nested."""
    if hasattr(geometry, "geoms"):
        return [part for member in geometry.geoms for part in parts(member, dimension)]
    wanted = not geometry.is_empty and shapely.get_dimensions(geometry) == dimension
    return [geometry] if wanted else []


def polygonal(geometry: Geometry) -> MultiPolygon:
    """Drop the stray points and lines that an overlay or a repair leaves."""
    return MultiPolygon(parts(geometry, 2))


def lineal(geometry: Geometry) -> MultiLineString:
    """Keep only a geometry's lines."""
    return MultiLineString(parts(geometry, 1))


def multipolygon(shapes: Iterable[Geometry]) -> MultiPolygon:
    """Collect the polygons of several shapes, without merging any."""
    return MultiPolygon([polygon for shape in shapes for polygon in parts(shape, 2)])


def multiline(shapes: Iterable[Geometry]) -> MultiLineString:
    """Collect the lines of several shapes, without merging any."""
    return MultiLineString([line for shape in shapes for line in parts(shape, 1)])


# Shapely gives one shape or an array of them, by the dimensions of what it is given, which its
# types cannot tell. These three always give an array.
def point_array(xy: ArrayLike) -> GeometryArray:
    """Return a point for each row of (x, y)."""
    return np.asarray(shapely.points(np.asarray(xy)))


def line_array(xy: ArrayLike, indices: IntArray | None = None) -> GeometryArray:
    """Return a line for each stack of (x, y) rows, or for each run of rows with one index."""
    return np.asarray(shapely.linestrings(np.asarray(xy), indices=indices))


def polygon_array(rings: ArrayLike) -> GeometryArray:
    """Return a polygon for each ring, or for each stack of (x, y) rows."""
    return np.asarray(shapely.polygons(np.asarray(rings)))


def strip(line: Geometry, width_ft: float) -> Geometry:
    """Return the ground that a line covers at a width, with square-cut ends."""
    return line.buffer(width_ft / 2, cap_style="flat", join_style="mitre", mitre_limit=2)


def ends_of(line: Geometry) -> tuple[Point, Point]:
    """Return where a line starts, and where it stops."""
    xy = shapely.get_coordinates(line)
    return Point(xy[0]), Point(xy[-1])


def stations_ft(xy: FloatArray) -> FloatArray:
    """Return the distance along a line to each of its points."""
    return np.concatenate([[0], np.hypot(*np.diff(xy, axis=0).T).cumsum()])


def points_along(line: Geometry, spacing_ft: float) -> FloatArray:
    """Return evenly spaced (x, y) along a line, ends included."""
    xy = shapely.get_coordinates(line)
    along = stations_ft(xy)
    stations = np.linspace(0, along[-1], int(along[-1] / spacing_ft) + 2)
    return np.stack([np.interp(stations, along, xy[:, axis]) for axis in (0, 1)], axis=1)


def segments_of(lines: GeometryArray) -> tuple[FloatArray, IntArray]:
    """Return the segments of lines or rings as rows of (x, y, x, y), and whose each is."""
    xy, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero((np.diff(line) == 0) & (xy[1:] != xy[:-1]).any(axis=1))
    return np.hstack([xy[starts], xy[starts + 1]]), line[starts]


def edges_of(areas: GeometryArray) -> tuple[FloatArray, IntArray]:
    """Return the edges of polygons, with holes running against shells, and whose each is."""
    polygons, area = shapely.get_parts(areas, return_index=True)
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    edges, ring = segments_of(rings)
    return edges, area[polygon[ring]]


def nearly_closes(line: Geometry) -> bool:
    """Tell whether a line all but meets itself, and so is an outline whatever its pen's width."""
    return bool(shapely.minimum_bounding_radius(line.boundary or line.centroid) < line.length / 20)


def unbent_ft(areas: GeometryArray) -> FloatArray:
    """Return the length of the rectangle that has each polygon's area A and perimeter P.

    L = P / 4 + sqrt((P / 4)^2 - A), which follows a strip around its bends.
    """
    quarter_ft = shapely.length(areas) / 4
    return np.asarray(quarter_ft + np.sqrt(np.maximum(quarter_ft**2 - shapely.area(areas), 0)))


def run_ft(area: Geometry) -> float:
    """Return how far a line can run within an area, through each of its parts in turn."""
    pieces = np.array(parts(area, 2), object)
    return float(np.maximum(2 * shapely.minimum_bounding_radius(pieces), unbent_ft(pieces)).sum())


def grown(area: Geometry, margin_ft: float) -> Geometry:
    """Return an area with a margin around it, or with a negative one taken off. Corners stay."""
    return polygonal(area.buffer(margin_ft, join_style="mitre", mitre_limit=1.5))


def bridged(area: Geometry, radius_ft: float, quad_segs: int = 4) -> Geometry:
    """Return an area with each gap filled that a circle cannot enter.

    GEOS alone can shrink a shape into one that crosses itself.
    """
    closed = area.buffer(radius_ft, quad_segs).buffer(-radius_ft, quad_segs)
    return polygonal(shapely.make_valid(closed))


def wider_than(area: Geometry, width_ft: float) -> Geometry:
    """Return an area without the parts of it that are narrower than a width."""
    half_ft = width_ft / 2 - 0.1
    return grown(grown(area, -half_ft), half_ft)


def free_ends(lines: Geometry, back_ft: float) -> tuple[FloatArray, FloatArray]:
    """Return the (x, y) of each end that meets no other, and the unit vector that it points in.

    The direction is that of the last `back_ft` of its line.
    """
    merged = np.array(parts(shapely.line_merge(lines), 1), object)
    along_ft = np.minimum(back_ft, shapely.length(merged))
    ends, inward = (
        shapely.get_coordinates(shapely.line_interpolate_point(np.tile(merged, 2), at_ft))
        for at_ft in (
            np.append(np.zeros(merged.size), shapely.length(merged)),
            np.append(along_ft, shapely.length(merged) - along_ft),
        )
    )
    _, place, uses = np.unique(ends.round(3), axis=0, return_inverse=True, return_counts=True)
    headings = ends - inward
    is_free = (uses[place.ravel()] == 1) & headings.any(axis=1)
    return ends[is_free], headings[is_free] / np.hypot(*headings[is_free].T)[:, None]


def middle(area: Geometry) -> Point:
    """Return the roomiest place for a label."""
    largest = max(parts(area, 2), key=lambda part: part.area)
    return Point(shapely.maximum_inscribed_circle(largest).coords[0])


def simplified(area: Geometry, tolerance_ft: float) -> Geometry:
    """Return an area with fewer corners. GEOS alone can leave one part inside another."""
    return polygonal(shapely.make_valid(area.simplify(tolerance_ft), method="structure"))
