"""A proposal as it is drawn and answered in the browser, in longitude and latitude."""

from typing import Annotated, Literal, get_args

import shapely
from pydantic import BaseModel, ConfigDict, Field

from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError

# Each kind of shape is the [proposal] key of the layer that it is saved in.
Kind = Literal["disturbance", "impervious", "drives", "trenches"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LINE_KINDS: tuple[Kind, ...] = ("drives", "trenches")
# The keys of a site file that a person can state without a file.
Fact = Literal[
    "proposal.land_use",
    "proposal.subdivision_plat",
    "proposal.certified_survey_map",
    "proposal.cut_fill_cuyd",
    "proposal.other_earthwork_cuyd",
    "proposal.new_impervious_sqft",
    "proposal.longest_drive_ft",
    "proposal.channel_disturbed_ft",
    "proposal.steepest_slope_pct",
    "proposal.lots",
    "proposal.impervious_per_lot_sqft",
    "proposal.street_reconstruction",
    "proposal.exemption",
    "proposal.exempt_work_only",
    "proposal.other_work_sqft",
    "proposal.other_work_cuyd",
    "proposal.other_work_channel_ft",
    "proposal.other_work_slope_pct",
    "proposal.building_only",
    "proposal.local_government",
    "proposal.common_plan_sqft",
    "proposal.pasture_or_forestry",
    "proposal.village_requires",
    "site.existing_use",
    "site.predominantly_developed",
    "site.existing_impervious_sqft",
    "site.impervious_added_since_adoption_sqft",
    "site.existing_cover",
    "site.drained",
    "site.cold_water",
]
FACTS: tuple[Fact, ...] = get_args(Fact)
MOST_SHAPES, MOST_POINTS = 1000, 20_000
# With no dot in it, a choice cannot be taken for the name of a file.
_Choice = Annotated[str, Field(pattern=r"^[^.]{1,200}$")]
LonLat = tuple[Annotated[float, Field(ge=-180, le=180)], Annotated[float, Field(ge=-90, le=90)]]


class DrawingError(InputError):
    """The shape with this place in the draft cannot be measured, for a fault `at` a point."""

    def __init__(self, message: str, shape: int, at: tuple[float, ...] | None = None) -> None:
        super().__init__(message)
        self.shape, self.at = shape, at


class Sent(BaseModel):
    """Something that a page sends."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Shape(Sent):
    """An area's outline and then its holes, none closed; or a drive's or trench's centerline.

    One that may or may not be part of the work has the reason `in_doubt`.
    """

    kind: Kind
    rings: Annotated[list[Annotated[list[LonLat], Field(min_length=2)]], Field(min_length=1)]
    width_ft: Annotated[float, Field(gt=0, lt=5280)] | None = None
    depth_ft: Annotated[float, Field(gt=0, lt=5280)] | None = None
    in_doubt: Annotated[str, Field(max_length=1000)] = ""

    @property
    def geometry(self) -> Geometry:
        """The line or the polygon, which may not be valid."""
        if self.kind in LINE_KINDS:
            return shapely.LineString(self.rings[0])
        shell, *holes = ([*ring, ring[0]] for ring in self.rings)
        return shapely.Polygon(shell, holes)


class SavedFolder(Sent):
    """The folder that a draft was opened from. `kept` are its keys that the page cannot edit."""

    folder: str
    stamp: str
    kept: list[str] = []


class Draft(Sent):
    """All that one browser tab holds. A fact of None was asked, and does not apply."""

    name: Annotated[str, Field(max_length=1000)] = ""
    parcel_ids: list[str] = []
    shapes: list[Shape] = []
    facts: dict[Fact, bool | int | float | _Choice | list[_Choice] | None] = {}
    source: SavedFolder | None = None
