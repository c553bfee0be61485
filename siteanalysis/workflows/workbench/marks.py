"""What a site's map shows that its check does not need: the steering, and the small works."""

from dataclasses import dataclass

from siteanalysis.core.grid import Geometry
from siteanalysis.io.works import read_controls, read_fittings
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.plan import Feature
from siteanalysis.workflows.site import Analysis


@dataclass(frozen=True)
class Marks:
    """Where ponds are wanted, the ground to keep clear, and the fittings and erosion controls."""

    pins: list[Geometry]
    keep_clear: list[Geometry]
    works: list[Feature]


def read_marks(analysis: Analysis) -> Marks:
    """Read them for a site that has been analyzed."""
    file = analysis.evaluation.proposal.facts
    reader, brief = analysis.reader.redrawn(file, InputLog()), file.design
    works = [feature for own in read_fittings(file, reader).values() for feature in own]
    for kind, shapes in read_controls(file, reader).items():
        works += [Feature(kind, "", shape) for shape in shapes]
    return Marks(
        pins=reader.places(brief.pond_at, "design.pond_at") if brief.pond_at else [],
        keep_clear=[reader.area(layer, "design.keep_clear") for layer in brief.keep_clear],
        works=works,
    )
