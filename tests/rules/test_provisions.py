"""What a package lacks for 140-10A and 140-11A, when one thing at a time is taken from it."""

from dataclasses import fields
from datetime import date
from types import SimpleNamespace

import pytest
import shapely

from siteanalysis.core.questions import ask
from siteanalysis.rules.black_earth.provisions import provisions_of
from siteanalysis.schema.package import BUILDING, UNSORTED, Package, Quantity
from siteanalysis.schema.project import Project, Seeding
from siteanalysis.schema.structures import Reach
from tests.builders import line, rectangle
from tests.rules.cases import CHAPTER, assert_prose

NOTHING, FAR, PAVING = shapely.Polygon(), rectangle(10, 10, 900), rectangle(100, 100)
MAY, AUGUST, OCTOBER = date(2027, 5, 1), date(2027, 8, 1), date(2027, 10, 1)
STANDARDS = ("sediment_new", "sediment_redevelopment", "rate_control", "oil_first_flush_in")
PONDS = "detention ponds pond_outlines"
RUNOFF = f"peaks curve_numbers travel_times velocities {PONDS} reaches"


class Stub(SimpleNamespace):
    """Only the attributes that are given, so that reading any other is an error."""


def soil(**changes):
    unit = {"mukey": "1", "symbol": "", "name": "", "group": "B"}
    return Stub(**unit | {"bedrock_ft": 5, "water_table_ft": 6} | changes)


def reach(name="Pipe", kind="pipe", is_sized=True):
    return Stub(name=name, kind=kind, is_sized=is_sized)


def stages(*covers):
    return [Stub(start=day, cover=cover) for day, cover in zip((MAY, AUGUST), covers, strict=False)]


def standard(section, answer):
    return Stub(kind="standard", section=section, answer=answer)


def whole_package():
    """Return an invented shop with a pond, two pipes and a swale, of which nothing is lacking."""
    stated = "owner preparer maintained_by legal_description surfacing traffic oil_and_grease"
    facts = Stub(
        site=Stub(boundary="lot.gpkg", parcel_ids=[]),
        proposal=Stub(
            disturbance="limits.gpkg",
            subdivision_plat=False,
            lots=None,
            land_use="commercial",
            new_impervious_sqft=None,
            storm_sewers=None,
        ),
        project=Stub(**dict(Project(start=MAY, end=OCTOBER, **dict.fromkeys(stated.split(), "x")))),
        practices=Stub(
            depth_to_bedrock_ft=None,
            depth_to_water_table_ft=None,
            thermal=["Crib"],
            oil_treatment_cuft=None,
        ),
        soil_loss=Stub(schedule=stages("bare", "seeding")),
        design=Stub(notes=[]),
        reach=[],
    )
    reaches = [reach(), reach("Lead"), reach("Swale", "ditch")]
    result = Stub(
        question_details=[],
        measurements=Stub(soil_units=[soil()], channel_disturbed_ft=0),
        drainage_areas=["Outlet 1"],
        findings=[standard(section, True) for section in STANDARDS],
        runoff=Stub(
            outlets=["Outlet 1"],
            ponds=[Stub(name="Pond"), Stub(name="Basin")],
            reaches=reaches,
            question_detail=None,
        ),
    )
    scene = Stub(
        site=rectangle(300, 300),
        impervious=PAVING,
        soils=[Stub(surveyed_depths=())],
        disturbed_channel=shapely.LineString(),
        drainage=Stub(structures=[Stub(name=each.name, geometry=PAVING) for each in reaches]),
        around=Stub(streams=[Stub(geometry=FAR)], wetlands=FAR, floodplain=FAR, cold_water=None),
    )
    given = {
        "facts": facts,
        "result": result,
        "scene": scene,
        "works": Stub(
            surfaces={BUILDING: PAVING, "paving": PAVING},
            centerlines=[],
            controls={"tracking_pad": [], "silt_fence": []},
        ),
        "flows": Stub(nodes={each.name: node(each.name, each.kind) for each in reaches}),
        "graded": "A finished grade",
        "vertical_datum": "NAVD 88",
        "covers": ["meadow"],
        "lots": [],
        "ponds": {"Pond": PAVING, "Basin": PAVING},
        "quantities": [Quantity("inlet_each", "Inlet", 1, "each", 900)],
        "is_small": False,
        "sections": {section: section for section in STANDARDS},
    }
    return Package(**dict.fromkeys(field.name for field in fields(Package)) | given)


