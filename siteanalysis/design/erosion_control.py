"""Where the erosion controls go, on the ground as it is before the work and as it is graded."""

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from siteanalysis.core.geometry import bridged, ends_of, parts, polygonal, stations_ft, wider_than
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.design.land import Land
from siteanalysis.design.small_controls import entrance_pad
from siteanalysis.design.trial import Trial
from siteanalysis.measure.cells import burn, outline
from siteanalysis.measure.site.eroding_slopes import concentrated_flow
from siteanalysis.rules.black_earth.sediment_credits import CREDITS, longest_above_fence_ft
from siteanalysis.schema.plan import Feature, Plan
from siteanalysis.schema.soil_loss import PracticeKind
from siteanalysis.terrain import network

LAYERS: dict[PracticeKind, str] = {
    "sediment_basin": "sediment_basins",
    "sediment_trap": "sediment_traps",
    "silt_fence": "silt_fence",
    "ditch_check": "ditch_checks",
    "inlet_protection": "inlet_protection",
}
_STATION_FT = 4.0
# A fence is on the contour if its ground falls no more than this along it.
_FENCE_FALL_FT, _LEAST_FENCE_FT, _HOOK_FT = 1.5, 16.0, 5.0
_TRENCH_FT, _DRAW_BANK_FT = 12.0, 12.0
_LEAST_TRAPPED_ACRES, _LEAST_TRAP_SQFT = 0.05, 25.0
_TRAP_SQFT_PER_ACRE = 625.0
_MAT_FROM_PCT, _LEAST_MAT_SQFT = 20.0, 200.0
_PAD_WIDTH_FT, _AT_THE_ROAD_FT = 24.0, 5.0
_CHECK_RADIUS_FT, _LEAST_CHECK_SPACING_FT = 4.0, 25.0


def erosion_controls(land: Land, plan: Plan, trial: Trial) -> list[Feature]:
    """Return the basins, traps, fences, checks, inlet protection, mat and tracking pad."""
    basins = _basins(plan)
    held = shapely.union_all([each.geometry for each in basins])
    controls = [
        *basins,
        *_at_the_limits(land, plan, trial, held),
        *_ditch_checks(land, plan),
        *_inlet_protection(land, plan, trial),
    ]
    in_the_way = [each.geometry for each in controls if each.layer != LAYERS["silt_fence"]]
    # Trucks would pack the floor of a basin that is to soak water in.
    in_the_way += [plan.shape_of(pond.name) for pond in plan.ponds if pond.infiltration_in_per_h]
    return [*controls, *_mat(land, plan, trial), *_tracking_pad(land, trial, in_the_way)]


def _basins(plan: Plan) -> list[Feature]:
    """Use each basin, with the swales that lead to it.

    A buried one is built after the grading, so its swales are stopped up as traps instead.
    """
    features = []
    for pond in plan.ponds:
        swales = {
            name: plan.shape_of(name).buffer(_CHECK_RADIUS_FT, 2)
            for name, basin in plan.basin_below.items()
            if basin == pond.name
        }
        if pond.kind == "buried":
            words = "Its inlet is stopped, and it spills over stone, until the site is stable"
            features += [
                Feature("sediment_traps", f"{n} as a trap", s, words) for n, s in swales.items()
            ]
            continue
        words = "Built first, and cleaned out once the site is stable"
        if pond.infiltration_in_per_h:
            words = "Dug first, to 2 ft short of its floor, and finished once the site is stable"
        name = f"{pond.name} as a sediment basin"
        features.append(Feature("sediment_basins", name, plan.shape_of(pond.name), words))
        words = f"Built first, to lead muddy water to {pond.name}"
        features += [
            Feature("sediment_basins", f"{n} as a diversion", s, words) for n, s in swales.items()
        ]
    return features


