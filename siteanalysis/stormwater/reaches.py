"""What a ditch, a pipe or a culvert does with a flow. Here none of them stores water."""

import math
from dataclasses import dataclass

import numpy as np

from siteanalysis.core.series import Series
from siteanalysis.core.units import IN_PER_FT, S_PER_H
from siteanalysis.hydraulics import culverts, linings, sections
from siteanalysis.hydraulics.aprons import Apron, riprap_apron
from siteanalysis.hydraulics.inlets import inlets
from siteanalysis.hydraulics.outlet_devices import FREE_OUTFALL_FT
from siteanalysis.hydraulics.roadway import Roadway, overtopping_cfs
from siteanalysis.schema.structures import Reach

# The size at which a pipe that has none is timed.
_UNSIZED_IN = 18
# With no road to flood, a culvert is held to a headwater of so many rises.
_ALLOWED_RISES = 1.5
# The grade at which a level or adverse barrel is timed, and has its normal depth.
_LEAST_SLOPE = 1e-4


@dataclass(frozen=True, kw_only=True)
class ReachFlow:
    """A steady flow. `level_ft` is the water at the upper end, over a datum of 0 if none is given.

    `overflow_cfs` is the part that goes over the road, the rim or the banks.
    """

    depth_ft: float
    velocity_fps: float
    level_ft: float
    overflow_cfs: float


def culvert_of(reach: Reach) -> culverts.Culvert:
    """Return one of its barrels. An entrance that is not named has a square edge in a headwall."""
    usual = "box_wingwalls_90_15" if reach.span_in else "concrete_square_headwall"
    inlet = inlets()[reach.inlet or usual]
    diameter_in = reach.diameter_in or _UNSIZED_IN
    span_ft = (reach.span_in or diameter_in) / IN_PER_FT
    rise_ft = (reach.rise_in or diameter_in) / IN_PER_FT
    shape = sections.box if inlet.shape == "box" else sections.ellipse
    invert_ft, outlet_invert_ft = reach.inverts_ft or (0, -reach.slope * reach.length_ft)
    return culverts.Culvert(
        barrel=shape(span_ft, rise_ft),
        inlet=inlet,
        length_ft=reach.length_ft,
        manning_n=reach.manning_n,
        invert_ft=invert_ft,
        outlet_invert_ft=outlet_invert_ft,
    )


def section_of(reach: Reach) -> sections.Section:
    """Return a ditch's cross section, or that of one barrel."""
    if reach.side_slope:
        return sections.trapezoid(reach.bottom_width_ft, reach.side_slope)
    return culvert_of(reach).barrel


def capacity_cfs(reach: Reach, tailwater_ft: float = FREE_OUTFALL_FT) -> float:
    """Return Manning's flow in a bank-full ditch or a full pipe, or a culvert's at its road."""
    if reach.depth_ft:
        return sections.manning_cfs(section_of(reach), reach.depth_ft, reach.slope, reach.manning_n)
    culvert = culvert_of(reach)
    if reach.kind == "pipe" and reach.slope > 0:
        return reach.count * sections.full_flow_cfs(culvert.barrel, reach.slope, reach.manning_n)
    allowed_ft = reach.spill_ft
    if allowed_ft is None:
        allowed_ft = culvert.invert_ft + _ALLOWED_RISES * culvert.barrel.rise_ft
    return reach.count * culverts.discharge_cfs(culvert, allowed_ft, tailwater_ft)


def carried_cfs(reach: Reach, flow_cfs: float, tailwater_ft: float = FREE_OUTFALL_FT) -> float:
    """Return the part of a flow that stays in the reach.

    A culvert shares it with its road, and a pipe takes what the head at its rim drives through.
    With no such level, a pipe or a ditch takes its capacity, and a culvert all.
    """
    if not reach.is_sized or (reach.kind == "culvert" and reach.spill_ft is None):
        return flow_cfs
    if reach.spill_ft is None:
        return min(flow_cfs, capacity_cfs(reach, tailwater_ft))
    culvert, spill_ft, road = culvert_of(reach), reach.spill_ft, roadway_of(reach)

    def is_within(barrels_cfs: float) -> bool:
        level_ft = culverts.headwater_elev_ft(culvert, barrels_cfs / reach.count, tailwater_ft)
        if road is None:
            return level_ft <= spill_ft
        return barrels_cfs + overtopping_cfs(road, level_ft, tailwater_ft) <= flow_cfs

    return culverts.greatest_flow_cfs(is_within, flow_cfs)


