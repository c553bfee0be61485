"""Routing water over a DEM, and what can be read straight off the result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import compress

import numpy as np
import shapely
from scipy import ndimage

from siteanalysis.core.diagnostics import Diagnostic, warning
from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import (
    Array,
    BoolArray,
    FloatArray,
    Grid,
    IntArray,
    RecordArray,
    has_voids,
)
from siteanalysis.measure.cells import outline, touched
from siteanalysis.measure.ground.sewers import sewer_network
from siteanalysis.schema.layers import Drains, Line
from siteanalysis.schema.measurements import Depression
from siteanalysis.schema.study import Engine
from siteanalysis.terrain import conditioning, network
from siteanalysis.terrain.depressions import flooded
from siteanalysis.terrain.drainage import DrainageInputs, drain

_VOID_SQFT = 2000.0
_VOID_CELLS = 9
_MARK_REACH_FT = 10.0
_DAM_FT = 300.0
_NO_CELLS = np.empty(0, np.int64)
_Drain = Callable[[DrainageInputs], dict[str, Array]]


@dataclass(frozen=True)
class FlowDirections:
    """Where water goes. `surface` is the DEM with its small voids patched, and nothing cut.

    `inflow` is the ground beyond the grid that drains to each cell first, counted in cells.
    """

    surface: Grid
    directions: IntArray
    depression_table: RecordArray
    sewer_cells: IntArray
    diagnostics: tuple[Diagnostic, ...] = ()
    inflow: FloatArray | None = None

    @cached_property
    def flow_accumulation(self) -> IntArray:
        """The number of cells that drain through each."""
        if self.inflow is None:
            return network.accumulate(self.directions)
        return network.accumulate_weights(self.directions, self.inflow + 1).round().astype(np.int64)

    @cached_property
    def rim(self) -> IntArray:
        """The cells within two of the edge of the data or of a void.

        The outermost alone will not do, since their water may be sent over the edge.
        """
        if not has_voids(self.surface.values):
            rows, cols = (np.arange(size) for size in self.directions.shape)
            outer_rows, outer_cols = (np.append(each[:2], each[-2:]) for each in (rows, cols))
            return np.union1d(
                np.add.outer(outer_rows * cols.size, cols),
                np.add.outer(rows * cols.size, outer_cols),
            )
        missing = np.isnan(self.surface.values)
        beside = ndimage.maximum_filter(missing, 5)
        beside[:2] = beside[-2:] = beside[:, :2] = beside[:, -2:] = True
        return np.flatnonzero(beside & ~missing)

    def open_ends(self, upstream: BoolArray) -> IntArray:
        """Return the edge cells past which more ground may drain to the marked cells.

        Besides those that are marked: a valley that is dammed beside them can seem to spill
        backward over the edge, when a wider window would show it spilling over the dam.
        """
        rows, cols = self.directions.shape
        marked, pad = upstream.reshape(rows, cols), int(_DAM_FT / self.surface.cell_ft)
        ends = [self.rim[marked.ravel()[self.rim]]]
        for top, bottom, left, right in self.depression_table["window"]:
            near = marked[max(top - pad, 0) : bottom + pad, max(left - pad, 0) : right + pad]
            if min(top, left, rows - 1 - bottom, cols - 1 - right) <= 2 and near.any():
                ends.append(np.add.outer([top * cols, bottom * cols], [left, right]).ravel())
        return np.concatenate(ends)

    def depressions(self, chosen: BoolArray) -> list[Depression]:
        """Describe the chosen depressions, the greatest drainage area first."""
        describe = partial(self._depression, self.flow_accumulation)
        with ThreadPoolExecutor(2) as pool:
            described = list(pool.map(describe, self.depression_table[chosen]))
        return sorted(described, key=lambda depression: -depression.drained_sqft)

    def _depression(self, accumulation: IntArray, row: np.void) -> Depression:
        surface = self.surface
        wet, (top, left) = flooded(surface.values, row)
        water = Grid(wet, surface.to_feet(np.array([left, top])), surface.axes)
        drained = accumulation[top : top + wet.shape[0], left : left + wet.shape[1]][wet]
        crossing = shapely.LineString(surface.centers(row["cut"])) if row["cut"][0] >= 0 else None
        return Depression(
            kind="closed" if row["closed"] else "likely_culvert" if crossing else "depression",
            lowest=shapely.Point(surface.centers(row["lowest"])),
            outline=outline(water),
            crossing=crossing,
            depth_ft=float(row["depth_ft"]),
            area_sqft=row["cells"] * surface.cell_sqft,
            drained_sqft=drained.max(initial=0) * surface.cell_sqft,
        )


@dataclass(frozen=True)
class Router:
    """Routes any DEM of one place. `get_or_compute` may answer from a cache."""

    drains: Drains = field(default_factory=Drains)
    engine: Engine = "numba"
    get_or_compute: Callable[[_Drain, DrainageInputs], dict[str, Array]] = lambda run, terrain: run(
        terrain
    )

    def route(
        self, dem: Grid, *, sinks: IntArray = _NO_CELLS, regraded: IntArray = _NO_CELLS
    ) -> FlowDirections:
        """Patch small voids, and give every cell a way downhill, or to one of the `sinks`.

        An embankment on `regraded` cells has no culvert but those that are drawn.
        """
        most_cells = max(_VOID_CELLS, int(_VOID_SQFT / dem.cell_sqft))
        surface = dem.holding(conditioning.patch_voids(dem.values, most_cells))
        marks = [touched(dem, mark.geometry.buffer(_MARK_REACH_FT)) for mark in self.drains.closed]
        sewers = sewer_network(_reaching(dem, self.drains.sewers), surface)
        terrain = DrainageInputs(
            z_ft=surface.values,
            cell_ft=round(dem.cell_ft, 6),
            culverts=_in_cells(dem, self.drains.culverts),
            sewers=[
                line if sewer.below is not None else conditioning.to_the_bottom(dem.values, line)
                for sewer in sewers.sewers
                for line in _in_cells(dem, [sewer.line])
            ],
            closed=marks,
            engine=self.engine,
            sinks=sinks,
            regraded=regraded,
        )
        arrays = self.get_or_compute(drain, terrain)
        placed = zip(self.drains.closed, marks, arrays["is_in_depression"], strict=True)
        idle_marks = [
            mark_closes_nothing(mark.source)
            for mark, cells, is_in_depression in placed
            if cells.size and not is_in_depression
        ]
        return FlowDirections(
            surface=surface,
            directions=arrays["directions"],
            depression_table=arrays["depressions"],
            sewer_cells=arrays["sewers"],
            diagnostics=(*idle_marks, *sewers.diagnostics("layers.storm_sewers")),
        )


def _reaching(dem: Grid, lines: list[Line]) -> list[Line]:
    is_near = shapely.intersects(shapely.box(*dem.bounds), [line.geometry for line in lines])
    return list(compress(lines, is_near))


def _in_cells(dem: Grid, lines: list[Line]) -> list[FloatArray]:
    """Return the parts of lines on a grid. One that runs off it ends just outside."""
    rows, cols = dem.values.shape
    moved = shapely.transform([line.geometry for line in lines], dem.to_cells)
    clipped = shapely.clip_by_rect(moved, -3, -3, cols + 3, rows + 3)
    return [shapely.get_coordinates(part) for line in clipped for part in parts(line, 1)]


def mark_closes_nothing(source: str) -> Diagnostic:
    """Return the warning about a point of the closed depressions layer that is in none."""
    words = f"{source} is in no depression of the DEM, so closes nothing."
    return warning("mark_in_no_depression", words, "layers.closed_depressions")
