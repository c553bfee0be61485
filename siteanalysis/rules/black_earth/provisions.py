"""Whether each part of a package has what its item of 140-10A or 140-11A asks for."""

import shapely

from siteanalysis.rules.black_earth.submittal import Provision
from siteanalysis.schema.package import BUILDING, UNSORTED, Package
from siteanalysis.schema.project import Project

_SUPPLIED = Provision()
# A stated area that is this much more than the drawn one is not all on the plan.
_UNDRAWN_SHARE = 0.02
_STRAW_TONS = {"straw_1_ton": 1, "straw_1.5_tons": 1.5, "straw_2_tons": 2}


def _needs(note: str, *keys: str) -> Provision:
    return Provision("needs_input", note, keys)


def _none(note: str) -> Provision:
    return Provision("not_applicable", note)


def _stated(project: Project, *keys: str) -> Provision:
    """Return a part that is whole once some keys of [project] are given."""
    if lacking := [key for key in keys if getattr(project, key) is None]:
        titles = "; ".join(str(Project.model_fields[key].title).lower() for key in lacking)
        return _needs(f"Not given: {titles}.", *(f"project.{key}" for key in lacking))
    return _SUPPLIED


def provisions_of(package: Package) -> dict[str, Provision]:
    """Return each part that an ordinance file's `shown` may name."""
    return {
        **dict.fromkeys(["constraints", "methods"], _SUPPLIED),
        **_of_the_site(package),
        **_of_the_ground(package),
        **_of_the_drainage(package),
        **_of_the_erosion_plan(package),
        **_of_the_papers(package),
    }


def _of_the_site(package: Package) -> dict[str, Provision]:
    facts, surfaces = package.facts, package.works.surfaces
    parts = dict.fromkeys(["limits", "lots", "impervious", "buildings", "paving"], _SUPPLIED)
    is_divided = facts.proposal.subdivision_plat or (facts.proposal.lots or 0) > 1
    asked = {key for question in package.result.question_details for key in question.keys}
    if facts.proposal.disturbance is None or "proposal.disturbance" in asked:
        parts["limits"] = _needs(
            "The limits are not all drawn, so the plan may show only the ground under the work.",
            "proposal.disturbance",
        )
    if not (facts.site.boundary or facts.site.parcel_ids):
        parts["lots"] = _needs("No property lines are given.", "site.boundary")
    elif is_divided and len(package.lots) < max(facts.proposal.lots or 0, 2):
        parts["lots"] = _needs("Not all of the new lots are drawn.", "proposal.lot_lines")
    if UNSORTED in surfaces:
        parts["buildings"] = _needs(
            "The drawing does not say which of the impervious area is buildings.",
            "design.buildings",
        )
    if surfaces.keys() <= {BUILDING}:
        parts["paving"] = _none("No road, drive or parking is proposed.")
    elif unstated := [key for key in ("surfacing", "traffic") if not getattr(facts.project, key)]:
        note = f"By default, for the designer to confirm: the {' and the '.join(unstated)}."
        parts["paving"] = Provision(note=note, keys=tuple(f"project.{key}" for key in unstated))
    stated_sqft, drawn_sqft = facts.proposal.new_impervious_sqft, package.scene.impervious.area
    if stated_sqft == drawn_sqft == 0:
        parts["impervious"] = _none("No impervious surface is proposed.")
    elif not drawn_sqft or (stated_sqft or 0) > drawn_sqft * (1 + _UNDRAWN_SHARE):
        undrawn = _needs("Not all of the impervious area is drawn.", "proposal.impervious")
        parts |= dict.fromkeys(["impervious", "buildings", "paving"], undrawn)
    return parts


