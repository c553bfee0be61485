"""Quantities and answers that may be only partly known."""

import math
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Bounds:
    """A quantity known to lie from `low` to `high`.

    `source` says where it came from, and `question` what would close the gap.
    """

    low: float
    high: float
    source: str
    question: str | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def exactly(cls, value: float, source: str, *notes: str) -> "Bounds":
        """Return a quantity with no gap."""
        return cls(value, value, source, notes=notes)

    @classmethod
    def unknown(cls, question: str, high: float = math.inf) -> "Bounds":
        """Return a quantity that nobody has stated."""
        return cls(0.0, high, "not stated", question)

    @property
    def is_exact(self) -> bool:
        """Whether there is no gap."""
        return self.high <= self.low

    @property
    def measured(self) -> float | None:
        """As much as was found, or None if nothing was and more may be there."""
        return self.low if self.is_exact or self.low > 0 else None


class Receiver(NamedTuple):
    """A cold-water stream of one class. Either may be blank."""

    name: str
    water_class: str

    @property
    def label(self) -> str:
        """Both, for a person to read."""
        return (self.name or "Unnamed cold water") + f" ({self.water_class})" * bool(
            self.water_class
        )


@dataclass(frozen=True)
class ColdWater:
    """Whether the site drains to cold water, and the share of it that is shown to.

    `receivers` start with the one that takes most, and `flow_ft` is the shortest way to that.
    """

    drains_there: bool | None
    fraction: float | None
    source: str
    question: str | None = None
    receivers: tuple[Receiver, ...] = ()
    flow_ft: float | None = None
