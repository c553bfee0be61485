"""Changing a site file key by key, with its comments and its spellings kept."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from siteanalysis.errors import InputError
from siteanalysis.io.files.text import toml_text
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.toml_table import as_choice, spelt
from siteanalysis.workflows.counter.site_folder import stated_in

Table = MutableMapping[str, Any]


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(len(array.as_string()) > 100)
    return value


class SiteText:
    """A site file's text. A key is given with its tables, as "project.seeding.mix"."""

    def __init__(self, path: Path) -> None:
        # A file that is at fault is refused in the words that `site` uses.
        stated_in(path)
        self.path, self._document = path, tomlkit.parse(toml_text(path, "the site file"))

    def get(self, key: str) -> Any:
        """Return a plain copy of a key's value, or None."""
        value: Any = self._document
        for name in key.split("."):
            value = value.get(spelt(value, name)) if isinstance(value, dict) else None
        return value.unwrap() if hasattr(value, "unwrap") else value

    def put(self, key: str, value: Any) -> None:
        """Set a key, or with None remove it."""
        if self.get(key) == value:
            return
        *headings, name = key.split(".")
        table: Table = self._document
        for heading in headings:
            if spelt(table, heading) not in table:
                is_inline = isinstance(table, tomlkit.items.InlineTable)
                table[heading] = tomlkit.inline_table() if is_inline else tomlkit.table()
            table = table[spelt(table, heading)]
        name = spelt(table, name)
        # A table may be spread over dotted keys, which have to go together.
        if value is None or isinstance(table.get(name), dict):
            table.pop(name, None)
        if value is not None:
            table[name] = _inline(value)

    def layers(self, key: str) -> list[dict[str, Any]]:
        """Return the layer or layers of a key, each as a table whose `layer` is a list."""
        value, tables = self.get(key) or [], []
        for each in value if isinstance(value, list) else [value]:
            given = {"path": each} if isinstance(each, str) else each
            table = {as_choice(name): item for name, item in given.items()}
            names = table.pop("layer", None) or table.pop("layers", [])
            names = [str(name) for name in (names if isinstance(names, list) else [names])]
            tables.append(table | ({"layer": names} if names else {}))
        return tables

    def node(self, name: str) -> Table | None:
        """Return the pond or the reach of a name, to be changed in place."""
        document = self._document
        nodes = [n for kind in ("pond", "reach") for n in document.get(spelt(document, kind), [])]
        return next((node for node in nodes if node.get(spelt(node, "name")) == name), None)

    def put_reach(self, reach: dict[str, Any]) -> None:
        """Add a reach, in place of any of its name."""
        table, document = tomlkit.table(), self._document
        table.update({key: _inline(value) for key, value in reach.items()})
        if (earlier := self.node(reach["name"])) is not None:
            earlier.clear()
            earlier.update(table)
        elif (key := spelt(document, "reach")) not in document:
            document[key] = tomlkit.aot()
        if earlier is None:
            reaches: Any = document[spelt(document, "reach")]
            reaches.append(table if isinstance(reaches, tomlkit.items.AoT) else _inline(reach))

    def checked(self) -> str:
        """Return the text, if it is that of a sound site file."""
        try:
            validated(SiteFile, self._document.unwrap(), self.path)
        except InputError as error:
            raise InputError(f"Not changed. {str(error).removeprefix(f'{self.path}: ')}") from None
        return tomlkit.dumps(self._document)
