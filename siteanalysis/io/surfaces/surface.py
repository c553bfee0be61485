"""Making a grid of a survey, and saying what the survey leaves in doubt."""

from dataclasses import replace
from itertools import compress

import numpy as np
import shapely
from scipy import sparse
from scipy.spatial import QhullError

from siteanalysis.core.grid import (
    BoolArray,
    Coordinates,
    FloatArray,
    Geometry,
    Grid,
    IntArray,
    box_of,
)
from siteanalysis.core.units import FT_PER_M
from siteanalysis.errors import InputError
from siteanalysis.io.files import limits
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.surfaces import detail, linework, odd_heights
from siteanalysis.io.surfaces.contours import between_contours, empty_rings
from siteanalysis.io.surfaces.survey import SurfaceDoubt, Survey, are_contours, contour_levels
from siteanalysis.io.surfaces.tin import gridded, indexed, normals_of, sheet_for
from siteanalysis.io.surfaces.triangulation import Triangulation, triangulate
from siteanalysis.schema.study import GradingLayer, HeightLayer

_TIN_CELL_FT, _MOST_TIN_CELLS = 1.0, 8_000_000
_CONTOUR_CELL_FT, _MOST_CONTOUR_CELLS = 2.0, 1_500_000
_BREAKLINE_STEP_FT = 2.0
_AROUND_FT = 15.0
_MOST_CROSSED_SHARE = 0.5
_SAME_HEIGHT_FT = 0.5
_KEEP_OR_DROP = 'odd_heights = "drop" if not, or odd_heights = "keep"'


