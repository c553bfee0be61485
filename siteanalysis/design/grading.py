"""Cutting a basin, its spillway and a swale into a surface, and tying each into the ground."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from siteanalysis.core.geometry import points_along, polygonal, stations_ft
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, Grid, padded
from siteanalysis.design.basin_core import Core
from siteanalysis.design.pond_section import Section
from siteanalysis.measure.cells import burn, outline

# A crest falls toward its pond, so that the rain on it is treated.
_CREST_SLOPE = 0.02
_LONGEST_TIE_FT = 60.0
_LEAST_CHANGE_FT = 0.05
_BERM_TOP_FT = 3.0
_TRENCH_HALF_WIDTH_FT = 2.5
_SWALE_REACH_FT = 30.0
_FINE_STATION_FT = 0.5


@dataclass(frozen=True)
class Patch:
    """The cells of a `surface` around some work, with their centers and their heights so far."""

    surface: Grid
    window: tuple[slice, slice]
    cells: Grid
    xy: FloatArray

    @classmethod
    def around(cls, surface: Grid, shape: Geometry, margin_ft: float) -> "Patch":
        """Return the cells within a margin of a shape's box."""
        box = padded(shape.bounds, margin_ft)
        cells = surface.crop(box)
        xy = cells.centers(np.arange(cells.values.size)).reshape(*cells.values.shape, 2)
        return cls(surface, surface.window(box), cells, xy)

    @property
    def ground_ft(self) -> FloatArray:
        """Their heights so far."""
        return self.cells.values

    def within(self, area: Geometry) -> BoolArray:
        """Mark the cells whose centers are in an area."""
        return burn(self.cells, [area], by_centers=True)

    def graded(self, heights_ft: FloatArray, is_work: BoolArray) -> "Graded":
        """Return the surface with those changes that are joined to the work itself."""
        is_changed = (np.abs(heights_ft - self.ground_ft) > _LEAST_CHANGE_FT) | is_work
        is_changed = ndimage.binary_propagation(is_work, mask=is_changed)
        is_set = ndimage.binary_dilation(is_changed)
        values = self.surface.values.copy()
        values[self.window] = np.where(is_set, heights_ft, self.ground_ft)
        changed = outline(self.cells.holding(ndimage.binary_fill_holes(is_changed)))
        return Graded(self.surface.holding(values), polygonal(shapely.make_valid(changed)))


@dataclass(frozen=True)
class Graded:
    """A whole surface, and the ground that one piece of work changed on it."""

    surface: Grid
    footprint: Geometry


def with_basin(surface: Grid, core: Core, section: Section) -> Graded:
    """Dig a basin with a forebay at the core's rear, and fill or cut from its rim to the ground."""
    patch = Patch.around(surface, core.polygon, section.rim_offset_ft + _LONGEST_TIE_FT)
    offsets_ft, top_width_ft = core.offsets_ft(patch.xy), section.defaults.top_width_ft
    beyond_ft = offsets_ft - section.rim_offset_ft
    fill_ft = section.top_ft + _CREST_SLOPE * beyond_ft.clip(0, top_width_ft)
    fill_ft -= (beyond_ft - top_width_ft).clip(0) / section.side_slope
    cut_ft = section.top_ft + beyond_ft / section.side_slope
    inside_ft = section.heights_ft(offsets_ft)
    if section.has_forebay:
        from_berm_ft = np.abs(core.local_ft(patch.xy)[..., 0] - section.berm_station_ft(core))
        inside_ft = np.maximum(inside_ft, section.berm_heights_ft(from_berm_ft))
    heights_ft = np.where(beyond_ft <= 0, inside_ft, np.clip(patch.ground_ft, fill_ft, cut_ft))
    return patch.graded(heights_ft, beyond_ft <= 0)


def with_spillway(surface: Grid, way: Geometry, crest_ft: float, side_slope: float) -> Graded:
    """Cut a level way through a bank."""
    patch = Patch.around(surface, way, _SWALE_REACH_FT)
    is_way = patch.within(way)
    beside_ft = ndimage.distance_transform_edt(~is_way) * surface.cell_ft
    return patch.graded(np.minimum(patch.ground_ft, crest_ft + beside_ft / side_slope), is_way)


