"""Networks that are built in memory, and a check of whatever is said about them."""

import re
import typing
from pathlib import Path

import shapely
from pydantic import BaseModel

from siteanalysis.hydrology.rainfall import Rainfall
from siteanalysis.schema.design import RunoffModel
from siteanalysis.schema.drainage import Outlet, Structure
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.stormwater.network import Network, Subcatchment
from siteanalysis.stormwater.records import runoff_record
from siteanalysis.stormwater.routing import Hydrographs
from siteanalysis.stormwater.simulation import Comparison, Simulation, StormRun, simulate
from siteanalysis.stormwater.storms import DesignStorms

PATH = Path("site.toml")
DEPTHS_IN = {2: 2.9, 10: 4.2, 100: 6.0}


def storms(depths_in=DEPTHS_IN, **more):
    rainfall = Rainfall.nrcs("type_ii")
    return DesignStorms(
        depths_in=depths_in, one_year_in=2.5, two_year_in=2.9, rainfall=rainfall, **more
    )


def runoff_in(rain_in, cn):
    """TR-55's equations 2-3 and 2-4."""
    retention_in = 1000 / cn - 10
    return max(rain_in - 0.2 * retention_in, 0) ** 2 / (rain_in + 0.8 * retention_in)


def area(name="Yard", to="Out", acres=2.0, cn=85, condition="post", **more):
    parts = ((acres, cn),)
    if condition == "post" and more.get("kind") != "run_on":
        more = {"developed_parts": parts} | more
    return Subcatchment(name, condition, parts=parts, to=to, **{"tc_min": 20} | more)


def field(to="Out", acres=2.0, cn=70, name="Field", **more):
    return area(name, to, acres, cn, "pre", **more)


def run_on(name="Hill", to="Out", acres=1.0, before="Out", **more):
    """Return the same ground before the work and after it."""
    return [
        field(before, acres, 70, name, kind="run_on"),
        area(name, to, acres, 70, kind="run_on", **more),
    ]


def orifice(invert_ft=100, inches=4, **more):
    return {"kind": "orifice", "invert_ft": invert_ft, "diameter_in": inches} | more


def pond(name="Pond", to="Out", sqft=10_000, floor_ft=96, top_ft=106, **more):
    """Return a pond with upright walls, and by default a pool 4 ft deep."""
    rows = [(floor_ft, sqft), (top_ft, sqft)]
    return Pond(**{"name": name, "to": to, "stage_area": rows, "outlet": [orifice()]} | more)


def ditch(name="Ditch", to="Out", **more):
    shape = {"bottom_width_ft": 4, "side_slope": 3, "depth_ft": 2, "manning_n": 0.04}
    return Reach(
        name=name, to=to, kind="ditch", **shape | {"length_ft": 100, "slope_pct": 1} | more
    )


def pipe(name="Pipe", to="Out", inches=24, **more):
    shape = {"kind": "pipe", "length_ft": 100, "slope_pct": 1, "manning_n": 0.013}
    return Reach(name=name, to=to, diameter_in=inches, **shape | more)


def unsized(name="Pipe", to="Out"):
    return pipe(name, to).model_copy(update={"diameter_in": None})


def outlet(name, **more):
    levels = {"ground_ft": 99, "daylight_ft": 98} | more
    return Outlet(name=name, point=shapely.Point(0, 0), exit_xy=None, **levels)


def drawn(node, to="Out", **more):
    return Structure(node=node, to=to, **{"geometry": shapely.box(0, 0, 100, 100)} | more)


def network(*things):
    areas = [each for each in things if isinstance(each, Subcatchment)]
    return Network(areas, {e.name: e for e in things if not isinstance(e, Subcatchment)})


def routed(*things, **more):
    """Return a simulation and its record."""
    simulation = simulate(network(*things), storms(**more))
    return simulation, runoff_record(simulation)


def record(*things, **more):
    return routed(*things, **more)[1]


def invented(nodes, post, pre=None):
    """Return a simulation in which every storm has these flows. Its step is 0.01 h."""
    joined = network(area(to=nodes[0].name), *nodes)
    vars(joined)["step_h"] = 0.01
    both = Comparison(pre or Hydrographs(), post)
    run = StormRun(rain_in=6, whole=both, compared=None, own=None, undetained=None)
    return Simulation(joined, storms(), {100: run}, both)


def _tables_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [table for part in typing.get_args(annotation) for table in _tables_in(part)]


def is_a_key(key):
    tables = [SiteFile, RunoffModel]
    for name in key.split("."):
        fields = [table.model_fields[name] for table in tables if name in table.model_fields]
        if not fields:
            return False
        tables = [table for each in fields for table in _tables_in(each.annotation)]
    return True


def assert_sentences(text):
    assert re.fullmatch(r"[A-Z\d].*[.?]", text), text
    assert not re.search(r"None|XX|[A-Z]{2,} [A-Z]{2,}|[.?] [a-z]|  ", text), text


def said(*told):
    """Return the words of each caution or question by its code, once its form is checked."""
    for each in told:
        assert re.fullmatch(r"[a-z_\d]+", each.code)
        assert_sentences(each.words)
        assert all(map(is_a_key, each.keys)), each.keys
        assert each.text.startswith(each.words[:-1])
        assert not re.search(r"None|XX|[A-Z]{3,}[_. ][A-Z]{2}|\[[A-Z]", each.text), each.text
    return {each.code: each.words for each in told}
