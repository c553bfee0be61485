"""What the cold-water map calls things and how it tints them, on the web and on paper alike."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import shapely

from siteanalysis.core.geometry import middle, multiline, parts, point_array, polygonal
from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.render.palette import WATERSHED_TINTS
from siteanalysis.schema.cold_water import NamedLine
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import ColdWatershed

NOT_COLD, UNDETERMINED = "Does not drain to cold water", "Undetermined"
ON_A_DIVIDE = "A parcel on a divide drains to cold water if more than a sliver of it does."
ANSWERS = {"yes": "Yes", "no": "No", "undetermined": "Undetermined"}
MOST_CONTOURS = 20
_LONGEST_NAME = 40
_SPOTS_ACROSS = 7
# A label is wide and low, so it needs less room from a line than from the edge of its ground.
_SPARING = 1.5
# A piece of a watershed that has this share of it, as a second reach's may, gets its own label.
_LABELED_SHARE = 0.1


def watershed_tints(watersheds: list[Geometry]) -> list[str]:
    """Return a tint for each watershed, the least used of those that no neighbor has."""
    boxes = shapely.envelope(np.array(watersheds, object))
    tree = shapely.STRtree(boxes)
    tints: dict[int, str] = {}
    for number in np.argsort(-shapely.area(watersheds), kind="stable").tolist():
        beside = [tints.get(other) for other in tree.query(boxes[number]).tolist()]
        used = [*tints.values()]
        ranks = {tint: (beside.count(tint), used.count(tint)) for tint in WATERSHED_TINTS}
        tints[number] = min(ranks, key=ranks.__getitem__)
    return [tints[number] for number in range(len(watersheds))]


def watershed_label(watershed: ColdWatershed) -> list[str]:
    """Return the lines that are written on a watershed."""
    kind = f"{watershed.water_class[:_LONGEST_NAME]} watershed".strip()
    return [watershed.name[:_LONGEST_NAME] or "Unnamed cold water", kind]


def labeled_pieces(area: Geometry | None) -> list[Geometry]:
    """Return the pieces of some ground that are large enough to name, roughly outlined."""
    pieces = sorted(parts(area, 2) if area else [], key=lambda piece: -piece.area)
    least_sqft = _LABELED_SHARE * sum(piece.area for piece in pieces)
    large = pieces[:1] + [piece for piece in pieces[1:] if piece.area >= least_sqft]
    return [shapely.simplify(piece, piece.area**0.5 / 100) for piece in large]


def lines_to_spare(scene: VillageScene) -> shapely.STRtree:
    """Return the streets and streams, which a watershed's label should not cover."""
    cold = scene.cold_water
    lines = [cold.roads, scene.around.cold_water, *(line.geometry for line in cold.street_names)]
    lines += [line.geometry for line in cold.stream_names]
    return shapely.STRtree([part for line in lines if line for part in parts(line, 1)])


def label_spots(piece: Geometry, view: Geometry, spared: shapely.STRtree) -> FloatArray:
    """Return places for a piece's label, the roomiest first: those in a view, and then all over."""
    shown = piece & view
    spots = []
    for area in [shown, piece] if 0 < shown.area < 0.9 * piece.area else [piece]:
        west, south, east, north = area.bounds
        shares = (np.arange(_SPOTS_ACROSS) + 0.5) / _SPOTS_ACROSS
        x, y = np.meshgrid(west + shares * (east - west), south + shares * (north - south))
        xy = np.column_stack([x.ravel(), y.ravel()])
        xy = np.vstack([shapely.get_coordinates(middle(area)), xy[shapely.contains_xy(area, xy)]])
        room_ft = shapely.distance(point_array(xy), polygonal(area).boundary)
        (near, _), clear_ft = spared.query_nearest(point_array(xy), return_distance=True)
        room_ft[near] = np.minimum(room_ft[near], _SPARING * clear_ft)
        spots.append(xy[np.argsort(-room_ft, kind="stable")])
    return np.vstack(spots)


def _joined(lines: Iterable[NamedLine]) -> list[NamedLine]:
    """Return one line for each name, the longest first."""
    by_name: dict[str, list[Geometry]] = defaultdict(list)
    for line in lines:
        by_name[line.name[:_LONGEST_NAME]].append(line.geometry)
    joined = [NamedLine(name, shapely.line_merge(multiline(own))) for name, own in by_name.items()]
    named = [line for line in joined if line.name and line.geometry.length]
    return sorted(named, key=lambda line: -line.geometry.length)


def stream_labels(scene: VillageScene) -> list[NamedLine]:
    """Return the named streams: cold water first, and then what is left of the others."""
    reaches = scene.around.cold_reaches or []
    cold = _joined(NamedLine(reach.receiver.name, reach.geometry) for reach in reaches)
    return cold + _joined(scene.cold_water.stream_names)


def street_labels(scene: VillageScene) -> list[NamedLine]:
    """Return the named streets."""
    return _joined(scene.cold_water.street_names)


def wider_relief(scene: VillageScene) -> Grid | None:
    """Return the region's heights, if they show much more than the parcels' own do."""
    wide = scene.cold_water.region_heights
    if wide and shapely.box(*wide.bounds).area > 1.5 * shapely.box(*scene.heights.bounds).area:
        return wide
    return None
