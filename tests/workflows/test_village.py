"""The batch job and the single parcel: measurements, odd rows, proposals and changes."""

import csv
import json
import sqlite3
from xml.etree import ElementTree

import geopandas
import jsonschema
import numpy as np
import pytest
import shapely

from siteanalysis import InputError, VillageResult, analyze_site, screen_parcel, screen_village
from siteanalysis.render import village_map
from tests.builders import Village, ditch, finding, line, plane, rectangle, run_command, valley
from tests.cli.test_outputs import SCHEMA


@pytest.fixture
def village(tmp_path):
    return Village(tmp_path)


def table(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_parcels_figures_follow_from_its_geometry(village):
    # Flat to the west of x = 0, and 20% to the east, with a ditch along x = -100.
    village.dem(
        lambda x, y: 900 + 0.01 * y + 0.2 * np.maximum(x, 0) - ditch(x + 100, 16, 0.8), cell=2
    )
    village.layer(
        "soils",
        *(rectangle(1000, 100, y=50), rectangle(1000, 100, y=-50), rectangle(1000, 100, y=50)),
        hydgrp=["B", "C/D", "A"],
        kwfact=[0.43, 0.28, 0.1],
        brockdepmin=[None, 61, 10],
        wtdepannmin=[152, 30, 0],
    )
    village.layer("streams", line((-300, -400), (-300, 400)))
    village.layer("wetlands", rectangle(100, 50, 0, 185))
    village.layer("floodplain", rectangle(200, 800, -250))
    village.layer("boundary", rectangle(700, 700))
    village.parcels({"1": rectangle(300, 160, -50, 20)})
    row = village.rows()["1"]
    assert row.area_sqft == 48_000
    assert row.steep_sqft == pytest.approx(100 * 160, rel=0.02)
    assert (row.channel_ft, row.long_channel) == (pytest.approx(160, abs=1), "yes")
    assert row.free_sqft == pytest.approx(48_000 - 16_000 - 16 * 160, rel=0.025)
    assert (row.soil_group, row.hsg_sqft) == ("B", {"B": 30_000, "C/D": 18_000})
    assert (row.erodible_sqft, row.soil_k, row.bedrock_ft, row.water_table_ft) == (
        30_000,
        0.43,
        2,
        1,
    )
    assert (row.to_stream_ft, row.to_wetland_ft, row.wetland_sqft) == (100, 60, 0)
    assert (row.floodplain_sqft, row.in_boundary) == (50 * 160, "yes")


@pytest.mark.parametrize(
    ("percent", "width_ft", "expected"),
    [(6, 200, "yes"), (6.1, 200, "no"), (2, 200.01, "no"), (2, 100, "yes")],
)
def test_the_checklist(village, percent, width_ft, expected):
    village.dem(plane(percent))
    village.parcels({"1": rectangle(width_ft, 100)})
    assert village.rows()["1"].simplified_checklist == expected


def test_what_the_dem_misses_is_never_a_no(village):
    village.dem(lambda x, y: np.where(x > 0, np.nan, plane(2)(x, y)))
    lots = {
        "half": rectangle(100, 100),
        "void": rectangle(50, 50, 200),
        "far": rectangle(50, 50, 9000),
    }
    village.parcels(lots)
    rows = village.rows().values()
    assert [row.dem_fraction for row in rows] == [0.5, 0, 0]
    for row in rows:
        assert {row.steep_slope, row.long_channel, row.simplified_checklist} == {"undetermined"}
        assert (row.steep_sqft, row.channel_ft) == (None, None)


def test_a_coarse_dem_does_not_rule_out_a_ditch(village):
    village.dem(plane(2), cell=30)
    village.parcels({"long": rectangle(200, 50), "small": rectangle(50, 50, 0, 100)})
    assert [row.long_channel for row in village.rows().values()] == ["undetermined", "no"]


def test_every_odd_row_is_accounted_for(village):
    lot = rectangle(100, 100)
    bow_tie = shapely.Polygon([(100, 100), (200, 200), (200, 100), (100, 200)])
    rows = [
        *[(f"unit {n}", lot.reverse() if n == 2 else lot) for n in range(4)],
        *[("split", rectangle(50, 50, x, -200)) for x in (-100, 100)],
        *[("ROW", rectangle(20, 300, x)) for x in (-200, 250)],
        *[("", rectangle(30, 30, -300, y)) for y in (0, 100)],
        ("bow tie", bow_tie),
        ("nothing", None),
        ("point", shapely.Point(0, 0)),
        ("stray", rectangle(50, 50, -724_000, -505_000)),
        ("flat", shapely.Polygon([(0, 0), (10, 0), (20, 0)])),
    ]
    ids, shapes = zip(*rows, strict=True)
    village.layer("parcels", *shapes, PARCELID=ids, OWNERNME1=["Secret Owner"] * len(ids))
    result = village.screen()
    assert [(row.parcel_id, row.status, row.area_sqft) for row in result.parcels] == [
        ("unit 0", "screened", 10_000),
        *[(f"unit {n}", "same_ground", 10_000) for n in (1, 2, 3)],
        ("split", "screened", 5000),
        *[("ROW", "not_a_parcel", 6000)] * 2,
        *[("", "no_number", 900)] * 2,
        ("bow tie", "screened", 5000),
        *[(name, "failed", None) for name in ("nothing", "point", "stray", "flat")],
    ]
    assert sorted(n for row in result.parcels for n in row.source_rows) == list(range(1, 16))
    assert result.parcels[0].same_ground_as == ["unit 1", "unit 2", "unit 3"]
    assert result.acres == round(20_000 / 43_560, 1)
    assert all(row.note for row in result.parcels[9:])
    assert len(table(village.out / "parcels.csv")) == len(result.parcels)
    assert not any(b"Secret" in path.read_bytes() for path in village.out.iterdir())
    assert screen_parcel("unit 2", village.study()).parcel == result.parcels[2]
    with pytest.raises(InputError, match="has no shape"):
        screen_parcel("nothing", village.study())


def test_a_parcel_off_the_earth_does_not_stop_the_run(village):
    village.parcels({str(n): rectangle(50, 50, 60 * n) for n in range(4)}, crs=4326)
    path = village.folder / "parcels.gpkg"
    lots = geopandas.read_file(path)
    lots.loc[1, "geometry"] = shapely.box(724_000, 505_000, 724_100, 505_100)
    lots.to_file(path)
    assert [row.status for row in village.screen().parcels] == [
        "screened",
        "failed",
        *["screened"] * 2,
    ]


def test_a_layer_of_nothing_but_bad_rows_still_gets_its_files(village):
    village.layer("parcels", shapely.Point(0, 0), PARCELID=["1"])
    village.layer("cold_water", line((-400, -380), (400, -380)))
    assert village.screen().parcels[0].status == "failed"


def test_the_batch_the_parcel_and_the_site_agree(demo, tmp_path):
    folder, _ = demo
    lots = geopandas.read_file(folder / "data/raw/parcels.gpkg").set_index("PARCELID")
    rows = screen_village(folder).parcels
    for row in [*rows[:3], rows[100], *rows[-6::3]]:
        assert screen_parcel(row.parcel_id, folder).parcel == row
        lots.loc[[row.parcel_id]].to_file(tmp_path / "lot.gpkg")
        study = (
            (folder / "siteanalysis.toml")
            .read_text()
            .replace('"data/', f'"{folder.as_posix()}/data/')
        )
        work = f'[site]\nparcel_ids = ["{row.parcel_id}"]\n[proposal]\ndisturbance = "lot.gpkg"\n'
        (tmp_path / "site.toml").write_text(study + work)
        site = analyze_site(tmp_path / "site.toml")
        measured = site.measurements
        assert (row.area_sqft, row.hsg_sqft) == (measured.site_area_sqft, measured.hsg_sqft)
        assert row.steep_sqft == pytest.approx(measured.steep_disturbed_sqft, abs=1)
        assert row.channel_ft == pytest.approx(measured.channel_disturbed_ft or 0, rel=0.05, abs=1)
        assert row.steep_slope == finding(site, "140-5B").outcome
        assert row.simplified_checklist == finding(site, "140-10B").outcome
        assert (row.cold_water, row.cold_water_stream) == (
            site.cold_water,
            measured.cold_water_stream,
        )
        assert row.cold_water_fraction == pytest.approx(measured.cold_water_fraction, abs=0.01)


def test_a_row_is_asked_only_for_what_a_study_file_can_give(demo):
    table = (demo[0] / "outputs/village/parcels.csv").read_text("utf-8")
    assert "(layers.regional_dem)" in table
    assert "site.cold_water" not in table


FACTS = {
    "new_impervious_sqft": 0,
    "longest_drive_ft": 0,
    "cut_fill_cuyd": 0,
    "land_use": "one_two_family",
    "subdivision_plat": "no",
    "certified_survey_map": "No",
    "existing_use": "one_two_family",
    "impervious_added_since_adoption_sqft": 0,
}


@pytest.mark.parametrize("file", ["work.gpkg", "work.shp"])
def test_a_layer_of_proposals(village, file):
    village.parcels({"A": rectangle(130, 130, -100), "B": rectangle(130, 130, 100)})
    jobs = [
        ("small", rectangle(50, 40, -100), {}),
        ("two parts", rectangle(60, 40, 100, 30), {}),
        ("two parts", rectangle(60, 40, 100, -30), {}),
        ("shop", rectangle(30, 30, 100), {"land_use": "Commercial"}),
        ("silent", rectangle(50, 40, -100), {"cut_fill_cuyd": None}),
        ("typo", rectangle(50, 40, -100), {"land_use": "comercial"}),
        ("off the DEM", rectangle(50, 40, 5000), {}),
        ("blank", None, {}),
        *[("twins", rectangle(20, 20, 100, y), {"new_impervious_sqft": 400}) for y in (0, 30)],
    ]
    columns = {key: [(FACTS | own)[key] for *_, own in jobs] for key in FACTS}
    names, shapes, _ = zip(*jobs, strict=True)
    village.layers["proposals"] = village.shapes(file, *shapes, name=names, **columns)
    found = {each.name: each for each in village.screen().proposals}
    assert {name: [status for _, status in each.permits] for name, each in found.items()} == {
        "small": ["not_required", "not_required"],
        "two parts": ["required", "not_required"],
        "shop": ["not_required", "required"],
        "silent": ["undetermined", "not_required"],
        **{name: ["undetermined"] * 2 for name in ("typo", "off the DEM", "blank", "twins")},
    }
    assert "comercial" in found["typo"].note
    assert "no heights" in found["off the DEM"].note
    assert [row["140-5A"] for row in table(village.out / "proposals.csv")][:2] == ["no", "yes"]
    if file.endswith("gpkg"):
        site = village.as_site("A", rectangle(50, 40, -100))
        assert found["small"].findings == site.findings[: len(found["small"].findings)]


def test_since_lists_what_changed(village, capsys):
    village.dem(valley())
    lots = {"007": rectangle(50, 50), "008": rectangle(50, 50, 100), "009": rectangle(50, 50, 200)}
    village.parcels(lots)
    village.screen()
    assert village.screen(since=village.out).changes == []
    # As a spreadsheet would save it again.
    path = village.out / "parcels.csv"
    path.write_text(path.read_text().replace(",", ";").replace("\n00", "\n"), "utf-8-sig")
    village.parcels({"007": lots["007"], "008": rectangle(50, 90, 100), "010": lots["009"]})
    assert run_command("village", village.study(), "-o", village.out, "--since", village.out) == 0
    assert [[*row.values()] for row in table(village.out / "changes.csv")] == [
        ["008", "", "changed", "area_sqft", "2500", "4500"],
        ["010", "", "added", "", "", ""],
        ["9", "", "removed", "", "", ""],
    ]
    assert "008: area_sqft 2500 -> 4500" in capsys.readouterr().out
    village.layer("cold_water", line((0, 400), (0, -400)))
    changes = village.screen(since=village.out).changes
    assert [(c.before, c.after) for c in changes if c.column == "cold_water"] == [
        ("undetermined", "yes")
    ] * 3
    with pytest.raises(InputError, match=r"no parcels\.csv"):
        village.screen(since=village.folder)


@pytest.fixture
def street(village):
    addresses = ["12 N Main Street", "120 N MAIN ST", "12 Mill Road", "=1+1 <b>{{ 7*7 }}</script>"]
    lots = {f"08062610001{n}": rectangle(60, 100, 70 * n) for n in range(4)}
    village.parcels(lots, SITEADRESS=addresses, PSTLADRESS=["9 Owner Lane"] * 4)
    return village


@pytest.mark.parametrize(
    ("typed", "last_digit"),
    [
        ("0806-261-0001-2", "2"),
        ("12 north main st., Black Earth", "0"),
        ("120 Main", "1"),
        ("mill", "2"),
        ("12 Mill Rd Black Earth WI 53515", "2"),
        ("80626100012", "2"),
    ],
)
def test_finding_a_parcel(street, typed, last_digit):
    assert screen_parcel(typed, street.study()).parcel.parcel_id[-1] == last_digit


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("main", "fits 2 parcels"),
        ("12 Mil Road", "Did you mean '12 Mill Road'"),
        ("9 Owner Lane", "no parcel"),
        ("ROW", "right-of-way"),
        ("7 script", "no parcel"),
        ("12 Mill Road, Unit 7", "no parcel"),
    ],
)
def test_a_parcel_that_cannot_be_told(street, typed, said, capsys):
    assert run_command("parcel", typed, "--study", street.study()) == 2
    assert said in capsys.readouterr().err


