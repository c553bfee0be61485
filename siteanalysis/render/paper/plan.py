"""Ground on paper at a true scale, with labels that keep clear of one another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Box, Coordinates, FloatArray, Geometry
from siteanalysis.render.paper.canvas import (
    LINE_SPACING,
    PT_PER_IN,
    Paper,
    legible,
    rectangle,
    width_in,
)

SCALES_FT = [step * 10**power for power in range(6) for step in (10, 20, 30, 40, 50, 60)]
# How far along a line a label is tried.
SHARES = (0.5, 0.35, 0.65, 0.2, 0.8)
Spot = tuple[FloatArray, float]
_AROUND = np.array([(math.cos(a), math.sin(a)) for a in np.arange(12) * math.pi / 6])


@dataclass(frozen=True)
class View:
    """Feet to an inch, a turn, and the turned ground that is at the middle of a plan."""

    scale_ft: int
    turn_deg: int
    middle_ft: FloatArray

    @property
    def turn(self) -> FloatArray:
        """The matrix that turns rows of ground feet."""
        cos, sin = math.cos(math.radians(self.turn_deg)), math.sin(math.radians(self.turn_deg))
        return np.array([[cos, sin], [-sin, cos]])


def room_in(box: Box, size: float) -> FloatArray:
    """Return the width and height of a box, less a margin for labels."""
    return np.asarray(np.subtract(box[2:], box[:2]) - min(0.8 * size, 0.12 * (box[3] - box[1])))


def fitted_view(
    focus: Geometry, box: Box, size: float, scales_ft: Sequence[int] = SCALES_FT
) -> View:
    """Return the largest engineering scale that holds a shape, turned if it is long and gains."""
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(focus))[:3], axis=0)
    east, north = max(sides, key=lambda side: np.hypot(*side))
    turns_deg = [0]
    if np.hypot(east, north) > 2.2 * np.hypot(*sides.T).min():
        turns_deg.append(-round((math.degrees(math.atan2(north, east)) + 90) % 180 - 90))
    views = []
    for turn_deg in turns_deg:
        bounds = np.reshape(affinity.rotate(focus.convex_hull, turn_deg, (0, 0)).bounds, (2, 2))
        needed = (np.diff(bounds, axis=0) / room_in(box, size)).max()
        scale_ft = next((scale for scale in scales_ft if scale >= needed), scales_ft[-1])
        views.append(View(scale_ft, turn_deg, bounds.mean(axis=0)))
    return min(views, key=lambda view: view.scale_ft * (1.2 if view.turn_deg else 1))


class Plan:
    """Ground shown in a box on the paper: all of a shape, or one view.

    `size` enlarges text and symbols.
    """

    def __init__(self, paper: Paper, box: Box, focus: Geometry | View, size: float = 1) -> None:
        self.paper, self.size, self.box = paper, size, box
        view = focus if isinstance(focus, View) else fitted_view(focus, box, size)
        self.scale_ft, self.turn_deg, self.turn = view.scale_ft, view.turn_deg, view.turn
        self._middle, self._center = view.middle_ft, np.reshape(box, (2, 2)).mean(axis=0)
        self.view = shapely.transform(shapely.box(*box), self.on_ground)
        self._taken: list[Geometry] = []
        self._taken_boxes = np.empty((0, 4))
        self.labels: list[Geometry] = []

    def at(self, xy_ft: FloatArray) -> Coordinates:
        """Convert ground feet to inches."""
        return np.asarray((xy_ft @ self.turn - self._middle) / self.scale_ft + self._center)

    def on_ground(self, xy_in: FloatArray) -> Coordinates:
        """Convert inches to ground feet."""
        return np.asarray(((xy_in - self._center) * self.scale_ft + self._middle) @ self.turn.T)

    def on_paper(self, shape: Geometry | None) -> Geometry:
        """Return the part of a shape that is in view, in inches."""
        if shape is None:
            return shapely.GeometryCollection()
        shown: list[Geometry] = []
        for dimension in (2, 1):
            moved = shapely.transform(np.array(parts(shape, dimension), object), self.at)
            # Keeping the topology is slow, and only an area needs it.
            moved = shapely.simplify(moved, 0.002, preserve_topology=dimension == 2)
            clipped = shapely.clip_by_rect(moved, *self.box)
            shown.extend(clipped[~shapely.is_empty(clipped)])
        return shapely.GeometryCollection(shown)

    def draw(self, shape: Geometry | None, **style: Any) -> bool:
        """Draw a shape, and tell whether any of it is in view."""
        shown = self.on_paper(shape)
        self.paper.draw(shown, is_ground=True, **style)
        return not shown.is_empty

    def claim(self, area: Geometry, *, always: bool = False) -> bool:
        """Take some of the paper for a label or a symbol, if it is free."""
        west, south, east, north = bounds = area.bounds
        if not always:
            left, bottom, right, top = self.box
            if not (left <= west and bottom <= south and east <= right and north <= top):
                return False
            boxes = self._taken_boxes.T
            is_near = (
                (boxes[0] < east) & (boxes[1] < north) & (boxes[2] > west) & (boxes[3] > south)
            )
            if any(area.intersects(self._taken[n]) for n in np.flatnonzero(is_near)):
                return False
        self._taken.append(area)
        self._taken_boxes = np.vstack([self._taken_boxes, bounds])
        return True

    def label(
        self,
        spots: Iterable[Spot],
        words: str,
        size_pt: float,
        *,
        boxed: bool = False,
        **style: Any,
    ) -> Geometry | None:
        """Write at the first (place in inches, angle) that is free. Return the label's outline."""
        size_pt, lines = size_pt * self.size, [legible(line) for line in words.split("\n")]
        margin = (0.045 if boxed else 0.016) * self.size
        weight = style.get("weight", "normal")
        half_x = max(width_in(line, size_pt, weight) for line in lines) / 2 + margin
        half_y = ((len(lines) - 1) * LINE_SPACING + 1) * size_pt / PT_PER_IN / 2 + margin
        for (x, y), angle_deg in spots:
            upright_deg = (angle_deg + 89) % 180 - 89
            if self.claim(rectangle(x, y, half_x + 0.015, half_y + 0.015, upright_deg)):
                area = rectangle(x, y, half_x, half_y, upright_deg)
                self.paper.draw(area, facecolor="white", linewidth=0.7 if boxed else 0)
                self.paper.write(
                    x, y, words, size_pt, ha="center", va="center", rotation=upright_deg, **style
                )
                self.labels.append(area)
                return area
        return None

    def spare(self, shape: Geometry, thin_in: float = 0.6) -> None:
        """Keep labels off a shape, if it is so thin that one would hide it."""
        shown = self.on_paper(shape)
        if shown and shown.buffer(-thin_in / 2 * self.size).is_empty:
            self.claim(shown, always=True)

    def callout(self, point: Geometry, words: str, size_pt: float, **style: Any) -> None:
        """Write at a point in view or, if that is taken, as near as is free with a leader."""
        at = self.at(shapely.get_coordinates(point)[0])
        if not shapely.intersects_xy(shapely.box(*self.box), *at):
            return
        reaches_in = 0.13 * self.size * np.arange(1, 30) ** 1.1
        places = [at, *(at + reaches_in[:, None, None] * _AROUND).reshape(-1, 2)]
        area = self.label(((place, 0.0) for place in places), words, size_pt, **style)
        if area and (leader := shapely.shortest_line(area, shapely.Point(at))).length > 0.05:
            self.under_labels(leader, linewidth=0.5)
            self.claim(leader, always=True)

    def under_labels(self, line: Geometry, **style: Any) -> None:
        """Draw a line that is on the paper, but not across any label."""
        labels = np.array(self.labels, object)
        crossed = shapely.union_all(labels[shapely.intersects(line, labels)])
        self.paper.draw(shapely.clip_by_rect(line - crossed, *self.box), **style)

    def along(self, line: shapely.LineString, shares: Iterable[float]) -> Iterator[Spot]:
        """Yield places and angles on a line that is on the paper."""
        for share in shares:
            steps = share * line.length + np.array([-0.08, 0, 0.08])
            before, at, after = shapely.get_coordinates(
                shapely.line_interpolate_point(line, steps.clip(0))
            )
            yield at, math.degrees(math.atan2(*(after - before)[::-1]))

    def beside(
        self, line: shapely.LineString, offset_in: float, shares: Iterable[float] = SHARES
    ) -> Iterator[Spot]:
        """Yield places and angles to the left and the right of a line that is on the paper."""
        for at, deg in self.along(line, shares):
            left = np.array([-math.sin(math.radians(deg)), math.cos(math.radians(deg))])
            yield at + offset_in * self.size * left, deg
            yield at - offset_in * self.size * left, deg

    def compass(self, x: float, y: float, length_in: int) -> None:
        """Draw a north arrow, and to its right a scale bar so many inches long."""
        paper, size = self.paper, self.size
        center, up = np.array([x + 0.22 * size, y]), np.array([0, 1]) @ self.turn * size
        paper.arrow(center - 0.2 * up, center + 0.13 * up, 0.16 * size, linewidth=1.2)
        top = center + 0.22 * up
        paper.write(top[0], top[1], "N", 8 * size, ha="center", va="center", weight="bold")
        left = x + 0.65 * size
        for half in range(2 * length_in):
            bar = shapely.box(left + half / 2, y - 0.035, left + half / 2 + 0.5, y + 0.035)
            paper.draw(bar, facecolor="white" if half % 2 else "black", linewidth=0.6)
        for inch in range(length_in + 1):
            feet = f"{inch * self.scale_ft:,}" + (" ft" if inch == length_in else "")
            paper.write(left + inch, y - 0.07, feet, 6.5 * size, ha="center")

    def frame(self) -> None:
        """Draw the edge of the plan."""
        self.paper.draw(shapely.box(*self.box), linewidth=0.8)
