"""A site's curve numbers and times of concentration, against TR-55's worksheets by hand."""

from dataclasses import replace

import pytest

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.measure.site.impervious import ASK_LOTS
from siteanalysis.rules.black_earth.drainage_areas import bare_drainage_areas, drainage_areas
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.study import Layers
from tests.rules.cases import between, doubt
from tests.rules.sites import ACRE, CORN, LAWN, WOODS, hill, patch, path, shop, site, stretch
from tests.stormwater.networks import PATH, drawn, pipe, pond, said


def worked(areas, number=0):
    return areas.subcatchments(areas.variants[number], {})


def cns(areas, number=0):
    return [area.cn for area in worked(areas, number)]


def sheet_min(n, length_ft=100):
    return 60 * 0.007 * (n * length_ft) ** 0.8 / (2.9**0.5 * 0.02**0.4)


def shallow_min(length_ft, k=16.1345):
    return length_ft / (k * 0.02**0.5) / 60


def test_corn_is_capped_and_disturbed_ground_drops_a_group():
    pre, post = worked(site())
    assert (pre.condition, pre.parts, pre.to, pre.developed_parts) == ("pre", ((4, 68),), "Out", ())
    assert (post.parts, sorted(post.developed_parts)) == (((4, 77),), [(1, 74), (1, 98)])
    assert (pre.impervious_acres, post.impervious_acres, post.kept_paved_acres) == (0, 1, 0)
    lines = [(c.cover, c.soil_group, c.cn, c.acres) for c in post.covers]
    assert lines == [("impervious_paved_roof", "B", 98, 1), (LAWN, "C", 74, 1), (CORN, "B", 68, 2)]


@pytest.mark.parametrize(
    ("patches", "facts", "expected"),
    [
        (shop(), {"compaction": "heavy"}, [68, 77]),
        (shop(), {"compaction": "restored"}, [68, (136 + 61 + 98) / 4]),
        (shop(group="A"), {}, [51, (102 + 61 + 98) / 4]),
        (shop(group="D"), {}, [84, (168 + 80 + 98) / 4]),
        (shop(group="B/D"), {"drained": True}, [68, 77]),
        (shop(group="B/D"), {"drained": False}, [84, 86.5]),
        (shop(cover="woods/poor"), {}, [55, (110 + 74 + 98) / 4]),
        ([patch(4, group="water")], {}, [100, 100]),
        ([patch(2, "paved_now", "water"), patch(2, "disturbed", "water")], {}, [100, 99]),
        ([patch(4, group="C", cover=LAWN)], {"existing_use": "agricultural"}, [74, 74]),
        ([patch(4, group="B", cover="farmstead")], {"existing_use": "agricultural"}, [68, 68]),
        ([patch(4, cover="water")], {"existing_use": "agricultural"}, [100, 100]),
        # A lot of a quarter acre is 38% paved, and that stays.
        ([patch(4, "disturbed", cover="residential_1_4_acre")], {}, [75, 0.38 * 98 + 0.62 * 74]),
        ([patch(3), patch(1, "paving_removed")], {}, [75.5, 69.5]),
        ([patch(3), patch(1, "repaved")], {}, [75.5, 75.5]),
        # Paving that is only stated takes disturbed ground first.
        (shop(), {"paving": 1.5 * ACRE}, [68, 80]),
        (shop(), {"paving": 3 * ACRE}, [68, 90.5]),
        (shop(), {"paving": 0.5 * ACRE}, [71.75, 77]),
        ([patch(4)], {"existing_impervious_sqft": ACRE}, [75.5, 75.5]),
        ([patch(4, "disturbed")], {"existing_impervious_sqft": ACRE}, [75.5, 80]),
        ([patch(4)], {"existing_impervious_sqft": ACRE, "property_sqft": 8 * ACRE}, [71.75] * 2),
        ([patch(4)], {"existing_impervious_sqft": ACRE, "property_sqft": 4.3 * ACRE}, [75.5] * 2),
        ([patch(4, cover="commercial")], {"existing_impervious_sqft": ACRE}, [70.25] * 2),
    ],
)
def test_curve_numbers(patches, facts, expected):
    assert cns(site(patches, **facts)) == pytest.approx(expected)


