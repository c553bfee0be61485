"""The layers that every web map shares."""

from collections.abc import Callable, Sequence
from functools import partial

import shapely

from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.render import relief
from siteanalysis.render.leaflet import LeafletMap
from siteanalysis.render.palette import AERIAL_CREDIT, AERIAL_TILES, AERIAL_TOP_ZOOM, BLUE, INK, SKY
from siteanalysis.render.wording import DEPRESSIONS, ENDINGS
from siteanalysis.schema.layers import Drains
from siteanalysis.schema.measurements import Depression, Downstream
from siteanalysis.schema.scene import Frame

MOST_DEPRESSIONS = 100
_MOST_BYTES = 2_900_000


def small_enough(draw: Callable[[LeafletMap, relief.Canvas], str], dem: Grid, frame: Frame) -> str:
    """Return a page, drawn more coarsely if that is what it takes to keep it under 3 MB."""
    finest_ft = max(dem.values.shape) * dem.cell_ft / 4000
    for coarseness, pixels in ((1, 1200), (5, 1000), (25, 700), (100, 500)):
        page = draw(
            LeafletMap(frame, dem.origin, coarseness * finest_ft),
            relief.canvas_for(dem, frame, pixels),
        )
        if len(page.encode()) <= _MOST_BYTES:
            break
    return page


def within(shapes: Sequence[Geometry | None], view: Geometry) -> Geometry:
    """Return the parts of shapes that are in view."""
    return shapely.GeometryCollection([shape & view for shape in shapes if shape is not None])


def offer_aerial_photo(web_map: LeafletMap) -> None:
    """Offer an aerial photo, which is fetched only if the reader asks for it."""
    photo = web_map.row(
        "USGS aerial photo (online)", shown=False, fillColor="#6B7F5E", fillOpacity=1, weight=0
    )
    web_map.tiles(photo, AERIAL_TILES, AERIAL_CREDIT, AERIAL_TOP_ZOOM)


def draw_relief(web_map: LeafletMap, dem: Grid, canvas: relief.Canvas, *, aerial: bool) -> None:
    """Draw the hillshade and contours."""
    shade = web_map.row("Hillshade", fillColor="#BDBDB8", fillOpacity=1, weight=0)
    web_map.image(shade, partial(relief.hillshade, dem, canvas), canvas)
    if aerial:
        offer_aerial_photo(web_map)
    draw_contours(web_map, dem)


def draw_contours(
    web_map: LeafletMap, dem: Grid, most: int = relief.MOST_CONTOURS, *, tips: bool = True
) -> None:
    """Draw contours, at no more than the `most` heights. One with a tip takes any click on it."""
    interval_ft, lines = relief.contours(dem, most=most)
    contours = web_map.row(f"Contours, {interval_ft} ft", color="#7A6A55", weight=0.7, opacity=0.55)
    for height_ft, line in lines.items():
        weight = 0.7 if height_ft % (5 * interval_ft) else 1.3
        web_map.shape(contours, line, f"{height_ft:,} ft" if tips else None, weight=weight)


def draw_drains(
    web_map: LeafletMap,
    drains: Drains,
    depressions: list[Depression],
    downstream: list[Downstream],
    view: Geometry,
) -> None:
    """Draw the depressions, the pipes known and likely, and the way downstream."""
    route = web_map.row("Way downstream", color=BLUE, weight=3, dashArray="1 7")
    for way in downstream:
        web_map.shape(route, way.geometry, f"{way.geometry.length:,.0f} ft to {ENDINGS[way.ends]}")
    ponded = web_map.row("Depression", color=BLUE, weight=1, fillColor=SKY, fillOpacity=0.55)
    pipes = web_map.row(
        "Culvert or storm sewer", color=INK, weight=4, lineCap="butt", dashArray="7 3"
    )
    web_map.shape(pipes, within([line.geometry for line in drains.culverts + drains.sewers], view))
    likely = web_map.row("Likely missing culvert", marker="culvert")
    for depression in depressions[:MOST_DEPRESSIONS]:
        size = f"{depression.depth_ft:.1f} ft deep, {depression.area_sqft:,.0f} sq ft"
        web_map.shape(ponded, depression.outline, f"{DEPRESSIONS[depression.kind]}: {size}")
        if depression.crossing:
            web_map.label(likely, depression.crossing.centroid, "culvert", "")
        if depression.kind == "closed":
            web_map.label(ponded, depression.lowest, "soil", "closed")


def draw_outlets(web_map: LeafletMap, points: dict[str, Geometry]) -> None:
    """Mark each outlet with its number, or with its name if that is short."""
    row = web_map.row("Outlet", marker="outlet")
    for name, point in points.items():
        short = name.removeprefix("Outlet ")
        web_map.label(row, point, *(("outlet", short) if len(short) < 3 else ("outlet dot", "")))
