"""The sites of one folder, as the design view works on them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from siteanalysis.design.remarks import not_met
from siteanalysis.errors import InputError
from siteanalysis.io.site_file import cache_for, nearest_study, read_site_file
from siteanalysis.schema.design_edits import DescribeOutlet, Edit, Resize
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.workflows.counter.site_folder import stated_in
from siteanalysis.workflows.workbench.design_run import DesignRun
from siteanalysis.workflows.workbench.editing import make
from siteanalysis.workflows.workbench.evaluator import CheckedSite, SiteEvaluator
from siteanalysis.workflows.workbench.folders import SiteFolders, stamp_of_layout, writing


def working_folder(study: Path | None) -> Path:
    """Return the folder whose `sites` are worked on: a study's, or else any."""
    if study is None:
        nearest = nearest_study(Path())
        return nearest.parent if nearest else Path.cwd()
    if not study.exists():
        raise InputError(f"{study}: there is no such study or folder.")
    return (study if study.is_dir() else study.parent).resolve()


def whole_file(path: Path) -> SiteFile:
    """Return a site file with what its study adds."""
    return read_site_file(path, InputLog())


def falls_short(checked: CheckedSite) -> bool:
    """Tell whether any standard fails, or any that is computed is left open."""
    return bool(not_met(checked.analysis.result.findings))


def movable_ponds(folders: SiteFolders, checked: CheckedSite) -> list[str]:
    """Return the ponds that the design placed, and that the layout does not have itself."""
    given = {pond.name for pond in stated_in(folders.layout).pond}
    return [pond.name for pond in checked.site.proposal.facts.pond if pond.name not in given]


class Workbench:
    """Its state is in the files, but for the checks that it keeps and the designs under way."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.RLock()
        self._evaluator, self._runs = SiteEvaluator(cache_for(folder)), dict[Path, DesignRun]()

    @contextmanager
    def holding(self, name: str, version: str | None = None) -> Iterator[SiteFolders]:
        """Yield a site, which no other request changes meanwhile. It has to be of any `version`."""
        with self._lock:
            folders = SiteFolders.at(self.folder, name)
            if version not in (None, folders.version):
                raise InputError(
                    f"sites/{name} was changed elsewhere, so nothing was done. It is now shown as "
                    "it is on disk."
                )
            yield folders

    def check(self, folders: SiteFolders) -> CheckedSite:
        """Return the check of a site that is being held."""
        return self._evaluator.check(folders.shown)

    def edit(self, name: str, version: str, edit: Edit) -> None:
        """Make a change. A size that cannot be routed is taken back, and refused."""
        with self.holding(name, version) as folders:
            make(edit, folders, self._evaluator)
            if isinstance(edit, Resize | DescribeOutlet):
                changed = SiteFolders.at(self.folder, name)
                try:
                    self.check(changed)
                except InputError as error:
                    changed.restore(version)
                    cause = str(error).removeprefix(f"{changed.shown}: ")
                    raise InputError(f"Not changed. {cause}") from None

    def run_of(self, name: str) -> DesignRun | None:
        """Return the last design of a layout that was begun and not stopped."""
        return self._runs.get(self.folder / "sites" / name)

    def begin_design(self, name: str, version: str) -> None:
        """Begin to design a layout, in place of any design of it that is under way."""
        with self.holding(name, version) as folders, writing():
            layout, stamp = folders.layout, stamp_of_layout(folders.layout)

            def take(made: Path) -> None:
                with self.holding(layout.parent.name) as latest:
                    if self._runs.get(layout.parent) is run:
                        latest.take_design(made, stamp)

            self.stop_design(layout.parent.name)
            run = self._runs[layout.parent] = DesignRun(layout, take)

    def stop_design(self, name: str) -> None:
        """Stop the design of a layout, if one is under way."""
        if run := self._runs.pop(self.folder / "sites" / name, None):
            run.stop()
