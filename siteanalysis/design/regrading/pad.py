"""The ground that is regraded, the least level of each part of it, and the ramps up to it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from siteanalysis.core.geometry import bridged, parts, point_array, polygonal
from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.design.grading import Patch
from siteanalysis.design.land import Land
from siteanalysis.design.loads import Loads
from siteanalysis.measure.cells import burn

# The head that a pipe to a full basin needs, and its own fall.
HEAD_SLOPE = 0.0025
CURB_FT = 0.55
# Wide enough for the check's cells to see it.
CURB_WIDTH_FT = 6.0
# Open works keep this far outside a pad, and buried ones this far inside it.
FROM_PAD_FT, WITHIN_PAD_FT = 2.0, 9.0
_MARGIN_FT, _WIDEST_BRIDGE_FT = 25.0, 100.0
_LEAST_HALF_WIDTH_FT = 7.0
_STRIP_FT, _NOTCH_FT = 8.0, 25.0
_CROSSING_SQFT, _MAIN_EXITS = 30_000.0, 2
_LAWN_LEFT_OUT_SHARE = 0.02
_TOUCHING_FT, _LEAST_GATE_FT = 1.0, 8.0
APRON_FT = 4.0
_LEAST_HOLLOW_SQFT, _LEAST_REPAVED_SQFT = 1000.0, 100.0
_MOST_STEP_FT = 1.25
_FLOOR_SLOPE, _TIMES_THE_GROUND = 0.08, 1.25
_FLOOR_REACH_FT, _STEEPENS_OVER_FT = 200.0, 45.0
_LEAF_POINTS = 32


class Floor(NamedTuple):
    """The least level of a pad at some points. Away from them it may fall."""

    xy: FloatArray
    levels_ft: FloatArray


class Ramp(NamedTuple):
    """Paving that climbs between walls, from a `gate` to the pad. Its water reaches no inlet."""

    gate: Geometry
    area: Geometry
    length_ft: float


@dataclass(frozen=True, kw_only=True)
class Pad:
    """What drains to inlets, none of it under `level_ft`. At its `gates` it meets the ground."""

    outline: Geometry
    level_ft: float
    gates: list[Geometry]
    ramps: list[Ramp]


def pad_outline(land: Land, loads: Loads, annexed: Geometry, *, is_closed: bool) -> Geometry:
    """Return the new paving with its verges or, if that leaves out much, all that is disturbed.

    A pad that `is_closed` takes all of that, old paving too, and its pieces are joined.
    """
    trial = land.trial
    new = polygonal(trial.new_paving & land.site)
    redone = new | trial.disturbed if is_closed else new
    kept = polygonal(land.paved - redone.buffer(0.1)).buffer(-0.5).buffer(0.5)
    barred = polygonal(land.barred - land.draws - new)
    whole = polygonal(((trial.disturbed | new.buffer(CURB_WIDTH_FT, 4)) & land.site) - kept)
    whole = polygonal(whole - barred - _left_for_water(land, new, is_least=is_closed))
    area: Geometry
    if is_closed:
        area = whole | (_between_parts(whole) & land.site.buffer(-FROM_PAD_FT))
    else:
        near = polygonal(whole & bridged(new.buffer(_MARGIN_FT, 4), _MARGIN_FT))
        is_left_out = shapely.contains_xy(whole - near, loads.flow.surface.centers(loads.origin))
        area = whole if loads.share[is_left_out].sum() > _LAWN_LEFT_OUT_SHARE else near
    area = polygonal((area | annexed) - kept - barred)
    wide = area.buffer(-_LEAST_HALF_WIDTH_FT, join_style="mitre")
    area &= wide.buffer(_LEAST_HALF_WIDTH_FT + 0.1, join_style="mitre")
    return shapely.union_all([part for part in parts(area, 2) if part.intersects(new)])


def _left_for_water(land: Land, paving: Geometry, *, is_least: bool) -> Geometry:
    """Return a strip inside the lot line, for outfalls to end on and for run-on to get by.

    Its own runoff misses the basin, so the least of it is only where much water crosses the line.
    """
    strip = land.site - land.site.buffer(-_STRIP_FT, join_style="mitre")
    if is_least:
        before = land.trial.before
        flow, (exits, counts) = before.routing, np.unique(before.exits, return_counts=True)
        sqft = flow.flow_accumulation * flow.surface.cell_sqft
        draws = np.flatnonzero(burn(flow.surface, [strip]) & (sqft >= _CROSSING_SQFT))
        cells = np.append(draws, exits[np.argsort(-counts, kind="stable")[:_MAIN_EXITS]])
        points = [outlet.point for outlet in land.trial.standards.site.drainage.outlets]
        places = shapely.union_all([*point_array(flow.surface.centers(cells)), *points])
        strip &= places.buffer(_NOTCH_FT, 2)
    return strip - paving.buffer(CURB_WIDTH_FT, 4)


def _between_parts(area: Geometry) -> Geometry:
    """Return the ground between pieces of a pad, which has to be filled to cover their pipes."""
    pieces = parts(area, 2)
    if not pieces[1:]:
        return shapely.Polygon()
    gaps_ft = [np.sort(shapely.distance(each, pieces))[1] for each in pieces]
    return bridged(area, float(np.clip(max(gaps_ft), _MARGIN_FT, _WIDEST_BRIDGE_FT)))


def pad_at(land: Land, outline: Geometry, level_ft: float, low_xy: FloatArray) -> Pad:
    """Return a pad whose basin is near a point, with a ramp at each gate that is too low for it."""
    gates, ramps = [], []
    for gate in _gates(land, outline):
        middle = gate.interpolate(0.5, normalized=True)
        needed_ft = level_ft + HEAD_SLOPE * middle.distance(shapely.Point(low_xy))
        rise_ft = needed_ft - land.ground_at_ft(middle)
        if rise_ft <= CURB_FT:
            gates.append(gate)
            continue
        length_ft = (rise_ft + CURB_FT) / (land.defaults.ramp_pct / 100)
        way = gate.simplify(2 * _TOUCHING_FT).buffer(length_ft, 8, cap_style="flat")
        # A verge that is left beside it would be too narrow to be a pad.
        rest = (outline - way).buffer(-CURB_WIDTH_FT, 2).buffer(CURB_WIDTH_FT + 1, 2)
        beside = (outline - rest) & way.buffer(2 * CURB_WIDTH_FT, 2)
        ramps.append(Ramp(gate, polygonal((way & outline) | beside), length_ft))
    # The crest lies just past the lot line, in the street's own apron, so no paving is outside it.
    aprons = [polygonal(gate.buffer(APRON_FT, cap_style="square") - land.site) for gate in gates]
    outline = bridged(shapely.union_all([outline, *aprons]), 0.05, 16)
    outline = polygonal(outline - shapely.union_all([ramp.area for ramp in ramps]))
    return Pad(outline=outline, level_ft=level_ft, gates=gates, ramps=ramps)


def over_standing_water(land: Land, outline: Geometry) -> list[Floor]:
    """Return floors that keep a pad above each hollow beside it, which its inlets would drain."""
    flow, floors = land.trial.before.routing, []
    table = flow.depression_table
    is_large = table["cells"] * flow.surface.cell_sqft >= _LEAST_HOLLOW_SQFT
    for hollow in flow.depressions(is_large):
        water = shapely.make_valid(hollow.outline)
        shore = outline.boundary & water
        if shore.length and (water - outline).area >= _LEAST_HOLLOW_SQFT:
            xy = shapely.get_coordinates(shore.segmentize(CURB_WIDTH_FT))
            bottom_ft = flow.surface.sample(shapely.get_coordinates(hollow.lowest))[0]
            floors.append(Floor(xy, np.full(len(xy), bottom_ft + hollow.depth_ft + CURB_FT)))
    return floors


def steps_at_gates(land: Land, pad: Pad, surface: Grid) -> list[str]:
    """Ask about each gate that something else has raised too far to drive over."""
    questions = []
    for gate in pad.gates:
        xy = shapely.get_coordinates(gate.interpolate(0.5, normalized=True))
        if (step_ft := float(surface.sample(xy)[0] - land.ground_ft(xy)[0])) > _MOST_STEP_FT:
            questions.append(
                f"Can the street or paving at an entrance be raised to meet the pad? It is "
                f"{step_ft:.1f} ft lower. If not, move that entrance to higher ground."
            )
    return questions


def over_old_paving(land: Land, pad: Pad) -> list[str]:
    """Ask about paving that a pad covers, and that is not said to go."""
    sqft = ((land.paved & pad.outline) - land.trial.new_paving).area
    if sqft < _LEAST_REPAVED_SQFT:
        return []
    return [
        f"Can {sqft:,.0f} sq ft of old paving within the limits be relaid on the pad? If any of it "
        "is a building that stays, draw the limits around it."
    ]


def _gates(land: Land, outline: Geometry) -> list[Geometry]:
    """Return the lines at which new paving meets the lot line, or paving that stays."""
    new = polygonal(land.paved & outline)
    beyond = land.site.boundary | polygonal(
        land.paved - outline.buffer(0.1) - land.trial.new_paving
    )
    edges = shapely.line_merge(new.boundary & beyond.buffer(_TOUCHING_FT, 2))
    return [line for line in parts(edges, 1) if line.length >= _LEAST_GATE_FT]


def roughly_graded(surface: Grid, floored: Grid, pad: Pad) -> Grid:
    """Return a surface with a pad at its level, or at its floors. It does not drain yet."""
    patch, values = Patch.around(surface, pad.outline, 0), surface.values.copy()
    is_pad = patch.within(pad.outline)
    values[patch.window][is_pad] = np.maximum(floored.values[patch.window][is_pad], pad.level_ft)
    return surface.holding(values)


def over_floors(surface: Grid, outline: Geometry, floors: list[Floor]) -> Grid:
    """Return a surface that is raised, within an outline, as far as some floors ask."""
    patch = Patch.around(surface, outline, 0)
    is_pad = patch.within(outline)
    xy, heights_ft = patch.xy[is_pad], patch.ground_ft[is_pad].astype(float)
    slopes = np.hypot(*np.gradient(patch.ground_ft, surface.cell_ft))[is_pad]
    slope = max(_FLOOR_SLOPE, _TIMES_THE_GROUND * float(np.nanmedian(slopes)))

    def drop_ft(apart_ft: FloatArray) -> FloatArray:
        past_ft = np.maximum(np.minimum(apart_ft, _FLOOR_REACH_FT) - 2 * CURB_WIDTH_FT, 0)
        # The fill steepens as it goes, so that it meets even a hillside within its reach.
        return np.asarray(slope * past_ft + (past_ft / _STEEPENS_OVER_FT) ** 2)

    for floor in floors:
        # A floor's box is no farther than the floor, and is far quicker to measure from.
        (west, south), (east, north), (x, y) = floor.xy.min(axis=0), floor.xy.max(axis=0), xy.T
        from_box_ft = np.hypot(x - x.clip(west, east), y - y.clip(south, north))
        low = np.flatnonzero(heights_ft < floor.levels_ft.max() - drop_ft(from_box_ft))
        tree = KDTree(floor.xy, leafsize=_LEAF_POINTS)
        apart_ft, nearest = tree.query(xy[low], distance_upper_bound=_FLOOR_REACH_FT)
        raised_ft = np.append(floor.levels_ft, -np.inf)[nearest] - drop_ft(np.asarray(apart_ft))
        heights_ft[low] = np.maximum(heights_ft[low], raised_ft)
    values = surface.values.copy()
    values[patch.window][is_pad] = heights_ft
    return surface.holding(values)
