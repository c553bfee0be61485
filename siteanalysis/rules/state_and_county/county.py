"""The county's storms and curve numbers, as a scenario that decides nothing."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from siteanalysis.core.words import joined
from siteanalysis.rules.black_earth.ordinance import Ordinance, RateControl
from siteanalysis.rules.black_earth.rate_control import overtopped
from siteanalysis.schema.runoff_result import Runoff, StormScenario

_PEAKS = {
    "yes": "a peak would rise",
    "no": "no peak would rise",
    "undetermined": "whether a peak would rise is undetermined",
}


@dataclass(frozen=True)
class Scenario:
    """Another authority's rate control, laid over an ordinance."""

    id: str
    name: str
    caveat: str
    ordinance: Ordinance

    def record(self, runoff: Runoff, *, is_in_doubt: bool) -> StormScenario:
        """Return the runoff in its storms. Where the site `is_in_doubt`, so is a pass."""
        spilling, rises = overtopped(runoff), runoff.peak_rises
        # The outflow of a pond that overtops is only an estimate.
        if rises == "no" and (is_in_doubt or spilling):
            rises = "undetermined"
        spills = f", and {joined(spilling)} would overtop" if spilling else ""
        return StormScenario(
            id=self.id,
            name=self.name,
            statement=f"With {self.name} (unconfirmed), {_PEAKS[rises]}{spills}. {self.caveat} "
            "They change no finding.",
            distribution=runoff.distribution,
            outlets=runoff.outlets,
            peak_rises=rises,
            overtopped=spilling,
        )


def scenario_of(key: str, ordinance: Ordinance) -> Scenario:
    """Return a packaged scenario."""
    tables = tomllib.loads(files(__package__).joinpath(f"{key}.toml").read_text(encoding="utf-8"))
    rule = RateControl(section=ordinance.rate_control.section, **tables["rate_control"])
    amended = ordinance.model_copy(update={"rate_control": rule})
    return Scenario(key, tables["name"], tables["caveat"], amended)
