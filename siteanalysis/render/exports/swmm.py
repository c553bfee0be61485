"""The developed site as an EPA SWMM 5 model, for dynamic wave routing.

SWMM has no NRCS unit hydrograph, so the runoff to each node goes in as an inflow. SWMM routes it.
What has levels keeps them. A reach that has none is set far below the rest, and an ideal pump lifts
its water to the next node, so that it backs nothing up.
"""

import re
from collections import defaultdict
from datetime import datetime, timedelta

import numpy as np

from siteanalysis.core.units import IN_PER_FT
from siteanalysis.render.exports.swmm_devices import TALL_FT, add_devices, add_weir
from siteanalysis.render.exports.swmm_text import SwmmText
from siteanalysis.schema.package import Flows
from siteanalysis.schema.structures import Pond, Reach

_START = datetime(2000, 1, 1)
_NO_LEVEL_FT, _OUTLETS_FT = -2000.0, -3000.0
# An outfall takes one link, so an outlet is a small tank that empties in ten seconds.
_TANK_SQFT, _TANK_CFS_PER_FT = 1000, 100
_OVERFLOW_FT = 100.0
# A pipe that ends on a dry floor has no depth there in SWMM, and so an exit loss that shuts it.
_OVER_FLOOR_FT = 0.01
_SHAPES = {"round": "CIRCULAR", "box": "RECT_CLOSED", "oval": "HORIZ_ELLIPSE"}
_OPTIONS = (
    *("FLOW_UNITS CFS", "FLOW_ROUTING DYNWAVE", "LINK_OFFSETS ELEVATION", "REPORT_STEP 00:01:00"),
    *("ROUTING_STEP 1", "VARIABLE_STEP 0.5", "MINIMUM_STEP 0.1", "HEAD_TOLERANCE 0.0005"),
    *("MAX_TRIALS 20", "SURCHARGE_METHOD SLOT"),
)


def swmm_input(title: str, flows: Flows) -> bytes:
    """Return swmm.inp, set to run the largest storm."""
    text, largest = SwmmText(), max(flows.storms)
    for name in flows.storms[largest].outlets:
        outfall = text.name(name, "outfall")
        text.add("OUTFALLS", outfall, _OUTLETS_FT - 1, "FREE")
        _add_tank(text, text.name(name), outfall, _OUTLETS_FT, _OUTLETS_FT)
    for node in flows.nodes.values():
        if isinstance(node, Reach):
            _add_reach(text, node, flows)
        else:
            _add_pond(text, node, flows)
    _add_runoff(text, flows)
    steps = len(next(iter(flows.storms[largest].subareas.values())))
    end = _START + timedelta(hours=int(steps * flows.step_h))
    which = f"Developed, {largest}-year storm."
    if others := " or ".join(f"_{years}yr" for years in flows.storms if years != largest):
        which += f" For another, change _{largest}yr under INFLOWS to {others}."
    head = [
        *("[TITLE]", f"Site: {re.sub(r'[^A-Za-z0-9 .,-]', ' ', title)[:70]}", which, ""),
        *("[OPTIONS]", *_OPTIONS),
        *(f"START_DATE {_START:%m/%d/%Y}", "START_TIME 00:00:00"),
        *(f"END_DATE {end:%m/%d/%Y}", f"END_TIME {end:%H:%M:%S}"),
    ]
    return "\n".join([*head, *text.lines(), "", "[REPORT]", "NODES ALL", "LINKS ALL", ""]).encode()


def _add_runoff(text: SwmmText, flows: Flows) -> None:
    """Add each node's subcatchments as one inflow, which is all that SWMM allows it."""
    areas_to = defaultdict(list)
    for area, to in flows.subarea_to.items():
        areas_to[to].append(area)
    for to, areas in areas_to.items():
        series = text.name(to, "runoff")
        text.add("INFLOWS", ";", *(text.name(area, "area") for area in areas[:20]))
        text.add("INFLOWS", text.name(to), "FLOW", f"{series}_{max(flows.storms)}yr")
        for years, storm in flows.storms.items():
            flow_cfs = np.sum([storm.subareas[area] for area in areas], axis=0)
            hours = np.arange(flow_cfs.size) * flows.step_h
            text.curve("TIMESERIES", f"{series}_{years}yr", "", hours, flow_cfs)


def _add_tank(text: SwmmText, tank: str, lower: str, floor_ft: float, level_ft: float) -> None:
    """Add a node whose water stays at about one level, and passes on all that enters."""
    depth_ft = level_ft - floor_ft
    text.add(
        "STORAGE", tank, floor_ft, depth_ft + 500, depth_ft, "FUNCTIONAL", 0, 0, _TANK_SQFT, 0, 0
    )
    rating = "FUNCTIONAL/DEPTH", _TANK_CFS_PER_FT, 1, "YES"
    text.add("OUTLETS", text.name(tank, "on"), tank, lower, level_ft, *rating)


