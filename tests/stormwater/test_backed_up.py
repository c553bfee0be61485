"""The water in the pipes above a pond, against the volumes of cylinders."""

import math

import pytest

from tests.stormwater.networks import area, field, network, pipe, pond, record

FULL_CUFT = math.pi * 1**2 * 100


def sewer(name="Pipe", to="Pond", inverts_ft=(101, 100), **more):
    upper_ft, lower_ft = inverts_ft
    return pipe(name, to, invert_ft=upper_ft, outlet_invert_ft=lower_ft, slope_pct=None, **more)


def in_pipes_cuft(stage_ft, *pipes, fills_pipes=True):
    table = network(area(to=pipes[0].name), *pipes, pond(fills_pipes=fills_pipes)).pond_tables
    assert table["Pond"].area_sqft == pytest.approx(10_000)
    own_cuft = 10_000 * (stage_ft - 96)
    assert table["Pond"].buried_at(stage_ft) == pytest.approx(
        table["Pond"].storage_at(stage_ft) - own_cuft, abs=0.01
    )
    return table["Pond"].buried_at(stage_ft)


@pytest.mark.parametrize(
    ("inverts_ft", "stage_ft", "share"),
    [
        ((101, 100), 100, 0),
        ((101, 100), 101.5, 0.5),
        ((101, 100), 103, 1),
        ((100, 101), 101.5, 0.5),
        ((100, 100), 101, 0.5),
        ((104, 100), 103, 0.5),
    ],
)
def test_water_through_the_middle_of_a_pipe_half_fills_it(inverts_ft, stage_ft, share):
    found_cuft = in_pipes_cuft(stage_ft, sewer(inverts_ft=inverts_ft))
    assert found_cuft == pytest.approx(share * FULL_CUFT, abs=1)


def test_every_barrel_of_every_joined_pipe_counts():
    pipes = sewer("Upper", "Pipe", (102, 101), count=2), sewer()
    assert in_pipes_cuft(105, *pipes) == pytest.approx(3 * FULL_CUFT, abs=2)


def test_an_inlet_is_a_manhole_up_to_its_rim():
    found_cuft = in_pipes_cuft(105.5, sewer(rim_ft=105))
    assert found_cuft == pytest.approx(FULL_CUFT + math.pi * 2**2 * 4, abs=1)


@pytest.mark.parametrize(
    "lower",
    [pipe("Pipe", "Pond"), sewer(inverts_ft=(51, 50)), sewer(tailwater_elev_ft=100.5)],
    ids=["no inverts", "under the floor", "its own tailwater"],
)
def test_nothing_counts_above_a_pipe_that_the_pond_may_not_fill(lower):
    assert in_pipes_cuft(105, sewer("Upper", "Pipe", (102, 101)), lower) == 0


def test_pipes_earn_no_storage_unless_that_is_asked_for():
    assert in_pipes_cuft(105, sewer(), fills_pipes=False) == 0
    plain, filling = (
        record(field(), area(to="Pipe"), sewer(), pond(fills_pipes=fills)).ponds[0]
        for fills in (False, True)
    )
    assert filling.storms[-1].peak_stage_ft < plain.storms[-1].peak_stage_ft
    assert plain.buried_acft == 0 < filling.buried_acft <= FULL_CUFT / 43_560
