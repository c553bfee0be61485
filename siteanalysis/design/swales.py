"""A swale's cross section and lining, and the ground that it takes."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.core.geometry import lineal
from siteanalysis.core.grid import FloatArray, Geometry, Grid
from siteanalysis.core.units import IN_PER_FT
from siteanalysis.design.collectors import LEAST_SWALE_SLOPE, STATION_FT, Collector, Run
from siteanalysis.design.grading import Channel, with_swale
from siteanalysis.design.land import Land
from siteanalysis.hydraulics import linings, sections
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.schema.structures import Reach

GRASS_N = 0.035
# The first guess of a peak, for each acre and each inch of the day's rain. The check routes it.
_CFS_PER_ACRE_INCH = 1.35
_BOTTOMS_FT = (2, 4, 6, 8, 12)
_USUAL_DEPTH_FT, _LEAST_DEPTH_FT, _FREEBOARD_FT = 1.4, 1.25, 0.3
# The berm at an inlet stands this far over its basin's highest water, to drive the pipe.
_INLET_HEAD_FT = 1.0
_STRETCH_FT, _FLATTEST_SLOPE = 30.0, 0.0001
_STONES_IN = (6, 9, 12, 18, 24)


@dataclass(frozen=True, kw_only=True)
class Swale:
    """A graded swale to a `basin`, or from it. Its `trench` is grated, in paving or on a bank."""

    run: Run
    basin: str
    bottom_ft: float
    depth_ft: float
    footprint: Geometry
    trench: Geometry

    @property
    def line(self) -> Geometry:
        """Its bed, downstream."""
        return shapely.LineString(self.run.xy).simplify(0.1)

    @property
    def steepest(self) -> float:
        """The slope of its steepest stretch."""
        return float(_slopes(self.run).max())

    def reach(self, name: str, defaults: DesignDefaults) -> Reach:
        """Return it as a reach, lined with grass."""
        length_ft = max(round(self.line.length, 1), 1)
        slope = max((self.run.bed_ft[0] - self.run.bed_ft[-1]) / length_ft, _FLATTEST_SLOPE)
        return Reach(
            name=name,
            kind="ditch",
            length_ft=length_ft,
            manning_n=GRASS_N,
            slope_pct=round(100 * slope, 2),
            bottom_width_ft=self.bottom_ft,
            side_slope=defaults.side_slope,
            depth_ft=self.depth_ft,
            lining="grass_mixture",
        )


def _slopes(run: Run) -> FloatArray:
    """Return the slope of the stretch below each station."""
    places = np.arange(len(run.xy))
    lower = np.minimum(places + round(_STRETCH_FT / STATION_FT), places[-1])
    upper = (lower - round(_STRETCH_FT / STATION_FT)).clip(0)
    slopes = (run.bed_ft[upper] - run.bed_ft[lower]) / ((lower - upper) * STATION_FT)
    return np.asarray(np.maximum(slopes, LEAST_SWALE_SLOPE), float)


def graded_swale(
    land: Land, surface: Grid, area: Geometry, collector: Collector, run: Run, scale: float
) -> tuple[Swale, Grid]:
    """Return the narrowest swale that carries the greatest storm, and the surface with it."""
    rain_in, side_slope = (
        max(land.trial.standards.storms.depths_in.values()),
        land.defaults.side_slope,
    )
    flows_cfs, slopes = scale * _CFS_PER_ACRE_INCH * rain_in * run.acres, _slopes(run)
    worst = int(np.argmax(flows_cfs / np.sqrt(slopes)))
    for bottom_ft in _BOTTOMS_FT:
        section = sections.trapezoid(bottom_ft, side_slope)
        flowing_ft = sections.normal_depth_ft(section, flows_cfs[worst], slopes[worst], GRASS_N)
        if flowing_ft <= _USUAL_DEPTH_FT:
            break
    depth_ft = max(math.ceil(4 * (flowing_ft + _FREEBOARD_FT)) / 4, _LEAST_DEPTH_FT)
    level_ft = max(collector.basin.high_ft + _INLET_HEAD_FT, collector.bed_ft + depth_ft + 0.25)
    bed_ft = run.bed_ft.copy()
    bed_ft[-1] = collector.bed_ft
    channel = Channel(
        xy=run.xy,
        bed_ft=bed_ft,
        berm_ft=np.maximum(bed_ft + depth_ft, level_ft),
        bottom_ft=bottom_ft,
        side_slope=side_slope * 1.05,
        meets=shapely.MultiLineString([r.xy for r in collector.runs if r is not run]).buffer(
            bottom_ft / 2 + depth_ft * side_slope, cap_style="flat"
        ),
    )
    graded = with_swale(surface, channel, area, land.bankable)
    swale = Swale(
        run=run,
        basin=collector.basin.name,
        bottom_ft=bottom_ft,
        depth_ft=depth_ft,
        footprint=graded.footprint,
        trench=lineal(shapely.LineString(run.xy) & (land.paved | land.steep)),
    )
    return swale, graded.surface


def lining_for(
    reach: Reach, flow_cfs: float, steepest: float, defaults: DesignDefaults
) -> tuple[dict[str, object], str]:
    """Return the keys of the least lining that the shear of the steepest stretch allows."""
    section = sections.trapezoid(reach.bottom_width_ft, defaults.side_slope)
    depth_ft = sections.normal_depth_ft(section, flow_cfs, steepest, reach.manning_n)
    shear_psf, grass_psf = linings.shear_psf(depth_ft, steepest), linings.GRASS_PSF["grass_mixture"]
    if shear_psf <= grass_psf:
        return {"permissible_psf": grass_psf}, "grass"
    if shear_psf <= defaults.mat_psf:
        return {"permissible_psf": defaults.mat_psf}, "grass on a reinforcing mat"
    holding = (size for size in _STONES_IN if linings.stone_psf(size / IN_PER_FT) >= shear_psf)
    d50_in = next(holding, _STONES_IN[-1])
    return {"lining": "riprap", "d50_in": d50_in}, f"{d50_in}-in riprap"