def _free_fall(text: SwmmText, name: str, kind: str, to: str, flows: Flows) -> str:
    """Return a node from which water gets to another, however high that one is."""
    if to not in flows.nodes:
        return text.name(to)
    end = text.name(name, kind)
    text.add("JUNCTIONS", end, _NO_LEVEL_FT - 100, TALL_FT)
    text.add("PUMPS", text.name(end, "on"), end, text.name(to), "*", "ON", 0, 0)
    return end


def _add_pond(text: SwmmText, pond: Pond, flows: Flows) -> None:
    rating, own, to = flows.ratings[pond.name], text.name(pond.name), str(pond.to)
    highest_ft = max(storm.ponds[pond.name][2].max() for storm in flows.storms.values())
    # As far above the top of the bank as it takes, since the rating goes on over the rim.
    used = rating.stage_ft <= max(highest_ft + 1, pond.top_ft)
    floor_ft, depth_ft = pond.floor_ft, rating.stage_ft[used] - pond.floor_ft
    area = text.name(pond.name, "area curve")
    text.add(
        "STORAGE",
        own,
        floor_ft,
        float(depth_ft[-1]),
        rating.start_ft - floor_ft,
        "TABULAR",
        area,
        0,
        0,
    )
    text.curve("CURVES", area, "STORAGE", depth_ft, rating.area_sqft[used])
    ways = {}
    if pond.name in flows.drowned:
        add_devices(text, pond, text.name(to))
    else:
        ways["outlets"] = _free_fall(text, pond.name, "end", to, flows), rating.outflow_cfs[used]
    if rating.seepage_cfs.any():
        text.add("OUTFALLS", text.name(pond.name, "ground"), _OUTLETS_FT, "FREE")
        ways["seepage"] = text.name(pond.name, "ground"), rating.seepage_cfs[used] * (depth_ft > 0)
    for kind, (lower, flow_cfs) in ways.items():
        link = text.name(pond.name, kind)
        text.add("OUTLETS", link, own, lower, floor_ft, "TABULAR/DEPTH", link, "NO")
        text.curve("CURVES", link, "RATING", depth_ft, flow_cfs)


def _add_reach(text: SwmmText, reach: Reach, flows: Flows) -> None:
    own, to = text.name(reach.name), str(reach.to)
    upper_ft, lower_ft = reach.inverts_ft or (
        _NO_LEVEL_FT + reach.slope * reach.length_ft,
        _NO_LEVEL_FT,
    )
    if reach.name in flows.feel_below:
        lower = text.name(to)
        if isinstance(below := flows.nodes[to], Pond):
            lower_ft = max(lower_ft, below.floor_ft + _OVER_FLOOR_FT)
    else:
        lower = _free_fall(text, reach.name, "end", to, flows)
    if reach.tailwater_elev_ft is not None and reach.tailwater_elev_ft > lower_ft:
        _add_tank(
            text, text.name(reach.name, "tailwater"), lower, lower_ft, reach.tailwater_elev_ft
        )
        lower = text.name(reach.name, "tailwater")
    # A junction is as low as any link that enters it.
    entering_ft = [
        _end_ft(n)
        for n in flows.nodes.values()
        if n.to == reach.name and n.name in flows.feel_below
    ]
    text.add("JUNCTIONS", own, min([upper_ft, *entering_ft]), TALL_FT)
    text.add("CONDUITS", own, own, lower, reach.length_ft, reach.manning_n, upper_ft, lower_ft)
    if reach.kind == "ditch":
        sides = reach.bottom_width_ft, reach.side_slope, reach.side_slope
        text.add("XSECTIONS", own, "TRAPEZOIDAL", TALL_FT, *sides)
        return
    inches = reach.rise_in or reach.diameter_in or flows.needs_diameter_in[reach.name]
    rise_ft, span_ft = inches / IN_PER_FT, (reach.span_in or 0) / IN_PER_FT
    entrance, code = flows.entrances[reach.name], 0
    if reach.inverts_ft:
        code = entrance.swmm_code
        text.add("LOSSES", own, entrance.ke, 1, 0)
    text.add("XSECTIONS", own, _SHAPES[entrance.shape], rise_ft, span_ft, 0, 0, reach.count, code)
    spill_ft = reach.spill_ft
    is_drowning = any(flows.nodes[name].to == reach.name for name in flows.drowned)
    if spill_ft is None and reach.kind == "pipe" and reach.is_sized and not is_drowning:
        spill_ft = upper_ft + rise_ft
    if spill_ft is not None:
        beyond = _free_fall(text, reach.name, "overland", reach.overflow_to or to, flows)
        length_ft = _OVERFLOW_FT if reach.road_elev_ft is None else reach.road_length_ft
        add_weir(text, text.name(reach.name, "overflow"), (own, beyond), spill_ft, length_ft)


def _end_ft(node: Pond | Reach) -> float:
    if isinstance(node, Pond):
        return node.outfall_ft
    assert node.inverts_ft
    return node.inverts_ft[1]