def _of_the_ground(package: Package) -> dict[str, Provision]:
    facts, units = package.facts, package.result.measurements.soil_units
    parts = dict.fromkeys(["soils", "bedrock", "water_table", "grading"], _SUPPLIED)
    if not any(unit.mukey or unit.symbol or unit.group != "unknown" for unit in units):
        parts["soils"] = _needs("No soil survey is given.", "layers.soils")
    elif not package.covers:
        parts["soils"] = _needs("The land's cover is not given.", "site.existing_cover")
    elif not any(unit.mukey or unit.symbol or unit.name for unit in units):
        parts["soils"] = Provision(note="The soil map gives groups, and names no map unit.")
    for part, words in (("bedrock", "bedrock"), ("water_table", "the water table")):
        key = f"depth_to_{part}_ft"
        depths_ft = [getattr(facts.practices, key), *(getattr(u, f"{part}_ft") for u in units)]
        if facts.project.borings or set(depths_ft) != {None}:
            continue
        if package.is_surveyed_for(part):
            parts[part] = Provision(note="The soil survey met none. No boring is given.")
        else:
            parts[part] = _needs(
                f"Neither a boring nor the soil survey gives the depth to {words}.",
                "project.borings",
                f"practices.{key}",
            )
    if package.graded is None:
        parts["grading"] = _needs("No finished grade is given.", "proposal.grading")
    elif package.vertical_datum is None:
        parts["grading"] = Provision(note="The ground data name no vertical datum.")
    return parts | {"water": _water(package)}


def _water(package: Package) -> Provision:
    """Return the waters. What no map settles is a determination at the applicant's expense."""
    around = package.scene.around
    if package.facts.project.waters:
        return _SUPPLIED
    shown = "The channels and ponds that are known are drawn."
    maps = {"streams": around.streams, "wetlands": around.wetlands, "floodplain": around.floodplain}
    if lacking := [name for name, layer in maps.items() if layer is None]:
        note = (
            f"{shown} No map of {' or '.join(lacking)} is given. Any high-water mark, flood "
            "determination or wetland delineation is still to come."
        )
        return Provision("applicant", note, ("project.waters", *(f"layers.{n}" for n in lacking)))
    streams = [line.geometry for line in around.streams or []]
    waters = [around.wetlands, around.floodplain, around.cold_water, *streams]
    if shapely.intersects(package.scene.site, waters).any():
        note = (
            f"{shown} Mapped water is on the site, and its high-water mark, flood level or "
            "delineation is still to come."
        )
        return Provision("applicant", note, ("project.waters",))
    return _SUPPLIED


def _of_the_drainage(package: Package) -> dict[str, Provision]:
    result, facts = package.result, package.facts
    mapped = _SUPPLIED if result.drainage_areas else _needs("No ground heights cover the site.")
    parts = dict.fromkeys(["existing", "proposed", "arrows", "drainage_features"], mapped)
    computed = ["peaks", "curve_numbers", "travel_times", "velocities"]
    modeled = ["detention", "ponds", "pond_outlines", "reaches"]
    if not result.runoff.outlets:
        question = result.runoff.question_detail
        words, keys = (question.words, question.keys) if question else ("", ())
        unknown = _needs(f"The runoff is not known. {words}".strip(), *keys)
        parts |= dict.fromkeys(computed + modeled, unknown)
    else:
        parts |= dict.fromkeys(computed + modeled, _SUPPLIED) | _of_the_ponds(package)
        if not (result.runoff.ponds or result.runoff.reaches):
            parts["reaches"] = _none("No ditch, pipe or pond is proposed.")
    reaches = [reach for reach, _ in package.routed_reaches]
    if result.drainage_areas and (
        lost := [r.name for r in reaches if not package.place_of(r.name)]
    ):
        note = f"Listed, with no line of their own on the plan: {', '.join(lost)}."
        parts["drainage_features"] = Provision(note=note)
    parts["details"] = _SUPPLIED if package.graded or reaches else mapped
    if unset := [r.name for r in reaches if r.kind != "ditch" and not package.inverts_ft(r)]:
        parts["details"] = Provision(note=f"Given by slope, with no inverts: {', '.join(unset)}.")
    is_unrouted = bool(facts.reach or facts.proposal.storm_sewers) and not result.runoff.outlets
    if is_unrouted:
        return parts | dict.fromkeys(["pipes", "ditches"], parts["reaches"])
    return parts | {"pipes": _pipes(package), "ditches": _ditches(package)}


def _of_the_ponds(package: Package) -> dict[str, Provision]:
    ponds, parts = package.result.runoff.ponds, ["detention", "ponds", "pond_outlines"]
    if not ponds:
        asked = [package.standard(key) for key in ("sediment_new", "sediment_redevelopment")]
        asked.append(package.standard("rate_control"))
        if any(finding and not finding.answer for finding in asked):
            lacking = _needs(
                "The standards call for a pond or the like, and there is none.", "pond"
            )
            return dict.fromkeys(parts, lacking)
        return dict.fromkeys(parts, _none("No pond is proposed, and the standards call for none."))
    if lost := [pond.name for pond in ponds if not package.place_of(pond.name)]:
        return {"pond_outlines": _needs(f"Not drawn: {', '.join(lost)}.", "pond.outline")}
    return {}


