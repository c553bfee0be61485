"""Evaluating a draft as the site folder that it would be saved as."""

import hashlib
import tomllib
from dataclasses import dataclass
from typing import Any

import shapely

from siteanalysis.core.diagnostics import Diagnostic, Diagnostics
from siteanalysis.core.questions import Question, ask
from siteanalysis.core.units import FT_PER_MILE
from siteanalysis.errors import InputError
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.formats.source import InMemory, columns_of
from siteanalysis.io.site_file import SITE_FILE, in_its_study
from siteanalysis.launching import command_line
from siteanalysis.schema.draft import Draft, DrawingError, Shape
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.scene import Frame
from siteanalysis.schema.study import HeldShapes
from siteanalysis.workflows.counter.shapes import as_shapes, require_sound
from siteanalysis.workflows.counter.site_folder import (
    DRAWN_FILES,
    base_of,
    changes_to,
    columns_saved,
    site_text,
)
from siteanalysis.workflows.counter.study import OpenStudy
from siteanalysis.workflows.evaluation import Evaluation, evaluate
from siteanalysis.workflows.steps.site_memory import SiteMemory

_WIDEST_MILES = 2
_ASK_EXEMPTION = ask("exemption", "Is the work exempt?", "proposal.exemption")


@dataclass(frozen=True)
class DraftEvaluation:
    """A draft's evaluation, with all that the counter asks and tells of it."""

    evaluation: Evaluation
    questions: list[Question]
    warnings: list[Diagnostic]
    frame: Frame


class DraftEvaluator:
    """Evaluates the drafts of one study, from any number of threads."""

    def __init__(self, study: OpenStudy) -> None:
        self._study, self._memory = study, SiteMemory(study.screening.cache)

    def evaluate(self, draft: Draft) -> DraftEvaluation | None:
        """Return the findings or, with nothing drawn yet, only prepare the chosen parcels."""
        study, base = self._study, base_of(draft, self._study)
        require_sound(draft, study)
        is_drawn = bool(draft.shapes)
        if not is_drawn:
            draft = draft.model_copy(update={"shapes": self._speck(draft)})
            if not draft.shapes:
                return None
        self._require_placed(draft)
        path, log = base or study.folder / "sites" / "new" / SITE_FILE, InputLog()
        if draft.source and (changed := changes_to(draft.source, base)):
            log.warn("site_changed_on_disk", changed)
        stated = validated(SiteFile, tomllib.loads(site_text(draft, base)), path)
        site = self._memory.open(path, in_its_study(_with_drawing(stated, draft), path, log), log)
        evaluation = evaluate(site.prepared, site.proposal)
        if not is_drawn:
            # What the first edit would otherwise wait for.
            evaluation.ground_by_section()
            site.prepared.ground.trough_depths.prepare(site.prepared.outline)
            return None
        questions = evaluation.questions
        if "proposal.exemption" not in draft.facts and evaluation.would_an_exemption_matter():
            questions.append(_ASK_EXEMPTION)
        told = Diagnostics([*evaluation.decision.warnings, *log, *evaluation.cautions])
        return DraftEvaluation(evaluation, questions, told.warning_details, site.reader.frame)

    def _speck(self, draft: Draft) -> list[Shape]:
        """Return a little work on the first parcel, which needs the same ground as any other."""
        parcel = self._study.parcel(draft.parcel_ids[0]) if draft.parcel_ids else None
        if not (parcel and parcel[0].geometry and parcel[1].dem_fraction == 1):
            return []
        speck = parcel[0].geometry.representative_point().buffer(2).envelope
        return as_shapes("disturbance", speck, self._study.frame)

    def _require_placed(self, draft: Draft) -> None:
        study = self._study
        drawn = study.in_feet(shapely.GeometryCollection([s.geometry for s in draft.shapes]))
        chosen = [parcel[0].geometry for parcel in map(study.parcel, draft.parcel_ids) if parcel]
        whole = shapely.GeometryCollection([drawn, *filter(None, chosen)])
        if 2 * shapely.minimum_bounding_radius(whole) > _WIDEST_MILES * FT_PER_MILE:
            raise InputError(
                f"The site and the work are over {_WIDEST_MILES} miles across. Remove any stray "
                f"shape or parcel, or use `{command_line('site')}`."
            )
        has_boundary = draft.source and "site.boundary" in draft.source.kept
        if drawn and chosen and not (has_boundary or shapely.intersects(chosen, drawn).any()):
            raise DrawingError(
                "The drawing is not on the chosen parcel. Move it, or click the parcel that it "
                "is on. For work on no parcel, remove the parcel.",
                0,
            )


def _with_drawing(file: SiteFile, draft: Draft) -> SiteFile:
    """Give a site file the drawing in memory, in place of the files that it would be saved as."""
    held: dict[str, Any] = {}
    for kind, name in DRAWN_FILES.items():
        if shapes := [shape for shape in draft.shapes if shape.kind == kind]:
            columns = columns_of([*map(columns_saved, shapes)])
            source = InMemory("GeoJSON", [shape.geometry for shape in shapes], columns, "EPSG:4326")
            digest = hashlib.sha256("".join(s.model_dump_json() for s in shapes).encode())
            layer = getattr(file.proposal, kind)
            held[kind] = type(layer).model_validate(HeldShapes(name, source, digest.hexdigest()))
    return file.model_copy(update={"proposal": file.proposal.model_copy(update=held)})
