"""The application's checklist, as `report` puts it in a result."""

from typing import Literal

from pydantic import Field

from siteanalysis.schema.findings import Record

ItemStatus = Literal["supplied", "not_applicable", "needs_input", "applicant"]


class Place(Record):
    """A page of the package, from 1, and the heading on it under which an item is."""

    file: Literal["sheets.pdf", "report.pdf"]
    page: int
    heading: str


class ChecklistItem(Record):
    """One thing that an application has to hold."""

    section: str
    what: str
    status: ItemStatus
    where: str = Field(description='Its `places` in words, as "Sheet 3, Page 5".')
    places: list[Place] = []
    note: str = Field("", description="What it still needs, or why it does not apply.")
    keys: list[str] = Field([], description="The keys of a site file that would supply it.")
    reviewer: str = ""
