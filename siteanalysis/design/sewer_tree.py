"""Joining inlets to one another, so that fewer pipes run side by side to a basin."""

from collections.abc import Iterator
from dataclasses import replace

from siteanalysis.core.geometry import points_along
from siteanalysis.core.grid import Geometry
from siteanalysis.design.collectors import Collector
from siteanalysis.design.land import PIPES_APART_FT, Land

# An inlet drains to one that may be brim full, so it stands higher by its pipe's losses.
_LOSS_FT, _FRICTION_SLOPE = 0.1, 0.0018
# A swale's inlet is brim full at its berm.
_SWALE_DEPTH_FT = 1.0
_WORTH_SHARE = 0.85
_SHALLOWEST_FT = 0.5


def joined(land: Land, collectors: list[Collector], laid: list[Geometry]) -> list[Collector]:
    """Return some collectors, each piped to a nearer inlet where it can be, and after its host."""
    done: list[Collector] = []
    waiting = sorted(collectors, key=lambda each: each.pipe.length)
    while waiting:
        collector = waiting.pop(0)
        pipes = [*laid, *(each.pipe for each in (*done, *waiting))]
        options = (option for host in done for option in _to_host(land, collector, host, pipes))
        done.append(min(options, key=lambda each: each.pipe.length, default=collector))
    return done


def _to_host(
    land: Land, collector: Collector, host: Collector, pipes: list[Geometry]
) -> Iterator[Collector]:
    if host.basin is not collector.basin:
        return
    head_ft = collector.bed_ft - host.bed_ft - _SWALE_DEPTH_FT * bool(host.runs)
    longest_ft = min((head_ft - _LOSS_FT) / _FRICTION_SLOPE, _WORTH_SHARE * collector.pipe.length)
    others = [pipe for pipe in pipes if pipe and not pipe.intersects(host.inlet)]
    for way in land.ways_between(collector.inlet, host.inlet):
        if not 2 * PIPES_APART_FT < way.length <= longest_ft:
            continue
        is_buried = (land.ground_ft(points_along(way, 5)) >= host.bed_ft - _SHALLOWEST_FT).all()
        crossed, was_crossed = (sum(map(each.crosses, others)) for each in (way, collector.pipe))
        is_clear = land.is_apart(way, others) and crossed <= was_crossed
        if is_buried and is_clear and land.can_lay(way):
            yield replace(collector, pipe=way, host=host.inlet)
