"""How each kind of thing is drawn on paper. Each differs in line or hatch, not in color alone."""

from collections.abc import Sequence
from typing import Any, Literal

import shapely

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.plan import Plan
from siteanalysis.schema.scene import Scene

_WATER, _RUST = "#004C8C", "#9C3A00"
_DASH_DOTS = (0, (8, 2, 1, 2, 1, 2, 1, 2))
STYLES: dict[str, dict[str, Any]] = {
    "Site boundary": {"linewidth": 1.8, "linestyle": (0, (9, 1.5, 1.5, 1.5, 1.5, 1.5))},
    "Lot line": {"linewidth": 0.9},
    "Other lot line": {"edgecolor": "0.45", "linewidth": 0.45},
    "Road centerline": {"edgecolor": "0.35", "linewidth": 0.7, "linestyle": (0, (14, 3, 3, 3))},
    "Contour": {"edgecolor": "0.6", "linewidth": 0.35},
    "Existing contour": {"edgecolor": "0.6", "linewidth": 0.35, "linestyle": (0, (7, 4))},
    "Proposed contour": {"linewidth": 0.7},
    "Drainage divide": {"linewidth": 1.7, "linestyle": (0, (3, 1.3))},
    "Tc path": {
        "edgecolor": _RUST,
        "linewidth": 1.8,
        "linestyle": (0, (0.1, 1.9)),
        "capstyle": "round",
    },
    "Off-site run-on": {"edgecolor": "0.65", "linewidth": 0.5, "hatch": "\\\\"},
    "Limits of disturbance": {
        "edgecolor": _RUST,
        "linewidth": 1.3,
        "linestyle": (0, (5, 1.5, 1, 1.5)),
    },
    "Proposed impervious": {"facecolor": "0.72", "linewidth": 0.6},
    "Existing impervious": {"facecolor": "0.93", "edgecolor": "0.4", "linewidth": 0.45},
    "Steep slope": {"edgecolor": "#B8762A", "linewidth": 0.4, "hatch": "//////"},
    "Soil boundary": {"edgecolor": "#1E5B2E", "linewidth": 1.0, "linestyle": (0, (2, 2))},
    "Woodland": {"edgecolor": "#5E8F6A", "linewidth": 0.5, "hatch": "o"},
    "Wetland": {"edgecolor": "#3C7F88", "linewidth": 0.7, "hatch": "xxx"},
    "Floodplain": {"edgecolor": "#6C9CC4", "linewidth": 0.9, "hatch": "--"},
    "Channel found in the DEM": {"edgecolor": _WATER, "linewidth": 0.6, "linestyle": _DASH_DOTS},
    "Mapped stream": {"edgecolor": _WATER, "linewidth": 1.1, "linestyle": _DASH_DOTS},
    "Flow line": {"edgecolor": _WATER, "linewidth": 0.6},
    "Cold water": {"edgecolor": _WATER, "linewidth": 1.8},
    "Culvert or storm sewer": {"edgecolor": "0.3", "linewidth": 3, "capstyle": "butt"},
    "Slope not shown": {"facecolor": "0.92", "linewidth": 0},
    "Ditch": {"edgecolor": "#1E5B2E", "linewidth": 2, "linestyle": (0, (6, 1, 1, 1))},
    "Pond": {"edgecolor": _WATER, "linewidth": 1.1, "hatch": "..."},
    "Buried storage": {
        "edgecolor": _WATER,
        "linewidth": 1.1,
        "linestyle": (0, (4, 2)),
        "hatch": "--",
    },
    "Existing culvert or sewer": {
        "edgecolor": "0.45",
        "linewidth": 2.4,
        "linestyle": (0, (1.5, 0.7)),
    },
    "Building": {"facecolor": "white", "linewidth": 1.5, "hatch": "///"},
    "Drive or road": {"facecolor": "0.66", "linewidth": 0.6},
    "Pavement": {"facecolor": "0.79", "linewidth": 0.6},
    "Parking": {"facecolor": "0.84", "linewidth": 0.6, "hatch": "--"},
    "Walk": {"facecolor": "0.95", "linewidth": 0.6, "hatch": "....."},
    "Roof or paving": {"facecolor": "0.84", "linewidth": 0.9},
    "Existing building": {
        "facecolor": "0.9",
        "edgecolor": "0.3",
        "linewidth": 0.9,
        "hatch": "\\\\\\",
    },
    "Paving to be removed": {"edgecolor": "0.45", "linewidth": 0.5, "hatch": "x"},
    "Riprap apron": {"facecolor": "0.55", "linewidth": 0.6, "hatch": "oooo"},
    "Stone crib": {"linewidth": 0.6, "hatch": "ooo"},
    "Spillway": {"facecolor": "white", "linewidth": 0.7, "hatch": "xxxxx"},
    "Forebay": {"edgecolor": _WATER, "linewidth": 0.7, "linestyle": (0, (2, 2))},
    "Trench drain": {"linewidth": 3.5, "linestyle": (0, (0.25, 0.35))},
    "Retaining wall": {"linewidth": 3.5, "linestyle": (0, (1, 0.4))},
    "Municipal limits": {"edgecolor": "0.3", "linewidth": 1.7, "linestyle": (0, (6, 2))},
    "Protective area": {"edgecolor": "#3C7F88", "linewidth": 0.9, "linestyle": (0, (1, 2, 5, 2))},
    "Faint contour": {"edgecolor": "0.5", "linewidth": 0.4},
    "Storm inlet": {"facecolor": "white", "linewidth": 1.1},
    "Pad on fill": {"edgecolor": "#6B4F1D", "linewidth": 1.0, "linestyle": (0, (1, 1.5))},
    "Ramp": {"edgecolor": "#6B4F1D", "linewidth": 0.7, "hatch": "---"},
    "Diversion swale": {"edgecolor": _WATER, "linewidth": 0.6, "hatch": "////"},
    "Silt fence": {"linewidth": 5.5, "linestyle": (0, (0.2, 0.9))},
    "Straw bales": {"linewidth": 3.5, "linestyle": (0, (0.8, 0.6))},
    "Vegetative buffer": {"edgecolor": "#1E5B2E", "linewidth": 0.7, "hatch": "oo"},
    "Ditch check": {"facecolor": "black", "linewidth": 1.2},
    "Inlet protection": {"facecolor": "white", "linewidth": 1.8},
    "Sediment trap": {"facecolor": "0.9", "linewidth": 0.9, "hatch": "xxxx"},
    "Sediment basin": {"edgecolor": _WATER, "linewidth": 2.6, "linestyle": (0, (1.5, 1))},
    "Erosion mat": {"edgecolor": "#4F7F5A", "linewidth": 0.4, "hatch": "\\\\\\\\"},
    "Tracking pad": {"facecolor": "white", "linewidth": 1.1, "hatch": "ooo"},
    "The site": {"facecolor": "0.7", "linewidth": 1.6},
}
# A fence is its ticks and a line through them, and some things are too small to have a shape.
_THROUGH = {"Silt fence": {"linewidth": 1.3}}
# Water runs on a pale band, which tells it from a contour or a pipe in black and white too.
_BAND: dict[str, Any] = {"edgecolor": "#B4D0E8"}
_BANDS = {
    "Channel found in the DEM": _BAND | {"linewidth": 2.6},
    "Mapped stream": _BAND | {"linewidth": 6},
    "Cold water": _BAND | {"linewidth": 9},
}
_SPOTS: dict[str, Literal["round", "square"]] = {
    "Storm inlet": "square",
    "Ditch check": "round",
    "Inlet protection": "round",
}
# These look like those after the work, and are on other layers in CAD.
STYLES |= {"Existing divide": STYLES["Drainage divide"], "Existing Tc path": STYLES["Tc path"]}


