"""The finished grade as a GeoTIFF and as LandXML, in the coordinates of the user's drawing."""

from xml.sax.saxutils import quoteattr

import numpy as np
from rasterio.transform import Affine

from siteanalysis.core.grid import Grid
from siteanalysis.core.tin import Tin
from siteanalysis.errors import printable
from siteanalysis.schema.package import Drawing
from siteanalysis.storage.geotiff import COMPRESSED, geotiff_bytes

_NO_DATA = -9999.0
_IMPERIAL = (
    '<Imperial areaUnit="squareFoot" linearUnit="{}" volumeUnit="cubicYard" '
    'temperatureUnit="fahrenheit" pressureUnit="inchHG"/>'
)
_METRIC = (
    '<Metric areaUnit="squareMeter" linearUnit="meter" volumeUnit="cubicMeter" '
    'temperatureUnit="celsius" pressureUnit="milliBars" elevationUnit="feet"/>'
)


def grading_geotiff(surface: Grid, drawing: Drawing) -> bytes:
    """Return heights in feet, from cells that are square to the drawing."""
    cols = surface.values.shape[1]
    (west, north), (east, _) = drawing.to_drawing(surface.to_feet(np.array([[0, 0], [cols, 0]])))
    cell = (east - west) / cols
    return geotiff_bytes(
        np.nan_to_num(surface.values, nan=_NO_DATA),
        Affine(cell, 0, west, 0, -cell, north),
        "ft",
        crs=drawing.crs.to_wkt(),
        nodata=_NO_DATA,
        **COMPRESSED,
    )


def grading_landxml(tin: Tin, drawing: Drawing, name: str) -> bytes:
    """Return a LandXML 1.2 surface, with heights in feet."""
    units = _METRIC
    if abs(drawing.feet_per_unit - 1) < 0.01:
        is_survey_foot = "US" in drawing.crs.axis_info[0].unit_name
        units = _IMPERIAL.format("USSurveyFoot" if is_survey_foot else "foot")
    code = drawing.crs.to_epsg(100)
    system = f'epsgCode="{code}"' if code else f"ogcWktCode={quoteattr(drawing.crs.to_wkt())}"
    rows = np.column_stack([drawing.to_drawing(tin.xyz[:, :2]), tin.xyz[:, 2]]).tolist()
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        # The schema asks for a date, and the same design is to give the same file.
        '<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" version="1.2" '
        'date="2000-01-01" time="00:00:00">',
        f"<Units>{units}</Units>",
        f"<CoordinateSystem {system}/>",
        f'<Surfaces><Surface name="Finished grade" desc={quoteattr(printable(name))}>',
        '<Definition surfType="TIN"><Pnts>',
        *(f'<P id="{n}">{y:.3f} {x:.3f} {z:.3f}</P>' for n, (x, y, z) in enumerate(rows, 1)),
        "</Pnts><Faces>",
        *(f"<F>{a} {b} {c}</F>" for a, b, c in (tin.faces[:, ::-1] + 1).tolist()),
        "</Faces></Definition></Surface></Surfaces></LandXML>",
    ]
    return "\n".join(lines).encode() + b"\n"