@pytest.mark.parametrize(("sqft", "is_past"), [(20_000, False), (20_001, True)])
def test_past_20000_sq_ft_the_land_is_as_it_was_at_adoption(sqft, is_past):
    acres = sqft / ACRE
    patches = [patch(4 - acres, then=WOODS), patch(acres, "paved_before", then=WOODS)]
    areas = site(patches, impervious_added_since_adoption_sqft=sqft)
    pre, post = worked(areas)
    assert post.cn == pytest.approx(68 + 30 * acres / 4)
    assert pre.cn == pytest.approx(55 if is_past else post.cn)
    assert post.kept_paved_acres == pytest.approx(acres)
    told = said(*areas.assumptions(areas.variants[0]))
    assert ("20,001 sq ft" in told.get("predevelopment_at_adoption", "")) == is_past
    question = areas.doubt(sqft)
    assert said(*filter(None, [question])).keys() == ({"cover_at_adoption"} if is_past else set())


def test_each_unstated_fact_is_read_both_ways():
    patches = [patch(1, group="B/D"), patch(2, group=UNKNOWN), patch(1, "paved_before")]
    areas = site(patches, impervious_added_since_adoption_sqft=None, paved_now=2 * ACRE)
    readings = [(v.added_sqft, v.drained, v.unknown_soil_as) for v in areas.variants]
    assert readings == [(a, d, s) for a in (0, ACRE) for d in (True, False) for s in "AD"]
    assert [cns(areas, n)[0] for n in (0, 3, 4)] == [(68 + 102 + 98) / 4, 87.5, (68 + 102 + 68) / 4]
    told = said(*areas.assumptions(areas.variants[1]))
    assert "those with D" in told["soil_run_as_a_and_d"]
    assert {"dual_soil_groups", "existing_paving_stays"} <= told.keys()
    assert len(site().variants) == 1


def test_tc_follows_the_covers_on_its_path():
    channel = stretch("channel", 600, 0.01, hydraulic_radius_ft=0.5, manning_n=0.04)
    longest = path(stretch("sheet", 100), stretch("shallow", 400), channel)
    along = [patch(3, cover=WOODS), patch(1, "paved_now", cover=WOODS)]
    pre, post = worked(site(along=along, post={"Out": {"flow_path": longest}}))
    assert pre.tc_min == pytest.approx(sheet_min(0.4) + shallow_min(400), abs=0.06)
    assert post.tc_min <= pre.tc_min
    regraded = site(
        along=along, post={"Out": {"flow_path": longest}}, drainage={"is_unchanged": False}
    )
    channel_min = 600 / (1.49 / 0.04 * 0.5 ** (2 / 3) * 0.1) / 60
    by_hand_min = [sheet_min(0.30275), shallow_min(400), channel_min]
    assert [t.minutes for t in worked(regraded)[1].travel] == pytest.approx(by_hand_min, abs=0.02)


def test_only_a_design_can_slow_the_water():
    along = [patch(1, "disturbed")]
    pre, post = worked(site(along=along))
    assert (post.tc_min, post.travel) == (pre.tc_min, pre.travel)
    _, post = worked(site(along=along, drainage={"is_unchanged": False}))
    assert post.tc_min == pytest.approx(sheet_min(0.24) + shallow_min(400), abs=0.06)


@pytest.mark.parametrize(
    ("acres", "is_drawn", "is_paved"), [(2.1, False, True), (2, False, False), (3, True, False)]
)
def test_a_mostly_paved_area_drains_as_paving(acres, is_drawn, is_paved):
    patches = [patch(4 - acres), patch(acres, "paved_now")]
    _, post = worked(site(patches, post={"Out": {"flow_path": path(is_drawn=is_drawn)}}))
    by_hand_min = [sheet_min(0.06), shallow_min(400)]
    if is_paved:
        by_hand_min = [sheet_min(0.011), shallow_min(400, 20.3282)]
    assert [each.minutes for each in post.travel] == pytest.approx(by_hand_min, abs=0.02)


