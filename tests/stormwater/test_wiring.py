"""Where each acre goes once ponds and reaches are joined to subareas, and what is refused."""

import re

import pytest

from siteanalysis import InputError
from siteanalysis.schema.drainage import Drainage, Structure
from siteanalysis.schema.runoff_result import CoverShare
from siteanalysis.stormwater.site_wiring import WiringChoices, wire_site
from siteanalysis.stormwater.wiring import compare_conditions, wire, with_pond, without_new_nodes
from tests.stormwater.networks import (
    PATH,
    area,
    ditch,
    drawn,
    field,
    network,
    outlet,
    pipe,
    pond,
    run_on,
    said,
)

OUT = ["Out"]


def ways(joined, condition="post"):
    """Return the acres on each way down, with run-on apart."""
    acres = {}
    for each in joined.subcatchments_in(condition):
        way = ["Run-on"] * (each.kind == "run_on") + joined.downstream_path(each.to)
        acres[" ".join(way)] = round(acres.get(" ".join(way), 0) + each.acres, 6)
    return acres


def on_site(areas, *things, **choices):
    structures = [each for each in things if isinstance(each, Structure)]
    nodes = [each.node if isinstance(each, Structure) else each for each in things]
    drainage = Drainage(outlets=[outlet("Out"), outlet("West")], structures=structures)
    return wire_site(areas, nodes, drainage, WiringChoices(**choices), PATH)


def figures(wired):
    return [(f.what, f.unit, f.typed, f.measured) for f in wired.typed_figures]


def test_a_models_bypass_rejoins_below_its_pond():
    above = pond(to="Ditch", receives=["Yard"], bypass_pct=25)
    joined = wire([field("North"), area(to="North")], [ditch(to=None), above], PATH)
    assert ways(joined) == {"Pond Ditch North": 1.5, "Ditch North": 0.5}
    assert [(a.name, a.kind) for a in joined.subcatchments][2] == ("Yard, bypass", "bypass")
    assert ways(wire([area(to="Pond")], [pond(to=None)], PATH)) == {"Pond Outlet": 2}


def test_a_basin_takes_the_place_of_the_new_nodes():
    areas = [field("Old"), area()]
    joined = wire(areas, [pond("Old", receives=["Yard"], bypass_pct=10)], PATH)
    basin = pond("Basin", receives=["Yard"])
    instead = with_pond(without_new_nodes(areas, joined, PATH), basin, PATH)
    assert (ways(instead, "pre"), ways(instead)) == ({"Old Out": 2}, {"Basin Out": 2})


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([pond(), ditch("Pond")], "more than one pond or reach 'Pond'. Give each its own name."),
        ([pond(receives=["Yerd"])], "pond 'Pond': it receives 'Yerd', but nothing developed has"),
        ([pond(receives=["Yerd"])], "Did you mean 'Yard'? The names are: Yard, Lot."),
        ([pond(receives=["Yard"]), ditch(receives=["Yard"])], "'Pond' does too. To put it below"),
        ([pond(), ditch(receives=["Pond"])], "a pond or reach. To put it below 'Pond', leave"),
        ([pond(), ditch(receives=["Pond"])], "give 'Pond' to = \"Ditch\"."),
        ([pond(to="Ditch"), ditch(to="Pond")], "in a loop: Pond -> Ditch -> Pond. Send one"),
        ([ditch()], "reach 'Ditch': nothing drains to it. Name it in a `to`, or give receives."),
        ([pond(to="Dich", receives=["Lot"]), ditch()], "Is it misspelled as 'Dich'?"),
        ([pond(bypass_pct=5)], "'Pond': bypass_pct is a share of what it receives. Give receives."),
        ([pond(floor_ft=101)], "is below the pond's floor, 101 ft. Correct the height."),
    ],
)
def test_a_model_that_cannot_be_joined(nodes, words):
    with pytest.raises(InputError, match=rf"^site\.toml: .*{re.escape(words)}") as error:
        wire([area(), area("Lot")], nodes, PATH)
    assert "XX" not in str(error.value)


