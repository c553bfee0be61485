"""A card that holds one section or detail, and what the cards share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from siteanalysis.core.geometry import points_along, stations_ft
from siteanalysis.core.grid import Box, FloatArray, Geometry
from siteanalysis.render.paper.canvas import LINE_SPACING, PT_PER_IN, shortened, wrapped
from siteanalysis.render.paper.chart import Chart, Span
from siteanalysis.render.paper.plan_set.panels import CARD_IN, HEADING_IN, MARGIN_IN, new_panel
from siteanalysis.schema.package import Package

WATER: dict[str, Any] = {"edgecolor": "#004C8C", "linewidth": 0.6, "linestyle": (0, (6, 2, 1, 2))}
EXISTING: dict[str, Any] = {"edgecolor": "0.4", "linewidth": 0.8, "linestyle": (0, (4, 2.5))}
FINISHED: dict[str, Any] = {"linewidth": 1.2}
STONE: dict[str, Any] = {"facecolor": "white", "linewidth": 0.7, "hatch": "ooo"}
SOLID: dict[str, Any] = {"facecolor": "0.82", "linewidth": 0.8}
LABEL_PT = 6.2
_SCALES = [step * 10.0**power for power in range(-1, 6) for step in (1, 1.5, 2, 3, 4, 5, 6, 8)]
_MOST_CAPTION_LINES, _LEAST_RELIEF_FT = 4, 4.0


class Card:
    """A panel with a caption at its foot. `box` is the room that is left for a drawing."""

    def __init__(
        self, heading: str, caption: str, size: float, columns: int = 1, height_in: float = CARD_IN
    ) -> None:
        self.panel, self.size = new_panel(heading, height_in, size, columns), size
        self.paper, margin = self.panel.paper, MARGIN_IN * size
        room_in, size_pt = self.paper.width_in - 2 * margin, LABEL_PT * size
        lines = wrapped(shortened(caption, 230 * columns), room_in, size_pt)[:_MOST_CAPTION_LINES]
        self.paper.write(margin, 0.03 * size, "\n".join(lines), size_pt, "bottom")
        foot_in = len(lines) * LINE_SPACING * size_pt / PT_PER_IN + 0.08 * size
        top = self.paper.height_in - (HEADING_IN + 0.03) * size
        self.box: Box = margin, foot_in, self.paper.width_in - margin, top

    def chart(
        self,
        x_span: Span,
        y_span: Span,
        right_in: float = 0.1,
        left_in: float = 0,
        *,
        is_true: bool = False,
    ) -> Chart:
        """Return gridded axes at round scales, which it names, with room left at either side.

        Axes that are to be `is_true` have one scale, unless the width needs a coarser.
        """
        (left, bottom, right, top), size = self.box, self.size
        box = (left + (left_in + 0.38) * size, bottom + 0.29 * size, right - right_in * size, top)
        rooms_in, spans = np.subtract(box[2:], box[:2]), list[Span]()
        needs = np.maximum(np.ptp([x_span, y_span], axis=1), 0.5) / rooms_in * (1, 1.12)
        needs[0] = needs.max() if is_true else needs[0]
        for (low, high), room_in, needed in zip((x_span, y_span), rooms_in, needs, strict=True):
            length = next(scale for scale in _SCALES if scale >= needed) * room_in
            start = low - (length - (high - low)) / 2 if spans or low else low
            spans.append((start, start + length))
        chart = Chart(self.paper, box, spans[0], spans[1], size)
        across, up = chart.per_in
        chart.axes(f"Feet. 1\" = {across:,.4g}' across, {up:,.4g}' up", "")
        return chart

    def call_out(self, x: float, notes: Sequence[tuple[FloatArray, str]], ha: str = "left") -> None:
        """Write notes in a column, each as near as there is room to the height of its point."""
        size, (_, bottom, _, top) = self.size, self.box
        ordered = sorted(notes, key=lambda note: note[0][1])
        rows = np.array([words.count("\n") + 1 for _, words in ordered])
        size_pt = min(LABEL_PT * size, (top - bottom) * PT_PER_IN / 1.45 / max(rows.sum(), 1))
        heights = (rows * LINE_SPACING + 0.2) * size_pt / PT_PER_IN
        ys, floor = [], bottom
        for (point, _), height in zip(ordered, heights, strict=True):
            ys.append(max(point[1], floor + height / 2))
            floor = ys[-1] + height / 2
        ceiling, out = top, 1 if ha == "left" else -1
        for number in reversed(range(len(ys))):
            y = min(ys[number], ceiling - heights[number] / 2)
            ceiling, (point, words) = y - heights[number] / 2, ordered[number]
            knee = x - out * 0.13 * size
            self.paper.line(point, (knee, point[1]), (x - out * 0.03 * size, y), linewidth=0.3)
            self.paper.write(x, y, words, size_pt, "center", ha=ha)


def span_of(*values: Any) -> Span:
    """Return the least and the greatest of some heights, of which any may be missing."""
    every = np.concatenate([np.ravel(np.asarray(each, float)) for each in values])
    known = every[np.isfinite(every)]
    return (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)


class Ground:
    """The existing and the finished ground along a line. With no grading the two are one."""

    def __init__(self, package: Package, line: Geometry) -> None:
        xy = points_along(line, max(line.length / 400, 0.25))
        self.stations_ft, self.length_ft = stations_ft(xy), line.length
        existing_ft = package.ground.sample(xy)
        self.existing_ft = np.where(
            np.isnan(existing_ft), package.scene.dem.sample(xy), existing_ft
        )
        graded_ft = package.graded.sample(xy) if package.graded else self.existing_ft
        self.finished_ft = np.where(np.isnan(graded_ft), self.existing_ft, graded_ft)
        self._is_graded = package.graded is not None

    @property
    def span(self) -> Span:
        """Its lowest and highest, or enough more that the cells' own noise does not show."""
        low_ft, high_ft = span_of(self.existing_ft, self.finished_ft)
        more_ft = max(_LEAST_RELIEF_FT - (high_ft - low_ft), 0) / 2
        return low_ft - more_ft, high_ft + more_ft

    def draw(self, chart: Chart) -> None:
        """Draw the existing ground dashed, and the finished solid."""
        chart.plot(self.stations_ft, self.existing_ft, **EXISTING)
        if self._is_graded:
            chart.plot(self.stations_ft, self.finished_ft, **FINISHED)


def stretches(line: shapely.LineString, area: Geometry) -> list[Span]:
    """Return the stations between which a straight line is in an area."""
    pieces = (piece for piece in shapely.get_parts(line & area) if piece.length)
    return [span_of(shapely.line_locate_point(line, shapely.points(p.coords))) for p in pieces]
