"""The culverts under a pad as reaches, and their sizes."""

from collections.abc import Iterator
from dataclasses import replace

from siteanalysis.core.units import IN_PER_FT
from siteanalysis.design.crossings import culvert_flows_cfs
from siteanalysis.design.outlet_works import PIPE_N
from siteanalysis.design.regrading.culvert_levels import Culvert
from siteanalysis.design.sizing import Sizes
from siteanalysis.design.trial import Trial
from siteanalysis.design.works import on_own_line
from siteanalysis.hydraulics.outlet_devices import FREE_OUTFALL_FT
from siteanalysis.hydraulics.pipes import STANDARD_SIZES_IN
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.schema.plan import Feature, Plan
from siteanalysis.schema.structures import Reach
from siteanalysis.stormwater.reaches import carried_cfs

_SPANS_FT = (4, 6, 8, 10, 12)
_MOST_BARRELS = 6
_AMPLE = {"span_in": 1200.0, "rise_in": 120.0, "count": 10}
_BOX, _ROUND = "box_wingwalls_30_75", "concrete_groove_headwall"
_SPARE_SHARE = 1.03


def with_culverts(plan: Plan, culverts: dict[str, Culvert]) -> Plan:
    """Return a plan with some named culverts, as yet ample."""
    reaches = [
        Reach.model_validate(
            {
                "name": name,
                "kind": "culvert",
                "inlet": _BOX,
                "sealed": True,
                "length_ft": round(each.line.length, 1),
                "manning_n": PIPE_N,
                "invert_ft": each.invert_ft,
                "outlet_invert_ft": each.end_ft,
                "road_elev_ft": each.spill_ft,
                "tailwater_elev_ft": each.tailwater_ft,
                **_AMPLE,
            }
        )
        for name, each in culverts.items()
    ]
    features = [Feature("pipes", name, each.line) for name, each in culverts.items()]
    questions = [
        f"Is an inverted siphon acceptable as {name}? Its draw has too little fall for a culvert. "
        f"It stands full, has to be cleaned, and passes only if the water at its end stays below "
        f"{each.tailwater_ft:.2f} ft. If not, keep the work off the draw."
        for name, each in culverts.items()
        if each.tailwater_ft is not None
    ]
    return replace(
        plan,
        questions=[*plan.questions, *questions],
        reaches=[*plan.reaches, *map(on_own_line, reaches)],
        features=[*plan.features, *features],
    )


def culvert_sizes(culverts: dict[str, Culvert], trial: Trial, defaults: DesignDefaults) -> Sizes:
    """Size each for the greatest storm, which would reach the basin, or else for its own."""
    sizes, needed_cfs = Sizes(), culvert_flows_cfs(trial, defaults)
    greatest_cfs = trial.greatest_flows_cfs(max(trial.standards.storms.depths_in.values()))
    for reach in trial.check.nodes:
        if not (isinstance(reach, Reach) and reach.name in culverts):
            continue
        name, culvert = reach.name, culverts[reach.name]
        options = list(_barrels(culvert.rise_ft))
        for flow_cfs in (greatest_cfs[name], needed_cfs[name]):
            fitting = (each for each in options if _carries(reach, each[0], flow_cfs))
            if found := next(fitting, None):
                break
        else:
            sizes.too_small.append(name)
        sizes.keys[name], words = found or options[-1]
        sizes.words[name] = (
            f"{reach.length_ft:.0f} ft of {words}, from {culvert.invert_ft:.2f} to "
            f"{culvert.end_ft:.2f} ft, with headwalls, for {flow_cfs:,.1f} cfs below "
            f"{culvert.spill_ft:.2f} ft"
        )
        if culvert.tailwater_ft is not None:
            sizes.words[name] += ". It is an inverted siphon, and ends in a grated riser"
    return sizes


def _carries(reach: Reach, keys: dict[str, object], flow_cfs: float) -> bool:
    spare_cfs = _SPARE_SHARE * flow_cfs
    tailwater_ft = reach.tailwater_elev_ft or FREE_OUTFALL_FT
    return carried_cfs(reach.model_copy(update=keys), spare_cfs, tailwater_ft) >= spare_cfs


def _barrels(rise_ft: float) -> Iterator[tuple[dict[str, object], str]]:
    """Yield the keys and the words of ever larger culverts of a height."""
    rise_in = rise_ft * IN_PER_FT
    sizes_in = [size for size in STANDARD_SIZES_IN if size <= rise_in]
    for diameter_in, count in [*((size, 1) for size in sizes_in), (sizes_in[-1], 2)]:
        keys = {"inlet": _ROUND, "diameter_in": diameter_in, "span_in": None, "rise_in": None}
        yield {**keys, "count": count}, f"{diameter_in}-in pipe{_barrel_words(count)}"
    boxes = [(span_ft, 1) for span_ft in _SPANS_FT]
    boxes += [(span_ft, n) for n in range(2, _MOST_BARRELS + 1) for span_ft in _SPANS_FT[-3::2]]
    for span_ft, count in boxes:
        box: dict[str, object] = {"span_in": span_ft * IN_PER_FT, "rise_in": rise_in}
        yield box | {"count": count}, f"{span_ft} by {rise_ft:g}-ft box{_barrel_words(count)}"


def _barrel_words(count: int) -> str:
    return f" in {count} barrels" if count > 1 else ""
