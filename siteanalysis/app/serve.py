"""Starting the app, on this machine alone."""

import gc
import importlib.util
import os
import socket
import threading
import webbrowser
from contextlib import suppress
from os import PathLike
from pathlib import Path

from siteanalysis.errors import InputError, missing_extra, printable
from siteanalysis.render.progress import progress_bars

_PACKAGES = ("starlette", "tomlkit", "uvicorn")
_LOOPBACK = "127.0.0.1"
_USUAL_COLLECTION = (2000, 10, 10)


def serve_study(
    study_file: str | PathLike[str] | None = None,
    *,
    port: int = 8140,
    open_browser: bool = True,
    design: bool = False,
) -> None:
    """Serve a study to this machine's browser, until Ctrl+C.

    Parameters
    ----------
    study_file
        The study. By default, the nearest siteanalysis.toml at or above the current folder.
    port
        The port on 127.0.0.1. With 0, any that is free. The address is printed.
    open_browser
        Whether to open the page too.
    design
        Serve the design view alone. That needs no parcels, and any folder may stand for the study.

    Raises
    ------
    InputError
        If an input cannot be used, the port is taken, or the `app` extra is not installed.
    """
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise missing_extra("The browser app", "app", " ".join(_PACKAGES))
    from siteanalysis.app.server import counter_server, design_server
    from siteanalysis.workflows.counter.study import OpenStudy
    from siteanalysis.workflows.workbench.bench import working_folder

    with on_loopback(port) as listener:
        port = listener.getsockname()[1]
        if design:
            folder = working_folder(None if study_file is None else Path(study_file))
            name, server = folder.name, design_server(folder, port)
        else:
            with progress_bars() as progress:
                study = OpenStudy(study_file, progress)
            name, server = study.name, counter_server(study, port)
        # The study lasts as long as the server, and whatever a request leaves should not.
        gc.freeze()
        gc.set_threshold(*_USUAL_COLLECTION)
        listener.listen()
        address = f"http://{_LOOPBACK}:{port}/"
        print(f"{printable(name)} is open at {address} (Ctrl+C stops it)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([listener])


def on_loopback(port: int) -> socket.socket:
    """Return a socket that holds a port, and that no other machine can reach."""
    # Naming the protocol is what makes asyncio send small replies at once.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    # On Windows this option would let two programs share the port.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
    try:
        listener.bind((_LOOPBACK, port))
    except OSError as error:
        listener.close()
        raise InputError(
            f"Port {port} cannot be used ({error.strerror}). If the app is running already, go to "
            f"http://{_LOOPBACK}:{port}/. Otherwise choose another with --port."
        ) from None
    return listener
