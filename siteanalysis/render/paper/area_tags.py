"""The tags by which the sheets and the report both know each drainage area."""

from siteanalysis.render.subcatchments import ShownArea, run_on_areas, site_areas
from siteanalysis.schema.package import Package
from siteanalysis.schema.runoff_result import Condition

Tagged = dict[str, ShownArea]


def tagged_areas(package: Package, condition: Condition) -> tuple[Tagged, Tagged]:
    """Return the site's own areas and those off it, by their tags."""
    drainage, runoff = package.scene.drainage, package.result.runoff
    own, off = (each(drainage, runoff, condition) for each in (site_areas, run_on_areas))
    letter = "E" if condition == "pre" else "D"
    numbers = {piece.name: number for number, piece in enumerate(drainage.run_on, 1)}
    return (
        {f"{letter}{number}": area for number, area in enumerate(own, 1)},
        {f"R{numbers[area.name]}": area for area in off},
    )


def subarea_tags(package: Package) -> dict[tuple[str, Condition], str]:
    """Return the tag of each routed subarea, by its name and condition."""
    areas = (*tagged_areas(package, "pre"), *tagged_areas(package, "post"))
    pairs = (pair for tagged in areas for pair in tagged.items())
    return {(share.name, share.condition): tag for tag, area in pairs for share in area.routed}
