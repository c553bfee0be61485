"""What several sheets draw: contours, lots, buildings, structures and arrows."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.geometry import middle, multiline, parts, wider_than
from siteanalysis.core.grid import Geometry, Grid, padded
from siteanalysis.render import relief
from siteanalysis.render.paper.canvas import shortened
from siteanalysis.render.paper.plan import SHARES, Plan
from siteanalysis.render.paper.plan_set.cuts import Cut, cuts_of
from siteanalysis.render.paper.plan_set.title_block import STOCKS
from siteanalysis.render.paper.symbols import Key
from siteanalysis.schema.package import BUILDING, Package

Contours = dict[int, Geometry]
_UNCHANGED_FT = 0.15
_ARROW = {"edgecolor": "#004C8C", "linewidth": 0.8}
_CELLS_ACROSS, _OUTFALL_FT, _SEAM_FT = 600, 12.0, 0.05
FITTING_STYLES = {
    "pads": "Pad on fill",
    "ramps": "Ramp",
    "stone_cribs": "Stone crib",
    "forebays": "Forebay",
    "spillways": "Spillway",
    "aprons": "Riprap apron",
    "trench_drains": "Trench drain",
    "walls": "Retaining wall",
}


@dataclass(frozen=True)
class BaseMap:
    """A package, with the lines that are traced once for all of its sheets and exports."""

    package: Package

    @property
    def size(self) -> float:
        """How much larger than on 11 x 17 the lettering is."""
        return STOCKS[self.package.sheet].size

    @cached_property
    def whole_site(self) -> Geometry:
        """The site, and any work outside it that is more than an outfall's trench."""
        scene = self.package.scene
        return scene.site | wider_than(scene.disturbed, _OUTFALL_FT)

    @cached_property
    def work(self) -> Geometry:
        """The limits of disturbance, and every pond and pipe."""
        scene = self.package.scene
        return shapely.GeometryCollection(
            [scene.disturbed, *(each.geometry for each in scene.drainage.structures)]
        )

    @cached_property
    def interval_ft(self) -> int:
        """The contour interval that suits the site's own relief."""
        return relief.contours(self.package.scene.dem.crop(padded(self.whole_site.bounds, 30)))[0]

    @cached_property
    def existing(self) -> Contours:
        """The existing contours."""
        dem = self.package.scene.dem
        finest_ft = max(self.whole_site.envelope.length / 4 / _CELLS_ACROSS, 1)
        lines = relief.contours(dem, self.interval_ft, finest_ft=finest_ft)[1]
        return {
            height: line.simplify(finest_ft / 6, preserve_topology=False)
            for height, line in lines.items()
        }

    @cached_property
    def proposed(self) -> Contours:
        """The finished contours inside the limits, less those that only repeat the existing."""
        graded, limits = self.package.graded, self.package.scene.disturbed
        lines = _sharp_contours(graded.crop(limits.bounds), self.interval_ft) if graded else {}
        dem, shown = self.package.scene.dem, Contours()
        for height, line in lines.items():
            if moved := [each for each in parts(line & limits, 1) if _is_new(each, height, dem)]:
                shown[height] = multiline(moved)
        return shown

    @cached_property
    def cuts(self) -> list[Cut]:
        """Where the sections are taken."""
        return cuts_of(self.package)

    @cached_property
    def channels(self) -> Geometry:
        """The channels that the ground shows."""
        return multiline(line.geometry for line in self.package.scene.channels)

    @cached_property
    def kept_channels(self) -> Geometry:
        """Those that no paving or pond takes the place of."""
        package = self.package
        return self.channels - shapely.union_all(
            [package.scene.impervious, *package.ponds.values()]
        )

    @cached_property
    def other_lots(self) -> Geometry:
        """The neighbors' lot lines."""
        scene = self.package.scene
        lines = [a.boundary for lot in scene.around.parcels for a in parts(lot.geometry, 2)]
        return shapely.union_all(lines) - scene.site.boundary.buffer(0.5)


def _is_new(contour: Geometry, height_ft: int, existing: Grid) -> bool:
    heights_ft = existing.sample(shapely.get_coordinates(contour.segmentize(existing.cell_ft)))
    return not (abs(heights_ft - height_ft) < _UNCHANGED_FT).all()