class Key:
    """Draws named things on a plan, and remembers which of them showed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.shown: dict[str, tuple[dict[str, Any], bool]] = {}
        self.names: set[str] = set()
        self._bands: dict[str, dict[str, Any]] = {}

    def draw(
        self,
        name: str,
        shapes: Geometry | Sequence[Geometry | None] | None,
        words: str = "",
        **more: Any,
    ) -> None:
        """Draw shapes in a named style. `words` replace the name in the legend."""
        shape = (
            shapely.GeometryCollection([s for s in shapes if s])
            if isinstance(shapes, Sequence)
            else shapes
        )
        style = STYLES[name]
        if name in _BANDS:
            self._bands[words or name] = _BANDS[name]
            self.plan.draw(shape, **_BANDS[name])
        if self.plan.draw(shape, **style | more):
            self.names.add(name)
            if name in _THROUGH:
                self.plan.draw(shape, **_THROUGH[name])
            self.shown[words or name] = style, "hatch" in style or "facecolor" in style

    def swatch(self, words: str, x: float, y: float) -> None:
        """Draw one line of the legend, from a point at its left."""
        (style, is_area), size, paper = self.shown[words], self.plan.size, self.plan.paper
        box = shapely.box(x, y - 0.06 * size, x + 0.42 * size, y + 0.06 * size)
        line = shapely.LineString([(x, y), (x + 0.42 * size, y)])
        if words in _SPOTS:
            box = box.centroid.buffer(0.05 * size, cap_style=_SPOTS[words])
        if words in self._bands:
            paper.draw(line, **self._bands[words])
        paper.draw(box if is_area else line, **style)
        if words in _THROUGH:
            paper.draw(line, **_THROUGH[words])
        paper.write(x + 0.52 * size, y, words, 7 * size, va="center")


def draw_context(key: Key, scene: Scene, *, proposed: bool) -> None:
    """Draw the lots, roads, paving and water that every sheet has."""
    around = scene.around
    key.draw("Existing impervious", scene.existing_impervious)
    if proposed:
        key.draw("Proposed impervious", scene.impervious)
    lines = shapely.union_all(
        [a.boundary for lot in around.parcels for a in parts(lot.geometry, 2)]
    )
    key.draw("Other lot line", lines - scene.site.boundary.buffer(0.5))
    key.draw("Road centerline", around.roads)
    key.draw("Channel found in the DEM", [c.geometry for c in scene.channels], "Channel or ditch")
    key.draw("Mapped stream", [line.geometry for line in around.streams or []])
    key.draw("Cold water", around.cold_water)
    drains = scene.drains if proposed else around.drains
    key.draw("Culvert or storm sewer", [line.geometry for line in drains.culverts + drains.sewers])
