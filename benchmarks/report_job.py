"""Time the whole `report` command beside `site`, on a 10-acre site and on any that are named.

The two take turns, and each figure is the least CPU time of a whole process.
"""

import argparse
import sys
from pathlib import Path

from site_job import write_site
from terrain_data import FOLDER
from timing import run_python

MOST_RATIO, MOST_MIB = 2.5, 1024


def main() -> None:
    """Print a line for each site. Fail if any misses a target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="*")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    sites = {"10 acres on a ridge": write_site(2000, 201.2, in_valley=False, traced=True)}
    sites |= {str(site): site.resolve() for site in arguments.sites}
    missed = []
    for label, site in sites.items():
        turns = [
            [
                run_python("-m", "siteanalysis", command, site, "-o", FOLDER / command)
                for command in ("site", "report")
            ]
            for _ in range(arguments.turns)
        ]
        site_s, report_s = (min(r.cpu_seconds for r in runs) for runs in zip(*turns, strict=True))
        ratio, peak_mib = report_s / site_s, max(report.peak_mib for _, report in turns)
        print(
            f"{label}: {report_s:.2f} s for {site_s:.2f} s; {ratio:.2f} times; {peak_mib:.0f} MiB"
        )
        if ratio > MOST_RATIO or peak_mib >= MOST_MIB:
            missed.append(label)
    if missed:
        sys.exit(f"Over {MOST_RATIO} times, or {MOST_MIB} MiB: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
