"""A study held open: its parcels, already screened, and its ground."""

from os import PathLike

import numpy as np
import shapely

from siteanalysis.core.grid import Box, Geometry, Grid, padded
from siteanalysis.errors import InputError
from siteanalysis.io.layers.parcel_search import Suggestions
from siteanalysis.io.layers.parcels import numbers_like
from siteanalysis.io.site_file import STUDY_FILE
from siteanalysis.measure.cold_water.region import watersheds_on
from siteanalysis.measure.ground.prepared import slope_of
from siteanalysis.measure.site.footprint import footprint_of
from siteanalysis.measure.site.property import parcels_under
from siteanalysis.measure.site.slopes import ground_behind_slopes, steep_ground
from siteanalysis.rules.black_earth.screening import parcel_triggers, thresholds
from siteanalysis.schema.draft import Shape
from siteanalysis.schema.layers import Line, ParcelRow, Work, is_numbered
from siteanalysis.schema.village import ParcelRecord, Trigger
from siteanalysis.workflows.batch.proposals import PlacedProposal, place_proposals
from siteanalysis.workflows.batch.screening import Screening
from siteanalysis.workflows.batch.tasks import Progress, runner_for

_MOST_FINE_CELLS = 1_200_000


class OpenStudy:
    """What `village` finds, from the same blocks on disk, kept in memory to be asked about."""

    def __init__(self, study_file: str | PathLike[str] | None, progress: Progress | None) -> None:
        self.screening = screening = Screening(study_file)
        if screening.path.name != STUDY_FILE:
            raise InputError(
                f"{screening.path}: a saved proposal finds its study only by the name "
                f"{STUDY_FILE}. Rename the file."
            )
        reader = screening.reader
        self.folder, self.frame, self.ordinance = (
            screening.path.parent,
            reader.frame,
            screening.ordinance,
        )
        self.name = screening.study.name or self.folder.name
        self.settings, self.limits = screening.study.settings, thresholds(screening.ordinance)
        rows = reader.parcels.rows(self.frame, reader.dem_box)
        sites = [
            p.site
            for p in place_proposals(reader.proposals(), rows)
            if isinstance(p, PlacedProposal)
        ]
        with runner_for(None, screening.cache, progress) as runner:
            screened = screening.screen(rows, sites, runner, to_draw_on=True)
        self.layers, self.sheets, region = screened.index, screened.sheets, screened.region
        cold_watersheds = (
            watersheds_on(self.sheets["destinations"], region.waters.receivers) if region else []
        )
        self.watersheds = [shape for _, shape, _ in cold_watersheds]
        self.channels = shapely.STRtree(screened.channels)
        self.outlines = shapely.STRtree(np.array([row.geometry for row in rows], object))
        self.suggestions = Suggestions(rows)
        self._parcels = list(zip(rows, screened.records, strict=True))
        self._numbered = {p[0].parcel_id: p for p in self._parcels if is_numbered(p[0].parcel_id)}

    def in_feet(self, shape: Geometry) -> Geometry:
        """Convert a shape from longitude and latitude."""
        return shapely.transform(shape, self.frame.from_lonlat)

    def parcel(self, number: str) -> tuple[ParcelRow, ParcelRecord] | None:
        """Return the parcel with a number, however that is written."""
        alike = numbers_like(number, self._numbered.keys())
        return self._numbered[alike[0]] if len(alike) == 1 else None

    def parcel_at(self, point: Geometry) -> tuple[ParcelRow, ParcelRecord] | None:
        """Return the smallest parcel under a point, and of stacked ones the first."""
        under = [self._parcels[i] for i in np.sort(self.outlines.query(point, "intersects"))]
        return min(under, key=lambda parcel: parcel[1].area_sqft or 0, default=None)

    def parcels_for(self, shapes: list[Shape], chosen: list[str]) -> list[str]:
        """Return the site of some work: the parcels under it, and of stacked ones the first.

        Those that were `chosen` together stay together, so long as the work is on one of them.
        """
        if not shapes:
            return chosen
        feet = [(shape, self.in_feet(shape.geometry)) for shape in shapes]
        areas = shapely.union_all([shapely.make_valid(drawn) for _, drawn in feet if drawn.area])
        drives, trenches = (
            [Line(drawn, shape.width_ft) for shape, drawn in feet if shape.kind == kind]
            for kind in ("drives", "trenches")
        )
        footprint = footprint_of(Work(areas, drives=drives, trenches=trenches)).disturbed
        under = parcels_under(footprint, self.layers.within(footprint.bounds).parcels)
        numbers = [p.parcel_id for p in under if p.parcel_id in self._numbered]
        kept = chosen if set(chosen) & set(numbers) else []
        added = [number for number in numbers if self._numbered[number][0].status == "screened"]
        return list(dict.fromkeys([*kept, *added]))

    def triggers(self, parcel: ParcelRecord) -> list[Trigger]:
        """Return what would need a permit on a parcel."""
        return parcel_triggers(parcel, self.ordinance, self.settings)

    def heights(self, box: Box, pixel_ft: float) -> Grid | None:
        """Return heights that are fine enough to draw a box with pixels of this size."""
        sheet = self.sheets["heights"]
        if pixel_ft >= sheet.cell_ft and shapely.box(*sheet.bounds).covers(shapely.box(*box)):
            return sheet.crop(padded(box, 3 * sheet.cell_ft))
        most_cells = int(2 * shapely.box(*box).area / pixel_ft**2)
        return self._read(padded(box, 4 * max(pixel_ft, self.screening.cell_ft)), most_cells)

    def steep(self, box: Box) -> Grid | None:
        """Mark the steep ground in a box: cell by cell, unless the box is too large for that."""
        cell_ft, sheet = self.screening.cell_ft, self.sheets["steep"]
        if shapely.box(*box).area > _MOST_FINE_CELLS * cell_ft**2:
            return sheet.crop(padded(box, sheet.cell_ft))
        dem = self._read(ground_behind_slopes(box, cell_ft, self.settings), None)
        if dem is None:
            return None
        return steep_ground(slope_of(dem, self.settings)[1], self.limits.steep_pct, self.settings)

    def _read(self, box: Box, most_cells: int | None) -> Grid | None:
        return self.screening.reader.dem.read(self.frame, box, most_cells)
