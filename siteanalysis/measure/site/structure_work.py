"""The digging of ponds and pipes that the limits of disturbance do not hold."""

import shapely

from siteanalysis.core.doubts import Doubt
from siteanalysis.core.geometry import grown, parts, polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import ask
from siteanalysis.measure.site.footprint import TRENCH_WIDTHS_FT, strips_of
from siteanalysis.measure.site.possible_work import cuyd_at_deepest
from siteanalysis.schema.layers import Line, SiteLayers
from siteanalysis.schema.measurements import PossibleWork
from siteanalysis.schema.proposal import SiteFile

BEYOND_THE_LIMITS = Doubt(
    "The limits of disturbance do not hold all of the ponds and pipes.",
    ask(
        "limits_complete",
        "Are the ponds and pipes outside the limits of disturbance there already? If not, widen "
        "the limits.",
        "proposal.disturbance_complete",
        "proposal.disturbance",
    ),
)
_SLIVER_FT = 2.0


def structures_beyond(
    disturbed: Geometry, layers: SiteLayers, file: SiteFile, site: Geometry
) -> PossibleWork | None:
    """Return the ground that they may take. Ponds with no outline count if they cannot fit."""
    if file.proposal.disturbance_complete or not (file.nodes or layers.proposed_sewers):
        return None
    held = grown(disturbed, _SLIVER_FT)
    runs = [*layers.reach_lines.values(), *(sewer.geometry for sewer in layers.proposed_sewers)]
    pipes = [Line(line) for run in runs for line in parts(run - held, 1)]
    drawn = [strips_of(pipes, TRENCH_WIDTHS_FT[1]), *layers.pond_outlines.values()]
    ground: Geometry = polygonal(shapely.union_all(drawn) - held)
    sqft = ground.area
    undrawn_sqft = sum(p.stage_area[-1][1] for p in file.pond if p.stage_area and not p.outline)
    if undrawn_sqft > disturbed.area:
        ground, sqft = ground | site, sqft + undrawn_sqft
    return PossibleWork(BEYOND_THE_LIMITS, ground, sqft, cuyd=cuyd_at_deepest(sqft))
