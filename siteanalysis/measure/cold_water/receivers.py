"""Whether a site or a parcel drains to cold water."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.core.bounds import ColdWater, Receiver
from siteanalysis.core.doubts import ShapeDoubt, doubts_on
from siteanalysis.core.grid import RecordArray
from siteanalysis.core.questions import Question, ask
from siteanalysis.measure.cells import Covered
from siteanalysis.measure.cold_water.destinations import (
    CLOSED,
    COLD,
    NO_GROUND,
    WARM_STREAM,
    FlowDestinations,
    chained_destinations,
)
from siteanalysis.measure.cold_water.stream_network import Waters
from siteanalysis.measure.drainage.site_flow import SiteFlow
from siteanalysis.measure.ground.routing import FlowDirections
from siteanalysis.schema.layers import ColdReach
from siteanalysis.schema.measurements import Downstream

# The ground of one area that has one destination, and the shortest way from it to cold water.
SHARE = np.dtype([("area", "i8"), ("destination", "i8"), ("sqft", "f8"), ("flow_ft", "f8")])
Share = tuple[int, int, float, float]
_SLIVER_FRACTION = 0.01
_SLIVER_SQFT = 1000.0
_ASK_TROUT_STREAMS = ask("trout_streams", "Can you supply the trout streams?", "layers.cold_water")
_ASK_ONWARD = Question(
    "flow_beyond_the_data",
    "Where does the water go after it leaves the data? Supply a wider DEM or the streams.",
    ("layers.regional_dem", "layers.streams"),
    "Where does the water go after it leaves the data? "
    "Supply a wider DEM (layers.regional_dem) or the streams (layers.streams).",
)
_ASK_COMPLETE = ask(
    "streams_complete",
    "The site drains to a mapped stream that meets no cold water. Is there none beyond the data?",
    "settings.streams_complete",
)


def or_stated(cold: ColdWater) -> ColdWater:
    """Add to any question the answer that a site file can give. A study file has no such key."""
    if (asked := cold.question) is None:
        return cold
    words, key = "Or state it from the official map", "site.cold_water"
    question = Question(
        asked.code, f"{asked.words} {words}.", (*asked.keys, key), f"{asked.text} {words} ({key})."
    )
    return replace(cold, question=question)


def destination_shares(destinations: FlowDestinations, covered: Covered) -> RecordArray:
    """Return one SHARE for each destination of each area."""
    codes = destinations.codes.values.ravel()[covered.cells]
    # Cells come in runs of one destination, so only one key of each run need be sorted.
    starts = covered.runs(codes)
    keys, share = np.unique(
        (covered.area[starts] << 16) + (codes[starts] - NO_GROUND), return_inverse=True
    )
    shares = np.zeros(keys.size, SHARE)
    shares["area"], shares["destination"] = keys >> 16, (keys & 0xFFFF) + NO_GROUND
    shares["sqft"] = np.bincount(share, np.add.reduceat(covered.sqft, starts), keys.size)
    shares["flow_ft"] = np.inf
    flow_ft = destinations.flow_ft.ravel()[covered.cells]
    np.minimum.at(shares["flow_ft"], share, np.minimum.reduceat(flow_ft, starts))
    return shares


def cold_water_from(
    shares: Iterable[Share],
    receivers: Sequence[Receiver] | None,
    area_sqft: float,
    *,
    streams_complete: bool,
) -> ColdWater:
    """Decide for one area. `receivers` is None where there is no cold-water layer.

    For 140-11B(6). It is yes if more than a sliver, min(1% of the area, 1,000 sq ft), drains to
    cold water. It is no only if all but a sliver ends in a closed depression or, where
    `streams_complete`, in a stream that meets none. Only flow on the surface is traced.
    """
    if receivers is None:
        return ColdWater(None, None, "no cold-water layer", _ASK_TROUT_STREAMS)
    sqft: dict[int, float] = {}
    flow_ft: dict[int, float] = {}
    for _, destination, part_sqft, part_ft in shares:
        sqft[destination] = sqft.get(destination, 0) + part_sqft
        flow_ft[destination] = min(flow_ft.get(destination, part_ft), part_ft)
    cold = sorted(
        (destination for destination in sqft if destination >= COLD),
        key=lambda destination: -sqft[destination],
    )
    cold_sqft = sum(sqft[destination] for destination in cold)
    sliver_sqft = min(_SLIVER_FRACTION * area_sqft, _SLIVER_SQFT)
    fraction, source = min(cold_sqft / area_sqft, 1.0), "flow traced on the DEM"
    if cold_sqft > sliver_sqft:
        reached = [
            cold[0],
            *(destination for destination in cold[1:] if sqft[destination] > sliver_sqft),
        ]
        names = tuple(receivers[destination - COLD] for destination in reached)
        return ColdWater(
            drains_there=True,
            fraction=fraction,
            source=source,
            question=None,
            receivers=names,
            flow_ft=flow_ft[cold[0]],
        )
    open_sqft = area_sqft - sqft.get(CLOSED, 0)
    if open_sqft - sqft.get(WARM_STREAM, 0) > sliver_sqft:
        question = _ASK_ONWARD
    elif open_sqft > sliver_sqft and not streams_complete:
        question = _ASK_COMPLETE
    else:
        return ColdWater(False, fraction, source)
    return ColdWater(None, fraction or None, source, question)


def deciding_destination(
    shares: Sequence[Share], cold: ColdWater, not_cold: Collection[int]
) -> int:
    """Return the destination that takes most of the ground on which an area's answer rests."""
    sqft: dict[int, float] = defaultdict(float)
    for _, destination, part_sqft, _ in shares:
        if destination != NO_GROUND and (destination >= COLD) == bool(cold.drains_there):
            sqft[destination] += part_sqft
    if cold.drains_there is None and (in_doubt := sqft.keys() - not_cold):
        return max(sorted(in_doubt), key=sqft.__getitem__)
    return max(sqft, key=sqft.__getitem__, default=NO_GROUND)


def site_cold_water(
    flow: SiteFlow,
    routings: list[FlowDirections],
    waters: Waters | None,
    site_sqft: float,
    *,
    streams_complete: bool,
) -> ColdWater:
    """Decide for a site. `routings` start with its own, and go on to coarser ones downstream."""
    if waters is None:
        return cold_water_from([], None, site_sqft, streams_complete=streams_complete)
    on_site = Covered(np.zeros(flow.cells.size, np.int64), flow.cells, flow.sqft, 1)
    shares = destination_shares(chained_destinations(routings, waters)[0], on_site).tolist()
    return cold_water_from(shares, waters.receivers, site_sqft, streams_complete=streams_complete)


def receiver_of(downstream: Downstream, reaches: Sequence[ColdReach]) -> Receiver | None:
    """Return the cold water in which a way downstream ends, if it ends in any."""
    if downstream.ends != "cold_water":
        return None
    end = shapely.get_point(downstream.geometry, -1)
    return min(reaches, key=lambda reach: reach.geometry.distance(end)).receiver


def with_doubts(cold: ColdWater, doubts: Iterable[ShapeDoubt]) -> ColdWater:
    """Leave a "no" open where a layer that the trace rests on may hold more than was read."""
    doubt = next(iter(doubts_on("cold_water", doubts)), None)
    if doubt is None or cold.drains_there is not False:
        return cold
    return ColdWater(None, cold.fraction or None, cold.source, doubt.question)
