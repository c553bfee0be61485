"""Time `site`, `runoff` and `watershed` beside a checkout of the release, on the same inputs.

The two run at once on one core, and each ratio is the median of their CPU times over some turns.
So the first turn only warms numba's cache, and other work on the machine counts for little.
"""

import argparse
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from runoff_job import MODEL
from site_job import write_site
from terrain_data import FOLDER, dem_file
from timing import ROOT, on_one_core, run_command
from watershed_job import outlets_file

MOST_RATIO = 1.1
RETAIL = ROOT.parent / "shared" / "jobs" / "retail"
_SIDE = 2000


def jobs(commands: list[str]) -> Iterator[tuple[str, list[object]]]:
    """Write each job's files in turn, and yield its label and its arguments."""
    if "site" in commands:
        for label, site_m, in_valley, traced in (
            ("10 acres on a ridge", 201.2, False, True),
            ("10 acres on the main creek", 201.2, True, True),
            ("1/4 acre on a ridge", 32, False, False),
        ):
            folder = write_site(_SIDE, site_m, in_valley=in_valley, traced=traced)
            yield label, ["site", folder / "site.toml"]
        yield "the retail job", ["site", RETAIL / "site.toml"]
    if "runoff" in commands:
        for acres in (2, 10, 80):
            model = FOLDER / "model.toml"
            model.write_text(MODEL.format(acres=acres))
            yield f"{acres} acres", ["runoff", model]
    if "watershed" in commands:
        yield "4M cells", ["watershed", dem_file(_SIDE), "--outlets", outlets_file(_SIDE)]


def main() -> None:
    """Print a line for each job. Fail if any is over the target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("commands", nargs="*", default=["site", "runoff", "watershed"])
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    trees = {"now": ROOT, "then": arguments.release.resolve()}
    FOLDER.mkdir(exist_ok=True)
    ratios = []
    for label, command in jobs(arguments.commands):
        both = [
            partial(run_command, tree, *command, "-o", FOLDER / out) for out, tree in trees.items()
        ]
        turns = [on_one_core(*both) for _ in range(arguments.turns)]
        ratios.append(statistics.median(now.cpu_seconds / then.cpu_seconds for now, then in turns))
        print(f"{command[0]}, {label}: {ratios[-1]:.2f} times the release's CPU time")
    if max(ratios) > MOST_RATIO:
        sys.exit(f"Over {MOST_RATIO} times the release's time.")


if __name__ == "__main__":
    main()
