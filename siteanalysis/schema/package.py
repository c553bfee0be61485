"""What the submittal package shows besides a site's result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

import shapely
from pydantic import BaseModel
from pyproj import CRS

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Coordinates, FloatArray, Geometry, Grid
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.cold_water import NamedLine
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.plan import Feature
from siteanalysis.schema.proposal import Permit, SiteFile
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.runoff_result import PondRunoff, ReachRunoff, RiprapApron
from siteanalysis.schema.scene import Scene
from siteanalysis.schema.structures import Pond, Reach

SheetSize = Literal["letter", "11x17", "24x36"]
RECORD_FILE = "submittal.json"
# The kinds of impervious surface that the program has to know. The last is either of the others.
BUILDING, DRIVE, UNSORTED = "Building", "Drive or road", "Roof or paving"


@dataclass(frozen=True)
class Rating:
    """A pond's surface, storage and outflows at each stage that it is routed on."""

    stage_ft: FloatArray
    area_sqft: FloatArray
    storage_cuft: FloatArray
    outflow_cfs: FloatArray
    seepage_cfs: FloatArray
    start_ft: float


@dataclass(frozen=True)
class StormFlows:
    """One storm's hydrographs. Each pond has its inflow, outflow and stage."""

    pre: Mapping[str, FloatArray]
    post: Mapping[str, FloatArray]
    detained: Mapping[str, FloatArray]
    outlets: list[str]
    subareas: Mapping[str, FloatArray]
    ponds: Mapping[str, tuple[FloatArray, FloatArray, FloatArray]]


@dataclass(frozen=True)
class Entrance:
    """A barrel's shape (round, box or oval), its loss coefficient, and SWMM's number for it."""

    shape: str
    ke: float
    swmm_code: int


@dataclass(frozen=True)
class Flows:
    """The developed site's network, and each design storm in it by return period.

    The nodes that `feel_below` share a datum with the next, and the `drowned` were routed with it.
    """

    step_h: float
    two_year_in: float
    subarea_to: dict[str, str]
    nodes: dict[str, Pond | Reach]
    ratings: dict[str, Rating]
    feel_below: set[str]
    drowned: set[str]
    needs_diameter_in: dict[str, float]
    entrances: dict[str, Entrance]
    storms: dict[int, StormFlows]


@dataclass(frozen=True)
class Item:
    """One thing that an application has to hold, and the parts of the package that hold it."""

    record: ChecklistItem
    shown: list[str]


@dataclass(frozen=True, kw_only=True)
class Works:
    """What is to be built, by kind.

    `surfaces` share out the proposed impervious area, with no overlap. `controls` are the erosion
    controls, and those that are `suggested` were drawn by nobody and have earned no credit.
    `fittings` are aprons, cribs, inlets and the like, by their layer in a design. `floors` are the
    finished-floor heights that the drawing's text gives, as written and where they stand.
    """

    surfaces: dict[str, Geometry]
    centerlines: list[shapely.LineString]
    removed: Geometry | None
    controls: dict[str, list[Geometry]]
    suggested: set[str]
    fittings: dict[str, list[Feature]]
    floors: list[tuple[shapely.Point, str]]

    def shapes_of(self, layer: str) -> list[Geometry]:
        """Return where the fittings of one kind are."""
        return [each.geometry for each in self.fittings.get(layer, [])]


@dataclass(frozen=True)
class Quantity:
    """One line of the estimate. `key` is that of its price."""

    key: str
    words: str
    amount: float
    unit: str
    dollars_each: float | None

    @property
    def dollars(self) -> float | None:
        """Its cost, if it has a price."""
        return None if self.dollars_each is None else round(self.amount * self.dollars_each, 2)


class PackageRecord(BaseModel):
    """What a package says that its result does not, in words, for a later one to compare."""

    format: Literal[1] = 1
    day: date
    inputs: dict[str, str]
    design: dict[str, str]


@dataclass(frozen=True)
class EarlierPackage:
    """A package that was handed in before. One that has no `record` is known by its result."""

    result: SiteResult
    record: PackageRecord | None


@dataclass(frozen=True)
class Drawing:
    """The coordinates of the user's own drawing. `to_drawing` converts rows of ground feet."""

    crs: CRS
    name: str
    feet_per_unit: float
    to_drawing: Callable[[FloatArray], Coordinates]


