"""A document as a list of plain blocks, which one typst template lays out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from siteanalysis.render.paper.canvas import Paper, legible
from siteanalysis.render.paper.typesetting import compiler_of

Block = dict[str, Any]
# A table that is shorter than this is kept on one page.
_UNBROKEN_ROWS, _UNBROKEN_LETTERS = 20, 2500
BLANK = "_" * 14
INVENTED = "Invented data, for demonstration only"


@dataclass(frozen=True)
class Marked:
    """A cell's value, with how it is to stand out or a remark under it."""

    value: Any
    bold: bool = False
    alarm: bool = False
    note: str = ""
    digits: int | None = None


@dataclass(frozen=True)
class Table:
    """A table for the report and the workbook alike.

    Each column has the decimals of its numbers, or None for words. `widths` share out the page;
    by default the first column takes what the others leave.
    """

    title: str
    columns: Sequence[tuple[str, int | None]]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    widths: Sequence[float] = field(default_factory=list)


def written(value: Any, digits: int | None) -> str:
    """Write a cell. What could not be measured is a dash."""
    if value is None:
        return "\N{EN DASH}"
    return value if isinstance(value, str) else f"{value:,.{digits or 0}f}"


def _cell(value: Any, digits: int | None) -> Any:
    if isinstance(value, dict):
        return value
    if not isinstance(value, Marked):
        return written(value, digits)
    text = written(value.value, digits if value.digits is None else value.digits)
    return {"text": text, "bold": value.bold, "alarm": value.alarm} | (
        {"note": value.note} if value.note else {}
    )


def table(source: Table, size_pt: float = 9.5) -> Block:
    """Return a table."""
    names, digits = zip(*source.columns, strict=True)
    return {
        "kind": "table",
        "title": source.title,
        "columns": names,
        "right": [each is not None for each in digits],
        "widths": source.widths or [1] + [0] * (len(names) - 1),
        "rows": [[_cell(*pair) for pair in zip(row, digits, strict=True)] for row in source.rows],
        "note": source.note,
        "size": size_pt,
        "breakable": len(source.rows) > _UNBROKEN_ROWS or len(str(source.rows)) > _UNBROKEN_LETTERS,
    }


def title(words: str, below: str) -> Block:
    """Return a document's title, and the line under it."""
    return {"kind": "title", "text": words, "below": below}


def heading(words: str, label: str = "", level: int = 1) -> Block:
    """Return a heading. A cell of ``{"sheets": [], "refs": [label]}`` gives its page."""
    return {"kind": "heading", "text": words, "label": label, "level": level}


def section(words: str, level: int = 1, cited: str = "") -> Block:
    """Return a heading whose page the checklist can give, under the label that `label_of` makes."""
    return heading(f"{words}, {cited}" if cited else words, label_of(words), level)


def label_of(words: str) -> str:
    """Return the label of a section."""
    return re.sub(r"\W+", "-", words.lower())


def labels_in(parts: list[Block]) -> set[str]:
    """Return the labels of all the headings among some blocks, however they are nested."""
    labels = {part["label"] for part in parts if part.get("label")}
    inner = (part[key] for part in parts for key in ("parts", "left") if key in part)
    beside_them = (part["right"] for part in parts if "left" in part)
    return labels.union(*map(labels_in, [*inner, *beside_them]))


def titled(source: Table, size_pt: float = 9.5) -> list[Block]:
    """Return a table whose title is a section."""
    return [section(source.title, 2), table(replace(source, title=""), size_pt)]


def numbered(items: Sequence[str]) -> Block:
    """Return steps, in order."""
    return {"kind": "steps", "items": list(items)}


def page_break() -> Block:
    """Return the start of a new page."""
    return {"kind": "break"}


def text(words: str, *, small: bool = False, leads: bool = False) -> Block:
    """Return a paragraph. One that `leads` stays with what follows."""
    return {"kind": "text", "text": words, "small": small, "leads": leads}


def listed(name: str, items: Sequence[str], most: int | None = None, rest: str = "") -> list[Block]:
    """Return a heading and its items, if there are any. `rest` is where those past `most` are."""
    shown = list(items[:most])
    more = [f"And {len(items) - len(shown)} more, {rest}."] if len(items) > len(shown) else []
    return [heading(name, level=2), {"kind": "list", "items": shown + more}] if items else []


def figure(paper: Paper) -> Block:
    """Return a drawing, at its own size."""
    return {"kind": "figure", "paper": paper}


def beside(left: list[Block], right: list[Block]) -> Block:
    """Return two columns, of which the right is as wide as it needs."""
    return {"kind": "beside", "left": left, "right": right}


def halves(left: list[Block], right: list[Block]) -> Block:
    """Return two columns of one width."""
    return {"kind": "halves", "left": left, "right": right}


def one_page(parts: list[Block], *, wide: bool = False) -> Block:
    """Return a page of its own, shrunk if need be to hold its parts."""
    return {"kind": "page", "parts": parts, "wide": wide}


def long_date(day: date) -> str:
    """Write a date as a letter would."""
    return f"{day:%B} {day.day}, {day.year}"


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        # A word that is wider than its column needs somewhere to break.
        return re.sub(r"(\S{32})(?=\S)", "\\1\u200b", legible(value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def pdf(name: str, kind: str, day: date, parts: list[Block], *, invented: bool) -> bytes:
    """Return the document."""
    return pdf_and_pages(name, kind, day, parts, invented=invented)[0]


def pdf_and_pages(
    name: str, kind: str, day: date, parts: list[Block], *, invented: bool
) -> tuple[bytes, dict[str, int]]:
    """Return the document, and the page of each label."""
    data = {
        "title": f"{kind}: {name}",
        "header": f"{name[:70]} \N{MIDDLE DOT} {kind}",
        "flag": INVENTED if invented else "",
        "footer": long_date(day),
        "day": day,
        "parts": parts,
    }
    with compiler_of("document.typ", _plain(data)) as job:
        made = job.compile()
        pages = job.query("<pages>", field="value", one=True) if labels_in(parts) else "[]"
    assert isinstance(made, bytes)
    return made, dict(json.loads(pages))
