"""Measuring one proposal for the permit rules, whichever job it comes from."""

import math

from siteanalysis.measure.ground import Ground
from siteanalysis.measure.impervious import (
    existing_impervious,
    parcels_under,
    property_of,
)
from siteanalysis.measure.other_work import measure_other_work
from siteanalysis.measure.slopes import measure_slope
from siteanalysis.measure.work import MeasuredWork, measure_work, risk_flags
from siteanalysis.model.bounds import ColdWater
from siteanalysis.model.grid import Geometry
from siteanalysis.model.layers import SiteLayers
from siteanalysis.model.measurements import Measurements
from siteanalysis.model.notes import Notes
from siteanalysis.model.proposal import SiteFile
from siteanalysis.ordinance.law import Law
from siteanalysis.ordinance.screening import thresholds


def measure_site(
    site: Geometry,
    ground: Ground,
    cold: ColdWater,
    layers: SiteLayers,
    file: SiteFile,
    law: Law,
    notes: Notes,
) -> tuple[Measurements, MeasuredWork]:
    """Measure all that the permit rules ask. A stated answer on cold water wins over `cold`."""
    limits = thresholds(law)
    work = measure_work(layers.work, site, ground, layers, file, limits, notes)
    disturbed = work.footprint.disturbed
    whole = property_of(layers, site, disturbed, file.site, work.figures.new_impervious_sqft)
    property_sqft = math.inf if whole is None else whole.area
    # A boundary says which ground is one lot, whatever the parcel lines are.
    worked = (
        []
        if file.site.boundary
        else parcels_under(disturbed, layers.parcels or layers.around.parcels)
    )
    stated = file.site.cold_water
    measured = Measurements(
        site_sqft=site.area,
        property_sqft=property_sqft,
        site_slope=measure_slope(site, ground, law.checklist.slope_pct, file.settings),
        existing_impervious_sqft=existing_impervious(layers, file.site, whole),
        work=work.figures,
        cold_water=cold if stated is None else ColdWater(stated, None, "stated"),
        other_work=measure_other_work(work, site, ground, layers, file, limits),
        parcels_worked=len({parcel.geometry for parcel in worked}),
        risk_flags=risk_flags(disturbed, layers),
    )
    return measured, work
