"""Sediment control (140-11B(1) and C), for the site as a whole."""

import math
from dataclasses import dataclass, field

import numpy as np

from siteanalysis.core.questions import ask
from siteanalysis.rules.black_earth.ordinance import Ordinance, Sediment
from siteanalysis.rules.black_earth.performance import FOR_THE_REVIEWER, standard
from siteanalysis.rules.logic import is_close
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.runoff_result import PondRunoff, ReachRunoff, Runoff, SubareaRunoff

_FINEST_MICRONS = 3.0
_FINE_CREDIT = (
    "Credit above {pct:g}% takes the mass of finer particles as proportional to their size, down "
    "to 3 microns, as in WDNR Standard 1001's pairs (20% under 3 microns, 40% under 6). Those "
    "pairs are recalled, and not confirmed."
)
_ASK_PRACTICE = ask(
    "sediment_practice", "Which pond or other practice traps the sediment?", "pond", how="[[pond]]"
)


def _pairs(ordinance: Ordinance) -> tuple[list[float], list[float]]:
    """Return the chapter's particle sizes, the finest first, and the reduction at each."""
    rules = ordinance.sediment_new, ordinance.sediment_redevelopment, ordinance.goal_existing
    pairs = sorted({(rule.microns, rule.reduction_pct) for rule in rules if rule.microns})
    return [microns for microns, _ in pairs], [pct for _, pct in pairs]


def removal_pct(microns: float, ordinance: Ordinance) -> float:
    """Return the share of the sediment that is coarser than a particle.

    It is linear in log d between the chapter's pairs, and 0 past the coarsest. Below the finest,
    (d0, R0), it is R = 100 - (100 - R0) d / d0, with d no less than 3 microns.
    """
    sizes, shares = _pairs(ordinance)
    if microns < sizes[0]:
        least_microns = min(_FINEST_MICRONS, sizes[0])
        return 100 - (100 - shares[0]) * max(microns, least_microns) / sizes[0]
    return float(np.interp(math.log(microns), np.log(sizes), shares, right=0))


