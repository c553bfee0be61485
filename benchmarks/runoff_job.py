"""Time `siteanalysis runoff` and the sizing of a basin, beside EPA SWMM routing one pond."""

import tempfile
import time
from pathlib import Path

from pyswmm import Simulation
from timing import run_python

import siteanalysis

MODEL = """
[[subarea]]
name = "Field"
condition = "pre"
tc_min = 25
cover = [{{ acres = {acres}, cn = 68 }}]
[[subarea]]
name = "Yard"
condition = "post"
tc_min = 6
cover = [{{ acres = {acres}, cn = 88 }}]
"""
_SWMM = """[OPTIONS]
FLOW_ROUTING DYNWAVE
START_DATE 01/01/2020
END_DATE 01/03/2020
ROUTING_STEP 12
[STORAGE]
pond 100 20 0 FUNCTIONAL 0 0 15000 0 0
[OUTFALLS]
out 80 FREE
[ORIFICES]
orifice pond out SIDE 0 0.6 NO 0
[XSECTIONS]
orifice CIRCULAR 0.5 0 0 0
[INFLOWS]
pond FLOW storm
[TIMESERIES]
storm 0 0 11.5 1 12 55 12.5 4 24 0
"""


def main() -> None:
    """Print the time of a whole process, and of the job once it is imported."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "model.toml"
        for acres in (2, 10, 80):
            model.write_text(MODEL.format(acres=acres))
            whole = run_python("-m", "siteanalysis", "runoff", model, "-o", folder, repeats=5)
            job = siteanalysis.analyze_runoff
            start = time.perf_counter()
            (basin,) = job(model).runoff.proposed_basins
            seconds = time.perf_counter() - start
            print(
                f"{acres} acres: command {whole}; check and size {seconds:.2f} "
                f"s; {basin.storage_acft} ac-ft"
            )
        (folder / "pond.inp").write_text(_SWMM)
        start = time.perf_counter()
        with Simulation(str(folder / "pond.inp")) as simulation:
            steps = sum(1 for _ in simulation)
        print(
            f"SWMM, one storm through one pond in {steps} steps: "
            f"{time.perf_counter() - start:.2f} s"
        )


if __name__ == "__main__":
    main()
