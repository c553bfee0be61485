"""The study file: where the layers are, and the settings."""

import datetime
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    Tag,
    model_validator,
)

from siteanalysis.schema.paths import FilePath
from siteanalysis.schema.toml_table import (
    CHOICE,
    Amount,
    Positive,
    TomlTable,
    as_choice,
    as_list,
    name_or_file,
)

_UNIT_NAMES = {
    **dict.fromkeys(["ft", "foot", "feet", "us survey foot", "us-ft", "ftus", "foot_us"], "ft"),
    **dict.fromkeys(["m", "metre", "meter", "metres", "meters"], "m"),
}


def height_unit(name: Any) -> Any:
    """Reduce a spelling of feet or meters to "ft" or "m"; leave anything else alone."""
    return _UNIT_NAMES.get(name.strip().lower(), name) if isinstance(name, str) else name


def _no_number(value: Any) -> Any:
    if str(value).isdecimal():
        raise ValueError("it should be a whole date, as 2002-08-06")
    return value


def _as_column_order(value: Any) -> str:
    order = str(value).strip().upper().translate(str.maketrans("XY", "EN", ", "))
    if not re.fullmatch(r"P?(NE|EN)ZD?", order):
        raise ValueError('it should be an order such as "PNEZD", "PENZD", "NEZ" or "XYZ"')
    return order


HeightUnit = Annotated[Literal["ft", "m"], BeforeValidator(height_unit)]
Engine = Annotated[Literal["numba", "richdem"], CHOICE]
VectorEngine = Annotated[Literal["pyogrio", "fiona"], CHOICE]
Distribution = Annotated[Literal["type_ii", "mse3", "mse4", "type_ia"], CHOICE]
KeepOrDrop = Annotated[Literal["keep", "drop"], CHOICE]
SystemName = Annotated[str, Field(coerce_numbers_to_str=True)]
LayerNames = Annotated[
    list[Annotated[str, Field(coerce_numbers_to_str=True)]], BeforeValidator(as_list)
]
RainDepths = dict[Annotated[int, Field(gt=0)], Annotated[Positive, Field(le=50)]]


@dataclass(frozen=True)
class HeldShapes:
    """A layer that a program holds in memory, in place of a file. `source` is for `io` to read."""

    name: str
    source: object = field(compare=False, repr=False)
    sha256: str