def _at_the_limits(land: Land, plan: Plan, trial: Trial, held: Geometry) -> list[Feature]:
    """Fence the sheet flow that leaves the disturbed ground, and trap what is too much for that."""
    # Water also leaves by a draw that stays open, so that is fenced along its banks.
    beds = land.draws.buffer(-_DRAW_BANK_FT, 2) - _raised(plan, trial).buffer(_DRAW_BANK_FT, 2)
    flow, area = trial.before.routing, polygonal(trial.disturbed - beds) or trial.disturbed
    surface = flow.surface
    is_disturbed = burn(surface, [area], by_centers=True).ravel()
    is_held = burn(surface, [held]).ravel()
    cells = np.flatnonzero(is_disturbed)
    is_stop = is_held | ~is_disturbed
    ends = network.first_marked(flow.directions, is_stop, cells)
    cells, ends = cells[~is_held[ends]], ends[~is_held[ends]]
    edges = [part.exterior.segmentize(_STATION_FT) for part in parts(area, 2)]
    rings = [shapely.get_coordinates(edge) for edge in edges]
    xy = np.vstack(rings)
    stations = np.asarray(KDTree(xy).query(surface.centers(ends))[1])
    lengths_ft = np.hypot(*(surface.centers(cells) - surface.centers(ends)).T)
    falls_ft = surface.values.ravel()[cells] - surface.values.ravel()[ends]
    slopes_pct = 100 * falls_ft / np.maximum(lengths_ft, surface.cell_ft)
    is_long = lengths_ft > longest_above_fence_ft(slopes_pct)
    acres = np.bincount(stations, minlength=len(xy)) * surface.cell_sqft / SQFT_PER_ACRE
    long_acres = np.bincount(stations, is_long, len(xy)) * surface.cell_sqft / SQFT_PER_ACRE
    hard = shapely.union_all([trial.paving, *(each.geometry for each in plan.on_layer("aprons"))])
    unfenced = _across_the_flow(trial, xy) | shapely.contains_xy(hard, xy)
    # Along a trench a fence would run down the slope, and lead water to its end.
    unfenced |= ~shapely.dwithin(wider_than(area, _TRENCH_FT) or area, shapely.points(xy), _HOOK_FT)
    features, start = [], 0
    for ring in rings:
        own, start = slice(start, start + len(ring)), start + len(ring)
        is_wet = ndimage.maximum_filter1d(acres[own], 5) > 0
        is_short = ndimage.maximum_filter1d(long_acres[own], 3) == 0
        features += _fences(ring, surface.sample(ring), is_wet & is_short & ~unfenced[own], area)
        features += _traps(land, trial, ring, np.where(long_acres[own] > 0, acres[own], 0))
    return features


def _raised(plan: Plan, trial: Trial) -> Geometry:
    return shapely.union_all([trial.new_paving, *(pad.geometry for pad in plan.on_layer("pads"))])


def _across_the_flow(trial: Trial, xy: FloatArray) -> BoolArray:
    """Mark the points at which a fence would dam a line of water, before or after the grading."""
    grid, flows = trial.before.routing.surface, (trial.before.routing, trial.after.overland)
    is_line = np.logical_or(*map(concentrated_flow, flows))
    lines = shapely.multipoints(grid.centers(np.flatnonzero(is_line)))
    shapely.prepare(lines)
    return np.asarray(shapely.dwithin(lines, shapely.points(xy), _HOOK_FT + grid.cell_ft))


def _fences(
    ring: FloatArray, ground_ft: FloatArray, is_wanted: BoolArray, area: Geometry
) -> list[Feature]:
    """Cut the limits into runs that are nearly level, each with its ends turned uphill."""
    fences = []
    for (span,) in ndimage.find_objects(ndimage.label(is_wanted)[0]):
        first = span.start
        for last in range(span.start + 1, span.stop + 1):
            if last < span.stop and np.ptp(ground_ft[first : last + 1]) <= _FENCE_FALL_FT:
                continue
            if stations_ft(ring[first:last])[-1] >= _LEAST_FENCE_FT:
                fences.append(_hooked(ring[first:last], area))
            first = last - 1
    return [
        Feature("silt_fence", "", line, "Silt fence, with its ends turned uphill")
        for line in fences
    ]


def _hooked(xy: FloatArray, area: Geometry) -> Geometry:
    inner = area.buffer(-_HOOK_FT) or area
    hooks = [shapely.shortest_line(end, inner) for end in ends_of(shapely.LineString(xy))]
    first, last = (
        hook.coords[1] if hook.length < 1.5 * _HOOK_FT else hook.coords[0] for hook in hooks
    )
    return shapely.LineString([first, *xy, last]).simplify(0.2)


