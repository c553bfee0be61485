"""The submittal package: true to scale, true to result.json, and readable by other programs."""

import csv
import itertools
import json
import math
import os
import re
import subprocess
import sys

import ezdxf
import numpy as np
import openpyxl
import pypdfium2
import pytest
import shapely
from pyproj import Transformer

from siteanalysis import InputError, screen_parcel, write_report
from siteanalysis.render.paper.typesetting import pdf_of
from tests import package_cases
from tests.builders import ORIGIN, Job, Village, line, rectangle, run_command
from tests.render.reading import DAY, package_for, pages, pdfs, program_syntax, sheets_of


@pytest.fixture(scope="module")
def plat(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("plat"))
    package_cases.subdivision(job)
    write_report(job.write(), job.folder / "out", date=DAY)
    return job.folder / "out", json.loads((job.folder / "out" / "result.json").read_text())


def closed_paths_in(page):
    """Return the side lengths, in inches, of each line of four sides that a page draws."""
    raw, found = pypdfium2.raw, []
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        points = []
        for i in range(min(raw.FPDFPath_CountSegments(shape), 6)):
            x, y = raw.FS_FLOAT(), raw.FS_FLOAT()
            raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(shape, i), x, y)
            points.append(shape.get_matrix().on_point(x.value, y.value))
        if len(points) == 5:
            found.append(sorted(math.dist(*pair) / 72 for pair in itertools.pairwise(points)))
    return found


@pytest.mark.parametrize(
    ("sheet", "size_in", "scale_ft", "turn_deg"),
    [("letter", (11, 8.5), 200, 0), ("11x17", (17, 11), 100, 80), ("24x36", (36, 24), 30, 0)],
)
def test_a_known_length_measures_true(job, sheet, size_in, scale_ft, turn_deg):
    job.boundary(shapely.affinity.rotate(rectangle(560, 90), turn_deg))
    job.proposal["subdivision_plat"] = True
    package = package_for(job.write(), sheet)
    [plan] = [each.whole for each in sheets_of(package) if each.title == "Site plan"]
    (job.folder / "sheet.pdf").write_bytes(pdf_of([plan], "", package.day))
    [page] = pypdfium2.PdfDocument(job.folder / "sheet.pdf")
    assert np.divide(page.get_size(), 72) == pytest.approx(size_in)
    [text] = pages(job.folder / "sheet.pdf")
    assert f"1\" = {scale_ft}'" in text
    assert "560.0'" in text
    assert pytest.approx(np.divide([90, 90, 560, 560], scale_ft), abs=0.002) in closed_paths_in(
        page
    )


def test_the_reports_numbers_are_the_results(plat):
    out, result = plat
    first, *rest = pages(out / "report.pdf")
    whole, sheets = " ".join(rest).replace(" ▲", ""), pages(out / "sheets.pdf")
    assert first.count("Required") == 2
    assert "Application checklist" in " ".join(rest[-2:])
    assert len(result["runoff"]["outlets"]) == 4
    for outlet in result["runoff"]["outlets"]:
        for when, key in (("pre", "pre_cfs"), ("post", "post_cfs"), ("post", "post_detained_cfs")):
            peaks = " ".join(f"{storm[key]:,.2f}" for storm in outlet["storms"])
            assert f"{outlet[f'{when}_cn']:.1f} {outlet[f'{when}_tc_min']:.1f} {peaks}" in whole
    for area in result["drainage_areas"]:
        label = f"{area['onsite_acres']:.2f} ac CN {area['cn']:.1f}, Tc {area['tc_min']:.1f} min"
        title = {"pre": "Existing", "post": "Developed"}[area["condition"]] + " drainage areas"
        assert any(label in sheet for sheet in sheets[1:] if title in sheet)
    for area in result["runoff"]["subareas"]:
        acres = sum(part["acres"] for part in area["covers"])
        product = sum(part["acres"] * part["cn"] for part in area["covers"])
        depths = " ".join(f"{storm['runoff_in']:.2f}" for storm in area["storms"])
        assert f"{area['cn']:.1f} {acres:.3f} {product:,.2f} {depths}" in whole
        for part in area["covers"]:
            assert (
                f"{part['cn']:.1f} {part['acres']:.3f} {part['cn'] * part['acres']:,.2f}" in whole
            )
    for storm in result["runoff"]["ponds"][0]["storms"]:
        assert (
            f"{storm['inflow_cfs']:.2f} {storm['outflow_cfs']:.2f} {storm['peak_stage_ft']:.2f}"
            in whole
        )
    assert f"{result['measurements']['disturbed_area_sqft']:,.0f} 4,000 sq ft yes" in whole
    assert f"{result['soil_loss']['worst_year_tons_per_acre']:.2f}" in whole
    assert all("NAVD 88" in sheet and "EPSG:7599" in sheet for sheet in sheets)
    assert len(pages(out / "memo.pdf")) == 1


