"""Ground that is added to a pad, to take its water from an outlet whose peak would rise."""

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.design.land import Land
from siteanalysis.design.trial import Trial

# A smaller area has a shorter Tc, so more of it is taken than the peak rises by.
_TIMES_THE_RISE, _SPARE_SHARE = 2.0, 0.12
_WIDTHS_FT = (15, 25, 40, 60, 90, 130, 180, 250, 400)


def ground_to_annex(land: Land, trial: Trial, pad: Geometry) -> Geometry:
    """Return enough ground beside a pad to hold the peak at each outlet that has no basin."""
    runoff, annexed = trial.run.runoff, []
    served = trial.outlets_below(pond.name for pond in runoff.ponds)
    room = (land.site.buffer(-land.defaults.setback_ft) & land.buildable) - land.steep.buffer(10, 2)
    for outlet in runoff.outlets:
        peaks_cfs = [storm.governing_cfs for storm in outlet.storms if storm.rises]
        if outlet.name in served or not peaks_cfs:
            continue
        area = trial.drained_after(outlet.name)
        share = _TIMES_THE_RISE * max(1 - before / after for before, after in peaks_cfs)
        near = area.buffer(_WIDTHS_FT[0], 2) & room
        for width_ft in _WIDTHS_FT:
            strip = pad.buffer(width_ft, 2) & near
            if (strip & area).area >= (share + _SPARE_SHARE) * area.area:
                break
        annexed.append(strip)
    return shapely.union_all(annexed)
