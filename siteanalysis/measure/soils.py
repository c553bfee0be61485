"""Soil map units and hydrologic groups on a site."""

from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.model.geometry import polygonal
from siteanalysis.model.grid import Array, Geometry, padded
from siteanalysis.model.layers import SOIL_GROUPS, UNKNOWN, SoilUnit


def soil_pieces(areas: Array, soils: list[SoilUnit]) -> tuple[Array, Array, Array]:
    """Cut areas by soil polygons. Return each piece's area, its polygon and its shape.

    Where polygons overlap, the first has the ground.
    """
    shapes = np.array([unit.geometry for unit in soils], object)
    reach = shapely.box(*padded(tuple(shapely.total_bounds(areas)), 1))
    shapes = shapely.intersection(shapes, reach)
    later, earlier = shapely.STRtree(shapes).query(shapes)
    later, earlier = later[later > earlier], earlier[later > earlier]
    laps = shapely.relate_pattern(shapes[later], shapes[earlier], "2********")
    own = shapes.copy()
    for i, j in zip(later[laps], earlier[laps], strict=True):
        own[i] = polygonal(own[i]) - polygonal(shapes[j])
    own = np.array([polygonal(shape) for shape in own], object)
    shapely.prepare(own)
    unit, area = shapely.STRtree(areas).query(own, "intersects")
    pieces = areas[area]
    cut = ~shapely.contains_properly(own[unit], pieces)
    pieces[cut] = shapely.intersection(pieces[cut], own[unit[cut]])
    return area, unit, pieces


def soils_on(area: Geometry, soils: list[SoilUnit]) -> list[SoilUnit]:
    """Divide an area among map units, largest first. No ground is counted twice or left out."""
    pieces: dict[SoilUnit, list[Geometry]] = {}
    for _, unit, piece in zip(*soil_pieces(np.array([area]), soils), strict=True):
        pieces.setdefault(replace(soils[unit], geometry=None), []).append(polygonal(piece))
    found = [replace(unit, geometry=shapely.union_all(shapes)) for unit, shapes in pieces.items()]
    near = [unit.geometry for unit in soils if unit.geometry.intersects(area)]
    rest = area - shapely.union_all(near)
    found.append(SoilUnit(polygonal(rest), name="Outside the soil survey"))
    return sorted((u for u in found if u.geometry.area >= 0.5), key=lambda u: -u.geometry.area)


def area_by_group(soils: list[SoilUnit]) -> dict[str, float]:
    """Return the sq ft in each hydrologic group that is present."""
    return {
        group: sum(areas)
        for group in (*SOIL_GROUPS, UNKNOWN)
        if (areas := [unit.geometry.area for unit in soils if unit.group == group])
    }
