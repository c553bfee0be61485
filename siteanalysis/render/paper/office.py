"""The Village office's copy of the cold-water map and list."""

from datetime import date

import shapely

from siteanalysis.model.bounds import Receiver
from siteanalysis.model.geometry import middle
from siteanalysis.model.scene import VillageScene
from siteanalysis.model.village import VillageResult
from siteanalysis.render import wording
from siteanalysis.render.paper import document as doc
from siteanalysis.render.paper.document import Block, Table
from siteanalysis.render.paper.plan import Paper, Plan, drawing_style, svg_of
from siteanalysis.render.paper.symbols import Key

_MOST_LISTED = 15_000
_WIDTH_IN, _MAP_IN, _HEIGHT_IN = 9.3, 7.0, 5.9
_ANSWERS = {"yes": "Drains to cold water", "no": "Does not", "undetermined": "Undetermined"}


def _map(
    result: VillageResult, scene: VillageScene, focus: shapely.Geometry, *, with_parcels: bool
) -> Block:
    with drawing_style():
        plan = Plan(Paper(_WIDTH_IN, _HEIGHT_IN), (0.02, 0.02, _MAP_IN, _HEIGHT_IN - 0.02), focus)
        key, around = Key(plan), scene.around
        for answer, name in _ANSWERS.items() if with_parcels else ():
            pairs = zip(scene.parcels, result.parcels, strict=True)
            key.draw(
                name,
                [
                    shape
                    for shape, row in pairs
                    if row.cold_water == answer and row.status != "same_ground"
                ],
            )
        key.draw(
            "Cold-water watershed",
            [shape.boundary if with_parcels else shape for shape in scene.watersheds],
            **{} if with_parcels else {"facecolor": "#CFE3F3"},
        )
        key.draw("Mapped stream", [line.geometry for line in around.streams or []], linewidth=0.7)
        key.draw("Cold water", around.cold_water)
        key.draw("Site boundary", around.boundary and around.boundary.boundary, "Study boundary")
        for shape, basin in zip(scene.watersheds, result.watersheds, strict=True):
            if (shown := shape & plan.view).area > plan.view.area / 400:
                words = "\n".join(
                    filter(None, [(basin.name or "Unnamed")[:30], basin.water_class[:30]])
                )
                plan.callout(middle(shown.simplify(plan.scale_ft / 50)), words, 7, boxed=True)
        plan.frame()
        for row, words in enumerate(key.shown):
            key.swatch(words, _MAP_IN + 0.2, _HEIGHT_IN - 0.15 - 0.22 * row)
        plan.compass(_MAP_IN + 0.2, 0.35, 1)
        return doc.figure(svg_of(plan.paper.figure))


def cold_water_pdf(result: VillageResult, scene: VillageScene, day: date, section: str) -> bytes:
    """Return the maps, then the watersheds, then every numbered parcel."""
    below = f"Where thermal control applies: {result.provenance.ordinance}, {section}."
    is_listed, ground = len(result.parcels) <= _MOST_LISTED, shapely.box(*scene.heights.bounds)
    whole = shapely.GeometryCollection([ground, *scene.watersheds]).envelope
    views = [("Parcels that drain to cold water", ground, True)] * is_listed
    views += [("Cold-water watersheds", whole, False)] * (
        whole.area > 1.5 * ground.area or not is_listed
    )
    parts = [
        doc.one_page(
            [doc.title(name, below), _map(result, scene, focus, with_parcels=lots)], wide=True
        )
        for name, focus, lots in views
    ]
    basins = [
        [
            Receiver(b.name, b.water_class).label,
            "at least " * (not b.complete) + f"{b.acres:,.1f}",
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
            * (row.cold_water == "yes"),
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
        doc.table(Table("", [("Drains to", None), ("Acres", 1), ("Parcels", 0)], basins))
        if basins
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
