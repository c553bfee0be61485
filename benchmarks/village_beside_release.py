"""Time `village` from a cold cache beside a checkout of the release, and check the map's size.

The two run at once on one core, so that a busy host slows both alike. Each figure is the CPU time
of a whole process, from the turn in which the two took least.
"""

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import ROOT, Run, on_one_core, run_command
from village_data import village

MOST_RATIO, MOST_MAP_MB = 1.2, 10
CASES = {"village": (3160, 1000), "town": (3160, 15_000), "dense": (6000, 50_000)}


def _cold_run(tree: Path, study: Path, folder: Path) -> Run:
    """Return a run on a copy of a study, which has no cache."""
    shutil.copytree(study.parent, folder, ignore=shutil.ignore_patterns("data", "out*"))
    return run_command(tree, "village", folder / study.name, "-o", folder / "out")


def _pair(release: Path, study: Path) -> list[tuple[Run, float]]:
    """Return this checkout's run and the release's, each with its map's size in MB."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = {ROOT: Path(scratch, "now"), release: Path(scratch, "then")}
        runs = on_one_core(*(partial(_cold_run, t, study, own) for t, own in folders.items()))
        sizes_mb = [(own / "out" / "map.html").stat().st_size / 1e6 for own in folders.values()]
    return list(zip(runs, sizes_mb, strict=True))


def main() -> None:
    """Print a line for each case. Fail if any is over a target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("cases", nargs="*", default=[*CASES])
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    release = arguments.release.resolve()
    _pair(release, village(1000, 100))  # Compiles the kernels, if they are not yet.
    is_met = True
    for side, parcels in (CASES[name] for name in arguments.cases):
        study = village(side, parcels)
        turns = [_pair(release, study) for _ in range(arguments.turns)]
        (now, now_mb), (then, then_mb) = min(
            turns, key=lambda pair: sum(run.cpu_seconds for run, _ in pair)
        )
        ratio = now.cpu_seconds / then.cpu_seconds
        print(
            f"{parcels:,} parcels, {side**2 / 1e6:.0f}M cells: {now.cpu_seconds:.2f} s for "
            f"{then.cpu_seconds:.2f} s; {ratio:.2f} times; {now.peak_mib:.0f} MiB for "
            f"{then.peak_mib:.0f}; map {now_mb:.1f} MB for {then_mb:.1f}"
        )
        is_met &= ratio <= MOST_RATIO and now_mb < MOST_MAP_MB
    if not is_met:
        sys.exit(f"Over {MOST_RATIO} times the release's time, or a map of {MOST_MAP_MB} MB.")


if __name__ == "__main__":
    main()
