"""The permit record: the paving that each earlier permit added, and where."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from siteanalysis.core.questions import Question
from siteanalysis.schema.findings import Record

if TYPE_CHECKING:
    from siteanalysis.core.grid import Geometry

RECORD_FILE = "permit_record.csv"
RecordStatus = Literal["approved", "built", "withdrawn"]
# An area is a round figure, so one within this share of another is the same.
ROUNDING_SHARE = 0.05


@dataclass(frozen=True, kw_only=True)
class RecordedPermit:
    """One row of the record. It adds `sqft` of impervious surface, or perhaps up to `most_sqft`.

    `shape` is the paving, or limits that hold it, or only a mark on its parcel. `parcel` is the
    parcel as it was then. `other_cells` are those of any columns that a user has added.
    """

    permit: str = ""
    name: str = ""
    parcel_ids: tuple[str, ...] = ()
    date: datetime.date | None = None
    status: RecordStatus
    sqft: float
    most_sqft: float
    note: str = ""
    shape: Geometry | None = None
    parcel: Geometry | None = None
    other_cells: dict[str, str] = field(default_factory=dict)

    @property
    def holding_shape(self) -> Geometry | None:
        """Its shape, if that is large enough to hold its paving."""
        least_sqft = (1 - ROUNDING_SHARE) * self.sqft
        return self.shape if self.shape and self.shape.area >= max(least_sqft, 1) else None

    @property
    def paving(self) -> Geometry | None:
        """Its shape, if all of that is its paving."""
        shape = self.holding_shape
        return shape if shape and shape.area <= (1 + ROUNDING_SHARE) * self.sqft else None

    @property
    def ground(self) -> Geometry | None:
        """The least ground that is known to hold its paving. None is anywhere."""
        return self.holding_shape or self.parcel

    @property
    def label(self) -> str:
        """What to call it in a sentence."""
        called = f"permit {self.permit[:40]}" if self.permit else "a permit"
        if self.name and not self.permit:
            called = f"“{self.name[:60]}”"
        return f"{called} of {self.date}" if self.date else called


class PermitEntry(Record):
    """One permit, as the record now has it."""

    change: Literal["added", "updated", "unchanged"]
    permit: str
    name: str
    parcel_ids: list[str]
    date: datetime.date | None
    status: RecordStatus
    new_impervious_sqft: float
    replaced_sqft: float | None = Field(None, description="What its row had, if that differed.")


class RecordResult(Record):
    """What was put in the permit record, and what it cannot settle by itself."""

    format: Literal[1] = 1
    record_file: str
    entries: list[PermitEntry]
    questions: list[str] = Field(description="About any row of the record, new or old.")
    question_details: list[Question]
    assumptions: list[str]
