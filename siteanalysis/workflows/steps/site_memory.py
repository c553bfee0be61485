"""Opening a site, and keeping its prepared ground for the next proposal on it."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from siteanalysis.io.cache import GridCache
from siteanalysis.io.files.archives import holder
from siteanalysis.io.ordinance_file import read_ordinance
from siteanalysis.io.site import SiteReader
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.proposed import Proposal
from siteanalysis.workflows.steps.prepared_site import PreparedSite, prepare_site

_MOST_REMEMBERED = 4
# The keys that preparing does not read.
_QUICK_KEYS: dict[str, Any] = {
    "name": True,
    "proposal": True,
    "project": True,
    "design": True,
    "site": {
        "existing_use",
        "predominantly_developed",
        "existing_impervious_sqft",
        "impervious_added_since_adoption_sqft",
        "drained",
    },
}
_Stamps = dict[Path, tuple[int, int] | None]


@dataclass(frozen=True)
class OpenSite:
    """A prepared site, the proposal on it, and the reader of both."""

    path: Path
    reader: SiteReader
    prepared: PreparedSite
    proposal: Proposal


def open_site(path: Path, file: SiteFile, cache: GridCache, log: InputLog) -> OpenSite:
    """Read and prepare all that a site file names."""
    ordinance = read_ordinance(file.settings.ordinance, log)
    reader = SiteReader(path, file, log)
    prepared = prepare_site(reader, file, ordinance, cache, log)
    return OpenSite(path, reader, prepared, Proposal.among(prepared.layers, file))


@dataclass(frozen=True, eq=False)
class _Remembered:
    """A site, with the keys and files that it was made from. `log` has none of a proposal's."""

    keys: dict[str, Any]
    stamps: _Stamps
    site: OpenSite
    log: InputLog

    @property
    def is_current(self) -> bool:
        return all(file_stamp(path) == stamp for path, stamp in self.stamps.items())


def file_stamp(path: Path) -> tuple[int, int] | None:
    """Return what changes when a file does."""
    if not holder(path).exists():
        return None
    stat = holder(path).stat()
    return stat.st_size, stat.st_mtime_ns


class SiteMemory:
    """The last few prepared sites, for any number of threads."""

    def __init__(self, cache: GridCache) -> None:
        self._cache, self._lock = cache, threading.Lock()
        self._remembered: list[_Remembered] = []

    def open(self, path: Path, file: SiteFile, log: InputLog) -> OpenSite:
        """Give what `open_site` would, reading only the proposal where that is all that changed."""
        keys = file.model_dump(exclude=_QUICK_KEYS)
        with self._lock:
            alike = [each for each in self._remembered if each.keys == keys]
        # Work on no parcel is its own site, so an older one is seldom worth reading it again for.
        is_own_site = not (file.site.parcel_ids or file.site.boundary)
        for each in alike[:1] if is_own_site else alike:
            if each.is_current and (site := self._with_proposal(each, path, file, log)):
                self._remember(each)
                return site
        whole_log, proposal_log = InputLog(), InputLog()
        site = open_site(path, file, self._cache, whole_log)
        site.reader.redrawn(file, proposal_log).proposal(site.prepared.layers)
        site_log = whole_log.without(proposal_log)
        stamps = {Path(name): file_stamp(Path(name)) for _, name in site_log.inputs}
        self._remember(_Remembered(keys, stamps, site, site_log))
        log.take(whole_log)
        return site

    @staticmethod
    def _with_proposal(
        earlier: _Remembered, path: Path, file: SiteFile, log: InputLog
    ) -> OpenSite | None:
        prepared, own_log = earlier.site.prepared, InputLog()
        reader = earlier.site.reader.redrawn(file, own_log)
        if reader.frame.crs != earlier.site.reader.frame.crs:
            return None
        proposal = reader.proposal(prepared.layers)
        if not prepared.holds(proposal.work):
            return None
        log.take(own_log)
        log.take(earlier.log)
        return OpenSite(path, reader, prepared, proposal)

    def _remember(self, latest: _Remembered) -> None:
        with self._lock:
            others = [each for each in self._remembered if each is not latest]
            self._remembered = [latest, *others[: _MOST_REMEMBERED - 1]]
