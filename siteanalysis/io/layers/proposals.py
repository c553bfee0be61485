"""A layer of proposed footprints, with each one's facts as attributes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError
from siteanalysis.io.files.text import field_key, has_decimal_comma
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.layers.cover_names import cover_name
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.shapes import WIDTH_FIELDS, footprint_shapes
from siteanalysis.io.spatial.vectors import Feature, VectorFile
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import LineLayer

_SITE_FACTS = (
    *("parcel_ids", "existing_use", "predominantly_developed", "existing_impervious_sqft"),
    *("impervious_added_since_adoption_sqft", "cold_water"),
)
_PROPOSAL_FACTS = (
    *("new_impervious_sqft", "longest_drive_ft", "cut_fill_cuyd", "channel_disturbed_ft"),
    *("land_use", "subdivision_plat", "certified_survey_map", "lots", "impervious_per_lot_sqft"),
    *("street_reconstruction", "cover", "exemption", "building_only", "local_government"),
    *("village_requires", "steepest_slope_pct", "exempt_work_only"),
    *("common_plan_sqft", "pasture_or_forestry"),
    *("other_work_sqft", "other_work_cuyd", "other_work_channel_ft", "other_work_slope_pct"),
)
_TOTALS = ("new_impervious_sqft", "cut_fill_cuyd", "channel_disturbed_ft", "lots")
_UNITS = ("_sqft", "_ft", "_cuyd", "_pct")
_SHAPEFILE_LETTERS = 10


@dataclass(frozen=True)
class Drawn:
    """One proposal of the layer, or the `fault` that keeps it from being one."""

    name: str
    footprint: Geometry | None = None
    file: SiteFile | None = None
    fault: str = ""


def read_proposals(file: VectorFile, layer: LineLayer, frame: CoordinateSystem) -> list[Drawn]:
    """Return each proposal. Features with the same name are one piece of work."""
    if file.is_drawing:
        raise InputError(
            f"{file.path}: a drawing has no attributes. Give proposals as a GeoPackage."
        )
    name = file.field(None, ("name", "project", "proposal"))
    width = file.field(layer.width_field, WIDTH_FIELDS)
    facts = _fact_columns(file)
    if unread := [column for column in file.fields if column not in (name, width, *facts.values())]:
        file.log.warn(
            "unread_columns",
            f"{file.path.name}: these columns are not facts of a proposal, and were not read: "
            f"{', '.join(unread)}.",
        )
    together: dict[str, list[Feature]] = defaultdict(list)
    for feature in file.features(frame, [name, width, *facts.values()], keep_blank=True):
        together[feature.values[name] or f"Feature {feature.number}"].append(feature)
    amounts = [column for fact, column in facts.items() if fact.endswith(_UNITS)]
    is_comma = any(
        _is_decimal_comma(feature.values[column])
        for features in together.values()
        for feature in features
        for column in amounts
    )
    proposals = []
    for title, features in together.items():
        try:
            shapes = [s for f in features for s in footprint_shapes(file, f, width, layer.width_ft)]
            footprint = polygonal(shapely.union_all(shapes))
            if footprint.area < 0.5 or any(feature.geometry.is_empty for feature in features):
                raise InputError("a feature of it has no area.")
            stated = _site_file(features, facts, file.path, is_comma)
            proposals.append(Drawn(title, footprint, stated))
        except InputError as error:
            fault = " ".join(str(error).removeprefix(f"{file.path}:").split())
            proposals.append(Drawn(title, fault=fault[:1].upper() + fault[1:]))
    return proposals


def _fact_columns(file: VectorFile) -> dict[str, str]:
    """Match columns to facts by name, or by as much of one name alone as a Shapefile keeps."""
    columns, names = {}, (*_SITE_FACTS, *_PROPOSAL_FACTS)
    for column in file.fields:
        fits = [name for name in names if field_key(name) == field_key(column)]
        if not fits and len(column) == _SHAPEFILE_LETTERS:
            fits = [name for name in names if name.startswith(column.lower())]
        if field_key(column) in ("parcelid", "parcelno"):
            fits = ["parcel_ids"]
        if len(fits) == 1:
            columns[fits[0]] = column
    return columns


def _amount(fact: str, text: str, is_comma: bool) -> str:
    """Spell a number with a decimal point. `is_comma` says that the table has decimal commas."""
    if is_comma and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise InputError(
            f"its {fact} is {text}, which may be thousands or decimals, since the layer has "
            "decimal commas. Write it with no separator, or with fewer decimals."
        )
    plain = re.sub(r"(?<=\d)[\s'](?=\d{3})", "", text)
    return plain.replace(".", "").replace(",", ".") if _is_decimal_comma(text) else plain


def _is_decimal_comma(text: str) -> bool:
    return has_decimal_comma(text) and bool(re.fullmatch(r"\d+([.\s']\d{3})*,\d+", text))


def _site_file(
    features: list[Feature], facts: dict[str, str], path: Path, is_comma: bool
) -> SiteFile:
    tables: dict[str, dict[str, Any]] = {"site": {}, "proposal": {}}
    for fact, column in facts.items():
        texts = sorted({feature.values[column] for feature in features} - {""})
        value: Any = texts[0] if texts else None
        if fact in ("parcel_ids", "village_requires"):
            value = [word for text in texts for word in re.split(r"\s*[,;]\s*", text) if word]
        elif texts[1:]:
            raise InputError(f"its features disagree on {fact}: {' and '.join(texts)}.")
        elif (
            fact in _TOTALS
            and sum(feature.values[column] not in ("", "0") for feature in features) > 1
        ):
            raise InputError(f"several of its features give {fact}. Give the total on one of them.")
        elif fact == "lots" and value and (whole := re.fullmatch(r"(\d+)([.,]0{1,2})?", value)):
            value = int(whole[1])
        elif fact.endswith(_UNITS) and value:
            value = _amount(fact, value, is_comma)
        elif fact == "cover" and value:
            value = cover_name(value, "its cover")
        if value is not None:
            tables["site" if fact in _SITE_FACTS else "proposal"][fact] = value
    return validated(SiteFile, tables, path)
