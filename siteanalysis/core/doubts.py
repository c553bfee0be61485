"""What the program assumed, skipped or could not see, and the question that settles each.

A reader reports a doubt with `VectorFile.doubt` or `Elevation.doubt`, and a measure with
`Bounds.widened`. None is only a warning.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from siteanalysis.core.questions import Question

if TYPE_CHECKING:
    from siteanalysis.core.grid import Geometry

Subject = Literal["work", "site", "property", "paving_now", "channels", "cold_water", "runoff"]
# What each layer of shapes is used to measure. One that is not listed is taken to move them all.
_SUBJECTS: dict[str, tuple[Subject, ...]] = {
    "proposal.disturbance": ("work", "runoff"),
    "proposal.impervious": ("work", "runoff"),
    "proposal.drives": ("work", "runoff"),
    "proposal.trenches": ("work", "runoff"),
    "proposal.cover": ("work", "runoff"),
    "proposal.removed_impervious": ("work", "runoff"),
    "proposal.storm_sewers": ("runoff",),
    "proposal.inlets": ("runoff",),
    "proposal.drainage_areas": ("runoff",),
    "proposal.flow_paths": ("runoff",),
    "site.boundary": ("site", "cold_water", "runoff"),
    "site.existing_impervious": ("paving_now", "runoff"),
    "site.existing_cover": ("runoff",),
    "site.cover_at_adoption": ("runoff",),
    "site.outlets": ("runoff",),
    "site.drainage_areas": ("runoff",),
    "site.flow_paths": ("runoff",),
    "layers.proposals": ("work",),
    "layers.parcels": ("site", "property"),
    "layers.buildings": ("paving_now",),
    "layers.streams": ("channels", "cold_water"),
    "layers.cold_water": ("channels", "cold_water"),
    "layers.roads": ("channels",),
    "layers.culverts": ("cold_water", "runoff"),
    "layers.storm_sewers": ("cold_water", "runoff"),
    "layers.closed_depressions": ("cold_water", "runoff"),
    "layers.soils": ("runoff",),
    "layers.soil_overrides": ("runoff",),
    "layers.boundary": (),
    "layers.wetlands": (),
    "layers.floodplain": (),
}


@dataclass(frozen=True)
class Doubt:
    """Why a quantity is not known exactly, and the one question that would settle it."""

    reason: str
    question: Question


@dataclass(frozen=True)
class ShapeDoubt(Doubt):
    """The layer with this `role` may hold more than was read.

    `shapes` are the areas and centerlines that it may also hold. None is any shape, anywhere.
    """

    role: str
    shapes: "Geometry | None" = None

    def moves(self, subject: Subject) -> bool:
        """Tell whether the layer is used to measure something."""
        if self.role.startswith(("the outline of ", "the line of ")):
            return subject == "runoff"
        return subject in _SUBJECTS.get(self.role, get_args(Subject))


@dataclass(frozen=True)
class HeightDoubt(Doubt):
    """A surface's true heights may be `scale` times those read, or off by up to `error_ft`.

    It holds `within` some ground. None is everywhere.
    """

    scale: float = 1.0
    error_ft: float = 0.0
    within: "Geometry | None" = None

    def reaches(self, area: "Geometry") -> bool:
        """Tell whether it holds on any of an area."""
        return self.within is None or bool(self.within.intersects(area))


def doubts_on(subject: Subject, doubts: Iterable[ShapeDoubt]) -> list[ShapeDoubt]:
    """Return the doubts that can move one subject."""
    return [doubt for doubt in doubts if doubt.moves(subject)]
