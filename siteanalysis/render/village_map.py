"""The Village's map: four themes, a search box, and a card for each parcel."""

import json
from functools import partial
from typing import Any

import shapely
from rasterio import features

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.render import cold_water_key as key
from siteanalysis.render import map_layers, palette, relief, wording
from siteanalysis.render.leaflet import AreaLabel, LeafletMap, Row
from siteanalysis.render.templates import TEMPLATES
from siteanalysis.render.village_parcels import parcel_data, way_data
from siteanalysis.schema.layers import SoilUnit
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import VillageResult

MOST_OUTLINED = 15_000
_MOST_BYTES = 9_500_000
_POINT_BYTES = 60
_PIXELS, _REGION_PIXELS = 1600, 1000
_MOST_KEYED = 6
_TINT_OPACITY = 0.36
_THEMES = {"cold": "Cold water", "parcels": "By parcel", "steep": "Steep slopes", "soils": "Soils"}


def village_map_html(result: VillageResult, scene: VillageScene) -> str:
    """Return the fullest page that stays under 10 MB.

    Outlines are made coarser, then the ways go, and then each parcel is a point with a short card.
    """
    ways, count = way_data(scene), len(result.parcels)
    tries: list[tuple[float | None, dict[str, Any] | None]] = []
    if count <= MOST_OUTLINED:
        tries += [(0.5, ways), (5.0, ways), (5.0, None)]
    if _POINT_BYTES * count + len(json.dumps(ways, separators=(",", ":"))) <= _MOST_BYTES:
        tries.append((None, ways))
    for tolerance_ft, own_ways in tries:
        page = _page(result, scene, tolerance_ft, own_ways)
        if len(page.encode()) <= _MOST_BYTES:
            return page
    return _page(result, scene, None, None)


def _page(
    result: VillageResult,
    scene: VillageScene,
    tolerance_ft: float | None,
    ways: dict[str, Any] | None,
) -> str:
    heights, outlined = scene.heights, tolerance_ft is not None
    web_map = LeafletMap(scene.frame, heights.origin, heights.cell_ft / 2)
    _draw_pictures(web_map, result, scene)
    tints = key.watershed_tints(scene.watersheds)
    _draw_ground(web_map, result, scene, tints)
    map_layers.draw_contours(web_map, heights, most=key.MOST_CONTOURS, tips=False)
    if outlined:
        answers = web_map.row("Parcel drains to cold water", themes=["parcels"])
        answers.is_empty = False
        for answer, words in key.ANSWERS.items():
            style = {"fillColor": palette.COLD_COLORS[answer], "fillOpacity": 0.6, "weight": 1}
            answers.keys.append((style | {"color": "#444444"}, words))
    _draw_lines(web_map, scene)
    work = web_map.row(
        "Proposal", color=palette.VERMILION, weight=2.5, fillColor="url(#hatch)", fillOpacity=1
    )
    for shape, proposal in zip(scene.proposals, result.proposals, strict=True):
        permits = [f"{wording.PERMIT_NAMES[p]}: {s.replace('_', ' ')}" for p, s in proposal.permits]
        web_map.shape(work, shape, ". ".join([proposal.name, *permits]))
    web_map.switch("Show", _THEMES, "cold")
    panel = TEMPLATES.get_template("village_panel.html").render(
        result=result,
        wording=wording,
        receiver=Receiver,
        tints=tints,
        on_a_divide=key.ON_A_DIVIDE,
        outlined=outlined,
        lacks_ways=ways is None and any(scene.cold_water.way_ends),
    )
    data = parcel_data(result, scene, tolerance_ft) | {"ways": ways}
    web_map.run(["ways.js", "village.js"], "startVillage", data)
    return web_map.html(result.name, panel, heights.bounds)


def _draw_pictures(web_map: LeafletMap, result: VillageResult, scene: VillageScene) -> None:
    heights, units = scene.heights, scene.around.soils or []
    canvas = relief.canvas_for(heights, scene.frame, min(_PIXELS, 2 * max(heights.values.shape)))
    groups = sorted({unit.group for unit in units})
    shaded = [(heights, canvas)]
    if wide := key.wider_relief(scene):
        shaded.insert(0, (wide, relief.canvas_for(wide, scene.frame, _REGION_PIXELS)))
    shade = web_map.row("Hillshade", fillColor="#BDBDB8", fillOpacity=1, weight=0)
    for grid, own in shaded:
        web_map.image(shade, partial(relief.hillshade, grid, own, gain=palette.RELIEF_GAIN), own)
    if not result.invented_data:
        map_layers.offer_aerial_photo(web_map)
    label = f"Slope over {result.thresholds.steep_pct:g}%"
    steep = web_map.row(
        label, themes=["steep"], fillColor=palette.ORANGE, fillOpacity=0.7, weight=0
    )
    web_map.image(steep, partial(relief.marked, scene.steep, canvas, palette.ORANGE), canvas, 0.7)
    if groups:
        soils = web_map.row("Soil group", themes=["soils"])
        for group in groups:
            style = {"fillColor": palette.SOIL_COLORS[group], "fillOpacity": 0.65, "weight": 0}
            soils.keys.append((style, group))
        web_map.image(soils, partial(_soils_picture, units, groups, heights, canvas), canvas, 0.65)


