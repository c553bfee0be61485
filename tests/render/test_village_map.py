"""The demo's cold-water map in Chromium, and both kinds of map on a phone."""

import csv
import io

import numpy as np
import pytest
from PIL import Image

from siteanalysis import screen_village
from siteanalysis.render import village_map
from tests.builders import Village, line, rectangle
from tests.render.reading import pages

WAY_ENDS = """() => { let ends; siteMap.eachLayer(layer => {
    if (layer.options.className === "way") ends = [0, -1].map(i => layer.getLatLngs().at(i));
}); return ends }"""


@pytest.fixture
def page(demo, open_page):
    return open_page(demo[0] / "outputs/village/map.html")


@pytest.fixture
def rows(demo):
    text = (demo[0] / "outputs/village/parcels.csv").read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def choose(page, words):
    page.fill("#search input", words)
    page.keyboard.press("Enter")


def test_the_demo_names_its_watersheds_streets_and_streams(page):
    assert set(page.locator(".label.area").all_text_contents()) == {
        "Invented Creek\nClass I watershed",
        "Invented Creek\nClass II watershed",
        "Imaginary Branch\nClass III watershed",
    }
    assert set(page.locator(".label.ground").all_inner_texts()) == {
        "Not cold water",
        "Undetermined",
    }
    assert {"Pretend Highway", "Sample Street"} < {*page.locator(".street").all_inner_texts()}
    assert {"Invented Creek", "Fictional Run"} < {*page.locator(".stream").all_inner_texts()}


def test_the_offices_maps_have_the_names_too(demo, tmp_path):
    screen_village(demo[0], tmp_path, pdf=True)
    watersheds, parcels, *_ = pages(tmp_path / "cold_water.pdf")
    for text in (watersheds, parcels):
        for words in ("Class III watershed", "Sample Street", "Fictional Run", "Does not drain"):
            assert words in text
    assert "Contour" in watersheds


def test_each_answer_has_ground_of_its_own_color(page, rows):
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), float)
    left = page.locator(".folium-map").bounding_box()["x"]
    colors = {}
    for address in ("510 Sample Street", "161 Fable Ridge Road", "761 Fable Ridge Road"):
        row = next(row for row in rows if row["address"] == address)
        at = page.evaluate(
            f"siteMap.latLngToContainerPoint([{row['latitude']}, {row['longitude']}])"
        )
        x, y = int(at["x"] + left), int(at["y"])
        colors[row["cold_water"]] = np.median(pixels[y - 8 : y + 8, x - 8 : x + 8], axis=(0, 1))
    yes, no, undetermined = (colors[answer] for answer in ("yes", "no", "undetermined"))
    for one, other in ((yes, no), (yes, undetermined), (no, undetermined)):
        assert np.linalg.norm(one - other) > 30


def test_choosing_a_parcel_draws_its_way(page, rows):
    assert page.locator(".way").count() == 0
    choose(page, "510 Sample")
    start, end = page.evaluate(WAY_ENDS)
    # The lot is 480 ft deep, and the creek winds 1,700 to 2,000 ft north of its front.
    north_ft = (np.array([start["lat"], end["lat"]]) - float(rows[1]["latitude"])) * 364_500
    assert north_ft == pytest.approx([240, 2070], abs=160)
    assert "shortest way to the stream" in page.inner_text("#card")
    choose(page, "161 Fable")
    assert page.locator(".way").count() == 1
    assert "closed depression" in page.inner_text("#card")


def test_the_ways_go_before_the_outlines_do(tmp_path, monkeypatch, open_page):
    village = Village(tmp_path)
    village.layer("cold_water", line((-400, -380), (400, -380)))
    village.parcels({str(x + 300): rectangle(10, 10, x, 300) for x in range(-300, 300, 10)})
    village.screen()
    path = village.out / "map.html"
    monkeypatch.setattr(village_map, "_MOST_BYTES", path.stat().st_size - 300)
    village.screen()
    page = open_page(path)
    assert "too many parcels to hold each one's way" in page.inner_text("#panel")
    assert "too many parcels to outline" not in page.inner_text("#panel")
    choose(page, "250")
    assert ("Parcel 250" in page.inner_text("#card"), page.locator(".way").count()) == (True, 0)


def test_in_a_narrow_window_the_legend_is_clear_of_the_switch(demo, open_page):
    page = open_page(demo[0] / "outputs/village/map.html")
    page.set_viewport_size({"width": 1000, "height": 740})
    page.reload()
    switch, legend = (page.locator(each).bounding_box() for each in ("#themes", "#legend"))
    assert legend["y"] >= switch["y"] + switch["height"]


@pytest.mark.parametrize(("name", "width"), [("village", 320), ("village", 390), ("shop", 360)])
def test_on_a_phone_nothing_covers_anything_else(demo, open_page, name, width):
    page = open_page(demo[0] / "outputs" / name / "map.html")
    page.set_viewport_size({"width": width, "height": 740})
    page.reload()
    if name == "village":
        choose(page, "510 Sample")
        answer = page.locator("#card dt").first.bounding_box()
        assert answer["y"] + 60 < 740, "the first lines of the answer show beside the map"
    page.click("#legend summary")
    ground, switch, legend, panel = (
        page.locator(each).bounding_box()
        for each in (".folium-map", "#themes", "#legend", "#panel")
    )
    assert (ground["width"], legend["width"], panel["width"]) == (width, width, width)
    assert ground["height"] > 400
    assert ground["y"] + ground["height"] <= legend["y"] + 1
    assert legend["y"] + legend["height"] <= panel["y"] + 1
    assert switch["x"] + switch["width"] <= width
    overflows = """[document.documentElement, ...document.querySelectorAll('#themes, #legend')]
        .filter(each => each.scrollWidth > each.clientWidth).length"""
    assert page.evaluate(overflows) == 0
