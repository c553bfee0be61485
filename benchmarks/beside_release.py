"""Time `site`, `runoff` and `watershed` beside a checkout of the release, on the same inputs.

The two take turns, and each figure is the least CPU time of a whole process. So the first turn
only warms numba's cache, and other work on the machine counts for little.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from runoff_job import MODEL
from site_job import write_site
from terrain_data import FOLDER, dem_file
from timing import ROOT, run_command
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
    parser.add_argument("--turns", type=int, default=5)
    arguments = parser.parse_args()
    trees = ROOT, arguments.release.resolve()
    FOLDER.mkdir(exist_ok=True)
    ratios = []
    for label, command in jobs(arguments.commands):
        turns = [
            [run_command(tree, *command, "-o", FOLDER / "out") for tree in trees]
            for _ in range(arguments.turns)
        ]
        now_s, then_s = (min(run.cpu_seconds for run in runs) for runs in zip(*turns, strict=True))
        ratios.append(now_s / then_s)
        print(f"{command[0]}, {label}: {now_s:.2f} s for {then_s:.2f} s; {ratios[-1]:.2f} times")
    if max(ratios) > MOST_RATIO:
        sys.exit(f"Over {MOST_RATIO} times the release's time.")


if __name__ == "__main__":
    main()