def test_connected_paving_runs_off_alone():
    lot = {"paved_sqft": 0.8 * ACRE, "connected_share": 0.5, "onto_pervious_share": 0.25}
    lot["connected_path"] = path(stretch("shallow", 1500))
    _, post = worked(site(post={"Out": lot}))
    assert post.parts[0] == pytest.approx((3.6, (136 + 74 + 0.6 * 98) / 3.6))
    acres = post.connected_acres, post.placed_paving_acres, post.onto_pervious_acres
    assert acres == pytest.approx((0.4, 0.8, 0.2))
    assert post.connected_tc_min == pytest.approx(shallow_min(1500), abs=0.06)
    assert len(post.connected_travel) == 1


def test_connected_pavings_sheet_flow_is_on_paving():
    lot = {"paved_sqft": 0.8 * ACRE, "connected_share": 0.5}
    lot["connected_path"] = path(stretch("sheet", 100), stretch("shallow", 1500))
    _, post = worked(site(post={"Out": lot}))
    assert post.connected_tc_min == pytest.approx(sheet_min(0.011) + shallow_min(1500), abs=0.06)


def test_run_on_is_the_same_before_and_after():
    pre, post = worked(site(run_on=[hill(3, to="West")], existing_use="agricultural"))[2:]
    assert (post.name, post.parts, post.kind, post.to) == ("Hill", ((3, 55),), "run_on", "West")
    assert post.tc_min == pytest.approx(sheet_min(0.4) + shallow_min(400), abs=0.06)
    assert (post.joins, post.covers[0].cover, len(post.travel)) == ("West", WOODS, 2)
    assert pre == replace(post, condition="pre", to="Out", joins="")
    assert [a.condition for a in worked(site(run_on=[hill(before=None)]))[2:]] == ["post"]


@pytest.mark.parametrize(
    ("acres", "cn"), [(0.5, (136 + 37 + 50 + 98) / 4), (1.5, (102 + 150 + 98) / 4)]
)
def test_a_pool_is_water_and_takes_disturbed_ground_first(acres, cn):
    check = RunoffCheck(site(), [pond(receives=["Out"], sqft=acres * ACRE)], PATH)
    pre, post = check.wired[0].network.subcatchments
    assert (pre.cn, post.cn, post.parts[1]) == (68, pytest.approx(cn), (acres, 100))


def test_a_pool_that_outgrows_its_own_ground_takes_what_drains_to_it():
    patches = [patch(0.2, area="Pond"), patch(1.8, area="Pipe"), patch(2)]
    structures = drawn(pond(sqft=ACRE)), drawn(pipe(to=None), "Pond")
    areas = site(patches, structures=structures)
    joined = RunoffCheck(areas, [s.node for s in structures], PATH).wired[0].network
    assert [a.cn for a in joined.subcatchments_in("post")] == pytest.approx([84, 84, 68])


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({}, None),
        ({"drainage": {"covered_fraction": 0.95}}, None),
        ({"drainage": {"covered_fraction": 0.94}}, "dem"),
        ({"layers": Layers()}, "soil_survey"),
        ({"patches": [patch(3.97), patch(0.03, cover=UNKNOWN)]}, None),
        ({"patches": [patch(3.95), patch(0.05, cover=UNKNOWN)]}, "existing_cover"),
        ({"patches": [patch(3), patch(1, then=UNKNOWN)]}, "existing_cover"),
        ({"patches": [patch(2, t, cover=UNKNOWN) for t in ("repaved", "paved_before")]}, None),
    ],
)
def test_what_the_runoff_cannot_do_without(changes, code):
    question = site(**changes).missing()
    assert (question is None) == (code is None)
    assert question is None or (question.keys and code in said(question).popitem()[0])


