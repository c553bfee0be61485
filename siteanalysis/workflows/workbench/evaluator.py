"""Checking a site folder as `site` does, and quickly again when only sizes have changed."""

import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from siteanalysis.io.cache import GridCache
from siteanalysis.io.site_file import read_site_file
from siteanalysis.measure.drainage.structures import with_other_outlets
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.structures import Reach
from siteanalysis.workflows.compliance import check_design
from siteanalysis.workflows.evaluation import evaluate
from siteanalysis.workflows.site import Analysis, analysis_of
from siteanalysis.workflows.steps.drainage import SiteDrainage, site_drainage
from siteanalysis.workflows.steps.site_memory import OpenSite, SiteMemory, file_stamp

_MOST_HELD = 4
# No layer that is read, permit or soil loss turns on these.
_SIZES: dict[str, Any] = {
    "project": True,
    "practices": True,
    "design": {"notes", "questions", "shortfalls"},
    "pond": {"__all__": {"outlet", "infiltration_in_per_h"}},
    "reach": {"__all__": Reach.model_fields.keys() - {"name", "kind", "line", "to", "receives"}},
}


@dataclass(frozen=True, kw_only=True)
class CheckedSite:
    """A site's analysis, with no basins proposed. `map_id` changes whenever its shapes may."""

    analysis: Analysis
    map_id: str
    site: OpenSite
    read: InputLog
    stamps: dict[Path, tuple[int, int] | None]

    def differs_only_in_sizes(self, file: SiteFile) -> bool:
        """Tell whether another site file has the same ground, with the same work on it."""
        before, now = (
            each.model_dump(exclude=_SIZES, exclude_unset=True)
            for each in (self.site.proposal.facts, file)
        )
        return before == now and all(file_stamp(p) == stamp for p, stamp in self.stamps.items())


class SiteEvaluator:
    """Keeps the last check of a few site files. It is for one thread at a time."""

    def __init__(self, cache: GridCache) -> None:
        self._memory, self._held = SiteMemory(cache), dict[Path, CheckedSite]()

    def check(self, path: Path) -> CheckedSite:
        """Return the check of a site file as it is on disk."""
        log, earlier = InputLog(), self._held.get(path)
        file = read_site_file(path, log)
        if not (earlier and earlier.differs_only_in_sizes(file)):
            checked = self._afresh(path, file, log)
        elif earlier.site.proposal.facts == file:
            checked = earlier
        else:
            checked = _resized(earlier, file, log)
        others = [(p, each) for p, each in self._held.items() if p != path]
        self._held = dict([*others[1 - _MOST_HELD :], (path, checked)])
        return checked

    def _afresh(self, path: Path, file: SiteFile, log: InputLog) -> CheckedSite:
        site = self._memory.open(path, file, read := InputLog())
        log.take(read)
        evaluation = evaluate(site.prepared, site.proposal)
        drainage = site_drainage(evaluation, site.reader)
        compliance = check_design(site, evaluation, drainage, log, proposes_basins=False)
        analysis = analysis_of(site, evaluation, drainage, compliance, log)
        files = {Path(name) for role, name in log.inputs if role != "site"}
        stamps = {each: file_stamp(each) for each in files}
        return CheckedSite(
            analysis=analysis, map_id=uuid.uuid4().hex, site=site, read=read, stamps=stamps
        )


def _resized(earlier: CheckedSite, file: SiteFile, log: InputLog) -> CheckedSite:
    before, map_id = earlier.analysis, earlier.map_id
    log.take(earlier.read)
    proposal = replace(earlier.site.proposal, facts=file)
    site = replace(earlier.site, proposal=proposal)
    evaluation = replace(before.evaluation, proposal=proposal)
    drainage = _with_outlets(before, file)
    if drainage is None:
        drainage, map_id = site_drainage(evaluation, site.reader), uuid.uuid4().hex
    erosion = before.compliance.erosion_check
    compliance = check_design(
        site, evaluation, drainage, log, eroding=erosion, proposes_basins=False
    )
    analysis = analysis_of(site, evaluation, drainage, compliance, log)
    return replace(earlier, analysis=analysis, map_id=map_id, site=site)


def _with_outlets(before: Analysis, file: SiteFile) -> SiteDrainage | None:
    """Return the same drainage with other outlets on its ponds, if that moves nothing."""
    drainage, evaluation = before.drainage, before.evaluation
    if file.reach != evaluation.proposal.facts.reach or drainage.delineation is None:
        return None
    areas, ground = drainage.areas, drainage.delineation.grid.outer.routing.surface
    structures = with_other_outlets(areas.structures, file.pond, evaluation.layers, ground)
    if structures is None:
        return None
    measured = areas.as_measured and replace(areas.as_measured, structures=structures)
    return replace(drainage, areas=replace(areas, structures=structures, as_measured=measured))
