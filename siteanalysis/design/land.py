"""The land that a design has to work with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import ends_of, parts, polygonal
from siteanalysis.core.grid import FloatArray, Geometry, Grid, padded, sheet_over
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.trial import Trial
from siteanalysis.measure.cells import outline
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.terrain import network

PIPES_APART_FT = 7.0
_STREAM_BUFFERS = "stream buffers"
_LOT_LINE_FT = 2.0
_PIPE_CLEARANCE_FT = 8.0
_DRAW_BUFFER_FT = 20.0
_LEAST_DRAW_SQFT = 4 * SQFT_PER_ACRE
_LEAST_BANK_SQFT = 1500.0
_LEAST_HOLLOW_FT, _LEAST_HOLLOW_SQFT = 3.0, 1500.0
_IN_HOLLOW_FT, _BELOW_BRIM_FT = 6.0, 1.5
_SLOPE_OVER_FT = 14.0
_MOST_SHEET_CELLS = 60_000
_LEAST_SHEET_FT = 2.0
# What no works change, and so is worked out once.
_LASTING = ("draws", "protected", "paved", "steep", "hollows", "levels_below")


@dataclass(frozen=True, kw_only=True)
class DrawnBrief:
    """The shapes of the [design] table, and a plat's `lots`."""

    pond_at: list[Geometry]
    keep_clear: Geometry
    buildings: Geometry | None
    lots: tuple[Geometry, ...] = ()


class Hollow(NamedTuple):
    """Ground that is graded like a pond, and the level at which it spills."""

    outline: Geometry
    brim_ft: float


