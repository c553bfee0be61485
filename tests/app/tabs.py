"""The app's page in Chromium, as a person works it."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.counter_study import degrees

expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, page):
        self.page, self.warned = page, []

    def button(self, name, within="body"):
        return self.page.locator(within).get_by_role("button", name=name, exact=True)

    def settled(self):
        self.page.wait_for_selector('body[aria-busy="false"]')

    def pixel(self, x, y):
        script = """async ([lng, lat]) => {
            const { map } = await import("/static/map.js");
            const at = map.latLngToContainerPoint({ lat, lng });
            const box = map.getContainer().getBoundingClientRect();
            return [at.x + box.x, at.y + box.y];
        }"""
        return self.page.evaluate(script, list(degrees(x, y)))

    def find(self, typed):
        self.page.get_by_role("searchbox").fill(typed)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("path.site")).to_have_count(2)
        self.settled()

    def draw(self, tool, *points):
        self.button(tool, "#tools").click()
        for point in points:
            self.page.mouse.click(*self.pixel(*point))
        self.settled()

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end), steps=5)
        self.page.mouse.up()
        self.settled()

    def answer(self, question, choice):
        self.page.locator(".question", has_text=question).get_by_role(
            "button", name=choice
        ).first.click()
        self.settled()

    def expect_verdict(self, *words):
        expect(self.page.locator("#verdict strong")).to_have_text(list(words))

    def sizes(self):
        rows = self.page.locator("#shapes button.plain").all_inner_texts()
        return [float(row.split(", ")[1].split()[0].replace(",", "")) for row in rows]

    def save(self, name):
        self.button("Save", "nav").click()
        self.page.get_by_label("Name", exact=True).fill(name)
        self.page.keyboard.press("Enter")

    def box(self, tool, west, south, east, north):
        self.button(tool, "#tools").click()
        self.drag((west, south), (east, north))

    def look_at(self, x, y, zoom=18):
        script = """async ([lng, lat, zoom]) => {
            (await import("/static/map.js")).map.setView({ lat, lng }, zoom, { animate: false });
        }"""
        self.page.evaluate(script, [*degrees(x, y), zoom])

    def state(self, label, value):
        """Give an answer that may not have been asked for."""
        if self.page.get_attribute("#all-facts", "aria-pressed") != "true":
            self.page.click("#all-facts")
        control = self.page.locator("#facts label", has_text=label).first.locator("input, select")
        if isinstance(value, str):
            control.select_option(label=value)
        else:
            control.fill(str(value))
            control.blur()
        self.settled()

    def in_force(self):
        chips = self.page.locator("#in-force button:has(b)").all_inner_texts()
        return dict(chip.split(": ", 1) for chip in chips)

    def parcels(self, *addresses):
        titles = self.page.locator(".parcel h3")
        expect(titles).to_have_count(len(addresses))
        expect(titles).to_contain_text(list(addresses))

    def upload(self, files):
        chosen = [
            {"name": n, "mimeType": "text/plain", "buffer": data} for n, data in files.items()
        ]
        self.page.set_input_files("#file", chosen)

    def roles(self):
        self.page.wait_for_selector("dialog[open] select")
        return {
            row.locator("span").inner_text().split("\n")[0]: row.locator("select").input_value()
            for row in self.page.locator("dialog label.row").all()
        }

    def reload(self):
        self.page.reload()
        self.settled()

    def to_send(self):
        return self.page.evaluate('async () => (await import("/static/draft.js")).toSend()')


@contextmanager
def tabs_on(browser, address):
    """Yield a way to open tabs. Any console error, or request to another address, fails."""
    contexts, faults = [], []

    def open_tab(path="", **options):
        if options or not contexts:
            contexts.append(
                browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
            )
        tab = Tab(page := contexts[-1].new_page())

        def on_dialog(dialog):
            (tab.warned if dialog.type == "beforeunload" else faults).append(dialog.message)
            dialog.accept()

        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
        own = (address, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.on("dialog", on_dialog)
        page.goto(address + path)
        tab.settled()
        return tab

    try:
        yield open_tab
    finally:
        for context in contexts:
            context.close()
    assert faults == []
