"""The fine work of one block. It needs only its task and the DEM, so it can run anywhere."""

from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.core.doubts import HeightDoubt
from siteanalysis.core.grid import Box, FloatArray, GeometryArray, Grid
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.measure.cells import coverages
from siteanalysis.measure.cold_water.destinations import (
    NO_GROUND,
    FlowDestinations,
    trace_destinations,
)
from siteanalysis.measure.cold_water.receivers import SHARE, destination_shares
from siteanalysis.measure.cold_water.stream_network import Waters
from siteanalysis.measure.cold_water.ways import START, share_starts, ways_on
from siteanalysis.measure.ground.prepared import prepare_ground
from siteanalysis.measure.ground.routing import Router, mark_closes_nothing
from siteanalysis.measure.parcels import quantities as parcels
from siteanalysis.measure.site.slopes import counted_patches
from siteanalysis.schema.cold_water import WAY_POINT
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import ContextLayers, Line
from siteanalysis.schema.study import Settings
from siteanalysis.schema.village import Thresholds
from siteanalysis.workflows.batch.tasks import Arrays


@dataclass(frozen=True)
class BlockTask:
    """Areas to measure, and what lies around them.

    `onward` says where water goes once it has left the window. `sheets` are the parts of the
    maps' grids that the block fills in, by the name of what they show.
    """

    dem: Elevation
    frame: CoordinateSystem
    core: Box
    near: Box
    window: Box
    areas: GeometryArray
    around: ContextLayers
    waters: Waters | None
    onward: list[FlowDestinations]
    sheets: dict[str, Grid]
    limits: Thresholds
    settings: Settings


def measure_block(task: BlockTask) -> Arrays:
    """Return the areas' `terrain`, `cold`, `soils` and `wet`, each sheet, and the `log`.

    `ways` are the points that their water passes, from each of the `starts`.
    """
    log, areas = InputLog(), task.areas
    tiles = task.dem.within(task.frame, task.window, log)
    dem = tiles.read(task.frame, task.window)
    if dem is None or not dem.crop(task.near).values.size:
        arrays = {"terrain": np.zeros(areas.size, parcels.TERRAIN), "cold": np.empty(0, SHARE)}
        arrays["terrain"]["channel_ft"] = parcels.channel_lengths_ft(areas, [], task.around)
    else:
        arrays = _on_the_dem(task, dem, tiles.doubts, log)
    no_ways = {"starts": np.empty(0, START), "ways": np.empty(0, WAY_POINT)}
    return (
        no_ways
        | arrays
        | {
            "soils": parcels.soils_of(areas, task.around),
            "wet": parcels.wet_ground_of(areas, task.around),
            "log": np.array(log.to_json()),
        }
    )


def _on_the_dem(task: BlockTask, dem: Grid, doubts: list[HeightDoubt], log: InputLog) -> Arrays:
    settings, around = task.settings, task.around
    routing = Router(around.drains, settings.terrain_engine).route(dem)
    # A depression in the halo may be cut off, so only its own block speaks of it.
    own = [m.source for m in around.drains.closed if m.geometry.intersects(shapely.box(*task.core))]
    log.extend(each for each in routing.diagnostics if each in map(mark_closes_nothing, own))
    ground = prepare_ground(dem, routing, task.near, settings, doubts)
    steep, sloping = (
        counted_patches(ground.slope, limit, settings)
        for limit in (task.limits.steep_pct, task.limits.checklist_pct)
    )
    covered = coverages(ground.dem, task.areas)
    arrays = {
        "terrain": parcels.terrain_of(
            task.areas,
            covered,
            ground,
            patches=(steep, sloping),
            around=around,
            settings=settings,
            limits=task.limits,
        ),
        "cold": np.empty(0, SHARE),
        "channels": _points_of(ground.channels, task.core),
    }
    shown = {"heights": (ground.dem.values, np.nan), "steep": (steep > 0, False)}
    if task.waters:
        traced = trace_destinations(routing, task.waters, task.onward)
        destinations = traced.crop(task.near)
        starts = share_starts(destinations, ground.dem, covered)
        ways = ways_on(traced, routing.directions, starts["xy"])
        starts["first"] = ways.first
        arrays |= {"starts": starts, "ways": ways.points}
        arrays["cold"], shown["destinations"] = (
            destination_shares(destinations, covered),
            (destinations.codes.values, NO_GROUND),
        )
    for name, sheet in task.sheets.items():
        values, elsewhere = shown[name]
        arrays[name] = ground.dem.holding(values).under(sheet, elsewhere)
    return arrays


def _points_of(channels: list[Line], box: Box) -> FloatArray:
    """Return rows of (line, x, y), which can be kept on disk, of the channels in a box."""
    lines = shapely.get_parts(shapely.clip_by_rect([line.geometry for line in channels], *box))
    xy, line = shapely.get_coordinates(lines, return_index=True)
    return np.column_stack([line, xy])
