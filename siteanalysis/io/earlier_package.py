"""Reading the package that a resubmittal is compared with."""

from pathlib import Path

from pydantic import ValidationError

from siteanalysis.errors import InputError
from siteanalysis.io.files.text import read_text
from siteanalysis.schema.package import RECORD_FILE, EarlierPackage, PackageRecord
from siteanalysis.schema.result import SiteResult
from siteanalysis.storage.file_list import RESULT_FILE


def read_earlier_package(place: Path) -> EarlierPackage:
    """Read an output folder, which may be named by any file in it."""
    folder = place.parent if place.is_file() else place
    path = folder / RESULT_FILE
    if not path.is_file():
        raise InputError(
            f"{place}: there is no {RESULT_FILE} here to compare with. "
            "Give the folder that the earlier report was written to."
        )
    try:
        result = SiteResult.model_validate_json(read_text(path, "the earlier result"))
        record, path = None, folder / RECORD_FILE
        if path.is_file():
            record = PackageRecord.model_validate_json(read_text(path, "the earlier package"))
    except ValidationError:
        raise InputError(
            f"{path}: this is not as `report` or `site` writes it, so nothing can be compared. "
            "Give the folder that the earlier report was written to."
        ) from None
    return EarlierPackage(result, record)