def test_ground_that_differs_after_the_work():
    def told(*areas):
        return said(*compare_conditions(network(field("North", 100), *areas), PATH))

    assert told() == told(area(to="North", acres=101)) == {}
    assert "100.00 acres before and 98.90" in told(area(to="North", acres=98.9))["subareas_differ"]
    assert "'Creek' before" in told(area(to="Creek", acres=100))["new_outlet"]
    with pytest.raises(InputError, match=r"site\.toml: .*'Norht' before the work. .*'North'"):
        told(area(to="Norht"))


def test_a_pond_with_no_place_gets_its_outlet_less_its_bypass():
    areas = [area("Out"), area("West", "West", 3), *run_on()]
    wired = on_site(areas, pond(to=None, receives=OUT, bypass_pct=25))
    assert ways(wired.network) == {"Pond Out": 1.5, "Out": 0.5, "West": 3, "Run-on Pond Out": 1}
    assert [a.name for a in wired.network.subcatchments if a.kind == "bypass"] == ["Out, bypass"]
    assert (wired.typed_figures, wired.led_around, wired.diagnostics) == ([], [], [])


def test_a_bypass_misses_the_outfall_pipe_and_joins_the_ditch():
    nodes = pond(to="Pipe", receives=OUT, bypass_pct=25), pipe(to="Ditch"), ditch(to=None)
    assert ways(on_site([area("Out"), *run_on()], *nodes).network) == {
        "Pond Pipe Ditch Out": 1.5,
        "Ditch Out": 0.5,
        "Run-on Pond Pipe Ditch Out": 0.75,
        "Run-on Ditch Out": 0.25,
    }


def test_a_pond_with_no_place_gets_the_drawn_sewers_to_its_outlet():
    areas = [area("Out"), area("Lot", "Pipe", 4)]
    wired = on_site(areas, drawn(pipe(to=None)), pond(receives=OUT, bypass_pct=50))
    assert ways(wired.network) == {"Pond Out": 1, "Pipe Pond Out": 2, "Out": 3}


def test_a_ditch_with_no_place_feeds_a_drawn_pond():
    areas = [area("Out"), area("Lot", "Pond", 4), *run_on(to="Pond")]
    above = ditch(to="Pond", receives=OUT, bypass_pct=25)
    assert ways(on_site(areas, drawn(pond()), above).network) == {
        "Out": 2,
        "Ditch Pond Out": 3,
        "Pond Out": 1,
        "Run-on Ditch Pond Out": 0.75,
        "Run-on Pond Out": 0.25,
    }


def test_a_creek_is_led_around_a_pond_with_no_place():
    areas, node = [area("Out"), *run_on(acres=2.5)], pond(receives=OUT)
    wired = on_site(areas, node)
    assert (ways(wired.network), wired.led_around) == ({"Pond Out": 2, "Run-on Out": 2.5}, ["Pond"])
    assert "2.50 acres of run-on" in said(*wired.diagnostics)["run_on_led_around"]
    assert ways(on_site(areas, node, run_on_enters=True).network)["Run-on Pond Out"] == 2.5
    assert on_site([area("Out"), *run_on(acres=2)], node).led_around == []
    assert on_site([area(to="Pond"), *run_on(to="Pond", acres=9)], drawn(pond())).led_around == []


@pytest.mark.parametrize(
    ("acres", "expected"),
    [
        (0, {"Run-on Out": 4}),
        (1, {"Run-on Pond Out": 1, "Run-on Out": 3}),
        (4, {"Run-on Pond Out": 4}),
        (6.5, {"Run-on Pond Out": 6.5}),
    ],
)
def test_typed_run_on_is_the_same_before_and_after(acres, expected):
    areas = [field(), area(to="Pond"), *run_on(to="Pond", acres=4)]
    node = drawn(pond(run_on_acres=acres, run_on_cn=60, run_on_tc_min=33))
    wired = on_site(areas, node)
    assert ways(wired.network) == {"Pond Out": 2} | expected
    assert ways(wired.network, "pre") == {"Out": 2, "Run-on Out": max(acres, 4)}
    assert figures(wired) == [("Run-on to Pond", "acres", acres, 4)]
    entering = {a.name for a in wired.network.subcatchments if a.to == "Pond"} - {"Yard"}
    for each in (a for a in wired.network.subcatchments if a.kind == "run_on"):
        assert (each.cn, each.tc_min) == ((60, 33) if each.name in entering else (70, 20))
    measured = on_site(areas, node, as_measured=True)
    assert (ways(measured.network), figures(measured)) == (
        {"Pond Out": 2, "Run-on Pond Out": 4},
        [],
    )


