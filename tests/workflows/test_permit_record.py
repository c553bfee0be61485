"""The memory of paving, from recording a proposal to the next one's verdict.

The study has a lot of 300 x 300 ft, a smaller one to the east of it, and a street to the north.
"""

import csv
import datetime
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import geopandas
import pytest
import shapely

from siteanalysis import InputError, Site, analyze_site, check_file, record_permits, screen_parcel
from siteanalysis.render.parcel_words import paving_on_record
from tests.builders import (
    COUNTY,
    Village,
    bounds_of,
    finding,
    rectangle,
    run_command,
    toml_value,
)

LOT, NEXT_DOOR = "080626100011", "080626100022"
STREET = {"ROW": rectangle(600, 40, 0, 170)}
LOTS = {LOT: rectangle(300, 300), NEXT_DOOR: rectangle(100, 300, 200)} | STREET
# 7,000 sq ft each: in the west half, across the middle, and in the east half.
WEST, MIDDLE, EAST = (rectangle(70, 100, x) for x in (-100, 0, 100))
HEADER = "permit,parcel_id,date,new_impervious_sqft,status"


class Study(Village):
    def __init__(self, folder):
        super().__init__(folder)
        del self.layers["soils"]
        self.parcels(LOTS)
        self.study()
        self.record_file = folder / "permit_record.csv"

    def save(self, name, paving=None, *, parcel=LOT, limits=None, site=None, **proposal):
        """Save a proposal with nothing typed about history."""
        (self.folder / name).mkdir(exist_ok=True)
        self.shapes(f"{name}/limits", limits or paving)
        proposal = self.proposal | {"new_impervious_sqft": None} | proposal
        if paving:
            proposal["impervious"] = Path(self.shapes(f"{name}/paving", paving)).name
        site = {"parcel_ids": [parcel], "existing_use": "one_two_family"} | (site or {})
        text = f"site = {toml_value(site)}\nproposal = {toml_value(proposal)}\n"
        (self.folder / name / "site.toml").write_text(text)
        return self.folder / name

    def build(self, name, paving, date, **more):
        return record_permits(self.save(name, paving, **more), status="built", date=date)

    def past(self, *rows, header=HEADER, name="past.csv", **options):
        (self.folder / name).write_text("\n".join([header, *rows]), encoding="utf-8")
        return record_permits(self.folder / name, study_file=self.folder, **options)

    def rows(self):
        with self.record_file.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def card(self, parcel):
        result = screen_parcel(parcel, self.folder)
        return paving_on_record(result.parcel, result.thresholds)


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def added(site):
    return finding(analyze_site(site), "140-6A")


def test_the_third_of_three_small_additions_triggers(study, capsys):
    for name, paving, date in (("shed", WEST, "2019-06-01"), ("barn", MIDDLE, "2022-06-01")):
        site = study.save(name, paving)
        assert added(site).question_detail.code == "paving_history"
        assert run_command("record", site, "--status", "built", "--date", date) == 0
    assert f"Added: barn, parcel {LOT}, 7,000 sq ft, built 2022-06-01." in capsys.readouterr().out
    assert study.card(LOT) == (
        "14,000 sq ft on record, so at most 6,000 left. Unrecorded paving also counts."
    )
    assert study.card(NEXT_DOOR).startswith("None on record")

    result = analyze_site(study.save("yard", EAST))
    third = finding(result, "140-6A")
    assert (result.permits.stormwater, third.outcome, third.value) == ("required", "yes", 21_000)
    assert "7,000 sq ft under “shed” of 2019-06-01" in " ".join(third.notes)
    assert "permit_record.csv" in [file.name for file in result.provenance.inputs]

    # None is counted against itself, and the first is not held to what came after it.
    record_permits(study.folder / "yard", status="built", date="2026-06-01")
    totals = [added(study.folder / name).value for name in ("shed", "barn", "yard")]
    assert totals == [7000, 14_000, 21_000]
    assert "limit of 20,000 is reached" in study.card(LOT)

    # GDAL is what QGIS opens it with.
    shapes = geopandas.read_file(study.record_file).set_crs(4269).to_crs(COUNTY)
    assert list(shapes.area) == pytest.approx([7000] * 3, abs=2)


