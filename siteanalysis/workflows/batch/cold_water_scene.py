"""Gathering what the cold-water map shows besides its parcels and watersheds."""

from dataclasses import replace
from typing import Literal

import shapely

from siteanalysis.core.doubts import doubts_on
from siteanalysis.core.geometry import multipolygon
from siteanalysis.core.grid import Box, Geometry
from siteanalysis.errors import InputError
from siteanalysis.measure.cold_water.region import (
    divides_on,
    ground_on,
    other_ground_on,
    surely_not_cold,
)
from siteanalysis.measure.cold_water.ways import whole_ways
from siteanalysis.measure.parcels.streets import streets_from_addresses
from siteanalysis.schema.cold_water import ColdWaterScene, NamedLine
from siteanalysis.schema.layers import ParcelRow
from siteanalysis.workflows.batch.screening import Screened, Screening


def cold_water_scene(
    screening: Screening, screened: Screened, rows: list[ParcelRow], watersheds: list[Geometry]
) -> ColdWaterScene:
    """Return the names to write, the ground outside the watersheds, and each row's way."""
    region, near = screened.region, screened.sheets["heights"].bounds
    wide = screened.sheets["destinations"].bounds if region else near
    roads = _named_lines(screening, "roads", near)
    scene = ColdWaterScene(
        roads=shapely.GeometryCollection([road.geometry for road in roads]),
        street_names=[road for road in roads if road.name] or streets_from_addresses(rows),
        stream_names=[line for line in _named_lines(screening, "streams", wide) if line.name],
    )
    pairs = zip(rows, screened.records, strict=True)
    unseen = [row.geometry for row, record in pairs if record.dem_fraction not in (None, 1)]
    if region is None:
        return replace(scene, undetermined=shapely.union_all([shapely.box(*near), *unseen]))
    not_cold = surely_not_cold(streams_complete=screening.study.settings.streams_complete)
    # As for a parcel, nothing is a "no" while a layer may hold more than was read.
    if doubts_on("cold_water", screened.index.whole.doubts):
        not_cold = []
    sheet = screened.sheets["destinations"]
    ground = ground_on(sheet)
    not_cold_ground, in_doubt = other_ground_on(sheet, not_cold)
    off_the_data = shapely.union_all(unseen) - ground
    ways, ends = whole_ways(screened.ways, region, screened.area_of_row)
    return replace(
        scene,
        not_cold=not_cold_ground,
        undetermined=multipolygon([in_doubt, off_the_data]),
        divides=divides_on(sheet, ground, watersheds),
        region_heights=region.heights,
        ways=ways,
        way_ends=ends,
    )


def _named_lines(
    screening: Screening, key: Literal["roads", "streams"], box: Box
) -> list[NamedLine]:
    """Read a layer's names. No answer rests on them, so a fault does not stop the run."""
    try:
        return screening.reader.named_lines(key, box)
    except InputError as error:
        screening.log.warn(
            "map_names_unread", f"The map has no names from the {key}. {error}", f"layers.{key}"
        )
        return []
