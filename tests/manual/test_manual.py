"""Every command and example that the manual shows, each script, and each notebook."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import geopandas
import httpx
import nbformat
import pytest
from nbclient import NotebookClient

from siteanalysis import analyze_site
from tests.builders import COUNTY, finding, run_command
from tests.sources.test_fetch import World, tiles  # noqa: F401

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"```(sh|python|csv)\n(.*?)```", re.S)
PAGES = [
    page
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.fixture
def study(demo, tmp_path, monkeypatch):
    """A copy of the demo, where the manual says that it is, as the current folder."""
    folder = shutil.copytree(demo[0], tmp_path / "outputs" / "demo")
    monkeypatch.chdir(folder)
    return folder


def serve_once(arguments):
    command = [sys.executable, "-m", "siteanalysis", *arguments, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://\S+", x) for x in server.stdout)))[0]
            page = httpx.get(address, trust_env=False, follow_redirects=True)
            assert ("Design it" if "--design" in arguments else "permit") in page.text
        finally:
            server.terminate()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_run(page, study, serve, request, monkeypatch):
    if page.name == "README.md":
        monkeypatch.chdir(study.parents[1])
        shutil.rmtree(study)
    if page.name == "drawings.md":
        # Its example is the retail job, which lies outside the demo's study.
        jobs = request.getfixturevalue("shared") / "jobs"
        delivered = shutil.ignore_patterns("*.toml")
        monkeypatch.chdir(shutil.copytree(jobs / "retail", study.parent / "job", ignore=delivered))
        Path("dem_2ft.tif").rename("dem.tif")
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "csv":
            Path(re.findall(r"as `(.*\.csv)`", page.read_text("utf-8"))[0]).write_text(block)
            continue
        if language == "python":
            exec(block, {})
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line.removeprefix("python3 run.py "), comments=True)
            if program != "siteanalysis":
                # CI itself runs the tests, and the benchmarks take minutes.
                assert program in ("pytest", "uv") or (ROOT / arguments[0]).is_file(), line
            elif arguments[0] == "serve":
                serve_once(arguments)
            else:
                if arguments[0] == "fetch":
                    # Only in this form does it take the local servers' addresses.
                    assert re.fullmatch(r"fetch \w[\w-]*( --check)?", " ".join(arguments)), line
                    folder = Path(arguments[1]).absolute()
                    folder.mkdir(exist_ok=True)
                    World(serve, folder, request.getfixturevalue("tiles")).write()
                assert run_command(*arguments) == 0, line


def test_the_engineers_guide_ends_in_a_passing_design(study):
    site_file = study / "sites/shop/site.toml"
    [basin] = analyze_site(site_file).runoff.proposed_basins
    [rest] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/engineer.md").read_text("utf-8"), re.S)
    pond = basin.toml.replace('to = "Outlet 1"', 'to = "Outfall"')
    site_file.write_text("\n".join([site_file.read_text(), pond, rest]))
    result = analyze_site(site_file)
    parts = ("(1)(a)", "(2)", "(3)", "(4)", "(5)")
    assert [finding(result, f"140-11B{part}").outcome for part in parts] == ["yes"] * 5


@pytest.mark.parametrize(
    ("command", "said", "written"),
    [
        ("planner .", "erosion_control: not_required", "outputs/memos/garage/memo.pdf"),
        ("engineer sites/shop/site.toml out", "140-11B(3) met: yes", "out/report.pdf"),
        ("village . out outputs/village", "Invented Creek (Class II)", "out/cold_water.pdf"),
    ],
)
def test_a_script_does_its_job(study, monkeypatch, capsys, command, said, written):
    monkeypatch.setattr(sys, "argv", command.split())
    runpy.run_path(str(ROOT / "pipelines" / f"{sys.argv[0]}.py"))
    assert said in capsys.readouterr().out
    assert (study / written).is_file()


def test_the_script_that_compares_footprints(study, monkeypatch):
    middle = geopandas.read_file("sites/garage/limits.gpkg").to_crs(COUNTY).centroid
    # Squares of 80 and 100 ft are each over 4,000 sq ft, with or without the drawn drive.
    squares = [middle.buffer(half_ft, cap_style="square")[0] for half_ft in (5, 40, 50)]
    geopandas.GeoSeries(squares, crs=COUNTY).to_file("tried.gpkg")
    monkeypatch.setattr(sys, "argv", ["footprints", "sites/garage", "tried.gpkg", "out.gpkg"])
    runpy.run_path(str(ROOT / "pipelines" / "footprints.py"))
    compared = geopandas.read_file("out.gpkg")
    assert ["140-5A" in triggers for triggers in compared["triggers"]] == [False, True, True]
    assert list(compared["erosion_control"][1:]) == ["required", "required"]
    assert compared["disturbed_sqft"].is_monotonic_increasing


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_stored_notebook_names_no_folder_of_its_writer(path):
    words = re.sub(r"[A-Za-z0-9+/=]{200,}", "", path.read_text("utf-8"))
    assert (
        re.findall(r"(?<![\w./<])/(?:home|Users|tmp|work|root|usr|var)/|\b[A-Z]:\\\\", words) == []
    )


def pictures(notebook):
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    return sum("image/png" in data or "<img" in data.get("text/html", "") for data in shown)


@pytest.mark.parametrize("name", ["planner", "engineer", "village", "footprints"])
def test_a_notebook_runs_and_has_its_pictures(study, monkeypatch, name):
    folder = study.parents[1] / "notebooks"
    folder.mkdir()
    monkeypatch.setenv("IPYTHONDIR", str(folder))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    stored = pictures(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert pictures(notebook) == stored >= 2
