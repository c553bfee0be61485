"""In Chromium: the verdict belongs to what is on the screen, and no work is lost."""

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from siteanalysis import analyze_site
from siteanalysis.app.questions import QUESTIONS, plainly
from tests.app.test_counter import dxf_bytes
from tests.builders import permits, rectangle
from tests.counter_study import LOTS, feet

A_HOME = {
    "Use after the work": "One- or two-family home",
    "Subdivision plat": "No",
    "Certified survey map": "No",
    "Cut plus fill": 10,
    "New roofs and paving": 0,
    "Longest new drive": 0,
    "Use now": "One- or two-family home",
    "Added since the ordinance": 0,
}
OF_THE_PARCEL = {"Use now", "Added since the ordinance"}
OF_THE_DRAWING = {"Cut plus fill", "New roofs and paving", "Longest new drive"}
OF_THE_PROPOSAL = {"Use after the work", "Subdivision plat", "Certified survey map"}


@pytest.fixture
def garden(new_tab):
    """A small job at 12 Mill Street that needs no permit."""
    tab = new_tab()
    tab.find("12 mill")
    tab.look_at(250, 0)
    tab.box("Disturbed ground", 170, -25, 220, 25)
    for label, value in A_HOME.items():
        tab.state(label, value)
    tab.expect_verdict("Not required", "Not required")
    assert tab.in_force().keys() == A_HOME.keys()
    return tab


def test_answers_and_parcels_follow_the_drawing(garden):
    tab, page = garden, garden.page
    tab.drag((220, 25), (230, 30))
    assert tab.in_force().keys() == A_HOME.keys() - OF_THE_DRAWING
    tab.expect_verdict("Undetermined", "Not required")
    tab.button("All still right").click()
    tab.expect_verdict("Not required", "Not required")

    tab.drag((230, 30), (340, 25))
    tab.parcels("12 Mill Street", "14 Mill Street")
    expect(page.get_by_role("alert")).to_contain_text("now 12 Mill Street and 14 Mill Street")
    assert tab.in_force() == {}
    tab.reload()
    page.keyboard.press("Control+z")
    expect(page.get_by_role("alert")).to_contain_text("Undid moving a corner of the disturbed")
    tab.parcels("12 Mill Street")
    tab.expect_verdict("Not required", "Not required")

    page.get_by_role("button", name="Delete Disturbed").click()
    tab.box("Disturbed ground", 320, -25, 370, 25)
    tab.parcels("14 Mill Street")
    tab.expect_verdict("Undetermined", "Undetermined")
    assert tab.in_force() == {}
    expect(page.locator("#in-force")).to_contain_text("8 earlier answers are not counted")


@pytest.mark.slow
def test_going_on_to_another_address_starts_afresh(garden):
    tab, page = garden, garden.page
    page.get_by_role("searchbox").fill("14 Mill St")
    page.keyboard.press("Enter")
    tab.button("Start a new proposal here").click()
    tab.button("Discard it").click()
    tab.parcels("14 Mill Street")
    tab.box("Disturbed ground", 320, -25, 370, 25)
    tab.expect_verdict("Undetermined", "Undetermined")
    expect(page.locator("#in-force")).to_be_empty()


@pytest.mark.slow
def test_an_upload_replaces_or_adds_as_it_is_told(garden):
    tab = garden
    tab.upload({"roof.dxf": dxf_bytes(ROOF=rectangle(20, 20, 195, 0))})
    tab.button("Add to the drawing").click()
    expect(tab.page.locator("#shapes .row")).to_have_count(2)
    tab.settled()
    assert tab.in_force().keys() == OF_THE_PROPOSAL | OF_THE_PARCEL
    tab.upload({"other.dxf": dxf_bytes(LIMITS=rectangle(30, 30, 20, 80))})
    tab.button("Replace the drawing").click()
    tab.parcels("10 Mill Street")
    assert (tab.sizes(), tab.in_force()) == ([900], {})