class Layer(TomlTable):
    """A file of shapes or heights: a bare path, or a table with options."""

    path: FilePath
    layer: LayerNames = []
    islands: bool = True
    hidden_shapes: KeepOrDrop | None = None
    crs: SystemName | None = None
    _held: HeldShapes | None = PrivateAttr(None)

    @property
    def held(self) -> HeldShapes | None:
        """Its shapes, if they are in no file. Its `path` is then only a name."""
        return self._held

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, value: Any) -> Any:
        if isinstance(value, dict) and "layer" not in value:
            return {"layer" if key == "layers" else key: item for key, item in value.items()}
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="wrap")
    @classmethod
    def _from_memory(cls, value: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        table = value if isinstance(value, dict) else {"path": value}
        held = table.get("path")
        if not isinstance(held, HeldShapes):
            return handler(value)
        layer = handler(table | {"path": held.name}).model_copy(update={"path": Path(held.name)})
        layer._held = held
        return layer


class SurveyLayer(Layer):
    """Contours, breaklines or spot heights. `columns` is the order of those of a point file."""

    height_field: str | None = None
    columns: Annotated[str, BeforeValidator(_as_column_order)] | None = None


class HeightLayer(SurveyLayer):
    """A surface: a grid, a folder or glob of tiles, a TIN, or a survey and any `more_files`."""

    more_files: Annotated[list[SurveyLayer], BeforeValidator(as_list)] = []
    odd_heights: KeepOrDrop | None = None
    survey_complete: bool = False
    z_units: HeightUnit | None = None
    z_units_checked: bool = False
    vertical_datum: str | None = None


class GradingLayer(HeightLayer):
    """A surface that was designed, and so is plane or level wherever nothing else is drawn."""


class ParcelLayer(Layer):
    """Parcel polygons."""

    id_field: str | None = None
    address_field: str | None = None


class SoilLayer(Layer):
    """Soil polygons, with the group in a column or in a component table."""

    group_field: str | None = None
    components: FilePath | None = None
    mapunits: FilePath | None = None
    horizons: FilePath | None = None


class LineLayer(Layer):
    """Lines with a width: each feature's own, else `width_ft`."""

    width_ft: Positive | None = None
    width_field: str | None = None


class ColdWaterLayer(LineLayer):
    """Trout streams and cold-water communities."""

    name_field: str | None = None
    class_field: str | None = None


class TrenchLayer(LineLayer):
    """Trench centerlines."""

    depth_ft: Positive | None = None


class PipeLayer(Layer):
    """Pipes of a size: each feature's own or its label's, else `diameter_in`."""

    diameter_in: Positive | None = None


class CoverLayer(Layer):
    """Polygons or a grid of TR-55 covers, or of codes that a crosswalk turns into them."""

    cover_field: str | None = None
    crosswalk: FilePath | None = None


class Layers(TomlTable):
    """The [layers] table."""

    dem: HeightLayer | None = None
    regional_dem: HeightLayer | None = None
    parcels: ParcelLayer | None = None
    soils: SoilLayer | None = None
    soil_overrides: Layer | None = None
    streams: LineLayer | None = None
    cold_water: ColdWaterLayer | None = None
    culverts: Layer | None = None
    storm_sewers: Layer | None = None
    closed_depressions: Layer | None = None
    boundary: Layer | None = None
    roads: Layer | None = None
    wetlands: Layer | None = None
    floodplain: Layer | None = None
    land_cover: CoverLayer | None = None
    buildings: Layer | None = None
    proposals: LineLayer | None = None


class Settings(TomlTable):
    """The [settings] table."""

    crs: SystemName | None = None
    streams_complete: bool = False
    commercial_needs_survey_map: bool = False
    working_margin_ft: Annotated[Amount, Field(le=200)] = 15.0
    slope_smoothing_ft: Annotated[Amount, Field(le=100)] = 10.0
    slope_min_patch_sqft: Annotated[Amount, Field(le=10_000)] = 200.0
    slope_min_overlap_sqft: Amount = 10.0
    terrain_engine: Engine = "numba"
    vector_engine: VectorEngine = "pyogrio"
    ordinance: FilePath | None = None
    ordinance_adopted: Annotated[datetime.date, BeforeValidator(_no_number)] | None = None
    permit_record: FilePath | None = None
    invented_data: bool = False


class Storms(TomlTable):
    """The [storms] table: departures from the ordinance's design storms."""

    distribution: (
        Annotated[
            Annotated[Distribution, Tag("<name>")] | Annotated[FilePath, Tag("<file>")],
            Discriminator(name_or_file),
        ]
        | None
    ) = None
    interpolation: Annotated[Literal["linear", "smooth"], CHOICE] = "linear"
    graphical: bool = False
    depths_in: RainDepths = {}
    scenario: Annotated[Literal["dane_county"], CHOICE] | None = None


class Study(TomlTable):
    """A study file, siteanalysis.toml."""

    name: str | None = None
    layers: Layers = Field(default_factory=Layers)
    settings: Settings = Field(default_factory=Settings)
    storms: Storms = Field(default_factory=Storms)

    @model_validator(mode="before")
    @classmethod
    def _settings_outside_their_table(cls, value: Any) -> Any:
        """Take `ordinance` and `crs` from above the tables too, and `crs` from [site]."""
        known = ("settings", "site", "ordinance", "crs")
        value = {as_choice(k) if as_choice(k) in known else k: v for k, v in value.items()}
        settings, site = value.get("settings", {}), value.get("site")
        if not isinstance(settings, dict):
            return value
        moved = {key: value.pop(key) for key in ("ordinance", "crs") if key in value}
        systems = [moved["crs"]] if "crs" in moved else []
        if isinstance(site, dict):
            systems += [item for key, item in site.items() if as_choice(key) == "crs"]
            value["site"] = {key: item for key, item in site.items() if as_choice(key) != "crs"}
        systems += [item for key, item in settings.items() if as_choice(key) == "crs"]
        if systems[1:]:
            raise ValueError("crs is given twice. Keep one")
        if systems and "crs" not in map(as_choice, settings):
            moved["crs"] = systems[0]
        return value | {"settings": moved | settings} if moved else value


class WatershedOptions(TomlTable):
    """The watershed job's options."""

    z_units: HeightUnit | None = None
    snap_ft: Annotated[Amount, Field(le=2000)] | None = None
    terrain_engine: Engine = "numba"
