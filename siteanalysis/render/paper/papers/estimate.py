"""The quantities, and their cost at the user's own prices."""

from typing import Any

from siteanalysis.render.paper.document import Marked, Table
from siteanalysis.schema.package import Package

_NO_PRICE = "_" * 7


def estimate_table(package: Package) -> Table:
    """Return the estimate. It has a total only if every item has a price."""
    rows: list[list[Any]] = []
    for each in package.quantities:
        is_priced = each.dollars is not None
        money = [each.dollars_each, each.dollars] if is_priced else [_NO_PRICE] * 2
        rows.append([each.words, each.amount, each.unit, *money])
    costs = [each.dollars for each in package.quantities if each.dollars is not None]
    total = round(sum(costs), 2) if len(costs) == len(rows) else _NO_PRICE
    rows.append([Marked("Total", bold=True), "", "", "", Marked(total, bold=True)])
    columns = [("Item", None), ("Quantity", 0), ("Unit", None), ("Price, $", 2), ("Cost, $", 2)]
    note = (
        "Quantities are measured from the plan, and prices are the applicant's. Buildings, paving "
        "and general grading are not included."
    )
    return Table("Quantities and cost", columns, rows, note)
