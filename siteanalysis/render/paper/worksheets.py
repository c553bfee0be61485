"""The runoff tables: the summary of peaks, and TR-55's worksheets."""

from typing import Any

from siteanalysis.render import wording
from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.schema.package import Flows
from siteanalysis.schema.runoff_result import Condition, Runoff, SubareaRunoff, TravelTime

CONDITIONS = {"pre": "existing", "post": "developed"}
# TR-55 worksheet 3's lines for each kind of flow: its number, its name, and what to show.
_TRAVEL_LINES = {
    "Sheet flow": ("sheet", [(2, "n"), (3, "L"), (4, "P2"), (5, "s"), (6, "Tt")]),
    "Shallow concentrated flow": ("shallow", [(8, "L"), (9, "s"), (10, "V"), (11, "Tt")]),
    "Channel flow": (
        "channel",
        [(14, "r"), (15, "s"), (16, "n"), (17, "V"), (18, "L"), (19, "Tt")],
    ),
    "Pipe flow": ("pipe", [(14, "r"), (15, "s"), (16, "n"), (17, "V"), (18, "L"), (19, "Tt")]),
}
_TRAVEL_VALUES = {
    "n": ("Manning's roughness, n", 3),
    "L": ("Flow length, L (ft)", 0),
    "P2": ("Two-year 24-hour rainfall, P2 (in)", 2),
    "s": ("Slope, s (ft/ft)", 4),
    "r": ("Hydraulic radius, r (ft)", 2),
    "V": ("Velocity, V (ft/s)", 2),
    "Tt": ("Travel time, Tt (h)", 3),
}


def peaks(runoff: Runoff) -> Table:
    """Return the summary that the stormwater plan has to hold."""
    rows: list[list[Any]] = []
    for outlet in runoff.outlets:
        name, before = Marked(outlet.name, bold=True), [outlet.pre_cn, outlet.pre_tc_min]
        storms, after = outlet.storms, [outlet.post_cn, outlet.post_tc_min]
        detained = [Marked(s.post_detained_cfs, alarm=s.rises_with_run_on) for s in storms]
        rows.append([name, "Existing", *before, *(s.pre_cfs for s in storms)])
        if runoff.ponds:
            rows.append(["", "Developed, no detention", *after, *(s.post_cfs for s in storms)])
        rows.append(
            ["", f"Developed, {'with' if runoff.ponds else 'no'} detention", *after, *detained]
        )
        if outlet.counts_run_on:
            own = [Marked(s.own_post_cfs, alarm=s.rises_alone) for s in storms]
            rows.append(["", "Site alone, existing", "", "", *(s.own_pre_cfs for s in storms)])
            rows.append(["", "Site alone, developed", "", "", *own])
    storms = runoff.outlets[0].storms
    columns = [("Outlet", None), ("Condition", None), ("CN", 1), ("Tc, min", 1)]
    columns += [(f"{storm.years}-yr, {storm.rain_in:g} in", 2) for storm in storms]
    notes = []
    if any(storm.rises for outlet in runoff.outlets for storm in outlet.storms):
        notes.append("\N{BLACK UP-POINTING TRIANGLE} is over the existing peak.")
    if not runoff.ponds:
        notes.append("No detention is modeled.")
    if any(area.kind == "run_on" and area.is_compared for area in runoff.subareas):
        notes.append(
            "Run-on that enters a pond or changes outlets is in the CN, Tc and peaks, before and "
            "after. The site's own ground has to pass without it too."
        )
    return Table("Peak flow in cfs", columns, rows, " ".join(notes))


def typed_figures(runoff: Runoff) -> Table:
    """Return each figure that was typed or drawn, beside the measured one."""
    rows = [[each.what, each.unit, each.typed, each.measured] for each in runoff.typed_figures]
    columns = [("Figure", None), ("Unit", None), ("Typed or drawn", 2), ("Measured", 2)]
    note = "The typed figure is used. What passes only on it is left to the reviewer."
    return Table("Typed figures", columns, rows, note, [1, 0, 0, 0])


