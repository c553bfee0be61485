"""Two ways to take water from an outlet whose peak would rise, where no basin can hold it.

Some of its ground is added to the pad, or what the pad turns toward it is piped away.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.land import Land
from siteanalysis.design.trial import Trial
from siteanalysis.measure.cells import burn

# A smaller area has a shorter Tc, so more of it is taken than the peak rises by.
_TIMES_THE_RISE, _SPARE_SHARE = 2.0, 0.12
_WIDTHS_FT = (15, 25, 40, 60, 90, 130, 180, 250, 400)
# Nearer than this, a cell may be on its wall.
_PAST_THE_WALL_FT, _AT_THE_FOOT_FT = 1.0, 9.0
_TURNED_SHARE, _CAUGHT_SHARE = 0.15, 0.8


@dataclass(frozen=True, kw_only=True, eq=False)
class Relief:
    """Some acres whose water passes a point at a pad's foot, to be piped to the ground `onto`."""

    xy: FloatArray
    acres: float
    onto: Geometry


def rising_outlets(trial: Trial) -> dict[str, float]:
    """Return each of them, with the share of its peak that is too much."""
    runoff, shares = trial.run.runoff, {}
    served = trial.outlets_below(pond.name for pond in runoff.ponds)
    for outlet in runoff.outlets:
        peaks_cfs = [storm.governing_cfs for storm in outlet.storms if storm.rises]
        if peaks_cfs and (outlet.name not in served or turned_from(trial, outlet.name)):
            shares[outlet.name] = max(1 - before / after for before, after in peaks_cfs)
    return shares


def turned_from(trial: Trial, outlet: str) -> str | None:
    """Return the outlet that had most of the run-on that is turned to one, if that is much."""
    subareas = trial.run.runoff.subareas
    before = {a.name: a.outlet for a in subareas if (a.condition, a.kind) == ("pre", "run_on")}
    after = [area for area in subareas if (area.condition, area.outlet) == ("post", outlet)]
    turned = [area for area in after if before.get(area.name, outlet) != outlet]
    if sum(area.acres for area in turned) <= _TURNED_SHARE * sum(area.acres for area in after):
        return None
    return before[max(turned, key=lambda area: area.acres).name]


def ground_to_annex(land: Land, trial: Trial, pad: Geometry, outlet: str) -> Geometry:
    """Return enough ground beside a pad to hold an outlet's peak."""
    room = (land.site.buffer(-land.defaults.setback_ft) & land.buildable) - land.steep.buffer(10, 2)
    area, share = trial.drained_after(outlet), _TIMES_THE_RISE * rising_outlets(trial)[outlet]
    near = area.buffer(_WIDTHS_FT[0], 2) & room
    for width_ft in _WIDTHS_FT:
        strip = pad.buffer(width_ft, 2) & near
        if (strip & area).area >= (share + _SPARE_SHARE) * area.area:
            break
    return strip


def relief_for(trial: Trial, pad: Geometry, outlet: str) -> Relief | None:
    """Return where the most new water for an outlet passes a pad.

    It is to go back to its old outlet, or else to join the basin's.
    """
    flow, runoff = trial.after.flow.routing, trial.run.runoff
    ways = {a.to for a in runoff.subareas if (a.condition, a.outlet) == ("post", outlet)}
    foot = pad.buffer(_AT_THE_FOOT_FT, 2) - pad.buffer(_PAST_THE_WALL_FT, 2)
    foot &= shapely.union_all([trial.drained_after(str(way)) for way in ways])
    cells = np.flatnonzero(burn(flow.surface, [foot], by_centers=True))
    served = trial.outlets_below(pond.name for pond in runoff.ponds)
    onto = turned_from(trial, outlet) or min(served, default=None)
    if not (cells.size and onto):
        return None
    counts = flow.flow_accumulation.ravel()[cells].astype(float)
    gains = counts - trial.before.routing.flow_accumulation.ravel()[cells]
    # The higher up that it is caught, the more fall its pipe has.
    is_most = gains >= min(_CAUGHT_SHARE * gains.max(), gains.max())
    best = np.where(is_most, flow.surface.values.ravel()[cells], -np.inf).argmax()
    return Relief(
        xy=flow.surface.centers(np.array([cells[best]]))[0],
        acres=float(counts[best]) * flow.surface.cell_sqft / SQFT_PER_ACRE,
        onto=trial.drained_after(onto),
    )
