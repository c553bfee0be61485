"""The manual's examples and links."""

import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest

from siteanalysis.model.design import RunoffModel
from siteanalysis.model.proposal import SiteFile

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("page", "model"),
    [("files.md", SiteFile), ("formats.md", SiteFile), ("runoff.md", RunoffModel)],
)
def test_examples_are_valid(page, model):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert model.model_validate(tomllib.loads("".join(blocks))).model_fields_set


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"]\(([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 15
    assert [link for link in links if not link.exists()] == []


@pytest.mark.parametrize(
    ("script", "argument", "expected"),
    [
        ("planner", ".", "erosion_control='not_required'"),
        ("village", ".", "Invented Creek"),
        ("engineer", "sites/shop/site.toml", "[[pond]]"),
    ],
)
def test_pipelines(demo, monkeypatch, capsys, script, argument, expected):
    monkeypatch.setattr(sys, "argv", [script, str(demo[0] / argument)])
    runpy.run_path(str(ROOT / "pipelines" / f"{script}.py"))
    assert expected in capsys.readouterr().out
