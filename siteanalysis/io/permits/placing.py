"""Putting permits on the ground: by their own shapes, or else by their parcels' numbers."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Box, Coordinates, FloatArray, Geometry, padded
from siteanalysis.errors import InputError
from siteanalysis.io.layers.parcels import bare_number, id_column, numbers_like, parcels_within
from siteanalysis.io.spatial.crs import CoordinateSystem, describe
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.schema.layers import is_numbered
from siteanalysis.schema.permit_record import RecordedPermit
from siteanalysis.schema.study import ParcelLayer

# No study is this wide, so a shape that is farther off has its coordinates wrong.
_FARTHEST_DEGREES = 2.0


def converted(
    permit: RecordedPermit, convert: Callable[[FloatArray], Coordinates]
) -> RecordedPermit:
    """Return a permit with its shapes in another system."""

    def moved(shape: Geometry | None) -> Geometry | None:
        if shape is None:
            return None
        whole = shapely.make_valid(shapely.transform(shape, convert), method="structure")
        return polygonal(shapely.union_all(shapely.get_parts(whole))) or whole

    return replace(permit, shape=moved(permit.shape), parcel=moved(permit.parcel))


def in_feet(
    permits: list[RecordedPermit], path: Path, frame: CoordinateSystem, place: Geometry
) -> list[RecordedPermit]:
    """Convert a file's permits, which have to be somewhere near a place."""
    near = shapely.box(*padded(place.bounds, _FARTHEST_DEGREES))
    for number, permit in enumerate(permits, 1):
        for shape in filter(None, [permit.shape, permit.parcel]):
            if not near.covers(shape.envelope):
                raise InputError(
                    f"{path}: the shape in data row {number} is at {describe(shape.envelope)}, far "
                    "from the study. Give longitude first, west being negative, or clear it."
                )
    return [converted(permit, frame.from_lonlat) for permit in permits]


def on_their_parcels(
    permits: list[RecordedPermit], file: VectorFile, layer: ParcelLayer, frame: CoordinateSystem
) -> list[RecordedPermit]:
    """Give today's parcel to each permit that has none: by its number, or under its shape."""
    if all(permit.parcel for permit in permits):
        return permits
    wanted = {number for permit in permits if not permit.parcel for number in permit.parcel_ids}
    lots = _lots(wanted, file, layer, frame)

    def placed(permit: RecordedPermit) -> RecordedPermit:
        if permit.parcel_ids and lots.keys() >= {*permit.parcel_ids}:
            parcel = shapely.union_all([lots[number] for number in permit.parcel_ids])
            # A number that has been given to other ground does not move a shape.
            if not permit.holding_shape or parcel.intersects(permit.shape):
                return replace(permit, parcel=parcel)
        if not permit.shape:
            return permit
        mark = permit.shape.representative_point()
        near = parcels_within(file, layer, frame, padded(mark.bounds, 1))
        under = [p for p in near if is_numbered(p.parcel_id) and p.geometry.covers(mark)]
        if not under:
            return permit
        numbers = permit.parcel_ids or (under[0].parcel_id,)
        return replace(permit, parcel=polygonal(under[0].geometry), parcel_ids=numbers)

    return [permit if permit.parcel else placed(permit) for permit in permits]


def permits_near(box: Box, permits: list[RecordedPermit]) -> list[RecordedPermit]:
    """Return the permits that reach into a box, and those that may be anywhere."""
    grounds = np.array([permit.ground for permit in permits], object)
    is_near = shapely.intersects(shapely.box(*box), grounds) | shapely.is_missing(grounds)
    return [permits[i] for i in np.flatnonzero(is_near)]


def _lots(
    wanted: set[str], file: VectorFile, layer: ParcelLayer, frame: CoordinateSystem
) -> dict[str, Geometry]:
    """Return the ground of each number that names one parcel of the layer."""
    features: dict[str, list[int]] = defaultdict(list)
    for feature, number in file.column(id_column(file, layer)).items():
        features[number].append(feature)
    alike: dict[str, set[str]] = defaultdict(set)
    for number in features:
        alike[bare_number(number).lstrip("0")].add(number)
    meant = {text: numbers_like(text, alike[bare_number(text).lstrip("0")]) for text in wanted}
    own = {
        t: features[found[0]] for t, found in meant.items() if len(found) == 1 and is_numbered(t)
    }
    if not own:
        return {}
    read = file.features(
        frame, numbers=sorted({*np.concatenate([*own.values()]).tolist()}), keep_blank=True
    )
    shapes = {feature.number: polygonal(shapely.make_valid(feature.geometry)) for feature in read}
    lots = {text: shapely.union_all([shapes[n] for n in numbers]) for text, numbers in own.items()}
    return {text: lot for text, lot in lots.items() if lot.area}
