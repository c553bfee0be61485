"""The report's tables as a workbook, and the hydrographs as CSV."""

import io
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
import xlsxwriter

from siteanalysis.core.grid import FloatArray
from siteanalysis.errors import printable
from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.render.paper.papers.estimate import estimate_table
from siteanalysis.render.paper.report import CHECKLIST_COLUMNS, checklist_row
from siteanalysis.render.paper.tables import Tables
from siteanalysis.render.spreadsheet import numbers_csv
from siteanalysis.render.wording import marked_if_invented
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.package import Flows, Package

_WIDEST = 70


def workbook(package: Package, tables: Tables, items: list[ChecklistItem]) -> bytes:
    """Return tables.xlsx: a sheet for each part, with numbers as numbers and words as words."""
    result, day, stream = package.result, package.day, io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    book.set_properties({"created": datetime(day.year, day.month, day.day)})

    @cache
    def look(digits: int | None, *, bold: bool = False) -> Any:
        number = "@" if digits is None else f"#,##0.{'0' * digits}".rstrip(".")
        return book.add_format(
            {"num_format": number, "bold": bold, "valign": "top", "text_wrap": digits is None}
        )

    checklist = [Table("Application checklist", CHECKLIST_COLUMNS, [*map(checklist_row, items)])]
    heading = book.add_format({"bold": True})
    for name, own in (
        tables | {"Estimate": [estimate_table(package)], "Checklist": checklist}
    ).items():
        if not own:
            continue
        sheet, row, widths = book.add_worksheet(name), 2, dict[int, int]()
        sheet.write_string(
            0, 0, marked_if_invented(printable(result.name), result.invented_data), heading
        )
        for table in own:
            sheet.write_string(row, 0, printable(table.title), heading)
            names = [Marked(column, bold=True) for column, _ in table.columns]
            for row, cells in enumerate([names, *table.rows], row + 1):  # noqa: B020
                for column, (cell, (_, digits)) in enumerate(
                    zip(cells, table.columns, strict=True)
                ):
                    marked = cell if isinstance(cell, Marked) else Marked(cell)
                    value, is_bold = marked.value, marked.bold or marked.alarm
                    if isinstance(value, str):
                        words = printable(f"{value} {marked.note}".strip())
                        sheet.write_string(row, column, words, look(None, bold=is_bold))
                        widths[column] = max(widths.get(column, 10), min(len(words) + 2, _WIDEST))
                    elif value is not None:
                        shown = digits if marked.digits is None else marked.digits
                        sheet.write_number(row, column, value, look(shown or 0, bold=is_bold))
            sheet.write_string(row + 1, 0, printable(table.note.strip()))
            row += 3
        for column, width in widths.items():
            sheet.set_column(column, column, width)
    book.close()
    return stream.getvalue()


def hydrographs_csv(flows: Flows) -> bytes:
    """Return every outlet's and pond's hydrographs, at the step that they were worked on."""
    series: dict[str, FloatArray] = {}
    for years, storm in flows.storms.items():
        for words, outlets in (
            ("existing", storm.pre),
            ("developed", storm.post),
            ("with detention", storm.detained),
        ):
            series |= {
                f"{name}, {years}-year, {words}, cfs": flow for name, flow in outlets.items()
            }
        for name, routed in storm.ponds.items():
            kinds = ("inflow, cfs", "outflow, cfs", "stage, ft")
            series |= {
                f"{name}, {years}-year, {kind}": flow
                for kind, flow in zip(kinds, routed, strict=True)
            }
    hours = np.arange(len(next(iter(series.values())))) * flows.step_h
    return numbers_csv({"hour": hours.round(5)} | {k: v.round(3) + 0 for k, v in series.items()})
