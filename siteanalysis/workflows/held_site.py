"""The site job for a program: tables and frames in, and the ground kept between proposals."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from siteanalysis.errors import InputError
from siteanalysis.io.cache import GridCache
from siteanalysis.io.files.inputs import record_file
from siteanalysis.io.files.text import read_toml
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.python_values import PythonValues
from siteanalysis.io.site_file import (
    SITE_FILE,
    STUDY_FILE,
    cache_for,
    file_meant,
    in_its_study,
    nearest_study,
    over_study,
    read_study_file,
    with_its_record,
)
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.result import SiteResult
from siteanalysis.schema.toml_table import as_choice, spelt
from siteanalysis.workflows.site import analyze_open
from siteanalysis.workflows.steps.site_memory import SiteMemory

# What an error calls a mapping, where it would name the site file.
_MAPPING = Path("Site")


class HeldSite:
    """A site's tables as they were given, and the ground that has been prepared for them."""

    def __init__(self, source: Path | Mapping[str, Any], study: Path | None) -> None:
        self._values, self._log = PythonValues(), InputLog()
        if isinstance(source, Path):
            if study:
                raise InputError(f"{source}: a site file finds its own study. Leave out `study`.")
            self._path = file_meant(source, SITE_FILE).absolute()
            tables = read_toml(self._path, "the site file")
            record_file(self._log, "site", self._path)
            file = in_its_study(validated(SiteFile, tables, self._path), self._path, self._log)
            cache, study = cache_for(self._path.parent), nearest_study(self._path.parent)
        else:
            self._path, tables = Path.cwd() / _MAPPING, self._values.as_tables(source)
            file, cache = validated(SiteFile, tables, self._path), GridCache(None)
            file = file.model_copy(update={"name": file.name or _MAPPING.name})
            if study:
                study = file_meant(study, STUDY_FILE).absolute()
                file = over_study(file, read_study_file(study, self._log))
                cache = cache_for(study.parent)
        self._file, self._study, self._memory = file, study, SiteMemory(cache)
        self._proposal: dict[str, Any] = tables.get(spelt(tables, "proposal"), {})

    def analyze(self, changes: Mapping[str, Any]) -> SiteResult:
        """Analyze the proposal with some of its keys changed."""
        if not isinstance(changes, Mapping):
            raise InputError('proposal should be a mapping of keys, as {"disturbance": frame}.')
        values, changed = PythonValues(), {as_choice(key) for key in changes}
        table = {key: v for key, v in self._proposal.items() if as_choice(key) not in changed}
        table |= values.as_tables(changes, "proposal")
        proposal = validated(SiteFile, {"proposal": table}, self._path).proposal
        file, log = self._file.model_copy(update={"proposal": proposal}), InputLog()
        log.take(self._log)
        # The record may have been started since this site was opened.
        file = with_its_record(file, self._path, self._study)
        return analyze_open(self._memory.open(self._path, file, log), log).result
