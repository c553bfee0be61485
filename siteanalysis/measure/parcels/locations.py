"""Where each of many parcels is, and what it is near."""

import numpy as np
import pandas as pd
import shapely

from siteanalysis.core.grid import GeometryArray
from siteanalysis.measure.overlay import nearest_ft
from siteanalysis.schema.layers import ContextLayers
from siteanalysis.schema.scene import Frame

WETLAND_SEARCH_FT = 5280


def locate(areas: GeometryArray, around: ContextLayers, frame: Frame) -> pd.DataFrame:
    """Return a point on each area, and its straight distances to a stream and to a wetland.

    Distances are from the area's edge, and NaN where none is mapped within the search. The point
    decides whether the area is `in_boundary`.
    """
    streams = [line.geometry for line in around.streams or []]
    to_stream_ft = nearest_ft(areas, [*streams, around.cold_water])
    to_wetland_ft = nearest_ft(areas, [around.wetlands] if around.wetlands else [])
    to_wetland_ft[to_wetland_ft > WETLAND_SEARCH_FT] = np.nan
    points = shapely.get_coordinates(shapely.point_on_surface(areas))
    longitude, latitude = frame.to_lonlat(points).round(6).T
    in_boundary = None
    if around.boundary:
        in_boundary = np.where(shapely.contains_xy(around.boundary, points), "yes", "no")
    return pd.DataFrame(
        {
            "to_stream_ft": to_stream_ft.round(),
            "to_wetland_ft": to_wetland_ft.round(),
            "in_boundary": in_boundary,
            "longitude": longitude,
            "latitude": latitude,
        }
    )
