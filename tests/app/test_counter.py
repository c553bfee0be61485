"""The browser app's answers, over real HTTP."""

import io
import json
import math
import re
import shutil
import threading
import zipfile

import ezdxf
import geopandas
import numpy as np
import pypdfium2
import pytest
import shapely
from PIL import Image
from shapely.affinity import translate

from siteanalysis import analyze_site
from siteanalysis.app.questions import QUESTIONS, plainly
from siteanalysis.schema.draft import FACTS
from siteanalysis.workflows.steps import site_memory
from tests.builders import COUNTY, ORIGIN, Village, line, permits, rectangle, valley
from tests.counter_study import (
    A_HOME,
    NO_DIVISION,
    degrees,
    draft,
    drawn,
    feet,
    running,
    write_study,
)

YARD = drawn("disturbance", rectangle(50, 40, 200, 0))


def statuses(answer):
    return tuple(permit["status"] for permit in answer["permits"])


def findings(answer):
    return {found["section"]: found for _, group in answer["findings"] for found in group}


def assert_same(answer, result):
    assert statuses(answer) == permits(result)
    theirs = {found.section: found for found in result.findings}
    assert len(findings(answer)) >= 14
    for section, shown in findings(answer).items():
        found = theirs[section]
        assert shown["word"].startswith(found.outcome)
        assert (shown["statement"], shown["margin"], shown["notes"]) == (
            plainly(found.statement),
            found.margin,
            plainly(" ".join(found.notes)),
        )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("080602", ["0806-02"]),
        ("12 mill st., Black Earth", ["0806-01"]),
        ("mill stre", ["0806-01", "0806-02", "0806-03"]),
        ("Parcel #0806\u201302", ["0806-02"]),
        ("14 Mil Street", ["0806-02"]),
        ("14 mlil stret", ["0806-02"]),
        ("14 Mill Street Black Earth WI 53515", ["0806-02"]),
        ("15 Mill Street", []),
        ("row", []),
        ("", []),
    ],
)
def test_search(counter, typed, expected):
    assert [number for number, _ in counter.get("search", typed=typed)["found"]] == expected


def test_a_click_gives_the_parcels_card(counter):
    lon, lat = degrees(450, 100)
    card = counter.get("parcel_at", lon=lon, lat=lat)
    assert (card["id"], card["address"]) == ("0806-02", "14 Mill Street")
    assert dict(card["facts"])["Area"].startswith("60,000 sq ft")
    assert "Invented Creek" in dict(card["facts"])["Cold water"]
    lon, lat = degrees(0, 180)
    assert counter.get("parcel_at", lon=lon, lat=lat)["id"] is None
    assert "outside" in counter.get("parcel_at", lon=10, lat=10)["refused"]


@pytest.mark.parametrize(
    ("width", "status", "margin"),
    [
        (43.1, "required", "310 sq ft less would be under 140-5A."),
        (40, "not_required", "Any more would trigger 140-5A."),
        (35, "not_required", "500 sq ft more would still be under 140-5A."),
    ],
)
def test_how_near_the_line(counter, width, status, margin):
    answer = counter.post("findings", draft(drawn("disturbance", rectangle(width, 100, 200, 0))))
    assert statuses(answer) == (status, "not_required")
    assert findings(answer)["140-5A"]["margin"] == margin


def test_a_limit_that_triggers_when_reached_is_one_foot_nearer(counter):
    answer = counter.post("findings", draft(drawn("impervious", rectangle(100, 200, 200, 0))))
    assert findings(answer)["140-6A"]["margin"] == "1 sq ft less would be under 140-6A."


def test_paving_alone_is_not_taken_for_all_of_the_work(counter):
    answer = counter.post("findings", draft(drawn("impervious", rectangle(60, 60, 200, 0))))
    assert statuses(answer)[0] == "undetermined"
    assert "working room" in findings(answer)["140-5A"]["notes"]
    assert any("Draw the limits" in question for question in answer["questions"])


