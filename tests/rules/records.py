"""Runoff records with invented figures, so that a standard is tested at its very limits."""

from siteanalysis.schema.runoff_result import (
    OutletRunoff,
    PondRunoff,
    PondStorm,
    ReachRunoff,
    ReachStorm,
    Runoff,
    StormRunoff,
    SubareaRunoff,
)
from tests.stormwater.networks import DEPTHS_IN, said


def storm(years, pre_cfs, post_cfs, **more):
    peaks = {"pre_cfs": pre_cfs, "post_cfs": post_cfs, "post_detained_cfs": post_cfs}
    rest = {"rain_in": DEPTHS_IN.get(years, 7), "pre_acft": None, "post_acft": None}
    return StormRunoff(years=years, **peaks | rest | more)


def peaks(*storms, name="Out"):
    """Return an outlet. A storm of the ordinance that is not given stays at 10 cfs."""
    by_years = {years: storm(years, 10, 10) for years in DEPTHS_IN} | {s.years: s for s in storms}
    means = dict.fromkeys(["pre_cn", "post_cn", "pre_tc_min", "post_tc_min"])
    return OutletRunoff(name=name, storms=list(by_years.values()), **means)


def subarea(*passes, name="Yard", load=1, **more):
    """Return two developed acres whose water passes some nodes, with a load in acre-feet."""
    fields = {
        "condition": "post",
        "kind": "own",
        "acres": 2,
        "developed_acres": 2,
        "cn": 85,
        "impervious_acres": 0,
        "tc_min": 10,
        "travel": [],
        "storms": [],
        "outlet": "Out",
        "to": (*passes, "Out")[0],
        "developed_one_year_acft": load,
    }
    return SubareaRunoff(name=name, passes=list(passes), **fields | more)


def before():
    return subarea(name="Field", condition="pre", load=0, developed_acres=0)


def basin(microns=None, name="Pond", freeboard_ft=1, drawdown_h=24, **more):
    """Return a pond, with a pool if it retains a particle."""
    flows = dict.fromkeys(["inflow_cfs", "outflow_cfs", "peak_storage_acft", "infiltrated_acft"], 1)
    routed = PondStorm(
        years=100, peak_stage_ft=103, freeboard_ft=freeboard_ft, drawdown_h=drawdown_h, **flows
    )
    fields = {
        "top_ft": 104,
        "start_ft": 100,
        "one_year_outflow_cfs": 1,
        "to": "Out",
        "pool_sqft": 0 if microns is None else 5000,
        "settles_microns_before": None,
    }
    return PondRunoff(name=name, settles_microns=microns, storms=[routed], **fields | more)


def channel(name="Ditch", role=None, flow=None, **more):
    """Return a ditch that is good for 20 cfs and 4 fps, and gets half of each at the most."""
    low = {"discharge_cfs": 1, "depth_ft": 0.2, "velocity_fps": 1}
    high = {"discharge_cfs": 10, "depth_ft": 1, "velocity_fps": 2} | (flow or {})
    storms = [ReachStorm(years=100, **high), ReachStorm(years=2, **low)]
    fields = {"kind": "ditch", "capacity_cfs": 20, "permissible_fps": 4, "to": "Out"}
    return ReachRunoff(name=name, role=role, storms=storms, **fields | more)


def runoff(*parts, **more):
    kinds = {
        "outlets": OutletRunoff,
        "subareas": SubareaRunoff,
        "ponds": PondRunoff,
        "reaches": ReachRunoff,
    }
    tables = {key: [p for p in parts if isinstance(p, kind)] for key, kind in kinds.items()}
    return Runoff(distribution="type_ii", interpolation="linear", **tables, **more)


def asks(question):
    """Return a question's code and what it says to type, once its form is checked."""
    said(question)
    return question.code, question.text.removeprefix(question.words).strip(" ()")
