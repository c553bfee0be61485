"""Screen an invented county on a dask cluster, undisturbed and then through two mishaps.

In the second run a busy worker is killed, and later the command itself, which is then run again.
The files have to be the same to the byte. Each tile takes 21 MB of the temporary folder.
"""

import argparse
import filecmp
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from distributed import Client, LocalCluster
from village_data import TILE_SIDE, county

_WORKERS = 2
_LOOK_SECONDS = 0.2
_WORKER_LOST_AT, _STOPPED_AT = 0.25, 0.5


@dataclass
class Usage:
    """What a run took. Memory is the most that was seen at each count of finished blocks."""

    seconds: float = 0
    cpu_seconds: dict[int, float] = field(default_factory=dict)
    command_mib: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    worker_mib: dict[int, float] = field(default_factory=lambda: defaultdict(float))

    def look_at(self, pid: int, peaks_mib: dict[int, float], done: int) -> None:
        """Note a process's memory and time, if it is still there."""
        try:
            process = psutil.Process(pid)
            peaks_mib[done] = max(peaks_mib[done], process.memory_info().rss / 2**20)
            self.cpu_seconds[pid] = sum(process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            pass


def finished_blocks(study: Path) -> dict[str, int]:
    """Return each kept block's inode, which changes if the block is done again."""
    entries = (study.parent / "data" / "processed").glob("*-measure_block-*.npz")
    return {entry.name: entry.stat().st_ino for entry in entries}


def screen(
    study: Path, out: Path, client: Client, should_stop: Callable[[int], bool] = lambda _: False
) -> Usage:
    """Run `village`, and kill it once `should_stop` says so of the count of finished blocks."""
    usage, start = Usage(), time.perf_counter()
    arguments = ["village", study, "-o", out, "--scheduler", client.scheduler.address]
    with subprocess.Popen(
        [sys.executable, "-m", "siteanalysis", *arguments], stdout=subprocess.DEVNULL
    ) as command:
        while command.poll() is None:
            done = len(finished_blocks(study))
            usage.look_at(command.pid, usage.command_mib, done)
            for nanny in client.cluster.workers.values():
                if nanny.pid:
                    usage.look_at(nanny.pid, usage.worker_mib, done)
            if should_stop(done):
                command.kill()
                return usage
            time.sleep(_LOOK_SECONDS)
    if command.returncode:
        sys.exit("The command failed.")
    usage.seconds = time.perf_counter() - start
    return usage


def undisturbed(study: Path, out: Path, client: Client) -> int:
    """Print a whole run's time and memory, and return its count of blocks."""
    usage, blocks = screen(study, out, client), len(finished_blocks(study))
    print(
        f"{blocks} blocks: {usage.seconds:.0f} s, and {sum(usage.cpu_seconds.values()):.0f} s of "
        f"CPU, at a load of {os.getloadavg()[1]:.1f}"
    )
    for name, peaks_mib in (("The command", usage.command_mib), ("A worker", usage.worker_mib)):
        quarters = [
            max((mib for done, mib in peaks_mib.items() if 4 * done // blocks == part), default=0)
            for part in range(5)
        ]
        *during, after = (f"{mib:,.0f}" for mib in quarters)
        print(f"{name}, MiB in each quarter of the blocks: {'; '.join(during)}. Then {after}")
    for path in sorted(out.glob("[!.]*")):
        print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB")
    return blocks


def disturbed(study: Path, out: Path, client: Client, blocks: int) -> None:
    """Lose a worker, stop, and resume."""
    killed: list[int] = []

    def mishaps(done: int) -> bool:
        if not killed and done >= _WORKER_LOST_AT * blocks:
            busy = {address for address, tasks in client.processing().items() if tasks}
            nannies = client.cluster.workers.values()
            for pid in [nanny.pid for nanny in nannies if nanny.worker_address in busy][:1]:
                psutil.Process(pid).kill()
                killed.append(done)
        return done >= _STOPPED_AT * blocks

    screen(study, out, client, mishaps)
    kept = finished_blocks(study)
    if not killed or len(kept) == blocks:
        sys.exit("The run was over before it could be disturbed. Use more tiles.")
    usage = screen(study, out, client)
    again = len(kept.items() - finished_blocks(study).items())
    print(
        f"A busy worker was killed after {killed[0]} blocks, and the command after {len(kept)}. "
        f"Resuming took {usage.seconds:.0f} s, and did {again} of those again"
    )


def main() -> None:
    """Make both runs. Fail if their files differ."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles-across", type=int, default=10)
    parser.add_argument("--parcels", type=int, default=100_000)
    arguments = parser.parse_args()
    study = county(arguments.tiles_across, arguments.parcels)
    cells = (arguments.tiles_across * TILE_SIDE) ** 2
    print(f"{cells / 1e6:.0f} million cells, {arguments.parcels:,} parcels, {_WORKERS} workers")
    first, second, cache = (study.parent / name for name in ("undisturbed", "disturbed", "data"))
    for folder in (first, second, cache):
        shutil.rmtree(folder, ignore_errors=True)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=_WORKERS, **options) as cluster, Client(cluster) as client:
        blocks = undisturbed(study, first, client)
        shutil.rmtree(cache)
        disturbed(study, second, client, blocks)
    names = sorted({path.name for folder in (first, second) for path in folder.iterdir()})
    same, _, _ = filecmp.cmpfiles(first, second, names, shallow=False)
    if same != names:
        sys.exit(f"These differ: {', '.join(sorted({*names} - {*same}))}")
    print(f"All {len(names)} files are the same")


if __name__ == "__main__":
    main()
