"""Gathering all that a site's submittal package shows."""

import datetime
from dataclasses import replace

import shapely

from siteanalysis.core.geometry import parts, polygonal, wider_than
from siteanalysis.core.grid import Geometry, padded
from siteanalysis.design.small_controls import downhill_fences, entrance_pad
from siteanalysis.io.site import SiteReader
from siteanalysis.io.study import CONTEXT_FT
from siteanalysis.io.works import (
    read_controls,
    read_fittings,
    read_floors,
    read_lots,
    read_surfaces,
)
from siteanalysis.measure.cells import outline
from siteanalysis.measure.drainage.flow_paths import flow_arrows
from siteanalysis.measure.takeoff import takeoff
from siteanalysis.rules.black_earth.provisions import provisions_of
from siteanalysis.rules.black_earth.submittal import (
    is_small_job,
    question_of_paving,
    submittal_items,
)
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import UNKNOWN
from siteanalysis.schema.package import Package, SheetSize, Works
from siteanalysis.schema.plan import Feature
from siteanalysis.stormwater.flows import flows_of
from siteanalysis.workflows.site import Analysis
from siteanalysis.workflows.steps.drawing import drawing_of

_LAYER_NAMES = {
    "soils": "soil survey",
    "streams": "mapped streams",
    "cold_water": "cold-water streams",
    "wetlands": "wetlands",
    "floodplain": "floodplain",
}
_DIVERSION_FT = 5.0
_CITED = ("rate_control", "sediment_new", "sediment_redevelopment", "oil_first_flush_in")


def package_of(analysis: Analysis, log: InputLog, day: datetime.date, size: SheetSize) -> Package:
    """Return a site's package, with its quantities and its checklist."""
    result, scene, reader = analysis.result, analysis.scene, analysis.reader
    layers, facts = analysis.evaluation.layers, analysis.evaluation.proposal.facts
    simulation, drainage = analysis.compliance.simulation, analysis.drainage
    ordinance, covers = analysis.evaluation.site.ordinance, _covers(analysis)
    woods = [area for name, area in covers.items() if name.startswith("woods")]
    datums = {tile.vertical_datum for tile in reader.dem.tiles}
    missing = [name for key, name in _LAYER_NAMES.items() if not getattr(facts.layers, key)]
    if not layers.existing_cover.polygons:
        missing.append("land cover map")
    if not layers.work.grading:
        missing.append("proposed surface")
    is_unsettled = result.permits.stormwater == "undetermined"
    reaches = max(len(facts.reach), len(result.runoff.reaches))
    asked = question_of_paving(result.findings, ordinance) if is_unsettled else None
    is_small = is_small_job(result.permits, scene.disturbed.area, len(facts.pond), reaches, asked)
    words = {told.text: told.words for told in log}
    reader = reader.redrawn(facts, log)
    lots = read_lots(facts, reader, scene.site) or [parcel.geometry for parcel in layers.parcels]
    package = Package(
        result=result,
        scene=scene,
        facts=facts,
        day=day,
        sheet=size,
        ground=drainage.before.surface,
        graded=drainage.after.surface if layers.work.grading else None,
        steep=outline(scene.steep),
        woodland=shapely.union_all(woods) if woods else None,
        covers=[name for name, area in covers.items() if (area & scene.site).area > 1],
        lots=lots or [scene.site],
        line_names=reader.line_names(padded(scene.site.bounds, CONTEXT_FT)),
        ponds=layers.pond_outlines,
        works=_works(analysis, reader, is_small=is_small),
        arrows={
            "pre": flow_arrows(drainage.before, scene.site),
            "post": flow_arrows(drainage.after, scene.site),
            "work": flow_arrows(drainage.after, scene.disturbed),
        },
        flows=flows_of(simulation, result.runoff) if simulation else None,
        quantities=[],
        items=[],
        is_small=is_small,
        missing=missing,
        assumptions=[words.get(text, text) for text in result.provenance.assumptions],
        sections=dict(ordinance.sections) | {k: ordinance.limit_of(k).section for k in _CITED},
        authority=ordinance.authority,
        plan_notes=[
            note.replace("{authority}", ordinance.authority).replace(
                "{clerk}", ordinance.reviewers["clerk"]
            )
            for note in ordinance.plan_notes
        ],
        vertical_datum=None if None in datums else " and ".join(sorted(map(str, datums))),
        crs=reader.frame.crs,
        drawing=drawing_of(reader),
    )
    package = replace(package, quantities=takeoff(package))
    provisions, asked = provisions_of(package), asked if is_small else None
    items = submittal_items(result.permits, result.standards, provisions, ordinance, asked)
    return replace(package, items=items)