def _sharp_contours(grid: Grid, interval_ft: int) -> Contours:
    """Trace a designed surface with so little smoothing that its swales keep their depth."""
    heights = ndimage.gaussian_filter(grid.values, 0.6, truncate=2)
    if min(heights.shape) < 2 or np.isnan(heights).all():
        return {}
    tracer, lines = contourpy.contour_generator(z=heights), {}
    first = math.ceil(np.nanmin(heights) / interval_ft) * interval_ft
    for height in range(first, int(np.nanmax(heights)) + 1, interval_ft):
        # A floor that is level at a whole foot would otherwise be traced through its rounding.
        traced = [np.asarray(line) for line in tracer.lines(height + 0.002) if len(line) > 8]
        whole = shapely.MultiLineString([grid.to_feet(line + 0.5) for line in traced])
        lines[height] = whole.simplify(grid.cell_ft / 10, preserve_topology=False)
    return lines


def seamless(area: Geometry) -> Geometry:
    """Close the hairline gaps between shapes that were drawn to meet."""
    return area.buffer(_SEAM_FT, join_style="mitre").buffer(-_SEAM_FT, join_style="mitre")


def draw_surroundings(key: Key, base: BaseMap, *, is_after: bool = True) -> None:
    """Draw the lots, roads and water around the site. After the work, no channel is built over."""
    around = base.package.scene.around
    key.draw("Other lot line", base.other_lots)
    key.draw("Road centerline", around.roads)
    key.draw(
        "Channel found in the DEM",
        base.kept_channels if is_after else base.channels,
        "Channel or ditch",
    )
    key.draw("Mapped stream", [line.geometry for line in around.streams or []])
    key.draw("Cold water", around.cold_water)
    drains = around.drains.culverts + around.drains.sewers
    key.draw("Existing culvert or sewer", [line.geometry for line in drains])


def label_roads_and_streams(plan: Plan, package: Package) -> None:
    """Write each name once, along the longest stretch that is in view."""
    named = defaultdict(list)
    for line in package.line_names:
        named[line.name].append(line.geometry)
    for name, shapes in named.items():
        shown = multiline(parts(plan.on_paper(shapely.GeometryCollection(shapes)), 1))
        stretch = max(parts(shapely.line_merge(shown), 1), key=shapely.length, default=None)
        if stretch and stretch.length > plan.size:
            plan.label(plan.beside(stretch, 0.13), shortened(name, 32), 7.5, style="italic")


def draw_paving(key: Key, base: BaseMap) -> None:
    """Draw the paving after the work, lightly, for other things to go over."""
    surfaces = base.package.works.surfaces
    key.draw("Existing impervious", base.package.kept_paving)
    paving = [area for kind, area in surfaces.items() if kind != BUILDING]
    key.draw("Pavement", seamless(shapely.union_all(paving)), "Proposed impervious")


def draw_buildings(key: Key, base: BaseMap) -> None:
    """Draw the new buildings, which hide the contours."""
    key.draw(BUILDING, base.package.works.surfaces.get(BUILDING), "Proposed building")


def spare_structures(plan: Plan, package: Package) -> None:
    """Keep labels off the pipes and ditches."""
    for structure in package.scene.drainage.structures:
        plan.spare(structure.geometry, 0.4)


def spare_buildings(plan: Plan, package: Package) -> None:
    """Keep further labels off the new buildings."""
    for roof in parts(plan.on_paper(package.works.surfaces.get(BUILDING)), 2):
        plan.claim(roof, always=True)


def draw_limits(key: Key, base: BaseMap, *, with_lots: bool = True) -> None:
    """Draw the limits of disturbance and the property lines."""
    package = base.package
    key.draw("Limits of disturbance", package.scene.disturbed)
    if with_lots and package.lots[1:]:
        lines = shapely.union_all([lot.boundary for lot in package.lots], grid_size=0.01)
        key.draw("Lot line", lines - package.scene.site.boundary.buffer(0.1))
    key.draw("Site boundary", package.scene.site.boundary)


def draw_contours(key: Key, base: BaseMap, *, proposed: bool = False) -> None:
    """Draw one set of contours. Every fifth is heavier."""
    name, lines = (
        ("Proposed contour", base.proposed) if proposed else ("Existing contour", base.existing)
    )
    for is_index in (False, True):
        own = [line for ft, line in lines.items() if (ft % (5 * base.interval_ft) == 0) == is_index]
        heavier = {"linewidth": 1.1 if proposed else 0.7} if is_index else {}
        key.draw(name, own, f"{name}, {base.interval_ft} ft", **heavier)


