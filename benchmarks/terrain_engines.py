"""Time DEM to flow accumulation (fill, directions, accumulation) against the peers.

Each engine runs in a process of its own. Its time is warm, the best of two, and leaves out
reading the file.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
from timing import Run, run_python


def _heights(path: Path) -> np.ndarray:
    with rasterio.Env(GDAL_CACHEMAX=32 * 2**20), rasterio.open(path) as raster:
        return raster.read(1)


def _siteanalysis(z: np.ndarray) -> None:
    from siteanalysis.terrain import flow, network

    routed = flow.route(z)
    kept = flow.filled(z, routed), network.accumulate(routed.directions)
    del kept


def _richdem(z: np.ndarray) -> None:
    import richdem

    filled = richdem.FillDepressions(richdem.rdarray(z, no_data=-9999), epsilon=True)
    richdem.FlowAccumulation(filled, method="D8")


def _pyflwdir(z: np.ndarray) -> None:
    import pyflwdir

    pyflwdir.from_dem(z, nodata=-9999).upstream_area("cell")


def _whitebox(path: Path) -> Callable[[], object]:
    import whitebox_workflows

    environment = whitebox_workflows.WbEnvironment()
    dem, tools = environment.read_raster(str(path)), environment.hydrology

    def run() -> object:
        pointer = tools.d8_pointer(dem=tools.fill_depressions(dem=dem, fix_flats=True))
        return tools.d8_flow_accum(input=pointer, out_type="cells", input_is_pointer=True)

    return run


_ON_ARRAYS = {"siteanalysis": _siteanalysis, "richdem": _richdem, "pyflwdir": _pyflwdir}


def _best_seconds(run: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def _time_one(engine: str, path: Path) -> float:
    if engine == "whitebox":
        return _best_seconds(_whitebox(path), 2)
    z = _heights(path)
    _ON_ARRAYS[engine](z[:200, :200].copy())
    return _best_seconds(partial(_ON_ARRAYS[engine], z), 2)


def run_engine(name: str, dem: Path) -> Run:
    """Return an engine's run, with the seconds of the routing alone."""
    run = run_python(__file__, name, dem)
    return replace(run, seconds=float(run.said))


def compare_peers() -> None:
    """Print each engine's time and memory at 4 and 36 million cells."""
    from terrain_data import dem_file

    for side in (2000, 6000):
        runs = {name: run_engine(name, dem_file(side)) for name in [*_ON_ARRAYS, "whitebox"]}
        for name, run in runs.items():
            ratio = run.seconds / runs["siteanalysis"].seconds
            print(f"{side**2 / 1e6:.0f}M {name:13}{run} {ratio:5.1f}x")


def check_scaling() -> None:
    """Print what ten times the cells costs, on each kind of ground."""
    from terrain_data import lidar_like

    for kind in ("eroded", "flat", "terraced"):
        small, large = (
            _best_seconds(partial(_siteanalysis, lidar_like(side, kind)), 5)
            for side in (1897, 6000)
        )
        print(f"{kind:9} 3.6M {small:.2f} s, 36M {large:.2f} s: {large / small:.1f}x")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(f"\n{_time_one(sys.argv[1], Path(sys.argv[2]))}")
    else:
        compare_peers()
        check_scaling()
