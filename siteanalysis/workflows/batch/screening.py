"""Screening some of a study's parcels: the steps that the batch and the single parcel share."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import shapely

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.grid import Geometry, Grid, padded
from siteanalysis.errors import InputError
from siteanalysis.io.cache import GridCache
from siteanalysis.io.ordinance_file import read_ordinance
from siteanalysis.io.site_file import STUDY_FILE, file_meant, nearest_study, read_study_file
from siteanalysis.io.village import VillageReader
from siteanalysis.launching import command_line
from siteanalysis.measure.cold_water.region import Region
from siteanalysis.measure.cold_water.ways import BlockWays
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.parcels.blocks import map_sheets
from siteanalysis.measure.parcels.layer_index import LayerIndex
from siteanalysis.measure.parcels.locations import WETLAND_SEARCH_FT
from siteanalysis.measure.site import cautions
from siteanalysis.rules.black_earth.decision import notices
from siteanalysis.rules.black_earth.screening import thresholds
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import Parcel, ParcelRow
from siteanalysis.schema.result import Provenance
from siteanalysis.schema.village import ParcelRecord
from siteanalysis.workflows.batch.measuring import AreaMeasurer
from siteanalysis.workflows.batch.parcel_records import parcel_records, parcel_table
from siteanalysis.workflows.batch.region import route_region
from siteanalysis.workflows.batch.tasks import Runner
from siteanalysis.workflows.steps.outputs import provenance

_SCREENED_LAYERS = ("soils", "cold_water", "streams", "wetlands", "floodplain")


@dataclass(frozen=True)
class Screened:
    """A record for each row, cold water for each extra site, and the grids for a map."""

    records: list[ParcelRecord]
    site_cold: list[ColdWater]
    index: LayerIndex
    region: Region | None
    sheets: dict[str, Grid]
    channels: list[Geometry]
    ways: BlockWays
    area_of_row: list[int | None]


class Screening:
    """An open study."""

    def __init__(self, study_file: str | PathLike[str] | None) -> None:
        path = nearest_study(Path()) if study_file is None else Path(study_file)
        if path is None:
            raise InputError(
                f"There is no {STUDY_FILE} in this folder or above it. Go to the study's folder, "
                f"or name its file. `{command_line('init')}` starts a study."
            )
        # Workers elsewhere have another current folder.
        self.path = file_meant(path, STUDY_FILE).absolute()
        self.log = InputLog()
        self.study = read_study_file(self.path, self.log)
        self.ordinance = read_ordinance(self.study.settings.ordinance, self.log)
        self.reader = VillageReader(self.path, self.study, self.log)
        self.cache = GridCache(self.path.parent / "data" / "processed")
        self.cell_ft = self.reader.dem.cell_ft(self.reader.frame, self.reader.dem_box)

    def screen(
        self,
        rows: list[ParcelRow],
        sites: list[Geometry],
        runner: Runner,
        *,
        to_draw_on: bool = False,
    ) -> Screened:
        """Measure the rows' ground, each outline once, and trace the water of some other sites.

        A map `to_draw_on` needs the channels, roads and buildings too.
        """
        reader, settings, log = self.reader, self.study.settings, self.log
        shapes = [row.geometry for row in rows if row.geometry is not None]
        distinct = {id(shape): shape for shape in [*shapes, *sites]}
        areas = np.array([*distinct.values()], object)
        number_of = {key: number for number, key in enumerate(distinct)}
        box = tuple(shapely.total_bounds(areas)) if areas.size else reader.dem_box
        runner.progress("Reading layers", 0, 1)
        for_work = bool(sites) or to_draw_on
        lots = [Parcel(row.parcel_id, row.geometry) for row in rows if for_work and row.geometry]
        around = reader.surroundings(padded(box, WETLAND_SEARCH_FT), lots, {}, for_work=for_work)
        index = LayerIndex(around)
        runner.progress("Reading layers", 1, 1)
        runner.progress("Routing the region", 0, 1)
        router = Router(around.drains, settings.terrain_engine, self.cache.get_or_compute)
        region = route_region(reader, router, around)
        sheets = map_sheets(box, reader.dem_box, self.cell_ft)
        if region:
            sheets["destinations"] = region.sheet(self.cell_ft)
        runner.progress("Routing the region", 1, 1)
        measurer = AreaMeasurer(
            reader=reader,
            index=index,
            region=region,
            sheets=sheets,
            limits=thresholds(self.ordinance),
            settings=settings,
            keeps_channels=to_draw_on,
        )
        measured = measurer.measure(areas, self.cell_ft, runner, log)
        area_of_row = [number_of.get(id(row.geometry)) for row in rows]
        table = parcel_table(rows, area_of_row, measured, around, self.ordinance)
        self._note_limits()
        return Screened(
            records=parcel_records(table),
            site_cold=[measured.cold[number_of[id(site)]] for site in sites],
            index=index,
            region=region,
            sheets=sheets,
            channels=measured.channels,
            ways=measured.ways,
            area_of_row=area_of_row,
        )

    def _note_limits(self) -> None:
        layers = self.study.layers
        self.log.extend(cautions.about_a_study(self.cell_ft, self.study.settings))
        if missing := [key for key in _SCREENED_LAYERS if not getattr(layers, key)]:
            self.log.warn(
                "layers_missing",
                f"The study has no layer of these, so they are not measured: {', '.join(missing)}.",
            )

    def notices(self) -> list[str]:
        """Return what every report says once."""
        return notices(0, self.ordinance, invented=self.study.settings.invented_data)

    def provenance(self) -> Provenance:
        """Return the record of what has been read."""
        return provenance(
            self.log, self.reader.frame.name, self.study.settings, self.ordinance.name
        )
