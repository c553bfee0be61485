"""Tables as CSV, in which users' text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from siteanalysis.core.series import FloatArray
from siteanalysis.errors import printable


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).removesuffix(".0")
    text = value if value.isprintable() else printable(value)
    # A spreadsheet would run these as formulas.
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    # Semicolons too, for the spreadsheets that split on them.
    return (
        '"' + text.replace('"', '""') + '"' if '"' in text or "," in text or ";" in text else text
    )


def _cells(values: Sequence[Any]) -> Iterable[str]:
    """Write each distinct value once, which on a county is far quicker than the csv module."""
    return map({value: _cell(value) for value in set(values)}.__getitem__, values)


def csv_bytes(columns: Mapping[str, Sequence[Any]]) -> bytes:
    """Return a table in UTF-8. None is an empty cell."""
    return _joined(columns, zip(*map(_cells, columns.values()), strict=True))


def numbers_csv(columns: Mapping[str, FloatArray]) -> bytes:
    """Return a table of numbers alone, as `csv_bytes` would, in half the time."""
    cells = []
    for column in columns.values():
        distinct, places = np.unique(column, return_inverse=True)
        cells.append(np.array([*map(_cell, distinct.tolist())], object)[places])
    return _joined(columns, np.column_stack(cells).tolist())


def _joined(names: Iterable[str], rows: Iterable[Iterable[str]]) -> bytes:
    return "\r\n".join([",".join(map(_cell, names)), *map(",".join, rows), ""]).encode()