def test_each_cause_is_where_it_lies(counter):
    shapes = [drawn("disturbance", rectangle(500, 40, 210, 0))]
    causes = counter.post("findings", draft(*shapes))["causes"]
    assert feet(causes["140-5A"]).area == pytest.approx(20_000, abs=5)
    assert feet(causes["140-5B"]).bounds == pytest.approx((400, -20, 460, 20), abs=4)
    assert feet(causes["140-5D"]).bounds == pytest.approx((0, -20, 0, 20), abs=1)


def test_only_questions_that_can_change_the_verdict_are_asked(counter):
    def asked(shape, facts):
        return counter.post("findings", draft(shape, facts=facts))["questions"]

    small, large = (drawn("disturbance", rectangle(side, side, 200, 0)) for side in (25, 100))
    assert "proposal.cut_fill_cuyd" in asked(small, {})
    # No drive of 125 ft fits in the small one, and the large one needs the permit regardless.
    assert "proposal.longest_drive_ft" not in asked(small, {})
    assert "proposal.cut_fill_cuyd" not in asked(large, {})
    assert asked(large, {"proposal.land_use": "commercial"}) == []
    assert asked(small, A_HOME) == []
    assert asked(large, A_HOME) == ["proposal.exemption"]
    assert asked(large, A_HOME | {"proposal.exemption": None}) == []
    divided = counter.post(
        "findings",
        draft(
            large,
            facts=A_HOME
            | {"site.existing_use": "undeveloped", "proposal.new_impervious_sqft": 900},
        ),
    )
    assert "proposal.common_plan_sqft" in divided["other_questions"]


@pytest.mark.parametrize("seed", range(6))
def test_answering_what_is_asked_ends_in_a_verdict(counter, seed):
    rng, facts = np.random.default_rng(seed), {}
    shape = drawn("disturbance", rectangle(*rng.uniform(30, 150, 2), 200, 0))
    while open_ := (answer := counter.post("findings", draft(shape, facts=facts)))["questions"]:
        choices = QUESTIONS[open_[0]].choices or [(0, ""), (2, "")]
        facts[open_[0]] = choices[rng.integers(min(len(choices), 3)) - (len(choices) == 2)][0]
    assert "undetermined" not in statuses(answer)
    assert not re.search(r"\b(site|proposal|settings)\.\w", json.dumps(answer["findings"]))


def test_every_fact_has_its_question_and_every_choice_is_valid(counter):
    assert list(QUESTIONS) == list(FACTS)
    chosen = [(fact, value) for fact, q in QUESTIONS.items() for value, _ in q.choices or [(1, "")]]
    for fact, value in chosen:
        assert "permits" in counter.post("findings", draft(YARD, facts={fact: value})), fact


CASES = {
    "a garage and its drive to the road": draft(
        drawn("impervious", rectangle(24, 24, 200, 60)),
        drawn("drives", line((200, 72), (205, 190)), width_ft=10),
        facts=NO_DIVISION,
    ),
    "far over the lot line": draft(drawn("disturbance", rectangle(400, 30, 350, 0))),
    "two parcels, a ditch and an exemption": draft(
        drawn("disturbance", rectangle(160, 130, 60, 0)),
        parcels=["0806-01", "0806-03"],
        facts=A_HOME | {"proposal.exemption": "dwelling_code"},
    ),
    "no parcel": draft(drawn("disturbance", rectangle(300, 10, 0, 180)), parcels=[]),
}


@pytest.mark.parametrize("case", CASES)
def test_site_reproduces_a_saved_proposal_and_it_reopens(counter, case):
    sent = CASES[case] | {"name": 'Smith\'s "barn" \\ é'}
    counter.post("findings", draft(YARD))
    answer = counter.post("findings", sent)
    assert counter.post("save", sent)["source"]["folder"] == "smith-s-barn-e"
    result = analyze_site(counter.folder / "sites/smith-s-barn-e/site.toml")
    assert result.name == sent["name"]
    assert_same(answer, result)
    opened = counter.get("open", folder="smith-s-barn-e")
    assert [opened[key] for key in ("name", "parcel_ids", "facts")] == [
        sent[key] for key in ("name", "parcel_ids", "facts")
    ]
    assert counter.post("findings", opened)["findings"] == answer["findings"]


