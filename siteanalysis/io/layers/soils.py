"""Soil surveys: map-unit polygons, with their hydrologic groups."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Box, Geometry
from siteanalysis.core.units import FT_PER_M
from siteanalysis.errors import InputError
from siteanalysis.io.files.text import as_number, is_blank
from siteanalysis.io.layers.soil_groups import UNREADABLE, SoilFaults
from siteanalysis.io.layers.soil_tables import SoilRows, soil_tables
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.shapes import areas_of
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.schema.layers import SOIL_GROUPS, UNKNOWN, SoilUnit
from siteanalysis.schema.study import SoilLayer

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
    "hydclprs",
    "hydricrating",
)
_DEPTH_FIELDS = {"brockdepmin": "bedrock", "wtdepannmin": "water_table"}
_BY_RUNOFF = ("A", "B", "C", "A/D", "B/D", "C/D", "D", UNKNOWN)
_ERODIBLE_K = 0.40
_HYDRIC_PCT = {"yes": 100.0, "no": 0.0}


def _map_unit_key(text: str) -> str:
    """Undo what a spreadsheet does to a key that looks like a number."""
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"\d[.,]\d+[eE]\+?\d\d?", text):
        return f"{as_number(text):.0f}"
    grouped = re.fullmatch(r"\d{1,3}([\s,.]\d{3})+", text)
    return re.sub(r"\D" if grouped else r"[.,]0+$", "", text)


def dominant_groups(path: Path, rows: SoilRows, faults: SoilFaults) -> dict[str, str]:
    """Return each map unit's group by dominant condition; a tie goes to the higher runoff."""
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    # A component with no percentage is read last, and gets what the others leave.
    for row in sorted(rows, key=lambda row: not row.get("comppctr")):
        column = next((name for name in _GROUP_FIELDS if name in row), None)
        key = _map_unit_key(row.get("mukey", ""))
        if column is None or (key in shares and "comppctr" not in row):
            raise InputError(
                f"{path}: a component table needs the columns mukey, comppct_r and hydgrp, "
                f"but {'hydgrp' if column is None else 'comppct_r'} is missing."
            )
        percent = (
            as_number(row["comppctr"]) if row.get("comppctr") else 100 - sum(shares[key].values())
        )
        if percent is None:
            faults.add(
                path, f"map unit {key} has comppct_r '{row['comppctr']}'. Give a percentage."
            )
            shares[key][UNREADABLE] = 0
        else:
            shares[key][faults.group(row[column], path, f"map unit {key}")] += percent
    return {
        key: UNREADABLE
        if UNREADABLE in groups
        else max(groups.items(), key=lambda item: (item[1], _BY_RUNOFF.index(item[0])))[0]
        for key, groups in shares.items()
    }


def read_soils(
    file: VectorFile,
    layer: SoilLayer,
    frame: CoordinateSystem,
    box: Box,
    overrides: dict[str, str],
    *,
    forgiving: bool = False,
) -> list[SoilUnit]:
    """Return the soil polygons in a box. `overrides` gives groups by map-unit key or symbol.

    If `forgiving`, a group or a K that cannot be read is unknown, with a warning.
    """
    faults = SoilFaults(forgiving)
    columns = {name: file.field(None, [name]) for name in _UNIT_FIELDS}
    group_column = file.field(layer.group_field, _GROUP_FIELDS)
    tables = soil_tables(file, layer)
    if tables and columns["mukey"] is None:
        raise InputError(
            f"{file.path}: it has no mukey column, so {next(iter(tables.values()))[0].name} cannot "
            "be joined to it. Export the polygons with their map-unit keys."
        )
    percent = file.field(None, ["comppct_r"]) if columns["mukey"] and group_column else None
    features = areas_of(file, frame, [group_column, percent, *columns.values()], box)
    if percent:
        # Polygons that are joined to their components come once for each.
        rows = {
            tuple(f.values[c] for c in (columns["mukey"], percent, group_column)) for f in features
        }
        names = ("mukey", "comppctr", "hydgrp")
        tables["component"] = (
            file.path,
            [dict(zip(names, row, strict=True)) for row in sorted(rows)],
        )
        group_column = None
    keys = [_map_unit_key(feature.values[columns["mukey"]]) for feature in features]
    described = _described(tables, {*keys}, faults)
    grouped = next((tables[name][0] for name in ("component", "muaggatt") if name in tables), None)
    if group_column is None and not grouped and not any("group" in f for f in described.values()):
        file.log.warn(
            "no_soil_group_column",
            f"{file.path.name} has no soil-group column (hydgrp or hydgrpdcd). "
            'Name one with group_field, or add components = "component.csv".',
        )
    summary = tables["muaggatt"][1] if "muaggatt" in tables else []
    summaries = {_map_unit_key(row.get("mukey", "")): row for row in summary}
    units = []
    for feature, key in zip(features, keys, strict=True):
        known = described.get(key, {})
        facts = {
            name: feature.values[column] or known.get(name, "") for name, column in columns.items()
        }
        group = faults.group(feature.values[group_column], file.path, file.label(feature))
        if group == UNKNOWN:
            group = known.get("group", UNKNOWN)
            if grouped and key not in described:
                file.log.warn(
                    "map_unit_not_in_table", f"Soil map unit {key} is not in {grouped.name}."
                )
        for name in sorted(overrides.keys() & {key, facts["musym"]}):
            file.log.assume(
                "soil_group_stated",
                f"Soil {name} is group {overrides[name]} as stated, not {group}.",
            )
            group = overrides[name]
        unit = _in_group(_unit(feature.geometry, key, facts), group)
        surveyed = (
            depth
            for name, depth in _DEPTH_FIELDS.items()
            if (columns[name] or name in summaries.get(key, ())) and _is_depth_or_none(facts[name])
        )
        units.append(replace(unit, surveyed_depths=tuple(surveyed)))
    for report in faults.reports():
        file.log.warn("unreadable_soil", report, file.role)
    for name in sorted(overrides.keys() - {n for unit in units for n in (unit.key, unit.symbol)}):
        file.log.warn(
            "unused_soil_group",
            f"site.soil_groups names '{name}', but no map unit near the site is that.",
        )
    return units


