"""Soil map units and hydrologic groups on a site."""

from dataclasses import replace

import shapely

from siteanalysis.model.geometry import polygonal
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import SOIL_GROUPS, UNKNOWN, SoilUnit


def soils_on(area: Geometry, soils: list[SoilUnit]) -> list[SoilUnit]:
    """Divide an area among map units, largest first. No ground is counted twice or left out."""
    rest = area
    pieces: dict[SoilUnit, list[Geometry]] = {}
    for unit in soils:
        if (piece := polygonal(rest & unit.geometry)).area:
            pieces.setdefault(replace(unit, geometry=None), []).append(piece)
            rest = polygonal(rest - unit.geometry)
    found = [replace(unit, geometry=shapely.union_all(shapes)) for unit, shapes in pieces.items()]
    found.append(SoilUnit(rest, name="Outside the soil survey"))
    return sorted((u for u in found if u.geometry.area >= 0.5), key=lambda u: -u.geometry.area)


def area_by_group(soils: list[SoilUnit]) -> dict[str, float]:
    """Return the sq ft in each hydrologic group that is present."""
    return {
        group: sum(areas)
        for group in (*SOIL_GROUPS, UNKNOWN)
        if (areas := [unit.geometry.area for unit in soils if unit.group == group])
    }
