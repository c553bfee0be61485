"""A site's map: what is drawn, in which colors, and the findings beside it."""

from functools import partial
from typing import Any

import shapely

from siteanalysis.core.geometry import middle, parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render import relief, wording
from siteanalysis.render.leaflet import LeafletMap
from siteanalysis.render.map_layers import (
    draw_drains,
    draw_outlets,
    draw_relief,
    small_enough,
    within,
)
from siteanalysis.render.palette import (
    BLUE,
    BROWN,
    GREEN,
    INDIGO,
    INK,
    NAVY,
    ORANGE,
    PURPLE,
    SKY,
    SOIL_COLORS,
    VERMILION,
)
from siteanalysis.render.runoff_tables import ALARM, runoff_tables
from siteanalysis.render.subcatchments import run_on_areas, site_areas
from siteanalysis.render.templates import TEMPLATES
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.runoff_result import Condition, Runoff
from siteanalysis.schema.scene import Scene
from siteanalysis.schema.structures import Pond

_WHEN: dict[Condition, str] = {"pre": "existing", "post": "developed"}
_LOOKS: dict[Condition, dict[str, Any]] = {
    "pre": {"color": BROWN, "weight": 3, "dashArray": "9 7", "lineCap": "butt"},
    "post": {"color": INDIGO, "weight": 3},
}


def site_map_html(result: SiteResult, scene: Scene) -> str:
    """Return the page."""
    view = shapely.box(*scene.dem.bounds)

    def draw(web_map: LeafletMap, canvas: relief.Canvas) -> str:
        draw_relief(web_map, scene.dem, canvas, aerial=not result.invented_data)
        steep = web_map.row(
            f"Slope over {scene.steep_pct:g}%", fillColor=ORANGE, fillOpacity=0.55, weight=0
        )
        web_map.image(steep, partial(relief.marked, scene.steep, canvas, ORANGE), canvas, 0.55)
        _draw_context(web_map, scene, view)
        _draw_soils(web_map, scene)
        _draw_water(web_map, scene, view)
        draw_drains(web_map, scene.around.drains, scene.depressions, scene.downstream, view)
        _draw_work(web_map, scene)
        _draw_drainage(web_map, scene, result, view)
        panel = TEMPLATES.get_template("site_panel.html").render(
            result=result, wording=wording, tables=runoff_tables(result.runoff), alarm=ALARM
        )
        return web_map.html(result.name, panel, (scene.site | scene.disturbed).bounds)

    return small_enough(draw, scene.dem, scene.frame)


def _draw_context(web_map: LeafletMap, scene: Scene, view: Geometry) -> None:
    around = scene.around
    for label, area, color in (
        ("Floodplain", around.floodplain, SKY),
        ("Wetland", around.wetlands, GREEN),
    ):
        row = web_map.row(label, color=color, weight=1, fillColor=color, fillOpacity=0.16)
        web_map.shape(row, within([area], view))
    wider = web_map.row("May be protective area", color=GREEN, weight=1.5, dashArray="2 5")
    web_map.shape(wider, scene.possible_protective_area, "May be protective area. Ask the DNR")
    kept = web_map.row(
        "Protective area (NR 151.125)",
        color=GREEN,
        weight=2,
        dashArray="6 4",
        fillColor=GREEN,
        fillOpacity=0.1,
    )
    web_map.shape(kept, scene.protective_area, "Protective area: to be kept free of new paving")
    roads = web_map.row("Road", color="#8A8A8A", weight=5, opacity=0.55)
    web_map.shape(roads, within([around.roads], view))
    lots = web_map.row("Other parcels", color="#555555", weight=0.8, opacity=0.7)
    outlines = [area.boundary for p in around.parcels for area in parts(p.geometry, 2)]
    web_map.shape(lots, within(outlines, view))
    paved = web_map.row("Existing impervious", fillColor="#8C8C8C", fillOpacity=0.6, weight=0)
    web_map.shape(paved, within([scene.existing_impervious], view))


def _draw_soils(web_map: LeafletMap, scene: Scene) -> None:
    row = web_map.row("Soil group", color="#FFFFFF", weight=0, fillOpacity=0.8)
    # A band inside each unit's edge, since a fill would hide the steep slopes under it.
    band_ft = scene.site.envelope.length / 230
    for group in sorted({unit.group for unit in scene.soils}):
        color = SOIL_COLORS[group]
        name = "none" if group == UNKNOWN else group
        row.keys.append(({"fillColor": color, "fillOpacity": 0.8, "weight": 0}, name))
        for unit in (unit for unit in scene.soils if unit.group == group):
            area, tip = unit.geometry, f"Soil {unit.symbol or unit.key} {unit.name}: group {name}"
            web_map.shape(row, area - area.buffer(-band_ft), fillColor=color)
            web_map.shape(row, area, tip, fillColor=color, fillOpacity=0.12, weight=1)
            free = area - scene.disturbed
            place = middle(free if free.area > area.area / 4 else area)
            web_map.label(row, place, "soil", "No group" if name == "none" else f"Soil {name}")


