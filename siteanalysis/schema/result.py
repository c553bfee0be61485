"""The result of each job, as written to result.json."""

from typing import Any, Literal

from pydantic import Field

from siteanalysis.core.diagnostics import Diagnostic
from siteanalysis.core.questions import Question
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.display import NotebookDisplay
from siteanalysis.schema.findings import Finding, Outcome, Permits, Record
from siteanalysis.schema.map_layers import WithMapLayers
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.runoff_result import Condition, CoverShare, FlowKind, Runoff, TravelTime
from siteanalysis.schema.soil_loss import SoilLoss

Ending = Literal["cold_water", "stream_to_cold_water", "closed_depression", "edge_of_data"]
DepressionKind = Literal["likely_culvert", "depression", "closed"]


class SoilShare(Record):
    """One soil map unit's part of the site."""

    mukey: str
    symbol: str
    name: str
    group: str
    area_sqft: float
    k: float | None
    bedrock_ft: float | None
    water_table_ft: float | None
    hydric_pct: float | None = Field(description="The share of the unit that is wetland soil.")


class MeasuredValues(Record):
    """Null where nothing could be measured. The finding says when a value is a lower bound."""

    site_area_sqft: float
    disturbed_area_sqft: float
    disturbed_outside_site_sqft: float
    steep_disturbed_sqft: float | None
    disturbed_slope_pct: float | None
    net_slope_pct: float | None
    site_over_checklist_slope_sqft: float | None
    channel_disturbed_ft: float | None
    channel_mapped_ft: float
    channel_derived_ft: float
    cut_fill_cuyd: float | None
    cut_cuyd: float | None
    fill_cuyd: float | None
    longest_drive_ft: float | None
    new_impervious_sqft: float | None
    hsg_sqft: dict[str, float]
    soil_units: list[SoilShare]
    cold_water_fraction: float | None
    cold_water_stream: str | None = Field(description="The one that takes most of the site.")
    cold_water_class: str | None
    cold_water_flow_ft: float | None = Field(description="The shortest way from the site to it.")


class DrainageArea(Record):
    """The ground that drains to one outlet, before or after the work."""

    name: str
    condition: Condition
    onsite_acres: float
    offsite_acres: float
    offsite_complete: bool = Field(description="False: the run-on reaches the edge of the data.")
    cn: float | None = None
    tc_min: float | None = None
    covers: list[CoverShare] = []
    travel: list[TravelTime] = []


class OutletTrace(Record):
    """An outlet, and where its water goes on the DEM."""

    name: str
    latitude: float
    longitude: float
    downstream_ft: float
    ends: Ending


class PondedGround(Record):
    """A place where the DEM holds water. Unless it is marked closed, water is let through."""

    kind: DepressionKind
    latitude: float
    longitude: float
    depth_ft: float
    area_sqft: float
    drained_acres: float


class InputFile(Record):
    """One file that was read."""

    role: str
    name: str
    sha256: str
    hash_of: Literal["file", "cells_read", "shapes_and_values"] = "file"


class Provenance(Record):
    """What the result was made from."""

    version: str
    ordinance: str | None
    crs: str | None
    settings: dict[str, Any]
    assumptions: list[str]
    inputs: list[InputFile]


class SiteResult(WithMapLayers):
    """Permit findings, measurements and the runoff check for one proposal."""

    format: Literal[1] = 1
    name: str
    parcel_ids: list[str]
    invented_data: bool
    permits: Permits
    findings: list[Finding]
    other_permits: list[OtherPermit] = Field([], description="Screens for other authorities.")
    standards: list[str]
    measurements: MeasuredValues
    cold_water: Outcome
    drainage_areas: list[DrainageArea]
    downstream: list[OutletTrace]
    depressions: list[PondedGround]
    runoff: Runoff
    soil_loss: SoilLoss | None
    checklist: list[ChecklistItem] = Field(
        [], description="From `report`: what the application holds."
    )
    questions: list[str] = Field(description="What is still open, the verdict's questions first.")
    question_details: list[Question] = []
    warnings: list[str]
    warning_details: list[Diagnostic] = []
    notices: list[str]
    provenance: Provenance


class RunoffResult(NotebookDisplay):
    """The hydrology and the standards for a typed model."""

    format: Literal[1] = 1
    name: str
    runoff: Runoff
    soil_loss: SoilLoss | None
    findings: list[Finding]
    questions: list[str]
    question_details: list[Question] = []
    warnings: list[str]
    warning_details: list[Diagnostic] = []
    notices: list[str]
    provenance: Provenance


class PathSegment(Record):
    """One stretch of a watershed's longest flow path."""

    kind: FlowKind
    length_ft: float
    slope_pct: float


class Watershed(OutletTrace):
    """All the ground that drains to one outlet."""

    acres: float
    complete: bool = Field(description="False: it touches the edge of the data, so may be larger.")
    subarea_acres: float = Field(description="The part that reaches no other outlet first.")
    drains_to: str | None
    snapped_ft: float
    longest_path_ft: float
    segments: list[PathSegment]
    profile_ft: list[tuple[float, float]] = Field(description="Distance and height, downhill.")


class WatershedResult(NotebookDisplay):
    """The watersheds of some outlets."""

    format: Literal[1] = 1
    invented_data: bool
    watersheds: list[Watershed]
    depressions: list[PondedGround]
    warnings: list[str]
    warning_details: list[Diagnostic] = []
    provenance: Provenance