@pytest.mark.slow
def test_none_of_these_is_saved_and_unsaved_work_is_warned_of(garden, new_tab):
    tab, page = garden, garden.page
    tab.drag((220, 25), (280, 90))
    tab.button("All still right").click()
    tab.answer("may be exempt", "None of these")
    tab.reload()
    assert len(tab.warned) == 1
    tab.save("Yard")
    expect(page.locator("#saved-as")).to_have_text("YardSaved")
    tab.reload()
    assert len(tab.warned) == 1

    other = new_tab()
    other.button("Open").click()
    other.page.locator("dialog").get_by_text("sites/yard").click()
    other.expect_verdict("Required", "Not required")
    assert other.in_force()["Exemption"] == "None of these"
    expect(other.page.locator("#questions")).not_to_contain_text("may be exempt")

    tab.draw("Drive", (200, 100), (200, 130))
    tab.reload()
    expect(page.locator("path.placed")).to_have_count(2)
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)
    assert len(tab.warned) == 3


@pytest.mark.slow
def test_the_rest_of_a_saved_file_does_not_go_along_to_other_ground(new_tab, counter):
    folder = counter.folder / "sites/plan"
    folder.mkdir(parents=True)
    (folder / "a.dxf").write_bytes(
        dxf_bytes(A=rectangle(30, 30, 200, 0), B=rectangle(20, 20, 200, 90))
    )
    (folder / "site.toml").write_text(
        'crs = 7599\n[site]\nparcel_ids = "0806-01"\n'
        'existing_impervious = {path = "a.dxf", layer = "B"}\n'
        '[proposal]\ndisturbance = {path = "a.dxf", layer = "A"}\n'
    )
    tab = new_tab()
    tab.button("Open").click()
    tab.page.locator("dialog").get_by_text("sites/plan").click()
    tab.expect_verdict("Undetermined", "Undetermined")
    tab.look_at(300, 0)
    tab.box("Disturbed ground", 320, -25, 370, 25)
    tab.expect_verdict("No answer yet")
    expect(tab.page.locator("#verdict")).to_contain_text("site.existing_impervious")
    tab.button("Go on without them").click()
    tab.expect_verdict("Undetermined", "Undetermined")
    assert tab.to_send()["source"] is None


@pytest.mark.slow
def test_recorded_paving_counts_against_the_next_job(new_tab):
    tab = new_tab()
    page = tab.page
    tab.find("12 mill")
    tab.look_at(250, 0)
    tab.box("Disturbed ground", 120, -40, 280, 40)
    for sqft, name in [(9_000, "Barn"), (8_000, "Shed")]:
        tab.state("New roofs and paving", sqft)
        tab.button("Record it").click()
        page.get_by_label("Name", exact=True).fill(name)
        page.keyboard.press("Enter")
        page.get_by_label("It is").select_option("built")
        tab.button("Record", "dialog").click()
        expect(page.get_by_role("alert")).to_contain_text(f"{name}, parcel 0806-01, {sqft:,} sq ft")
        tab.button("New").click()
        tab.find("12 mill")
        tab.look_at(250, 0)
        tab.box("Disturbed ground", 120, *((-140, 280, -60) if name == "Barn" else (60, 280, 140)))
    expect(page.locator(".parcel")).to_contain_text("17,000 sq ft on record, so at most 3,000 left")
    tab.state("New roofs and paving", 3_500)
    tab.expect_verdict("Required", "Required")


@pytest.mark.slow
def test_other_permits_and_the_protective_area(new_tab):
    tab = new_tab()
    tab.look_at(100, 0, 17.5)
    tab.box("Roof or paving", 20, -130, 280, 130)
    expect(tab.page.locator("#verdict")).to_contain_text("Other permits to ask about")
    notice = tab.page.locator('.finding[name="wdnr_construction_site"] .chip')
    expect(notice).to_have_text("yes")
    expect(tab.page.locator("path.protective")).to_be_visible()
    tab.page.locator('.finding[name="wdnr_protective_area"]').click()
    expect(tab.page.locator("path.cause").last).to_be_visible()


