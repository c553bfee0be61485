"""A layout on a pad: one outlet, one basin, and the least level from which the paving drains."""

from functools import cache

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design import shortfalls
from siteanalysis.design.duties import run_on_peak_cfs
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Layout
from siteanalysis.design.loads import Loads
from siteanalysis.design.regrading.pad import pad_outline
from siteanalysis.design.regrading.pad_site import PadChoices, PadSite
from siteanalysis.design.regrading.passages import passages

# Less run-on than this share of the pad's area is let onto it.
_ADMITTED_SHARE, _LEAST_PIPED_ACRES = 0.5, 0.75
_USUAL_CFS_PER_ACRE, _LEAST_SHED_SHARE = 4.0, 0.3


def can_be_regraded(land: Land) -> bool:
    """Tell whether the paving's levels are the designer's to set."""
    trial = land.trial
    is_given = trial.layers.work.grading is not None or bool(land.sewers)
    return trial.file.design.regrade and not is_given and not trial.new_paving.is_empty


def lay_out_pad(land: Land, loads: Loads, choices: PadChoices) -> Layout:
    """Return the lowest pad that has a basin, or else a layout that says why none does.

    Fill costs far less than a vault, so a pad is raised some way for an open basin's sake.
    """
    outline = pad_outline(land, loads, choices.annexed, is_closed=choices.is_closed)
    if outline.is_empty:
        return Layout(land=land)
    land = land.with_draws_past(outline)
    least_acres = max(_ADMITTED_SHARE * outline.area / SQFT_PER_ACRE, _LEAST_PIPED_ACRES)
    # More is let on from ground that sheds little.
    shed_share = run_on_peak_cfs(land.trial, 1) / _USUAL_CFS_PER_ACRE
    least_acres /= min(max(shed_share, _LEAST_SHED_SHARE), 1)
    least_acres *= choices.admitted
    ways = passages(land, loads, outline, least_acres, choices.reliefs, may_sink=choices.may_sink)
    site, reasons = PadSite(land, loads, outline, ways, choices), list[str]()
    levels = site.levels
    outlets = levels.outlets()[:2]
    if layout := next(filter(None, map(site.with_open_basin, outlets)), None):
        return layout
    soakaway = cache(lambda: site.soakaway(outlets[0]))
    for outlet in outlets:
        reason = list[str]()
        for level_ft in levels.levels_ft(outlet):
            is_dear = choices.soaks_away or not levels.is_cheap(outlet, level_ft)
            if is_dear and soakaway().basins:
                return soakaway()
            if (fill_ft := level_ft - levels.ground_ft[0]) > land.defaults.highest_fill_ft:
                reason.append(shortfalls.too_much_fill(land, outlet.name, fill_ft))
                break
            layout = site.layout(outlet, level_ft)
            if layout.basins:
                return layout
            reason = layout.shortfalls
        reasons = reasons or reason
    return Layout(land=land, shortfalls=shortfalls.on_a_pad(reasons or [shortfalls.NO_DAYLIGHT]))
