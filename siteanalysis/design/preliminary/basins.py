"""Proposing a basin for each outlet that fails, and proving it by routing it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from siteanalysis.core.diagnostics import Diagnostic, warning
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.preliminary.search import Demand, candidate_basins
from siteanalysis.design.preliminary.text import as_toml, description
from siteanalysis.rules.black_earth.rate_control import overtopped
from siteanalysis.schema.runoff_result import (
    PondRunoff,
    ProposedBasin,
    Runoff,
    StormRunoff,
    SubareaRunoff,
)
from siteanalysis.schema.structures import Pond
from siteanalysis.stormwater.cautions import LEAST_FREEBOARD_FT
from siteanalysis.stormwater.network import Network
from siteanalysis.stormwater.records import runoff_record
from siteanalysis.stormwater.routing import StormRouter
from siteanalysis.stormwater.simulation import simulate
from siteanalysis.stormwater.storms import DesignStorms

_ASSUMED_DATUM_FT = 100.0
_LEAST_POOL_SQFT, _LIKELY_POOL_SHARE = 1500.0, 0.04


@dataclass(frozen=True, kw_only=True)
class SizingCriteria:
    """What basins are sized for.

    `networks` gives what drains to a basin's outlet, with it in place of the design's own ponds
    and reaches: one network for each reading of the facts, all of which it has to pass. `keys`
    gives those that join a basin to an outlet's subareas. `microns` is the particle to settle, if
    any. `levels_ft` is how low a basin can drain at each outlet whose ground is known. There it
    also has to fit on the unpaved ground.
    """

    networks: Callable[[Pond], list[Network]]
    keys: Callable[[str, list[SubareaRunoff]], dict[str, Any]]
    storms: DesignStorms
    microns: float | None
    levels_ft: dict[str, float] = field(default_factory=dict)


def by_subareas(_outlet: str, areas: list[SubareaRunoff]) -> dict[str, Any]:
    """Return the keys that join a basin to some subareas by their names."""
    return {"receives": [area.name for area in areas if area.kind == "own"]}


def propose_basins(runoff: Runoff, criteria: SizingCriteria) -> tuple[Runoff, list[Diagnostic]]:
    """Return the runoff check with a basin for each outlet that fails, or a warning for it."""
    basins, warnings = [], []
    spilling = set(overtopped(runoff))
    below_a_spill = {area.outlet for area in runoff.subareas if spilling & set(area.passes)}
    for outlet in runoff.outlets:
        if outlet.name not in below_a_spill and not any(storm.rises for storm in outlet.storms):
            continue
        if basin := _basin_for(outlet.name, runoff, criteria):
            basins.append(basin)
        else:
            words = (
                "No basin that fits its ground, with an orifice of 1 in or more, holds "
                f"{outlet.name} to its present peaks. Infiltrate the water, or send less of it "
                "there."
            )
            warnings.append(warning("no_basin_holds_peaks", words, "pond.infiltration_in_per_h"))
    return runoff.model_copy(update={"proposed_basins": basins}), warnings


def _basin_for(outlet: str, runoff: Runoff, criteria: SizingCriteria) -> ProposedBasin | None:
    areas = [area for area in runoff.subareas if area.condition == "post" and area.outlet == outlet]
    keys = criteria.keys(outlet, areas) | {"name": f"Basin at {outlet}", "to": outlet}
    own = [area for area in areas if area.kind != "run_on"]
    room_sqft = sum(area.acres - area.impervious_acres for area in own) * SQFT_PER_ACRE

    # What a pool adds is about linear in its area, so one of a likely size is tried.
    pool_sqft = min(max(_LEAST_POOL_SQFT, _LIKELY_POOL_SHARE * room_sqft), max(room_sqft, 1))
    dry = Pond(name="", stage_area=[(0, pool_sqft), (2, pool_sqft)], start_ft=0)
    without_pool = with_pool = criteria.networks(dry.model_copy(update=keys))
    if criteria.microns:
        with_pool = criteria.networks(dry.model_copy(update=keys | {"start_ft": 1}))
    pairs = zip(without_pool, with_pool, strict=True)
    demands = [demand for pair in pairs for demand in _demands(outlet, *pair, pool_sqft, criteria)]
    level_ft = criteria.levels_ft.get(outlet, _ASSUMED_DATUM_FT)
    for shape, unwired in candidate_basins(demands, level_ft) if demands else ():
        pond = unwired.model_copy(update=keys)
        if outlet in criteria.levels_ft and pond.stage_area[-1][1] > room_sqft:
            break
        joined = criteria.networks(pond)
        proofs = [_proof(pond, network, criteria.storms) for network in joined]
        if not all(_passes(routing, storms, criteria.microns) for routing, storms in proofs):
            continue
        routing, storms = proofs[0]
        below = [n for n in _shared_reaches(own, runoff) if n not in joined[0].nodes]
        passed = {node for area in own for node in area.passes}
        replaced = sorted(passed - set(below) - (joined[0].nodes.keys() - {pond.name}))
        _, top_sqft = pond.stage_area[-1]
        return ProposedBasin(
            outlet=outlet,
            description=description(outlet, shape, pond, routing, replaced),
            top_area_sqft=top_sqft,
            storage_acft=max(storm.peak_storage_acft for storm in routing.storms),
            storms=storms,
            routing=routing,
            toml=as_toml(pond.model_copy(update={"to": below[0] if below else outlet})),
        )
    return None


def _demands(
    outlet: str, network: Network, with_pool: Network, pool_sqft: float, criteria: SizingCriteria
) -> Iterator[Demand]:
    """Yield what reaches an outlet undetained in each storm, with what may leave there."""
    storms, passing = criteria.storms, network.passing_run_on
    router = StormRouter(network, storms.rainfall)
    is_same = with_pool.subcatchments == network.subcatchments
    pooled = router if is_same else StormRouter(with_pool, storms.rainfall)
    run_on = frozenset(area.name for area in network.subcatchments if area.kind == "run_on")

    def demand(rain_in: float, without: frozenset[str]) -> Demand:
        inflow_cfs, pooled_cfs = (
            each.route("post", rain_in, without=without, detained=False).outlets[outlet]
            for each in (router, pooled)
        )
        pre_cfs = router.route("pre", rain_in, without=without).outlets.get(outlet)
        return Demand(
            inflow_cfs=inflow_cfs,
            per_pool_sqft_cfs=(np.resize(pooled_cfs, inflow_cfs.size) - inflow_cfs) / pool_sqft,
            step_h=network.step_h,
            limit_cfs=0 if pre_cfs is None else float(pre_cfs.max()),
        )

    for without in dict.fromkeys([passing, run_on]):
        yield from (demand(rain_in, without) for rain_in in storms.depths_in.values())
    if criteria.microns:
        yield replace(demand(storms.one_year_in, passing), microns=criteria.microns)


def _proof(
    pond: Pond, network: Network, storms: DesignStorms
) -> tuple[PondRunoff, list[StormRunoff]]:
    """Return a basin's routing and the peaks at its outlet, as the check itself would give them."""
    runoff = runoff_record(simulate(network, storms))
    (routing,) = (routed for routed in runoff.ponds if routed.name == pond.name)
    (outlet,) = (outlet for outlet in runoff.outlets if outlet.name == pond.to)
    return routing, outlet.storms


def _passes(routing: PondRunoff, storms: list[StormRunoff], microns: float | None) -> bool:
    if microns and (routing.settles_microns is None or routing.settles_microns > microns):
        return False
    has_freeboard = all(storm.freeboard_ft >= LEAST_FREEBOARD_FT for storm in routing.storms)
    return has_freeboard and not any(storm.rises for storm in storms)


def _shared_reaches(areas: list[SubareaRunoff], runoff: Runoff) -> list[str]:
    """Return the last reaches that every area passes. They only delay the basin's outflow."""
    reaches = {reach.name for reach in runoff.reaches}
    shared: list[str] = []
    for names in zip(*(reversed(area.passes) for area in areas), strict=False):
        if len(set(names)) > 1 or names[0] not in reaches:
            break
        shared.insert(0, names[0])
    return shared
