"""Runoff rate control (140-11B(3)): the chapter's changes to TR-55, and the finding."""

from siteanalysis.model.findings import Finding, outcome_of
from siteanalysis.model.result import Runoff
from siteanalysis.ordinance.law import Law
from siteanalysis.ordinance.logic import is_close

_ONE_CLASS_LOWER = {"A": "B", "B": "C", "C": "D", "D": "D"}


def compacted_group(group: str) -> str:
    """Return the soil group of heavily disturbed ground (140-11B(3)(a))."""
    return _ONE_CLASS_LOWER[group]


def farm_cn(cn: float, group: str, law: Law) -> float:
    """Return the curve number that agricultural land may use (140-11B(3)(a))."""
    return min(cn, float(getattr(law.rate_control.farm_cn_caps, group)))


def rate_finding(runoff: Runoff, law: Law) -> Finding:
    """Return whether every peak at every outlet is kept to its predevelopment rate."""
    checks = [(outlet.name, storm) for outlet in runoff.outlets for storm in outlet.storms]
    met = {"yes": False, "no": True, "undetermined": None}[runoff.peak_rises]
    statement, value, threshold = "The peaks could not be computed.", None, None
    if checks:
        name, worst = max(checks, key=lambda check: check[1].post_detained_cfs - check[1].pre_cfs)
        value, threshold = worst.post_detained_cfs, worst.pre_cfs
        change = (
            f"at {name} in the {worst.years}-year storm, from {threshold:,.2f} to {value:,.2f} cfs"
        )
        statement = {
            True: "No peak rises, at any outlet or in any storm.",
            False: f"Peak runoff rises, most {change}. Detention or less paving is needed.",
            None: f"The result turns on an open question. As computed, the peak goes {change}.",
        }[met]
    return Finding(
        section=law.rate_control.section,
        title="Runoff rate",
        kind="standard",
        permit="stormwater",
        outcome=outcome_of(met),
        statement=statement,
        value=value,
        threshold=threshold,
        unit="cfs",
        source="TR-55 and the NRCS unit hydrograph",
        close_call=value != threshold and is_close(value, threshold or 0),
        question=runoff.question,
    )
