"""The site file: what is there now, and what is proposed. None always means "not stated"."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from siteanalysis.schema.design import Design
from siteanalysis.schema.design_brief import DesignBrief
from siteanalysis.schema.project import Project
from siteanalysis.schema.study import (
    CoverLayer,
    GradingLayer,
    Layer,
    LineLayer,
    PipeLayer,
    Study,
    TrenchLayer,
)
from siteanalysis.schema.toml_table import (
    CHOICE,
    Amount,
    TomlTable,
    as_choice,
    as_list,
    name_or_file,
)

LandUse = Literal[
    "one_two_family",
    "multifamily",
    "commercial",
    "industrial",
    "institutional",
    "agricultural",
    "other",
]
Exemption = Literal["crops", "farm_building", "dwelling_code", "commerce_building", "state_project"]
Permit = Literal["erosion_control", "stormwater"]
# The keys of [proposal] whose shapes make up the footprint.
DRAWN_KEYS = ("disturbance", "impervious", "drives", "trenches")


def _quoted(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError("a parcel number needs quotes around it, or it loses its leading zeros")
    return value.strip()


def _none_claimed(value: Any) -> Any:
    return None if as_choice(value) == "none" else value


Cover = Annotated[
    Annotated[str, Tag("<name>")] | Annotated[CoverLayer, Tag("<file>")],
    Discriminator(name_or_file),
]


class SiteTable(TomlTable):
    """The [site] table."""

    parcel_ids: Annotated[
        list[Annotated[str, BeforeValidator(_quoted)]], BeforeValidator(as_list)
    ] = []
    boundary: Layer | None = None
    existing_use: Annotated[Literal[LandUse, "undeveloped"], CHOICE] | None = None
    predominantly_developed: bool | None = None
    existing_cover: Cover | None = None
    cover_at_adoption: Cover | None = None
    existing_impervious: Layer | None = None
    existing_impervious_sqft: Amount | None = None
    impervious_added_since_adoption_sqft: Amount | None = None
    drained: bool | None = None
    cold_water: bool | None = None
    soil_groups: dict[str, str] = {}
    outlets: Layer | None = None
    drainage_areas: Layer | None = None
    flow_paths: Layer | None = None


class ProposalTable(TomlTable):
    """The [proposal] table."""

    disturbance: LineLayer | None = None
    disturbance_complete: bool = False
    impervious: Layer | None = None
    removed_impervious: Layer | None = None
    drives: LineLayer | None = None
    trenches: TrenchLayer | None = None
    unsorted: Annotated[list[Layer], BeforeValidator(as_list)] = []
    grading: GradingLayer | None = None
    grading_complete: bool = True
    storm_sewers: PipeLayer | None = None
    inlets: Layer | None = None
    lot_lines: Layer | None = None
    tracking_pad: Layer | None = None
    erosion_mat: Layer | None = None
    drainage_areas: Layer | None = None
    flow_paths: Layer | None = None
    new_impervious_sqft: Amount | None = None
    longest_drive_ft: Amount | None = None
    cut_fill_cuyd: Amount | None = None
    other_earthwork_cuyd: Amount | None = None
    channel_disturbed_ft: Amount | None = None
    steepest_slope_pct: Amount | None = None
    land_use: Annotated[LandUse, CHOICE] | None = None
    subdivision_plat: bool | None = None
    certified_survey_map: bool | None = None
    lots: Annotated[int, Field(ge=0, strict=True)] | None = None
    impervious_per_lot_sqft: Amount | None = None
    street_reconstruction: bool = False
    cover: Cover = "open_space"
    compaction: Annotated[Literal["heavy", "light", "restored"], CHOICE] | None = None
    exemption: Annotated[Annotated[Exemption, CHOICE] | None, BeforeValidator(_none_claimed)] = None
    exempt_work_only: bool | None = None
    other_work_sqft: Amount | None = None
    other_work_cuyd: Amount | None = None
    other_work_channel_ft: Amount | None = None
    other_work_slope_pct: Amount | None = None
    building_only: bool | None = None
    local_government: bool | None = None
    common_plan_sqft: Amount | None = None
    pasture_or_forestry: bool | None = None
    village_requires: Annotated[list[Annotated[Permit, CHOICE]], BeforeValidator(as_list)] = []


class SiteFile(Study, Design):
    """A site file. Its [layers], [settings] and [storms] win over the study's, key by key."""

    site: SiteTable = SiteTable()
    proposal: ProposalTable = ProposalTable()
    design: DesignBrief = DesignBrief()
    project: Project = Project()
