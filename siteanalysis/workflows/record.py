"""The record job: a saved proposal or a table of past permits in; the permit record updated."""

import datetime
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast, get_args

import shapely

from siteanalysis.core.questions import texts_of
from siteanalysis.errors import InputError
from siteanalysis.io.permits.placing import converted
from siteanalysis.io.permits.table import PermitTable, read_permits, record_bytes, row_bytes
from siteanalysis.io.permits.written import ask_about_lost, log_of, lost_rows
from siteanalysis.io.site_file import (
    SITE_FILE,
    cache_for,
    file_meant,
    name_of,
    nearest_study,
    read_site_file,
    read_study_file,
    record_path,
    study_meant,
)
from siteanalysis.io.study import StudyReader
from siteanalysis.io.village import VillageReader
from siteanalysis.measure.site import record_matching as matching
from siteanalysis.measure.site.property import parcels_of
from siteanalysis.measure.site.recorded_paving import ask_where, proposed_paving
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.permit_record import (
    PermitEntry,
    RecordedPermit,
    RecordResult,
    RecordStatus,
)
from siteanalysis.schema.toml_table import as_choice
from siteanalysis.storage.shared_file import append, replace_whole, sole_writer
from siteanalysis.workflows.evaluation import Evaluation, evaluate
from siteanalysis.workflows.steps.outputs import dated
from siteanalysis.workflows.steps.site_memory import open_site

_TABLES = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xls", ".ods")
# Each permit to put in the record, with the row that it takes the place of, if any.
_Changes = list[tuple[int | None, RecordedPermit]]


def record_permits(
    file: str | PathLike[str],
    *,
    status: str | None = None,
    date: datetime.date | str | None = None,
    permit: str | None = None,
    study_file: str | PathLike[str] | None = None,
) -> RecordResult:
    """Put a saved proposal, or a CSV of past permits, in the study's permit record.

    Recording the same thing again updates its row.

    Parameters
    ----------
    file
        A site file, a folder with a site.toml, or a CSV.
    status
        "approved", "built" or "withdrawn". A proposal that is new to the record is approved, by
        default. For a CSV, it is that of the rows which give none.
    date, permit
        A proposal's date, instead of today's, and its permit number.
    study_file
        A CSV's study. By default, the nearest siteanalysis.toml at or above the current folder.

    Raises
    ------
    InputError
        If an input cannot be used, or the record cannot be written. It is then as it was.
    """
    path, status = Path(file), as_choice(status)
    if status not in (None, *get_args(RecordStatus)):
        raise InputError(f"The status '{status}' should be approved, built or withdrawn.")
    known_status = cast(RecordStatus | None, status)
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path}: save the sheet of permits as CSV, and give that file.")
    if path.suffix.lower() not in _TABLES:
        if study_file:
            raise InputError(f"{path}: a site file finds its own study. Leave the study out.")
        day = None if date is None else dated(date)
        return _record_site(file_meant(path, SITE_FILE), known_status, day, (permit or "").strip())
    if date or permit:
        raise InputError(f"{path}: a table's dates and permit numbers go in its own columns.")
    return _import(path, known_status, study_meant(study_file))


def _record_site(
    path: Path, status: RecordStatus | None, day: datetime.date | None, number: str
) -> RecordResult:
    log = InputLog()
    file, study = read_site_file(path, log), nearest_study(path.parent)
    if not (study or file.settings.permit_record):
        raise InputError(
            f"{path}: it is in no study, so there is no permit record. Move its folder into the "
            "study's, or give permit_record under [settings]."
        )
    record = record_path(file.settings, study or path)
    # What the work adds does not turn on the record, which may not be there yet.
    settings = file.settings.model_copy(update={"permit_record": None})
    file = file.model_copy(update={"name": name_of(file, path), "settings": settings})
    site = open_site(path, file, cache_for(path.parent), log)
    proposed = replace(_as_permit(evaluate(site.prepared, site.proposal), path), permit=number)

    def changes(rows: list[RecordedPermit]) -> _Changes:
        place = matching.row_of_proposal(rows, proposed)
        row = None if place is None else rows[place]
        if row is None and status == "withdrawn":
            raise InputError(f"{path}: it is not in the record, so cannot be withdrawn.")
        stays_built = row is not None and row.status == "built"
        new_status = status or ("built" if stays_built else "approved")
        kept_day = row.date if row and row.status == new_status else None
        return [(place, replace(proposed, status=new_status, date=dated(day or kept_day)))]

    return _change(record, site.reader, changes, [])


