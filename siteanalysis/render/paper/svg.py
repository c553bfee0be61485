"""A paper's shapes as SVG, in points."""

import numpy as np
import shapely

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.canvas import PT_PER_IN, Paper, Shape

# One tile of each hatch, a unit square. Lines run past it so that tiles join.
_UP, _DOWN = "M-1 1L1 -1M-1 2L2 -1M0 2L2 0", "M-1 0L1 2M-1 -1L2 2M0 -1L2 1"
_HATCH_LINES = {"/": _UP, "\\": _DOWN, "x": _UP + _DOWN, "-": "M0 .5H1"}
_HATCH_PT, _HATCH_LINE_PT = 15.0, 0.4
_NAMED = {"black": "#000000", "white": "#ffffff"}


def hex_color(name: str) -> str:
    """Return a color as "#RRGGBB"."""
    if name[0].isdigit():
        return "#" + f"{round(255 * float(name)):02x}" * 3
    return _NAMED.get(name, name)


def _path(lines: list[Geometry], height_in: float, end: str) -> str:
    steps = []
    for line in lines:
        xy = shapely.get_coordinates(line)[: -1 if end else None]
        points = np.round((xy * (1, -1) + (0, height_in)) * PT_PER_IN, 2)
        steps.append("M" + " ".join(map(str, points.ravel().tolist())) + end)
    return "".join(steps)


def _pattern(number: int, hatch: str, color: str) -> str:
    side = _HATCH_PT / len(hatch)
    stroke = f'stroke="{color}" stroke-width="{_HATCH_LINE_PT / side:.4f}" fill="none"'
    tile = f'<path d="{_HATCH_LINES.get(hatch[0])}" {stroke}/>'
    if hatch[0] == "o":
        tile = f'<circle cx=".5" cy=".5" r=".2" {stroke}/>'
    elif hatch[0] == ".":
        tile = f'<circle cx=".5" cy=".5" r="{0.5 / side:.4f}" fill="{color}"/>'
    return (
        f'<pattern id="h{number}" width="{side:.3f}" height="{side:.3f}" viewBox="0 0 1 1" '
        f'patternUnits="userSpaceOnUse">{tile}</pattern>'
    )


def _shape(shape: Shape, height_in: float, hatches: dict[tuple[str, str], int]) -> str:
    stroke, edge = "", hex_color(shape.edgecolor)
    if shape.linewidth:
        stroke = f'stroke="{edge}" stroke-width="{shape.linewidth:g}" '
        stroke += f'stroke-linecap="{shape.capstyle}" stroke-linejoin="{shape.joinstyle}"'
    if stroke and shape.linestyle:
        dashes = " ".join(f"{dash * shape.linewidth:g}" for dash in shape.linestyle[1])
        stroke += f' stroke-dasharray="{dashes}"'
    # Turned the same way, areas that overlap do not cancel, and holes still do.
    rings = shapely.get_rings(shapely.orient_polygons(np.array(parts(shape.geometry, 2), object)))
    paths, fill = [], hex_color(shape.facecolor)
    if outline := _path(list(rings), height_in, "Z"):
        if shape.hatch:
            paths += [f'<path d="{outline}" fill="{fill}"/>'] if fill != "none" else []
            fill = f"url(#h{hatches.setdefault((shape.hatch, edge), len(hatches))})"
        paths.append(f'<path d="{outline}" fill="{fill}" {stroke}/>')
    if lines := _path([*parts(shape.geometry, 1)], height_in, ""):
        paths.append(f'<path d="{lines}" fill="none" {stroke}/>')
    return "".join(paths)


def svg_of(paper: Paper) -> bytes:
    """Return a paper without its words."""
    hatches: dict[tuple[str, str], int] = {}
    shapes = "".join(_shape(shape, paper.height_in, hatches) for shape in paper.shapes)
    patterns = "".join(_pattern(number, *hatch) for hatch, number in hatches.items())
    width, height = paper.width_in * PT_PER_IN, paper.height_in * PT_PER_IN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="0 0 {width:g} {height:g}"><defs>{patterns}</defs>{shapes}</svg>'
    ).encode()
