"""What the screens for other permits ask of measuring, and what it hands back."""

from dataclasses import dataclass

from siteanalysis.core.bounds import Bounds


@dataclass(frozen=True, kw_only=True)
class WaterDistances:
    """How far from water each rule reaches, and the slopes that carry it farther."""

    bank_ft: float
    priority_bank_ft: float
    priority_lake_acres: float
    bank_slope_pct: float
    pond_ft: float
    protective_ft: float
    widest_protective_ft: float
    top_of_channel_pct: float
    top_of_channel_run_ft: float
    large_channel_acres: float
    large_channel_protective_ft: float
    beside_wetland_ft: float
    beside_ft: float
    hydric_pct: float
    partly_hydric_pct: float


@dataclass(frozen=True, kw_only=True)
class NearWater:
    """How much of the work lies in each kind of ground. `pond_sqft` is None if it has no pond."""

    bank_sqft: Bounds
    waterway_sqft: Bounds
    pond_sqft: Bounds | None
    wetland_sqft: Bounds
    wetland_soil_sqft: Bounds
    floodplain_sqft: Bounds
    protective_paving_sqft: Bounds
