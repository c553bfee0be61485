"""A checked site's map: its relief, and its shapes by the row of the legend that each is in."""

import base64
from collections.abc import Iterator
from typing import Any

import shapely

from siteanalysis.app.design.parts import nodes_of
from siteanalysis.app.layers import feet_per_degree, geojson
from siteanalysis.core.geometry import middle, multiline
from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.render import relief
from siteanalysis.render.subcatchments import run_on_areas, site_areas
from siteanalysis.schema.runoff_result import Condition
from siteanalysis.schema.scene import Frame
from siteanalysis.schema.structures import Pond
from siteanalysis.workflows.site import Analysis
from siteanalysis.workflows.workbench.marks import Marks

_Json = dict[str, Any]
# Its layer of the legend, its shape, its words, and the part that it stands for.
_Piece = tuple[str, Geometry | None, str, str | None]
_PIXELS = 1100
_MOST_CONTOURS = 40


def _picture(heights: Grid, frame: Frame, contrast: float) -> _Json:
    canvas = relief.canvas_for(heights, frame, _PIXELS)
    west, south, east, north = canvas.degrees
    data = base64.b64encode(relief.hillshade(heights, canvas, contrast)).decode()
    return {"url": f"data:image/webp;base64,{data}", "bounds": [(south, west), (north, east)]}


def _context(analysis: Analysis) -> Iterator[_Piece]:
    scene, around = analysis.scene, analysis.scene.around
    streams = multiline(line.geometry for line in (*(around.streams or []), *scene.channels))
    for layer, shape in (
        ("parcels", multiline(parcel.geometry.boundary for parcel in around.parcels)),
        ("roads", around.roads),
        ("wetlands", around.wetlands),
        ("floodplain", around.floodplain),
        ("protective", scene.protective_area),
        ("streams", streams),
        ("existing", scene.existing_impervious),
    ):
        yield layer, shape and shapely.clip_by_rect(shape, *scene.dem.bounds), "", None
    _, contours = relief.contours(analysis.drainage.after.surface, finest_ft=2, most=_MOST_CONTOURS)
    for height_ft, lines in contours.items():
        yield "contours", lines, f"{height_ft:,} ft", None
    yield "site", scene.site, "", None
    yield "limits", scene.disturbed, "", None
    yield "paving", scene.impervious, "", None


def _drainage(analysis: Analysis) -> Iterator[_Piece]:
    drainage, runoff = analysis.scene.drainage, analysis.result.runoff
    conditions: tuple[Condition, ...] = ("pre", "post")
    shown = [(each, each, site_areas(drainage, runoff, each)) for each in conditions]
    for layer, condition, areas in [
        *shown,
        ("run_on", "post", run_on_areas(drainage, runoff, "post")),
    ]:
        for area in areas:
            part = f"{condition}:{area.routed[0].name}" if area.routed else None
            yield layer, area.geometry, "\n".join(area.lines()), part
    routed = {node.name for node in nodes_of(runoff)}
    for each in drainage.structures:
        layer = "ditches" if each.node.kind == "ditch" else "pipes"
        layer = "ponds" if isinstance(each.node, Pond) else layer
        yield layer, each.geometry, each.name, f"node:{each.name}" if each.name in routed else None
    for outlet in drainage.outlets:
        yield (
            "outlets",
            outlet.point,
            outlet.name,
            f"outlet:{outlet.name}" if runoff.outlets else None,
        )


def plan(analysis: Analysis, marks: Marks) -> _Json:
    """Describe the map."""
    scene, frame = analysis.scene, analysis.scene.frame

    def at(shape: Geometry) -> list[float]:
        point = middle(shape) if shape.area else shape.centroid
        return list(frame.to_lonlat(shapely.get_coordinates(point))[0].tolist())

    works: list[_Piece] = [
        (each.layer, each.geometry, each.description, None) for each in marks.works
    ]
    pieces = [
        {
            "layer": layer,
            "shape": geojson(shape.simplify(0.15), frame),
            "words": words,
            "part": part,
        }
        | ({"at": at(shape)} if layer in ("ponds", "outlets") else {})
        for layer, shape, words, part in (*_context(analysis), *_drainage(analysis), *works)
        if shape
    ]
    grounds = [scene.dem]
    if analysis.evaluation.work.grading:
        grounds.append(analysis.drainage.after.surface)
    west, south, east, north = shapely.transform(
        scene.site | scene.disturbed, frame.to_lonlat
    ).bounds
    return {
        "bounds": [(south, west), (north, east)],
        "feet_per_degree": feet_per_degree(frame, (west, south, east, north)),
        "pictures": [_picture(each, frame, 2 * relief.contrast_of(scene.dem)) for each in grounds],
        "pieces": pieces,
        "pins": [at(pin) for pin in marks.pins],
        "keep_clear": [geojson(area, frame) for area in marks.keep_clear],
    }
