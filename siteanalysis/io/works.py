"""Reading what the sheets show and no check needs: kinds of paving, and a design's fittings."""

import re
from collections import defaultdict
from contextlib import suppress

import shapely

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.formats.dxf_document import drawing
from siteanalysis.io.formats.dxf_entities import ModelSpace
from siteanalysis.io.site import SiteReader
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.package import BUILDING, DRIVE, UNSORTED
from siteanalysis.schema.plan import SHAPES_FILE, Feature
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.soil_loss import practice_role
from siteanalysis.schema.study import Layer

# The first that matches a layer's name says what is on it.
_KINDS = {
    BUILDING: r"bldg|building|roof|house|garage",
    "Walk": r"walk|swlk|patio",
    "Parking": r"parking|prkg",
    DRIVE: r"driv|road|street",
    "Pavement": r"pvmt|pavement|asphalt|concrete|gravel",
}
_FITTINGS = (
    *("aprons", "stone_cribs", "spillways", "forebays", "inlets", "trench_drains", "walls"),
    *("pads", "ramps", "tracking_pad", "mat"),
)
_LOT_LAYER = re.compile(r"([CV]-)?(PROP-)?LOTS?([-_ ]?LINES?)?", re.I)
_FLOOR = re.compile(
    r"\b(?:F\.?F\.?E?|fin(?:ished)?\.? floor)\.?(?: el(?:ev)?\.?)?[\s=:]*"
    r"((?:\d,)?\d{2,4}(?:\.\d+)?)(?![.,]?\d|\s*(?:sf|sq))",
    re.I,
)
_LEAST_SQFT, _SNAP_FT = 1.0, 0.01


def read_surfaces(
    file: SiteFile, reader: SiteReader, impervious: Geometry, drives: Geometry
) -> dict[str, Geometry]:
    """Share out the proposed impervious area, by the names of its layers."""
    drawn, paved = defaultdict(list, {DRIVE: [drives]}), file.proposal.impervious
    if file.design.buildings:
        drawn[BUILDING].append(reader.area(file.design.buildings, "design.buildings"))
    for name in (paved.layer or [paved.path.stem]) if paved else []:
        kind = next((kind for kind, words in _KINDS.items() if re.search(words, name, re.I)), "")
        if paved and kind and paved.layer[1:]:
            one = paved.model_copy(update={"layer": [name]})
            # A layer with no closed shape of its own leaves its share unsorted.
            with suppress(InputError):
                drawn[kind].append(reader.area(one, "proposal.impervious"))
        elif kind:
            drawn[kind].append(impervious - drives)
    surfaces, rest = dict[str, Geometry](), impervious
    for kind in _KINDS:
        own = shapely.union_all(drawn[kind])
        surfaces[kind], rest = polygonal(rest & own), polygonal(rest - own)
    if drawn[BUILDING]:
        surfaces["Pavement"] |= rest
    else:
        surfaces[UNSORTED] = rest
    return {kind: area for kind, area in surfaces.items() if area.area >= _LEAST_SQFT}


def read_fittings(file: SiteFile, reader: SiteReader) -> dict[str, list[Feature]]:
    """Return the other layers of a design that the site uses, and the user's own pad and mat."""
    named = [file.proposal.disturbance, *(practice.where for practice in file.soil_loss.practice)]
    named += [pond.outline for pond in file.pond] + [reach.line for reach in file.reach]
    design = next((each for each in named if each and each.path.name == SHAPES_FILE.name), None)
    fittings = {}
    if design:
        for name in _FITTINGS:
            # A design has only the layers that it needs.
            with suppress(InputError):
                rows = reader.described(Layer(path=design.path, layer=[name]), f"design.{name}")
                fittings[name] = [Feature(name, own, shape, words) for shape, own, words in rows]
    for name, key in (("tracking_pad", "tracking_pad"), ("mat", "erosion_mat")):
        if layer := getattr(file.proposal, key):
            areas = parts(reader.area(layer, f"proposal.{key}"), 2)
            fittings[name] = [Feature(name, "", area) for area in areas]
    return {name: features for name, features in fittings.items() if features}


def read_floors(file: SiteFile, reader: SiteReader) -> list[tuple[shapely.Point, str]]:
    """Return the finished-floor heights in the buildings' drawing, as in "FFE = 851.5"."""
    role = "design.buildings" if file.design.buildings else "proposal.impervious"
    layer = file.design.buildings or file.proposal.impervious
    notes = reader.notes_in(layer, role) if layer else []
    return [(at, found[1]) for at, words in notes if (found := _FLOOR.search(words))]


def read_lots(file: SiteFile, reader: SiteReader, site: Geometry) -> list[Geometry]:
    """Return the new lots: those stated, or else those on a lot layer of the boundary's drawing."""
    layer, boundary = file.proposal.lot_lines, file.site.boundary
    if layer is None and boundary and boundary.path.suffix.lower() == ".dxf":
        with drawing(boundary.path) as document:
            names = ModelSpace(boundary.path, document).drawn_layers
        if own := [name for name in names if _LOT_LAYER.fullmatch(name)]:
            layer = boundary.model_copy(update={"layer": own})
    if layer is None:
        return []
    lines = reader.practice(layer, "proposal.lot_lines", InputLog(), is_line=True)
    edges = shapely.union_all([site.boundary, *lines], grid_size=_SNAP_FT)
    faces = parts(shapely.polygonize(parts(edges, 1)), 2)
    return [f for f in faces if f.buffer(-1) and site.contains(f.point_on_surface())]


def read_controls(file: SiteFile, reader: SiteReader) -> dict[str, list[Geometry]]:
    """Return the sediment practices that are drawn, by kind."""
    controls: dict[str, list[Geometry]] = defaultdict(list)
    for number, practice in enumerate(file.soil_loss.practice, 1):
        if practice.where:
            role, is_line = practice_role(number), practice.is_line
            shapes = reader.practice(practice.where, role, InputLog(), is_line=is_line)
            controls[practice.kind] += shapely.get_parts(shapes).tolist()
    return {kind: shapes for kind, shapes in controls.items() if shapes}
