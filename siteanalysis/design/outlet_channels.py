"""Open channels for the last of each outfall, where its pipe would stand out of the ground."""

import math
from dataclasses import replace

import numpy as np
import shapely
from shapely.ops import substring

from siteanalysis.core.geometry import parts, points_along, stations_ft
from siteanalysis.core.grid import Geometry
from siteanalysis.design.attempt import Attempt
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.clearances import laid_pipes
from siteanalysis.design.collectors import STATION_FT, Run
from siteanalysis.design.grading import with_channel
from siteanalysis.design.layout import Layout
from siteanalysis.design.swales import GRASS_N, Swale
from siteanalysis.hydraulics import sections

_LEAST_PIPE_FT, _LEAST_CHANNEL_FT = 14.0, 20.0
_BESIDE_WORKS_FT, _STRAY_SQFT = 3.0, 20.0
_LEAST_DEPTH_FT, _SPARE_SHARE = 0.5, 1.12
_STEP_STATIONS = 3
_BOTTOMS_FT = (4, 6, 8, 12)


def with_outlet_channels(tried: Attempt) -> Layout:
    """Return a sized layout in which each outfall ends where its cover does, if there is room."""
    layout = tried.layout
    for basin in tried.layout.basins:
        layout = _with_channel_of(layout, basin, tried) or layout
    return layout


def _with_channel_of(layout: Layout, basin: Basin, tried: Attempt) -> Layout | None:
    land, pipes = layout.land, {pipe.name: pipe for pipe in laid_pipes(tried.plan)}
    name = next((pond.to for pond in tried.plan.ponds if pond.name == basin.name), None)
    if not (pipe := pipes.pop(str(name), None)):
        return None
    xy = points_along(pipe.line, STATION_FT)
    along_ft, bed_ft = stations_ft(xy), pipe.invert_ft(xy)
    cuts_ft = land.ground_ft(xy) - bed_ft
    is_bare = cuts_ft < pipe.rise_ft + land.defaults.cover_ft / 2
    is_bare &= (along_ft >= _LEAST_PIPE_FT) & (along_ft <= along_ft[-1] - _LEAST_CHANNEL_FT)
    if not is_bare.any():
        return None
    storms = next(each.storms for each in tried.trial.run.runoff.reaches if each.name == name)
    flow_cfs = _SPARE_SHARE * max(storm.discharge_cfs for storm in storms)
    slope = (bed_ft[0] - bed_ft[-1]) / along_ft[-1]
    room = _room(layout, [other.line for other in pipes.values()])
    for head in np.flatnonzero(is_bare & shapely.contains_xy(room, xy))[::_STEP_STATIONS]:
        # It runs out at the ground, so its banks are taken at their mean height.
        depth_ft = math.floor(20 * cuts_ft[head:].mean()) / 20
        bottom_ft = _bottom_ft(flow_cfs, depth_ft, slope, land.defaults.side_slope)
        if bottom_ft is None:
            return None
        run = Run(xy[head:], bed_ft[head:], np.zeros(len(xy) - head))
        graded = with_channel(land.surface, run.xy, run.bed_ft, bottom_ft, land.defaults.side_slope)
        if (graded.footprint - room).area > _STRAY_SQFT:
            continue
        channel = Swale(
            run=run,
            basin=basin.name,
            bottom_ft=bottom_ft,
            depth_ft=depth_ft,
            footprint=graded.footprint,
            trench=shapely.LineString(),
        )
        shorter = replace(basin, outfall=substring(parts(pipe.line, 1)[0], 0, along_ft[head]))
        return replace(
            layout,
            land=land.with_works(graded.footprint, graded.surface),
            basins=[shorter if each is basin else each for each in layout.basins],
            outlet_channels=[*layout.outlet_channels, channel],
        )
    return None


def _bottom_ft(flow_cfs: float, depth_ft: float, slope: float, side_slope: float) -> float | None:
    """Return the narrowest bed that carries a flow bank-full by Manning's equation, if any does."""
    if depth_ft < _LEAST_DEPTH_FT:
        return None
    for bottom_ft in _BOTTOMS_FT:
        section = sections.trapezoid(bottom_ft, side_slope)
        if sections.manning_cfs(section, depth_ft, slope, GRASS_N) >= flow_cfs:
            return bottom_ft
    return None


def _room(layout: Layout, pipes: list[Geometry]) -> Geometry:
    """Return the ground that may be cut: no pad, no basin or its bank, no swale and no pipe."""
    land = layout.land
    works = [
        *pipes,
        *(each.footprint for each in (*layout.swales, *layout.outlet_channels)),
        *(each.bank for each in layout.basins),
        *(each.bank.buffer(land.defaults.top_width_ft) for each in layout.basins if each.spillway),
        *(each.spillway for each in layout.basins),
        layout.regraded.outline if layout.regraded else None,
    ]
    open_land = land.with_only(shapely.union_all(works).buffer(_BESIDE_WORKS_FT, 2))
    return open_land.with_draws_past(land.site).unpaved
