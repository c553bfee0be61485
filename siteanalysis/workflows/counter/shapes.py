"""A draft's shapes: those that a layer gives, and those that are refused."""

import re

import shapely

from siteanalysis.core.geometry import parts, polygonal, strip
from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.formats.source import IN_DOUBT
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.shapes import areas_of, footprint_areas, read_lines
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.launching import command_line
from siteanalysis.measure.site.footprint import ground_of_lost_shapes
from siteanalysis.schema.draft import (
    LINE_KINDS,
    MOST_POINTS,
    MOST_SHAPES,
    Draft,
    DrawingError,
    Kind,
    Shape,
)
from siteanalysis.schema.layers import DRIVE_WIDTH_FT
from siteanalysis.schema.study import LineLayer
from siteanalysis.workflows.counter.study import OpenStudy

_SHAPE_WORDS = {"disturbance": "the disturbed ground", "impervious": "a roof or paving"}


def require_few_enough(shapes: list[Shape]) -> None:
    """Refuse a drawing that the browser could not keep."""
    if len(shapes) > MOST_SHAPES or sum(len(r) for s in shapes for r in s.rings) > MOST_POINTS:
        raise InputError(
            f"That is over {MOST_SHAPES:,} shapes or {MOST_POINTS:,} points, the most that can be "
            f"edited here. Simplify it, or name it in a site file for `{command_line('site')}`."
        )


def require_sound(draft: Draft, study: OpenStudy) -> None:
    """Refuse a shape that does not say plainly which ground it means."""
    require_few_enough(draft.shapes)
    for place, shape in enumerate(draft.shapes):
        drawn = shape.geometry
        if not study.screening.reader.dem.place.intersects(drawn.envelope):
            raise DrawingError("A shape is outside the study's area. Move or delete it.", place)
        feet = study.in_feet(drawn)
        if (feet.length if shape.kind in LINE_KINDS else feet.convex_hull.area) < 1:
            raise DrawingError("A shape has no size. Draw it again, or delete it.", place)
        if not drawn.is_valid:
            at = re.search(r"\[(\S+) (\S+)]", shapely.is_valid_reason(drawn))
            raise DrawingError(
                f"The outline of {_SHAPE_WORDS[shape.kind]} crosses itself, at the red ring. "
                "Drag a corner to untangle it, or undo.",
                place,
                at and tuple(map(float, at.groups())),
            )


def as_shapes(
    kind: Kind,
    feet: Geometry,
    frame: CoordinateSystem,
    width_ft: float | None = None,
    depth_ft: float | None = None,
) -> list[Shape]:
    """Return the parts of a geometry as a draft holds them."""
    degrees = shapely.transform(feet, frame.to_lonlat)
    if kind in LINE_KINDS:
        return [
            Shape(kind=kind, rings=[[*line.coords]], width_ft=width_ft, depth_ft=depth_ft)
            for line in parts(degrees, 1)
        ]
    return [
        Shape(kind=kind, rings=[ring.coords[:-1] for ring in shapely.get_rings(polygon)])
        for polygon in parts(shapely.make_valid(degrees), 2)
    ]


def shapes_in(file: VectorFile, kind: Kind, frame: CoordinateSystem) -> list[Shape]:
    """Read a layer as `site` would, but keep its shapes apart."""
    shapes = _sure_shapes(file, kind, frame)
    return shapes + shapes_in_doubt(file, kind, frame, shapes)


def shapes_in_doubt(
    file: VectorFile, kind: Kind, frame: CoordinateSystem, read: list[Shape]
) -> list[Shape]:
    """Return what a layer may also hold, so that the doubt outlives the file.

    Shapes that were lost are stood for by a box around those that were `read`.
    """
    shapes = []
    for doubt in file.doubts:
        ground = doubt.shapes
        if ground is None:
            degrees = shapely.GeometryCollection([shape.geometry for shape in read])
            ground = ground_of_lost_shapes(shapely.transform(degrees, frame.from_lonlat))
        lines = shapely.MultiLineString(parts(ground, 1))
        if kind in LINE_KINDS:
            area_kind: Kind = "impervious" if kind == "drives" else "disturbance"
            doubtful = as_shapes(kind, lines, frame) + as_shapes(
                area_kind, polygonal(ground), frame
            )
        else:
            doubtful = as_shapes(kind, polygonal(ground) | strip(lines, DRIVE_WIDTH_FT), frame)
        shapes += [shape.model_copy(update={IN_DOUBT: doubt.reason[:1000]}) for shape in doubtful]
    return shapes


def _sure_shapes(file: VectorFile, kind: Kind, frame: CoordinateSystem) -> list[Shape]:
    if kind in LINE_KINDS:
        return [
            shape
            for line in read_lines(file, frame)
            for shape in as_shapes(kind, line.geometry, frame, line.width_ft, line.depth_ft)
        ]
    if kind == "disturbance" and isinstance(file.layer, LineLayer):
        areas = footprint_areas(file, file.layer, frame)
    else:
        areas = [feature.geometry for feature in areas_of(file, frame)]
    return [shape for area in areas for shape in as_shapes(kind, area, frame)]
