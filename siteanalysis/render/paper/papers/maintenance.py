"""The maintenance plan for the practices that a site has, and the draft agreement."""

from collections import defaultdict

from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.document import BLANK, Block, Table
from siteanalysis.render.paper.papers.project_data import by_number, stated
from siteanalysis.schema.package import Package

_SPRING_AND_FALL = "Spring and fall, and after 2 in of rain"
_BANKS = ("Mow the banks, cut woody growth, and mend rills and burrows.", "Twice a year")
_OUTLET = ("Clear the inlets, the outlet and its trash rack.", _SPRING_AND_FALL)
_DRAINS = ("Check that it is dry three days after rain.", "Spring and fall")
_TASKS = {
    "wet": [
        _OUTLET,
        _BANKS,
        (
            "Sound the pool and any forebay. Dredge when under 3 ft of water is left.",
            "Every 5 years",
        ),
    ],
    "dry": [_OUTLET, _BANKS, ("Remove sediment from the floor, and seed it.", "When 6 in deep")],
    "infiltration": [
        _DRAINS,
        _BANKS,
        (
            "Remove sediment, loosen the floor and replant it. Pile no snow on it.",
            "When it drains slowly",
        ),
    ],
    "bioretention": [
        _DRAINS,
        ("Weed, renew the mulch, and replace dead plants.", "Yearly"),
        ("Replace the top of the engineered soil.", "When it drains slowly"),
    ],
    "buried": [
        ("Open each port, and measure the sediment and any standing water.", "Spring and fall"),
        ("Jet and vacuum out the sediment.", "When 3 in deep"),
    ],
    "ditch": [("Mow, clear debris, and mend bare or scoured spots.", _SPRING_AND_FALL)],
    "pipe": [("Clear both ends, and look for sediment and open joints.", _SPRING_AND_FALL)],
    "inlets": [("Clear the grates, and empty the sumps.", "Spring and fall")],
    "trench_drains": [("Lift the grates, and flush the channel.", "Spring and fall")],
    "aprons": [("Replace stone that has moved, and fill any scour below.", "Yearly")],
    "stone_cribs": [("Keep soil and leaves off it. Wash or replace stone that clogs.", "Yearly")],
    "walls": [("Look for leaning, cracks and blocked drains.", "Yearly")],
    "oil": [
        (
            "Remove the oil, and replace any absorbent, as its maker directs.",
            "Quarterly, and after a spill",
        )
    ],
    "thermal": [("Check that water still passes through it, and mend it if not.", "Yearly")],
}
_FITTINGS = {
    "inlets": "Storm inlets",
    "trench_drains": "Trench drains",
    "stone_cribs": "Stone cribs",
    "walls": "Retaining walls",
}


def _practices(package: Package) -> list[tuple[str, str]]:
    """Return the name of each permanent practice, or group of them, and the key of its tasks."""
    works, stated_practices = package.works, package.facts.practices
    ponds = defaultdict(list)
    for _, routed in package.routed_ponds:
        ponds[routed.kind or ("wet" if routed.pool_sqft else "dry")].append(routed.name)
    practices: list[tuple[str, str]] = [(", ".join(own), kind) for kind, own in ponds.items()]
    for kind in ("ditch", "pipe"):
        own = [r.name for r, _ in package.built_reaches if (r.kind == "ditch") == (kind == "ditch")]
        practices += [(", ".join(sorted(own, key=by_number)), kind)] if own else []
    practices += [(words, layer) for layer, words in _FITTINGS.items() if layer in works.fittings]
    practices += [("Riprap aprons", "aprons")] if package.aprons else []
    practices += (
        [("Oil and grease treatment", "oil")] if stated_practices.oil_treatment_cuft else []
    )
    # A design's cribs and beds are listed already.
    if "stone_cribs" not in works.fittings:
        listed = tuple(each.name for each, _ in (*package.routed_ponds, *package.built_reaches))
        cooling = stated_practices.thermal or []
        practices += [(name, "thermal") for name in cooling if not name.startswith(listed)]
    return practices


def maintenance_table(package: Package) -> Table:
    """Return each task, and how often it is done."""
    rows = [
        ["" if number else name, task, when]
        for name, kind in _practices(package)
        for number, (task, when) in enumerate(_TASKS[kind])
    ]
    note = "The intervals and depths are typical, for the designer to confirm or replace."
    columns = [("Practice", None), ("Task", None), ("When", None)]
    return Table("Tasks and schedule", columns, rows, note, [1.2, 2.6, 1.2])


def maintenance_plan(package: Package) -> list[Block]:
    """Return the plan."""
    who = f"Responsible for long-term maintenance: {stated(package.facts.project.maintained_by)}"
    parts = [doc.section("Maintenance plan"), doc.text(who, leads=True)]
    table = maintenance_table(package)
    if not table.rows:
        return [*parts, doc.text("The plan has no permanent practice.")]
    return [
        *parts,
        doc.text("A dated record is kept of each inspection and repair.", leads=True),
        doc.table(table),
    ]


def draft_agreement(package: Package) -> list[Block]:
    """Return an agreement for the parties and their lawyers to finish."""
    project, result, authority = package.facts.project, package.result, package.authority
    who = authority[:1].upper() + authority[1:]
    names = "; ".join(name for name, _ in _practices(package))
    parties = [
        ["Owner", stated(project.owner)],
        ["Owner's address", stated(project.owner_address)],
        ["Property", stated(project.legal_description)],
        ["Parcel", ", ".join(result.parcel_ids) or BLANK],
        ["Project", result.name],
        ["Permit number", BLANK],
        ["Practices", names or BLANK],
        ["Maintained by", stated(project.maintained_by)],
    ]
    terms = [
        f"The property is subject to a stormwater permit under {result.provenance.ordinance}, and "
        "to the plan and timetable that were approved with it.",
        "The owner will build the practices as the plan shows them, and will see that they are "
        "maintained in perpetuity by the maintenance plan, which is part of this agreement. Naming "
        "another party to do the work does not relieve the owner.",
        "No practice may be changed, filled or removed without the reviewer's written approval.",
        f"The agents of {authority} may enter the property at any reasonable time to inspect the "
        "practices, and may order repairs.",
        f"If the owner does not correct a fault after notice, {authority} may do the work, and "
        "may collect its cost as a special charge upon the property.",
        "This agreement runs with the land, and binds each later owner. The owner will record it "
        "with the Register of Deeds before the permit is issued.",
    ]
    line = BLANK * 2
    signers = [[name, line, BLANK] for name in ("Owner", f"For {authority}", "Notary public")]
    return [
        doc.page_break(),
        doc.section("Draft maintenance agreement"),
        doc.text(f"This is a draft, for legal review. {who} may require its own form.", small=True),
        doc.table(Table("", [("", None)] * 2, parties, widths=[0, 1])),
        doc.numbered(terms),
        doc.table(Table("Signatures", [("", None), ("Signed", None), ("Date", None)], signers), 12),
    ]
