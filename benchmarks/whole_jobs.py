"""Time each whole job beside its peer in one sitting, and print the table of docs/performance.md.

These are wall times, so the machine should have nothing else to do.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from beside_release import RETAIL
from terrain_data import dem_file
from terrain_engines import run_engine
from timing import ROOT, Run, in_turns, run_command, run_python
from village_job import beside_the_script, warm_up
from watershed_job import beside_whitebox

# The work, its peer, the ratio to reach, and the two runs.
_Row = tuple[str, str, float, Run, Run]
_ORIFICE = "diameter_in = 4\n"
# What `site` loads for the retail job, and the least that makes numba ready to run a kernel.
_LIBRARIES = """
import gc; gc.disable()
from siteanalysis.cli.lean_imports import spare_imports
spare_imports(["site"])
import contourpy, ezdxf, numba, pydantic.main, rasterio.features, rich.table
import scipy.ndimage, scipy.sparse.csgraph, scipy.spatial, shapely, typer
numba.core.registry.cpu_target.target_context.refresh()
gc.freeze()
"""


def _retail_again(tree: Path) -> Run:
    """Run a copy of the job that has a cache, change its pond's orifice, and time it again."""
    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch, "jobs", "retail")
        (job / "data" / "processed").mkdir(parents=True)
        for file in RETAIL.iterdir():
            shutil.copyfile(file, job / file.name)
        Path(scratch, "data").symlink_to(RETAIL.parents[1] / "data")
        site = job / "site.toml"
        run_command(tree, "site", site, "-o", job / "out")
        before, after = site.read_text().split(_ORIFICE)
        site.write_text(f"{before}diameter_in = 3.5\n{after}")
        return run_command(tree, "site", site, "-o", job / "out")


def _retail(tree: Path) -> Run:
    with tempfile.TemporaryDirectory() as out:
        return run_command(tree, "site", RETAIL / "site.toml", "-o", out)


def rows(parts: list[str], release: Path, turns: int) -> Iterator[_Row]:
    """Measure the rows of some parts of the table."""
    if "flow" in parts:
        runs = (run_engine(name, dem_file(6000)) for name in ("siteanalysis", "whitebox"))
        yield "DEM to accumulation, 36 million cells", "whitebox-workflows", 5.7, *runs
    if "watershed" in parts:
        script = "A whitebox script that only delineates"
        yield "`watershed`, 36 million cells", script, 2.5, *beside_whitebox(6000, turns)
        yield "`watershed`, 4 million cells", script, 1.0, *beside_whitebox(2000, turns)
    if "site" in parts:
        ours, theirs, libraries = in_turns(
            turns,
            partial(_retail, ROOT),
            partial(_retail, release),
            partial(run_python, "-c", _LIBRARIES),
        )
        yield "`site`, the retail job", "The release", 1.5, ours, theirs
        yield "Only loading its libraries", "The release", 1.5, libraries, theirs
        again = in_turns(turns, *(partial(_retail_again, tree) for tree in (ROOT, release)))
        yield "`site` again, with one pond changed", "The release", 2.5, *again
    if "village" in parts:
        warm_up()
        runs = beside_the_script(6000, 50_000, max(turns - 1, 1))
        yield "`village`, 50,000 parcels", "An analyst's script", 6.0, *runs


def main() -> None:
    """Print each row as it is measured."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the release")
    parser.add_argument("parts", nargs="*", default=["flow", "watershed", "site", "village"])
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    print(f"Load at the start: {os.getloadavg()[0]:.1f}")
    for work, peer, target, ours, theirs in rows(
        arguments.parts, arguments.release.resolve(), arguments.turns
    ):
        ratio = theirs.seconds / ours.seconds
        figures = [f"{run.seconds:.2f} s, {run.peak_mib:,.0f} MiB" for run in (ours, theirs)]
        verdict = f"{target:g}: {'met' if ratio >= target else '**missed**'}"
        print(f"| {work} | {figures[0]} | {peer} | {figures[1]} | {ratio:.2f} | {verdict} |")


if __name__ == "__main__":
    main()
