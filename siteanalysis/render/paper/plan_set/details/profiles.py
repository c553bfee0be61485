"""The site's section, and the profile of each pipe, ditch and disturbed channel."""

import numpy as np
import shapely

from siteanalysis.core.geometry import points_along
from siteanalysis.core.units import IN_PER_FT
from siteanalysis.render.paper.plan_set.cuts import ROADSIDE_FT, Cut
from siteanalysis.render.paper.plan_set.details.card import (
    FINISHED,
    SOLID,
    WATER,
    Card,
    Ground,
    span_of,
    stretches,
)
from siteanalysis.render.paper.plan_set.panels import Panel
from siteanalysis.render.paper.structure_words import reach_words
from siteanalysis.schema.package import BUILDING, Package
from siteanalysis.schema.runoff_result import ReachRunoff
from siteanalysis.schema.structures import Reach

# The room that a profile and a section leave for each other, on a card two columns wide.
_PROFILE_RIGHT_IN, _SECTION_LEFT_IN = 2.85, 3.65


def site_section(package: Package, cut: Cut, size: float) -> Panel:
    """Return the ground through the work, with what is built on it."""
    ground, caption = Ground(package, cut.line), "A heavy line is paving."
    card = Card(
        f"Site section {cut.letters}",
        f"{caption} A block is a building, of no set height.",
        size,
        2,
    )
    low_ft, high_ft = ground.span
    block_ft = max(high_ft - low_ft, 4) / 8
    chart = card.chart((0, ground.length_ft), (low_ft, high_ft + block_ft))
    for kind, area in package.works.surfaces.items():
        for start_ft, end_ft in stretches(cut.line, area):
            along_ft = np.linspace(start_ft, end_ft, 40)
            on_ft = np.interp(along_ft, ground.stations_ft, ground.finished_ft)
            if kind != BUILDING:
                chart.plot(along_ft, on_ft, edgecolor="0.55", linewidth=4)
            elif np.isfinite(on_ft).all():
                roof = [(ft, on_ft.max() + block_ft) for ft in (end_ft, start_ft)]
                chart.draw(shapely.Polygon([*zip(along_ft, on_ft, strict=True), *roof]), **SOLID)
    ground.draw(chart)
    return card.panel


def _flow_words(routed: ReachRunoff) -> str:
    storm = routed.storms[-1]
    words = f"{storm.years}-year: {storm.discharge_cfs:,.2f} cfs at {storm.velocity_fps:.2f} fps"
    spilled = f", of which {storm.overtopping_cfs:,.2f} overflows" if storm.overtopping_cfs else ""
    return f"{words}{spilled}. To {routed.to}."


def _levels(package: Package, reach: Reach) -> tuple[Ground | None, tuple[float, float] | None]:
    """Return the ground over a reach that is drawn, and its inverts if they are known."""
    line = package.place_of(reach.name)
    return Ground(package, line) if line and line.length else None, package.inverts_ft(reach)


def _cover_words(ground: Ground, upper_ft: float, lower_ft: float) -> str:
    """Point out a crown that is above the ground, away from the ends, where it has to come out."""
    crown_ft = np.interp(ground.stations_ft, (0, ground.length_ft), (upper_ft, lower_ft))
    is_above = ground.finished_ft < crown_ft
    buried = np.flatnonzero(~is_above)
    if buried.size and not is_above[buried[0] : buried[-1]].any():
        return ""
    return "Its crown is above the ground: check its cover. "


def pipe_profile(package: Package, reach: Reach, routed: ReachRunoff, size: float) -> Panel:
    """Return a pipe or a culvert under its ground, with the water at each end."""
    ground, inverts = _levels(package, reach)
    caption, storm = f"{reach_words(reach)} {_flow_words(routed)}", routed.storms[-1]
    if inverts is None:
        caption = f"No invert is given, so heights are above its lower end. {caption}"
        ground = None
    upper_ft, lower_ft = inverts or (reach.slope * reach.length_ft, 0)
    rise_ft = (reach.diameter_in or reach.rise_in or routed.needs_diameter_in or 0) / IN_PER_FT
    if ground:
        caption = _cover_words(ground, upper_ft + rise_ft, lower_ft + rise_ft) + caption
    card = Card(f"Profile of {reach.name}", caption, size)
    length_ft = ground.length_ft if ground else reach.length_ft
    marks = [(0, upper_ft, "Upper inv."), (length_ft, lower_ft, "Lower inv.")] if inverts else []
    water = [
        (0, storm.headwater_elev_ft, "Headwater"),
        (length_ft, storm.tailwater_elev_ft, "Tailwater"),
    ]
    # The check's water levels are on the datum only where it had the inverts too.
    wet = [(x, ft, name) for x, ft, name in water if ft is not None and reach.inverts_ft]
    marks += wet
    if reach.spill_ft is not None:
        marks.append((0, reach.spill_ft, "Overflow" if reach.road_elev_ft is None else "Road"))
    barrel = [
        (0, upper_ft),
        (length_ft, lower_ft),
        (length_ft, lower_ft + rise_ft),
        (0, upper_ft + rise_ft),
    ]
    heights = span_of(
        [ft for _, ft in barrel], [m[1] for m in marks], ground.span if ground else []
    )
    chart = card.chart((0, length_ft), heights, 0.78 if marks else 0.1)
    chart.draw(shapely.Polygon(barrel) if rise_ft else shapely.LineString(barrel[:2]), **SOLID)
    if ground:
        ground.draw(chart)
    for x, level_ft, _ in wet:
        chart.plot(
            (x, x + (-0.2 if x else 0.2) * length_ft), level_ft, **WATER | {"linewidth": 1.1}
        )
    notes = [(chart.at((chart.x_span[1], ft)), f"{name}\n{ft:.2f}") for _, ft, name in marks]
    card.call_out(chart.box[2] + 0.17 * size, notes)
    return card.panel