@dataclass
class _Trapping:
    """Follows sediment down a network. A pool earns at most `most_pct`."""

    runoff: Runoff
    ordinance: Ordinance
    most_pct: float = 100
    with_makers: bool = False
    _known: dict[tuple[str | None, float], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        nodes: list[PondRunoff | ReachRunoff] = [*self.runoff.ponds, *self.runoff.reaches]
        self._nodes = {node.name: node for node in nodes}

    def site_pct(self, loads: list[tuple[SubareaRunoff, float]]) -> float:
        """Return the mean removal, weighted by load."""
        trapped = sum(load * self._from(area.to, 0) for area, load in loads)
        return round(trapped / sum(load for _, load in loads), 1)

    def _from(self, name: str | None, best_pct: float) -> float:
        """Return the removal from a node on. Of pools in series, only the best counts."""
        node = self._nodes.get(str(name))
        if node is None:
            return best_pct
        if (name, best_pct) not in self._known:
            own_pct = max(best_pct, node.removal_pct or 0) if self.with_makers else best_pct
            if isinstance(node, ReachRunoff):
                share, elsewhere_pct = node.one_year_overflow_pct / 100, 0.0
                if share:
                    elsewhere_pct = self._from(node.overflow_to, best_pct)
            else:
                share, elsewhere_pct = node.one_year_soaked_pct / 100, 100.0
                if node.pool_sqft and node.settles_microns is not None:
                    pool_pct = removal_pct(node.settles_microns, self.ordinance)
                    own_pct = max(own_pct, min(pool_pct, self.most_pct))
            onward_pct = self._from(node.to, own_pct)
            self._known[name, best_pct] = share * elsewhere_pct + (1 - share) * onward_pct
        return self._known[name, best_pct]


def _loads(runoff: Runoff, *, whole_site: bool) -> list[tuple[SubareaRunoff, float]]:
    """Weigh each developed area by its one-year runoff or, if none runs off, by its size."""
    areas = [area for area in runoff.subareas if area.condition == "post"]
    loads = [
        area.developed_one_year_acft + (area.kept_paving_one_year_acft if whole_site else 0)
        for area in areas
    ]
    if not any(loads):
        loads = [area.developed_acres for area in areas]
    return [(area, load) for area, load in zip(areas, loads, strict=True) if load]


def sediment(
    rule: Sediment, title: str, runoff: Runoff, ordinance: Ordinance, *notes: str
) -> Finding:
    """Return the finding on one standard or goal. Its value is the particle retained.

    Paving that stays is in the load, except under the standard for new construction.
    """
    loads = _loads(runoff, whole_site=rule != ordinance.sediment_new)
    passed = {name for area, _ in loads for name in area.passes}
    ponds = [pond for pond in runoff.ponds if pond.name in passed]
    has_maker = any(r.removal_pct for r in runoff.reaches if r.name in passed)
    aim = f"{rule.reduction_pct:g}% of the sediment (particles over {rule.microns:g} microns)"
    sizes = [pond.settles_microns for pond in ponds if pond.settles_microns is not None]
    met, question, pct = None, _ASK_PRACTICE, None
    statement = f"No pond is given. Practices are to retain {aim} in the one-year storm."
    if ponds or has_maker:
        pct = _Trapping(runoff, ordinance).site_pct(loads)
        met, question = pct >= rule.reduction_pct, FOR_THE_REVIEWER
        sentences = [f"The site retains {pct:g}% in the one-year storm, and is to retain {aim}."]
        finest_pct = _pairs(ordinance)[1][0]
        plain_pct = _Trapping(runoff, ordinance, most_pct=finest_pct).site_pct(loads)
        makers_pct = _Trapping(runoff, ordinance, with_makers=True).site_pct(loads)
        if met and plain_pct < rule.reduction_pct:
            sentences.append(f"With no credit above {finest_pct:g}% it would be {plain_pct:g}%.")
            sentences.append(_FINE_CREDIT.format(pct=finest_pct))
        elif pct > plain_pct:
            notes += (_FINE_CREDIT.format(pct=finest_pct),)
        if worse := [pond for pond in ponds if _traps_less(pond)]:
            met = False
            sentences.append(f"{worse[0].name} would trap less than it does now.")
        elif not met and makers_pct >= rule.reduction_pct:
            met = None
            sentences.append(f"On a maker's figure it is {makers_pct:g}%, so the reviewer decides.")
        elif not met:
            sentences += _shortfalls(rule, loads, ponds)
        statement = " ".join(sentences)
    finding = standard(
        rule.section,
        title,
        met,
        statement,
        value=None if pct is None else _as_microns(pct, max(sizes, default=None), ordinance),
        threshold=rule.microns,
        unit="microns",
        notes=list(notes),
        question_detail=question,
        for_reviewer=[
            "That settled sediment is not stirred up again.",
            "Any practice other than a pond.",
        ],
    )
    return finding.model_copy(update={"close_call": is_close(pct, rule.reduction_pct)})


def _traps_less(pond: PondRunoff) -> bool:
    """Tell whether a pool that is there now does worse. One that let nothing out was at 0."""
    before = pond.settles_microns_before
    return before is not None and (pond.settles_microns or 0) > before


def _as_microns(pct: float, coarsest: float | None, ordinance: Ordinance) -> float | None:
    """Return the coarsest pool's particle or, if the site does worse, that of a pool as good."""
    sizes, shares = _pairs(ordinance)
    if coarsest is not None and pct >= round(removal_pct(coarsest, ordinance), 1):
        return min(coarsest, sizes[0]) if pct >= shares[0] else coarsest
    if pct < shares[-1]:
        return None
    return round(math.exp(np.interp(-pct, np.negative(shares), np.log(sizes))), 2)


def _shortfalls(
    rule: Sediment, loads: list[tuple[SubareaRunoff, float]], ponds: list[PondRunoff]
) -> list[str]:
    sentences, names = [], {pond.name for pond in ponds}
    missed = [(area, load) for area, load in loads if not names & set(area.passes)]
    if missed:
        share = sum(load for _, load in missed) / sum(load for _, load in loads)
        acres = sum(area.developed_acres for area, _ in missed)
        sentences.append(
            f"{acres:.2f} developed acres, with {share:.0%} of the load, bypass every pond."
        )
    for pond in ponds:
        if pond.settles_microns is None:
            sentences.append(f"{pond.name} has no permanent pool, 3 ft deep and 1.5 on average.")
        elif pond.settles_microns > rule.microns:
            sentences.append(
                f"{pond.name} retains only particles over {pond.settles_microns:g} microns. It "
                f"needs {(pond.settles_microns / rule.microns) ** 2:.2f} times the area, or a "
                "smaller outlet."
            )
    return sentences


def treated_share(runoff: Runoff, *, whole_site: bool) -> float:
    """Return the share of the load whose water passes a pond."""
    loads, ponds = _loads(runoff, whole_site=whole_site), {pond.name for pond in runoff.ponds}
    treated = sum(load for area, load in loads if ponds & set(area.passes))
    return treated / max(sum(load for _, load in loads), 1e-9)
