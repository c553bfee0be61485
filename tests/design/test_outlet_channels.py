"""An outfall on ground that falls too gently to keep a pipe buried to its end."""

import tomllib

import numpy as np
import pytest
import shapely

from siteanalysis.core.geometry import points_along
from tests.builders import ORIGIN, plane
from tests.design.lot import Lot, said
from tests.surface_check import Surface

GROUND = plane(2)


@pytest.fixture(scope="module")
def designed(tmp_path_factory):
    lot = Lot(tmp_path_factory.mktemp("gentle"), GROUND)
    lot.brief["practice"] = "buried"
    result = lot.passes()
    return result, Surface(lot.out), tomllib.loads((lot.out / "site.toml").read_text("utf-8"))


def test_the_pipe_is_buried_as_far_as_its_channel(designed):
    result, surface, tables = designed
    barrel = tables["pond"][0]["outlet"][0]
    xy = points_along(surface.shape("pipes", "Outfall 1"), 2)
    inverts_ft = np.linspace(barrel["invert_ft"], barrel["outlet_invert_ft"], len(xy))
    over_ft = surface.heights_ft(xy) - inverts_ft - barrel["diameter_in"] / 12
    # The channel's head slopes back at 3:1 over the last few feet.
    assert over_ft[:-5].min() > 0.3
    assert surface.heights_ft(xy[-1:]) == pytest.approx(barrel["outlet_invert_ft"], abs=0.05)
    assert "more cover" not in said(result)


def test_the_channel_falls_to_the_ground_and_carries_the_greatest_storm(designed):
    result, surface, tables = designed
    [channel] = [reach for reach in tables["reach"] if reach["name"] == "Channel 1"]
    way = surface.shape("ditches", "Channel 1")
    assert way.dwithin(shapely.Point(surface.shape("pipes", "Outfall 1").coords[-1]), 0.1)
    xy = points_along(way, 4)
    beds_ft = surface.heights_ft(xy)
    cuts_ft = GROUND(*(xy - ORIGIN).T) - beds_ft
    assert (np.diff(beds_ft) < 0).all()
    assert cuts_ft[-1] == pytest.approx(0, abs=0.05)
    assert channel["depth_ft"] == pytest.approx(cuts_ft.mean(), abs=0.07)
    depth_ft, bottom_ft = channel["depth_ft"], channel["bottom_width_ft"]
    sqft, wetted_ft = depth_ft * (bottom_ft + 3 * depth_ft), bottom_ft + 2 * depth_ft * 10**0.5
    slope = (beds_ft[0] - beds_ft[-1]) / way.length
    assert channel["slope_pct"] == pytest.approx(100 * slope, abs=0.05)
    full_cfs = 1.486 / 0.035 * sqft * (sqft / wetted_ft) ** (2 / 3) * slope**0.5
    [routed] = [reach for reach in result.runoff.reaches if reach.name == "Channel 1"]
    assert result.runoff.ponds[0].storms[-1].outflow_cfs <= routed.storms[-1].discharge_cfs
    assert routed.storms[-1].discharge_cfs < full_cfs