def roadway_of(reach: Reach) -> Roadway | None:
    """Return the road over a culvert, if its level is known."""
    if reach.road_elev_ft is None:
        return None
    return Roadway(
        elev_ft=reach.road_elev_ft,
        length_ft=reach.road_length_ft,
        width_ft=reach.road_width_ft,
        is_paved=reach.road_paved,
    )


def _normal_flow(reach: Reach, flow_cfs: float) -> tuple[float, float]:
    """Return the depth and the velocity of uniform flow. A barrel that is too small runs full."""
    section, each_cfs = section_of(reach), flow_cfs / reach.count
    slope = max(reach.slope, _LEAST_SLOPE)
    depth_ft = sections.normal_depth_ft(section, each_cfs, slope, reach.manning_n)
    return depth_ft, each_cfs / section.area_at(depth_ft) if depth_ft else 0.0


def reach_flow(reach: Reach, flow_cfs: float, tailwater_ft: float = FREE_OUTFALL_FT) -> ReachFlow:
    """Return a ditch or a pipe at normal depth, or a culvert at its outlet, with its headwater."""
    within_cfs = carried_cfs(reach, flow_cfs, tailwater_ft)
    # Unless the rest has a known way out, it may be forced through.
    barrel_cfs = flow_cfs if reach.spill_ft is None else within_cfs
    depth_ft, velocity_fps = _normal_flow(reach, barrel_cfs)
    # A pipe with no inverts backs nothing up, so its slow backwater profile is not run.
    if reach.kind == "ditch" or (reach.kind == "pipe" and not reach.inverts_ft):
        invert_ft = reach.inverts_ft[0] if reach.inverts_ft else 0
        level_ft = max(invert_ft + depth_ft, tailwater_ft)
    else:
        culvert, each_cfs = culvert_of(reach), barrel_cfs / reach.count
        level_ft = culverts.headwater_elev_ft(culvert, each_cfs, tailwater_ft)
        if reach.kind == "culvert" and depth_ft:
            depth_ft = culverts.outlet_depth_ft(culvert, each_cfs, tailwater_ft)
            velocity_fps = each_cfs / culvert.barrel.area_at(depth_ft) if depth_ft else 0.0
    return ReachFlow(
        depth_ft=depth_ft,
        velocity_fps=velocity_fps,
        level_ft=level_ft,
        overflow_cfs=flow_cfs - within_cfs,
    )


def permissible_fps(reach: Reach) -> float | None:
    """Return the fastest flow that the lining stands, if that is stated or tabulated."""
    return reach.permissible_fps or linings.permissible_fps(
        str(reach.lining), 100 * reach.slope, erosion_resistant=reach.erosion_resistant
    )


def permissible_psf(reach: Reach) -> float | None:
    """Return the shear that a ditch's lining stands, if it is stated or follows from its stone."""
    if reach.d50_in and not reach.permissible_psf:
        return linings.stone_psf(reach.d50_in / IN_PER_FT)
    return reach.permissible_psf


def shear_psf(reach: Reach, depth_ft: float) -> float | None:
    """Return the greatest shear in a ditch, in its bend if it has one."""
    if reach.kind != "ditch":
        return None
    straight_psf = linings.shear_psf(depth_ft, reach.slope)
    if reach.bend_radius_ft is None or not depth_ft:
        return straight_psf
    width_ft = section_of(reach).width_at(depth_ft)
    return straight_psf * linings.bend_factor(reach.bend_radius_ft, width_ft)


def apron_of(reach: Reach, flow_cfs: float, tailwater_ft: float) -> Apron | None:
    """Return the riprap below one barrel, or None where an apron is not enough."""
    culvert, each_cfs = culvert_of(reach), flow_cfs / reach.count
    normal_ft, _ = _normal_flow(reach, flow_cfs)
    is_fast = normal_ft < sections.critical_depth_ft(culvert.barrel, each_cfs)
    depth_ft = tailwater_ft - culvert.outlet_invert_ft
    return riprap_apron(each_cfs, culvert.barrel.rise_ft, depth_ft, normal_ft if is_fast else None)


def lagged(flow_cfs: Series, reach: Reach, step_h: float) -> Series:
    """Delay a hydrograph by L / V, at the normal velocity of its peak and the reach's other flow.

    No credit is taken for storage on the way. The delay is at most a quarter of the hydrograph's
    length, so that its peak is never pushed off the end.
    """
    _, velocity_fps = _normal_flow(reach, float(flow_cfs.max()) + reach.other_flow_cfs)
    steps = reach.length_ft / velocity_fps / S_PER_H / step_h if velocity_fps else math.inf
    steps = round(min(steps, flow_cfs.size // 4))
    return np.concatenate([np.zeros(steps), flow_cfs])[: flow_cfs.size]
