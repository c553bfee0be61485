"""Each caution at its limit, with the keys that it points to. The records are invented."""

import numpy as np
import pytest

from siteanalysis.stormwater.cautions import cautions
from siteanalysis.stormwater.level_pool import PondFlow
from siteanalysis.stormwater.routing import Hydrographs
from tests.rules.records import basin, channel, runoff
from tests.stormwater.networks import (
    area,
    ditch,
    field,
    invented,
    pipe,
    pond,
    routed,
    said,
    unsized,
)


def told(simulation, record):
    listed = cautions(simulation, record)
    said(*listed)
    return {each.code: (each.kind, " ".join(each.keys), each.text) for each in listed}


def about_pond(node=None, hours=1, last_ft=100, **more):
    stages_ft = np.append(np.full(round(100 * hours), 101), last_ft)
    flows = Hydrographs(ponds={"Pond": PondFlow(None, None, None, stages_ft)})
    found = told(invented([node or pond()], flows), runoff(basin(**more)))
    assert found.pop("one_year_storm")[:2] == ("assumption", "storms.depths_in")
    return found


@pytest.mark.parametrize(
    ("changes", "code", "keys", "words"),
    [
        ({"hours": 72, "freeboard_ft": 1}, None, "", ""),
        ({"hours": 72.01}, "slow_drawdown", "pond.outlet", "over 72 hours"),
        ({"freeboard_ft": 0}, "little_freeboard", "pond.stage_area pond.outlet", "only 0.00 ft"),
        ({"freeboard_ft": 0, "kind": "buried"}, None, "", ""),
        ({"freeboard_ft": -0.01}, "pond_overtops", "pond.stage_area pond.outlet", "an estimate"),
        (
            {"feels_tailwater": True},
            "pond_feels_tailwater",
            "pond.tailwater_elev_ft pond.to",
            "so.",
        ),
        (
            {"node": pond(outlet=[], start_ft=96)},
            "pond_never_drains",
            "pond.outlet pond.start_ft",
            "level, so the next storm finds it fuller.",
        ),
    ],
)
def test_about_a_pond(changes, code, keys, words):
    found = [(c, k, words in text) for c, (_, k, text) in about_pond(**changes).items()]
    assert found == ([(code, keys, True)] if code else [])


SCOURS = "reach_scours", "reach.lining reach.permissible_psf"
UNRATED = {"permissible_fps": None}


@pytest.mark.parametrize(
    ("reach", "flow", "rated", "expected", "words"),
    [
        (ditch(), {"discharge_cfs": 20, "velocity_fps": 4}, {"permissible_psf": 0.5}, None, ""),
        (ditch(), {"velocity_fps": 99, "shear_psf": 99}, UNRATED, None, ""),
        (ditch(), {"discharge_cfs": 20.01}, {}, ("reach_overflows", "reach"), "overflows from the"),
        (ditch(), {"velocity_fps": 4.01}, {}, ("reach_too_fast", "reach.lining"), "the 100-year"),
        (ditch(), {"shear_psf": 0.5}, {"permissible_psf": 0.5}, None, ""),
        (ditch(), {"shear_psf": 0.51}, {"permissible_psf": 0.5}, SCOURS, "that its lining stands."),
        (ditch(lining="bluegrass"), {"shear_psf": 1.01}, {}, SCOURS, "is not a published figure."),
        (ditch(lining="bare"), {}, UNRATED | {"permissible_psf": 1}, None, ""),
        (
            ditch(lining="annuals"),
            {},
            UNRATED,
            ("reach_too_steep", "reach.permissible_fps"),
            "rated for. Give permissible_fps.",
        ),
        (
            unsized("Ditch"),
            {"discharge_cfs": 99},
            {"needs_diameter_in": 36},
            ("pipe_not_sized", "proposal.storm_sewers"),
            "needs 36 in at 1%.",
        ),
        (
            pipe("Ditch", invert_ft=100, rim_ft=105),
            {"discharge_cfs": 21},
            {},
            ("reach_overflows", "reach"),
            "runs under pressure from the 100-year",
        ),
        (
            pipe("Ditch", invert_ft=100, rim_ft=105),
            {"overtopping_cfs": 1},
            {},
            ("reach_overflows", "reach"),
            "overflows from the 100-year",
        ),
    ],
)
def test_about_a_reach(reach, flow, rated, expected, words):
    found = told(invented([reach], Hydrographs()), runoff(channel(flow=flow, **rated)))
    rows = [(code, keys, words in text) for code, (_, keys, text) in found.items()]
    assert rows == ([(*expected, True)] if expected else [])


def test_a_shortcut_that_does_not_hold_names_the_key_that_asked_for_it():
    found = told(*routed(field(cn=39), area(), depths_in={2: 2.9}, graphical=True))
    assert found["no_graphical_peak"][1] == found["no_storage_estimate"][1] == "storms.graphical"
    assert found["no_storage_estimate"][2].startswith("No storage estimate for Out in the 2-year")
