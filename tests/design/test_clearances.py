"""Pipes and vaults that lack cover or that meet, on level ground at 100 ft."""

from types import SimpleNamespace

import numpy as np
import pytest

from siteanalysis.core.grid import Grid
from siteanalysis.design.clearances import clearance_questions
from siteanalysis.schema.plan import Feature, Plan
from siteanalysis.schema.structures import Pond, Reach
from tests.builders import line, rectangle

LAND = SimpleNamespace(
    defaults=SimpleNamespace(cover_ft=1),
    surface=Grid(np.full((50, 50), 100.0), np.array([-50, -50]), 2 * np.eye(2)),
    ground_ft=lambda xy, _: np.full(len(xy), 100.0),
)
WAYS = {"A": line((-50, 0), (50, 0)), "B": line((0, -50), (0, 50))}


def asked(**inverts_ft):
    sizes = {"kind": "pipe", "diameter_in": 24, "length_ft": 100, "manning_n": 0.013}
    reaches = [
        Reach(name=name, invert_ft=ft, outlet_invert_ft=ft - 0.2, **sizes)
        for name, ft in inverts_ft.items()
    ]
    features = [Feature("pipes", name, WAYS[name]) for name in inverts_ft]
    return " ".join(clearance_questions(LAND, Plan(reaches=reaches, features=features)))


def test_a_crown_at_the_surface_needs_its_whole_cover():
    assert asked(A=97) == ""
    assert "up to 1.0 ft more cover" in asked(A=98.05)


@pytest.mark.parametrize(("roof_ft", "words"), [(99, ""), (100.2, "up to 1.2 ft more cover.")])
def test_a_vault_needs_its_cover_too(roof_ft, words):
    vault = {"kind": "vault", "invert_ft": roof_ft - 5, "area_sqft": 400, "depth_ft": 5}
    outlet = {"kind": "orifice", "invert_ft": roof_ft - 5, "diameter_in": 3}
    pond = Pond(name="Vault", kind="buried", storage=[vault], outlet=[outlet])
    plan = Plan(ponds=[pond], features=[Feature("ponds", "Vault", rectangle(20, 20))])
    assert " ".join(clearance_questions(LAND, plan)).partition("It needs ")[2] == words


@pytest.mark.parametrize(("invert_ft", "meets"), [(92.4, False), (92.6, True), (95, True)])
def test_crossing_pipes_need_half_a_foot_between_them(invert_ft, meets):
    assert ("Can A or B be moved?" in asked(A=95, B=invert_ft)) == meets
    assert ("Can A or B be moved?" in asked(A=invert_ft, B=95)) == meets