@dataclass(frozen=True, kw_only=True)
class Package:
    """A site, ready to be put on paper. Arrows are rows of (x, y, east, north).

    `ground` is the existing surface on the cells of `graded`. `assumptions` are the result's, in
    their plain words. `line_names` are the roads and streams nearby that have a name.
    A job that `is_small` gets one sheet and one page.
    """

    result: SiteResult
    scene: Scene
    facts: SiteFile
    day: date
    sheet: SheetSize
    ground: Grid
    graded: Grid | None
    steep: Geometry
    woodland: Geometry | None
    covers: list[str]
    lots: list[Geometry]
    line_names: list[NamedLine]
    ponds: dict[str, Geometry]
    works: Works
    arrows: dict[str, FloatArray]
    flows: Flows | None
    quantities: list[Quantity]
    items: list[Item]
    is_small: bool
    missing: list[str]
    assumptions: list[str]
    sections: dict[str, str]
    authority: str
    plan_notes: list[str]
    vertical_datum: str | None
    crs: CRS
    drawing: Drawing
    earlier: EarlierPackage | None = None

    @property
    def routed_ponds(self) -> list[tuple[Pond, PondRunoff]]:
        """Each pond that water reaches, as it was modeled and with its results."""
        nodes = self.flows.nodes if self.flows else {}
        pairs = ((nodes.get(pond.name), pond) for pond in self.result.runoff.ponds)
        return [(node, pond) for node, pond in pairs if isinstance(node, Pond)]

    @property
    def routed_reaches(self) -> list[tuple[Reach, ReachRunoff]]:
        """Each ditch, pipe and culvert, likewise."""
        nodes = self.flows.nodes if self.flows else {}
        pairs = ((nodes.get(reach.name), reach) for reach in self.result.runoff.reaches)
        return [(node, reach) for node, reach in pairs if isinstance(node, Reach)]

    @property
    def aprons(self) -> dict[str, RiprapApron]:
        """The riprap below each pipe that ends in the open."""
        runoff = self.result.runoff
        closed = {reach.name for reach in runoff.reaches if reach.kind != "ditch"}
        closed |= {pond.name for pond in runoff.ponds if pond.kind == "buried"}
        return {r.name: r.apron for r in runoff.reaches if r.apron and r.to not in closed}

    def place_of(self, name: str) -> Geometry | None:
        """Return a pond's top of bank or a reach's line, if it is drawn."""
        placed = (each.geometry for each in self.scene.drainage.structures if each.name == name)
        return self.ponds.get(name) or next(placed, None)

    def inverts_ft(self, reach: Reach) -> tuple[float, float] | None:
        """Return a reach's inverts. A pond's outfall has those of the barrel that it stands for."""
        barrels = (
            (device.invert_ft, device.end_ft)
            for pond, routed in self.routed_ponds
            for device in pond.outlet
            if routed.to == reach.name
            and device.kind == "culvert"
            and (device.diameter_in, device.length_ft) == (reach.diameter_in, reach.length_ft)
        )
        return reach.inverts_ft or next(barrels, None)

    @property
    def built_reaches(self) -> list[tuple[Reach, ReachRunoff]]:
        """The reaches but for the ultimate outlet, which is there already and someone else's."""
        return [pair for pair in self.routed_reaches if pair[0].role != "ultimate_outlet"]

    @property
    def kept_paving(self) -> Geometry:
        """The existing impervious area that stays."""
        paved = self.scene.existing_impervious or shapely.Polygon()
        return polygonal(paved - (self.works.removed or shapely.Polygon()))

    def is_surveyed_for(self, depth: str) -> bool:
        """Tell whether the soil survey looked for "bedrock" or the "water_table" in every unit."""
        units = self.scene.soils
        return bool(units) and all(depth in unit.surveyed_depths for unit in units)

    def needs(self, permit: Permit) -> bool:
        """Tell whether a permit is required, or still may be."""
        return getattr(self.result.permits, permit) in ("required", "undetermined")

    def standard(self, section_key: str) -> Finding | None:
        """Return the finding on a standard that applies, or still may."""
        findings, section = self.result.findings, self.sections[section_key]
        return next((f for f in findings if f.kind == "standard" and f.section == section), None)
