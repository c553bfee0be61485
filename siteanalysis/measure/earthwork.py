"""Cut and fill."""

import math
from dataclasses import dataclass

import numpy as np

from siteanalysis.errors import InputError
from siteanalysis.measure.cells import coverage
from siteanalysis.measure.footprint import ASK_LIMITS
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.grid import Geometry, Grid
from siteanalysis.model.layers import Work
from siteanalysis.model.proposal import Proposal
from siteanalysis.model.units import CUFT_PER_CUYD

# A proposed surface this far from the ground, on the whole, is in another unit or datum.
_MISMATCH_FT = 60.0
# Less than this, outside the footprint, is taken for the difference between two surveys.
_REAL_CHANGE_FT = 0.5
_ASK_TOTAL = "How many cubic yards are cut and filled, added together? (proposal.cut_fill_cuyd)"


@dataclass(frozen=True)
class Grading:
    """The proposed surface against the DEM."""

    change_ft: Grid
    cut_cuyd: float
    fill_cuyd: float
    outside_cuyd: float
    outside_sqft: float
    covered_fraction: float


def compare_surfaces(proposed: Grid, dem: Grid, footprint: Geometry, name: str) -> Grading:
    """Return the volumes between two surfaces, taken on the proposed surface's cells."""
    shape = proposed.values.shape
    before = dem.sample(proposed.centers(np.arange(proposed.values.size)))
    change = proposed.values.ravel() - before
    cells, sqft = coverage(proposed, footprint)
    known = np.isfinite(change[cells])
    depths, sqft = change[cells][known].astype(float), sqft[known]
    if depths.size and abs(np.median(depths)) > _MISMATCH_FT:
        raise InputError(
            f"{name}: the proposed surface lies {abs(np.median(depths)):,.0f} ft "
            f"{'above' if np.median(depths) > 0 else 'below'} the DEM. "
            "Check the z_units of both, and that they share a vertical datum."
        )
    beyond = np.abs(np.delete(change, cells))
    return Grading(
        change_ft=proposed.holding(change.reshape(shape)),
        cut_cuyd=float(np.maximum(-depths, 0) @ sqft) / CUFT_PER_CUYD,
        fill_cuyd=float(np.maximum(depths, 0) @ sqft) / CUFT_PER_CUYD,
        outside_cuyd=float(beyond[beyond > _REAL_CHANGE_FT].sum() * proposed.cell_sqft)
        / CUFT_PER_CUYD,
        outside_sqft=np.count_nonzero(beyond > _REAL_CHANGE_FT) * proposed.cell_sqft,
        covered_fraction=float(sqft.sum() / footprint.area),
    )


def graded_surface(dem: Grid, grading: Grading) -> Grid:
    """Return the DEM as it will be after grading."""
    change = grading.change_ft.holding(np.nan_to_num(grading.change_ft.values))
    rows, cols = dem.window(change.bounds)
    cells = np.ravel_multi_index(tuple(np.mgrid[rows, cols]), dem.values.shape)
    graded = dem.values.copy()
    graded[rows, cols] += np.nan_to_num(change.sample(dem.centers(cells)))
    return dem.holding(graded)


def cut_and_fill(work: Work, grading: Grading | None, proposal: Proposal) -> Bounds:
    """Return cut plus fill: never the net, and a trench counts out and back."""
    sized = [(t.geometry.length, t.width_ft or 0, t.depth_ft or 0) for t in work.trenches]
    trench_cuyd = 2 * sum(map(math.prod, sized)) / CUFT_PER_CUYD
    other_cuyd = proposal.other_earthwork_cuyd
    low = trench_cuyd + (other_cuyd or 0)
    notes = [f"Trenches, out and back: {trench_cuyd:,.1f} cu yd."] if trench_cuyd else []
    if grading:
        low += grading.cut_cuyd + grading.fill_cuyd
        notes.append(f"Grading: {grading.cut_cuyd:,.1f} cut and {grading.fill_cuyd:,.1f} fill.")
    if other_cuyd:
        notes.append(f"Other earthwork: {other_cuyd:,.1f}.")
    source = "the proposed surface" if grading else "the trenches" if trench_cuyd else "stated"
    outside_cuyd = grading.outside_cuyd if grading else 0.0
    outside = [f"The surface also moves {outside_cuyd:,.1f} cu yd outside the footprint."] * (
        outside_cuyd > 0
    )
    if (stated := proposal.cut_fill_cuyd) is not None:
        if stated >= low - 0.05:
            return Bounds(
                stated, max(stated, low + outside_cuyd), "stated", ASK_LIMITS, tuple(outside)
            )
        notes.append(f"That is more than the stated {stated:,.1f} cu yd.")
        return Bounds(low, low + outside_cuyd, source, ASK_LIMITS, (*notes, *outside))
    only_trenches = sized and all(map(all, sized)) and work.drawn.area == 0 and not work.drives
    if not (grading or only_trenches):
        return Bounds(low, math.inf, source if low else "not stated", _ASK_TOTAL, tuple(notes))
    high, question = low + outside_cuyd, ASK_LIMITS
    if grading and grading.covered_fraction < 0.999:
        notes.append(f"The surfaces cover {grading.covered_fraction:.1%} of the footprint.")
        # A thin rim with no surface is allowed the mean depth; more is simply unknown.
        high = high / grading.covered_fraction if grading.covered_fraction >= 0.95 else math.inf
        question = _ASK_TOTAL
    if other_cuyd is None and math.isfinite(high):
        high = math.inf
        question = (
            "How many cubic yards of topsoil, base course and backfill are moved besides, "
            "counted out and back? (proposal.other_earthwork_cuyd)"
        )
    return Bounds(low, high, source, question, (*notes, *outside))
