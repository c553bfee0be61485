"""Tables as CSV, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from siteanalysis.errors import printable


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = value if value.isprintable() else printable(value)
        # A spreadsheet would run these as formulas.
        return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + text
    return int(value) if isinstance(value, float) and value.is_integer() else value


def csv_bytes(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> bytes:
    """Return a table in UTF-8. None is an empty cell."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return stream.getvalue().encode()
