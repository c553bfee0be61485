"""The share of lost soil that each practice is credited with, and the limits within which it is.

Only the basin's credit and acres were read in a standard (WDNR 1064). The rest are recalled from
WDNR's soil loss spreadsheet and technical standards, and are not confirmed.
"""

import math
from dataclasses import dataclass

import numpy as np

from siteanalysis.core.series import BoolArray, FloatArray, IntArray
from siteanalysis.hydrology.hillslopes import Inflow
from siteanalysis.schema.soil_loss import PracticeKind, SedimentPractice

# The longest slope above a fence (WDNR 1056), and the slopes from which each after the first holds.
_LONGEST_ABOVE_FT = np.array([100, 75, 50, 25, 20])
_LONGEST_FROM_PCT = (2, 5, 10, 33)


@dataclass(frozen=True)
class Credit:
    """A kind of practice. One that `takes_sheet_flow` has the limits of a silt fence."""

    pct: float
    takes_sheet_flow: bool = False
    most_acres: float = math.inf
    is_recalled: bool = True


CREDITS: dict[PracticeKind, Credit] = {
    "silt_fence": Credit(40, takes_sheet_flow=True),
    "straw_bales": Credit(40, takes_sheet_flow=True),
    "vegetative_buffer": Credit(40, takes_sheet_flow=True),
    "ditch_check": Credit(30),
    "inlet_protection": Credit(30, most_acres=1),
    "sediment_trap": Credit(80, most_acres=5),
    "sediment_basin": Credit(80, most_acres=100, is_recalled=False),
}


@dataclass(frozen=True)
class Service:
    """The cells that a practice serves, those that reach it only past its limits, and why."""

    is_served: BoolArray
    is_past_limits: BoolArray
    limits_passed: list[str]


def credit_pct(practice: SedimentPractice) -> float:
    """Return the typed credit, or else the program's."""
    return CREDITS[practice.kind].pct if practice.credit_pct is None else practice.credit_pct


def service_of(kind: PracticeKind, inflows: list[Inflow], cell_count: int) -> Service:
    """Sort the cells whose water reaches a practice by whether it is within its limits there."""
    is_reached, is_served = np.zeros((2, cell_count), bool)
    reasons: list[str] = []
    for inflow in inflows:
        faults = _faults(CREDITS[kind], inflow)
        is_reached[inflow.cells] = True
        is_served[inflow.cells[~np.any([*faults.values()], axis=0)]] = True
        reasons += [words for words, is_faulty in faults.items() if is_faulty.any()]
    if reasons and not CREDITS[kind].takes_sheet_flow:
        reasons = [*_faults(CREDITS[kind], max(inflows, key=lambda each: each.drained_acres))]
    return Service(is_served, is_reached & ~is_served, list(dict.fromkeys(reasons)))


def longest_above_fence_ft(slope_pct: FloatArray) -> IntArray:
    """Return the longest slope that a silt fence may have above it."""
    return np.asarray(_LONGEST_ABOVE_FT[np.digitize(slope_pct, _LONGEST_FROM_PCT)])


def _faults(credit: Credit, inflow: Inflow) -> dict[str, BoolArray]:
    """Mark, for each limit, the cells whose water arrives where it is passed."""
    if not credit.takes_sheet_flow:
        acres = round(inflow.drained_acres, 2)
        words = f"it drains {acres:,.2f} acres in all, and its limit is {credit.most_acres:g}"
        return {words: np.full(inflow.cells.size, acres > credit.most_acres)}
    longest_ft = longest_above_fence_ft(inflow.slope_pct)
    is_too_far = inflow.distance_ft.round() > longest_ft
    faults = {"flow is concentrated where it arrives": inflow.is_concentrated}
    if is_too_far.any():
        worst = np.argmax(inflow.distance_ft / longest_ft)
        words = (
            f"the slope above it is up to {inflow.distance_ft[worst]:,.0f} ft long at "
            f"{inflow.slope_pct[worst]:.1f}%, and its limit there is {longest_ft[worst]} ft"
        )
        # An overloaded stretch fails for the ground near it too.
        faults[words] = np.isin(inflow.entry, inflow.entry[is_too_far])
    return faults


def best_credit_pct(
    practices: list[SedimentPractice], services: list[Service], cell_count: int
) -> FloatArray:
    """Return each cell's best credit. Practices in series do not add: they trap the same grains."""
    best_pct = np.zeros(cell_count)
    for practice, service in zip(practices, services, strict=True):
        best_pct = np.maximum(best_pct, np.where(service.is_served, credit_pct(practice), 0))
    return best_pct
