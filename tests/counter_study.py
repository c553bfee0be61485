"""An invented study for the browser app, and the app running on it.

A valley runs south along x = 0 to a trout stream. East of x = 400 the ground rises at 20%.
"""

import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import shapely
from pyproj import Transformer

from tests.builders import COUNTY, ORIGIN, Village, line, rectangle, valley

NASTY = '9 <img src=x onerror=alert(1)> {{7*7}} "Lane"'
LOTS = {
    "0806-01": rectangle(200, 300, 200, 0),
    "0806-02": rectangle(200, 300, 400, 0),
    "0806-03": rectangle(200, 300, 0, 0),
    "0806-04": rectangle(100, 100, -250, 0),
    "ROW": rectangle(900, 60, 50, 180),
}
NO_DIVISION = {"proposal.subdivision_plat": False, "proposal.certified_survey_map": False}
A_HOME = NO_DIVISION | {
    "proposal.land_use": "one_two_family",
    "proposal.cut_fill_cuyd": 10,
    "proposal.longest_drive_ft": 0,
    "proposal.new_impervious_sqft": 0,
    "site.existing_use": "one_two_family",
    "site.existing_cover": "open_space",
    "site.impervious_added_since_adoption_sqft": 0,
}
_TO_DEGREES = Transformer.from_crs(COUNTY, "EPSG:6318", always_xy=True)


def degrees(x, y):
    return _TO_DEGREES.transform(ORIGIN[0] + x, ORIGIN[1] + y)


def feet(geojson):
    def back(lonlat):
        return np.column_stack(_TO_DEGREES.transform(*lonlat.T, direction="INVERSE")) - ORIGIN

    return shapely.transform(shapely.geometry.shape(geojson), back)


def drawn(kind, shape, **more):
    points = shape.coords if kind in ("drives", "trenches") else shape.exterior.coords[:-1]
    return {"kind": kind, "rings": [[degrees(*point) for point in points]], **more}


def draft(*shapes, parcels=("0806-01",), facts=A_HOME, **more):
    return {"parcel_ids": list(parcels), "shapes": list(shapes), "facts": facts, **more}


def write_study(folder):
    village = Village(folder)
    village.dem(lambda x, y: valley(2, 2)(x, y) + 0.18 * np.clip(x - 400, 0, None), half_ft=702)
    addresses = ["12 Mill Street", "14 Mill Street", "10 Mill Street", NASTY, ""]
    village.parcels(LOTS, SITEADRESS=addresses)
    village.layer("streams", line((0, 700), (0, -600)), width_ft=[10])
    village.layer("cold_water", line((-700, -600), (700, -600)), name=["Invented Creek"])
    return village.study()


@dataclass
class Counter:
    folder: Path
    address: str
    client: httpx.Client

    def get(self, name, /, **query):
        return self.client.get(f"page/{name}", params=query).raise_for_status().json()

    def post(self, name, body, /, **query):
        sent = {"content": body} if isinstance(body, bytes) else {"json": body}
        return self.client.post(f"page/{name}", params=query, **sent).raise_for_status().json()


@contextmanager
def running(study_file, *, design_only=False):
    from siteanalysis.app.serve import on_loopback
    from siteanalysis.app.server import counter_server, design_server
    from siteanalysis.workflows.counter.study import OpenStudy

    with on_loopback(0) as listener:
        port = listener.getsockname()[1]
        if design_only:
            server = design_server(study_file.parent, port)
        else:
            server = counter_server(OpenStudy(study_file, None), port)
        listener.listen()
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        address = f"http://127.0.0.1:{port}/"
        with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
            yield Counter(study_file.parent, address, client)
        server.should_exit = True
        thread.join()
