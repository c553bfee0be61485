"""Reading a package as its reviewer would."""

import itertools
import re
from datetime import date

import pypdfium2
import shapely

from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.sheets import plan_set
from siteanalysis.schema.input_log import InputLog
from siteanalysis.workflows.site import analyze
from siteanalysis.workflows.steps.package import package_of

DAY = "2027-03-01"
# What only the applicant can bring, of the two plans' items: the seal, and others' permits.
APPLICANTS = {"140-11A(5)", "140-11A(5)(l)"}
_SYNTAX = re.compile(
    r"\b[a-z]+(_[a-z0-9]+)+\b(?!\.[a-z])|\[+[a-z_.]+\]+|\b[a-z]+ = (true|false|\")|\.toml"
    r"|\b(site|proposal|layers|settings|storms|design|practices|project)\.(?!dxf)[a-z]{3}"
    r"|result\.json|(sheets|report|memo)\.pdf|grading\.(tif|xml)|tables\.xlsx"
)


def pages(path):
    texts = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return [" ".join(text.replace("\u200b", "").split()) for text in texts]


def pdfs(folder):
    return {path.name: pages(path) for path in folder.glob("*.pdf")}


def text_at(item, texts):
    """Return the words of the pages that an item names, each of which has to hold its heading."""
    named = [
        ("sheets.pdf" if word == "Sheet" else "report.pdf", int(number))
        for word, number in re.findall(r"(Sheet|Page) (\d+)", item.where)
    ]
    assert named, item.section
    assert set(named) == {(place.file, place.page) for place in item.places}
    for place in item.places:
        assert place.heading in texts[place.file][place.page - 1], (item.section, place)
    return " ".join(texts[file][number - 1] for file, number in named)


def program_syntax(texts):
    return {
        page[max(found.start() - 30, 0) : found.end() + 20]
        for own in texts.values()
        for page in own
        for found in _SYNTAX.finditer(page)
    }


def package_for(path, sheet="11x17"):
    log = InputLog()
    return package_of(analyze(path, log), log, date.fromisoformat(DAY), sheet)


def sheets_of(package):
    return plan_set(BaseMap(package))


def misplaced_words(sheet):
    """Return the words that lie on others, or past the sheet's border."""
    paper = sheet.whole
    boxes = [text.outline for text in paper.texts]
    border = shapely.box(0.45, 0.45, paper.width_in - 0.45, paper.height_in - 0.45)
    pairs = shapely.STRtree(boxes).query(boxes, "intersects").T
    colliding = [(paper.texts[a].words, paper.texts[b].words) for a, b in pairs if a < b]
    outside = itertools.compress(paper.texts, ~shapely.contains(border, boxes))
    return colliding + [text.words for text in outside]