def _pipes(package: Package) -> Provision:
    pipes = [reach for reach in package.result.runoff.reaches if reach.kind != "ditch"]
    if unsized := [pipe.name for pipe in pipes if not pipe.is_sized]:
        return _needs(f"No size is given for {', '.join(unsized)}.", "proposal.storm_sewers")
    if pipes:
        return _SUPPLIED
    if package.scene.disturbed_channel.intersects(package.scene.impervious):
        return _needs("New paving crosses a ditch or channel, and no culvert is given.", "reach")
    return _none("No culvert is proposed, and no new paving crosses a known ditch or channel.")


def _ditches(package: Package) -> Provision:
    is_proposed = any(reach.kind == "ditch" for reach in package.result.runoff.reaches)
    is_road_graded = package.graded and package.works.centerlines and not package.is_small
    if is_proposed or is_road_graded or package.scene.disturbed_channel.length:
        return _SUPPLIED
    if package.result.measurements.channel_disturbed_ft == 0:
        return _none("No ditch is proposed, and none is known within the limits.")
    return _needs("A ditch may be disturbed, and the ground's heights do not show it.", "reach")


def _of_the_erosion_plan(package: Package) -> dict[str, Provision]:
    controls = package.works.controls
    parts = dict.fromkeys(["controls", "sequence", "mud", "seeding"], _SUPPLIED)
    if not controls.keys() - {"tracking_pad", "mat"}:
        lacking = _needs("No silt fence, trap or other control is drawn.", "soil_loss.practice")
        parts |= {"controls": lacking, "sequence": lacking}
    if "tracking_pad" not in controls:
        parts["mud"] = _needs("No tracking pad is drawn.", "proposal.tracking_pad")
    project, stages = package.facts.project, package.facts.soil_loss.schedule
    covered = next((stage.start for stage in stages if stage.cover != "bare"), None)
    credited = max((_STRAW_TONS.get(stage.cover, 0) for stage in stages), default=0)
    if (project.seeding.mulch_tons_per_acre or credited) < credited:
        note = f"The soil loss counts on {credited:g} tons of straw an acre, and less is specified."
        parts["seeding"] = _needs(note, "project.seeding.mulch_tons_per_acre")
    parts["timetable"] = _stated(project, "start", "end")
    parts["schedule"] = _stated(project, "start") if covered else parts["timetable"]
    starts_late = stages and project.start and project.start > stages[0].start
    if starts_late or (covered and project.end and project.end < covered):
        clash = _needs(
            "The soil loss was worked out for dates outside those of the project.",
            "project.start",
            "project.end",
            "soil_loss.schedule",
        )
        parts |= {"timetable": clash, "schedule": clash}
    return parts


def _of_the_papers(package: Package) -> dict[str, Provision]:
    facts, runoff = package.facts, package.result.runoff
    project, practices = facts.project, facts.practices
    parts = dict.fromkeys(["narrative", "cost", "oil", "thermal", "maintenance"], _SUPPLIED)
    parts["owner"] = _stated(project, "owner")
    parts["cover"] = _stated(project, "preparer")
    parts["maintainer"] = _stated(project, "maintained_by")
    parts["agreement"] = _stated(project, "owner", "legal_description", "maintained_by")
    if unpriced := [each for each in package.quantities if each.dollars is None]:
        keys = dict.fromkeys(f"project.prices.{each.key}" for each in unpriced)
        count = f"{len(unpriced)} of the {len(package.quantities)} items"
        parts["cost"] = _needs(f"No unit price is given for {count}.", *keys)
    if package.standard("oil_first_flush_in") and not package.facts.project.oil_and_grease:
        parts["oil"] = _needs(
            "No method is described, and no reason for having none.",
            "project.oil_and_grease",
        )
    if not practices.thermal:
        parts["thermal"] = _needs("No practice to cool the runoff is given.", "practices.thermal")
    if not (runoff.ponds or runoff.reaches or practices.oil_treatment_cuft or practices.thermal):
        parts["maintenance"] = _of_the_drainage(package)["ponds"]
    return parts
