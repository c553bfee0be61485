"""The stable outlet (140-11B(4)): capacity and velocity at the site's outlet and beyond it."""

from siteanalysis.core.questions import ask
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.black_earth.performance import standard
from siteanalysis.rules.black_earth.rate_control import overtopped
from siteanalysis.schema.findings import Finding
from siteanalysis.schema.runoff_result import ReachRunoff, Runoff, SubareaRunoff

_ROLES = {"site_outlet": "the site outlet", "ultimate_outlet": "the ultimate outlet"}
_FEW_AREAS, _MOST_NAMES = 2, 6


def _fault(reach: ReachRunoff) -> str | None:
    worst = max(reach.storms, key=lambda storm: storm.discharge_cfs)
    if worst.discharge_cfs > reach.capacity_cfs or worst.overtopping_cfs:
        carried_cfs = min(reach.capacity_cfs, worst.discharge_cfs - worst.overtopping_cfs)
        return (
            f"{reach.name} carries {carried_cfs:,.1f} cfs, but gets {worst.discharge_cfs:,.1f} in "
            f"the {worst.years}-year storm. Enlarge it or detain more."
        )
    fastest_fps = max(storm.velocity_fps for storm in reach.storms)
    if reach.permissible_fps and fastest_fps > reach.permissible_fps:
        return (
            f"{reach.name} runs at {fastest_fps:g} fps, over the {reach.permissible_fps:g} that "
            "its lining stands. Widen it, flatten it or armor it."
        )
    shear_psf = max(storm.shear_psf or 0 for storm in reach.storms)
    if reach.permissible_psf and shear_psf > reach.permissible_psf:
        return (
            f"The shear in {reach.name} is {shear_psf:g} psf, over the {reach.permissible_psf:g} "
            "that its lining stands. Widen it, flatten it or armor it."
        )
    return None


def _is_rated(reach: ReachRunoff) -> bool:
    return bool(reach.permissible_fps or (reach.permissible_psf and reach.kind == "ditch"))


def _places(areas: list[SubareaRunoff]) -> str:
    """Name a few areas themselves, and more by where their water leaves the site."""
    names = [area.name for area in areas]
    if len(names) > _FEW_AREAS:
        names = sorted({area.outlet for area in areas})
    return ", ".join(names[:_MOST_NAMES]) + (" and more" if names[_MOST_NAMES:] else "")


def _lacking(runoff: Runoff) -> tuple[list[str], float]:
    """Return the outlets that developed ground has none of, and the acres that need no site outlet.

    Those are not collected, and leave where no peak rises, as a pond's outer bank does.
    """
    rated = {reach.name: reach.role for reach in runoff.reaches if reach.role and _is_rated(reach)}
    calm = {o.name for o in runoff.outlets if not any(storm.rises for storm in o.storms)}
    developed = [a for a in runoff.subareas if a.condition == "post" and a.developed_acres]
    areas_without: dict[str, list[SubareaRunoff]] = {role: [] for role in _ROLES}
    spread_acres = 0.0
    for area in developed:
        roles = {rated.get(name) for name in area.passes}
        is_spread = roles <= {"ultimate_outlet"} and area.outlet in calm
        if is_spread and "site_outlet" in rated.values():
            spread_acres += area.developed_acres
        else:
            for role in _ROLES.keys() - roles:
                areas_without[role].append(area)
    lacking = [
        f"{_ROLES[role]} below {_places(areas)}" for role, areas in areas_without.items() if areas
    ]
    return lacking if developed else ["the outlets"], spread_acres


def stable_outlet(runoff: Runoff, ordinance: Ordinance) -> Finding:
    """Return whether each site outlet and ultimate outlet carries its flow without eroding."""
    checked = [reach for reach in runoff.reaches if reach.role]
    faults = list(filter(None, map(_fault, checked)))
    faults += [f"{name} overtops its bank." for name in overtopped(runoff)]
    speeds = [
        (max(storm.velocity_fps for storm in reach.storms), reach.permissible_fps)
        for reach in checked
        if reach.permissible_fps
    ]
    value, threshold = max(speeds, key=lambda pair: pair[0] / pair[1], default=(None, None))
    lacking, spread_acres = _lacking(runoff)
    words = "What do the site outlet and the ultimate outlet look like?"
    if checked and lacking:
        words = f"Can you describe {', and '.join(lacking)}?"
    met, statement = True, "Each outlet carries its flow."
    if faults:
        met, statement = False, " ".join(faults)
    elif speeds:
        statement += f" The nearest to its limit runs at {value} fps of {threshold}."
    if lacking and not faults:
        statement = (
            "Discharge needs a stable outlet and a nonerosive velocity, at the site and beyond it."
        )
    for_reviewer = ["How long the flow lasts, and the state of the channel."]
    if spread_acres:
        for_reviewer.append(
            f"That {spread_acres:.2f} developed acres that are not collected leave as sheet flow."
        )
    return standard(
        ordinance.sections.stable_outlet,
        "Stable outlet",
        None if lacking and not faults else met,
        statement,
        value=value,
        threshold=threshold,
        unit="fps",
        question_detail=ask(
            "outlet_reaches", words, "reach", how="[[reach]], with role and lining"
        ),
        for_reviewer=for_reviewer,
    )
