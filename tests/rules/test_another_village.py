"""The ordinance of docs/another-village.md reaches every output, and none of Black Earth's does."""

import re
import sqlite3
import tomllib
import zipfile
from pathlib import Path

import openpyxl
import pytest
import tomlkit

import siteanalysis
from tests import package_cases
from tests.builders import Job, finding, permits, rectangle, run_command, write_model
from tests.counter_study import draft, drawn, running, write_study
from tests.render.reading import pages

ROOT = Path(__file__).parents[2]
NAME = "Sample Falls Code, Chapter 57"
BLACK_EARTHS = re.compile(
    r"140-\d|Chapter 140|Black Earth|\bVillage\b|Public Works|Type II\b|\b(2|10|100)-(year|yr)"
    r"|(?<![\d,.])(4,000 sq|20,000 sq|400 cu|125 ft|12 ?%)|over (6%|100 ft)"
)


def adopt(folder):
    """Write the city's file as the page says to, and return its name."""
    chapter = (ROOT / "siteanalysis/rules/black_earth/chapter140.toml").read_text("utf-8")
    [changes] = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/another-village.md").read_text("utf-8"), re.S
    )
    tables = tomllib.loads(chapter.replace("140-", "57-")) | tomllib.loads(changes)
    (folder / "chapter57.toml").write_text(tomlkit.dumps(tables), encoding="utf-8")
    return "chapter57.toml"


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(pages(path))
    if path.suffix == ".xlsx":
        return str([[sheet.title, *sheet.values] for sheet in openpyxl.load_workbook(path)])
    if path.suffix == ".docx":
        return zipfile.ZipFile(path).read("word/document.xml").decode()
    if path.suffix == ".gpkg":
        return "\n".join(sqlite3.connect(path).iterdump())
    return re.sub(r"base64,[\w+/=]+", "", path.read_text("utf-8"))


def outputs(folder, capsys):
    texts = {path.name: text_of(path) for path in folder.glob("[!.]*")}
    return texts | {"terminal": " ".join(capsys.readouterr().out.split())}


def leaks(texts):
    return {
        (name, text[max(found.start() - 40, 0) : found.end() + 20])
        for name, text in texts.items()
        for found in BLACK_EARTHS.finditer(text)
    }


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    study = write_study(tmp_path_factory.mktemp("city"))
    tables = tomllib.loads(study.read_text())
    tables["settings"]["ordinance"] = adopt(study.parent)
    study.write_text(tomlkit.dumps(tables))
    return study


def test_the_same_work_gets_another_verdict(job):
    assert permits(job.run()) == ("not_required", "not_required")
    job.settings["ordinance"] = adopt(job.folder)
    result = job.run()
    assert permits(result) == ("required", "not_required")
    assert (finding(result, "57-5A").value, finding(result, "57-5A").threshold) == (2000, 1500)
    assert not leaks({"notebook": result._repr_html_()})


def test_the_package(tmp_path, capsys):
    job = Job(tmp_path)
    package_cases.subdivision(job)
    job.settings["ordinance"] = adopt(tmp_path)
    assert run_command("report", job.write(), "-o", tmp_path / "out") == 0
    texts = outputs(tmp_path / "out", capsys)
    assert len(texts) == 13
    assert leaks(texts) == set()
    for name in ("report.pdf", "memo.pdf", "map.html", "result.json"):
        assert NAME in texts[name], name
        assert "17%" in texts[name], name
    assert "17%" in texts["sheets.pdf"]
    for name in ("report.pdf", "tables.xlsx", "hydrographs.csv", "swmm.inp"):
        assert re.search(r"200[-_]?(year|yr)", texts[name]), name
    assert "City Engineer" in texts["report.pdf"]
    result = siteanalysis.SiteResult.model_validate_json(texts["result.json"])
    assert [storm.years for storm in result.runoff.outlets[0].storms] == [1, 25, 200]


@pytest.mark.parametrize("facts", [package_cases.nothing_stated, package_cases.quarter_acre])
def test_questions_and_the_checklist(job, capsys, facts):
    facts(job)
    job.settings["ordinance"] = adopt(job.folder)
    assert run_command("site", job.write(), "-o", job.folder / "out") == 0
    assert leaks(outputs(job.folder / "out", capsys)) == set()


def test_the_batch_and_a_parcel(city, tmp_path, capsys):
    assert run_command("village", city, "-o", tmp_path / "all", "--pdf") == 0
    texts = outputs(tmp_path / "all", capsys)
    assert leaks(texts) == set()
    assert run_command("parcel", "14 Mill Street", "--study", city, "-o", tmp_path / "one") == 0
    texts |= outputs(tmp_path / "one", capsys)
    assert leaks(texts) == set()
    for name in ("map.html", "memo.pdf", "terminal"):
        assert "17%" in texts[name], name
    assert "57-11B(6)" in texts["cold_water.pdf"]


def test_a_runoff_model(tmp_path, capsys):
    model = tomllib.loads((ROOT / "siteanalysis/example/starter_model.toml").read_text("utf-8"))
    model["settings"]["ordinance"] = adopt(tmp_path)
    del model["soil_loss"]
    assert run_command("runoff", write_model(tmp_path, model), "-o", tmp_path / "out") == 0
    texts = outputs(tmp_path / "out", capsys)
    assert leaks(texts) == set()
    [field, _] = siteanalysis.analyze_runoff(tmp_path / "model.toml").runoff.subareas
    assert field.cn == 66


def test_the_counter(city):
    with running(city) as counter:
        work = draft(drawn("disturbance", rectangle(50, 40, 200, 0)), facts={})
        texts = {
            "page": counter.client.get("").text,
            "study": str(counter.get("study")),
            "findings": str(counter.post("findings", work)),
        }
    assert leaks(texts) == set()
    assert "500 sq ft less would be under 57-5A." in texts["findings"]
    assert "Slope over 17%" in texts["page"] + texts["study"]