def label_contours(
    plan: Plan, base: BaseMap, *, proposed: bool = False, index_only: bool = False
) -> None:
    """Label the heavy lines first, and the others too where there are few."""
    lines, index_ft = base.proposed if proposed else base.existing, 5 * base.interval_ft
    wanted = {ft: line for ft, line in lines.items() if not (index_only and ft % index_ft)}
    shown = {height: parts(plan.on_paper(line), 1) for height, line in wanted.items()}
    is_crowded = sum(map(bool, shown.values())) > 24
    color, style = ("black", "normal") if proposed else ("0.35", "italic")
    for height in sorted(shown, key=lambda height: height % index_ft > 0):
        for line in [] if is_crowded and height % index_ft else shown[height]:
            count = int(line.length / (7 * plan.size)) + (line.length > 1.1 * plan.size)
            for part in range(count):
                shares = [(part + share) / count for share in SHARES]
                plan.label(plan.along(line, shares), str(height), 6, color=color, style=style)


def draw_faint_contours(key: Key, base: BaseMap) -> None:
    """Draw the finished contours as a background."""
    key.draw("Faint contour", [*base.proposed.values()], f"Proposed contour, {base.interval_ft} ft")


def draw_ponds(key: Key, base: BaseMap) -> None:
    """Draw the ponds, open and buried."""
    package = base.package
    buried = {pond.name for pond, _ in package.routed_ponds if not pond.stage_area}
    key.draw("Pond", [area for name, area in package.ponds.items() if name not in buried])
    key.draw("Buried storage", [area for name, area in package.ponds.items() if name in buried])


def draw_structures(key: Key, base: BaseMap) -> None:
    """Draw the ponds, ditches and pipes."""
    draw_ponds(key, base)
    lines = [each for each in base.package.scene.drainage.structures if not each.geometry.area]
    key.draw(
        "Ditch", [each.geometry for each in lines if each.node.kind == "ditch"], "Ditch or swale"
    )
    key.draw(
        "Culvert or storm sewer", [each.geometry for each in lines if each.node.kind != "ditch"]
    )


def label_structures(
    plan: Plan, base: BaseMap, words: dict[str, str] | None = None, *, ponds_only: bool = False
) -> None:
    """Name each pond, ditch and pipe that is in view, with any more words that it has."""
    package = base.package
    places = {each.name: each.geometry for each in package.scene.drainage.structures}
    for name, shape in (places | package.ponds).items():
        if (shape.area or not ponds_only) and (place := place_in_view(plan, shape)):
            label = "\n".join(filter(None, [shortened(name, 28), (words or {}).get(name)]))
            plan.callout(place, label, 6.5, weight="bold" if shape.area else "normal")


def place_in_view(plan: Plan, shape: Geometry) -> Geometry | None:
    """Return the middle of as much of an area or a line as is in view."""
    shown = shapely.make_valid(shape) & plan.view
    if shown.area:
        return middle(shown)
    line = max(parts(shown, 1), key=lambda line: line.length, default=None)
    return line.interpolate(0.5, normalized=True) if line else None


def draw_arrows(plan: Plan, package: Package, which: str) -> None:
    """Draw the way that water flows, wherever there is room and no roof."""
    arrows, new = package.arrows[which], package.works.surfaces.get(BUILDING)
    roofs = shapely.union_all([package.scene.around.buildings, None if which == "pre" else new])
    for x, y, *way in arrows[~shapely.contains_xy(roofs, arrows[:, :2])]:
        at, half = plan.at(np.array([x, y])), np.array(way) @ plan.turn * 0.12 * plan.size
        shaft = shapely.LineString([at - half, at + half]).buffer(0.04 * plan.size, 1)
        if plan.claim(shaft):
            plan.paper.arrow(at - half, at + half, 0.085 * plan.size, **_ARROW)


def draw_outlets(plan: Plan, package: Package) -> None:
    """Mark and name each place where water leaves the site."""
    outlets = [each for each in package.scene.drainage.outlets if plan.view.contains(each.point)]
    for outlet in outlets:
        spot = shapely.Point(plan.at(shapely.get_coordinates(outlet.point)[0]))
        plan.paper.draw(spot.buffer(0.06 * plan.size, 4), facecolor="black", edgecolor="white")
        plan.claim(spot.buffer(0.08 * plan.size, 2), always=True)
    for outlet in outlets:
        plan.callout(outlet.point, shortened(outlet.name, 28), 7.5, weight="bold")
