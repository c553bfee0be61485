"""A layout's outlets, pipes and linings, sized to the check's flows."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from siteanalysis.core.geometry import points_along
from siteanalysis.core.units import IN_PER_FT
from siteanalysis.design.duties import measured_duties, removal_needed_pct
from siteanalysis.design.outlet_works import BARREL, Duty, OutletSearch, barrel_for
from siteanalysis.design.sewer_tree import highest_water_ft
from siteanalysis.design.siting import needed_sqft
from siteanalysis.design.swales import lining_for
from siteanalysis.design.trial import Trial
from siteanalysis.design.works import OVERFLOW_FT, Works, overflow_of
from siteanalysis.hydraulics.pipes import STANDARD_SIZES_IN
from siteanalysis.measure.drainage.drawn_reaches import GroundLevels
from siteanalysis.schema.plan import Plan
from siteanalysis.schema.structures import Device, Pond, Reach
from siteanalysis.stormwater.reaches import carried_cfs

_STEEPEST_OUTFALL, _STEEPEST_INFLOW = 0.02, 0.15
# An inlet is dug this much deeper, at most, to hold its pipe to the usual slope.
_USUAL_INFLOW, _DEEPER_FT = 0.04, 4.0
_SPARE_SHARE, _SPARE_STAGE_FT = 1.12, 0.1
_MOST_BARRELS = 4
_INFLOWS_IN = [size for size in STANDARD_SIZES_IN if size <= 48]
_LEAST_INFLOW_SLOPE, _STATION_FT = 0.002, 4.0
# An inlet overflows at the first rise of this height around it.
_LEAST_BANK_FT = 0.25
# The height that an inlet leaves for a pipe that comes from another.
_GUEST_PIPE_FT = 2.0


@dataclass
class Sizes:
    """New keys and a description for some nodes, and the names of those that are too small.

    A basin that is too small has the `growth` that it needs for one of the `duties`. `stages_ft`
    has the highest water in each basin and inlet, and `inverts_ft` the floor of each inlet.
    """

    keys: dict[str, dict[str, object]] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    too_small: list[str] = field(default_factory=list)
    growth: dict[str, float] = field(default_factory=dict)
    duties: dict[str, Duty] = field(default_factory=dict)
    stages_ft: dict[str, float] = field(default_factory=dict)
    inverts_ft: dict[str, float] = field(default_factory=dict)

    def __or__(self, other: "Sizes") -> "Sizes":
        return Sizes(
            keys=self.keys | other.keys,
            words=self.words | other.words,
            too_small=list(dict.fromkeys([*self.too_small, *other.too_small])),
            growth=self.growth | other.growth,
            duties=self.duties | other.duties,
            stages_ft=self.stages_ft | other.stages_ft,
            inverts_ft=self.inverts_ft | other.inverts_ft,
        )

    def on(self, plan: Plan) -> Plan:
        """Return a plan with them."""
        return replace(
            plan,
            ponds=[each.model_copy(update=self.keys.get(each.name)) for each in plan.ponds],
            reaches=[each.model_copy(update=self.keys.get(each.name)) for each in plan.reaches],
            features=[
                replace(each, description=self.words.get(each.name, each.description))
                for each in plan.features
            ],
        )


def sizes_of(works: Works, trial: Trial) -> Sizes:
    """Size every part that water reaches, in a trial of the works."""
    sizes, nodes = Sizes(), {node.name: node for node in trial.check.nodes}
    peaks_cfs = trial.greatest_flows_cfs(max(trial.standards.storms.depths_in.values()))
    basins = {name: basin for name, basin in works.outfalls.items() if basin.name in nodes}
    soaks = all(basin.section.soaks_in_per_h for basin in basins.values())
    removal_pct = removal_needed_pct(trial, soaks=soaks)
    ponds = {name: node for name, node in nodes.items() if isinstance(node, Pond)}
    duties = measured_duties(trial, [basin.name for basin in basins.values()], removal_pct)
    for name, basin in basins.items():
        _size_basin(sizes, works, name, ponds[basin.name], duties[basin.name])
    # One that is short on its own share may have what the others at its outlet leave.
    for name, basin in basins.items():
        if basin.name in sizes.too_small and len(basins) > 1:
            sizes.too_small.remove(basin.name)
            sizes.growth.pop(basin.name, None)
            duties = measured_duties(trial.resized(sizes.keys), [basin.name], removal_pct)
            _size_basin(sizes, works, name, ponds[basin.name], duties[basin.name])
    for name in (*works.pipes, *works.swales, *works.channels):
        reach = nodes.get(name)
        if isinstance(reach, Reach) and name in works.pipes:
            _size_inflow(sizes, works, reach, peaks_cfs[name], trial)
        elif isinstance(reach, Reach):
            _size_swale(sizes, works, reach, peaks_cfs[name])
    return sizes


def _size_basin(sizes: Sizes, works: Works, outfall: str, pond: Pond, duty: Duty) -> None:
    basin, land = works.outfalls[outfall], works.layout.land
    if basin.outfall.is_empty:
        duty = duty.with_no_outflow()
    search = OutletSearch(pond, duty, basin.outlet_ft, basin.high_ft)
    devices = search.devices()
    if devices is None:
        if needed := needed_sqft(basin.section, duty):
            sizes.growth[pond.name] = needed / basin.water.area
            sizes.duties[pond.name] = duty
        devices = search.nearest_devices()
        # Where no size would do, what misses the basin is at fault.
        if needed or not search.holds(devices):
            sizes.too_small.append(pond.name)
    sizes.stages_ft[pond.name] = min(search.highest_ft(devices) + _SPARE_STAGE_FT, basin.high_ft)
    if basin.outfall.is_empty:
        sizes.words[pond.name] = f"{basin.description}. It soaks in every storm, with no outfall"
        return
    length_ft = round(basin.outfall.length, 1)
    end_ft = float(land.ground_ft(shapely.get_coordinates(basin.outfall)[-1:])[0])
    end_ft = min(math.ceil(100 * end_ft) / 100, round(basin.outlet_ft - 0.02, 2))
    # Any more fall is taken as a drop inside the riser.
    invert_ft = round(min(basin.outlet_ft, end_ft + _STEEPEST_OUTFALL * length_ft), 2)
    flow_cfs = _SPARE_SHARE * search.peak_outflow_cfs(devices, basin.spillway_ft or OVERFLOW_FT)
    levels_ft = basin.high_ft, pond.top_ft
    barrel, has_head = barrel_for(flow_cfs, (invert_ft, end_ft), length_ft, levels_ft)
    over_top_ft = invert_ft + (barrel.diameter_in or 0) / IN_PER_FT - pond.top_ft
    # A pad can be raised for a barrel that would stand out of the ground.
    if not has_head or (works.layout.regraded and over_top_ft > land.defaults.cover_ft):
        sizes.too_small.append(outfall)
    outlets = [barrel, *(each.model_copy(update={"through": BARREL}) for each in devices)]
    sizes.keys[pond.name] = {"outlet": [*outlets, overflow_of(basin)]}
    sizes.words[pond.name] = f"{basin.description}. Outlets: {', '.join(map(_in_words, devices))}"
    sizes.keys[outfall] = {
        "diameter_in": barrel.diameter_in,
        "count": barrel.count,
        "slope_pct": math.ceil(1e4 * (invert_ft - end_ft) / length_ft) / 100,
        "role": "site_outlet",
        "permissible_fps": land.defaults.pipe_fps,
    }
    sizes.words[outfall] = pipe_words(
        barrel.diameter_in, barrel.count, length_ft, invert_ft, end_ft
    )


def _in_words(device: Device) -> str:
    if device.kind == "orifice":
        return f"an orifice of {device.diameter_in:g} in at {device.invert_ft:.2f} ft"
    return f"a weir of {device.length_ft:g} ft at {device.invert_ft:.2f} ft"


def pipe_words(
    diameter_in: float | None, count: int, length_ft: float, invert_ft: float, end_ft: float
) -> str:
    """Describe a pipe."""
    barrels = f" in {count} barrels" if count > 1 else ""
    levels = f"from {invert_ft:.2f} to {end_ft:.2f} ft"
    return f"{length_ft:.0f} ft of {diameter_in:g}-in pipe{barrels}, {levels}"


def _size_inflow(sizes: Sizes, works: Works, reach: Reach, flow_cfs: float, trial: Trial) -> None:
    """Find the least pipe that takes the greatest storm, with none overflowing.

    The water in its basin, or in the inlet that it drains to, is as high as that may be.
    """
    collector, cover_ft = works.pipes[reach.name], works.layout.land.defaults.cover_ft
    ground = GroundLevels.along(collector.pipe, trial.after.overland, _LEAST_BANK_FT)
    rim_ft = math.floor(100 * max(ground.spill_ft, collector.bed_ft + 0.05)) / 100
    basin = collector.basin
    end_ft, tailwater_ft = basin.section.base_ft, sizes.stages_ft.get(basin.name, basin.high_ft)
    high_ft = min(rim_ft, highest_water_ft(collector, works.layout.collectors, tailwater_ft))
    if host := works.host_of(collector):
        end_ft, tailwater_ft = sizes.inverts_ft[host], sizes.stages_ft[host]
    level_ft = end_ft + _LEAST_INFLOW_SLOPE * reach.length_ft
    options = [(size, n) for n in range(1, _MOST_BARRELS + 1) for size in _INFLOWS_IN]
    # More barrels that stay in the ground come before fewer that need a mound over them.
    options.sort(key=lambda each: max(level_ft + each[0] / IN_PER_FT + cover_ft - rim_ft, 0))
    # An inlet is made deep enough for its pipe to pass under any low ground on the way.
    xy = points_along(collector.pipe, _STATION_FT)
    is_outside = ~shapely.contains_xy(basin.bank.buffer(_STATION_FT), xy[:-1])
    to_go = np.linspace(1, 0, len(xy))[:-1][is_outside]
    over_end_ft = works.layout.land.ground_ft(xy[:-1][is_outside]) - end_ft
    guests = [each for each in works.layout.collectors if each.host == collector.inlet]
    ends_ft = [each.bed_ft - _LEAST_INFLOW_SLOPE * each.pipe.length for each in guests]
    below_guests_ft = min(ends_ft, default=math.inf) - cover_ft - _GUEST_PIPE_FT
    for diameter_in, count in options:
        under_ft = diameter_in / IN_PER_FT + cover_ft
        buried_ft = end_ft + np.nanmin((over_end_ft - under_ft) / to_go, initial=np.inf)
        deep_ft = min(collector.bed_ft, high_ft + cover_ft / 2) - under_ft
        steepest_ft = min(
            max(end_ft + _USUAL_INFLOW * reach.length_ft, deep_ft - _DEEPER_FT),
            end_ft + _STEEPEST_INFLOW * reach.length_ft,
        )
        invert_ft = max(min(deep_ft, float(buried_ft), steepest_ft, below_guests_ft), level_ft)
        invert_ft = round(min(invert_ft, rim_ft - 0.05), 2)
        keys: dict[str, object] = {
            "diameter_in": diameter_in,
            "count": count,
            "invert_ft": invert_ft,
            "outlet_invert_ft": end_ft,
            "rim_ft": rim_ft,
            "slope_pct": None,
        }
        sized = reach.model_copy(update=keys | {"rim_ft": high_ft})
        if carried_cfs(sized, _SPARE_SHARE * flow_cfs, tailwater_ft) >= _SPARE_SHARE * flow_cfs:
            break
    else:
        sizes.too_small.append(reach.name)
    sizes.keys[reach.name] = keys
    sizes.inverts_ft[reach.name], sizes.stages_ft[reach.name] = invert_ft, high_ft
    sizes.words[reach.name] = pipe_words(diameter_in, count, reach.length_ft, invert_ft, end_ft)
    sizes.words[f"Inlet of {reach.name}"] = (
        f"An inlet with a sump, at {collector.bed_ft:.2f} ft, for {flow_cfs:,.1f} cfs"
    )


def _size_swale(sizes: Sizes, works: Works, reach: Reach, flow_cfs: float) -> None:
    swale = (works.swales | works.channels)[reach.name]
    keys, lining = lining_for(reach, flow_cfs, swale.steepest, works.layout.land.defaults)
    if carried_cfs(reach, flow_cfs) < flow_cfs:
        sizes.too_small.append(reach.name)
    kind, deep = "swale", "deep"
    if reach.name in works.channels:
        kind, deep = f"open channel from {swale.basin} to the ground", "deep on average"
        keys["role"] = "site_outlet"
    sizes.keys[reach.name] = keys
    sizes.words[reach.name] = (
        f"{reach.length_ft:.0f} ft of {kind}, {swale.bottom_ft:g} ft wide at its bed and "
        f"{swale.depth_ft:g} ft {deep}, in {lining}"
    )