def subareas(runoff: Runoff, tags: dict[tuple[str, Condition], str]) -> Table:
    """Return each subarea as it was routed, with its tag on the sheets."""
    storms = runoff.subareas[0].storms
    columns = [
        ("Subarea", None),
        ("Condition", None),
        ("Goes to", None),
        ("Acres", 3),
        ("CN", 1),
        ("Tc, min", 1),
    ]
    columns += [(f"{storm.years}-yr cfs", 2) for storm in storms]
    rows = [
        [
            f"{tags.get((a.name, a.condition), '')} {a.name}".strip(),
            CONDITIONS[a.condition],
            a.to,
            a.acres,
            a.cn,
            a.tc_min,
            *(s.peak_cfs for s in a.storms),
        ]
        for a in runoff.subareas
    ]
    note = "E, P and R are the tags on the drainage sheets: existing, proposed and run-on."
    return Table("Subareas as routed", columns, rows, note, [1.7, 0, 1, *[0] * (len(columns) - 3)])


def curve_number(area: SubareaRunoff, runoff: Runoff) -> Table:
    """Return TR-55 worksheet 2."""
    rows: list[list[Any]] = [
        [
            part.soil_group,
            wording.cover_words(part.cover),
            part.cn,
            part.acres,
            part.cn * part.acres,
        ]
        for part in area.covers
    ]
    acres, product = (sum(row[column] for row in rows) for column in (3, 4))
    rows.append(["", Marked("Totals", bold=True), "", acres, product])
    rows.append(
        [
            "",
            Marked("Weighted CN = total product / total area", bold=True),
            Marked(area.cn, bold=True, digits=2),
            "",
            "",
        ]
    )
    depths = [
        f"{storm.years}-year P = {storm.rain_in:g} in, Q = {own.runoff_in:.2f} in"
        for storm, own in zip(runoff.outlets[0].storms, area.storms, strict=True)
    ]
    columns = [
        ("Soil group", None),
        ("Cover, treatment and condition", None),
        ("CN", 1),
        ("Acres", 3),
        ("CN \N{MULTIPLICATION SIGN} acres", 2),
    ]
    note = f"Runoff: {'; '.join(depths)}."
    if area.connected_acres:
        note += f" The {area.connected_acres:.3f} acres of directly connected paving run off alone."
    if any(part.cn == 100 for part in area.covers) and area.developed_acres:
        note += " So does a permanent pool."
    return Table(f"{area.name}, {CONDITIONS[area.condition]}", columns, rows, note, [0, 1, 0, 0, 0])


def travel_times(area: SubareaRunoff, flows: Flows) -> list[Table]:
    """Return TR-55 worksheet 3 for a subarea, and for any connected paving in it."""
    title = f"{area.name}, {CONDITIONS[area.condition]}"
    tables = [_travel_time(title, area.travel, area.tc_min, flows)] if area.travel else []
    if area.connected_tc_min:
        title += ": connected paving"
        tables.append(_travel_time(title, area.connected_travel, area.connected_tc_min, flows))
    return tables


def _travel_time(title: str, travel: list[TravelTime], tc_min: float, flows: Flows) -> Table:
    """Return a worksheet, with a column for each segment of a kind."""

    def values(segment: TravelTime) -> dict[str, float | None]:
        return {
            "n": segment.manning_n,
            "L": segment.length_ft,
            "P2": flows.two_year_in,
            "s": segment.slope_pct / 100,
            "r": segment.hydraulic_radius_ft,
            "Tt": segment.minutes / 60,
            "V": segment.length_ft / segment.minutes / 60 if segment.minutes else None,
        }

    by_kind = {
        name: [s for s in travel if s.kind == kind] for name, (kind, _) in _TRAVEL_LINES.items()
    }
    width = max(1, *map(len, by_kind.values()))
    rows: list[list[Any]] = []
    for name, segments in ((name, segments) for name, segments in by_kind.items() if segments):
        rows.append([Marked(name, bold=True), *[""] * width])
        for number, key in _TRAVEL_LINES[name][1]:
            words, digits = _TRAVEL_VALUES[key]
            cells = [Marked(values(segment)[key], digits=digits) for segment in segments]
            rows.append([f"{number}. {words}", *cells, *[""] * (width - len(cells))])
    total_min = sum(segment.minutes for segment in travel)
    rows.append(["20. Sum of the travel times (min)", *[""] * (width - 1), total_min])
    rows.append(
        [Marked("Tc used (min)", bold=True), *[""] * (width - 1), Marked(tc_min, bold=True)]
    )
    note = ""
    if abs(total_min - tc_min) > 0.15:
        note = "Tc is taken as no less than 6 minutes."
    columns = [("Line", None), *((f"Segment {n + 1}", 1) for n in range(width))]
    return Table(title, columns, rows, note)