def _is_depth_or_none(text: str) -> bool:
    return not text or as_number(text) is not None


def _in_group(unit: SoilUnit, group: str) -> SoilUnit:
    is_unreadable = group == UNREADABLE
    return replace(unit, group=UNKNOWN if is_unreadable else group, is_unreadable=is_unreadable)


def _unit(shape: Geometry, key: str, facts: dict[str, str]) -> SoilUnit:
    k = as_number(facts["kwfact"] or facts["kffact"])
    depths_cm = [as_number(facts[name]) for name in _DEPTH_FIELDS]
    bedrock_ft, water_table_ft = (cm and round(cm / 100 * FT_PER_M, 1) for cm in depths_cm)
    hydric_pct = as_number(facts["hydclprs"])
    return SoilUnit(
        geometry=shape,
        key=key,
        symbol=facts["musym"],
        name=facts["muname"],
        is_water=facts["musym"].upper() == "W" or facts["muname"].lower() == "water",
        is_erodible=(k or 0) >= _ERODIBLE_K or facts["muhelcl"].startswith("Highly"),
        k=k,
        bedrock_ft=bedrock_ft,
        water_table_ft=water_table_ft,
        hydric_pct=_HYDRIC_PCT.get(facts["hydricrating"].lower())
        if hydric_pct is None
        else hydric_pct,
    )


def _described(
    tables: dict[str, tuple[Path, SoilRows]], keys: set[str], faults: SoilFaults
) -> dict[str, dict[str, str]]:
    """Return what the tables say of some map units. The survey's own summary wins."""
    by_unit: dict[str, dict[str, str]] = defaultdict(dict)

    def own(name: str) -> SoilRows:
        rows = tables[name][1] if name in tables else []
        return [row for row in rows if _map_unit_key(row.get("mukey", "")) in keys]

    # A table that is joined to its horizons repeats each component.
    once = {(row["mukey"], row.get("cokey") or n): row for n, row in enumerate(own("component"))}
    components = list(once.values())
    if "component" in tables:
        _refuse_lost_keys(*tables["component"], keys)
        for key, group in dominant_groups(tables["component"][0], components, faults).items():
            by_unit[key]["group"] = group
    elif "chorizon" in tables:
        raise InputError(
            f"{tables['chorizon'][0]}: horizons join through components. Give that table too."
        )
    ks = _top_ks(*tables["chorizon"], components, faults) if "chorizon" in tables else {}
    for key, facts in _from_components(components, ks).items():
        by_unit[key] |= facts
    for name in ("mapunit", "muaggatt"):
        stated: dict[str, str] = {}
        for row in own(name):
            key = _map_unit_key(row["mukey"])
            by_unit[key] |= {column: row[column] for column in _UNIT_FIELDS if row.get(column)}
            text = next((row[column] for column in _GROUP_FIELDS if column in row), "")
            group = faults.group(text, tables[name][0], f"map unit {key}")
            if UNREADABLE in (group, stated.get(key)):
                by_unit[key]["group"] = stated[key] = UNREADABLE
            elif group != UNKNOWN:
                if stated.setdefault(key, group) != group:
                    raise InputError(
                        f"{tables[name][0]}: map unit {key} has the groups {stated[key]} and "
                        f"{group}. If its rows are components, give it as that, with comppct_r."
                    )
                by_unit[key]["group"] = group
    return dict(by_unit)


