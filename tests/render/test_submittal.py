"""The application: each item on its page, no fact made up, and the files in agreement."""

import json
import re
import zipfile
from dataclasses import replace

import docx
import ezdxf
import numpy as np
import openpyxl
import pytest
import shapely
import tomlkit

from siteanalysis import InputError, design_site, write_report
from siteanalysis.example.village import write_village
from siteanalysis.render.exports.dxf import site_dxf
from siteanalysis.render.exports.layers import site_layers
from siteanalysis.render.paper.papers.construction import sequence
from siteanalysis.render.paper.places import placed
from siteanalysis.render.paper.plain_words import plain
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.sheets import _tiles
from siteanalysis.render.paper.plan_set.site_plan import bearing
from siteanalysis.render.paper.plan_set.subject import Subject
from siteanalysis.render.paper.plan_set.title_block import STOCKS
from siteanalysis.schema.input_log import InputLog
from siteanalysis.workflows.report import checklist_of
from siteanalysis.workflows.site import analyze
from tests import package_cases
from tests.builders import ORIGIN, Job, line, rectangle, run_command
from tests.render.reading import (
    APPLICANTS,
    DAY,
    misplaced_words,
    package_for,
    pdfs,
    program_syntax,
    sheets_of,
    text_at,
)

BLANK = "_" * 7


def reported(folder, case):
    job = Job(folder)
    case(job)
    return job, write_report(job.write(), folder / "out", date=DAY), pdfs(folder / "out")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return reported(tmp_path_factory.mktemp("store"), package_cases.store)


@pytest.fixture(scope="module")
def package(store):
    return package_for(store[0].folder / "site.toml")


def statuses(job):
    return {item.section: item for item in checklist_of(analyze(job.write(), InputLog()))}


def docx_text(path):
    document = docx.Document(path)
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return " ".join(each.text for each in (*document.paragraphs, *cells))


