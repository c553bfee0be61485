"""Time `village` from a cold cache, beside the script that an analyst would write.

Name cases to run only those: village, ten_villages, dense.
"""

import shutil
import sys
from functools import partial

import numpy as np
import pandas
from terrain_data import dem_file
from timing import ROOT, Run, in_turns, run_command, run_python
from village_data import village

_PEER = """
import sys, geopandas, numpy, rasterio, rasterio.features, rasterstats, whitebox_workflows as wb
dem, folder, out = sys.argv[1:]
parcels, soils, trout = (
    geopandas.read_file(f"{folder}/{name}.gpkg") for name in ("parcels", "soils", "trout")
)
with rasterio.open(dem) as source:
    profile, transform = source.profile, source.transform
    pour = rasterio.features.rasterize(trout.buffer(15), source.shape, transform=transform)
with rasterio.open(f"{out}/pour.tif", "w", **profile) as target:
    target.write(pour.astype("float32"), 1)
env = wb.WbEnvironment(); h = env.hydrology
ground = env.read_raster(dem)
env.write_raster(env.terrain.slope(input=ground, units="percent"), f"{out}/slope.tif")
pointer = h.d8_pointer(dem=h.fill_depressions(dem=ground, fix_flats=True))
basins = h.watershed_from_raster_pour_points(
    d8_pntr=pointer, pour_points=env.read_raster(f"{out}/pour.tif")
)
env.write_raster(basins, f"{out}/cold.tif")
for name, limit in (("slope", 12), ("cold", 0)):
    with rasterio.open(f"{out}/{name}.tif") as source:
        marked = (source.read(1) > limit).astype("uint8")
    stats = rasterstats.zonal_stats(parcels, marked, affine=transform, stats="mean", nodata=255)
    parcels[name] = [each["mean"] for each in stats]
pieces = geopandas.overlay(parcels[["PARCELID", "geometry"]], soils)
groups = pieces.assign(area=pieces.area).pivot_table("area", "PARCELID", "hydgrp", "sum")
parcels.drop(columns="geometry").join(groups, on="PARCELID").to_csv(f"{out}/parcels.csv")
"""


def _ours(side: int, parcels: int) -> Run:
    study = village(side, parcels)
    shutil.rmtree(study.parent / "data", ignore_errors=True)
    return run_command(ROOT, "village", study, "-o", study.parent / "out")


def warm_up() -> None:
    """Compile the kernels, if they are not yet."""
    _ours(1000, 100)


def beside_the_script(side: int, parcels: int, turns: int) -> tuple[Run, Run]:
    """Print and return our run and the script's, each the quickest of some turns."""
    folder = village(side, parcels).parent
    (folder / "peer").mkdir(exist_ok=True)
    ours, peer = in_turns(
        turns,
        partial(_ours, side, parcels),
        partial(run_python, "-c", _PEER, dem_file(side), folder, folder / "peer"),
    )
    mine, theirs = (
        pandas.read_csv(folder / name / "parcels.csv", low_memory=False) for name in ("out", "peer")
    )
    alike = np.mean((mine.cold_water_fraction.fillna(0) > 0.5) == (theirs.cold > 0.5))
    map_mb = (folder / "out" / "map.html").stat().st_size / 1e6
    print(
        f"{parcels:,} parcels, {side**2 / 1e6:.0f}M cells: siteanalysis {ours}; script {peer}; "
        f"{peer.seconds / ours.seconds:.1f}x; map {map_mb:.1f} MB; {alike:.1%} agree on cold water"
    )
    return ours, peer


def main() -> None:
    """Run the cases that are named, or all."""
    cases = sys.argv[1:] or ["village", "ten_villages", "dense"]
    warm_up()
    if "village" in cases or "ten_villages" in cases:
        one, _ = beside_the_script(3160, 1000, 3)
    if "ten_villages" in cases:
        ten = _ours(10_000, 10_000)
        print(f"Ten villages: {ten}; {ten.seconds / one.seconds:.1f} times one")
    if "dense" in cases:
        beside_the_script(6000, 50_000, 3)


if __name__ == "__main__":
    main()
