"""How the site is built: methods, sequence, timetable, seeding, and the upkeep of controls."""

from datetime import date

from siteanalysis.core.words import joined
from siteanalysis.render.paper.document import BLANK, Table
from siteanalysis.render.paper.papers.project_data import stated
from siteanalysis.schema.package import BUILDING, UNSORTED, Package
from siteanalysis.schema.project import Seeding

CONTROL_NAMES = {
    "mat": "Erosion mat",
    "vegetative_buffer": "Vegetative buffer",
    "diversion": "Diversion swale",
    "sediment_basin": "Sediment basin",
    "sediment_trap": "Sediment trap",
    "tracking_pad": "Tracking pad",
    "silt_fence": "Silt fence",
    "straw_bales": "Straw bales",
    "ditch_check": "Ditch check",
    "inlet_protection": "Inlet protection",
}
COVERS = {
    "bare": "bare soil",
    "seeding": "seed and mulch",
    "established_seeding": "established grass",
    "sod": "sod",
    "straw_1_ton": "straw at 1 ton an acre",
    "straw_1.5_tons": "straw at 1.5 tons an acre",
    "straw_2_tons": "straw at 2 tons an acre",
    "woodchips_12_tons": "wood chips at 12 tons an acre",
    "stone_135_tons": "stone at 135 tons an acre",
    "paved": "paving",
}
_DEFAULT_SEEDING = Seeding(
    mix="Bluegrass, red fescue and perennial ryegrass",
    mix_lb_per_acre=130,
    temporary="Oats, or winter wheat in the fall",
    temporary_lb_per_acre=131,
    fertilizer="20-0-10, or as a soil test calls for",
    fertilizer_lb_per_acre=300,
    mulch="Straw, crimped or tacked",
    mulch_tons_per_acre=2,
)
_SEEDING_LINES = {
    "Permanent seed": ("mix", "mix_lb_per_acre", "lb"),
    "Temporary seed": ("temporary", "temporary_lb_per_acre", "lb"),
    "Fertilizer": ("fertilizer", "fertilizer_lb_per_acre", "lb"),
    "Mulch": ("mulch", "mulch_tons_per_acre", "tons"),
}
_PERIMETER = ("tracking_pad", "silt_fence", "straw_bales", "vegetative_buffer")
_HOLDING = ("sediment_basin", "sediment_trap", "diversion")


def cover_name(cover: str) -> str:
    """Write a stage's cover. One that the user has made up keeps their name for it."""
    return COVERS.get(cover, cover.replace("_", " "))


def _controls(package: Package, kinds: tuple[str, ...]) -> str:
    """Name those of some kinds of control that the plan has."""
    names = []
    for kind in filter(package.works.controls.__contains__, kinds):
        is_counted = kind not in ("silt_fence", "straw_bales", "mat", "inlet_protection")
        is_several = is_counted and len(package.works.controls[kind]) > 1
        names.append(CONTROL_NAMES[kind].lower() + ("s" if is_several else ""))
    return joined(names)


def _first_cover(package: Package) -> tuple[str, date | None]:
    """Return what the bare ground is first covered with, and the soil loss's date for that."""
    stages = package.facts.soil_loss.schedule
    covered = next((stage for stage in stages if stage.cover != "bare"), None)
    return (cover_name(covered.cover), covered.start) if covered else (COVERS["seeding"], None)


def _grading_start(package: Package) -> date | None:
    """Return the day from which the soil loss takes the ground to be bare."""
    stages = package.facts.soil_loss.schedule
    return stages[0].start if stages and stages[0].cover == "bare" else None


def _time_to_cover(package: Package) -> str:
    """Say how soon the ground is covered. The soil loss's own dates are only the timetable's."""
    bare_on, covered_on = _grading_start(package), _first_cover(package)[1]
    if bare_on and covered_on:
        return f"within {(covered_on - bare_on).days} days of the start of grading"
    return "by the date in the timetable"


def _conveyances(package: Package) -> str:
    names = {"ditch": "ditches", "pipe": "storm pipes", "culvert": "culverts"}
    return joined(list(dict.fromkeys(names[reach.kind] for reach, _ in package.built_reaches)))


