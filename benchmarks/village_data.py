"""Invented villages for the benchmarks: parcels, soils and streams over an eroded DEM."""

from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from rasterio.enums import Resampling
from rasterio.transform import Affine
from terrain_data import CRS, FOLDER, NORTH_M, WEST_M, dem_file, write_tiles

from siteanalysis.terrain import flow, network

TILE_SIDE = 2300
_COARSE_M = 10
_STUDY_FILE = "siteanalysis.toml"
_STUDY = """[layers]
dem = {{ path = "{dem}", z_units = "m" }}
regional_dem = {{ path = "regional.tif", z_units = "m" }}
parcels = "parcels.gpkg"
soils = "soils.gpkg"
streams = "streams.gpkg"
cold_water = "trout.gpkg"
wetlands = "wetlands.gpkg"
floodplain = "floodplain.gpkg"

[settings]
invented_data = true
"""


def _mosaic(count: int, box: shapely.Polygon, rng: np.random.Generator) -> np.ndarray:
    points = rng.uniform(box.bounds[:2], box.bounds[2:], (count, 2))
    return shapely.intersection(shapely.voronoi_polygons(shapely.MultiPoint(points)).geoms, box)


def _streams(coarse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return lines that drain over 40 hectares, a few meters off their channels, longest first."""
    directions = flow.route(coarse).directions
    drained = network.accumulate(directions)
    cells, lines = network.main_stems(directions, drained, np.flatnonzero(drained > 4000))
    found = []
    for own in np.split(cells, np.flatnonzero(np.diff(lines)) + 1):
        row, col = np.divmod(np.append(own, network.receivers(directions, own[-1:])), len(coarse))
        xy = np.column_stack([WEST_M + (col + 0.8) * _COARSE_M, NORTH_M - (row + 0.5) * _COARSE_M])
        found.append(shapely.LineString(xy).simplify(3))
    found.sort(key=lambda line: -line.length)
    return np.array(found, object), np.array(found[: len(found) // 8 + 1], object)


def village(side: int, parcels: int) -> Path:
    """Return the study file of a village on `side` x `side` cells, writing it first if need be."""
    folder, dem = FOLDER / f"village_{side}_{parcels}", dem_file(side)
    if not (folder / _STUDY_FILE).exists():
        folder.mkdir(exist_ok=True)
        _write_study(folder, dem, dem, side, parcels)
    return folder / _STUDY_FILE


def county(tiles_across: int, parcels: int) -> Path:
    """Return the study file of a county whose DEM is a folder of tiles, writing it if need be."""
    folder = FOLDER / f"county_{tiles_across}_{parcels}"
    if not (folder / _STUDY_FILE).exists():
        smooth = write_tiles(folder / "tiles", tiles_across, TILE_SIDE)
        _write_study(folder, folder / "tiles", smooth, tiles_across * TILE_SIDE, parcels)
    return folder / _STUDY_FILE


def _write_study(folder: Path, dem: Path, for_region: Path, side: int, parcels: int) -> None:
    rng = np.random.default_rng(140)
    box = shapely.box(WEST_M, NORTH_M - side, WEST_M + side, NORTH_M)

    def write(name: str, shapes: np.ndarray, /, **columns: object) -> None:
        geopandas.GeoDataFrame(columns, geometry=shapes, crs=CRS).to_file(folder / f"{name}.gpkg")

    with rasterio.open(for_region) as raster:
        shape = (side // _COARSE_M,) * 2
        resampling = Resampling.average if raster.width > shape[0] else Resampling.cubic
        coarse = raster.read(1, out_shape=shape, resampling=resampling)
    transform = Affine(side / shape[0], 0, WEST_M, 0, -side / shape[0], NORTH_M)
    with rasterio.open(
        folder / "regional.tif", "w", "GTiff", *shape, 1, CRS, transform, "float32"
    ) as raster:
        raster.write(coarse, 1)
    write(
        "parcels",
        _mosaic(parcels, box.buffer(-5), rng),
        PARCELID=[f"0806{number:08d}" for number in range(parcels)],
        SITEADRESS=[f"{number % 900 + 100} Street {number // 900}" for number in range(parcels)],
    )
    # A soil polygon is about 10 acres, with a vertex every 10 m.
    soils = shapely.segmentize(_mosaic(side**2 // 40_000, box, rng), 10)
    write("soils", soils, hydgrp=rng.choice(["A", "B", "C", "D", "B/D"], soils.size))
    streams, trout = _streams(coarse)
    write("streams", streams)
    write("trout", trout, name=[f"Creek {n + 1}" for n in range(trout.size)])
    write("wetlands", soils[::30])
    write("floodplain", shapely.buffer(trout, 40))
    (folder / _STUDY_FILE).write_text(_STUDY.format(dem=dem.as_posix()))