def test_approved_raises_only_the_most_and_a_record_alone_is_never_a_no(study):
    record_permits(study.save("barn", rectangle(150, 100, -50)), permit="26-014")
    stated = study.save("yard", EAST, site={"impervious_added_since_adoption_sqft": 0})
    found = added(stated)
    assert (bounds_of(found), found.question_detail.code) == (
        (7000, 22_000),
        "recorded_permit_open",
    )
    assert "Up to 15,000 sq ft is approved" in study.card(LOT)

    record_permits(study.folder / "barn", status="withdrawn")
    assert added(stated).outcome == "no"
    assert added(study.save("yard", EAST)).outcome == "undetermined"
    record_permits(study.folder / "barn", status="built")
    assert added(stated).value == 22_000
    [entry] = record_permits(study.folder / "barn").entries
    assert (entry.change, entry.permit, entry.status) == ("unchanged", "26-014", "built")
    assert len(study.rows()) == 1


@pytest.mark.parametrize(
    ("site", "outcome"),
    [
        ({"impervious_added_since_adoption_sqft": 7000}, "no"),
        ({"existing_impervious_sqft": 9000}, "no"),
        ({"impervious_added_since_adoption_sqft": 0}, "undetermined"),
        ({"existing_impervious_sqft": 0}, "undetermined"),
        ({"existing_use": "undeveloped"}, "undetermined"),
        ({"existing_impervious": "../old_map.gpkg"}, "undetermined"),
        ({"existing_impervious": "../new_map.gpkg"}, "no"),
    ],
)
def test_a_fact_that_the_record_contradicts_settles_nothing(study, site, outcome):
    study.shapes("old_map", MIDDLE)
    study.shapes("new_map", WEST)
    study.build("shed", WEST, "2019-06-01")
    found = added(study.save("yard", EAST, site=site))
    assert (found.outcome, found.value) == (outcome, 14_000)


def test_the_next_job_may_be_saved_over_the_last_and_a_revision_is_no_new_job(study):
    study.build("home", WEST, "2019-06-01")
    assert added(study.save("home", MIDDLE)).value == 14_000
    assert record_permits(study.folder / "home").entries[0].change == "added"
    revised = study.save(
        "home", rectangle(70, 80), site={"impervious_added_since_adoption_sqft": 7000}
    )
    assert bounds_of(added(revised)) == (12_600, 12_600)
    [entry] = record_permits(revised).entries
    assert (entry.change, entry.replaced_sqft) == ("updated", 7000)
    assert [row["new_impervious_sqft"] for row in study.rows()] == ["7000", "5600"]


@pytest.mark.parametrize("row", ["7000,built", "15000,approved"])
def test_a_past_permit_of_the_same_name_may_be_other_work(study, row):
    rows = f"Driveway,{LOT},2015-01-20,{row}", f"Barn,{LOT},2019-01-20,9000,built"
    result = study.past(*rows, header="description,parcel,date,area,status")
    assert "The column 'area'" in result.assumptions[0]
    site = study.save("Driveway", EAST, site={"impervious_added_since_adoption_sqft": 0})
    assert (added(site).outcome, added(site).value) == ("undetermined", 16_000)


def test_paving_counts_at_the_far_end_of_a_long_parcel(study):
    study.parcels({LOT: rectangle(9000, 300, 4300)})
    far = geopandas.GeoSeries([study.placed(rectangle(150, 100, 8000))], crs=COUNTY).to_crs(4269)
    study.past(f'1,{LOT},2015-01-20,15000,built,"{far[0].wkt}"', header=f"{HEADER},wkt")
    study.shapes("yard", rectangle(300, 200))
    site = study.save("yard", EAST, site={"parcel_ids": None, "boundary": "../yard.gpkg"})
    assert added(site).value == 22_000


def test_a_site_that_a_program_holds_sees_a_record_that_is_started_later(study):
    site = Site(study.save("yard", EAST, site={"impervious_added_since_adoption_sqft": 0}))
    assert finding(site.evaluate(), "140-6A").outcome == "no"
    study.past(f"1,{LOT},2015-01-20,15000,built")
    assert finding(site.evaluate(), "140-6A").outcome == "yes"


def test_no_ground_is_counted_twice(study):
    study.build("shed", WEST, "2019-06-01")
    assert added(study.save("a copy", WEST)).value == 7000
    longer = study.save("longer", rectangle(70, 140, -100))
    assert added(longer).value == 9800
    record_permits(longer, status="built")
    assert study.card(LOT).startswith("9,800 sq ft on record")


