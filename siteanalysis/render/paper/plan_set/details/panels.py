"""Every section, profile and detail that a package has something for."""

from siteanalysis.render.paper.document import Table
from siteanalysis.render.paper.papers.project_data import by_number
from siteanalysis.render.paper.plan_set.base_map import BaseMap
from siteanalysis.render.paper.plan_set.details import outlets, ponds, profiles
from siteanalysis.render.paper.plan_set.details.typical import DETAILS, apron_detail, detail_card
from siteanalysis.render.paper.plan_set.panels import CARD_IN, Panel, table_panels
from siteanalysis.schema.package import Package

DETAILS_TITLE = "Sections, profiles and details"
PROFILE_NOTES = [
    "Existing ground is dashed, and finished ground solid. Water is dash and dot. A profile runs "
    "downstream from the left.",
    "The sizes on a typical detail are defaults, for the designer to confirm or replace.",
]
_SMALL_CARD_IN = 1.75


def _aprons(package: Package) -> Table:
    rows = [
        [name, apron.d50_in, apron.length_ft, apron.end_width_ft, apron.depth_ft]
        for name, apron in package.aprons.items()
    ]
    columns = [("Below", None), ("D50, in", 0), ("Length, ft", 1), ("End width, ft", 1)]
    return Table("Aprons", [*columns, ("Depth, ft", 1)], rows)


def detail_panels(base: BaseMap, size: float) -> list[Panel]:
    """Return the site and its ponds first, then what carries water, then the typical details."""
    package = base.package
    panels = [profiles.site_section(package, cut, size) for cut in base.cuts if cut.kind == "site"]
    cuts = {cut.name: cut for cut in base.cuts if cut.kind == "pond"}
    for pond, routed in package.routed_ponds:
        panels.append(ponds.section(package, pond, routed, cuts.get(pond.name), size))
        panels += [
            *outlets.outlet_structure(pond, routed, size),
            *ponds.spillways(pond, routed, size),
        ]
    reaches = sorted(package.routed_reaches, key=lambda pair: by_number(pair[0].name))
    panels += [profiles.road(package, cut, size) for cut in base.cuts if cut.kind == "road"]
    panels += [profiles.ditch(package, *pair, size) for pair in reaches if pair[0].kind == "ditch"]
    panels += [profiles.channel(package, cut, size) for cut in base.cuts if cut.kind == "channel"]
    pipes = [pair for pair in reaches if pair[0].kind != "ditch"]
    if package.is_small:
        # With no inverts a profile says no more than the tables beside it.
        pipes = [pair for pair in pipes if package.inverts_ft(pair[0])]
    panels += [profiles.pipe_profile(package, *pair, size) for pair in pipes]
    height_in = _SMALL_CARD_IN if package.is_small else CARD_IN
    if package.aprons:
        panels += [
            detail_card(apron_detail(), size, height_in),
            *table_panels(_aprons(package), size),
        ]
    used = package.works.controls.keys() | package.works.fittings.keys()
    details = [detail() for kind, detail in DETAILS.items() if kind in used]
    return panels + [detail_card(detail, size, height_in) for detail in details]
