"""Impervious surface: what is on the property now, and what the work adds."""

import math
from dataclasses import replace

import shapely

from siteanalysis.core.bounds import STATED, Bounds
from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.core.doubts import Doubt, ShapeDoubt, doubts_on
from siteanalysis.core.geometry import polygonal, run_ft, wider_than
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import ask
from siteanalysis.hydrology.covers import covers
from siteanalysis.measure.site.drives import NARROWEST_DRIVE_FT, ONE_LANE_FT, WIDEST_DRIVE_FT
from siteanalysis.measure.site.footprint import Footprint
from siteanalysis.measure.site.possible_work import DrawnWork, is_built_out
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.measurements import ON_RECORD, PossibleWork, RecordedPaving
from siteanalysis.schema.permit_record import ROUNDING_SHARE
from siteanalysis.schema.proposal import SiteFile, SiteTable

ASK_NEW = ask(
    "new_impervious",
    "How much impervious surface is added, gravel too?",
    "proposal.new_impervious_sqft",
)
ASK_LOTS = ask(
    "lots",
    "How many lots, and how much impervious surface on each beyond what is drawn?",
    "proposal.lots",
    "proposal.impervious_per_lot_sqft",
)
_ASK_EXISTING = ask(
    "existing_impervious",
    "How much of the property is impervious now?",
    "site.existing_impervious_sqft",
)
_SLIVER_SQFT = 50.0
_MAP_ERROR_FT = 5.0


def existing_impervious(
    layers: SiteLayers,
    site: SiteTable,
    known: Geometry,
    recorded: RecordedPaving | None,
    *,
    is_whole: bool,
) -> Bounds:
    """Return the impervious area that is on the property now.

    It is at least the greatest of what is mapped, what is stated, and what was added since
    adoption. With no figure and no map of paving, it may be all of a developed property. So it
    may where the permit record shows that the figure or the map is out of date.
    """
    mapped, roofs = layers.existing_impervious, layers.around.buildings
    seen = shapely.union_all([mapped, roofs]) & known
    if mapped is not None and not is_whole:
        seen |= mapped
    history_sqft = site.impervious_added_since_adoption_sqft or 0
    low = max(seen.area, history_sqft, site.existing_impervious_sqft or 0)
    most_sqft = known.area if is_whole else math.inf
    if recorded and _shows_more(recorded, low, seen, site):
        doubt = Doubt("The permit record shows paving that is not stated or mapped.", _ASK_EXISTING)
        return Bounds.exactly(max(low, recorded.built_sqft.low), ON_RECORD).reaching(
            doubt, most_sqft
        )
    low = max(low, recorded.built_sqft.low if recorded else 0)
    area = Bounds.exactly(low, STATED)
    if site.existing_impervious_sqft is not None:
        return area
    if mapped is None and not (site.existing_use == "undeveloped" and low < _SLIVER_SQFT):
        return Bounds.exactly(low, "not stated").reaching(Doubt("", _ASK_EXISTING), most_sqft)
    for doubt in doubts_on("paving_now", layers.doubts):
        area = area.widened(doubt, more=math.inf if doubt.shapes is None else doubt.shapes.area)
    return area.capped(most_sqft)


def _shows_more(recorded: RecordedPaving, sqft: float, seen: Geometry, site: SiteTable) -> bool:
    """Tell whether the record has paving that a figure, or else a map, leaves out."""
    if sqft < (1 - ROUNDING_SHARE) * recorded.built_sqft.low:
        return True
    if site.existing_impervious_sqft is not None or not recorded.paved:
        return False
    return bool((recorded.paved - seen.buffer(_MAP_ERROR_FT)).area > _SLIVER_SQFT)


def fresh(area: Geometry, layers: SiteLayers) -> Geometry:
    """Return the part of an area that is not mapped as paved now."""
    return area if layers.existing_impervious is None else area - layers.existing_impervious


def placed_sqft(footprint: Footprint, layers: SiteLayers, developed: Geometry) -> float:
    """Return the new paving that has a place: what is drawn, and what a proposed cover implies."""
    rest, implied_sqft = fresh(developed - footprint.impervious, layers), 0.0
    cover = layers.proposed_cover
    for name, area in [*cover.polygons.items(), (cover.elsewhere, rest)]:
        implied_sqft += (rest & area).area * covers()[name].paved_fraction
        rest -= area
    return float(fresh(footprint.impervious, layers).area + implied_sqft)


def new_impervious(
    drawing: DrawnWork,
    possible: list[PossibleWork],
    layers: SiteLayers,
    file: SiteFile,
    site: Geometry,
) -> tuple[Bounds, list[Diagnostic]]:
    """Return the impervious area that the work adds at full development.

    A = drawn paving + sum(cover's area x its paved fraction) + lots x paving on each

    for 140-6A, leaving out ground that is mapped as paved now. A cover's paved fraction is that of
    TR-55 table 2-2a, and gravel is paving. A stated area replaces the first two terms unless the
    drawing shows more.
    """
    proposal, footprint = file.proposal, drawing.footprint
    developed = site if is_built_out(proposal) else footprint.disturbed
    drawn_sqft = placed_sqft(footprint, layers, developed)
    now, diagnostics = _added_by_the_work(drawing, possible, layers, file.site, drawn_sqft)
    each_sqft = proposal.impervious_per_lot_sqft
    if not is_built_out(proposal) or each_sqft == 0:
        return now, diagnostics
    if not (each_sqft and proposal.lots):
        most_sqft = math.inf if layers.boundary is None else (site | footprint.disturbed).area
        lots = Bounds.unknown(ASK_LOTS, max(most_sqft - now.low, 1))
        return replace(lots + now, source=now.source).capped(max(most_sqft, now.high)), diagnostics
    lots_sqft = proposal.lots * each_sqft
    remark = f"This includes {lots_sqft:,.0f} sq ft on the lots when built."
    return now + Bounds.exactly(lots_sqft, STATED, remark), diagnostics


