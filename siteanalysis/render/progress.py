"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from siteanalysis.errors import printable


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of (what, done, total) that keeps one bar for each thing being done."""
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        refresh_per_second=2,
    )
    tasks: dict[str, progress.TaskID] = {}

    def show(doing: str, done: int, total: int) -> None:
        if not tasks:
            bars.start()
        if doing not in tasks:
            tasks[doing] = bars.add_task(printable(doing))
        bars.update(tasks[doing], completed=done, total=total)

    try:
        yield show
    finally:
        if tasks:
            bars.stop()
