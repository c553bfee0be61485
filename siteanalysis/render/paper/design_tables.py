"""The tables of a design: its ponds, ditches and pipes."""

from collections.abc import Container

import numpy as np

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.render.paper.papers.project_data import by_number
from siteanalysis.render.paper.structure_words import (
    device_figures,
    device_words,
    reach_words,
    storage_words,
)
from siteanalysis.render.runoff_tables import reach_figures, reach_remarks
from siteanalysis.schema.package import Flows
from siteanalysis.schema.runoff_result import PondRunoff, Runoff
from siteanalysis.schema.structures import Pond, Reach

_MOST_STAGES = 14


def pond_tables(pond: PondRunoff, flows: Flows) -> list[Table]:
    """Return a pond's outlets, its rating and its routing."""
    design, rating = flows.nodes[pond.name], flows.ratings[pond.name]
    assert isinstance(design, Pond)
    given = sorted({design.floor_ft, design.top_ft, *(stage for stage, _ in design.stage_area)})
    even = np.arange(
        np.ceil(given[0]), given[-1], np.ceil((given[-1] - given[0]) / _MOST_STAGES * 2) / 2
    )
    marks = [given[0], given[-1], *(max(device.invert_ft, given[0]) for device in design.outlet)]
    stages = np.unique(np.round([*marks, *even, *(given if len(given) <= _MOST_STAGES else [])], 2))
    curves = (rating.area_sqft, rating.storage_cuft / SQFT_PER_ACRE, rating.outflow_cfs)
    table = np.column_stack(
        [stages, *(np.interp(stages, rating.stage_ft, curve) for curve in curves)]
    )
    devices = [
        [device_words(device), device.invert_ft, device_figures(device)] for device in design.outlet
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
    note = f"Each storm starts with the water at {pond.start_ft:.2f} ft, and storage is above that."
    if design.infiltration_in_per_h:
        note += f" It soaks away {design.infiltration_in_per_h:g} in/h."
    if pond.buried_acft:
        note += f" Up to {pond.buried_acft:.3f} ac-ft of the storage is buried."
    if design.fills_pipes:
        note += " Its storage includes the water that it backs up into the pipes above it."
    if pond.feels_tailwater:
        note += (
            " Tailwater stands against its outlets, so it can let out less than its table shows."
        )
    remarks = ["Storage is from the floor."]
    if design.storage:
        remarks.append("The area of buried storage is that of its voids.")
    if design.infiltration_in_per_h:
        remarks.append("The outflow leaves out what soaks away.")
    devices += [["Buried storage", each.invert_ft, storage_words(each)] for each in design.storage]
    return [
        Table(
            f"{pond.name}: outlets",
            [("Device", None), ("Invert, ft", 2), ("As modeled", None)],
            devices or [["None", "", ""]],
            widths=[1.6, 0, 3],
        ),
        Table(
            f"{pond.name}: stage, storage and discharge",
            [("Stage, ft", 2), ("Area, sq ft", 0), ("Storage, ac-ft", 3), ("Outflow, cfs", 2)],
            table.tolist(),
            " ".join(remarks),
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
            note,
        ),
    ]


def reach_tables(runoff: Runoff, flows: Flows, with_aprons: Container[str]) -> list[Table]:
    """Return the flow in each ditch, pipe and culvert."""
    tables = []
    for reach in sorted(runoff.reaches, key=lambda reach: by_number(reach.name)):
        design = flows.nodes[reach.name]
        assert isinstance(design, Reach)
        figures = reach_figures(reach)
        rows = [
            [f"{storm.years}-year", *(Marked(f.values[n], alarm=f.fails(n)) for f in figures)]
            for n, storm in enumerate(reach.storms)
        ]
        if any(figure.limit for figure in figures):
            rows.append(["Limit", *(figure.limit or "" for figure in figures)])
        columns = [("Storm", None), *((figure.name, 2) for figure in figures)]
        built = reach if reach.name in with_aprons else reach.model_copy(update={"apron": None})
        note = " ".join([reach_words(design), *reach_remarks(built)])
        tables.append(Table(f"{reach.name} ({reach.kind}), to {reach.to}", columns, rows, note))
    return tables


def sediment_table(ponds: list[PondRunoff]) -> Table:
    """Return what each pond's pool retains."""
    rows = [
        [
            p.name,
            p.pool_sqft,
            p.one_year_outflow_cfs,
            p.one_year_outflow_cfs / p.pool_sqft if p.pool_sqft else None,
            p.settles_microns if p.pool_sqft else None,
        ]
        for p in ponds
    ]
    columns = [
        ("Pond", None),
        ("Pool A, sq ft", 0),
        ("1-yr outflow Q, cfs", 3),
        ("Q/A, fps", 7),
        ("Retains, microns", 1),
    ]
    note = (
        "A particle is retained if it settles faster than 1.2 Q/A. A pond with no permanent pool "
        "gets credit only for the share of the storm that it soaks away."
    )
    return Table("Settling in the one-year storm", columns, rows, note)
