"""The papers as a Word document, for an engineer to reword."""

import io
import zipfile
from datetime import datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt, RGBColor

from siteanalysis.render.paper.canvas import legible
from siteanalysis.render.paper.document import INVENTED, Block, long_date
from siteanalysis.schema.package import Package

_WIDTH_IN = 6.5
_MOST_TITLE_LETTERS = 255


def papers_docx(package: Package, parts: list[Block]) -> bytes:
    """Return papers.docx. It has Word's own styles, and no field or macro."""
    result, day, document = package.result, package.day, docx.Document()
    properties, section = document.core_properties, document.sections[0]
    properties.title = legible(result.name)[:_MOST_TITLE_LETTERS]
    properties.author = properties.comments = properties.last_modified_by = ""
    properties.created = properties.modified = datetime(day.year, day.month, day.day)
    section.left_margin = section.right_margin = Inches(1)
    # Looking a style up by its name reads all of them each time.
    styles: dict[str, Any] = {style.name: style for style in document.styles}
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    for name in ("Title", "Heading 1", "Heading 2"):
        styles[name].font.color.rgb = RGBColor(0, 0, 0)
    flag = [INVENTED] if result.invented_data else []
    section.footer.paragraphs[0].text = ". ".join([long_date(day), *flag])
    document.add_paragraph(legible(result.name), styles["Title"])
    for part in parts:
        _add(document, styles, part)
    stream = io.BytesIO()
    document.save(stream)
    return _undated(stream)


def _add(document: Any, styles: dict[str, Any], part: Block) -> None:
    match part["kind"]:
        case "heading":
            document.add_paragraph(legible(part["text"]), styles[f"Heading {part['level']}"])
        case "text":
            document.add_paragraph(legible(part["text"]))
        case "list":
            for item in part["items"]:
                document.add_paragraph(legible(item), styles["List Bullet"])
        case "steps":
            # Word would run one list's numbers on from the last's, so these are typed.
            for number, item in enumerate(part["items"], 1):
                document.add_paragraph(f"{number}.\t{legible(item)}", styles["List"])
        case "table":
            _add_table(document, styles, part)
        case "break":
            document.add_page_break()


def _add_table(document: Any, styles: dict[str, Any], part: Block) -> None:
    if part["title"]:
        document.add_paragraph(legible(part["title"]), styles["Heading 2"])
    header = [[{"text": name, "bold": True} for name in part["columns"]]]
    rows = [
        [cell if isinstance(cell, dict) else {"text": cell} for cell in row]
        for row in (header if any(part["columns"]) else []) + part["rows"]
    ]
    shares = [
        min(max(len(c["text"]) for c in column), 50) + 6 for column in zip(*rows, strict=True)
    ]
    table = document.add_table(0, len(shares), styles["Table Grid"])
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Inches(_WIDTH_IN * share / sum(shares))
    for row in rows:
        for cell, value, is_right in zip(table.add_row().cells, row, part["right"], strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(legible(value["text"])).bold = value.get("bold")
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_right else None
    document.add_paragraph(legible(part["note"]))


def _undated(stream: io.BytesIO) -> bytes:
    """Return a zip file without the times at which its members were written."""
    packed = io.BytesIO()
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
