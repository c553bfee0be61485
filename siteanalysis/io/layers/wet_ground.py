"""Wetlands and the floodplain, as their publishers map them."""

import math

import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import Box, Geometry
from siteanalysis.core.questions import ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.shapes import areas_of, polygon_of, read_area
from siteanalysis.io.spatial.vectors import VectorFile

# An inventory marks with a point a wetland that is too small to outline. This size is no rule's.
_POINT_WETLAND_ACRES = 2
# FEMA's flood hazard layer covers dry land too, as these zones.
_OUTSIDE_THE_FLOODPLAIN = ("B", "C", "X")


def read_wetlands(file: VectorFile, frame: CoordinateSystem, box: Box | None) -> Geometry:
    """Return the wetlands that are outlined. One that is only a point is a doubt."""
    if file.is_drawing:
        return read_area(file, frame, box)
    features = file.features(frame, box=box)
    outlined = [polygon_of(file, each) for each in features if each.geometry.length]
    wetlands = polygonal(shapely.union_all(outlined))
    points = [point for each in features for point in parts(each.geometry, 0)]
    if loose := shapely.MultiPoint([point for point in points if not wetlands.intersects(point)]):
        file.doubt(
            f"{file.path.name} marks a wetland with only a point. Each may be as large as "
            f"{_POINT_WETLAND_ACRES} acres.",
            ask("wetland_edge", "Where does a delineation put the wetland's edge?"),
            loose.buffer(math.sqrt(_POINT_WETLAND_ACRES * SQFT_PER_ACRE / math.pi)),
        )
    return wetlands


def read_floodplain(file: VectorFile, frame: CoordinateSystem, box: Box | None) -> Geometry:
    """Return a layer's areas, but for those that FEMA zones as outside the 100-year flood."""
    zone = file.field(None, ("fld_zone",))
    areas = [
        area.geometry
        for area in areas_of(file, frame, [zone], box)
        if area.values.get(zone, "").upper() not in _OUTSIDE_THE_FLOODPLAIN
    ]
    return polygonal(shapely.union_all(areas))