def _draw_water(web_map: LeafletMap, scene: Scene, view: Geometry) -> None:
    around = scene.around
    derived = web_map.row("Channel found in the DEM", color=BLUE, weight=1.6, opacity=0.85)
    web_map.shape(derived, within([channel.geometry for channel in scene.channels], view))
    mapped = web_map.row("Mapped stream or ditch", color=BLUE, weight=3.5)
    web_map.shape(mapped, within([stream.geometry for stream in around.streams or []], view))
    cold = web_map.row("Cold water", color=NAVY, weight=6)
    # Far enough out to show where the way downstream ends.
    reach = shapely.GeometryCollection(
        [view, *(way.geometry for way in scene.downstream)]
    ).envelope.buffer(500)
    web_map.shape(cold, within(list(around.cold_water.geoms), reach))
    for each in (each for each in around.cold_reaches or [] if each.receiver.name):
        web_map.name_line(cold, each.geometry & reach, "stream", each.receiver.label[:60])


def _after(scene: Scene) -> list[str]:
    """Return the themes in which what the work builds is shown."""
    return [] if scene.drainage.is_unchanged else ["post", "both"]


def _draw_work(web_map: LeafletMap, scene: Scene) -> None:
    site = web_map.row("Site", color=INK, weight=3)
    web_map.shape(site, scene.site)
    paving = web_map.row(
        "Proposed impervious", themes=_after(scene), fillColor="#333333", fillOpacity=0.6, weight=0
    )
    web_map.shape(paving, scene.impervious)
    footprint = web_map.row(
        "Disturbed area", color=VERMILION, weight=3, fillColor="url(#hatch)", fillOpacity=1
    )
    web_map.shape(footprint, scene.disturbed)
    reach = web_map.row("Disturbed channel", color=PURPLE, weight=7, lineCap="butt")
    joined = shapely.line_merge(shapely.set_precision(scene.disturbed_channel, 0.01))
    web_map.shape(reach, joined, color="#FFFFFF", weight=11)
    web_map.shape(reach, joined, "Disturbed channel")


def _draw_subcatchments(
    web_map: LeafletMap, scene: Scene, runoff: Runoff, view: Geometry, condition: Condition
) -> None:
    """Draw one condition's areas, with a color, a line and labels that are its own."""
    drainage, look = scene.drainage, _LOOKS[condition]
    color, has_two = look["color"], not drainage.is_unchanged
    when = f", {_WHEN[condition]}" if has_two else ""
    themes = [condition, "both"] if has_two else []
    run_on = web_map.row(
        f"Off-site run-on{when}",
        themes=themes if condition == "post" else ["pre"],
        fillColor=color,
        fillOpacity=0.11,
        color=color,
        weight=0.6,
    )
    for area in run_on_areas(drainage, runoff, condition):
        web_map.shape(run_on, within([area.geometry], view), ". ".join(area.lines()))
    paths = web_map.row(f"Tc path{when}", themes=themes, color=color, weight=2.5, dashArray="1 6")
    row = web_map.row(f"Subcatchment{when}", themes=themes, **look)
    areas = site_areas(drainage, runoff, condition)
    edges = shapely.union_all([area.geometry.boundary for area in areas])
    divides = shapely.line_merge(edges - scene.site.boundary.buffer(0.1))
    web_map.shape(row, divides, color="#FFFFFF", weight=6, opacity=0.7, dashArray="none")
    web_map.shape(row, divides)
    # Just outside the site's own line and each other's, so that all show.
    margin_ft = scene.site.envelope.length / (200 if condition == "pre" else 400)
    web_map.shape(row, scene.site.buffer(margin_ft).boundary)
    for area in sorted(areas, key=lambda area: area.acres):
        first, size, *rest = area.lines()
        if has_two:
            first = f"{_WHEN[condition].capitalize()}: {first}"
        web_map.label_area(row, area.geometry, condition, size, first, size, *rest)
        for reach in area.paths:
            tip = f"{area.name}: {reach.geometry.length:,.0f} ft of {reach.kind} flow"
            web_map.shape(paths, reach.geometry, tip)


def _draw_drainage(web_map: LeafletMap, scene: Scene, result: SiteResult, view: Geometry) -> None:
    drainage, runoff, after = scene.drainage, result.runoff, _after(scene)
    _draw_subcatchments(web_map, scene, runoff, view, "post")
    if not drainage.is_unchanged:
        _draw_subcatchments(web_map, scene, runoff, view, "pre")
        choices = {"pre": "Existing", "post": "Developed", "both": "Both"}
        web_map.switch("Drainage areas", choices, "post")
    ponds = web_map.row("Pond", themes=after, color=NAVY, weight=2, fillColor=SKY, fillOpacity=0.5)
    ditches = web_map.row("Proposed ditch", themes=after, color=GREEN, weight=4)
    pipes = web_map.row("Proposed pipe", themes=after, color=INK, weight=5, lineCap="butt")
    ways = {pond.name: pond.to for pond in runoff.ponds} | {r.name: r.to for r in runoff.reaches}
    for each in drainage.structures:
        row = (
            ponds
            if isinstance(each.node, Pond)
            else ditches
            if each.node.kind == "ditch"
            else pipes
        )
        web_map.shape(row, each.geometry, f"{each.name}, to {ways.get(each.name, each.to)}")
    draw_outlets(web_map, {outlet.name: outlet.point for outlet in drainage.outlets})
