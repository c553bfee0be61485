"""The server: the pages' own files, and the routes of the counter and the design view."""

from importlib.resources import files
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from siteanalysis.app.design.routes import design_routes
from siteanalysis.app.guard import Guard
from siteanalysis.app.routes import counter_routes
from siteanalysis.workflows.counter.study import OpenStudy

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_PAGES = {"index.html": "/", "design.html": "/design"}


def _own_files() -> list[Route]:
    """Return a route for each file of the pages. No request's path ever reaches the disk."""
    leaflet = files("xstatic.pkg.leaflet") / "data"
    static = files(__package__) / "static"
    own = {
        file.name: file
        for file in (*static.iterdir(), leaflet / "leaflet.js", leaflet / "leaflet.css")
    }
    own |= {f"design/{file.name}": file for file in (static / "design").iterdir()}
    return [
        Route(
            _PAGES.get(name, f"/static/{name}"),
            Response(file.read_bytes(), media_type=_TYPES[suffix]),
            methods=["GET"],
        )
        for name, file in own.items()
        if (suffix := name.rpartition(".")[2]) in _TYPES and file.is_file()
    ]


def _server(routes: list[Route], port: int) -> uvicorn.Server:
    app = Starlette(routes=routes + _own_files(), middleware=[Middleware(Guard, port=port)])
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
    )


def counter_server(study: OpenStudy, port: int) -> uvicorn.Server:
    """Return the server of both views of a study, to be run on a socket with this port."""
    return _server(counter_routes(study) + design_routes(study.folder, has_counter=True), port)


def design_server(folder: Path, port: int) -> uvicorn.Server:
    """Return the server of the design view alone, which needs no study."""
    home = Route("/", RedirectResponse("/design"), methods=["GET"])
    return _server([home, *design_routes(folder, has_counter=False)], port)
