"""The grid on which a site is divided into subcatchments, before the work and after it.

Its cells are laid out from the site's own corner, so a divide does not move with the DEM's cells,
and a proposed surface keeps its curbs and banks on a coarse DEM.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from siteanalysis.core.grid import Box, FloatArray, Geometry, Grid, IntArray, padded, sheet_over
from siteanalysis.measure.cells import burn
from siteanalysis.measure.drainage.site_flow import SiteFlow, flow_over
from siteanalysis.measure.ground.routing import FlowDirections, Router
from siteanalysis.terrain import network

_MARGIN_FT = 130.0
_LEAST_CELL_FT = 2.0
_MOST_CELLS = 400_000
_WALL_FT = 500.0
_REGRADED_FT, _TIES_IN_FT = 0.2, 10.0


def heights_on(sheet: Grid, existing: Grid, proposed: Grid | None = None) -> Grid:
    """Return the proposed surface on some cells, with the existing one wherever it has none."""
    xy = sheet.centers(np.arange(sheet.values.size))
    heights_ft = existing.sample(xy)
    if proposed is not None:
        graded_ft = proposed.sample(xy)
        heights_ft = np.where(np.isnan(graded_ft), heights_ft, graded_ft)
    return sheet.holding(heights_ft.astype(np.float32).reshape(sheet.values.shape))


@dataclass(frozen=True)
class WorkingGrid:
    """The ground over a `box` and a margin. `outer` is the flow on the DEM's own, wider window."""

    site: Geometry
    box: Box
    outer: SiteFlow
    router: Router

    @cached_property
    def existing(self) -> Grid:
        """The heights before the work."""
        west, south, east, north = box = padded(self.box, _MARGIN_FT)
        cell_ft = max(_LEAST_CELL_FT, math.sqrt((east - west) * (north - south) / _MOST_CELLS))
        return heights_on(sheet_over(box, cell_ft, np.False_), self.outer.routing.surface)

    @cached_property
    def before(self) -> SiteFlow:
        """The flow before the work."""
        return flow_over(self.site, self.route(self.existing))

    def finished(self, proposed: Grid | None, limits: Geometry | None = None) -> Grid:
        """Return the heights after the work.

        Past the `limits` of disturbance a proposed surface only repeats the ground, on other cells.
        Its slight differences there would move the divides of land that nobody touches.
        """
        if proposed is None:
            return self.existing
        graded_ft, ground_ft = heights_on(self.existing, proposed).values, self.existing.values
        surface = self.existing.holding(np.where(np.isnan(graded_ft), ground_ft, graded_ft))
        if limits is None:
            return surface
        is_same = np.abs(surface.values - self.existing.values) <= _REGRADED_FT
        is_same &= ~burn(surface, [limits.buffer(_TIES_IN_FT, 2)])
        return surface.holding(np.where(is_same, self.existing.values, surface.values))

    def route(self, surface: Grid, sinks: IntArray | None = None) -> FlowDirections:
        """Route some heights. No water leaves where the wider ground drains toward the site."""
        walled_ft = surface.values.copy()
        walled_ft.ravel()[self._upstream_rim] += _WALL_FT
        routing = Router(self.router.drains, self.router.engine).route(
            surface.holding(walled_ft),
            sinks=np.empty(0, np.int64) if sinks is None else sinks,
            regraded=np.flatnonzero(np.abs(surface.values - self.existing.values) > _REGRADED_FT),
        )
        patched_ft = routing.surface.values.copy()
        patched_ft.ravel()[self._upstream_rim] = surface.values.ravel()[self._upstream_rim]
        return replace(routing, surface=surface.holding(patched_ft), inflow=self._inflow)

    @cached_property
    def _upstream_rim(self) -> IntArray:
        is_rim = np.ones(self.existing.values.shape, bool)
        is_rim[1:-1, 1:-1] = False
        rim = np.flatnonzero(is_rim)
        under = self.outer.routing.surface.cells_at(self.existing.centers(rim))
        return np.asarray(rim[(under >= 0) & (self.outer.exit_of[under] >= 0)])

    def outer_cells(self, margin_ft: float = 0) -> IntArray:
        """Return the cells of the wider window in and around the box of this grid."""
        surface = self.outer.routing.surface
        rows, cols = surface.window(padded(self.existing.bounds, margin_ft))
        return np.ravel(np.ravel_multi_index(tuple(np.mgrid[rows, cols]), surface.values.shape))

    @cached_property
    def _inflow(self) -> FloatArray:
        """Spread what enters each of the wider window's cells over the cells of this grid in it."""
        outer, inner = self.outer.routing, self.existing
        near = self.outer_cells(2 * outer.surface.cell_ft)
        beyond = near[inner.cells_at(outer.surface.centers(near)) < 0]
        entries_xy = outer.surface.centers(network.receivers(outer.directions, beyond))
        enters = inner.cells_at(entries_xy) >= 0
        sqft = outer.flow_accumulation.ravel()[beyond[enters]] * outer.surface.cell_sqft
        across = math.ceil(outer.surface.cell_ft / inner.cell_ft)
        offsets = (np.mgrid[:across, :across].reshape(2, -1).T + 0.5) / across - 0.5
        xy = entries_xy[enters, None] + offsets @ outer.surface.axes
        last_col_row = np.array(inner.values.shape[::-1]) - 2
        cols, rows = inner.to_cells(xy.reshape(-1, 2)).astype(int).clip(1, last_col_row).T
        shares = np.repeat(sqft / len(offsets) / inner.cell_sqft, len(offsets))
        totals = np.bincount(rows * inner.values.shape[1] + cols, shares, inner.values.size)
        return totals.astype(float).reshape(inner.values.shape)