def test_each_supplied_item_is_on_its_page(store):
    _, result, texts = store
    [outlet], [pond] = result.runoff.outlets, result.runoff.ponds
    pipe = next(reach for reach in result.runoff.reaches if reach.name == "Yard pipe")

    def peaks(key):
        return " ".join(f"{getattr(storm, key):.2f}" for storm in outlet.storms)

    # The limits are 240 by 260 ft, the paving 160 by 150, and the building 100 by 60.
    evidence = {
        "9B(4)": ["Invented Stores", "Silt fence"],
        "9B(5)": ["Lot 7 of an invented plat", "in perpetuity"],
        "9B(7)": ["May 1, 2027", "November 5, 2027"],
        "9B(8)": ["Silt fence 240 ft 2.00 480.00"],
        "10A(1)": ["Limits of disturbance 62,400 sq ft"],
        "10A(2)": ["All proposed impervious 24,000"],
        "10A(3)": ["East swale", "4-ft bed, sides 4:1, 2 ft deep"],
        "10A(4)": ["Yard pipe 15 in 40 1.00 895.60 895.20"],
        "10A(5)": ["Arrows show"],
        "10A(6)": ["2.07 ac"],
        "10A(7)": [f"{pipe.storms[-1].discharge_cfs:.2f}"],
        "10A(8)": [f"{max(storm.velocity_fps for storm in pipe.storms):.2f}"],
        "10A(9)": ["Fertilizer", "lb (default)"],
        "10A(10)": ["straw at 2 tons an acre", "June 21, 2027"],
        "10A(11)": ["Topsoil is stripped"],
        "10A(12)": ["Dig South pond"],
        "10A(13)": ["stone tracking pad"],
        "10A(14)": ["Soil PnB"],
        "11A(1)": ["The proposed use is commercial", "South pond finished by November 5, 2027"],
        "11A(2)": ["Invented Upkeep"],
        "11A(3)": ["E1", "D1"],
        "11A(4)(a)": [peaks("pre_cfs")],
        "11A(4)(b)": [peaks("post_cfs")],
        "11A(4)(c)": [peaks("post_detained_cfs")],
        "11A(4)(d)": [f"Existing {outlet.pre_cn:.1f}", "Weighted CN"],
        "11A(4)(e)": [f"{outlet.pre_cn:.1f} {outlet.pre_tc_min:.1f}", "Tt, min"],
        "11A(5)(a)": ["N 90\N{DEGREE SIGN}00' E 300.0'", "N 00\N{DEGREE SIGN}00' E 300.0'"],
        "11A(5)(b)": ["B1 Proposed 100.0\N{MULTIPLICATION SIGN}60.0 6,000 60.0 120.0 180.0 80.0"],
        "11A(5)(c)": ["Invented asphalt", "an invented loop"],
        "11A(5)(d)": ["An invented visit found no water"],
        "11A(5)(e)": ["dry to 12 ft"],
        "11A(5)(f)": ["dry to 12 ft"],
        "11A(5)(g)": ["PnB B 90,000", "No slope over 12%", "None is woodland"],
        "11A(5)(h)": ["Proposed contour, 1 ft", "Existing contour, 1 ft", "901"],
        "11A(5)(i)": ["Site section A\N{EN DASH}A", "Upper inv. 895.60"],
        "11A(5)(j)": ["Silt fence", peaks("post_cfs")],
        "11A(5)(k)": ["Clearing and grading start May 3, 2027*", "* Assumed for the soil loss"],
        "11A(5)(m)": ["Existing conditions"],
        "11A(5)(n)": ["South pond"],
        "11A(5)(o)": ["East swale", "Yard pipe"],
        "11A(5)(p)": ["Proposed building 6,000", "Proposed pavement 18,000"],
        "11A(5)(q)": ["Disturbed 62,400"],
        "11A(6)": [f"100-year {pond.storms[-1].peak_stage_ft:.2f}", "4-in orifice at 895.20"],
        "11A(7)": ["An invented separator", "1,000 cu ft from 24,000 sq ft"],
        "11A(8)": ["An invented crib"],
        "11A(9)": ["Dredge", "East swale Mow"],
    }
    supplied = {item.section: item for item in result.checklist if item.status == "supplied"}
    assert supplied.keys() == {f"140-{section}" for section in evidence}
    lacking = [
        (section, words)
        for section, expected in evidence.items()
        for words in expected
        if words not in text_at(supplied[f"140-{section}"], texts)
    ]
    assert lacking == []
    others = {item.section: item.status for item in result.checklist if item.status != "supplied"}
    clerks = {f"140-9B({number})" for number in (1, 2, 3, 6, 9)}
    assert others == dict.fromkeys(APPLICANTS | clerks, "applicant")
    printed = " ".join(texts["report.pdf"][-2:])
    assert all(f"Supplied {item.where} {item.reviewer}" in printed for item in supplied.values())


def test_what_is_on_no_page_is_not_supplied(package):
    [item] = [item for item in package.items if item.record.section == "140-11A(5)(j)"]
    assert (
        placed(item, [[], ["Erosion control plan"]], {"peak-flows": 4}).where == "Sheet 2, Page 4"
    )
    assert placed(item, [[], ["Erosion control plan"]], {}).status == "needs_input"


def test_the_quantities_are_the_drawings(package):
    amounts = {each.words: each.amount for each in package.quantities}
    [pond] = package.result.runoff.ponds
    assert amounts["Silt fence"] == 240
    assert (amounts["Ditch or swale"], amounts["Pipe or culvert, 15 in"]) == (80, 40)
    # The pool is 3.2 ft deep over a floor of 100 by 20 ft, with sides at 3:1.
    open_sqyd = (240 * 260 - 160 * 150 - 119.2 * 39.2) / 9
    assert amounts["Topsoil, seed, fertilizer and mulch"] == pytest.approx(open_sqyd, rel=0.005)
    deep = pond.top_ft - 892
    basin_cuft = 2000 * deep + 360 * deep**2 + 12 * deep**3
    assert amounts["Basin, by its volume to the top of bank"] == pytest.approx(
        basin_cuft / 27, rel=0.03
    )


