"""Axes on a paper: for a hydrograph, a profile or a section."""

import math
from typing import Any

import numpy as np
import shapely

from siteanalysis.core.grid import Box, Coordinates, FloatArray, Geometry
from siteanalysis.render.paper.canvas import Paper

Span = tuple[float, float]
_GRID = {"edgecolor": "0.85", "linewidth": 0.3}


def round_step(least: float) -> float:
    """Return the least of 1, 2 and 5, times a power of ten, that is no less than a size."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


def ticks(span: Span, least_step: float) -> FloatArray:
    """Return the round values in a span."""
    step = round_step(least_step)
    return step * np.arange(math.ceil(span[0] / step - 1e-9), span[1] / step + 1e-9) + 0.0


class Chart:
    """A box on a paper that spans two ranges."""

    def __init__(self, paper: Paper, box: Box, x_span: Span, y_span: Span, size: float = 1) -> None:
        self.paper, self.box, self.size = paper, box, size
        self.x_span, self.y_span = x_span, y_span
        self._low = np.array([x_span[0], y_span[0]])
        self.per_in = (np.array([x_span[1], y_span[1]]) - self._low) / np.subtract(box[2:], box[:2])

    def at(self, xy: FloatArray | tuple[float, float]) -> Coordinates:
        """Convert values to inches."""
        return np.asarray((xy - self._low) / self.per_in + self.box[:2])

    def draw(self, shape: Geometry, **style: Any) -> None:
        """Draw the part of a shape that is in the box."""
        shown = shapely.clip_by_rect(shapely.transform(shape, self.at), *self.box)
        self.paper.draw(shown.simplify(0.001), **style)

    def plot(self, x: Any, y: Any, **style: Any) -> None:
        """Draw a line through values, with a gap at any that is missing."""
        xy = np.column_stack(np.broadcast_arrays(x, y)).astype(float)
        runs = np.split(xy, np.flatnonzero(np.isnan(xy[:, 1])))
        lines = [run[~np.isnan(run[:, 1])] for run in runs]
        self.draw(shapely.MultiLineString([line for line in lines if len(line) > 1]), **style)

    def axes(self, x_name: str | None, y_name: str | None) -> None:
        """Draw the grid and the frame, and the values and name of each axis that has a name."""
        (left, bottom, right, top), size, paper = self.box, self.size, self.paper
        size_pt, gap = 6.5 * size, 0.04 * size
        xs = ticks(self.x_span, 0.38 * size * self.per_in[0])
        ys = ticks(self.y_span, 0.2 * size * self.per_in[1])
        across, up = self.at(np.column_stack([xs, xs]))[:, 0], self.at(np.column_stack([ys, ys]))
        # Each way is one line that turns under the frame, since CAD is slow with many.
        upright = [(x, y) for n, x in enumerate(across) for y in (bottom, top)[:: (-1) ** n]]
        level = [(x, y) for n, y in enumerate(up[:, 1]) for x in (left, right)[:: (-1) ** n]]
        paper.draw(shapely.MultiLineString([way for way in (upright, level) if way]), **_GRID)
        paper.draw(shapely.box(*self.box), linewidth=0.6)
        if x_name is not None:
            for value, x in zip(xs, across, strict=True):
                paper.write(x, bottom - 1.4 * gap, f"{value:,.6g}", size_pt, ha="center")
            paper.write((left + right) / 2, bottom - 0.18 * size, x_name, size_pt, ha="center")
        if y_name is not None:
            for value, y in zip(ys, up[:, 1], strict=True):
                paper.write(left - gap, y, f"{value:.6g}", size_pt, ha="right", va="center")
            middle = (bottom + top) / 2
            paper.write(
                left - 0.45 * size, middle, y_name, size_pt, "bottom", ha="center", rotation=90
            )
