"""The layers of what is built, and of what stands around it."""

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render import palette
from siteanalysis.render.exports.export import Export, Rows, area_rows, fill, line, line_rows
from siteanalysis.render.paper.papers.construction import CONTROL_NAMES
from siteanalysis.render.paper.plan_set.base_map import FITTING_STYLES, BaseMap
from siteanalysis.render.qgis_styles import Style
from siteanalysis.schema.package import BUILDING, DRIVE, UNSORTED

_CAD_NAMES = {
    BUILDING: "C-BLDG",
    DRIVE: "C-ROAD",
    UNSORTED: "C-IMPV-OTHR",
    "Walk": "C-SWLK",
    "Parking": "C-PRKG",
    "Pavement": "C-PVMT",
    "mat": "C-EROS-MATT",
    "vegetative_buffer": "C-EROS-BUFR",
    "diversion": "C-EROS-DVSN",
    "sediment_basin": "C-EROS-BASN",
    "sediment_trap": "C-EROS-TRAP",
    "tracking_pad": "C-EROS-CNTE",
    "silt_fence": "C-EROS-SILT",
    "straw_bales": "C-EROS-BALE",
    "ditch_check": "C-EROS-CHCK",
    "inlet_protection": "C-EROS-INPR",
    "pads": "C-GRAD-PADS",
    "ramps": "C-GRAD-RAMP",
    "stone_cribs": "C-STRM-CRIB",
    "forebays": "C-POND-FBAY",
    "spillways": "C-POND-SWAY",
    "aprons": "C-RRAP",
    "trench_drains": "C-STRM-TRCH",
    "walls": "C-WALL",
    "inlets": "C-STRM-STRC",
}


def _layer(name: str, cad_name: str, color: str, rows: Rows, *symbols: str) -> Export:
    """Return a layer in the plain style of its first shape."""
    first = rows[0][0] if rows else None
    style = Style("Default", "marker", color)
    if first and first.length:
        style = fill(color, 0.3) if first.area else line(color, 0.4)
    return Export(name, cad_name, style, rows, symbols)


def surroundings(base: BaseMap, view: Geometry) -> list[Export]:
    """Return the lots, roads, paving and pipes that are there now."""
    package, around = base.package, base.package.scene.around
    drains = [each.geometry for each in around.drains.culverts + around.drains.sewers]
    lots = [row for lot in package.lots for row in area_rows(lot)] if package.lots[1:] else []

    def areas(shape: Geometry | None) -> Rows:
        return area_rows(shape and shape & view)

    def edges(shape: Geometry | None) -> Rows:
        return line_rows([shape and shape.boundary], view)

    paved, protected = package.scene.existing_impervious, package.scene.protective_area
    layers = [
        ("other_lots", "V-PROP-ADJN", "Other lot line", line_rows([base.other_lots], view)),
        ("roads", "V-ROAD-CNTR", "Road centerline", line_rows([around.roads], view)),
        ("municipal_limits", "V-BNDY", "Municipal limits", edges(around.boundary)),
        ("protective_area", "V-WETL-BUFR", "Protective area", edges(protected)),
        ("existing_impervious", "V-IMPV", "Existing impervious", areas(paved)),
        ("existing_buildings", "V-BLDG", "Existing building", areas(around.buildings)),
        ("existing_pipes", "V-STRM-PIPE", "Existing culvert or sewer", line_rows(drains, view)),
        ("removed_paving", "C-DEMO", "Paving to be removed", areas(package.works.removed)),
        ("lots", "V-PROP-LOTS", "Lot line", lots),
    ]
    return [_layer(name, cad, "#888888", rows, symbol) for name, cad, symbol, rows in layers]


def works(base: BaseMap) -> list[Export]:
    """Return the paving by kind, the fittings, the erosion controls and the sections' lines."""
    built, layers = base.package.works, []
    for kind, area in built.surfaces.items():
        name = f"proposed_{kind.lower().replace(' ', '_')}"
        layers.append(
            _layer(name, _CAD_NAMES[kind], palette.INK, area_rows(area), kind, "Pavement")
        )
    for name, features in built.fittings.items():
        rows: Rows = [(each.geometry, {"description": each.description}) for each in features]
        symbol = FITTING_STYLES.get(name, "Storm inlet")
        layers.append(_layer(name, _CAD_NAMES[name], palette.NAVY, rows, symbol))
    for kind, shapes in built.controls.items():
        rows = [(shape, {"suggested": kind in built.suggested}) for shape in shapes]
        layers.append(_layer(kind, _CAD_NAMES[kind], palette.ORANGE, rows, CONTROL_NAMES[kind]))
    rows = [(part, {"name": cut.letters}) for cut in base.cuts for part in parts(cut.line, 1)]
    return [*layers, _layer("sections", "C-ANNO-SECT", palette.INK, rows)]