def _soils_picture(
    soils: list[SoilUnit], groups: list[str], sheet: Grid, canvas: relief.Canvas
) -> bytes:
    # The first polygon has the ground, so it is burnt last.
    shapes = shapely.transform([unit.geometry for unit in soils[::-1]], sheet.to_cells)
    numbered = [
        (shape, groups.index(unit.group) + 1)
        for shape, unit in zip(shapely.simplify(shapes, 0.3), soils[::-1], strict=True)
        if shape.area
    ]
    burnt = features.rasterize(numbered, sheet.values.shape, dtype="uint8")
    shades = [palette.SOIL_COLORS[group] for group in groups]
    return relief.classed(sheet.holding(burnt), canvas, shades)


def _draw_ground(
    web_map: LeafletMap, result: VillageResult, scene: VillageScene, tints: list[str]
) -> None:
    """Tint each watershed, and give the ground that is in none a pattern of its own."""
    view, cold = shapely.box(*scene.heights.bounds), scene.cold_water
    spared = key.lines_to_spare(scene)

    def name(row: Row, area: Geometry | None, kind: AreaLabel, *lines: str) -> None:
        for piece in key.labeled_pieces(area):
            web_map.name_area(row, key.label_spots(piece, view, spared), kind, *lines)

    for label, area, pattern, words in (
        (key.UNDETERMINED, cold.undetermined, "stripes", "Undetermined"),
        (key.NOT_COLD, cold.not_cold, "dots", "Not cold water"),
    ):
        row = web_map.row(
            label, themes=["cold"], fillColor=f"url(#{pattern})", fillOpacity=1, weight=0
        )
        web_map.shape(row, area)
        name(row, area, "ground", words)
    style: dict[str, Any] = {
        "fillColor": palette.WATERSHED_TINTS[0],
        "fillOpacity": _TINT_OPACITY,
        "weight": 0,
    }
    row = web_map.row("Drains to cold water", themes=["cold"], **style)
    watersheds = zip(scene.watersheds, result.watersheds, tints, strict=True)
    for shape, watershed, tint in sorted(watersheds, key=lambda each: -each[0].area):
        web_map.shape(row, shape, fillColor=tint)
        name(row, shape, "area", *key.watershed_label(watershed))
        if len(tints) <= _MOST_KEYED:
            label = Receiver(watershed.name, watershed.water_class).label
            row.keys.append((style | {"fillColor": tint}, label[:60]))


def _draw_lines(web_map: LeafletMap, scene: VillageScene) -> None:
    around, cold = scene.around, scene.cold_water
    reach = shapely.GeometryCollection([shapely.box(*scene.heights.bounds), *scene.watersheds])
    view = reach.envelope.buffer(1000)
    if cold.roads:
        streets = web_map.row("Streets", color="#9A9A9A", weight=3)
    else:
        streets = web_map.row("Street names, from addresses")
    web_map.shape(streets, cold.roads, color="#6E6E6E", weight=4.5, opacity=0.8, lineCap="butt")
    web_map.shape(streets, cold.roads, color="#FFFFFF", lineCap="butt")
    for line in key.street_labels(scene):
        web_map.name_line(streets, line.geometry, "street", line.name)
    divides = web_map.row("Divide", themes=["cold", "parcels"], color=palette.INDIGO, weight=2)
    web_map.shape(divides, cold.divides, color="#FFFFFF", weight=4.5, opacity=0.8)
    web_map.shape(divides, cold.divides)
    streams = web_map.row("Other mapped stream", color=palette.BLUE, weight=1.6)
    web_map.shape(
        streams, map_layers.within([line.geometry for line in around.streams or []], view)
    )
    trout = web_map.row("Cold water", color=palette.NAVY, weight=4.5)
    web_map.shape(trout, map_layers.within(list(around.cold_water.geoms), view))
    names = web_map.row("Stream names")
    for line in key.stream_labels(scene):
        web_map.name_line(names, line.geometry & view, "stream", line.name)
    edge = web_map.row("Study boundary", color=palette.INK, weight=1.8, dashArray="12 5 2 5")
    web_map.shape(edge, around.boundary)
