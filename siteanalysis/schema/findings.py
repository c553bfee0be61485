"""A finding: one cited answer."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from siteanalysis.core.questions import Question

Outcome = Literal["yes", "no", "undetermined"]
PermitStatus = Literal["required", "not_required", "exempt", "undetermined"]
# The decimals to which a quantity in each unit is rounded, before it is compared or shown.
DIGITS = {"sq ft": 0, "ft": 1, "cu yd": 1, "%": 1}
RATE_TITLE = "Runoff rate"
NOT_CLAIMED = "Not claimed."


def outcome_of(answer: bool | None) -> Outcome:
    """Name a three-valued answer."""
    return "undetermined" if answer is None else "yes" if answer else "no"


class Record(BaseModel):
    """A part of a result. Keys that a later version adds are ignored on reading."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        json_schema_serialization_defaults_required=True,
        defer_build=True,
    )


class Asking(Record):
    """A record that may be left open. Give its `question_detail`, and the text follows."""

    question: str | None = Field(None, description="What would settle it, if it is undetermined.")
    question_detail: Question | None = Field(None, description="That question, as data.")

    @model_validator(mode="before")
    @classmethod
    def _with_text(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and isinstance(fields.get("question_detail"), Question):
            return fields | {"question": fields["question_detail"].text}
        return fields

    def asking(self, question: Question | None) -> Self:
        """Return the record with another question, or with none."""
        text = None if question is None else question.text
        return self.model_copy(update={"question": text, "question_detail": question})


class Finding(Asking):
    """The answer that one section of the ordinance gives for this site."""

    section: str
    title: str
    kind: Literal["trigger", "exemption", "exception", "eligibility", "standard"] = Field(
        description="A standard is yes when it is met; any other kind is yes when it applies."
    )
    outcome: Outcome
    statement: str
    permit: Literal["erosion_control", "stormwater"] | None = None
    value: float | None = None
    threshold: float | None = None
    unit: str | None = None
    source: str = "stated"
    close_call: bool = False
    margin: str | None = Field(None, description="How near the line a measured trigger is.")
    applies: Outcome | None = Field(None, description="For a standard: whether it binds the site.")
    notes: list[str] = []
    for_reviewer: list[str] = Field([], description="What only a person can judge.")
    is_unclaimed: bool = Field(False, exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _from_stored(cls, fields: Any) -> Any:
        """Recover `is_unclaimed`, for which result.json has no key."""
        if isinstance(fields, dict) and "is_unclaimed" not in fields:
            return fields | {"is_unclaimed": fields.get("statement") == NOT_CLAIMED}
        return fields

    @property
    def waits_on_a_fact(self) -> bool:
        """Whether it is a trigger that is open, and not for want of a measurement."""
        if self.kind != "trigger" or self.outcome != "undetermined":
            return False
        return self.threshold is None or (self.value or 0) > self.threshold

    @property
    def answer(self) -> bool | None:
        """The outcome as True, False or None."""
        return None if self.outcome == "undetermined" else self.outcome == "yes"


class Permits(Record):
    """The verdict."""

    erosion_control: PermitStatus
    stormwater: PermitStatus
