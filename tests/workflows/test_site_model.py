"""The runoff model is the drawing. The site is 400 ft square, on ground that falls to the south."""

import math

import numpy as np
import pytest
import shapely

from siteanalysis import InputError, Site
from tests.builders import finding, line, plane, rectangle, run_model, valley

ACRE = 43_560
RATE, SEDIMENT = "140-11B(3)", "140-11B(1)(a)"
TYPED_POND = {
    "name": "Pond",
    "receives": ["Outlet 1"],
    "stage_area": [[892, 15_000], [897, 22_000], [903, 32_000]],
    "outlet": [{"kind": "orifice", "invert_ft": 897, "diameter_in": 3}],
}


def tables(pond=None, **more):
    return [(pond or TYPED_POND) | more]


@pytest.fixture
def job(job):
    job.dem(lambda x, y: 900 + 0.02 * np.minimum(y, 400 - y))
    job.boundary(rectangle(400, 400))
    job.footprint(rectangle(400, 400))
    job.site.update(existing_use="undeveloped", existing_cover="row_crops")
    job.proposal.update(land_use="commercial", new_impervious_sqft=None, cut_fill_cuyd=5000)
    pave(job, rectangle(300, 150, y=100))
    return job


def pave(job, *shapes):
    job.proposal["impervious"] = job.shapes("paving", *shapes)


def dig(job, half_width_ft=195, **more):
    """Dig a pond across the site from y = -70 to 10, with its top at 898.6 and its pool at 896."""

    def finished(x, y):
        inward_ft = np.minimum(half_width_ft - np.abs(x), 40 - np.abs(y + 30))
        basin = np.maximum(898.6 - (inward_ft - 5).clip(0) / 3, 891)
        return np.where(inward_ft > 0, basin, plane(2)(x, y))

    job.proposal["grading"] = job.dem(finished, "new.tif", cell=2, half_ft=200)
    outline = job.shapes("pond", rectangle(2 * half_width_ft - 10, 70, y=-30))
    outlet = [{"kind": "orifice", "invert_ft": 896, "diameter_in": 3}]
    job.top["pond"] = [{"name": "Pond", "outline": outline, "outlet": outlet} | more]


def post(result, **values):
    areas = [area for area in result.runoff.subareas if area.condition == "post"]
    return [a for a in areas if all(getattr(a, key) == value for key, value in values.items())]


def sqft(areas):
    return sum(area.acres for area in areas) * ACRE


def test_paving_below_a_pond_leaves_undetained(job, tmp_path):
    dig(job)
    pave(job, rectangle(400, 130, y=-135))
    result = job.run()
    [above], [below] = post(result, to="Pond", kind="own"), post(result, to="Outlet 1", kind="own")
    assert sqft([above]) == pytest.approx(390 * 270, rel=0.02)
    assert below.connected_acres * ACRE == pytest.approx(400 * 130, rel=0.001)
    assert (below.cn > 96, below.connected_tc_min) == (True, 6)
    lot = {"acres": 400 * 130 / ACRE, "cn": 98}
    alone = {"name": "Lot", "condition": "post", "tc_min": 6, "cover": [lot]}
    by_hand = run_model(tmp_path, {"subarea": [alone]}).runoff.outlets[0].storms
    for storm, lot_storm in zip(result.runoff.outlets[0].storms, by_hand, strict=True):
        assert lot_storm.post_cfs < storm.post_detained_cfs < lot_storm.post_cfs + 0.7
    assert finding(result, RATE).outcome == "no"


def test_a_pond_across_the_site_passes_and_its_pool_is_water(job):
    dig(job)
    result = job.run()
    [pond], [area] = result.runoff.ponds, post(result, to="Pond", kind="own")
    inset_ft = 2 * 3 * 2.6
    assert (pond.top_ft, pond.kind) == (pytest.approx(898.6, abs=0.02), "wet")
    assert pond.pool_sqft == pytest.approx((380 - inset_ft) * (70 - inset_ft), rel=0.02)
    assert sum(c.acres for c in area.covers if c.cn == 100) * ACRE == pytest.approx(
        pond.pool_sqft, abs=5
    )
    assert finding(result, RATE).outcome == "yes"


