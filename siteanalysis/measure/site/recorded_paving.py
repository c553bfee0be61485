"""What the permit record shows of the paving that has been added to some ground."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.geometry import parts, polygonal, wider_than
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import Question, ask
from siteanalysis.measure.site.impervious import fresh
from siteanalysis.measure.site.possible_work import is_built_out
from siteanalysis.measure.site.work import MeasuredWork
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.measurements import ON_RECORD, RecordedPaving
from siteanalysis.schema.permit_record import ROUNDING_SHARE, RecordedPermit
from siteanalysis.schema.proposal import SiteFile

_HISTORY_KEY = "site.impervious_added_since_adoption_sqft"
_ASK_TOTAL = "How much impervious surface has been added here since the ordinance was adopted?"
# Two maps of one lot line differ by up to this much, and a drawing strays over one by less.
_PARCEL_SLIVER_FT, _PAVING_SLIVER_FT = 10.0, 4.0
_SLIVER_SHARE = 0.1
_MOST_LISTED = 4


@dataclass(frozen=True)
class ProposedPaving:
    """A proposal as the record would have it. `drawn` is its new paving that has a place."""

    permit: RecordedPermit
    drawn: Geometry


def proposed_paving(
    work: MeasuredWork, layers: SiteLayers, file: SiteFile, site: Geometry
) -> ProposedPaving:
    """Return a proposal's new paving, with the least shape that holds it."""
    new, footprint = work.figures.new_impervious_sqft, work.footprint
    drawn = polygonal(fresh(footprint.impervious, layers))
    shape: Geometry = drawn
    if drawn.area < max((1 - ROUNDING_SHARE) * new.low, 1):
        shape = site | footprint.disturbed if is_built_out(file.proposal) else footprint.disturbed
    permit = RecordedPermit(
        name=file.name or "",
        status="approved",
        sqft=round(new.low, 0),
        most_sqft=round(new.high, 0),
        shape=shape,
    )
    return ProposedPaving(permit, drawn)


def is_same_size(one: RecordedPermit, other: RecordedPermit) -> bool:
    """Tell whether two permits add the same area, but for rounding."""
    return abs(one.sqft - other.sqft) <= ROUNDING_SHARE * max(one.sqft, other.sqft)


def is_same_work(recorded: RecordedPermit, proposed: RecordedPermit) -> bool | None:
    """Tell whether a permit on a proposal's property is that proposal. None is that it may be.

    A name alone is not enough. The next job on a lot is often saved over the last one, and many
    past permits are called "garage".
    """
    name, is_alike = proposed.name.casefold(), is_same_size(recorded, proposed)
    is_numbered = bool(name) and name == recorded.permit.casefold()
    is_named = is_numbered or (bool(name) and name == recorded.name.casefold())
    is_open_to_change = is_named and recorded.status != "built"
    theirs, ours = recorded.shape, proposed.shape
    if not (theirs and ours and theirs.area):
        if is_numbered:
            return is_open_to_change or is_alike
        if is_open_to_change and is_alike:
            return True
        return None if is_open_to_change or (is_named and is_alike) else False
    shared_sqft = (theirs & ours).area
    if is_open_to_change and shared_sqft > min(theirs.area, ours.area) / 2:
        return True
    if shared_sqft < (1 - ROUNDING_SHARE) * (theirs | ours).area:
        return False
    if is_alike and (is_named or recorded.paving):
        return True
    return None if is_named or is_alike else False


def _is_sliver(part: Geometry, whole: Geometry, width_ft: float) -> bool:
    return part.area < _SLIVER_SHARE * whole.area and wider_than(part, width_ft).area < 1


def share_on(area: Geometry, permit: RecordedPermit) -> tuple[float, float] | None:
    """Return the least and the most of a permit's paving that is on an area, or None if none is.

    The paving fills its shape, or lies anywhere in its limits or its parcel. So at least what has
    no room outside the area is in it. An apron in the street goes with the paving that it joins.
    """
    ground = permit.ground
    if ground is None or not ground.intersects(area):
        return None
    inside, outside = polygonal(ground & area), polygonal(ground - area)
    sliver_ft = _PAVING_SLIVER_FT if permit.paving else _PARCEL_SLIVER_FT
    if _is_sliver(inside, ground, sliver_ft):
        return None
    if permit.holding_shape and permit.parcel and (inside & permit.parcel).area >= 1:
        aprons = [part for part in parts(ground - permit.parcel, 2) if part.dwithin(inside, 1)]
        outside = polygonal(outside - shapely.union_all(aprons))
    if _is_sliver(outside, ground, sliver_ft):
        return permit.sqft, permit.most_sqft
    scale = max(permit.sqft / ground.area, 1)
    most_sqft = scale * (ground.area - outside.area) + permit.most_sqft - permit.sqft
    return max(permit.sqft - scale * outside.area, 0), min(most_sqft, permit.most_sqft)


def permits_on(area: Geometry, permits: Iterable[RecordedPermit]) -> list[RecordedPermit]:
    """Return the permits that may be on an area, the earliest first."""
    here = [permit for permit in permits if share_on(area, permit)]
    return sorted(here, key=lambda permit: str(permit.date or ""))


