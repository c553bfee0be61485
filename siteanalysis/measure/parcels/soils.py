"""What the soil survey says of each of many parcels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from siteanalysis.schema.layers import SOIL_GROUPS, UNKNOWN, SoilUnit

# A soil on less of a parcel than this is a line drawn slightly off.
_SLIVER_SQFT, _SLIVER_FRACTION = 100.0, 0.01
_MOSTLY_HYDRIC_PCT = 50
_GROUPS = [*SOIL_GROUPS, UNKNOWN]


def _unit_table(units: Sequence[SoilUnit]) -> pd.DataFrame:
    figures = ("k", "bedrock_ft", "water_table_ft", "hydric_pct")
    return pd.DataFrame(
        {
            "group": np.array([_GROUPS.index(unit.group) for unit in units], int),
            "is_erodible": np.array([unit.is_erodible for unit in units], bool),
            "is_unreadable": np.array([unit.is_unreadable for unit in units], bool),
            **{name: np.array([getattr(unit, name) for unit in units], float) for name in figures},
        }
    )


def summarize_soils(
    pieces: pd.DataFrame, units: Sequence[SoilUnit] | None, area_sqft: "pd.Series[float]"
) -> pd.DataFrame:
    """Return each area's hydrologic soil groups, and the most limiting of its soils' properties.

    `pieces` has the `sqft` of each `unit` under each `area`, and `units` is None with no survey.
    Ground under no unit is of unknown group, and `soil_group` is the one that covers most. K is
    the highest and the depths are the shallowest of the units, leaving out slivers. A unit is
    wetland soil if over half of it is hydric (SSURGO's `hydclprs`). NaN is not rated.
    """
    pieces = pieces.join(_unit_table(units or []), on="unit")
    least_sqft = np.minimum(_SLIVER_SQFT, _SLIVER_FRACTION * area_sqft.to_numpy())
    larger = pieces[pieces["sqft"] >= least_sqft[pieces["area"]]]

    def total_sqft(chosen: pd.DataFrame) -> "pd.Series[float]":
        return chosen.groupby("area")["sqft"].sum().reindex(area_sqft.index, fill_value=0.0)

    by_group = pd.DataFrame(
        {group: total_sqft(pieces[pieces["group"] == n]) for n, group in enumerate(_GROUPS)}
    )
    by_group[UNKNOWN] += area_sqft - by_group.sum(axis="columns")
    erodible_sqft = total_sqft(pieces[pieces["is_erodible"]])
    hydric_sqft = total_sqft(pieces[pieces["hydric_pct"] > _MOSTLY_HYDRIC_PCT])
    has_k = total_sqft(larger[larger["k"].notna() | larger["is_erodible"]]) > 0
    has_hydric_rating = area_sqft.index.isin(pieces.loc[pieces["hydric_pct"].notna(), "area"])
    limiting: pd.DataFrame = larger.groupby("area").agg(
        soil_k=("k", "max"),
        bedrock_ft=("bedrock_ft", "min"),
        water_table_ft=("water_table_ft", "min"),
    )
    hsg_sqft = [
        {group: round(sqft) for group, sqft in zip(_GROUPS, row, strict=True) if sqft >= 0.5}
        for row in by_group.to_numpy().tolist()
    ]
    return limiting.reindex(area_sqft.index).assign(
        soil_group=None if units is None else by_group.idxmax(axis="columns"),
        hsg_sqft=pd.Series(hsg_sqft, area_sqft.index, object),
        erodible_sqft=erodible_sqft.round().where(has_k),
        hydric_sqft=hydric_sqft.round().where(has_hydric_rating),
        unreadable_sqft=total_sqft(pieces[pieces["is_unreadable"]]).round(),
    )
