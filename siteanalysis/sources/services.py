"""The list of services: the packaged one, with a user's changes."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.io.files.text import read_toml
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.schema.toml_table import CHOICE, Amount, Positive, TomlTable, as_list

_Name = Annotated[str, Field(coerce_numbers_to_str=True)]
_Names = Annotated[list[_Name], BeforeValidator(as_list)]


class Service(TomlTable):
    """Where one layer comes from. services.toml explains the keys."""

    kind: Literal["arcgis", "elevation", "soils", "coverage"]
    url: Annotated[str, Field(pattern=r"^https?://")]
    by_hand: str
    caution: str = ""
    miles: Annotated[Amount, Field(le=50)] = 0
    layers: _Names = []
    repeated: Annotated[Literal["all", "ungrouped"], CHOICE] | None = None
    shape: Literal["line", "area"] | None = None
    where: str = "1=1"
    fields: _Names = []
    needed: bool = False
    dataset: str = ""
    year: int | None = None

    def request_text(self) -> str:
        """Return all that decides what is downloaded, as the manifest hashes it."""
        ignored = {"by_hand", "caution"}
        if self.repeated is None:
            # Manifests from before this key are still up to date.
            ignored.add("repeated")
        return self.model_dump_json(exclude=ignored)


class Services(TomlTable):
    """A services file."""

    fallback_box: tuple[float, float, float, float]
    timeout_seconds: Positive
    tries: Annotated[int, Field(ge=1, le=20)]
    first_wait_seconds: Amount
    layers: dict[str, Service]


def read_services(path: Path | None) -> Services:
    """Return the packaged services, with those of a file laid over them key by key."""
    usual = tomllib.loads(files(__package__).joinpath("services.toml").read_text(encoding="utf-8"))
    if path is None:
        return Services.model_validate(usual)
    own = read_toml(path, "the services file")
    layers, changed = usual["layers"], own.get("layers", {})
    if not (isinstance(changed, dict) and all(isinstance(t, dict) for t in changed.values())):
        raise InputError(f"{path}: give each layer as a table, such as [layers.parcels].")
    for name, table in changed.items():
        require_layer(name, list(layers), str(path))
        layers[name] |= table
    return validated(Services, usual | own | {"layers": layers}, path)


def require_layer(name: str, known: list[str], where: str) -> None:
    """Refuse a name that is not of a layer which is fetched."""
    if name not in known:
        hint = did_you_mean(name, known) or f" They are: {', '.join(known)}."
        raise InputError(f"{where}: '{name}' is not a layer that is fetched.{hint}")
