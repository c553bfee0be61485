"""A basin on the ground: one that is dug anew, or a hollow that the engineer has graded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np
import shapely
from shapely.ops import substring

from siteanalysis.core.geometry import ends_of, parts, point_array, points_along
from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.design.basin_core import Core
from siteanalysis.design.grading import with_basin, with_spillway
from siteanalysis.design.land import Hollow, Land
from siteanalysis.design.outlet_works import Duty, OutletSearch
from siteanalysis.design.pond_section import Section
from siteanalysis.design.siting import LEAST_PIPE_SLOPE, Placement, Request, Siting
from siteanalysis.measure.drainage.hollows import hollow_in
from siteanalysis.schema.structures import Pond

_SPILLWAY_COEFFICIENT = 2.6
_LEAST_SPILLWAY_FT = 8.0
_INTO_WATER_FT, _LEAST_PIPE_FT = 1.5, 14.0
_MANHOLES_APART_FT, _MOST_WAYS = 15.0, 8
_FLATTEST_SLOPE = 0.0025
_STRAY_SQFT = 40.0
_DEEPEST_PIPE_FT = 20.0
_POOL_DEPTHS_FT = (5.0, 4.0, 3.25)


@dataclass(frozen=True, kw_only=True, eq=False)
class Basin:
    """A practice in its place.

    Pipes end on the edge of `water`. Its `pond` has stages, and no outlets yet. A soakaway's
    `outfall` is empty.
    """

    pond: Pond
    section: Section
    bank: Geometry
    water: Geometry
    footprint: Geometry
    outfall: Geometry
    spillway: Geometry | None = None
    spillway_ft: float = 0
    forebay: Geometry | None = None
    core: Core | None = None
    description: str = ""

    @property
    def name(self) -> str:
        """Its pond's."""
        return self.pond.name

    def pipes_from(self, inlet: shapely.Point, land: Land) -> Iterator[Geometry]:
        """Yield the ways of a pipe into it, by its forebay first.

        One from an inlet over a vault runs to its middle.
        """
        yield from self._to_the_forebay(inlet, land)
        water = _within(self.water)
        if water.distance(inlet) < _LEAST_PIPE_FT:
            inward = shapely.LineString([inlet, water.centroid])
            yield substring(inward, 0, max(inlet.distance(inward & water), _LEAST_PIPE_FT))
        else:
            yield from land.ways_between(inlet, water)
        yield shapely.LineString([inlet, water.centroid])

    def _to_the_forebay(self, inlet: shapely.Point, land: Land) -> Iterator[Geometry]:
        """Yield those that do not cross the rest of it: direct, or by a manhole in its bank."""
        if self.forebay is None:
            return
        end, rest = _within(self.forebay), (self.water - self.forebay).buffer(-1)
        turned = [
            shapely.LineString([inlet, turn, shapely.shortest_line(turn, end).coords[1]])
            for turn in point_array(points_along(_crest(self.bank, land), _MANHOLES_APART_FT))
            if not self.bank.intersects(shapely.LineString([inlet, turn]))
        ]
        ways = [*land.ways_between(inlet, end), *sorted(turned, key=lambda way: way.length)]
        clear = (way for way in ways if way.length > _LEAST_PIPE_FT and not way.intersects(rest))
        yield from islice(clear, _MOST_WAYS)

    @property
    def outlet_ft(self) -> float:
        """The invert of its lowest outlet."""
        return self.section.outlet_ft

    @property
    def high_ft(self) -> float:
        """The highest that its water rises, which is its spillway's crest."""
        return self.section.high_ft


def _within(water: Geometry) -> Geometry:
    return water.buffer(-_INTO_WATER_FT) or water


def dug_basin(land: Land, request: Request, name: str) -> tuple[Basin, Grid] | None:
    """Return the cheapest basin that fits, and the surface with it."""
    for place in Siting(land, request).placements():
        if found := _built(land, request, place, name):
            return found
    return None


