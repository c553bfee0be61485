"""The facts of a project and its ground, for the sheets and the papers alike."""

import re
from datetime import date

import shapely

from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.render.paper.document import BLANK, Table, long_date
from siteanalysis.schema.package import Package
from siteanalysis.schema.project import Project
from siteanalysis.schema.result import SiteResult

LAND_USES = {
    "one_two_family": "one- or two-family residential",
    "multifamily": "multifamily residential",
    "other": "other",
    None: BLANK,
}
_LISTED = ("owner", "owner_address", "address", "legal_description", "preparer", "number")


def stated(value: str | date | None) -> str:
    """Write a fact, or a blank for one that is not given."""
    return long_date(value) if isinstance(value, date) else value or BLANK


def sentence(words: str) -> str:
    """Return words that start with a capital and end with a stop."""
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?", "!")) else ".")


def by_number(name: str) -> list[str | int]:
    """Return a key that sorts "Pipe 2" before "Pipe 10"."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d{1,9})", name))]


def design_caveat(package: Package) -> list[str]:
    """Return what a program's design says of itself first: that it is preliminary."""
    return package.facts.design.notes[:1]


def fact_rows(project: Project, *keys: str) -> list[list[str]]:
    """Return some facts, each after its label."""
    return [[str(Project.model_fields[key].title), stated(getattr(project, key))] for key in keys]


def project_table(package: Package) -> Table:
    """Return who, where and when."""
    project, result = package.facts.project, package.result
    rows = fact_rows(project, *_LISTED, "start", "end")
    rows += [["Parcel", ", ".join(result.parcel_ids)]] if result.parcel_ids else []
    if result.standards:
        rows += fact_rows(project, "maintained_by")
    for words, sqft in (
        ("Site", result.measurements.site_area_sqft),
        ("Disturbed", result.measurements.disturbed_area_sqft),
    ):
        rows.append([words, f"{sqft:,.0f} sq ft, or {sqft / SQFT_PER_ACRE:,.2f} acres"])
    return Table("Project data", [("", None)] * 2, rows, widths=[0, 1])


def general_notes(package: Package) -> list[str]:
    """Return the permit's conditions, and what anyone who builds from the plan has to know."""
    law = [f"The work is subject to {package.result.provenance.ordinance}.", *package.plan_notes]
    return [
        *design_caveat(package),
        *(law if package.needs("erosion_control") or package.needs("stormwater") else []),
        "Have underground utilities marked before digging. This plan does not show them.",
        "A blank line is a fact that was not given. A figure marked as typical or as a default is "
        "a starting point, for the designer to confirm or replace.",
    ]


def areas_table(package: Package) -> Table:
    """Return the site's areas, with the proposed impervious area by kind."""
    measured, scene, works = package.result.measurements, package.scene, package.works
    areas = {"Site": measured.site_area_sqft, "Disturbed": measured.disturbed_area_sqft}
    if measured.disturbed_outside_site_sqft >= 1:
        areas["Disturbed outside the site"] = measured.disturbed_outside_site_sqft
    if scene.existing_impervious and (sqft := (scene.existing_impervious & scene.site).area):
        areas["Existing impervious, as drawn"] = sqft
    if works.removed:
        areas["Paving removed"] = works.removed.area
    areas |= {f"Proposed {kind.lower()}": area.area for kind, area in works.surfaces.items()}
    if len(works.surfaces) > 1:
        areas["All proposed impervious"] = scene.impervious.area
    note = ""
    added_sqft = measured.new_impervious_sqft
    if added_sqft is not None and abs(added_sqft - scene.impervious.area) >= 1:
        areas["New impervious, as counted"] = added_sqft
        note = (
            "The count for the permit leaves out ground that is paved now, and takes in any area "
            "that is stated and not drawn."
        )
    rows = [[words, sqft, sqft / SQFT_PER_ACRE] for words, sqft in areas.items()]
    return Table("Areas", [("", None), ("Sq ft", 0), ("Acres", 2)], rows, note)


def soils_table(result: SiteResult) -> Table:
    """Return each map unit on the site."""
    rows = [
        [
            " ".join(filter(None, [unit.symbol or unit.mukey, unit.name])) or "Unnamed",
            unit.group,
            unit.area_sqft,
            unit.k,
            unit.bedrock_ft,
            unit.water_table_ft,
            unit.hydric_pct,
        ]
        for unit in result.measurements.soil_units
    ]
    columns = [("Map unit", None), ("Group", None), ("Sq ft", 0), ("K", 2), ("Rock, ft", 1)]
    columns += [("Water table, ft", 1), ("Hydric, %", 0)]
    note = (
        "Depths are the survey's shallowest. A dash is none recorded, which is not the same as "
        "none there."
    )
    return Table("Soils on the site", columns, rows, note)


def depth_notes(package: Package) -> list[str]:
    """Say how deep rock and water are, and how that is known."""
    facts, units, notes = package.facts, package.result.measurements.soil_units, []
    for part, words in (("bedrock", "Bedrock"), ("water_table", "Seasonal high water table")):
        typed_ft = getattr(facts.practices, f"depth_to_{part}_ft")
        mapped_ft = [ft for unit in units if (ft := getattr(unit, f"{part}_ft")) is not None]
        depths = [f"{typed_ft:.1f} ft down, as stated"] if typed_ft is not None else []
        if mapped_ft:
            depths.append(f"as shallow as {min(mapped_ft):.1f} ft, by the soil survey")
        elif package.is_surveyed_for(part):
            depths.append("none within the depth of the soil survey")
        unknown = "see the borings" if facts.project.borings else BLANK
        notes.append(f"{words}: {'; '.join(depths) or unknown}.")
    return [*notes, f"Borings: {stated(facts.project.borings)}"]


def water_notes(package: Package) -> list[str]:
    """Say what each map of water shows on the site. A map that is not given shows nothing."""
    around, site, notes = package.scene.around, package.scene.site, []
    streams = None
    if around.streams is not None:
        lines = [line.geometry for line in around.streams]
        streams = shapely.GeometryCollection([*lines, around.cold_water])
    maps = {"Streams": streams, "Wetlands": around.wetlands, "Floodplain": around.floodplain}
    for name, shape in maps.items():
        words = "no map is given"
        if shape is not None:
            words = "mapped on the site" if shape.intersects(site) else "none is mapped on the site"
        notes.append(f"{name}: {words}.")
    waters = stated(package.facts.project.waters)
    if shapely.intersects(site, [line.geometry for line in package.scene.channels]).any():
        notes.append("The ground data show channels or ditches on the site, which are drawn.")
    return [*notes, f"High-water marks, flood elevations and delineations: {waters}"]
