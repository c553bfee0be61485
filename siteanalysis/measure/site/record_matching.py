"""Which row of the permit record, if any, a proposal or a past permit already is."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from siteanalysis.core.questions import Question, ask
from siteanalysis.errors import InputError
from siteanalysis.measure.site.recorded_paving import is_same_size, is_same_work
from siteanalysis.schema.permit_record import RecordedPermit

_SAME_FT = 0.1


def _numbers(permit: RecordedPermit) -> set[str]:
    return {"".join(filter(str.isalnum, number)).lstrip("0") for number in permit.parcel_ids}


def _is_same_place(one: RecordedPermit, other: RecordedPermit) -> bool:
    """Tell whether two permits are on one parcel, even if it has been split or renumbered."""
    ours, theirs = one.parcel or one.shape, other.parcel or other.shape
    if not (ours and theirs and ours.area and theirs.area):
        return bool(_numbers(one) & _numbers(other))
    return ours.intersects(theirs) and (ours & theirs).area > min(ours.area, theirs.area) / 2


def _has_same_number(row: RecordedPermit, permit: RecordedPermit) -> bool:
    """Numbers may start again each year, so the place has to agree too, where it is known."""
    is_numbered_alike = bool(row.permit) and row.permit.casefold() == permit.permit.casefold()
    return is_numbered_alike and (row.ground is None or _is_same_place(row, permit))


def row_of_proposal(rows: list[RecordedPermit], proposed: RecordedPermit) -> int | None:
    """Return the row that a proposal is, or None if it is new.

    Raises
    ------
    InputError
        If it may be either, and has no permit number to say which.
    """
    here = [i for i, row in enumerate(rows) if _has_same_number(row, proposed)]
    if here:
        return here[-1]
    sameness = {
        i: is_same_work(row, proposed)
        for i, row in enumerate(rows)
        if _is_same_place(row, proposed) and not (row.permit and proposed.permit)
    }
    if same := [i for i, is_same in sameness.items() if is_same]:
        return same[-1]
    if not proposed.permit and (alike := [i for i in sameness if sameness[i] is None]):
        row = rows[alike[-1]]
        raise InputError(
            f"The record has {row.label}, for {row.sqft:,.0f} sq ft, with the same limits or "
            "name. Give a permit number: that row's if this is the same work, or a new one if it "
            "is more work. Nothing was changed."
        )
    return None


def rows_of_past_permits(
    rows: list[RecordedPermit], permits: list[RecordedPermit]
) -> list[int | None]:
    """Return the row that each permit is: by its number, or else by its date and its area."""
    by_number: dict[str, list[int]] = defaultdict(list)
    by_date: dict[object, list[int]] = defaultdict(list)
    for i, row in enumerate(rows):
        by_number[row.permit.casefold()].append(i)
        by_date[row.date].append(i)
    taken: set[int] = set()

    def row_of(permit: RecordedPermit) -> Iterator[int]:
        if permit.permit:
            numbered = by_number[permit.permit.casefold()]
            yield from (i for i in numbered if _has_same_number(rows[i], permit))
        for i in by_date[permit.date]:
            row = rows[i]
            is_alike = abs(row.sqft - permit.sqft) < 1 and not (row.permit and permit.permit)
            if is_alike and _is_same_place(row, permit):
                yield i

    found: list[int | None] = []
    for permit in permits:
        found.append(next((i for i in row_of(permit) if i not in taken), None))
        taken.update(i for i in found[-1:] if i is not None)
    return found


def updated(row: RecordedPermit, permit: RecordedPermit) -> RecordedPermit:
    """Return a row with a permit's values, and its own wherever the permit has none."""
    # The parcel as it was holds the paving. Today's, after a split, may not.
    keeps_parcel = row.parcel is not None and permit.shape is None
    return replace(
        permit,
        permit=permit.permit or row.permit,
        name=permit.name or row.name,
        parcel_ids=permit.parcel_ids or row.parcel_ids,
        date=permit.date or row.date,
        note=permit.note or row.note,
        shape=permit.shape or row.shape,
        parcel=row.parcel if keeps_parcel else permit.parcel or row.parcel,
        other_cells=row.other_cells,
    )


def about_lookalikes(rows: list[RecordedPermit]) -> Iterator[Question]:
    """Ask about the rows that may be one job twice, which no shape or number tells apart."""
    by_parcel: dict[str, list[RecordedPermit]] = defaultdict(list)
    for row in (row for row in rows if row.status != "withdrawn"):
        by_parcel[min(_numbers(row), default="")].append(row)
    for one, other in (pair for same in by_parcel.values() for pair in combinations(same, 2)):
        is_told_apart = (one.permit and other.permit) or (one.shape and other.shape)
        if not is_told_apart and is_same_size(one, other) and _is_same_place(one, other):
            yield ask(
                "recorded_twice",
                f"Are {one.label} and {other.label}, on parcel {', '.join(one.parcel_ids)}, the "
                f"same {one.sqft:,.0f} sq ft? Both count. If they are, mark one withdrawn.",
            )


def is_unchanged(before: RecordedPermit, after: RecordedPermit) -> bool:
    """Tell whether a row says the same, but for the rounding of its coordinates."""
    if replace(before, shape=None, parcel=None) != replace(after, shape=None, parcel=None):
        return False
    if before.shape is None or after.shape is None:
        return before.shape is after.shape
    return before.shape.hausdorff_distance(after.shape) < _SAME_FT
