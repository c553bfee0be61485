"""The answer of a screen for another authority's permit."""

from pydantic import Field

from siteanalysis.schema.findings import Asking, Outcome


class OtherPermit(Asking):
    """Whether another authority's rule reaches the work, as far as the layers show."""

    id: str
    title: str
    section: str
    authority: str = Field(description="Whom to ask.")
    outcome: Outcome
    statement: str = Field(description="The answer, whom to ask, and all that is `unconfirmed`.")
    value: float | None = Field(None, description="The least that was measured, in sq ft.")
    threshold: float | None = Field(None, description="Null where any amount counts.")
    close_call: bool = False
    unconfirmed: list[str] = Field(
        [], description="What the answer turns on that was not checked against the rule's text."
    )
    notes: list[str] = []
