"""The work that lies off a home's own lot, or is not the one home's."""

import math
from collections.abc import Callable
from dataclasses import replace

import shapely

from siteanalysis.core.doubts import Doubt
from siteanalysis.core.geometry import parts, polygonal, strip, wider_than
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import ask
from siteanalysis.measure.other_work.part import SLIVER_SQFT, OtherWork
from siteanalysis.measure.site.possible_work import (
    HALF_STREET_FT,
    DrawnWork,
    cuyd_at_deepest,
    worth_measuring,
)
from siteanalysis.measure.site.property import parcels_under
from siteanalysis.measure.site.work import MeasuredWork
from siteanalysis.schema.layers import Line, SiteLayers, Work, is_numbered
from siteanalysis.schema.measurements import PossibleWork

ASK_LOT = ask(
    "own_lot",
    "Which ground is the home's own lot?",
    "site.parcel_ids",
    "site.boundary",
    how="site.parcel_ids, or site.boundary",
)
_ASK_NUMBER = ask("own_lot", "Which parcel is the home's own lot?", "site.parcel_ids")
_ASK_STREET = ask(
    "own_lot",
    "Does the boundary take in any of the street? Give the parcel, or draw the lot alone.",
    "site.parcel_ids",
    "site.boundary",
)
_ASK_ONE_HOME = ask(
    "exempt_work_only",
    "Is all of the work for one home and its outbuildings?",
    "proposal.exempt_work_only",
)
_HOUSE_SQFT, _HOUSE_WIDTH_FT = 800.0, 20.0
# A house, a detached garage and a parking pad.
_MOST_BUILDINGS = 3
_HALF_PAVEMENT_FT = 12.0


def off_the_lot(
    whole: MeasuredWork, layers: SiteLayers, draw: Callable[[Work], DrawnWork]
) -> OtherWork:
    """Return the work that a home's exemption does not cover. `draw` measures a part's shapes."""
    lot = _own_lot(whole, layers)
    if lot is None:
        doubt = Doubt("No parcel or boundary shows where the home's lot ends.", ASK_LOT)
        work, possible = Work(), [_all_of_it(doubt)]
    else:
        work = _drawn_outside(whole, lot)
        possible = worth_measuring(
            [
                _other_homes(whole),
                _perhaps_not_the_lot(whole, lot, layers),
                *(_outside(more, lot, whole.footprint.disturbed) for more in whole.possible),
            ]
        )
    drawing = draw(work)
    drive_ft = drawing.drive_ft
    for more in possible:
        if more.ground is None or more.doubt == whole.drawing.drive_doubt:
            drive_ft = drive_ft.widened(more.doubt, more=more.length_ft)
        elif more.doubt.question.code == ASK_LOT.code:
            drive_ft = drive_ft.widened(more.doubt, more=_drive_ft_on(more.ground, whole))
    return OtherWork(drawing, possible, drive_ft)


def _all_of_it(doubt: Doubt) -> PossibleWork:
    return PossibleWork(doubt, None, math.inf, paved_sqft=math.inf, cuyd=math.inf)


def _own_lot(whole: MeasuredWork, layers: SiteLayers) -> Geometry | None:
    """Return the most that the lot may be, or None if that is not known. No street is in it."""
    site = layers.boundary
    parcels = layers.parcels or parcels_under(
        site or whole.footprint.disturbed, layers.around.parcels
    )
    if not parcels:
        return site
    mapped = shapely.union_all([parcel.geometry for parcel in parcels])
    return mapped if site is None else polygonal(site & mapped)


def _perhaps_not_the_lot(
    whole: MeasuredWork, lot: Geometry, layers: SiteLayers
) -> PossibleWork | None:
    """Return the work on ground that may be a street's or a neighbor's, if no parcel is named."""
    if layers.parcels:
        return None
    disturbed, around = whole.footprint.disturbed, layers.around
    if parcels := parcels_under(disturbed & lot, around.parcels):
        # A layer that numbers none of its parcels says nothing by a blank.
        has_numbers = any(is_numbered(parcel.parcel_id) for parcel in around.parcels)
        lots = [p.geometry for p in parcels if is_numbered(p.parcel_id) or not has_numbers]
        home = whole.drawing.work.impervious or disturbed
        own = max(lots, key=lambda outline: (outline & home).area, default=shapely.Polygon())
        ground = polygonal((disturbed & lot) - own)
        doubt = Doubt("Some of the work is on another parcel, or one with no number.", _ASK_NUMBER)
    else:
        roads = shapely.GeometryCollection(parts(around.roads or shapely.Point(), 1))
        if not (roads and shapely.dwithin(roads, lot, _HALF_PAVEMENT_FT)):
            return None
        ground = polygonal(disturbed & lot & strip(roads, 2 * HALF_STREET_FT))
        doubt = Doubt("The boundary reaches into a road.", _ASK_STREET)
    if ground.area <= SLIVER_SQFT:
        return None
    return PossibleWork(doubt, ground, ground.area, cuyd=cuyd_at_deepest(ground.area))


def _drive_ft_on(ground: Geometry, whole: MeasuredWork) -> float:
    return sum((drive.geometry & ground).length for drive in whole.drawing.work.drives or [])


def _other_homes(whole: MeasuredWork) -> PossibleWork | None:
    """Return all of the work, if it has more roofs the size of a house than one home would."""
    paving = whole.drawing.work.impervious
    if paving is None or whole.drawing.proposal.exempt_work_only:
        return None
    roofs = parts(wider_than(paving, _HOUSE_WIDTH_FT), 2)
    count = sum(roof.area >= _HOUSE_SQFT for roof in roofs)
    if count <= _MOST_BUILDINGS:
        return None
    return _all_of_it(Doubt(f"{count} roofs or pads are the size of a house.", _ASK_ONE_HOME))


def _outside(more: PossibleWork, lot: Geometry, disturbed: Geometry) -> PossibleWork | None:
    """Return as much of some possible work as may be off the lot."""
    if more.ground is None:
        return more
    ground = polygonal(more.ground - lot)
    if ground.area <= SLIVER_SQFT:
        return None
    sqft = min(more.sqft, (ground - disturbed).area)
    cuyd = min(more.cuyd, cuyd_at_deepest(sqft))
    return replace(more, ground=ground, sqft=sqft, paved_sqft=0, cuyd=cuyd)


def _drawn_outside(whole: MeasuredWork, lot: Geometry) -> Work:
    work, outside = whole.drawing.work, polygonal(whole.footprint.disturbed - lot)
    if outside.area <= SLIVER_SQFT:
        return Work()
    return Work(
        disturbance=outside,
        drives=_lines_outside(work.drives or [], lot),
        trenches=_lines_outside(work.trenches, lot),
        grading=work.grading,
    )


def _lines_outside(lines: list[Line], lot: Geometry) -> list[Line]:
    return [
        replace(line, geometry=piece) for line in lines for piece in parts(line.geometry - lot, 1)
    ]
