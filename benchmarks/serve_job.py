"""Time `serve` on a prepared village over real HTTP, beside a checkout of the release.

The two servers get the same edits in turn. Each figure is the server's CPU time, which on an idle
machine is the wait too.
"""

import argparse
import math
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import shapely
from shapely.affinity import scale
from timing import FROM_TREE, ROOT
from village_data import village

_FACTS = {"proposal.land_use": "one_two_family", "proposal.subdivision_plat": False}
_A_SHOP = {
    # It may soak nothing in, so its basin has an orifice.
    "proposal.land_use": "industrial",
    "site.existing_use": "agricultural",
    "site.existing_cover": "row_crops",
    "site.existing_impervious_sqft": 0,
}
# The release's 95th percentiles, with a parcel and with none, on the host that the targets are for.
_RELEASE_MS = (69, 344)
_EDIT_MS, _OUTLET_MS = 100, 300


@dataclass(frozen=True)
class _Server:
    client: httpx.Client
    pid: int

    @property
    def cpu_ms(self) -> float:
        # Linux numbers each process's CPU clock so.
        return 1000 * time.clock_gettime((~self.pid << 3) | 2)

    @property
    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

    def post(self, route: str, body: object, **query: str) -> tuple[dict, float]:
        start_ms = self.cpu_ms
        answer = self.client.post(route, json=body, params=query).raise_for_status().json()
        if answer and "refused" in answer:
            raise SystemExit(answer["refused"])
        return answer, self.cpu_ms - start_ms


@contextmanager
def _serving(tree: Path, study: Path) -> Iterator[_Server]:
    command = [sys.executable, "-c", FROM_TREE, tree, "serve", study, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            with httpx.Client(base_url=f"{address}page/", trust_env=False, timeout=600) as client:
                client.get("study").raise_for_status()
                yield _Server(client, server.pid)
        finally:
            server.terminate()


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


def _in_turns(servers: list[_Server], drafts: list[dict]) -> np.ndarray:
    """Return a row of times for each draft, with a column for each server."""
    return np.array([[server.post("findings", each)[1] for server in servers] for each in drafts])


def _followed_ms(server: _Server, draft: dict) -> float:
    """Time an edit with no parcel chosen, as the page sends it: the parcels follow the drawing."""
    under, placing_ms = server.post("parcels_for", draft)
    return placing_ms + server.post("findings", draft | {"parcel_ids": [n for n, _ in under]})[1]


def _outlet_ms(server: _Server, parcel: dict, rng: np.random.Generator) -> list[float]:
    """Design a shop on a parcel, and time changes to its pond's orifice."""
    lot = shapely.geometry.shape(parcel["shape"]).envelope
    shapes = [
        {"kind": kind, "rings": [scale(lot, share, share).exterior.coords[:-1]]}
        for kind, share in (("disturbance", 0.7), ("impervious", 0.45))
    ]
    draft = {"name": "Shop", "parcel_ids": [parcel["id"]], "shapes": shapes, "facts": _A_SHOP}
    server.post("save", draft)

    def get(route: str, **query: str) -> dict:
        return server.client.get(f"design/{route}", params={"folder": "shop", **query}).json()

    server.post("design/design", {}, folder="shop", version=get("site")["version"])
    while not get("progress")["is_over"]:
        time.sleep(0.5)
    network = get("site")["check"]["network"]
    pond = next(each["id"] for each in network if each["kind"] == "pond")
    site, times_ms = get("site", part=pond), []
    print(f"The design has {len(network)} parts.")
    orifice = next(each for each in site["part"]["sizes"] if each["title"] == "Orifice")
    edit = {"do": "resize", "name": site["part"]["name"], "outlet": orifice["outlet"]}
    for inches in rng.uniform(1, 12, 40).round(2):
        sized = edit | {"key": "diameter_in", "value": inches}
        site, ms = server.post(
            "design/edit", sized, folder="shop", version=site["version"], part=pond
        )
        times_ms.append(ms)
    return times_ms


def _report(what: str, times_ms: np.ndarray, release_ms: float, most_ratio: float) -> bool:
    median, high = np.percentile(times_ms, [50, 95])
    print(
        f"{what}: median {median:,.0f} ms, 95th percentile {high:,.0f} ms, which is "
        f"{high / release_ms:.2f} of the release's {release_ms:,.0f} (target {most_ratio:.2f})"
    )
    return bool(high / release_ms <= most_ratio)


def main() -> None:
    """Print each time beside the release's. Fail if any is over its target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--parcels", type=int, default=20)
    arguments = parser.parse_args()
    study, rng = village(3160, 1000), np.random.default_rng(8)
    shutil.rmtree(study.parent / "sites", ignore_errors=True)
    with _serving(ROOT, study) as ours, _serving(arguments.release.resolve(), study) as theirs:
        both = [ours, theirs]
        numbers = [f"0806{n:08d}" for n in rng.choice(1000, arguments.parcels, replace=False)]
        parcels, _ = ours.post("parcels", numbers)
        chosen, edits = [], []
        for parcel in parcels:
            chosen += [*_in_turns(both, [{"parcel_ids": [parcel["id"]], "shapes": []}])]
            edits += [*_in_turns(both, [_edited(parcel, rng) for _ in range(25)])]
        unplaced = [_edited(parcels[-1], rng) | {"parcel_ids": []} for _ in range(100)]
        followed = np.array([_followed_ms(ours, each) for each in unplaced])
        loose = _in_turns(both, unplaced[:20])
        print(
            "Choosing a parcel: median {:,.0f} ms, for {:,.0f}".format(*np.median(chosen, axis=0))
        )
        print(f"Resident: {ours.resident_mib:,.0f} MiB, for {theirs.resident_mib:,.0f}")
        (on, on_then), (off, off_then) = np.transpose(edits), loose.T
        on_ms, off_ms = np.percentile(on_then, 95), np.percentile(off_then, 95)
        are_met = [
            _report("An edit on a parcel", on, on_ms, _EDIT_MS / _RELEASE_MS[0]),
            _report("With none chosen", followed, off_ms, _EDIT_MS / _RELEASE_MS[1]),
            _report("With the work as its own site", off, off_ms, _EDIT_MS / _RELEASE_MS[1]),
        ]
        outlets = np.array(_outlet_ms(ours, parcels[0], rng))
        are_met.append(_report("A changed outlet", outlets, on_ms, _OUTLET_MS / _RELEASE_MS[0]))
    if not all(are_met):
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
