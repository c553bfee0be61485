"""The ordinance's figures, as read from chapter140.toml or a user's amendment of it."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from siteanalysis.rules.limit import Limit
from siteanalysis.schema.structures import CurveNumber
from siteanalysis.schema.study import Distribution, RainDepths
from siteanalysis.schema.toml_table import Amount, Positive, TomlTable


class SoilLossLimit(Limit):
    """The most soil that may be lost in 12 months, and the local USLE rainfall factor."""

    rainfall_r: Positive


class Checklist(TomlTable):
    """The largest and steepest site that may use the simplified checklist."""

    section: str
    site_sqft: Amount
    slope_pct: Amount


class FarmCaps(TomlTable):
    """The highest curve number for some kind of land, by soil group."""

    A: CurveNumber
    B: CurveNumber
    C: CurveNumber
    D: CurveNumber


class RateControl(TomlTable):
    """The design storms by return period in years, and the caps on curve numbers."""

    section: str
    distribution: Distribution
    depths_in: Annotated[RainDepths, Field(min_length=1)]
    one_year_in: Positive
    farm_cn_caps: FarmCaps
    grassland_cn_caps: FarmCaps | None = None
    woodland_cn_caps: FarmCaps | None = None


class Sediment(TomlTable):
    """A sediment standard or goal."""

    section: str
    microns: Amount
    reduction_pct: Amount


class Citations(TomlTable):
    """The citations of the rules that have no figure. A trigger's needs no field here."""

    crops: str
    dwelling_code: str
    commerce_building: str
    state_project: str
    non_building_work: str
    local_government: str
    review_letter: str
    peak_summary: str
    zoning_permit: str
    gully: str
    stable_outlet: str
    infiltration: str
    thermal: str
    off_site: str


Reviewer = Literal["clerk", "erosion_control", "stormwater"]


class Submittal(TomlTable):
    """One item of an application."""

    section: str
    when: Literal["either", "erosion_control", "stormwater", "thermal"]
    reviewer: Reviewer
    what: str
    shown: list[str] = []
    rest: str = ""


class Ordinance(TomlTable):
    """An ordinance file. A limit that only its own rule reads needs no field here."""

    name: str
    authority: str
    slope_pct: Limit
    channel_ft: Limit
    impervious_sqft: Limit
    farm_building_sqft: Limit
    checklist: Checklist
    soil_loss_tons_per_acre: SoilLossLimit
    rate_control: RateControl
    sediment_new: Sediment
    sediment_redevelopment: Sediment
    goal_existing: Sediment
    goal_street: Sediment
    oil_first_flush_in: Limit
    sections: Citations
    submittal: list[Submittal]
    plan_notes: list[str]
    reviewers: dict[Reviewer, str]

    @property
    def who(self) -> str:
        """The authority, to open a sentence."""
        return self.authority[:1].upper() + self.authority[1:]

    def limit_of(self, key: str) -> Limit:
        """Return the table of a rule that has a threshold."""
        limit: Limit = getattr(self, key)
        return limit

    def section_of(self, key: str) -> str:
        """Return a rule's citation, from its own table or from [sections]."""
        section: str | None = getattr(self.sections, key, None)
        return section or self.limit_of(key).section


def chapter_140(amendments: dict[str, Any] | None = None) -> dict[str, Any]:
    """Return the packaged chapter's tables, with any amendments laid over them key by key."""
    text = files(__package__).joinpath("chapter140.toml").read_text(encoding="utf-8")
    tables = tomllib.loads(text)
    for name, amended in (amendments or {}).items():
        both_tables = isinstance(amended, dict) and isinstance(tables.get(name), dict)
        tables[name] = tables[name] | amended if both_tables else amended
    return tables


def _fields_for(table: dict[str, Any], model: type[TomlTable], kind: type) -> dict[str, Any]:
    return {key: (kind, ...) for key in table if key not in model.model_fields}


# The packaged file says which keys there are, so an amendment's misspelt key is still refused.
_TABLES = chapter_140()
AllCitations = create_model(
    "AllCitations", __base__=Citations, **_fields_for(_TABLES["sections"], Citations, str)
)
WholeOrdinance = create_model(
    "WholeOrdinance",
    __base__=Ordinance,
    sections=(AllCitations, ...),
    **_fields_for(_TABLES, Ordinance, Limit),
)
