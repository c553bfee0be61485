"""The Village's files: its tables, its GeoPackage and its map."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from typing import Any

from pyproj import CRS

from siteanalysis.render import palette, wording
from siteanalysis.render.geopackage import Features, geopackage, table_of
from siteanalysis.render.qgis_styles import Style
from siteanalysis.render.spreadsheet import csv_bytes
from siteanalysis.render.village_map import village_map_html
from siteanalysis.schema.findings import Record
from siteanalysis.schema.layers import SOIL_GROUPS, UNKNOWN
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import (
    Change,
    ColdWatershed,
    ParcelRecord,
    ProposalRecord,
    VillageResult,
)
from siteanalysis.storage.geopackage import Columns

_GROUP_COLUMNS = {g: f"hsg_{g.replace('/', '').lower()}_sqft" for g in (*SOIL_GROUPS, UNKNOWN)}
_PERMIT_COLORS = {
    "required": palette.VERMILION,
    "undetermined": palette.YELLOW,
    "not_required": palette.SKY,
    "exempt": palette.GREEN,
}
_STEEP_COLORS = {"yes": palette.ORANGE, "no": "#FFFFFF", "undetermined": palette.YELLOW}
_STYLES = {
    "cold_water_watersheds": [
        Style(
            "Watersheds",
            "fill",
            palette.SKY,
            opacity=0.2,
            outline=palette.NAVY,
            width_mm=0.6,
            label="name",
        )
    ],
    "parcels": [
        Style("Cold water", "fill", column="cold_water", colors=palette.COLD_COLORS, opacity=0.6),
        Style("Steep slopes", "fill", column="steep_slope", colors=_STEEP_COLORS, opacity=0.6),
        Style("Soil group", "fill", column="soil_group", colors=palette.SOIL_COLORS, opacity=0.7),
    ],
    "cold_water_streams": [Style("Cold water", "line", palette.NAVY, width_mm=1.0)],
    "proposals": [
        Style(permit, "fill", column=permit, colors=_PERMIT_COLORS, width_mm=0.4, label="name")
        for permit in ("erosion_control", "stormwater")
    ],
}


def _columns(records: Sequence[Record], model: type[Record]) -> Columns:
    names = list(model.model_fields)
    rows = map(itemgetter(*names), map(vars, records))
    columns = zip(*rows, strict=True) if records else [()] * len(names)
    return dict(zip(names, map(list, columns), strict=True))


def _parcel_columns(parcels: list[ParcelRecord]) -> Columns:
    columns: Columns = {}
    for name, values in _columns(parcels, ParcelRecord).items():
        if name == "hsg_sqft":
            for group, column in _GROUP_COLUMNS.items():
                columns[column] = [sqft.get(group, 0) if sqft else None for sqft in values]
        elif isinstance(values[0], list):
            columns[name] = ["; ".join(map(str, items)) for items in values]
        else:
            columns[name] = values
    return columns


def _proposal_row(proposal: ProposalRecord, sections: list[str]) -> dict[str, Any]:
    outcomes = {finding.section: finding.outcome for finding in proposal.findings}
    applying = [f for f in proposal.findings if f.outcome == "yes" and f.kind != "eligibility"]
    return {
        "name": proposal.name,
        "parcel_ids": "; ".join(proposal.parcel_ids),
        **dict(proposal.permits),
        "cold_water": proposal.cold_water,
        **{section: outcomes.get(section) for section in sections},
        "other_permits": " ".join(wording.other_permits_headline(proposal.other_permits)),
        "reasons": " ".join(f"{finding.section}: {finding.statement}" for finding in applying),
        "questions": " ".join(proposal.questions),
        "note": " ".join(filter(None, [proposal.note, *proposal.warnings])),
    }


def village_files(result: VillageResult, scene: VillageScene, crs: CRS) -> dict[str, bytes]:
    """Return each file but result.json, by name."""
    parcels = _parcel_columns(result.parcels)
    sections = list(dict.fromkeys(f.section for each in result.proposals for f in each.findings))
    rows = [_proposal_row(proposal, sections) for proposal in result.proposals]
    streams = [reach for reach in scene.around.cold_reaches or [] if not reach.geometry.area]
    layers: dict[str, Features] = {
        "cold_water_watersheds": (scene.watersheds, _columns(result.watersheds, ColdWatershed)),
        "parcels": (scene.parcels, parcels),
        "cold_water_streams": table_of([(r.geometry, r.receiver._asdict()) for r in streams]),
        "proposals": table_of(list(zip(scene.proposals, rows, strict=True))),
    }
    with ThreadPoolExecutor(1) as beside:
        page = beside.submit(village_map_html, result, scene)
        files = {
            "parcels.csv": csv_bytes(parcels),
            "village.gpkg": geopackage(layers, crs, _STYLES),
            "map.html": page.result().encode(),
        }
    if rows:
        files["proposals.csv"] = csv_bytes(layers["proposals"][1])
    if result.changes is not None:
        files["changes.csv"] = csv_bytes(_columns(result.changes, Change))
    return files
