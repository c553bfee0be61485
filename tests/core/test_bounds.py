"""The one way to leave a gap in a quantity, and the audit of what only warns."""

import ast
import math
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

import siteanalysis
from siteanalysis.core.bounds import Bounds
from siteanalysis.core.doubts import Doubt, ShapeDoubt, Subject
from siteanalysis.core.questions import ask

A, B, C = (Doubt(f"Reason {name}.", ask(name, f"{name}?")) for name in "ABC")


def test_a_gap_cannot_be_left_without_a_question():
    with pytest.raises(ValueError, match="widened"):
        Bounds(1, 2, "a guess")


def test_doubts_add_up_and_each_is_told():
    area = Bounds.exactly(100, "drawn").widened(A, more=20).widened(B, less=150, more=5)
    assert (area.low, area.high, area.notes) == (0, 125, ["Reason A.", "Reason B."])
    assert area.widened(C, more=0) == area


@pytest.mark.parametrize(
    ("limit", "asked"), [(105, "A"), (120, "B"), (95, "C"), (155, "B")], ids=str
)
def test_the_question_is_one_that_can_cross_the_limit(limit, asked):
    area = Bounds.exactly(100, "drawn").widened(A, more=10).widened(B, more=50).widened(C, less=9)
    assert area.question_at(limit).code == asked


def test_a_cap_closes_the_gap_and_its_question():
    area = Bounds.exactly(100, "drawn").widened(A, more=math.inf)
    assert (area.capped(130).high, area.capped(130).question) == (130, A.question)
    assert (area.capped(90).high, area.capped(90).question) == (100, None)


def test_a_layer_that_nobody_has_classed_is_taken_to_move_everything():
    doubt = ShapeDoubt("", A.question, "proposal.something_new")
    assert all(doubt.moves(subject) for subject in get_args(Subject))


# Each place where reading or measuring only warns or assumes, and why no "no" can rest on it.
AUDITED = {
    "io/describing/description.py:described": "a description is no finding",
    "io/describing/description.py:note_missing_systems": "the same",
    "io/describing/description.py:note_partial_coverage": "the same",
    "measure/ground/sewers.py:diagnostics": "water does not come out above where it went in",
    "measure/drainage/structures.py:place_structures": "tells how the drawing was read",
    "measure/drainage/delineation.py:diagnostics": "each outlet is still compared in whole",
    "io/layers/pipes.py:_with_columns": "the file's inverts say which way it runs",
    "io/layers/named_areas.py:read_drainage_areas": "only a name changes",
    "io/layers/named_areas.py:read_pond_outline": "the drawing's label says which it is",
    "io/spatial/labels.py:note_names": "only a name changes",
    "io/spatial/unsorted.py:doubts_about": "returns a doubt too",
    "io/spatial/elevation.py:_report_survey": "tells the method, and reports its doubts",
    "io/spatial/elevation.py:_as_drawn": "the other unit would be refused",
    "io/spatial/shapes.py:without_pins": "a point has no ground",
    "io/layers/cold_water.py:read_cold_water": "an odd class counts as cold water",
    "io/layers/cold_water.py:receiver": "the same",
    "io/layers/curves.py:read_rainfall": "the storm is as the user gave it",
    "io/spatial/drawings.py:drawn_areas": "a closed gap adds area",
    "io/spatial/elevation.py:doubt": "is the way to report a doubt",
    "io/spatial/elevation.py:_unit": "no other unit fits the county's heights",
    "io/layers/parcels.py:find_parcels": "more rows make a larger property",
    "io/layers/proposals.py:read_proposals": "an unread fact is unstated, and is asked",
    "io/spatial/shapes.py:polygon_of": "a repair keeps all of the area",
    "io/spatial/shapes.py:read_streams": "a centerline keeps its banks' width",
    "io/spatial/shapes.py:read_outlets": "only a name changes",
    "io/layers/soils.py:read_soils": "soil with no group is run as A and as D",
    "io/layers/soils.py:with_overrides": "stated",
    "io/layers/cover.py:covers": "the crosswalk is the user's or the published one",
    "io/layers/cover.py:read_cover_grid": "the cover is as the user gave it",
    "io/spatial/vectors.py:__init__": "annotation has no ground; an empty layer is judged later",
    "io/spatial/vectors.py:doubt": "is the way to report a doubt",
    "io/spatial/vectors.py:_guessed": "no other system puts the shapes on the DEM",
    "io/study.py:recorded_permits": "a row that was lost counts as approved",
    "measure/site/impervious.py:_added_by_the_work": "the larger figure is used, or the user's own",
    "measure/ground/routing.py:mark_closes_nothing": "water that is let through reaches more",
    "measure/site/cautions.py:about_the_place": "the same ground is in the work's bounds",
    "measure/site/cautions.py:about_coarse_cells": "slope and channel are widened for it",
    "measure/site/cautions.py:slope_method": "tells the method",
    "measure/site/cautions.py:about_the_dem": "missing heights are a doubt where they are measured",
    "measure/site/cautions.py:about_run_on": "run-on is the same before and after",
    "measure/site/cautions.py:about_depressions": "water that is let through reaches more",
    "measure/site/cautions.py:about_soils": "soil with no group is run as A and as D",
    "measure/drainage/watershed_labels.py:_place": "a watershed is no finding",
    "measure/drainage/watersheds.py:about_watersheds": "the same",
    "measure/drainage/watershed_labels.py:about_voids": "the same",
}


def test_no_reader_or_measure_only_warns_without_being_audited():
    """If this fails, report a doubt instead (docs/doubts.md), or say above why none is needed."""
    root, places = Path(siteanalysis.__file__).parent, Counter()
    for path in (*root.glob("io/**/*.py"), *root.glob("measure/**/*.py")):
        for function in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(function, ast.FunctionDef):
                calls = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
                names = {getattr(call, "attr", getattr(call, "id", "")) for call in calls}
                if names & {"warn", "assume", "warning", "assumption"}:
                    places[f"{path.relative_to(root).as_posix()}:{function.name}"] += 1
    assert sorted(places) == sorted(AUDITED)