def test_small_edits_prepare_nothing_again(counter, monkeypatch):
    counter.post("findings", draft())
    monkeypatch.setattr(site_memory, "prepare_site", None)
    for x in (120, 200, 330):
        moved = drawn("disturbance", rectangle(80, 60, x, 0))
        assert statuses(counter.post("findings", draft(moved)))[0] == "required"


def test_a_changed_study_is_not_answered_from_memory(tmp_path):
    study = write_study(tmp_path)
    with running(study) as counter:
        assert statuses(counter.post("findings", draft(YARD)))[0] == "not_required"
        Village(tmp_path).dem(valley(30), half_ft=700)
        assert statuses(counter.post("findings", draft(YARD)))[0] == "required"


def test_a_folder_written_by_hand_keeps_what_the_page_cannot_edit(demo, tmp_path):
    shutil.copytree(demo[0], tmp_path / "study", ignore=shutil.ignore_patterns("outputs"))
    with running(tmp_path / "study/siteanalysis.toml") as counter:
        opened = counter.get("open", folder="shop")
        assert opened["source"]["kept"] == ["design", "project", "proposal.grading", "soil_loss"]
        assert_same(counter.post("findings", opened), demo[1]["shop"])
        assert counter.post("save", opened | {"name": "Copy"})["source"]["folder"] == "copy"
    copy = tmp_path / "study/sites/copy/site.toml"
    assert copy.read_text().startswith("# An invented proposal.")
    result = analyze_site(copy)
    assert (result.findings, result.soil_loss) == (
        demo[1]["shop"].findings,
        demo[1]["shop"].soil_loss,
    )


def test_saving_replaces_nothing_unasked_and_loses_nothing(counter):
    def area():
        return analyze_site(
            counter.folder / "sites/shed/site.toml"
        ).measurements.disturbed_area_sqft

    def of(width, **more):
        return draft(drawn("disturbance", rectangle(width, 10, 200, 0)), name="Shed", **more)

    source = counter.post("save", of(10))["source"]
    assert "is there already" in counter.post("save", of(20) | {"name": "SHED!"})["taken"]
    assert "source" in counter.post("save", of(30, source=source))
    assert "changed elsewhere" in counter.post("save", of(40, source=source))["taken"]
    assert area() == pytest.approx(300, abs=0.1)
    assert "source" in counter.post("save", of(50), replace="yes")
    assert area() == pytest.approx(500, abs=0.1)
    assert len(list(counter.folder.glob("sites/_replaced/shed */site.toml"))) == 2
    assert [each["folder"] for each in counter.get("saved")] == ["shed"]


def test_a_drawing_revised_on_disk_is_not_overridden_unasked(counter):
    folder = counter.folder / "sites/plan"
    folder.mkdir(parents=True)
    (folder / "site.toml").write_text('[proposal]\ndisturbance = {path = "a.dxf", crs = 7599}\n')
    (folder / "a.dxf").write_bytes(dxf_bytes(A=rectangle(30, 30, 200, 0)))
    opened = counter.get("open", folder="plan")
    assert "changed on disk" not in " ".join(counter.post("findings", opened)["warnings"])
    (folder / "a.dxf").write_bytes(dxf_bytes(A=rectangle(80, 80, 200, 0)))
    assert "changed on disk" in counter.post("findings", opened)["warnings"][0]
    assert "changed elsewhere" in counter.post("save", opened)["taken"]


def test_an_island_is_pointed_out_for_as_long_as_it_is_there(counter):
    outer, inner = (drawn("disturbance", rectangle(side, side, 200, 0)) for side in (80, 70))
    answer = counter.post("findings", draft(outer | {"rings": outer["rings"] + inner["rings"]}))
    assert "1,500 sq ft" in findings(answer)["140-5A"]["statement"]
    assert "has a hole" in answer["remarks"][0]


