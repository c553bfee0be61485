"""What each pond has to do: as estimated before it has a place, and as a trial then shows."""

import math

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.design.loads import Loads
from siteanalysis.design.outlet_works import STEP_H, Duty, Storm
from siteanalysis.design.trial import Trial
from siteanalysis.hydrology.hydrograph import storm_hydrograph
from siteanalysis.hydrology.runoff import PAVED_CN
from siteanalysis.measure.cells import burn
from siteanalysis.stormwater.network import Network
from siteanalysis.stormwater.routing import Hydrographs
from siteanalysis.stormwater.storms import DesignStorms

_HOURS = np.arange(0, 30, STEP_H)
_PAVED_TC_MIN, _LAWN_TC_MIN, _RUN_ON_TC_MIN = 7.0, 15.0, 20.0
# Of the peak from the same ground before the work, the share that a first try leaves to the pond.
_FIRST_SHARE = 0.85
_MARGIN_PCT = 0.8
# The most that a pool is credited with is 88%.
MOST_SETTLED_PCT, _MOST_SOAKED_PCT = 87.9, 99.0


def required_removal_pct(trial: Trial) -> float:
    """Return the most of its sediment that any standard that may bind has the site retain."""
    scope, ordinance = trial.standards.scope, trial.standards.site.ordinance
    rules = [
        (scope.binds(scope.new_sediment), ordinance.sediment_new),
        (scope.binds(scope.redevelopment), ordinance.sediment_redevelopment),
        (scope.binds(scope.small_addition), ordinance.goal_existing),
        (scope.street, ordinance.goal_street),
    ]
    return max((rule.reduction_pct for binds, rule in rules if binds is not False), default=0)


def holds_peaks(trial: Trial) -> bool:
    """Tell whether rate control binds, or may."""
    return trial.standards.scope.binds(trial.standards.scope.rate) is not False


def estimated_duty(trial: Trial, served: Loads, outlet: str, removal_pct: float) -> Duty:
    """Return the duty of a pond that some cells drain to, at usual times of concentration."""
    storms, run_on_acres = trial.standards.storms, float(served.acres[~served.is_on_site].sum())
    own_acres = float(served.acres.sum()) - run_on_acres
    before = [a for a in trial.run.runoff.subareas if a.condition == "pre" and a.outlet == outlet]
    own_before = [area for area in before if area.kind != "run_on"]
    catchments = [each.geometry for each in trial.standards.site.drainage.pre if each.to == outlet]
    was_there = burn(served.flow.surface, catchments, by_centers=True).ravel()[served.origin]
    share = min(served.acres[was_there].sum() / max(sum(a.acres for a in own_before), 1e-9), 1)
    run_on_cn = max(before, key=lambda area: (area.kind == "run_on", area.acres)).cn
    (peaks,) = (each.storms for each in trial.run.runoff.outlets if each.name == outlet)

    def runoff_cfs(rain_in: float) -> tuple[Series, Series]:
        paved = _runoff_cfs(served.paved_acres, PAVED_CN, _PAVED_TC_MIN, rain_in, storms)
        lawn_acres = max(own_acres - served.paved_acres, 0)
        lawn = _runoff_cfs(lawn_acres, served.lawn_cn, _LAWN_TC_MIN, rain_in, storms)
        return paved + lawn, _runoff_cfs(run_on_acres, run_on_cn, _RUN_ON_TC_MIN, rain_in, storms)

    held = []
    for peak in peaks:
        own_cfs, run_on_cfs = runoff_cfs(peak.rain_in)
        before_cfs = peak.pre_cfs if peak.own_pre_cfs is None else peak.own_pre_cfs
        limit_cfs = _FIRST_SHARE * share * (before_cfs or 0) if holds_peaks(trial) else math.inf
        whole_cfs = limit_cfs + _FIRST_SHARE * run_on_cfs.max()
        held += [
            Storm(years=peak.years, inflow_cfs=own_cfs + run_on_cfs, limit_cfs=whole_cfs),
            Storm(years=peak.years, inflow_cfs=own_cfs, limit_cfs=limit_cfs),
        ]
    return Duty(
        storms=held,
        one_year_cfs=np.add(*runoff_cfs(storms.one_year_in)),
        removal_pct=removal_pct,
        ordinance=trial.standards.site.ordinance,
    )