def test_the_files_agree(store):
    job, result, texts = store
    out, report, sheets = (
        job.folder / "out",
        *(" ".join(texts[f"{n}.pdf"]) for n in ("report", "sheets")),
    )
    stored = json.loads((out / "result.json").read_text())
    assert stored["checklist"] == [item.model_dump() for item in result.checklist]
    book, words = openpyxl.load_workbook(out / "tables.xlsx"), docx_text(out / "papers.docx")
    cells = {cell for sheet in book for row in sheet.values for cell in row}
    drawing, page = ezdxf.readfile(out / "site.dxf"), (out / "map.html").read_text("utf-8")
    cad = " ".join(text.dxf.text for layout in drawing.layouts for text in layout.query("TEXT"))
    [pond] = stored["runoff"]["ponds"]
    figures = [s[key] for s in pond["storms"] for key in ("peak_stage_ft", "outflow_cfs")]
    figures += [s["discharge_cfs"] for r in stored["runoff"]["reaches"] for s in r["storms"]]
    for figure in figures:
        assert figure in cells
        assert all(f"{figure:.2f}" in text for text in (report, sheets, cad, page)), figure
    assert f"reaches {pond['storms'][-1]['peak_stage_ft']:.2f} ft" in words
    for area in stored["runoff"]["subareas"]:
        row = f"{area['cn']:.1f} {area['tc_min']:.1f}"
        assert f"{area['acres']:.3f} {row}" in report
        assert f"{area['acres']:.2f} {row} {area['storms'][-1]['peak_cfs']:.2f}" in sheets
    measured = stored["measurements"]
    for figure in (f"{measured['disturbed_area_sqft']:,.0f}", f"{measured['cut_cuyd']:,.1f}"):
        assert all(figure in text for text in (report, sheets, words, cad, page)), figure
    *lines, total = (row for row in book["Estimate"].values if isinstance(row[4], int | float))
    assert total[4] == 2 * sum(row[1] for row in lines)
    assert f"Total {total[4]:,.2f}" in report
    assert f"{total[4]:,.2f}" in words
    assert {item.where for item in result.checklist if item.where} <= cells


def test_the_first_page_has_what_a_reviewer_decides_on(store):
    _, result, texts = store
    first = texts["report.pdf"][0]
    assert "Oil and grease 1,000 1,000 cu ft met" in first
    assert all(f.section in first for f in result.findings if f.kind == "standard")
    assert "Yard pipe overflows from the 100-year storm." in result.warnings
    assert "These overflow: Yard pipe (100-year)." in first


def test_no_program_syntax_is_on_paper(store):
    assert program_syntax(store[2]) == set()


@pytest.mark.parametrize(
    ("said", "on_paper"),
    [
        ("Is a well near? Give private_well_ft under [design].", "Is a well near?"),
        ("plan.dxf (proposal.drives) holds no features.", "plan.dxf holds no features."),
        ("design.gpkg: pond_1 is dry.", "The design's drawing: pond_1 is dry."),
        ('It is far off. If so, give it as { path = "...", crs = "EPSG:1" }.', "It is far off."),
        ("my_lot.shp has a gap of 2.5 ft.", "my_lot.shp has a gap of 2.5 ft."),
    ],
)
def test_a_sentence_loses_its_keys_and_keeps_the_users_names(said, on_paper):
    assert plain(said, ["pond_1"]) == on_paper


@pytest.mark.parametrize("sheet", ["letter", "11x17", "24x36"])
def test_no_label_collides_or_leaves_the_sheet(package, sheet):
    assert [
        words
        for each in sheets_of(replace(package, sheet=sheet))
        for words in misplaced_words(each)
    ] == []


def test_the_dxf_has_each_sheet_over_the_model(store, package):
    drawing, sheets = ezdxf.readfile(store[0].folder / "out" / "site.dxf"), sheets_of(package)
    audit = drawing.audit()
    assert (audit.errors, audit.fixes) == ([], [])
    layouts = [drawing.layout(name) for name in drawing.layout_names_in_taborder()[1:]]
    symbols = {symbol for layer in site_layers(BaseMap(package)) for symbol in layer.symbols}
    for sheet, layout in zip(sheets, layouts, strict=True):
        assert len(layout.query("TEXT")) == len(sheet.whole.texts)
        assert sheet.key is None or sheet.key.names <= symbols
    [fence] = drawing.modelspace().query('LWPOLYLINE[layer=="C-EROS-SILT"]')
    assert np.subtract(fence.get_points("xy"), ORIGIN).tolist() == [[-120, -145], [120, -145]]
    views = {layout.name: layout.viewports()[-1] for layout in layouts}
    assert "C-EROS-SILT" in views["3 Site plan"].frozen_layers
    view, plan = views["7 Erosion control plan"], sheets[6].key.plan
    assert "C-EROS-SILT" not in view.frozen_layers
    assert view.dxf.view_height / view.dxf.height == pytest.approx(plan.scale_ft)


