"""A screen: one quantity against another authority's limit, and whom to ask about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from siteanalysis.core.bounds import Bounds
from siteanalysis.rules.limit import Limit
from siteanalysis.rules.logic import exceeds, is_close
from siteanalysis.schema.findings import outcome_of
from siteanalysis.schema.other_permits import OtherPermit

DNR = "the Wisconsin DNR"


@dataclass(frozen=True, kw_only=True)
class Screen:
    """One rule of another authority, on an area in sq ft. With a limit of 0, any amount counts."""

    id: str
    title: str
    authority: str
    rule: Limit
    or_equals: bool = False

    def answer(self, sqft: Bounds) -> bool | None:
        """Tell whether the rule reaches an area."""
        return exceeds(sqft, self.rule.limit, "sq ft", or_equals=self.or_equals)

    def finding(
        self,
        sqft: Bounds,
        statement: str,
        unconfirmed: Sequence[str] = (),
        notes: Sequence[str] = (),
    ) -> OtherPermit:
        """Return the answer. It goes on to why it is open, what is unconfirmed, and whom to ask."""
        answer, limit = self.answer(sqft), self.rule.limit
        question = sqft.question_at(limit) if answer is None else None
        reasons = [doubt.reason for doubt, _, _ in sqft.allowances if doubt.question == question]
        sentences = [statement, *filter(None, reasons[:1])]
        if unconfirmed:
            sentences.append(f"Unconfirmed (recalled, not checked): {'; '.join(unconfirmed)}.")
        sentences.append(f"{'If in doubt, ask' if answer is False else 'Ask'} {self.authority}.")
        value = None if sqft.measured is None else round(sqft.measured)
        return OtherPermit(
            id=self.id,
            title=self.title,
            section=self.rule.section,
            authority=self.authority.removeprefix("the "),
            outcome=outcome_of(answer),
            statement=" ".join(sentences),
            value=value,
            threshold=limit or None,
            close_call=bool(limit) and is_close(value, limit),
            unconfirmed=list(unconfirmed),
            question_detail=question,
            notes=list(notes),
        )
