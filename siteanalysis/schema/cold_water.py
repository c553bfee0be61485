"""What the cold-water map shows besides its parcels and watersheds. All is in ground feet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from siteanalysis.core.grid import Geometry, Grid, IntArray, RecordArray

WAY_POINT = np.dtype([("xy", "f8", 2), ("onward", "i8")])
WayEnd = Literal["cold_water", "closed", "warm_stream", "doubtful_stream", "leaves_data"]


@dataclass(frozen=True)
class Ways:
    """The ways of water from many places. Where they have joined, they share their points.

    Each of the `points` is a WAY_POINT, whose `onward` is the number of the next, or -1 at an end.
    `first` has each way's first point, or -1 if there is no way.
    """

    points: RecordArray
    first: IntArray

    @classmethod
    def side_by_side(cls, several: Sequence["Ways"]) -> "Ways":
        """Return the ways of several as one, in their order."""
        points, first, count = [np.empty(0, WAY_POINT)], [np.empty(0, np.int64)], 0
        for ways in several:
            own = ways.points.copy()
            own["onward"][own["onward"] >= 0] += count
            points.append(own)
            first.append(np.where(ways.first >= 0, ways.first + count, -1))
            count += own.size
        return cls(np.concatenate(points), np.concatenate(first))


@dataclass(frozen=True)
class NamedLine:
    """A street or a stream, with what a map calls it."""

    name: str
    geometry: Geometry


@dataclass(frozen=True, kw_only=True)
class ColdWaterScene:
    """The ground outside the watersheds, the parcels' ways, and the names to write.

    `ways` and `way_ends` follow the result's parcels. The points are in walking order: each way's
    own run on from one to the next, until they meet those of an earlier way.
    """

    not_cold: Geometry | None = None
    undetermined: Geometry | None = None
    divides: Geometry | None = None
    region_heights: Grid | None = None
    ways: Ways | None = None
    way_ends: list[WayEnd | None] = field(default_factory=list)
    roads: Geometry | None = None
    street_names: list[NamedLine] = field(default_factory=list)
    stream_names: list[NamedLine] = field(default_factory=list)
