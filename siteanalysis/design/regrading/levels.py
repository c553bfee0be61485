"""The outlets that a pad may drain to, and the levels that are worth trying for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from siteanalysis.core.geometry import parts, points_along
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.design.land import Land
from siteanalysis.design.practice_choice import options
from siteanalysis.design.regrading.pad import FROM_PAD_FT, WITHIN_PAD_FT, pad_at
from siteanalysis.design.service_areas import daylights_xy
from siteanalysis.design.siting import LEAST_PIPE_SLOPE
from siteanalysis.measure.cells import burn
from siteanalysis.terrain import network

# From the place where the outfall ends to the pad, in the order that they are tried.
_LIFTS_FT = (2.4, 4.25, 6.5, 10.0, 15.0)
# Those between, which make a larger basin and a shorter ramp.
_LOW_LIFTS_FT = (2.9, 3.5)
_FILLED_PCTS = [3, 10, 25]
_AMPLE_LIFT_FT = 6.5
_SOAKING_LIFT_FT = 1.7
_CHEAP_MEAN_FT, _CHEAP_MOST_FT = 0.75, 5.0
# The fill for a pond's sake on the lowest few hundredths of the ground, beside the mean.
_WALL_TIMES, _LOW_PCT = 2, 5
# An outfall ends where this share of its outlet's water left nearby, or it would be a new outlet.
_NEARBY_FT, _LEFT_NEARBY_SHARE = 60.0, 0.07
# What the storage costs that an outlet with no allowance would add, as a depth of fill.
_STORAGE_AS_FILL_FT = 4.0


@dataclass(frozen=True, kw_only=True, eq=False)
class PadOutlet:
    """An outlet of the site, and the places outside a pad where an outfall may end for it."""

    name: str
    drained: Geometry
    daylights_xy: FloatArray
    lowest_xy: FloatArray
    lowest_ft: float
    allowed_cfs: float


@dataclass(frozen=True)
class PadLevels:
    """A pad's `outline` on some land, with the `culverts` that pass under it.

    No outfall may end on `shunned` ground. One that `is_kept_low` rises by smaller steps.
    """

    land: Land
    outline: Geometry
    culverts: list[Geometry]
    shunned: Geometry
    is_kept_low: bool

    @cached_property
    def ground_ft(self) -> FloatArray:
        """The ground under the pad, by hundredths from its lowest."""
        sheet = self.land.sheet
        under_ft = sheet.values[burn(sheet, [self.outline])]
        return np.asarray(np.nanpercentile(under_ft, np.arange(0.5, 100)))

    def outlets(self) -> list[PadOutlet]:
        """Return those that an outfall can reach, by what they would cost in fill and storage."""
        found = list(self._reachable_outlets())
        most_cfs = max((each.allowed_cfs for each in found), default=0)

        def cost_ft(outlet: PadOutlet) -> float:
            fill_ft = (outlet.lowest_ft + _LIFTS_FT[0] - self.ground_ft).clip(0).mean()
            return float(fill_ft - _STORAGE_AS_FILL_FT * outlet.allowed_cfs / max(most_cfs, 0.01))

        return sorted(found, key=cost_ft)

    def _reachable_outlets(self) -> Iterator[PadOutlet]:
        land, before = self.land, self.land.trial.before
        surface = before.routing.surface
        is_pad = burn(surface, [self.outline], by_centers=True)
        comes_back = network.last_marked(before.routing.directions, is_pad) >= 0
        exits, counts = np.unique(before.exits, return_counts=True)
        tree = KDTree(surface.centers(exits))
        nearby = [counts[near].sum() for near in tree.query_ball_point(tree.data, _NEARBY_FT)]
        nearby_sqft = np.array(nearby) * surface.cell_sqft
        pipes = shapely.union_all(self.culverts).buffer(WITHIN_PAD_FT, 2)
        taken = self.outline.buffer(FROM_PAD_FT - 0.1, 2) | pipes | self.shunned
        feet = parts(self.outline.buffer(FROM_PAD_FT + 0.5, 2), 2)
        foot_xy = np.vstack([points_along(part.exterior, 4) for part in feet])
        closed = land.paved | (land.barred - land.draws)
        for outlet in land.trial.run.runoff.outlets:
            area = land.trial.drained_before(outlet.name)
            is_own = shapely.contains_xy(area, foot_xy) & ~shapely.contains_xy(closed, foot_xy)
            xy = np.vstack([daylights_xy(land, area), foot_xy[is_own]])
            cells = surface.cells_at(xy)
            left_sqft = nearby_sqft[
                np.searchsorted(exits, before.exit_of[cells]).clip(0, exits.size - 1)
            ]
            least_sqft, is_free = _LEFT_NEARBY_SHARE * area.area, ~shapely.contains_xy(taken, xy)
            is_good = is_free & ~comes_back[cells] & (left_sqft >= least_sqft)
            if not is_good.any():
                # On a flat, even the lot's edge drained across the pad to get to its exit.
                main_xy = tree.data[nearby_sqft >= least_sqft]
                is_good = is_free & shapely.dwithin(
                    shapely.multipoints(main_xy), shapely.points(xy), _NEARBY_FT / 2
                )
            xy = xy[is_good]
            apart_ft = shapely.distance(self.outline, shapely.points(xy))
            levels_ft = land.ground_ft(xy) + LEAST_PIPE_SLOPE * apart_ft
            if np.isfinite(levels_ft).any():
                lowest = int(np.nanargmin(levels_ft))
                yield PadOutlet(
                    name=outlet.name,
                    drained=area,
                    daylights_xy=xy,
                    lowest_xy=xy[lowest],
                    lowest_ft=float(levels_ft[lowest]),
                    allowed_cfs=outlet.storms[-1].governing_cfs[0],
                )

    def levels_ft(self, outlet: PadOutlet) -> list[float]:
        """Return the levels to try. A deep basin is small, so the first is as high as is cheap."""
        soaks = any(section.soaks_in_per_h for section, _ in options(self.land))
        lifts_ft = [_SOAKING_LIFT_FT, *_LIFTS_FT] if soaks else [*_LIFTS_FT]
        lifts_ft += _LOW_LIFTS_FT if self.is_kept_low else ()
        levels_ft = sorted([self.ground_ft[0], *(outlet.lowest_ft + ft for ft in lifts_ft)])
        levels_ft = [ft for ft in levels_ft if ft >= outlet.lowest_ft + lifts_ft[0]]
        levels_ft += [
            levels_ft[-1] + ft for ft in _LIFTS_FT[: 2 * (levels_ft[-1] == self.ground_ft[0])]
        ]
        # Where a gully lies under the pad, those are all too deep for a basin in the rest of it.
        levels_ft += [ft for ft in self.ground_ft[_FILLED_PCTS] if ft > levels_ft[-1] + 1]
        ample_ft = max(outlet.lowest_ft + _AMPLE_LIFT_FT, self.ground_ft[0])
        cheap_ft = [ft for ft in levels_ft if ft <= ample_ft and self.is_cheap(outlet, ft)]
        return [float(ft) for ft in levels_ft if ft >= max(cheap_ft, default=-np.inf)]

    def worth_a_pond_ft(self, outlet: PadOutlet) -> list[float]:
        """Return the levels whose fill, and whose walls, cost less than burying the basin."""
        levels_ft, defaults = self.levels_ft(outlet), self.land.defaults
        highest_ft = max(
            self.ground_ft[_LOW_PCT] + _WALL_TIMES * defaults.pond_fill_ft, levels_ft[0]
        )
        highest_ft = min(highest_ft, self.ground_ft[0] + defaults.highest_fill_ft)
        return [
            ft
            for ft in levels_ft
            if ft <= highest_ft and (ft - self.ground_ft).clip(0).mean() <= defaults.pond_fill_ft
        ]

    def is_cheap(self, outlet: PadOutlet, level_ft: float) -> bool:
        """Tell whether a level takes little fill, and no ramp."""
        fill_ft = (level_ft - self.ground_ft).clip(0)
        ramps = pad_at(self.land, self.outline, level_ft, outlet.lowest_xy).ramps
        return fill_ft.mean() <= _CHEAP_MEAN_FT and fill_ft.max() <= _CHEAP_MOST_FT and not ramps
