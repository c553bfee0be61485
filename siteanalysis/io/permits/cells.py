"""A permit's date, area, status and shape, as people and spreadsheets write them.

Each reader raises a ValueError with the remedy, for the caller to put after the row and column.
"""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.io.files.text import field_key, has_decimal_comma
from siteanalysis.schema.permit_record import RecordStatus

_STATUSES: dict[str, RecordStatus] = {
    **dict.fromkeys(["approved", "issued", "permitted", "notbuilt", "open", "active"], "approved"),
    **dict.fromkeys(["built", "constructed", "complete", "completed", "final", "finaled"], "built"),
    **dict.fromkeys(["withdrawn", "denied", "void", "cancelled", "canceled"], "withdrawn"),
}
_IS_BUILT: dict[str, RecordStatus] = {
    **dict.fromkeys(["yes", "y", "true", "1", "x"], "built"),
    **dict.fromkeys(["no", "n", "false", "0"], "approved"),
}
_TIME = re.compile(r"(?i)[T ]\s*\d\d?:\d\d.*$")
_TWO_NUMBERS_AND_A_YEAR = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})\b")
_PLAIN_DATES = (
    *("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%d %b %y", "%d %B %y", "%b %d %y"),
)
# A spreadsheet counts days from this one.
_SERIAL_ZERO = datetime.date(1899, 12, 30)
_FIRST_YEAR = 1900
_SQFT = re.compile(r"(?i)\s*(sq\.?\s*f(ee)?t\.?|square feet|s\.?f\.?|ft[2²])$")
_MOST_SQFT = 1e9


def status_of(text: str, *, is_yes_or_no: bool = False) -> RecordStatus:
    """Read a status. Under a column named "built", it may be yes or no."""
    known = _STATUSES | _IS_BUILT if is_yes_or_no else _STATUSES
    if field_key(text) not in known:
        raise ValueError("Write approved, built or withdrawn.")
    return known[field_key(text)]


def sqft_of(text: str) -> float:
    """Read an area, with or without separators and its unit."""
    digits = _SQFT.sub("", text).strip()
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        raise ValueError("That may be thousands or decimals. Write it with no point.")
    if has_decimal_comma(digits):
        digits = digits.replace(".", "").replace(",", ".")
    if re.fullmatch(r"\d{1,3}([,\s']\d{3})+(\.\d*)?", digits):
        digits = re.sub(r"[,\s']", "", digits)
    if (
        not re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE]\+?\d\d?)?", digits)
        or float(digits) > _MOST_SQFT
    ):
        raise ValueError(
            "Write the sq ft that it adds, as 7500. Paving that is removed offsets none."
        )
    return float(digits)


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Tell whether a column's dates put the day before the month. None is that they do not show."""
    found = [match for text in texts if (match := _TWO_NUMBERS_AND_A_YEAR.match(text))]
    if any(int(match[3]) > 12 for match in found):
        return False
    if any(int(match[1]) > 12 or match[2] == "." for match in found):
        return True
    return None if any(int(match[1]) != int(match[3]) for match in found) else False


def date_of(text: str, *, day_first: bool) -> datetime.date:
    """Read a date, without any time of day."""
    plain = _TIME.sub("", text)
    if re.fullmatch(r"\d{5}(\.\d+)?", plain):
        return _SERIAL_ZERO + datetime.timedelta(int(float(plain)))
    forms: tuple[str, ...] = _PLAIN_DATES
    if _TWO_NUMBERS_AND_A_YEAR.fullmatch(plain):
        order = "%d %m" if day_first else "%m %d"
        forms = (f"{order} %y", f"{order} %Y")
    words = " ".join(re.findall(r"[A-Za-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", plain)))
    for form in forms if len(words) >= len("1 1 27") else ():
        with suppress(ValueError):
            day = datetime.datetime.strptime(words, form).date()
            if day.year >= _FIRST_YEAR and (form != "%Y%m%d" or len(words) == len("20270515")):
                return day
    raise ValueError("Write it as 2027-05-15.")


def shape_of(text: str) -> Geometry:
    """Read a shape, in longitude and latitude."""
    try:
        shape = shapely.from_wkt(text)
    except (shapely.errors.ShapelyError, NotImplementedError):
        raise ValueError("It is not a whole shape in WKT. Export it again, or clear it.") from None
    if not (abs(shapely.get_coordinates(shape)) <= (180, 90)).all():
        raise ValueError("Export it in longitude and latitude (EPSG:4326), or clear it.")
    return shapely.force_2d(shape)
