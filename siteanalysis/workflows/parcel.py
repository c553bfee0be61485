"""One parcel's answer, before there is a plan."""

from os import PathLike

from siteanalysis.errors import InputError
from siteanalysis.ingest.parcel_search import features_for
from siteanalysis.model.village import ParcelResult
from siteanalysis.ordinance.screening import parcel_triggers, thresholds
from siteanalysis.workflows.screening import Screening
from siteanalysis.workflows.tasks import runner_for


def screen_parcel(parcel: str, study_file: str | PathLike[str] | None = None) -> ParcelResult:
    """Find what would trigger a permit on a parcel. The figures are those of `screen_village`.

    Parameters
    ----------
    parcel
        Its number, with or without dashes, or its address.
    study_file
        The study. By default, the nearest siteanalysis.toml at or above the current folder.

    Raises
    ------
    InputError
        If an input cannot be used, or if no parcel or more than one fits.
    """
    screening = Screening(study_file)
    reader, settings = screening.reader, screening.study.settings
    table, frame = reader.parcels, reader.frame
    numbers = features_for(table, parcel)
    [row] = table.rows(frame, reader.dem_box, numbers)
    if row.geometry is None:
        raise InputError(f"{table.file.path}: '{parcel}' cannot be measured. {row.note}")
    # The neighbours say whether other numbers are stacked on the same ground.
    near = {feature.number for feature in table.file.features(frame, box=row.geometry.bounds)}
    rows = table.rows(frame, reader.dem_box, sorted(near.union(numbers)))
    row = next(row for row in rows if numbers[0] in row.numbers)
    with runner_for(None, screening.cache, None) as runner:
        [record] = screening.screen([row], [], runner, mapped=False).records
    return ParcelResult(
        invented_data=settings.invented_data,
        thresholds=thresholds(screening.law),
        parcel=record,
        triggers=parcel_triggers(record, screening.law, settings),
        warnings=screening.notes.warnings,
        notices=screening.notices(),
        provenance=screening.provenance(),
    )
