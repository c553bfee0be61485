"""The longest new drive, however many pieces it is drawn in."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
import shapely

from siteanalysis.core.bounds import STATED, Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.geometry import (
    free_ends,
    grown,
    parts,
    point_array,
    polygonal,
    run_ft,
    strip,
    wider_than,
)
from siteanalysis.core.grid import BoolArray, FloatArray, Geometry, GeometryArray, IntArray
from siteanalysis.core.questions import ask
from siteanalysis.measure.site.footprint import Footprint
from siteanalysis.schema.layers import DRIVE_WIDTH_FT, Work
from siteanalysis.schema.proposal import ProposalTable

ASK_DRIVE = ask(
    "drive_length",
    "How long is the longest new road or drive, 0 if none?",
    "proposal.longest_drive_ft",
)
NARROWEST_DRIVE_FT = 8.0
ONE_LANE_FT = 16.0
WIDEST_DRIVE_FT = 26.0
# The limits of a drive, with its shoulders and side slopes, are no wider.
_CORRIDOR_FT = 40.0
_TOUCHING_FT = 3.0
# Nobody builds two drives end to end within the first of these. A turnaround fits in the second.
_DRAFTING_GAP_FT, _LONGEST_GAP_FT = 12.0, 60.0
_ASIDE_FT = 15.0
# The cosine of the most that a drive turns across a gap: 60 degrees.
_AHEAD = 0.5
_HALF_PAVEMENT_FT = 20.0
# Where it is not drawn, a drive may turn a corner, and be so much longer than a straight line.
_CORNER = math.sqrt(2)


@dataclass(frozen=True)
class DrawnDrives:
    """The longest drive as drawn, and the longest if its pieces are one.

    `gaps` would join them. `corridor_ft` is how far the limits leave room for one to go on.
    """

    connected_ft: float
    joined_ft: float
    gaps: Geometry
    corridor_ft: float = 0.0


def drawn_drives(work: Work, footprint: Footprint, existing: Geometry | None) -> DrawnDrives:
    """Measure the drawn centerlines, each with its branches, less what is a drive already."""
    if not work.drives:
        return DrawnDrives(0, 0, shapely.Polygon())
    lines = shapely.union_all([drive.geometry for drive in work.drives])
    # A footpath is no drive, so building over one is not rebuilding.
    new = lines if existing is None else lines - wider_than(existing, NARROWEST_DRIVE_FT)
    paved = footprint.drives.buffer(_TOUCHING_FT / 2)
    networks = _networks(lines)
    gaps, is_drafting = _gaps(lines, networks)
    connected = shapely.union_all([paved, *shapely.buffer(gaps[is_drafting], 1)])
    # Paving that is drawn in pieces is one pad.
    paving = work.impervious or shapely.Polygon()
    pads = _pieces(grown(grown(paving, _TOUCHING_FT), -_TOUCHING_FT) | paving, 2)
    pad_ft, links = _across_pads_ft(pads, networks)
    all_gaps = shapely.union_all([shapely.LineString(), *gaps])
    joined = _pieces(shapely.union_all([paved, *shapely.buffer([all_gaps, *links], 1), *pads]), 2)
    unpaved_gaps = all_gaps - shapely.union_all([shapely.Polygon(), *pads])
    joined_ft = (
        _length_in_each(joined, new)
        + _CORNER * _length_in_each(joined, unpaved_gaps)
        + _sum_in_each(joined, pads, pad_ft)
    )
    return DrawnDrives(
        connected_ft=float(_length_in_each(_pieces(connected, 2), new).max()),
        joined_ft=float(joined_ft.max()),
        gaps=polygonal(strip(all_gaps, DRIVE_WIDTH_FT) - footprint.impervious),
        corridor_ft=_corridor_ft(work, footprint, lines),
    )


def _pieces(geometry: Geometry, dimension: int) -> GeometryArray:
    return np.array(parts(geometry, dimension), object)


def _holders(areas: GeometryArray, shapes: GeometryArray) -> IntArray:
    """Return which area each shape is in. The areas are apart, and hold them all."""
    return np.asarray(shapely.STRtree(areas).nearest(shapely.point_on_surface(shapes)))


def _sum_in_each(areas: GeometryArray, shapes: GeometryArray, amounts: FloatArray) -> FloatArray:
    return np.bincount(_holders(areas, shapes), amounts, minlength=areas.size).astype(float)


def _length_in_each(areas: GeometryArray, lines: Geometry) -> FloatArray:
    pieces = _pieces(lines, 1)
    return _sum_in_each(areas, pieces, shapely.length(pieces))


def _networks(lines: Geometry) -> GeometryArray:
    """Return the centerlines, with those that touch as one."""
    pieces = _pieces(lines, 1)
    network = _holders(_pieces(lines.buffer(0.01), 2), pieces)
    order = np.argsort(network, kind="stable")
    return np.asarray(shapely.multilinestrings(pieces[order], indices=network[order]))


def _gaps(lines: Geometry, networks: GeometryArray) -> tuple[GeometryArray, BoolArray]:
    """Return a line from a loose end to each other drive that it may go on to.

    Also mark those that are only a slip of the pen.
    """
    ends, headings = free_ends(lines, DRIVE_WIDTH_FT)
    points, tree = point_array(ends), shapely.STRtree(networks)
    end, other = tree.query(points, "dwithin", _LONGEST_GAP_FT)
    links = shapely.shortest_line(points[end], networks[other])
    steps = np.diff(shapely.get_coordinates(links).reshape(-1, 2, 2), axis=1)[:, 0]
    lengths_ft = shapely.length(links)
    is_ahead = (steps * headings[end]).sum(axis=1) > _AHEAD * lengths_ft
    fits = np.flatnonzero((lengths_ft > 0.01) & (is_ahead | (lengths_ft <= _ASIDE_FT)))
    fits = fits[np.argsort(lengths_ft[fits], kind="stable")]
    # Two ends that face each other find one gap, from both sides.
    pairs = np.sort(np.column_stack([tree.nearest(points[end[fits]]), other[fits]]))
    once = fits[np.unique(pairs, axis=0, return_index=True)[1]]
    return links[once], is_ahead[once] & (lengths_ft[once] <= _DRAFTING_GAP_FT)


def _across_pads_ft(
    pads: GeometryArray, networks: GeometryArray
) -> tuple[FloatArray, list[Geometry]]:
    """Return how far a drive may run over each paved area, beyond its drawn centerlines.

    Also return a link from each pad to each drive that reaches it.
    """
    tree, reach_ft = shapely.STRtree(networks), WIDEST_DRIVE_FT / 2
    lengths_ft, links = np.zeros(pads.size), []
    for i, pad in enumerate(pads):
        meeting = networks[tree.query(pad, "dwithin", reach_ft)]
        links += list(shapely.shortest_line(meeting, pad))
        if meeting.size > 1:
            apart_ft = shapely.distance(meeting[:, None], meeting)
            lengths_ft[i] = _CORNER * scipy.sparse.csgraph.minimum_spanning_tree(apart_ft).sum()
        beside = networks[tree.query(pad, "dwithin", _HALF_PAVEMENT_FT)]
        drawn = shapely.union_all(
            [strip(shapely.line_merge(n), 2 * _HALF_PAVEMENT_FT) for n in beside]
        )
        rests = parts(wider_than(polygonal(pad - drawn), NARROWEST_DRIVE_FT), 2)
        undrawn_ft = sum(
            run_ft(rest) + min(shapely.distance(meeting, rest), default=0)
            for rest in rests
            if _is_like_a_drive(rest)
        )
        lengths_ft[i] = max(lengths_ft[i], undrawn_ft)
    return lengths_ft, links


def _is_like_a_drive(paving: Geometry) -> bool:
    """Tell whether paving is one lane wide, or two lanes wide and longer than a garage."""
    length_ft = run_ft(paving)
    width_ft = paving.area / length_ft
    return width_ft <= ONE_LANE_FT or (width_ft <= WIDEST_DRIVE_FT and length_ft >= 2.5 * width_ft)


def _corridor_ft(work: Work, footprint: Footprint, lines: Geometry) -> float:
    """Return how far the limits go on as a narrow strip, past the end of a drawn centerline."""
    if work.disturbance is None:
        return 0.0
    narrow = polygonal(work.disturbance - wider_than(work.disturbance, _CORRIDOR_FT))
    centerlines = shapely.union_all([lines, *(trench.geometry for trench in work.trenches)])
    rest = narrow - strip(shapely.line_merge(centerlines), _CORRIDOR_FT) - footprint.impervious
    ends = shapely.STRtree(point_array(free_ends(lines, DRIVE_WIDTH_FT)[0]))
    lengths_ft = [
        run_ft(piece)
        for piece in parts(wider_than(polygonal(rest), NARROWEST_DRIVE_FT), 2)
        if ends.query(piece, "dwithin", WIDEST_DRIVE_FT / 2).size
        and run_ft(piece) ** 2 >= 3 * piece.area
    ]
    return max(lengths_ft, default=0.0)


def longest_drive(
    work: Work,
    footprint: Footprint,
    drawn: DrawnDrives,
    proposal: ProposalTable,
    *,
    knows_paving: bool,
) -> Bounds:
    """Return the length of the longest new drive. `knows_paving`: what is paved now is mapped.

    For 140-5E. A drive is one connected centerline with its branches, less what lies on existing
    paving 8 ft wide. With none drawn or stated it is from 0 to A / 8 ft, for limits of area A: the
    longest of the narrowest drives that would fit.
    """
    stated_ft = proposal.longest_drive_ft
    is_rebuilt = proposal.street_reconstruction and not knows_paving
    if stated_ft is not None and (is_rebuilt or stated_ft >= round(drawn.connected_ft, 1)):
        return Bounds.exactly(stated_ft, STATED)
    if work.drives:
        length = Bounds.exactly(drawn.connected_ft, "the drawing")
        if is_rebuilt:
            length = length.widened(Doubt("A rebuilt road is not new.", ASK_DRIVE), less=length.low)
        pieces = Doubt("The drive may go on, across a gap in its line or over paving.", ASK_DRIVE)
        length = length.reaching(pieces, drawn.joined_ft)
        corridor = Doubt("The limits go on, as a narrow strip, past the drawn drive.", ASK_DRIVE)
        length = length.widened(corridor, more=drawn.corridor_ft)
    elif work.disturbance is None:
        length = Bounds.unknown(ASK_DRIVE)
    else:
        length = Bounds.unknown(ASK_DRIVE, footprint.disturbed.area / NARROWEST_DRIVE_FT)
    for doubt in work.doubts:
        if doubt.role == "proposal.drives":
            length = length.widened(doubt, more=math.inf)
        elif not work.drives:
            sqft = math.inf if doubt.shapes is None else doubt.shapes.area
            length = length.widened(doubt, more=sqft / NARROWEST_DRIVE_FT)
    return length
