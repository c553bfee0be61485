"""In Chromium: the tools, the files, and reading the page."""

import io

import ezdxf
import geopandas
import pytest
import shapely
from playwright.sync_api import expect
from shapely.affinity import translate

from tests.app.test_counter import geojson_bytes
from tests.builders import COUNTY, ORIGIN, line, rectangle
from tests.counter_study import degrees, feet

pytestmark = pytest.mark.slow
NAMED = {
    "limits": rectangle(60, 70, 200, 0),
    "roof": rectangle(20, 30, 200, 0),
    "drive": line((200, 15), (200, 115)),
}


def outline(tab):
    return feet({"type": "Polygon", "coordinates": tab.to_send()["shapes"][-1]["rings"]})


def named_kml():
    marks = []
    for name, shape in NAMED.items():
        text = " ".join("{},{}".format(*degrees(*xy)) for xy in shapely.get_coordinates(shape))
        points = f"<coordinates>{text}</coordinates>"
        ring = f"<outerBoundaryIs><LinearRing>{points}</LinearRing></outerBoundaryIs>"
        drawn = f"<Polygon>{ring}</Polygon>" if shape.area else f"<LineString>{points}</LineString>"
        marks.append(f"<Placemark><name>{name}</name>{drawn}</Placemark>")
    return f"<kml><Document><name>limits</name>{''.join(marks)}</Document></kml>".encode()


def contoured_dxf(*layers):
    document, stream = ezdxf.new(), io.StringIO()
    for layer in layers:
        for step in range(1 if layer == "C-LIMT" else 5):
            ring = translate(rectangle(40 + 9 * step, 40 + 9 * step, 200, 0), *ORIGIN)
            height = {} if layer == "C-LIMT" else {"elevation": 900 + step}
            document.modelspace().add_lwpolyline(
                shapely.get_coordinates(ring), dxfattribs={"layer": layer} | height
            )
    document.write(stream)
    return stream.getvalue().encode()


def test_each_part_of_a_file_has_its_role(new_tab, tmp_path):
    tab = new_tab()
    geojson = geojson_bytes(*(({"name": name}, shape) for name, shape in NAMED.items()))
    for count, files in enumerate([{"a.kml": named_kml()}, {"a.geojson": geojson}], 1):
        tab.upload(files)
        assert tab.roles() == {"limits": "disturbance", "roof": "impervious", "drive": "drives"}
        tab.button("Add to the drawing").click()
        expect(tab.page.locator("#shapes .row")).to_have_count(3 * count)
        assert tab.sizes()[-3:] == [4200, 600, 100]

    for layers in (["C-GRAD-MAJR"], ["0"], ["C-LIMT", "C-GRAD", "PROP_GRADING_CONTOURS"]):
        tab.upload({"plan.dxf": contoured_dxf(*layers)})
        assert tab.roles() == {n: "disturbance" if n == "C-LIMT" else "" for n in layers}
        tab.button("Cancel", "dialog").click()

    geopandas.GeoSeries([translate(rectangle(25, 40, 200, 0), *ORIGIN)], crs=COUNTY).to_file(
        tmp_path / "garage.shp"
    )
    tab.upload({path.name.upper(): path.read_bytes() for path in sorted(tmp_path.iterdir())})
    assert tab.roles() == {"GARAGE.SHP": "impervious"}
    tab.button("Replace the drawing").click()
    expect(tab.page.locator("#shapes button.plain")).to_have_text(["Roof or paving, 1,000 sq ft"])


def test_a_trench_in_a_ditch(new_tab):
    tab = new_tab()
    tab.look_at(0, 0)
    tab.button("Trench", "#tools").click()
    tab.page.get_by_label("Trench width in feet").fill("6")
    tab.page.get_by_label("Trench depth in feet").fill("5")
    for point in [(0, -70), (0, 70), (0, 70)]:
        tab.page.mouse.click(*tab.pixel(*point))
    tab.expect_verdict("Required", "Undetermined")
    expect(tab.page.locator("#verdict")).to_contain_text("open channel disturbed")
    [trench] = tab.to_send()["shapes"]
    assert (trench["width_ft"], trench["depth_ft"]) == (6, 5)
    assert tab.sizes() == [pytest.approx(140, abs=3)]


def test_a_shape_is_drawn_and_edited_by_keyboard(new_tab):
    tab = new_tab()
    keys = tab.page.keyboard
    tab.find("12 mill")
    tab.look_at(200, 0, 20)

    def press(*names):
        for name in names:
            keys.press(name)

    tab.button("Disturbed ground", "#tools").press("Enter")
    press("Enter", *["Shift+ArrowRight"] * 4, "Enter", *["Shift+ArrowUp"] * 3, "Enter")
    press(*["Shift+ArrowLeft"] * 4, "Enter", "Enter")
    assert tab.sizes() == [40 * 30]
    tab.page.locator("#shapes button.plain").press("Enter")
    press("ArrowRight", "ArrowRight", "Shift+ArrowDown")
    assert outline(tab).bounds == pytest.approx((202, -10, 242, 20), abs=0.3)
    # From the handle that moves it: the one that turns it, the first corner, and the first side.
    press("Tab", "Tab", "Tab", "Enter", "Shift+ArrowDown")
    assert tab.sizes() == [40 * 30 + 40 * 10 / 2]
    press("Delete")
    assert tab.sizes() == [40 * 30]
    press("Shift+Tab", *["Shift+ArrowLeft"] * 9)
    assert outline(tab).bounds == pytest.approx((207, -15, 237, 25), abs=0.3)
    press("Control+z")
    expect(tab.page.get_by_role("alert")).to_contain_text("Undid turning the disturbed ground")
    assert outline(tab).bounds == pytest.approx((202, -10, 242, 20), abs=0.3)


def test_corners_snap_to_lot_lines_and_other_shapes(new_tab):
    tab = new_tab()
    with tab.page.expect_response("**/page/view?*"):
        tab.find("12 mill")
    tab.page.wait_for_timeout(300)
    tab.draw("Disturbed ground", (302, -152), (302, -60), (220, -60), (302, -152))
    corners = shapely.get_coordinates(outline(tab))
    assert corners[0] == pytest.approx((300, -150), abs=0.01)
    assert corners[1, 0] == pytest.approx(300, abs=0.01)
    tab.parcels("12 Mill Street")
    tab.draw("Roof or paving", (218, -58), (180, -20), (180, -60), (218, -58))
    assert shapely.get_coordinates(outline(tab))[0] == pytest.approx(corners[2], abs=0.001)


def test_on_a_phone_from_a_misspelt_address_to_a_reason(new_tab):
    tab = new_tab(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page = tab.page
    page.get_by_role("searchbox").fill("77 Nowhere Rd")
    expect(page.locator("#matches")).to_contain_text("No parcel was found for “77 Nowhere Rd”")
    page.get_by_role("searchbox").fill("12 Mil Stret")
    page.locator("#matches button", has_text="12 Mill Street").tap()
    tab.parcels("12 Mill Street")
    tab.button("Disturbed ground", "#tools").tap()
    for box in page.locator("#typed input").all():
        box.fill("70")
    tab.button("Place").tap()
    expect(page.locator("#verdict section").first).to_contain_text(
        "RequiredThe disturbed area is 4,900 sq ft, over the limit of 4,000 sq ft (140-5A)."
    )
    expect(page.locator('.finding[name="140-5D"]')).to_be_hidden()
    page.get_by_text("Sections that do not apply").tap()
    expect(page.locator('.finding[name="140-5D"]')).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
