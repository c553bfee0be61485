"""A site's map: what is drawn, in which colours, and the findings beside it."""

import shapely

from siteanalysis.model.geometry import parts
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import UNKNOWN
from siteanalysis.model.result import SiteResult
from siteanalysis.model.scene import Scene
from siteanalysis.render import relief, wording
from siteanalysis.render.leaflet import TEMPLATES, LeafletMap

MOST_BYTES = 2_900_000
# From Okabe and Ito's and Paul Tol's colour-blind-safe sets. A line style or a letter repeats
# what each colour says.
_ORANGE, _VERMILION, _BLUE, _SKY = "#E69F00", "#D55E00", "#0072B2", "#56B4E9"
_PURPLE, _GREEN, _INDIGO, _INK = "#AA3377", "#009E73", "#332288", "#1B1B1B"
# ColorBrewer's YlGn, which darkens as the soil sheds more water.
_SOIL_COLOURS = {"A": "#FFFFB2", "B": "#ADDD8E", "C": "#41AB5D", "D": "#005A32", UNKNOWN: "#888888"}
_AERIAL = "https://basemap.nationalmap.gov/arcgis/rest/services/USGSImageryOnly/MapServer/tile"


def site_map_html(result: SiteResult, scene: Scene) -> str:
    """Return the page, drawn more coarsely if that is what it takes to keep it small."""
    panel = TEMPLATES.get_template("panel.html").render(result=result, wording=wording)
    for tolerance_ft, pixels in ((0.3, 1300), (3.0, 1000), (15.0, 700), (60.0, 500)):
        web_map = LeafletMap(scene, tolerance_ft)
        view = shapely.box(*scene.dem.bounds)
        _draw_terrain(web_map, scene, pixels, aerial=not result.invented_data)
        _draw_context(web_map, scene, view)
        _draw_soils(web_map, scene)
        _draw_water(web_map, scene, view)
        _draw_work(web_map, scene)
        _draw_drainage(web_map, scene, result, view)
        page = web_map.html(result.name, panel, (scene.site | scene.disturbed).bounds)
        if len(page.encode()) <= MOST_BYTES:
            break
    return page


def _within(shapes: list[Geometry | None], view: Geometry) -> Geometry:
    clipped = shapely.intersection([s for s in shapes if s is not None] or [view.centroid], view)
    return shapely.GeometryCollection(list(clipped))


def _middle(area: Geometry) -> Geometry:
    largest = max(parts(area, 2), key=lambda part: part.area)
    return shapely.get_point(shapely.maximum_inscribed_circle(largest), 0)


def _draw_terrain(web_map: LeafletMap, scene: Scene, pixels: int, *, aerial: bool) -> None:
    canvas = relief.canvas_for(scene, pixels)
    shade = web_map.row("Hillshade", fillColor="#BDBDB8", fillOpacity=1, weight=0)
    web_map.image(shade, relief.hillshade_url(scene.dem, canvas), canvas)
    if aerial:
        photo = web_map.row(
            "USGS aerial photo (online)", shown=False, fillColor="#6B7F5E", fillOpacity=1, weight=0
        )
        web_map.tiles(photo, _AERIAL + "/{z}/{y}/{x}", "USGS The National Map", 16)
    interval_ft, lines = relief.contours(scene.dem)
    contours = web_map.row(f"Contours, {interval_ft} ft", color="#7A6A55", weight=0.7, opacity=0.55)
    for height_ft, line in lines.items():
        weight = 0.7 if height_ft % (5 * interval_ft) else 1.3
        web_map.shape(contours, line, f"{height_ft:,} ft", weight=weight)
    steep = web_map.row(
        f"Slope over {scene.steep_pct:g}%", fillColor=_ORANGE, fillOpacity=0.55, weight=0
    )
    web_map.image(steep, relief.mask_url(scene.steep, canvas, _ORANGE), canvas, 0.55)


def _draw_context(web_map: LeafletMap, scene: Scene, view: Geometry) -> None:
    around = scene.around
    for label, area, colour in (
        ("Floodplain", around.floodplain, _SKY),
        ("Wetland", around.wetlands, _GREEN),
    ):
        row = web_map.row(label, color=colour, weight=1, fillColor=colour, fillOpacity=0.16)
        web_map.shape(row, _within([area], view))
    roads = web_map.row("Road", color="#8A8A8A", weight=5, opacity=0.55)
    web_map.shape(roads, _within([around.roads], view))
    lots = web_map.row("Other parcels", color="#555555", weight=0.8, opacity=0.7)
    outlines = [area.boundary for p in around.parcels for area in parts(p.geometry, 2)]
    web_map.shape(lots, _within(outlines, view))
    paved = web_map.row("Existing impervious", fillColor="#8C8C8C", fillOpacity=0.6, weight=0)
    web_map.shape(paved, _within([scene.existing_impervious], view))