def test_a_turned_plans_viewport_shows_the_same_ground(job):
    job.boundary(shapely.affinity.rotate(rectangle(480, 60), 80))
    job.proposal["subdivision_plat"] = True
    package = package_for(job.write(), "24x36")
    sheet = next(each for each in sheets_of(package) if each.title == "Site plan")
    (job.folder / "a.dxf").write_bytes(site_dxf(package, site_layers(BaseMap(package)), [sheet]))
    view = ezdxf.readfile(job.folder / "a.dxf").layout("1 Site plan").viewports()[-1]
    corners = shapely.get_coordinates(package.scene.site)
    shown = [view.get_transformation_matrix().transform(tuple(xy)).xyz[:2] for xy in corners]
    assert sheet.key.plan.turn_deg
    assert shown == pytest.approx(sheet.key.plan.at(corners), abs=0.002)


def test_a_long_site_tiles_with_match_lines(job):
    package_cases.road(job)
    package = package_for(job.write())
    sheets = sheets_of(package)
    tiles = {n: s for n, s in enumerate(sheets, 1) if s.title.startswith("Erosion control plan, ")}
    assert len(tiles) > 1
    assert {sheet.key.plan.scale_ft for sheet in tiles.values()} == {100}
    covered = shapely.union_all([sheet.key.plan.view for sheet in tiles.values()])
    assert covered.contains(package.scene.disturbed)
    joins = {
        (number, int(text.words.split()[-1]))
        for number, sheet in tiles.items()
        for text in sheet.whole.texts
        if text.words.startswith("Match line")
    }
    assert joins == {(other, one) for one, other in joins}
    assert {one for one, _ in joins} == tiles.keys()
    assert [words for sheet in sheets for words in misplaced_words(sheet)] == []


def test_no_tile_holds_only_an_outfall():
    body, outfall = shapely.box(0, 0, 540, 1080), shapely.LineString([(0, 1000), (-90, 1000)])
    subject = Subject(title="", focus=body | outfall, draw=print, panels=[], most_scale_ft=60)
    cells = [tile.cell for tile in _tiles(subject, STOCKS["11x17"])]
    assert shapely.union_all(cells).covers(subject.focus)
    assert min((cell & body).area for cell in cells) > body.area / len(cells) / 3


def test_a_fact_that_is_not_given_is_a_blank(tmp_path):
    def unstated(job):
        package_cases.store(job)
        job.top["project"] = {"prices": {"silt_fence_per_ft": 3}}

    _, result, texts = reported(tmp_path, unstated)
    lacking = {item.section[4:]: item for item in result.checklist if item.status == "needs_input"}
    assert lacking.keys() == {
        *("9B(4)", "9B(5)", "9B(7)", "9B(8)", "10A(10)", "11A(1)", "11A(2)", "11A(5)", "11A(7)"),
        *(f"11A(5)({letter})" for letter in "efk"),
    }
    for item in lacking.values():
        assert BLANK in text_at(item, texts)
        assert item.keys
    report = " ".join(texts["report.pdf"])
    assert "Silt fence 240 ft 3.00 720.00" in report
    assert f"Total {BLANK}" in report
    sheets = " ".join(texts["sheets.pdf"])
    assumed = "assumes bare soil from May 3, 2027 and straw at 2 tons an acre from June 21, 2027"
    assert all(assumed in text for text in (report, sheets))
    assert f"Clearing and grading start {BLANK}" in report
    assert set(re.findall(r"\w+ \d+, 2027", sheets.replace(assumed, ""))) == {"March 1, 2027"}
    items = {item.section[4:]: item for item in result.checklist}
    assert (items["11A(5)(c)"].status, items["11A(5)(d)"].status) == ("supplied", "applicant")
    paving = text_at(items["11A(5)(c)"], texts)
    assert paving.count("(default)") == 2
    assert "No paving is drawn up to the lot line." in paving
    assert f"delineations: {BLANK}" in text_at(items["11A(5)(d)"], texts)