def test_other_work_in_the_same_limits_is_asked_about(study):
    job = {"limits": rectangle(200, 200), "new_impervious_sqft": 12_000}
    study.build("first", None, "2019-06-01", **job)
    second = study.save("second", **job)
    assert added(second).question_detail.code == "recorded_permit_alike"
    with pytest.raises(InputError, match="the same limits or name"):
        record_permits(second)
    record_permits(second, permit="7", status="built")
    assert study.card(LOT).startswith("24,000")


def test_it_follows_the_ground_through_a_split_and_asks_where_it_cannot(study):
    with_apron = WEST | rectangle(20, 120, -100, 110)
    study.build("shed", with_apron, "2019-06-01")
    study.past(f"12,{LOT},2015-01-20,9000,built", f"13,{NEXT_DOOR},2016-01-20,15000,built")
    # The lot is cut in two and its number stays with the east half. The next is only redrawn.
    halves = {"W": rectangle(150, 300, -75), LOT: rectangle(152, 300, 76)}
    study.parcels(halves | {"N": rectangle(100, 300, 202)} | STREET)
    records = {row.parcel_id: row for row in study.screen().parcels}
    assert {k: (r.recorded_built_sqft, r.recorded_unsure_sqft) for k, r in records.items()} == {
        "W": (9400, 9000),
        LOT: (0, 9000),
        "N": (15_000, 0),
        "ROW": (None, None),
    }
    found = added(study.save("yard", rectangle(100, 120, 80)))
    assert (found.value, found.question_detail.code) == (12_000, "recorded_parcel_split")
    vacant = study.save("yard", rectangle(100, 120, 80), site={"existing_use": "undeveloped"})
    assert added(vacant).outcome == "no"
    assert added(study.save("pad", rectangle(50, 100, 200), parcel="N")).outcome == "yes"


def test_a_number_that_is_not_found_is_kept_and_asked_about(study):
    result = study.past("12,0806-999,2015-01-20,15000,approved")
    assert [question.code for question in result.question_details] == ["recorded_parcel_unknown"]
    site = study.save("yard", EAST, site={"impervious_added_since_adoption_sqft": 0})
    assert "0806-999" in added(site).question
    assert any("0806-999" in warning for warning in study.screen().warnings)
    result = study.past(f"12,{NEXT_DOOR},2015-01-20,15000,approved")
    assert (result.entries[0].change, result.questions) == ("updated", [])
    assert added(site).outcome == "no"


def test_importing_twice_adds_nothing_and_undoes_nothing(study):
    rows = [f"12,{LOT},2015-01-20,9000,approved", *[f",{NEXT_DOOR},2016-01-20,600,built"] * 2]
    assert [q.code for q in study.past(*rows).question_details] == ["recorded_twice"]
    study.past(f"12,{LOT},2015-09-20,9100,built")
    assert {entry.change for entry in study.past(*rows).entries} == {"unchanged"}
    assert [(row["new_impervious_sqft"], row["status"]) for row in study.rows()] == [
        ("9100", "built"),
        *[("600", "built")] * 2,
    ]


def test_what_came_before_the_ordinance_does_not_count(study):
    study.settings["ordinance_adopted"] = "2002-08-06"
    study.study()
    study.past(f"1,{LOT},2002-08-05,9000,built", f"2,{LOT},2002-08-06,16100,built")
    assert study.card(LOT).startswith("16,100 sq ft on record, so at most 3,900 left.")


def test_a_layer_of_proposals_is_held_to_the_record(study):
    study.layer("proposals", EAST, name=["Yard"], new_impervious_sqft=[7000])
    study.study()
    assert study.screen().proposals[0].permits.stormwater == "undetermined"
    study.past(f"1,{LOT},2015-01-20,13000,built")
    [proposal] = study.screen().proposals
    assert proposal.permits.stormwater == "required"
    assert proposal.other_permits[0].id == "wdnr_construction_site"


def test_paving_of_unknown_area_is_not_recorded(study):
    with pytest.raises(InputError, match="How much impervious surface is added"):
        record_permits(study.save("yard", limits=EAST))
    assert not study.record_file.exists()


def test_a_users_own_title_columns_and_rows_survive(study):
    study.record_file.write_text(
        f"Kept by the clerk\nParcel No;Sq Ft;Status;Fee\n{int(LOT)};1.234,5;Built;$50\n"
    )
    study.past(f"=1+1,{NEXT_DOOR},2016-01-20,600,built")
    title, *lines = study.record_file.read_text("utf-8-sig").splitlines()
    typed, new = csv.DictReader(lines)
    assert (title, typed["Fee"], typed["new_impervious_sqft"]) == (
        "Kept by the clerk",
        "$50",
        "1234.5",
    )
    assert shapely.from_wkt(typed["parcel_wkt"]).area > 0
    assert (new["permit"], new["parcel_id"]) == ("'=1+1", f"'{NEXT_DOOR}")