def test_the_checklist_has_every_item_with_its_page(plat):
    report_pages = pages(plat[0] / "report.pdf")
    listed = " ".join(report_pages).partition("Application checklist")[2]
    items = [f"140-9B({n})" for n in range(1, 10)] + [f"140-10A({n})" for n in range(1, 15)]
    items += [f"140-11A({n})" for n in range(1, 10)] + [
        f"140-11A(5)({c})" for c in "abcdefghijklmnopq"
    ]
    assert [item for item in items if item not in listed] == []
    page = int(
        re.search(
            r"Times of concentration Supplied (?:Page \d+, )?Page (\d+) Village Engineer", listed
        )[1]
    )
    assert "TR-55 worksheet 3" in report_pages[page - 1]
    assert "Fees Applicant Village Clerk" in listed


def test_the_workbook_and_the_hydrographs(plat):
    out, result = plat
    outlet = result["runoff"]["outlets"][0]
    rows = list(openpyxl.load_workbook(out / "tables.xlsx")["Peak flows"].values)
    assert list(rows[4][4:7]) == [storm["pre_cfs"] for storm in outlet["storms"]]
    with (out / "hydrographs.csv").open() as stream:
        series = list(csv.DictReader(stream))
    hours, cfs = np.array(
        [(r["hour"], r["Outlet 1, 10-year, developed, cfs"]) for r in series], float
    ).T
    assert cfs.max() == outlet["storms"][1]["post_cfs"]
    assert np.trapezoid(cfs, hours) / 12.1 == pytest.approx(
        outlet["storms"][1]["post_acft"], rel=1e-3
    )


def test_fiona_reads_the_geopackage(plat):
    fiona = pytest.importorskip("fiona")
    out, result = plat
    assert {"layer_styles", "soils", "contours", "outlets"} < set(
        fiona.listlayers(out / "site.gpkg")
    )
    with fiona.open(out / "site.gpkg", layer="existing_drainage_areas") as layer:
        assert layer.crs.to_epsg() == 7599
        acres = [shapely.geometry.shape(feature.geometry).area / 43_560 for feature in layer]
    pre = [area["onsite_acres"] for area in result["drainage_areas"] if area["condition"] == "pre"]
    assert acres == pytest.approx(pre, rel=1e-3)


@pytest.mark.parametrize("years", [2, 100])
def test_swmm_routes_the_export_to_the_same_peaks(plat, tmp_path, years):
    from pyswmm import Links, Nodes, Simulation

    out, result = plat
    text = (out / "swmm.inp").read_text()
    (tmp_path / "a.inp").write_text(re.sub(r"(FLOW \w+)_100yr", rf"\1_{years}yr", text))
    with Simulation(str(tmp_path / "a.inp")) as simulation:
        pond = Links(simulation)["North_pond_outlets"]
        pond_cfs = max(pond.flow for _ in simulation)
        outlets = result["runoff"]["outlets"]
        theirs = [
            Nodes(simulation)[o["name"].replace(" ", "_") + "_outfall"].outfall_statistics[
                "peak_flowrate"
            ]
            for o in outlets
        ]
        theirs.append(pond_cfs)
    ours = [
        next(s["post_detained_cfs"] for s in o["storms"] if s["years"] == years) for o in outlets
    ]
    ours += [
        s["outflow_cfs"] for s in result["runoff"]["ponds"][0]["storms"] if s["years"] == years
    ]
    print(f"{years}-year: SWMM differs by at most {np.abs(np.divide(theirs, ours) - 1).max():.2%}")
    assert theirs == pytest.approx(ours, rel=0.02)