@pytest.mark.parametrize(
    ("table", "keys", "section"),
    [
        ("project", {"start": "2027-06-01"}, "140-11A(5)(k)"),
        ("project", {"end": "2027-06-01"}, "140-10A(10)"),
        ("project", {"seeding": {"mulch_tons_per_acre": 1}}, "140-10A(9)"),
        ("proposal", {"disturbance": None}, "140-10A(1)"),
        ("proposal", {"tracking_pad": None}, "140-10A(13)"),
        ("proposal", {"new_impervious_sqft": 30_000}, "140-10A(2)"),
        ("proposal", {"subdivision_plat": True, "lots": 3}, "140-11A(5)(a)"),
        ("soil_loss", {"practice": []}, "140-10A(12)"),
        ("practices", {"thermal": []}, "140-11A(8)"),
    ],
)
def test_a_part_that_is_lacking_or_at_odds_needs_input(job, table, keys, section):
    package_cases.store(job)
    (job.proposal if table == "proposal" else job.top[table]).update(keys)
    assert statuses(job)[section].status == "needs_input"


@pytest.mark.parametrize(
    ("columns", "rock", "water"),
    [
        ({}, "needs_input", "needs_input"),
        ({"brockdepmin": [np.nan]}, "supplied", "needs_input"),
        ({"brockdepmin": ["see log"], "wtdepannmin": [90]}, "needs_input", "supplied"),
    ],
)
def test_a_survey_that_met_no_rock_differs_from_one_that_does_not_say(job, columns, rock, water):
    package_cases.store(job)
    job.layers["soils"] = job.shapes("soils", rectangle(900, 900), hydgrp=["B"], **columns)
    del job.top["project"]["borings"]
    items = statuses(job)
    assert [items[f"140-11A(5)({letter})"].status for letter in "ef"] == [rock, water]


@pytest.mark.parametrize(
    ("east", "north", "words"),
    [
        (3, 4, "N 36 52' E"),
        (-3, -4, "N 36 52' E"),
        (1, -1, "N 45 00' W"),
        (-1e-6, 1, "N 00 00' E"),
        (-1, 1e-6, "N 90 00' E"),
        (1, 1.0001, "N 45 00' E"),
    ],
)
def test_a_bearing(east, north, words):
    assert bearing((10, 20), (10 + east, 20 + north)).replace("\N{DEGREE SIGN}", " ") == words


def test_the_sheets_give_the_names_and_floors_that_the_data_hold(job):
    package_cases.store(job)
    drawing = ezdxf.new(units=ezdxf.units.FT)
    space = drawing.modelspace()
    notes = {-70: ["FFE = 901.25"], -20: ["FF 901", "FF 903"], 30: ["STAFF 120", "FF 1,200 SF"]}
    for x, texts in notes.items():
        ring = np.add(shapely.get_coordinates(rectangle(30, 30, x, 60))[:4], ORIGIN)
        space.add_lwpolyline(ring, close=True, dxfattribs={"layer": "C-BLDG"})
        for words in texts:
            space.add_text(words).set_placement(tuple(np.add((x, 60), ORIGIN)))
    space.add_lwpolyline(
        np.add(shapely.get_coordinates(rectangle(24, 180, 70, 60))[:4], ORIGIN),
        close=True,
        dxfattribs={"layer": "C-PVMT-GRVL"},
    )
    drawing.saveas(job.folder / "plan.dxf")
    layers = ["C-BLDG", "C-PVMT-GRVL"]
    job.proposal["impervious"] = {"path": "plan.dxf", "layer": layers, "crs": "EPSG:7599"}
    job.top |= {"design": {}, "project": {}}
    job.layers["roads"] = job.shapes("roads", line((-900, 170), (900, 170)), name=["Made-up Road"])
    words = {s.title: [t.words for t in s.whole.texts] for s in sheets_of(package_for(job.write()))}
    floors = sorted(each for each in words["Grading and storm sewer"] if each.startswith("FFE "))
    assert floors[:3] == ["FFE 901.25", "FFE ____", "FFE ____"]
    assert "Made-up Road" in words["Cover and location map"]
    plan = " ".join(words["Site plan"])
    assert "Surfacing: gravel, by the names in the drawing" in plan
    assert "Paving meets the lot line for 24 ft on the north." in plan


