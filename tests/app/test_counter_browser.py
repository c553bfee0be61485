"""The app in Chromium. A test fails on any console error, and on any request to another address."""

import zipfile

import pypdfium2
import pytest
from playwright.sync_api import expect

from siteanalysis import analyze_site
from tests.app.test_counter import dxf_bytes
from tests.builders import line, permits, rectangle
from tests.counter_study import NASTY

SQUARE = [(170, -25), (220, -25), (220, 25), (170, 25), (170, -25)]


def test_from_an_address_to_a_package(new_tab, counter):
    tab = new_tab()
    page = tab.page
    tab.find("12 mill")
    expect(page.locator(".parcel")).to_contain_text("60,000 sq ft")
    tab.draw("Disturbed ground", *SQUARE)
    assert tab.sizes() == [pytest.approx(2500, rel=0.03)]
    expect(page.locator(".label.side")).to_have_count(4)
    tab.expect_verdict("Undetermined", "Undetermined")
    tab.answer("be used for?", "One- or two-family home")
    for question in ("subdivision plat", "survey map"):
        tab.answer(question, "No")
    for question in ("earth is dug", "road or drive", "since the ordinance"):
        tab.answer(question, "None")
    tab.expect_verdict("Not required", "Not required")
    expect(page.locator("#questions")).to_be_hidden()

    tab.drag((220, 25), (270, 75))
    tab.button("All still right").click()
    tab.answer("used for now", "One- or two-family home")
    tab.answer("may be exempt", "None of these")
    tab.expect_verdict("Required", "Not required")
    assert tab.sizes() == [pytest.approx(5000, rel=0.03)]
    less = f"{tab.sizes()[0] - 4000:,.0f} sq ft less would be under 140-5A."
    page.locator(".finding", has_text=less).click()
    expect(page.locator("path.cause").last).to_be_visible()
    for _ in range(4):
        tab.button("Undo").click()
    tab.expect_verdict("Not required", "Not required")
    for _ in range(4):
        tab.button("Redo").click()

    drawing = dxf_bytes(ROOF=rectangle(24, 24, 195, 0), DRIVE=line((195, 12), (195, 150)))
    with page.expect_file_chooser() as chooser:
        tab.button("From a file").click()
    chooser.value.set_files({"name": "plan.dxf", "mimeType": "image/vnd.dxf", "buffer": drawing})
    tab.button("Add to the drawing").click()
    expect(page.locator("#verdict")).to_contain_text("New road or drive")
    sizes, findings = tab.sizes(), page.text_content("#findings")
    assert sizes[1:] == [138, 576]

    page.reload()
    tab.expect_verdict("Required", "Not required")
    assert tab.sizes() == sizes
    tab.save("Garage")
    expect(page.locator("#saved-as")).to_have_text("GarageSaved")
    result = analyze_site(counter.folder / "sites/garage/site.toml")
    assert permits(result) == ("required", "not_required")
    assert all(found.statement in findings for found in result.findings[:5])

    tab.button("New").click()
    expect(page.locator("#shapes")).to_be_hidden()
    tab.button("Open").click()
    page.locator("dialog").get_by_text("sites/garage").click()
    tab.expect_verdict("Required", "Not required")
    assert page.text_content("#findings") == findings

    with page.expect_download(timeout=120_000) as memo:
        tab.button("Memo").click()
    [sheet] = pypdfium2.PdfDocument(memo.value.path())
    assert result.findings[0].statement[:30] in sheet.get_textpage().get_text_range()
    with page.expect_download(timeout=120_000) as package:
        tab.button("Full package").click()
    assert package.value.suggested_filename == "garage-package.zip"
    assert {"report.pdf", "sheets.pdf", "site.dxf"} < set(
        zipfile.ZipFile(package.value.path()).namelist()
    )
    assert [path.name for path in (counter.folder / "sites").iterdir()] == ["garage"]