def _as_permit(evaluation: Evaluation, path: Path) -> RecordedPermit:
    site, layers, work = evaluation.site.outline, evaluation.layers, evaluation.work
    new = work.figures.new_impervious_sqft
    if new.question and (new.measured is None or math.isinf(new.high)):
        raise InputError(
            f"{path}: it cannot be recorded until its new impervious area is known. "
            f"{new.question.text}"
        )
    parcels = parcels_of(layers, site, work.footprint.disturbed)
    return replace(
        proposed_paving(work, layers, evaluation.proposal.facts, site).permit,
        parcel_ids=tuple(dict.fromkeys(parcel.parcel_id for parcel in parcels if parcel.parcel_id)),
        parcel=shapely.union_all([parcel.geometry for parcel in parcels]) or layers.boundary,
    )


def _import(path: Path, status: RecordStatus | None, study_path: Path) -> RecordResult:
    log = InputLog()
    study = read_study_file(study_path, log)
    table = read_permits(path, "the table of permits", status)
    if not table.permits:
        raise InputError(f"{path}: it has no permits in it.")
    reader = VillageReader(study_path, study, log)
    permits = [replace(each, other_cells={}) for each in reader.placed(table.permits, path)]
    assumed = []
    if table.loose_area_column:
        assumed.append(
            f"The column '{table.loose_area_column}' is the sq ft that each permit added."
        )
    if table.dates_guessed:
        assumed.append("The dates were read with the month first, as in the United States.")
    if study.settings.ordinance_adopted is None:
        assumed.append(
            "Every permit counts, whatever its date. If some came before the ordinance, give "
            "ordinance_adopted under [settings]."
        )

    def changes(rows: list[RecordedPermit]) -> _Changes:
        places = matching.rows_of_past_permits(rows, permits)
        return [
            (place, permit if place is None else _never_reopened(rows[place], permit))
            for place, permit in zip(places, permits, strict=True)
        ]

    return _change(record_path(study.settings, study_path), reader, changes, assumed)


def _never_reopened(row: RecordedPermit, permit: RecordedPermit) -> RecordedPermit:
    """Keep an old table from undoing what has been built or withdrawn since."""
    return row if permit.status == "approved" != row.status else permit


def _change(
    path: Path,
    reader: StudyReader,
    changes: Callable[[list[RecordedPermit]], _Changes],
    assumed: list[str],
) -> RecordResult:
    """Read the record, change it and write it, with nobody else writing in between."""
    with sole_writer(path):
        table = read_permits(path, "the permit record") if path.exists() else PermitTable()
        rows, entries, written = reader.placed(table.permits, path), [], []
        for place, permit in changes(rows):
            before = None if place is None else rows[place]
            after = permit if before is None else matching.updated(before, permit)
            if place is None:
                rows.append(after)
            else:
                rows[place] = after
            entries.append(_entry(before, after))
            written += [] if entries[-1].change == "unchanged" else [after]
        to_lonlat = reader.frame.to_lonlat
        table = replace(table, permits=[converted(row, to_lonlat) for row in rows])
        replace_whole(path, record_bytes(table))
        # The log outlasts a spreadsheet that saves an old copy over the record.
        with suppress(OSError):
            append(log_of(path), row_bytes(converted(r, to_lonlat) for r in written))
        lost = lost_rows(path, table.permits)
    unplaced = [row for row in rows if row.ground is None and row.status != "withdrawn"]
    questions = [ask_about_lost(path, lost)] if lost else []
    questions += [*map(ask_where, unplaced), *matching.about_lookalikes(rows)]
    return RecordResult(
        record_file=os.path.normpath(path),
        entries=entries,
        questions=texts_of(questions),
        question_details=questions,
        assumptions=assumed,
    )


def _entry(before: RecordedPermit | None, after: RecordedPermit) -> PermitEntry:
    return PermitEntry(
        change="added"
        if before is None
        else "unchanged"
        if matching.is_unchanged(before, after)
        else "updated",
        permit=after.permit,
        name=after.name,
        parcel_ids=list(after.parcel_ids),
        date=after.date,
        status=after.status,
        new_impervious_sqft=after.sqft,
        replaced_sqft=before.sqft if before and before.sqft != after.sqft else None,
    )
