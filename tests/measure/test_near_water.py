"""The screens near water, from shapes. A stream 10 ft wide runs north and south, to the east."""

import math

import numpy as np
import pytest
import shapely

from tests.builders import Job, finding, line, plane, rectangle

FAR = rectangle(50, 50, -700, 700)


def screens(result):
    return {screen.id: screen for screen in result.other_permits}


def stream(job, bank_x, key="streams"):
    middle = line((bank_x + 5, 2000), (bank_x + 5, -2000))
    job.layers[key] = job.shapes(key, middle, width_ft=[10])


@pytest.fixture
def mapped(job):
    """The usual job, 50 x 40 ft, with every layer and nothing near on any of them."""
    stream(job, 1500)
    job.layers["cold_water"] = job.shapes("trout", line((-3000, -3000), (3000, -3000)))
    job.layers["wetlands"] = job.shapes("wetlands", FAR)
    job.layers["floodplain"] = job.shapes("floodplain", FAR)
    job.shapes("soils", rectangle(3000, 3000), hydgrp=["B"], hydricrating=["No"])
    return job


def pave(job, shape):
    job.proposal |= {"impervious": job.shapes("paving", shape), "new_impervious_sqft": None}


def test_with_nothing_near_each_no_says_what_the_layers_show(mapped):
    pave(mapped, rectangle(20, 20))
    found = screens(mapped.run())
    assert [screen.outcome for screen in found.values()] == ["no"] * 8
    for key in ("wdnr_waterway_crossing", "wetland", "floodplain", "wdnr_protective_area"):
        assert found[key].statement.startswith("The layer")
    assert all(f"ask the {each.authority}." in each.statement for each in found.values())


def test_a_missing_layer_is_never_a_no(tmp_path):
    job = Job(tmp_path)
    job.footprint(rectangle(120, 100))
    pave(job, rectangle(20, 20))
    job.top["pond"] = [
        {"name": "Pond", "receives": "Outlet 1", "stage_area": [[890, 500], [893, 900]]}
    ]
    result = job.run()
    asked = {
        key: s.question_detail and s.question_detail.keys for key, s in screens(result).items()
    }
    assert asked == {
        "wdnr_construction_site": None,
        "wdnr_bank_grading": ("layers.streams",),
        "wdnr_waterway_crossing": ("layers.streams",),
        "wdnr_pond": ("layers.streams",),
        "wetland": ("layers.wetlands",),
        "wetland_soils": ("layers.soils",),
        "floodplain": ("layers.floodplain",),
        "wdnr_protective_area": ("layers.streams",),
    }
    assert [screen.outcome for screen in result.other_permits[1:]] == ["undetermined"] * 7
    assert not any("layers.wetlands" in question for question in result.questions)


@pytest.mark.parametrize("key", ["streams", "wetlands"])
def test_a_protective_area_needs_both_of_its_layers(mapped, key):
    pave(mapped, rectangle(20, 20))
    del mapped.layers[key]
    assert screens(mapped.run())["wdnr_protective_area"].question_detail.keys == (f"layers.{key}",)


@pytest.mark.parametrize("shapes", [[], [rectangle(100, 100, 20_000)]], ids=["empty", "elsewhere"])
def test_a_layer_with_nothing_near_the_study_is_never_a_no(mapped, shapes):
    name = mapped.shapes("other", *shapes)
    mapped.layers |= {"streams": name, "wetlands": name, "floodplain": name}
    found = screens(mapped.run())
    for key in ("wdnr_waterway_crossing", "wetland", "floodplain"):
        assert (found[key].outcome, "may not cover" in found[key].statement) == (
            "undetermined",
            True,
        )


@pytest.mark.parametrize(("x", "outcome"), [(190, "undetermined"), (195, "no")])
def test_a_wetland_that_is_only_a_point(mapped, x, outcome):
    """A circle of two acres has a radius of 166.5 ft, and the work ends at x = 25."""
    mapped.shapes("wetlands", FAR, shapely.Point(x, 0))
    assert screens(mapped.run())["wetland"].outcome == outcome


