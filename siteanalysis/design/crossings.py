"""Culverts where the finished grade dams a way of water, and sizes for the pipes that have none."""

from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.core.geometry import ends_of
from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import IN_PER_FT, SQFT_PER_ACRE
from siteanalysis.design.drawn_sewers import sewer_sizes
from siteanalysis.design.land import Land
from siteanalysis.design.outlet_works import PIPE_N
from siteanalysis.design.sizing import Sizes, pipe_words
from siteanalysis.design.trial import Trial, fresh_names
from siteanalysis.design.works import on_own_line
from siteanalysis.hydraulics.pipes import STANDARD_SIZES_IN
from siteanalysis.measure.drainage.drawn_reaches import GroundLevels
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.schema.plan import Feature, Plan
from siteanalysis.schema.structures import Reach
from siteanalysis.stormwater.reaches import carried_cfs
from siteanalysis.terrain import network

_LEAST_DAMMED_SQFT = SQFT_PER_ACRE
_LEAST_FILL_FT, _NO_FILL_FT = 1.5, 0.1
_SERVED_WITHIN_FT = 30.0
_AMPLE_IN = 120
_MOST_BARRELS = 6
_LEAST_SLOPE = 0.003


def with_crossings(land: Land, plan: Plan) -> Plan:
    """Return a plan with each new culvert and each pipe that needs a size, as yet ample."""
    trial, reaches, features = land.trial, list[Reach](), list[Feature]()
    reached = trial.check.wired[0].network.nodes
    lines = [
        (each.structure.name, each.structure.geometry, each.structure.node)
        for each in trial.after.placed
        if isinstance(each.structure.node, Reach)
        and not each.structure.node.is_sized
        and each.structure.name in reached
    ]
    for name, line, node in lines:
        ground = GroundLevels.along(line, trial.after.overland)
        has_feeder = any(each.joins == name for each in trial.after.placed)
        joins = next(each.joins for each in trial.after.placed if each.structure.name == name)
        is_culvert = not (has_feeder or joins) and _is_under_fill(line, ground, trial)
        keys = node.model_dump(exclude_unset=True) | {"diameter_in": _AMPLE_IN}
        reaches.append(_culvert(name, line, ground) if is_culvert else Reach(**keys))
        features.append(Feature("pipes", name, line))
    for name, line in zip(fresh_names("Culvert", trial), _dammed_ways(land), strict=False):
        reaches.append(_culvert(name, line, GroundLevels.along(line, trial.after.overland)))
        features.append(Feature("pipes", name, line))
    return replace(plan, reaches=list(map(on_own_line, reaches)), features=features)


def _is_under_fill(line: Geometry, ground: GroundLevels, trial: Trial) -> bool:
    """Tell a culvert, which starts in the open and passes under paving, from a sewer."""
    is_open = not trial.paving.contains(ends_of(line)[0])
    is_dammed = ground.spill_ft - ground.upper_ft >= _LEAST_FILL_FT
    return is_open and is_dammed and trial.paving.intersects(line)


def _culvert(name: str, line: Geometry, ground: GroundLevels) -> Reach:
    length_ft, invert_ft = round(line.length, 1), round(ground.upper_ft, 2)
    return Reach(
        name=name,
        kind="culvert",
        inlet="concrete_groove_headwall",
        diameter_in=_AMPLE_IN,
        sealed=True,
        length_ft=length_ft,
        manning_n=PIPE_N,
        invert_ft=invert_ft,
        outlet_invert_ft=round(min(ground.lower_ft, invert_ft - _LEAST_SLOPE * length_ft), 2),
        road_elev_ft=round(max(ground.spill_ft, invert_ft + _LEAST_FILL_FT), 2),
    )


def _dammed_ways(land: Land) -> list[Geometry]:
    """Return a line through each fill, with paving on it, that dams an acre or more."""
    trial = land.trial
    before, after = trial.before.routing, trial.after.overland
    surface, lines = after.surface, list(land.sewers)
    fill_ft = (surface.values - before.surface.values).ravel()
    table = after.depression_table
    is_natural = np.abs(fill_ft[table["lowest"]]) < _LEAST_FILL_FT
    for hollow in after.depressions(is_natural & (table["depth_ft"] >= _LEAST_FILL_FT)):
        if hollow.drained_sqft < _LEAST_DAMMED_SQFT:
            break
        (start,) = surface.cells_at(shapely.get_coordinates(hollow.lowest))
        way = network.path(before.directions, start)
        is_paved = shapely.contains_xy(trial.paving, surface.centers(way))
        is_past = np.maximum.accumulate(is_paved & (fill_ft[way] >= _LEAST_FILL_FT))
        ends = way[is_past & ~is_paved & (fill_ft[way] <= _NO_FILL_FT)]
        if ends.size and not shapely.dwithin(hollow.lowest, lines, _SERVED_WITHIN_FT).any():
            lines.append(shapely.LineString(surface.centers(np.array([start, ends[0]]))))
    return lines[len(land.sewers) :]


def culvert_flows_cfs(trial: Trial, defaults: DesignDefaults) -> dict[str, float]:
    """Return each reach's peak in the storm that culverts are sized for."""
    depths_in = trial.standards.storms.depths_in
    return trial.greatest_flows_cfs(depths_in.get(defaults.culvert_years, defaults.culvert_rain_in))


def crossing_sizes(land: Land, reaches: list[Reach], trial: Trial) -> Sizes:
    """Size sewers to run just full in their storm, and culverts to keep theirs off the road."""
    sizes, defaults = Sizes(), land.defaults
    culverts_cfs = culvert_flows_cfs(trial, defaults)
    for reach in (each for each in reaches if each.kind == "culvert"):
        _size_culvert(sizes, reach, culverts_cfs.get(reach.name, 0), defaults)
    return sizes | sewer_sizes(land, [each for each in reaches if each.kind != "culvert"], trial)


def _size_culvert(sizes: Sizes, reach: Reach, flow_cfs: float, defaults: DesignDefaults) -> None:
    """Take the fewest barrels, and of those the smallest, that fit under the road."""
    assert reach.inverts_ft is not None
    assert reach.road_elev_ft is not None
    room_in = (reach.road_elev_ft - reach.inverts_ft[0] - defaults.cover_ft) * IN_PER_FT
    fitting = [size for size in STANDARD_SIZES_IN if size <= room_in] or [STANDARD_SIZES_IN[0]]
    options = [(size, count) for count in range(1, _MOST_BARRELS + 1) for size in fitting]
    for diameter_in, count in options:
        keys: dict[str, object] = {"diameter_in": diameter_in, "count": count}
        if carried_cfs(reach.model_copy(update=keys), flow_cfs) >= flow_cfs:
            break
    else:
        sizes.too_small.append(reach.name)
    sizes.keys[reach.name] = keys
    words = pipe_words(diameter_in, count, reach.length_ft, *reach.inverts_ft)
    sizes.words[reach.name] = (
        f"{words}, with headwalls, for {flow_cfs:,.1f} cfs under the road at "
        f"{reach.road_elev_ft:.2f} ft"
    )