def test_a_buried_bed_is_built_before_the_paving_over_it(job):
    package_cases.store(job)
    bed = {"kind": "stone", "invert_ft": 890, "area_sqft": 4000, "depth_ft": 5}
    outlet = {"kind": "orifice", "invert_ft": 894, "diameter_in": 12}
    job.top["pond"] = [
        {"name": "South pond", "storage": [bed], "infiltration_in_per_h": 1, "outlet": [outlet]}
    ]
    steps = " ".join(sequence(package_for(job.write())))
    order = ["Build South pond", "Finish the buildings and paving", "stable, let water into South"]
    assert sorted(order, key=steps.index) == order


def test_lot_lines_divide_the_site(job):
    package_cases.store(job)
    lines = job.shapes("lots", line((-50, -150), (-50, 150)), line((50, -150), (50, 150)))
    job.proposal.update(subdivision_plat=True, lots=3, lot_lines=lines)
    assert [lot.area for lot in package_for(job.write()).lots] == pytest.approx(
        [30_000] * 3, rel=1e-3
    )


def test_a_drive_gets_two_pages_and_the_simplified_checklist(tmp_path):
    job, result, texts = reported(tmp_path, package_cases.level_drive)
    [sheet], [notes] = texts["sheets.pdf"], texts["report.pdf"]
    assert "Suggested, and given no credit" in sheet
    assert "Simplified checklist, 140-10B A draft for the form of the Village" in notes
    assert "Stone tracking pad On the plan" in notes
    assert {item.status for item in result.checklist} == {"supplied", "not_applicable", "applicant"}
    assert all(text_at(item, texts) for item in result.checklist if item.status == "supplied")
    assert program_syntax(texts) == set()
    package = package_for(job.folder / "site.toml")
    [pad], fences = (package.works.controls[kind] for kind in ("tracking_pad", "silt_fence"))
    assert np.subtract(pad.bounds, ORIGIN * 2) == pytest.approx([4, -100, 16, -50], abs=0.01)
    # The ground falls south, so the garage's south side is fenced and its north side is not.
    south, north = (shapely.Point(np.add(ORIGIN, (-5, y))) for y in (40, 80))
    assert min(map(south.distance, fences)) < 0.1 < 3 < min(map(north.distance, fences))
    assert sum(fence.length for fence in fences) < 44
    assert misplaced_words(*sheets_of(package)) == []


def test_a_drive_whose_paving_is_still_asked_about_gets_two_pages(tmp_path):
    def wide_limits(job):
        package_cases.level_drive(job)
        job.boundary(rectangle(200, 220))
        job.footprint(rectangle(150, 200))
        job.proposal["impervious"] = None

    _, result, texts = reported(tmp_path, wide_limits)
    [_], [notes] = texts["sheets.pdf"], texts["report.pdf"]
    assert "Stormwater permit: undetermined" in notes
    assert "This is no stormwater plan." in notes
    waiting = [item for item in result.checklist if item.section.startswith("140-11A(4)")]
    assert {(item.status, item.where, *item.keys) for item in waiting} == {
        ("needs_input", "", "proposal.new_impervious_sqft")
    }


def test_a_steep_lot_has_no_simplified_checklist(tmp_path):
    _, result, texts = reported(tmp_path, package_cases.quarter_acre)
    assert result.permits.erosion_control == "required"
    assert [len(texts[name]) for name in ("sheets.pdf", "report.pdf")] == [1, 1]
    assert "A draft for the form" not in texts["report.pdf"][0]


