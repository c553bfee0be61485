"""Joining the layer's rows to what was measured on their ground, and to the answers."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from siteanalysis.core.bounds import ColdWater
from siteanalysis.measure.cold_water.receivers import with_doubts
from siteanalysis.measure.parcels.soils import summarize_soils
from siteanalysis.measure.parcels.terrain import terrain_figures
from siteanalysis.measure.site.recorded_paving import paving_on_each
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.parcel_answers import NOT_A_SITE, parcel_answers
from siteanalysis.schema.findings import outcome_of
from siteanalysis.schema.layers import ContextLayers, ParcelRow
from siteanalysis.schema.permit_record import RecordedPermit
from siteanalysis.schema.village import ParcelRecord
from siteanalysis.workflows.batch.measuring import AreaMeasurements
from siteanalysis.workflows.steps.records import cold_water_values


def parcel_table(
    rows: Sequence[ParcelRow],
    area_of_row: Sequence[int | None],
    measured: AreaMeasurements,
    around: ContextLayers,
    ordinance: Ordinance,
) -> pd.DataFrame:
    """Return the published columns of each row. One that failed has no area, and no values."""
    terrain = measured.terrain
    by_area = [
        terrain_figures(terrain),
        summarize_soils(measured.soils, around.soils, terrain["area_sqft"]),
        _cold_water_table([with_doubts(cold, around.doubts) for cold in measured.cold]),
        measured.wet.round(),
        measured.locations,
    ]
    # Stacked parcels share an area. Rows with none get -1, which joins to nothing.
    table = _row_table(rows).assign(area=[-1 if n is None else n for n in area_of_row])
    with_terrain = table[["status", "area"]].join(terrain, on="area", how="inner")
    table = table.join(pd.concat(by_area, axis="columns"), on="area")
    table = table.join(parcel_answers(with_terrain, ordinance))
    # Where a channel may be hidden, finding none is no measurement.
    is_unknown = (table["long_channel"] == "undetermined") & (with_terrain["channel_ft"] == 0)
    table["channel_ft"] = table["channel_ft"].mask(is_unknown)
    notes = map(_note, rows, table["dem_fraction"], table["unreadable_sqft"])
    table["note"] = pd.Series(notes, table.index, object)
    return table.drop(columns=["area", "unreadable_sqft"])


def recorded_columns(
    rows: Sequence[ParcelRow], permits: list[RecordedPermit]
) -> dict[str, list[int | None]]:
    """Return what the permit record shows on each row. Right-of-way has no such history."""
    lots = [None if row.status == "not_a_parcel" else row.geometry for row in rows]
    built, approved, unsure = ([None if lot is None else 0 for lot in lots] for _ in range(3))
    for i, paving in paving_on_each(lots, permits).items():
        built[i], approved[i] = round(paving.built_sqft.low), round(paving.approved_sqft.high)
        unsure[i] = round(paving.built_sqft.high - paving.built_sqft.low)
    return {
        "recorded_built_sqft": built,
        "recorded_approved_sqft": approved,
        "recorded_unsure_sqft": unsure,
    }


def parcel_records(table: pd.DataFrame) -> list[ParcelRecord]:
    """Return the rows of a `parcel_table` as records, with their defaults where it is blank."""
    names = list(table.columns)
    blanks = [ParcelRecord.model_fields[name].get_default() for name in names]
    cells = np.where(table.isna(), np.array(blanks, object), table.to_numpy(object))
    return [ParcelRecord(**dict(zip(names, row, strict=True))) for row in cells.tolist()]


def _row_table(rows: Sequence[ParcelRow]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "parcel_id": [row.parcel_id for row in rows],
            "address": [row.address for row in rows],
            "status": [row.status for row in rows],
            "same_ground_as": [row.same_ground_as for row in rows],
            "source_rows": [row.numbers for row in rows],
        },
        dtype=object,
    )


def _cold_water_table(areas: Sequence[ColdWater]) -> pd.DataFrame:
    records = [
        cold_water_values(cold)
        | {
            "cold_water": outcome_of(cold.drains_there),
            "cold_water_also": "; ".join(other.label for other in cold.receivers[1:]) or None,
            "question": None if cold.question is None else cold.question.text,
        }
        for cold in areas
    ]
    return pd.DataFrame(records, dtype=object)


def _note(row: ParcelRow, dem_fraction: float, unreadable_sqft: float) -> str:
    sentences = [row.note] if row.note else []
    if row.status == "not_a_parcel":
        sentences.append(NOT_A_SITE)
    if dem_fraction < 1:
        sentences.append(f"The DEM covers {math.floor(100 * dem_fraction)}% of it.")
    if unreadable_sqft > 0:
        sentences.append(f"The soil group of {unreadable_sqft:,.0f} sq ft of it cannot be read.")
    return " ".join(sentences)
