"""Joining inlets to one another, so that fewer pipes run side by side to a basin."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from siteanalysis.core.geometry import points_along
from siteanalysis.core.grid import Geometry
from siteanalysis.design.collectors import Collector
from siteanalysis.design.land import PIPES_APART_FT, Land

# The least head that is left for each pipe on the way to a full basin.
_LOSS_FT, _FRICTION_SLOPE = 0.2, 0.0015
# A swale's inlet is brim full at its berm.
_SWALE_DEPTH_FT = 1.0
_WORTH_SHARE = 0.85
_SHALLOWEST_FT, _MOST_UPHILL_FT = 0.5, 0.75


def joined(land: Land, collectors: list[Collector], laid: list[Geometry]) -> list[Collector]:
    """Return some collectors, each piped to a nearer inlet where it can be, and after its host."""
    done: list[Collector] = []
    waiting = sorted(collectors, key=lambda each: each.pipe.length)
    while waiting:
        collector = waiting.pop(0)
        pipes = [*laid, *(each.pipe for each in (*done, *waiting))]
        options = (option for host in done for option in _to_host(land, collector, host, pipes))
        head_ft = _brim_ft(collector) - collector.basin.high_ft
        with_head = (each for each in options if _needed_ft(each, done) <= head_ft)
        done.append(min(with_head, key=lambda each: each.pipe.length, default=collector))
    return done


def highest_water_ft(host: Collector, collectors: Sequence[Collector], basin_ft: float) -> float:
    """Return how high an inlet's water may rise, and leave each above it its share of the head."""
    shares = [
        (_brim_ft(each) - basin_ft) / _needed_ft(each, collectors)
        for each in collectors
        if each is not host and any(below is host for below in _downstream(each, collectors))
    ]
    return basin_ft + _needed_ft(host, collectors) * min(shares, default=math.inf)


def _brim_ft(collector: Collector) -> float:
    return collector.bed_ft + _SWALE_DEPTH_FT * bool(collector.runs)


def _downstream(collector: Collector, others: Sequence[Collector]) -> Iterator[Collector]:
    yield collector
    for host in others:
        if collector.host is not None and host.inlet == collector.host:
            yield from _downstream(host, others)


def _needed_ft(collector: Collector, others: Sequence[Collector]) -> float:
    lengths_ft = [each.pipe.length for each in _downstream(collector, others)]
    return float(_LOSS_FT * len(lengths_ft) + _FRICTION_SLOPE * sum(lengths_ft))


def _to_host(
    land: Land, collector: Collector, host: Collector, pipes: list[Geometry]
) -> Iterator[Collector]:
    if host.basin is not collector.basin or host.bed_ft - collector.bed_ft > _MOST_UPHILL_FT:
        return
    others = [pipe for pipe in pipes if pipe and not pipe.intersects(host.inlet)]
    for way in land.ways_between(collector.inlet, host.inlet):
        if not 2 * PIPES_APART_FT < way.length <= _WORTH_SHARE * collector.pipe.length:
            continue
        lowest_ft = min(host.bed_ft, collector.bed_ft) - _SHALLOWEST_FT
        is_buried = (land.ground_ft(points_along(way, 5)) >= lowest_ft).all()
        crossed, was_crossed = (sum(map(each.crosses, others)) for each in (way, collector.pipe))
        is_clear = land.is_apart(way, others) and crossed <= was_crossed
        if is_buried and is_clear and land.can_lay(way):
            yield replace(collector, pipe=way, host=host.inlet)
