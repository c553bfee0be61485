"""Tables as the bytes of a GeoPackage."""

import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from siteanalysis.core.grid import Array, Geometry
from siteanalysis.errors import no_room_in_temporary_folder

if TYPE_CHECKING:
    from pandas import DataFrame

Columns = dict[str, list[Any]]
# A table with None for its shapes has no geometry column.
Table = tuple[Sequence[Geometry | None] | None, Columns]


def geopackage_bytes(tables: Mapping[str, "DataFrame"], **options: Any) -> bytes:
    """Return a file with a layer for each data frame. `options` are pyogrio's."""
    with _scratch_file() as path:
        for name, table in tables.items():
            pyogrio.write_dataframe(table, path, name, **options)
        return _whole(path, sum("geometry" in table for table in tables.values()))


def undated_bytes(tables: Mapping[str, Table], crs: CRS) -> bytes:
    """Return a file with no date in it, so that the same tables give the same bytes.

    This needs no pandas, which takes longer to import than most files take to write.
    """
    code = crs.to_epsg()
    system = f"EPSG:{code}" if code else crs.to_wkt("WKT1_GDAL")
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z"})
    try:
        with _scratch_file() as path:
            for name, (shapes, columns) in tables.items():
                pyogrio.raw.write(
                    path,
                    None if shapes is None else shapely.to_wkb(np.array(shapes, object)),
                    [_field(values) for values in columns.values()],
                    list(columns),
                    layer=name,
                    geometry_type=None if shapes is None else _geometry_type(shapes),
                    crs=None if shapes is None else system,
                    dataset_options={"VERSION": "1.2"},
                )
            return _whole(path, sum(shapes is not None for shapes, _ in tables.values()))
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": None})


def _field(values: list[Any]) -> Array:
    """Return numbers as numbers, with NaN for a blank, and anything mixed as text."""
    kinds = set(map(type, values))
    filled = kinds - {NoneType}
    if filled and filled <= {bool, np.bool_}:
        return np.array(values, object if NoneType in kinds else bool)
    if filled and all(issubclass(kind, int | float | np.number) for kind in filled):
        return np.array(values, float if NoneType in kinds else None)
    return np.array(values, object)


def _geometry_type(shapes: Sequence[Geometry | None]) -> str:
    kinds = {type(shape).__name__ for shape in shapes if shape is not None}
    return kinds.pop() if len(kinds) == 1 else "Unknown"


@contextmanager
def _scratch_file() -> Iterator[Path]:
    """Build in the temporary folder, since SQLite's locks are not safe on a network drive."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            yield Path(folder) / "layers.gpkg"
        except (DataSourceError, DataLayerError, sqlite3.Error) as error:
            raise no_room_in_temporary_folder("A GeoPackage") from error


def _whole(path: Path, spatial_layers: int) -> bytes:
    # A layer's index is written last, and GDAL says nothing if there is no room for it.
    if _count_spatial_indexes(path) < spatial_layers:
        raise no_room_in_temporary_folder("A GeoPackage")
    return path.read_bytes()


def _count_spatial_indexes(path: Path) -> int:
    query = "SELECT count(*) FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%rtree%'"
    with closing(sqlite3.connect(path)) as database:
        return int(database.execute(query).fetchone()[0])
