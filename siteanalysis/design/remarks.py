"""What a design says of itself: what it is, what it assumed, and what it does to the neighbors."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.core.geometry import ends_of
from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import CUFT_PER_CUYD
from siteanalysis.core.words import joined
from siteanalysis.design.attempt import Attempt
from siteanalysis.design.clearances import clearance_questions
from siteanalysis.design.land import Land
from siteanalysis.design.neighbors import neighbor_questions
from siteanalysis.design.trial import COMPUTED_UNITS, Trial
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.plan import Plan
from siteanalysis.terrain import network

PRELIMINARY = "This is a preliminary design, made by a program, for an engineer to review and seal."
_DESCRIBED = ("pads", "ponds", "spillways", "pipes", "ditches", "aprons")
_FOLLOWED_FT, _BY_FOREBAY_FT = 400.0, 5.0
_LEAST_TOLD_SHARE = 0.01


def with_remarks(land: Land, tried: Attempt, plan: Plan) -> Plan:
    """Return a plan with its notes, its questions and its shortfalls. `land` is as it was given."""
    trial = tried.trial
    notes = [PRELIMINARY, *_described(land, plan), *plan.notes, *_assumed(land, plan)]
    shortfalls = [_too_small(name, tried) for name in tried.sizes.too_small]
    if trial.unmet:
        shortfalls = [*tried.layout.shortfalls, *shortfalls]
    elif tried.astray_sqft:
        shortfalls.append(
            f"{tried.astray_sqft:,.0f} sq ft of paving may miss the basins. Its water reaches them "
            "on the check's cells, and not on those of the surface. Grade it to fall to an inlet."
        )
    shortfalls += not_met(trial.findings)
    questions = [*plan.questions, *_questions(land, plan), *neighbor_questions(land, plan, trial)]
    return replace(
        plan,
        notes=notes,
        questions=[
            *questions,
            *_overland_ways(land, plan, trial),
            *clearance_questions(land, plan),
            *_kept_too_small(land, plan, trial),
        ],
        shortfalls=[*shortfalls, *plan.shortfalls],
    )


def _too_small(name: str, tried: Attempt) -> str:
    """Say what the largest that was tried is, or how much larger a basin has to be."""
    kinds = {reach.name: reach.kind for reach in tried.plan.reaches}
    if name not in kinds:
        more = tried.sizes.growth.get(name, 1) - 1
        needs = f" It needs {more:.0%} more area." if more >= _LEAST_TOLD_SHARE else ""
        return f"{name} is too small to hold the peaks with none over its overflow.{needs}"
    remedy = "It needs more fall."
    if kinds[name] == "culvert":
        remedy = "Bridge the draw, or keep the work off it."
    return f"{name} is too small for its storm, as {tried.sizes.words[name]}. {remedy}"


def not_met(findings: list[Finding]) -> list[str]:
    """Say which standards fail, and which of those that are computed are left open."""
    return [
        f"{each.section} is not met. {each.statement}"
        if each.answer is False
        else f"{each.section} is left open. {each.statement} {_words_of(each)}".strip()
        for each in findings
        if each.kind == "standard"
        and (each.answer is False or (each.answer is None and each.unit in COMPUTED_UNITS))
    ]


def _words_of(finding: Finding) -> str:
    return finding.question_detail.words if finding.question_detail else ""


def _described(land: Land, plan: Plan) -> Iterator[str]:
    for layer in _DESCRIBED:
        yield from (f"{each.name}: {each.description}." for each in plan.on_layer(layer))
    if plan.surface is not None:
        change_cuyd = np.nan_to_num(plan.surface.values - land.surface.values).astype(float)
        change_cuyd *= plan.surface.cell_sqft / CUFT_PER_CUYD
        cut_cuyd, fill_cuyd = abs(change_cuyd.clip(max=0).sum()), change_cuyd.clip(0).sum()
        yield f"The design's own grading cuts {cut_cuyd:,.0f} cu yd and fills {fill_cuyd:,.0f}."


def _assumed(land: Land, plan: Plan) -> Iterator[str]:
    defaults, trial = land.defaults, land.trial
    if plan.has_limits and trial.layers.work.disturbance is None:
        yield (
            "No limits of disturbance were given, so they are drawn "
            f"{trial.file.settings.working_margin_ft:g} ft outside the work. All work has to stay "
            "within them."
        )
    if plan.restores_soil:
        yield (
            "The soil is restored after the work, by deep tilling, and is not counted as "
            "compacted. Unless another cover is stated, all that is not paved is sown as meadow."
        )
    if plan.on_layer("pads"):
        yield (
            "There is no finished grade, and no design passed with the paving on the existing "
            f"ground. So it is raised where it has to be, to fall {defaults.least_paving_pct:g}% "
            "or more to its inlets. Nothing is cut, and no floor is levelled. To forbid this, set "
            "regrade = false under [design]."
        )
    elif trial.layers.work.grading is None:
        yield "There is no finished grade, so the paving was taken to follow the existing ground."
    if any(reach.kind == "culvert" for reach in plan.reaches):
        years, depths_in = defaults.culvert_years, trial.standards.storms.depths_in
        depth = f"{depths_in[years]:g} in" if years in depths_in else None
        depth = (
            depth or f"taken as {defaults.culvert_rain_in:g} in, which Chapter 140 does not give"
        )
        yield f"Culverts pass the {years}-year storm ({depth}) with none over the road."
    if any(reach.kind == "pipe" and not reach.sealed for reach in plan.reaches):
        yield f"Drawn sewers are sized to run full in the {defaults.sewer_years}-year storm."
    if plan.ponds:
        yield (
            "These figures are the program's own, recalled from WDNR's standards and not "
            f"confirmed: slopes of {defaults.side_slope:g}:1, a bank {defaults.top_width_ft:g} ft "
            f"wide, {defaults.freeboard_ft:g} ft of freeboard, a pool "
            f"{defaults.pool_depth_ft:g} ft "
            f"deep with a shelf of {defaults.shelf_width_ft:g} ft, a setback of "
            f"{defaults.setback_ft:g} ft, buffers of {defaults.stream_buffer_ft:g} ft for streams "
            f"and {defaults.wetland_buffer_ft:g} ft for wetlands, and infiltration within "
            f"{defaults.ponding_h:g} hours."
        )
    if plan.practices and plan.practices.thermal and trial.file.practices.thermal is None:
        yield "No temperature is modeled. The cooling is described for the reviewer."


def _questions(land: Land, plan: Plan) -> Iterator[str]:
    brief, defaults = land.trial.file.design, land.defaults
    unknown: dict[str, list[str]] = defaultdict(list)
    for pond in plan.ponds:
        xy = shapely.get_coordinates(plan.shape_of(pond.name).centroid)
        levels = dict(zip(("rock", "the water table"), land.levels_below_ft(xy), strict=True))
        if names := [name for name, level_ft in levels.items() if np.isnan(level_ft).any()]:
            unknown[" and ".join(names)].append(pond.name)
    for what, ponds in unknown.items():
        yield (
            f"What is the depth to {what} at {joined(ponds)}? It was taken to be ample. "
            "Give the depths under [practices]."
        )
    for pond in plan.ponds:
        if count := _house_lots_under(land, plan.shape_of(pond.name)):
            lots = "one of the lots" if count == 1 else f"{count} of the lots"
            yield (
                f"Can {pond.name} have an outlot or an easement? It lies on {lots}. If not, name "
                "them as keep_clear under [design]."
            )
        if past := list(_past_the_forebay(plan, pond.name)):
            yield (
                f"Can {joined(past)} be led to the forebay of {pond.name}? As drawn, only the "
                "inlet's sump treats that water first."
            )
        if pond.to and _leaves_by_the_forebay(plan, pond.to):
            yield (
                f"Can {pond.name} have a baffle, or its outlet be moved? {pond.to} leaves from "
                "the forebay, so water may cut past the rest of the basin."
            )
        if pond.infiltration_in_per_h:
            yield (
                f"{pond.name} soaks in {pond.infiltration_in_per_h:g} in/h, from the soil survey's "
                "group. That is conditional on a boring."
            )
    if any(pond.infiltration_in_per_h for pond in plan.ponds) and None in (
        brief.private_well_ft,
        brief.community_well_ft,
    ):
        yield (
            f"Is any private well within {defaults.private_well_ft:g} ft, or any community well "
            f"within {defaults.community_well_ft:g} ft? Give private_well_ft and community_well_ft "
            "under [design]."
        )
    if plan.restores_soil:
        yield (
            "Can the disturbed ground be deep tilled? The peaks are worked out on that, and may "
            'not pass without it. If not, set compaction = "heavy" under [proposal].'
        )
    if plan.reaches and land.brief.buildings is None and land.trial.layers.work.impervious:
        yield (
            "Which of the impervious area is buildings? Pipes and vaults were let pass under any "
            "of it. Give buildings under [design]."
        )


def _house_lots_under(land: Land, bank: Geometry) -> int:
    buildings = land.brief.buildings or shapely.Polygon()
    return sum(bool((lot & bank).area > 1 and (lot & buildings).area) for lot in land.brief.lots)


def _past_the_forebay(plan: Plan, pond: str) -> Iterator[str]:
    bank = plan.shape_of(pond)
    for forebay in (f.geometry for f in plan.on_layer("forebays") if bank.intersects(f.geometry)):
        for pipe in plan.on_layer("pipes"):
            end = ends_of(pipe.geometry)[1]
            if bank.contains(end) and not forebay.dwithin(end, 1):
                yield pipe.name


def _leaves_by_the_forebay(plan: Plan, outfall: str) -> bool:
    start = ends_of(plan.shape_of(outfall))[0]
    return any(each.geometry.dwithin(start, _BY_FOREBAY_FT) for each in plan.on_layer("forebays"))


def _overland_ways(land: Land, plan: Plan, trial: Trial) -> Iterator[str]:
    """Tell of each spillway or inlet whose overflow would run to a building."""
    flow, buildings = trial.after.overland, land.brief.buildings
    if not buildings:
        return
    for feature in [*plan.on_layer("spillways"), *plan.on_layer("inlets")]:
        (start,) = flow.surface.cells_at(shapely.get_coordinates(feature.geometry.centroid))
        way = network.path(flow.directions, start)[: int(_FOLLOWED_FT / flow.surface.cell_ft)]
        if shapely.contains_xy(buildings, flow.surface.centers(way)).any():
            yield f"{feature.name}: its overflow runs to a building."


def _kept_too_small(land: Land, plan: Plan, trial: Trial) -> Iterator[str]:
    """Tell of each of the engineer's own pipes and culverts that overflows in a sewer's storm."""
    designed = {reach.name for reach in plan.reaches}
    for reach in trial.run.runoff.reaches:
        storms = [each for each in reach.storms if each.years <= land.defaults.sewer_years]
        over = [each for each in storms if each.overtopping_cfs]
        if over and reach.kind != "ditch" and reach.name not in designed:
            storm = max(over, key=lambda each: each.years)
            yield (
                f"Can {reach.name} be larger? It is kept as it was given, and "
                f"{storm.overtopping_cfs:,.1f} cfs overflow it in the {storm.years}-year storm. "
                "Take it out of [[reach]] to have its size chosen."
            )
