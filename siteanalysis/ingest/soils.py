"""Soil surveys: map-unit polygons, with their hydrologic groups."""

import re
from collections import defaultdict
from pathlib import Path

from siteanalysis.errors import InputError
from siteanalysis.ingest.crs import System
from siteanalysis.ingest.inputs import record_file
from siteanalysis.ingest.shapes import polygon_of
from siteanalysis.ingest.text import as_number, field_key, read_csv
from siteanalysis.ingest.vectors import VectorFile
from siteanalysis.model.grid import Box
from siteanalysis.model.layers import SOIL_GROUPS, UNKNOWN, SoilUnit
from siteanalysis.model.study import SoilLayer
from siteanalysis.model.units import FT_PER_M

_GROUP_FIELDS = ("hydgrpdcd", "hydgrp", "hsg", "hydrologicgroup", "hydrolgrp", "hydgroup")
_UNIT_FIELDS = (
    "mukey",
    "musym",
    "muname",
    "muhelcl",
    "kwfact",
    "kffact",
    "brockdepmin",
    "wtdepannmin",
)
_NO_GROUP = ("", "NONE", "NULL", "NA", "N/A", "#N/A", "NAN", "NOTRATED", "UNKNOWN", "-")
_BY_RUNOFF = ("A", "B", "C", "A/D", "B/D", "C/D", "D", UNKNOWN)
_ERODIBLE_K = 0.40


def soil_group(text: str, where: str) -> str:
    """Return a hydrologic soil group in its standard spelling, or UNKNOWN for a blank."""
    letters = re.sub(r"\s", "", text).upper()
    group = re.sub(r"^([ABC])[-\\_]?D$", r"\1/D", letters)
    if letters in _NO_GROUP:
        return UNKNOWN
    if group not in SOIL_GROUPS:
        raise InputError(
            f"{where} has the soil group '{text}'. Use one of {', '.join(SOIL_GROUPS)}, or a blank."
        )
    return group


def _map_unit_key(text: str) -> str:
    """Undo what a spreadsheet does to a key that looks like a number."""
    grouped = re.fullmatch(r"\d{1,3}([\s,.]\d{3})+", text)
    return re.sub(r"\D" if grouped else r"[.,]0+$", "", text)


def dominant_groups(path: Path) -> dict[str, str]:
    """Return each map unit's group by dominant condition; a tie goes to the higher runoff."""
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    rows = read_csv(path, "the soil component table", "mukey")
    # A component with no percentage is read last, and gets what the others leave.
    for row in sorted(rows, key=lambda row: not row.get("comppctr")):
        column = next((name for name in _GROUP_FIELDS if name in row), None)
        key = _map_unit_key(row["mukey"])
        if column is None or (key in shares and "comppctr" not in row):
            raise InputError(
                f"{path}: a component table needs the columns mukey, comppct_r and hydgrp, "
                f"but {'hydgrp' if column is None else 'comppct_r'} is missing."
            )
        percent = (
            as_number(row["comppctr"]) if row.get("comppctr") else 100 - sum(shares[key].values())
        )
        if percent is None:
            raise InputError(
                f"{path}: map unit {key} has comppct_r '{row['comppctr']}'. Give a percentage."
            )
        shares[key][soil_group(row[column], f"{path}: map unit {key}")] += percent
    return {
        key: max(groups.items(), key=lambda item: (item[1], _BY_RUNOFF.index(item[0])))[0]
        for key, groups in shares.items()
    }


def read_soils(
    file: VectorFile, layer: SoilLayer, frame: System, box: Box, overrides: dict[str, str]
) -> list[SoilUnit]:
    """Return the soil polygons in a box. `overrides` gives groups by map-unit key or symbol."""
    columns = {name: file.field(None, [name]) for name in _UNIT_FIELDS}
    group_column = file.field(layer.group_field, _GROUP_FIELDS)
    groups, described = _read_tables(file, layer, has_key=columns["mukey"] is not None)
    if group_column is None and layer.components is None:
        file.notes.warn(
            f"{file.path.name} has no soil-group column (hydgrp or hydgrpdcd). "
            'Name one with group_field, or add components = "component.csv".'
        )
    surface_ks = _surface_ks(layer)
    units = []
    for feature in file.features(frame, [group_column, *columns.values()], box=box):
        key = _map_unit_key(feature.values[columns["mukey"]])
        facts = {
            name: feature.values[column] or described.get(key, {}).get(field_key(name), "")
            for name, column in columns.items()
        }
        group = soil_group(feature.values[group_column], f"{file.path}: feature {feature.number}")
        if group == UNKNOWN and layer.components:
            group = groups.get(key, UNKNOWN)
            if key not in groups:
                file.notes.warn(f"Soil map unit {key} is not in {layer.components.name}.")
        for name in overrides.keys() & {key, facts["musym"]}:
            file.notes.assume(f"Soil {name} is group {overrides[name]} as stated, not {group}.")
            group = overrides[name]
        k = as_number(facts["kwfact"] or facts["kffact"]) or surface_ks.get(key)
        depths_cm = [as_number(facts[name]) for name in ("brockdepmin", "wtdepannmin")]
        bedrock_ft, water_table_ft = (cm and round(cm / 100 * FT_PER_M, 1) for cm in depths_cm)
        units.append(
            SoilUnit(
                polygon_of(file, feature),
                key,
                facts["musym"],
                facts["muname"],
                group,
                is_water=facts["musym"].upper() == "W" or facts["muname"].lower() == "water",
                is_erodible=(k or 0) >= _ERODIBLE_K or facts["muhelcl"].startswith("Highly"),
                k=k,
                bedrock_ft=bedrock_ft,
                water_table_ft=water_table_ft,
            )
        )
    for name in sorted(overrides.keys() - {n for unit in units for n in (unit.key, unit.symbol)}):
        file.notes.warn(f"site.soil_groups names '{name}', but no map unit near the site is that.")
    return units


def _surface_ks(layer: SoilLayer) -> dict[str, float]:
    """Return the K of the top mineral horizon of each map unit's largest component."""
    if layer.horizons is None:
        return {}
    if layer.components is None:
        raise InputError(
            f"{layer.horizons}: horizons join through components. Give that table too."
        )
    horizons = read_csv(layer.horizons, "the soil horizon table", "cokey")
    deepest_first = sorted(horizons, key=lambda row: -(as_number(row.get("hzdeptr", "")) or 0))
    ks = {
        row["cokey"]: k
        for row in deepest_first
        if (k := as_number(row.get("kwfact") or row.get("kffact", "")))
    }
    components = read_csv(layer.components, "the soil component table", "mukey")
    largest_last = sorted(components, key=lambda row: as_number(row.get("comppctr", "")) or 0)
    return {
        _map_unit_key(row["mukey"]): ks[row["cokey"]]
        for row in largest_last
        if row.get("cokey") in ks
    }


def _read_tables(
    file: VectorFile, layer: SoilLayer, *, has_key: bool
) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    groups = dominant_groups(layer.components) if layer.components else {}
    rows = read_csv(layer.mapunits, "the map-unit table", "mukey") if layer.mapunits else []
    for table in filter(None, [layer.components, layer.mapunits, layer.horizons]):
        if not has_key:
            raise InputError(
                f"{file.path}: it has no mukey column, so {table.name} cannot be joined to it. "
                "Export the polygons with their map-unit keys."
            )
        record_file(file.notes, file.role, table)
    return groups, {_map_unit_key(row["mukey"]): row for row in rows}
