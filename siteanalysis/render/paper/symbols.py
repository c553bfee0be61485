"""How each kind of thing is drawn on paper. Each differs in line or hatch, not in color alone."""

from collections.abc import Sequence
from typing import Any

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.plan import Plan

_WATER, _RUST = "#004C8C", "#9C3A00"
STYLES: dict[str, dict[str, Any]] = {
    "Site boundary": {"linewidth": 1.8, "linestyle": (0, (9, 1.5, 1.5, 1.5, 1.5, 1.5))},
    "Lot line": {"linewidth": 0.9},
    "Other lot line": {"edgecolor": "0.45", "linewidth": 0.45},
    "Road centerline": {"edgecolor": "0.35", "linewidth": 0.7, "linestyle": (0, (14, 3, 3, 3))},
    "Contour": {"edgecolor": "0.6", "linewidth": 0.35},
    "Existing contour": {"edgecolor": "0.6", "linewidth": 0.35, "linestyle": (0, (7, 4))},
    "Proposed contour": {"linewidth": 0.7},
    "Drainage divide": {"linewidth": 2.4, "linestyle": (0, (3, 1.3))},
    "Tc path": {
        "edgecolor": _RUST,
        "linewidth": 1.8,
        "linestyle": (0, (0.1, 1.9)),
        "capstyle": "round",
    },
    "Off-site run-on": {"edgecolor": "0.55", "linewidth": 0.5, "hatch": "\\\\"},
    "Limits of disturbance": {
        "edgecolor": _RUST,
        "linewidth": 1.3,
        "linestyle": (0, (5, 1.5, 1, 1.5)),
    },
    "Proposed impervious": {"facecolor": "0.72", "linewidth": 0.6},
    "Existing impervious": {"facecolor": "0.9", "edgecolor": "0.4", "linewidth": 0.45},
    "Steep slope": {"edgecolor": "#B8762A", "linewidth": 0.4, "hatch": "//////"},
    "Soil boundary": {"edgecolor": "#1E5B2E", "linewidth": 1.0, "linestyle": (0, (2, 2))},
    "Woodland": {"edgecolor": "#5E8F6A", "linewidth": 0.5, "hatch": "o"},
    "Wetland": {"edgecolor": "#3C7F88", "linewidth": 0.7, "hatch": "xxx"},
    "Floodplain": {"edgecolor": "#6C9CC4", "linewidth": 0.9, "hatch": "--"},
    "Channel found in the DEM": {
        "edgecolor": _WATER,
        "linewidth": 0.7,
        "linestyle": (0, (8, 2, 1, 2, 1, 2)),
    },
    "Mapped stream": {"edgecolor": _WATER, "linewidth": 1.3},
    "Cold water": {"edgecolor": _WATER, "linewidth": 3},
    "Culvert or storm sewer": {"edgecolor": "0.3", "linewidth": 3, "capstyle": "butt"},
    "Slope not shown": {"facecolor": "0.92", "linewidth": 0},
    "Ditch": {"edgecolor": "#1E5B2E", "linewidth": 2, "linestyle": (0, (6, 1, 1, 1))},
    "Pond": {"edgecolor": _WATER, "linewidth": 1.1, "hatch": "..."},
}


class Key:
    """Draws named things on a plan, and remembers which of them showed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.shown: dict[str, tuple[dict[str, Any], bool]] = {}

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
        if self.plan.draw(shape, **style | more):
            self.shown[words or name] = style, "hatch" in style or "facecolor" in style

    def swatch(self, words: str, x: float, y: float) -> None:
        """Draw one line of the legend, from a point at its left."""
        (style, is_area), size, paper = self.shown[words], self.plan.size, self.plan.paper
        box = shapely.box(x, y - 0.06 * size, x + 0.42 * size, y + 0.06 * size)
        paper.draw(box if is_area else shapely.LineString([(x, y), (x + 0.42 * size, y)]), **style)
        paper.write(x + 0.52 * size, y, words, 7 * size, va="center")
