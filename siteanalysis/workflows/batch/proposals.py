"""Permit findings for each footprint of a layer, by the same evaluation as a site's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.diagnostics import Diagnostics, warning
from siteanalysis.core.grid import Geometry, padded
from siteanalysis.core.questions import texts_of
from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.hydrology.covers import covers
from siteanalysis.io.layers.parcels import numbers_like
from siteanalysis.io.layers.proposals import Drawn
from siteanalysis.io.permits.placing import permits_near
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.study import CONTEXT_FT
from siteanalysis.measure.ground.prepared import prepare_ground
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.ground.windows import RUN_ON_FT
from siteanalysis.measure.site.property import parcels_under
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import CoverMap, Parcel, ParcelRow, SiteLayers, Work, is_numbered
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.proposed import Proposal
from siteanalysis.schema.village import ProposalRecord
from siteanalysis.workflows.batch.screening import Screened, Screening
from siteanalysis.workflows.batch.tasks import Arrays, Runner
from siteanalysis.workflows.evaluation import evaluate
from siteanalysis.workflows.steps.prepared_site import PreparedSite, outline_and_view
from siteanalysis.workflows.steps.window import grow_window

_SHARED_PARCEL = warning(
    "shared_parcel",
    "Another proposal is on the same parcel. If they are one job, give them one name.",
)


@dataclass(frozen=True)
class PlacedProposal:
    """A proposal on its site: the parcels that it names or lies on, or else its own footprint."""

    name: str
    footprint: Geometry
    file: SiteFile
    parcels: list[Parcel]
    site: Geometry


@dataclass(frozen=True, kw_only=True)
class ProposalTask:
    """All that one proposal's findings are made from."""

    name: str
    dem: Elevation
    frame: CoordinateSystem
    layers: SiteLayers
    file: SiteFile
    cold: ColdWater
    ordinance: Ordinance


def place_proposals(
    drawn: list[Drawn], rows: list[ParcelRow]
) -> list[PlacedProposal | ProposalRecord]:
    """Find each proposal's site. One that cannot be placed is given its record at once."""
    parcels_mapped = [
        Parcel(row.parcel_id, row.geometry)
        for row in rows
        if drawn and row.geometry and is_numbered(row.parcel_id)
    ]
    lots = {parcel.parcel_id: parcel for parcel in parcels_mapped}
    tree = shapely.STRtree([parcel.geometry for parcel in parcels_mapped])
    placed: list[PlacedProposal | ProposalRecord] = []
    for each in drawn:
        try:
            if each.footprint is None or each.file is None:
                raise InputError(each.fault)
            near = [parcels_mapped[i] for i in np.sort(tree.query(each.footprint))]
            named = [_named(number, lots) for number in each.file.site.parcel_ids]
            parcels = named or parcels_under(each.footprint, near)
            shapes = [parcel.geometry for parcel in parcels] or [each.footprint]
            site = shapely.union_all(shapes) if shapes[1:] else shapes[0]
            if not site.intersects(each.footprint):
                raise InputError("The footprint does not overlap the parcel that it names.")
            placed.append(PlacedProposal(each.name, each.footprint, each.file, parcels, site))
        except InputError as error:
            placed.append(ProposalRecord(name=each.name, note=str(error)))
    return placed


def _named(number: str, lots: dict[str, Parcel]) -> Parcel:
    alike = numbers_like(number, lots.keys())
    if len(alike) != 1:
        raise InputError(
            f"No parcel has the number '{number}'.{did_you_mean(number, alike or lots)}"
        )
    return lots[alike[0]]


def evaluate_proposals(
    placed: list[PlacedProposal], screening: Screening, screened: Screened, runner: Runner
) -> list[ProposalRecord]:
    """Return each proposal's findings."""
    reader, settings = screening.reader, screening.study.settings
    permits = screening.permits() or []

    def tasks() -> Iterator[ProposalTask]:
        for each, cold in zip(placed, screened.site_cold, strict=True):
            box = padded((each.site | each.footprint).bounds, CONTEXT_FT)
            layers = SiteLayers(
                boundary=each.site if each.parcels else None,
                parcels=each.parcels,
                work=Work(each.footprint),
                proposed_cover=CoverMap(elsewhere=covers()[str(each.file.proposal.cover)].name),
                around=screened.index.within(box, RUN_ON_FT),
                recorded=permits_near(box, permits),
            )
            dem = reader.dem.within(reader.frame, padded(box, RUN_ON_FT), InputLog())
            file = each.file.model_copy(update={"name": each.name, "settings": settings})
            yield ProposalTask(
                name=each.name,
                dem=dem,
                frame=reader.frame,
                layers=layers,
                file=file,
                cold=cold,
                ordinance=screening.ordinance,
            )

    if not placed:
        return []
    done = dict(runner.run("Judging proposals", evaluate_proposal, tasks(), len(placed)))
    records = [ProposalRecord.model_validate_json(str(done[i]["record"])) for i in sorted(done)]
    sharers = Counter(number for record in records for number in record.parcel_ids)
    for record in records:
        if any(sharers[number] > 1 for number in record.parcel_ids):
            record.warnings.append(_SHARED_PARCEL.text)
            record.warning_details.append(_SHARED_PARCEL)
    return records


def evaluate_proposal(task: ProposalTask) -> Arrays:
    """Return one proposal's `record`, as JSON."""
    record = ProposalRecord(name=task.name, parcel_ids=[p.parcel_id for p in task.layers.parcels])
    try:
        record = _evaluated(task, record)
    except InputError as error:
        note = str(error).removeprefix(f"{task.dem.layer.path}: ")
        record = record.model_copy(update={"note": note[:1].upper() + note[1:]})
    return {"record": np.array(record.model_dump_json())}


def _evaluated(task: ProposalTask, record: ProposalRecord) -> ProposalRecord:
    log = InputLog()
    evaluation = evaluate(_prepared(task, log), Proposal.among(task.layers, task.file))
    decision = evaluation.decision
    told = Diagnostics([*decision.warnings, *log, *evaluation.cautions])
    return record.model_copy(
        update={
            "permits": decision.permits,
            "cold_water": evaluation.cold_water,
            "findings": decision.findings,
            "other_permits": evaluation.other_permits,
            "questions": texts_of(evaluation.questions),
            "question_details": evaluation.questions,
            "warnings": told.warnings,
            "warning_details": told.warning_details,
        }
    )


def _prepared(task: ProposalTask, log: InputLog) -> PreparedSite:
    """Prepare a proposal's ground. The region's flow has shown where its water ends up."""
    layers, settings, dem = task.layers, task.file.settings, task.dem
    outline, view = outline_and_view(layers.boundary, layers.work)
    router = Router(layers.around.drains, settings.terrain_engine)
    window = grow_window(
        dem, task.frame, router, site=outline, view=view, around=layers.around, traced=False
    )
    log.extend(window.diagnostics)
    return PreparedSite(
        layers=layers,
        outline=outline,
        view=view,
        router=router,
        window=window,
        ground=prepare_ground(window.dem, window.flow.routing, view, settings, dem.doubts),
        cold=task.cold,
        ordinance=task.ordinance,
        settings=settings,
    )