BOW_TIE = shapely.Polygon([(150, -50), (250, 50), (250, -50), (150, 50)])


@pytest.mark.parametrize(
    ("shapes", "said"),
    [
        ([YARD, drawn("impervious", BOW_TIE)], "crosses itself"),
        ([drawn("disturbance", rectangle(0.1, 0.1, 200, 0))], "has no size"),
        ([drawn("disturbance", rectangle(20, 20, -400, -400))], "not on the chosen parcel"),
        ([YARD, drawn("disturbance", rectangle(20, 20, 9000, 0))], "outside the study"),
        ([drawn("drives", line((200, 0), (30_000, 0)))], "2 miles across"),
        ([YARD] * 1001, "1,000 shapes"),
    ],
)
def test_a_faulty_drawing_is_neither_judged_nor_saved(counter, shapes, said):
    for route in ("findings", "save", "memo", "package"):
        assert said in counter.post(route, draft(*shapes, name="Bad"))["refused"]
    assert not list(counter.folder.glob("sites/*"))


def test_the_crossing_is_pointed_out(counter):
    answer = counter.post("findings", draft(YARD, drawn("impervious", BOW_TIE)))
    assert answer["shape"] == 1
    assert answer["at"] == pytest.approx(degrees(200, 0), abs=1e-6)


def dxf_bytes(**layers):
    document, stream = ezdxf.new(), io.StringIO()
    for name, shape in layers.items():
        points = shapely.get_coordinates(translate(shape, *ORIGIN))
        document.modelspace().add_lwpolyline(points, dxfattribs={"layer": name})
    document.write(stream)
    return stream.getvalue().encode()


def kml_bytes(area, *lines):
    def points(shape):
        text = " ".join("{},{}".format(*degrees(*xy)) for xy in shapely.get_coordinates(shape))
        return f"<coordinates>{text}</coordinates>"

    marks = [
        f"<Polygon><outerBoundaryIs><LinearRing>{points(area)}</LinearRing></outerBoundaryIs></Polygon>"
    ]
    marks += [f"<LineString>{points(each)}</LineString>" for each in lines]
    return f"<kml>{''.join(f'<Placemark>{mark}</Placemark>' for mark in marks)}</kml>".encode()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return stream.getvalue()


def upload(counter, name, data):
    layers = counter.post("upload_layers", data, name=name)
    if "refused" in layers:
        return layers
    chosen = json.dumps([(each["name"], each["kind"]) for each in layers if each["kind"]])
    return counter.post("upload_shapes", data, name=name, layers=chosen)


@pytest.mark.parametrize("name", ["a.dxf", "a.kml", "a.geojson", "a.zip", "C:\\x\\..\\A.DXF"])
def test_each_format_gives_the_same_shape(counter, tmp_path, name):
    shape = rectangle(60, 70, 200, 0)
    table = geopandas.GeoSeries([translate(shape, *ORIGIN)], crs=COUNTY)
    table.to_file(tmp_path / "a.shp")
    data = {
        "dxf": dxf_bytes(A=shape),
        "kml": kml_bytes(shape),
        "geojson": json.dumps(
            shapely.Polygon(drawn("", shape)["rings"][0]).__geo_interface__
        ).encode(),
        "zip": zipped({path.name: path.read_bytes() for path in tmp_path.iterdir()}),
    }[name.rpartition(".")[2].lower()]
    answer = counter.post("findings", draft(*upload(counter, name, data)["shapes"]))
    assert findings(answer)["140-5A"]["margin"] == "200 sq ft less would be under 140-5A."


def test_a_drawings_layers_are_told_apart(counter):
    box, drive = rectangle(60, 70, 200, 0), line((200, 35), (200, 150))
    data = dxf_bytes(LIMITS=box, DRIVE=drive, PROPERTY_LIMITS=rectangle(900, 900))
    found = upload(counter, "plan.dxf", data)
    assert sorted(shape["kind"] for shape in found["shapes"]) == ["disturbance", "drives"]
    assert "Dane" in found["notes"][0]
    mixed = upload(counter, "a.kml", kml_bytes(box, drive))
    assert [shape["kind"] for shape in mixed["shapes"]] == ["disturbance", "drives"]


