"""A site's tables as the text of a site file."""

from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel

from siteanalysis.core.paths import relative_text
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import Layer

_HEADING = "Written by `siteanalysis design`. Change it as you would any site file."
_FIRST = ("name", "layers", "settings", "storms", "site", "proposal", "design")


def site_text(file: SiteFile, folder: Path | None) -> str:
    """Return every key that is set. A path that is not relative already is made so to `folder`."""
    document = tomlkit.document()
    document.add(tomlkit.comment(_HEADING))
    tables = {key: value for key, value in _as_toml(file, folder).items() if value}
    document.update({key: tables.pop(key) for key in _FIRST if key in tables} | tables)
    return tomlkit.dumps(document)


def _as_toml(value: Any, folder: Path | None) -> Any:
    if isinstance(value, BaseModel):
        is_set = value.model_fields_set
        keys = {
            key: _as_toml(item, folder) for key, item in value if key in is_set and item is not None
        }
        if not isinstance(value, Layer):
            return keys
        table = tomlkit.inline_table()
        table.update(keys)
        return table
    if isinstance(value, dict):
        return {str(key): item for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_as_toml(item, folder) for item in value]
        if items and all(type(item) is dict for item in items):
            return items
        array = tomlkit.array()
        array.extend(items)
        return array.multiline(len(array.as_string()) > 80)
    return _path_text(value, folder) if isinstance(value, Path) else value


def _path_text(path: Path, folder: Path | None) -> str:
    if folder is None or not path.is_absolute():
        return path.as_posix()
    return relative_text(path.resolve(), folder)
