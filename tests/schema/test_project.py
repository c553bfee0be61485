"""The [project] table, as people type it."""

import tomllib
from datetime import date
from pathlib import Path

import pytest

from siteanalysis.errors import InputError
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.render.design.site_text import site_text
from siteanalysis.schema.proposal import SiteFile


def site(text):
    return validated(SiteFile, tomllib.loads(f"[project]\n{text}"), Path("site.toml"))


@pytest.mark.parametrize(
    "typed",
    [
        "2027-05-15",
        "2027-05-15T07:00:00",
        '"2027-05-15"',
        '"5/15/2027"',
        '"15.05.2027"',
        '"May 15, 2027"',
        '"15-may-2027"',
    ],
)
def test_a_date_in_any_spelling(typed):
    assert site(f"start = {typed}").project.start == date(2027, 5, 15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('start = "5/6/2027"', "either way round"),
        ('start = "spring"', "should be a date"),
        ("start = 2027", "should be a date"),
        ("start = 2027-05-15\nend = 2027-05-14", "before it starts"),
        ("owner = true", "text in quotes"),
        ("prices.silt_fence_per_ft = -1", "greater than or equal to 0"),
        ("prices.silt_fence = 1", "silt_fence_per_ft"),
    ],
)
def test_what_cannot_be_read_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        site(text)


def test_an_empty_text_is_not_given_and_a_number_is_text():
    project = site('Owner = "  "\nnumber = 2714\nend = ""').project
    assert (project.owner, project.number, project.end) == (None, "2714", None)


def test_a_design_keeps_the_table():
    file = site(
        'owner = "A & B"\nstart = 2027-05-15\n[project.prices]\ninlet_each = "$2,400"\n'
        "pipe_per_ft = { 12 = 48, 18 = 61.5 }"
    )
    assert (file.project.prices.inlet_each, file.project.prices.pipe_per_ft[18]) == (2400, 61.5)
    again = validated(SiteFile, tomllib.loads(site_text(file, None)), Path("site.toml"))
    assert again.project == file.project