def _added_by_the_work(
    drawing: DrawnWork,
    possible: list[PossibleWork],
    layers: SiteLayers,
    site: SiteTable,
    drawn_sqft: float,
) -> tuple[Bounds, list[Diagnostic]]:
    proposal, stated_sqft = drawing.proposal, drawing.proposal.new_impervious_sqft
    # With no map of what is paved now, a drawn shape may only replace old paving.
    rebuilds = site.predominantly_developed or proposal.street_reconstruction
    old_sqft = 0 if layers.existing_impervious is not None else site.existing_impervious_sqft
    if old_sqft is None:
        replaceable_sqft = drawn_sqft if rebuilds else 0
    else:
        replaceable_sqft = min(drawn_sqft, old_sqft)
    least_sqft, told = drawn_sqft - replaceable_sqft, Diagnostics()
    if stated_sqft is not None and stated_sqft >= least_sqft - 1:
        if stated_sqft < drawn_sqft - 1:
            told.warn(
                "paving_replaces_old",
                f"{drawn_sqft:,.0f} sq ft of impervious surface is drawn, and only "
                f"{stated_sqft:,.0f} is stated to be new. The rest was taken to replace what is "
                "paved now.",
            )
        return _with_stated_drive(Bounds.exactly(stated_sqft, STATED), drawing), list(told)

    area = Bounds.exactly(drawn_sqft, "the drawing" if drawn_sqft else "not stated")
    if rebuilds:
        replaces = f"Of the {drawn_sqft:,.0f} sq ft drawn, some may replace what is paved now."
        area = area.widened(Doubt(replaces, ASK_NEW), less=replaceable_sqft)
    if area.low == drawn_sqft > 0 and old_sqft != 0:
        told.assume(
            "paving_all_new",
            "All of the drawn impervious surface is new; none replaces old paving.",
        )
    for more in possible:
        area = area.widened(more.doubt, more=more.paved_sqft)
    if drawing.work.impervious is None and stated_sqft is None:
        # Any of the disturbed ground may be paved, though not the working room beside a drive.
        unplaced_sqft = sum(more.sqft for more in possible if isinstance(more.doubt, ShapeDoubt))
        fresh_sqft = fresh(drawing.footprint.disturbed, layers).area
        area = area.reaching(Doubt("", ASK_NEW), fresh_sqft + unplaced_sqft)
    if stated_sqft is not None:
        words = (
            f"is {stated_sqft:,.0f}, but the drawing adds at least {least_sqft:,.0f} sq ft. The "
            "drawing was used. If more of it is paved now, say so"
        )
        told.warn(
            "drawing_exceeds_stated_paving",
            f"The stated new impervious area {words}.",
            "proposal.new_impervious_sqft",
            "site.existing_impervious",
            text=f"new_impervious_sqft {words} (site.existing_impervious).",
        )
        besides = f"The stated {stated_sqft:,.0f} sq ft may be besides what is drawn."
        area = area.widened(Doubt(besides, ASK_NEW), more=stated_sqft)
    return _with_undrawn_drive(area, drawing, possible), list(told)


def _with_stated_drive(total: Bounds, drawing: DrawnWork) -> Bounds:
    """Allow for a stated drive that a stated total is too small to have counted."""
    length_ft = drawing.undrawn_drive_ft if drawing.is_drive_stated else 0
    drawn_sqft = min(drawing.footprint.impervious.area, total.low)
    if total.low - drawn_sqft >= length_ft * NARROWEST_DRIVE_FT or _may_hold_drive(drawing):
        return total
    doubt = Doubt("The stated impervious area leaves no room for the stated drive.", ASK_NEW)
    return total.widened(doubt, more=drawing.undrawn_drive_sqft)


def _may_hold_drive(drawing: DrawnWork) -> bool:
    """Tell whether the drawn paving has a part as narrow and as long as the undrawn drive."""
    paving = drawing.work.impervious or shapely.Polygon()
    wide = wider_than(paving, WIDEST_DRIVE_FT)
    # With no wider part for the building, paving of two lanes may be the building itself.
    narrow = polygonal(paving - (wide or wider_than(paving, ONE_LANE_FT)))
    return run_ft(wider_than(narrow, NARROWEST_DRIVE_FT)) >= drawing.undrawn_drive_ft


def _with_undrawn_drive(area: Bounds, drawing: DrawnWork, possible: list[PossibleWork]) -> Bounds:
    """Allow for a drive with no centerline: drawn paving may be all roof."""
    is_in_limits = all(more.doubt != drawing.drive_doubt for more in possible)
    most_sqft = drawing.undrawn_drive_sqft
    if (
        is_in_limits
        and drawing.work.impervious is None
        and drawing.proposal.new_impervious_sqft is None
    ):
        return area
    if is_in_limits:
        footprint = drawing.footprint
        most_sqft = min(most_sqft, (footprint.disturbed - footprint.impervious).area)
    doubt = drawing.drive_doubt
    if drawing.is_drive_stated:
        doubt = replace(doubt, question=ASK_NEW)
    return area.widened(doubt, more=most_sqft)