def geojson_bytes(*named):
    features = [
        {
            "type": "Feature",
            "properties": properties,
            "geometry": shapely.transform(
                shape, lambda xy: np.column_stack(degrees(*xy.T))
            ).__geo_interface__,
        }
        for properties, shape in named
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


@pytest.mark.parametrize(
    ("name", "shape", "kind"),
    [
        ("Driveway", rectangle(10, 40, 200, 0), "impervious"),
        ("water line", line((200, 0), (200, 90)), "trenches"),
        ("Utility trench", line((200, 0), (200, 90)), "trenches"),
        ("Untitled Polygon", rectangle(10, 40, 200, 0), "disturbance"),
        ("Existing house", rectangle(10, 40, 200, 0), None),
        ("Property line", rectangle(200, 300, 200, 0), None),
        ("contours", line((200, 0), (200, 90)), None),
    ],
)
def test_a_shapes_name_suggests_its_role(counter, name, shape, kind):
    data = geojson_bytes(({"Name": "limits"}, rectangle(60, 70, 200, 0)), ({"Name": name}, shape))
    parts = counter.post("upload_layers", data, name="a.geojson")
    assert [(part["name"], part["kind"]) for part in parts] == [
        ("limits", "disturbance"),
        (name, kind),
    ]


def test_a_trench_keeps_its_sizes_from_a_file_to_a_saved_folder(counter):
    sizes = {"name": "trench", "width_ft": 6, "depth_ft": 9}
    data = geojson_bytes((sizes, line((200, -125), (200, 125))))
    facts = NO_DIVISION | {"proposal.other_earthwork_cuyd": 0}
    sent = draft(*upload(counter, "a.geojson", data)["shapes"], name="Main", facts=facts)
    counter.post("save", sent)
    [trench] = counter.get("open", folder="main")["shapes"]
    assert (trench["kind"], trench["width_ft"], trench["depth_ft"]) == ("trenches", 6, 9)
    result = analyze_site(counter.folder / "sites/main")
    assert result.measurements.disturbed_area_sqft == pytest.approx(250 * 6, rel=0.03)
    assert_same(counter.post("findings", sent), result)
    # 250 x 6 x 9 ft is 500 cu yd, before any backfill.
    assert findings(counter.post("findings", sent))["140-5C"]["word"] == "yes"


@pytest.mark.parametrize(
    ("chosen", "middle_x", "expected"),
    [
        ([], 200, ["0806-01"]),
        (["0806-01"], 300, ["0806-01", "0806-02"]),
        (["0806-01"], 400, ["0806-02"]),
        (["0806-03", "0806-01"], 200, ["0806-03", "0806-01"]),
        (["0806-03", "0806-01"], 400, ["0806-02"]),
        (["0806-01"], -150, []),
        # 1 ft by 40 over the line is a sliver.
        (["0806-01"], 276, ["0806-01"]),
    ],
)
def test_the_parcels_that_a_drawing_makes_its_site(counter, chosen, middle_x, expected):
    sent = draft(drawn("disturbance", rectangle(50, 40, middle_x, 0)), parcels=chosen)
    assert [number for number, _ in counter.post("parcels_for", sent)] == expected


@pytest.mark.parametrize(
    ("facts", "status", "said"),
    [
        ({}, "exempt", "A home's own lot needs no erosion control permit"),
        ({"proposal.subdivision_plat": True}, "required", "does not cover a subdivision plat"),
        ({"proposal.land_use": "commercial"}, "required", "is not one home on its own lot"),
    ],
)
def test_a_verdict_says_why_an_exemption_holds_or_not(counter, facts, status, said):
    claim = {"proposal.exemption": "dwelling_code", "proposal.exempt_work_only": True}
    sent = draft(drawn("disturbance", rectangle(90, 90, 200, 0)), facts=A_HOME | claim | facts)
    erosion, _ = counter.post("findings", sent)["permits"]
    assert erosion["status"] == status
    assert said in erosion["because"] + erosion["exemption"]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.dxf", lambda: b"not a drawing", "cannot be read as a DXF"),
        ("a.dxf", lambda: dxf_bytes(A=line((0, 0), (90, 0), (90, 90), (0, 90))), "is open at"),
        ("a.dxf", lambda: dxf_bytes(A=rectangle(9, 9, *-np.array(ORIGIN))), "county coordinates"),
        ("a.kml", lambda: kml_bytes(rectangle(9, 9, 90_000, 0)), "does not overlap"),
        ("a.dwg", lambda: b"AC1032", "Save the drawing as DXF"),
        ("a.shp", lambda: b"x", "lacks its .shx and .dbf"),
        ("a.geojson", lambda: b'{"type": "FeatureCollection", "features": []}', "no shapes"),
        ("a.zip", lambda: zipped({"../a.shp": b"x"}), "leads outside"),
        ("a.zip", lambda: zipped({"a.shp": bytes(201 * 2**20)}), "limit"),
        ("", lambda: b"", "cannot be read"),
    ],
)
def test_a_bad_upload_says_why(counter, name, data, said):
    message = upload(counter, name, data())["refused"]
    assert said in message
    assert message.startswith(name or "upload")
    assert "path =" not in message


