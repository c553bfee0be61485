"""What the Village's map is given to draw: ways, ground, divides and names."""

import numpy as np
import pytest
import shapely
from pyproj import Transformer

from siteanalysis.measure.cold_water.way_points import simplified
from siteanalysis.measure.parcels import blocks
from siteanalysis.measure.parcels.streets import streets_from_addresses
from siteanalysis.render import village_files
from siteanalysis.schema.cold_water import WAY_POINT, Ways
from siteanalysis.schema.layers import ParcelRow
from tests.builders import COUNTY, ORIGIN, Village, line, plane, rectangle


def trough(x, y):
    """Falls 2% to the south, and 10% from each side to x = 0."""
    return 900 + 0.02 * y + 0.1 * np.abs(x)


def points_of(ways, number):
    at, xy = ways.first[number], []
    while at >= 0:
        xy.append(ways.points["xy"][at])
        at = ways.points["onward"][at]
    return np.array(xy)


class Drawn:
    """A village's result and scene. Shapes come back in the feet that the test drew them in."""

    def __init__(self, village, monkeypatch):
        scenes = []
        monkeypatch.setattr(village_files, "village_files", lambda _, s, __: scenes.append(s) or {})
        self.result = village.screen()
        [self.scene] = scenes
        self.cold = self.scene.cold_water

    def local(self, shape):
        to_county = Transformer.from_crs(4326, COUNTY, always_xy=True).transform
        return shapely.transform(
            shape, lambda xy: np.column_stack(to_county(*self.scene.frame.to_lonlat(xy).T)) - ORIGIN
        )

    def way(self, number):
        return self.local(shapely.LineString(points_of(self.cold.ways, number)))


@pytest.fixture
def village(tmp_path):
    return Village(tmp_path)


@pytest.fixture
def draw(village, monkeypatch):
    return lambda: Drawn(village, monkeypatch)


def test_a_way_runs_straight_down_a_plane_from_the_parcels_low_edge(village, draw):
    village.dem(plane(2))
    village.layer("cold_water", line((-400, -380), (400, -380)))
    village.parcels({"1": rectangle(100, 100, 150, 200), "shapeless": None})
    drawn = draw()
    (start_x, start_y), (end_x, end_y) = shapely.get_coordinates(drawn.way(0))[[0, -1]]
    assert 95 < start_x < 205
    assert (start_y, end_x, end_y) == pytest.approx((150, start_x, -380), abs=5)
    assert drawn.way(0).length == pytest.approx(530, abs=6)
    assert drawn.cold.way_ends == ["cold_water", None]


def test_a_way_goes_on_along_the_mapped_streams_whichever_way_they_are_drawn(village, draw):
    village.dem(trough)
    streams = [
        line((0, -900), (0, 400)),
        line((0, -930), (0, -1500), (800, -1500)),
        line((800, -1000), (800, -2980)),
    ]
    village.layer("streams", *streams)
    village.layer("cold_water", line((-2000, -3000), (2000, -3000)))
    village.parcels({"1": rectangle(40, 40), "2": rectangle(40, 40, 200, 200)})
    drawn = draw()
    expected = line((0, -20), (0, -1500), (800, -1500), (800, -3000))
    assert drawn.way(0).hausdorff_distance(expected) < 25
    assert drawn.way(1).length == pytest.approx(drawn.result.parcels[1].cold_water_flow_ft, 0.02)
    assert drawn.way(1).coords[-1] == pytest.approx((800, -3000), abs=1)


def test_a_way_goes_on_over_the_regional_dem_and_may_start_there(village, draw):
    village.dem(trough)
    village.layers["regional_dem"] = village.dem(trough, "region.tif", cell=30, half_ft=3000)
    village.layer("cold_water", line((0, -2000), (0, -2900)))
    village.parcels({"on": rectangle(40, 40), "off": rectangle(100, 100, 0, 2000)})
    drawn = draw()
    for number, top_y in enumerate((-20, 1950)):
        assert drawn.way(number).hausdorff_distance(line((0, top_y), (0, -2000))) < 40


def test_a_way_crosses_blocks(village, draw, monkeypatch):
    monkeypatch.setattr(blocks, "MOST_CELLS_ACROSS", 60)
    village.dem(plane(2), cell=10, half_ft=1500)
    village.layer("cold_water", line((-1500, -1400), (1500, -1400)))
    village.parcels({"far": rectangle(50, 50, 700, 1300), "long": rectangle(50, 2000, -700, 300)})
    drawn = draw()
    assert drawn.way(0).hausdorff_distance(line((700, 1275), (700, -1400))) < 35
    assert drawn.way(1).hausdorff_distance(line((-700, -700), (-700, -1400))) < 35


def test_a_parcel_on_a_divide_gets_the_way_to_the_stream_on_its_card(village, draw):
    village.dem(lambda x, y: 900 - 0.05 * np.abs(x))
    creeks = line((-150, -500), (-150, 500)), line((350, -500), (350, 500))
    village.layer("cold_water", *creeks, name=["Near", "Far"])
    village.parcels({"1": rectangle(100, 100, 30)})
    drawn = draw()
    assert drawn.result.parcels[0].cold_water_stream == "Far"
    assert drawn.way(0).coords[-1][0] == pytest.approx(350, abs=1)


