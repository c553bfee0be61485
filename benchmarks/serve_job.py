"""Time `serve` on a prepared village over real HTTP, beside `site` on the same proposal."""

import math
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import shapely
from timing import run_python
from village_data import village

_FACTS = {"proposal.land_use": "one_two_family", "proposal.subdivision_plat": False}


@contextmanager
def _serving(study: Path) -> Iterator[tuple[httpx.Client, int, float]]:
    """Yield a client, the server's process, and the seconds until it had served its page."""
    command = [sys.executable, "-m", "siteanalysis", "serve", study, "--port", "0", "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            with httpx.Client(base_url=f"{address}page/", trust_env=False, timeout=60) as client:
                client.get(address).raise_for_status()
                client.get("study").raise_for_status()
                yield client, server.pid, time.perf_counter() - start
        finally:
            server.terminate()


def _resident_mib(pid: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def _edited(parcel: dict, rng: np.random.Generator) -> dict:
    """Return a yard, a roof and a drive somewhere on a parcel, and often over its line."""
    lot = shapely.geometry.shape(parcel["shape"])
    size = math.sqrt(lot.area)
    middle = np.array(lot.centroid.coords[0]) + rng.uniform(-0.2, 0.2, 2) * size
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(0.15, 0.3, (12, 1)) * size
    road = np.array(lot.boundary.interpolate(0.1, normalized=True).coords[0])
    shapes = [
        {"kind": "disturbance", "rings": [(middle + ring).tolist()]},
        {"kind": "impervious", "rings": [(middle + ring[::3] / 2).tolist()]},
        {"kind": "drives", "rings": [[middle.tolist(), (road + (road - middle) / 8).tolist()]]},
    ]
    return {"name": "Benchmark", "parcel_ids": [parcel["id"]], "shapes": shapes, "facts": _FACTS}


def _ms(client: httpx.Client, draft: dict) -> float:
    start = time.perf_counter()
    answer = client.post("findings", json=draft).raise_for_status().json()
    if draft["shapes"] and "permits" not in answer:
        raise SystemExit(answer)
    return 1000 * (time.perf_counter() - start)


def _spread(times_ms: list[float]) -> str:
    median, high, most = np.percentile(times_ms, [50, 95, 100])
    return f"median {median:,.0f} ms, 95th percentile {high:,.0f} ms, slowest {most:,.0f} ms"


def main() -> None:
    """Print the time to start, to choose a parcel and to edit, and the memory on the way."""
    study, rng = village(3160, 1000), np.random.default_rng(8)
    shutil.rmtree(study.parent / "data", ignore_errors=True)
    shutil.rmtree(study.parent / "sites", ignore_errors=True)
    run_python("-m", "siteanalysis", "village", study, "-o", study.parent / "out")
    starts = []
    for _ in range(3):
        with _serving(study) as (_, _, seconds):
            starts.append(seconds)
    print("Ready in", ", ".join(f"{seconds:.2f} s" for seconds in starts))
    with _serving(study) as (client, pid, _):
        numbers = [f"0806{n:08d}" for n in rng.choice(1000, 20, replace=False)]
        parcels = client.post("parcels", json=numbers).json()
        chosen, edits = [], []
        for parcel in parcels:
            chosen.append(_ms(client, {"parcel_ids": [parcel["id"]], "shapes": []}))
            edits += [_ms(client, _edited(parcel, rng)) for _ in range(25)]
        print(f"Preparing each of {len(parcels)} parcels, as it is chosen: {_spread(chosen)}")
        print(f"{len(edits)} edits on them: {_spread(edits)}")
        edits, memory = [], [_resident_mib(pid)]
        for _ in range(5):
            edits += [_ms(client, _edited(parcels[-1], rng)) for _ in range(200)]
            memory.append(_resident_mib(pid))
        print(f"1,000 more on one: {_spread(edits)}")
        print("MiB resident after each 200:", ", ".join(f"{mib:.0f}" for mib in memory))
        loose = [_ms(client, _edited(parcels[-1], rng) | {"parcel_ids": []}) for _ in range(20)]
        print(f"Edits with no parcel, where the work is the site: {_spread(loose)}")
        client.post("save", json=_edited(parcels[-1], rng)).raise_for_status()
    site_file = study.parent / "sites" / "benchmark" / "site.toml"
    run = run_python("-m", "siteanalysis", "site", site_file, "-o", study.parent / "out", repeats=2)
    print(f"Beside it, `site` on the saved proposal: {run}")


if __name__ == "__main__":
    main()
