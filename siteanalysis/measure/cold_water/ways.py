"""The way that each parcel's water takes: over fine cells, over the region, then along streams.

It is the trace that gave the parcel its answer, kept as points so that a map can draw it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from siteanalysis.core.grid import FloatArray, GeometryArray, Grid, IntArray, RecordArray
from siteanalysis.measure.cells import Covered, coverages
from siteanalysis.measure.cold_water.destinations import (
    CLOSED,
    COLD,
    DOUBTFUL_STREAM,
    LEAVES_DATA,
    NO_GROUND,
    WARM_STREAM,
    FlowDestinations,
)
from siteanalysis.measure.cold_water.region import Region
from siteanalysis.measure.cold_water.way_points import (
    ARRIVES,
    RUNS_OFF,
    along_streams,
    continued,
    simplified,
)
from siteanalysis.schema.cold_water import WAY_POINT, WayEnd, Ways
from siteanalysis.terrain import network, paths
from siteanalysis.terrain.compiled import LEAVES

# Where the way from one area to one destination begins. The least `rank` is the best place.
START = np.dtype(
    [("area", "i8"), ("destination", "i8"), ("rank", "f8"), ("xy", "f8", 2), ("first", "i8")]
)
_ENDS: dict[int, WayEnd] = {
    LEAVES_DATA: "leaves_data",
    WARM_STREAM: "warm_stream",
    DOUBTFUL_STREAM: "doubtful_stream",
    CLOSED: "closed",
}
_TOLERANCE_CELLS = 1.0
_LEAST_TOLERANCE_FT = 4.0


@dataclass(frozen=True)
class BlockWays:
    """The `ways` from the `starts` of some `areas`, to the edges of their blocks at most.

    `unseen` are the numbers of the areas that the DEM misses altogether. Each area's way is the
    one to its own of the `destinations`.
    """

    ways: Ways
    starts: RecordArray
    areas: GeometryArray
    unseen: IntArray
    destinations: list[int]


def share_starts(destinations: FlowDestinations, heights: Grid, covered: Covered) -> RecordArray:
    """Return a START for each destination of each area, without its `first`.

    A way to cold water is the shortest, whose length is the parcel's flow distance. Any other
    starts at the lowest ground. `heights` are on the same cells as the destinations.
    """
    codes = destinations.codes.values.ravel()[covered.cells]
    rank = np.fmin(heights.values, np.inf, dtype=destinations.flow_ft.dtype)
    np.copyto(rank, destinations.flow_ft, where=destinations.codes.values >= COLD)
    rank = rank.ravel()[covered.cells]
    least = paths.least_of_runs(covered.runs(codes), rank)
    least = least[codes[least] != NO_GROUND]
    starts = np.zeros(least.size, START)
    starts["area"], starts["destination"] = covered.area[least], codes[least]
    starts["rank"], starts["xy"] = rank[least], destinations.codes.centers(covered.cells[least])
    return starts[_best(starts)]


def _best(starts: RecordArray) -> IntArray:
    """Return the place of the best start for each destination of each area."""
    order = np.argsort(starts["rank"], kind="stable")
    keys = (starts["area"] << 16) + starts["destination"]
    return order[np.unique(keys[order], return_index=True)[1]]


def ways_on(destinations: FlowDestinations, directions: IntArray, xy: FloatArray) -> Ways:
    """Follow the water from some points on a grid, until it arrives, runs off the grid or stops."""
    grid = destinations.codes
    starts, arrives = grid.cells_at(xy), np.zeros(directions.size, bool)
    arrives[destinations.arrivals] = True
    cells = paths.cells_below(directions, starts, arrives)
    below = network.receivers(directions, cells)
    points = np.zeros(cells.size, WAY_POINT)
    points["xy"] = grid.centers(cells)
    points["onward"] = np.select(
        [arrives[cells], directions.ravel()[cells] == LEAVES, below == cells],
        [ARRIVES, RUNS_OFF, -1],
        np.searchsorted(cells, below),
    )
    tolerance_ft = max(_TOLERANCE_CELLS * grid.cell_ft, _LEAST_TOLERANCE_FT)
    return simplified(Ways(points, np.searchsorted(cells, starts)), tolerance_ft)


def whole_ways(
    found: BlockWays, region: Region, areas: Sequence[int | None]
) -> tuple[Ways, list[WayEnd | None]]:
    """Return the whole way of each of some areas, by its number, and what that ends in."""
    wanted = [None if area is None else (area, found.destinations[area]) for area in areas]
    ways, starts = _with_unseen(found, region)
    best = _best(starts)
    keys = zip(starts["area"][best].tolist(), starts["destination"][best].tolist(), strict=True)
    first_of = dict(zip(keys, ways.first[best].tolist(), strict=True))
    first = np.array([first_of.get(key, -1) if key else -1 for key in wanted], np.int64)
    ways = _over_the_region(Ways(ways.points, first), region)
    arriving = np.flatnonzero(ways.points["onward"] == ARRIVES)
    ways = continued(ways, arriving, along_streams(region.waters, ways.points["xy"][arriving]))
    np.maximum(ways.points["onward"], -1, out=ways.points["onward"])
    ends = [
        _ENDS.get(key[1], "cold_water") if key and point >= 0 else None
        for key, point in zip(wanted, first.tolist(), strict=True)
    ]
    return simplified(ways, _LEAST_TOLERANCE_FT), ends


def _with_unseen(found: BlockWays, region: Region) -> tuple[Ways, RecordArray]:
    """Add the ways of the areas that only the region's widest grid shows."""
    widest = region.destinations[-1]
    covered = coverages(widest.codes, found.areas[found.unseen])
    if not covered.cells.size:
        return found.ways, found.starts
    # The region keeps no heights for its own cells, so any cell will do where none is nearest.
    level = widest.codes.holding(np.broadcast_to(np.float32(0), widest.codes.values.shape))
    starts = share_starts(widest, level, covered)
    starts["area"] = found.unseen[starts["area"]]
    own = ways_on(widest, region.directions[-1], starts["xy"])
    return Ways.side_by_side([found.ways, own]), np.concatenate([found.starts, starts])


def _over_the_region(ways: Ways, region: Region) -> Ways:
    """Carry what runs off a grid on over the first coarser one that has ground there."""
    for destinations, directions in zip(region.destinations, region.directions, strict=True):
        leaving = np.flatnonzero(ways.points["onward"] == RUNS_OFF)
        cells = destinations.codes.cells_at(ways.points["xy"][leaving])
        here = leaving[(cells >= 0) & (destinations.codes.values.ravel()[cells] != NO_GROUND)]
        ways = continued(ways, here, ways_on(destinations, directions, ways.points["xy"][here]))
    return ways
