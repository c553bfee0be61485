"""Vector files: opening them, checking where they lie, and reading their features."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.ingest.crs import (
    System,
    describe,
    horizontal,
    likely_system,
    located,
    miles_between,
    parse_crs,
)
from siteanalysis.ingest.elevation import Elevation
from siteanalysis.ingest.inputs import record_file
from siteanalysis.ingest.text import as_text, field_key, require_file
from siteanalysis.model.grid import Box, Geometry
from siteanalysis.model.notes import Notes
from siteanalysis.model.study import Layer

# Streams, roads and the like need not cross the DEM, but this far off their system is wrong.
NEARBY_MILES = 50
_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json")


@dataclass(frozen=True)
class Feature:
    """A shape in ground feet, its number in the file, and the columns asked for as text."""

    number: int
    geometry: Geometry
    values: dict[str | None, str]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (DataSourceError, DataLayerError, UnicodeError, shapely.errors.ShapelyError) as error:
        hint = " A Shapefile needs its .shx and .dbf beside it." * (path.suffix.lower() == ".shp")
        cause = str(error).split(";")[0].replace(str(path.resolve()), path.name).rstrip(". ")
        raise InputError(
            f"{path}: the file cannot be read ({cause}).{hint} Export or copy it again."
        ) from None


def _layer_name(layer: Layer) -> str:
    names = [str(name) for name, shape in pyogrio.list_layers(layer.path.resolve()) if shape]
    if layer.layer is None and len(names) == 1:
        return names[0]
    for name in names:
        if name.casefold() == (layer.layer or "").casefold():
            return name
    if not names:
        raise InputError(f"{layer.path}: the file holds no shapes. Export it again.")
    fault = f"it has no layer '{layer.layer}'" if layer.layer else "it has several layers"
    raise InputError(
        f"{layer.path}: {fault}. Choose from {', '.join(names)}, "
        f'as {{ path = "...", layer = "{names[0]}" }}.'
    )


class VectorFile:
    """One layer of a file, known to lie within `within_miles` of the DEM.

    `with_strays`, a few features may lie where none can, and are the caller's to deal with.
    """

    def __init__(
        self,
        layer: Layer,
        role: str,
        dem: Elevation,
        notes: Notes,
        within_miles: float = 0,
        *,
        with_strays: bool = False,
    ) -> None:
        self.layer, self.path, self.role, self.notes = layer, layer.path, role, notes
        require_file(self.path, role)
        if self.path.suffix.lower() not in _SUFFIXES:
            raise InputError(
                f"{self.path}: {role} cannot be read from a {self.path.suffix or 'nameless'} file. "
                "Export it as a GeoPackage, a Shapefile or GeoJSON."
            )
        with _reading(self.path):
            self._options: dict[str, Any] = {"layer": _layer_name(layer)}
            if self.path.suffix.lower().endswith("json"):
                self._options["DATE_AS_STRING"] = "YES"
            info = pyogrio.read_info(
                self.path.resolve(),
                force_feature_count=True,
                force_total_bounds=True,
                **self._options,
            )
        record_file(notes, role, self.path)
        self.fields: list[str] = list(info["fields"])
        self.system: System | None = None
        self.place: Geometry | None = None
        box = info["total_bounds"]
        if info["features"] and box is not None:
            crs = parse_crs(info["crs"], layer.crs, self.path)
            if with_strays and crs and not dem.place.intersects(horizontal(crs).place_of(box)):
                box = self._middle_half()
            self.system, self.place = located(self.path, crs, box, dem.place, dem.tiles[0].system)
            if (miles := miles_between(self.place, dem.place)) > within_miles:
                raise InputError(
                    f"{self.path}: {role} does not overlap the DEM, {dem.layer.path.name}. Read as "
                    f"{self.system.name}, it lies at {describe(self.place)}, {miles:,.1f} miles "
                    f"from the DEM at {describe(dem.place)}. "
                    + likely_system(box, dem.place, dem.tiles[0].system)
                )
        else:
            notes.warn(
                f"{self.path.name} ({role}) holds no features. Check that it was exported whole."
            )

    def _middle_half(self) -> Box:
        with _reading(self.path):
            _, bounds = pyogrio.read_bounds(self.path.resolve(), layer=self._options["layer"])
        west, south = np.nanpercentile(bounds[:2], 25, axis=1, method="higher").tolist()
        east, north = np.nanpercentile(bounds[2:], 75, axis=1, method="lower").tolist()
        return west, south, east, north

    def field(self, stated: str | None, usual: Sequence[str] = ()) -> str | None:
        """Return the stated column, else the first of the usual ones that is there."""
        by_key = {field_key(name): name for name in self.fields}
        if stated and self.system and field_key(stated) not in by_key:
            raise InputError(
                f"{self.path}: it has no column '{stated}'.{did_you_mean(stated, self.fields)} "
                f"Its columns are: {', '.join(self.fields) or 'none'}."
            )
        keys = map(field_key, [stated] if stated else usual)
        return next((by_key[key] for key in keys if key in by_key), None)

    def column(self, name: str) -> dict[int, str]:
        """Return one column as text, by feature number, without reading the shapes."""
        table = self._table(columns=[name], read_geometry=False)
        return {number: as_text(value) for number, value in table[name].items()}

    def features(
        self,
        frame: System,
        columns: Sequence[str | None] = (),
        *,
        box: Box | None = None,
        numbers: list[int] | None = None,
        keep_blank: bool = False,
    ) -> list[Feature]:
        """Return all features, those in a box, or those numbered. A column of None reads ""."""
        system = self.system
        if system is None:
            return []
        names = list(dict.fromkeys(filter(None, columns)))
        table = self._table(
            columns=names,
            bbox=box and frame.convert_box(box, system),
            fids=numbers,
            force_2d=True,
            on_invalid="fix",
        )
        blank = table.geometry.isna() | table.geometry.is_empty
        if keep_blank:
            table.loc[blank, table.geometry.name] = shapely.Polygon()
        elif blank.any():
            self.notes.warn(
                f"{self.path.name}: {blank.sum()} feature(s) have no shape and were skipped, "
                f"the first being number {table.index[blank][0]}."
            )
            table = table[~blank]
        shapes = shapely.transform(table.geometry.to_numpy(), lambda xy: system.convert(xy, frame))
        cells = {name: [as_text(value) for value in table[name]] for name in names}
        return [
            Feature(number, shape, {None: ""} | {name: cells[name][row] for name in names})
            for row, (number, shape) in enumerate(zip(table.index, shapes, strict=True))
        ]

    def _table(self, **options: Any) -> Any:
        with _reading(self.path):
            return pyogrio.read_dataframe(
                self.path.resolve(), fid_as_index=True, **self._options, **options
            )

    def fault(self, feature: Feature, problem: str) -> InputError:
        """Return the error for one bad feature."""
        return InputError(f"{self.path}: feature {feature.number} {problem}")
