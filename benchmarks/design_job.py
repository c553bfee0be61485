"""Time the whole `design` command beside `site`, on the shared jobs and on any that are named.

`site` is run on the finished design. Each figure is the CPU time of a whole process.
"""

import sys
from pathlib import Path

from terrain_data import FOLDER
from timing import ROOT, run_python

MOST_RATIO, MOST_MIB = 4, 1536
JOBS = ("retail/no_pond.toml", "plat/no_pond.toml", "driveway", "redevelopment")


def main() -> None:
    """Print a line for each site. Fail if any misses a target."""
    sites = [*(ROOT.parent / "shared" / "jobs" / job for job in JOBS), *map(Path, sys.argv[1:])]
    missed, out = [], FOLDER / "design"
    for site in sites:
        design = run_python("-m", "siteanalysis", "design", site.resolve(), "-o", out)
        check = run_python("-m", "siteanalysis", "site", out, "-o", FOLDER / "site")
        ratio, label = design.cpu_seconds / check.cpu_seconds, "/".join(site.parts[-2:])
        print(
            f"{label}: {design.cpu_seconds:.1f} s for {check.cpu_seconds:.1f} s; "
            f"{ratio:.1f} times; {design.peak_mib:.0f} MiB",
            flush=True,
        )
        if ratio > MOST_RATIO or design.peak_mib >= MOST_MIB:
            missed.append(label)
    if missed:
        sys.exit(f"Over {MOST_RATIO} times, or {MOST_MIB} MiB: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
