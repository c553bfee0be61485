"""A pond's section with its storm levels, its outlet structure, and its spillway."""

import math

import numpy as np
import shapely

from siteanalysis.core.grid import FloatArray
from siteanalysis.render.paper.chart import Span
from siteanalysis.render.paper.papers.project_data import sentence
from siteanalysis.render.paper.plan_set.cuts import Cut
from siteanalysis.render.paper.plan_set.details.card import (
    FINISHED,
    SOLID,
    STONE,
    WATER,
    Card,
    Ground,
    span_of,
    stretches,
)
from siteanalysis.render.paper.plan_set.panels import Panel
from siteanalysis.render.paper.structure_words import POND_KINDS, storage_words
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import PondRunoff
from siteanalysis.schema.structures import Pond

# The drawn ground stands for the model if its floor is this near the model's.
_SAME_FLOOR_FT = 1.0


def water_levels(routed: PondRunoff) -> dict[str, float]:
    """Return each storm's peak stage, and the permanent pool's level."""
    levels = {f"{storm.years}-year": storm.peak_stage_ft for storm in routed.storms}
    return levels | ({"Pool": routed.start_ft} if routed.pool_sqft else {})


def _modeled_shape(pond: Pond) -> tuple[FloatArray, FloatArray]:
    """Return the stations and heights of a square pond with the model's area at each stage."""
    stages_ft, sqft = np.transpose(pond.stage_area)
    half_ft = np.sqrt(sqft) / 2
    stations_ft = np.concatenate([-half_ft[::-1], half_ft]) + half_ft.max() * 1.1
    return stations_ft, np.concatenate([stages_ft[::-1], stages_ft])


def section(
    package: Package, pond: Pond, routed: PondRunoff, cut: Cut | None, size: float
) -> Panel:
    """Return the pond as it is graded or, if it is not, as it is modeled."""
    outline, ground = package.place_of(pond.name), cut and Ground(package, cut.line)
    inside: Span | None = None
    if cut and outline and ground:
        inside = span_of(stretches(cut.line, outline))
        is_in = (ground.stations_ft >= inside[0]) & (ground.stations_ft <= inside[1])
        floor_ft = span_of(ground.finished_ft[is_in])[0]
        if pond.stage_area and not abs(floor_ft - pond.stage_area[0][0]) < _SAME_FLOOR_FT:
            ground = None
    caption = [
        f"{POND_KINDS[routed.kind].capitalize()}.",
        *(sentence(storage_words(s)) for s in pond.storage),
    ]
    if pond.stage_area:
        caption.append(f"{pond.stage_area[-1][1]:,.0f} sq ft at the top.")
    if routed.pool_sqft:
        caption.append(f"A pool of {routed.pool_sqft:,.0f} sq ft.")
    if pond.infiltration_in_per_h:
        caption.append(f"It soaks in {pond.infiltration_in_per_h:g} in an hour.")
    if ground and inside:
        stations_ft, heights_ft = ground.stations_ft, ground.finished_ft
    else:
        caption.append("No grading shows it, so its shape is a diagram of the model's areas.")
        stations_ft, heights_ft = np.array([0.0, 100.0]), np.full(2, np.nan)
        if pond.stage_area:
            stations_ft, heights_ft = _modeled_shape(pond)
        inside = span_of(stations_ft)
    letters = f" {cut.letters}" if cut and ground else ""
    card = Card(f"Pond section{letters}: {pond.name}", " ".join(caption), size, 2)
    levels = water_levels(routed)
    marks = {"Top": routed.top_ft, "Floor": pond.floor_ft} | levels
    marks |= {} if routed.spillway_ft is None else {"Spillway": routed.spillway_ft}
    heights = span_of(heights_ft, [*marks.values()], ground.span if ground else [])
    chart = card.chart((0, stations_ft[-1]), heights, 1.15)
    most_sqft = max((each.area_sqft or 0 for each in pond.storage), default=0)
    for each in pond.storage:
        # A manhole on a bed is only as wide as its share of the area makes it.
        share = math.sqrt(each.area_sqft / most_sqft) if each.area_sqft else 1
        right_ft = inside[0] + share * (inside[1] - inside[0])
        bed = shapely.box(inside[0], each.invert_ft, right_ft, each.invert_ft + each.height_ft)
        chart.draw(
            bed, **(STONE | {"hatch": "o", "edgecolor": "0.5"} if each.kind == "stone" else SOLID)
        )
    if ground:
        ground.draw(chart)
    else:
        chart.plot(stations_ft, heights_ft, **FINISHED)
    across_ft = np.linspace(*inside, 300)
    bottom_ft = np.interp(across_ft, stations_ft, heights_ft)
    for level_ft in levels.values():
        is_wet = (bottom_ft <= level_ft) | any(
            level_ft <= s.invert_ft + s.height_ft for s in pond.storage
        )
        chart.plot(across_ft, np.where(is_wet, level_ft, np.nan), **WATER)
    notes = [(chart.at((chart.x_span[1], ft)), f"{name} {ft:.2f}") for name, ft in marks.items()]
    card.call_out(chart.box[2] + 0.2 * size, notes)
    return card.panel


def spillways(pond: Pond, routed: PondRunoff, size: float) -> list[Panel]:
    """Return each spillway, as it is seen from the pond."""
    panels, storm = [], routed.storms[-1]
    for device in (device for device in pond.outlet if device.kind == "spillway"):
        over_ft, length_ft = storm.peak_stage_ft - device.invert_ft, device.length_ft or 0
        flow = f"runs {over_ft:.2f} ft deep over it" if over_ft > 0 else "stays below it"
        caption = (
            f"The crest is level, {length_ft:g} ft long and {device.breadth_ft:g} ft broad. The "
            f"{storm.years}-year storm {flow}. Sides at 3:1 are typical, and are given no flow."
        )
        card = Card(f"Spillway: {pond.name}", caption, size)
        side_ft = 3 * (routed.top_ft - device.invert_ft)
        stations_ft = np.cumsum([0, 3, side_ft, length_ft, side_ft, 3])
        heights_ft = np.where([1, 1, 0, 0, 1, 1], routed.top_ft, device.invert_ft)
        marks = {"Top": routed.top_ft, "Crest": device.invert_ft}
        marks[f"{storm.years}-year"] = storm.peak_stage_ft
        chart = card.chart((0, stations_ft[-1]), span_of([*marks.values()]), 1.02)
        chart.plot(stations_ft, heights_ft, **FINISHED)
        chart.plot(stations_ft[[0, -1]], storm.peak_stage_ft, **WATER)
        notes = [
            (chart.at((chart.x_span[1], ft)), f"{name} {ft:.2f}") for name, ft in marks.items()
        ]
        card.call_out(chart.box[2] + 0.17 * size, notes)
        panels.append(card.panel)
    return panels