class Visitor:
    """Does things at random, and remembers what was on the screen at each answer."""

    def __init__(self, tab, seed):
        self.tab, self.page, self.rng = tab, tab.page, np.random.default_rng(seed)
        self.answered_on = set()

    def _box(self):
        x, y = self.rng.uniform(40, 400), self.rng.uniform(-110, 40)
        return x, y, x + self.rng.uniform(25, 90), y + self.rng.uniform(25, 70)

    @staticmethod
    def context(label, sent):
        if label in OF_THE_DRAWING:
            return label, str([shape["rings"] for shape in sent["shapes"]])
        return (label, str(sorted(sent["parcel_ids"]))) if label in OF_THE_PARCEL else None

    def choose(self):
        self.page.get_by_role("searchbox").fill(f"{self.rng.choice([10, 12, 14])} mill st")
        with self.page.expect_response("**/page/parcels?"):
            self.page.keyboard.press("Enter")
        self.page.wait_for_timeout(200)
        if self.page.locator("dialog[open]").count():
            self.tab.button("Add it to this site").click()
            self.page.wait_for_timeout(100)

    def draw(self):
        self.tab.box(str(self.rng.choice(["Disturbed ground", "Roof or paving"])), *self._box())

    def move(self):
        if self.tab.sizes():
            self.page.locator("#shapes button.plain").last.press("Enter")
            key = f"Shift+Arrow{self.rng.choice(['Left', 'Right'])}"
            for _ in range(8):
                self.page.keyboard.press(key)

    def delete(self):
        if self.tab.sizes():
            self.page.locator("#shapes button.close").first.click()

    def answer(self):
        for label in self.rng.choice(list(A_HOME), 5, replace=False) if self.tab.sizes() else []:
            is_more = label == "Cut plus fill" and self.rng.random() < 0.4
            self.tab.state(str(label), 900 if is_more else A_HOME[label])
            self.answered_on.add(self.context(label, self.tab.to_send()))

    def confirm(self):
        while (button := self.page.locator("#set-aside .row:visible").first).count():
            label = button.inner_text().split(":")[0]
            button.get_by_text("Still right").click()
            self.answered_on.add(self.context(label, self.tab.to_send()))

    def upload(self):
        choices = ["Add to the drawing", *(["Replace the drawing"] if self.tab.sizes() else [])]
        self.tab.upload({"a.dxf": dxf_bytes(LIMITS=shapely.box(*self._box()))})
        with self.page.expect_response("**/page/upload_shapes?*"):
            self.tab.button(str(self.rng.choice(choices))).click()
        expect(self.page.get_by_role("alert")).to_contain_text("1 shape from a.dxf")

    def undo(self):
        self.page.locator("#map").press("Control+y" if self.rng.random() < 0.2 else "Control+z")

    def save(self):
        if self.tab.sizes():
            with self.page.expect_response("**/page/save?"):
                self.tab.save("Visit")
            expect(self.page.locator("#saved-as")).to_have_text("VisitSaved")

    def reload(self):
        before = self.tab.to_send(), self.page.get_attribute("#undo", "title")
        self.tab.reload()
        assert (self.tab.to_send(), self.page.get_attribute("#undo", "title")) == before


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_after_any_step_the_verdict_is_that_of_the_saved_site(new_tab, counter, seed):
    visitor = Visitor(tab := new_tab(), seed)
    steps = ["choose", "draw", "move", "delete", "answer", "confirm", "upload", "undo"] * 2
    judged = 0
    for step in ["draw", "answer", *visitor.rng.permutation([*steps, "save", "reload", "answer"])]:
        tab.look_at(250, 0)
        getattr(visitor, step)()
        tab.settled()
        sent, words = tab.to_send(), tab.page.locator("#verdict strong").all_inner_texts()
        if not sent["shapes"]:
            assert words == []
            continue
        counter.post("save", sent | {"name": "Check"}, replace="yes")
        result = analyze_site(counter.folder / "sites/check")
        assert tuple(word.lower().replace(" ", "_") for word in words) == permits(result), step
        shown = tab.page.text_content("#findings")
        assert all(plainly(f.statement) in shown for f in result.findings if f.kind == "trigger")

        work = shapely.union_all(
            [feet({"type": "Polygon", "coordinates": each["rings"]}) for each in sent["shapes"]]
        )
        under = {number for number, lot in LOTS.items() if (lot & work).area > 51} - {"ROW"}
        assert under <= set(result.parcel_ids), step
        assert tab.in_force().keys() == {QUESTIONS[fact].label for fact in sent["facts"]}
        contexts = {visitor.context(label, sent) for label in tab.in_force()}
        assert contexts - {None} <= visitor.answered_on, step
        judged += 1
    assert judged >= 12
