"""The screens' figures, as read from state.toml."""

import tomllib
from dataclasses import asdict
from functools import cache
from importlib.resources import files

from siteanalysis.rules.limit import Limit
from siteanalysis.schema.near_water import WaterDistances
from siteanalysis.schema.toml_table import TomlTable


class StateFigures(TomlTable):
    """The thresholds, distances and citations, and what among them is only recalled."""

    construction_site_sqft: Limit
    bank_sqft: Limit
    sections: dict[str, str]
    distances: WaterDistances
    recalled: dict[str, str]

    def unconfirmed(self, key: str) -> str:
        """Return something that is only recalled, with its figures."""
        return self.recalled[key].format(**asdict(self.distances))


@cache
def state_figures() -> StateFigures:
    """Return the packaged figures."""
    text = files(__package__).joinpath("state.toml").read_text(encoding="utf-8")
    return StateFigures.model_validate(tomllib.loads(text))