def node(name, kind, has_inverts=True):
    inverts = {"invert_ft": 11, "outlet_invert_ft": 10} if has_inverts else {"slope_pct": 1}
    size = {"depth_ft": 2, "side_slope": 3, "bottom_width_ft": 2}
    size = size if kind == "ditch" else {"diameter_in": 12}
    return Reach(name=name, kind=kind, length_ft=100, manning_n=0.02, **inverts, **size)


HOLDERS = {
    "site": lambda package: package.facts.site,
    "proposal": lambda package: package.facts.proposal,
    "project": lambda package: package.facts.project,
    "practices": lambda package: package.facts.practices,
    "soil_loss": lambda package: package.facts.soil_loss,
    "runoff": lambda package: package.result.runoff,
    "measured": lambda package: package.result.measurements,
    "around": lambda package: package.scene.around,
    "drainage": lambda package: package.scene.drainage,
    "": lambda package: package,
}


def needs(parts, words, *keys):
    return dict.fromkeys(parts.split(), ("needs_input", words, keys))


def brings(part, words, *keys):
    return {part: ("applicant", words, keys)}


def none(parts, words):
    return dict.fromkeys(parts.split(), ("not_applicable", words, ()))


def noted(part, words, *keys):
    return {part: ("supplied", words, keys)}


NO_POND = {"runoff.ponds": []}
NO_POND_NEEDED = none(PONDS, "No pond is proposed")
NO_CULVERT, NO_DITCH = none("pipes", "No culvert is proposed"), none("ditches", "No ditch is")
NO_PIPES, NO_SWALE = {"runoff.reaches": [reach("Swale", "ditch")]}, {"runoff.reaches": [reach()]}
ROAD = NO_SWALE | {"works.centerlines": [line((0, 0), (0, 90))]}
NO_GRADE = needs("grading", "No finished grade", "proposal.grading")
NO_RUNOFF = {"runoff.outlets": [], "runoff.ponds": [], "runoff.reaches": []}
UNKNOWN = "The runoff is not known."
UNDRAWN = needs("impervious buildings paving", "Not all of the impervious", "proposal.impervious")
NO_LIMITS = needs("limits", "The limits are not all drawn", "proposal.disturbance")
NO_LOTS = needs("lots", "Not all of the new lots", "proposal.lot_lines")
NO_DEPTHS = {"measured.soil_units": [soil(bedrock_ft=None, water_table_ft=None)]}
WET = brings("water", "is on the site, and its high-water mark", "project.waters")
NO_CONTROLS = needs("controls sequence", "No silt fence", "soil_loss.practice")
DATES = needs(
    "timetable schedule", "dates outside", "project.start", "project.end", "soil_loss.schedule"
)
NOTHING_BUILT = NO_POND | {"runoff.reaches": [], "practices.thermal": None}
NOTHING_SHOWN = (
    NO_POND_NEEDED
    | NO_CULVERT
    | NO_DITCH
    | none("reaches", "No ditch, pipe or pond")
    | needs("thermal", "No practice to cool", "practices.thermal")
)


def straw(cover, tons):
    seeding = Seeding(mulch_tons_per_acre=tons)
    return {"soil_loss.schedule": stages("bare", cover), "project.seeding": seeding}