def test_run_on_that_was_not_measured_is_like_the_site():
    areas = [field(cn=64, tc_min=31), field(name="Corner", acres=1), area("Out")]
    joined = on_site(areas, pond(receives=OUT, run_on_acres=3)).network
    added = [
        (a.condition, a.to, a.parts, a.tc_min) for a in joined.subcatchments if a.kind != "own"
    ]
    assert added == [("pre", "Out", ((3, 64),), 31), ("post", "Pond", ((3, 64),), 31)]


def test_a_culvert_keeps_its_watershed():
    areas = [area(to="Pipe"), *run_on(to="Pipe")]
    wired = on_site(
        areas, drawn(pipe(to=None, kind="culvert"), "Pond"), drawn(pond(run_on_acres=0))
    )
    assert ways(wired.network)["Run-on Pipe Pond Out"] == 1


@pytest.mark.parametrize(("pct", "ponded"), [(0, 4), (10, 3.6), (25, 3), (70, 1.2)])
def test_a_typed_bypass_is_set_beside_the_measured(pct, ponded):
    areas = [area(to="Pond", acres=3), area("Out", acres=1), area("West", "West"), *run_on()]
    node = drawn(pond(receives=OUT, bypass_pct=pct))
    wired = on_site(areas, node)
    acres = ways(wired.network)
    assert (acres["Pond Out"], acres.get("Out", 0)) == pytest.approx((ponded, 4 - ponded))
    assert (acres["West"], acres["Run-on Out"]) == (2, 1)
    assert figures(wired) == [("Ground that bypasses Pond", "%", pct, 25)]
    for other in (
        on_site(areas, node, as_measured=True),
        on_site(areas, drawn(pond(receives=OUT))),
    ):
        assert (ways(other.network)["Pond Out"], figures(other)) == (3, [])


def test_a_node_that_receives_a_drawn_area_gets_its_run_on():
    areas = [area("Lot"), area("Lawn", acres=3), *run_on(joins="Lot")]
    typed = {"Pond Out": 2, "Out": 3, "Run-on Pond Out": 1}
    for node in (pond(to=None, receives=["Lot"]), drawn(pond(to=None, receives=["Lot"]))):
        assert ways(on_site(areas, node).network) == typed
    measured = on_site(areas, node, as_measured=True).network
    assert (ways(measured), measured.nodes) == ({"Out": 5, "Run-on Out": 1}, {})


@pytest.mark.parametrize(
    ("more", "way"), [({}, "Run-on Ditch Out"), ({"other_flow_cfs": 9}, "Run-on Out")]
)
def test_all_of_an_outlets_water_takes_its_ultimate_outlet(more, way):
    areas = [area("Lot", "Pond"), area("Out", acres=3), area("West", "West"), *run_on()]
    last = ditch(role="ultimate_outlet", **more)
    wired = on_site(areas, drawn(pond(to=None)), last)
    assert ways(wired.network) == {"Pond Ditch Out": 2, "Ditch Out": 3, "West": 2, way: 1}
    assert way in ways(on_site(areas[1:], ditch(receives=OUT, **more)).network)


def test_a_drawn_outfall_sets_where_a_pond_discharges():
    outfall = drawn(pipe(to=None), "West", is_outfall=True, is_typed=False)
    wired = on_site([area(to="Pond")], drawn(pond(), "Pipe"), outfall)
    assert ways(wired.network) == {"Pond Pipe West": 2}
    assert "Pipe discharges to West, and not to Out" in said(*wired.diagnostics).popitem()[1]
    wired = on_site([area(to="Pond")], drawn(pond(to="Ditch"), "Pipe"), outfall, ditch(to=None))
    assert (ways(wired.network), wired.diagnostics) == ({"Pond Pipe Ditch West": 2}, [])
    for keys, way in (({"to": "West"}, "West"), ({"receives": ["West"]}, "West"), ({}, "Out")):
        node = drawn(pond(**{"to": None} | keys))
        assert ways(on_site([area(to="Pond")], node).network) == {f"Pond {way}": 2}


