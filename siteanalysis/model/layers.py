"""Clean layers, in ground feet. None is a layer that was not given; an empty one was."""

from dataclasses import dataclass, field

import shapely

from siteanalysis.model.bounds import Receiver
from siteanalysis.model.grid import Geometry, Grid

SOIL_GROUPS = ("A", "B", "C", "D", "A/D", "B/D", "C/D")
UNKNOWN = "unknown"
WATER = "water"
# What parcel layers put in the number column of ground that is no parcel.
NOT_PARCELS = ("ROW", "RR", "ROAD", "ALLEY", "HYDRO", "WATER", "GAP", "OVERLAP")


@dataclass(frozen=True)
class Line:
    """A centreline: a drive, a trench or a channel. `number` is its feature's, in its file."""

    geometry: Geometry
    width_ft: float | None = None
    depth_ft: float | None = None
    number: int = 0


@dataclass(frozen=True)
class ColdReach:
    """A line or an area of cold water."""

    geometry: Geometry
    receiver: Receiver
    width_ft: float | None = None


@dataclass(frozen=True)
class Parcel:
    """One row of the parcel layer."""

    parcel_id: str
    geometry: Geometry


@dataclass(frozen=True)
class SoilUnit:
    """Ground in one soil map unit."""

    geometry: Geometry
    key: str = ""
    symbol: str = ""
    name: str = ""
    group: str = UNKNOWN
    is_water: bool = False
    is_erodible: bool = False
    k: float | None = None
    bedrock_ft: float | None = None
    water_table_ft: float | None = None


@dataclass(frozen=True)
class CoverMap:
    """Land cover: named polygons, then `elsewhere` on all other ground."""

    polygons: dict[str, Geometry] = field(default_factory=dict)
    elsewhere: str = UNKNOWN


@dataclass(frozen=True)
class Work:
    """What the proposal draws."""

    disturbance: Geometry | None = None
    impervious: Geometry | None = None
    drives: list[Line] | None = None
    trenches: list[Line] = field(default_factory=list)
    grading: Grid | None = None

    @property
    def drawn(self) -> Geometry:
        """Every shape, with lines at no width."""
        lines = [line.geometry for line in [*(self.drives or []), *self.trenches]]
        return shapely.union_all([self.disturbance, self.impervious, *lines])


@dataclass(frozen=True)
class Named:
    """A drawn shape, with the name that it was given, if any, and where it was found."""

    name: str
    geometry: Geometry
    source: str


@dataclass(frozen=True)
class Drains:
    """What a DEM does not show about where water goes."""

    culverts: list[Line] = field(default_factory=list)
    sewers: list[Line] = field(default_factory=list)
    closed: list[Named] = field(default_factory=list)


@dataclass(frozen=True)
class DrawnDrainage:
    """An engineer's own drainage areas and flow paths, for before or for after the work."""

    areas: list[Named] = field(default_factory=list)
    flow_paths: list[Named] = field(default_factory=list)


@dataclass(frozen=True)
class Surroundings:
    """The study's layers around a site."""

    parcels: list[Parcel] = field(default_factory=list)
    soils: list[SoilUnit] | None = None
    streams: list[Line] | None = None
    cold_reaches: list[ColdReach] | None = None
    drains: Drains = field(default_factory=Drains)
    boundary: Geometry | None = None
    roads: Geometry | None = None
    wetlands: Geometry | None = None
    floodplain: Geometry | None = None
    buildings: Geometry | None = None

    @property
    def cold_water(self) -> Geometry:
        """All cold water."""
        return shapely.GeometryCollection([reach.geometry for reach in self.cold_reaches or []])

    @property
    def cold_streams(self) -> list[Line]:
        """The cold water that is drawn as lines."""
        reaches = self.cold_reaches or []
        return [Line(r.geometry, r.width_ft) for r in reaches if r.geometry.area == 0]


@dataclass(frozen=True)
class SiteLayers:
    """Everything that is read for one site, apart from the DEM."""

    boundary: Geometry | None
    parcels: list[Parcel]
    work: Work
    existing_impervious: Geometry | None
    existing_cover: CoverMap
    cover_at_adoption: CoverMap | None
    proposed_cover: CoverMap
    around: Surroundings
    outlets: list[Named]
    drawn_pre: DrawnDrainage
    drawn_post: DrawnDrainage
    proposed_sewers: list[Line]
    pond_outlines: dict[str, Geometry]