def test_the_dxf_is_in_the_users_own_coordinates_and_their_text_stays_text(job):
    nasty = "=SUM(A1) #panic() $x^2$ %%d *b* <i> \\P"
    job.top["name"] = nasty
    job.footprint(rectangle(80, 50), crs=26916)
    job.site["outlets"] = job.shapes("outlets", shapely.Point(0, -100), name=["=1+1"], crs=4326)
    job.site["boundary"] = job.shapes("boundary", rectangle(200, 200), crs=4326)
    out = job.folder / "out"
    assert run_command("report", job.write(), "-o", out) == 0
    drawing = ezdxf.readfile(out / "site.dxf")
    audit = drawing.audit()
    assert (audit.errors, audit.fixes, drawing.units) == ([], [], ezdxf.units.M)
    [limits] = drawing.modelspace().query('LWPOLYLINE[layer=="C-LIMT"]')
    center = Transformer.from_crs(7599, 26916, always_xy=True).transform(*ORIGIN)
    assert np.mean(limits.get_points("xy"), axis=0) == pytest.approx(center, abs=0.01)
    assert "%%%%%%d" in drawing.modelspace().query('TEXT[layer=="G-ANNO"]')[0].dxf.text
    for name in ("report.pdf", "memo.pdf", "sheets.pdf"):
        assert nasty in pages(out / name)[0]
    cells = [
        cell
        for sheet in openpyxl.load_workbook(out / "tables.xlsx")
        for row in sheet
        for cell in row
    ]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    assert (out / "hydrographs.csv").read_text().startswith("hour,\"'=1+1")


@pytest.mark.slow
def test_the_same_inputs_give_the_same_bytes(plat):
    out, _ = plat
    command = [
        sys.executable,
        "-m",
        "siteanalysis",
        "report",
        out.parent / "site.toml",
        "--date",
        DAY,
    ]
    other = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    subprocess.run(
        [*command, "-o", out.parent / "again"], check=True, capture_output=True, env=other
    )
    files = sorted(out.glob("[!.]*"))
    assert len(files) == 12
    assert [
        f.name for f in files if f.read_bytes() != (out.parent / "again" / f.name).read_bytes()
    ] == []


def test_a_package_says_what_is_missing(job):
    package_cases.nothing_stated(job)
    write_report(job.write(), job.folder / "out")
    first, *rest = pages(job.folder / "out" / "report.pdf")
    assert first.count("Undetermined") == 2
    assert "soil survey" in first
    assert "The runoff check could not be made" in " ".join(rest)
    assert re.search(r"Curve numbers The runoff is not known\. [^()]* Incomplete", " ".join(rest))
    assert program_syntax(pdfs(job.folder / "out")) == set()
    assert not (job.folder / "out" / "swmm.inp").exists()
    for options, said in (({"sheet": "A4"}, "letter, 11x17"), ({"date": "3/1/27"}, "2027-05-15")):
        with pytest.raises(InputError, match=said):
            write_report(job.write(), job.folder / "out", **options)


def test_a_parcels_memo_and_the_offices_list(tmp_path):
    village = Village(tmp_path)
    village.parcels(
        {"007": rectangle(100, 100), "008": rectangle(50, 50, 0, 9000)}, address=["1 #Main *St", ""]
    )
    village.layer("cold_water", line((-400, -380), (400, -380)), name=["Far Creek"])
    screen_parcel("007", village.study(), tmp_path / "memo", date=DAY)
    [memo] = pages(tmp_path / "memo" / "memo.pdf")
    assert all(words in memo for words in ("1 #Main *St", "10,000 sq ft", "140-8", "March 1, 2027"))
    village.screen(pdf=True)
    listed = pages(village.out / "cold_water.pdf")
    assert "140-11B(6)" in listed[0]
    assert "007 1 #Main *St yes 100 Far Creek 008 undetermined" in listed[-1]