def _draw_soils(web_map: LeafletMap, scene: Scene) -> None:
    row = web_map.row("Soil group", color="#FFFFFF", weight=0, fillOpacity=0.8)
    # A band inside each unit's edge, since a fill would hide the steep slopes under it.
    band_ft = scene.site.envelope.length / 230
    for group in sorted({unit.group for unit in scene.soils}):
        colour = _SOIL_COLOURS[group if group == UNKNOWN else group[-1]]
        name = "none" if group == UNKNOWN else group
        row.keys.append(({"fillColor": colour, "fillOpacity": 0.8, "weight": 0}, name))
        for unit in (unit for unit in scene.soils if unit.group == group):
            area, tip = unit.geometry, f"Soil {unit.symbol or unit.key} {unit.name}: group {name}"
            web_map.shape(row, area - area.buffer(-band_ft), fillColor=colour)
            web_map.shape(row, area, tip, fillColor=colour, fillOpacity=0.12, weight=1)
            free = area - scene.disturbed
            place = _middle(free if free.area > area.area / 4 else area)
            web_map.label(row, place, "soil", "No group" if name == "none" else f"Soil {name}")


def _draw_water(web_map: LeafletMap, scene: Scene, view: Geometry) -> None:
    around = scene.around
    derived = web_map.row("Channel found in the DEM", color=_BLUE, weight=1.6, opacity=0.85)
    web_map.shape(derived, _within([channel.geometry for channel in scene.channels], view))
    mapped = web_map.row("Mapped stream or ditch", color=_BLUE, weight=3.5)
    web_map.shape(mapped, _within([stream.geometry for stream in around.streams or []], view))
    cold = web_map.row("Cold water", color="#003A66", weight=6)
    # Far enough out to show where the way downstream ends.
    reach = shapely.GeometryCollection([view, *scene.route_downstream]).envelope.buffer(500)
    web_map.shape(cold, _within(list(getattr(around.cold_water, "geoms", [])), reach))
    route = web_map.row("Way downstream", color=_BLUE, weight=3, dashArray="1 7")
    web_map.shape(route, shapely.GeometryCollection(scene.route_downstream))


def _draw_work(web_map: LeafletMap, scene: Scene) -> None:
    site = web_map.row("Site", color=_INK, weight=3)
    web_map.shape(site, scene.site)
    paving = web_map.row("Proposed impervious", fillColor="#333333", fillOpacity=0.6, weight=0)
    web_map.shape(paving, scene.impervious)
    footprint = web_map.row(
        "Disturbed area", color=_VERMILION, weight=3, fillColor="url(#hatch)", fillOpacity=1
    )
    web_map.shape(footprint, scene.disturbed)
    reach = web_map.row("Disturbed channel", color=_PURPLE, weight=7, lineCap="butt")
    joined = shapely.line_merge(shapely.set_precision(scene.disturbed_channel, 0.01))
    web_map.shape(reach, joined, color="#FFFFFF", weight=11)
    web_map.shape(reach, joined, "Disturbed channel")


def _draw_drainage(web_map: LeafletMap, scene: Scene, result: SiteResult, view: Geometry) -> None:
    drainage = scene.drainage
    run_on = web_map.row("Off-site run-on", fillColor=_INDIGO, fillOpacity=0.11, weight=0)
    web_map.shape(run_on, _within([drainage.run_on], view))
    versions = [("pre", drainage.pre, "Drainage area", True)]
    if drainage.post is not drainage.pre:
        versions = [
            ("pre", drainage.pre, "Drainage area, before", False),
            ("post", drainage.post, "Drainage area, after", True),
        ]
    acres: dict[tuple[str, str], float] = {
        (area.name, area.condition): area.onsite_acres for area in result.drainage_areas
    }
    paths = web_map.row("Longest flow path", color=_INDIGO, weight=2.5, dashArray="1 6")
    for condition, catchments, label, shown in versions:
        row = web_map.row(label, shown=shown, color=_INDIGO, weight=2.5, dashArray="10 7")
        edges = shapely.union_all([catchment.geometry.boundary for catchment in catchments])
        divides = shapely.line_merge(edges - scene.site.boundary.buffer(0.1))
        web_map.shape(row, divides, color="#FFFFFF", weight=5, opacity=0.7, dashArray=None)
        web_map.shape(row, divides)
        # Just outside the site's own line, so that both show.
        web_map.shape(row, scene.site.buffer(scene.site.envelope.length / 400).boundary)
        for catchment in catchments:
            size = f"{acres.get((catchment.outlet, condition), 0):,.2f} ac"
            name = catchment.outlet.replace("Outlet", "Area")
            web_map.label(row, _middle(catchment.geometry), "area", f"{name}: {size}")
            if shown:
                web_map.shape(
                    paths, catchment.sheet_flow.geometry | catchment.shallow_flow.geometry
                )
    outlets = web_map.row("Outlet", marker=True)
    for name, point in {c.outlet: c.point for c in drainage.pre + drainage.post}.items():
        web_map.label(outlets, point, "outlet", name.removeprefix("Outlet "))
