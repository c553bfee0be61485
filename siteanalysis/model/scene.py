"""The shapes behind a site's result, for drawing."""

from collections.abc import Callable
from dataclasses import dataclass

from siteanalysis.model.grid import Array, Geometry, Grid
from siteanalysis.model.layers import Line, SoilUnit, Surroundings
from siteanalysis.model.measurements import Drainage


@dataclass(frozen=True)
class Scene:
    """Everything on a site's map, in ground feet. `steep` marks the patches that count."""

    to_lonlat: Callable[[Array], Array]
    from_lonlat: Callable[[Array], Array]
    dem: Grid
    steep: Grid
    steep_pct: float
    site: Geometry
    disturbed: Geometry
    impervious: Geometry
    existing_impervious: Geometry | None
    soils: list[SoilUnit]
    channels: list[Line]
    disturbed_channel: Geometry
    drainage: Drainage
    route_downstream: list[Geometry]
    around: Surroundings
