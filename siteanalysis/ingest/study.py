"""Reading the layers of a study, which every site and parcel in it shares."""

import math
from pathlib import Path

import shapely

from siteanalysis.errors import InputError
from siteanalysis.ingest.cold_water import read_cold_water
from siteanalysis.ingest.crs import System
from siteanalysis.ingest.elevation import Elevation
from siteanalysis.ingest.shapes import ShapeKind, read_area, read_lines, read_named
from siteanalysis.ingest.soils import read_soils
from siteanalysis.ingest.vectors import NEARBY_MILES, VectorFile
from siteanalysis.model.grid import Box, Geometry
from siteanalysis.model.layers import Drains, Line, Named, Parcel, Surroundings
from siteanalysis.model.notes import Notes
from siteanalysis.model.study import Layer, Study


class StudyReader:
    """Opens a study's DEMs, and reads its other layers into a ground frame."""

    frame: System

    def __init__(self, path: Path, study: Study, notes: Notes) -> None:
        self._path, self._study, self._notes = path, study, notes
        if study.layers.dem is None:
            raise InputError(
                f'{path}: no DEM is given. Add dem = "..." under [layers], here or in a '
                "siteanalysis.toml in this folder or above it."
            )
        self.dem = Elevation(study.layers.dem, "layers.dem", notes)
        regional = study.layers.regional_dem
        self.regional_dem = Elevation(regional, "layers.regional_dem", notes) if regional else None

    def _open(self, layer: Layer, role: str, within_miles: float = 0) -> VectorFile:
        return VectorFile(layer, role, self.dem, self._notes, within_miles)

    def _area(
        self, layer: Layer | None, role: str, box: Box | None = None, miles: float = 0
    ) -> Geometry | None:
        return layer and read_area(self._open(layer, role, miles), self.frame, box)

    def _lines(self, layer: Layer | None, role: str) -> list[Line] | None:
        if layer is None:
            return None
        return read_lines(self._open(layer, role, NEARBY_MILES), self.frame)

    def _named(self, layer: Layer | None, role: str, kind: ShapeKind) -> list[Named]:
        return read_named(self._open(layer, role, NEARBY_MILES), self.frame, kind) if layer else []

    def surroundings(
        self, box: Box, parcels: list[Parcel], soil_groups: dict[str, str], *, for_work: bool = True
    ) -> Surroundings:
        """Read what lies in a box, and all of the streams and drains.

        Roads and buildings matter only `for_work` that is proposed.
        """
        layers, frame = self._study.layers, self.frame
        soils = cold_reaches = roads = None
        if layers.soils:
            file = self._open(layers.soils, "layers.soils")
            soils = read_soils(file, layers.soils, frame, box, soil_groups)
        if layers.cold_water:
            file = self._open(layers.cold_water, "layers.cold_water", NEARBY_MILES)
            cold_reaches = read_cold_water(file, layers.cold_water, frame)
        if layers.roads and for_work:
            found = self._open(layers.roads, "layers.roads", NEARBY_MILES).features(frame, box=box)
            roads = shapely.GeometryCollection([road.geometry for road in found])
        buildings = layers.buildings if for_work else None
        return Surroundings(
            parcels=parcels,
            soils=soils,
            streams=self._lines(layers.streams, "layers.streams"),
            cold_reaches=cold_reaches,
            drains=Drains(
                self._lines(layers.culverts, "layers.culverts") or [],
                self._lines(layers.storm_sewers, "layers.storm_sewers") or [],
                self._named(layers.closed_depressions, "layers.closed_depressions", "any"),
            ),
            boundary=self._area(layers.boundary, "layers.boundary", miles=math.inf),
            roads=roads,
            wetlands=self._area(layers.wetlands, "layers.wetlands", box, NEARBY_MILES),
            floodplain=self._area(layers.floodplain, "layers.floodplain", box, NEARBY_MILES),
            buildings=self._area(buildings, "layers.buildings", box, NEARBY_MILES),
        )
