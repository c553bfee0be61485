"""What the counter may ask. Everything under /page is private to it, and may change."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

import shapely
from pydantic import Field, TypeAdapter
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from siteanalysis.app import answers, downloads
from siteanalysis.app.layers import MapLayers, feet_per_degree
from siteanalysis.app.questions import QUESTIONS, about, plainly
from siteanalysis.app.requests import Asked, attachment, endpoint
from siteanalysis.core.grid import Geometry, box_of, corners
from siteanalysis.errors import InputError
from siteanalysis.render.record_terminal import entry_words
from siteanalysis.schema.draft import Draft, Kind, SavedFolder
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import DRIVE_WIDTH_FT
from siteanalysis.workflows.counter import saving, uploads
from siteanalysis.workflows.counter.live import DraftEvaluator
from siteanalysis.workflows.counter.shapes import require_sound
from siteanalysis.workflows.counter.site_folder import changes_to, open_draft, saved_file
from siteanalysis.workflows.counter.study import OpenStudy
from siteanalysis.workflows.counter.water import follow_water
from siteanalysis.workflows.record import record_permits

_MOST_MATCHES = 8
_TOP_ZOOM = 23
_Degrees = Annotated[float, Field(ge=-1000, le=1000)]
_POINT, _BOX = (
    TypeAdapter(tuple[_Degrees, _Degrees]),
    TypeAdapter(tuple[_Degrees, _Degrees, _Degrees, _Degrees]),
)
_PIXELS: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, le=20_000)])
_NUMBERS, _LAYERS = TypeAdapter(list[str]), TypeAdapter(list[tuple[str, Kind]])


class Counter:
    """The answer to each request. It holds the study, and nothing of any tab's work."""

    def __init__(self, study: OpenStudy) -> None:
        self._study, self._evaluator, self._map = study, DraftEvaluator(study), MapLayers(study)

    def _point(self, asked: Asked) -> Geometry:
        point = shapely.Point(_POINT.validate_python([asked["lon"], asked["lat"]]))
        if not self._map.is_near(point):
            raise InputError("That is outside the study's area.")
        return self._study.in_feet(point)

    def study(self, _: Asked) -> Any:
        """Return what the page needs to start."""
        study, frame = self._study, self._study.frame
        west, south, east, north = box_of(frame.to_lonlat(corners(study.sheets["heights"].bounds)))
        return self._map.legend() | {
            "name": study.name,
            "key": hashlib.sha256(bytes(study.folder)).hexdigest()[:16],
            "invented": study.settings.invented_data,
            "notices": [*study.screening.notices(), *map(plainly, study.screening.log.warnings)],
            "bounds": [(south, west), (north, east)],
            "feet_per_degree": feet_per_degree(frame, (west, south, east, north)),
            "drive_width_ft": DRIVE_WIDTH_FT,
            "most_upload_bytes": uploads.MOST_BYTES,
            "questions": {
                fact: asdict(question) | {"about": about(fact)}
                for fact, question in QUESTIONS.items()
            },
        }

    def view(self, asked: Asked) -> Any:
        """Return the shapes in view."""
        box = _BOX.validate_python(asked["box"].split(","))
        return self._map.view(box, _PIXELS.validate_python(asked["pixels"]) or 1)

    def tile(self, asked: Asked) -> Response:
        """Return a picture of the ground."""
        name, zoom, column, row = (asked[key] for key in ("name", "zoom", "column", "row"))
        if name not in ("relief", "steep") or zoom > _TOP_ZOOM or max(column, row) >= 2**zoom:
            return PlainTextResponse("Not Found", 404)
        return Response(self._map.tile(name, zoom, column, row), media_type="image/webp")

    def search(self, asked: Asked) -> Any:
        """Return the parcels that fit what is typed."""
        typed, suggestions = asked["typed"][:200], self._study.suggestions
        fitting, is_sure = suggestions.ranked(typed)
        rows = fitting or suggestions.near(typed)
        matches = [(row.parcel_id, row.address[:60]) for row in rows[:_MOST_MATCHES]]
        return {
            "found": matches,
            "more": len(rows) - len(matches),
            "is_sure": is_sure,
            "is_near": not fitting,
        }

    def parcel_at(self, asked: Asked) -> Any:
        """Return the card of the parcel at a point."""
        parcel = self._study.parcel_at(self._point(asked))
        return parcel and answers.card(*parcel, self._study)

    def parcels(self, asked: Asked) -> Any:
        """Return the cards of some numbers."""
        return [answers.card_for(n, self._study) for n in _NUMBERS.validate_json(asked.body)]

    def parcels_for(self, asked: Asked) -> Any:
        """Return the number and address of each parcel that a drawing makes its site."""
        require_sound(draft := asked.draft, self._study)
        numbers = draft.parcel_ids
        if not (draft.source and "site.boundary" in draft.source.kept):
            numbers = self._study.parcels_for(draft.shapes, numbers)
        return [
            (n, parcel[0].address[:60] if (parcel := self._study.parcel(n)) else "")
            for n in numbers
        ]

    def findings(self, asked: Asked) -> Any:
        """Return the verdict on a draft."""
        evaluated = self._evaluator.evaluate(draft := asked.draft)
        return evaluated and answers.verdict(evaluated, draft)

    def trace(self, asked: Asked) -> Any:
        """Return the watershed of a point, and its way down."""
        return answers.traced(follow_water(self._point(asked), self._study), self._study)

    def upload_layers(self, asked: Asked) -> Any:
        """Return a file's layers."""
        parts = uploads.parts_in(asked.upload, self._study)
        return [{"name": part.label, "kind": part.kind, "note": part.note} for part in parts]

    def upload_shapes(self, asked: Asked) -> Any:
        """Return the shapes on a file's chosen layers."""
        log, layers = InputLog(), _LAYERS.validate_json(asked["layers"])
        shapes = uploads.shapes_of(asked.upload, layers, self._study, log)
        return {
            "shapes": [s.model_dump() for s in shapes],
            "notes": log.warnings + log.assumptions,
        }

    def saved(self, _: Asked) -> Any:
        """List the saved proposals."""
        return [
            {"folder": each.folder, "name": each.name, "day": f"{each.when:%Y-%m-%d %H:%M}"}
            for each in saving.saved_sites(self._study.folder)
        ]

    def open(self, asked: Asked) -> Any:
        """Return a saved proposal."""
        return open_draft(self._study, asked["folder"]).model_dump()

    def _drawn(self, asked: Asked) -> Draft:
        if self._evaluator.evaluate(draft := asked.draft) is None:
            raise InputError("Nothing is drawn yet. Draw the work first.")
        return draft

    def save(self, asked: Asked) -> Any:
        """Save a draft, or say whose place it would take."""
        try:
            source = saving.save_draft(
                self._drawn(asked), self._study, replace=asked["replace"] == "yes"
            )
        except saving.TakenError as error:
            return {"taken": str(error)}
        return {"source": source.model_dump()}

    def record(self, asked: Asked) -> Any:
        """Put a saved proposal in the permit record."""
        source = SavedFolder.model_validate_json(asked.body)
        path = saved_file(self._study.folder, source.folder)
        changed = changes_to(source, path)
        if changed or path is None:
            raise InputError(f"{changed} Nothing was recorded.")
        recorded = record_permits(
            path, status=asked["status"] or None, permit=asked["permit"], date=asked["date"] or None
        )
        asks = [question.words for question in recorded.question_details]
        return {"words": [*map(entry_words, recorded.entries), *asks]}

    def memo(self, asked: Asked) -> Response:
        """Return the screening memo."""
        is_drawn = self._evaluator.evaluate(draft := asked.draft) is not None
        return attachment(*downloads.memo(draft, self._study, is_drawn=is_drawn), "pdf")

    def package(self, asked: Asked) -> Response:
        """Return the submittal package."""
        return attachment(*downloads.package(self._drawn(asked), self._study), "zip")


def counter_routes(study: OpenStudy) -> list[Route]:
    """Return the routes of a study's counter."""
    counter = Counter(study)
    by_method: dict[str, list[Callable[[Asked], Any]]] = {
        "GET": [
            counter.study,
            counter.view,
            counter.search,
            counter.parcel_at,
            counter.trace,
            counter.saved,
            counter.open,
        ],
        "POST": [
            counter.parcels,
            counter.parcels_for,
            counter.findings,
            counter.save,
            counter.record,
            counter.memo,
            counter.package,
        ],
    }
    routes = [
        Route(f"/page/{answer.__name__}", endpoint(answer, study.folder), methods=[method])
        for method, listed in by_method.items()
        for answer in listed
    ]
    routes += [
        Route(
            f"/page/{answer.__name__}",
            endpoint(answer, study.folder, uploads.MOST_BYTES),
            methods=["POST"],
        )
        for answer in (counter.upload_layers, counter.upload_shapes)
    ]
    routes.append(
        Route(
            "/page/{name}/{zoom:int}/{column:int}/{row:int}", endpoint(counter.tile, study.folder)
        )
    )
    return routes