def _built(land: Land, request: Request, place: Placement, name: str) -> tuple[Basin, Grid] | None:
    core, section, surface = place.core, place.section, land.surface
    bank: Geometry = core.polygon.buffer(section.rim_offset_ft, 8)
    water, footprint = core.polygon.buffer(section.base_offset_ft, 8), bank
    if section.kind != "buried":
        graded = with_basin(surface, core, section)
        surface, footprint = graded.surface, graded.footprint
    outfall: Geometry | None = shapely.LineString()
    if not request.is_soakaway:
        outfall = _outfall(land, surface, water, footprint, section.outlet_ft, request)
    if outfall and section.has_forebay:
        outfall = _from_the_far_end(land, surface, place, outfall, request) or outfall
    if outfall is None or (footprint - request.room.buffer(1)).area > _STRAY_SQFT:
        return None
    basin = Basin(
        pond=section.pond(core.polygon, name),
        section=section,
        bank=bank,
        water=water,
        footprint=footprint,
        outfall=outfall,
        core=core,
        description=section.description(core),
    )
    if section.kind == "buried":
        return basin, surface
    if section.has_forebay:
        basin = replace(basin, forebay=section.forebay(core))
    return _with_spillway(land, basin, surface, request.duty)


def _outfall(
    land: Land,
    surface: Grid,
    water: Geometry,
    footprint: Geometry,
    outlet_ft: float,
    request: Request,
) -> Geometry | None:
    """Return the shortest pipe from a basin that falls to the ground, and can be laid."""
    xy = request.daylights_xy
    points = point_array(xy)
    lengths_ft = shapely.distance(water, points)
    can_drain = land.ground_ft(xy, surface) + LEAST_PIPE_SLOPE * lengths_ft <= outlet_ft
    can_drain &= ~shapely.dwithin(footprint, points, 1) & (lengths_ft > 12)
    ends = np.flatnonzero(can_drain)
    ends = ends[np.argsort(lengths_ft[ends], kind="stable")]
    for end in ends[:: 1 + ends.size // 40]:
        for line in land.ways_between(_within(water), shapely.Point(xy[end])):
            on_site = line & land.site
            last = shapely.Point(shapely.get_coordinates(on_site)[-1])
            ground_ft = land.ground_ft(points_along(line, 5), surface)
            falls = ground_ft[-1] + LEAST_PIPE_SLOPE * line.length <= outlet_ft + 0.01
            is_shallow = np.nanmax(ground_ft) - outlet_ft <= _DEEPEST_PIPE_FT
            is_clear = land.can_lay(on_site) and land.is_apart(line, request.laid)
            if falls and is_shallow and is_clear and request.drained.dwithin(last, 1):
                return line
    return None


def _from_the_far_end(
    land: Land, surface: Grid, place: Placement, outfall: Geometry, request: Request
) -> Geometry | None:
    """Return an outfall that leaves far from the forebay, so that no water cuts straight across.

    It turns at a manhole in the bank, and ends where one that is given does.
    """
    core, section, (start, end) = place.core, place.section, ends_of(outfall)
    if core.local_ft(shapely.get_coordinates(start))[0, 0] >= 0:
        return None
    water = _within(core.polygon.buffer(section.base_offset_ft, 8))
    bank = core.polygon.buffer(section.rim_offset_ft, 8)
    xy = points_along(_crest(bank, land), _MANHOLES_APART_FT)
    fall_ft = section.outlet_ft - land.ground_ft(shapely.get_coordinates(end), surface)[0]
    for turn in sorted(point_array(xy[core.local_ft(xy)[:, 0] > 0]), key=end.distance):
        onward = shapely.LineString([turn, end])
        line = shapely.LineString([shapely.shortest_line(water, turn).coords[0], turn, end])
        is_clear = not onward.intersects(bank) and land.is_apart(line, request.laid)
        if is_clear and _FLATTEST_SLOPE * line.length <= fall_ft and land.can_lay(line & land.site):
            return line
    return None


def _crest(bank: Geometry, land: Land) -> Geometry:
    return parts(bank.buffer(land.defaults.top_width_ft / 2, 4), 2)[0].exterior


def _with_spillway(
    land: Land, basin: Basin, surface: Grid, duty: Duty
) -> tuple[Basin, Grid] | None:
    """Notch the bank where the ground outside is lowest, clear of the outfall if it can be.

    The crest is long enough to pass the greatest inflow within the freeboard, Q = C L H^1.5, as if
    the outlets were blocked.
    """
    defaults, rim = land.defaults, parts(basin.bank, 2)[0].exterior
    needed_ft = duty.peak_cfs / _SPILLWAY_COEFFICIENT / defaults.freeboard_ft**1.5
    length_ft = math.ceil(min(max(needed_ft, _LEAST_SPILLWAY_FT), rim.length / 6))
    across_ft = defaults.top_width_ft + defaults.side_slope * (defaults.freeboard_ft + 1)
    toes_xy = points_along(parts(basin.bank.buffer(across_ft), 2)[0].exterior, 3)
    toes, toes_ft = shapely.points(toes_xy), surface.sample(toes_xy)
    is_open = (toes_ft < basin.high_ft) & shapely.contains(land.site, toes)
    if not is_open.any():
        return None
    is_over_pipe = shapely.dwithin(basin.outfall, toes, length_ft / 2 + defaults.side_slope)
    # Beside the outfall, its water leaves by the same way.
    ranks = shapely.distance(ends_of(basin.outfall)[1], toes) + 100 * is_over_pipe
    toe = shapely.Point(toes_xy[np.where(is_open, ranks, np.inf).argmin()])
    line = shapely.shortest_line(basin.bank.buffer(-across_ft / 2) or basin.water, toe)
    way = line.buffer(length_ft / 2, cap_style="flat")
    graded = with_spillway(surface, way, basin.high_ft, defaults.side_slope * 1.1)
    footprint = basin.footprint | graded.footprint
    return replace(basin, spillway=way, spillway_ft=length_ft, footprint=footprint), graded.surface


def graded_basin(
    land: Land, request: Request, hollow: Hollow, name: str
) -> tuple[Basin, Grid] | None:
    """Return a hollow of the finished grade as a basin, if outlets alone make it do the duty."""
    section, surface, bank = request.section, land.surface, hollow.outline
    pond = Pond.model_construct(name=name, kind=section.kind, outlet=[])
    measured = hollow_in(bank.buffer(1), pond, surface, None)
    if measured is None:
        return None
    pond = Pond(name=name, kind=section.kind, stage_area=measured.stage_area)
    high_ft = math.floor(20 * (pond.top_ft - section.top_ft + section.high_ft)) / 20
    drawn = land.outfalls_of(hollow)
    ends_ft = land.ground_ft(shapely.get_coordinates([ends_of(line)[1] for line in drawn]))
    drains_from_ft = ends_ft + _FLATTEST_SLOPE * shapely.length(drawn)
    for outlet_ft in _outlet_levels_ft(pond, section, drains_from_ft):
        if (
            outlet_ft >= high_ft
            or not OutletSearch(pond, request.duty, outlet_ft, high_ft).devices()
        ):
            continue
        water = bank.buffer(-(pond.top_ft - outlet_ft) * section.side_slope)
        if water.is_empty:
            continue
        outfall = next(compress(drawn, drains_from_ft <= outlet_ft), None)
        outfall = outfall or _outfall(land, surface, water, bank, outlet_ft, request)
        if outfall is not None:
            basin = Basin(
                pond=pond,
                section=replace(section, high_ft=high_ft, live_ft=high_ft - outlet_ft),
                bank=bank,
                water=water,
                footprint=bank,
                outfall=outfall,
                description=(
                    f"the hollow in the finished grade, kept as it is, with its top at "
                    f"{pond.top_ft:.1f} ft. Its shelf, forebay and slopes are the engineer's"
                ),
            )
            return _with_spillway(land, basin, surface, request.duty)
    return None


def _outlet_levels_ft(pond: Pond, section: Section, drains_from_ft: FloatArray) -> list[float]:
    """Return the levels to try. Those from which a drawn outfall drains come first."""
    depths_ft = _POOL_DEPTHS_FT if section.kind == "wet" else (0.05,)
    usual_ft = [pond.floor_ft + depth_ft for depth_ft in depths_ft]
    raised_ft = [max(usual, drawn) for drawn in drains_from_ft for usual in usual_ft]
    return list(dict.fromkeys(math.ceil(20 * each) / 20 for each in [*raised_ft, *usual_ft]))
