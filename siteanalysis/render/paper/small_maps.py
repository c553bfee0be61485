"""The maps that sit among words: in a memo, or in a notebook."""

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.render import relief
from siteanalysis.render.paper.canvas import Paper
from siteanalysis.render.paper.plan import Plan
from siteanalysis.render.paper.symbols import Key, draw_context
from siteanalysis.schema.scene import Scene, VillageScene, WatershedScene

_MAP_IN, _LEGEND_ROW_IN = 3.2, 0.16
_LEGEND_ROWS = 6


def _key(focus: Geometry, map_in: float = _MAP_IN) -> Key:
    legend_in = _LEGEND_ROWS * _LEGEND_ROW_IN
    paper = Paper(map_in + 0.04, map_in + legend_in)
    box = (0.02, legend_in + 0.6, map_in + 0.02, map_in + legend_in - 0.02)
    return Key(Plan(paper, box, focus, 0.78))


def _finished(key: Key) -> Paper:
    top = _LEGEND_ROWS * _LEGEND_ROW_IN
    key.plan.frame()
    key.plan.compass(0.1, top + 0.3, 2)
    for row, words in enumerate([*key.shown][::-1][: 2 * _LEGEND_ROWS]):
        key.swatch(words, 0.03 + row % 2 * _MAP_IN / 2.1, top - (row // 2 + 0.5) * _LEGEND_ROW_IN)
    return key.plan.paper


def site_map(scene: Scene, steep: Geometry) -> Paper:
    """Return a proposal on its site."""
    key = _key(scene.site | scene.disturbed)
    key.draw("Wetland", scene.around.wetlands)
    key.draw("Floodplain", scene.around.floodplain)
    draw_context(key, scene, proposed=True)
    key.draw("Steep slope", steep, f"Slope over {scene.steep_pct:g}%")
    key.draw("Limits of disturbance", scene.disturbed)
    key.draw("Site boundary", scene.site.boundary)
    return _finished(key)


def parcel_map(scene: VillageScene, steep: Geometry, steep_pct: float) -> Paper:
    """Return the first of a scene's parcels, among the others."""
    (own, *others), around = filter(None, scene.parcels), scene.around
    key = _key(own)
    key.draw("Slope not shown", key.plan.view - shapely.box(*scene.steep.bounds))
    key.draw("Wetland", around.wetlands)
    key.draw("Floodplain", around.floodplain)
    key.draw("Steep slope", steep, f"Slope over {steep_pct:g}%")
    key.draw("Other lot line", [lot.boundary for lot in others])
    key.draw("Mapped stream", [line.geometry for line in around.streams or []])
    key.draw("Cold water", around.cold_water)
    key.draw("Site boundary", own.boundary, "The parcel")
    return _finished(key)


def watershed_map(scene: WatershedScene) -> Paper:
    """Return some watersheds, with their longest flow paths."""
    watersheds = scene.watersheds
    key = _key(
        shapely.GeometryCollection([watershed.geometry for watershed in watersheds]),
        1.5 * _MAP_IN,
    )
    interval_ft, contours = relief.contours(scene.dem)
    key.draw("Contour", [*contours.values()], f"Contour, {interval_ft} ft")
    key.draw("Flow line", scene.flow_lines)
    key.draw("Lot line", [watershed.subarea.boundary for watershed in watersheds], "Watershed")
    paths = [reach.geometry for watershed in watersheds for reach in watershed.flow_path.reaches]
    key.draw("Tc path", paths, "Longest flow path")
    for watershed in watersheds:
        key.plan.callout(watershed.point, watershed.name[:28], 7, boxed=True)
    return _finished(key)
