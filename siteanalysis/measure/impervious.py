"""Impervious surface: what is on the property now, and what the work adds."""

import math

import shapely

from siteanalysis.hydrology.covers import covers
from siteanalysis.measure.footprint import Footprint, undrawn_drive_sqft
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import Parcel, SiteLayers, Work, is_parcel
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import Proposal, Site, SiteFile

ASK_NEW = "How much impervious surface is added, gravel too? (proposal.new_impervious_sqft)"
ASK_LOTS = (
    "How many lots, and how much impervious surface on each beyond what is drawn? "
    "(proposal.lots, proposal.impervious_per_lot_sqft)"
)
_SLIVER_SQFT = 50.0


def parcels_under(area: Geometry, parcels: list[Parcel]) -> list[Parcel]:
    """Return the parcels that an area lies on by more than a sliver."""
    return [
        parcel
        for parcel in parcels
        if is_parcel(parcel.parcel_id)
        and (parcel.geometry & area).area > min(_SLIVER_SQFT, area.area / 2)
    ]


def property_of(
    layers: SiteLayers, site: Geometry, footprint: Geometry, facts: Site, new: Bounds
) -> Geometry | None:
    """Return the ground over which impervious history counts, or None if that is not known."""
    worked = footprint if layers.parcels else site | footprint
    parcels = layers.parcels + parcels_under(worked, layers.around.parcels)
    whole = shapely.union_all([site, footprint, *(parcel.geometry for parcel in parcels)])
    mapped = layers.existing_impervious
    reaches_farther = (facts.existing_impervious_sqft or 0) > whole.area or (
        not parcels and mapped and (mapped - whole).area > _SLIVER_SQFT
    )
    # Work on no known parcel that paves nothing has no property with a history.
    is_shown = parcels or layers.boundary or layers.around.parcels or new.high == 0
    return whole if is_shown and not reaches_farther else None


def existing_impervious(layers: SiteLayers, site: Site, whole: Geometry | None) -> Bounds:
    """Return the impervious area that is on the property now."""
    mapped, roofs = layers.existing_impervious, layers.around.buildings
    seen = shapely.union_all([mapped, roofs]) & whole if whole else mapped
    seen_sqft = seen.area if seen else 0.0
    history_sqft = site.impervious_added_since_adoption_sqft or 0
    low = max(seen_sqft, history_sqft, site.existing_impervious_sqft or 0)
    is_bare = site.existing_use == "undeveloped" and low < _SLIVER_SQFT
    if mapped is not None or site.existing_impervious_sqft is not None or is_bare:
        return Bounds.exactly(low, "stated")
    question = "How much of the property is impervious now? (site.existing_impervious_sqft)"
    return Bounds(low, max(low, whole.area if whole else math.inf), "not stated", question)


def _fresh(area: Geometry, layers: SiteLayers) -> Geometry:
    return area if layers.existing_impervious is None else area - layers.existing_impervious


def placed_sqft(footprint: Footprint, layers: SiteLayers, developed: Geometry) -> float:
    """Return the new paving that has a place: what is drawn, and what a proposed cover implies."""
    rest, implied_sqft = _fresh(developed - footprint.impervious, layers), 0.0
    cover = layers.proposed_cover
    for name, area in [*cover.polygons.items(), (cover.elsewhere, rest)]:
        implied_sqft += (rest & area).area * covers()[name].paved_fraction
        rest -= area
    return float(_fresh(footprint.impervious, layers).area + implied_sqft)


def is_built_out(proposal: Proposal) -> bool:
    """Tell whether full development means every lot of the site, beyond the work that is drawn."""
    return bool(proposal.subdivision_plat or proposal.lots or proposal.impervious_per_lot_sqft)


def new_impervious(
    work: Work,
    footprint: Footprint,
    layers: SiteLayers,
    file: SiteFile,
    site: Geometry,
    notes: Notes,
) -> Bounds:
    """Return the impervious area that the work adds at full development."""
    proposal = file.proposal
    developed = site if is_built_out(proposal) else footprint.disturbed
    now = _added_by_the_work(
        work, footprint, layers, file, placed_sqft(footprint, layers, developed), notes
    )
    each_sqft = proposal.impervious_per_lot_sqft
    if not is_built_out(proposal) or each_sqft == 0:
        return now
    if not (each_sqft and proposal.lots):
        return Bounds(now.low, max(now.high, site.area), now.source, ASK_LOTS, now.notes)
    lots_sqft = proposal.lots * each_sqft
    note = f"This includes {lots_sqft:,.0f} sq ft on the lots when built."
    return Bounds(
        now.low + lots_sqft, now.high + lots_sqft, now.source, now.question, (*now.notes, note)
    )


def _added_by_the_work(
    work: Work, footprint: Footprint, layers: SiteLayers, file: SiteFile, drawn: float, notes: Notes
) -> Bounds:
    site, proposal = file.site, file.proposal
    # With no map of what is paved now, a drawn shape may only replace old paving.
    rebuilds = site.predominantly_developed or proposal.street_reconstruction
    old_sqft = site.existing_impervious_sqft
    if layers.existing_impervious is not None:
        old_sqft = 0
    replaceable = min(drawn, (math.inf if rebuilds else 0) if old_sqft is None else old_sqft)
    if (stated := proposal.new_impervious_sqft) is not None:
        if stated >= drawn - replaceable - 1:
            if stated < drawn - 1:
                notes.warn(
                    f"{drawn:,.0f} sq ft of impervious surface is drawn, and only {stated:,.0f} is "
                    "stated to be new. The rest was taken to replace what is paved now."
                )
            return Bounds.exactly(stated, "stated")
        notes.warn(
            f"new_impervious_sqft is {stated:,.0f}, but the drawing adds at least "
            f"{drawn - replaceable:,.0f} sq ft. The drawing was used. If more of it is paved now, "
            "say so (site.existing_impervious)."
        )
    low = drawn - replaceable if rebuilds else drawn
    high = drawn + undrawn_drive_sqft(work, footprint.impervious, proposal)
    if work.impervious is None and stated is None:
        high = max(high, _fresh(footprint.disturbed, layers).area)
    remarks = [f"Of the {drawn:,.0f} sq ft drawn, some may replace what is paved now."] * (
        low < drawn
    )
    if low == drawn > 0 and old_sqft != 0:
        notes.assume("All of the drawn impervious surface is new; none replaces old paving.")
    return Bounds(low, high, "the drawing" if drawn else "not stated", ASK_NEW, tuple(remarks))
