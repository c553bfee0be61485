"""Typed files: TOML and CSV, however they were saved."""

import codecs
import csv
import io
import re
import tomllib
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.io.files import limits
from siteanalysis.io.files.archives import on_disk
from siteanalysis.io.files.pasted_toml import mended

# Tried in order, after any byte-order mark. Detectors that guess misread short files of UTF-8.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
# UnicodeDammit takes a file with no text for one that it failed to read.
_EMPTY_FILES = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def require_file(path: Path, role: str) -> None:
    """Refuse a path with no file at it."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder, but {role} needs a file.")
    if not on_disk(path).is_file():
        beside = [other.name for other in path.parent.glob("*")]
        hint = did_you_mean(path.name, beside)
        is_a_key = "." in role
        if is_a_key:
            hint += " A path in a site or study file is relative to that file."
        raise InputError(f"{path}: no such file (given as {role}).{hint}")


def read_text(path: Path, role: str, most_bytes: int = limits.PARSED_BYTES) -> str:
    """Return a file's text, from UTF-8, UTF-16 or the Windows code page."""
    require_file(path, role)
    limits.require_size(path, on_disk(path).stat().st_size, most_bytes)
    data = on_disk(path).read_bytes()
    if data in _EMPTY_FILES:
        return ""
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path}: this is not a text file, which {role} has to be.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def toml_text(path: Path, role: str) -> str:
    """Return a TOML file's text. A Windows path may be written with single backslashes."""
    return mended(read_text(path, role, limits.TOML_BYTES))


def read_toml(path: Path, role: str) -> dict[str, Any]:
    """Parse a TOML file."""
    text = toml_text(path, role)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip()[:200] if at else ""
        raise InputError(
            f"{path}: this is not valid TOML. {error}{f': {line}' if line else '.'}\n"
            "Write each key once, text in straight quotes, numbers with no commas or units, "
            "and true or false in lower case."
        ) from None


def field_key(name: str) -> str:
    """Reduce a column's name to its letters and digits, so that spellings compare equal."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def as_text(value: Any) -> str:
    """Return a cell as text, such that 753536, "753536" and 753536.0 are the same key."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def is_blank(cell: str) -> bool:
    """Tell an empty cell, or what programs write for one."""
    return re.sub(r"\W", "", cell).lower() in ("", "na", "nan", "null", "none")


def has_decimal_comma(cell: str) -> bool:
    """Tell a number whose comma cannot be one between thousands."""
    return bool(re.search(r",(\d\d?|\d{4,})$|\d{4},\d+$|[.\s']\d{3},\d+$", cell))


def as_number(text: str) -> float | None:
    """Read a cell that is not negative, with a point or a comma before its decimals."""
    digits = text.removesuffix("%").strip().replace(",", ".")
    return float(digits) if re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", digits) else None


def read_csv(path: Path, role: str, key_column: str | tuple[str, ...]) -> list[dict[str, str]]:
    """Return a table's rows as text, by `field_key`. Its header is the row with a `key_column`."""
    keys = {key_column} if isinstance(key_column, str) else {*key_column}
    return read_header_and_rows(path, role, keys, f"a {min(keys)!r} column")[1]


def read_header_and_rows(
    path: Path, role: str, keys: set[str], described: str, sufficient: tuple[str, ...] = ()
) -> tuple[list[str], list[dict[str, str]]]:
    """Return the row with one of some keys as it was typed, and the rows below it by `field_key`.

    Only a column that is `sufficient` may be the table's only one.
    """
    # What is pasted from a web page has no-break spaces, which nobody can tell from plain ones.
    text = read_text(path, role).replace("\xa0", " ")
    # One cell may hold a whole polygon.
    csv.field_size_limit(limits.PARSED_BYTES)
    alone = None
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        for number, row in enumerate(rows[:50]):
            header = [field_key(name) for name in row]
            if keys & {*header} and len(header) > 1:
                return row, _records(path, header, rows[number + 1 :], number + 2)
            if {*sufficient} & {*header} and delimiter == ",":
                alone = row, rows[number + 1 :], number + 2
    if alone:
        # With one column there is no separator, so a comma is part of the value, quoted or not.
        names, rows, first_row = alone
        whole = [[",".join(row)] for row in rows]
        return names, _records(path, [*map(field_key, names)], whole, first_row)
    raise InputError(
        f"{path}: no header row with {described} was found. "
        f"Save {role} as CSV, with its column names."
    )


def _records(
    path: Path, header: list[str], rows: list[list[str]], first_row: int
) -> list[dict[str, str]]:
    records = []
    for name in (name for name in header if name and header.count(name) > 1):
        place = [i for i, other in enumerate(header) if other == name]
        if any(len({cell.strip() for i, cell in enumerate(row) if i in place}) > 1 for row in rows):
            raise InputError(f"{path}: two different columns are named '{name}'. Keep one.")
    for number, row in enumerate(rows, first_row):
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}: row {number} has {len(cells)} values under {len(header)} column names. "
                "Put quotes around any value that holds the separator."
            )
        if any(cells) and [field_key(cell) for cell in cells] != header:
            records.append(dict(zip(header, cells + [""] * len(header), strict=False)))
    return records