def test_the_parcel_command_speaks_plainly(street, capsys, monkeypatch):
    street.dem(plane(15))
    monkeypatch.chdir(street.study().parent)
    assert run_command("parcel", "12", "Mill", "Road") == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "slope over 12%. 6,000 sq ft of this parcel is that steep" in said
    assert "The parcel itself is smaller than that" in said


def test_the_files(street):
    street.layer("cold_water", line((-400, -380), (400, -380)), name=["<i>Creek"])
    result = street.screen()
    rows = table(street.out / "parcels.csv")
    assert (rows[0]["parcel_id"], rows[0]["area_sqft"]) == ("080626100010", "6000")
    assert rows[3]["address"].startswith("'=1+1")
    schema = json.loads(SCHEMA.with_name("village.schema.json").read_text())
    assert schema == VillageResult.model_json_schema(mode="serialization")
    jsonschema.validate(json.loads((street.out / "result.json").read_text()), schema)
    lots = geopandas.read_file(street.out / "village.gpkg", layer="parcels")
    assert list(lots.area.round()) == [row.area_sqft for row in result.parcels]
    with sqlite3.connect(street.out / "village.gpkg") as database:
        styles = database.execute("SELECT f_table_name, styleQML FROM layer_styles").fetchall()
    columns = [
        ElementTree.fromstring(qml).find("renderer-v2").get("attr")
        for name, qml in styles
        if name == "parcels"
    ]
    assert columns == ["cold_water", "steep_slope", "soil_group"]
    assert set(columns) < set(lots.columns)


