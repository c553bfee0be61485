"""The heights in a LandXML file: a surface's TIN, or the survey's points."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from siteanalysis.core.grid import FloatArray
from siteanalysis.errors import InputError
from siteanalysis.io.formats.landxml import by_name, height_unit_of, length_unit_of, system_of
from siteanalysis.io.formats.source import one_layer
from siteanalysis.io.formats.xml import read_xml
from siteanalysis.io.surfaces.point_file import is_off_ground
from siteanalysis.io.surfaces.survey import Survey
from siteanalysis.schema.study import SurveyLayer

POINTS = "CgPoints"


def read_landxml_heights(layer: SurveyLayer) -> Survey:
    """Return the chosen surface. A file with none gives its points, as does the layer CgPoints."""
    path, root = layer.path, read_xml(layer.path, "LandXML")
    surfaces = by_name(root, "Surface")
    if surfaces and [name.casefold() for name in layer.layer] != [POINTS.casefold()]:
        return surface_of(path, root, one_layer(layer, list(surfaces)))
    survey = points_of(path, root)
    if not survey.spots[:, 2].any():
        raise InputError(
            f"{path}: it holds no surface. Export it again with the surface selected, and with "
            "its points and faces."
        )
    return survey


def _empty(path: Path, root: Element, name: str) -> Survey:
    units = length_unit_of(path, root), height_unit_of(path, root)
    return Survey(
        "LandXML", layer=name, crs=system_of(root), length_unit=units[0], height_unit=units[1]
    )


def surface_of(path: Path, root: Element, name: str) -> Survey:
    """Return the visible faces of a surface."""
    survey, surface = _empty(path, root, name), by_name(root, "Surface")[name]
    where = f"{path}: surface '{name}'"
    points = {
        point.get("id"): (point.text or "").split()
        for point in surface.iterfind("Definition/Pnts/P")
    }
    faces = [
        (f.text or "").split() for f in surface.iterfind("Definition/Faces/F") if f.get("i") != "1"
    ]
    # A grid surface has faces of four corners.
    triangles = [(f[0], f[i], f[i + 1]) for f in faces for i in range(1, len(f) - 1)]
    if not triangles:
        raise InputError(f"{where} has no faces. Export it again with its points and faces.")
    rows: dict[str, int] = {}
    corners = [rows.setdefault(number, len(rows)) for each in triangles for number in each]
    try:
        used = [points[number] for number in rows]
    except KeyError as error:
        raise InputError(
            f"{where} has a face on point {error}, which it lacks. Export it again."
        ) from None
    survey.faces = _as_xyz(used, where)[corners].reshape(-1, 3, 3)
    return survey


def points_of(path: Path, root: Element) -> Survey:
    """Return the survey's points that have heights."""
    points = [each for each in root.iter("CgPoint") if len((each.text or "").split()) == 3]
    if not points:
        return Survey("LandXML")
    survey = _empty(path, root, POINTS)
    xyz = _as_xyz([(each.text or "").split() for each in points], f"{path}: {POINTS}")
    is_off = np.array([is_off_ground(f"{p.get('code', '')} {p.get('desc', '')}") for p in points])
    survey.spots, survey.off_ground = xyz[~is_off], xyz[is_off]
    return survey


def _as_xyz(points: list[list[str]], where: str) -> FloatArray:
    """Return rows of (x, y, z). LandXML writes northing first."""
    try:
        numbers = np.array(points, float)
        if numbers.shape[1] != 3 or not (np.abs(numbers) < 1e9).all():
            raise ValueError
    except ValueError:
        raise InputError(
            f"{where} has a point that is not three numbers. Export it again."
        ) from None
    return numbers[:, [1, 0, 2]]