@pytest.mark.parametrize("is_complete", [False, True])
def test_ground_is_not_cold_water_only_where_a_parcel_would_be(village, draw, is_complete):
    def ridge_and_bowl(x, y):
        return 900 - 0.05 * np.abs(x) - 12 * np.exp(-((x + 150) ** 2 + y**2) / 40**2)

    village.dem(ridge_and_bowl)
    village.layer("cold_water", line((-350, -900), (-350, 900)))
    village.layer("streams", line((350, -900), (350, 900)))
    village.layer("closed_depressions", shapely.Point(-150, 0))
    village.settings["streams_complete"] = is_complete
    spots = {"cold": (-150, 250), "bowl": (-120, 0), "warm": (150, 0)}
    village.parcels({name: rectangle(20, 20, *xy) for name, xy in spots.items()})
    drawn = draw()
    ground = {
        "yes": drawn.local(drawn.scene.watersheds[0]),
        "no": drawn.local(drawn.cold.not_cold),
        "undetermined": drawn.local(drawn.cold.undetermined),
    }
    expected = ["yes", "no", "no" if is_complete else "undetermined"]
    assert [row.cold_water for row in drawn.result.parcels] == expected
    for xy, answer in zip(spots.values(), expected, strict=True):
        assert [a for a, area in ground.items() if shapely.contains_xy(area, *xy)] == [answer]
    assert drawn.cold.way_ends == ["cold_water", "closed", "warm_stream"]
    assert drawn.way(1).coords[-1] == pytest.approx((-150, 0), abs=10)
    # The ridge is a divide, and the edge of the data is none.
    divides, (_, south, _, north) = drawn.local(drawn.cold.divides), ground["yes"].bounds
    assert divides.distance(shapely.Point(0, 250)) < 5
    assert divides.distance(shapely.MultiPoint([(-200, south), (-200, north)])) > 100


def test_a_parcel_off_the_data_is_on_undetermined_ground(village, draw):
    village.layer("cold_water", line((-400, -380), (400, -380)))
    village.parcels({"on": rectangle(50, 50), "off": rectangle(50, 50, 3000)})
    drawn = draw()
    undetermined = drawn.local(drawn.cold.undetermined)
    assert shapely.contains_xy(undetermined, [(0, 0), (3000, 0)]).tolist() == [False, True]
    assert drawn.cold.way_ends == ["cold_water", None]


def test_with_no_cold_water_layer_all_ground_is_undetermined(village, draw):
    village.parcels({"1": rectangle(50, 50)})
    drawn = draw()
    assert drawn.local(drawn.cold.undetermined).contains(rectangle(50, 50))
    assert drawn.cold.not_cold is None


def test_simplified_ways_keep_their_starts_junctions_and_ends():
    rng = np.random.default_rng(3)
    points = np.zeros(400, WAY_POINT)
    points["onward"] = np.maximum(np.arange(400) - rng.integers(1, 4, 400), -1)
    for i, onward in enumerate(points["onward"]):
        points["xy"][i] = points["xy"][onward] + (10, rng.uniform(-4, 4))
    ways = Ways(points, np.append(rng.integers(5, 400, 12), -1))
    simple = simplified(ways, 5)
    assert simple.first[-1] == -1
    assert simple.points.size < simplified(ways, 0).points.size / 2
    for number in range(12):
        before, after = points_of(ways, number), points_of(simple, number)
        assert (before[[0, -1]] == after[[0, -1]]).all()
        assert shapely.distance(shapely.points(before), shapely.LineString(after)).max() <= 5


@pytest.mark.parametrize("column", ["FULLNAME", "Road_Name", "name"])
def test_names_come_from_the_usual_columns(village, draw, column):
    roads = [line((-300, y), (300, y)) for y in (100, 150, 200)]
    village.layer("roads", *roads, **{column: [" Mill  St", None, "Unnamed"]})
    village.layer("streams", line((0, 300), (0, -300)), GNIS_NAME=["Dry Run"])
    village.parcels({"1": rectangle(50, 50)})
    cold = draw().cold
    assert [each.name for each in cold.street_names + cold.stream_names] == ["Mill St", "Dry Run"]
    assert cold.roads.length == pytest.approx(1800, abs=1)


def test_roads_that_cannot_be_read_do_not_stop_the_village(village, draw):
    village.layers["roads"] = "gone.gpkg"
    village.parcels({"1": rectangle(50, 50)})
    [told] = [each for each in draw().result.warning_details if each.code == "map_names_unread"]
    assert "gone.gpkg" in told.text


def lots_along(street, y, front_ft=33, address="{} {}"):
    return [
        ParcelRow(
            parcel_id=f"{street}{number}",
            address=address.format(number, street),
            geometry=rectangle(80, 100, 80 * (number // 2), y + (50 + front_ft) * (-1) ** number),
            numbers=[number],
            status="screened",
            note="",
        )
        for number in range(10, 22)
    ]


@pytest.mark.parametrize("address", ["{} {}", "N{} {}", "{}A {}, Black Earth", "{} {} Unit 2"])
def test_a_street_runs_between_the_lots_that_face_it(address):
    [street] = streets_from_addresses(lots_along("Mill St", 500, address=address))
    assert street.name == "Mill St"
    assert street.geometry.bounds[1::2] == (500, 500)
    assert street.geometry.length == pytest.approx(400, abs=80)


def test_no_street_is_guessed_where_none_shows():
    lots = lots_along("Mill St", 0)
    assert streets_from_addresses(lots[::2]) == []
    assert streets_from_addresses(lots_along("Mill St", 0, front_ft=0)) == []
    between = ParcelRow("x", "", rectangle(5000, 60), [1], "screened", "")
    assert streets_from_addresses([*lots, between]) == []
