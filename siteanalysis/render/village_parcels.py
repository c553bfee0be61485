"""The parcels and their ways as the Village's map holds them: short rows of whole numbers."""

import math
from typing import Any

import numpy as np
import shapely

from siteanalysis.core.addresses import SHORT_WORDS
from siteanalysis.core.grid import FloatArray, GeometryArray, corners
from siteanalysis.render import palette, parcel_words, wording
from siteanalysis.render.cold_water_key import ANSWERS
from siteanalysis.schema.cold_water import WayEnd
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import VillageResult

_WAY_ENDS: dict[WayEnd | None, str] = {
    None: "",
    "cold_water": "The line on the map is its water's shortest way to the stream.",
    "closed": "The line on the map is its water's way. It ends in a closed depression.",
    "warm_stream": "The line on the map is its water's way, to where the data ends. It joins a "
    "stream that meets no mapped cold water.",
    "doubtful_stream": "The line on the map is its water's way, to where the data ends. It joins "
    "a stream that may lead to cold water.",
    "leaves_data": "The line on the map is its water's way, to where the data ends.",
}


def way_data(scene: VillageScene) -> dict[str, Any] | None:
    """Return the ways' points, as steps of a hundred-thousandth of a degree from the one before.

    A point's `skip` is how much farther along the list its next is than usual. An end is its own.
    """
    ways = scene.cold_water.ways
    if ways is None or not ways.points.size:
        return None
    whole = np.round(scene.frame.to_lonlat(ways.points["xy"]) * 1e5).astype(int)
    onward, ends = ways.points["onward"], [*_WAY_ENDS]
    return {
        "steps": np.diff(whole, axis=0, prepend=0).ravel().tolist(),
        "skips": np.where(onward < 0, -1, onward - np.arange(onward.size) - 1).tolist(),
        "firsts": np.diff(ways.first, prepend=0).tolist(),
        "ends": "".join(str(ends.index(end)) for end in scene.cold_water.way_ends),
        "words": [*_WAY_ENDS.values()],
    }


def parcel_data(
    result: VillageResult, scene: VillageScene, tolerance_ft: float | None
) -> dict[str, Any]:
    """Return rows of (number, address, answer, card, rings). A card points into `words`."""
    words: dict[str, int] = {}
    limits, origin = result.thresholds, scene.frame.to_lonlat(scene.heights.origin[None])[0]
    if tolerance_ft is None:
        headings = parcel_words.short_headings(limits)
        cards = [parcel_words.short_facts(parcel) for parcel in result.parcels]
        lonlat = np.array([(p.longitude, p.latitude) for p in result.parcels], float)
        steps = np.round((lonlat - origin) * 1e6).tolist()
        rings = [[] if math.isnan(x) else [[int(x), int(y)]] for x, y in steps]
    else:
        headings = parcel_words.headings(limits)
        cards = [parcel_words.facts(parcel, limits) for parcel in result.parcels]
        rings = _rings(shapely.simplify(scene.parcels, tolerance_ft), scene, origin)
    answers = [*ANSWERS]
    rows = [
        [
            parcel.parcel_id,
            parcel.address,
            answers.index(parcel.cold_water),
            [words.setdefault(fact, len(words)) for fact in card],
            own,
            *([1] if parcel.status == "same_ground" else []),
        ]
        for parcel, card, own in zip(result.parcels, cards, rings, strict=True)
    ]
    return {
        "origin": origin.tolist(),
        "bounds": scene.frame.to_lonlat(corners(scene.heights.bounds))[:, ::-1].round(6).tolist(),
        "headings": headings,
        "words": [*words],
        "fills": [palette.COLD_COLORS[answer] for answer in answers],
        "thermal": [wording.THERMAL[answer] for answer in answers],
        "short": SHORT_WORDS,
        "rows": rows,
    }


def _rings(shapes: GeometryArray, scene: VillageScene, origin: FloatArray) -> list[list[list[int]]]:
    """Return each shape's rings, as steps of a millionth of a degree from the point before."""
    polygons, shape = shapely.get_parts(shapes, return_index=True)
    rings, polygon = shapely.get_rings(polygons, return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    whole = np.round((scene.frame.to_lonlat(xy) - origin) * 1e6).astype(int)
    by_shape: list[list[list[int]]] = [[] for _ in shapes]
    cuts = np.flatnonzero(np.diff(ring)) + 1
    for owner, points in zip(shape[polygon], np.split(whole, cuts), strict=False):
        by_shape[owner].append(np.diff(points[:-1], axis=0, prepend=0).ravel().tolist())
    return by_shape