def _refuse_lost_keys(path: Path, components: SoilRows, keys: set[str]) -> None:
    """Refuse a component that belongs to no unit, since leaving it out may change a group."""
    for row in components if all(map(str.isdecimal, keys)) else []:
        has_group = any(row.get(name, "").upper() in SOIL_GROUPS for name in _GROUP_FIELDS)
        if has_group and keys and not _map_unit_key(row.get("mukey", "")).isdecimal():
            raise InputError(
                f"{path}: a component has the mukey '{row.get('mukey', '')}'. Give its map unit's."
            )


def _component_key(row: dict[str, str]) -> str:
    return _map_unit_key(row.get("cokey", ""))


def _top_ks(
    path: Path, horizons: SoilRows, components: SoilRows, faults: SoilFaults
) -> dict[str, str]:
    """Return the K of each component's top mineral horizon. An organic one has none."""
    wanted, ks = {*map(_component_key, components)} - {""}, {}
    own = [row for row in horizons if _component_key(row) in wanted]
    for row in sorted(own, key=lambda row: -(as_number(row.get("hzdeptr", "")) or 0)):
        column = next((c for c in ("kwfact", "kffact") if not is_blank(row.get(c, ""))), None)
        if column and as_number(row[column]) is None:
            faults.add(
                path,
                f"component {row['cokey']} has {column} '{row[column]}'. Give a plain number, or "
                "a blank.",
            )
        # One that cannot be read is kept, so that no deeper horizon's K stands in for it.
        if column and as_number(row[column]) != 0:
            ks[_component_key(row)] = row[column]
    return ks


def _from_components(components: SoilRows, ks: dict[str, str]) -> dict[str, dict[str, str]]:
    """Return each unit's hydric share, and the K of its largest component that has one."""
    by_unit: dict[str, dict[str, str]] = defaultdict(dict)
    for row in sorted(components, key=lambda row: as_number(row.get("comppctr", "")) or 0):
        facts = by_unit[_map_unit_key(row["mukey"])]
        if k := ks.get(_component_key(row)):
            facts["kwfact"] = k
        if (rating := row.get("hydricrating", "").lower()) in _HYDRIC_PCT:
            share = (as_number(row.get("comppctr", "")) or 0) if rating == "yes" else 0
            facts["hydclprs"] = str(float(facts.get("hydclprs", 0)) + share)
    return by_unit


def with_overrides(
    soils: list[SoilUnit],
    file: VectorFile,
    frame: CoordinateSystem,
    box: Box,
    *,
    forgiving: bool = False,
) -> list[SoilUnit]:
    """Lay polygons with a stated group, such as borings give, over the survey."""
    column = file.field(None, (*_GROUP_FIELDS, "group", "layer"))
    if column is None and file.system:
        raise InputError(f"{file.path}: it needs a hydgrp column, with each polygon's soil group.")
    stated, faults = [], SoilFaults(forgiving)
    for feature in areas_of(file, frame, [column], box):
        shape, where = feature.geometry, file.label(feature)
        group = faults.group(feature.values[column], file.path, where)
        if group == UNKNOWN:
            faults.add(file.path, f"{where} has no soil group. Give it one, or remove it.")
            group = UNREADABLE
        under = [unit for unit in soils if (unit.geometry & shape).area]
        stated += [
            _in_group(replace(unit, geometry=polygonal(unit.geometry & shape)), group)
            for unit in under
        ]
        stated.append(_in_group(SoilUnit(shape, name="Stated"), group))
        if group == UNREADABLE:
            continue
        before = " and ".join(sorted({unit.group for unit in under})) or UNKNOWN
        file.log.assume(
            "soil_group_stated",
            f"The {shape.area:,.0f} sq ft of {where} in {file.path.name} is group {group} as "
            f"stated, not {before}.",
        )
    for report in faults.reports():
        file.log.warn("unreadable_soil", report, file.role)
    return stated + soils
