"""Soil loss: the [soil_loss] table, and its part of a result."""

from datetime import date
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from siteanalysis.schema.findings import Record
from siteanalysis.schema.paths import FilePath
from siteanalysis.schema.study import Layer
from siteanalysis.schema.toml_table import CHOICE, Amount, Positive, TomlTable

Grade = Literal["existing", "finished"]
PracticeKind = Literal[
    "silt_fence",
    "straw_bales",
    "vegetative_buffer",
    "ditch_check",
    "inlet_protection",
    "sediment_trap",
    "sediment_basin",
]


def practice_role(number: int) -> str:
    """Return the role, among a site's inputs, of the layer of a practice."""
    return f"soil_loss.practice[{number}].where"


class Stage(TomlTable):
    """One step of the construction schedule."""

    start: date
    cover: Annotated[str, CHOICE]
    grade: Annotated[Grade, CHOICE] | None = None


class SedimentPractice(TomlTable):
    """One [[soil_loss.practice]]. In a model it has no `where`, and serves the whole slope."""

    kind: Annotated[PracticeKind, CHOICE]
    where: Layer | None = None
    credit_pct: Annotated[Amount, Field(le=100)] | None = None

    @property
    def is_line(self) -> bool:
        """Whether it is a line even where it is drawn closed."""
        return self.kind in ("silt_fence", "straw_bales")


class SoilLossPlan(TomlTable):
    """The [soil_loss] table. In a site, K, slope and length replace the measured ones."""

    schedule: list[Stage] = []
    end: date | None = None
    k: Annotated[Positive, Field(le=1)] | None = None
    slope_pct: Annotated[Amount, Field(le=200)] | None = None
    length_ft: Annotated[Positive, Field(ge=0.001, le=100_000)] | None = None
    r: Positive | None = None
    cover_factors: dict[Annotated[str, CHOICE], Annotated[Amount, Field(le=1.5)]] = {}
    erosivity: FilePath | None = None
    practice: list[SedimentPractice] = []

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        dates = [stage.start for stage in self.schedule] + ([self.end] if self.end else [])
        for earlier, later in pairwise(dates):
            if later <= earlier:
                raise ValueError(f"its dates are out of order: {later} follows {earlier}")
        if dates and not 1900 < dates[0].year <= dates[-1].year < min(dates[0].year + 50, 3000):
            raise ValueError(f"it runs from {dates[0]} to {dates[-1]}; check the years")
        return self


class SoilLossPeriod(Record):
    """The loss under one cover."""

    start: date
    end: date
    cover: str
    c: float
    erosivity_pct: float
    tons_per_acre: float
    grade: Grade | None = None
    ls: float | None = None
    credit_pct: float = 0


class SlopeSegment(Record):
    """The disturbed ground in one class of steepness, on one grade."""

    grade: Grade
    acres: float
    slope_pct: float = Field(description="The median.")
    length_ft: float = Field(description="From the top of a typical slope to the class's foot.")
    above_ft: float = Field(description="The part of that length that is above the class.")
    ls: float = Field(description="The mean, by the irregular-slope method.")


class PracticeCredit(Record):
    """What one sediment practice serves on one grade, in percent of the disturbed ground."""

    number: int = Field(description="Its place in the file, from 1.")
    kind: PracticeKind
    grade: Grade | None
    credit_pct: float
    recalled: bool = Field(description="Whether the program's credit or limits are unconfirmed.")
    served_pct: float
    past_limits_pct: float
    limits_passed: list[str]

    @property
    def words(self) -> str:
        """Its kind, in words."""
        return self.kind.replace("_", " ")


class SoilLossRun(Record):
    """USLE soil loss. With no schedule there are no periods, and only a bare year's loss."""

    r: float
    k: float
    slope_pct: float = Field(description="Of the segment with the most ground, as the length is.")
    length_ft: float
    ls: float = Field(description="The mean over the disturbed ground.")
    bare_year_tons_per_acre: float = Field(description="R K LS, less the credit.")
    periods: list[SoilLossPeriod] = []
    worst_year_tons_per_acre: float | None = None
    worst_year_start: date | None = None
    latest_stabilization: date | None = Field(None, description="Where the schedule fails.")
    grade: Grade | None = Field(None, description="The first stage's, which `ls` is measured on.")
    credit_pct: float = Field(0, description="The share of the loss there that practices trap.")
    segments: list[SlopeSegment] = []
    practices: list[PracticeCredit] = []

    @property
    def tons_per_acre(self) -> float:
        """The loss that is held to the limit: the worst year's, or else a bare year's."""
        worst = self.worst_year_tons_per_acre
        return self.bare_year_tons_per_acre if worst is None else worst


class SoilLoss(SoilLossRun):
    """USLE soil loss as planned, and as it is without the figures that need a reviewer's trust."""

    typed: list[str] = Field([], description="Figures that replace measured or built-in ones.")
    measured: SoilLossRun | None = Field(None, description="The loss without them, if any.")
    without_recalled_tons_per_acre: float | None = Field(
        None, description="The loss with no typed figure and no recalled credit, if there is one."
    )
