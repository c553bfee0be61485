"""The county's storms and curve numbers, beside the Village's."""

import pytest

from siteanalysis.rules.black_earth.rate_control import farm_cn, undeveloped_cn
from siteanalysis.rules.state_and_county.county import scenario_of
from siteanalysis.schema.runoff_result import PondRunoff, PondStorm, Runoff
from tests.builders import rectangle, run_command, run_model
from tests.rules.cases import CHAPTER


@pytest.fixture
def county():
    return scenario_of("dane_county", CHAPTER)


@pytest.mark.parametrize(
    ("cover", "caps"),
    [
        ("woods/fair", [30, 55, 70, 77]),
        ("pasture/good", [39, 61, 71, 78]),
        ("open_space/good", [39, 61, 71, 78]),
        ("commercial", [99] * 4),
    ],
)
def test_the_caps(county, cover, caps):
    assert [undeveloped_cn(99, cover, group, county.ordinance) for group in "ABCD"] == caps
    assert [farm_cn(99, group, county.ordinance) for group in "ABCD"] == [51, 68, 78, 83]
    assert undeveloped_cn(20, cover, "A", county.ordinance) == 20
    assert undeveloped_cn(99, cover, "A", CHAPTER) == 99


@pytest.mark.parametrize(
    ("rises", "is_in_doubt", "freeboard_ft", "outcome", "words"),
    [
        ("yes", True, 1, "yes", "a peak would rise."),
        ("no", False, 1, "no", "no peak would rise."),
        ("no", True, 1, "undetermined", "whether a peak would rise is undetermined."),
        ("no", False, -1, "undetermined", "is undetermined, and Basin would overtop."),
    ],
)
def test_it_is_always_marked_unconfirmed(county, rises, is_in_doubt, freeboard_ft, outcome, words):
    storms = [PondStorm.model_construct(freeboard_ft=freeboard_ft)]
    pond = PondRunoff.model_construct(name="Basin", storms=storms)
    runoff = Runoff(distribution="mse4", interpolation="linear", peak_rises=rises, ponds=[pond])
    record = county.record(runoff, is_in_doubt=is_in_doubt)
    assert (record.id, record.peak_rises, record.confirmed) == ("dane_county", outcome, False)
    assert record.overtopped == (["Basin"] if freeboard_ft < 0 else [])
    assert record.statement.startswith("With Dane County's newer storms and curve numbers (unconf")
    assert f"{words} The county's figures are recalled" in record.statement
    assert record.statement.endswith("They change no finding.")


def test_a_model_in_it_is_the_model_with_its_figures_typed(tmp_path):
    def model(before, **storms):
        subareas = [
            {"name": name, "condition": name, "tc_min": 15, "cover": [{"acres": 5} | cover]}
            for name, cover in (("pre", before), ("post", {"cn": 85}))
        ]
        return run_model(tmp_path, {"subarea": subareas, "storms": storms}).runoff

    beside = model({"cover": "pasture", "soil": "C"}, scenario="dane_county")
    depths_in = {1: 2.49, 2: 2.84, 10: 4.09, 100: 6.66, 200: 7.53}
    typed = model({"cn": 71}, distribution="mse4", depths_in=depths_in)
    assert beside.scenario.outlets == typed.outlets
    assert beside.outlets[0].pre_cn == 74


def test_it_changes_nothing_else_about_a_site(job, capsys):
    job.shapes("soils", rectangle(3000, 3000), hydgrp=["C"])
    job.proposal |= {"new_impervious_sqft": 1500, "land_use": "commercial"}
    job.top["pond"] = [
        {"name": "Basin", "receives": "Outlet 1", "stage_area": [[890, 50], [891, 90]]}
    ]
    alone = job.run()
    job.storms["scenario"] = "Dane County"
    beside = job.run()
    but = {"provenance": True, "runoff": {"scenario"}}
    assert beside.model_dump(exclude=but) == alone.model_dump(exclude=but)
    scenario = beside.runoff.scenario
    assert (alone.runoff.outlets[0].pre_cn, scenario.outlets[0].pre_cn) == (74, 71)
    assert scenario.overtopped == ["Basin"]
    assert run_command("site", job.write(), "-o", job.folder / "out") == 0
    assert "Unconfirmed: peaks in cfs" in capsys.readouterr().out
    assert "Unconfirmed: peaks in cfs" in (job.folder / "out" / "map.html").read_text("utf-8")
