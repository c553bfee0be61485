"""The ground that other authorities regulate near water: what surely is, and what may be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.doubts import Doubt
from siteanalysis.core.geometry import parts, point_array, polygonal
from siteanalysis.core.grid import Box, Geometry, padded
from siteanalysis.core.questions import ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.measure.cells import burn, outline
from siteanalysis.measure.channels.stretches import USUAL_WIDTH_FT
from siteanalysis.measure.ground.prepared import PreparedTerrain
from siteanalysis.measure.site.slopes import counted_patches
from siteanalysis.schema.layers import ContextLayers, Line
from siteanalysis.schema.near_water import WaterDistances
from siteanalysis.schema.study import Settings

# Water is looked for this far beyond the ground in view.
_SEARCH_FT = 600.0
# Cold water that is drawn as a wider area than this is a watershed, and no stream.
_WIDEST_STREAM_FT = 200.0
_LEAST_HALF_WIDTH_FT = 0.5
# Water that is over about this many times as long as it is wide is a river, and no lake.
_LONGEST_LAKE_WIDTHS = 25

_ASK_NAVIGABLE = ask("navigable", "Does the DNR hold that water to be navigable?")
_ASK_DELINEATION = ask("wetland_edge", "Where does a delineation put the wetland's edge?")
_ASK_CLASS = ask("water_class", "How does the DNR class that water or wetland?")
_BANKS = Doubt(
    f"The stream has no mapped width, and may be {USUAL_WIDTH_FT:g} ft wide.",
    ask("stream_width", "How wide is the stream, from bank to bank?", "layers.streams"),
)
_LAKE = Doubt("The soil survey shows open water near the work.", _ASK_NAVIGABLE)
_SMALL_LAKE = Doubt("A small lake has a wider bank.", _ASK_CLASS)
_LARGE_CHANNEL = Doubt("The DEM shows a large channel that is not mapped.", _ASK_NAVIGABLE)
_PRIORITY = Doubt(
    "A trout stream has a wider bank, and no layer shows which streams those are.",
    ask("trout_streams", "Can you supply the trout streams, as lines?", "layers.cold_water"),
)
_STEEP_BANK = Doubt(
    "Steep ground beside the water may carry its bank farther.",
    ask("top_of_bank", "Where does the DNR put the top of the bank?"),
)
_WIDEST = Doubt(
    "An outstanding or exceptional water, or a highly susceptible wetland, has the wider area.",
    _ASK_CLASS,
)
_BESIDE_WETLAND = Doubt("A mapped wetland is beside it, and its edge is rough.", _ASK_DELINEATION)
_BESIDE_HYDRIC = Doubt("Hydric soil is mapped beside it, and its edge is rough.", _ASK_DELINEATION)
_PARTLY_HYDRIC = Doubt("A third or more of its soil map unit is hydric.", _ASK_DELINEATION)
_UNRATED = Doubt(
    "The soil there has no hydric rating.",
    ask("hydric_rating", "Can you supply a soil survey with hydric ratings?", "layers.soils"),
)
_BESIDE_FLOODPLAIN = Doubt(
    "The mapped floodplain is beside it, and its edge is rough.",
    ask("flood_elevation", "Is all of the work above the regional flood elevation?"),
)
_LAYER_WORDS = {"streams": "streams", "wetlands": "wetlands", "floodplain": "the floodplain"}

# Ground that may be in a zone, for a doubt. None is any ground.
_Maybe = tuple[Doubt, Geometry | None]


@dataclass(frozen=True)
class Zone:
    """The ground that a rule surely reaches, and that it may, in the order to ask about it."""

    sure: Geometry
    maybe: list[_Maybe]

    @cached_property
    def widest(self) -> Geometry:
        """All that the layers show it may reach."""
        return shapely.union_all([self.sure, *(ground for _, ground in self.maybe)])


@dataclass(frozen=True, kw_only=True)
class WaterZones:
    """The zones around one site, each worked out when it is first needed. They hold in `view`."""

    site: Geometry
    view: Box
    around: ContextLayers
    ground: PreparedTerrain
    settings: Settings
    distances: WaterDistances

    @cached_property
    def waterway(self) -> Zone:
        """The beds of waters that may be navigable."""
        return self._from_water(0)

    @cached_property
    def pond(self) -> Zone:
        """The ground on which a pond is near such a water."""
        return self._from_water(self.distances.pond_ft)

    @cached_property
    def bank(self) -> Zone:
        """Their banks (Wis. Stat. 30.19), which are wider at trout streams and small lakes."""
        usual_ft, priority_ft = self.distances.bank_ft, self.distances.priority_bank_ft
        usual, trout = self._from_water(usual_ft, priority_ft), self._trout
        maybe = [*usual.maybe, (_BANKS, _beds(trout, USUAL_WIDTH_FT).buffer(priority_ft))]
        maybe.append((_SMALL_LAKE, self._small_lakes.buffer(priority_ft)))
        if not self.around.cold_streams:
            unclassed = self._widest_beds
            if self.around.cold_reaches is not None:
                unclassed &= shapely.union_all([*self.around.cold_water.geoms])
            maybe.append((_PRIORITY, unclassed.buffer(priority_ft)))
        level = Zone(usual.sure | _beds(trout, 0).buffer(priority_ft), maybe)
        steep = self._steep_from(level.widest, self.distances.bank_slope_pct)
        return Zone(level.sure, [*maybe, (_STEEP_BANK, steep)])

    @cached_property
    def wetland(self) -> Zone:
        """The mapped wetlands."""
        wetlands = self._near(self.around.wetlands)
        beside = wetlands.buffer(self.distances.beside_wetland_ft)
        return Zone(wetlands, [*self._unseen("wetlands", 0), (_BESIDE_WETLAND, beside)])

    @cached_property
    def floodplain(self) -> Zone:
        """The mapped floodplain."""
        floodplain = self._near(self.around.floodplain)
        beside = floodplain.buffer(self.distances.beside_ft)
        return Zone(floodplain, [*self._unseen("floodplain", 0), (_BESIDE_FLOODPLAIN, beside)])

    @cached_property
    def wetland_soil(self) -> Zone:
        """The soil map units that are mostly hydric."""
        view = shapely.box(*self.view)
        rated = [
            (unit.hydric_pct, polygonal(unit.geometry & view))
            for unit in self.around.soils or []
            if unit.hydric_pct is not None and unit.geometry.intersects(view)
        ]
        hydric = shapely.union_all([area for pct, area in rated if pct > self.distances.hydric_pct])
        unrated = view - shapely.union_all([area for _, area in rated])
        beside = hydric.buffer(self.distances.beside_ft)
        least_pct = self.distances.partly_hydric_pct
        partly = shapely.union_all([area for pct, area in rated if pct >= least_pct])
        return Zone(
            hydric, [(_BESIDE_HYDRIC, beside), (_PARTLY_HYDRIC, partly), (_UNRATED, unrated)]
        )

    @cached_property
    def protective(self) -> Zone:
        """The protective areas (NR 151.125), from a wetland's edge or the top of a channel."""
        distances, wetlands = self.distances, self._near(self.around.wetlands)
        usual_ft, widest_ft = distances.protective_ft, distances.widest_protective_ft
        water = self._widest_beds | self._lakes
        steep = self._steep_from(
            water.buffer(distances.top_of_channel_run_ft), distances.top_of_channel_pct
        )
        maybe: list[_Maybe] = [
            *self._unseen("streams", widest_ft),
            *self._unseen("wetlands", widest_ft),
            (_BANKS, self._widest_beds.buffer(usual_ft)),
            (_LAKE, self._lakes.buffer(usual_ft)),
            (_WIDEST, (water | wetlands).buffer(widest_ft)),
            (_LARGE_CHANNEL, self._large_channels.buffer(distances.large_channel_protective_ft)),
            (_STEEP_BANK, steep.buffer(widest_ft)),
        ]
        return Zone((self._sure_beds | wetlands).buffer(usual_ft), maybe)

    def _from_water(self, reach_ft: float, lake_ft: float | None = None) -> Zone:
        """Return the ground so near to a water. A mapped stream is taken to be navigable."""
        maybe: list[_Maybe] = [
            *self._unseen("streams", lake_ft or reach_ft),
            (_BANKS, self._widest_beds.buffer(reach_ft)),
            (_LAKE, self._lakes.buffer(lake_ft or reach_ft)),
            (_LARGE_CHANNEL, self._large_channels.buffer(reach_ft)),
        ]
        return Zone(self._sure_beds.buffer(reach_ft), maybe)

    def _unseen(self, key: str, reach_ft: float) -> list[_Maybe]:
        """Return where a layer may not show all that there is."""
        role, words = f"layers.{key}", _LAYER_WORDS[key]
        supply = ask(f"{key}_layer", f"Can you supply a map of {words} there?", role)
        if getattr(self.around, key) is None:
            return [(Doubt(f"There is no layer of {words}.", supply), None)]
        if key in self.around.blank:
            reason = f"The layer of {words} shows nothing near the study, so may not cover it."
            return [(Doubt(reason, supply), None)]
        roles = (role, "layers.cold_water") if key == "streams" else (role,)
        unseen: list[_Maybe] = [
            (doubt, None if doubt.shapes is None else doubt.shapes.buffer(reach_ft + 1))
            for doubt in self.around.doubts
            if doubt.role in roles
        ]
        if self.around.boundary and not self.around.boundary.intersects(self.site):
            reason = "The site is outside the study's boundary, where its layers may stop."
            unseen.append((Doubt(reason, supply), None))
        return unseen

    @cached_property
    def _searched(self) -> Geometry:
        return shapely.box(*padded(self.view, _SEARCH_FT))

    def _near(self, area: Geometry | None) -> Geometry:
        return polygonal(area & self._searched) if area else shapely.Polygon()

    def _lines_near(self, lines: list[Line]) -> list[Line]:
        shapes = np.array([line.geometry for line in lines], object)
        return [
            Line(lines[i].geometry & self._searched, lines[i].width_ft)
            for i in np.flatnonzero(shapely.intersects(shapes, self._searched))
        ]

    @cached_property
    def _trout(self) -> list[Line]:
        """The cold water that is a stream, by its centerline or by its banks."""
        return self._lines_near(
            [
                Line(reach.geometry, reach.width_ft if not reach.geometry.area else 0)
                for reach in self.around.cold_reaches or []
                if 2 * reach.geometry.area < _WIDEST_STREAM_FT * reach.geometry.length
            ]
        )

    @cached_property
    def _open_water(self) -> Geometry:
        return self._near(self.around.open_water)

    @cached_property
    def _streams(self) -> list[Line]:
        """The streams that are mapped by a line alone."""
        return [
            Line(line.geometry - self._open_water, line.width_ft)
            for line in self._lines_near(self.around.streams or []) + self._trout
        ]

    @cached_property
    def _sure_beds(self) -> Geometry:
        return _beds(self._streams, 0) | self._open_water

    @cached_property
    def _widest_beds(self) -> Geometry:
        return _beds(self._streams, USUAL_WIDTH_FT) | self._open_water

    @cached_property
    def _small_lakes(self) -> Geometry:
        most_sqft = self.distances.priority_lake_acres * SQFT_PER_ACRE
        lakes = [
            water
            for water in parts(self.around.open_water or shapely.Polygon(), 2)
            if (water.length / 2) ** 2 / _LONGEST_LAKE_WIDTHS < water.area < most_sqft
        ]
        return self._near(shapely.union_all(lakes))

    @cached_property
    def _lakes(self) -> Geometry:
        soils = self.around.soils or []
        return shapely.union_all([self._near(unit.geometry) for unit in soils if unit.is_water])

    @cached_property
    def _large_channels(self) -> Geometry:
        """The ground that gathers the water of a large area, away from any mapped stream."""
        routing = self.ground.routing
        drained = routing.surface.holding(
            routing.flow_accumulation.reshape(routing.directions.shape)
        ).crop(self.view)
        least_cells = self.distances.large_channel_acres * SQFT_PER_ACRE / drained.cell_sqft
        cells = point_array(drained.centers(np.flatnonzero(drained.values > least_cells)))
        mapped = self._widest_beds
        shapely.prepare(mapped)
        apart = cells[~shapely.dwithin(mapped, cells, USUAL_WIDTH_FT)]
        radius_ft = max(USUAL_WIDTH_FT / 2, drained.cell_ft)
        return shapely.union_all(shapely.buffer(apart, radius_ft, quad_segs=2))

    def _steep_from(self, start: Geometry, limit_pct: float) -> Geometry:
        """Return the steep ground that is joined to an area, or that leaves the view toward it."""
        slope = self.ground.slope
        if start.is_empty or not slope.values.size:
            return shapely.Polygon()
        way = shapely.shortest_line(start, shapely.box(*slope.bounds)).buffer(3 * slope.cell_ft)
        patches = counted_patches(slope, limit_pct, self.settings)
        joined = np.unique(patches[burn(slope, [start, way])])
        steep = outline(slope.holding(np.isin(patches, joined[joined > 0])))
        return polygonal(shapely.make_valid(steep))


def _beds(streams: list[Line], usual_width_ft: float) -> Geometry:
    """Return the ground between the banks of streams, at their own widths or else a usual one."""
    widths_ft = [usual_width_ft if each.width_ft is None else each.width_ft for each in streams]
    return shapely.union_all(
        [
            stream.geometry.buffer(max(width_ft / 2, _LEAST_HALF_WIDTH_FT))
            for stream, width_ft in zip(streams, widths_ft, strict=True)
        ]
    )
