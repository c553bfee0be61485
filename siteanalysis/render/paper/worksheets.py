"""The package's tables. Their figures are the result's, set out so that each can be checked."""

from typing import Any

import numpy as np

from siteanalysis.model.design import Pond, Reach
from siteanalysis.model.findings import Finding
from siteanalysis.model.package import Flows, Package
from siteanalysis.model.result import DrainageArea, SiteResult
from siteanalysis.model.runoff_result import PondRunoff, Runoff, SoilLoss, TravelTime
from siteanalysis.model.units import SQFT_PER_ACRE
from siteanalysis.render import wording
from siteanalysis.render.paper.document import Marked, Table, long_date

Tables = dict[str, list[Table]]
CONDITIONS = {"pre": "existing", "post": "developed"}
_DIGITS = {"sq ft": 0, "ft": 1, "cu yd": 1, "%": 1}
_MOST_STAGES = 14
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


def all_tables(package: Package) -> Tables:
    """Return the tables of each part of the report. A part with nothing to show has none."""
    result, flows, runoff = package.result, package.flows, package.result.runoff
    worked = [area for area in result.drainage_areas if area.covers and flows]
    return {
        "Findings": [_findings(*group) for group in wording.sections(result.findings)],
        "Peak flows": [peaks(runoff), _subareas(runoff)] if runoff.outlets else [],
        "Curve numbers": [_curve_number(area, runoff) for area in worked],
        "Travel times": [_travel_time(area, flows) for area in worked if flows],
        "Ponds": [t for pond in runoff.ponds if flows for t in _pond(pond, flows)],
        "Ditches and pipes": _reaches(runoff, flows) if runoff.reaches and flows else [],
        "Sediment": [_sediment(runoff.ponds)] if runoff.ponds else [],
        "Soil loss": _soil_loss(result.soil_loss) if result.soil_loss else [],
        "Soils": [_soils(result)],
    }


def _figure(value: float | None, unit: str | None) -> Marked:
    exact = value is not None and float(value).is_integer()
    return Marked("" if value is None else value, digits=0 if exact else _DIGITS.get(unit or "", 2))


def _findings(name: str, findings: list[Finding]) -> Table:
    rows = []
    for found in findings:
        word = wording.outcome_word(found) + ", close call" * found.close_call
        notes = [*found.notes, *(f"For the reviewer: {item}" for item in found.for_reviewer)]
        notes += [f"Source: {found.source}."] * (found.value is not None)
        words = Marked(wording.titled(found), note=" ".join(notes))
        figures = [_figure(value, found.unit) for value in (found.value, found.threshold)]
        is_notable = word.startswith(("yes", "not met", "undetermined"))
        rows.append(
            [found.section, words, *figures, found.unit or "", Marked(word, bold=is_notable)]
        )
    columns = [
        ("Section", None),
        ("Finding", None),
        ("Value", 1),
        ("Limit", 1),
        ("Unit", None),
        ("Answer", None),
    ]
    return Table(name, columns, rows, widths=[0, 5.5, 0, 0, 0, 1.25])


def peaks(runoff: Runoff) -> Table:
    """Return the summary that the stormwater plan has to hold."""
    rows: list[list[Any]] = []
    for outlet in runoff.outlets:
        storms, after = outlet.storms, [outlet.post_cn, outlet.post_tc_min]
        fails = [storm.rises for storm in storms]
        rows += [
            [
                Marked(outlet.name, bold=True),
                "Existing",
                outlet.pre_cn,
                outlet.pre_tc_min,
                *(s.pre_cfs for s in storms),
            ],
            [
                "",
                "Developed, no detention",
                *after,
                *(
                    Marked(s.post_cfs, alarm=up and not runoff.ponds)
                    for s, up in zip(storms, fails, strict=True)
                ),
            ],
        ]
        if runoff.ponds:
            rows.append(
                [
                    "",
                    "Developed, with detention",
                    *after,
                    *(Marked(s.post_detained_cfs, alarm=s.rises) for s in storms),
                ]
            )
    storms = runoff.outlets[0].storms
    columns = [("Outlet", None), ("Condition", None), ("CN", 1), ("Tc, min", 1)]
    columns += [(f"{storm.years}-yr, {storm.rain_in:g} in", 2) for storm in storms]
    note = "\N{BLACK UP-POINTING TRIANGLE} is over the existing peak." * any(
        s.rises for o in runoff.outlets for s in o.storms
    )
    note += " No detention is modelled." * (not runoff.ponds)
    if any(area.name.endswith(", run-on") for area in runoff.subareas):
        note += " Run-on that enters a pond is in its outlet's CN, Tc and peaks, before and after."
    return Table("Peak flow in cfs", columns, rows, note.strip())


