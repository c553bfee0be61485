"""Features into clean polygons and centerlines."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

import shapely

from siteanalysis.core.geometry import lineal, multiline, nearly_closes, parts, polygonal, strip
from siteanalysis.core.grid import Box, Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.files.text import as_number
from siteanalysis.io.spatial.centerlines import centerlines
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.drawings import drawn_areas, true_width_ft
from siteanalysis.io.spatial.labels import names_for, note_names
from siteanalysis.io.spatial.vectors import Feature, VectorFile
from siteanalysis.schema.layers import Line, Named
from siteanalysis.schema.study import LineLayer, TrenchLayer

# A ring that is thinner than this is the edge of a drive, not a loop of one.
_WIDEST_STRIP_FT = 20
_FEET = re.compile(r"(?i)(?<=\d)\s*(ft\.?|feet|')$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
ShapeKind = Literal["any", "area", "line"]
LABEL_FIELDS = ("name", "outlet", "outletname", "label", "id", "description")
WIDTH_FIELDS = ("width_ft", "top_width_ft", "width_feet", "width")
NAME_FIELDS = (
    *("name", "gnis_name", "official_name", "official_n", "stream_name", "stream"),
    *("river_sys_name", "row_name", "waterbody_name"),
)


def polygon_of(file: VectorFile, feature: Feature, *, quiet: bool = False) -> Geometry:
    """Return a feature as a valid area. A closed line is an outline."""
    if feature.geometry.geom_type == "Polygon" and feature.geometry.is_valid:
        return feature.geometry
    if parts(feature.geometry, 0) and shapely.get_dimensions(feature.geometry) == 0:
        raise file.fault(feature, f"is a point, but {file.role} needs areas. Draw its outline.")
    areas = parts(feature.geometry, 2)
    for line in parts(shapely.line_merge(lineal(feature.geometry)), 1):
        gap_ft = math.dist(line.coords[0], line.coords[-1])
        if gap_ft > 0.01 or len(line.coords) < 4:
            raise file.fault(
                feature,
                f"is an open line, with its ends {gap_ft:,.1f} ft apart, but {file.role} needs "
                "areas. Close the outline.",
            )
        areas.append(shapely.Polygon(line.coords))
    if feature.geometry.is_valid and all(area.is_valid for area in areas):
        return shapely.union_all(areas)
    # One method keeps both halves of a bow tie and the other keeps what a ring laps twice.
    mended = [
        polygonal(shapely.make_valid(area, method=method))
        for area in areas
        for method in ("linework", "structure")
    ]
    whole = shapely.union_all(mended)
    if not quiet:
        file.log.warn(
            "shape_repaired",
            f"{file.path.name}: {file.label(feature)} crosses or overlaps itself. It was "
            f"repaired, keeping all {whole.area:,.0f} sq ft that it encloses.",
        )
    return whole


def without_pins(file: VectorFile, features: list[Feature]) -> list[Feature]:
    """Leave out the points among lines or areas. They mark a place or carry a label."""
    others = [feature for feature in features if shapely.get_dimensions(feature.geometry) > 0]
    if not others or len(others) == len(features):
        return features
    if not file.is_drawing:
        file.log.assume(
            "points_as_labels",
            f"{file.path.name}: {len(features) - len(others):,} point(s) among the shapes of "
            f"{file.role} were taken as labels, and left out.",
        )
    return others


def areas_of(
    file: VectorFile,
    frame: CoordinateSystem,
    columns: Sequence[str | None] = (),
    box: Box | None = None,
) -> list[Feature]:
    """Return a layer's features as valid areas."""
    if file.is_drawing:
        return drawn_areas(file, frame)
    features = without_pins(file, file.features(frame, columns, box=box))
    return [replace(feature, geometry=polygon_of(file, feature)) for feature in features]


def read_area(file: VectorFile, frame: CoordinateSystem, box: Box | None = None) -> Geometry:
    """Return the ground that a layer covers, with overlaps counted once."""
    return polygonal(shapely.union_all([area.geometry for area in areas_of(file, frame, (), box)]))


def read_footprint(file: VectorFile, layer: LineLayer, frame: CoordinateSystem) -> Geometry:
    """Return the ground that a layer of areas, and of lines with a width, covers."""
    return polygonal(shapely.union_all(footprint_areas(file, layer, frame)))


def footprint_areas(file: VectorFile, layer: LineLayer, frame: CoordinateSystem) -> list[Geometry]:
    """Return each area of a footprint."""
    width = file.field(layer.width_field, WIDTH_FIELDS)
    features = (
        drawn_areas(file, frame, width_ft=layer.width_ft)
        if file.is_drawing
        else without_pins(file, file.features(frame, [width]))
    )
    return [
        a for feature in features for a in footprint_shapes(file, feature, width, layer.width_ft)
    ]


def footprint_shapes(
    file: VectorFile, feature: Feature, width_column: str | None, usual_ft: float | None
) -> list[Geometry]:
    """Return the ground under an area, or under a line with a width."""
    shape = feature.geometry
    width_ft = shapely.get_dimensions(shape) == 1 and (
        _feet(file, feature, width_column) or usual_ft
    )
    if not width_ft:
        return [polygon_of(file, feature)]
    if nearly_closes(shape):
        return [strip(shape, width_ft), polygon_of(file, feature)]
    return [strip(shape, width_ft)]