@pytest.mark.parametrize("seed", range(6))
def test_every_acre_and_all_of_its_runoff_arrives_once(job, seed):
    rng = np.random.default_rng(seed)
    waves = rng.normal(0, 1 / 70, (5, 2))
    job.dem(lambda x, y: plane(1)(x, y) + sum(np.sin(a * x + b * y + 99 * a) for a, b in waves))
    sewers = [line(*rng.uniform(-190, 190, (3, 2))) for _ in range(3)]
    job.proposal["storm_sewers"] = job.shapes("sewers", *sewers, diameter_in=[8, 12, 18])
    job.proposal["land_use"] = "one_two_family"
    lots = [rectangle(*rng.uniform(30, 90, 2), *rng.uniform(-140, 140, 2)) for _ in range(4)]
    volumes_acft = []
    for count in (2, 4):
        pave(job, *lots[:count])
        result = Site(job.write()).evaluate()
        volumes_acft.append(
            [sum(o.storms[n].post_acft for o in result.runoff.outlets) for n in range(3)]
        )
    for condition in ("pre", "post"):
        own = [a for a in result.runoff.subareas if a.condition == condition and a.kind == "own"]
        shapes = result.to_geodataframe("drainage_areas").query("condition == @condition")
        assert sqft(own) == pytest.approx(400**2, abs=1)
        assert shapes.union_all().area == pytest.approx(shapes.area.sum(), abs=1)
        assert dict(zip(shapes.name, shapes.area, strict=True)) == {
            area.name: pytest.approx(area.acres * ACRE, abs=1) for area in own
        }
    assert (np.diff(volumes_acft, axis=0) > 0).all()
    run_on = [
        [a for a in result.runoff.subareas if (a.condition, a.kind) == (c, "run_on")]
        for c in ("pre", "post")
    ]
    assert {(a.name, a.acres, a.cn, a.tc_min) for a in run_on[0]} <= {
        (a.name, a.acres, a.cn, a.tc_min) for a in run_on[1]
    }


def test_paving_is_connected_unless_enough_lawn_lies_below_it(job):
    pave(job, rectangle(100, 50, -100, 100), rectangle(100, 50, 100, -175))
    result = job.run()
    [area] = post(result, kind="own")
    assert area.connected_acres * ACRE == pytest.approx(5000, rel=0.01)
    assert finding(result, "140-11B(5)").value == 50
    job.top["practices"] = {"impervious_to_pervious_pct": 100}
    typed = finding(job.run(), "140-11B(5)")
    assert (typed.outcome, "50% as measured" in typed.statement) == ("undetermined", True)


def test_a_typed_bypass_is_used_and_a_pass_on_it_is_the_reviewers(job):
    dig(job, receives=["Outlet 1"], bypass_pct=0)
    pave(job, rectangle(400, 130, y=-135))
    job.top["pond"][0]["outlet"] += [{"kind": "weir", "invert_ft": 897, "length_ft": 1}]
    result = job.run()
    [figure] = [each for each in result.runoff.typed_figures if "bypass" in each.what]
    assert (figure.typed, figure.measured) == (0, pytest.approx(34, abs=1.5))
    assert sqft(post(result, to="Outlet 1", kind="own")) == 0
    rate = finding(result, RATE)
    assert (rate.outcome, rate.question_detail.code) == ("undetermined", "for_the_reviewer")


def test_a_pass_on_a_drawn_flow_path_is_the_reviewers(job):
    job.proposal["compaction"] = "restored"
    job.site["existing_cover"] = "pasture"
    pave(job, rectangle(120, 100))
    assert finding(job.run(), RATE).outcome == "no"
    job.proposal["flow_paths"] = job.shapes("path", line((-195, 195), (195, 194.5), (195, -200)))
    result = job.run()
    [figure] = result.runoff.typed_figures
    assert figure.typed > 2 * figure.measured
    assert finding(result, RATE).outcome == "undetermined"


def shifted(by_ft):
    rows = [[stage_ft + by_ft, area] for stage_ft, area in TYPED_POND["stage_area"]]
    return {"stage_area": rows, "outlet": [TYPED_POND["outlet"][0] | {"invert_ft": 897 + by_ft}]}


@pytest.mark.parametrize(
    ("change", "outcome", "code"),
    [
        ({}, "yes", None),
        (shifted(-797), "undetermined", "pond_datum"),
        (shifted(-6), "undetermined", "pond_datum"),
        (shifted(-6) | {"tailwater_elev_ft": 889}, "yes", None),
        (shifted(100), "undetermined", "pond_datum"),
        ({"stage_area": [[892, 90_000], [903, 130_000]]}, "no", None),
        (
            {"stage_area": [[896, 3000], [903, 3000]], "infiltration_in_per_h": 100},
            "undetermined",
            "for_the_reviewer",
        ),
    ],
    ids=["possible", "assumed datum", "sunk", "to a sewer", "in the air", "too large", "sieve"],
)
def test_a_pond_has_to_be_possible(job, change, outcome, code):
    job.top["pond"] = tables(**change)
    result = job.run()
    rate = finding(result, RATE)
    assert (rate.outcome, rate.question_detail and rate.question_detail.code) == (outcome, code)
    assert result.runoff.ponds[0].storms[2].outflow_cfs < 1


