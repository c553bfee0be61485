"""What binds when nothing fits, by how much, and what would free it."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.basin_core import core_of
from siteanalysis.design.duties import MOST_SETTLED_PCT, holds_peaks, required_removal_pct
from siteanalysis.design.land import Land
from siteanalysis.design.loads import Loads
from siteanalysis.design.practice_choice import bar_to_infiltration
from siteanalysis.design.service_areas import ServiceArea
from siteanalysis.design.siting import Request, Siting
from siteanalysis.design.trial import Trial
from siteanalysis.measure.cells import outline
from siteanalysis.schema.plan import Plan
from siteanalysis.schema.runoff_result import SubareaRunoff

_WANTED_FALL_FT = 2.0
_TURNED_TIMES = 1.2
_MUCH_SHARE, _SOONER_SHARE = 0.25, 0.7
NO_DAYLIGHT = (
    "No outfall can end where the water left before. Leave open ground at the lowest outlet."
)
NO_INLET = "No pipe can be laid from the paving to a basin."


def if_they_apply(trial: Trial) -> list[str]:
    """Say so if the standards that are not met may not bind at all."""
    if trial.standards.scope.permit is not None:
        return []
    return [
        "It is not settled that a stormwater permit is needed. Answer the result's questions "
        "first: with no permit, the standards below do not apply."
    ]


def on_a_pad(reasons: list[str]) -> list[str]:
    """Say that some reasons hold even for paving that is regraded."""
    return [f"Raising the paving does not do it either. {' '.join(reasons)}".strip()]


def too_much_fill(land: Land, outlet: str, fill_ft: float) -> str:
    """Say how far the paving would have to be raised."""
    return (
        f"To drain to {outlet}, the lowest paving would need {fill_ft:.1f} ft of fill, and "
        f"{land.defaults.highest_fill_ft:g} ft is the most that is tried. Move it to higher ground."
    )


def on_barred_ground(land: Land, loads: Loads, missed_share: float) -> list[str]:
    """Say so if too much of the runoff comes from ground on which no swale may be cut."""
    reasons = []
    for name, shape in land.protected.items():
        closed = shape & land.barred
        is_there = shapely.contains_xy(closed, loads.flow.surface.centers(loads.origin))
        if (share := loads.share[is_there].sum()) > missed_share:
            reasons.append(
                f"{share:.1%} of the developed runoff is from {name}, where no swale may go, "
                f"and only {missed_share:.1%} may miss the basins. Move the work off that ground."
            )
    return reasons


def no_room(land: Land, area: ServiceArea, requests: list[Request]) -> str:
    """Say why a service area gets no basin."""
    opening = f"No basin fits at {area.outlet}, which gets {area.share:.0%} of the developed runoff"
    if not requests:
        return (
            f"{opening}: {bar_to_infiltration(land.trial, land.defaults) or 'it has no soil map'}."
        )
    if not len(area.daylights_xy):
        return f"{opening}: no open ground there can take an outfall. Leave some unpaved."
    fall_ft = Siting(land, requests[0]).fall_ft
    if fall_ft < _WANTED_FALL_FT - 0.1:
        daylight_ft = area.highest_ft - fall_ft
        return (
            f"{opening}. Its water may rise only to {area.highest_ft:.1f} ft, and can drain "
            f"no lower than {daylight_ft:.1f} ft. Raise the lowest of that ground by "
            f"{_WANTED_FALL_FT - fall_ft:.1f} ft, or find an outfall at "
            f"{area.highest_ft - _WANTED_FALL_FT:.1f} ft, to give it "
            f"{_WANTED_FALL_FT:g} ft of depth."
        )
    reasons = [_reason(land, request) for request in requests]
    return f"{opening}. {' '.join(dict.fromkeys(reasons))}"


def _reason(land: Land, request: Request) -> str:
    siting, kind = Siting(land, request), request.section.kind
    name = request.section.title.lower()
    subject = f"{'An' if name[0] in 'aeiou' else 'A'} {name}"
    if kind == "dry" and request.duty.removal_pct:
        return (
            f"{subject} earns no credit for sediment, and {required_removal_pct(land.trial):g}% "
            "has to be retained. Choose a practice that has a pool, or that soaks water in."
        )
    sized = ((section, siting.size_sqft(section)) for section in siting.sections())
    section, sqft = next(((each, sqft) for each, sqft in sized if sqft), (None, None))
    if section is None or sqft is None:
        limits_cfs = [storm.limit_cfs for storm in request.duty.storms]
        return (
            f"No {name} is large enough: {request.duty.peak_cfs:,.1f} cfs come in, and as "
            f"little as {min(limits_cfs):,.2f} may leave."
        )
    if (below_ft := _under_limit_ft(land, request, section.high_ft - section.bottom_ft)) > 0:
        return f"{subject} would be {below_ft:.1f} ft too deep for the rock or the water table."
    core = core_of(sqft, section.base_offset_ft, 1.4, section.least_core)
    bank_ft = 0 if kind == "buried" else section.defaults.top_width_ft + 2 * section.side_slope
    needed_sqft = core.polygon.buffer(section.rim_offset_ft + bank_ft).area
    level_ft = request.highest_ft + (12 if kind == "buried" else 8)
    sheet = land.sheet
    low = polygonal(shapely.make_valid(outline(sheet.holding(sheet.values < level_ft))))
    half_ft = core.width_ft / 4 + section.rim_offset_ft + bank_ft
    usable = (request.room & low).buffer(-half_ft).buffer(half_ft)
    room_sqft = max((part.area for part in parts(usable, 2)), default=0)
    if room_sqft < needed_sqft:
        needs = f"{subject} needs {_hundreds(needed_sqft)} sq ft in one piece"
        needs += f", {2 * half_ft:.0f} ft wide"
        if not room_sqft:
            return f"{needs}, below elevation {level_ft:.0f}. No free ground there is that wide."
        more = _hundreds(needed_sqft - room_sqft)
        return f"{needs}: that is {more} sq ft more, below elevation {level_ft:.0f}."
    slopes = np.hypot(*np.gradient(sheet.values, sheet.cell_ft))
    return (
        f"{subject} of {needed_sqft:,.0f} sq ft has no place where it both ties into the ground, "
        f"which slopes {100 * np.nanmedian(slopes):.0f}%, and drains by gravity from "
        f"{request.highest_ft:.1f} ft{', at the place that is pinned' if request.pin else ''}."
    )


def _hundreds(sqft: float) -> str:
    return f"{100 * math.ceil(sqft / 100):,}"


def _under_limit_ft(land: Land, request: Request, depth_ft: float) -> float:
    """Return how far a basin would reach below what may be dug, where that is lowest."""
    xy = land.sheet.centers(np.arange(land.sheet.values.size))
    floors_ft = Siting(land, request).floors_ft(xy[shapely.contains_xy(request.room, xy)])
    if not floors_ft.size or np.isnan(floors_ft).any():
        return 0.0
    return float(floors_ft.min() - (request.highest_ft - depth_ft))


def _sooner(areas: list[SubareaRunoff]) -> str:
    """Say so if much of an outlet's ground misses the basins, and now drains much sooner."""
    before = [a for a in areas if (a.condition, a.kind) == ("pre", "own")]
    after = [a for a in areas if (a.condition, a.kind) == ("post", "own") and not a.passes]
    if not (before and after):
        return ""
    whole, rest = (max(each, key=lambda area: area.acres) for each in (before, after))
    if rest.acres < _MUCH_SHARE * whole.acres or rest.tc_min > _SOONER_SHARE * whole.tc_min:
        return ""
    return (
        f" In all, {rest.acres:,.1f} acres miss the basins. They drain in {rest.tc_min:.0f} "
        f"minutes, where the whole took {whole.tc_min:.0f}, and so need a basin of their own."
    )


