"""TR-55 covers, as people spell them."""

from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.hydrology.covers import covers
from siteanalysis.schema.toml_table import as_choice


def cover_name(text: str, where: str) -> str:
    """Return the full name of a TR-55 cover."""
    name = as_choice(text)
    if name not in covers():
        raise InputError(
            f"{where} is '{text}', which is not a TR-55 cover.{did_you_mean(name, covers())} "
            "The usual ones are open_space, row_crops, pasture, meadow, brush, woods and farmstead."
        )
    return covers()[name].name
