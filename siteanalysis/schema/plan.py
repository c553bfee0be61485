"""What `design` adds to a site, in ground feet."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from siteanalysis.core.grid import Geometry, Grid
from siteanalysis.schema.design import Practices
from siteanalysis.schema.soil_loss import SoilLossPlan
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.schema.study import Layer

SHAPES_FILE = Path("design.gpkg")
GRADING_FILE = Path("grading.tif")
# The room that is opened beside a pipe, an apron or a crib.
DUG_AROUND_FT = 3.0
# The limits of disturbance lie this far outside all that is dug.
LIMITS_MARGIN_FT = 1.5


def own_layer(name: str) -> Layer:
    """Return a layer of the design's own file of shapes."""
    return Layer(path=SHAPES_FILE, layer=[name])


@dataclass(frozen=True)
class Feature:
    """A named shape on a layer of the design, and what to build there."""

    layer: str
    name: str
    geometry: Geometry
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Ponds and reaches, each with the feature of its name, on a finished `surface`.

    With no surface the grade is as it was given. `graded` is the ground that the plan changes, and
    `basin_below` the pond that each swale leads to. `shortfalls`
    say why it does not pass, and `questions` what it has had to assume.
    """

    surface: Grid | None = None
    graded: Geometry | None = None
    ponds: list[Pond] = field(default_factory=list)
    reaches: list[Reach] = field(default_factory=list)
    features: list[Feature] = field(default_factory=list)
    basin_below: dict[str, str] = field(default_factory=dict)
    restores_soil: bool = False
    oil_method: str | None = None
    practices: Practices | None = None
    soil_loss: SoilLossPlan | None = None
    notes: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    shortfalls: list[str] = field(default_factory=list)

    @property
    def nodes(self) -> list[Pond | Reach]:
        """Its ponds and reaches."""
        return [*self.ponds, *self.reaches]

    @property
    def has_limits(self) -> bool:
        """Whether it draws the limits of disturbance, in place of any that are given."""
        return bool(self.nodes) or self.graded is not None

    def without(self, names: set[str]) -> "Plan":
        """Return the plan with some ponds and reaches left out, and all that is named for them."""
        return replace(
            self,
            ponds=[pond for pond in self.ponds if pond.name not in names],
            reaches=[reach for reach in self.reaches if reach.name not in names],
            features=[f for f in self.features if f.name.rpartition(" of ")[2] not in names],
            basin_below={key: pond for key, pond in self.basin_below.items() if key not in names},
        )

    def shape_of(self, name: str) -> Geometry:
        """Return a pond's top of bank, or a reach's line."""
        return next(feature.geometry for feature in self.features if feature.name == name)

    def on_layer(self, layer: str) -> list[Feature]:
        """Return the features of one layer."""
        return [feature for feature in self.features if feature.layer == layer]
