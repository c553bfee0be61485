import ctypes
import gc
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

# Compiled loops check their indices here. Their cache is kept apart from the unchecked one.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / ".numba_cache")
# Idle BLAS threads would spin on the other worker's core, and no test needs its files synced.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["OGR_SQLITE_SYNCHRONOUS"] = "OFF"
gc.set_threshold(200_000, 50)
IS_WINE = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")
if IS_WINE:
    import _winapi

    # Wine 8 aborts in this call. Without it, shutil copies files by itself.
    vars(_winapi).pop("CopyFile2", None)

from tests.builders import Job, run_command
from tests.local_services import LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


# Each of these fails inside Wine, or inside another program that runs on it.
NOT_UNDER_WINE = {
    "test_a_cluster_that_loses_a_worker_gives_the_same_files": "dask's clock never settles",
    "test_a_notebook_runs_and_has_its_pictures": "Jupyter cannot look up the user's name",
    "test_a_named_certificate_is_trusted_and_a_missing_one_is_passed_over": (
        "truststore's own authorities are refused"
    ),
}


def pytest_collection_modifyitems(items):
    for item in items:
        has_files = {"tmp_path", "tmp_path_factory", "shared"} & set(item.fixturenames)
        if has_files and item.path.name != "test_runoff_model.py":
            item.add_marker(pytest.mark.files)
    if not IS_WINE:
        return
    for item in items:
        if reason := NOT_UNDER_WINE.get(item.originalname):
            item.add_marker(pytest.mark.skip(f"under Wine, {reason}"))
    # EPA SWMM crashes there if it is first loaded after the terrain engines.
    items.sort(key=lambda item: "swmm" not in item.name)


def _skip(reason):
    if os.environ.get("SITEANALYSIS_NO_SKIPS"):
        pytest.fail(f"{reason}, and SITEANALYSIS_NO_SKIPS is set")
    pytest.skip(reason)


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.fixture
def serve(monkeypatch):
    """Start an HTTP server on loopback. `answer(request)` returns (status, body, headers)."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    servers = []

    def start(answer, tls=None):
        servers.append(LocalServer(answer, tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        _skip("the real data in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def real(shared):
    return shared / "data"


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """The demo's folder and results, made once for all of the workers. Copy it to change it."""
    from siteanalysis import SiteResult
    from siteanalysis.example.village import PROPOSALS

    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "demo"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            assert run_command("demo", folder) == 0
    paths = {name: folder / "outputs" / name / "result.json" for name in PROPOSALS}
    return folder, {
        n: SiteResult.model_validate_json(path.read_text()) for n, path in paths.items()
    }


@pytest.fixture(scope="session")
def _running_counter(tmp_path_factory):
    from tests.counter_study import running, write_study

    with running(write_study(tmp_path_factory.mktemp("counter"))) as found:
        yield found


@pytest.fixture
def counter(_running_counter):
    """The app, served on loopback, with nothing saved."""
    shutil.rmtree(_running_counter.folder / "sites", ignore_errors=True)
    (_running_counter.folder / "permit_record.csv").unlink(missing_ok=True)
    return _running_counter


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        _skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-background-networking",
        "--disable-gpu",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def open_page(browser):
    """Open a file with the network off. The test fails on any error or request."""
    context = browser.new_context(offline=True, viewport={"width": 1500, "height": 900})
    faults = []

    def open_file(path):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r))
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert faults == []
