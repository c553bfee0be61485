"""Time `village` from a cold cache beside a checkout of the release, and check the map's size.

The two take turns, and each figure is the least CPU time of a whole process.
"""

import argparse
import shutil
import sys
from pathlib import Path

from timing import ROOT, Run, run_command
from village_data import village

MOST_RATIO, MOST_MAP_MB = 1.2, 10
CASES = {"village": (3160, 1000), "town": (3160, 15_000), "dense": (6000, 50_000)}


def _cold_run(tree: Path, study: Path) -> tuple[Run, float]:
    """Return a run, and its map's size in MB."""
    shutil.rmtree(study.parent / "data", ignore_errors=True)
    out = study.parent / "out"
    shutil.rmtree(out, ignore_errors=True)
    run = run_command(tree, "village", study, "-o", out)
    return run, (out / "map.html").stat().st_size / 1e6


def main() -> None:
    """Print a line for each case. Fail if any is over a target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("cases", nargs="*", default=[*CASES])
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    trees = ROOT, arguments.release.resolve()
    for tree in trees:
        _cold_run(tree, village(1000, 100))  # Compiles the kernels, if they are not yet.
    is_met = True
    for side, parcels in (CASES[name] for name in arguments.cases):
        study = village(side, parcels)
        turns = [[_cold_run(tree, study) for tree in trees] for _ in range(arguments.turns)]
        (now, now_mb), (then, then_mb) = (
            min(runs, key=lambda each: each[0].cpu_seconds) for runs in zip(*turns, strict=True)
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
