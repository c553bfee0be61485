"""Published NRCS tables.

curve_numbers.csv is TR-55 (1986) tables 2-2a to 2-2c; rainfall_24h.csv holds the cumulative 24-hour
distributions; unit_hydrograph.csv is NEH 630 table 16-1.
"""

import csv
from functools import cache
from importlib.resources import files


@cache
def read_table(name: str) -> list[dict[str, str]]:
    """Return the rows of one table."""
    text = files(__name__).joinpath(f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
