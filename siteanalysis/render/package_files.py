"""Every file of the submittal package."""

from siteanalysis.render.exports.docx import papers_docx
from siteanalysis.render.exports.dxf import site_dxf
from siteanalysis.render.exports.layers import site_geopackage, site_layers
from siteanalysis.render.exports.swmm import swmm_input
from siteanalysis.render.exports.workbook import hydrographs_csv, workbook
from siteanalysis.render.paper.memo import site_memo
from siteanalysis.render.paper.papers.changes import changes_page, record_of
from siteanalysis.render.paper.plain_words import on_paper
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.sheets import plan_set
from siteanalysis.render.paper.report import papers, report_pdf
from siteanalysis.render.paper.tables import all_tables
from siteanalysis.render.paper.typesetting import pdf_of
from siteanalysis.render.site_map import site_map_html
from siteanalysis.schema.checklist import ChecklistItem
from siteanalysis.schema.package import RECORD_FILE, Package


def memo_file(package: Package) -> dict[str, bytes]:
    """Return the planner's memo alone."""
    return {"memo.pdf": site_memo(on_paper(package))}


def package_files(stored: Package) -> tuple[dict[str, bytes], list[ChecklistItem]]:
    """Return each file but result.json, by name, and the checklist with its pages."""
    package = on_paper(stored)
    base, tables = BaseMap(package), all_tables(package)
    sheets, layers = plan_set(base), site_layers(base)
    changes = changes_page(package, package.earlier) if package.earlier else []
    report, checklist = report_pdf(package, tables, [each.headings for each in sheets], changes)
    title = f"Plan set: {package.result.name}"
    files = {
        "map.html": site_map_html(stored.result, stored.scene).encode(),
        "report.pdf": report,
        "sheets.pdf": pdf_of([sheet.whole for sheet in sheets], title, package.day),
        "memo.pdf": site_memo(package),
        "papers.docx": papers_docx(package, papers(package)),
        "site.gpkg": site_geopackage(package, layers),
        "site.dxf": site_dxf(package, layers, sheets),
        "tables.xlsx": workbook(package, tables, checklist),
        RECORD_FILE: record_of(package).model_dump_json(indent=2).encode() + b"\n",
    }
    if flows := package.flows:
        files["hydrographs.csv"] = hydrographs_csv(flows)
        files["swmm.inp"] = swmm_input(package.result.name, flows)
    return files, checklist
