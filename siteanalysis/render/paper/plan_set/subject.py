"""What a sheet is about, before it is laid out."""

from collections.abc import Callable
from dataclasses import dataclass, field

from siteanalysis.core.grid import Geometry
from siteanalysis.render.paper.plan_set.panels import Panel
from siteanalysis.render.paper.symbols import Key


@dataclass(frozen=True, kw_only=True)
class Subject:
    """A plan of some ground, and the panels that go beside it.

    It tiles where one sheet would need more than `most_scale_ft` to an inch. Its panels take
    one column, or up to `columns` if they need them.
    """

    title: str
    focus: Geometry
    draw: Callable[[Key], None]
    panels: list[Panel]
    notes: list[str] = field(default_factory=list)
    most_scale_ft: int | None = 100
    columns: int = 1
