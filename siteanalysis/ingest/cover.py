"""Land cover, as polygons that each name a TR-55 cover."""

from collections import defaultdict

import shapely

from siteanalysis.errors import InputError
from siteanalysis.ingest.cover_names import cover_name
from siteanalysis.ingest.crs import System
from siteanalysis.ingest.shapes import polygon_of
from siteanalysis.ingest.vectors import VectorFile
from siteanalysis.model.grid import Box, Geometry
from siteanalysis.model.study import CoverLayer


def read_cover(file: VectorFile, layer: CoverLayer, frame: System, box: Box) -> dict[str, Geometry]:
    """Return the ground under each cover."""
    column = file.field(layer.cover_field, ("cover", "landcover", "tr55"))
    if column is None and file.system:
        raise InputError(
            f"{file.path}: no 'cover' column is among: {', '.join(file.fields) or 'none'}. "
            'Name the one that holds TR-55 covers, as { path = "...", cover_field = "..." }.'
        )
    shapes = defaultdict(list)
    for feature in file.features(frame, [column], box=box):
        where = f"{file.path}: the cover of feature {feature.number}"
        shapes[cover_name(feature.values[column], where)].append(polygon_of(file, feature))
    return {name: shapely.union_all(areas) for name, areas in shapes.items()}
