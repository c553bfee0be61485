"""The design view in Chromium, as an engineer works it."""

from playwright.sync_api import expect

from tests.app.tabs import Tab

DESIGN_MS = 600_000


class DesignTab(Tab):
    def __init__(self, tab):
        super().__init__(tab.page)
        self.page.set_default_timeout(60_000)

    def step(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.settled()

    def drop(self, files, name):
        self.page.set_input_files("#file", files)
        self.page.get_by_label("Name of the new site").fill(name)
        self.button("Start a new site").click()
        self.page.wait_for_selector("#layers select")
        self.settled()

    def give(self, label, value, within="#details"):
        control = self.page.locator(within).get_by_label(label).locator("visible=true").first
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(str(value))
            control.blur()
        self.settled()

    def designed(self):
        expect(self.page.locator("#progress")).to_be_visible(timeout=120_000)
        expect(self.page.locator("#progress")).to_be_hidden(timeout=DESIGN_MS)
        self.drawn()

    def drawn(self):
        self.settled()
        self.page.evaluate("""async () => {
            const [held, drawing] = await Promise.all(
                ["site", "plan"].map((name) => import(`/static/design/${name}.js`)));
            while (drawing.plan?.id !== held.site.check?.map_id) {
                await new Promise((resolve) => setTimeout(resolve, 50));
            }
        }""")

    def headline(self):
        return self.page.locator("#verdict strong").inner_text()

    def peaks(self):
        cells = self.page.locator("#peaks td").all_inner_texts()
        return [float(cell.split()[-1]) for cell in cells]

    def choose(self, name):
        self.step("Design")
        self.page.locator("#structures button", has_text=name).first.click()
        expect(self.page.locator("#part h3")).to_contain_text(name)
        self.settled()
