"""Whether a site's ponds are possible: on the site, in the ground, and able to drain."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from siteanalysis.core.doubts import Doubt
from siteanalysis.core.questions import ask
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.core.words import joined
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.layers import SoilUnit
from siteanalysis.schema.runoff_result import Runoff
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.network import Network
from siteanalysis.stormwater.pond_table import lowest_outlet_ft

if TYPE_CHECKING:
    from siteanalysis.core.grid import Geometry

# The design rates of WDNR Standard 1002, as recalled, for the most open texture of each group:
# sand, sandy loam, loam and clay.
_MOST_IN_PER_H = {"A": 3.6, "B": 0.5, "C": 0.24, "D": 0.07}
_DRAINS_WITHIN_FT = 0.5
_DEEPEST_SEWER_FT = 15.0
_HIGHEST_FILL_FT = 5.0
_OFF_SITE_SHARE = 0.05
_OVER_OUTLINE_SHARE = 1.1


def _ponds(network: Network) -> list[Pond]:
    return [node for node in network.nodes.values() if isinstance(node, Pond)]


def _top_sqft(pond: Pond) -> float:
    return max((sqft for _, sqft in pond.stage_area), default=0)


def impossible_ponds(network: Network, drainage: Drainage) -> Iterator[str]:
    """Say which ponds have no room."""
    placed = {each.name: each for each in drainage.structures}
    own = [area for area in network.subcatchments_in("post") if area.kind != "run_on"]
    open_sqft = sum(area.acres - area.impervious_acres for area in own) * SQFT_PER_ACRE
    site_sqft = sum(area.acres for area in own) * SQFT_PER_ACRE
    unplaced = [pond for pond in _ponds(network) if pond.name not in placed]
    if (sqft := sum(map(_top_sqft, unplaced))) > open_sqft:
        yield (
            f"There is no room for {joined(pond.name for pond in unplaced)}: {sqft:,.0f} sq "
            f"ft, on a site with {open_sqft:,.0f} that is not paved."
        )
    for pond in _ponds(network):
        structure = placed.get(pond.name)
        vaults_sqft = sum(each.area_sqft or 0 for each in pond.storage if each.kind == "vault")
        ground_sqft = structure.geometry.area if structure else site_sqft
        if vaults_sqft > _OVER_OUTLINE_SHARE * ground_sqft:
            yield (
                f"{pond.name} has {vaults_sqft:,.0f} sq ft of vault, and "
                f"{'its outline' if structure else 'the site'} only {ground_sqft:,.0f}."
            )
        if structure and not structure.stage_area:
            room_sqft = structure.geometry.area
            if _top_sqft(pond) > _OVER_OUTLINE_SHARE * room_sqft:
                yield (
                    f"{pond.name} is {_top_sqft(pond):,.0f} sq ft at its top, and its outline only "
                    f"{room_sqft:,.0f}."
                )


def doubts_about_ponds(network: Network, drainage: Drainage, site: "Geometry") -> Iterator[Doubt]:
    """Yield what has to be settled before a pond earns a pass."""
    placed = {each.name: each for each in drainage.structures}
    for pond in _ponds(network):
        name, structure = pond.name, placed.get(pond.name)
        if reason := _level_fault(pond, network, drainage):
            words = f"Are the levels of {name} on the DEM's datum, and what does it drain into?"
            keys = "pond.stage_area", "pond.outlet", "pond.tailwater_elev_ft"
            yield Doubt(reason, ask("pond_datum", words, *keys))
        if structure is None:
            continue
        if (share := (structure.geometry - site).area / structure.geometry.area) > _OFF_SITE_SHARE:
            words = f"Can the site be drawn to hold {name}? If not, it is an off-site facility."
            question = ask("pond_off_site", words, "site.boundary", "offsite")
            yield Doubt(f"{share:.0%} of {name} lies off the site.", question)
        if structure.is_there_already:
            words = f"How much water does the hollow at {name} hold back now?"
            reason = f"The ground already has a hollow at {name}, which the existing peaks ignore."
            yield Doubt(reason, ask("pond_there_already", words, how="a runoff model, with both"))


def backflow_doubts(network: Network, drainage: Drainage, runoff: Runoff) -> Iterator[Doubt]:
    """Yield a doubt for each pipe that a drawn pond would drain back through, onto lower ground.

    The routing lets no water run up such a pipe. It would get out once it is over both the pipe's
    rim and the ground around that.
    """
    placed = {each.name for each in drainage.structures}
    stages_ft = {p.name: max(s.peak_stage_ft for s in p.storms) for p in runoff.ponds}
    for pipe in drainage.structures:
        node = network.nodes.get(pipe.name)
        if not isinstance(node, Reach):
            continue
        escape_ft = max(pipe.escape_ft, node.spill_ft or -math.inf)
        pond = next((name for name in network.downstream_path(pipe.name) if name in stages_ft), "")
        if pond in placed and stages_ft[pond] > escape_ft + _DRAINS_WITHIN_FT:
            reason = (
                f"{pond} fills to {stages_ft[pond]:.1f} ft, and would drain back through "
                f"{pipe.name}, whose water gets away at {escape_ft:.1f} ft."
            )
            words = f"Is the rim at the upper end of {pipe.name} above the water in {pond}?"
            yield Doubt(reason, ask("pond_backflow", words, "reach.invert_ft", "reach.rim_ft"))


def _level_fault(pond: Pond, network: Network, drainage: Drainage) -> str | None:
    *nodes, outlet = network.downstream_path(pond.name)
    daylight_ft = next(each.daylight_ft for each in drainage.outlets if each.name == outlet)
    ends_ft = [each.ground_ft for each in drainage.structures if each.name in nodes[1:]]
    if ends_ft and not any(map(math.isnan, ends_ft)):
        daylight_ft = min(ends_ft)
    if pond.floor_ft > drainage.highest_ft + _HIGHEST_FILL_FT:
        return (
            f"The floor of {pond.name}, at {pond.floor_ft:g} ft, is above the site's highest "
            f"ground, {drainage.highest_ft:.1f} ft."
        )
    is_last = not any(isinstance(network.nodes[name], Pond) for name in nodes[1:])
    level_ft = lowest_outlet_ft(pond) if is_last else pond.top_ft
    # Water below the ground can only be in a sewer, and its level has to be stated.
    has_tailwater = any(network.nodes[name].tailwater_elev_ft is not None for name in nodes)
    if level_ft >= daylight_ft - (_DEEPEST_SEWER_FT if has_tailwater else _DRAINS_WITHIN_FT):
        return None
    return (
        f"{pond.name} cannot drain as it is given: its water leaves at {level_ft:g} ft, and the "
        f"ground where it discharges is at {daylight_ft:.1f} ft."
    )


def soil_in_per_h(unit: SoilUnit, *, drained: bool) -> float:
    """Return the most that a soil's hydrologic group can take in."""
    group = unit.group[0] if drained else unit.group[-1]
    return _MOST_IN_PER_H.get(group, _MOST_IN_PER_H["D"])


def most_infiltration_in_per_h(
    pond: Pond, drainage: Drainage, soils: list[SoilUnit], *, drained: bool
) -> float:
    """Return the rate of the tightest soil under a pond or, with no place, of the site's best."""
    rate = partial(soil_in_per_h, drained=drained)
    for structure in drainage.structures:
        if structure.name == pond.name:
            area = structure.geometry
            under = [u for u in soils if (u.geometry & area).area > _OFF_SITE_SHARE * area.area]
            return min(map(rate, under), default=_MOST_IN_PER_H["D"])
    return max(map(rate, soils), default=_MOST_IN_PER_H["D"])