def _built(package: Package) -> str:
    kinds = package.works.surfaces.keys()
    if UNSORTED in kinds:
        return "roofs and paving"
    return joined(list(dict.fromkeys("buildings" if k == BUILDING else "paving" for k in kinds)))


def methods(package: Package) -> list[str]:
    """Describe how the site is developed, from what is drawn and measured."""
    measured, proposal = package.result.measurements, package.facts.proposal
    earthwork = f"The cut and fill together are {BLANK} cu yd."
    if measured.cut_cuyd is not None and measured.fill_cuyd is not None:
        earthwork = (
            f"The grading cuts {measured.cut_cuyd:,.1f} cu yd and fills {measured.fill_cuyd:,.1f}."
        )
        if (measured.cut_fill_cuyd or 0) > measured.cut_cuyd + measured.fill_cuyd + 1:
            earthwork += f" With other earthwork, {measured.cut_fill_cuyd:,.1f} cu yd is moved."
    elif measured.cut_fill_cuyd is not None:
        earthwork = f"The cut and fill together are {measured.cut_fill_cuyd:,.1f} cu yd."
    paragraphs = [
        f"All work stays within the limits of disturbance, {measured.disturbed_area_sqft:,.0f} sq "
        "ft. Topsoil is stripped, piled inside the limits away from any ditch, and spread again. "
        f"{earthwork}"
    ]
    if measured.cut_cuyd is not None and any(pond.storage for pond, _ in package.routed_ponds):
        paragraphs[0] += " The grading leaves out the dig for buried storage."
    if package.works.removed:
        paragraphs.append(f"{package.works.removed.area:,.0f} sq ft of old paving is taken out.")
    if proposal.compaction == "restored":
        paragraphs.append(
            "Compacted soil is loosened before it is seeded. The runoff counts on it."
        )
    return paragraphs


def sequence(package: Package) -> list[str]:
    """Return the steps of the work in order, naming only the practices that the plan has."""
    ponds, controls = [pond for pond, _ in package.routed_ponds], package.works.controls
    open_ponds = [pond.name for pond in ponds if pond.stage_area and not pond.infiltration_in_per_h]
    soaking = [pond.name for pond in ponds if pond.infiltration_in_per_h]
    buried = [pond.name for pond in ponds if not pond.stage_area]
    cover, _ = _first_cover(package)
    steps = ["Stake the limits of disturbance."]
    if perimeter := _controls(package, _PERIMETER):
        steps[0] += f" Put in the {perimeter} before any soil is bared."
    if holding := _controls(package, _HOLDING):
        steps.append(f"Build the {holding}, and clear no other ground first.")
    if open_ponds:
        steps.append(f"Dig {joined(open_ponds)} and set the outlets, before the rest is graded.")
    if soaking:
        steps.append(f"Keep machines and muddy water off the floor of {joined(soaking)}.")
    steps.append("Clear, strip the topsoil and grade. Ring each pile with fence, and seed it.")
    if "walls" in package.works.fittings:
        steps[-1] += " Raise the retaining walls with the fill."
    if buried:
        steps.append(f"Build {joined(buried)}, before any paving above.")
    if carrying := _conveyances(package):
        guards = _controls(package, ("ditch_check", "inlet_protection"))
        steps.append(f"Build the {carrying} from the lower end, before fill blocks any water.")
        steps[-1] += " Place the riprap before water runs." if package.aprons else ""
        steps[-1] += f" Add the {guards} as each is finished." if guards else ""
    mat = " Lay erosion mat where the plan shows it." if "mat" in controls else ""
    steps.append(
        "Stabilize each ditch and slope as soon as it is at grade. Cover all ground that is not "
        f"to be built on with {cover} {_time_to_cover(package)}.{mat}"
    )
    if built := _built(package):
        steps.append(f"Finish the {built}. Seed or sod what that work has bared.")
    if soaking:
        unfinished = joined([name for name in soaking if name not in buried])
        finish = f"finish {unfinished}, and " if unfinished else ""
        steps.append(f"Once the ground above is stable, {finish}let water into {joined(soaking)}.")
    cleaned = " Dig the sediment out of each basin, to its design grade." if open_ponds else ""
    steps.append(f"Once the soil is stable, take out the temporary controls.{cleaned}")
    return steps


