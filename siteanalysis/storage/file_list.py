"""Which files of an output folder the program wrote."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

LIST_FILE = ".siteanalysis-files.json"
RESULT_FILE = "result.json"
# A folder that has lost its list, or never had one, is known by words that are in these files.
# Each then stands for the files that were written with it.
_WITNESSES = {
    RESULT_FILE: (b'"provenance"', ["map.html"]),
    "memo.pdf": (b"Typst", []),
    "report.pdf": (
        b"Typst",
        [
            *("sheets.pdf", "papers.docx", "site.gpkg", "site.dxf", "tables.xlsx"),
            *("hydrographs.csv", "swmm.inp", "submittal.json"),
        ],
    ),
    "parcels.csv": (
        b"cold_water_fraction",
        ["village.gpkg", "proposals.csv", "changes.csv", "cold_water.pdf"],
    ),
    "watersheds.gpkg": (b"subarea_acres", []),
}
# Only a plain name, so that an edited list cannot lead out of its folder.
_Name = Annotated[str, Field(pattern=r"^\w[\w. -]*$")]


class FileList(BaseModel):
    """The files of one run, and the SHA-256 of each. With None, a file may have been edited."""

    format: Literal[1] = 1
    job: str | None = None
    sha256: dict[_Name, str | None]

    @classmethod
    def of(cls, job: str, contents: dict[str, bytes]) -> "FileList":
        """List the files that are about to be written."""
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
        return cls(job=job, sha256=hashes)

    @classmethod
    def in_folder(cls, folder: Path) -> "FileList":
        """Return the list of the last run into a folder, which is empty if there was none."""
        try:
            return cls.model_validate_json((folder / LIST_FILE).read_bytes())
        except (FileNotFoundError, ValidationError):
            return cls(sha256=dict.fromkeys(_recognized(folder)))

    def is_unchanged(self, path: Path) -> bool:
        """Tell whether a file is known to be just as the program wrote it."""
        if self.sha256.get(path.name) is None:
            return False
        try:
            return hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256[path.name]
        except PermissionError:  # Some programs let no other read a file that they have open.
            return False


def _recognized(folder: Path) -> list[str]:
    names = []
    for name, (mark, companions) in _WITNESSES.items():
        if (folder / name).is_file() and mark in (folder / name).read_bytes():
            names += [name, *companions]
    return names if RESULT_FILE in names else []
