"""Tables as CSV, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from siteanalysis.errors import printable


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = value if value.isprintable() else printable(value)
        # A spreadsheet would run these as formulas.
        return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + text
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _cells(values: Sequence[Any]) -> Iterable[Any]:
    return map({value: _cell(value) for value in set(values)}.__getitem__, values)


def csv_bytes(columns: Mapping[str, Sequence[Any]]) -> bytes:
    """Return a table in UTF-8. None is an empty cell."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*map(_cells, columns.values()), strict=True))
    return stream.getvalue().encode()
