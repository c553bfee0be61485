"""Time the whole `watershed` command beside a whitebox script that only delineates."""

from functools import partial
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from terrain_data import CRS, FOLDER, NORTH_M, WEST_M, dem_file
from timing import ROOT, Run, in_turns, run_command, run_python

from siteanalysis.terrain import flow, network

_PEER = """
import sys, whitebox_workflows as wb
dem, outlets, out = sys.argv[1:]
env = wb.WbEnvironment(); h = env.hydrology
pointer = h.d8_pointer(dem=h.fill_depressions(dem=env.read_raster(dem), fix_flats=True))
flow = h.d8_flow_accum(input=pointer, out_type="cells", input_is_pointer=True)
points = h.snap_pour_points(pour_pts=env.read_vector(outlets), flow_accum=flow, snap_dist=9.0)
env.write_raster(h.watershed(d8_pointer=pointer, pour_pts=points), out)
"""


def outlets_file(side: int) -> Path:
    """Write the outlets of a DEM's largest basin and of two that are nested in it."""
    with rasterio.open(dem_file(side)) as raster:
        drained = network.accumulate(flow.route(raster.read(1)).directions)
    rows = np.array([side - 100, side * 2 // 3, side // 3])
    points = shapely.points(WEST_M + drained[rows].argmax(axis=1) + 0.5, NORTH_M - rows - 0.5)
    path = FOLDER / "outlets.shp"
    geopandas.GeoSeries(points, crs=CRS).to_file(path)
    return path


def beside_whitebox(side: int, turns: int) -> list[Run]:
    """Delineate three basins with no cache. Return our run, and the script's."""
    dem, outlets = dem_file(side), outlets_file(side)
    return in_turns(
        turns,
        partial(run_command, ROOT, "watershed", dem, "--outlets", outlets, "-o", FOLDER / "out"),
        partial(run_python, "-c", _PEER, dem, outlets, FOLDER / "peer.tif"),
    )


def main() -> None:
    """Print a line for each size of DEM."""
    for side in (2000, 6000):
        ours, peer = beside_whitebox(side, 3)
        ratio = peer.seconds / ours.seconds
        print(f"{side**2 / 1e6:.0f}M cells: siteanalysis {ours}; whitebox {peer}; {ratio:.2f}x")


if __name__ == "__main__":
    main()
