"""The manual's files, links and reference. test_manual.py runs its commands."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer

import siteanalysis
from siteanalysis.cli.main import app
from siteanalysis.schema.design import RunoffModel
from siteanalysis.schema.proposal import SiteFile

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("page", "model"),
    [
        ("files.md", SiteFile),
        ("formats.md", SiteFile),
        ("runoff.md", RunoffModel),
        ("soil-loss.md", SiteFile),
        ("report.md", SiteFile),
    ],
)
def test_examples_are_valid(page, model):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert model.model_validate(tomllib.loads("".join(blocks))).model_fields_set


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (page.parent / file if file else page, anchor)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")]
        for file, anchor in re.findall(r"]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    ]
    assert len(links) > 50
    assert [file for file, _ in links if not file.exists()] == []
    assert [(file, at) for file, at in links if at and at not in anchors(file)] == []


def test_each_command_in_the_text_is_also_in_a_block_that_is_run():
    text = "".join(p.read_text("utf-8") for p in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    fenced = re.findall(r"```(\w*)\n(.*?)```", text, re.S)
    pattern = r"^(?:python3 run.py )?siteanalysis (.*)"
    shown = [(kind, line) for kind, block in fenced for line in re.findall(pattern, block, re.M)]
    assert [line for kind, line in shown if kind != "sh"] == []

    def parts(lines):
        """Each command alone, and with each of its options."""
        commands = [shlex.split(line, comments=True) for line in lines]
        return {(c[0], word) for c in commands for word in c if word == c[0] or word[:2] == "--"}

    run = parts(line for _, line in shown)
    assert {name for name, _ in run} >= set(typer.main.get_command(app).commands)
    assert parts(re.findall(r"`siteanalysis ([a-z][^`]*)`", text)) - run == set()


def test_the_reference_has_every_command_option_and_name():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        [row] = re.findall(rf"^\| \[?`{name} .*", page, re.M)
        flags = {flag for p in command.params for flag in p.opts if flag.startswith("--")}
        assert set(re.findall(r"--[a-z-]+", row)) == flags
    assert [name for name in siteanalysis.__all__ if f"`{name}`" not in page] == []
