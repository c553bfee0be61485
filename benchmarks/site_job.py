"""Time `siteanalysis site` on a 10-acre site, beside a script that only routes flow."""

import shutil
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from terrain_data import CRS, FOLDER, NORTH_M, WEST_M, dem_file
from timing import run_python

_PEER = """
import sys, whitebox_workflows as wb
env = wb.WbEnvironment(); h = env.hydrology
filled = h.fill_depressions(dem=env.read_raster(sys.argv[1]), fix_flats=True)
h.d8_flow_accum(input=h.d8_pointer(dem=filled), out_type="cells", input_is_pointer=True)
"""
_SITE = """
[layers]
dem = "{dem}"
soils = "soils.gpkg"
{cold_water}
[site]
boundary = "site.gpkg"
existing_cover = "row_crops"
[proposal]
disturbance = "limits.gpkg"
impervious = "paving.gpkg"
land_use = "commercial"
"""


def write_site(side: int, site_m: float, *, in_valley: bool, traced: bool) -> Path:
    """Write a square site at the middle row's lowest or highest ground; the trout are far south."""
    dem, folder = dem_file(side), FOLDER / "site"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with rasterio.open(dem) as raster:
        row = raster.read(1, window=((side // 2, side // 2 + 1), (500, side - 500)))[0]
    center = shapely.Point(
        WEST_M + 500 + (row.argmin() if in_valley else row.argmax()), NORTH_M - side / 2
    )
    south = NORTH_M - side + 50
    layers = {
        "site": [center.buffer(site_m / 2).envelope],
        "limits": [center.buffer(site_m / 3)],
        "paving": [center.buffer(site_m / 6).envelope],
        "trout": [shapely.LineString([(WEST_M, south), (WEST_M + side, south)])],
    }
    for name, shapes in layers.items():
        geopandas.GeoSeries(shapes, crs=CRS).to_file(folder / f"{name}.gpkg")
    seeds = np.random.default_rng(1).uniform(-900, 900, (200, 2)) + center.coords[0]
    soils = list(shapely.voronoi_polygons(shapely.multipoints(seeds)).geoms)
    table = geopandas.GeoDataFrame({"hydgrp": ["A", "B", "C", "B/D"] * 50}, geometry=soils, crs=CRS)
    table.to_file(folder / "soils.gpkg")
    cold_water = 'cold_water = "trout.gpkg"' if traced else ""
    (folder / "site.toml").write_text(_SITE.format(dem=dem.as_posix(), cold_water=cold_water))
    return folder


def main() -> None:
    """Print one line for each case."""
    cases = {
        "10 acres on a ridge, 4M cells": (2000, 201.2, False, True),
        "10 acres on the main creek, 4M cells": (2000, 201.2, True, True),
        "1/4 acre on a ridge, 100M cells": (10_000, 32, False, False),
        "the same, traced 3 miles to trout": (10_000, 32, False, True),
    }
    for label, (side, site_m, in_valley, traced) in cases.items():
        folder = write_site(side, site_m, in_valley=in_valley, traced=traced)
        command = ("-m", "siteanalysis", "site", folder / "site.toml", "-o", folder / "out")
        print(f"{label}: {run_python(*command, repeats=3)}")
    print(f"whitebox, flow only, 4M cells: {run_python('-c', _PEER, dem_file(2000), repeats=3)}")


if __name__ == "__main__":
    main()