def test_a_typed_destination_that_the_ground_does_not_bear_out():
    things = drawn(ditch(to="Pond", overflow_to="Pond"), overflow_to="West"), drawn(pond())
    areas = [area(to="Ditch"), area("Lot", "Pond", 1)]
    typed, measured = on_site(areas, *things), on_site(areas, *things, as_measured=True)
    assert ways(typed.network) == {"Ditch Pond Out": 2, "Pond Out": 1}
    assert ways(measured.network) == {"Ditch Out": 2, "Pond Out": 1}
    assert [w.network.nodes["Ditch"].overflow_to for w in (typed, measured)] == ["Pond", "West"]
    assert typed.contradicted == [
        "Ditch goes to Pond, and to Out on the ground",
        "Ditch overflows to Pond, and to West on the ground",
    ]


def test_nodes_that_are_left_out_or_that_nothing_reaches():
    sewer = drawn(pipe(to=None), "Pond", overflow_to="Pond", is_typed=False)
    dry = drawn(pipe("Dry", None), is_typed=False)
    wired = on_site([area(to="Pipe"), area("Lot", "Pond")], sewer, dry, left_out={"Pond": "West"})
    assert ways(wired.network) == {"Pipe West": 2, "West": 2}
    assert [(n.name, n.overflow_to) for n in wired.network.nodes.values()] == [("Pipe", "West")]


@pytest.mark.parametrize(
    ("things", "words"),
    [
        ([pond("West", receives=OUT)], "'West' has an outlet's name. The outlets are: Out, West."),
        ([pond(to="Dich", receives=OUT), ditch()], "'Dich', which is not on the site. Did you"),
        ([ditch(overflow_to="Sea", receives=OUT)], "'Ditch' goes to 'Sea', which is not on"),
        ([pond(receives=["East"])], "The names are: Out, West, Yard."),
        ([drawn(pond(receives=["East"]))], "it receives 'East'"),
        ([drawn(pond())], "nothing drains to it"),
        ([pond(), pond()], "more than one"),
        ([pond(to="Pond")], "in a loop"),
    ],
)
def test_a_site_that_cannot_be_joined(things, words):
    with pytest.raises(InputError, match=rf"^site\.toml: .*{re.escape(words)}"):
        on_site([area()], *things)


def named(wired, condition="post"):
    areas = wired.network.subcatchments_in(condition)
    return {a.name: (a.kind, a.to, round(a.acres, 6)) for a in areas}


def test_a_loop_is_told_in_the_order_that_the_water_goes():
    nodes = [pond("A", "B"), ditch("B", "C"), ditch("C", "A")]
    for join in (lambda: wire([area()], nodes, PATH), lambda: on_site([area()], *nodes)):
        with pytest.raises(InputError, match=r"^site\.toml: pond 'A': .* A -> B -> C -> A\. "):
            join()


def test_a_loop_through_what_is_drawn_is_refused():
    things = drawn(ditch(to=None), "Pond"), drawn(pond(to="Ditch"))
    with pytest.raises(InputError, match=r"^site\.toml: .*in a loop"):
        on_site([area(to="Ditch")], *things)


def test_every_name_and_every_node_is_checked():
    with pytest.raises(InputError, match="more than one post subarea 'Yard'"):
        wire([area(), area()], [], PATH)
    with pytest.raises(InputError, match="'Ditch' goes to 'Sea'"):
        on_site([area()], pond(receives=OUT), ditch(to="Sea"))
    nodes = [pond(to="Ditch", receives=["Yard"]), ditch(receives=["Yard", "Lot", "Lawn"])]
    joined = wire([area(), area("Lot"), area("Lawn")], nodes, PATH)
    assert ways(joined) == {"Pond Ditch Out": 2, "Ditch Out": 4}


def test_ground_that_no_basin_takes_goes_straight_to_its_outlet():
    areas = [field(), area(to="Ditch")]
    joined = wire(areas, [ditch()], PATH)
    assert ways(without_new_nodes(areas, joined, PATH)) == {"Out": 2}
    with pytest.raises(InputError, match=r"^site\.toml: pond 'Pond': nothing drains"):
        with_pond(without_new_nodes(areas, joined, PATH), pond(), PATH)


