"""Picking out the part of a study's layers that is near one place."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import numpy as np
import shapely

from siteanalysis.core.geometry import multipolygon, parts
from siteanalysis.core.grid import Box, Geometry, IntArray, padded
from siteanalysis.schema.layers import ContextLayers, Drains

_Item = TypeVar("_Item")


class _Index(Generic[_Item]):
    def __init__(self, items: Sequence[_Item] | None) -> None:
        self._items = items
        shapes: list[Any] = [getattr(item, "geometry", item) for item in items or []]
        self._tree = shapely.STRtree(shapes)

    def numbers(self, box: Box) -> IntArray:
        return np.sort(self._tree.query(shapely.box(*box)))

    def within(self, box: Box) -> list[_Item] | None:
        return None if self._items is None else [self._items[i] for i in self.numbers(box)]


def _pieces(shape: Geometry | None) -> "_Index[Geometry]":
    return _Index(None if shape is None else [*parts(shape, 2), *parts(shape, 1)])


class LayerIndex:
    """A study's layers, searchable by box."""

    def __init__(self, around: ContextLayers) -> None:
        self.whole = around
        self._parcels, self._soils = _Index(around.parcels), _Index(around.soils)
        self._streams, self._cold = _Index(around.streams), _Index(around.cold_reaches)
        self._open_water, drains = _pieces(around.open_water), around.drains
        self._culverts, self._sewers = _Index(drains.culverts), _Index(drains.sewers)
        self._closed = _Index(drains.closed)
        self._roads, self._buildings = _pieces(around.roads), _pieces(around.buildings)
        self._wetlands, self._floodplain = _pieces(around.wetlands), _pieces(around.floodplain)

    def soil_numbers(self, box: Box) -> IntArray:
        """Return where each of the soil polygons of `within` stands in the whole layer."""
        return self._soils.numbers(box)

    def within(self, box: Box, drains_ft: float = 0) -> ContextLayers:
        """Return the shapes that reach into a box, whole, and the drains up to so far beyond it."""

        def area(index: _Index[Geometry]) -> Geometry | None:
            polygons = index.within(box)
            return None if polygons is None else multipolygon(polygons)

        roads, wider = self._roads.within(box), padded(box, drains_ft)
        return ContextLayers(
            parcels=self._parcels.within(box) or [],
            soils=self._soils.within(box),
            streams=self._streams.within(box),
            open_water=area(self._open_water),
            cold_reaches=self._cold.within(box),
            drains=Drains(
                self._culverts.within(wider) or [],
                self._sewers.within(wider) or [],
                self._closed.within(wider) or [],
            ),
            boundary=self.whole.boundary,
            roads=None if roads is None else shapely.GeometryCollection(roads),
            wetlands=area(self._wetlands),
            floodplain=area(self._floodplain),
            buildings=area(self._buildings),
            doubts=self.whole.doubts,
            blank=self.whole.blank,
        )
