"""Where the streets run, as the parcels' addresses tell, for a study with no named roads."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial import KDTree

from siteanalysis.core.addresses import address_words
from siteanalysis.core.geometry import line_array, multiline
from siteanalysis.core.grid import BoolArray, FloatArray, GeometryArray, IntArray
from siteanalysis.schema.cold_water import NamedLine
from siteanalysis.schema.layers import ParcelRow

# A house number, which in rural Wisconsin has letters, and the street up to any unit or town.
_ADDRESS = re.compile(
    r"(?i)\s*(?:[NSEW]\d+\s?)??[NSEW]?(\d{1,9})(?:-\d+)?[A-Z]?\s+(?:1/2\s+)?"
    r"([^,;#]+?)(?:\s+(?:apt|unit|ste|suite)\b.*|\s*[,;#].*)?$"
)
_NARROWEST_FT, _WIDEST_FT = 20.0, 150.0
_LONGEST_STEP_FT = 800.0
_STRAIGHT_FT = 15.0


def streets_from_addresses(rows: Sequence[ParcelRow]) -> list[NamedLine]:
    """Return lines along the streets, with their names.

    A street passes midway between an odd and an even lot of its name that face each other across
    a right-of-way. Those places are joined in the order of the house numbers, wherever that
    crosses no lot. A street with lots on one side only is not found.
    """
    lots = [row for row in rows if row.status == "screened" and row.geometry is not None]
    shapes = np.array([row.geometry for row in lots], object)
    house = np.zeros(len(lots), np.int64)
    by_street: dict[str, list[int]] = defaultdict(list)
    for i, row in enumerate(lots):
        if match := _ADDRESS.match(row.address[:100]):
            house[i] = int(match[1])
            by_street[match[2].strip()].append(i)
    spellings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in by_street:
        spellings[tuple(address_words(name))].append(name)
    centers = shapely.bounds(shapes).reshape(-1, 2, 2).mean(axis=1)
    steps = {}
    for names in spellings.values():
        own = np.concatenate([by_street[name] for name in names])
        own = own[np.argsort(house[own], kind="stable")]
        xy = _midway(shapes, centers, own, house[own] % 2 == 1)
        if len(xy) > 1:
            steps[names[0]] = line_array(np.stack([xy[:-1], xy[1:]], axis=1))
    if not steps:
        return []
    tree, streets = shapely.STRtree(shapes), []
    for name, lines in steps.items():
        is_open = (shapely.length(lines) > 0) & (shapely.length(lines) < _LONGEST_STEP_FT)
        is_open[np.flatnonzero(is_open)[tree.query(lines[is_open], "intersects")[0]]] = False
        if is_open.any():
            joined = shapely.line_merge(multiline(lines[is_open]))
            streets.append(NamedLine(name, joined.simplify(_STRAIGHT_FT)))
    return streets


def _midway(
    shapes: GeometryArray, centers: FloatArray, lots: IntArray, is_odd: BoolArray
) -> FloatArray:
    """Return the middle of the gap from each lot to the nearest across the street, if one fits.

    Only the side with more lots is taken, so that the places follow one another.
    """
    near, across = sorted([lots[is_odd], lots[~is_odd]], key=len, reverse=True)
    if not across.size:
        return np.empty((0, 2))
    facing = across[KDTree(centers[across]).query(centers[near])[1]]
    gaps = shapely.shortest_line(shapes[near], shapes[facing])
    width_ft = shapely.length(gaps)
    fits = (width_ft >= _NARROWEST_FT) & (width_ft <= _WIDEST_FT)
    return shapely.get_coordinates(shapely.centroid(gaps[fits]))
