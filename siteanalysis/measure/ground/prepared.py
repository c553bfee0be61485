"""Preparing the ground: the slow step, done once before any proposal is measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from siteanalysis.core.doubts import HeightDoubt
from siteanalysis.core.geometry import line_array
from siteanalysis.core.grid import Box, Grid
from siteanalysis.measure.channels.gaps import bridge_gaps
from siteanalysis.measure.channels.troughs import TroughDepths
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.measure.ground.slope_ranges import SlopeRange, slope_ranges
from siteanalysis.schema.layers import Line
from siteanalysis.schema.study import Settings
from siteanalysis.terrain import conditioning, richdem_engine
from siteanalysis.terrain.channels import DerivedChannel, derive_channels
from siteanalysis.terrain.slope import slope_pct, smoothing_cells

# Cells larger than this hide ditches and banks.
COARSE_CELL_FT = 17.0


@dataclass(frozen=True)
class PreparedTerrain:
    """The terrain around a site.

    `channel_gaps` join channels that are in line, across ground that shows none. `doubts` are
    those about the DEM's heights, and `slope_ranges` what they and its cells leave open.
    """

    dem: Grid
    slope: Grid
    smoothing_cells: int
    routing: FlowDirections
    channels: list[Line]
    channel_gaps: list[Line]
    doubts: list[HeightDoubt]
    slope_ranges: list[SlopeRange]

    @cached_property
    def trough_depths(self) -> TroughDepths:
        """Where its ground dips faintly, as far as that has been asked."""
        return TroughDepths(self.dem)


def slope_of(dem: Grid, settings: Settings) -> tuple[Grid, Grid]:
    """Return a DEM with its smallest voids patched, and its slope."""
    # A void too small to hide a steep patch need not leave the slope in doubt.
    most_cells = int(np.ceil(settings.slope_min_patch_sqft / dem.cell_sqft)) - 1
    patched = conditioning.patch_voids(dem.values, most_cells)
    window = smoothing_cells(dem.cell_ft, settings.slope_smoothing_ft)
    engine = richdem_engine.slope_pct if settings.terrain_engine == "richdem" else slope_pct
    return dem.holding(patched), dem.holding(engine(patched, dem.cell_ft, window))


def prepare_ground(
    dem: Grid,
    routing: FlowDirections,
    box: Box,
    settings: Settings,
    doubts: Sequence[HeightDoubt] = (),
) -> PreparedTerrain:
    """Derive slope and channels within a box, from the unconditioned DEM."""
    near, slope = slope_of(dem.crop(box), settings)
    part = dem.window(box)
    derived = derive_channels(
        routing.surface.values[part],
        routing.directions[part],
        routing.flow_accumulation[part],
        dem.cell_ft,
    )
    channels = _as_lines(derived, near)
    bridges, gaps = bridge_gaps(channels, near)
    window_cells = smoothing_cells(dem.cell_ft, settings.slope_smoothing_ft)
    here = [doubt for doubt in doubts if doubt.reaches(shapely.box(*box))]
    return PreparedTerrain(
        dem=near,
        slope=slope,
        smoothing_cells=window_cells,
        routing=routing,
        channels=channels + bridges,
        channel_gaps=gaps,
        doubts=here,
        slope_ranges=slope_ranges(near, slope, window_cells, here),
    )


def _as_lines(pieces: list[DerivedChannel], grid: Grid) -> list[Line]:
    if not pieces:
        return []
    owner = np.repeat(np.arange(len(pieces)), [len(piece.col_row) for piece in pieces])
    xy = grid.to_feet(np.concatenate([piece.col_row for piece in pieces]))
    lines = line_array(xy, indices=owner)
    return [Line(line, piece.width_ft) for line, piece in zip(lines, pieces, strict=True)]
