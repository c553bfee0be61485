"""Which typed reach each drawn pipe is, and what the ground says of one that is not typed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import IN_PER_FT
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.ground.sewers import JOIN_WITHIN_FT, Sewer, low_spots_ft
from siteanalysis.schema.layers import Line, Pipe
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.terrain import network
from siteanalysis.terrain.spill import spill_level_ft

_CONCRETE_N = 0.013
# A pipe with no inverts is taken to follow the ground, within the usual grades.
_GRADES_PCT = (0.5, 2.0)
_SAME_LENGTH_SHARE, _SAME_LENGTH_FT = 0.02, 1.5
# An invert that is this far from the ground is on another datum.
_DEEPEST_FT, _HIGHEST_FT = 40.0, 10.0
_SPILLS_WITHIN_FT = 300.0
# The least pipe, with a little cover.
_LEAST_ROAD_FT = 1.5


def with_typed_pipes(
    sewers: list[Line], reaches: list[Reach], lines: dict[str, Geometry]
) -> list[Line]:
    """Return the sewers, with the line of each typed pipe in place of what is drawn along it."""
    typed = [
        Line(lines[r.name], pipe=_as_drawn(r))
        for r in reaches
        if r.name in lines and r.kind != "ditch"
    ]
    taken = shapely.union_all([line.geometry.buffer(JOIN_WITHIN_FT / 2) for line in typed])
    return typed + [sewer for sewer in sewers if not taken.covers(sewer.geometry)]


def _as_drawn(reach: Reach) -> Pipe:
    """Leave a pipe's direction to the ground, unless it is a siphon, which may come out higher."""
    pipe = Pipe(reach.name, reach.diameter_in, reach.span_in, reach.rise_in, count=reach.count)
    if reach.sealed and reach.tailwater_elev_ft is not None:
        return replace(pipe, invert_ft=reach.invert_ft, outlet_invert_ft=reach.outlet_invert_ft)
    return pipe


def typed_matches(
    sewers: list[Sewer], outfalls: dict[str, int], ponds: list[Pond], reaches: list[Reach]
) -> tuple[dict[int, Reach], list[str]]:
    """Return the typed reach of each sewer that has one, and the names matched by length alone.

    It is the one of the same name; else the pipe that a pond goes `to`, for that pond's drawn
    outfall; else the only one of the same length.
    """
    left = {reach.name.casefold(): reach for reach in reaches if reach.kind != "ditch"}
    matches: dict[int, Reach] = {}
    for number, sewer in enumerate(sewers):
        if sewer.line.pipe and (reach := left.pop(sewer.line.pipe.name.casefold(), None)):
            matches[number] = reach
    for pond in ponds:
        reach, outfall = left.pop(str(pond.to).casefold(), None), outfalls.get(pond.name)
        if reach and outfall is not None:
            matches.setdefault(outfall, reach)
    free = [n for n in range(len(sewers)) if n not in matches and n not in outfalls.values()]
    alike = {
        reach.name: [n for n in free if _is_as_long(reach, sewers[n].line.geometry)]
        for reach in left.values()
    }
    claimed = [number for numbers in alike.values() for number in numbers]
    by_length = [name for name, own in alike.items() if len(own) == 1 == claimed.count(own[0])]
    return matches | {alike[name][0]: left[name.casefold()] for name in by_length}, by_length


def _is_as_long(reach: Reach, line: Geometry) -> bool:
    within_ft = max(_SAME_LENGTH_SHARE * reach.length_ft, _SAME_LENGTH_FT)
    return bool(abs(line.length - reach.length_ft) <= within_ft)


@dataclass(frozen=True)
class GroundLevels:
    """The low spots at a pipe's two ends, the ground over its inlet, and where that would spill."""

    upper_ft: float
    lower_ft: float
    rim_ft: float
    spill_ft: float

    @classmethod
    def along(
        cls, line: Geometry, overland: FlowDirections, bank_ft: float = _LEAST_ROAD_FT
    ) -> "GroundLevels":
        """Measure them, spilling over the first rise of `bank_ft`. They are NaN off the grid."""
        surface, ends = overland.surface, shapely.get_coordinates(line)[[0, -1]]
        upper_ft, lower_ft = low_spots_ft(surface, ends).tolist()
        start = surface.cells_at(ends[:1])[0]
        if start < 0:
            return cls(upper_ft, lower_ft, np.nan, np.nan)
        way = network.path(overland.directions, start)[: int(_SPILLS_WITHIN_FT / surface.cell_ft)]
        rim_ft = float(surface.values.ravel()[start])
        return cls(upper_ft, lower_ft, rim_ft, spill_level_ft(surface.values, way, bank_ft))


def with_ground_levels(reach: Reach, ground: GroundLevels) -> Reach:
    """Give a typed culvert the invert and the road that it leaves out, and a pipe its rim."""
    if reach.kind == "culvert" and reach.inverts_ft is None and np.isfinite(ground.upper_ft):
        reach = reach.model_copy(update={"invert_ft": round(ground.upper_ft, 2)})
    if reach.kind == "ditch" or reach.inverts_ft is None or reach.spill_ft is not None:
        return reach
    invert_ft = reach.inverts_ft[0]
    has_cover = ground.rim_ft >= invert_ft + reach.rise_ft
    spill_ft = ground.rim_ft if has_cover and reach.kind == "pipe" else ground.spill_ft
    if not reach.rise_ft <= spill_ft - invert_ft <= _DEEPEST_FT:
        return reach
    key = "road_elev_ft" if reach.kind == "culvert" else "rim_ft"
    return reach.model_copy(update={key: round(spill_ft, 2)})


def drawn_pipe(name: str, line: Line, ground: GroundLevels, *, stands_alone: bool) -> Reach:
    """Return a drawn pipe as a reach. One that `stands_alone` under an embankment is a culvert."""
    pipe, length_ft = line.pipe or Pipe(), max(round(line.geometry.length, 1), 1)
    if not pipe.diameter_in and not (pipe.span_in and pipe.rise_in):
        pipe = replace(pipe, span_in=None, rise_in=None)
    fields: dict[str, Any] = {"name": name, "length_ft": length_ft, "manning_n": _CONCRETE_N}
    sizes = ("diameter_in",) if pipe.diameter_in else ("span_in", "rise_in")
    fields |= {key: getattr(pipe, key) for key in sizes if getattr(pipe, key)}
    if pipe.count > 1:
        fields["count"] = pipe.count
    ground_pct = np.nan_to_num(100 * (ground.upper_ft - ground.lower_ft) / length_ft)
    slope_pct = round(float(np.clip(ground_pct, *_GRADES_PCT)), 2)
    if pipe.invert_ft is not None and pipe.outlet_invert_ft is not None:
        slope_pct = round(100 * (pipe.invert_ft - pipe.outlet_invert_ft) / length_ft, 3)
    fields["slope_pct"] = slope_pct
    invert_ft, rise_ft = ground.upper_ft, (pipe.rise_in or pipe.diameter_in or 0) / IN_PER_FT
    if pipe.invert_ft is not None:
        invert_ft = pipe.invert_ft
        if rise_ft and -_HIGHEST_FT <= ground.rim_ft - invert_ft <= _DEEPEST_FT:
            fields["invert_ft"] = round(invert_ft, 2)
    is_open = ground.upper_ft < invert_ft + rise_ft / 2
    is_culvert = stands_alone and is_open and 0 < rise_ft <= ground.spill_ft - invert_ft
    # A drawn pipe may have no size, which a typed one is refused for.
    reach = Reach.model_construct(kind="culvert" if is_culvert else "pipe", **fields)
    return with_ground_levels(reach, ground)
