"""A site's shapes as named layers, for the GeoPackage and the DXF alike."""

from collections import defaultdict
from dataclasses import replace

import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.render import palette
from siteanalysis.render.exports import works_layers
from siteanalysis.render.exports.export import Export, Rows, area_rows, fill, line, line_rows
from siteanalysis.render.geopackage import geopackage, table_of
from siteanalysis.render.paper.plan_set.base_map import BaseMap, Contours
from siteanalysis.render.paper.structure_words import barrel_words
from siteanalysis.render.qgis_styles import Style
from siteanalysis.render.subcatchments import ShownArea, run_on_areas, site_areas
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import Condition
from siteanalysis.schema.structures import Reach

_CONDITIONS: dict[Condition, tuple[str, str]] = {
    "pre": ("existing", "EXST"),
    "post": ("proposed", "PROP"),
}
# How each layer is drawn on the sheets.
_SYMBOLS = {
    "soils": ("Soil boundary",),
    "floodplain": ("Floodplain",),
    "wetlands": ("Wetland",),
    "woodland": ("Woodland",),
    "steep_slopes": ("Steep slope",),
    "run_on": ("Off-site run-on",),
    "contours": ("Existing contour", "Contour"),
    "proposed_contours": ("Proposed contour", "Faint contour"),
    "channels": ("Channel found in the DEM",),
    "streams": ("Mapped stream", "Cold water"),
    "disturbance": ("Limits of disturbance",),
    "ponds": ("Pond", "Buried storage"),
    "site": ("Site boundary", "The site"),
    "reaches": ("Culvert or storm sewer", "Ditch"),
    "existing_drainage_areas": ("Existing divide",),
    "existing_tc_paths": ("Existing Tc path",),
    "proposed_drainage_areas": ("Drainage divide",),
    "proposed_tc_paths": ("Tc path",),
}


def _subcatchments(areas: list[ShownArea], acres_column: str) -> Rows:
    return [
        (
            polygonal(area.geometry),
            {
                "name": area.name,
                acres_column: round(area.acres, 6),
                "area_sqft": round(area.acres * SQFT_PER_ACRE),
                "cn": area.cn,
                "tc_min": area.tc_min,
                "to": area.destination,
            },
        )
        for area in areas
    ]


def _contours(lines: Contours) -> Rows:
    return [(part, {"height_ft": ft}) for ft, whole in lines.items() for part in parts(whole, 1)]


def _reach_figures(package: Package, reach: Reach) -> dict[str, object]:
    upper_ft, lower_ft = package.inverts_ft(reach) or (None, None)
    size = "" if reach.kind == "ditch" else barrel_words(reach)
    return {"kind": reach.kind, "size": size, "invert_ft": upper_ft, "outlet_invert_ft": lower_ft}


