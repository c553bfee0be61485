"""The stormwater design, as typed in a site file or a runoff model."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from siteanalysis.schema.paths import FilePath
from siteanalysis.schema.soil_loss import SoilLossPlan
from siteanalysis.schema.structures import (
    CurveNumber,
    Minutes,
    Names,
    Percent,
    Pond,
    Reach,
    Roughness,
    Size,
    require_sizes,
)
from siteanalysis.schema.study import Storms
from siteanalysis.schema.toml_table import CHOICE, Amount, Positive, TomlTable


class Practices(TomlTable):
    """The [practices] table: what the plan does besides detaining water."""

    oil_treatment_cuft: Amount | None = None
    impervious_to_pervious_pct: Percent | None = None
    thermal: Names | None = None
    depth_to_bedrock_ft: Amount | None = None
    depth_to_water_table_ft: Amount | None = None


class OffSite(TomlTable):
    """The [offsite] table: a facility elsewhere that takes the site's runoff."""

    in_place: bool | None = None
    capacity_cfs: Amount | None = None
    maintained_by: str | None = None


class Design(TomlTable):
    """The tables that a site file and a runoff model share."""

    pond: list[Pond] = []
    reach: list[Reach] = []
    practices: Practices = Practices()
    offsite: OffSite | None = None
    soil_loss: SoilLossPlan = SoilLossPlan()

    @property
    def nodes(self) -> list[Pond | Reach]:
        """Its ponds and reaches."""
        return [*self.pond, *self.reach]


class CoverPart(TomlTable):
    """One line of a subarea's cover: a curve number, or a TR-55 cover and a soil group."""

    acres: Annotated[Amount, Field(le=1e6)]
    cn: CurveNumber | None = None
    cover: str | None = None
    soil: (
        Annotated[Literal["A", "B", "C", "D"], BeforeValidator(lambda text: str(text).upper())]
        | None
    ) = None
    compacted: bool | None = None
    impervious_pct: Percent = 0
    unconnected_pct: Percent = 0

    @model_validator(mode="after")
    def _has_one_number(self) -> Self:
        if (self.cn is None) == (self.cover is None) or (self.cover is None) != (self.soil is None):
            raise ValueError("it needs either cn, or both cover and soil")
        return self


_SEGMENTS = {
    "sheet": (("manning_n",), ()),
    "shallow": ((), ("paved",)),
    "channel": (("manning_n", "area_sqft", "wetted_perimeter_ft"), ()),
}


class Segment(TomlTable):
    """One stretch of a subarea's longest flow path."""

    kind: Annotated[Literal["sheet", "shallow", "channel"], CHOICE]
    length_ft: Size
    slope_pct: Size
    manning_n: Roughness | None = None
    paved: bool = False
    area_sqft: Size | None = None
    wetted_perimeter_ft: Size | None = None

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        needed, optional = _SEGMENTS[self.kind]
        require_sizes(self, f"{self.kind} segment", needed, (*optional, "length_ft", "slope_pct"))
        return self


class Subarea(TomlTable):
    """One [[subarea]] of a runoff model."""

    name: str
    condition: Annotated[Literal["pre", "post"], CHOICE]
    cover: list[CoverPart]
    tc_min: Minutes | None = None
    tc: list[Segment] = []
    weighting: Annotated[Literal["cn", "runoff"], CHOICE] = "cn"
    to: str | None = None
    undisturbed: bool = False
    run_on: bool = False
    pond_swamp_pct: Percent = 0

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.tc_min is None) != bool(self.tc):
            raise ValueError("it needs either tc_min or tc segments")
        if not sum(part.acres for part in self.cover):
            raise ValueError("its cover has no area")
        return self


class ModelSettings(TomlTable):
    """A runoff model's [settings] table."""

    standards: Annotated[Literal["new", "redevelopment"], CHOICE] = "new"
    oily: bool | None = None
    cold_water: bool | None = None
    round_cn: bool = True
    sheet_flow_max_ft: Annotated[Positive, Field(le=300)] = 100
    ordinance: FilePath | None = None


class RunoffModel(Design):
    """A runoff model: hydrology from typed numbers."""

    name: str | None = None
    settings: ModelSettings = ModelSettings()
    storms: Storms = Storms()
    subarea: list[Subarea] = []
