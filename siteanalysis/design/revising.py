"""Runs of layouts, in which each mends what fell short in the one before."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from siteanalysis.core.geometry import ends_of
from siteanalysis.design.attempt import Attempt, TryPlan, attempt
from siteanalysis.design.duties import MOST_SETTLED_PCT, required_removal_pct
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Choices, Layout, Regraded, lay_out
from siteanalysis.design.loads import Loads
from siteanalysis.design.regrading.pad_layout import can_be_regraded, lay_out_pad
from siteanalysis.design.regrading.pad_site import PadChoices
from siteanalysis.design.regrading.rising_outlets import (
    ground_to_annex,
    relief_for,
    rising_outlets,
    turned_from,
)
from siteanalysis.design.trial import Trial

_GROWTH, _MOST_GROWTH, _SPARE = 1.25, 1.8, 1.05
# Of the load that may miss every basin, the part that is given up at first, and at last.
_LOST_OF_MISSED, _USED_OF_MISSED = 0.35, 0.8
_SHUNNED_FT, _SAME_PLACE_FT, _MORE_HEAD_FT = 50.0, 15.0, 0.5
_MOST_REVISIONS, _MOST_REPEATS = 6, 5
_MOST_LOST_SHARE, _LEAST_SHARE = 0.5, 0.0005


def attempts_on_the_ground(
    land: Land, loads: Loads, start: Attempt, try_plan: TryPlan
) -> Iterator[Attempt]:
    """Yield layouts that leave the paving as it is."""
    choices = replace(_first_choices(land.trial), allows_thin=not can_be_regraded(land))
    tried = None
    for _ in range(_MOST_REVISIONS):
        layout = lay_out(land, loads, choices)
        if not (tried and _is_alike(layout, tried.layout)):
            yield (tried := attempt(start, layout, try_plan))
        if (following := _next_choices(choices, tried)) == choices:
            return
        if can_be_regraded(land) and tried.is_far_off:
            return
        choices = following


def attempts_on_a_pad(
    land: Land, loads: Loads, start: Attempt, try_plan: TryPlan
) -> Iterator[Attempt]:
    """Yield layouts that regrade the paving, until the choices no longer change them."""
    choices, tried, repeats = PadChoices(), None, 0
    while repeats < _MOST_REPEATS:
        layout = lay_out_pad(land, loads, choices)
        # With no other outlet to go to, what stopped the last try is the reason.
        if choices.shunned and not layout.regraded:
            return
        if tried and _is_alike(layout, tried.layout):
            repeats += 1
            if choices.is_closed:
                choices = _another_way_out(choices, tried)
                continue
        else:
            yield (tried := attempt(start, layout, try_plan))
        if not (regraded := layout.regraded):
            return
        choices = _next_pad_choices(choices, tried, _relieved(land, choices, tried.trial, regraded))


def _is_alike(layout: Layout, other: Layout) -> bool:
    """Tell whether two layouts have the same surface and works, and so need only one trial."""
    heights_ft = layout.land.surface.values, other.land.surface.values
    basins = [[(b.pond, b.outfall) for b in each.basins] for each in (layout, other)]
    pipes = [[collector.pipe for collector in each.collectors] for each in (layout, other)]
    is_same = basins[0] == basins[1] and pipes[0] == pipes[1]
    return is_same and np.array_equal(*heights_ft, equal_nan=True)


def _another_way_out(choices: PadChoices, tried: Attempt) -> PadChoices:
    """Where nothing else changes a pad, soak its water in, and then try the next outlet."""
    if not choices.soaks_away:
        return replace(choices, soaks_away=True)
    (area,) = tried.layout.served.values()
    return PadChoices(is_closed=True, shunned=choices.shunned | area.drained)


def _relieved(land: Land, choices: PadChoices, trial: Trial, pad: Regraded) -> PadChoices:
    """Take water from each outlet that rises: by a pipe, if ground will not do."""
    annexed, reliefs = choices.annexed, choices.reliefs
    is_turned = any(turned_from(trial, outlet) for outlet in rising_outlets(trial))
    if is_turned and not choices.may_sink and not all(way.culvert for way in pad.passages):
        return replace(choices, may_sink=True)
    for outlet in rising_outlets(trial):
        relief = None
        if turned_from(trial, outlet) or choices.annexed:
            relief = relief_for(trial, pad.outline, outlet)
        is_tried = relief and any(np.hypot(*(r.xy - relief.xy)) < _SAME_PLACE_FT for r in reliefs)
        if relief and not is_tried:
            reliefs = (*reliefs, relief)
        else:
            annexed |= ground_to_annex(land, trial, pad.outline, outlet)
    return replace(choices, annexed=annexed, reliefs=reliefs)


def _next_pad_choices(choices: PadChoices, tried: Attempt, relieved: PadChoices) -> PadChoices:
    """Close the pad if too much misses or swamps its basin, and else size that to what it got."""
    (basin,) = tried.layout.basins
    if basin.outfall and _leaves_elsewhere(tried):
        end = ends_of(basin.outfall)[1].buffer(_SHUNNED_FT)
        return replace(choices, shunned=choices.shunned | end)
    following, duties = relieved, list(tried.sizes.duties.values())
    outfalls = {pond.to for pond in tried.plan.ponds}
    sewers = tried.sizes.inverts_ft.keys() & set(tried.sizes.too_small)
    is_joined = any(each.host for each in tried.layout.collectors)
    if is_joined and len(sewers) == tried.faults:
        return replace(choices, joins_inlets=False)
    if lacks_head := bool(outfalls & set(tried.sizes.too_small)):
        following = replace(following, least_live_ft=basin.section.live_ft + _MORE_HEAD_FT)
    is_swamped = max(tried.sizes.growth.values(), default=1) > _MOST_GROWTH
    is_relieved = len(relieved.reliefs) > len(choices.reliefs)
    is_relieved |= relieved.may_sink != choices.may_sink
    is_annexed = bool(relieved.annexed) and not choices.annexed
    has_remedy = lacks_head or bool(duties) or is_relieved or is_annexed
    if tried.is_lacking or is_swamped or not has_remedy:
        admitted = choices.admitted / (4 if choices.is_closed else 1)
        following = replace(following, is_closed=True, admitted=admitted)
    if tried.is_lacking and tried.plan.on_layer("ramps"):
        following = replace(following, is_kept_low=True)
    if choices.is_closed and basin.name in tried.sizes.too_small and not duties:
        following = replace(following, soaks_away=True)
    if duties and following.is_closed == choices.is_closed:
        following = replace(following, duty=duties[0], scale=choices.scale * _SPARE**2)
    return following


def _leaves_elsewhere(tried: Attempt) -> bool:
    """Tell whether a basin misses the outlet that it was meant for. Their numbers may change."""
    (basin,), (area,) = tried.layout.basins, tried.layout.served.values()
    drained = tried.trial.drained_before(*tried.trial.outlets_below([basin.name]))
    return bool((drained & area.drained).area < area.drained.area / 2)


def _growth(times: float) -> float:
    return min(max(_SPARE * times, _SPARE**2), _MOST_GROWTH)


def _first_choices(trial: Trial) -> Choices:
    most_missed = 1 - required_removal_pct(trial) / MOST_SETTLED_PCT
    return Choices(
        lost_share=_LOST_OF_MISSED * most_missed, missed_share=_USED_OF_MISSED * most_missed
    )


def _next_choices(choices: Choices, tried: Attempt) -> Choices:
    """Give up more low ground where there is no room, and else collect more or build larger."""
    layout, trial = tried.layout, tried.trial
    places = {name: (area.outlet, area.tier) for name, area in layout.served.items()}
    growth = {places[name]: _growth(times) for name, times in tried.sizes.growth.items()}
    is_lacking, is_leaking = tried.is_lacking, tried.is_leaking and not growth
    if layout.shortfalls and (is_lacking or is_leaking):
        lost_share = min(2.5 * choices.lost_share, _MOST_LOST_SHARE)
        choices = replace(choices, lost_share=lost_share)
    elif is_lacking or is_leaking:
        choices = replace(
            choices, least_collected_share=_LEAST_SHARE, missed_share=choices.missed_share / 3
        )
    elif not growth and trial.unmet:
        growth = dict.fromkeys(places.values(), _GROWTH)
    if set(tried.sizes.too_small) & tried.plan.basin_below.keys():
        choices = replace(choices, swale_scale=choices.swale_scale * _GROWTH**2)
    grown = {place: times * choices.scales.get(place, 1) for place, times in growth.items()}
    return replace(choices, scales=choices.scales | grown)
