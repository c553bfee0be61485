"""The design view in Chromium, from dropped files to a package."""

import json
import time
import zipfile

import geopandas
import pytest
import shapely
from playwright.sync_api import expect

from siteanalysis import SiteResult, analyze_site
from siteanalysis.design.remarks import not_met
from tests.app.design_tab import DESIGN_MS, DesignTab
from tests.app.tabs import tabs_on
from tests.app.test_counter import dxf_bytes
from tests.app.test_design_view import PLAN
from tests.builders import COUNTY, ORIGIN, rectangle
from tests.counter_study import running

pytestmark = pytest.mark.slow
A_SHOP = {
    "Use after the work": "Commercial",
    "Subdivision plat": "No",
    "Certified survey map": "No",
    "Use now": "Farming",
    "Roofs and paving now": 0,
    "Ground cover now": "Row crops",
}
WATERWAY = {"Bed width": 8, "Sides": 4, "Depth": 2, "Slope": 1.5, "Length": 300, "Manning": 0.04}
PROJECT = {
    "Owner": "Invented Owner",
    "Legal description": "Invented Lot 1",
    "Prepared by": "Invented Engineering",
    "Start of work": "2027-05-15",
    "End of work": "2027-10-15",
    "Maintained by": "Invented Owner",
    "Paving and surfacing": "Asphalt",
    "Traffic pattern": "One drive, two ways",
    "High-water marks": "None on the site",
    "Rock and water found": "None within 15 ft",
}


def state_facts(tab, facts):
    tab.step("Check")
    tab.page.click("#all-facts")
    for label, value in facts.items():
        tab.give(label, value, '[data-fields="facts"]')


def peaks_of(folder):
    outlets = analyze_site(folder).runoff.outlets
    peaks = [storm.governing_cfs[1] for outlet in outlets for storm in outlet.storms]
    return pytest.approx(peaks, abs=0.051)


def ponds_in(folder):
    ponds = geopandas.read_file(folder / "design.gpkg", layer="ponds").to_crs(COUNTY)
    return ponds.translate(-ORIGIN[0], -ORIGIN[1]).union_all()


def test_the_retail_job_from_dropped_files_to_a_passing_package(browser, shared, tmp_path):
    job = shared / "jobs/retail"
    files = [job / name for name in ("plan.dxf", "finished_grade.xml", "soils.geojson")]
    with (
        running(tmp_path / "no study", design_only=True) as served,
        tabs_on(browser, served.address) as new_tab,
    ):
        tab = DesignTab(new_tab())
        page = tab.page
        tab.drop([*files, shared / "data/clay_center_ks/dem.tif"], "Ridge Road")
        expect(page.get_by_label("What C-LIMT shows")).to_have_value("proposal.disturbance")
        tab.button("It is a trench too").click()
        state_facts(tab, A_SHOP | {"Cold water, by": "Yes"})
        assert tab.headline() == "Falls short"
        tab.button("Design it").click()
        tab.designed()

        tab.step("Check")
        for outlet in page.locator("#peaks button").all_inner_texts():
            tab.button(f"Describe what is below {outlet}").click()
            for label, value in WATERWAY.items():
                page.locator("dialog").get_by_label(label).fill(str(value))
            with page.expect_response("**/design/edit?*"):
                tab.button("Add it").click()
            tab.settled()
        assert tab.headline() == "All that is computed is met"
        assert tab.peaks() == peaks_of(tmp_path / "sites/ridge-road-design")

        tab.step("Package")
        expect(page.locator("#checklist h2")).to_contain_text("still needs")
        for label, value in PROJECT.items():
            tab.give(label, value)
        page.get_by_text("Unit prices, for").click()
        for box in page.locator('[data-fields="prices"] input').all():
            box.fill("10")
            box.blur()
        expect(page.locator("#checklist h2")).to_contain_text("needs nothing more", timeout=120_000)
        with page.expect_download(timeout=DESIGN_MS) as download:
            tab.button("Download the package").click()
        package = zipfile.ZipFile(download.value.path())
    assert {"report.pdf", "sheets.pdf"} < set(package.namelist())
    result = SiteResult.model_validate(json.loads(package.read("result.json")))
    assert not_met(result.findings) == []
    assert "design_falls_short" not in {warning.code for warning in result.warning_details}
    assert "needs_input" not in {item.status for item in result.checklist}


def test_steering_a_design(new_tab, counter):
    tab, sites = DesignTab(new_tab("design")), counter.folder / "sites"
    page, design = tab.page, sites / "shop-design"
    layout = PLAN | {"C-PVMT": rectangle(90, 120, 235, 70), "MYSTERY": rectangle(20, 20, 235, -10)}
    tab.drop(
        [{"name": "plan.dxf", "mimeType": "text/plain", "buffer": dxf_bytes(**layout)}], "Shop"
    )
    page.mouse.click(*tab.pixel(245, -10))
    page.locator(".leaflet-popup select").select_option(label="New roofs and paving")
    expect(page.locator("#layers .question")).to_have_count(0)
    state_facts(tab, A_SHOP)
    tab.step("Design")
    tab.give("Kind of practice", "Wet pond")

    tab.button("Design it").click()
    expect(page.locator("#progress")).to_contain_text("Reading the site")
    tab.button("Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("Stopped")
    deadline = time.monotonic() + 60
    while {path.name for path in sites.iterdir()} != {"shop", "_replaced"}:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    tab.button("Design it").click()
    expect(page.locator("#progress")).to_be_visible()
    page.reload()
    tab.designed()
    designed = tab.peaks()
    assert designed == peaks_of(design)

    page.locator("#structures button", has_text="Wet Pond").first.click()
    expect(page.locator("#figures figure")).to_have_count(3)
    tab.give("Orifice Diameter", 18)
    expect(page.locator("#verdict")).to_contain_text("Not met")
    assert designed != tab.peaks() == peaks_of(design)
    tab.reload()
    tab.button("Undo").click()
    expect(page.get_by_role("alert")).to_contain_text("Undid changing the orifice")
    tab.drawn()
    assert tab.peaks() == designed

    place = shapely.Point(ponds_in(design).bounds[2] + 6, -80)
    assert not ponds_in(design).contains(place)
    page.locator(".handle.move").first.hover()
    page.mouse.down()
    page.mouse.move(*tab.pixel(place.x, place.y), steps=5)
    page.mouse.up()
    tab.designed()
    assert ponds_in(design).contains(place)
    assert tab.peaks() == peaks_of(design)
    tab.button("Undo").click()
    tab.drawn()
    assert tab.peaks() == designed

    # The lot has room for one pond only, so none is left.
    clear = ponds_in(design).centroid.buffer(12).envelope
    tab.button("Keep clear").click()
    for corner in clear.exterior.coords:
        page.mouse.click(*tab.pixel(*corner))
    tab.designed()
    assert ponds_in(design).is_empty
    expect(page.locator("#remarks")).to_contain_text("No basin fits")
    expect(page.locator("#verdict")).to_contain_text("Not met: runoff rate")


def test_the_same_proposal_in_both_views(new_tab):
    tab = new_tab()
    tab.find("12 mill")
    tab.box("Roof or paving", 120, -120, 280, 120)
    tab.expect_verdict("Required", "Required")
    tab.button("Design", "nav").click()
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_url("**/design?*")
    expect(tab.page.locator("#verdict")).to_contain_text("Stormwater permit: Required")
    state_facts(DesignTab(tab), {"Use after the work": "Industrial"})
    tab.button("Counter").click()
    expect(tab.page.locator("#in-force")).to_contain_text("Use after the work: Industrial")
