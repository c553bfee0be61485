"""The record that readers keep: which files were read, and what was noticed in them."""

import hashlib
from collections.abc import Iterable

from pydantic import ConfigDict, TypeAdapter

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.schema.result import InputFile

_RoleAndPath = tuple[str, str]
_AS_JSON = TypeAdapter(
    tuple[list[Diagnostic], list[tuple[_RoleAndPath, InputFile]]],
    config=ConfigDict(defer_build=True),
)


class InputLog(Diagnostics):
    """Diagnostics, with each input by its role and path."""

    def __init__(self, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(diagnostics)
        self.inputs: dict[_RoleAndPath, InputFile] = {}

    def take(self, other: "InputLog") -> None:
        """Record all that another log holds."""
        self.extend(other)
        for key, file in other.inputs.items():
            self.record(key, file)

    def without(self, other: "InputLog") -> "InputLog":
        """Return what this log holds and another does not."""
        told = set(other)
        rest = InputLog(diagnostic for diagnostic in self if diagnostic not in told)
        rest.inputs = {key: file for key, file in self.inputs.items() if key not in other.inputs}
        return rest

    def record(self, key: _RoleAndPath, file: InputFile) -> None:
        """Record an input. The hashes of parts of one are chained."""
        if file.hash_of == "cells_read" and (earlier := self.inputs.get(key)):
            both = hashlib.sha256((earlier.sha256 + file.sha256).encode())
            file = file.model_copy(update={"sha256": both.hexdigest()})
        self.inputs[key] = file

    def to_json(self) -> str:
        """Return the log as text, for another process or a later run."""
        return _AS_JSON.dump_json((list(self), list(self.inputs.items()))).decode()

    @classmethod
    def from_json(cls, text: str) -> "InputLog":
        """Return the log that `to_json` wrote."""
        diagnostics, inputs = _AS_JSON.validate_json(text)
        log = cls(diagnostics)
        log.inputs = dict(inputs)
        return log
