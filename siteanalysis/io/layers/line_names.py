"""The names that a layer gives its streets or its streams."""

from siteanalysis.core.grid import Box
from siteanalysis.io.files.text import is_blank
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.shapes import NAME_FIELDS
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.schema.cold_water import NamedLine

# A whole name comes before a column that may hold it without its "Street".
STREET_FIELDS = (
    *("fullname", "full_street_name", "road_name", "rd_name", "street_name", "name"),
    *("st_name", "street", "road", "label"),
)
STREAM_FIELDS = NAME_FIELDS
_NO_NAMES = ("unnamed", "unknown", "no name")


def read_named_lines(
    file: VectorFile, frame: CoordinateSystem, fields: tuple[str, ...], box: Box
) -> list[NamedLine]:
    """Return each feature in a box, with the name in the first of the columns that there is."""
    column = file.field(None, fields)
    lines = []
    for feature in file.features(frame, [column], box=box):
        name = " ".join(feature.values[column].split())
        is_nameless = is_blank(name) or name.casefold() in _NO_NAMES
        lines.append(NamedLine("" if is_nameless else name, feature.geometry))
    return lines