@dataclass(frozen=True, kw_only=True)
class Land:
    """A site, and the `surface` that is graded from. `taken` is under works already laid out."""

    trial: Trial
    surface: Grid
    brief: DrawnBrief
    defaults: DesignDefaults
    taken: Geometry

    @property
    def site(self) -> Geometry:
        """The property."""
        return self.trial.standards.outline

    def with_works(self, works: Geometry, surface: Grid) -> "Land":
        """Return the land that some more works leave, on the surface that has them."""
        return self._changed(taken=self.taken | works, surface=surface)

    def with_only(self, works: Geometry) -> "Land":
        """Return the land as if only some of its works took any room."""
        return self._changed(taken=works)

    def with_draws_past(self, pad: Geometry) -> "Land":
        """Return the land on which each draw is led under or around a pad."""
        land = self._changed()
        vars(land).pop("protected", None)
        vars(land)["draws"] = polygonal(self.draws - pad)
        return land

    def pin_near(self, xy: FloatArray, banks: list[Geometry]) -> Geometry | None:
        """Return the nearest of the engineer's places for a pond that no bank has taken."""
        free = [pin for pin in self.brief.pond_at if not any(map(pin.intersects, banks))]
        return min(free, key=shapely.Point(xy).distance, default=None)

    def _changed(self, **changes: Any) -> "Land":
        land = replace(self, **changes)
        vars(land).update({key: vars(self)[key] for key in _LASTING if key in vars(self)})
        return land

    @cached_property
    def draws(self) -> Geometry:
        """The ways by which more ground than the site's own drains across it."""
        flow = self.trial.before.routing
        from_site = _site_share(self.trial)
        off_site_sqft = (flow.flow_accumulation - from_site) * flow.surface.cell_sqft
        is_draw = off_site_sqft > max(_LEAST_DRAW_SQFT, self.site.area)
        if not is_draw.any():
            return shapely.Polygon()
        wide = ndimage.binary_dilation(is_draw)
        return shapely.make_valid(outline(flow.surface.holding(wide))).buffer(_DRAW_BUFFER_FT, 4)

    @cached_property
    def protected(self) -> dict[str, Geometry]:
        """The ground that nothing may be built on, by what it is."""
        around, defaults = self.trial.layers.around, self.defaults
        near = padded(self.site.bounds, defaults.stream_buffer_ft + defaults.wetland_buffer_ft)
        streams = [line.geometry for line in around.streams or []]
        waters = shapely.GeometryCollection([*streams, around.cold_water])
        wetlands = shapely.clip_by_rect(around.wetlands or shapely.Polygon(), *near)
        shapes = {
            "ground that is to be kept clear": self.brief.keep_clear,
            _STREAM_BUFFERS: shapely.clip_by_rect(waters, *near).buffer(defaults.stream_buffer_ft),
            "wetlands": wetlands.buffer(defaults.wetland_buffer_ft),
            "floodplain": around.floodplain or shapely.Polygon(),
            "the draw that crosses it": self.draws,
        }
        return {name: polygonal(shape & self.site) for name, shape in shapes.items() if shape}

    @cached_property
    def paved(self) -> Geometry:
        """Roofs and paving after the work."""
        layers = self.trial.layers
        mapped = None if layers.existing_impervious else layers.around.buildings
        roofs = shapely.clip_by_rect(mapped or shapely.Polygon(), *self.site.bounds).buffer(0)
        return polygonal(shapely.union_all([self.trial.paving, roofs, self.brief.buildings]))

    @cached_property
    def barred(self) -> Geometry:
        """Where not even a pipe may go."""
        ponds = self.trial.layers.pond_outlines.values()
        banks = [pond.buffer(self.defaults.top_width_ft) for pond in ponds]
        # Where the engineer's own limits enter a buffer, a swale or a pipe may too.
        kept = [
            shape - self.trial.disturbed if name == _STREAM_BUFFERS else shape
            for name, shape in self.protected.items()
        ]
        return polygonal(shapely.union_all([*kept, self.taken, self.brief.buildings, *banks]))

    @cached_property
    def buildable(self) -> Geometry:
        """Where a basin may be, above the ground or in it."""
        return polygonal(self.site - shapely.union_all([self.barred, *self.protected.values()]))

    @cached_property
    def unpaved(self) -> Geometry:
        """Where the ground may be cut or filled."""
        inside = self.site.buffer(-_LOT_LINE_FT)
        return polygonal(inside - self.barred - self.paved.buffer(1, 2))

    @cached_property
    def bankable(self) -> Geometry:
        """Where a swale may have banks. On steep ground they would not meet it."""
        return polygonal(self.unpaved - self.steep)

    @cached_property
    def free(self) -> Geometry:
        """Where a pond and its banks may be graded."""
        defaults = self.defaults
        inside = self.site.buffer(-defaults.setback_ft) & self.buildable
        return polygonal(inside - self.paved.buffer(defaults.paving_clearance_ft, 4) - self.steep)

    @cached_property
    def steep(self) -> Geometry:
        """The banks of the existing ground."""
        ground = self.trial.before.routing.surface
        smooth_ft = ndimage.uniform_filter(
            np.nan_to_num(ground.values), round(_SLOPE_OVER_FT / ground.cell_ft) | 1
        )
        slope_pct = 100 * np.hypot(*np.gradient(smooth_ft, ground.cell_ft))
        is_steep = (slope_pct > self.defaults.steep_pct) | np.isnan(ground.values)
        banks = parts(shapely.make_valid(outline(ground.holding(is_steep))), 2)
        return shapely.union_all([bank for bank in banks if bank.area > _LEAST_BANK_SQFT])

    @cached_property
    def sheet(self) -> Grid:
        """The surface on cells that are few enough to try basins on."""
        cell_ft = max(_LEAST_SHEET_FT, (self.site.envelope.area / _MOST_SHEET_CELLS) ** 0.5)
        sheet = sheet_over(padded(self.site.bounds, 2 * cell_ft), cell_ft, np.False_)
        heights_ft = self.surface.sample(sheet.centers(np.arange(sheet.values.size)))
        return sheet.holding(heights_ft.reshape(sheet.values.shape))

    @cached_property
    def hollows(self) -> list[Hollow]:
        """Each hollow that is graded like a pond and is not named as one."""
        flow, existing = self.trial.after.overland, self.trial.before.routing.surface
        table, heights_ft = flow.depression_table, flow.surface.values.ravel()
        is_new = existing.values.ravel()[table["lowest"]] > heights_ft[table["lowest"]] + 1
        is_large = table["cells"] * flow.surface.cell_sqft >= _LEAST_HOLLOW_SQFT
        hollows = []
        for hollow in flow.depressions(is_new & is_large & (table["depth_ft"] >= _LEAST_HOLLOW_FT)):
            largest = max(parts(shapely.make_valid(hollow.outline), 2), key=lambda part: part.area)
            shape = shapely.Polygon(largest.exterior).buffer(2).buffer(-2).simplify(0.5)
            floor_ft = flow.surface.sample(shapely.get_coordinates(hollow.lowest))[0]
            if self.can_lay(shape.buffer(-2)) and not self.paved.contains(hollow.lowest):
                hollows.append(Hollow(shape, float(floor_ft + hollow.depth_ft)))
        return hollows

    @cached_property
    def sewers(self) -> list[Geometry]:
        """The lines of the pipes that are there already, each from its upper end."""
        structures = (each.structure for each in self.trial.after.placed)
        return [s.geometry for s in structures if s.node.kind in ("pipe", "culvert")]

    def outfalls_of(self, hollow: Hollow) -> list[Geometry]:
        """Return the drawn pipes that lead from a hollow to ground below its brim, from there.

        Until the hollow is named as a pond, the check may take one to run into it.
        """
        (shape, brim_ft), found = hollow, []
        for line in (way for each in self.sewers for way in (each, each.reverse())):
            start, end = ends_of(line)
            is_low = self.ground_at_ft(end) < brim_ft - _BELOW_BRIM_FT
            if is_low and shape.dwithin(start, _IN_HOLLOW_FT) and not shape.dwithin(end, 3):
                found.append(line)
        return found

    def ground_ft(self, xy: FloatArray, surface: Grid | None = None) -> FloatArray:
        """Return the heights of the surface so far, or of a later one, and past it the ground's."""
        heights_ft = (surface or self.surface).sample(xy)
        return np.where(np.isnan(heights_ft), self.trial.grid.existing.sample(xy), heights_ft)

    def ground_at_ft(self, point: Geometry) -> float:
        """Return the same at one point."""
        return float(self.ground_ft(shapely.get_coordinates(point))[0])

    def can_lay(self, pipe: Geometry) -> bool:
        """Tell whether a pipe stays on the site, and off the ground that is barred to it."""
        return pipe.is_empty or (self._bounds.covers(pipe) and not self._closed.intersects(pipe))

    def is_apart(self, pipe: Geometry, laid: list[Geometry]) -> bool:
        """Tell whether no end of a pipe, or of another, is so near as to be read as a joint."""
        others = [*laid, *self.sewers]
        ends = shapely.boundary([pipe, *others])
        return not (
            shapely.dwithin(ends[0], others, PIPES_APART_FT).any()
            or shapely.dwithin(ends[1:], pipe, PIPES_APART_FT).any()
        )

    def ways_between(self, start: Geometry, end: Geometry) -> Iterator[Geometry]:
        """Yield a pipe's straight way and then, shortest first, those that turn at a building."""
        straight = shapely.shortest_line(start, end)
        yield straight
        roofs = parts(self.brief.buildings or shapely.Polygon(), 2)
        crossed = shapely.union_all([roof for roof in roofs if roof.intersects(straight)])
        around = shapely.oriented_envelope(crossed).buffer(_PIPE_CLEARANCE_FT, join_style="mitre")
        corners = shapely.get_coordinates(around)[:-1]
        turns = [[corner] for corner in corners]
        turns += [[corners[n], corners[n - step]] for n in range(len(corners)) for step in (1, 3)]
        ways = [
            shapely.LineString(
                [
                    shapely.shortest_line(start, shapely.Point(each[0])).coords[0],
                    *each,
                    shapely.shortest_line(end, shapely.Point(each[-1])).coords[0],
                ]
            )
            for each in turns
        ]
        yield from sorted(ways, key=lambda way: way.length)

    @cached_property
    def _bounds(self) -> Geometry:
        return self.site.buffer(0.1)

    @cached_property
    def _closed(self) -> Geometry:
        return polygonal(self.barred - self.draws).buffer(-0.5)

    @cached_property
    def levels_below(self) -> tuple[Grid, Grid]:
        """The elevations of rock and of the water table on the sheet."""
        sheet = self.sheet
        rock_ft, water_ft = self.levels_below_ft(sheet.centers(np.arange(sheet.values.size)))
        shape = sheet.values.shape
        return sheet.holding(rock_ft.reshape(shape)), sheet.holding(water_ft.reshape(shape))

    def levels_below_ft(self, xy: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the elevations of rock and of the water table, or NaN where they are not known.

        A stated depth wins over the soil survey's, and drained ground has lost its survey's water.
        """
        file, ground_ft = self.trial.file, self.trial.before.routing.surface.sample(xy)
        rock_ft, water_ft = np.full((2, len(xy)), np.nan)
        for unit in self.trial.standards.soils:
            is_in = shapely.contains_xy(unit.geometry, xy)
            rock_ft[is_in] = np.nan if unit.bedrock_ft is None else unit.bedrock_ft
            if unit.water_table_ft is not None and not file.site.drained:
                water_ft[is_in] = unit.water_table_ft
        if file.practices.depth_to_bedrock_ft is not None:
            rock_ft[:] = file.practices.depth_to_bedrock_ft
        if file.practices.depth_to_water_table_ft is not None:
            water_ft[:] = file.practices.depth_to_water_table_ft
        return ground_ft - rock_ft, ground_ft - water_ft


def _site_share(trial: Trial) -> FloatArray:
    """Return how many of the site's own cells drain through each cell."""
    directions = trial.before.routing.directions
    weights = trial.before.inside.reshape(directions.shape).astype(float)
    return network.accumulate_weights(directions, weights)
