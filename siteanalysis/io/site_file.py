"""Reading a site file together with its study file."""

from os import PathLike
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from siteanalysis.errors import InputError
from siteanalysis.io.cache import GridCache
from siteanalysis.io.files.inputs import record_file
from siteanalysis.io.files.text import read_toml
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.launching import command_line
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.permit_record import RECORD_FILE
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import Settings, Study

STUDY_FILE = "siteanalysis.toml"
SITE_FILE = "site.toml"
_Model = TypeVar("_Model", bound=BaseModel)


def file_meant(path: Path, *usual_names: str) -> Path:
    """Return a path as it is or, for a folder, the first of some usual files that is in it."""
    if not path.is_dir():
        return path
    files = [path / name for name in usual_names]
    return next((file for file in files if file.is_file()), files[0])


def nearest_study(folder: Path) -> Path | None:
    """Return the study file at or above a folder."""
    studies = (place / STUDY_FILE for place in (folder.resolve(), *folder.resolve().parents))
    return next((path for path in studies if path.is_file()), None)


def study_meant(study_file: str | PathLike[str] | None) -> Path:
    """Return a study file, given it or its folder, or else the nearest to the current folder."""
    path = nearest_study(Path()) if study_file is None else Path(study_file)
    if path is None:
        raise InputError(
            f"There is no {STUDY_FILE} in this folder or above it. Go to the study's folder, "
            f"or name its file. `{command_line('init')}` starts a study."
        )
    return file_meant(path, STUDY_FILE).absolute()


def record_path(settings: Settings, study_path: Path) -> Path:
    """Return where a study's permit record is, or will be."""
    return settings.permit_record or study_path.with_name(RECORD_FILE)


def existing_record(settings: Settings, study_path: Path) -> Path | None:
    """Return the permit record that a study names, or else the usual one if it is there."""
    path = record_path(settings, study_path)
    return path if settings.permit_record or path.exists() else None


def name_of(site: SiteFile, path: Path) -> str:
    """Return what a site is called."""
    return site.name or path.resolve().parent.name


def cache_for(folder: Path) -> GridCache:
    """Return the cache of the study that a folder is in, or of the folder if it has one."""
    study = nearest_study(folder)
    processed = (study.parent if study else folder) / "data" / "processed"
    return GridCache(processed if study or processed.is_dir() else None)


def read_study_file(path: Path, log: InputLog) -> Study:
    """Read a study file."""
    study = validated(Study, read_toml(path, "the study file"), path)
    record_file(log, "study", path)
    return study


def read_site_file(path: Path, log: InputLog) -> SiteFile:
    """Read a site file, and lay it over the nearest study file at or above its folder."""
    site = validated(SiteFile, read_toml(path, "the site file"), path)
    record_file(log, "site", path)
    return in_its_study(site, path, log)


def in_its_study(site: SiteFile, path: Path, log: InputLog) -> SiteFile:
    """Lay a site over the nearest study file at or above its path."""
    study_path = nearest_study(path.parent)
    if study_path and study_path != path.resolve():
        site = over_study(site, read_study_file(study_path, log))
    return with_its_record(site, path, study_path)


def with_its_record(site: SiteFile, path: Path, study_path: Path | None) -> SiteFile:
    """Name in a site its study's permit record, and the name by which that would know it."""
    record = (
        existing_record(site.settings, study_path) if study_path else site.settings.permit_record
    )
    if record is None:
        return site
    settings = site.settings.model_copy(update={"permit_record": record})
    return site.model_copy(update={"name": name_of(site, path), "settings": settings})


def over_study(site: SiteFile, study: Study) -> SiteFile:
    """Fill in what a site file leaves to its study."""
    tables = ("layers", "settings", "storms")
    return site.model_copy(
        update={name: _overlaid(getattr(study, name), getattr(site, name)) for name in tables}
    )


def _overlaid(under: _Model, over: _Model) -> _Model:
    return under.model_copy(update={key: getattr(over, key) for key in over.model_fields_set})