def test_work_in_doubt_may_all_lie_in_any_catchment():
    assert site().open_amount() is None
    paving, disturbed = between(ACRE, 1.5 * ACRE, "paving"), between(2 * ACRE, 3 * ACRE, "limits")
    areas = site(paving=paving, disturbed=disturbed)
    assert areas.open_amount().code == "paving"
    assert cns(areas.at_most()) == pytest.approx([68, (68 + 1.5 * 74 + 1.5 * 98) / 4])
    assert "43,560 sq ft" in said(*areas.assumptions(areas.variants[0]))["paving_may_be_more"]
    assert site(disturbed=disturbed).open_amount().code == "limits"
    assert site(disturbed=between(2 * ACRE, 2.01 * ACRE)).open_amount() is None
    assert site(paving=between(ACRE)).at_most() is None
    unread = site(unread=[doubt("lost")])
    assert (unread.open_amount().code, unread.at_most()) == ("lost", None)


def test_what_could_still_make_a_peak_rise():
    assert site(off_site_sqft=0.02 * ACRE).doubt(0) is None
    assert said(site(off_site_sqft=0.021 * ACRE).doubt(0)).keys() == {"site_limits"}
    unknown = {"impervious_added_since_adoption_sqft": None, "paved_now": between(0, 5000)}
    assert site([patch(4)], paving=15_000, **unknown).doubt(0) is None
    assert "adoption" in site([patch(4)], paving=15_001, **unknown).doubt(0).text


@pytest.mark.parametrize(
    ("changes", "codes"),
    [
        ({}, set()),
        ({"compaction": None}, {"ground_compacted"}),
        ({"paved_now": between(0)}, {"no_paving_now"}),
        ({"paving": ACRE + 2}, {"undrawn_paving_spread"}),
        ({"paving": 5 * ACRE}, {"undrawn_paving_spread", "paving_exceeds_site"}),
        ({"paving": 5 * ACRE, "off_site_sqft": ACRE}, {"undrawn_paving_spread"}),
        ({"run_on": [hill()]}, {"run_on_like_the_site"}),
        ({"drainage": {"is_unchanged": True}}, {"no_proposed_surface"}),
    ],
)
def test_what_is_assumed_is_said(changes, codes):
    areas = site(**{"compaction": "heavy", "drainage": {"is_unchanged": False}} | changes)
    assert said(*areas.assumptions(areas.variants[0])).keys() == codes


def test_an_outlets_ground_is_the_sum_of_its_subcatchments():
    patches = [
        patch(1.5),
        patch(1, "paved_now", area="Pipe"),
        patch(1.25, area="West"),
        patch(0.25, area="Pipe"),
    ]
    sewer, run_on = drawn(pipe(to=None)), hill(2.5, "West", is_complete=False)
    areas = site(patches, structures=[sewer], run_on=[run_on])
    records = drainage_areas(
        areas.drainage, RunoffCheck(areas, [sewer.node], PATH).wired[0].network
    )
    for each in (records, bare_drainage_areas(areas.drainage)):
        rows = [
            (r.name, r.condition, r.onsite_acres, r.offsite_acres, r.offsite_complete) for r in each
        ]
        assert rows == [
            ("Out", "pre", 4, 2.5, False),
            ("Out", "post", 2.75, 0, True),
            ("West", "post", 1.25, 2.5, False),
        ]
    after = records[1]
    assert after.cn == pytest.approx((1.75 * 68 + 98) / 2.75, abs=1e-6)
    assert after.tc_min == pytest.approx(sheet_min(0.06) + shallow_min(400), abs=0.06)
    assert [(c.cn, c.soil_group, c.acres) for c in after.covers] == [(98, "B", 1), (68, "B", 1.75)]
    assert [each.kind for each in after.travel] == ["sheet", "shallow"]


@pytest.mark.parametrize(
    ("patches", "facts", "expected"),
    [
        ([patch(4, group="B", cover="pasture/poor")], {}, [61, 61]),
        ([patch(4, cover="street_dirt_incl_row")], {}, [82, 82]),
        ([patch(4, cover="street_dirt_incl_row")], {"existing_use": "agricultural"}, [68, 68]),
        ([patch(4, cover="commercial")], {"existing_use": "agricultural"}, [92, 92]),
        ([patch(4, cover=UNKNOWN)], {}, [61, 61]),
        ([patch(4, "paving_removed", cover="commercial")], {}, [98, 74]),
        ([patch(4, cover="impervious_paved_roof")], {"existing_impervious_sqft": 1}, [98, 98]),
    ],
)
def test_farmland_is_capped_and_paving_that_is_removed_is_gone(patches, facts, expected):
    assert cns(site(patches, **facts)) == pytest.approx(expected)


