"""Reading a site file together with its study file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.ingest.cache import GridCache
from siteanalysis.ingest.inputs import record_file
from siteanalysis.ingest.text import read_toml
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import SiteFile
from siteanalysis.model.study import Study

STUDY_FILE = "siteanalysis.toml"
_Model = TypeVar("_Model", bound=BaseModel)
_SHOULD_BE = {
    "bool_parsing": "it should be true or false",
    "bool_type": "it should be true or false",
    "float_parsing": "it should be a plain number, with no unit",
    "float_type": "it should be a number",
    "model_type": "it should be a table, or for a layer a path in quotes",
    "path_type": "it should be a path in quotes",
    "string_type": "it should be text in quotes",
}


def nearest_study(folder: Path) -> Path | None:
    """Return the study file at or above a folder."""
    studies = (place / STUDY_FILE for place in (folder.resolve(), *folder.resolve().parents))
    return next((path for path in studies if path.is_file()), None)


def cache_for(folder: Path) -> GridCache:
    """Return the cache of the study that a folder is in, or of the folder if it has one."""
    study = nearest_study(folder)
    processed = (study.parent if study else folder) / "data" / "processed"
    return GridCache(processed if study or processed.is_dir() else None)


def read_site_file(path: Path, notes: Notes) -> SiteFile:
    """Read a site file, and lay it over the nearest study file at or above its folder."""
    site = validated(SiteFile, read_toml(path, "the site file"), path)
    record_file(notes, "site", path)
    study_path = nearest_study(path.parent)
    if study_path is None or study_path == path.resolve():
        return site
    study = validated(Study, read_toml(study_path, "the study file"), study_path)
    record_file(notes, "study", study_path)
    tables = ("layers", "settings", "storms")
    return site.model_copy(
        update={name: _overlaid(getattr(study, name), getattr(site, name)) for name in tables}
    )


def _overlaid(under: _Model, over: _Model) -> _Model:
    return under.model_copy(update={key: getattr(over, key) for key in over.model_fields_set})


def validated(model: type[_Model], data: dict[str, Any], path: Path) -> _Model:
    """Check a parsed file against its model, and name every fault in one message."""
    try:
        return model.model_validate(data, context={"folder": path.parent})
    except ValidationError as error:
        faults = [_explain(model, fault) for fault in error.errors()]
        raise InputError(f"{path}: " + "\n  ".join([""] * (len(faults) > 1) + faults)) from None


def _explain(model: type[BaseModel], fault: ErrorDetails) -> str:
    keys = [key for key in fault["loc"] if isinstance(key, str) and key[:1] not in "<["]
    name = ".".join(keys)
    if fault["type"] == "extra_forbidden":
        return f"unknown key '{name}'.{_nearest_key(model, keys)}"
    if fault["type"] == "missing":
        return f"'{name}' is missing. Add it."
    reason = _SHOULD_BE.get(fault["type"], fault["msg"])
    reason = reason.removeprefix("Value error, ").replace("Input should", "it should")
    found = json.dumps(fault["input"], default=str, ensure_ascii=False)[:80]
    return f"'{name}' is {found}, but {reason}."


def _known_keys(annotation: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (*above, name)
            yield from _known_keys(field.annotation, (*above, name))
    for part in get_args(annotation):
        yield from _known_keys(part, above)


def _nearest_key(model: type[BaseModel], keys: list[str]) -> str:
    known = list(_known_keys(model))
    siblings = [key[-1] for key in known if list(key[:-1]) == keys[:-1]]
    homes = [key[0] for key in known if len(key) == 2 and key[1] == keys[-1]]
    if homes:
        return f" It belongs under [{homes[0]}]."
    return did_you_mean(keys[-1], siblings) or f" The keys here are: {', '.join(siblings)}."
