"""What an application has to hold (140-9B, 140-10A and 140-11A), and how much of it is provided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.rules.black_earth.decision import is_needed
from siteanalysis.rules.black_earth.ordinance import Ordinance, Submittal
from siteanalysis.rules.logic import any_of
from siteanalysis.schema.checklist import ChecklistItem, ItemStatus
from siteanalysis.schema.findings import Permits
from siteanalysis.schema.package import Item

_MOST_SMALL_REACHES = 2
_NOT_NEEDED = {
    "either": "No permit is needed.",
    "erosion_control": "No erosion control permit is needed.",
    "stormwater": "No stormwater permit is needed.",
    "thermal": "Thermal control is not required.",
}


@dataclass(frozen=True)
class Provision:
    """How far one part of the package goes, what it lacks, and the keys that would fill it."""

    status: ItemStatus = "supplied"
    note: str = ""
    keys: tuple[str, ...] = ()


def is_small_job(permits: Permits, disturbed_sqft: float, ponds: int, reaches: int) -> bool:
    """Tell a drive or a garage: under an acre, with no stormwater plan and little to model."""
    if is_needed(permits.stormwater) is not False or ponds:
        return False
    return disturbed_sqft < SQFT_PER_ACRE and reaches <= _MOST_SMALL_REACHES


def submittal_items(
    permits: Permits,
    standards: Sequence[str],
    provisions: Mapping[str, Provision],
    ordinance: Ordinance,
) -> list[Item]:
    """Return every item. Those of a permit that is undetermined are taken to apply."""
    erosion, stormwater = is_needed(permits.erosion_control), is_needed(permits.stormwater)
    applies = {
        "either": any_of(erosion, stormwater),
        "erosion_control": erosion,
        "stormwater": stormwater,
        "thermal": stormwater is not False and ordinance.sections.thermal in standards,
    }
    items = []
    for item in ordinance.submittal:
        whole, shown = Provision("not_applicable", _NOT_NEEDED[item.when]), list[str]()
        if applies[item.when] is not False:
            whole = _combined(item, provisions)
            known = (part for part in item.shown if part in provisions)
            shown = [part for part in known if provisions[part].status != "not_applicable"]
        record = ChecklistItem(
            section=item.section,
            what=item.what,
            status=whole.status,
            where="",
            note=whole.note,
            keys=list(whole.keys),
            reviewer=ordinance.reviewers[item.reviewer],
        )
        items.append(Item(record, [] if whole.status == "not_applicable" else shown))
    return items


def _combined(item: Submittal, provisions: Mapping[str, Provision]) -> Provision:
    """Return the least complete of an item's parts. One that the program lacks is the user's."""
    own = [provisions.get(part, Provision("applicant")) for part in item.shown]
    if item.rest or not own:
        own.append(Provision("applicant", item.rest))
    order: tuple[ItemStatus, ...] = ("needs_input", "applicant", "supplied", "not_applicable")
    status = min((part.status for part in own), key=order.index)
    deciding = [part for part in own if part.status == status]
    notes = dict.fromkeys(part.note for part in deciding if part.note)
    keys = dict.fromkeys(key for part in deciding for key in part.keys)
    return Provision(status, " ".join(notes), tuple(keys))
