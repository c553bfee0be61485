"""Heights as the bytes of a GeoTIFF.

Writing straight to a full disk, GDAL would leave part of a file and raise nothing.
"""

import numpy as np
from rasterio.io import MemoryFile
from rasterio.transform import Affine

from siteanalysis.core.grid import FloatArray

COMPRESSED = {"compress": "deflate", "predictor": 3}


def geotiff_bytes(
    heights: FloatArray,
    transform: Affine,
    unit: str,
    tags: dict[str, str] | None = None,
    /,
    **options: object,
) -> bytes:
    """Return one band of float32. The `options` are those of `rasterio.open`."""
    rows, cols = heights.shape
    with MemoryFile() as file:
        with file.open(
            "GTiff",
            width=cols,
            height=rows,
            count=1,
            transform=transform,
            dtype="float32",
            **options,
        ) as raster:
            raster.write(heights.astype(np.float32, copy=False), 1)
            raster.units = (unit,)
            raster.update_tags(**tags or {})
        return bytes(file.getbuffer())
