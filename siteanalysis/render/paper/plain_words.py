"""A result's sentences without the keys, tables and file names that mean nothing on paper."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel

from siteanalysis.schema.package import Package
from siteanalysis.schema.plan import GRADING_FILE, SHAPES_FILE
from siteanalysis.schema.result import SiteResult

_Record = TypeVar("_Record", bound=BaseModel)
_TABLE = r"(?:site|proposal|layers|settings|storms|design|practices|offsite|soil_loss|project)"
_SNAKE = r"[a-z][a-z0-9]*(?:_(?:\d\.\d|[a-z0-9])+)+"
_KEY = rf"(?:{_TABLE}\.(?!dxf|dwg|gpkg|shp|tif|xml|csv|kml|zip|geojson)[a-z_.]*[a-z]|{_SNAKE})"
# In order: our files; advice on what to type; set phrases; a key in brackets; a key that is set;
# and any other key.
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (re.escape(SHAPES_FILE.name), "the design's drawing"),
    (r"grading\.xml|" + re.escape(GRADING_FILE.name), "the finished grade"),
    (r"\b[\w-]+\.toml\b", "the project's description"),
    (rf"(?<=[.?]) [^.?]*\[+(?:{_TABLE}|pond|reach)\]+[^.?]*\.", ""),
    (r"(?<=[.?]) [^.?]*\{ path = [^}]*\}\.", ""),
    (r"site\.drained is not stated", "whether they are drained is not stated"),
    (r"building_only = true", "work on the building alone"),
    (r'exemption = "\w+"', "a statement in the application"),
    (rf" \((?:{_KEY}(?:, | or | and )?)+\)", ""),
    (r"\b([a-z_.]+) = true\b", r"\1"),
    (r"\b([a-z_.]+) = false\b", r"no \1"),
    (r'\b([a-z_.]+) = "([^"]*)"', r"the \1 for \2"),
    (
        rf"(?<![\w./-]){_KEY}\b(?!\.\w)",
        lambda key: re.sub(rf"^{_TABLE}\.", "", key[0]).replace("_", " "),
    ),
]


def plain(words: str, names: list[str]) -> str:
    """Rewrite one of the program's sentences. The user's own `names` in it are left as typed."""
    held = [name for name in sorted(names, key=len, reverse=True) if name and name in words]
    # Each name stands aside as a character of a plane that is for private use.
    for number, name in enumerate(held):
        words = words.replace(name, chr(0xF0000 + number))
    opens_with_file = words.startswith((SHAPES_FILE.name, GRADING_FILE.stem))
    for pattern, replacement in _REWRITES:
        words = re.sub(pattern, replacement, words)
    if opens_with_file:
        words = words[:1].upper() + words[1:]
    return words.translate({0xF0000 + number: name for number, name in enumerate(held)})


def _users_names(package: Package) -> list[str]:
    """Return what the user has named, of the names that could be taken for a key."""
    runoff, facts = package.result.runoff, package.facts
    names = [each.name for each in (*runoff.outlets, *runoff.subareas, *facts.nodes)]
    names += facts.practices.thermal or []
    return [name for name in names if re.search(r"[_=\[.]", name)]


def on_paper(package: Package) -> Package:
    """Return the package with each of its result's sentences in plain words."""
    return replace(package, result=_result_on_paper(package))


def _result_on_paper(package: Package) -> SiteResult:
    result, names = package.result, _users_names(package)

    def each(sentences: list[str]) -> list[str]:
        return list(dict.fromkeys(plain(words, names) for words in sentences))

    def reworded(record: _Record, *fields: str) -> _Record:
        said = {field: getattr(record, field) for field in fields}
        return record.model_copy(
            update={
                field: each(words) if isinstance(words, list) else plain(words, names)
                for field, words in said.items()
                if words
            }
        )

    asked, loss = result.runoff.question_detail, result.soil_loss
    runoff = {
        "question": asked and plain(asked.words, names),
        "proposed_basins": [reworded(b, "description") for b in result.runoff.proposed_basins],
    }
    said = ("statement", "source", "margin", "notes", "for_reviewer")
    questions = [replace(q, words=plain(q.words, names)) for q in result.question_details]
    warnings = [replace(w, words=plain(w.words, names)) for w in result.warning_details]
    return result.model_copy(
        update={
            "findings": [reworded(finding, *said) for finding in result.findings],
            "other_permits": [reworded(other, "statement") for other in result.other_permits],
            "runoff": result.runoff.model_copy(update=runoff),
            "soil_loss": loss and reworded(loss, "typed"),
            "question_details": questions,
            "questions": [question.words for question in questions],
            "warning_details": warnings,
            "warnings": each([warning.words for warning in warnings]),
            "provenance": result.provenance.model_copy(
                update={"assumptions": each(package.assumptions)}
            ),
        }
    )
