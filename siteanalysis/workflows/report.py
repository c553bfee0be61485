"""The submittal package: a plan set, a report, a memo and exports."""

import datetime
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import get_args

from siteanalysis.errors import InputError
from siteanalysis.io.earlier_package import read_earlier_package
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.package import SheetSize
from siteanalysis.schema.result import SiteResult
from siteanalysis.workflows.site import Analysis, analyze
from siteanalysis.workflows.steps.outputs import dated, write_outputs
from siteanalysis.workflows.steps.package import package_of


def write_report(
    site_file: str | PathLike[str],
    out_dir: str | PathLike[str],
    *,
    sheet: str = "11x17",
    date: datetime.date | str | None = None,
    memo_only: bool = False,
    since: str | PathLike[str] | None = None,
) -> SiteResult:
    """Analyze a site, and write its submittal package. The same inputs give the same bytes.

    Parameters
    ----------
    site_file
        The site's TOML file, or a folder with a site.toml.
    out_dir
        Where to write report.pdf, sheets.pdf, memo.pdf, the exports, and `analyze_site`'s files.
    sheet
        The paper of the plan set: "letter", "11x17" or "24x36".
    date
        The date to print, instead of today's.
    memo_only
        Write only the planner's memo.pdf, and result.json.
    since
        The folder of an earlier package. The report then has a page of what changed.

    Raises
    ------
    InputError
        If an input cannot be used. Earlier results in `out_dir` are left as they were.
    """
    day, sizes = dated(date), get_args(SheetSize)
    size = next((size for size in sizes if size == sheet.lower().replace(" ", "")), None)
    if size is None:
        raise InputError(f"The sheet '{sheet}' should be one of: {', '.join(sizes)}.")
    if since is not None and memo_only:
        raise InputError("What changed is a page of the report, so the memo alone cannot have it.")
    earlier = None if since is None else read_earlier_package(Path(since))
    from siteanalysis.render.package_files import memo_file, package_files

    log = InputLog()
    analysis = analyze(Path(site_file), log)
    package = replace(package_of(analysis, log, day, size), earlier=earlier)
    if memo_only:
        return write_outputs(Path(out_dir), analysis.result, memo_file(package), log)
    files, checklist = package_files(package)
    result = analysis.result.model_copy(update={"checklist": checklist})
    return write_outputs(Path(out_dir), result, files, log)


def checklist_of(analysis: Analysis) -> list[ChecklistItem]:
    """Return what a site's application still needs. No page is made, so none is named."""
    package = package_of(analysis, InputLog(), dated(None), "11x17")
    return [item.record for item in package.items]
