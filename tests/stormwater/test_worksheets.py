"""TR-55's worksheets 2 and 3, against the book's examples."""

import pytest

from siteanalysis import InputError
from siteanalysis.schema.design import CoverPart, Subarea
from siteanalysis.stormwater.worksheets import curve_number_parts, time_of_concentration
from tests.stormwater.networks import PATH, said


def parts(*lines, weight_runoff=False, round_cn=True):
    typed = [(CoverPart(**line), line["cn"]) for line in lines]
    return curve_number_parts(typed, weight_runoff=weight_runoff, round_cn=round_cn)


def timed(**keys):
    subarea = Subarea(name="Lot", condition="post", cover=[{"acres": 1, "cn": 70}], **keys)
    return time_of_concentration(subarea, sheet_flow_max_ft=100, two_year_in=3.6, path=PATH)


def test_example_2_2_is_75_2_and_the_book_uses_75():
    lines = {"acres": 75, "cn": 70}, {"acres": 100, "cn": 80}, {"acres": 75, "cn": 74}
    assert parts(*lines) == ((250, 75),)
    assert parts(*lines, round_cn=False) == ((250, pytest.approx(75.2)),)
    assert parts({"acres": 51, "cn": 71}, {"acres": 49, "cn": 70}) == ((100, 71),)


def test_by_runoff_only_connected_paving_is_apart():
    lot = {"acres": 10, "cn": 61, "impervious_pct": 20}
    # Figure 2-4: 61 + 0.2 x 37 x (1 - 0.5 x 0.75).
    lines = lot | {"unconnected_pct": 75}, lot
    assert parts(*lines, weight_runoff=True, round_cn=False) == ((10, 65.625), (8, 61), (2, 98))


def test_example_3_1_takes_1_53_hours():
    channel = {"manning_n": 0.05, "area_sqft": 27, "wetted_perimeter_ft": 28.2}
    segments = [
        {"kind": "sheet", "length_ft": 100, "slope_pct": 1, "manning_n": 0.24},
        {"kind": "shallow", "length_ft": 1400, "slope_pct": 1},
        {"kind": "channel", "length_ft": 7300, "slope_pct": 0.5, **channel},
    ]
    tc_min, travel, told = timed(tc=segments)
    assert [each.minutes / 60 for each in travel] == pytest.approx([0.30, 0.24, 0.99], abs=0.005)
    assert (tc_min / 60, told) == (pytest.approx(1.53, abs=0.005), [])
    # Figure 3-1 has 2.03 fps on paving at 1%.
    _, (paved,), _ = timed(tc=[segments[1] | {"paved": True}])
    assert paved.minutes == pytest.approx(1400 / 2.033 / 60, abs=0.01)


def test_a_path_past_the_books_limits_names_its_keys():
    sheet = {"kind": "sheet", "length_ft": 101, "slope_pct": 9, "manning_n": 0.011}
    (capped,), (long,) = timed(tc=[sheet])[2], timed(tc_min=3000)[2]
    said(capped, long)
    assert capped.text.endswith("concentrated flow (settings.sheet_flow_max_ft).")
    assert capped.keys == ("settings.sheet_flow_max_ft",)
    assert long.keys == ("subarea.tc_min", "subarea.tc")
    with pytest.raises(InputError, match=r"hours\. Check their lengths and slopes\.$"):
        timed(tc=[{"kind": "shallow", "length_ft": 100_000, "slope_pct": 0.01}])