def _subareas(runoff: Runoff) -> Table:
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
            a.name,
            CONDITIONS[a.condition],
            ", ".join([*a.passes, a.outlet]),
            a.acres,
            a.cn,
            a.tc_min,
            *(s.peak_cfs for s in a.storms),
        ]
        for a in runoff.subareas
    ]
    return Table("Subareas as routed", columns, rows, widths=[1.3, 0, 1, *[0] * (len(columns) - 3)])


def _curve_number(area: DrainageArea, runoff: Runoff) -> Table:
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
    outlet = next((outlet for outlet in runoff.outlets if outlet.name == area.name), None)
    own = next(
        (
            a
            for a in runoff.subareas
            if a.condition == area.condition
            and a.outlet == area.name
            and a.cn == round(area.cn or 0, 6)
        ),
        None,
    )
    depths = [
        f"{storm.years}-year P = {storm.rain_in:g} in, Q = {found.runoff_in:.2f} in"
        for storm, found in (zip(outlet.storms, own.storms, strict=True) if outlet and own else ())
    ]
    columns = [
        ("Soil group", None),
        ("Cover, treatment and condition", None),
        ("CN", 1),
        ("Acres", 3),
        ("CN \N{MULTIPLICATION SIGN} acres", 2),
    ]
    note = f"Runoff: {'; '.join(depths)}." * bool(depths)
    return Table(f"{area.name}, {CONDITIONS[area.condition]}", columns, rows, note, [0, 1, 0, 0, 0])


def _travel_time(area: DrainageArea, flows: Flows) -> Table:
    """Return TR-55 worksheet 3, with a column for each segment of a kind."""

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
        name: [s for s in area.travel if s.kind == kind]
        for name, (kind, _) in _TRAVEL_LINES.items()
    }
    width = max(1, *map(len, by_kind.values()))
    rows: list[list[Any]] = []
    for name, segments in ((name, segments) for name, segments in by_kind.items() if segments):
        rows.append([Marked(name, bold=True), *[""] * width])
        for number, key in _TRAVEL_LINES[name][1]:
            words, digits = _TRAVEL_VALUES[key]
            cells = [Marked(values(segment)[key], digits=digits) for segment in segments]
            rows.append([f"{number}. {words}", *cells, *[""] * (width - len(cells))])
    total_min = sum(segment.minutes for segment in area.travel)
    rows.append(["20. Sum of the travel times (min)", *[""] * (width - 1), total_min])
    rows.append(
        [Marked("Tc used (min)", bold=True), *[""] * (width - 1), Marked(area.tc_min, bold=True)]
    )
    differs = abs(total_min - (area.tc_min or 0)) > 0.15
    note = (
        "Tc differs from the sum: it is at least 6 minutes, and is not lengthened by "
        "work that leaves the drainage as it is." * differs
    )
    columns = [("Line", None), *((f"Segment {n + 1}", 1) for n in range(width))]
    return Table(f"{area.name}, {CONDITIONS[area.condition]}", columns, rows, note)


def _pond(pond: PondRunoff, flows: Flows) -> list[Table]:
    design, rating = flows.nodes[pond.name], flows.ratings[pond.name]
    assert isinstance(design, Pond)
    given = [stage for stage, _ in design.stage_area]
    even = np.arange(
        np.ceil(given[0]), given[-1], np.ceil((given[-1] - given[0]) / _MOST_STAGES * 2) / 2
    )
    marks = [given[0], given[-1], *(max(device.invert_ft, given[0]) for device in design.outlet)]
    stages = np.unique(
        np.round([*marks, *even, *given[: _MOST_STAGES * (len(given) <= _MOST_STAGES)]], 2)
    )
    curves = (rating.area_sqft, rating.storage_cuft / SQFT_PER_ACRE, rating.outflow_cfs)
    table = np.column_stack(
        [stages, *(np.interp(stages, rating.stage_ft, curve) for curve in curves)]
    )
    devices = [
        [
            device.kind.replace("_", " "),
            device.invert_ft,
            wording.sizes(device.model_dump(exclude_unset=True)),
        ]
        for device in design.outlet
    ]
    routed = [
        [
            f"{s.years}-year",
            s.inflow_cfs,
            s.outflow_cfs,
            s.peak_stage_ft,
            s.peak_storage_acft,
            Marked(s.freeboard_ft, alarm=s.freeboard_ft < 0),
            s.drawdown_h,
        ]
        for s in pond.storms
    ]
    soaks = f" It soaks away {design.infiltration_in_per_h:g} in/h." * bool(
        design.infiltration_in_per_h
    )
    return [
        Table(
            f"{pond.name}: outlets",
            [("Device", None), ("Invert, ft", 2), ("Sizes", None)],
            devices or [["None", "", ""]],
            widths=[1, 0, 4],
        ),
        Table(
            f"{pond.name}: stage, storage and discharge",
            [("Stage, ft", 2), ("Area, sq ft", 0), ("Storage, ac-ft", 3), ("Outflow, cfs", 2)],
            table.tolist(),
            widths=[1] * 4,
        ),
        Table(
            f"{pond.name}: routing",
            [
                ("Storm", None),
                ("Inflow, cfs", 2),
                ("Outflow, cfs", 2),
                ("Peak stage, ft", 2),
                ("Storage, ac-ft", 3),
                ("Freeboard, ft", 2),
                ("Drawdown, h", 1),
            ],
            routed,
            f"Each storm starts with the water at {pond.start_ft:g} ft, and storage is "
            f"above that.{soaks}",
        ),
    ]


