"""The shapes behind a result, for drawing. All are in ground feet."""

from dataclasses import dataclass, field
from typing import Protocol

from pyproj import CRS

from siteanalysis.core.grid import Coordinates, FloatArray, Geometry, Grid
from siteanalysis.schema.cold_water import ColdWaterScene
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.layers import ContextLayers, Drains, Line, SoilUnit
from siteanalysis.schema.measurements import Depression, Downstream, FlowPath


class Frame(Protocol):
    """The way between ground feet and the globe."""

    @property
    def crs(self) -> CRS:
        """The system of the ground feet."""

    def to_lonlat(self, xy: FloatArray) -> Coordinates:
        """Convert rows of (x, y) to longitude and latitude."""

    def from_lonlat(self, lonlat: FloatArray) -> Coordinates:
        """Convert rows of (longitude, latitude) to (x, y)."""


@dataclass(frozen=True)
class Scene:
    """Everything on a site's map. `steep` marks the patches that count.

    `protective_area` is where the state keeps paving back from water, and
    `possible_protective_area` the further ground on which it may.
    """

    frame: Frame
    dem: Grid
    steep: Grid
    steep_pct: float
    site: Geometry
    disturbed: Geometry
    impervious: Geometry
    existing_impervious: Geometry | None
    soils: list[SoilUnit]
    channels: list[Line]
    disturbed_channel: Geometry
    drainage: Drainage
    downstream: list[Downstream]
    depressions: list[Depression]
    drains: Drains
    around: ContextLayers
    protective_area: Geometry
    possible_protective_area: Geometry


@dataclass(frozen=True)
class DelineatedWatershed:
    """One outlet's watershed. `subarea` is the part that reaches no other outlet first."""

    name: str
    point: Geometry
    snapped_ft: float
    geometry: Geometry
    subarea: Geometry
    sqft: float
    subarea_sqft: float
    complete: bool
    drains_to: str | None
    flow_path: FlowPath
    downstream: Downstream


@dataclass(frozen=True)
class WatershedScene:
    """Everything on a watershed map."""

    frame: Frame
    dem: Grid
    watersheds: list[DelineatedWatershed]
    flow_lines: Geometry
    depressions: list[Depression]
    drains: Drains


@dataclass(frozen=True)
class VillageScene:
    """Everything on the Village's map. The lists follow those of its result."""

    frame: Frame
    heights: Grid
    steep: Grid
    parcels: list[Geometry | None]
    watersheds: list[Geometry]
    proposals: list[Geometry | None]
    around: ContextLayers
    cold_water: ColdWaterScene = field(default_factory=ColdWaterScene)