class SurfaceMaker:
    """Grids one survey. It works in feet from the survey's corner, and in its own heights."""

    def __init__(self, layer: HeightLayer, survey: Survey, system: CoordinateSystem) -> None:
        self._layer, self._survey, self._name = layer, survey, layer.path.name
        self._corner = np.array(survey.bounds[:2])
        # The survey foot and the international one differ by two parts in a million.
        self._ft_per_unit = round(system.crs.axis_info[0].unit_conversion_factor * FT_PER_M, 5)
        unit = layer.z_units or survey.height_unit or ("m" if self._ft_per_unit > 3 else "ft")
        self._ft_per_height = FT_PER_M if unit == "m" else 1.0
        self._is_design = isinstance(layer, GradingLayer)
        self.remarks: list[str] = []
        self.doubts: list[SurfaceDoubt] = []

    def grid(self) -> Grid:
        """Return the surface in the survey's own coordinates."""
        survey = self._survey
        if len(survey.faces):
            grid = self._of_faces(self._in_feet(survey.faces))
            self._doubt_left_out(
                np.vstack([*survey.lines, survey.spots]),
                grid,
                f"{self._name}: the surface is its TIN alone, and not its lines or spots.",
                f"Is the TIN in {self._name} right where its lines and spots differ from it?",
                'odd_heights = "drop" if so, or else a layer without the TIN',
            )
        else:
            grid = self._of_lines_and_spots()
        return Grid(grid.values, self._in_file(grid.origin), grid.axes / self._ft_per_unit)

    def _in_feet(self, xyz: FloatArray) -> FloatArray:
        plan = (xyz[..., :2] - self._corner) * self._ft_per_unit
        return np.concatenate([plan, xyz[..., 2:]], axis=-1)

    def _in_file(self, xy_ft: FloatArray) -> Coordinates:
        return np.asarray(xy_ft / self._ft_per_unit + self._corner)

    def _doubt(self, doubt: SurfaceDoubt) -> None:
        self.doubts.append(replace(doubt, within=shapely.transform(doubt.within, self._in_file)))

    def _odd_values(self, heights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the values that stand for no height, and those that are far from all the rest."""
        if self._layer.odd_heights == "keep":
            return heights[:0], heights[:0]
        fills = odd_heights.fill_values_in(heights)
        rest = heights[~np.isin(heights, fills)]
        return fills, odd_heights.stray_values_in(rest, self._ft_per_height)

    def _spikes(
        self, points: FloatArray, triangles: IntArray, owners: IntArray, interval: float = 0
    ) -> BoolArray:
        if self._layer.odd_heights == "keep":
            return np.zeros(len(points), bool)
        points_ft = points * (1, 1, self._ft_per_height)
        return odd_heights.spikes(points_ft, triangles, owners, interval * self._ft_per_height)

    def _doubt_odd(self, points: FloatArray, within: Geometry) -> None:
        """Report heights that were left out. The ground there may be at any height."""
        if self._layer.odd_heights:
            return
        x, y = self._in_file(points[0, :2])
        self._doubt(
            SurfaceDoubt(
                f"{self._name} has heights that are far from the ground around them, the first "
                f"being {points[0, 2]:,.2f} at x {x:.1f}, y {y:.1f}. They were left out.",
                f"Are the odd heights in {self._name} true? Correct any that is mistyped.",
                _KEEP_OR_DROP,
                error=np.inf,
                within=within,
            )
        )

    def _of_faces(self, faces: FloatArray) -> Grid:
        faces = faces[np.abs(normals_of(faces)[:, 2]) > 1e-9]
        if not len(faces):
            raise InputError(f"{self._layer.path}: its surface covers no ground. Export it again.")
        points, triangles = indexed(faces)
        is_odd = np.isin(points[:, 2], np.concatenate(self._odd_values(points[:, 2])))
        if is_odd.all():
            is_odd[:] = False
        sound = triangles[~is_odd[triangles].any(axis=1)]
        is_odd |= self._spikes(points, sound, np.arange(len(points)))
        if is_odd.any():
            self._doubt_odd(points[is_odd], _ground_of(faces[is_odd[triangles].any(axis=1)]))
            faces = _from_neighbors(points, triangles, is_odd)[triangles]
            faces = faces[np.isfinite(faces).all(axis=(1, 2))]
        sheet = sheet_for(box_of(points[:, :2]), _TIN_CELL_FT, _MOST_TIN_CELLS)
        grid = gridded(faces, sheet)
        covered_sqft = np.isfinite(grid.values).sum() * grid.cell_sqft
        if self._survey.format == "DXF" and self._are_stacked(faces, covered_sqft):
            raise InputError(
                f"{self._layer.path}: faces on layer {self._survey.layer} lie over one another, as "
                "those of a solid or of two surfaces do. Choose the layer of one surface."
            )
        return grid

    @staticmethod
    def _are_stacked(faces: FloatArray, covered_sqft: float) -> bool:
        # A face that is merely drawn twice does no harm.
        _, first = np.unique(faces.sum(axis=1).round(3), axis=0, return_index=True)
        return bool(np.abs(normals_of(faces[first])[:, 2]).sum() / 2 > 1.02 * covered_sqft)

    def _of_lines_and_spots(self) -> Grid:
        lines, spots = self._sound_lines_and_spots()
        lines, markers = linework.joined(lines)
        spots = np.vstack([spots, markers])
        levels, interval = self._contour_levels(lines)
        tin = self._triangulated(lines, spots, levels)
        is_spike = self._spikes(tin.points, tin.mesh.simplices, tin.owners, interval)
        if is_spike.any():
            touched = tin.faces[is_spike[tin.mesh.simplices].any(axis=1)]
            self._doubt_odd(tin.points[is_spike], _ground_of(touched))
            is_sound = ~np.isin(np.arange(len(lines) + len(spots)), tin.owners[is_spike])
            spots = spots[is_sound[len(lines) :]]
            lines = list(compress(lines, is_sound))
            levels, interval = self._contour_levels(lines)
            tin = self._triangulated(lines, spots, levels)
        is_outside, is_gap = tin.gaps(interval)
        if np.abs(normals_of(tin.faces[~is_outside])[:, 2]).sum() < 1:
            raise self._covers_no_ground()
        box = box_of(tin.faces[~is_outside, :, :2].reshape(-1, 2))
        if interval:
            self._check_crossings(list(compress(lines, are_contours(lines, levels))), interval)
            sheet = sheet_for(box, _CONTOUR_CELL_FT, _MOST_CONTOUR_CELLS)
            grid = between_contours(
                tin, is_outside, sheet, levels, interval, is_design=self._is_design
            )
        else:
            faces = tin.faces[~is_outside & (np.abs(normals_of(tin.faces)[:, 2]) > 1e-9)]
            grid = gridded(faces, sheet_for(box, _TIN_CELL_FT, _MOST_TIN_CELLS))
        if not self._layer.survey_complete:
            if is_gap.any() and (interval or not self._is_design):
                self._doubt(detail.unsurveyed(self._name, _ground_of(tin.faces[is_gap])))
            for doubt in self._unseen_detail(tin, ~is_outside, grid, interval):
                self._doubt(doubt)
        self._doubt_left_out(
            self._survey.off_ground,
            grid,
            f"{self._name}: {len(self._survey.off_ground):,} shot(s) are described as a benchmark, "
            "an invert, a floor or the like, and were left out.",
            f"Are the benchmarks, inverts and the like in {self._name} on the ground?",
            _KEEP_OR_DROP,
        )
        return grid

    def _check_crossings(self, contours: list[FloatArray], interval: float) -> None:
        """Refuse contours that are those of two surfaces, and doubt a few that cross."""
        places, share = linework.crossings(contours)
        if not len(places) or self._layer.odd_heights:
            return
        x, y = self._in_file(places[0])
        fault = f"contours of different heights meet, first at x {x:.1f}, y {y:.1f}"
        if share > _MOST_CROSSED_SHARE:
            raise InputError(
                f"{self._layer.path}: many {fault}. They may be of two surfaces, or the edges of "
                "filled bands: choose the contour lines of one surface. If they meet at a wall, "
                'add odd_heights = "keep".'
            )
        self._doubt(
            SurfaceDoubt(
                f"{self._name}: {fault}.",
                f"Do the contours in {self._name} meet at a wall? Correct any that cross.",
                'odd_heights = "keep"',
                error=interval,
                within=_near(places),
            )
        )

    def _contour_levels(self, lines: list[FloatArray]) -> tuple[FloatArray, float]:
        levels, interval = contour_levels(lines)
        # In a design, two heights are the top and the toe of a plane slope.
        return (levels[:0], 0.0) if self._is_design and levels.size < 3 else (levels, interval)

    def _unseen_detail(
        self, tin: Triangulation, is_used: BoolArray, grid: Grid, interval: float
    ) -> list[SurfaceDoubt]:
        if self._is_design:
            return detail.between_design_contours(self._name, empty_rings(tin)) if interval else []
        if interval:
            return detail.between_ground_contours(self._name, grid, interval, self._ft_per_height)
        return detail.between_shots(self._name, tin, is_used, grid)

    def _triangulated(
        self, lines: list[FloatArray], spots: FloatArray, levels: FloatArray
    ) -> Triangulation:
        if not lines and len(spots) < 3:
            raise self._covers_no_ground()
        step_ft = _BREAKLINE_STEP_FT
        if levels.size:
            box = box_of(np.vstack(lines)[:, :2])
            step_ft = 2 * sheet_for(box, _CONTOUR_CELL_FT, _MOST_CONTOUR_CELLS).cell_ft
        length_ft = sum(np.hypot(*np.diff(line[:, :2], axis=0).T).sum() for line in lines)
        count = len(spots) + int(length_ft / step_ft)
        limits.require_count(self._layer.path, count, limits.SURVEY_POINTS, "points to triangulate")
        try:
            return triangulate(lines, spots, levels, step_ft)
        except QhullError:
            raise self._covers_no_ground() from None

    def _covers_no_ground(self) -> InputError:
        return InputError(
            f"{self._layer.path}: its heights are too few, or too far apart, to cover any ground. "
            "Check the layer, and export all of the surface."
        )

    def _sound_lines_and_spots(self) -> tuple[list[FloatArray], FloatArray]:
        """Leave out the spots and vertices that have no height, or one that cannot be."""
        survey = self._survey
        kept_off_ground = survey.off_ground[: None if self._layer.odd_heights == "keep" else 0]
        spots = self._in_feet(np.vstack([survey.spots, kept_off_ground]))
        fills, strays = self._odd_values(survey.points[:, 2])
        odd_values = np.append(fills, strays)
        if blank := int(np.isin(spots[:, 2], fills).sum()):
            self.remarks.append(f"{self._name}: {blank:,} spot(s) with no height were left out.")
        odd = [spot[None] for spot in spots[np.isin(spots[:, 2], strays)]]
        lines = []
        for line in map(self._in_feet, survey.lines):
            is_odd = np.isin(line[:, 2], odd_values)
            for run in np.split(np.arange(len(line)), np.flatnonzero(np.diff(is_odd)) + 1):
                if is_odd[run[0]]:
                    odd.append(line[run])
                elif np.ptp(line[run, :2], axis=0).any():
                    lines.append(line[run])
                else:
                    spots = np.vstack([spots, line[run[:1]]])
        if odd:
            self._doubt_odd(odd[0], _around(odd))
        return lines, spots[~np.isin(spots[:, 2], odd_values)]

    def _doubt_left_out(
        self, points: FloatArray, grid: Grid, reason: str, question: str, keys: str
    ) -> None:
        """Report heights that the surface was not made from. They matter where it misses them."""
        if self._layer.odd_heights or not len(points):
            return
        points = self._in_feet(points)
        offsets = np.abs(points[:, 2] - grid.sample(points[:, :2]))
        has_height = ~np.isin(points[:, 2], odd_heights.FILL_VALUES)
        differs = has_height & (offsets * self._ft_per_height > _SAME_HEIGHT_FT)
        if not differs.any():
            self.remarks.append(reason)
            return
        error = float(offsets[differs].max())
        self._doubt(SurfaceDoubt(reason, question, keys, error, within=_near(points[differs])))


def _near(points: FloatArray) -> Geometry:
    """Return the ground around some points, which may be very many."""
    blocks = np.unique((points[:, :2] / _AROUND_FT).round(), axis=0) * _AROUND_FT
    reach_ft = 1.5 * _AROUND_FT
    return shapely.union_all(shapely.box(*(blocks - reach_ft).T, *(blocks + reach_ft).T))


def _ground_of(faces: FloatArray) -> Geometry:
    return shapely.union_all(shapely.make_valid(shapely.polygons(faces[..., :2])))


def _around(pieces: list[FloatArray]) -> Geometry:
    shapes = [
        shapely.LineString(xyz[:, :2]) if len(xyz) > 1 else shapely.Point(xyz[0, :2])
        for xyz in pieces
    ]
    return shapely.union_all(shapely.buffer(shapely.simplify(shapes, 1), _AROUND_FT, quad_segs=3))


def _from_neighbors(points: FloatArray, triangles: IntArray, is_odd: BoolArray) -> FloatArray:
    """Give each odd point the mean height of its sound neighbors, or NaN if it has none."""
    own, other = triangles[:, [0, 1, 1, 2, 2, 0, 1, 0, 2, 1, 0, 2]].reshape(-1, 2).T
    links = sparse.csr_array((np.ones(own.size), (own, other)), (len(points),) * 2)
    weights = links @ ~is_odd
    means = links @ np.where(is_odd, 0, points[:, 2]) / np.where(weights, weights, np.nan)
    return np.column_stack([points[:, :2], np.where(is_odd, means, points[:, 2])])
