"""data/raw/manifest.json: where each download came from, when, and its hash."""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from siteanalysis.errors import InputError
from siteanalysis.ingest.inputs import sha256_of


class Entry(BaseModel):
    """One layer. `request` is a hash of what was asked for, and `count` its features or tiles."""

    file: str
    source: str
    date: str
    sha256: str
    count: int
    request: str


class Manifest(BaseModel):
    """The downloads in a folder, any boundary that the user gave, and the study file's hash."""

    format: Literal[1] = 1
    layers: dict[str, Entry] = {}
    boundary: str | None = None
    study_sha256: str = ""

    @classmethod
    def of(cls, raw: Path) -> "Manifest":
        """Read a folder's manifest, if it has one."""
        path = raw / "manifest.json"
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise InputError(
                f"{path}: it is damaged, or from a later version. Remove it, and any layer beside "
                "it that is to be fetched again."
            ) from None

    def save(self, raw: Path) -> None:
        """Write it whole or not at all."""
        draft = raw / ".manifest.tmp"
        draft.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
        draft.replace(raw / "manifest.json")

    def is_own(self, layer: str, path: Path) -> bool:
        """Tell whether a file is still just as it was downloaded."""
        return (
            layer in self.layers and path.exists() and sha256_of(path) == self.layers[layer].sha256
        )

    def install(
        self, layer: str, draft: Path, target: Path, source: str, count: int, request: str
    ) -> None:
        """Move a finished download into place, and record it."""
        if target.is_dir():
            target.replace(draft.with_name("replaced"))
        draft.replace(target)
        self.layers[layer] = Entry(
            file=target.name,
            source=source,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            sha256=sha256_of(target),
            count=count,
            request=request,
        )
        self.save(target.parent)
        shutil.rmtree(draft.parent)
