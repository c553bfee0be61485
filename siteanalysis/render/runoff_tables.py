"""The hydrology as tables of text, for the terminal and the map alike."""

from dataclasses import dataclass

from siteanalysis.schema.runoff_result import (
    OutletRunoff,
    ReachRunoff,
    Runoff,
    StormScenario,
    distribution_words,
)

# Starts a cell whose value fails. It is a control character, so no name that is shown has it.
ALARM = "\a"
TextTable = tuple[str, list[str], list[list[str]]]


def _cell(value: float | None, digits: int, *, fails: bool = False) -> str:
    text = "-" if value is None else f"{value:,.{digits}f}"
    return ALARM + text if fails else text


@dataclass(frozen=True)
class ReachFigure:
    """One quantity of a reach in each storm, and the most that it may be."""

    name: str
    values: list[float | None]
    limit: float | None = None

    def fails(self, number: int) -> bool:
        """Tell whether it is over its limit in one storm."""
        return self.limit is not None and (self.values[number] or 0) > self.limit


def reach_figures(reach: ReachRunoff) -> list[ReachFigure]:
    """Return the quantities that a reach has."""
    storms, capacity_cfs = reach.storms, reach.capacity_cfs if reach.is_sized else None
    figures = [
        ReachFigure("Discharge, cfs", [s.discharge_cfs for s in storms], capacity_cfs),
        ReachFigure("Velocity, fps", [s.velocity_fps for s in storms], reach.permissible_fps),
        ReachFigure("Depth, ft", [s.depth_ft for s in storms]),
    ]
    others = [
        ReachFigure("Shear, psf", [s.shear_psf for s in storms], reach.permissible_psf),
        ReachFigure("Headwater, ft", [s.headwater_elev_ft for s in storms]),
        ReachFigure("Tailwater, ft", [s.tailwater_elev_ft for s in storms]),
        ReachFigure("Overflow, cfs", [s.overtopping_cfs for s in storms], 0),
    ]
    return figures + [figure for figure in others if any(figure.values)]


def reach_remarks(reach: ReachRunoff) -> list[str]:
    """Return the size that a pipe needs, and the riprap below it."""
    remarks = []
    if reach.needs_diameter_in and (
        not reach.is_sized or any(s.overtopping_cfs for s in reach.storms)
    ):
        remarks.append(f"Its greatest flow needs {reach.needs_diameter_in:g} in.")
    if apron := reach.apron:
        remarks.append(
            f"A riprap apron for it has a D50 of {apron.d50_in:g} in, and is "
            f"{apron.length_ft:.1f} ft long, {apron.end_width_ft:.1f} ft wide at its end and "
            f"{apron.depth_ft:.1f} ft deep."
        )
    return remarks


def _outlet_rows(outlet: OutletRunoff, *, has_ponds: bool) -> list[list[str]]:
    storms = outlet.storms
    after = [_cell(outlet.post_cn, 1), _cell(outlet.post_tc_min, 1)]
    rows = [
        [
            f"{outlet.name}, existing",
            _cell(outlet.pre_cn, 1),
            _cell(outlet.pre_tc_min, 1),
            *(_cell(s.pre_cfs, 2) for s in storms),
        ],
        [
            "  developed",
            *after,
            *(_cell(s.post_cfs, 2, fails=s.rises_with_run_on and not has_ponds) for s in storms),
        ],
        [
            "  with detention",
            "",
            "",
            *(_cell(s.post_detained_cfs, 2, fails=s.rises_with_run_on) for s in storms),
        ],
    ]
    if not has_ponds:
        rows.pop()
    if outlet.counts_run_on:
        own = [_cell(s.own_post_cfs, 2, fails=s.rises_alone) for s in storms]
        rows.append(["  site only, existing", "", "", *(_cell(s.own_pre_cfs, 2) for s in storms)])
        rows.append(["  site only, developed", "", "", *own])
    return rows


def scenario_table(scenario: StormScenario, *, has_ponds: bool) -> TextTable:
    """Return a scenario's peaks, to stand beside the ordinance's own."""
    storms = scenario.outlets[0].storms
    rows = [["Rain, in", "", "", *(_cell(storm.rain_in, 2) for storm in storms)]]
    rows += [
        row for outlet in scenario.outlets for row in _outlet_rows(outlet, has_ponds=has_ponds)
    ]
    pattern = distribution_words(scenario.distribution)
    heading = f"Unconfirmed: peaks in cfs with {scenario.name} ({pattern})"
    columns = ["", "CN", *(f"{storm.years}-yr" for storm in storms)]
    return heading, columns, [[name, cn, *peaks] for name, cn, _tc, *peaks in rows]


def runoff_tables(runoff: Runoff) -> list[TextTable]:
    """Return a heading, column names and rows for the peaks, and for each pond and reach."""
    if not runoff.outlets:
        return []
    years = [f"{storm.years}-yr" for storm in runoff.outlets[0].storms]
    peaks = [
        row
        for outlet in runoff.outlets
        for row in _outlet_rows(outlet, has_ponds=bool(runoff.ponds))
    ]
    tables: list[TextTable] = [("Peak runoff in cfs", ["", "CN", "Tc min", *years], peaks)]
    if runoff.scenario:
        tables.append(scenario_table(runoff.scenario, has_ponds=bool(runoff.ponds)))
    graphical = [
        [
            f"{area.name} ({area.condition})",
            *(_cell(storm.graphical_cfs, 2) for storm in area.storms),
        ]
        for area in runoff.subareas
        if any(storm.graphical_cfs for storm in area.storms)
    ]
    tables += [("TR-55 graphical peaks in cfs", ["", *years], graphical)] if graphical else []
    for pond in runoff.ponds:
        rows = [
            ["Inflow, cfs", *(_cell(s.inflow_cfs, 2) for s in pond.storms)],
            ["Outflow, cfs", *(_cell(s.outflow_cfs, 2) for s in pond.storms)],
            ["Peak stage, ft", *(_cell(s.peak_stage_ft, 2) for s in pond.storms)],
            [
                "Freeboard, ft",
                *(_cell(s.freeboard_ft, 2, fails=s.freeboard_ft < 0) for s in pond.storms),
            ],
            ["Drawdown, h", *(_cell(s.drawdown_h, 1) for s in pond.storms)],
        ]
        tables.append((f"Pond: {pond.name}", ["", *years], rows))
    for reach in runoff.reaches:
        rows = [
            [
                figure.name,
                *(_cell(value, 2, fails=figure.fails(n)) for n, value in enumerate(figure.values)),
                _cell(figure.limit, 2) if figure.limit else "",
            ]
            for figure in reach_figures(reach)
        ]
        size = "" if reach.is_sized else f", if {reach.needs_diameter_in:g} in"
        tables.append((f"Reach: {reach.name}{size}", ["", *years, "Limit"], rows))
    if typed := [
        [f"{f.what}, {f.unit}", f"{f.typed:g}", f"{f.measured:g}"] for f in runoff.typed_figures
    ]:
        tables.append(("Typed or drawn figures", ["", "Used", "Measured"], typed))
    return tables
