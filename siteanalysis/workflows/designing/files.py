"""A plan as a site's own files: its tables, its surface and its shapes."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from siteanalysis.core.grid import Grid, padded, sheet_over
from siteanalysis.core.units import CUFT_PER_CUYD
from siteanalysis.measure.drainage.working_grid import heights_on
from siteanalysis.render.design.cad import design_dxf
from siteanalysis.render.design.layers import design_geopackage
from siteanalysis.render.design.site_text import site_text
from siteanalysis.render.design.surfaces import grading_geotiff, grading_landxml
from siteanalysis.schema.plan import GRADING_FILE, SHAPES_FILE, Feature, Plan
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import LineLayer
from siteanalysis.terrain.tin import tin_of
from siteanalysis.workflows.designing.trials import Trials
from siteanalysis.workflows.steps.drawing import drawing_of
from siteanalysis.workflows.steps.site_memory import OpenSite

_MARGIN_FT = 40.0
_MOST_CELLS = 350_000
_CELLS_FT = (1.0, 1.5, 2.0)


def starting_surface(site: OpenSite) -> Grid:
    """Return the finished grade, or else the ground, on cells that are square to the drawing."""
    prepared, frame, system = site.prepared, site.reader.frame, site.reader.drawing_system()
    area = prepared.outline | site.proposal.work.drawn
    least_ft = math.sqrt(area.envelope.buffer(_MARGIN_FT).area / _MOST_CELLS)
    cell_ft = next((size for size in _CELLS_FT if size >= least_ft), math.ceil(least_ft))
    box = frame.convert_box(padded(area.bounds, _MARGIN_FT), system)
    sheet = sheet_over(box, cell_ft / drawing_of(site.reader).feet_per_unit, np.False_)
    rows, cols = sheet.values.shape
    origin, *ends = system.convert(sheet.to_feet(np.array([[0, 0], [cols, 0], [0, rows]])), frame)
    cells = Grid(sheet.values, origin, (np.array(ends) - origin) / [[cols], [rows]])
    return heights_on(cells, prepared.window.flow.routing.surface, site.proposal.work.grading)


def drawing_files(trials: Trials, plan: Plan, start: Grid) -> dict[str, bytes]:
    """Return the surface and the shapes, each file by its name."""
    drawing, surface = drawing_of(trials.site.reader), plan.surface or start
    limits = trials.limits(plan)
    features = [*plan.features, Feature("limits", "", limits, "The limits of disturbance")]
    features += [Feature("outlets", each.name, each.geometry) for each in trials.pinned]
    tin = tin_of(surface, limits)
    return {
        GRADING_FILE.name: grading_geotiff(surface, drawing),
        "grading.xml": grading_landxml(tin, drawing, trials.site.proposal.facts.name or ""),
        SHAPES_FILE.name: design_geopackage(features, drawing),
        "design.dxf": design_dxf(features, surface, tin, drawing),
    }


def site_file_bytes(trials: Trials, plan: Plan, start: Grid, folder: Path | None) -> bytes:
    """Return site.toml, which finds the site's other files from `folder`."""
    return site_text(_with_plan(trials, plan, start), folder).encode()


def _with_plan(trials: Trials, plan: Plan, start: Grid) -> SiteFile:
    file, site = trials.facts(plan), trials.site
    remarks = {"shortfalls": plan.shortfalls, "questions": plan.questions, "notes": plan.notes}
    return file.model_copy(
        update={
            "name": file.name or site.path.resolve().parent.name,
            "proposal": file.proposal.model_copy(update=dict(_proposal_keys(trials, plan, start))),
            "design": file.design.model_copy(update=remarks),
        }
    )


def _proposal_keys(trials: Trials, plan: Plan, start: Grid) -> Iterator[tuple[str, object]]:
    proposal = trials.site.proposal
    if plan.has_limits:
        yield "disturbance", LineLayer(path=SHAPES_FILE, layer=["limits"])
    if plan.surface is None:
        return
    if proposal.work.grading is None:
        yield "grading_complete", False
    if (stated_cuyd := proposal.facts.proposal.cut_fill_cuyd) is not None:
        moved_cuft = float(np.nansum(np.abs(plan.surface.values - start.values))) * start.cell_sqft
        yield (
            "cut_fill_cuyd",
            round(stated_cuyd + moved_cuft / CUFT_PER_CUYD, 1),
        )