def test_a_record_that_excel_has_saved_still_counts(study):
    study.build("shed", WEST, "2019-06-15")
    text = study.record_file.read_text("utf-8-sig")
    saved = text.replace(f"'{LOT}", "8.06261E+10").replace("2019-06-15", "6/15/2019")
    study.record_file.write_text(saved, encoding="cp1252")
    assert study.card(LOT).startswith("7,000")
    [entry] = record_permits(study.folder / "shed").entries
    assert (entry.parcel_ids, entry.date) == ([LOT], datetime.date(2019, 6, 15))


def test_a_bad_row_stops_a_run_and_is_not_written_over(study):
    study.record_file.write_text(text := f"{HEADER}\n1,{LOT},2015-01-20,lots,built\n")
    for job in (lambda: added(study.save("yard", EAST)), lambda: study.build("yard", EAST, None)):
        with pytest.raises(InputError, match="data row 1 has new_impervious_sqft 'lots'"):
            job()
    assert "data row 1" in check_file(study.folder).problems[0]
    assert study.record_file.read_text() == text


def test_an_old_copy_saved_over_the_record_is_noticed_and_gives_no_false_no(study):
    study.past(f"19-1,{LOT},2019-06-01,7000,approved")
    old_copy = study.record_file.read_bytes()
    study.past(f"19-1,{LOT},2019-06-01,7000,built", f"22-4,{LOT},2022-06-01,7000,built")
    whole = study.record_file.read_bytes()
    study.record_file.write_bytes(old_copy)
    result = analyze_site(
        study.save("yard", EAST, site={"impervious_added_since_adoption_sqft": 0})
    )
    assert finding(result, "140-6A").outcome == "undetermined"
    (told,) = (each for each in result.warning_details if each.code == "record_rows_lost")
    assert "permit 19-1 of 2019-06-01, permit 22-4 of 2022-06-01." in told.words

    another = f"23-9,{NEXT_DOOR},2023-06-01,100,built"
    assert study.past(another).questions == [told.words]
    # A row that is corrected by hand, or pasted back, is not lost.
    log = study.record_file.with_suffix(".log").read_bytes().splitlines(keepends=True)
    study.record_file.write_bytes(whole.replace(b",7000,", b",6500,") + log[-1])
    assert study.past(another).questions == []


def test_many_writers_lose_nothing(study):
    def write(n):
        study.past(f"{n},{LOT},2015-01-20,{n},built", name=f"{n}.csv")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(1, 7)))
    assert sorted(row["new_impervious_sqft"] for row in study.rows()) == list("123456")
    assert len(study.record_file.with_suffix(".log").read_text().splitlines()) == 6


def test_a_file_that_is_open_in_a_spreadsheet_is_left_as_it_is(study, monkeypatch):
    study.past(f"1,{LOT},2015-01-20,100,built")
    before, second = study.record_file.read_bytes(), f"2,{LOT},2016-01-20,900,built"
    (note := study.folder / ".~lock.permit_record.csv#").touch()
    with pytest.raises(InputError, match="open in a spreadsheet"):
        study.past(second)
    note.unlink()

    def held_by_excel(self, target):
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", held_by_excel)
        with pytest.raises(InputError, match=r"Close any program .* Nothing was changed"):
            study.past(second)
    assert study.record_file.read_bytes() == before
    assert list(study.folder.glob(".permit*")) == []
    assert study.past(second).entries[0].change == "added"


@pytest.mark.slow
def test_a_run_that_is_killed_as_it_writes_loses_nothing(study):
    study.past(f"1,{LOT},2015-01-20,100,built")
    before = study.record_file.read_bytes()
    (study.folder / "more.csv").write_text(f"{HEADER}\n2,{LOT},2016-01-20,900,built")
    program = (
        "import os, pathlib, siteanalysis\n"
        "pathlib.Path.replace = lambda *_: os._exit(9)\n"
        "siteanalysis.record_permits('more.csv')"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    killed = subprocess.run([sys.executable, "-c", program], cwd=study.folder, env=environment)
    assert (killed.returncode, study.record_file.read_bytes()) == (9, before)
    record_permits(study.folder / "more.csv", study_file=study.folder)
    assert len(study.rows()) == 2