def _traps(land: Land, trial: Trial, ring: FloatArray, acres: FloatArray) -> list[Feature]:
    """Put a trap inside the limits at each stretch whose slope is too long for a fence."""
    traps: list[Feature] = []
    labels, count = ndimage.label(ndimage.maximum_filter1d(acres, 9) > 0)
    room = polygonal((trial.disturbed & land.site) - shapely.union_all([*land.protected.values()]))
    for label in range(1, count + 1):
        stations = np.flatnonzero(labels == label)
        # Each stays well under the limit, since run-on counts toward it.
        pieces = (acres[stations].cumsum() // (CREDITS["sediment_trap"].most_acres * 0.6)).astype(
            int
        )
        for piece in np.unique(pieces):
            own = stations[pieces == piece]
            if (drained := acres[own].sum()) < _LEAST_TRAPPED_ACRES or own.size < 4:
                continue
            edge = shapely.LineString(ring[own[1:-1]])
            width_ft = max(_TRAP_SQFT_PER_ACRE * drained / edge.length, 2 * _CHECK_RADIUS_FT)
            shape = polygonal(edge.buffer(width_ft, 2, cap_style="flat") & room)
            words = f"A trap behind a berm with a stone outlet, for {drained:.2f} acres"
            if shape.area >= _LEAST_TRAP_SQFT:
                traps.append(Feature("sediment_traps", "", shape, words))
    return traps


def _ditch_checks(land: Land, plan: Plan) -> list[Feature]:
    """Space checks so that the toe of each is level with the crest of the next."""
    checks = []
    for reach in (each for each in plan.reaches if each.kind == "ditch"):
        line = plan.shape_of(reach.name)
        spacing_ft = max(land.defaults.ditch_check_fall_ft / reach.slope, _LEAST_CHECK_SPACING_FT)
        for along_ft in np.arange(line.length - 2 * _CHECK_RADIUS_FT, 0, -spacing_ft):
            shape = line.interpolate(along_ft).buffer(_CHECK_RADIUS_FT, 2)
            if not land.paved.intersects(shape):
                checks.append(Feature("ditch_checks", "", shape, f"A stone check in {reach.name}"))
    return checks


def _inlet_protection(land: Land, plan: Plan, trial: Trial) -> list[Feature]:
    """Protect each inlet but one that takes a draw, which would be dammed."""
    placed = [each for each in trial.after.placed if each.structure.node.kind == "pipe"]
    heads = [ends_of(p.structure.geometry)[0] for p in placed if p.intake.size]
    open_draws = land.draws - _raised(plan, trial)
    heads = [head for head in heads if not open_draws.contains(head)]
    mouths = shapely.union_all([*heads, *(trial.layers.proposed_inlets or [])])
    return [
        Feature("inlet_protection", "", shape, "Inlet protection")
        for shape in parts(mouths.buffer(_CHECK_RADIUS_FT, 2), 2)
    ]


def _mat(land: Land, plan: Plan, trial: Trial) -> list[Feature]:
    surface = trial.after.overland.surface
    slope_pct = 100 * np.hypot(*np.gradient(surface.values, surface.cell_ft))
    steep = polygonal(shapely.make_valid(outline(surface.holding(slope_pct > _MAT_FROM_PCT))))
    beds = [
        plan.shape_of(r.name).buffer(r.bottom_width_ft / 2 + 4) for r in plan.reaches if r.depth_ft
    ]
    pools = [plan.shape_of(pond.name).buffer(-8) for pond in plan.ponds if pond.kind == "wet"]
    area = bridged(shapely.union_all([steep, *beds]), 3, 2) & trial.disturbed
    area -= shapely.union_all([land.paved, *pools])
    return [
        Feature("mat", "", part.simplify(0.5), "Erosion mat")
        for part in parts(area, 2)
        if part.area >= _LEAST_MAT_SQFT
    ]


def _tracking_pad(land: Land, trial: Trial, in_the_way: list[Geometry]) -> list[Feature]:
    """Put it where the drive, or else the paving, comes nearest to a road or to the lot line."""
    road = trial.layers.around.roads or land.site.boundary
    drives = [line.geometry for line in trial.layers.work.drives or []]
    length_ft = land.defaults.tracking_pad_ft
    paving = polygonal(trial.new_paving - (land.brief.buildings or shapely.Polygon()))
    target = paving or polygonal(trial.disturbed)
    pad = entrance_pad(target, drives, road, length_ft, _PAD_WIDTH_FT)
    if not target.dwithin(road, _AT_THE_ROAD_FT) and shapely.intersects(pad, in_the_way).any():
        # The drawing fixes no entrance, so the pad can go where it blocks nothing.
        clear = polygonal(target - shapely.union_all(in_the_way).buffer(_PAD_WIDTH_FT, 2))
        pad = entrance_pad(clear or target, drives, road, length_ft, _PAD_WIDTH_FT)
    words = f"A stone tracking pad, {length_ft:g} ft long"
    return [Feature("tracking_pad", "Tracking pad", pad, words)] if pad else []
