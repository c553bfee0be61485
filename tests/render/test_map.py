"""map.html in Chromium with the network off. `open_page` fails on any error or request."""

import io

import numpy as np
import pytest
import shapely
from PIL import Image
from pyproj import Transformer

from tests.builders import COUNTY, ORIGIN, plane, rectangle

NASTY = 'O\'Brien <b>x</b> `${x}` {{ 7*7 }} {% x \\ </script><img src=x> "é"'


def test_the_demo_map_has_every_part(demo, open_page):
    path = demo[0] / "outputs/shop/map.html"
    page = open_page(path)
    assert path.stat().st_size < 3e6
    assert "openstreetmap" not in path.read_text().lower()
    legend = page.inner_text("#legend")
    for layer in (
        "Hillshade",
        "Site",
        "Disturbed area",
        "Slope over 12%",
        "Soil group",
        "Disturbed channel",
        "Subcatchment, developed",
        "Outlet",
        "Protective area",
    ):
        assert layer in legend
    assert page.inner_text(".leaflet-control-scale").endswith(" ft")
    assert page.locator(".verdict strong").all_inner_texts() == ["Required", "Required"]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 500)") == [
        True,
        True,
    ]
    assert page.locator(".label.outlet").count() == len(demo[1]["shop"].runoff.outlets)


def test_the_legend_switches_layers(demo, open_page):
    page = open_page(demo[0] / "outputs/shop/map.html")
    assert page.locator(".label.soil").count() > 0
    page.get_by_label("Soil group").uncheck()
    assert page.locator(".label.soil").count() == 0


def test_the_reader_switches_between_before_and_after(demo, open_page):
    page = open_page(demo[0] / "outputs/shop/map.html")
    looks = {}
    for choice, shown in (
        ("Developed", {"Developed"}),
        ("Existing", {"Existing"}),
        ("Both", {"Existing", "Developed"}),
    ):
        page.get_by_label(choice, exact=True).check()
        labels = page.locator(".label.area:visible")
        assert {words.partition(":")[0] for words in labels.all_text_contents()} == shown
        legend = page.inner_text("#legend")
        assert {
            w for w in ("Existing", "Developed") if f"Subcatchment, {w.lower()}" in legend
        } == shown
        assert ("Proposed impervious" in legend) == ("Developed" in shown)
        looks[choice] = labels.first.evaluate("label => getComputedStyle(label).backgroundColor")
    assert looks["Existing"] != looks["Developed"]


def test_labels_leave_a_small_design_in_sight_and_open_when_pointed_at(demo, open_page):
    page = open_page(demo[0] / "outputs/clinic/map.html")
    label = page.locator(".label.area.crowded:visible").first
    size = label.inner_text()
    assert size.endswith(" ac")
    assert "\n" not in size
    label.hover()
    assert f"\n{size}\nCN " in label.inner_text()


def test_users_text_stays_text(job, open_page):
    job.top["name"] = NASTY
    job.layers["parcels"] = job.shapes("p", rectangle(200, 200), PARCELID=[NASTY])
    job.site.update(boundary=None, parcel_ids=[NASTY])
    job.shapes("soils", rectangle(900, 900), hydgrp=["B"], musym=["8E2"], muname=[NASTY])
    job.run(job.folder / "out")
    page = open_page(job.folder / "out/map.html")
    assert page.title() == page.inner_text("h1") == NASTY
    assert page.inner_text("#panel").count(NASTY) == 3
    page.mouse.move(*pixel_of(page, 60, 60))
    assert page.inner_text(".leaflet-tooltip") == f"Soil 8E2 {NASTY}: group B"


def pixel_of(page, x, y):
    lat, lon = Transformer.from_crs(COUNTY, 4326).transform(ORIGIN[0] + x, ORIGIN[1] + y)
    point = page.evaluate(f"siteMap.latLngToContainerPoint([{lat}, {lon}])")
    return point["x"] + page.locator(".folium-map").bounding_box()["x"], point["y"]


def test_steep_ground_from_a_turned_grid_is_drawn_where_it_lies(job, open_page):
    def knoll(x, y):
        return plane(0.5)(x, y) + np.clip(10 - np.hypot(x + 330, y - 300) / 3, 0, None)

    job.dem(knoll, crs=26916, cell=1, half_ft=900)
    job.boundary(rectangle(800, 800))
    job.layers["soils"] = None
    job.run(job.folder / "out")
    page = open_page(job.folder / "out/map.html")
    for layer in ("Hillshade", "Contours"):
        page.get_by_label(layer).uncheck()
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)
    x, y = pixel_of(page, -330, 300)
    near = pixels[int(y) - 50 : int(y) + 50, int(x) - 50 : int(x) + 50]
    rows, cols = np.nonzero(near[..., 0] - near[..., 2] > 80)
    assert rows.size > 1000
    assert np.hypot(rows.mean() - 49.5, cols.mean() - 49.5) < 2


@pytest.mark.slow
def test_a_crowded_map_stays_under_three_megabytes(job):
    rng = np.random.default_rng(0)
    job.dem(
        lambda x, y: 900 + 9 * np.sin(x / 90) * np.sin(y / 70) + rng.normal(0, 0.4, x.shape),
        half_ft=2200,
    )
    job.boundary(rectangle(2400, 2400))
    lots = [shapely.Point(xy).buffer(25, quad_segs=4) for xy in rng.uniform(-2200, 2200, (5000, 2))]
    job.layers["parcels"] = job.shapes("p", *lots, PARCELID=list(map(str, range(5000))))
    job.run(job.folder / "out")
    assert (job.folder / "out/map.html").stat().st_size < 3e6
