"""What measuring hands to the rules."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from siteanalysis.core.bounds import Bounds, ColdWater
from siteanalysis.core.doubts import Doubt
from siteanalysis.schema.result import DepressionKind, Ending
from siteanalysis.schema.runoff_result import FlowKind

# The rules name these types, and a runoff model loads no GIS library.
if TYPE_CHECKING:
    from siteanalysis.core.grid import Array, Geometry

ON_RECORD = "the permit record"
# The ground that a map shows for a finding.
Highlight = Literal["site", "disturbed", "steep", "sloping", "channel", "drives", "impervious"]


@dataclass(frozen=True)
class PossibleWork:
    """Work that may be done beyond what is drawn. Every measure of the work allows for it.

    It lies somewhere on `ground`, or with None anywhere. The rest are the most that it can add:
    to the disturbed area, to new paving, to cut and fill, and along a channel.
    """

    doubt: Doubt
    ground: Geometry | None
    sqft: float
    paved_sqft: float = 0.0
    cuyd: float = 0.0
    length_ft: float = math.inf


@dataclass(frozen=True)
class Steepness:
    """Slope under a shape."""

    slope_pct: Bounds
    over_limit_sqft: Bounds
    net_slope_pct: float | None = None


@dataclass(frozen=True)
class WorkMeasurements:
    """The size of a piece of work."""

    disturbed_sqft: Bounds
    steep: Steepness
    channel_ft: Bounds
    cut_fill_cuyd: Bounds
    drive_ft: Bounds
    new_impervious_sqft: Bounds


@dataclass(frozen=True)
class RecordedPaving:
    """What the permit record shows on a property: what was built, and what may yet be.

    `paved` is the part of what was built whose shape is known.
    """

    built_sqft: Bounds
    approved_sqft: Bounds
    paved: Geometry | None = None


@dataclass(frozen=True)
class Measurements:
    """Everything that the rules ask about.

    `other_work` is the part that a claimed exemption does not cover.
    `property_sqft` is infinite where the property's limits are unknown, and `site_size_sqft` is
    `site_sqft` with any doubt about the site's limits.
    """

    site_sqft: float
    site_size_sqft: Bounds
    property_sqft: float
    site_slope: Steepness
    existing_impervious_sqft: Bounds
    work: WorkMeasurements
    cold_water: ColdWater
    other_work: WorkMeasurements | None = None
    parcels_worked: int = 1
    risk_flags: tuple[str, ...] = ()
    recorded: RecordedPaving | None = None


@dataclass(frozen=True)
class FlowReach:
    """One stretch of a flow path. Only a channel or a pipe has a radius and a roughness."""

    kind: FlowKind
    geometry: Geometry
    slope: float
    hydraulic_radius_ft: float | None = None
    manning_n: float | None = None


@dataclass(frozen=True)
class FlowPath:
    """A way downhill, in reaches. `profile` has rows of (distance, height) in feet."""

    reaches: list[FlowReach]
    profile: Array
    is_drawn: bool = False


@dataclass(frozen=True)
class Downstream:
    """Where water goes from a point."""

    geometry: Geometry
    ends: Ending


@dataclass(frozen=True)
class Depression:
    """Ground on which the DEM would pond water. `crossing` is where a culvert is likely."""

    kind: DepressionKind
    lowest: Geometry
    outline: Geometry
    crossing: Geometry | None
    depth_ft: float
    area_sqft: float
    drained_sqft: float


# What ground is before and after the work. Those from "paved_since_adoption" on are paved now.
Treatment = Literal[
    "untouched",
    "disturbed",
    "paved_now",
    "pool",
    "paved_since_adoption",
    "paved_before",
    "repaved",
    "paving_removed",
]


@dataclass(frozen=True)
class Patch:
    """Ground that is alike for runoff. `size` is sq ft of an area, or ft of a flow path.

    On a site it lies in one catchment before the work, and in one after it.
    """

    size: float
    soil_group: str
    treatment: Treatment
    existing_cover: str
    cover_at_adoption: str
    proposed_cover: str
    pre_area: str = ""
    post_area: str = ""