def _reaches(runoff: Runoff, flows: Flows) -> list[Table]:
    tables = []
    for reach in runoff.reaches:
        design = flows.nodes[reach.name]
        assert isinstance(design, Reach)
        most_fps = reach.permissible_fps
        rows = [
            [
                f"{s.years}-year",
                Marked(s.discharge_cfs, alarm=s.discharge_cfs > reach.capacity_cfs),
                reach.capacity_cfs,
                s.depth_ft,
                Marked(s.velocity_fps, alarm=s.velocity_fps > (most_fps or np.inf)),
                most_fps,
            ]
            for s in reach.storms
        ]
        columns = [
            ("Storm", None),
            ("Discharge, cfs", 2),
            ("Capacity, cfs", 2),
            ("Depth, ft", 2),
            ("Velocity, ft/s", 2),
            ("Permissible, ft/s", 2),
        ]
        tables.append(
            Table(
                f"{reach.name} ({design.kind})",
                columns,
                rows,
                wording.sizes(design.model_dump(exclude_unset=True)),
            )
        )
    return tables


def _sediment(ponds: list[PondRunoff]) -> Table:
    rows = [
        [
            p.name,
            p.pool_sqft,
            p.one_year_outflow_cfs,
            p.one_year_outflow_cfs / p.pool_sqft if p.pool_sqft else None,
            p.settles_microns,
        ]
        for p in ponds
    ]
    columns = [
        ("Pond", None),
        ("Pool A, sq ft", 0),
        ("1-yr outflow Q, cfs", 3),
        ("Q/A, ft/s", 7),
        ("Retains, microns", 1),
    ]
    note = (
        "A particle is retained if it settles faster than Q/A. A pond with no "
        "permanent pool gets no credit unless it soaks the storm away."
    )
    return Table("Settling in the one-year storm", columns, rows, note)


def _soil_loss(loss: SoilLoss) -> list[Table]:
    factors = [
        [loss.r, loss.k, loss.slope_pct, loss.length_ft, loss.ls, loss.bare_year_tons_per_acre]
    ]
    columns = [
        ("R", 0),
        ("K", 2),
        ("Slope, %", 1),
        ("Length, ft", 0),
        ("LS", 3),
        ("A bare year, t/ac", 1),
    ]
    unplanned = "No schedule was given ([soil_loss]), so only a bare year's loss is known." * (
        not loss.periods
    )
    tables = [Table("USLE factors", columns, factors, unplanned, [1] * 6)]
    rows: list[list[Any]] = [
        [
            p.cover.replace("_", " "),
            long_date(p.start),
            long_date(p.end),
            p.c,
            p.erosivity_pct,
            p.tons_per_acre,
        ]
        for p in loss.periods
    ]
    if rows:
        rows.append(
            [
                Marked("Worst 12 months", bold=True),
                long_date(loss.worst_year_start) if loss.worst_year_start else "",
                "",
                "",
                "",
                Marked(loss.worst_year_tons_per_acre, bold=True),
            ]
        )
        names = [
            ("Cover", None),
            ("From", None),
            ("To", None),
            ("C", 2),
            ("Share of R, %", 1),
            ("Loss, t/ac", 2),
        ]
        tables.append(
            Table(
                "Schedule",
                names,
                rows,
                "Loss = R \N{MULTIPLICATION SIGN} its share \N{MULTIPLICATION SIGN} K "
                "\N{MULTIPLICATION SIGN} LS \N{MULTIPLICATION SIGN} C.",
            )
        )
    return tables


def _soils(result: SiteResult) -> Table:
    rows = [
        [
            " ".join(filter(None, [u.symbol or u.mukey, u.name])) or "Unnamed",
            u.group,
            u.area_sqft,
            u.k,
            u.bedrock_ft,
            u.water_table_ft,
            u.hydric_pct,
        ]
        for u in result.measurements.soil_units
    ]
    columns = [
        ("Map unit", None),
        ("Group", None),
        ("Sq ft", 0),
        ("K", 2),
        ("Bedrock, ft", 1),
        ("Water table, ft", 1),
        ("Hydric, %", 0),
    ]
    return Table(
        "Soils on the site",
        columns,
        rows,
        "Depths are the survey's shallowest. A dash is none recorded, which is not the "
        "same as none there.",
    )
