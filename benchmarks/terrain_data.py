"""Invented lidar-like DEMs for the benchmarks: 1 m cells, heights in meters."""

import tempfile
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.transform import Affine
from rasterio.windows import Window
from scipy import ndimage

from siteanalysis.terrain import flow, network

CRS = "EPSG:26916"
WEST_M, NORTH_M = 272_000, 4_784_000
FOLDER = Path(tempfile.gettempdir()) / "siteanalysis-benchmarks"
_COARSE_M = 20


def _eroded(side: int, rng: np.random.Generator) -> np.ndarray:
    """Return branching valleys that drain south, each as steep as its area allows."""
    z = rng.random((side, side)) + np.linspace(side / 12, 0, side)[:, None]
    for _ in range(4):
        walled = np.pad(z, ((1, 0), (1, 1)), constant_values=1e4).astype(np.float32)
        codes = flow.route(walled).directions
        rises = 3.0 * network.accumulate(codes).ravel() ** -0.45
        below = network.receivers(codes, np.arange(codes.size))
        rises[below == np.arange(below.size)] = 0
        for _ in range(13):
            rises, below = rises + rises[below], below[below]
        z = ndimage.gaussian_filter(rises.reshape(codes.shape)[1:, 1:-1], 0.8)
    return z


def lidar_like(side: int, kind: str = "eroded") -> np.ndarray:
    """Return eroded ground with road embankments and 3 cm of noise, or flat or terraced ground."""
    rng = np.random.default_rng(140)
    coarse = _eroded(side // _COARSE_M, rng).astype(np.float32)
    z = 240 + ndimage.zoom(coarse, side / len(coarse), order=3)
    if kind == "flat":
        return np.full_like(z, 250)
    if kind == "terraced":
        return np.floor(z)
    return _with_roads_and_noise(z, rng)


def _with_roads_and_noise(z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    for start in range(350, len(z) - 20, 800):
        for view in (z, z.T):
            crown = ndimage.uniform_filter1d(view[start], 120) + 0.6
            band = view[start - 12 : start + 13]
            band[:] = np.maximum(band, crown - np.maximum(np.abs(np.c_[-12:13]) - 4, 0) / 3)
    z += 0.03 * rng.standard_normal(z.shape, np.float32)
    return z


def dem_file(side: int) -> Path:
    """Return the path of an eroded DEM, writing it first if need be."""
    path = FOLDER / f"dem_{side}.tif"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        write_dem(path, lidar_like(side), Affine(1, 0, WEST_M, 0, -1, NORTH_M))
    return path


def write_dem(path: Path, heights: np.ndarray, transform: Affine) -> None:
    """Write a square GeoTIFF."""
    with rasterio.open(
        path, "w", "GTiff", *heights.shape, 1, CRS, transform, "float32", -9999, tiled=True
    ) as raster:
        raster.write(heights, 1)


def write_tiles(folder: Path, across: int, tile_side: int) -> Path:
    """Write a DEM that is too large for memory as tiles. Return the coarse one that they refine."""
    rng, smooth = np.random.default_rng(140), folder.with_name("smooth.tif")
    folder.mkdir(parents=True, exist_ok=True)
    coarse = 240 + _eroded(across * tile_side // _COARSE_M, rng).astype(np.float32)
    write_dem(smooth, coarse, Affine(_COARSE_M, 0, WEST_M, 0, -_COARSE_M, NORTH_M))
    step = tile_side // _COARSE_M
    with rasterio.open(smooth) as raster:
        for row, col in np.ndindex(across, across):
            window = Window(col * step, row * step, step, step)
            z = raster.read(
                1, window=window, out_shape=(tile_side,) * 2, resampling=Resampling.cubic
            )
            place = Affine(1, 0, WEST_M + col * tile_side, 0, -1, NORTH_M - row * tile_side)
            write_dem(folder / f"{row}_{col}.tif", _with_roads_and_noise(z, rng), place)
    return smooth
