"""Screening some of a study's parcels: the steps that the batch and the single parcel share."""

from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd
import shapely

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.grid import Geometry, Grid, padded
from siteanalysis.io.cache import GridCache
from siteanalysis.io.files.text import require_file
from siteanalysis.io.ordinance_file import read_ordinance
from siteanalysis.io.site_file import existing_record, read_study_file, study_meant
from siteanalysis.io.village import VillageReader
from siteanalysis.measure.cold_water.region import Region
from siteanalysis.measure.cold_water.ways import BlockWays
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.parcels.blocks import map_sheets
from siteanalysis.measure.parcels.layer_index import LayerIndex
from siteanalysis.measure.parcels.locations import WETLAND_SEARCH_FT
from siteanalysis.measure.site import cautions
from siteanalysis.measure.site.recorded_paving import ask_where
from siteanalysis.rules.black_earth.decision import notices
from siteanalysis.rules.black_earth.screening import thresholds
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import Parcel, ParcelRow
from siteanalysis.schema.permit_record import RecordedPermit
from siteanalysis.schema.result import Provenance
from siteanalysis.schema.village import ParcelRecord
from siteanalysis.workflows.batch.measuring import AreaMeasurer
from siteanalysis.workflows.batch.parcel_records import (
    parcel_records,
    parcel_table,
    recorded_columns,
)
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
        # Workers elsewhere have another current folder, so this is absolute.
        self.path = study_meant(study_file)
        self.log = InputLog()
        self.study = read_study_file(self.path, self.log)
        self.ordinance = read_ordinance(self.study.settings.ordinance, self.log)
        self.reader = VillageReader(self.path, self.study, self.log)
        self.cache = GridCache(self.path.parent / "data" / "processed")
        self.cell_ft = self.reader.dem.cell_ft(self.reader.frame, self.reader.dem_box)
        self._permits: tuple[object, list[RecordedPermit]] = (None, [])
        for permit in self.permits() or []:
            if permit.ground is None and permit.status != "withdrawn":
                question = ask_where(permit)
                self.log.warn(question.code, question.words)

    def permits(self) -> list[RecordedPermit] | None:
        """Return the permit record as it is now, or None if the study has none."""
        path = existing_record(self.study.settings, self.path)
        if path is None:
            return None
        require_file(path, "settings.permit_record")
        stamp = path.stat().st_size, path.stat().st_mtime_ns
        if stamp != self._permits[0]:
            self._permits = stamp, self.reader.recorded_permits(path)
        return self._permits[1]

    def with_latest_paving(self, row: ParcelRow, record: ParcelRecord) -> ParcelRecord:
        """Return a parcel's record with whatever has been recorded since it was screened."""
        permits = self.permits()
        if permits is None:
            return record
        columns = recorded_columns([row], permits)
        return record.model_copy(update={name: values[0] for name, values in columns.items()})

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
        if (permits := self.permits()) is not None:
            table = table.join(pd.DataFrame(recorded_columns(rows, permits), dtype=object))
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
