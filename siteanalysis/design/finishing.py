"""What a drainage plan needs besides: aprons, a stone crib, and treatment for oil and grease."""

import bisect
import math
from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import IN_PER_FT, SQFT_PER_ACRE
from siteanalysis.design.layout import Layout
from siteanalysis.design.trial import Trial
from siteanalysis.rules.black_earth.performance import oil_and_grease
from siteanalysis.schema.plan import Feature, Plan
from siteanalysis.schema.structures import Pond

_CRIB_DEPTH_FT, _CRIB_VOIDS = 4.0, 0.4
_CRIB_RADII_FT = np.arange(3, 300, 0.5).tolist()


def with_aprons(plan: Plan, trial: Trial) -> Plan:
    """Add the riprap that the check finds below each pipe that ends in the open."""
    names, features = {reach.name for reach in plan.reaches}, []
    pipes = {reach.name for reach in trial.run.runoff.reaches if reach.kind != "ditch"}
    vaults = {pond.name for pond in plan.ponds if pond.kind == "buried"}
    for reach in trial.run.runoff.reaches:
        if reach.name not in names & pipes or reach.to in pipes | vaults:
            continue
        before_xy, end_xy = shapely.get_coordinates(plan.shape_of(reach.name))[-2:]
        along = (end_xy - before_xy) / np.hypot(*(end_xy - before_xy))
        across = np.array([-along[1], along[0]])
        words, (length_ft, width_ft) = "A stilling basin, for the engineer to design", (20.0, 20.0)
        if apron := reach.apron:
            length_ft, width_ft = apron.length_ft, apron.end_width_ft
            words = (
                f"{apron.d50_in:g}-in riprap, {length_ft:.0f} by {width_ft:.0f} ft and "
                f"{apron.depth_ft:.1f} ft deep"
            )
        near_ft = (width_ft - 2 * length_ft / 3) / 2
        corners = [
            (0, near_ft),
            (length_ft, width_ft / 2),
            (length_ft, -width_ft / 2),
            (0, -near_ft),
        ]
        shape = shapely.Polygon(end_xy + np.array(corners) @ [along, across])
        features.append(Feature("aprons", f"Apron of {reach.name}", shape, words))
    return replace(plan, features=[*plan.features, *features])


def with_practices(layout: Layout, plan: Plan, trial: Trial) -> Plan:
    """Provide for 140-11B(2) and (6), where they may apply and the engineer has not."""
    stated, scope, keys = trial.file.practices, trial.standards.scope, dict[str, object]()
    if not plan.ponds:
        return plan
    cold = trial.standards.site.measured.cold_water
    if stated.thermal is None and scope.binds(cold.drains_there) is not False:
        cribs = [
            _crib(layout, plan, trial, pond)
            for pond in plan.ponds
            if not pond.infiltration_in_per_h
        ]
        plan = replace(plan, features=[*plan.features, *filter(None, cribs)])
        keys["thermal"] = [
            *(
                f"{pond.name} (which soaks in the first flush)"
                for pond in plan.ponds
                if pond.infiltration_in_per_h
            ),
            *(f"{crib.name} ({crib.description})" for crib in cribs if crib),
        ]
    cuft, is_oily = stated.oil_treatment_cuft, scope.binds(scope.oily) is not False
    if cuft is None and is_oily:
        ordinance = trial.standards.site.ordinance
        needed_cuft = max(
            oil_and_grease(r.runoff, stated, ordinance).threshold or 0 for r in trial.runs
        )
        keys["oil_treatment_cuft"] = cuft = 10 * math.ceil(needed_cuft * 1.01 / 10)
    is_described = stated.oil_treatment_cuft is not None and trial.file.project.oil_and_grease
    if cuft and is_oily and not is_described:
        note = (
            f"For oil and grease, each inlet has a sump, a hood and an absorbent insert, rated in "
            f"all for {cuft:,.0f} cu ft, and each outlet draws from under a skimmer. The engineer "
            "names the product."
        )
        plan = replace(plan, notes=[*plan.notes, note], oil_method=note)
    return replace(plan, practices=stated.model_copy(update=keys))


def _crib(layout: Layout, plan: Plan, trial: Trial, pond: Pond) -> Feature | None:
    """Return a bed of stone around a pond's outfall, whose voids hold the first flush."""
    land = layout.land
    areas = [area for area in trial.run.runoff.subareas if pond.name in area.passes]
    paved_sqft = (
        sum(area.impervious_acres for area in areas if area.kind != "run_on") * SQFT_PER_ACRE
    )
    flush_cuft = paved_sqft * land.defaults.first_flush_in / IN_PER_FT
    needed_sqft = flush_cuft / _CRIB_VOIDS / _CRIB_DEPTH_FT
    banks = [plan.shape_of(each.name).buffer(5) for each in plan.ponds]
    # Stone in an embankment would be a leak through it.
    graded = [each.footprint for each in layout.basins if each.spillway]
    graded += [each.footprint for each in layout.outlet_channels]
    barred = [*land.protected.values(), land.brief.buildings, *banks, *graded]
    room = polygonal(land.site.buffer(-2) - shapely.union_all(barred))
    outfall = plan.shape_of(str(pond.to))

    def bed(radius_ft: float) -> Geometry:
        pieces = parts(outfall.buffer(radius_ft, 4) & room, 2)
        return max(pieces, key=lambda part: part.area, default=shapely.Polygon())

    place = bisect.bisect_left(
        _CRIB_RADII_FT, needed_sqft, key=lambda radius_ft: bed(radius_ft).area
    )
    if not needed_sqft or place == len(_CRIB_RADII_FT):
        return None
    shape = bed(_CRIB_RADII_FT[place])
    words = (
        f"{shape.area:,.0f} sq ft of stone {_CRIB_DEPTH_FT:g} ft deep, whose voids hold the first "
        f"{land.defaults.first_flush_in:g} in from the paving"
    )
    return Feature("stone_cribs", f"Stone crib of {pond.name}", shape, words)
