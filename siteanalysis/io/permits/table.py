"""A table of permits as a CSV, with its shapes in longitude and latitude."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError, printable
from siteanalysis.io.files.text import field_key, is_blank, read_header_and_rows, read_text
from siteanalysis.io.permits import cells
from siteanalysis.schema.permit_record import RecordedPermit, RecordStatus

_Value = TypeVar("_Value")
# The record's columns, each with the other names that it may have in a table of past permits.
_COLUMNS = {
    "permit": ("permit_no", "permit_number", "permit_num", "permit_id"),
    "name": ("project", "project_name", "description"),
    "parcel_id": (
        *("parcel_ids", "parcel", "parcels", "parcel_no", "parcel_number", "parcel_num"),
        *("tax_parcel", "tax_parcel_id", "pin", "apn"),
    ),
    "date": (
        "permit_date",
        "date_issued",
        "issue_date",
        "issued",
        "date_approved",
        "approval_date",
    ),
    "status": ("permit_status", "built"),
    "new_impervious_sqft": tuple(
        f"{what}{unit}"
        for unit in ("sqft", "sf", "square_feet", "ft2", "")
        for what in (
            *("new_impervious", "new_impervious_area", "impervious_added", "added_impervious"),
            *("new_paving", "impervious", "impervious_area", "area", ""),
        )
        if what or unit
    ),
    "most_sqft": (),
    "note": ("notes",),
    "wkt": ("geometry", "geom"),
    "parcel_wkt": (),
}
# A spreadsheet cuts a longer cell short.
_MOST_CHARACTERS = 32_000
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"(?i)\d([.,]\d+)?e\+\d+")


@dataclass(frozen=True)
class PermitTable:
    """A table's permits, and what else its file holds: other columns, and lines above the header.

    `dates_guessed` is that its dates could have either the month or the day first.
    `loose_area_column` is the name of its column of areas, if that does not say "new" or "added".
    """

    permits: list[RecordedPermit] = field(default_factory=list)
    other_columns: list[str] = field(default_factory=list)
    title: str = ""
    dates_guessed: bool = False
    loose_area_column: str = ""


def _names_of(column: str) -> list[str]:
    return [field_key(name) for name in (column, *_COLUMNS[column])]


def read_permits(path: Path, role: str, status: RecordStatus | None = None) -> PermitTable:
    """Read a table of permits. `status` is that of the rows which give none."""
    text = read_text(path, role)
    if not text.strip():
        return PermitTable()
    names = {*_names_of("parcel_id"), *_names_of("new_impervious_sqft")}
    header, rows = read_header_and_rows(path, role, names, "'parcel_id' and 'new_impervious_sqft'")
    typed = {field_key(name): name.strip() for name in header}
    keys = {
        column: key
        for column in _COLUMNS
        if (key := next((name for name in _names_of(column) if name in typed), None))
    }
    _require_columns(path, keys, typed, has_status=status is not None)
    day_first = cells.is_day_first(row[keys["date"]] for row in rows) if "date" in keys else False
    reader = _RowReader(path=path, keys=keys, typed=typed, status=status, day_first=bool(day_first))
    title = takewhile(
        lambda line: field_key("".join(header)) not in field_key(line), text.split("\n")[:50]
    )
    permits = [reader.permit(number, row) for number, row in enumerate(rows, 1)]
    _require_distinct(path, permits)
    area_key = keys["new_impervious_sqft"]
    return PermitTable(
        permits=permits,
        other_columns=[name for key, name in typed.items() if key not in keys.values()],
        title="".join(f"{line}\r\n" for line in title if not line.lower().startswith("sep=")),
        dates_guessed=day_first is None,
        loose_area_column="" if re.search("new|added", area_key) else typed[area_key],
    )


def read_rows(path: Path) -> list[RecordedPermit]:
    """Read what `row_bytes` wrote. A line that a crash has cut short is passed over."""
    keys = {column: column for column in _COLUMNS}
    reader = _RowReader(path=path, keys=keys, typed=keys, status=None, day_first=False)
    permits = []
    for number, line in enumerate(read_text(path, "the permit record's log").splitlines(), 1):
        with suppress(InputError, ValueError, csv.Error):
            row = dict(zip(keys, next(csv.reader([line])), strict=True))
            permits.append(reader.permit(number, row))
    return permits


def _require_columns(
    path: Path, keys: dict[str, str], typed: dict[str, str], *, has_status: bool
) -> None:
    missing = None
    if "new_impervious_sqft" not in keys:
        missing = "the new impervious area in sq ft. Name it new_impervious_sqft"
    elif not keys.keys() & {"parcel_id", "wkt", "parcel_wkt"}:
        missing = "the parcel. Name it parcel_id"
    elif "status" not in keys and not has_status:
        missing = "whether each was approved or built. Name it status, or give --status for all"
    if missing:
        columns = ", ".join(filter(None, typed.values()))
        raise InputError(f"{path}: no column gives {missing}. Its columns are: {columns}.")


def _require_distinct(path: Path, permits: list[RecordedPermit]) -> None:
    """Refuse two rows for one permit on one parcel, since both would count."""
    first_rows: dict[tuple[str, tuple[str, ...]], int] = {}
    for number, permit in enumerate(permits, 1):
        if not permit.permit or permit.status == "withdrawn":
            continue
        first = first_rows.setdefault((permit.permit.casefold(), permit.parcel_ids), number)
        if first != number:
            raise InputError(
                f"{path}: data rows {first} and {number} are both permit {permit.permit} on one "
                "parcel. Keep one row, with its whole area and its latest status."
            )


@dataclass(frozen=True, kw_only=True)
class _RowReader:
    """`keys` are the table's own names for the record's columns, and `typed` their spellings."""

    path: Path
    keys: dict[str, str]
    typed: dict[str, str]
    status: RecordStatus | None
    day_first: bool

    def permit(self, number: int, row: dict[str, str]) -> RecordedPermit:
        def text(column: str) -> str:
            return row[self.keys[column]].removeprefix("'") if column in self.keys else ""

        def required(column: str, read: Callable[[str], _Value]) -> _Value:
            try:
                return read(text(column))
            except ValueError as remedy:
                name = self.typed.get(self.keys.get(column, ""), column)
                has = f"{name} '{text(column)[:40]}'" if text(column) else f"no {name}"
                raise InputError(f"{self.path}: data row {number} has {has}. {remedy}") from None

        def optional(column: str, read: Callable[[str], _Value]) -> _Value | None:
            return None if is_blank(text(column)) else required(column, read)

        shape, parcel = (optional(column, cells.shape_of) for column in ("wkt", "parcel_wkt"))
        sqft = required("new_impervious_sqft", cells.sqft_of)
        status_of = partial(cells.status_of, is_yes_or_no=self.keys.get("status") == "built")
        return RecordedPermit(
            permit=optional("permit", str) or "",
            name=text("name"),
            parcel_ids=required("parcel_id", _numbers if shape or parcel else _usable_numbers),
            date=optional("date", partial(cells.date_of, day_first=self.day_first)),
            status=optional("status", status_of) or self.status or required("status", status_of),
            sqft=sqft,
            most_sqft=max(sqft, optional("most_sqft", cells.sqft_of) or 0),
            note=text("note"),
            shape=shape or None,
            parcel=parcel or None,
            other_cells={key: cell for key, cell in row.items() if key not in self.keys.values()},
        )


def _numbers(text: str) -> tuple[str, ...]:
    if _ROUNDED_BY_A_SPREADSHEET.fullmatch(text):
        return (text,)
    numbers = (number.strip() for number in re.split(r"[;,]", text))
    return tuple(number for number in numbers if not is_blank(number))


def _usable_numbers(text: str) -> tuple[str, ...]:
    """Read the numbers of a row that has nothing else to say where it is."""
    if _ROUNDED_BY_A_SPREADSHEET.fullmatch(text):
        raise ValueError("A spreadsheet has rounded it. Make the column text, and type it again.")
    if not _numbers(text):
        raise ValueError("Give the number of the parcel that it is on.")
    return _numbers(text)


def _as_text(text: str, *, is_number: bool = False) -> str:
    """Mark what a spreadsheet would run as a formula or, of a number, round or make a date."""
    text = printable(text).strip()
    is_at_risk = text.startswith(("=", "+", "-", "@", "'")) or (is_number and text[:1].isdigit())
    return f"'{text}" if is_at_risk else text


def _wkt(shape: Geometry | None) -> str:
    if shape is None:
        return ""
    text, degrees = shapely.to_wkt(shape, rounding_precision=8), 1e-7
    while len(text) > _MOST_CHARACTERS:
        # Past about a yard, only the outline of the whole is worth keeping.
        plainer = shape.simplify(degrees) if degrees < 1e-5 else shape.convex_hull.simplify(degrees)
        text, degrees = shapely.to_wkt(plainer, rounding_precision=8), 2 * degrees
    return text


def _sqft(sqft: float) -> str:
    return f"{sqft:.1f}".removesuffix(".0")


def _row(permit: RecordedPermit, other_columns: list[str]) -> list[str]:
    return [
        _as_text(permit.permit, is_number=True),
        _as_text(permit.name),
        _as_text("; ".join(permit.parcel_ids), is_number=True),
        permit.date.isoformat() if permit.date else "",
        permit.status,
        _sqft(permit.sqft),
        _sqft(permit.most_sqft) if permit.most_sqft > permit.sqft else "",
        _as_text(permit.note),
        _wkt(permit.shape),
        _wkt(permit.parcel),
        *(permit.other_cells.get(field_key(name), "") for name in other_columns),
    ]


def _lines(rows: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def record_bytes(table: PermitTable) -> bytes:
    """Return the record's file. It starts with the mark by which Excel knows UTF-8."""
    rows = (_row(permit, table.other_columns) for permit in table.permits)
    return (table.title + _lines([[*_COLUMNS, *table.other_columns], *rows])).encode("utf-8-sig")


def row_bytes(permits: Iterable[RecordedPermit]) -> bytes:
    """Return some rows as the record has them, with no header."""
    return _lines(_row(permit, []) for permit in permits).encode()