def paving_on(
    area: Geometry, permits: Sequence[RecordedPermit], proposed: ProposedPaving | None = None
) -> RecordedPaving:
    """Total the permits on an area, but for a proposal's own. No ground is counted twice."""
    standing = [permit for permit in permits if permit.status != "withdrawn"]
    here, remarks = permits_on(area, standing), list[str]()
    if proposed:
        here, remarks = _without_its_own(here, proposed.permit)
    built = approved = Bounds.exactly(0, ON_RECORD)
    paved: Geometry = shapely.Polygon()
    counted = []
    for permit in here:
        least_sqft, most_sqft = share_on(area, permit) or (0, 0)
        again_sqft = (permit.paving & paved & area).area if permit.paving else 0
        least_sqft, most_sqft = max(least_sqft - again_sqft, 0), most_sqft - again_sqft
        if permit.status == "approved":
            approved = approved.widened(_not_built(permit), more=most_sqft)
        elif proposed and is_same_work(permit, proposed.permit) is None:
            built = built.widened(_may_be_this_work(permit), more=most_sqft)
        else:
            sure = Bounds.exactly(least_sqft, ON_RECORD)
            built += sure.reaching(_partly_here(permit, least_sqft), most_sqft)
            paved |= permit.paving or shapely.Polygon()
            counted += [f"{least_sqft:,.0f} sq ft under {permit.label}"] if least_sqft >= 1 else []
    if proposed and (again_sqft := _counted_as_new(paved & area, proposed)) >= 1:
        built = replace(
            built, low=max(built.low - again_sqft, 0), high=max(built.high - again_sqft, 0)
        )
        remarks.append(f"{again_sqft:,.0f} sq ft of that is under this work, and counts once.")
    for permit in (permit for permit in standing if permit.ground is None and proposed):
        if permit.status == "built":
            built = built.widened(_unplaced(permit, _HISTORY_KEY), more=permit.most_sqft)
        else:
            approved = approved.widened(_unplaced(permit), more=permit.most_sqft)
    if counted:
        more = f"; and {len(counted) - _MOST_LISTED} more" if counted[_MOST_LISTED:] else ""
        remarks.insert(0, f"On record as built: {'; '.join(counted[:_MOST_LISTED])}{more}.")
    return RecordedPaving(built.noting(*remarks), approved, paved & area)


def paving_on_each(
    areas: Sequence[Geometry | None], permits: Sequence[RecordedPermit]
) -> dict[int, RecordedPaving]:
    """Return the paving on those of many areas that a permit touches, by their places."""
    tree = shapely.STRtree(np.array([permit.ground for permit in permits], object))
    near: dict[int, list[RecordedPermit]] = defaultdict(list)
    for area, permit in sorted(tree.query(np.array(areas, object), "intersects").T.tolist()):
        near[area].append(permits[permit])
    return {i: paving_on(area, own) for i, own in near.items() if (area := areas[i])}


def _without_its_own(
    permits: list[RecordedPermit], proposed: RecordedPermit
) -> tuple[list[RecordedPermit], list[str]]:
    """Leave out a proposal's own permit and, if that is built, all that came after it."""
    own = next((permit for permit in reversed(permits) if is_same_work(permit, proposed)), None)
    if own is None:
        return permits, []
    others = [permit for permit in permits if permit is not own]
    remarks = [
        f"This work is taken to be {own.label}, on record as {own.status} for {own.sqft:,.0f} "
        "sq ft, and is not counted against itself."
    ]
    if own.status != "built" or own.date is None:
        return others, remarks
    earlier = [permit for permit in others if permit.date is None or permit.date <= own.date]
    if len(earlier) < len(others):
        remarks.append(f"Permits dated after {own.date} came later, and are left out.")
    return earlier, remarks


def _counted_as_new(paved: Geometry, proposed: ProposedPaving) -> float:
    """Return the recorded paving that a proposal draws over, and does not say that it replaces."""
    replaced_sqft = max(proposed.drawn.area - proposed.permit.sqft, 0)
    return float((paved & proposed.drawn).area - replaced_sqft)


def _opening(permit: RecordedPermit) -> str:
    return permit.label[:1].upper() + permit.label[1:]


def _not_built(permit: RecordedPermit) -> Doubt:
    reason = f"{_opening(permit)}, for {permit.sqft:,.0f} sq ft, is approved and not yet built."
    words = f"Has {permit.label} been built, or withdrawn? Mark it so in the permit record."
    return Doubt(reason, ask("recorded_permit_open", words))


def _may_be_this_work(permit: RecordedPermit) -> Doubt:
    reason = f"{_opening(permit)} has the same limits or name as this work, and may be it."
    words = f"Is this work the same as {permit.label}? {_ASK_TOTAL} Leave out this work."
    return Doubt(reason, ask("recorded_permit_alike", words, _HISTORY_KEY))


def _partly_here(permit: RecordedPermit, least_sqft: float) -> Doubt:
    if least_sqft >= permit.sqft or permit.paving:
        reason = f"{_opening(permit)} may have added more than is drawn."
        return Doubt(reason, ask("paving_history", _ASK_TOTAL, _HISTORY_KEY))
    reason = (
        f"{_opening(permit)}, for {permit.sqft:,.0f} sq ft, was on ground that is only partly this "
        "property, and the record does not show which part was paved."
    )
    words = f"Is the paving of {permit.label} on this property? {_ASK_TOTAL}"
    return Doubt(reason, ask("recorded_parcel_split", words, _HISTORY_KEY))


def ask_where(permit: RecordedPermit, *keys: str) -> Question:
    """Return the question about a permit that is on no known ground."""
    return ask(
        "recorded_parcel_unknown",
        f"Which parcel is {permit.label} on now? No parcel has the number "
        f"{', '.join(permit.parcel_ids)[:80]}. Correct it in the permit record.",
        *keys,
    )


def _unplaced(permit: RecordedPermit, *keys: str) -> Doubt:
    return Doubt(
        "The permit record has paving on a parcel that is not found.", ask_where(permit, *keys)
    )
