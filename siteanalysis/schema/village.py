"""The results of screening parcels, one or all."""

from typing import Literal

from pydantic import Field

from siteanalysis.core.diagnostics import Diagnostic
from siteanalysis.core.questions import Question
from siteanalysis.schema.display import NotebookDisplay
from siteanalysis.schema.findings import Finding, Outcome, Permits, Record
from siteanalysis.schema.other_permits import OtherPermit
from siteanalysis.schema.proposal import Permit
from siteanalysis.schema.result import Provenance

ParcelStatus = Literal["screened", "same_ground", "no_number", "not_a_parcel", "failed"]


class ParcelRecord(Record):
    """One row of parcels.csv. A value is null where it could not be measured."""

    parcel_id: str
    address: str = ""
    status: ParcelStatus
    area_sqft: int | None = None
    steep_slope: Outcome = Field("undetermined", description="Whether any ground is steep.")
    steep_sqft: int | None = None
    steep_fraction: float | None = None
    long_channel: Outcome = Field("undetermined", description="Whether it has over the limit.")
    channel_ft: float | None = None
    free_sqft: int | None = Field(None, description="Neither steep nor between a channel's banks.")
    simplified_checklist: Outcome = "undetermined"
    over_checklist_slope_sqft: int | None = None
    cold_water: Outcome = "undetermined"
    cold_water_fraction: float | None = None
    cold_water_stream: str | None = None
    cold_water_class: str | None = None
    cold_water_flow_ft: int | None = None
    cold_water_also: str | None = Field(None, description="Other streams that take some of it.")
    soil_group: str | None = Field(None, description="The one that covers most.")
    hsg_sqft: dict[str, int] = {}
    erodible_sqft: int | None = None
    soil_k: float | None = Field(None, description="The highest.")
    bedrock_ft: float | None = Field(None, description="The shallowest.")
    water_table_ft: float | None = Field(None, description="The shallowest.")
    hydric_sqft: int | None = Field(None, description="In units that are mostly wetland soil.")
    to_stream_ft: int | None = None
    to_wetland_ft: int | None = None
    wetland_sqft: int | None = None
    floodplain_sqft: int | None = None
    in_boundary: Outcome | None = None
    dem_fraction: float | None = None
    latitude: float | None = None
    longitude: float | None = None
    same_ground_as: list[str] = []
    source_rows: list[int] = Field([], description="Its feature numbers in the parcel layer.")
    note: str = ""
    question: str | None = Field(None, description="What would settle the cold-water answer.")
    recorded_built_sqft: int | None = Field(None, description="Null with no permit record.")
    recorded_approved_sqft: int | None = Field(None, description="Approved, and not yet built.")
    recorded_unsure_sqft: int | None = Field(None, description="Built, and perhaps on this parcel.")


class ColdWatershed(Record):
    """The ground whose water first reaches one class of one stream."""

    name: str
    water_class: str
    acres: float
    complete: bool = Field(description="False: it touches the edge of the data, so may be larger.")
    parcels: int = Field(description="How many send most of their cold-water share to it.")


class ProposalRecord(Record):
    """The permit findings for one footprint of a layer. `note` is why there are none."""

    name: str
    parcel_ids: list[str] = []
    permits: Permits = Permits(erosion_control="undetermined", stormwater="undetermined")
    cold_water: Outcome = "undetermined"
    findings: list[Finding] = []
    other_permits: list[OtherPermit] = []
    questions: list[str] = []
    question_details: list[Question] = []
    warnings: list[str] = []
    warning_details: list[Diagnostic] = []
    note: str = ""


class Change(Record):
    """One answer that differs from an earlier run's."""

    parcel_id: str
    address: str
    change: Literal["added", "removed", "changed"]
    column: str = ""
    before: str = ""
    after: str = ""


class Trigger(Record):
    """One thing that would need a permit, or bring a standard, on a bare parcel."""

    section: str
    permit: Permit
    possible: Outcome = Field(description="Whether work on this parcel could do it.")
    statement: str


class Thresholds(Record):
    """The ordinance's figures that measuring needs, and that a parcel's columns stand on."""

    steep_pct: float
    channel_ft: float
    checklist_sqft: float
    checklist_pct: float
    impervious_sqft: float | None = None


class VillageResult(NotebookDisplay):
    """Every parcel's screening, and the cold-water watersheds.

    result.json leaves out `parcels`, which parcels.csv holds.
    """

    format: Literal[1] = 1
    name: str
    invented_data: bool
    thresholds: Thresholds
    input_rows: int
    acres: float = Field(description="Of the numbered parcels, with stacked ground counted once.")
    counts: dict[str, dict[str, int]] = Field(description="Rows by each answer to each column.")
    parcels: list[ParcelRecord] = Field([], exclude=True, repr=False)
    watersheds: list[ColdWatershed]
    triggers: list[Trigger] = Field(description="What needs a permit on any parcel.")
    proposals: list[ProposalRecord]
    changes: list[Change] | None
    warnings: list[str]
    warning_details: list[Diagnostic] = []
    notices: list[str]
    provenance: Provenance


class ParcelResult(NotebookDisplay):
    """What would trigger a permit on one parcel, before there is a plan."""

    format: Literal[1] = 1
    invented_data: bool
    thresholds: Thresholds
    parcel: ParcelRecord
    triggers: list[Trigger]
    warnings: list[str]
    warning_details: list[Diagnostic] = []
    notices: list[str]
    provenance: Provenance