def test_a_pond_off_the_site_waits(job):
    dig(job)
    job.boundary(rectangle(300, 400))
    job.footprint(rectangle(300, 400))
    job.proposal["disturbance_complete"] = True
    assert finding(job.run(), RATE).question_detail.code == "pond_off_site"


@pytest.mark.parametrize(
    ("start_y", "levels", "code"),
    [
        (120, {}, None),
        (-190, {}, "pond_backflow"),
        (-190, {"invert_ft": 894, "rim_ft": 896.2}, "pond_backflow"),
        (-190, {"invert_ft": 894, "rim_ft": 899}, None),
    ],
)
def test_a_pond_waits_if_it_would_drain_back_through_a_pipe(job, start_y, levels, code):
    """The pond fills to about 898 ft. The ground is at 902.4 ft above it, and 896.2 below."""
    dig(job)
    sizes = {"diameter_in": 12, "length_ft": abs(start_y + 30), "slope_pct": 1, "manning_n": 0.013}
    drawn = job.shapes("inflow", line((0, start_y), (0, -30)))
    job.proposal["inlets"] = job.shapes("inlets", shapely.Point(0, start_y))
    job.top["reach"] = [
        {"name": "In", "kind": "pipe", "to": "Pond", "line": drawn} | sizes | levels
    ]
    rate = finding(job.run(), RATE)
    assert (rate.outcome == "yes", rate.question_detail and rate.question_detail.code) == (
        code is None,
        code,
    )


def test_the_top_of_bank_is_not_its_spillway(job):
    def finished(x, y):
        inward_ft = 50 - np.maximum(np.abs(x), np.abs(y))
        bank = np.minimum(903 - (inward_ft - 8).clip(0) / 3, 903 + inward_ft.clip(None, 0) / 3)
        notched = np.where((np.abs(x) < 5) & (y < 0), np.minimum(bank, 901.5), bank)
        return np.where(
            inward_ft > 0, np.maximum(notched, 897), np.maximum(notched, plane(2)(x, y))
        )

    job.proposal["grading"] = job.dem(finished, "new.tif", cell=1, half_ft=100)
    spillway = {"kind": "spillway", "invert_ft": 901.5, "length_ft": 10, "breadth_ft": 8}
    outline = job.shapes("pond", rectangle(84, 84))
    job.top["pond"] = [{"name": "Pond", "outline": outline, "outlet": [spillway]}]
    [pond] = job.run().runoff.ponds
    assert (pond.top_ft, pond.spillway_ft) == (pytest.approx(903, abs=0.02), 901.5)


def test_a_new_point_of_discharge_is_allowed_only_what_left_there(job):
    job.dem(valley(4, 1.5))
    job.proposal["storm_sewers"] = job.shapes("sewer", line((-40, 100), (0, 100), (130, -330)))
    first, new = job.run().runoff.outlets
    assert new.storms[2].pre_cfs < 0.05 * first.storms[2].pre_cfs
    assert new.storms[2].own_post_cfs > 3


def test_detaining_run_on_offsets_nothing(job):
    job.dem(plane(2), half_ft=900)
    dig(job)
    job.top["pond"][0]["outlet"] += [{"kind": "weir", "invert_ft": 897, "length_ft": 1.5}]
    pave(job, rectangle(400, 130, y=-135))
    result = job.run()
    storm = result.runoff.outlets[0].storms[0]
    assert storm.post_detained_cfs > storm.own_post_cfs > storm.own_pre_cfs
    assert all(s.post_detained_cfs < s.pre_cfs for s in result.runoff.outlets[0].storms[1:])
    assert finding(result, RATE).outcome == "no"


def test_a_creek_that_is_led_around_a_pond_is_a_doubt(job):
    job.dem(valley(), half_ft=900)
    job.top["pond"] = tables()
    assert finding(job.run(), RATE).question_detail.keys == ("pond.run_on_acres",)
    job.top["pond"] = tables(run_on_acres=0)
    assert finding(job.run(), RATE).outcome == "yes"


def collect(job, **columns):
    """Lead the paving east, into a pond that its overflow would miss."""
    dig(job, 60)
    pave(job, rectangle(130, 170, -135, 110), rectangle(130, 170, 135, 110))
    sewers = [line((200 * side, 22), (20 * side, 22), (10 * side, -20)) for side in (-1, 1)]
    job.top["pond"][0]["outlet"] += [{"kind": "weir", "invert_ft": 896.3, "length_ft": 0.8}]
    job.proposal["storm_sewers"] = job.shapes("sewers", *sewers, **columns)


