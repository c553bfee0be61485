"""Sizes and inverts for the sewers that are drawn with none."""

import numpy as np
import shapely

from siteanalysis.core.geometry import ends_of, points_along
from siteanalysis.design.land import Land
from siteanalysis.design.sizing import Sizes
from siteanalysis.design.trial import Trial
from siteanalysis.hydraulics.pipes import STANDARD_SIZES_IN, standard_diameter_in
from siteanalysis.schema.structures import Reach
from siteanalysis.stormwater.reaches import carried_cfs

_STATION_FT = 4.0
# Paving and a casting take more room over a sewer than a lawn's pipe needs.
_UNDER_PAVING_FT = 1.0
_DEEPEST_FT = 15.0
_LEAST_SLOPE = 0.003
# A reach's rim and its two inverts, by their keys.
_Levels = dict[str, float]


def sewer_sizes(land: Land, sewers: list[Reach], trial: Trial) -> Sizes:
    """Size sewers to run just full in their storm, or larger where a pond would back one up."""
    depths_in, defaults = trial.standards.storms.depths_in, land.defaults
    peaks_cfs = trial.greatest_flows_cfs(
        depths_in.get(defaults.sewer_years, max(depths_in.values()))
    )
    flows_cfs = {sewer.name: peaks_cfs.get(sewer.name, 0) for sewer in sewers}
    diameters_in = {
        s.name: standard_diameter_in(flows_cfs[s.name] / s.count, _slope(s), s.manning_n)
        for s in sewers
    }
    while True:
        sized = [s.model_copy(update={"diameter_in": diameters_in[s.name]}) for s in sewers]
        levels_ft = _levels_ft(sized, trial, defaults.cover_ft)
        laid = [s.model_copy(update=levels_ft[s.name]) for s in sized if s.name in levels_ft]
        small = [s.name for s in laid if _is_backed_up(land, trial, s, flows_cfs[s.name])]
        if not (small := [name for name in small if diameters_in[name] < STANDARD_SIZES_IN[-1]]):
            break
        for name in small:
            diameters_in[name] = min(s for s in STANDARD_SIZES_IN if s > diameters_in[name])
    sizes = Sizes()
    for sewer in sized:
        sizes.keys[sewer.name] = {"diameter_in": sewer.diameter_in, **levels_ft.get(sewer.name, {})}
        sizes.words[sewer.name] = (
            f"{sewer.length_ft:.0f} ft of {sewer.diameter_in:g}-in sewer as it is drawn, at "
            f"{100 * _slope(sewer):.2g}%, for {flows_cfs[sewer.name]:,.1f} cfs"
        )
    return sizes


def _slope(sewer: Reach) -> float:
    return max(sewer.slope, _LEAST_SLOPE)


def _is_backed_up(land: Land, trial: Trial, sewer: Reach, flow_cfs: float) -> bool:
    """Tell whether a sewer would overflow with the hollow that it ends in full to its spillway."""
    (line,) = (p.structure.geometry for p in trial.after.placed if p.structure.name == sewer.name)
    for hollow, brim_ft in land.hollows:
        water_ft = brim_ft - land.defaults.freeboard_ft
        if hollow.contains(ends_of(line)[1]) and water_ft < (sewer.rim_ft or 0):
            return carried_cfs(sewer, flow_cfs, water_ft) < flow_cfs
    return False


def _levels_ft(sewers: list[Reach], trial: Trial, cover_ft: float) -> dict[str, _Levels]:
    """Lay each network of sized sewers as high as its cover allows, down to its open end.

    A pipe keeps its slope, and any more fall is a drop in its manhole. A network is left with no
    levels if it would end below the ground, or joins a pipe that is not one of these.
    """
    own = {sewer.name: sewer for sewer in sewers}
    placed = {each.structure.name: each for each in trial.after.placed}
    surface = trial.after.overland.surface

    def laid(name: str, *, is_last: bool) -> dict[str, _Levels] | None:
        """Return the levels of a pipe and of all that are above it."""
        if name not in own or own[name].inverts_ft:
            return None
        sewer, levels_ft = own[name], dict[str, _Levels]()
        xy = points_along(placed[name].structure.geometry, _STATION_FT)
        ground_ft, fall_ft = surface.sample(xy).astype(float), sewer.slope * sewer.length_ft
        highest_ft = ground_ft - cover_ft - sewer.rise_ft
        highest_ft -= _UNDER_PAVING_FT * shapely.contains_xy(trial.paving, xy)
        if is_last:
            # Toward its open end it loses its cover, and goes no lower than the ground there.
            highest_ft = np.maximum(highest_ft, ground_ft[-1] + np.linspace(fall_ft, 0, len(xy)))
            highest_ft[0] = ground_ft[0] - cover_ft - sewer.rise_ft
        invert_ft = float(np.min(highest_ft + np.linspace(0, fall_ft, len(xy))))
        for feeder in (key for key, each in placed.items() if each.joins == name):
            if (above := laid(feeder, is_last=False)) is None:
                return None
            levels_ft |= above
            # Crowns are matched, so that a larger pipe backs up no smaller one.
            step_ft = max(sewer.rise_ft - own[feeder].rise_ft, 0)
            invert_ft = min(invert_ft, above[feeder]["outlet_invert_ft"] - step_ft)
        is_buried = is_last and invert_ft - fall_ft < ground_ft[-1] - 0.01
        if is_buried or not ground_ft[0] - invert_ft <= _DEEPEST_FT:
            return None
        levels_ft[name] = {
            "rim_ft": round(float(ground_ft[0]), 2),
            "invert_ft": round(invert_ft, 2),
            "outlet_invert_ft": round(invert_ft - fall_ft, 2),
        }
        return levels_ft

    reaches = {name for name, each in placed.items() if isinstance(each.structure.node, Reach)}
    networks = (laid(name, is_last=True) for name in own if placed[name].joins not in reaches)
    return {name: levels for each in filter(None, networks) for name, levels in each.items()}
