"""The changes that the design view makes to a site's files. Places are longitude and latitude."""

from typing import Annotated, Literal

from pydantic import Field

from siteanalysis.schema.draft import LonLat, Sent
from siteanalysis.schema.structures import Lining

Value = bool | int | float | str | list[str] | None


class SetKey(Sent):
    """Give a key of the site file a value, or with None leave it unstated."""

    do: Literal["set"]
    key: str
    value: Value


class Resize(Sent):
    """Change a figure of a pond or a reach, or of the pond's `outlet` with this place."""

    do: Literal["resize"]
    name: str
    outlet: Annotated[int, Field(ge=0)] | None = None
    key: Literal[
        "diameter_in",
        "width_in",
        "height_in",
        "span_in",
        "rise_in",
        "count",
        "length_ft",
        "breadth_ft",
        "angle_deg",
        "open_area_sqft",
        "perimeter_ft",
        "invert_ft",
        "outlet_invert_ft",
        "slope_pct",
        "bottom_width_ft",
        "side_slope",
        "depth_ft",
        "manning_n",
        "permissible_fps",
        "permissible_psf",
        "infiltration_in_per_h",
    ]
    value: int | float


class SetRoles(Sent):
    """Name a layer under these keys, and under no other."""

    do: Literal["roles"]
    file: str
    layer: str
    keys: list[str]


class PinPonds(Sent):
    """Replace the places where ponds are wanted."""

    do: Literal["pin"]
    points: Annotated[list[LonLat], Field(max_length=50)]


class KeepClear(Sent):
    """Add ground to leave alone."""

    do: Literal["keep_clear"]
    ring: Annotated[list[LonLat], Field(min_length=3, max_length=2000)]


class Release(Sent):
    """Take back the ground to leave alone that has this place in the list."""

    do: Literal["release"]
    place: Annotated[int, Field(ge=0)]


class DescribeOutlet(Sent):
    """Give the ditch that an outlet's water goes down, beyond the site."""

    do: Literal["describe"]
    outlet: str
    lining: Lining
    sizes: dict[
        Literal[
            "bottom_width_ft",
            "side_slope",
            "depth_ft",
            "slope_pct",
            "length_ft",
            "manning_n",
            "d50_in",
        ],
        float,
    ]


class Dismiss(Sent):
    """Delete something that `design` said of its work."""

    do: Literal["dismiss"]
    words: str


class Restore(Sent):
    """Go back, or forward, to another version."""

    do: Literal["restore"]
    version: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


Edit = (
    SetKey | Resize | SetRoles | PinPonds | KeepClear | Release | DescribeOutlet | Dismiss | Restore
)
SentEdit = Annotated[Edit, Field(discriminator="do")]
