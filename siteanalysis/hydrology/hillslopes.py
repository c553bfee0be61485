"""The USLE's topographic factor on irregular ground, and the water that reaches a practice."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from siteanalysis.core.series import BoolArray, FloatArray, IntArray

# Agriculture Handbook 703: overland flow has usually concentrated within this length.
LONGEST_SLOPE_FT = 400.0
_UNIT_PLOT_FT = 72.6
# The exponent m, and the slopes from which each after the first holds.
_LENGTH_EXPONENTS = np.array([0.2, 0.3, 0.4, 0.5])
_EXPONENTS_FROM_PCT = (1, 3.5, 5)
_CLASSES_FROM_PCT = (1, 3.5, 5, 10, 20, 33)
_TYPICAL_WITHIN = 0.1


def segment_factor(slope_pct: FloatArray, top_ft: FloatArray, foot_ft: FloatArray) -> FloatArray:
    """Return the LS of segments that lie from a to b feet below the top of their slopes.

    LS = S (b^(m+1) - a^(m+1)) / ((b - a) 72.6^m), with S = 65.41 sin^2 t + 4.56 sin t + 0.065
    for the segment's own angle t (Foster and Wischmeier 1974; Agriculture Handbook 537). With
    a = 0 that is a uniform slope's (b / 72.6)^m S. Reprints differ on whether m = 0.4 starts at
    3% or at 3.5%. Here it is 3.5%.
    """
    m = _LENGTH_EXPONENTS[np.digitize(slope_pct, _EXPONENTS_FROM_PCT)]
    sine = np.sin(np.arctan(slope_pct / 100))
    steepness = 65.41 * sine**2 + 4.56 * sine + 0.065
    length = (foot_ft ** (m + 1) - top_ft ** (m + 1)) / ((foot_ft - top_ft) * _UNIT_PLOT_FT**m)
    return np.asarray(steepness * length)


class SlopeClass(NamedTuple):
    """Ground of like steepness. It lies from `above_ft` to `length_ft` down a typical slope."""

    share: float
    slope_pct: float
    length_ft: float
    above_ft: float
    ls: float


@dataclass(frozen=True)
class Hillslopes:
    """Equal cells of ground, each a segment from `top_ft` to `foot_ft` down its slope.

    `run_ft` is how far ground of like steepness goes up from the middle of each.
    """

    slope_pct: FloatArray
    top_ft: FloatArray
    foot_ft: FloatArray
    run_ft: FloatArray

    @classmethod
    def uniform(cls, slope_pct: float, length_ft: float) -> Self:
        """Return one plane, as a single cell."""
        return cls(*np.array([[slope_pct], [0], [length_ft], [length_ft / 2]], float))

    def with_slope(self, slope_pct: float) -> Self:
        """Return the same lengths, all at one steepness."""
        middle_ft = (self.top_ft + self.foot_ft) / 2
        return replace(self, slope_pct=np.full(middle_ft.size, slope_pct), run_ft=middle_ft)

    def with_length(self, length_ft: float) -> Self:
        """Return the same steepnesses, each as a whole slope of one length."""
        foot_ft = np.full(self.slope_pct.size, length_ft)
        return replace(self, top_ft=np.zeros(foot_ft.size), foot_ft=foot_ft, run_ft=foot_ft / 2)

    @cached_property
    def ls(self) -> FloatArray:
        """Each cell's LS."""
        return segment_factor(self.slope_pct, self.top_ft, self.foot_ft)

    @cached_property
    def classes(self) -> list[SlopeClass]:
        """The cells summed up by steepness, the gentlest first."""
        numbers, ls = np.digitize(self.slope_pct, _CLASSES_FROM_PCT), self.ls
        return [self._class_of(numbers == number, ls) for number in np.unique(numbers)]

    def _class_of(self, is_own: BoolArray, ls: FloatArray) -> SlopeClass:
        """Describe some cells by those of about their median slope, so that the slope exists.

        On a plane the mean cell is halfway down, so a stretch is twice as long as the mean run.
        """
        median_pct = np.quantile(self.slope_pct[is_own], 0.5, method="higher")
        typical = is_own & (np.abs(self.slope_pct - median_pct) <= _TYPICAL_WITHIN * median_pct)
        run_ft, foot_ft = self.run_ft[typical].mean(), self.foot_ft[typical]
        above_ft = (self.top_ft[typical] + foot_ft).mean() / 2 - run_ft
        return SlopeClass(
            share=float(is_own.mean()),
            slope_pct=float(median_pct),
            length_ft=float(min(above_ft + 2 * run_ft, foot_ft.max())),
            above_ft=float(above_ft),
            ls=float(ls[is_own].mean()),
        )


@dataclass(frozen=True)
class Inflow:
    """The `cells` of some Hillslopes whose water reaches one fence, trap or the like.

    For each: a number for the place where it arrives, the distance and the mean slope to there,
    and whether flow is concentrated there. `drained_acres` is all that arrives, with run-on.
    """

    cells: IntArray
    entry: IntArray
    distance_ft: FloatArray
    slope_pct: FloatArray
    is_concentrated: BoolArray
    drained_acres: float


@dataclass(frozen=True)
class ErodingGround:
    """The disturbed ground on one grade. For each practice, `inflows` has one for each shape."""

    slopes: Hillslopes
    inflows: list[list[Inflow]]
    acres: float | None = None
