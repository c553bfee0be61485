"""The ground that the work covers: disturbed area, drives and impervious surface."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.model.geometry import parts, polygonal, strip
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import NOT_PARCELS, Line, SiteLayers, Work
from siteanalysis.model.measurements import Bounds
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import Proposal, Site

DRIVE_WIDTH_FT = 12.0
_NARROWEST_DRIVE_FT = 8.0
_DRIVE_GAP_FT = 3.0
# Bounds for a trench of unstated width: the bucket alone, and a full working strip.
_TRENCH_WIDTHS_FT = (2.0, 30.0)
_SLIVER_SQFT = 50.0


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


def property_of(layers: SiteLayers, site: Geometry, footprint: Geometry) -> Geometry | None:
    """Return the ground over which impervious history counts, or None if no parcel shows it."""
    parcels = [
        parcel.geometry
        for parcel in layers.around.parcels
        if not layers.parcels
        and parcel.parcel_id.upper() not in NOT_PARCELS
        and (parcel.geometry & site).area > min(_SLIVER_SQFT, site.area / 2)
    ] + [parcel.geometry for parcel in layers.parcels]
    if not parcels and layers.boundary is None and not layers.around.parcels:
        return None
    return shapely.union_all([site, footprint, *parcels])


def disturbed_area(work: Work, footprint: Footprint, stated_new_sqft: float | None) -> Bounds:
    """Return the disturbed area."""
    sqft, source = footprint.disturbed.area, "the drawing"
    if stated_new_sqft and stated_new_sqft > sqft + 1:
        note = (
            f"The stated {stated_new_sqft:,.0f} sq ft of new impervious surface cannot fit in it."
        )
        question = "Does the footprint show all of the work? (proposal.disturbance)"
        return Bounds(sqft, math.inf, source, question, (note,))
    if work.disturbance is not None:
        return Bounds.exactly(sqft, source)
    note = "No limits of disturbance are drawn, so no working room around the shapes is counted."
    widest = footprint.disturbed | _strips(work.trenches, _TRENCH_WIDTHS_FT[1])
    if widest.area > sqft + 1:
        question = "How wide a strip does the trench disturb? (width_ft of proposal.trenches)"
        return Bounds(sqft, widest.area, source, question, (note,))
    return Bounds.exactly(sqft, source, note)


def longest_drive(
    work: Work, footprint: Footprint, proposal: Proposal, existing: Geometry | None
) -> Bounds:
    """Return the length of the longest connected new drive, with its branches."""
    stated = proposal.longest_drive_ft
    question = "How long is the longest new road or drive, 0 if none? (proposal.longest_drive_ft)"
    if work.drives is None:
        if stated is None:
            return Bounds.unknown(question, footprint.disturbed.area / _NARROWEST_DRIVE_FT)
        return Bounds.exactly(stated, "stated")
    lines = shapely.union_all([drive.geometry for drive in work.drives])
    new = lines if existing is None else lines - existing
    networks = parts(lines.buffer(_DRIVE_GAP_FT / 2), 2)
    drawn_ft = float(np.max(shapely.length(shapely.intersection(networks, new)), initial=0))
    if proposal.street_reconstruction and existing is None:
        if stated is not None:
            return Bounds.exactly(stated, "stated")
        return Bounds(0, drawn_ft, "the drawing", question, ("A rebuilt road is not new.",))
    if stated is not None and stated >= drawn_ft:
        return Bounds.exactly(stated, "stated")
    return Bounds.exactly(drawn_ft, "the drawing")


def existing_impervious(layers: SiteLayers, site: Site, whole: Geometry | None) -> Bounds:
    """Return the impervious area that is on the property now."""
    known = [] if site.existing_impervious_sqft is None else [site.existing_impervious_sqft]
    if (mapped := layers.existing_impervious) is not None:
        known.append((mapped if whole is None else mapped & whole).area)
    if known:
        return Bounds.exactly(max(known), "stated")
    buildings = layers.around.buildings
    roofs_sqft = (buildings & whole).area if buildings and whole else 0.0
    if site.existing_use == "undeveloped" and roofs_sqft < _SLIVER_SQFT:
        return Bounds.exactly(0, "stated")
    question = "How much of the property is impervious now? (site.existing_impervious_sqft)"
    return Bounds(roofs_sqft, whole.area if whole else math.inf, "mapped buildings", question)


def build_out_sqft(proposal: Proposal) -> float | None:
    """Return the impervious area that lots will add, or None if a plat does not say."""
    if proposal.impervious_per_lot_sqft == 0:
        return 0.0
    if proposal.lots is not None and proposal.impervious_per_lot_sqft is not None:
        return proposal.lots * proposal.impervious_per_lot_sqft
    return None if proposal.subdivision_plat or proposal.impervious_per_lot_sqft else 0.0


def new_impervious(
    work: Work,
    footprint: Footprint,
    layers: SiteLayers,
    facts: tuple[Site, Proposal],
    site_sqft: float,
    notes: Notes,
) -> Bounds:
    """Return the impervious area that the work adds at full development."""
    site, proposal = facts
    now = _added_by_the_work(work, footprint, layers.existing_impervious, site, proposal, notes)
    lots_sqft = build_out_sqft(proposal)
    if lots_sqft is None:
        question = (
            "How many lots, and how much impervious surface on each beyond what is drawn? "
            "(proposal.lots, proposal.impervious_per_lot_sqft)"
        )
        return Bounds(now.low, max(now.high, site_sqft), now.source, question, now.notes)
    lots = (f"This includes {lots_sqft:,.0f} sq ft on the lots when built.",) if lots_sqft else ()
    return Bounds(
        now.low + lots_sqft, now.high + lots_sqft, now.source, now.question, now.notes + lots
    )


def _added_by_the_work(
    work: Work,
    footprint: Footprint,
    existing: Geometry | None,
    site: Site,
    proposal: Proposal,
    notes: Notes,
) -> Bounds:
    def fresh_sqft(area: Geometry) -> float:
        return float((area if existing is None else area - existing).area)

    stated, drawn = proposal.new_impervious_sqft, fresh_sqft(footprint.impervious)
    question = "How much impervious surface is added, gravel too? (proposal.new_impervious_sqft)"
    # With no map of what is paved now, a drawn shape may only replace old paving.
    may_replace = existing is None and site.existing_impervious_sqft != 0
    rebuilds = may_replace and (site.predominantly_developed or proposal.street_reconstruction)
    if stated is not None:
        if stated >= drawn - 1 or rebuilds or (may_replace and site.existing_impervious_sqft):
            return Bounds.exactly(stated, "stated")
        notes.warn(
            f"new_impervious_sqft is {stated:,.0f}, but the drawing adds {drawn:,.0f} sq ft. "
            "The drawing was used; give site.existing_impervious if some of it is paved now."
        )
        return Bounds.exactly(drawn, "the drawing")
    replaced = min(drawn, site.existing_impervious_sqft or math.inf) if rebuilds else 0.0
    source = "the drawing" if drawn else "not stated"
    if work.impervious is None:
        return Bounds(drawn - replaced, fresh_sqft(footprint.disturbed), source, question)
    if replaced:
        note = f"Of the {drawn:,.0f} sq ft drawn, some may replace what is paved now."
        return Bounds(drawn - replaced, drawn, source, question, (note,))
    if may_replace and drawn:
        notes.assume("All of the drawn impervious surface is new; none replaces old paving.")
    return Bounds.exactly(drawn, "the drawing")
