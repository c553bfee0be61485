"""The Village office's copy of the cold-water map and list."""

from datetime import date

import shapely

from siteanalysis.core.bounds import Receiver
from siteanalysis.render import wording
from siteanalysis.render.cold_water_key import ON_A_DIVIDE
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.cold_water_plan import Subject, cold_water_map
from siteanalysis.render.paper.document import Table
from siteanalysis.schema.scene import VillageScene
from siteanalysis.schema.village import VillageResult

_MOST_LISTED = 15_000


def cold_water_pdf(result: VillageResult, scene: VillageScene, day: date, section: str) -> bytes:
    """Return the maps, then the watersheds, then every numbered parcel."""
    below = (
        f"Where thermal control applies: {result.provenance.ordinance}, {section}. {ON_A_DIVIDE}"
    )
    is_listed, ground = len(result.parcels) <= _MOST_LISTED, shapely.box(*scene.heights.bounds)
    whole = shapely.GeometryCollection([ground, *scene.watersheds]).envelope
    views: dict[Subject, str] = {}
    if is_listed:
        views |= {
            "watersheds": "Cold-water watersheds",
            "parcels": "Parcels that drain to cold water",
        }
    if whole.area > 1.5 * ground.area or not is_listed:
        views["region"] = "Cold-water watersheds, from end to end"
    parts = [
        doc.one_page(
            [doc.title(name, below), doc.figure(cold_water_map(result, scene, view))],
            wide=True,
        )
        for view, name in views.items()
    ]
    watersheds = [
        [
            Receiver(b.name, b.water_class).label,
            wording.acres(b.acres, b.complete),
            b.parcels,
        ]
        for b in result.watersheds
    ]
    rows = [
        [
            row.parcel_id,
            row.address[:60],
            doc.Marked(row.cold_water, bold=row.cold_water == "undetermined"),
            "" if row.cold_water != "yes" else 100 * (row.cold_water_fraction or 0),
            Receiver(row.cold_water_stream or "", row.cold_water_class or "").label
            if row.cold_water == "yes"
            else "",
        ]
        for row in sorted(result.parcels, key=lambda row: row.parcel_id)
        if is_listed and row.parcel_id and row.status != "not_a_parcel"
    ]
    columns = [
        ("Parcel", None),
        ("Address", None),
        ("Cold water", None),
        ("Share, %", 0),
        ("Drains to", None),
    ]
    parts += [
        doc.heading("Watersheds"),
        doc.table(Table("", [("Drains to", None), ("Acres", 1), ("Parcels", 0)], watersheds))
        if watersheds
        else doc.text("None was found."),
        doc.text(" ".join([wording.row_count(result), *result.notices]), small=True),
        *doc.listed("Warnings", result.warnings, 10),
        doc.heading("Parcels"),
        doc.table(Table("", columns, rows, widths=[0, 1, 0, 0, 1]), 8.5)
        if is_listed
        else doc.text("There are too many to print. See parcels.csv."),
    ]
    return doc.pdf(
        result.name, "Cold-water map and list", day, parts, invented=result.invented_data
    )
