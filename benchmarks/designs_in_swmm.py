"""Run the first ten passing designs that `designs.py --keep DIR` left, in SWMM's dynamic wave.

python3 run.py python benchmarks/designs_in_swmm.py DIR [COUNT]

A design that lets out under 0.5 cfs is passed over, since 2% of that is under the rounding.
"""

import sys
from itertools import islice
from pathlib import Path

from pyswmm import Nodes, Simulation

import siteanalysis

MOST_SHARE, MOST_FT, LEAST_CFS = 0.02, 0.05, 0.5


def is_worth_running(folder: Path) -> bool:
    """Tell whether a design passes, and has a basin that lets some water out."""
    result = siteanalysis.SiteResult.model_validate_json((folder / "result.json").read_bytes())
    if any(each.code == "design_falls_short" for each in result.warning_details):
        return False
    return any(pond.storms[-1].outflow_cfs >= LEAST_CFS for pond in result.runoff.ponds)


def differences(folder: Path) -> tuple[float, float]:
    """Return the worst difference in peak outflow and in stage, in the largest storm."""
    out = folder.with_name("report")
    runoff = siteanalysis.write_report(folder, out).runoff
    with Simulation(str(out / "swmm.inp")) as simulation:
        simulation.step_advance(3600)
        for _ in simulation:
            pass
        nodes, shares, stages_ft = Nodes(simulation), [], []
        for pond in runoff.ponds:
            node = nodes[pond.name.replace(" ", "_")]
            theirs_ft = node.invert_elevation + node.statistics["max_depth"]
            stages_ft.append(pond.storms[-1].peak_stage_ft - theirs_ft)
            if (ours_cfs := pond.storms[-1].outflow_cfs) >= LEAST_CFS:
                below = nodes[pond.to.replace(" ", "_")]
                shares.append(ours_cfs / below.statistics["peak_total_inflow"] - 1)
    return max(shares, key=abs), max(stages_ft, key=abs)


def main() -> None:
    """Print a line for each. Exit with 1 if any is out."""
    folders = sorted(Path(sys.argv[1]).glob("*/design"), key=lambda each: int(each.parent.name))
    count, is_out = int(sys.argv[2]) if sys.argv[2:] else 10, False
    for folder in islice(filter(is_worth_running, folders), count):
        share, stage_ft = differences(folder)
        print(f"{folder.parent.name}: peak {share:+.1%}, stage {stage_ft:+.3f} ft", flush=True)
        is_out |= abs(share) > MOST_SHARE or abs(stage_ft) > MOST_FT
    sys.exit(is_out)


if __name__ == "__main__":
    main()
