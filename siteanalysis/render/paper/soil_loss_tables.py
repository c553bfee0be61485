"""The tables of soil loss: its factors, the slopes, the practices and the schedule."""

from typing import Any

from siteanalysis.core.words import joined
from siteanalysis.render.paper.document import Marked, Table, long_date
from siteanalysis.render.paper.papers.construction import cover_name
from siteanalysis.schema.soil_loss import SoilLoss, SoilLossRun

_TIMES = " \N{MULTIPLICATION SIGN} "


def soil_loss_tables(loss: SoilLoss) -> list[Table]:
    """Return the USLE's factors, and as much as there is of the rest."""
    tables = [_factors(loss), _slopes(loss.measured or loss), _practices(loss), _schedule(loss)]
    return [table for table in tables if table.rows]


def _factors(loss: SoilLoss) -> Table:
    runs: dict[str, SoilLossRun] = {"Used": loss}
    notes = []
    if loss.grade:
        notes.append(
            f"LS is the mean on the {loss.grade} grade. The slope and length are those of the "
            "class with the most ground."
        )
    if loss.measured:
        runs = {"Typed figures": loss, "Without them": loss.measured}
        notes.append(f"Typed: {', '.join(loss.typed)}.")
    if not loss.periods:
        notes.append("No schedule was given, so only a bare year's loss is known.")
    columns = [
        ("Factors", None),
        ("R", 0),
        ("K", 2),
        ("Slope, %", 1),
        ("Length, ft", 0),
        ("LS", 3),
        ("Credit, %", 1),
        ("Bare year, t/ac", 1),
        ("Worst year, t/ac", 2),
    ]
    rows = [
        [
            name,
            run.r,
            run.k,
            run.slope_pct,
            run.length_ft,
            run.ls,
            run.credit_pct,
            run.bare_year_tons_per_acre,
            run.worst_year_tons_per_acre,
        ]
        for name, run in runs.items()
    ]
    return Table(
        "USLE factors", columns, rows, " ".join(notes), [2.6, 1, 1.1, 1.8, 2.1, 1.3, 2, 2.9, 3.1]
    )


def _slopes(run: SoilLossRun) -> Table:
    columns = [
        ("Grade", None),
        ("Acres", 3),
        ("Slope, %", 1),
        ("From, ft", 0),
        ("To, ft", 0),
        ("LS", 3),
    ]
    rows = [[s.grade, s.acres, s.slope_pct, s.above_ft, s.length_ft, s.ls] for s in run.segments]
    note = (
        "The disturbed ground, by steepness. From and To are typical distances below the top of "
        "the slope. LS is the mean of each class's cells, by the irregular-slope method of "
        "Agriculture Handbook 537."
    )
    return Table("Measured slopes", columns, rows, note, [1] * len(columns))


def _practices(loss: SoilLoss) -> Table:
    columns = [
        ("Practice", None),
        ("Grade", None),
        ("Credit, %", 0),
        ("Ground served, %", 1),
        ("Past its limits, %", 1),
    ]
    rows = [
        [
            f"{p.number}. {p.words.capitalize()}",
            p.grade,
            p.credit_pct,
            p.served_pct,
            Marked(p.past_limits_pct, alarm=p.past_limits_pct > 0),
        ]
        for p in loss.practices
    ]
    note = "Ground earns only the best credit of the practices that serve it."
    if kinds := dict.fromkeys(p.words for p in loss.practices if p.recalled):
        note += (
            f" The program's credit and limits for {joined(list(kinds))} are recalled, and not "
            "confirmed."
        )
    return Table("Sediment practices", columns, rows, note, [1] * len(columns))


def _schedule(loss: SoilLoss) -> Table:
    columns = [
        ("Cover", None),
        ("From", None),
        ("To", None),
        ("Grade", None),
        ("LS", 3),
        ("C", 2),
        ("Credit, %", 1),
        ("R, %", 1),
        ("t/ac", 2),
    ]
    rows: list[list[Any]] = [
        [
            cover_name(p.cover),
            long_date(p.start),
            long_date(p.end),
            p.grade,
            p.ls,
            p.c,
            p.credit_pct,
            p.erosivity_pct,
            p.tons_per_acre,
        ]
        for p in loss.periods
    ]
    if loss.worst_year_start:
        name = Marked("Worst 12 months", bold=True)
        total = Marked(loss.worst_year_tons_per_acre, bold=True)
        rows.append([name, long_date(loss.worst_year_start), *[""] * (len(columns) - 3), total])
    terms = _TIMES.join(["R", "its share", "K", "LS", "C", "(1 \N{MINUS SIGN} credit)"])
    return Table(
        "Schedule",
        columns,
        rows,
        f"Loss = {terms}. These dates are assumed for the computation.",
        [1, *[0] * 8],
    )
