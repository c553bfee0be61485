"""Running a command as a whole process, and measuring it. Linux only."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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
FROM_TREE = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("siteanalysis", run_name="__main__")
"""
ROOT = Path(__file__).resolve().parents[1]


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
    compileall.compile_dir(ROOT / "siteanalysis", quiet=1)
    runs = []
    for _ in range(repeats):
        command = [sys.executable, "-c", _RELAY, sys.executable, *map(str, arguments)]
        start = time.perf_counter()
        *_, said, used = ["", *subprocess.check_output(command, text=True).splitlines()]
        peak_kib, cpu_seconds = map(float, used.split())
        runs.append(Run(time.perf_counter() - start, peak_kib / 1024, said, cpu_seconds))
    return min(runs, key=lambda run: run.seconds)


def run_command(tree: Path, *arguments: object) -> Run:
    """Return one run of a command, with the package that is in some checkout."""
    compileall.compile_dir(tree / "siteanalysis", quiet=1)
    return run_python("-c", FROM_TREE, tree, *arguments)


def on_one_core(*jobs: Callable[[], Run]) -> list[Run]:
    """Run some jobs at once on one core, so that a busy host adds alike to the CPU time of each."""
    core = {max(os.sched_getaffinity(0))}
    with ThreadPoolExecutor(
        len(jobs), initializer=os.sched_setaffinity, initargs=(0, core)
    ) as pool:
        return list(pool.map(lambda job: job(), jobs))


def in_turns(turns: int, *jobs: Callable[[], Run]) -> list[Run]:
    """Return each job's quickest run. They take turns, so that a slow spell slows them all."""
    rounds = [[job() for job in jobs] for _ in range(turns)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]
