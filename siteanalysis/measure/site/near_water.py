"""How much of some work lies in each of the zones near water."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt
from siteanalysis.core.grid import Geometry
from siteanalysis.core.questions import ask
from siteanalysis.measure.site.impervious import ASK_NEW, fresh
from siteanalysis.measure.site.water_zones import WaterZones, Zone
from siteanalysis.measure.site.work import MeasuredWork
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.measurements import PossibleWork
from siteanalysis.schema.near_water import NearWater
from siteanalysis.schema.structures import Pond

_UNDRAWN_PAVING = Doubt(
    "Not all of the new impervious surface is drawn.",
    ask("draw_impervious", "Where is the new impervious surface? Draw it.", "proposal.impervious"),
)
_REPLACES = Doubt("Some of what is drawn there may replace what is paved now.", ASK_NEW)
_UNDRAWN_POND = Doubt(
    "A pond has no outline, so may be anywhere on the site.",
    ask("pond_outline", "Where is the pond? Draw its outline.", "pond.outline"),
)


def measure_near_water(
    work: MeasuredWork, layers: SiteLayers, ponds: list[Pond], zones: WaterZones
) -> NearWater:
    """Measure the work in each zone."""

    def disturbed_in(zone: Zone) -> Bounds:
        sqft = _area_in(zone, work.footprint.disturbed, work.possible, zones)
        return sqft.capped(work.figures.disturbed_sqft.high)

    return NearWater(
        bank_sqft=disturbed_in(zones.bank),
        waterway_sqft=disturbed_in(zones.waterway),
        pond_sqft=_ponds_near_water(ponds, work, layers, zones),
        wetland_sqft=disturbed_in(zones.wetland),
        wetland_soil_sqft=disturbed_in(zones.wetland_soil),
        floodplain_sqft=disturbed_in(zones.floodplain),
        protective_paving_sqft=_paving_in(zones.protective, work, layers, zones),
    )


def _area_in(
    zone: Zone, drawn: Geometry, possible: Sequence[PossibleWork], zones: WaterZones
) -> Bounds:
    """Return the part of a drawn area, and of the work that may go with it, that is in a zone."""
    sqft, rest = Bounds.exactly((drawn & zone.sure).area, "the drawing"), drawn - zone.sure
    for doubt, ground in zone.maybe:
        if ground is None:
            return sqft.widened(doubt, more=rest.area + sum(more.sqft for more in possible))
        sqft, rest = sqft.widened(doubt, more=(rest & ground).area), rest - ground
    view = shapely.box(*zones.view)
    for more in possible:
        most_sqft = more.sqft
        if more.ground is not None:
            undrawn = more.ground - drawn
            most_sqft = min(most_sqft, (undrawn & zone.widest).area + (undrawn - view).area)
        sqft = sqft.widened(more.doubt, more=most_sqft)
    return sqft


def _paving_in(zone: Zone, work: MeasuredWork, layers: SiteLayers, zones: WaterZones) -> Bounds:
    """Return the new paving in a zone. What is not drawn may be on any ground that is worked."""
    new, footprint = work.figures.new_impervious_sqft, work.footprint
    drawn = fresh(footprint.impervious, layers)
    undrawn_sqft = new.high - drawn.area
    possible = []
    if undrawn_sqft > 1:
        # Where it is not known that there is more paving, that is the question.
        doubt = _UNDRAWN_PAVING
        if new.low <= drawn.area + 1 and new.question:
            doubt = Doubt("There may be more paving than is drawn.", new.question)
        possible = [
            PossibleWork(doubt, fresh(footprint.disturbed, layers), undrawn_sqft),
            *(replace(more, sqft=min(more.sqft, undrawn_sqft)) for more in work.possible),
        ]
    sqft = _area_in(zone, drawn, possible, zones).widened(_REPLACES, less=drawn.area - new.low)
    # Paving that has no room outside the zone is in it, wherever it is.
    room_sqft = (footprint.disturbed - zone.sure).area + sum(more.sqft for more in work.possible)
    if new.low - room_sqft > sqft.low + 1:
        sqft = Bounds.exactly(new.low - room_sqft, new.source).reaching(_UNDRAWN_PAVING, sqft.high)
    return sqft.capped(new.high)


def _ponds_near_water(
    ponds: list[Pond], work: MeasuredWork, layers: SiteLayers, zones: WaterZones
) -> Bounds | None:
    """Return the area of the open ponds that is near water, or None if there is no such pond."""
    dug = [pond for pond in ponds if pond.kind != "buried" and (pond.stage_area or pond.outline)]
    if not dug:
        return None
    drawn = shapely.union_all([layers.pond_outlines[pond.name] for pond in dug if pond.outline])
    undrawn_sqft = sum(pond.stage_area[-1][1] for pond in dug if not pond.outline)
    anywhere = zones.site | work.footprint.disturbed
    if zones.pond.sure.covers(anywhere):
        return Bounds.exactly(drawn.area + undrawn_sqft, "the drawing")
    possible = [PossibleWork(_UNDRAWN_POND, anywhere, undrawn_sqft)]
    return _area_in(zones.pond, drawn, possible, zones)