def test_water_is_followed_both_ways(counter):
    lon, lat = degrees(8, 300)
    found = counter.get("trace", lon=lon, lat=lat)
    assert feet({"type": "Point", "coordinates": found["point"]}).x == pytest.approx(0, abs=4)
    above, below = feet(found["watershed"]), feet(found["downstream"])
    # Water runs square to the contours of the V: as far across as down the valley.
    assert above.area == pytest.approx(400 * 400, rel=0.05)
    assert below.length == pytest.approx(900, abs=70)
    assert found["words"][0].startswith("At least")
    assert "Invented Creek" in found["words"][1]
    lon, lat = degrees(3000, 0)
    assert "no ground heights" in counter.get("trace", lon=lon, lat=lat)["refused"]


def test_steep_ground_is_on_its_tile_where_it_lies(counter):
    def is_marked(x, zoom):
        lon, lat = degrees(x, 0)
        across, down = (lon / 360 + 0.5, 0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau)
        (column, i), (row, j) = (divmod(share * 2**zoom, 1) for share in (across, down))
        reply = counter.client.get(f"page/steep/{zoom}/{column:.0f}/{row:.0f}")
        picture = Image.open(io.BytesIO(reply.content)).convert("RGBA")
        return picture.getpixel((int(i * picture.width), int(j * picture.height)))[3] > 0

    for zoom in (14, 19):
        assert [is_marked(x, zoom) for x in (385, 415, 900)] == [False, True, False]


def test_the_memo_on_a_bare_parcel(counter):
    reply = counter.client.post("page/memo", json=draft())
    assert 'filename="12-mill-street-memo.pdf"' in reply.headers["content-disposition"]
    [page] = pypdfium2.PdfDocument(reply.content)
    assert "Parcel 0806-01" in page.get_textpage().get_text_range()


def test_slow_work_in_one_tab_does_not_hold_up_another(counter, monkeypatch):
    counter.post("findings", draft(YARD))
    begun, released, prepare = threading.Event(), threading.Event(), site_memory.prepare_site

    def held(*arguments):
        begun.set()
        assert released.wait(60)
        return prepare(*arguments)

    monkeypatch.setattr(site_memory, "prepare_site", held)
    elsewhere = draft(drawn("disturbance", rectangle(9, 9, -500, 400)), parcels=[])
    slow = threading.Thread(target=counter.post, args=["findings", elsewhere])
    slow.start()
    assert begun.wait(60)
    assert "permits" in counter.post("findings", draft(YARD))
    assert slow.is_alive()
    released.set()
    slow.join()
