"""The layers of a site's map, as GeoDataFrames."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import shapely
from pyproj import CRS

from siteanalysis.core.geometry import parts, polygonal
from siteanalysis.core.grid import Box, Geometry
from siteanalysis.render.subcatchments import ShownArea, run_on_areas, site_areas
from siteanalysis.schema.layers import Line
from siteanalysis.schema.result import OutletTrace, PondedGround, SiteResult
from siteanalysis.schema.runoff_result import Condition
from siteanalysis.schema.scene import Scene
from siteanalysis.schema.structures import Pond

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_CONDITIONS: tuple[Condition, ...] = ("pre", "post")
_AREA_COLUMNS = ("name", "condition", "acres", "cn", "tc_min", "to")
_SOIL_COLUMNS = ("key", "symbol", "name", "group", "k", "bedrock_ft", "water_table_ft")


@dataclass(frozen=True)
class _Layer:
    """Each row is a shape, and then its value in each column."""

    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]


class SiteFrames:
    """A site's shapes, without the grids and the far-off lines that would make a result large."""

    def __init__(self, result: SiteResult, scene: Scene, steep: Geometry, crs: CRS) -> None:
        around, view = scene.around, scene.dem.bounds
        self._crs = crs
        self._layers = {
            "site": _areas(scene.site),
            "disturbance": _areas(scene.disturbed),
            "impervious": _areas(scene.impervious),
            "existing_impervious": _areas(scene.existing_impervious),
            "steep_slopes": _areas(steep),
            "soils": _Layer(
                _SOIL_COLUMNS,
                [
                    (polygonal(unit.geometry), *(getattr(unit, name) for name in _SOIL_COLUMNS))
                    for unit in scene.soils
                ],
            ),
            "parcels": _Layer(("parcel_id",), [(p.geometry, p.parcel_id) for p in around.parcels]),
            "roads": _shapes(around.roads),
            "wetlands": _areas(around.wetlands),
            "floodplain": _areas(around.floodplain),
            "protective_area": _areas(scene.protective_area),
            "possible_protective_area": _areas(scene.possible_protective_area),
            "channels": _lines(scene.channels, view),
            "streams": _lines(around.streams or [], view),
            "cold_water": _shapes(shapely.clip_by_rect(around.cold_water, *view)),
            "disturbed_channel": _shapes(shapely.line_merge(scene.disturbed_channel)),
            "culverts": _lines(scene.drains.culverts, view),
            "storm_sewers": _lines(scene.drains.sewers, view),
            **_drainage(result, scene),
        }

    @property
    def names(self) -> list[str]:
        """The layers that there are."""
        return list(self._layers)

    def frame(self, name: str) -> "GeoDataFrame":
        """Return one of them."""
        from geopandas import GeoDataFrame

        layer = self._layers[name]
        columns = {c: [row[i] for row in layer.rows] for i, c in enumerate(layer.columns, 1)}
        return GeoDataFrame(columns, geometry=[row[0] for row in layer.rows], crs=self._crs)


def _areas(shape: Geometry | None) -> _Layer:
    areas = parts(shape, 2) if shape else []
    return _Layer(("area_sqft",), [(area, area.area) for area in areas])


def _shapes(shape: Geometry | None) -> _Layer:
    return _Layer((), [(part,) for part in (*parts(shape, 1), *parts(shape, 2))] if shape else [])


def _lines(lines: Iterable[Line], view: Box) -> _Layer:
    rows = [
        (piece, line.width_ft)
        for line in lines
        for piece in parts(shapely.clip_by_rect(line.geometry, *view), 1)
    ]
    return _Layer(("width_ft",), rows)


def _subcatchments(areas: list[tuple[Condition, ShownArea]]) -> _Layer:
    rows = [
        (polygonal(a.geometry), a.name, condition, round(a.acres, 6), a.cn, a.tc_min, a.destination)
        for condition, a in areas
    ]
    return _Layer(_AREA_COLUMNS, rows)


def _drainage(result: SiteResult, scene: Scene) -> dict[str, _Layer]:
    drainage, runoff = scene.drainage, result.runoff
    own, run_on = (
        [
            (condition, area)
            for condition in _CONDITIONS
            for area in shown(drainage, runoff, condition)
        ]
        for shown in (site_areas, run_on_areas)
    )
    paths = [
        (reach.geometry, area.name, condition, reach.kind, 100 * reach.slope)
        for condition, area in own + run_on
        for reach in area.paths
    ]
    structures = [
        (each.geometry, each.name, isinstance(each.node, Pond), each.node.kind)
        for each in drainage.structures
    ]
    ways = zip(scene.downstream, result.downstream, strict=True)
    ponded = zip(scene.depressions, result.depressions, strict=True)
    return {
        "drainage_areas": _subcatchments(own),
        "run_on": _subcatchments(run_on),
        "ponds": _Layer(
            ("name",), [(shape, name) for shape, name, is_pond, _ in structures if is_pond]
        ),
        "reaches": _Layer(
            ("name", "kind"),
            [(shape, name, kind) for shape, name, is_pond, kind in structures if not is_pond],
        ),
        "flow_paths": _Layer(("name", "condition", "kind", "slope_pct"), paths),
        "outlets": _Layer(("name",), [(each.point, each.name) for each in drainage.outlets]),
        "downstream": _Layer(
            tuple(OutletTrace.model_fields),
            [(way.geometry, *dict(record).values()) for way, record in ways],
        ),
        "depressions": _Layer(
            tuple(PondedGround.model_fields),
            [(polygonal(each.outline), *dict(record).values()) for each, record in ponded],
        ),
    }
