"""Design the seeded layouts, check each written surface, and time `design` beside `site`.

python3 run.py python benchmarks/designs.py [COUNT] [--first SEED] [--workers N] [--keep DIR]

Both times are of the function alone, in one warm process. `site` is run on the finished design.
With --keep, `designs_in_swmm.py DIR` then runs some of them in SWMM.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import siteanalysis  # noqa: E402
from tests.seeded_layouts import write_layout  # noqa: E402
from tests.surface_check import all_faults, shortfalls, unmet  # noqa: E402


def run(seed: int, root: Path) -> dict:
    """Design one layout."""
    folder = root / str(seed)
    layout = write_layout(seed, ROOT.parent / "shared" / "data", folder)
    start = time.process_time()
    try:
        result = siteanalysis.design_site(layout.path, folder / "design")
    except Exception as error:
        return {"seed": seed, "layout": layout, "outcome": "error", "why": [repr(error)]}
    designed = time.process_time()
    siteanalysis.analyze_site(folder / "design", folder / "checked")
    times = designed - start, time.process_time() - designed
    outcome, why = "falls short", shortfalls(result)
    if not why:
        why = [finding.statement for finding in unmet(result)]
        why = why or all_faults(folder / "design", folder / "impervious.gpkg")
        outcome = "UNSOUND" if why else "passes"
    mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    row = {"seed": seed, "layout": layout, "outcome": outcome, "why": why, "times": times}
    return row | {"mib": mib, "kinds": [pond.kind for pond in result.runoff.ponds]}


def main() -> None:
    """Print a line for each layout, and the totals. Exit with 1 on an error or an unsound pass."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path)
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(options.workers) as pool:
        seeds = range(options.first, options.first + options.count)
        for row in pool.map(partial(run, root=options.keep or Path(folder)), seeds):
            layout = row["layout"]
            times = "{:.1f} s for {:.1f}".format(*row["times"]) if "times" in row else ""
            print(
                f"{row['seed']:3} {layout.dem.parent.name[:11]:11} {layout.acres:4.1f} ac "
                f"{layout.paved_pct:.0f}% {layout.group} slope {layout.slope_pct:4.1f}% "
                f"{times} {row['outcome']} {row.get('kinds', '')} {' '.join(row['why'])[:900]}",
                flush=True,
            )
            rows.append(row)
    by_dem = Counter((row["layout"].dem.parent.name, row["outcome"]) for row in rows)
    print(
        *(f"{dem}: {count} {outcome}" for (dem, outcome), count in sorted(by_dem.items())), sep="\n"
    )
    for outcome in ("passes", "falls short"):
        times = [row["times"] for row in rows if row["outcome"] == outcome]
        if ratios := [design / site for design, site in times]:
            print(
                f"{len(times)} {outcome}: a median {statistics.median(t for t, _ in times):.1f} s, "
                f"or {statistics.median(ratios):.1f} times `site`, and at most {max(ratios):.1f}"
            )
    print(f"Peak memory {max(row.get('mib', 0) for row in rows):,.0f} MiB")
    sys.exit(any(row["outcome"] in ("error", "UNSOUND") for row in rows))


if __name__ == "__main__":
    main()
