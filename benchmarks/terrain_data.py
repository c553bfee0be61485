"""Invented lidar-like DEMs for the benchmarks: 1 m cells, heights in meters."""

import tempfile
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine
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
    for start in range(350, side - 20, 800):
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
        transform = Affine(1, 0, WEST_M, 0, -1, NORTH_M)
        heights = lidar_like(side)
        with rasterio.open(
            path, "w", "GTiff", side, side, 1, CRS, transform, "float32", -9999, tiled=True
        ) as raster:
            raster.write(heights, 1)
    return path
