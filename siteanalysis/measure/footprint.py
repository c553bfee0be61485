"""The ground that the work covers: disturbed area and drives."""

import math
from dataclasses import dataclass, replace

import numpy as np
import shapely

from siteanalysis.model.bounds import Bounds
from siteanalysis.model.geometry import parts, polygonal, strip
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import DRIVE_WIDTH_FT, Line, Work
from siteanalysis.model.proposal import Proposal

ASK_LIMITS = "Does the footprint show all of the work? (proposal.disturbance)"
ASK_DRIVE = "How long is the longest new road or drive, 0 if none? (proposal.longest_drive_ft)"
_NARROWEST_DRIVE_FT = 8.0
_DRIVE_GAP_FT = 3.0
# Bounds for a trench of unstated width: the bucket alone, and a full working strip.
_TRENCH_WIDTHS_FT = (2.0, 30.0)


@dataclass(frozen=True)
class Footprint:
    """All disturbed ground, and the parts of it that are paved or roofed, and that are drive."""

    disturbed: Geometry
    impervious: Geometry
    drives: Geometry


def _strips(lines: list[Line], usual_ft: float) -> Geometry:
    """Lines of one width are joined first, so that a bend drawn in two pieces has no notch."""
    by_width: dict[float, list[Geometry]] = {}
    for line in lines:
        by_width.setdefault(line.width_ft or usual_ft, []).append(line.geometry)
    joined = [
        strip(shapely.line_merge(shapely.MultiLineString(group)), width_ft)
        for width_ft, group in by_width.items()
    ]
    return shapely.union_all(joined)


def footprint_of(work: Work) -> Footprint:
    """Return the union of the drawn shapes, with lines at their widths."""
    drives = _strips(work.drives or [], DRIVE_WIDTH_FT)
    impervious = polygonal(shapely.union_all([work.impervious, drives]))
    trenches = _strips(work.trenches, _TRENCH_WIDTHS_FT[0])
    disturbed = polygonal(shapely.union_all([work.disturbance, impervious, trenches]))
    return Footprint(disturbed, impervious, polygonal(drives))


def undrawn_drive_sqft(work: Work, drawn: Geometry, proposal: Proposal) -> float:
    """Return the area of a drive that is stated, and too long to be within a drawn shape."""
    length_ft = 0 if work.drives else proposal.longest_drive_ft or 0
    span_ft = max(
        (2 * shapely.minimum_bounding_radius(part) for part in parts(drawn, 2)), default=0
    )
    return length_ft * DRIVE_WIDTH_FT if length_ft > span_ft else 0.0


def disturbed_area(
    work: Work, footprint: Footprint, proposal: Proposal, regraded_sqft: float
) -> Bounds:
    """Return the disturbed area. `regraded_sqft` is ground outside it that the grading moves."""
    sqft, paved_sqft = footprint.disturbed.area, proposal.new_impervious_sqft or 0
    question = ASK_LIMITS
    if paved_sqft > sqft + 1:
        note = f"Only {sqft:,.0f} sq ft is drawn, but all new impervious surface is disturbance."
        return Bounds(paved_sqft, math.inf, "stated", question, (note,))
    notes, more_sqft = [], regraded_sqft
    if regraded_sqft:
        notes.append(f"The proposed surface also changes {regraded_sqft:,.0f} sq ft outside it.")
    if work.disturbance is None:
        notes.append("No limits of disturbance are drawn, so no working room is counted.")
        more_sqft += undrawn_drive_sqft(work, footprint.disturbed, proposal)
    loose = [
        replace(trench, geometry=line)
        for trench in work.trenches
        if trench.width_ft is None
        for line in parts(trench.geometry - (work.disturbance or shapely.Point()), 1)
    ]
    if wider_sqft := (_strips(loose, _TRENCH_WIDTHS_FT[1]) - footprint.disturbed).area:
        question = "How wide a strip does the trench disturb? (width_ft of proposal.trenches)"
    return Bounds(sqft, sqft + more_sqft + wider_sqft, "the drawing", question, tuple(notes))


def longest_drive(
    work: Work, footprint: Footprint, proposal: Proposal, existing: Geometry | None
) -> Bounds:
    """Return the length of the longest connected new drive, with its branches."""
    stated = proposal.longest_drive_ft
    if work.drives is None:
        if stated is None:
            return Bounds.unknown(ASK_DRIVE, footprint.disturbed.area / _NARROWEST_DRIVE_FT)
        return Bounds.exactly(stated, "stated")
    new = shapely.union_all([drive.geometry for drive in work.drives])
    if existing is not None:
        # A footpath is no drive, so building over one is not rebuilding.
        half_ft = _NARROWEST_DRIVE_FT / 2 - 0.1
        new -= existing.buffer(-half_ft, join_style="mitre").buffer(half_ft, join_style="mitre")
    networks = parts(footprint.drives.buffer(_DRIVE_GAP_FT / 2), 2)
    drawn_ft = float(np.max(shapely.length(shapely.intersection(networks, new)), initial=0))
    if proposal.street_reconstruction and existing is None:
        if stated is not None:
            return Bounds.exactly(stated, "stated")
        return Bounds(0, drawn_ft, "the drawing", ASK_DRIVE, ("A rebuilt road is not new.",))
    if stated is not None and stated >= drawn_ft:
        return Bounds.exactly(stated, "stated")
    return Bounds.exactly(drawn_ft, "the drawing")
