"""Where a design's pipes and buried basins come too near the surface, or one another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import shapely

from siteanalysis.core.geometry import parts, points_along
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.design.land import Land
from siteanalysis.design.outlet_works import BARREL
from siteanalysis.measure.cells import touched
from siteanalysis.schema.plan import Plan

_STATION_FT = 2.0
# Near an open end a pipe comes out of the ground.
_OPEN_END_FT, _LEAST_STRETCH_FT = 15.0, 6.0
_APART_FT = 0.5


@dataclass(frozen=True)
class LaidPipe:
    """A pipe of a plan, which falls evenly between its two inverts."""

    name: str
    line: Geometry
    inverts_ft: tuple[float, float]
    rise_ft: float

    def invert_ft(self, points: FloatArray) -> FloatArray:
        """Return its invert at some points of its line."""
        along = shapely.line_locate_point([self.line], shapely.points(points), normalized=True)
        return np.asarray(np.interp(along, (0, 1), self.inverts_ft))


def clearance_questions(land: Land, plan: Plan) -> Iterator[str]:
    """Ask about each part that lacks its cover, and each pair of pipes that would meet."""
    yield from _bare_basins(land, plan)
    pipes, cover_ft = list(laid_pipes(plan)), land.defaults.cover_ft
    banks = shapely.union_all([plan.shape_of(p.name) for p in plan.ponds if p.kind != "buried"])
    for pipe in pipes:
        xy = points_along(pipe.line, _STATION_FT)
        is_open = shapely.dwithin(pipe.line.boundary, shapely.points(xy), _OPEN_END_FT)
        xy = xy[~(is_open | shapely.contains_xy(banks, xy))]
        over_ft = land.ground_ft(xy, plan.surface) - pipe.invert_ft(xy) - pipe.rise_ft
        if (short_ft := _STATION_FT * (over_ft < cover_ft / 2).sum()) > _LEAST_STRETCH_FT:
            yield (
                f"Can {pipe.name} be mounded over or encased? For {short_ft:.0f} ft it needs up to "
                f"{cover_ft - np.nanmin(over_ft):.1f} ft more cover."
            )
    for one, other in combinations(pipes, 2):
        crossings = parts(one.line & other.line, 0) if one.line.crosses(other.line) else []
        xy = shapely.get_coordinates(crossings)
        above_ft = one.invert_ft(xy) - other.invert_ft(xy)
        if ((above_ft < other.rise_ft + _APART_FT) & (-above_ft < one.rise_ft + _APART_FT)).any():
            yield (
                f"Can {one.name} or {other.name} be moved? They cross at about one level, and "
                "otherwise need a conflict manhole."
            )


def _bare_basins(land: Land, plan: Plan) -> Iterator[str]:
    """Ask about each buried basin whose roof a swale comes down to."""
    cover_ft = land.defaults.cover_ft
    for pond in (each for each in plan.ponds if each.kind == "buried"):
        roof, bed = plan.shape_of(pond.name), pond.storage[0]
        xy = land.surface.centers(touched(land.surface, roof.buffer(-_STATION_FT)))
        over_ft = land.ground_ft(xy, plan.surface) - bed.invert_ft - bed.height_ft
        if (least_ft := np.nanmin(over_ft, initial=np.inf)) < cover_ft / 2:
            yield (
                f"Can the ground over {pond.name} be raised, or its roof be lowered? It needs up "
                f"to {cover_ft - least_ft:.1f} ft more cover."
            )


def laid_pipes(plan: Plan) -> Iterator[LaidPipe]:
    """Yield those whose levels are set. An outfall has those of its pond's barrel."""
    barrels = {p.to: each for p in plan.ponds for each in p.outlet if each.name == BARREL}
    for reach in plan.reaches:
        inverts_ft = reach.inverts_ft
        if (barrel := barrels.get(reach.name)) and barrel.outlet_invert_ft is not None:
            inverts_ft = barrel.invert_ft, barrel.outlet_invert_ft
        if inverts_ft and reach.rise_ft:
            yield LaidPipe(reach.name, plan.shape_of(reach.name), inverts_ft, reach.rise_ft)