def run_on_peak_cfs(trial: Trial, acres: float) -> float:
    """Return a first guess at the greatest storm's peak from some acres above the site."""
    before = [area for area in trial.run.runoff.subareas if area.condition == "pre"]
    cn = max(before, key=lambda area: (area.kind == "run_on", area.acres)).cn
    storms, tc_min = trial.standards.storms, _PAVED_TC_MIN * max(acres, 1) ** 0.35
    return float(_runoff_cfs(acres, cn, tc_min, max(storms.depths_in.values()), storms).max())


def _runoff_cfs(
    acres: float, cn: float, tc_min: float, rain_in: float, storms: DesignStorms
) -> Series:
    flow_cfs = storm_hydrograph([(acres, cn)], tc_min, rain_in, storms.rainfall, STEP_H)
    return _at_own_steps(flow_cfs, STEP_H)


def _at_own_steps(flow_cfs: Series, step_h: float) -> Series:
    return np.asarray(np.interp(_HOURS, np.arange(flow_cfs.size) * step_h, flow_cfs, right=0))


def removal_needed_pct(trial: Trial, *, soaks: bool) -> float:
    """Return what every pond has to trap, given how much of the site's load misses them all."""
    required_pct, share = required_removal_pct(trial), trial.treated_share
    most_pct = _MOST_SOAKED_PCT if soaks else MOST_SETTLED_PCT
    return required_pct and min((required_pct + _MARGIN_PCT) / max(share, 1e-9), most_pct)


def measured_duties(trial: Trial, names: list[str], removal_pct: float) -> dict[str, Duty]:
    """Return the duty of each of some ponds, in every reading of the site."""
    storms = trial.standards.storms
    held: dict[str, list[Storm]] = {name: [] for name in names}
    one_year: dict[str, list[Series]] = {name: [] for name in names}
    for network, router in trial.routers:
        run_on = frozenset(area.name for area in network.subcatchments if area.kind == "run_on")
        for name in names:
            inflow_cfs = router.route("post", storms.one_year_in).ponds[name].inflow_cfs
            one_year[name].append(_at_own_steps(inflow_cfs, network.step_h))
        for without in dict.fromkeys([network.passing_run_on, run_on]):
            for years, rain_in in storms.depths_in.items():
                pre, post = (router.route(c, rain_in, without=without) for c in ("pre", "post"))
                for name in names:
                    before = pre if holds_peaks(trial) else None
                    held[name].append(_storm(years, name, names, network, before, post))
    return {
        name: Duty(
            storms=held[name],
            one_year_cfs=max(one_year[name], key=np.sum),
            removal_pct=removal_pct,
            ordinance=trial.standards.site.ordinance,
        )
        for name in names
    }


def _storm(
    years: int,
    name: str,
    names: list[str],
    network: Network,
    pre: Hydrographs | None,
    post: Hydrographs,
) -> Storm:
    inflow_cfs = _at_own_steps(post.ponds[name].inflow_cfs, network.step_h)
    if pre is None:
        return Storm(years=years, inflow_cfs=inflow_cfs)
    outlet = network.outlet_of(name)
    last = [
        other
        for other in names
        if network.outlet_of(other) == outlet
        and not set(names) & set(network.downstream_path(other)[1:])
    ]
    held_cfs = np.sum([post.ponds[other].outflow_cfs for other in last], axis=0)
    total_cfs = sum(float(post.ponds[other].inflow_cfs.max()) for other in last)
    return Storm(
        years=years,
        inflow_cfs=inflow_cfs,
        bypass_cfs=_at_own_steps(post.outlets[outlet] - held_cfs, network.step_h).clip(0),
        limit_cfs=float(np.max(pre.outlets.get(outlet, 0))),
        share=float(np.clip(inflow_cfs.max() / max(total_cfs, 1e-9), 1e-3, 1)),
    )
