"""A design's shapes as a GeoPackage."""

import shapely

from siteanalysis.schema.package import Drawing
from siteanalysis.schema.plan import Feature
from siteanalysis.storage.geopackage import Table, undated_bytes


def design_geopackage(features: list[Feature], drawing: Drawing) -> bytes:
    """Return a layer for each kind of shape. The layer of ponds is there even with none."""
    tables: dict[str, Table] = {}
    for layer in dict.fromkeys(["ponds", *(feature.layer for feature in features)]):
        own = [feature for feature in features if feature.layer == layer]
        tables[layer] = (
            [shapely.transform(f.geometry, drawing.to_drawing) for f in own],
            {"name": [f.name for f in own], "description": [f.description for f in own]},
        )
    return undated_bytes(tables, drawing.crs)
