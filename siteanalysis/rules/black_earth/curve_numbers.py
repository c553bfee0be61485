"""TR-55's covers joined with the chapter's rules: what each patch of a site counts as."""

from collections import defaultdict
from dataclasses import dataclass, replace

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.hydrology.covers import IMPERVIOUS, LAWN, Cover, covers, in_good_condition
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.rate_control import compacted_group, farm_cn, undeveloped_cn
from siteanalysis.schema.layers import UNKNOWN, WATER
from siteanalysis.schema.measurements import Patch, Treatment
from siteanalysis.schema.runoff_result import Condition, CoverShare

PAVED_BEFORE: tuple[Treatment, ...] = ("paved_before", "repaved", "paving_removed")
PAVED_AFTER: tuple[Treatment, ...] = (
    "paved_before",
    "repaved",
    "paved_now",
    "paved_since_adoption",
)


@dataclass(frozen=True)
class Surface:
    """Part of a patch, as the runoff calculation sees it."""

    size: float
    cover: Cover
    soil_group: str
    cn: float

    @property
    def is_paving(self) -> bool:
        """Whether all of it is roof or paving."""
        return self.cover.impervious_fraction == 1


@dataclass(frozen=True)
class CurveNumberAssumptions:
    """One way to settle everything that decides a curve number.

    `rolled_back` takes predevelopment to be the land as it was when the chapter was adopted.
    `paving_given` means that existing paving is counted apart from the cover.
    """

    ordinance: Ordinance
    drained: bool
    unknown_soil_as: str
    rolled_back: bool
    compacted: bool
    farmland: bool
    paving_given: bool

    def surfaces(self, patch: Patch, condition: Condition) -> list[Surface]:
        """Return what a patch counts as, before or after the work."""
        group = self.unknown_soil_as if patch.soil_group == UNKNOWN else patch.soil_group
        if "/" in group:
            group = group[0] if self.drained else "D"
        is_post = condition == "post"
        if patch.treatment in (PAVED_AFTER if is_post else PAVED_BEFORE):
            return [self._surface(patch.size, covers()[IMPERVIOUS], group)]
        if is_post and patch.treatment == "pool":
            return [self._surface(patch.size, covers()[WATER], group)]
        name = patch.cover_at_adoption if self.rolled_back and not is_post else patch.existing_cover
        existing = in_good_condition(covers().get(name, covers()[LAWN]))
        if self.paving_given and 0 < existing.impervious_fraction < 1:
            existing = covers()[LAWN]
        if not is_post or patch.treatment == "untouched":
            surface = self._surface(patch.size, existing, group, farmland=self.farmland)
            cn = undeveloped_cn(surface.cn, surface.cover.name, group, self.ordinance)
            return [replace(surface, cn=cn)]
        # The paving that a developed cover implies is not taken up by working around it.
        is_cleared = patch.treatment == "paving_removed"
        kept = 0 if is_cleared else patch.size * existing.impervious_fraction
        lowered = compacted_group(group) if self.compacted and group != WATER else group
        return [
            self._surface(kept, covers()[IMPERVIOUS], group),
            self._surface(patch.size - kept, covers()[patch.proposed_cover], lowered),
        ]

    def _surface(self, size: float, cover: Cover, group: str, *, farmland: bool = False) -> Surface:
        if group == WATER:
            cover = cover if cover.impervious_fraction == 1 else covers()[WATER]
            return Surface(size, cover, group, cover.curve_numbers["D"])
        cn = cover.curve_numbers[group]
        if cover.is_farmed or (farmland and not cover.impervious_fraction and cover.name != WATER):
            cn = farm_cn(cn, group, self.ordinance)
        return Surface(size, cover, group, cn)


def worksheet(surfaces: list[Surface]) -> list[CoverShare]:
    """Total the surfaces by cover and soil group."""
    sqft: dict[tuple[str, str, float], float] = defaultdict(float)
    for surface in surfaces:
        sqft[surface.cover.name, surface.soil_group, surface.cn] += surface.size
    return [
        CoverShare(cover=cover, soil_group=group, cn=cn, acres=round(area / SQFT_PER_ACRE, 5))
        for (cover, group, cn), area in sorted(sqft.items())
        if area >= 0.5
    ]
