"""Running a command as a whole process, and measuring it. Linux only."""

import compileall
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts at its parent's, so a small process stands in between.
_RELAY = """
import resource, subprocess, sys, tempfile
# Away from any data/processed, so that nothing is answered from a cache.
subprocess.run(sys.argv[1:], check=True, cwd=tempfile.gettempdir())
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


@dataclass(frozen=True)
class Run:
    """Wall time, peak memory, the last line printed, and user and system time together."""

    seconds: float
    peak_mib: float
    said: str
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.peak_mib:6.0f} MiB"


def run_python(*arguments: object, repeats: int = 1) -> Run:
    """Return the quickest of some runs of Python with these arguments."""
    # An installed package has its bytecode, whatever PYTHONDONTWRITEBYTECODE says.
    compileall.compile_dir(Path(__file__).parents[1] / "siteanalysis", quiet=1)
    runs = []
    for _ in range(repeats):
        command = [sys.executable, "-c", _RELAY, sys.executable, *map(str, arguments)]
        start = time.perf_counter()
        *_, said, used = ["", *subprocess.check_output(command, text=True).splitlines()]
        peak_kib, cpu_seconds = map(float, used.split())
        runs.append(Run(time.perf_counter() - start, peak_kib / 1024, said, cpu_seconds))
    return min(runs, key=lambda run: run.seconds)
