"""Clean layers, in ground feet. None is a layer that was not given; an empty one was."""

import re
from dataclasses import dataclass, field

import shapely

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.doubts import HeightDoubt, ShapeDoubt
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.schema.permit_record import RecordedPermit
from siteanalysis.schema.village import ParcelStatus

SOIL_GROUPS = ("A", "B", "C", "D", "A/D", "B/D", "C/D")
UNKNOWN = "unknown"
WATER = "water"
DRIVE_WIDTH_FT = 12.0
# What parcel layers put in the number column of ground that is no parcel.
_NOT_PARCELS = {
    *(
        "ROW",
        "RW",
        "ROADROW",
        "RIGHTOFWAY",
        "ROADRIGHTOFWAY",
        "RR",
        "RAILROAD",
        "ROAD",
        "STREET",
        "ALLEY",
    ),
    *("HYDRO", "WATER", "LAKE", "RIVER", "GAP", "OVERLAP"),
}
# And of property that has no number of its own.
_NO_NUMBERS = {"", "CONDO", "COMMON", "COMMONAREA", "UNKNOWN", "NONE", "NULL", "NA"}


def _label(parcel_id: str) -> str:
    return parcel_id if parcel_id.isdecimal() else re.sub(r"[\W_]", "", parcel_id).upper()


def is_parcel(parcel_id: str) -> bool:
    """Tell property from right-of-way, water and gaps."""
    return _label(parcel_id) not in _NOT_PARCELS


def is_numbered(parcel_id: str) -> bool:
    """Tell whether this text names one parcel, and is no label that many rows share."""
    label = _label(parcel_id)
    return label not in _NOT_PARCELS and label not in _NO_NUMBERS


@dataclass(frozen=True)
class Pipe:
    """What a file says of a sewer or a culvert. `invert_ft` is at the start of its line."""

    name: str = ""
    diameter_in: float | None = None
    span_in: float | None = None
    rise_in: float | None = None
    invert_ft: float | None = None
    outlet_invert_ft: float | None = None
    count: int = 1


@dataclass(frozen=True)
class Line:
    """A centerline: a drive, a trench or a channel. `number` is its feature's, in its file."""

    geometry: Geometry
    width_ft: float | None = None
    depth_ft: float | None = None
    number: int = 0
    pipe: Pipe | None = None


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
class ParcelRow:
    """One parcel of a batch, made of the layer's features with these `numbers`."""

    parcel_id: str
    address: str
    geometry: Geometry | None
    numbers: list[int]
    status: ParcelStatus
    note: str
    same_ground_as: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SoilUnit:
    """Ground in one soil map unit. Its group is unknown if blank, or if it `is_unreadable`.

    `surveyed_depths` has "bedrock" and "water_table" if the survey has a column for them. A depth
    of None is then one that the survey did not meet.
    """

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
    hydric_pct: float | None = None
    is_unreadable: bool = False
    surveyed_depths: tuple[str, ...] = ()


@dataclass(frozen=True)
class CoverMap:
    """Land cover: named polygons, then `elsewhere` on all other ground."""

    polygons: dict[str, Geometry] = field(default_factory=dict)
    elsewhere: str = UNKNOWN


@dataclass(frozen=True)
class Work:
    """What the proposal draws, with the doubts about its shapes and about its surface.

    `removed` is the existing paving that goes.
    """

    disturbance: Geometry | None = None
    impervious: Geometry | None = None
    drives: list[Line] | None = None
    trenches: list[Line] = field(default_factory=list)
    grading: Grid | None = None
    doubts: list[ShapeDoubt] = field(default_factory=list)
    grading_doubts: list[HeightDoubt] = field(default_factory=list)
    removed: Geometry | None = None

    @property
    def drawn(self) -> Geometry:
        """Every shape, with lines at no width."""
        lines = [line.geometry for line in [*(self.drives or []), *self.trenches]]
        return shapely.union_all([self.disturbance, self.impervious, self.removed, *lines])


@dataclass(frozen=True)
class Named:
    """A drawn shape, with the name that it was given, if any, and where it was found.

    A drainage area may also say where its water goes `to`.
    """

    name: str
    geometry: Geometry
    source: str
    to: str = ""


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
class ContextLayers:
    """The study's layers around a site.

    `open_water` is the part of `streams` that is mapped by its banks. `blank` names the layers
    that are given, and show nothing on or near the DEM.
    """

    parcels: list[Parcel] = field(default_factory=list)
    soils: list[SoilUnit] | None = None
    streams: list[Line] | None = None
    open_water: Geometry | None = None
    cold_reaches: list[ColdReach] | None = None
    drains: Drains = field(default_factory=Drains)
    boundary: Geometry | None = None
    roads: Geometry | None = None
    wetlands: Geometry | None = None
    floodplain: Geometry | None = None
    buildings: Geometry | None = None
    doubts: list[ShapeDoubt] = field(default_factory=list)
    blank: tuple[str, ...] = ()

    @property
    def cold_water(self) -> "shapely.GeometryCollection[Geometry]":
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
    proposed_cover: CoverMap
    around: ContextLayers
    existing_impervious: Geometry | None = None
    existing_cover: CoverMap = field(default_factory=CoverMap)
    cover_at_adoption: CoverMap | None = None
    outlets: list[Named] = field(default_factory=list)
    drawn_pre: DrawnDrainage = field(default_factory=DrawnDrainage)
    drawn_post: DrawnDrainage = field(default_factory=DrawnDrainage)
    proposed_sewers: list[Line] = field(default_factory=list)
    proposed_inlets: list[Geometry] | None = None
    pond_outlines: dict[str, Geometry] = field(default_factory=dict)
    reach_lines: dict[str, Geometry] = field(default_factory=dict)
    own_doubts: list[ShapeDoubt] = field(default_factory=list)
    recorded: list[RecordedPermit] = field(default_factory=list)

    @property
    def doubts(self) -> list[ShapeDoubt]:
        """The doubts about the drawing, the site's other layers and the study's."""
        return [*self.work.doubts, *self.own_doubts, *self.around.doubts]
