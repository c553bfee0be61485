"""What an application has to hold (140-9B, 140-10A and 140-11A), and how much of it is provided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from siteanalysis.core.questions import Question
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.rules.black_earth.decision import is_needed
from siteanalysis.rules.black_earth.ordinance import Ordinance, Submittal
from siteanalysis.rules.logic import any_of
from siteanalysis.schema.checklist import ChecklistItem, ItemStatus
from siteanalysis.schema.findings import Finding, Permits
from siteanalysis.schema.package import Item

_MOST_SMALL_REACHES = 2
_AWAITED = "As drawn, no stormwater plan is needed, but that is not settled."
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


def question_of_paving(findings: Sequence[Finding], ordinance: Ordinance) -> Question | None:
    """Return the question, if only paving that is not drawn could call for a stormwater permit."""
    triggers = (f for f in findings if (f.kind, f.permit) == ("trigger", "stormwater"))
    match [finding for finding in triggers if finding.answer is not False]:
        case [only] if only.section == ordinance.impervious_sqft.section and only.answer is None:
            return only.question_detail if only.value else None
    return None


def is_small_job(
    permits: Permits, disturbed_sqft: float, ponds: int, reaches: int, asked: Question | None = None
) -> bool:
    """Tell a drive or a garage: under an acre, with little to model and no stormwater plan.

    One that needs none as it is drawn is small too, while `question_of_paving` is still `asked`.
    """
    if ponds or (is_needed(permits.stormwater) is not False and asked is None):
        return False
    return disturbed_sqft < SQFT_PER_ACRE and reaches <= _MOST_SMALL_REACHES


def submittal_items(
    permits: Permits,
    standards: Sequence[str],
    provisions: Mapping[str, Provision],
    ordinance: Ordinance,
    asked: Question | None = None,
) -> list[Item]:
    """Return every item. Those of a permit that is undetermined are taken to apply.

    A small job has no stormwater plan, so those items wait on any question that is still `asked`.
    """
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
        if asked and item.when in ("stormwater", "thermal") and applies[item.when] is not False:
            whole = Provision("needs_input", f"{_AWAITED} {asked.words}", tuple(asked.keys))
        elif applies[item.when] is not False:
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