def test_a_resubmittal_says_what_changed_and_text_stays_text(store, job):
    nasty = '=1+1 #panic() <w:p> & "q" %%d \\P {x} $y$ a_b'
    package_cases.store(job)
    job.top["project"]["owner"] = nasty + "\x07"
    job.top["project"]["description"] = "Long words. " * 1500
    job.top["pond"][0]["outlet"][0]["diameter_in"] = 6
    job.layers["roads"] = job.shapes("roads", line((-900, 170), (900, 170)), name=["#a *St* %%u"])
    job.storms["scenario"] = "dane_county"
    job.footprint(rectangle(250, 260, y=-15))
    old, out = store[0].folder / "out", job.folder / "out"
    assert (
        run_command("report", job.write(), "-o", out, "--since", old, "--date", "2027-04-01") == 0
    )
    texts = pdfs(out)
    changes = texts["report.pdf"][1]
    assert "What changed Compared with the package of March 1, 2027." in changes
    assert "Owner Invented Stores =1+1 #panic()" in changes
    assert re.search(r"South pond: outlets 4-in orifice at 895.20 .* 6-in orifice at", changes)
    assert "Limits of disturbance file version" in changes
    assert "Disturbed, sq ft 62,400 65,000" in changes
    assert "Example Office" not in changes
    assert "Silt fence" not in changes
    assert "Unconfirmed: peak flow in cfs" in " ".join(texts["report.pdf"])
    assert nasty in texts["report.pdf"][0]
    assert "#panic() <w:p> &" in texts["sheets.pdf"][0]
    assert "#a *St* %%u" in texts["sheets.pdf"][0]
    assert nasty in docx_text(out / "papers.docx")
    assert b"fldChar" not in zipfile.ZipFile(out / "papers.docx").read("word/document.xml")
    cad = " ".join(
        t.dxf.text for t in ezdxf.readfile(out / "site.dxf").layout("3 Site plan").query("TEXT")
    )
    assert "%%%%%%d" in cad
    assert "%%%%%%u" in cad
    assert "\\P" not in cad


def test_an_earlier_folder_that_cannot_be_compared(job):
    with pytest.raises(InputError, match=r"there is no result\.json here"):
        write_report(job.write(), job.folder / "out", since=job.folder)
    (job.folder / "result.json").write_text("{}")
    with pytest.raises(InputError, match="nothing can be compared"):
        write_report(job.write(), job.folder / "out", since=job.folder)
    assert not (job.folder / "out").exists()


def test_a_result_alone_is_compared_in_its_own_folder(job):
    job.run(job.folder / "out")
    job.footprint(rectangle(100, 50))
    write_report(job.write(), job.folder / "out", since=job.folder / "out")
    changes = pdfs(job.folder / "out")["report.pdf"][1]
    assert "only its data and its results are compared" in changes
    assert "Erosion control permit not required required" in changes


def _laid_out(name, shared, folder):
    """Return the demo's shop, or else a copy of a shared job with an invented [project]."""
    if name == "shop":
        write_village(folder, 140)
        return folder / "sites" / "shop"
    source = shared / "jobs" / name
    text = (source / "site.toml").read_text()
    text = re.sub(
        r'"([^"]+\.(?:dxf|xml|tif|geojson))"',
        lambda path: json.dumps(str((source / path[1]).resolve())),
        text,
    )
    if name == "driveway":
        # Until its paving is stated, it may need a stormwater plan. It is 497 by 14 ft.
        text = text.replace("[proposal]", "[proposal]\nnew_impervious_sqft = 6958")
    keys = ("owner", "preparer", "start", "maintained_by")
    project = {key: package_cases.PROJECT[key] for key in keys} | {"number": 1, "end": "2027-12-01"}
    (folder / "site.toml").write_text(f"{text}\n{tomlkit.dumps({'project': project})}")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", ["shop", "retail", "plat", "driveway", "redevelopment"])
def test_a_design_supplies_every_item(name, shared, tmp_path):
    design_site(_laid_out(name, shared, tmp_path), tmp_path / "designed")
    result = write_report(tmp_path / "designed", tmp_path / "out", date=DAY)
    texts = pdfs(tmp_path / "out")
    plans = [item for item in result.checklist if not item.section.startswith("140-9B")]
    left = {i.section: i.note for i in plans if i.status not in ("supplied", "not_applicable")}
    # The shared jobs have no boring, no depths in their soils, and no map of any water.
    unknown = set() if name == "shop" else {f"140-11A(5)({letter})" for letter in "def"}
    assert left.keys() <= APPLICANTS | unknown, left
    if name == "driveway":
        assert [len(texts[file]) for file in ("sheets.pdf", "report.pdf")] == [1, 1]
    assert all(text_at(item, texts) for item in plans if item.status == "supplied")
    assert program_syntax(texts) == set()
