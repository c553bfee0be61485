"""`design` in a process of its own, so that the page keeps answering and the work can be stopped.

Run as a module, this is that process. It prints a line of JSON for each step.
"""

import _thread
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from siteanalysis.errors import InputError

_POLL_SECONDS, _AGAIN_SECONDS = 0.2, 3.0


class DesignRun:
    """One design of a layout. `take` is given its folder once it is whole, unless it is stopped."""

    def __init__(self, layout: Path, take: Callable[[Path], None]) -> None:
        self.doing, self.share, self.refusal, self.is_over = "Starting", 0.0, "", False
        # It is made beside the layout, so that its paths hold wherever it ends up.
        self._out = layout.parents[1] / f"_draft-{uuid.uuid4().hex}"
        self._wanted = self._out.with_suffix(".running")
        self._wanted.touch()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, layout, self._out, self._wanted],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONUTF8": "1"},
        )
        threading.Thread(target=self._follow, args=[take], daemon=True).start()

    def stop(self) -> None:
        """Have it end soon, with nothing kept."""
        self._wanted.unlink(missing_ok=True)

    def _follow(self, take: Callable[[Path], None]) -> None:
        try:
            with self._process as process:
                for line in process.stdout or ():
                    with suppress(ValueError):
                        self.doing, self.share, self.refusal = json.loads(line)
            if self._wanted.exists() and not self.refusal:
                if process.returncode:
                    raise InputError("The design failed. The program's window has the details.")
                take(self._out)
        except InputError as error:
            self.refusal = str(error)
        finally:
            shutil.rmtree(self._out, ignore_errors=True)
            self.stop()
            self.is_over = True


def _design(layout: str, out: str, wanted: str) -> None:
    def watch() -> None:
        # Unlike a kill, an interrupt lets the design clear away its own drafts.
        while Path(wanted).exists():
            time.sleep(_POLL_SECONDS)
        # One that lands in a library's callback is lost.
        while True:
            _thread.interrupt_main()
            time.sleep(_AGAIN_SECONDS)

    def tell(doing: str, done: int, steps: int, refusal: str = "") -> None:
        print(json.dumps([doing, done / steps, refusal]), flush=True)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    from siteanalysis.workflows.design import design_site

    try:
        design_site(layout, out, progress=tell)
    except InputError as error:
        tell("Stopped", 1, 1, str(error).removeprefix(f"{layout}: "))


if __name__ == "__main__":
    try:
        _design(*sys.argv[1:])
    except (KeyboardInterrupt, BrokenPipeError):
        Path(sys.argv[-1]).unlink(missing_ok=True)
        sys.exit(1)
