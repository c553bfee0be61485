"""One part of the network: its numbers, its hydrographs, its section and what can be changed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from siteanalysis.app.design.sections import ditch_section, pond_section, reach_profile, series
from siteanalysis.core.grid import Geometry
from siteanalysis.core.series import Series
from siteanalysis.render import wording
from siteanalysis.schema.runoff_result import (
    OutletRunoff,
    PondRunoff,
    ReachRunoff,
    Runoff,
    SubareaRunoff,
)
from siteanalysis.schema.structures import Device, Pond, Reach
from siteanalysis.stormwater.simulation import Simulation, StormRun
from siteanalysis.workflows.site import Analysis

_Json = dict[str, Any]
# Each line of a chart in one storm: its name, its style, and its values if any water gets there.
_Lines = list[tuple[str, str, Series | None]]
_MOST_POINTS = 200
_BEFORE_PEAK_H, _AFTER_PEAK_H, _STAGE_SPAN_H = 1.5, 3.0, (6.0, 48.0)
_SIZES = {
    "diameter_in": "Diameter, in",
    "width_in": "Width, in",
    "height_in": "Height, in",
    "span_in": "Span, in",
    "rise_in": "Rise, in",
    "length_ft": "Length, ft",
    "breadth_ft": "Breadth, ft",
    "angle_deg": "Angle, degrees",
    "open_area_sqft": "Open area, sq ft",
    "perimeter_ft": "Perimeter, ft",
    "bottom_width_ft": "Bed, ft",
    "side_slope": "Sides, to 1",
    "depth_ft": "Depth, ft",
    "slope_pct": "Slope, %",
    "invert_ft": "Invert, ft",
    "outlet_invert_ft": "Outlet invert, ft",
    "count": "How many",
    "manning_n": "Manning's n",
    "permissible_fps": "Stands, fps",
    "permissible_psf": "Stands, psf",
    "infiltration_in_per_h": "Infiltration, in/h",
}
_PONDS = {"wet": "Wet pond", "dry": "Dry basin", "infiltration": "Infiltration basin"}
_PONDS |= {"bioretention": "Bioretention cell", "buried": "Buried storage"}


def part(part_id: str, analysis: Analysis) -> _Json | None:
    """Describe the part with an id of the network's or the map's, if the site still has it."""
    kind, _, name = part_id.partition(":")
    runoff, simulation = analysis.result.runoff, analysis.compliance.simulation
    described = None
    if simulation is None:
        return None
    for area in runoff.subareas:
        if (area.condition, area.name) == (kind, name):
            described = _subarea(area, simulation)
    for outlet in runoff.outlets if kind == "outlet" else []:
        if outlet.name == name:
            described = _outlet(outlet, simulation)
    for record in nodes_of(runoff) if kind == "node" else []:
        node = simulation.network.nodes[record.name]
        if record.name == name and isinstance(record, PondRunoff) and isinstance(node, Pond):
            described = _pond(record, node, simulation, analysis)
        elif record.name == name and isinstance(record, ReachRunoff) and isinstance(node, Reach):
            described = _reach(record, node, simulation, analysis)
    return described and {"id": part_id, "name": name, "sizes": [], "sections": []} | described


def nodes_of(runoff: Runoff) -> list[PondRunoff | ReachRunoff]:
    """Return the ponds and reaches that were routed."""
    return [*runoff.ponds, *runoff.reaches]


def area_name(area: SubareaRunoff) -> str:
    """Tell a subcatchment from the outlet that it is named for."""
    return f"Area to {area.name}" if area.name == area.outlet else area.name


def _chart(
    title: str,
    unit: str,
    simulation: Simulation,
    lines_in: Callable[[StormRun], _Lines],
    span_h: tuple[float, float] | None = None,
) -> _Json:
    """Return a chart in each storm. It shows the hours around the peaks, and loses no peak."""
    step_h, storms = simulation.network.step_h, dict[int, list[_Json]]()
    for years, run in simulation.runs.items():
        lines = [(name, style, v) for name, style, v in lines_in(run) if v is not None]
        peaks_h = [int(values.argmax()) * step_h for _, _, values in lines if values.any()] or [
            12.0
        ]
        first_h, last_h = span_h or (min(peaks_h) - _BEFORE_PEAK_H, max(peaks_h) + _AFTER_PEAK_H)
        storms[years] = []
        for name, style, values in lines:
            steps = np.arange(max(int(first_h / step_h), 0), min(int(last_h / step_h), values.size))
            peak = np.intersect1d(steps, [values.argmax()])
            shown = np.union1d(steps[:: steps.size // _MOST_POINTS + 1], peak)
            storms[years].append(series(name, style, shown * step_h, values[shown]))
    return {"title": title, "x": "Hours", "y": unit, "storms": storms}


def _table(storms: list[Any], columns: dict[str, str]) -> list[list[str]]:
    """Return a row for each figure, and a column for each storm."""
    rows = [[label, *(getattr(storm, key) for storm in storms)] for key, label in columns.items()]
    return [
        ["Storm", *(f"{storm.years}-yr" for storm in storms)],
        *(
            [label, *("" if value is None else f"{value:,.2f}" for value in values)]
            for label, *values in rows
            if any(values)
        ),
    ]


def _sizes(table: Device | Reach | Pond, title: str, outlet: int | None, *also: str) -> _Json:
    stated = table.model_fields_set | set(also)
    keys = [k for k in _SIZES if k in stated and (k in also or getattr(table, k) is not None)]
    fields = [{"key": key, "label": _SIZES[key], "value": getattr(table, key)} for key in keys]
    return {"title": title, "outlet": outlet, "fields": fields}


def _place_of(name: str, analysis: Analysis) -> Geometry | None:
    structures = analysis.drainage.areas.structures
    return next((each.geometry for each in structures if each.name == name), None)


def _subarea(area: SubareaRunoff, simulation: Simulation) -> _Json:
    def lines(run: StormRun) -> _Lines:
        flows = run.whole.pre if area.condition == "pre" else run.whole.post
        return [("Runoff", "after", flows.subcatchments.get(area.name))]

    covers = [
        f"{wording.cover_words(each.cover)} on {each.soil_group}: "
        f"{each.acres:,.2f} ac, CN {each.cn:g}"
        for each in area.covers
    ]
    travel = [
        f"{leg.kind.capitalize()}, {leg.length_ft:,.0f} ft at {leg.slope_pct:.1f}%: "
        f"{leg.minutes:.1f} min"
        for leg in area.travel
    ]
    when = "now" if area.condition == "pre" else "after the work"
    return {
        "name": area_name(area),
        "what": f"{'Run-on' if area.kind == 'run_on' else 'Subcatchment'}, {when}",
        "facts": [
            ("Area", f"{area.acres:,.2f} ac, of which {area.impervious_acres:,.2f} is impervious"),
            ("Curve number", "\n".join([f"{area.cn:.1f}", *covers])),
            ("Tc", "\n".join([f"{area.tc_min:.1f} min", *travel])),
            ("Drains to", " → ".join([*area.passes, area.outlet])),
        ],
        "table": _table(area.storms, {"runoff_in": "Runoff, in", "peak_cfs": "Peak, cfs"}),
        "charts": [_chart("Hydrograph", "cfs", simulation, lines)],
    }


def _outlet(outlet: OutletRunoff, simulation: Simulation) -> _Json:
    def lines(run: StormRun) -> _Lines:
        undetained = run.undetained.outlets if simulation.network.pond_tables else {}
        return [
            ("Now", "before", run.compared.pre.outlets.get(outlet.name)),
            ("With no pond", "inflow", undetained.get(outlet.name)),
            ("After", "after", run.compared.post.outlets.get(outlet.name)),
        ]

    columns = {"rain_in": "Rain, in", "pre_cfs": "Now, cfs", "post_cfs": "With no pond, cfs"}
    columns |= {"post_detained_cfs": "After, cfs"}
    if outlet.counts_run_on:
        columns |= {"own_pre_cfs": "Site alone now, cfs", "own_post_cfs": "Site alone after, cfs"}
    columns |= {"pre_acft": "Now, ac-ft", "post_acft": "After, ac-ft"}
    conditions = [
        ("Now", outlet.pre_cn, outlet.pre_tc_min),
        ("After", outlet.post_cn, outlet.post_tc_min),
    ]
    return {
        "what": "Outlet from the site",
        "facts": [
            (when, f"CN {cn:.1f}, Tc {tc:.1f} min") for when, cn, tc in conditions if cn and tc
        ],
        "table": _table(outlet.storms, columns),
        "charts": [_chart("Hydrographs", "cfs", simulation, lines)],
    }


def _pond(record: PondRunoff, pond: Pond, simulation: Simulation, analysis: Analysis) -> _Json:
    def flows(run: StormRun) -> _Lines:
        flow = run.whole.post.ponds[pond.name]
        return [("Inflow", "inflow", flow.inflow_cfs), ("Outflow", "after", flow.outflow_cfs)]

    def stage(run: StormRun) -> _Lines:
        stage_ft = run.whole.post.ponds[pond.name].stage_ft
        return [("Top", "before", 0 * stage_ft + record.top_ft), ("Water", "after", stage_ft)]

    facts = [("Floor and top", f"{pond.floor_ft:.2f} to {record.top_ft:.2f} ft")]
    levels_ft = {}
    if record.pool_sqft:
        facts.append(("Pool", f"{record.pool_sqft:,.0f} sq ft, at {record.start_ft:.2f} ft"))
        levels_ft["Pool"] = record.start_ft
    if record.settles_microns:
        facts.append(("Settles", f"Particles over {record.settles_microns:g} microns"))
    levels_ft[f"{record.storms[-1].years}-year"] = record.storms[-1].peak_stage_ft
    columns = {"inflow_cfs": "Inflow, cfs", "outflow_cfs": "Outflow, cfs"}
    columns |= {"peak_stage_ft": "Peak stage, ft", "peak_storage_acft": "Storage, ac-ft"}
    columns |= {"freeboard_ft": "Freeboard, ft", "infiltrated_acft": "Soaked in, ac-ft"}
    sizes = [
        _sizes(device, device.name or device.kind.replace("_", "-").capitalize(), number)
        for number, device in enumerate(pond.outlet)
    ]
    place = _place_of(pond.name, analysis)
    return {
        "what": _PONDS.get(str(record.kind), "Pond"),
        "facts": [*facts, ("Drains to", str(record.to))],
        "table": _table(record.storms, columns | {"drawdown_h": "Drawdown, h"}),
        "charts": [
            _chart("Hydrographs", "cfs", simulation, flows),
            _chart("Stage", "Elevation, ft", simulation, stage, _STAGE_SPAN_H),
        ],
        "sections": [pond_section(pond, place, levels_ft, analysis)] if place else [],
        "sizes": [group for group in (*sizes, _sizes(pond, "Floor", None)) if group["fields"]],
    }


def _reach(record: ReachRunoff, reach: Reach, simulation: Simulation, analysis: Analysis) -> _Json:
    def flows(run: StormRun) -> _Lines:
        return [("Flow", "after", run.whole.post.reaches.get(reach.name))]

    facts = [("Length", f"{reach.length_ft:,.0f} ft, at {100 * reach.slope:.2f}%")]
    if record.is_sized:
        facts.append(("Capacity", f"{record.capacity_cfs:,.1f} cfs"))
    if record.needs_diameter_in:
        needs = f"{record.needs_diameter_in:g} in, to carry its greatest flow"
        facts.append(("Needs", needs if record.is_sized else f"{needs}. It has no size yet"))
    columns = {"discharge_cfs": "Flow, cfs", "depth_ft": "Depth, ft"}
    columns |= {"velocity_fps": "Velocity, fps", "shear_psf": "Shear, psf"}
    columns |= {"headwater_elev_ft": "Headwater, ft", "overtopping_cfs": "Overflow, cfs"}
    place, greatest = _place_of(reach.name, analysis), record.storms[-1]
    sections = [reach_profile(reach, place, analysis)] if place else []
    if reach.kind == "ditch":
        sections.insert(0, ditch_section(reach, f"{greatest.years}-year", greatest.depth_ft))
    sizes = _sizes(reach, "", None, *(() if reach.is_sized else ("diameter_in",)))
    if place:
        sizes["fields"] = [field for field in sizes["fields"] if field["key"] != "length_ft"]
    role = f", the {reach.role.replace('_', ' ')}" if reach.role else ""
    return {
        "what": f"{reach.kind.capitalize()}{role}",
        "facts": [*facts, ("Drains to", str(record.to))],
        "table": _table(record.storms, columns),
        "charts": [_chart("Hydrograph", "cfs", simulation, flows)],
        "sections": sections,
        "sizes": [sizes],
    }
