"""The site plan's surfacing and traffic: what is stated, or else the drawing and a default."""

import math
import re

import numpy as np
import shapely

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.core.words import joined
from siteanalysis.render.paper.canvas import rectangle
from siteanalysis.render.paper.plan import SHARES, Plan
from siteanalysis.schema.package import BUILDING, UNSORTED, Package

_WALK = "Walk"
_MATERIALS = {"asphalt": "asph", "concrete": "conc", "gravel": "gravel|grvl", "pavers": "paver"}
_SIDES = ("east", "north", "west", "south")
_AT_THE_LINE_FT, _LEAST_ENTRANCE_FT, _MOST_ENTRANCES = 1.0, 8.0, 6
_ARROW_SPACING_IN, _WAY_IN_FT = 3.0, 50.0


def _driven(package: Package) -> Geometry:
    """Return the paving that vehicles may use after the work."""
    new = [area for kind, area in package.works.surfaces.items() if kind not in (BUILDING, _WALK)]
    roofs = package.scene.around.buildings or shapely.Polygon()
    return shapely.union_all([*new, package.kept_paving - roofs])


def entrances(package: Package) -> list[shapely.LineString]:
    """Return each stretch of the site's boundary that paving comes up to."""
    boundary, driven = package.scene.site.boundary, _driven(package)
    near = parts(shapely.line_merge(boundary & driven.buffer(_AT_THE_LINE_FT)), 1)
    return [line for line in near if _width_ft(line) >= _LEAST_ENTRANCE_FT]


def _width_ft(entrance: shapely.LineString) -> float:
    return entrance.length - 2 * _AT_THE_LINE_FT


def _surfacing(package: Package) -> str:
    proposal, kinds = package.facts.proposal, package.works.surfaces.keys()
    layers = filter(None, (proposal.impervious, proposal.drives))
    names = " ".join(name for layer in layers for name in layer.layer or [layer.path.stem])
    if named := [name for name, mark in _MATERIALS.items() if re.search(mark, names, re.I)]:
        return f"{joined(named)}, by the names in the drawing. The designer gives the depths."
    defaults = []
    if kinds - {BUILDING, _WALK}:
        defaults.append("4 in of asphalt on 10 in of crushed stone where vehicles go")
    if _WALK in kinds:
        defaults.append("4 in of concrete on walks")
    return f"{joined(defaults)} (default)."


def _ways_in(package: Package) -> str:
    center, ways = package.scene.site.centroid, []
    for line in entrances(package):
        angle = math.atan2(line.centroid.y - center.y, line.centroid.x - center.x)
        side = _SIDES[round(angle / (math.pi / 2)) % 4]
        ways.append(f"for {_width_ft(line):,.0f} ft on the {side}")
    if not ways:
        return "No paving is drawn up to the lot line."
    if len(ways) > _MOST_ENTRANCES:
        return f"Paving meets the lot line in {len(ways)} places."
    return f"Paving meets the lot line {joined(ways)}."


def notes(package: Package) -> list[str]:
    """Return the surfacing and the traffic, if there is any paving."""
    project = package.facts.project
    if package.works.surfaces.keys() <= {BUILDING}:
        return []
    pattern = project.traffic or f"two-way, as any arrows show (default). {_ways_in(package)}"
    return [f"Surfacing: {project.surfacing or _surfacing(package)}", f"Traffic: {pattern}"]


def draw(plan: Plan, package: Package) -> None:
    """Draw the default's pairs of arrows: along each drive, or else in each yard and entrance."""
    if package.facts.project.traffic:
        return
    lines, surfaces = list(package.works.centerlines), package.works.surfaces
    yards = [area for kind, area in surfaces.items() if kind not in (BUILDING, _WALK, UNSORTED)]
    if not lines:
        lines = [_aisle(yard) for yard in parts(shapely.union_all(yards), 2)]
        lines += [_way_in(line, package.scene.site) for line in entrances(package)]
    for line in (piece for whole in lines for piece in parts(plan.on_paper(whole), 1)):
        count = int(line.length / (_ARROW_SPACING_IN * plan.size)) + 1
        for part in range(count):
            for at, deg in plan.along(line, [(part + share) / count for share in SHARES]):
                if _two_way(plan, at, deg):
                    break


def _way_in(entrance: shapely.LineString, site: Geometry) -> shapely.LineString:
    """Return a line from the middle of an entrance, square to it and into the site."""
    start, at, end = shapely.get_coordinates(entrance.interpolate([0.4, 0.5, 0.6], normalized=True))
    inward = (end - start)[::-1] * (1, -1) / np.hypot(*(end - start))
    inward *= 1 if shapely.contains_xy(site, *(at + inward)) else -1
    return shapely.LineString([at, at + _WAY_IN_FT * inward])


def _aisle(yard: shapely.Polygon) -> shapely.LineString:
    """Return a short line through the roomiest part of a yard, the way that the yard is long."""
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(yard))[:3], axis=0)
    along = max(sides, key=lambda side: np.hypot(*side))
    radius = shapely.maximum_inscribed_circle(yard, 1)
    at, half = shapely.get_coordinates(radius)[0], along / np.hypot(*along) * radius.length
    return shapely.LineString([at - half, at + half])


def _two_way(plan: Plan, at: FloatArray, deg: float) -> bool:
    """Draw two arrows that keep to the right, if there is room."""
    ahead = np.array([math.cos(math.radians(deg)), math.sin(math.radians(deg))]) * plan.size
    right = ahead[::-1] * (0.05, -0.05)
    if not plan.claim(rectangle(at[0], at[1], 0.17 * plan.size, 0.09 * plan.size, deg)):
        return False
    for way in (1, -1):
        middle, half = at + way * right, way * 0.16 * ahead
        plan.paper.arrow(middle - half, middle + half, 0.11 * plan.size, linewidth=1.4)
    return True