def test_what_a_pipe_cannot_carry_goes_overland(job):
    collect(job, diameter_in=[6, 24])
    small, large = sorted(job.run().runoff.reaches, key=lambda reach: reach.capacity_cfs)
    # Manning's equation, at the steepest grade that is taken for a pipe with no inverts.
    assert small.capacity_cfs == pytest.approx(0.463 / 0.013 * 0.5 ** (8 / 3) * 0.02**0.5, abs=0.01)
    storm = small.storms[2]
    assert storm.overtopping_cfs == pytest.approx(
        storm.discharge_cfs - small.capacity_cfs, abs=0.02
    )
    assert (small.to, small.overflow_to, large.storms[2].overtopping_cfs) == ("Pond", "Outlet 1", 0)


def test_only_drawn_inlets_take_water(job):
    collect(job)
    everywhere = sqft([area for area in post(job.run()) if area.passes[1:]])
    job.proposal["inlets"] = job.shapes("inlets", shapely.Point(-100, 22))
    result = job.run()
    assert everywhere == pytest.approx(380 * 178, rel=0.03)
    assert sqft([area for area in post(result) if area.passes[1:]]) < 0.1 * everywhere


def test_a_culvert_off_the_site_gets_its_whole_watershed(job):
    def dammed(x, y):
        return np.maximum(valley()(x, y), 899 - np.abs(y + 260).clip(8) / 3 + 8 / 3)

    job.dem(dammed, half_ft=500)
    job.top["reach"] = [
        {"name": "Road", "kind": "culvert", "diameter_in": 24, "length_ft": 60, "slope_pct": 2}
        | {"manning_n": 0.013, "line": job.shapes("culvert", line((0, -230), (0, -290)))}
    ]
    result = job.run()
    storm = result.runoff.reaches[0].storms[2]
    assert sqft([a for a in post(result) if "Road" in a.passes]) > 0.6 * 1000 * 730
    assert 899 < storm.headwater_elev_ft < 900
    # Inlet control: HW / D = 0.0398 x^2 + 0.67 - 0.5 S, with x = Q / (A sqrt(D)).
    depths = (storm.headwater_elev_ft - 895.2) / 2
    barrel_cfs = math.pi * 2**0.5 * ((depths - 0.66) / 0.0398) ** 0.5
    assert storm.discharge_cfs - storm.overtopping_cfs == pytest.approx(barrel_cfs, rel=0.05)
    assert result.runoff.outlets[0].storms[2].pre_acft == pytest.approx(
        2.63 / 12 * 400**2 / ACRE, rel=0.01
    )


@pytest.mark.parametrize("by", ["column", "receives"])
def test_several_drawn_areas_to_one_outlet(job, by):
    halves = rectangle(400, 200, y=100), rectangle(400, 200, y=-100)
    ways = {"to": ["Pond", "Outlet 1"]} if by == "column" else {}
    job.proposal["drainage_areas"] = job.shapes("areas", *halves, name=["North", "South"], **ways)
    job.top["pond"] = tables(receives=["North"] if by == "receives" else [])
    result = job.run()
    assert [(a.name, a.to, a.outlet, round(sqft([a]))) for a in post(result, kind="own")] == [
        ("North", "Pond", "Outlet 1", 80_000),
        ("South", "Outlet 1", "Outlet 1", 80_000),
    ]
    assert finding(result, RATE).outcome == "yes"


def test_an_area_that_goes_nowhere_is_refused(job):
    job.proposal["drainage_areas"] = job.shapes("areas", rectangle(400, 400), to=["Pnod"])
    job.top["pond"] = tables()
    with pytest.raises(InputError, match=r"goes to 'Pnod'.*Did you mean 'Pond'"):
        job.run()


def test_removed_paving_offsets_no_new_paving(job):
    job.footprint(rectangle(100, 100, y=100))
    pave(job, rectangle(100, 100, y=100))
    job.proposal["removed_impervious"] = job.shapes("gone", rectangle(900, 200, y=-100))
    with pytest.raises(InputError, match="needs a map of what is paved now"):
        job.run()
    old = job.shapes("old", rectangle(200, 150, y=-100))
    job.site.update(existing_use="commercial", existing_impervious=old)
    result = job.run()
    assert result.measurements.new_impervious_sqft == 10_000
    assert result.measurements.disturbed_area_sqft == 40_000
    assert sum(area.impervious_acres for area in post(result)) * ACRE == pytest.approx(
        10_000, abs=1
    )
