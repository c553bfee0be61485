"""Reading the layers of a study, which every site and parcel in it shares."""

import math
from dataclasses import replace
from pathlib import Path

import shapely

from siteanalysis.core.grid import Box, Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.files.inputs import record_file
from siteanalysis.io.layers.cold_water import read_cold_water
from siteanalysis.io.layers.pipes import read_pipe_lines
from siteanalysis.io.layers.soils import read_soils, with_overrides
from siteanalysis.io.layers.wet_ground import read_floodplain, read_wetlands
from siteanalysis.io.permits.placing import in_feet, on_their_parcels
from siteanalysis.io.permits.table import read_permits
from siteanalysis.io.permits.written import ask_about_lost, log_of, lost_rows
from siteanalysis.io.spatial.crs import CoordinateSystem, miles_between
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.spatial.shapes import ShapeKind, read_area, read_named, read_streams
from siteanalysis.io.spatial.vectors import NEARBY_MILES, ReadingContext, VectorFile
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import ContextLayers, Drains, Line, Named, Parcel
from siteanalysis.schema.permit_record import RecordedPermit
from siteanalysis.schema.study import Layer, Study

# How far around a site its layers are read.
CONTEXT_FT = 1000.0
_BLANK_MILES = 1
# Streams, roads and the like need not cross the DEM, and a boundary may be anywhere.
_NEARBY = (
    *("streams", "cold_water", "roads", "wetlands", "floodplain", "buildings", "soil_overrides"),
    *(
        "culverts",
        "storm_sewers",
        "closed_depressions",
        "drainage_areas",
        "flow_paths",
        "proposals",
    ),
)


def reach_miles(role: str) -> float:
    """Return how far from the DEM a layer may lie."""
    if role == "layers.boundary":
        return math.inf
    return NEARBY_MILES if role.rpartition(".")[2] in _NEARBY else 0


class StudyReader:
    """Opens a study's DEMs, and reads its other layers into a ground frame."""

    frame: CoordinateSystem
    _forgives_soils = False

    def __init__(self, path: Path, study: Study, log: InputLog) -> None:
        self._path, self._study, self._log = path, study, log
        if study.layers.dem is None:
            raise InputError(
                f'{path}: no DEM is given. Add dem = "..." under [layers], here or in a '
                "siteanalysis.toml in this folder or above it."
            )
        regional, crs = study.layers.regional_dem, study.settings.crs
        self.dem = Elevation(study.layers.dem, "layers.dem", log, usual_crs=crs)
        self.regional_dem = (
            Elevation(regional, "layers.regional_dem", log, self.dem.place, usual_crs=crs)
            if regional
            else None
        )
        self._reading = ReadingContext(self.dem, log, study.settings.vector_engine, crs=crs)

    def _open(self, layer: Layer, role: str, *, with_strays: bool = False) -> VectorFile:
        return VectorFile(layer, role, self._reading, reach_miles(role), with_strays=with_strays)

    def _area(self, layer: Layer | None, role: str, box: Box | None = None) -> Geometry | None:
        return None if layer is None else read_area(self._open(layer, role), self.frame, box)

    def _pipes(self, layer: Layer | None, role: str) -> list[Line] | None:
        if layer is None:
            return None
        return read_pipe_lines(self._open(layer, role), self.frame)

    def _named(self, layer: Layer | None, role: str, kind: ShapeKind) -> list[Named]:
        return read_named(self._open(layer, role), self.frame, kind) if layer else []

    def placed(self, permits: list[RecordedPermit], path: Path) -> list[RecordedPermit]:
        """Return a file's permits in ground feet, each on its parcel if that can be found."""
        permits, layer = (
            in_feet(permits, path, self.frame, self.dem.place),
            self._study.layers.parcels,
        )
        if layer is None or all(permit.parcel for permit in permits):
            return permits
        file = self._reading.opened.get("layers.parcels") or self._open(layer, "layers.parcels")
        return on_their_parcels(permits, file, layer, self.frame)

    def recorded_permits(self, path: Path | None) -> list[RecordedPermit]:
        """Read a permit record, without what came before the ordinance.

        A row that it has lost may or may not be meant to count, which is how an approved one does.
        """
        if path is None:
            return []
        role = "settings.permit_record"
        permits = read_permits(path, role).permits
        record_file(self._log, role, path)
        if lost := lost_rows(path, permits):
            record_file(self._log, role, log_of(path))
            question = ask_about_lost(path, lost)
            self._log.warn(question.code, question.words)
            permits += [replace(r, status="approved") for r in lost if r.status != "withdrawn"]
        permits = self.placed(permits, path)
        adopted = self._study.settings.ordinance_adopted
        return [each for each in permits if not (adopted and each.date and each.date < adopted)]

    def surroundings(
        self, box: Box, parcels: list[Parcel], soil_groups: dict[str, str], *, for_work: bool = True
    ) -> ContextLayers:
        """Read what lies in a box, and all of the streams and drains.

        Roads and buildings matter only `for_work` that is proposed.
        """
        layers, frame = self._study.layers, self.frame
        soils = streams = open_water = cold_reaches = roads = wetlands = floodplain = None
        if layers.soils:
            file = self._open(layers.soils, "layers.soils")
            soils = read_soils(
                file, layers.soils, frame, box, soil_groups, forgiving=self._forgives_soils
            )
        if layers.soil_overrides:
            file = self._open(layers.soil_overrides, "layers.soil_overrides")
            soils = with_overrides(soils or [], file, frame, box, forgiving=self._forgives_soils)
        if layers.streams:
            streams, open_water = read_streams(self._open(layers.streams, "layers.streams"), frame)
        if layers.cold_water:
            file = self._open(layers.cold_water, "layers.cold_water")
            cold_reaches = read_cold_water(file, layers.cold_water, frame)
        if layers.roads and for_work:
            road_features = self._open(layers.roads, "layers.roads").features(frame, box=box)
            roads = shapely.GeometryCollection([road.geometry for road in road_features])
        if layers.wetlands:
            wetlands = read_wetlands(self._open(layers.wetlands, "layers.wetlands"), frame, box)
        if layers.floodplain:
            file = self._open(layers.floodplain, "layers.floodplain")
            floodplain = read_floodplain(file, frame, box)
        buildings = layers.buildings if for_work else None
        return ContextLayers(
            parcels=parcels,
            soils=soils,
            streams=streams,
            open_water=open_water,
            cold_reaches=cold_reaches,
            drains=Drains(
                self._pipes(layers.culverts, "layers.culverts") or [],
                self._pipes(layers.storm_sewers, "layers.storm_sewers") or [],
                self._named(layers.closed_depressions, "layers.closed_depressions", "any"),
            ),
            boundary=self._area(layers.boundary, "layers.boundary"),
            roads=roads,
            wetlands=wetlands,
            floodplain=floodplain,
            buildings=self._area(buildings, "layers.buildings", box),
            doubts=self._reading.doubts("layers."),
            blank=tuple(
                key for key in ("streams", "wetlands", "floodplain") if self._is_blank(key)
            ),
        )

    def _is_blank(self, key: str) -> bool:
        """Tell whether a layer is given, and has nothing near the DEM."""
        file = self._reading.opened.get(f"layers.{key}")
        if file is None:
            return False
        return file.place is None or miles_between(file.place, self.dem.place) > _BLANK_MILES
