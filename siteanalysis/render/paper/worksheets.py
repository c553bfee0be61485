"""The runoff tables: the summary of peaks, and TR-55's worksheets."""

from typing import Any

from siteanalysis.render import wording
from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.schema.package import Flows
from siteanalysis.schema.runoff_result import Condition, Runoff, SubareaRunoff, TravelTime

CONDITIONS = {"pre": "existing", "post": "developed"}
_LEAST_TIMED_MIN = 0.1
_Tags = dict[tuple[str, Condition], str]
_GROUPS = {"pre": "Existing areas", "post": "Developed areas", "run_on": "Run-on, before and after"}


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
            alone = f"Site alone, {'with detention' if runoff.ponds else 'developed'}"
            rows.append(["", alone, "", "", *own])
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


def subareas(runoff: Runoff, tags: _Tags) -> Table:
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
            _tagged(a, tags),
            CONDITIONS[a.condition],
            a.to,
            a.acres,
            a.cn,
            a.tc_min,
            *(s.peak_cfs for s in a.storms),
        ]
        for a in runoff.subareas
    ]
    note = "E, D and R are the tags on the drainage sheets: existing, developed and run-on."
    return Table("Subareas as routed", columns, rows, note, [1.7, 0, 1, *[0] * (len(columns) - 3)])


def _tagged(area: SubareaRunoff, tags: _Tags) -> str:
    return f"{tags.get((area.name, area.condition), '')} {area.name}".strip()


def _grouped(areas: list[SubareaRunoff]) -> dict[str, list[SubareaRunoff]]:
    """Return the areas under the title of each table that has any."""
    groups = {
        title: [a for a in areas if key == ("run_on" if a.kind == "run_on" else a.condition)]
        for key, title in _GROUPS.items()
    }
    return {title: own for title, own in groups.items() if own}


def _cover_rows(area: SubareaRunoff, name: str) -> list[list[Any]]:
    rows: list[list[Any]] = [
        ["", wording.cover_words(p.cover), p.soil_group, p.cn, p.acres, p.cn * p.acres]
        for p in area.covers
    ]
    if rows[1:]:
        totals = [sum(row[column] for row in rows) for column in (4, 5)]
        rows.append(["", Marked("Weighted CN", bold=True), "", area.cn, *totals])
    rows[0][0], rows[-1][3] = Marked(name, bold=True), Marked(area.cn, bold=True)
    depths_in = [storm.runoff_in for storm in area.storms]
    return [*([*row, *[""] * len(depths_in)] for row in rows[:-1]), [*rows[-1], *depths_in]]


def curve_numbers(areas: list[SubareaRunoff], runoff: Runoff, tags: _Tags) -> list[Table]:
    """Return TR-55 worksheet 2 for each area, in a table for each condition."""
    tables = []
    for title, own in _grouped([area for area in areas if area.covers]).items():
        columns = [("Subarea", None), ("Cover", None), ("Soil", None), ("CN", 1), ("Acres", 3)]
        columns += [("CN \N{MULTIPLICATION SIGN} ac", 2)]
        columns += [(f"Q{storm.years}", 2) for storm in runoff.outlets[0].storms]
        rows = [row for area in own for row in _cover_rows(area, _tagged(area, tags))]
        note = ""
        if connected := [
            f"{area.connected_acres:.3f} in {tags.get((area.name, area.condition), area.name)}"
            for area in own
            if area.connected_acres
        ]:
            note = f"Directly connected paving runs off alone. Its acres: {', '.join(connected)}. "
        if any(part.cn == 100 and area.developed_acres for area in own for part in area.covers):
            note += "A permanent pool runs off alone."
        tables.append(Table(title, columns, rows, note, [1, 1.3, *[0] * (len(columns) - 2)]))
    return tables


def velocity_fps(segment: TravelTime) -> float | None:
    """Return a segment's velocity, unless its time is so short that the rounding would show."""
    if segment.minutes < _LEAST_TIMED_MIN:
        return None
    return segment.length_ft / segment.minutes / 60


def _travel_rows(name: str, travel: list[TravelTime], tc_min: float) -> list[list[Any]]:
    rows: list[list[Any]] = [
        [
            "",
            each.kind,
            each.length_ft,
            each.slope_pct / 100,
            each.manning_n or "",
            each.hydraulic_radius_ft or "",
            (each.kind != "sheet" and velocity_fps(each)) or "",
            each.minutes,
            "",
        ]
        for each in travel
    ]
    if rows:
        rows[0][0], rows[-1][-1] = Marked(name, bold=True), Marked(tc_min, bold=True)
    return rows


def travel_times(areas: list[SubareaRunoff], flows: Flows, tags: _Tags) -> list[Table]:
    """Return TR-55 worksheet 3 for each area and its connected paving, a row for each segment."""
    columns = [("Subarea", None), ("Flow", None), ("L, ft", 0), ("s, ft/ft", 4), ("n", 3)]
    columns += [("r, ft", 2), ("V, fps", 2), ("Tt, min", 2), ("Tc, min", 1)]
    tables = []
    for title, own in _grouped(areas).items():
        rows = []
        for area in own:
            name = _tagged(area, tags)
            rows += _travel_rows(name, area.travel, area.tc_min)
            if area.connected_tc_min:
                paved = f"{tags.get((area.name, area.condition), area.name)}, connected paving"
                rows += _travel_rows(paved, area.connected_travel, area.connected_tc_min)
        tables.append(Table(title, columns, rows, f"P2 is {flows.two_year_in:g} in."))
    return [table for table in tables if table.rows]