@pytest.mark.slow
def test_mistakes_get_a_message_and_the_work_stays(new_tab):
    tab = new_tab()
    page = tab.page
    tab.find("0806-01")
    tab.button("Roof or paving", "#tools").click()
    tab.drag((120, 60), (160, 120))
    tab.draw("Disturbed ground", (170, -25), (220, 25), (220, -25), (170, 25), (170, -25))
    expect(page.locator("#verdict")).to_contain_text("crosses itself")
    expect(page.locator("path.fault")).to_be_visible()
    expect(page.locator(".finding")).to_have_count(0)
    page.keyboard.press("Delete")
    tab.expect_verdict("Undetermined", "Undetermined")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["nonsense"], "<b>plan.dxf"));
        const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
        document.querySelector("#map").dispatchEvent(drop);
    }""")
    expect(page.get_by_role("alert")).to_contain_text("cannot be read as a DXF")
    tab.button("New").click()
    tab.button("Cancel", "dialog").click()
    assert tab.sizes() == [pytest.approx(2400, rel=0.03)]


@pytest.mark.slow
def test_no_answer_is_given_or_kept_by_accident(new_tab):
    tab = new_tab()
    page = tab.page
    page.get_by_role("searchbox").fill("mill")
    page.keyboard.press("Enter")
    expect(page.locator("#matches button:focus")).to_have_count(1)
    tab.find("0806-01")
    tab.draw("Disturbed ground", *SQUARE[:4])
    page.keyboard.press("Control+z")
    page.reload()
    expect(page.locator("path.placed")).to_have_count(3)
    tab.button("Finish").click()
    tab.expect_verdict("Undetermined", "Undetermined")

    box = page.locator(".question", has_text="subdivision plat").get_by_text("No").bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + box["height"] - 4)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        tab.settled()
    answers = page.locator("#facts label:visible")
    expect(answers).to_have_count(1)

    tab.answer("earth is dug", "None")
    page.get_by_label("Cut plus fill").fill("500 cy")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Cut plus fill")).to_have_value("0")
    page.get_by_role("button", name="Delete Disturbed").click()
    tab.find("0806-02")
    expect(answers).to_have_count(0)


@pytest.mark.slow
def test_two_tabs_keep_their_own_work(new_tab):
    one, other = new_tab(), new_tab()
    one.find("0806-01")
    one.draw("Disturbed ground", *SQUARE)
    other.page.reload()
    other.settled()
    assert other.sizes() == []
    # Work that is drawn first finds its own parcel.
    other.draw("Drive", (330, -100), (470, -100), (470, -100))
    expect(other.page.locator(".parcel h3")).to_contain_text("14 Mill Street")
    one.save("Same")
    expect(one.page.locator("#saved-as")).to_have_text("SameSaved")
    other.save("same")
    expect(other.page.locator("dialog")).to_contain_text("is there already")
    one.page.reload()
    one.settled()
    assert one.sizes() == [pytest.approx(2500, rel=0.03)]


@pytest.mark.slow
def test_by_keyboard_alone(new_tab):
    tab = new_tab()
    page, keys = tab.page, tab.page.keyboard

    def tab_to(selector):
        for _ in range(90):
            if page.evaluate("(s) => document.activeElement.matches(s)", selector):
                return
            keys.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    keys.type("mill")
    expect(page.locator("#matches button")).to_have_count(3)
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(page.locator(".parcel h3")).to_contain_text("12 Mill Street")
    tab_to('[data-tool="impervious"]')
    keys.press("Enter")
    tab_to("#typed input")
    keys.type("100")
    keys.press("Tab")
    keys.type("200")
    keys.press("Enter")
    tab.expect_verdict("Required", "Required")
    assert tab.sizes() == [20_000]
    expect(page.locator("#findings")).to_contain_text("at least 1 sq ft less")
    tab_to('.finding[name="140-6A"]')
    keys.press("Space")
    expect(page.locator(".finding:focus")).to_have_attribute("aria-pressed", "true")
    tab_to('button[data-tool="trace"]')
    keys.press("Enter")
    tab_to("#map")
    keys.press("Enter")
    expect(page.locator("#water")).to_contain_text("Invented Creek")
    expect(page.locator("path.downstream").last).to_be_attached()


@pytest.mark.slow
def test_on_a_tablet_by_touch(new_tab):
    tab = new_tab(viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True)
    page = tab.page
    page.touchscreen.tap(*tab.pixel(-250, 0))
    expect(page.locator(".parcel h3")).to_contain_text(NASTY)
    tab.button("Add a parcel").tap()
    page.touchscreen.tap(*tab.pixel(200, 0))
    expect(page.locator(".parcel")).to_have_count(2)
    tab.button("Disturbed ground", "#tools").tap()
    for point in [(120, -100), (280, -100), (280, 100)]:
        page.touchscreen.tap(*tab.pixel(*point))
    tab.button("Finish").tap()
    tab.expect_verdict("Required", "Undetermined")
    tab.save(NASTY)
    expect(page.locator("#saved-as b")).to_have_text(NASTY)
    for part in ("#verdict", "#tools", "nav"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 768