@pytest.mark.parametrize(("zone", "outcome"), [("AE", "yes"), ("X", "no")])
def test_femas_layer_covers_dry_land_too(mapped, zone, outcome):
    mapped.shapes("floodplain", rectangle(900, 900), FLD_ZONE=[zone])
    assert screens(mapped.run())["floodplain"].outcome == outcome


@pytest.mark.parametrize(
    ("pct", "outcome"), [(32, "no"), (33, "undetermined"), (50, "undetermined")]
)
def test_soil_that_is_partly_hydric(mapped, pct, outcome):
    mapped.shapes("soils", rectangle(3000, 3000), hydgrp=["B"], hydclprs=[pct])
    assert screens(mapped.run())["wetland_soils"].outcome == outcome


@pytest.mark.parametrize(
    ("side_ft", "shore_x", "outcome", "sqft"),
    [(900, 110, "yes", 13_000), (900, 200, "undetermined", 0), (1500, 200, "no", 0)],
)
def test_a_lake_is_measured_from_its_shore(mapped, side_ft, shore_x, outcome, sqft):
    """The work is 200 ft long and ends at x = 100. The lakes are 19 and 52 acres."""
    mapped.footprint(rectangle(100, 200, 50))
    mapped.shapes("streams", rectangle(side_ft, side_ft, shore_x + side_ft / 2))
    bank = screens(mapped.run())["wdnr_bank_grading"]
    assert (bank.outcome, bank.value or 0) == (outcome, sqft)


@pytest.mark.parametrize("kind", ["pond", "sewer"])
def test_a_pond_or_a_pipe_beyond_the_limits_may_be_dug(mapped, kind):
    mapped.boundary(rectangle(600, 600))
    mapped.footprint(rectangle(215, 200))
    mapped.shapes("wetlands", rectangle(40, 40, 0, -250))
    assert {screen.outcome for screen in mapped.run().other_permits} == {"no"}
    if kind == "pond":
        outline = mapped.shapes("pond", rectangle(40, 30, 0, -250))
        rows = [[890, 500], [893, 1200]]
        mapped.top["pond"] = [
            {"name": "P", "receives": "Outlet 1", "stage_area": rows, "outline": outline}
        ]
    else:
        mapped.proposal["storm_sewers"] = mapped.shapes("sewer", line((0, 0), (0, -250)))
    found = screens(mapped.run())
    for key in ("wetland", "wdnr_construction_site"):
        assert found[key].question_detail.code == "limits_complete"


@pytest.mark.parametrize("kind", ["pond", "undrawn pond", "sewer"])
def test_the_village_counts_them_too(job, kind):
    """The limits hold 3,000 sq ft. The pond is 1,200 more, or has 5,000 in all."""
    job.boundary(rectangle(600, 600))
    job.footprint(rectangle(60, 50))
    assert finding(job.run(), "140-5A").answer is False
    pond = {"name": "P", "receives": "Outlet 1", "stage_area": [[890, 500], [893, 5000]]}
    if kind == "sewer":
        job.proposal["storm_sewers"] = job.shapes("sewer", line((0, 0), (0, -250)))
    elif kind == "pond":
        job.top["pond"] = [pond | {"outline": job.shapes("pond", rectangle(40, 30, 0, -250))}]
    else:
        job.top["pond"] = [pond]
    assert finding(job.run(), "140-5A").question_detail.code == "limits_complete"
    job.proposal["disturbance_complete"] = True
    assert finding(job.run(), "140-5A").answer is False


def test_a_wetland_in_doubt_is_asked_about(mapped):
    mapped.shapes("wetlands", FAR, rectangle(10, 10), in_doubt=["", "It may have been drained."])
    assert screens(mapped.run())["wetland"].question_detail.code == "shapes_in_doubt"


