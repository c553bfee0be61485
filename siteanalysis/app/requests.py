"""Reading a request whole, and sending its answer or its refusal."""

import io
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from siteanalysis.app.questions import plainly
from siteanalysis.errors import InputError
from siteanalysis.schema.draft import Draft, DrawingError
from siteanalysis.workflows.counter.uploads import Upload

_MOST_JSON_BYTES = 4 * 2**20
_SIZES = TypeAdapter(list[tuple[str, NonNegativeInt]])


@dataclass(frozen=True)
class Asked:
    """A request, read whole."""

    values: dict[str, Any]
    body: bytes

    def __getitem__(self, key: str) -> Any:
        return self.values.get(key, "")

    @property
    def draft(self) -> Draft:
        """The body, as a proposal."""
        return Draft.model_validate_json(self.body)

    @property
    def upload(self) -> Upload:
        """The body, as files: those whose names and sizes are in `others`, then the one `name`d."""
        body = io.BytesIO(self.body)
        others = [
            (name, body.read(size)) for name, size in _SIZES.validate_json(self["others"] or "[]")
        ]
        return [(self["name"], body.read()), *others]


def attachment(name: str, contents: bytes, kind: str) -> Response:
    """Return a file to download."""
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(contents, headers=headers, media_type=f"application/{kind}")


def endpoint(
    answer: Callable[[Asked], Any], folder: Path, most_bytes: int = _MOST_JSON_BYTES
) -> Callable[[Request], Awaitable[Response]]:
    """Return a route's function. The answer is worked out on a thread of its own."""

    def respond(asked: Asked) -> Response:
        try:
            answered = answer(asked)
        except ValidationError:
            return PlainTextResponse("That is not a request that the page makes.", 400)
        except InputError as error:
            # This is an answer for the user, and no fault of the request's.
            answered = {"refused": plainly(str(error).replace(f"{folder}{os.sep}", ""))}
            answered |= (
                {"shape": error.shape, "at": error.at} if isinstance(error, DrawingError) else {}
            )
        return answered if isinstance(answered, Response) else JSONResponse(answered)

    async def receive(request: Request) -> Response:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > most_bytes:
                    return PlainTextResponse(
                        f"That is over the limit of {most_bytes // 2**20} MiB.", 413
                    )
        except ClientDisconnect:
            return Response(status_code=400)
        values = {**request.query_params, **request.path_params}
        return await run_in_threadpool(respond, Asked(values, bytes(body)))

    return receive
