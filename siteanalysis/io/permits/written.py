"""The log of every row that was written to the permit record, and what the record has lost of it.

A spreadsheet that held an old copy open can save it over the record, and nothing else would tell.
"""

from collections.abc import Hashable
from pathlib import Path

from siteanalysis.core.questions import Question, ask
from siteanalysis.io.permits.table import read_rows
from siteanalysis.schema.permit_record import RecordedPermit

_MOST_NAMED = 3


def log_of(record: Path) -> Path:
    """Return the log that is kept beside a record."""
    return record.with_suffix(".log")


def lost_rows(record: Path, permits: list[RecordedPermit]) -> list[RecordedPermit]:
    """Return the last-written rows that a record lacks, or has only in an earlier form.

    A row that is in the record as it was never written has been edited, which is the user's right.
    """
    if not log_of(record).is_file():
        return []
    written = read_rows(log_of(record))
    present, ever_written = ({*map(_figures, rows)} for rows in (permits, written))
    edited = {mark for row in permits if _figures(row) not in ever_written for mark in _marks(row)}
    lost, later = [], set[Hashable]()
    for row in reversed(written):
        marks = _marks(row)
        # A row keeps its permit number through every update.
        is_replaced = row.permit.casefold() in later if row.permit else bool(marks & later)
        if not (is_replaced or marks & edited or _figures(row) in present):
            lost.append(row)
        later |= marks
    return lost[::-1]


def _figures(row: RecordedPermit) -> Hashable:
    return row.permit, row.name, row.parcel_ids, row.date, row.status, row.sqft


def _marks(row: RecordedPermit) -> set[Hashable]:
    """Return what a row is known by. Any one of these outlasts an update or an edit."""
    marks = (
        row.permit.casefold(),
        row.name and (row.parcel_ids, row.name),
        row.date and (row.parcel_ids, row.date),
        row.date and (row.date, row.sqft),
        (row.parcel_ids, row.sqft),
        row.shape and tuple(round(degrees, 5) for degrees in row.shape.bounds),
    )
    return set(filter(None, marks))


def ask_about_lost(record: Path, lost: list[RecordedPermit]) -> Question:
    """Ask whether some rows were meant to go."""
    more = f", and {len(lost) - _MOST_NAMED:,} more" if lost[_MOST_NAMED:] else ""
    return ask(
        "record_rows_lost",
        f"Was an old copy saved over {record.name}? It lacks what was last recorded of "
        f"{', '.join(row.label for row in lost[:_MOST_NAMED])}{more}. Paste the rows back from "
        f"{log_of(record).name}, and mark withdrawn any that should not count. Until then they "
        "count as approved.",
    )
