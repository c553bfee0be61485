"""The commands, and the files that they write."""

import hashlib
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import geopandas
import jsonschema
import pytest

from siteanalysis import InputError, SiteResult, analyze_site, init_study, run_demo
from siteanalysis.example.village import write_village
from tests.builders import line, permits, plane, rectangle, run_command

SCHEMA = Path(__file__).parents[2] / "docs" / "result.schema.json"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_summary_leads_with_the_verdict_and_ends_with_the_questions(job, capsys):
    job.top["name"] = "[bold red]O'Brien[/] \x1b[2J :smile:"
    job.site["cold_water"] = True
    job.proposal["cut_fill_cuyd"] = None
    assert run_command("site", job.write(), "-o", job.folder / "out") == 0
    lines = capsys.readouterr().out.strip().splitlines()
    assert lines[0] == "[bold red]O'Brien[/]  [2J :smile:"
    assert lines[1].split() == ["Erosion", "control", "permit:", "UNDETERMINED", "140-5C"]
    assert "proposal.cut_fill_cuyd" in " ".join(
        lines[[x.strip() for x in lines].index("Open questions") :]
    )


def test_results_follow_the_published_schema(demo):
    folder, results = demo
    schema = json.loads(SCHEMA.read_text())
    assert schema == SiteResult.model_json_schema(mode="serialization")
    for name, result in results.items():
        text = (folder / "outputs" / name / "result.json").read_text()
        jsonschema.validate(json.loads(text), schema)
        assert json.loads(result.model_dump_json()) == json.loads(text)


def test_inputs_are_hashed_and_never_changed(job, tmp_path_factory):
    job.write()
    before = contents(job.folder)
    result = job.run(tmp_path_factory.mktemp("out"))
    assert contents(job.folder) == before
    assert {file.name: file.sha256 for file in result.provenance.inputs} == {
        path.name: hashlib.sha256(data).hexdigest() for path, data in before.items()
    }


def test_a_full_disk_leaves_the_earlier_result_whole(job, monkeypatch):
    out = job.folder / "out"
    job.run(out)
    before, calls = contents(out), []

    def fill_up(_):
        calls.append(1)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    job.proposal["cut_fill_cuyd"] = 900
    with pytest.raises(InputError, match="No space left"):
        job.run(out)
    assert contents(out) == before


def test_an_input_is_not_overwritten_by_a_result(job):
    (job.folder / job.shapes("a.geojson", rectangle(9, 9))).rename(job.folder / "result.json")
    job.proposal["disturbance"] = "result.json"
    with pytest.raises(InputError, match="an input"):
        job.run(job.folder)


def test_the_demo_has_three_verdicts_and_says_that_it_is_invented(demo):
    folder, results = demo
    assert {name: permits(result) for name, result in results.items()} == {
        "garage": ("not_required", "not_required"),
        "hillside": ("required", "not_required"),
        "shop": ("required", "required"),
    }
    for result in results.values():
        assert result.invented_data
        assert result.cold_water == "yes"
    for name in (*results, "watersheds"):
        assert "Invented data" in (folder / "outputs" / name / "map.html").read_text()


def test_the_demo_is_the_same_from_the_same_seed(demo, tmp_path):
    write_village(tmp_path, 140)
    for name in ("data/raw/dem.tif", "sites/shop/grading.tif"):
        assert (tmp_path / name).read_bytes() == (demo[0] / name).read_bytes()
    one, other = (geopandas.read_file(f / "data/raw/parcels.gpkg") for f in (tmp_path, demo[0]))
    assert one.equals(other)


def test_the_demo_does_not_overwrite_a_study(tmp_path):
    init_study(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"would overwrite siteanalysis\.toml"):
        run_demo(tmp_path)
    assert contents(tmp_path) == before


def test_init_keeps_edits(tmp_path):
    assert run_command("init", tmp_path) == 0
    (tmp_path / "siteanalysis.toml").write_text("# mine")
    assert init_study(tmp_path) == []
    assert (tmp_path / "siteanalysis.toml").read_text() == "# mine"


def test_every_starter_runs_once_its_files_are_there(job):
    _, *starters, _ = init_study(job.folder)
    job.dem(plane(2), "data/raw/dem/tile.tif")
    job.shapes("data/raw/parcels.gpkg", rectangle(200, 200), PARCELID=["YOUR PARCEL NUMBER"])
    job.shapes("sites/limits.geojson", rectangle(50, 40))
    job.shapes("sites/trench.geojson", line((0, 0), (0, 50)))
    assert len(starters) == 7
    for starter in starters:
        assert analyze_site(starter).permits.erosion_control != "not_required"


def test_a_sites_folder_stands_for_its_file(job, capsys):
    assert run_command("site", job.folder, "-o", job.folder / "out") == 2
    assert capsys.readouterr().err.endswith("site.toml: no such file (given as the site file).\n")
    result = job.run()
    assert analyze_site(job.folder) == result
    assert run_command("check", job.folder) == 0


def test_the_version_and_whole_lines_of_help(capsys):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert run_command("--version") == 0
    assert capsys.readouterr().out == f"siteanalysis {project['project']['version']}\n"
    assert run_command("--help") == 0
    assert "..." not in capsys.readouterr().out.partition("Commands:")[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "loaded"), [("limits.gpkg", []), ("limits.parquet", ["pandas"])]
)
def test_a_site_loads_pandas_only_for_a_file_that_needs_it(job, limits, loaded):
    geopandas.read_file(job.folder / "limits.gpkg").to_parquet(job.folder / "limits.parquet")
    job.proposal["disturbance"] = limits
    code = (
        "import atexit, sys; from siteanalysis.cli.main import program; "
        "atexit.register(lambda: print([*{'pandas', 'soupsieve'} & set(sys.modules)])); "
        "program()"
    )
    command = [sys.executable, "-c", code, "site", job.write(), "-o", job.folder / "out"]
    run = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", check=True
    )
    assert run.stdout.splitlines()[-1] == str(loaded)
    assert "Warning" not in run.stderr
    assert (job.folder / "out" / "result.json").read_text("utf-8").strip() == (
        job.run().model_dump_json(indent=2)
    )


@pytest.mark.slow
def test_a_watershed_writes_its_geopackage_without_pandas(demo, tmp_path):
    raw = demo[0] / "data" / "raw"
    code = (
        "import atexit, sys; from siteanalysis.cli.main import program; "
        "atexit.register(lambda: print('pandas' in sys.modules)); program()"
    )
    given = [
        raw / "dem.tif",
        "--outlets",
        raw / "outlets.gpkg",
        "--culverts",
        raw / "culverts.gpkg",
    ]
    command = [sys.executable, "-c", code, "watershed", *given, "-o", tmp_path]
    assert subprocess.check_output(command).split()[-1] == b"False"
    usual = demo[0] / "outputs" / "watersheds" / "watersheds.gpkg"
    assert (tmp_path / "watersheds.gpkg").read_bytes() == usual.read_bytes()


def test_a_command_that_is_called_as_a_function_leaves_geopandas_working(job):
    code = (
        "import contextlib; from siteanalysis.cli.main import main\n"
        "with contextlib.suppress(SystemExit): main()\n"
        "import geopandas; geopandas.read_file('limits.gpkg').to_file('again.gpkg')"
    )
    command = [sys.executable, "-c", code, "site", job.write(), "-o", "out"]
    subprocess.run(command, capture_output=True, check=True, cwd=job.folder)
    assert len(geopandas.read_file(job.folder / "again.gpkg")) == 1


def test_help_imports_nothing_heavy():
    code = "import sys, siteanalysis.cli.main; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