def test_each_share_of_an_area_is_named_for_where_it_goes():
    areas = [area(to="Pond", acres=2), area("Out", acres=1)]
    less, more = (on_site(areas, drawn(pond(receives=OUT, bypass_pct=p))) for p in (10, 50))
    assert figures(less) == [("Ground that bypasses Pond", "%", 10, 33.3)]
    assert named(less) == {
        "Yard": ("own", "Pond", 2),
        "Out": ("own", "Out", 0.3),
        "Out, to Pond": ("own", "Pond", 0.7),
    }
    assert named(more) == {
        "Yard": ("own", "Pond", 1.5),
        "Out": ("own", "Out", 1),
        "Yard, bypass": ("bypass", "Out", 0.5),
    }
    taken = on_site([area("Out"), area("Out, bypass", "West")], pond(receives=OUT, bypass_pct=25))
    assert named(taken)["Out, bypass again"] == ("bypass", "Out", 0.5)


def test_run_on_that_is_divided_is_divided_before_the_work_too():
    cover = CoverShare(cover="woods", soil_group="B", acres=1, cn=55)
    hill = run_on(to="Pond", acres=4 / 3, covers=(cover,), travel=("sheet",))
    typed = drawn(pond(to="Ditch", run_on_acres=1, run_on_cn=60, run_on_tc_min=33))
    wired = on_site([area(to="Pond"), *hill], typed, ditch())
    around = {"Hill, around Pond": ("run_on", "Out", 0.333333)}
    assert named(wired) == {"Yard": ("own", "Pond", 2), "Hill": ("run_on", "Pond", 1)} | around
    assert named(wired, "pre") == {"Hill": ("run_on", "Out", 1)} | around
    assert figures(wired) == [("Run-on to Pond", "acres", 1, 1.33)]
    # Its measured worksheets no longer bear out its figures.
    entering = wired.network.subcatchments_in("post")[1]
    assert (entering.covers, entering.travel) == ((), ())


def test_more_run_on_than_was_measured_is_like_what_was():
    areas = [field(cn=50, acres=9), area(to="Pond"), *run_on(to="Pond")]
    added = on_site(areas, drawn(pond(run_on_acres=3))).network.subcatchments[-1]
    assert (added.name, added.parts) == ("Pond, run-on", ((2, 70),))


def test_run_on_that_is_led_around_says_how_to_let_it_in():
    (told,) = on_site([area("Out"), *run_on(acres=9)], pond(receives=OUT)).diagnostics
    assert told.keys == ("pond.run_on_acres",)
    assert told.text.endswith("If they enter it, give its run_on_acres.")


def test_a_typed_pond_takes_the_overflow_and_the_run_on_of_the_sewers_above_it():
    sewer, other = drawn(pipe(to=None), overflow_to="Out"), drawn(pipe("Far", None), "West")
    areas = [area("Lot", "Pipe", 4), area("Lawn", "Far"), *run_on(to="Pipe")]
    wired = on_site([*areas, area("Out")], sewer, other, pond(receives=OUT, bypass_pct=50))
    assert wired.network.nodes["Pipe"].overflow_to == "Pond"
    assert named(wired)["Lot, bypass"] == ("bypass", "Out", 2)
    assert (named(wired)["Lawn"][2], named(wired)["Hill"][2]) == (2, 1)


def test_a_drawn_areas_bypass_goes_where_its_pond_does():
    wired = on_site([area("Lot")], pond(to="West", receives=["Lot"], bypass_pct=25))
    assert ways(wired.network) == {"Pond West": 1.5, "West": 0.5}
    placed = on_site([area("Lot")], drawn(pond(receives=["Lot"], bypass_pct=25)))
    assert ways(placed.network) == {"Pond Out": 1.5, "Out": 0.5}


@pytest.mark.parametrize(
    ("nodes", "way"),
    [
        ([pipe(kind="culvert", receives=OUT, other_flow_cfs=9)], "Run-on Pipe Out"),
        ([ditch(to="Pond", receives=OUT, other_flow_cfs=9), pond()], "Run-on Ditch Pond Out"),
    ],
)
def test_a_typed_flow_does_not_keep_run_on_from_a_culvert_or_a_pond(nodes, way):
    assert ways(on_site([area("Out"), *run_on()], *nodes).network)[way] == 1