def what_misses(trial: Trial, plan: Plan) -> Iterator[str]:
    """Say what ground the basins of a plan do not get, where that is why it fails."""
    required_pct, share = required_removal_pct(trial), trial.treated_share
    if share * MOST_SETTLED_PCT < required_pct and any(f.unit == "microns" for f in trial.unmet):
        ramps_sqft = sum(ramp.geometry.area for ramp in plan.on_layer("ramps"))
        remedy = "That ground is below any basin that fits. Move the work up from it."
        if ramps_sqft:
            remedy = (
                f"That includes {ramps_sqft:,.0f} sq ft of ramp up to the paving. Move the "
                "entrance to higher ground."
            )
        yield (
            f"{1 - share:.1%} of the developed runoff misses the basins, and at most "
            f"{1 - required_pct / MOST_SETTLED_PCT:.1%} may. {remedy}"
        )
    runoff = trial.run.runoff
    served = trial.outlets_below(pond.name for pond in runoff.ponds)
    for outlet in runoff.outlets if holds_peaks(trial) else []:
        rising = [storm for storm in outlet.storms if storm.rises]
        if not rising:
            continue
        storm = max(rising, key=lambda each: each.governing_cfs[1] - each.governing_cfs[0])
        before_cfs, after_cfs = storm.governing_cfs
        missed_sqft = (trial.drained_after(outlet.name) & trial.disturbed).area
        missed = f"{missed_sqft:,.0f} sq ft of disturbed ground"
        cause = f"It has no basin, and {missed} drains to it. Keep the work off that ground."
        own = [area for area in runoff.subareas if area.outlet == outlet.name]
        acres = {c: sum(a.acres for a in own if a.condition == c) for c in ("pre", "post")}
        is_turned = acres["post"] > (_TURNED_TIMES if missed_sqft >= 1 else 1) * acres["pre"]
        if outlet.name not in served and is_turned:
            more = acres["post"] - acres["pre"]
            area = f"{more:,.2f} acres" if more >= 0.1 else f"{more * SQFT_PER_ACRE:,.0f} sq ft"
            cause = (
                f"The grading turns {area} more toward it. "
                "Leave that water a way to its old outlet."
            )
        if outlet.name in served:
            cause = f"Besides its basin's outflow, {missed} drains straight to it.{_sooner(own)}"
            if missed_sqft < 1:
                cause = "No basin that fits can hold back enough."
        yield (
            f"{outlet.name} gets {after_cfs - before_cfs:,.3g} cfs too much in the "
            f"{storm.years}-year storm. {cause}"
        )
