"""A trigger, stated once: its section, its test, its sentence for a bare parcel, and its ground."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.questions import Question
from siteanalysis.rules.limit import Limit
from siteanalysis.rules.logic import amount, exceeds, in_words, is_close
from siteanalysis.schema.findings import DIGITS, Finding, Outcome, outcome_of
from siteanalysis.schema.measurements import Highlight, Measurements, WorkMeasurements
from siteanalysis.schema.proposal import Permit, ProposalTable, SiteTable
from siteanalysis.schema.study import Settings
from siteanalysis.schema.village import ParcelRecord, Trigger


class Figures(Protocol):
    """An ordinance's data file, as a rule reads it by its key."""

    @property
    def authority(self) -> str:
        """Who administers it."""

    @property
    def who(self) -> str:
        """The same, to open a sentence."""

    def limit_of(self, key: str) -> Limit:
        """Return a rule's threshold."""

    def section_of(self, key: str) -> str:
        """Return a rule's citation."""


@dataclass(frozen=True)
class Case:
    """What a rule is applied to. `work` is all of it, or the part that an exemption leaves out."""

    work: WorkMeasurements
    measured: Measurements
    site: SiteTable
    proposal: ProposalTable
    settings: Settings
    ordinance: Figures


@dataclass(frozen=True)
class Ruling:
    """A fact's answer, a sentence for each outcome, and the question if it is not known."""

    answer: bool | None
    if_yes: str
    if_no: str
    question: Question | None = None
    notes: tuple[str, ...] = ()


OnParcel = Callable[[ParcelRecord, Limit], tuple[Outcome, str]]


@dataclass(frozen=True, kw_only=True)
class Rule(ABC):
    """One trigger of a permit. `key` names its figure, or its section, in the ordinance's file.

    `lights` is the ground that a map shows for it.
    """

    key: str
    title: str
    permit: Permit
    lights: Highlight = "site"

    @abstractmethod
    def finding(self, case: Case) -> Finding:
        """Apply the rule."""

    @abstractmethod
    def on_parcel(
        self, parcel: ParcelRecord | None, ordinance: Figures, settings: Settings
    ) -> Trigger | None:
        """Say what would trigger it, with what a parcel's ground shows. None is any parcel."""


@dataclass(frozen=True, kw_only=True)
class LimitRule(Rule):
    """A quantity against a limit. `subject` opens its sentence, and `card` has a `{limit}`."""

    subject: str
    unit: str
    quantity: Callable[[Case], Bounds]
    card: str
    or_equals: bool = False
    notes: Callable[[Case], list[str]] | None = None
    margin: Callable[[Case], str | None] | None = None
    parcel_shows: OnParcel | None = None

    def finding(self, case: Case) -> Finding:
        """Compare the quantity's bounds with the limit."""
        rule, value, unit = case.ordinance.limit_of(self.key), self.quantity(case), self.unit
        answer = exceeds(value, rule.limit, unit, or_equals=self.or_equals)
        rounded = None if value.measured is None else round(value.measured, DIGITS[unit])
        own_notes = self.notes(case) if self.notes else []
        return Finding(
            section=rule.section,
            title=self.title,
            kind="trigger",
            permit=self.permit,
            outcome=outcome_of(answer),
            statement=self._statement(value, amount(rule.limit, unit), answer),
            value=rounded,
            threshold=rule.limit,
            unit=unit,
            source=value.source,
            close_call=is_close(rounded, rule.limit),
            margin=self.margin(case)
            if self.margin
            else margin(value, rule, unit, or_equals=self.or_equals),
            question_detail=value.question_at(rule.limit) if answer is None else None,
            notes=[*own_notes, *value.notes],
        )

    def _statement(self, value: Bounds, limit: str, answer: bool | None) -> str:
        size, least = in_words(value, self.unit), amount(value.low, self.unit)
        if answer is None:
            return f"{self.subject} is {size}; the limit is {limit}."
        over, under = ("reaching", "under") if self.or_equals else ("over", "not over")
        if answer and size != least:
            size = f"at least {least}"
        return f"{self.subject} is {size}, {over if answer else under} the limit of {limit}."

    def on_parcel(
        self, parcel: ParcelRecord | None, ordinance: Figures, settings: Settings
    ) -> Trigger:
        """Give the limit, and whether the parcel's ground could pass it."""
        rule = ordinance.limit_of(self.key)
        statement = self.card.format(limit=amount(rule.limit, self.unit))
        possible: Outcome = "yes"
        if parcel and self.parcel_shows:
            possible, shown = self.parcel_shows(parcel, rule)
            statement = f"{statement} {shown}".strip()
        return Trigger(
            section=rule.section, permit=self.permit, possible=possible, statement=statement
        )


@dataclass(frozen=True, kw_only=True)
class FactRule(Rule):
    """A fact that only a person can supply. A `card` of None leaves it off a parcel's list."""

    ruling: Callable[[Case], Ruling]
    card: Callable[[Figures, Settings], str | None]

    def finding(self, case: Case) -> Finding:
        """Report the fact, or ask for it."""
        ruling = self.ruling(case)
        is_open = ruling.answer is None
        statement = ruling.if_yes if ruling.answer else ruling.if_no
        return Finding(
            section=case.ordinance.section_of(self.key),
            title=self.title,
            kind="trigger",
            permit=self.permit,
            outcome=outcome_of(ruling.answer),
            statement="This has not been stated." if is_open else statement,
            source="not stated" if is_open else "stated",
            question_detail=ruling.question if is_open else None,
            notes=list(ruling.notes),
        )

    def on_parcel(
        self, parcel: ParcelRecord | None, ordinance: Figures, settings: Settings
    ) -> Trigger | None:
        """Give the fact, which may hold on any parcel."""
        statement = self.card(ordinance, settings)
        if statement is None:
            return None
        section = ordinance.section_of(self.key)
        return Trigger(section=section, permit=self.permit, possible="yes", statement=statement)


def margin(value: Bounds, rule: Limit, unit: str, *, or_equals: bool = False) -> str | None:
    """Say how much less would not trigger a rule, or how much more still would not."""
    answer, digits = exceeds(value, rule.limit, unit, or_equals=or_equals), DIGITS[unit]
    most = rule.limit - 10**-digits if or_equals else rule.limit
    if answer:
        less = amount(round(value.low, digits) - most, unit)
        if value.is_exact:
            return f"{less} less would be under {rule.section}."
        return f"It would take at least {less} less to be under {rule.section}."
    if answer is None or value.high == 0:
        return None
    room = round(most - round(value.high, digits), digits)
    if room == 0 and value.is_exact:
        return f"Any more would trigger {rule.section}."
    return f"{amount(room, unit)} more would still be under {rule.section}." if room > 0 else None