@pytest.mark.parametrize(
    ("key", "bank_x", "outcome"),
    [
        ("streams", 125, "no"),
        ("streams", 124, "yes"),
        ("cold_water", 350, "no"),
        ("cold_water", 349, "yes"),
    ],
)
def test_ten_thousand_square_feet_on_a_bank(mapped, key, bank_x, outcome):
    """The work is 200 ft long and ends at x = 100, so a strip of 50 ft is just 10,000 sq ft."""
    mapped.footprint(rectangle(100, 200, 50))
    stream(mapped, bank_x, key)
    bank = screens(mapped.run())["wdnr_bank_grading"]
    assert (bank.outcome, bank.value) == (outcome, 10_200 if outcome == "yes" else 10_000)
    assert ("Unconfirmed" in bank.statement) == bool(bank.unconfirmed) == (outcome == "yes")


def test_with_no_trout_layer_any_stream_may_have_the_wider_bank(mapped):
    mapped.footprint(rectangle(100, 200, 50))
    stream(mapped, 250)
    assert screens(mapped.run())["wdnr_bank_grading"].outcome == "no"
    del mapped.layers["cold_water"]
    assert screens(mapped.run())["wdnr_bank_grading"].question_detail.code == "trout_streams"


def test_a_map_of_the_watershed_is_no_stream(mapped):
    mapped.shapes("trout", rectangle(4000, 4000))
    assert screens(mapped.run())["wdnr_waterway_crossing"].outcome == "no"


def test_steep_ground_may_carry_a_bank_and_a_protective_area_farther(mapped):
    mapped.footprint(rectangle(100, 200, 50))
    pave(mapped, rectangle(20, 20, 50))
    stream(mapped, 250)
    mapped.dem(plane(15, toward_deg=90))
    found = screens(mapped.run())
    for key in ("wdnr_bank_grading", "wdnr_protective_area"):
        assert found[key].question_detail.code == "top_of_bank"


@pytest.mark.parametrize(("bank_x", "outcome"), [(24, "yes"), (26, "no")])
def test_work_in_a_stream(mapped, bank_x, outcome):
    stream(mapped, bank_x)
    crossing = screens(mapped.run())["wdnr_waterway_crossing"]
    assert (crossing.outcome, crossing.value) == (outcome, 40 if outcome == "yes" else 0)


def test_a_drive_that_is_not_drawn_may_cross_a_stream(mapped):
    stream(mapped, 60)
    mapped.proposal["longest_drive_ft"] = 120
    assert screens(mapped.run())["wdnr_waterway_crossing"].question_detail.code == "draw_drive"


def test_a_large_channel_that_is_not_mapped_may_be_navigable(mapped):
    """The valley is 4,000 ft wide, and 2,000 ft of it lies above the work: 184 acres."""
    mapped.dem(lambda x, y: 900 + 0.03 * np.abs(x - 8) + 0.002 * y, cell=16, half_ft=2000)
    mapped.shapes("streams", line((2500, 2000), (2500, -2000)))
    assert screens(mapped.run())["wdnr_waterway_crossing"].question_detail.code == "navigable"


@pytest.mark.parametrize(
    ("is_drawn", "bank_x", "outcome"),
    [
        (True, 519, "yes"),
        (True, 521, "no"),
        (False, 399, "yes"),
        (False, 521, "undetermined"),
        (False, 601, "no"),
    ],
)
def test_a_pond_within_500_ft(mapped, is_drawn, bank_x, outcome):
    """The pond ends at x = 20. With no outline it is somewhere from x = -100 to 100."""
    outline = mapped.shapes("pond", rectangle(40, 30)) if is_drawn else None
    mapped.top["pond"] = [
        {
            "name": "Pond",
            "receives": "Outlet 1",
            "stage_area": [[890, 500], [893, 1200]],
            "outline": outline,
        }
    ]
    stream(mapped, bank_x)
    pond = screens(mapped.run())["wdnr_pond"]
    assert pond.outcome == outcome
    assert "Unconfirmed (recalled, not checked): a pond within 500 ft" in pond.statement