def site_layers(base: BaseMap) -> list[Export]:
    """Return the layers that have something on them, from the bottom up."""
    package = base.package
    scene, result, around = package.scene, package.result, package.scene.around
    view = shapely.box(*scene.dem.bounds)
    soils: Rows = [
        (
            polygonal(unit.geometry),
            {
                "name": unit.symbol or unit.key,
                "group": unit.group,
                "k": unit.k,
                "bedrock_ft": unit.bedrock_ft,
                "water_table_ft": unit.water_table_ft,
            },
        )
        for unit in scene.soils
    ]
    layers = [
        Export(
            "soils",
            "V-SOIL",
            fill("#888888", 0.35, column="group", colors=palette.SOIL_COLORS),
            soils,
        ),
        Export(
            "floodplain",
            "V-FLOD",
            fill(palette.SKY, 0.2),
            area_rows(around.floodplain and around.floodplain & view),
        ),
        Export(
            "wetlands",
            "V-WETL",
            fill(palette.GREEN, 0.25),
            area_rows(around.wetlands and around.wetlands & view),
        ),
        Export("woodland", "V-WOOD", fill("#5E8F6A", 0.2), area_rows(package.woodland)),
        Export("steep_slopes", "V-SLOP-STEP", fill(palette.ORANGE, 0.5), area_rows(package.steep)),
        Export(
            "run_on",
            "C-DRAN-RUNON",
            fill(palette.INDIGO, 0.1),
            _subcatchments(run_on_areas(scene.drainage, result.runoff, "post"), "offsite_acres"),
        ),
        Export(
            "contours",
            "V-TOPO",
            line("#7A6A55", 0.15, "height_ft"),
            _contours(base.existing),
        ),
        Export(
            "proposed_contours",
            "C-TOPO",
            line(palette.INK, 0.3, "height_ft"),
            _contours(base.proposed),
        ),
        Export(
            "channels",
            "V-CHAN",
            line(palette.BLUE, 0.3),
            line_rows([c.geometry for c in scene.channels], view),
        ),
        Export(
            "streams",
            "V-STRM",
            line(palette.NAVY, 0.7),
            line_rows([s.geometry for s in [*(around.streams or []), *around.cold_streams]], view),
        ),
        *works_layers.surroundings(base, view),
        Export("impervious", "C-IMPV", fill("#333333", 0.6), area_rows(scene.impervious)),
        Export(
            "disturbance",
            "C-LIMT",
            fill(palette.VERMILION, 0.1, width_mm=0.6),
            area_rows(scene.disturbed),
        ),
        Export(
            "ponds",
            "C-POND",
            fill(palette.BLUE, 0.4, label="name"),
            [(shape, {"name": name}) for name, shape in package.ponds.items()],
        ),
        Export("site", "V-PROP", fill(palette.INK, 0, width_mm=0.8), area_rows(scene.site)),
    ]
    reaches: Rows = [
        (each.geometry, {"name": each.name} | _reach_figures(package, each.node))
        for each in scene.drainage.structures
        if isinstance(each.node, Reach)
    ]
    layers.append(Export("reaches", "C-STRM", line(palette.INK, 0.8, "name"), reaches))
    for condition, (word, code) in _CONDITIONS.items():
        shown = site_areas(scene.drainage, result.runoff, condition)
        outlets = {each.name: each.routed[0].outlet for each in shown if each.routed}
        run_on_acres: dict[str, float] = defaultdict(float)
        for piece in scene.drainage.run_on:
            run_on_acres[str(piece.outlet_before) if condition == "pre" else piece.joins] += (
                piece.sqft / SQFT_PER_ACRE
            )
        areas: Rows = [
            (shape, row | {"offsite_acres": round(run_on_acres[row["name"]], 4)})
            for shape, row in _subcatchments(shown, "onsite_acres")
        ]
        paths: Rows = [
            (
                reach.geometry,
                {
                    "name": area.name,
                    "outlet": outlets.get(area.name, area.to),
                    "kind": reach.kind,
                    "length_ft": round(reach.geometry.length, 1),
                    "slope_pct": round(100 * reach.slope, 2),
                },
            )
            for area in shown
            for reach in area.paths
        ]
        layers += [
            Export(
                f"{word}_drainage_areas",
                f"C-DRAN-{code}",
                fill(palette.INDIGO, 0, width_mm=0.6, label="name"),
                areas,
            ),
            Export(f"{word}_tc_paths", f"C-DRAN-{code}-TC", line(palette.PURPLE, 0.5), paths),
        ]
    points: Rows = [(each.point, {"name": each.name}) for each in scene.drainage.outlets]
    layers.append(
        Export(
            "outlets",
            "C-DRAN-OTLT",
            Style("Default", "marker", palette.INDIGO, label="name"),
            points,
        )
    )
    layers = [replace(each, symbols=each.symbols or _SYMBOLS.get(each.name, ())) for each in layers]
    return [layer for layer in (*layers, *works_layers.works(base)) if layer.rows]


def site_geopackage(package: Package, layers: list[Export]) -> bytes:
    """Return site.gpkg, in the frame that was measured in."""
    tables = {layer.name: table_of(layer.rows) for layer in layers}
    return geopackage(tables, package.crs, {layer.name: [layer.style] for layer in layers})
