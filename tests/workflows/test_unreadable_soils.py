"""One soil that cannot be read leaves the rest of the village to be screened."""

import pytest

from siteanalysis import InputError, screen_parcel
from tests.builders import Village, rectangle

HALVES = rectangle(400, 800, -200), rectangle(400, 800, 200)
COMPONENTS = "mukey,cokey,comppct_r,hydgrp\n1,10,100,B\n"


@pytest.fixture
def village(tmp_path):
    village = Village(tmp_path)
    lots = {"clear": -200, "across": 25, "within": 200}
    village.parcels({name: rectangle(100, 100, x) for name, x in lots.items()})
    return village


def with_tables(village, **tables):
    options = {"path": village.shapes("soils", *HALVES, mukey=["1", "2"])}
    for option, text in tables.items():
        (village.folder / f"{option}.csv").write_text(text)
        options[option] = f"{option}.csv"
    village.layers["soils"] = options


def on_the_polygon(village):
    village.layer("soils", *HALVES, hydgrp=["B", "E?"])
    return "soils.gpkg: feature 2 has the soil group 'E?'"


def in_a_component(village):
    with_tables(village, components=COMPONENTS + "2,20,40,A\n2,21,60,X\n")
    return "components.csv: map unit 2 has the soil group 'X'"


def in_a_components_share(village):
    with_tables(village, components=COMPONENTS + "2,20,40,A\n2,21,most,D\n")
    return "components.csv: map unit 2 has comppct_r 'most'"


def in_the_summary(village):
    with_tables(
        village, components=COMPONENTS + "2,20,100,A\n", mapunits="mukey,hydgrpdcd\n1,B\n2,Q\n"
    )
    return "mapunits.csv: map unit 2 has the soil group 'Q'"


def in_an_override(village):
    village.layer("soil_overrides", HALVES[1], hydgrp=["sand"])
    return "soil_overrides.gpkg: feature 1 has the soil group 'sand'"


@pytest.mark.parametrize(
    "spoil", [on_the_polygon, in_a_component, in_a_components_share, in_the_summary, in_an_override]
)
def test_an_unreadable_group_is_unknown_ground(village, spoil):
    village.layer("soils", *HALVES, hydgrp=["B", "A"])
    said = spoil(village)
    result = village.screen()
    assert [row.hsg_sqft for row in result.parcels] == [
        {"B": 10_000},
        {"B": 2500, "unknown": 7500},
        {"unknown": 10_000},
    ]
    assert [row.note for row in result.parcels] == [
        "",
        "The soil group of 7,500 sq ft of it cannot be read.",
        "The soil group of 10,000 sq ft of it cannot be read.",
    ]
    [told] = [each.text for each in result.warning_details if each.code == "unreadable_soil"]
    assert told.startswith(said)


def test_one_parcel_is_screened_too_but_a_sites_runoff_is_refused(village):
    on_the_polygon(village)
    assert screen_parcel("within", village.study()).parcel.soil_group == "unknown"
    with pytest.raises(InputError, match="has the soil group 'E"):
        village.as_site("within")


def test_an_unreadable_k_is_not_rated(village):
    horizons = "cokey,hzdept_r,kwfact\n10,0,.32\n20,0,high\n20,30,.10\n"
    with_tables(village, components=COMPONENTS + "2,20,100,A\n", horizons=horizons)
    result = village.screen()
    assert [row.soil_k for row in result.parcels[::2]] == [0.32, None]
    assert any("kwfact 'high'" in warning for warning in result.warnings)


def test_a_whole_column_of_them_is_told_briefly(village):
    strips = [rectangle(20, 800, x) for x in range(-390, 400, 20)]
    village.layer("soils", *strips, hydgrp=[f"Type {n}" for n in range(40)])
    told = [
        each.text for each in village.screen().warning_details if each.code == "unreadable_soil"
    ]
    assert len(told) == 11
    assert told[-1].startswith("30 more")
