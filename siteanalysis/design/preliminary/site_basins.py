"""A preliminary basin for each of a site's outlets that fails rate control."""

import math
from typing import Any

from siteanalysis.core.diagnostics import Diagnostic
from siteanalysis.design.preliminary.basins import SizingCriteria, propose_basins
from siteanalysis.rules.black_earth.site_runoff import RunoffCheck, SiteRun
from siteanalysis.rules.black_earth.standards import Scope
from siteanalysis.schema.runoff_result import Runoff, SubareaRunoff
from siteanalysis.schema.structures import Pond
from siteanalysis.stormwater.network import Network
from siteanalysis.stormwater.site_wiring import WiringChoices
from siteanalysis.stormwater.storms import DesignStorms


def site_basins(
    runoff: Runoff, check: RunoffCheck, run: SiteRun, scope: Scope, storms: DesignStorms
) -> tuple[Runoff, list[Diagnostic]]:
    """Return the runoff with its basins. One takes the place of the typed ponds and reaches."""
    if not scope.binds(scope.rate):
        return runoff, []
    drainage, network = check.site.drainage, run.wired.network
    drawn = [each.node for each in drainage.structures if not each.is_typed]
    typed = network.nodes.keys() - {node.name for node in drawn}
    choices = WiringChoices(left_out={name: network.outlet_of(name) for name in typed})

    def networks(pond: Pond) -> list[Network]:
        readings = RunoffCheck(check.site, [pond, *drawn], check.path, choices).wired
        return [each.network.draining_to(str(pond.to)) for each in readings]

    def keys(outlet: str, areas: list[SubareaRunoff]) -> dict[str, Any]:
        """Lead a creek around the basin, and say so, since the check would otherwise ask."""
        run_on_acres = sum(area.acres for area in areas if area.kind == "run_on")
        is_creek = run_on_acres > sum(area.acres for area in areas) - run_on_acres
        return {"receives": [outlet], "run_on_acres": 0 if is_creek else None}

    criteria = SizingCriteria(
        networks=networks,
        storms=storms,
        microns=scope.finest_microns(check.site.ordinance),
        levels_ft={outlet.name: float(math.ceil(outlet.ground_ft)) for outlet in drainage.outlets},
        keys=keys,
    )
    return propose_basins(runoff, criteria)
