"""All that the permit rules ask of a site and the work on it."""

import math

from siteanalysis.core.bounds import STATED, Bounds, ColdWater
from siteanalysis.core.doubts import doubts_on
from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.measure.cold_water.receivers import or_stated, with_doubts
from siteanalysis.measure.ground.prepared import PreparedTerrain
from siteanalysis.measure.other_work.quantities import measure_other_work
from siteanalysis.measure.site.impervious import existing_impervious
from siteanalysis.measure.site.property import is_whole_property, parcels_under, property_of
from siteanalysis.measure.site.recorded_paving import paving_on, proposed_paving
from siteanalysis.measure.site.slopes import measure_slope
from siteanalysis.measure.site.work import MeasuredWork, measure_work, risk_flags
from siteanalysis.schema.layers import SiteLayers
from siteanalysis.schema.measurements import Measurements, PossibleWork
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.village import Thresholds


def measure_site(
    site: Geometry,
    ground: PreparedTerrain,
    cold: ColdWater,
    layers: SiteLayers,
    file: SiteFile,
    limits: Thresholds,
) -> tuple[Measurements, MeasuredWork]:
    """Measure all that the permit rules ask. A stated answer on cold water wins over `cold`."""
    work = measure_work(site, ground, layers, file, limits)
    disturbed = work.footprint.disturbed
    known = property_of(layers, site, disturbed)
    is_whole = is_whole_property(known, layers, file.site, work.figures.new_impervious_sqft)
    size_sqft, more_site = Bounds.exactly(site.area, "the site's limits"), _more_site(layers, work)
    for more in more_site:
        size_sqft = size_sqft.widened(more.doubt, more=more.sqft)
    # A boundary says which ground is one lot, whatever the parcel lines are.
    worked = (
        []
        if file.site.boundary
        else parcels_under(disturbed, layers.parcels or layers.around.parcels)
    )
    stated, recorded = file.site.cold_water, None
    if layers.recorded:
        recorded = paving_on(known, layers.recorded, proposed_paving(work, layers, file, site))
    measured = Measurements(
        site_sqft=site.area,
        site_size_sqft=size_sqft,
        property_sqft=known.area if is_whole else math.inf,
        site_slope=measure_slope(site, ground, limits.checklist_pct, file.settings, more_site),
        existing_impervious_sqft=existing_impervious(
            layers, file.site, known, recorded, is_whole=is_whole
        ),
        work=work.figures,
        cold_water=or_stated(with_doubts(cold, layers.doubts))
        if stated is None
        else ColdWater(stated, None, STATED),
        other_work=measure_other_work(work, ground, layers, file, limits),
        parcels_worked=len({parcel.geometry for parcel in worked}),
        risk_flags=risk_flags(disturbed, layers),
        recorded=recorded,
    )
    return measured, work


def _more_site(layers: SiteLayers, work: MeasuredWork) -> list[PossibleWork]:
    """Return the ground that the site may also take in. With no limits, it is the work."""
    if layers.boundary is None:
        return work.possible
    return [
        PossibleWork(doubt, None, math.inf)
        if doubt.shapes is None
        else PossibleWork(doubt, polygonal(doubt.shapes), doubt.shapes.area)
        for doubt in doubts_on("site", layers.doubts)
    ]