@pytest.mark.parametrize("is_county", [False, True])
def test_the_map(street, open_page, monkeypatch, is_county):
    if is_county:
        monkeypatch.setattr(village_map, "MOST_OUTLINED", 3)
    street.layer("cold_water", line((-400, -380), (400, -380)), name=["<i>Creek"])
    street.screen()
    page = open_page(street.out / "map.html")
    assert ("too many parcels" in page.inner_text("#panel")) == is_county
    for typed, shown in (
        ("12 north main", "080626100010"),
        ("0806-261-0001-3", "<b>{{ 7*7 }}</script>"),
    ):
        page.fill("#search input", typed)
        page.keyboard.press("Enter")
        assert shown in page.inner_text("#card")
    assert "<i>Creek" in page.inner_text("#card")
    page.wait_for_timeout(400)
    lot = table(street.out / "parcels.csv")[2]
    x, y = page.evaluate(
        "at => { const p = siteMap.latLngToContainerPoint(at), box = siteMap.getContainer()"
        ".getBoundingClientRect(); return [box.x + p.x, box.y + p.y] }",
        [float(lot["latitude"]), float(lot["longitude"])],
    )
    page.mouse.click(x, y)
    assert "12 Mill Road" in page.inner_text("#card")
    pictures = page.locator(".leaflet-image-layer")
    assert pictures.count() == 1
    for theme in ("Steep slopes", "Soils"):
        page.get_by_label(theme, exact=True).check()
        assert pictures.count() == 2
        assert page.locator(".label.area").count() == 0