CASES = [
    ({}, {}),
    # The site
    ({"proposal.disturbance": None}, NO_LIMITS),
    ({"result.question_details": [ask("limits", "Where?", "proposal.disturbance")]}, NO_LIMITS),
    ({"site.boundary": None}, needs("lots", "No property lines", "site.boundary")),
    ({"site.boundary": None, "site.parcel_ids": ["1"]}, {}),
    ({"proposal.lots": 1}, {}),
    ({"proposal.lots": 2, "lots": [FAR]}, NO_LOTS),
    ({"proposal.lots": 3, "lots": [FAR] * 2}, NO_LOTS),
    ({"proposal.subdivision_plat": True, "lots": [FAR]}, NO_LOTS),
    ({"proposal.subdivision_plat": True, "lots": [FAR] * 2}, {}),
    ({"works.surfaces": {UNSORTED: PAVING}}, needs("buildings", "which", "design.buildings")),
    ({"works.surfaces": {BUILDING: PAVING}}, none("paving", "No road, drive or parking")),
    (
        {"project.surfacing": None, "project.traffic": None},
        noted("paving", "the surfacing and the traffic.", "project.surfacing", "project.traffic"),
    ),
    (
        {"project.surfacing": None},
        noted("paving", "to confirm: the surfacing.", "project.surfacing"),
    ),
    ({"proposal.new_impervious_sqft": 10_200}, {}),
    ({"proposal.new_impervious_sqft": 10_201}, UNDRAWN),
    ({"scene.impervious": NOTHING}, UNDRAWN),
    (
        {"scene.impervious": NOTHING, "proposal.new_impervious_sqft": 0},
        none("impervious", "No impervious surface"),
    ),
    # The ground
    (
        {"measured.soil_units": [soil(mukey="", group="unknown")]},
        needs("soils", "No soil survey", "layers.soils"),
    ),
    ({"measured.soil_units": [soil(group="unknown")]}, {}),
    ({"measured.soil_units": [soil(mukey="", symbol="Ba", group="unknown")]}, {}),
    ({"measured.soil_units": [soil(mukey="", name="Batavia")]}, {}),
    ({"measured.soil_units": [soil(mukey="")]}, noted("soils", "names no map unit")),
    ({"covers": []}, needs("soils", "cover is not given", "site.existing_cover")),
    (
        NO_DEPTHS,
        needs("bedrock", "to bedrock.", "project.borings", "practices.depth_to_bedrock_ft")
        | needs(
            "water_table",
            "to the water table.",
            "project.borings",
            "practices.depth_to_water_table_ft",
        ),
    ),
    (
        NO_DEPTHS | {"scene.soils": [Stub(surveyed_depths=("bedrock", "water_table"))]},
        noted("bedrock", "met none") | noted("water_table", "met none"),
    ),
    (NO_DEPTHS | {"project.borings": "Dry to 12 ft"}, {}),
    (NO_DEPTHS | {"practices.depth_to_bedrock_ft": 9, "practices.depth_to_water_table_ft": 0}, {}),
    ({"graded": None}, NO_GRADE),
    ({"vertical_datum": None}, noted("grading", "no vertical datum")),
    (
        dict.fromkeys(["around.streams", "around.wetlands", "around.floodplain"]),
        brings(
            "water",
            "No map of streams or wetlands or floodplain",
            *("project.waters", "layers.streams", "layers.wetlands", "layers.floodplain"),
        ),
    ),
    ({"around.wetlands": None, "project.waters": "There are none"}, {}),
    ({"around.streams": [Stub(geometry=PAVING)]}, WET),
    *(({f"around.{key}": PAVING}, WET) for key in ("wetlands", "floodplain", "cold_water")),
    # The drainage
    (NO_RUNOFF, needs(RUNOFF, UNKNOWN) | NO_CULVERT | NO_DITCH),
    (
        NO_RUNOFF | {"runoff.question_detail": ask("soils", "Which soil?", "layers.soils")},
        needs(RUNOFF, f"{UNKNOWN} Which soil?", "layers.soils") | NO_CULVERT | NO_DITCH,
    ),
    (NO_RUNOFF | {"facts.reach": ["Pipe"]}, needs(f"{RUNOFF} pipes ditches", UNKNOWN)),
    (NO_RUNOFF | {"proposal.storm_sewers": "a.dxf"}, needs(f"{RUNOFF} pipes ditches", UNKNOWN)),
    ({"proposal.storm_sewers": "a.dxf"}, {}),
    (
        NO_RUNOFF | {"result.drainage_areas": [], "graded": None},
        needs("existing proposed arrows drainage_features details", "No ground heights")
        | needs(RUNOFF, UNKNOWN)
        | (NO_CULVERT | NO_DITCH | NO_GRADE),
    ),
    (
        {"result.drainage_areas": [], "graded": None, "drainage.structures": []},
        needs("existing proposed arrows drainage_features", "No ground heights") | NO_GRADE,
    ),
    ({"drainage.structures": []}, noted("drainage_features", "plan: Pipe, Lead, Swale.")),
    (
        {
            "flows.nodes": {
                name: node(name, kind, has_inverts=False)
                for name, kind in (("Pipe", "pipe"), ("Lead", "pipe"), ("Swale", "ditch"))
            }
        },
        noted("details", "no inverts: Pipe, Lead."),
    ),
    ({"ponds": {}}, needs("pond_outlines", "Not drawn: Pond, Basin.", "pond.outline")),
    (NO_POND, NO_POND_NEEDED),
    *(
        (NO_POND | {"result.findings": [standard(key, answer)]}, needs(PONDS, "call for", "pond"))
        for key, answer in zip(STANDARDS, (False, None, False), strict=False)
    ),
    ({"runoff.reaches": []}, NO_CULVERT | NO_DITCH),
    (
        {"runoff.reaches": [reach(is_sized=False), reach("Lead", is_sized=False)]},
        needs("pipes", "given for Pipe, Lead.", "proposal.storm_sewers") | NO_DITCH,
    ),
    (NO_PIPES, NO_CULVERT),
    (
        NO_PIPES | {"scene.disturbed_channel": line((0, 0), (0, 90))},
        needs("pipes", "New paving crosses", "reach"),
    ),
    (ROAD, {}),
    (ROAD | {"is_small": True}, NO_DITCH),
    (ROAD | {"graded": None}, NO_DITCH | NO_GRADE),
    (NO_SWALE | {"scene.disturbed_channel": line((0, 0), (0, 90))}, {}),
    (NO_SWALE | {"measured.channel_disturbed_ft": None}, needs("ditches", "may be", "reach")),
    # The erosion control plan
    ({"works.controls": {"tracking_pad": [], "mat": []}}, NO_CONTROLS),
    ({"works.controls": {"trap": []}}, needs("mud", "No tracking pad", "proposal.tracking_pad")),
    (straw("straw_2_tons", None), {}),
    (straw("straw_2_tons", 2), {}),
    (straw("seeding", 0.5), {}),
    (
        straw("straw_1.5_tons", 1),
        needs("seeding", "on 1.5 tons", "project.seeding.mulch_tons_per_acre"),
    ),
    ({"project.end": None}, needs("timetable", "end of work", "project.end")),
    ({"project.start": None}, needs("timetable schedule", "start of work", "project.start")),
    (
        {"project.end": None, "soil_loss.schedule": stages("bare")},
        needs("timetable schedule", "end of work", "project.end"),
    ),
    ({"soil_loss.schedule": [], "project.seeding": Seeding(mulch_tons_per_acre=0.5)}, {}),
    ({"project.start": date(2027, 5, 2)}, DATES),
    ({"project.end": date(2027, 7, 31)}, DATES),
    ({"project.end": AUGUST}, {}),
    # The papers
    ({"project.owner": None}, needs("owner agreement", "Not given: owner.", "project.owner")),
    ({"project.preparer": None}, needs("cover", "prepared by", "project.preparer")),
    ({"project.maintained_by": None}, needs("maintainer agreement", "by", "project.maintained_by")),
    ({"project.legal_description": None}, needs("agreement", "legal", "project.legal_description")),
    (
        {"quantities": [Quantity("pipe_per_ft", "", 1, "", each) for each in (None, None, 50)]},
        needs("cost", "for 2 of the 3 items.", "project.prices.pipe_per_ft"),
    ),
    ({"project.oil_and_grease": None}, needs("oil", "No method", "project.oil_and_grease")),
    ({"project.oil_and_grease": None, "result.findings": []}, {}),
    (NOTHING_BUILT, NOTHING_SHOWN | none("maintenance", "No pond is proposed")),
    (NOTHING_BUILT | {"practices.oil_treatment_cuft": 100}, NOTHING_SHOWN),
]


@pytest.mark.parametrize(("changes", "expected"), CASES, ids=[" ".join(c) for c, _ in CASES])
def test_only_the_parts_that_rest_on_it_change(changes, expected):
    package = whole_package()
    for key, value in changes.items():
        holder, _, name = key.rpartition(".")
        vars(HOLDERS[holder](package) if holder in HOLDERS else getattr(package, holder))[name] = (
            value
        )
    provisions = provisions_of(package)
    assert provisions.keys() == provisions_of(whole_package()).keys()
    for part, provision in provisions.items():
        status, words, keys = expected.get(part, ("supplied", "", ()))
        assert (part, provision.status, provision.keys) == (part, status, keys)
        if words:
            assert words in provision.note
            assert_prose(provision.note)
        else:
            assert provision.note == ""


def test_every_part_that_the_chapter_names_is_known():
    named = {part for item in CHAPTER.submittal for part in item.shown}
    assert named == provisions_of(whole_package()).keys()
