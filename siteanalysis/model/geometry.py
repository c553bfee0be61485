"""Shapely operations that reading, measuring and drawing share."""

import numpy as np
import shapely

from siteanalysis.model.grid import Array, Geometry


def parts(geometry: Geometry, dimension: int) -> list[Geometry]:
    """Return a geometry's points (0), lines (1) or polygons (2), however they are nested."""
    if hasattr(geometry, "geoms"):
        return [part for member in geometry.geoms for part in parts(member, dimension)]
    wanted = not geometry.is_empty and shapely.get_dimensions(geometry) == dimension
    return [geometry] if wanted else []


def polygonal(geometry: Geometry) -> Geometry:
    """Drop the stray points and lines that an overlay or a repair leaves."""
    return shapely.MultiPolygon(parts(geometry, 2))


def strip(line: Geometry, width_ft: float) -> Geometry:
    """Return the ground that a line covers at a width, with square-cut ends."""
    return line.buffer(width_ft / 2, cap_style="flat", join_style="mitre", mitre_limit=2)


def stations_ft(xy: Array) -> Array:
    """Return the distance along a line to each of its points."""
    return np.concatenate([[0], np.hypot(*np.diff(xy, axis=0).T).cumsum()])


def points_along(line: Geometry, spacing_ft: float) -> Array:
    """Return evenly spaced (x, y) along a line, ends included."""
    xy = shapely.get_coordinates(line)
    along = stations_ft(xy)
    stations = np.linspace(0, along[-1], int(along[-1] / spacing_ft) + 2)
    return np.stack([np.interp(stations, along, xy[:, axis]) for axis in (0, 1)], axis=1)


def segments_of(lines: Array) -> tuple[Array, Array]:
    """Return the segments of lines or rings as rows of (x, y, x, y), and whose each is."""
    xy, line = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero((np.diff(line) == 0) & (xy[1:] != xy[:-1]).any(axis=1))
    return np.hstack([xy[starts], xy[starts + 1]]), line[starts]


def edges_of(areas: Array) -> tuple[Array, Array]:
    """Return the edges of polygons, with holes running against shells, and whose each is."""
    polygons, area = shapely.get_parts(areas, return_index=True)
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    edges, ring = segments_of(rings)
    return edges, area[polygon[ring]]


def nearly_closes(line: Geometry) -> bool:
    """Tell whether a line all but meets itself, and so is an outline whatever its pen's width."""
    return bool(shapely.minimum_bounding_radius(line.boundary or line.centroid) < line.length / 20)


def middle(area: Geometry) -> Geometry:
    """Return the roomiest place for a label."""
    largest = max(parts(area, 2), key=lambda part: part.area)
    return shapely.get_point(shapely.maximum_inscribed_circle(largest), 0)