def read_lines(file: VectorFile, frame: CoordinateSystem) -> list[Line]:
    """Return a layer's centerlines, and refuse anything else."""
    lines, others = read_lines_and_rest(file, frame)
    for feature in others:
        raise file.fault(
            feature,
            f"is a {feature.geometry.geom_type}, but {file.role} needs lines. Draw the centerline.",
        )
    joined = shapely.line_merge(multiline(line.geometry for line in lines))
    for ring in (ring for ring in parts(joined, 1) if ring.is_closed and len(ring.coords) > 3):
        if 2 * shapely.Polygon(ring.coords).area / ring.length < _WIDEST_STRIP_FT < ring.length / 8:
            raise InputError(
                f"{file.path}: it has a thin closed outline, {ring.length:,.0f} ft around, but "
                f"{file.role} needs centerlines. Draw one line down its middle."
            )
    return lines


def read_streams(file: VectorFile, frame: CoordinateSystem) -> tuple[list[Line], Geometry]:
    """Return a layer's centerlines, and the water that it maps by its banks, which has some too."""
    lines, others = read_lines_and_rest(file, frame)
    waters = [polygon_of(file, feature) for feature in others]
    if others:
        file.log.assume(
            "areas_as_centerlines",
            f"The areas in {file.path.name} were taken along their centerlines.",
        )
        ends = shapely.union_all([line.geometry.boundary for line in lines])
        for feature, water in zip(others, waters, strict=True):
            lines += centerlines(water, feature.number, ends)
    return lines, polygonal(shapely.union_all(waters))


def read_lines_and_rest(
    file: VectorFile, frame: CoordinateSystem
) -> tuple[list[Line], list[Feature]]:
    """Return a layer's centerlines, and its features that are not lines."""
    layer = file.layer
    sized = layer if isinstance(layer, LineLayer) else None
    width = file.field(sized.width_field, WIDTH_FIELDS) if sized else None
    depth = file.field(None, ("depth_ft", "depth")) if isinstance(layer, TrenchLayer) else None
    lines, others = [], []
    for feature in without_pins(file, file.features(frame, [width, depth])):
        if file.is_drawing and feature.geometry.geom_type == "Point":
            continue
        if shapely.get_dimensions(feature.geometry) != 1:
            others.append(feature)
            continue
        width_ft = _feet(file, feature, width) or getattr(layer, "width_ft", None)
        if file.is_drawing and (drawn_ft := true_width_ft(file, feature)):
            width_ft = max(drawn_ft, width_ft or 0)
        depth_ft = _feet(file, feature, depth) or getattr(layer, "depth_ft", None)
        lines += [
            Line(line, width_ft, depth_ft, feature.number)
            for line in parts(feature.geometry, 1)
            if line.length > 0
        ]
    return lines, others


def read_named(file: VectorFile, frame: CoordinateSystem, kind: ShapeKind) -> list[Named]:
    """Return a layer's shapes with the names that its columns give them."""
    column = file.field(None, LABEL_FIELDS)
    named = []
    for feature in _named_features(file, frame, column, kind):
        shape = feature.geometry
        if kind == "area" or shapely.get_dimensions(shape) == 2:
            shape = polygon_of(file, feature)
        elif len(pieces := parts(shape, 0) + parts(shapely.line_merge(shape), 1)) == 1:
            shape = pieces[0]
        if (kind == "line" and shape.geom_type != "LineString") or shape.geom_type == "MultiPoint":
            wanted = "one unbroken line" if kind == "line" else "one point"
            raise file.fault(feature, f"is a {shape.geom_type}, but {file.role} needs {wanted}.")
        named.append(Named(feature.values[column], shape, f"{file.path}: {file.label(feature)}"))
    return named


def _named_features(
    file: VectorFile, frame: CoordinateSystem, column: str | None, kind: ShapeKind
) -> list[Feature]:
    if kind == "area":
        return areas_of(file, frame, [column])
    features = file.features(frame, [column])
    if kind == "any":
        return features
    if not (file.is_drawing and features):
        return without_pins(file, features)
    # A path may be drawn as many lines and arcs.
    joined = shapely.line_merge(multiline(feature.geometry for feature in features))
    return [replace(features[0], geometry=line) for line in parts(joined, 1)]


def read_outlets(
    file: VectorFile, frame: CoordinateSystem, known: Collection[str] = ()
) -> list[Named]:
    """Return outlets, each with a name of its own. `known` are names that the site file uses."""
    drawn = read_named(file, frame, "any")
    if file.is_drawing:
        drawn = _labeled_outlets(file, frame, drawn, known)
    outlets: dict[str, Named] = {}
    for number, outlet in enumerate(drawn, 1):
        name = outlet.name or f"Outlet {number}"
        if name.casefold() in outlets:
            file.log.warn(
                "outlet_renamed",
                f"{outlet.source} repeats the name '{name}', so is '{name} ({number})'.",
            )
            name = f"{name} ({number})"
        outlets[name.casefold()] = replace(outlet, name=name)
    return list(outlets.values())


def _labeled_outlets(
    file: VectorFile, frame: CoordinateSystem, outlets: list[Named], known: Collection[str]
) -> list[Named]:
    names = names_for(file, frame, [outlet.geometry for outlet in outlets], known)
    # A site file that calls an outlet by its number goes on doing so.
    by_number = {name.casefold() for name in known} - {name.casefold() for name in names}
    names = ["" if f"outlet {n}" in by_number else name for n, name in enumerate(names, 1)]
    note_names(file, names)
    return [replace(outlet, name=name) for outlet, name in zip(outlets, names, strict=True)]


def _feet(file: VectorFile, feature: Feature, column: str | None) -> float | None:
    text = feature.values[column]
    digits = _FEET.sub("", text) or "0"
    # 1,200 is a little over one foot in Europe, and nearly a quarter of a mile here.
    value = None if _THOUSANDS.fullmatch(digits) else as_number(digits.removeprefix("+"))
    if value is None or value >= 5280:
        raise file.fault(
            feature, f"has {column} '{text}'. Give a plain number of feet, such as 12.5."
        )
    return value or None