def with_channel(
    surface: Grid, xy: FloatArray, bed_ft: FloatArray, bottom_ft: float, side_slope: float
) -> Graded:
    """Cut a channel with no berm, whose bed is given at some stations."""
    patch, is_near, offsets_ft, along_ft = _beside(surface, xy)
    side_ft = np.interp(along_ft, stations_ft(xy), bed_ft)
    side_ft += (offsets_ft - bottom_ft / 2).clip(0) / side_slope
    heights_ft, is_work = patch.ground_ft.copy(), np.zeros(is_near.shape, bool)
    heights_ft[is_near] = np.minimum(heights_ft[is_near], side_ft)
    is_work[is_near] = offsets_ft <= bottom_ft / 2
    return patch.graded(heights_ft, is_work)


def _beside(surface: Grid, xy: FloatArray) -> tuple[Patch, BoolArray, FloatArray, FloatArray]:
    """Return the cells around a line, those that are near it, and their offsets and stations."""
    line = shapely.LineString(xy)
    patch = Patch.around(surface, line, _SWALE_REACH_FT)
    is_near = patch.within(line.buffer(_SWALE_REACH_FT, 4))
    stations_xy = points_along(line, _FINE_STATION_FT)
    offsets_ft, nearest = map(np.asarray, KDTree(stations_xy).query(patch.xy[is_near]))
    return patch, is_near, offsets_ft, stations_ft(stations_xy)[nearest]


@dataclass(frozen=True, kw_only=True)
class Channel:
    """The bed of a swale at each of some stations, and the top of its berm there.

    `meets` is the ground of the swales that end at the same inlet, which its berm leaves open.
    """

    xy: FloatArray
    bed_ft: FloatArray
    berm_ft: FloatArray
    bottom_ft: float
    side_slope: float
    meets: Geometry


def with_swale(surface: Grid, channel: Channel, collected: Geometry, bankable: Geometry) -> Graded:
    """Cut a swale along the edge of the `collected` ground, with a berm on its outer side.

    Where it crosses ground that is not `bankable`, only a trench with upright walls is cut.
    """
    patch, is_near, offsets_ft, along_ft = _beside(surface, channel.xy)
    ground_ft = patch.ground_ft[is_near]
    bed_ft = np.interp(along_ft, stations_ft(channel.xy), channel.bed_ft)
    berm_ft = np.interp(along_ft, stations_ft(channel.xy), channel.berm_ft)
    half_ft, slope = channel.bottom_ft / 2, channel.side_slope
    side_ft = bed_ft + (offsets_ft - half_ft).clip(0) / slope
    crest_ends_ft = half_ft + (berm_ft - bed_ft) * slope + _BERM_TOP_FT
    fill_ft = berm_ft - (offsets_ft - crest_ends_ft).clip(0) / slope
    # The berm tapers to nothing at the edge of the collected ground, so it dams none of that.
    steps, edge = ndimage.distance_transform_edt(~patch.within(collected), return_indices=True)
    from_ft = np.maximum(ground_ft, patch.ground_ft[tuple(edge)][is_near])
    fill_ft = np.minimum(fill_ft, from_ft + steps[is_near] * surface.cell_ft / slope)
    fill_ft = np.where(patch.within(channel.meets)[is_near], ground_ft, fill_ft)
    swale_ft = np.minimum(np.maximum(ground_ft, fill_ft), side_ft)
    is_bed = offsets_ft <= max(half_ft, _TRENCH_HALF_WIDTH_FT)
    trench_ft = np.where(is_bed, np.minimum(bed_ft, ground_ft), ground_ft)
    heights_ft, is_work = patch.ground_ft.copy(), np.zeros(is_near.shape, bool)
    heights_ft[is_near] = np.where(patch.within(bankable)[is_near], swale_ft, trench_ft)
    is_work[is_near] = is_bed
    return patch.graded(heights_ft, is_work)
