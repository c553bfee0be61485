"""Ponds, ditches, pipes and culverts, as typed in a site file or a runoff model."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from siteanalysis.core.units import IN_PER_FT
from siteanalysis.schema.study import Layer
from siteanalysis.schema.toml_table import CHOICE, Amount, Number, Positive, TomlTable, as_list

Names = Annotated[list[str], BeforeValidator(as_list)]
Percent = Annotated[Amount, Field(le=100)]
CurveNumber = Annotated[Number, Field(ge=1, le=100)]
_Elevation = Annotated[Number, Field(ge=-1500, le=30_000)]
Size = Annotated[Positive, Field(ge=0.001, le=100_000)]
Minutes = Annotated[Positive, Field(ge=0.5, le=3000)]
Roughness = Annotated[Positive, Field(ge=0.005, le=1)]
Lining = Literal["bare", "grass_mixture", "bluegrass", "red_fescue", "annuals", "riprap"]
PondKind = Literal["wet", "dry", "infiltration", "bioretention", "buried"]
# HDS-5's entrances, whose constants are in hydraulics/inlets.csv.
InletName = Literal[
    "concrete_square_headwall",
    "concrete_groove_headwall",
    "concrete_groove_projecting",
    "metal_headwall",
    "metal_mitered",
    "metal_projecting",
    "bevel_ring_45",
    "bevel_ring_34",
    "box_wingwalls_30_75",
    "box_wingwalls_90_15",
    "box_wingwalls_0",
    "box_flare_45_bevel",
    "box_flare_18_34_bevel",
    "box_headwall_chamfer",
    "box_headwall_bevel_45",
    "box_headwall_bevel_34",
    "ellipse_square_headwall",
    "ellipse_groove_headwall",
    "ellipse_groove_projecting",
    "arch_headwall",
    "arch_mitered",
    "arch_projecting",
]


def require_sizes(
    table: TomlTable, kind: str, needed: tuple[str, ...], optional: tuple[str, ...]
) -> None:
    """Refuse a missing size, and one that this kind has no use for."""
    for key in needed:
        if getattr(table, key) is None:
            raise ValueError(f"a {kind} needs {key}")
    for key in sorted(table.model_fields_set - {*needed, *optional, "kind"}):
        raise ValueError(f"a {kind} takes no {key}")


_DEVICES = {
    "orifice": (("diameter_in",), ("cd", "count")),
    "slot": (("width_in", "height_in"), ("cd", "count")),
    "riser": (("diameter_in",), ("cd", "count")),
    "grate": (("open_area_sqft", "perimeter_ft"), ("cd", "count")),
    "weir": (("length_ft",), ("coefficient",)),
    "v_notch": (("angle_deg",), ()),
    "spillway": (("length_ft", "breadth_ft"), ()),
    "culvert": (("diameter_in",), ("count", "ke", "length_ft", "outlet_invert_ft", "manning_n")),
}


class Device(TomlTable):
    """One [[pond.outlet]]. `through` names the culvert that it discharges into."""

    kind: Annotated[
        Literal["orifice", "slot", "riser", "grate", "weir", "v_notch", "spillway", "culvert"],
        CHOICE,
    ]
    invert_ft: _Elevation
    name: str | None = None
    through: str | None = None
    count: Annotated[int, Field(ge=1, le=10_000)] = 1
    diameter_in: Size | None = None
    width_in: Size | None = None
    height_in: Size | None = None
    open_area_sqft: Size | None = None
    perimeter_ft: Size | None = None
    length_ft: Size | None = None
    breadth_ft: Size | None = None
    angle_deg: Annotated[Positive, Field(lt=180)] | None = None
    outlet_invert_ft: _Elevation | None = None
    cd: Annotated[Positive, Field(le=1)] = 0.6
    coefficient: Annotated[Positive, Field(le=5)] = 3.2
    ke: Annotated[Amount, Field(le=2)] = 0.5
    manning_n: Roughness = 0.013

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        needed, optional = _DEVICES[self.kind]
        series = () if self.kind == "culvert" else ("through",)
        require_sizes(self, self.kind, needed, (*optional, *series, "invert_ft", "name"))
        return self

    @property
    def end_ft(self) -> float:
        """The invert where its water leaves it."""
        return self.invert_ft if self.outlet_invert_ft is None else self.outlet_invert_ft


_STORAGE = {
    "pipe": (("diameter_in", "length_ft"), ("count",)),
    "chamber": (("span_in", "rise_in", "length_ft"), ("count",)),
    "stone": (("area_sqft", "depth_ft"), ("void_pct",)),
    "vault": (("area_sqft", "depth_ft"), ()),
}


class BuriedStorage(TomlTable):
    """One [[pond.storage]]: pipes, arched chambers, a bed of stone or soil, or a sealed vault."""

    kind: Annotated[Literal["pipe", "chamber", "stone", "vault"], CHOICE]
    invert_ft: _Elevation
    count: Annotated[int, Field(ge=1, le=100_000)] = 1
    diameter_in: Size | None = None
    span_in: Size | None = None
    rise_in: Size | None = None
    length_ft: Size | None = None
    area_sqft: Annotated[Positive, Field(le=1e8)] | None = None
    depth_ft: Annotated[Size, Field(le=100)] | None = None
    void_pct: Annotated[Positive, Field(le=100)] = 40

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        needed, optional = _STORAGE[self.kind]
        require_sizes(self, f"{self.kind} storage", needed, (*optional, "invert_ft"))
        return self

    @property
    def height_ft(self) -> float:
        """From its invert to its top."""
        return self.depth_ft or (self.rise_in or self.diameter_in or 0) / IN_PER_FT


class Node(TomlTable):
    """A pond or a reach. `receives` names developed subareas, or a site's outlets.

    `removal_pct` is a maker's figure for the sediment that it traps.
    """

    name: str
    receives: Names = []
    to: str | None = None
    bypass_pct: Annotated[Amount, Field(lt=100)] = 0
    removal_pct: Percent | None = None
    tailwater_elev_ft: _Elevation | None = None


class Pond(Node):
    """One [[pond]]. Its top is the last row of `stage_area`, or else that of its `storage`."""

    kind: Annotated[PondKind, CHOICE] | None = None
    stage_area: list[tuple[_Elevation, Annotated[Amount, Field(le=1e9)]]] = []
    outline: Layer | None = None
    start_ft: _Elevation | None = None
    infiltration_in_per_h: Annotated[Amount, Field(le=100)] = 0
    run_on_acres: Amount | None = None
    run_on_cn: CurveNumber | None = None
    run_on_tc_min: Minutes | None = None
    outlet: list[Device] = []
    storage: list[BuriedStorage] = []
    fills_pipes: bool = False

    @model_validator(mode="after")
    def _holds_water(self) -> Self:
        if not (self.outline or self.stage_area or self.storage) or len(self.stage_area) == 1:
            raise ValueError("it needs two or more rows of stage_area, an outline, or storage")
        for (below, _), (above, sqft) in pairwise(self.stage_area):
            if above <= below:
                raise ValueError(f"stage_area has to rise, and {above:g} ft follows {below:g} ft")
            if not sqft:
                raise ValueError(f"stage_area has no area at {above:g} ft")
        culverts = [
            device.name for device in self.outlet if device.kind == "culvert" and device.name
        ]
        for device in self.outlet:
            if device.through and culverts.count(device.through) != 1:
                raise ValueError(
                    f"its {device.kind} goes through '{device.through}', "
                    "and no one culvert has that name"
                )
        return self

    @property
    def floor_ft(self) -> float:
        """The lowest level that holds water."""
        return min([ft for ft, _ in self.stage_area] + [each.invert_ft for each in self.storage])

    @property
    def top_ft(self) -> float:
        """The level above which it overflows."""
        buried_ft = [each.invert_ft + each.height_ft for each in self.storage]
        return max([ft for ft, _ in self.stage_area] + buried_ft)

    @property
    def outfall_ft(self) -> float:
        """The lowest level at which water leaves it, and so the lowest that tailwater is felt."""
        return min((device.end_ft for device in self.outlet), default=self.top_ft)

    def level_fault(self) -> str | None:
        """Return what is wrong with the heights of the outlets and the water, if anything."""
        floor_ft, top_ft = self.floor_ft, self.top_ft
        barrels = {device.through for device in self.outlet} - {None}
        levels = {
            f"its {device.kind} at {device.invert_ft:g} ft": device.invert_ft
            for device in self.outlet
            if device.name not in barrels
        }
        if self.start_ft is not None:
            levels[f"start_ft, {self.start_ft:g},"] = self.start_ft
        for what, level_ft in levels.items():
            if level_ft < floor_ft:
                return f"{what} is below the pond's floor, {floor_ft:g} ft"
            if level_ft >= top_ft:
                return f"{what} is not below the pond's top, {top_ft:g} ft"
        return None


_BARREL_KEYS = {"diameter_in", "span_in", "rise_in", "count", "inlet", "sealed"}
_DITCH_KEYS = {"bottom_width_ft", "side_slope", "depth_ft", "bend_radius_ft"}
_ROAD_KEYS = {"road_elev_ft", "road_length_ft", "road_width_ft", "road_paved"}
_UNUSED_KEYS = {
    "ditch": _BARREL_KEYS | _ROAD_KEYS | {"rim_ft"},
    "pipe": _DITCH_KEYS | _ROAD_KEYS,
    "culvert": _DITCH_KEYS | {"rim_ft"},
}


class Reach(Node):
    """One [[reach]]: a ditch, a pipe or a culvert. What it cannot carry goes to `overflow_to`.

    A `sealed` pipe takes water only at its upper end.
    """

    kind: Annotated[Literal["ditch", "pipe", "culvert"], CHOICE]
    length_ft: Size
    manning_n: Roughness
    slope_pct: Annotated[Size, Field(le=100)] | None = None
    invert_ft: _Elevation | None = None
    outlet_invert_ft: _Elevation | None = None
    line: Layer | None = None
    overflow_to: str | None = None
    bottom_width_ft: Amount = 0
    side_slope: Annotated[Size, Field(le=100)] | None = None
    depth_ft: Size | None = None
    bend_radius_ft: Size | None = None
    diameter_in: Size | None = None
    span_in: Size | None = None
    rise_in: Size | None = None
    count: Annotated[int, Field(ge=1, le=100)] = 1
    inlet: Annotated[InletName, CHOICE] | None = None
    sealed: bool = False
    rim_ft: _Elevation | None = None
    road_elev_ft: _Elevation | None = None
    road_length_ft: Size = 50
    road_width_ft: Size = 24
    road_paved: bool = True
    role: Annotated[Literal["site_outlet", "ultimate_outlet"], CHOICE] | None = None
    lining: Annotated[Lining, CHOICE] | None = None
    d50_in: Annotated[Size, Field(le=60)] | None = None
    erosion_resistant: bool = False
    permissible_fps: Positive | None = None
    permissible_psf: Positive | None = None
    other_flow_cfs: Amount = 0

    @model_validator(mode="after")
    def _has_its_sizes(self) -> Self:
        needed: tuple[str, ...] = ("diameter_in",)
        unused = _UNUSED_KEYS[self.kind]
        if self.kind == "ditch":
            needed = ("side_slope", "depth_ft")
        elif self.diameter_in:
            unused = unused | {"span_in", "rise_in"}
        elif self.span_in or self.rise_in:
            needed = ("span_in", "rise_in")
        require_sizes(self, self.kind, needed, tuple(type(self).model_fields.keys() - unused))
        if (self.lining == "riprap") != (self.d50_in is not None):
            raise ValueError('lining = "riprap" and d50_in go together')
        if self.inlet and self.inlet.startswith(("box", "ellipse", "arch")) != bool(self.span_in):
            sizes = "diameter_in" if self.span_in else "span_in and rise_in"
            raise ValueError(f"the inlet {self.inlet} is for a barrel with {sizes}")
        return self

    @model_validator(mode="after")
    def _has_its_levels(self) -> Self:
        has_inverts = None not in (self.invert_ft, self.outlet_invert_ft)
        if self.slope_pct is None and not has_inverts:
            raise ValueError("it needs slope_pct, or both invert_ft and outlet_invert_ft")
        if abs(self.slope) > 1 or (self.slope <= 0 and self.kind == "ditch"):
            raise ValueError(f"its inverts give a slope of {100 * self.slope:g}%; check them")
        if self.slope_pct and abs(self.slope_pct - 100 * self.slope) > 0.05 + 0.05 * self.slope_pct:
            raise ValueError(f"its inverts give a slope of {100 * self.slope:.2f}%, not slope_pct")
        for key in ("tailwater_elev_ft", "rim_ft", "road_elev_ft"):
            if getattr(self, key) is not None and self.inverts_ft is None:
                raise ValueError(f"{key} needs invert_ft")
        if self.inverts_ft and self.spill_ft is not None and self.spill_ft <= self.inverts_ft[0]:
            raise ValueError(f"it overflows at {self.spill_ft:g} ft, which is not above its invert")
        return self

    @property
    def slope(self) -> float:
        """The fall in each foot."""
        if self.invert_ft is None or self.outlet_invert_ft is None:
            return (self.slope_pct or 0) / 100
        return (self.invert_ft - self.outlet_invert_ft) / self.length_ft

    @property
    def inverts_ft(self) -> tuple[float, float] | None:
        """The inverts of its upper and lower ends, if either is known."""
        fall_ft = self.slope * self.length_ft
        if self.invert_ft is not None:
            return self.invert_ft, self.invert_ft - fall_ft
        if self.outlet_invert_ft is not None:
            return self.outlet_invert_ft + fall_ft, self.outlet_invert_ft
        return None

    @property
    def spill_ft(self) -> float | None:
        """The level at which water above it goes overland, if that is known."""
        return self.rim_ft if self.road_elev_ft is None else self.road_elev_ft

    @property
    def rise_ft(self) -> float:
        """The height inside a barrel, or 0 if it has none."""
        return (self.rise_in or self.diameter_in or 0) / IN_PER_FT

    @property
    def is_sized(self) -> bool:
        """False only for a drawn pipe whose size nothing gives."""
        return bool(self.depth_ft or self.diameter_in or self.rise_in)