def test_work_in_doubt_is_put_in_each_catchment():
    patches = [patch(1, "disturbed"), patch(1), patch(2, "disturbed", area="West")]
    paved = site(patches, paving=between(0, ACRE)).at_most()
    assert cns(paved)[1:] == pytest.approx([(98 + 68) / 2, (98 + 74) / 2])
    dug = site(patches, disturbed=between(3 * ACRE, 3.5 * ACRE)).at_most()
    assert cns(dug)[1:] == pytest.approx([(1.5 * 74 + 0.5 * 68) / 2, 74])
    assert site(disturbed=between(2 * ACRE), lots=4).open_amount() is None


def test_paving_in_doubt_counts_toward_the_20000_square_feet():
    areas = site([patch(4, "disturbed", then=WOODS)], paving=between(0, 20_001))
    assert (cns(areas)[0], cns(areas.at_most())[0]) == (68, 55)


def test_the_runoff_waits_for_paving_that_is_wholly_unknown():
    assert site(paving=between(0, code="paving")).missing().code == "paving"
    assert site(paving=between(1, code="paving")).missing() is None
    lots = Bounds.exactly(ACRE, "drawn").widened(Doubt("", ASK_LOTS), more=ACRE)
    assert site(paving=lots).missing() == ASK_LOTS


def test_a_catchment_that_is_all_connected_paving_or_has_no_path_for_it():
    lot = {"paved_sqft": 4 * ACRE, "connected_share": 1}
    _, post = worked(site([patch(4, "paved_now")], post={"Out": lot}))
    assert (post.parts, post.connected_acres) == (((4, 98),), 0)


def test_patches_are_scaled_to_their_catchment():
    areas = site()
    halved = replace(areas, patches=[replace(p, size=p.size / 2) for p in areas.patches])
    assert [area.parts for area in worked(halved)] == [((4, 68),), ((4, 77),)]


@pytest.mark.parametrize(("paved_ft", "k"), [(50, 16.1345), (51, 20.3282)])
def test_shallow_flow_is_paved_where_most_of_its_path_is(paved_ft, k):
    along = [patch(100 - paved_ft), patch(paved_ft, "paved_before")]
    pre, _ = worked(site(along=along))
    assert pre.travel[1].minutes == pytest.approx(shallow_min(400, k), abs=0.01)


def test_run_on_is_as_it_is_today_whatever_the_sites_reading():
    facts = {"existing_use": "agricultural", "existing_impervious_sqft": 1}
    covers = [
        patch(1, cover="street_dirt_incl_row", then=WOODS),
        patch(1, cover="commercial", then=WOODS),
    ]
    areas = replace(site(run_on=[hill(2)], **facts), run_on_patches={"Hill": covers})
    assert cns(areas)[2:] == [(82 + 92) / 2] * 2


@pytest.mark.parametrize(("is_drawn", "ending"), [(False, "stays."), (True, "drawn as removed.")])
def test_an_assumption_names_what_would_change_it(is_drawn, ending):
    facts = {"removed_impervious": "old.gpkg", "cover_at_adoption": "woods"} if is_drawn else {}
    areas = site(paved_now=9, impervious_added_since_adoption_sqft=9, run_on=[hill()], **facts)
    told = {each.code: each for each in areas.assumptions(areas.variants[0])}
    assert said(*told.values())["existing_paving_stays"].endswith(ending)
    assert told["existing_paving_stays"].keys == ("proposal.removed_impervious",)
    assert told["run_on_like_the_site"].keys == ("layers.land_cover",)
    earlier = told["predevelopment_at_adoption"].words
    assert earlier.endswith("was added." if is_drawn else "added, under its present cover.")
