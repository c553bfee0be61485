"""Lists in sentences."""

from collections.abc import Iterable


def joined(names: Iterable[str]) -> str:
    """List some things as a sentence would: "a, b and c"."""
    *first, last = list(names) or [""]
    return f"{', '.join(first)} and {last}" if first else last
