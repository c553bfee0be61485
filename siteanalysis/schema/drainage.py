"""A site's drainage as it is measured: its outlets, subcatchments, run-on and structures."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from siteanalysis.schema.measurements import FlowPath
from siteanalysis.schema.structures import Pond, Reach

if TYPE_CHECKING:
    from siteanalysis.core.grid import FloatArray, Geometry


@dataclass(frozen=True, kw_only=True)
class Outlet:
    """A place where water leaves the site. `exit_xy` is the last cell of its main flow.

    `daylight_ft` is the lowest ground within 100 ft below it, which a pond there can drain to.
    """

    name: str
    point: Geometry
    exit_xy: FloatArray
    ground_ft: float
    daylight_ft: float


@dataclass(frozen=True, kw_only=True)
class Catchment:
    """The part of a site that drains `to` one outlet or structure.

    The shares are of its drawn paving. What is directly connected has a path of its own, and
    `flow_path` is that of the rest.
    """

    name: str
    to: str
    geometry: Geometry
    flow_path: FlowPath
    paved_sqft: float = 0
    connected_share: float = 0
    onto_pervious_share: float = 0
    connected_path: FlowPath | None = None


@dataclass(frozen=True, kw_only=True)
class RunOn:
    """Ground off the site. After the work it `joins` a catchment, or goes straight `to` a place.

    `outlet_before` is None for water that the work brings to the site. `samples_xy` are evenly
    spread over it.
    """

    name: str
    outlet_before: str | None
    joins: str
    to: str
    sqft: float
    is_complete: bool
    geometry: Geometry
    flow_path: FlowPath
    samples_xy: FloatArray


@dataclass(frozen=True, kw_only=True)
class Structure:
    """A pond or a reach with a place on the plan, and where the drawing sends its water.

    A pond's `geometry` is its water when full, and its `stage_area` that of the ground. A reach's
    is its line, `ground_ft` is the ground at its lower end, and water at its upper end runs off
    overland at `escape_ft`. An outfall is a pond's own pipe.
    """

    node: Pond | Reach
    geometry: Geometry
    to: str = ""
    overflow_to: str | None = None
    is_typed: bool = True
    is_outfall: bool = False
    stage_area: list[tuple[float, float]] = field(default_factory=list)
    is_there_already: bool = False
    ground_ft: float = math.nan
    escape_ft: float = math.nan

    @property
    def name(self) -> str:
        """Its node's."""
        return self.node.name


@dataclass(frozen=True, kw_only=True)
class Drainage:
    """A site before and after the work. If `is_unchanged`, both have the same divides.

    Where an engineer has drawn areas or flow paths, `as_measured` is the same without them.
    `outlets_below` has the outlet of each pond or reach with no place that an area is drawn to.
    """

    outlets: list[Outlet] = field(default_factory=list)
    pre: list[Catchment] = field(default_factory=list)
    post: list[Catchment] = field(default_factory=list)
    run_on: list[RunOn] = field(default_factory=list)
    structures: list[Structure] = field(default_factory=list)
    outlets_below: dict[str, str] = field(default_factory=dict)
    highest_ft: float = math.nan
    covered_fraction: float = 0.0
    is_unchanged: bool = True
    as_measured: Drainage | None = None
