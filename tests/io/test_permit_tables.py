"""A table of past permits, as people and spreadsheets write it."""

import datetime

import numpy as np
import pytest
import shapely

from siteanalysis import InputError
from siteanalysis.io.permits.table import PermitTable, read_permits, record_bytes
from siteanalysis.schema.permit_record import RecordedPermit

CLEAN = {
    "parcel_id": "0806-01",
    "date": "2019-06-15",
    "new_impervious_sqft": "7500",
    "status": "built",
}


def read(folder, *rows, status=None):
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    (folder / "past.csv").write_text("\n".join("\t".join(line) for line in lines), encoding="utf-8")
    return read_permits(folder / "past.csv", "the table", status)


@pytest.mark.parametrize(
    ("column", "text"),
    [
        *(("date", t) for t in ("6/15/2019", "06/15/19", "15.06.2019", "15-Jun-19", "2019/6/15")),
        *(("date", t) for t in ("June 15th, 2019", "2019-06-15T00:00:00Z", "43631", "20190615")),
        ("date", "6/15/2019 3:05 PM"),
        *(
            ("new_impervious_sqft", t)
            for t in ("7,500", "7 500", "7500,0", "7,500 sq. ft.", "7.5E+03")
        ),
        *(("status", t) for t in ("BUILT", "Finaled", "Completed")),
        ("parcel_id", "'0806-01"),
    ],
)
def test_another_spelling_reads_the_same(tmp_path, column, text):
    [permit] = read(tmp_path, CLEAN | {column: text}).permits
    assert (permit.parcel_ids, permit.date) == (("0806-01",), datetime.date(2019, 6, 15))
    assert (permit.sqft, permit.status) == (7500, "built")


def test_other_names_for_the_columns(tmp_path):
    row = {"Permit #": "19-7", "PIN": "1; 2", "New Impervious Area (sq ft)": "75", "Built?": "No"}
    [permit] = read(tmp_path, row).permits
    assert (permit.permit, permit.parcel_ids) == ("19-7", ("1", "2"))
    assert (permit.sqft, permit.status) == (75, "approved")


def test_the_order_of_a_date_comes_from_its_column_or_is_announced(tmp_path):
    alone = read(tmp_path, CLEAN | {"date": "2/1/2019"})
    assert (alone.permits[0].date.month, alone.dates_guessed) == (2, True)
    both = read(tmp_path, CLEAN | {"date": "2/1/2019"}, CLEAN | {"date": "13/1/2019"})
    assert (both.permits[0].date.month, both.dates_guessed) == (1, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"new_impervious_sqft": "7.500"}, "thousands or decimals"),
        ({"new_impervious_sqft": "-300"}, "removed offsets none"),
        ({"new_impervious_sqft": "0.2 ac"}, "'0.2 ac'. Write the sq ft"),
        ({"new_impervious_sqft": ""}, "has no new_impervious_sqft"),
        ({"status": "closed"}, "status 'closed'. Write approved, built or withdrawn"),
        ({"status": ""}, "has no status"),
        ({"date": "2019"}, "as 2027-05-15"),
        ({"date": "2/30/2019"}, "as 2027-05-15"),
        ({"parcel_id": "8.06261E+10"}, "spreadsheet has rounded it"),
        ({"parcel_id": ""}, "Give the number of the parcel"),
        ({"wkt": "POLYGON ((-89 43, -89.1 43"}, "not a whole shape"),
        ({"wkt": "POINT (724400 505800)"}, "in longitude and latitude"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=f"past.csv: data row 1 .*{message}"):
        read(tmp_path, CLEAN | change)


def test_a_bad_table_is_refused(tmp_path):
    with pytest.raises(InputError, match="no column gives the new impervious area"):
        read(tmp_path, {"parcel": "1", "impervious_acres": "1", "status": "built"})
    with pytest.raises(InputError, match="give --status"):
        read(tmp_path, row := {"parcel": "1", "sqft": "1"})
    assert read(tmp_path, row, status="built").permits[0].status == "built"
    with pytest.raises(InputError, match="rows 1 and 2 are both permit 7"):
        read(tmp_path, CLEAN | {"permit": "7"}, CLEAN | {"permit": "7"})


def test_what_is_written_reads_back_and_fits_in_a_spreadsheets_cell(tmp_path):
    turn = np.linspace(0, 2 * np.pi, 20_000)
    disc = shapely.Polygon(np.c_[np.cos(turn), np.sin(turn)] * 1e-3 + (-89.7, 43.1))
    name = '@SUM(1), "Müller"; \'s'
    permit = RecordedPermit(
        permit="007", name=name, status="built", sqft=1, most_sqft=2, shape=disc
    )
    (tmp_path / "record.csv").write_bytes(data := record_bytes(PermitTable([permit])))
    [back] = read_permits(tmp_path / "record.csv", "the record").permits
    assert (back.permit, back.name, back.most_sqft) == ("007", name, 2)
    assert len(data) < 32_767
    assert back.shape.area == pytest.approx(np.pi * 1e-6, rel=1e-3)
