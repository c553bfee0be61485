"""The [project] table: facts for the papers. None bears on a verdict, and none is ever made up."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from siteanalysis.schema.toml_table import Amount, Positive, TomlTable

_MOST_LETTERS = 20_000
_SPELLINGS = (
    *("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"),
    *("%m %d %Y", "%d %m %Y"),
)


def _as_words(value: Any) -> Any:
    """Take a number for its digits, and an empty text for one that is not given."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, str) and len(value) > _MOST_LETTERS:
        raise ValueError(f"it should have at most {_MOST_LETTERS:,} letters")
    return value.strip() or None if isinstance(value, str) else value


def _as_date(value: Any) -> Any:
    """Read a date in any spelling that has one meaning."""
    if isinstance(value, datetime):
        return value.date()
    if value is None or isinstance(value, date):
        return value
    words = " ".join(re.split(r"[\s,./-]+", str(value).strip()))
    days = set()
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            days.add(datetime.strptime(words, spelling).date())
    if len(days) > 1:
        raise ValueError("its day and month could be either way round. Write it as 2027-05-15")
    if words and not days:
        raise ValueError("it should be a date, as 2027-05-15")
    return days.pop() if days else None


def _without_dollar_sign(value: Any) -> Any:
    return value.strip().removeprefix("$").strip() if isinstance(value, str) else value


def _one_or_by_size(value: Any) -> str:
    return "<by size>" if isinstance(value, dict) else "<one>"


Words = Annotated[str | None, BeforeValidator(_as_words)]
Day = Annotated[date | None, BeforeValidator(_as_date)]
Dollars = Annotated[Amount, Field(le=1e9), BeforeValidator(_without_dollar_sign)]
PipePrices = Annotated[
    Annotated[Dollars, Tag("<one>")] | Annotated[dict[int, Dollars], Tag("<by size>")],
    Discriminator(_one_or_by_size),
]
Rate = Annotated[Positive, Field(le=100_000)]


class Prices(TomlTable):
    """The [project.prices] table, in dollars. Pipe has one price, or one for each inch size."""

    tracking_pad_each: Dollars | None = Field(None, title="Stone tracking pad")
    silt_fence_per_ft: Dollars | None = Field(None, title="Silt fence")
    straw_bales_per_ft: Dollars | None = Field(None, title="Straw bale barrier")
    ditch_check_each: Dollars | None = Field(None, title="Ditch check")
    inlet_protection_each: Dollars | None = Field(None, title="Inlet protection")
    sediment_trap_each: Dollars | None = Field(None, title="Sediment trap")
    sediment_basin_each: Dollars | None = Field(None, title="Sediment basin, with cleaning out")
    erosion_mat_per_sqyd: Dollars | None = Field(None, title="Erosion mat")
    seeding_per_sqyd: Dollars | None = Field(None, title="Topsoil, seed, fertilizer and mulch")
    sod_per_sqyd: Dollars | None = Field(None, title="Topsoil and sod")
    basin_per_cuyd: Dollars | None = Field(None, title="Basin, by its volume to the top of bank")
    buried_storage_per_cuft: Dollars | None = Field(None, title="Buried storage")
    outlet_structure_each: Dollars | None = Field(None, title="Outlet structure")
    ditch_per_ft: Dollars | None = Field(None, title="Ditch or swale")
    trench_drain_per_ft: Dollars | None = Field(None, title="Grated trench drain")
    pipe_per_ft: PipePrices | None = Field(None, title="Pipe or culvert")
    inlet_each: Dollars | None = Field(None, title="Storm inlet")
    riprap_per_cuyd: Dollars | None = Field(None, title="Riprap")
    stone_crib_per_sqft: Dollars | None = Field(None, title="Stone crib")
    retaining_wall_per_ft: Dollars | None = Field(None, title="Retaining wall")
    oil_treatment_each: Dollars | None = Field(None, title="Oil and grease treatment")


class Seeding(TomlTable):
    """The [project.seeding] table. What is not given is printed as a default, to be replaced."""

    mix: Words = Field(None, title="Permanent seed mix")
    mix_lb_per_acre: Rate | None = Field(None, title="Permanent seed, lb an acre")
    temporary: Words = Field(None, title="Temporary seed")
    temporary_lb_per_acre: Rate | None = Field(None, title="Temporary seed, lb an acre")
    fertilizer: Words = Field(None, title="Fertilizer")
    fertilizer_lb_per_acre: Rate | None = Field(None, title="Fertilizer, lb an acre")
    mulch: Words = Field(None, title="Mulch")
    mulch_tons_per_acre: Rate | None = Field(None, title="Mulch, tons an acre")


class Project(TomlTable):
    """The [project] table. Each field's title is its label, on paper and in a form."""

    owner: Words = Field(None, title="Owner")
    owner_address: Words = Field(None, title="Owner's address")
    address: Words = Field(None, title="Site address")
    legal_description: Words = Field(None, title="Legal description")
    preparer: Words = Field(None, title="Prepared by")
    number: Words = Field(None, title="Project number")
    start: Day = Field(None, title="Start of work")
    end: Day = Field(None, title="End of work")
    maintained_by: Words = Field(None, title="Maintained by")
    description: Words = Field(None, title="What is proposed, and why")
    surfacing: Words = Field(None, title="Paving and surfacing materials")
    traffic: Words = Field(None, title="Traffic pattern")
    waters: Words = Field(None, title="High-water marks, flood elevations and wetlands")
    borings: Words = Field(None, title="Rock and water found in borings")
    oil_and_grease: Words = Field(None, title="Oil and grease control, or why none is needed")
    seeding: Seeding = Seeding()
    prices: Prices = Prices()

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"it ends on {self.end}, before it starts on {self.start}")
        return self