def _covers(analysis: Analysis) -> dict[str, Geometry]:
    cover = analysis.evaluation.layers.existing_cover
    if cover.elsewhere == UNKNOWN:
        return cover.polygons
    rest = analysis.scene.site - shapely.union_all([*cover.polygons.values()])
    whole = shapely.union_all([rest, cover.polygons.get(cover.elsewhere)])
    return cover.polygons | {cover.elsewhere: whole}


def _basins_and_diversions(drawn: list[Geometry], analysis: Analysis) -> dict[str, list[Geometry]]:
    """Tell the sediment basins from the swales that are drawn with them, and lead to them."""
    structures, whole = analysis.scene.drainage.structures, shapely.union_all(drawn)
    ditches = [each.geometry for each in structures if each.node.kind == "ditch"]
    outlines = analysis.evaluation.layers.pond_outlines
    buried = {pond.name for pond in analysis.result.runoff.ponds if pond.kind == "buried"}
    ponds = shapely.union_all([area for name, area in outlines.items() if name not in buried])
    diversions = polygonal((whole & shapely.union_all(ditches).buffer(_DIVERSION_FT)) - ponds)
    basins = wider_than(whole - diversions, _DIVERSION_FT)
    return {"sediment_basin": [*parts(basins, 2)], "diversion": [*parts(diversions, 2)]}


def _works(analysis: Analysis, reader: SiteReader, *, is_small: bool) -> Works:
    scene, layers = analysis.scene, analysis.evaluation.layers
    facts, footprint = analysis.evaluation.proposal.facts, analysis.evaluation.work.footprint
    fittings, controls = read_fittings(facts, reader), read_controls(facts, reader)
    if inlets := layers.proposed_inlets:
        designed = fittings.get("inlets", [])
        others = [at for at in inlets if not any(at.dwithin(d.geometry, 1) for d in designed)]
        fittings["inlets"] = [*designed, *(Feature("inlets", "", at) for at in others)]
    if "sediment_basin" in controls:
        controls |= _basins_and_diversions(controls["sediment_basin"], analysis)
    drawn, suggested = bool(controls), set()
    for name in filter(fittings.__contains__, ("tracking_pad", "mat")):
        controls[name] = [feature.geometry for feature in fittings.pop(name)]
    drives = [line.geometry for line in layers.work.drives or []]
    if is_small and "tracking_pad" not in controls:
        pad = entrance_pad(scene.disturbed, drives, layers.around.roads or scene.site.boundary)
        controls["tracking_pad"] = [*parts(pad, 2)]
        suggested.add("tracking_pad")
    if is_small and not drawn:
        gate = shapely.union_all(controls["tracking_pad"]).buffer(1)
        controls["silt_fence"] = downhill_fences(scene.disturbed, scene.dem, gate)
        suggested.add("silt_fence")
    return Works(
        surfaces=read_surfaces(facts, reader, footprint.impervious, footprint.drives),
        centerlines=[line for drive in drives for line in parts(drive, 1)],
        removed=layers.work.removed,
        controls={kind: shapes for kind, shapes in controls.items() if shapes},
        suggested=suggested,
        fittings=fittings,
        floors=read_floors(facts, reader),
    )
