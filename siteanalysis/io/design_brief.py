"""Reading the [design] table's files: its figures, and its shapes."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.design.land import DrawnBrief
from siteanalysis.io.files.inputs import record_file
from siteanalysis.io.files.text import read_toml
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.site import SiteReader
from siteanalysis.io.works import read_lots
from siteanalysis.schema.design_brief import DesignDefaults
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.toml_table import as_choice

_BUILDINGS = re.compile(r"(?i)bldg|building|roof|house")


def read_defaults(path: Path | None, log: InputLog) -> DesignDefaults:
    """Return the program's figures, under a user's own file if one is named."""
    text = files("siteanalysis.design").joinpath("defaults.toml").read_text(encoding="utf-8")
    if path is None:
        return DesignDefaults.model_validate(tomllib.loads(text))
    own = {as_choice(key): value for key, value in read_toml(path, "design.defaults").items()}
    record_file(log, "design.defaults", path)
    return validated(DesignDefaults, tomllib.loads(text) | own, path)


def read_brief(file: SiteFile, reader: SiteReader, site: Geometry) -> DrawnBrief:
    """Read the shapes. Unless they are given, buildings are the impervious layers so named."""
    brief, paved = file.design, file.proposal.impervious
    buildings = brief.buildings
    if not buildings and paved and (names := list(filter(_BUILDINGS.search, paved.layer))):
        buildings = paved.model_copy(update={"layer": names})
    clear = [reader.area(layer, "design.keep_clear") for layer in brief.keep_clear]
    return DrawnBrief(
        pond_at=reader.places(brief.pond_at, "design.pond_at") if brief.pond_at else [],
        keep_clear=shapely.union_all(clear),
        buildings=reader.area(buildings, "design.buildings") if buildings else None,
        lots=tuple(read_lots(file, reader, site)),
    )