def ditch(package: Package, reach: Reach, routed: ReachRunoff, size: float) -> Panel:
    """Return a ditch's profile and its section, with the depth in each storm."""
    ground, inverts = _levels(package, reach)
    caption = f"{reach_words(reach)} {_flow_words(routed)}"
    if not (ground or inverts):
        caption += " It is not drawn, so heights are above its lower end."
    card = Card(f"Ditch: {reach.name}, profile and section", caption, size, 2)
    length_ft = ground.length_ft if ground else reach.length_ft
    bed_ft = inverts or (None if ground else (reach.slope * reach.length_ft, 0))
    heights = span_of(bed_ft or [], ground.span if ground else [])
    chart = card.chart((0, length_ft), heights, _PROFILE_RIGHT_IN)
    if ground:
        ground.draw(chart)
    if bed_ft:
        chart.plot((0, length_ft), bed_ft, **FINISHED)
    depth_ft, side = reach.depth_ft or 0, reach.side_slope or 0
    half_ft = reach.bottom_width_ft / 2 + side * np.array([depth_ft, 0])
    depths_ft = {f"{storm.years}-year": storm.depth_ft for storm in routed.storms}
    heights = span_of(0, depth_ft, half_ft[0] / 2, [*depths_ft.values()])
    chart = card.chart((-half_ft[0], half_ft[0]), heights, 0.9, _SECTION_LEFT_IN)
    chart.plot([*-half_ft, *half_ft[::-1]], [depth_ft, 0, 0, depth_ft], **FINISHED)
    for deep_ft in depths_ft.values():
        chart.plot(np.array([-1, 1]) * (half_ft[1] + side * deep_ft), deep_ft, **WATER)
    marks = depths_ft | {"Bank": depth_ft}
    notes = [(chart.at((chart.x_span[1], ft)), f"{name} {ft:.2f}") for name, ft in marks.items()]
    card.call_out(chart.box[2] + 0.17 * size, notes)
    return card.panel


def road(package: Package, cut: Cut, size: float) -> Panel:
    """Return a road's centerline and the lowest ground on each side, and its section."""
    line = cut.along or cut.line
    caption = (
        f"Beside the centerline is the lowest ground within {ROADSIDE_FT:g} ft, which is the bed "
        "of any ditch: dots on the left, and short dashes on the right."
    )
    card = Card(f"{cut.name}, profile and section {cut.letters}", caption, size, 2)
    along, across = Ground(package, line), Ground(package, cut.line)
    xy = points_along(line, line.length / 150)
    ahead = np.gradient(xy, axis=0)
    left = ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T).clip(1e-9)[:, None]
    surface, offsets_ft = package.graded or package.ground, np.arange(1, ROADSIDE_FT + 1)
    beds_ft = [
        np.fmin.reduce([surface.sample(xy + side * ft * left) for ft in offsets_ft])
        for side in (1, -1)
    ]
    chart = card.chart((0, line.length), span_of(along.span, *beds_ft), _PROFILE_RIGHT_IN)
    along.draw(chart)
    for bed_ft, dashes in zip(beds_ft, ((1, 2), (3.5, 1.2)), strict=True):
        stations_ft = np.linspace(0, line.length, len(xy))
        chart.plot(stations_ft, bed_ft, edgecolor="#1E5B2E", linewidth=0.9, linestyle=(0, dashes))
    across.draw(card.chart((0, across.length_ft), across.span, 0.1, _SECTION_LEFT_IN))
    return card.panel


def channel(package: Package, cut: Cut, size: float) -> Panel:
    """Return a ditch that is there now: along it, and across it at its cut."""
    caption = "From the ground data, which may not show a small ditch. Check it on the site."
    card = Card(f"{cut.name}, profile and section {cut.letters}", caption, size, 2)
    along, across = Ground(package, cut.along or cut.line), Ground(package, cut.line)
    along.draw(card.chart((0, along.length_ft), along.span, _PROFILE_RIGHT_IN))
    across.draw(card.chart((0, across.length_ft), across.span, 0.1, _SECTION_LEFT_IN))
    return card.panel
