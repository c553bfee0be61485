"""How steep the ground under a shape is."""

import bisect
import math

import numpy as np
import shapely

from siteanalysis.measure.cells import Covered, coverages, outline
from siteanalysis.measure.ground import Ground
from siteanalysis.model.bounds import Bounds
from siteanalysis.model.geometry import polygonal, strip
from siteanalysis.model.grid import Array, Box, Geometry, Grid, padded
from siteanalysis.model.measurements import Steepness
from siteanalysis.model.study import Settings
from siteanalysis.terrain.slope import in_overlapped_patch, is_over, steep_patches

ASK_DEM = "Can you supply a DEM that covers the whole site and footprint? (layers.dem)"
_BANK_SHARE = 0.9


def counted_patches(slope: Grid, limit_pct: float, settings: Settings) -> Array:
    """Return the number of each patch over a limit that is large enough to count, else 0."""
    min_cells = round(settings.slope_min_patch_sqft / slope.cell_sqft, 1)
    return steep_patches(slope.values, limit_pct, min_cells)


def steep_ground(slope: Grid, limit_pct: float, settings: Settings) -> Grid:
    """Mark the cells of the patches that count."""
    return slope.holding(counted_patches(slope, limit_pct, settings) > 0)


def with_whole_patches(box: Box, cell_ft: float, settings: Settings) -> Box:
    """Return a box wide enough to show whether any patch in this one counts, however thin."""
    return padded(box, settings.slope_min_patch_sqft / cell_ft + cell_ft)


def steep_part(area: Geometry, ground: Ground, limit_pct: float, settings: Settings) -> Geometry:
    """Return the outline of the steep ground under an area."""
    slope = ground.slope.crop(with_whole_patches(area.bounds, ground.slope.cell_ft, settings))
    steep = steep_ground(slope, limit_pct, settings).crop(padded(area.bounds, slope.cell_ft))
    return polygonal(shapely.make_valid(outline(steep)) & area)


def least_overlap_sqft(area_sqft: Array, settings: Settings) -> Array:
    """Return how much of each area has to be steep, or unseen, for that to count."""
    return np.minimum(settings.slope_min_overlap_sqft, area_sqft / 2)


def counted_cells(patches: Array, covered: Covered, least_sqft: Array) -> Array:
    """Mark the covered cells that are in a patch which their area overlaps enough."""
    patch = patches.ravel()[covered.cells]
    return in_overlapped_patch(patch, covered.area, covered.sqft, least_sqft)


def measure_slope(
    area: Geometry, ground: Ground, limit_pct: float, settings: Settings
) -> Steepness:
    """Measure the slope under an area against a limit."""
    slope = ground.slope.crop(with_whole_patches(area.bounds, ground.slope.cell_ft, settings))
    covered = coverages(slope, [polygonal(area)])
    cells, sqft = covered.cells, covered.sqft
    under = slope.values.ravel()[cells]
    least_sqft = least_overlap_sqft(np.array([area.area]), settings)

    def counted(limit: float) -> Array:
        return counted_cells(counted_patches(slope, limit, settings), covered, least_sqft)

    # The slope that governs is the lowest limit that no counted patch would exceed.
    tenths = range(int(np.nanmax(under, initial=0) * 10) + 2)
    governing = bisect.bisect_left(tenths, True, key=lambda k: not counted(k / 10).any()) / 10
    steep = counted(limit_pct)
    steep_sqft = float(sqft[steep].sum())
    unseen_sqft = area.area - float(sqft[np.isfinite(under)].sum())
    source, question = "the DEM", None
    notes = []
    if (minor_sqft := sqft[is_over(under, limit_pct) & ~steep].sum()) >= 1:
        notes.append(f"Not counted: {minor_sqft:,.0f} sq ft of minor features over {limit_pct:g}%.")
    if steep_sqft and _on_banks(slope.centers(cells[steep]), ground) >= _BANK_SHARE:
        notes.append("The only steep ground here is the bank of a ditch or channel.")
    if unseen_sqft > least_sqft[0]:
        notes.append(f"The DEM covers only {1 - unseen_sqft / area.area:.0%} of this ground.")
        question = ASK_DEM
    else:
        unseen_sqft = 0
    return Steepness(
        Bounds(governing, math.inf if question else governing, source, question, tuple(notes)),
        Bounds(steep_sqft, steep_sqft + unseen_sqft, source, question),
        _net_slope_pct(ground.dem, slope.centers(cells), sqft),
    )


def _on_banks(xy: Array, ground: Ground) -> float:
    blur_ft = (ground.smoothing_cells + 2) * ground.dem.cell_ft
    beds = [strip(line.geometry, (line.width_ft or 0) + blur_ft) for line in ground.channels]
    inside, _ = shapely.STRtree(beds).query(shapely.points(xy[:: len(xy) // 500 + 1]), "within")
    return np.unique(inside).size / len(xy[:: len(xy) // 500 + 1])


def _net_slope_pct(dem: Grid, xy: Array, sqft: Array) -> float | None:
    """Return the slope of the plane that fits the ground best."""
    z_ft = dem.values.ravel()[dem.cells_at(xy)].astype(float)
    known = np.isfinite(z_ft)
    if known.sum() < 3:
        return None
    points = np.column_stack([xy, z_ft])[known]
    points = (points - np.average(points, 0, sqft[known])) * np.sqrt(sqft[known])[:, None]
    gradient = np.linalg.lstsq(points[:, :2], points[:, 2], rcond=1e-6)[0]
    return float(100 * np.hypot(*gradient))
