"""Reading the ordinance, with any amendments."""

from functools import cache
from pathlib import Path

from siteanalysis.ingest.inputs import record_file
from siteanalysis.ingest.tables import validated
from siteanalysis.ingest.text import read_toml
from siteanalysis.model.notes import Notes
from siteanalysis.ordinance.law import Law, chapter_140


@cache
def _unamended() -> Law:
    return Law.model_validate(chapter_140())


def read_law(path: Path | None, notes: Notes) -> Law:
    """Return Chapter 140, under a user's own file if one is named."""
    if path is None:
        return _unamended()
    law = validated(Law, chapter_140(read_toml(path, "settings.ordinance")), path)
    record_file(notes, "settings.ordinance", path)
    return law