@pytest.mark.parametrize(
    ("gap_ft", "wetland", "others"),
    [
        (-1, "yes", "yes"),
        (24, "undetermined", "undetermined"),
        (26, "undetermined", "no"),
        (74, "undetermined", "no"),
        (76, "no", "no"),
    ],
)
def test_in_and_beside_wet_ground(mapped, gap_ft, wetland, others):
    wet = rectangle(200, 400, 125 + gap_ft)
    mapped.shapes("wetlands", wet)
    mapped.shapes("floodplain", wet)
    dry = rectangle(3000, 3000) - wet
    mapped.shapes("soils", wet, dry, hydgrp=["D", "B"], hydclprs=[51, 32])
    found = screens(mapped.run())
    three = [found[key] for key in ("wetland", "wetland_soils", "floodplain")]
    assert [screen.outcome for screen in three] == [wetland, others, others]
    assert [screen.value or 0 for screen in three] == [40 if gap_ft < 0 else 0] * 3


@pytest.mark.parametrize("key", ["streams", "wetlands"])
@pytest.mark.parametrize(
    ("gap_ft", "outcome"), [(49, "yes"), (51, "undetermined"), (74, "undetermined"), (76, "no")]
)
def test_paving_in_a_protective_area(mapped, key, gap_ft, outcome):
    pave(mapped, rectangle(20, 20))
    if key == "streams":
        stream(mapped, 10 + gap_ft)
    else:
        mapped.shapes("wetlands", rectangle(100, 400, 60 + gap_ft))
    found = screens(mapped.run())["wdnr_protective_area"]
    assert (found.outcome, found.value or 0) == (outcome, 20 if outcome == "yes" else 0)
    assert ("an acre or more" in found.statement) == (outcome != "no")


@pytest.mark.parametrize(
    ("stated_sqft", "outcome"), [(0, "no"), (900, "undetermined"), (1100, "yes")]
)
def test_paving_that_is_not_drawn_may_be_anywhere_in_the_limits(mapped, stated_sqft, outcome):
    """Half of the 2,000 sq ft of limits is within 50 ft of the stream."""
    stream(mapped, 50)
    mapped.proposal["new_impervious_sqft"] = stated_sqft
    found = screens(mapped.run())["wdnr_protective_area"]
    assert (found.outcome, found.value or 0) == (outcome, max(stated_sqft - 1000, 0))


def test_the_protective_area_is_a_layer_of_the_map(mapped):
    mapped.shapes("wetlands", rectangle(100, 100, 200))
    result = mapped.run()
    sure, possible = (
        result.to_geodataframe(name).area.sum()
        for name in ("protective_area", "possible_protective_area")
    )
    within = {ft: 100**2 + 4 * 100 * ft + math.pi * ft**2 for ft in (50, 75)}
    assert (sure, sure + possible) == pytest.approx((within[50], within[75]), rel=1e-3)


@pytest.mark.parametrize(("exemption", "outcome"), [("farm_building", "yes"), ("crops", "no")])
def test_a_barn_that_the_village_exempts_needs_the_states_notice(job, exemption, outcome):
    job.boundary(rectangle(400, 400))
    job.footprint(rectangle(240, 200))
    job.site |= {"existing_use": "agricultural", "existing_impervious_sqft": 0}
    job.proposal |= {"land_use": "agricultural", "exemption": exemption, "exempt_work_only": True}
    if exemption == "farm_building":
        pave(job, rectangle(100, 80))
    result = job.run()
    assert result.permits.erosion_control == "exempt"
    assert screens(result)["wdnr_construction_site"].outcome == outcome
