"""Runoff rate control (140-11B(3)): the chapter's changes to TR-55, and the finding."""

from siteanalysis.core.questions import Question, ask
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.schema.findings import RATE_TITLE, Finding, outcome_of
from siteanalysis.schema.runoff_result import Runoff, StormRunoff

# Newer atlases differ from the ordinance by a few percent; far less rain is a slip.
_LEAST_DEPTH_SHARE = 0.9
# Another DEM of the same ground moves a peak by about this much.
_CLOSE_SHARE, _CLOSE_CFS = 0.05, 0.1
_GRASSLAND = ("open_space", "pasture", "meadow", "brush", "woods_grass")
_ONE_CLASS_LOWER = {"A": "B", "B": "C", "C": "D", "D": "D"}


def compacted_group(group: str) -> str:
    """Return the soil group of heavily disturbed ground (140-11B(3)(a))."""
    return _ONE_CLASS_LOWER[group]


def farm_cn(cn: float, group: str, ordinance: Ordinance) -> float:
    """Return the curve number that agricultural land may use (140-11B(3)(a))."""
    return min(cn, float(getattr(ordinance.rate_control.farm_cn_caps, group)))


def undeveloped_cn(cn: float, cover: str, group: str, ordinance: Ordinance) -> float:
    """Return the curve number that grass or woods may use before the work, if those are capped."""
    rule, kind = ordinance.rate_control, cover.partition("/")[0]
    caps = rule.woodland_cn_caps if kind == "woods" else None
    if kind in _GRASSLAND:
        caps = rule.grassland_cn_caps
    return cn if caps is None else min(cn, float(getattr(caps, group)))


def _checks(runoff: Runoff, ordinance: Ordinance) -> list[tuple[str, StormRunoff]]:
    """Return the ordinance's own storms at each outlet. Any others are for information."""
    return [
        (outlet.name, storm)
        for outlet in runoff.outlets
        for storm in outlet.storms
        if storm.years in ordinance.rate_control.depths_in
        and None not in (storm.pre_cfs, storm.post_cfs)
    ]


def greatest_rise_cfs(runoff: Runoff, ordinance: Ordinance) -> float:
    """Return the most that any peak rises."""
    return max((storm.rise_cfs for _, storm in _checks(runoff, ordinance)), default=0)


def overtopped(runoff: Runoff) -> list[str]:
    """Return the ponds that some storm overtops."""
    return [
        pond.name for pond in runoff.ponds if any(storm.freeboard_ft < 0 for storm in pond.storms)
    ]


def peaks_rise(runoff: Runoff, ordinance: Ordinance) -> tuple[bool | None, Question | None]:
    """Return whether any peak rises, or else the question that is left."""
    if greatest_rise_cfs(runoff, ordinance) > 0:
        return True, None
    if len({area.condition for area in runoff.subareas}) < 2:
        return None, ask(
            "both_conditions",
            "What is the site like both before and after?",
            "subarea",
            how="[[subarea]], pre and post",
        )
    if missing := ordinance.rate_control.depths_in.keys() - {
        storm.years for _, storm in _checks(runoff, ordinance)
    }:
        years = " and ".join(map(str, sorted(missing)))
        return None, ask(
            "missing_storm", f"Can the {years}-year storm be run too?", "storms.depths_in"
        )
    for _, storm in _checks(runoff, ordinance):
        if storm.rain_in < _LEAST_DEPTH_SHARE * ordinance.rate_control.depths_in[storm.years]:
            depth = f"{storm.rain_in:g} in right for the {storm.years}-year storm"
            return None, ask("storm_depth", f"Is {depth}?", "storms.depths_in")
    for pond in runoff.ponds:
        if any(storm.drawdown_h is None for storm in pond.storms):
            keys = "its outlets, infiltration or start_ft"
            return None, ask(
                "pond_drawdown", f"How does {pond.name} empty between storms?", "pond", how=keys
            )
    return False, None


def _is_close_call(storms: list[StormRunoff]) -> bool:
    """Tell whether a small change in the peaks that the work alters would turn the verdict."""
    rises = [
        (after_cfs - before_cfs) / max(_CLOSE_SHARE * before_cfs, _CLOSE_CFS)
        for before_cfs, after_cfs in (storm.governing_cfs for storm in storms)
        if after_cfs != before_cfs
    ]
    return bool(rises) and abs(max(rises)) <= 1


def rate_finding(runoff: Runoff, ordinance: Ordinance) -> Finding:
    """Return whether every peak at every outlet is kept to its predevelopment rate."""
    met = {"yes": False, "no": True, "undetermined": None}[runoff.peak_rises]
    statement, value, threshold = "The peaks could not be compared.", None, None
    if checks := _checks(runoff, ordinance):
        name, worst = max(checks, key=lambda check: check[1].rise_cfs)
        threshold, value = worst.governing_cfs
        change = (
            f"at {name} in the {worst.years}-year storm, from {threshold:,.2f} to {value:,.2f} cfs"
        )
        if (threshold, value) != (worst.pre_cfs, worst.post_detained_cfs):
            change += " from the site's own ground"
        statement = {
            True: "No peak rises, at any outlet or in any storm.",
            False: f"Peak runoff rises, most {change}. It needs more detention or less paving.",
            None: f"The result turns on an open question. As computed, the peak goes {change}.",
        }[met]
    if spilling := overtopped(runoff):
        rising = f" {statement}" if met is False else ""
        met, statement = (
            False,
            f"{spilling[0]} overtops. Raise its bank or widen its spillway.{rising}",
        )
    return Finding(
        section=ordinance.rate_control.section,
        title=RATE_TITLE,
        kind="standard",
        permit="stormwater",
        outcome=outcome_of(met),
        statement=statement,
        value=value,
        threshold=threshold,
        unit="cfs",
        source="TR-55 and the NRCS unit hydrograph",
        close_call=_is_close_call([storm for _, storm in checks]),
        question_detail=runoff.question_detail if met is None else None,
    )
