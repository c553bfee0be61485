"""Buried basins that are no taller than their water and their pipes need."""

import math
from dataclasses import replace

from siteanalysis.core.units import IN_PER_FT
from siteanalysis.design.attempt import Attempt
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.sizing import Sizes
from siteanalysis.schema.structures import Pond

_SPARE_FT = 0.3
_LEAST_SAVED_FT = 0.25


def with_low_roofs(tried: Attempt) -> Attempt:
    """Lower each buried basin's roof and overflow to just above its highest water.

    A basin is placed on a first guess at its flows. No storm reaches what is cut off, so the
    routing does not change.
    """
    sizes, ponds = Sizes(), {pond.name: pond for pond in tried.plan.ponds}
    for basin in tried.layout.basins:
        if basin.pond.kind == "buried" and basin.name in ponds and not tried.faults:
            saved_ft = math.floor(20 * (basin.high_ft - _needed_ft(tried, ponds[basin.name]))) / 20
            if saved_ft >= _LEAST_SAVED_FT:
                sizes.keys[basin.name] = _lowered(ponds[basin.name], basin, saved_ft)
                sizes.words[basin.name] = _words(basin, saved_ft, tried.sizes.words[basin.name])
    return replace(tried, plan=sizes.on(tried.plan))


def _needed_ft(tried: Attempt, pond: Pond) -> float:
    """Return the highest of its water, its openings and the crowns of its pipes."""
    routed = [p for run in tried.trial.runs for p in run.runoff.ponds if p.name == pond.name]
    levels_ft = [storm.peak_stage_ft + _SPARE_FT for each in routed for storm in each.storms]
    levels_ft += [each.invert_ft + (each.diameter_in or 0) / IN_PER_FT for each in pond.outlet[:-1]]
    into = {reach.name for reach in tried.trial.run.runoff.reaches if reach.to == pond.name}
    levels_ft += [
        reach.inverts_ft[1] + reach.rise_ft
        for reach in tried.plan.reaches
        if reach.name in into and reach.inverts_ft
    ]
    return max(levels_ft)


def _lowered(pond: Pond, basin: Basin, saved_ft: float) -> dict[str, object]:
    """Return its new keys. A soakaway's grate stays at the ground, on a longer riser."""
    (bed, *risers), (*outlets, overflow) = pond.storage, pond.outlet
    storage = [bed.model_copy(update={"depth_ft": round(bed.height_ft - saved_ft, 2)})]
    for riser in risers:
        invert_ft, depth_ft = riser.invert_ft - saved_ft, riser.height_ft + saved_ft
        keys = {"invert_ft": round(invert_ft, 2), "depth_ft": round(depth_ft, 2)}
        storage.append(riser.model_copy(update=keys))
    if not basin.outfall.is_empty:
        overflow = overflow.model_copy(update={"invert_ft": round(basin.high_ft - saved_ft, 2)})
    return {"storage": storage, "outlet": [*outlets, overflow]}


def _words(basin: Basin, saved_ft: float, words: str) -> str:
    assert basin.core
    section = basin.section
    lower = replace(section, high_ft=section.high_ft - saved_ft, live_ft=section.live_ft - saved_ft)
    return words.replace(basin.description, lower.description(basin.core))
