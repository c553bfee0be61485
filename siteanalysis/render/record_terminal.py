"""What was put in the permit record, for the terminal."""

from collections import Counter

from siteanalysis.render.console import new_console, plain, print_list
from siteanalysis.schema.permit_record import PermitEntry, RecordResult

_MOST_LISTED = 20


def entry_words(entry: PermitEntry) -> str:
    """Say what the record now has of one permit."""
    parts = [
        entry.permit and f"permit {entry.permit}",
        entry.name,
        "parcel " + ", ".join(entry.parcel_ids) if entry.parcel_ids else "",
        f"{entry.new_impervious_sqft:,.0f} sq ft",
        f"{entry.status} {entry.date or ''}".strip(),
    ]
    words = f"{entry.change.capitalize()}: {', '.join(filter(None, parts))}."
    if entry.replaced_sqft is None:
        return words
    return (
        f"{words} It takes the place of {entry.replaced_sqft:,.0f} sq ft, which no longer counts."
    )


def _first(items: list[str]) -> list[str]:
    more = len(items) - _MOST_LISTED
    return items[:_MOST_LISTED] + ([f"And {more:,} more."] if more > 0 else [])


def print_record(result: RecordResult) -> None:
    """Print each change, and what is left to settle."""
    console, counts = new_console(), Counter(entry.change for entry in result.entries)
    tally = ", ".join(f"{count:,} {change}" for change, count in counts.items())
    console.print(plain(f"{result.record_file}: {tally}."), soft_wrap=True)
    print_list(console, "Permits", _first([entry_words(entry) for entry in result.entries]))
    print_list(console, "Assumptions", result.assumptions)
    print_list(console, "Open questions", _first(result.questions))
