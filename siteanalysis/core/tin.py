"""A surface as triangles."""

from dataclasses import dataclass

from siteanalysis.core.grid import FloatArray, IntArray


@dataclass(frozen=True)
class Tin:
    """Rows of (x, y, z), and the three rows of each triangle."""

    xyz: FloatArray
    faces: IntArray
