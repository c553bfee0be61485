"""The property that some work is on, over which earlier paving counts."""

import shapely

from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import doubts_on
from siteanalysis.core.grid import Geometry
from siteanalysis.schema.layers import Parcel, SiteLayers, is_numbered, is_parcel
from siteanalysis.schema.proposal import SiteTable

_SLIVER_SQFT = 50.0
_SAME_OUTLINE_SQFT = 1.0
# Ground this near a mapped parcel, and on none, is a street. Farther off, the layer has no data.
_STREET_FT = 100.0


def parcels_under(area: Geometry, parcels: list[Parcel]) -> list[Parcel]:
    """Return the parcels that an area lies on by more than a sliver."""
    return [
        parcel
        for parcel in parcels
        if is_parcel(parcel.parcel_id)
        and (parcel.geometry & area).area > min(_SLIVER_SQFT, area.area / 2)
    ]


def parcels_of(layers: SiteLayers, site: Geometry, footprint: Geometry) -> list[Parcel]:
    """Return the parcels that a site names, and any others that it or the work is on."""
    worked = footprint if layers.parcels else site | footprint
    return layers.parcels + parcels_under(worked, layers.around.parcels)


def property_of(layers: SiteLayers, site: Geometry, footprint: Geometry) -> Geometry:
    """Return the ground that is known to be the property, over which impervious history counts."""
    parcels = parcels_of(layers, site, footprint)
    return shapely.union_all([site, footprint, *(parcel.geometry for parcel in parcels)])


def is_whole_property(known: Geometry, layers: SiteLayers, facts: SiteTable, new: Bounds) -> bool:
    """Tell whether the property goes no farther than is known. Only a parcel layer shows that."""
    if doubts_on("property", layers.doubts) or (facts.existing_impervious_sqft or 0) > known.area:
        return False
    mapped = layers.parcels + layers.around.parcels
    if not (layers.parcels or parcels_under(known, mapped)):
        # Work on no parcel has no property with a history if it paves nothing, or is in a street.
        streets = shapely.union_all([p.geometry for p in mapped if not is_parcel(p.parcel_id)])
        paved_now = layers.existing_impervious or known
        has_none = layers.boundary is None and new.high == 0
        is_in_street = (known - streets).area <= _SLIVER_SQFT
        return bool((has_none or is_in_street) and (paved_now - known).area <= _SLIVER_SQFT)
    nearby = shapely.union_all(
        [p.geometry for p in mapped if p.geometry.dwithin(known, _STREET_FT)]
    )
    rest = known - nearby
    return bool(
        rest.area <= _SLIVER_SQFT or (rest - nearby.buffer(_STREET_FT)).area <= _SLIVER_SQFT
    )


def stacked_with(parcels: list[Parcel], others: list[Parcel]) -> list[Parcel]:
    """Return the numbered `others` that have the outline of one of some parcels."""
    return [
        other
        for parcel in parcels
        for other in others
        if is_numbered(other.parcel_id)
        and other.geometry.bounds == parcel.geometry.bounds
        and (other.geometry ^ parcel.geometry).area < _SAME_OUTLINE_SQFT
    ]