def timetable(package: Package) -> Table:
    """Return the project's dates, and those that the soil loss assumes, which are marked.

    With no start stated those may be a design's own, so they are only in the note.
    """
    project, stages = package.facts.project, package.facts.soil_loss.schedule
    (cover, covered_on), bare_on = _first_cover(package), _grading_start(package)

    def when(assumed: date | None, otherwise: date | None = None) -> str:
        if assumed is None or assumed in (project.start, project.end):
            return stated(assumed or otherwise)
        return f"{stated(assumed)}*" if project.start else BLANK

    graded, covered = when(bare_on, project.start), when(covered_on, project.end)
    rows = [["Work starts, with the erosion controls", stated(project.start)]]
    if holding := _controls(package, _HOLDING):
        rows.append([f"{holding.capitalize()} in place by", graded])
    rows.append(["Clearing and grading start", graded])
    if carrying := _conveyances(package):
        rows.append([f"{carrying.capitalize()} built by", covered])
    rows.append([f"Ditches, slopes and open ground in {cover} by", covered])
    later = [stage for stage in stages if covered_on and stage.start > covered_on]
    later_rows = [[f"Open ground in {cover_name(s.cover)} from", when(s.start)] for s in later]
    during = sum(not project.end or stage.start <= project.end for stage in later)
    rows += later_rows[:during]
    if ponds := [pond.name for pond, _ in package.routed_ponds]:
        rows.append([f"{joined(ponds)} finished by", stated(project.end)])
    rows += [["All construction finished by", stated(project.end)], *later_rows[during:]]
    note = "The soil loss holds only for these dates of grading and cover." if stages else ""
    if any(day.endswith("*") for _, day in rows):
        note = f"* Assumed for the soil loss, and for the applicant to confirm. {note}"
    elif stages and not project.start:
        assumed = joined([f"{cover_name(s.cover)} from {stated(s.start)}" for s in stages])
        note = f"No start is given. The soil loss assumes {assumed}, and holds only for those."
    return Table("Timetable", [("Step", None), ("Date", None)], rows, note, [1, 0])


def seeding_table(package: Package) -> Table:
    """Return the seed, fertilizer and mulch. Each figure that was not given says so."""
    given, rows = package.facts.project.seeding, []

    def cell(key: str, unit: str = "") -> str:
        value = getattr(given, key) or getattr(_DEFAULT_SEEDING, key)
        words = f"{value:,g} {unit}" if unit else value
        return words + ("" if getattr(given, key) else " (default)")

    for name, (material, rate, unit) in _SEEDING_LINES.items():
        rows.append([name, cell(material), cell(rate, unit)])
    note = ""
    if any(value is None for _, value in given):
        note = "A default is a common figure, for the designer to confirm or replace."
    columns = [("", None), ("Material", None), ("Rate an acre", None)]
    return Table("Seeding, fertilizer and mulch", columns, rows, note, [0, 1, 0])


def mud_notes(package: Package) -> list[str]:
    """Say how mud is kept off the road."""
    way_out = f"Vehicles leave the site at {BLANK}. No tracking pad is drawn."
    if "tracking_pad" in package.works.controls:
        way_out = "Vehicles leave only over the stone tracking pad. Add stone when it clogs."
    return [f"{way_out} Scrape or sweep any mud from the road each day, and do not flush it."]


def upkeep_notes(package: Package) -> list[str]:
    """Say how the temporary controls are kept working."""
    notes = ["Inspect each control weekly and after half an inch of rain, and mend it (default)."]
    if barriers := _controls(package, ("silt_fence", "straw_bales", "ditch_check")):
        notes.append(f"Clear sediment from the {barriers} when it is half as high.")
    if holding := _controls(package, _HOLDING[:2]):
        notes.append(f"Dig out the {holding} when half full.")
    return [*notes, "Pump water from a dig only through a filter bag or a trap."]
