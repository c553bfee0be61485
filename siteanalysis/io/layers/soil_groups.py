"""Hydrologic soil groups as surveys spell them, and what becomes of a value that cannot be read."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from siteanalysis.errors import InputError
from siteanalysis.schema.layers import SOIL_GROUPS, UNKNOWN

# Stands for a group while a survey is read. Unlike a blank, no other table may fill it in.
UNREADABLE = "unreadable"
_NO_GROUP = (
    *("", "NONE", "NULL", "NA", "N/A", "#N/A", "NAN"),
    *("NOTRATED", "UNKNOWN", "-", "W", "WATER"),
)
_MOST_TOLD = 10


def _standard(text: str) -> str:
    letters = re.sub(r"\s", "", text).upper()
    group = re.sub(r"^([ABC])[-\\_]?D$", r"\1/D", letters)
    if letters in _NO_GROUP:
        return UNKNOWN
    return group if group in SOIL_GROUPS else UNREADABLE


def _complaint(text: str, where: str) -> str:
    return f"{where} has the soil group '{text}'. Use one of {', '.join(SOIL_GROUPS)}, or a blank."


def soil_group(text: str, where: str) -> str:
    """Return a hydrologic soil group in its standard spelling, or UNKNOWN for a blank."""
    group = _standard(text)
    if group == UNREADABLE:
        raise InputError(_complaint(text, where))
    return group


@dataclass
class SoilFaults:
    """The values of a survey that cannot be read.

    Each is an error unless `are_forgiven`, as where one polygon must not stop a whole village.
    """

    are_forgiven: bool
    _found: list[str] = field(default_factory=list)

    def add(self, path: Path, problem: str) -> None:
        """Raise the error about one value, or keep it for the `reports`."""
        if not self.are_forgiven:
            raise InputError(f"{path}: {problem}")
        self._found.append(f"{path.name}: {problem} Until then, it is taken as unknown.")

    def group(self, text: str, path: Path, where: str) -> str:
        """Return a group in its standard spelling, UNKNOWN for a blank, or UNREADABLE."""
        group = _standard(text)
        if group == UNREADABLE:
            self.add(path, _complaint(text, where))
        return group

    def reports(self) -> list[str]:
        """Return a sentence on each of the first few, and a count of the rest."""
        found = list(dict.fromkeys(self._found))
        if len(found) <= _MOST_TOLD:
            return found
        rest = f"{len(found) - _MOST_TOLD:,} more value(s) of the soils cannot be read either."
        return [*found[:_MOST_TOLD], rest]
