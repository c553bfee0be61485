"""Putting measurements into the form that is published."""

from typing import Any

import numpy as np
import shapely

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.grid import Geometry
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.measure.site.property import stacked_with
from siteanalysis.measure.site.soils import area_by_group
from siteanalysis.measure.site.work import MeasuredWork
from siteanalysis.schema.layers import SiteLayers, SoilUnit
from siteanalysis.schema.measurements import Depression, Downstream, Measurements
from siteanalysis.schema.result import (
    MeasuredValues,
    OutletTrace,
    PathSegment,
    PondedGround,
    SoilShare,
    Watershed,
)
from siteanalysis.schema.scene import DelineatedWatershed, Frame
from siteanalysis.stormwater.node_records import rounded

_PROFILE_POINTS = 200


def cold_water_values(cold: ColdWater) -> dict[str, Any]:
    """Return the published figures on cold water. A mapped line is good to about 10 ft."""
    name, water_class = cold.receivers[0] if cold.receivers else (None, None)
    return {
        "cold_water_fraction": rounded(cold.fraction, 3),
        "cold_water_stream": name or None,
        "cold_water_class": water_class or None,
        "cold_water_flow_ft": rounded(cold.flow_ft, -1),
    }


def measured_values(
    site: Geometry, measured: Measurements, work: MeasuredWork, soils: list[SoilUnit]
) -> MeasuredValues:
    """Round each measurement as the rules do."""
    figures, grading = measured.work, work.grading
    return MeasuredValues(
        site_area_sqft=round(site.area),
        disturbed_area_sqft=round(work.footprint.disturbed.area),
        disturbed_outside_site_sqft=round((work.footprint.disturbed - site).area),
        steep_disturbed_sqft=rounded(figures.steep.over_limit_sqft.measured, 0),
        disturbed_slope_pct=figures.steep.slope_pct.measured,
        net_slope_pct=rounded(figures.steep.net_slope_pct, 1),
        site_over_checklist_slope_sqft=rounded(measured.site_slope.over_limit_sqft.measured, 0),
        channel_disturbed_ft=rounded(figures.channel_ft.measured, 1),
        channel_mapped_ft=round(work.channel.mapped.length, 1),
        channel_derived_ft=round(work.channel.derived.length, 1),
        cut_fill_cuyd=rounded(figures.cut_fill_cuyd.measured, 1),
        cut_cuyd=round(grading.cut_cuyd, 1) if grading else None,
        fill_cuyd=round(grading.fill_cuyd, 1) if grading else None,
        longest_drive_ft=rounded(figures.drive_ft.measured, 1),
        new_impervious_sqft=rounded(figures.new_impervious_sqft.measured, 0),
        hsg_sqft={group: round(sqft) for group, sqft in area_by_group(soils).items()},
        soil_units=[
            SoilShare(
                mukey=unit.key,
                symbol=unit.symbol,
                name=unit.name,
                group=unit.group,
                k=unit.k,
                bedrock_ft=unit.bedrock_ft,
                water_table_ft=unit.water_table_ft,
                hydric_pct=unit.hydric_pct,
                area_sqft=round(unit.geometry.area),
            )
            for unit in soils
        ],
        **cold_water_values(measured.cold_water),
    )


def _place(point: Geometry, frame: Frame) -> tuple[float, float]:
    longitude, latitude = frame.to_lonlat(shapely.get_coordinates(point))[0].round(7).tolist()
    return latitude, longitude


def outlet_trace(name: str, point: Geometry, downstream: Downstream, frame: Frame) -> OutletTrace:
    """Return where an outlet is, and where its water goes."""
    latitude, longitude = _place(point, frame)
    return OutletTrace(
        name=name,
        latitude=latitude,
        longitude=longitude,
        downstream_ft=round(downstream.geometry.length),
        ends=downstream.ends,
    )


def ponded_ground(depression: Depression, frame: Frame) -> PondedGround:
    """Return a depression's figures. A likely culvert is placed at its crossing."""
    latitude, longitude = _place((depression.crossing or depression.lowest).centroid, frame)
    return PondedGround(
        kind=depression.kind,
        latitude=latitude,
        longitude=longitude,
        depth_ft=round(depression.depth_ft, 1),
        area_sqft=round(depression.area_sqft),
        drained_acres=round(depression.drained_sqft / SQFT_PER_ACRE, 2),
    )


def parcel_ids(layers: SiteLayers) -> list[str]:
    """Return the site's parcel numbers, with those stacked on the same outlines."""
    parcels = layers.parcels + stacked_with(layers.parcels, layers.around.parcels)
    return list(dict.fromkeys(parcel.parcel_id for parcel in parcels))


def watershed_record(watershed: DelineatedWatershed, frame: Frame) -> Watershed:
    """Return a watershed's figures, with its profile thinned."""
    path = watershed.flow_path
    rows = np.unique(np.linspace(0, len(path.profile) - 1, _PROFILE_POINTS).astype(int))
    trace: dict[str, Any] = outlet_trace(
        watershed.name, watershed.point, watershed.downstream, frame
    ).model_dump()
    return Watershed(
        **trace,
        acres=round(watershed.sqft / SQFT_PER_ACRE, 4),
        complete=watershed.complete,
        subarea_acres=round(watershed.subarea_sqft / SQFT_PER_ACRE, 4),
        drains_to=watershed.drains_to,
        snapped_ft=round(watershed.snapped_ft, 1),
        longest_path_ft=round(path.profile[-1, 0], 1),
        segments=[
            PathSegment(
                kind=reach.kind,
                length_ft=round(reach.geometry.length, 1),
                slope_pct=round(100 * reach.slope, 2),
            )
            for reach in path.reaches
        ],
        profile_ft=path.profile[rows].round(2).tolist(),
    )
