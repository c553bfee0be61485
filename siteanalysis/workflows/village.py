"""The batch job: the cold-water watersheds, and a screening of every parcel."""

import datetime
from collections import Counter
from os import PathLike
from pathlib import Path

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.measure.cold_water.region import watersheds_on
from siteanalysis.rules.black_earth.screening import parcel_triggers, thresholds
from siteanalysis.schema.display import is_notebook, keep_for_map
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import ColdWatershed, ParcelRecord, VillageResult
from siteanalysis.workflows.batch.changes import changes_since, read_earlier
from siteanalysis.workflows.batch.cold_water_scene import cold_water_scene
from siteanalysis.workflows.batch.proposals import (
    PlacedProposal,
    evaluate_proposals,
    place_proposals,
)
from siteanalysis.workflows.batch.screening import Screening
from siteanalysis.workflows.batch.tasks import Progress, runner_for
from siteanalysis.workflows.steps.outputs import dated, write_outputs

_COUNTED = ("cold_water", "steep_slope", "long_channel", "simplified_checklist")


def screen_village(
    study_file: str | PathLike[str] | None = None,
    out_dir: str | PathLike[str] | None = None,
    *,
    since: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    pdf: bool = False,
    date: datetime.date | str | None = None,
    progress: Progress | None = None,
) -> VillageResult:
    """Map the cold-water watersheds, and find what would trigger a permit on every parcel.

    Finished blocks are kept in the study's data/processed, so a run that is stopped resumes.

    Parameters
    ----------
    study_file
        The study. By default, the nearest siteanalysis.toml at or above the current folder.
    out_dir
        Where to write parcels.csv, village.gpkg, map.html and result.json. With None, they are not.
    since
        An earlier run's folder. The parcels whose answers differ are listed in `changes`.
    scheduler
        A dask scheduler's address, or "local". Workers must see the DEM at the same path.
    pdf, date
        Whether to write cold_water.pdf too, and the date to print on it instead of today's.
    progress
        Called with what is being done, how many are finished, and how many there are.

    Raises
    ------
    InputError
        If an input cannot be used. One bad parcel is no error: its row gives the reason.
    """
    day, screening = dated(date), Screening(study_file)
    reader, settings, log = screening.reader, screening.study.settings, screening.log
    earlier = None if since is None else read_earlier(Path(since))
    with runner_for(scheduler, screening.cache, progress) as runner:
        rows = reader.parcels.rows(reader.frame, reader.dem_box)
        proposals = place_proposals(reader.proposals(), rows)
        placed = [each for each in proposals if isinstance(each, PlacedProposal)]
        screened = screening.screen(rows, [each.site for each in placed], runner)
        evaluated = iter(evaluate_proposals(placed, screening, screened, runner))
    runner.progress("Drawing the map", 0, 1)
    records, sheets, region = screened.records, screened.sheets, screened.region
    outlines = watersheds_on(sheets["destinations"], region.waters.receivers) if region else []
    watersheds = [shape for _, shape, _ in outlines]
    cold_water = cold_water_scene(screening, screened, rows, watersheds)
    numbered = [record for record in records if record.status in ("screened", "same_ground")]
    _warn_of_rows(records, log)
    result = VillageResult(
        name=screening.study.name or screening.path.parent.name,
        invented_data=settings.invented_data,
        thresholds=thresholds(screening.ordinance),
        input_rows=len(reader.parcels.ids),
        acres=round(
            sum(r.area_sqft or 0 for r in numbered if r.status == "screened") / SQFT_PER_ACRE, 1
        ),
        counts={"status": Counter(record.status for record in records)}
        | {column: Counter(getattr(record, column) for record in numbered) for column in _COUNTED},
        parcels=records,
        watersheds=_watersheds(outlines, numbered),
        triggers=parcel_triggers(None, screening.ordinance, settings),
        proposals=[
            next(evaluated) if isinstance(each, PlacedProposal) else each for each in proposals
        ],
        changes=None if earlier is None else changes_since(earlier, records),
        warnings=log.warnings,
        warning_details=log.warning_details,
        notices=screening.notices(),
        provenance=screening.provenance(),
    )
    scene = VillageScene(
        frame=reader.frame,
        heights=sheets["heights"],
        steep=sheets["steep"],
        parcels=[row.geometry for row in rows],
        watersheds=watersheds,
        proposals=[
            each.footprint if isinstance(each, PlacedProposal) else None for each in proposals
        ],
        around=screened.index.whole,
        cold_water=cold_water,
    )
    if is_notebook():
        keep_for_map(result, scene)
    if out_dir is not None:
        from siteanalysis.render.village_files import village_files

        files = village_files(result, scene, reader.frame.crs)
        if pdf:
            from siteanalysis.render.paper.office import cold_water_pdf

            files["cold_water.pdf"] = cold_water_pdf(
                result, scene, day, screening.ordinance.sections.thermal
            )
        result = write_outputs(Path(out_dir), result, files, log)
    runner.progress("Drawing the map", 1, 1)
    return result


def _watersheds(
    outlines: list[tuple[Receiver, Geometry, bool]], parcels: list[ParcelRecord]
) -> list[ColdWatershed]:
    counts = Counter(
        (parcel.cold_water_stream or "", parcel.cold_water_class or "")
        for parcel in parcels
        if parcel.cold_water == "yes"
    )
    return [
        ColdWatershed(
            name=receiver.name,
            water_class=receiver.water_class,
            acres=round(shape.area / SQFT_PER_ACRE, 1),
            complete=complete,
            parcels=counts[receiver],
        )
        for receiver, shape, complete in outlines
    ]


def _warn_of_rows(records: list[ParcelRecord], log: InputLog) -> None:
    if failed := sum(record.status == "failed" for record in records):
        log.warn(
            "rows_not_measured",
            f"{failed:,} row(s) could not be measured. Their note column says why.",
        )
    if missed := sum(record.dem_fraction not in (None, 1) for record in records):
        log.warn(
            "dem_misses_parcels",
            f"The DEM misses some or all of {missed:,} parcel(s). See dem_fraction.",
        )
