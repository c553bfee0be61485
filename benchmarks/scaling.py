"""Ten times the count of each thing has to cost at most 12 times the CPU time.

    python3 run.py python benchmarks/scaling.py [outlets pipes ...]

Every input is invented. A job is timed in this process, so that imports hide nothing.
"""

import math
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from siteanalysis import RunoffResult, SiteResult, VillageResult

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.builders import COUNTY, ORIGIN, Job, Village, line, plane, rectangle, run_model

MOST_RATIO = 12
_SIDE_FT, _LOT_FT, _ROWS = 600, 120, 5
_Run = Callable[[], RunoffResult | SiteResult | VillageResult]


def _paved_site(folder: Path) -> Job:
    job = Job(folder)
    job.dem(plane(2), half_ft=_SIDE_FT)
    job.boundary(rectangle(_SIDE_FT, _SIDE_FT))
    job.footprint(rectangle(_SIDE_FT - 40, _SIDE_FT - 40))
    paving = job.shapes("paving", rectangle(300, 300))
    job.proposal.update(impervious=paving, new_impervious_sqft=None, land_use="commercial")
    return job


def _lattice(count: int, side_ft: float) -> tuple[list[tuple[float, float]], float]:
    """Return so many points that fill a square, and how far apart they are."""
    across = math.ceil(math.sqrt(count))
    offsets_ft = (np.arange(across) + 0.5 - across / 2) * side_ft / across
    return [(x, y) for x in offsets_ft for y in offsets_ft][:count], side_ft / across


def outlets(folder: Path, count: int) -> _Run:
    """Return a runoff model in which each outlet needs a basin."""
    subareas = [
        {
            "name": f"{condition} {number}",
            "condition": condition,
            "to": f"Outlet {number}",
            "cover": [{"acres": 2 + number / count, "cn": cn}],
            "tc_min": tc_min,
        }
        for number in range(count)
        for condition, cn, tc_min in (("pre", 65, 20), ("post", 85, 8))
    ]
    return partial(run_model, folder, {"subarea": subareas})


def site_outlets(folder: Path, count: int) -> _Run:
    """Return a strip across so many paved valleys, each of which needs a basin."""
    job, width_ft = Job(folder), count * _LOT_FT
    job.dem(
        lambda x, y: 900 + 0.02 * y + 0.06 * np.abs((x + width_ft / 2) % _LOT_FT - _LOT_FT / 2),
        cell=6,
        half_ft=width_ft / 2 + 200,
    )
    job.shapes("soils", rectangle(2 * width_ft, 2 * width_ft), hydgrp=["B"])
    top_ft = width_ft / 2 + 20
    job.boundary(rectangle(width_ft, 300, y=top_ft))
    job.footprint(rectangle(width_ft, 300, y=top_ft))
    xs = (np.arange(count) + 0.5 - count / 2) * _LOT_FT
    job.site["outlets"] = job.shapes("outlets", *shapely.points(xs, top_ft - 150))
    paving = job.shapes("paving", *(rectangle(70, 150, x, top_ft) for x in xs))
    job.proposal.update(impervious=paving, new_impervious_sqft=None, land_use="commercial")
    return job.run


def shapes(folder: Path, count: int) -> _Run:
    """Return a site whose work and paving are each so many squares."""
    job, (points, step_ft) = _paved_site(folder), _lattice(count, _SIDE_FT - 40)
    job.footprint(*(rectangle(0.8 * step_ft, 0.8 * step_ft, *xy) for xy in points))
    job.shapes("paving", *(rectangle(0.5 * step_ft, 0.5 * step_ft, *xy) for xy in points))
    return partial(job.run, folder / "out")


def vertices(folder: Path, count: int) -> _Run:
    """Return a site whose boundary, work and paving each have so many vertices."""
    job, turns = _paved_site(folder), np.linspace(0, 2 * np.pi, count, endpoint=False)
    wavy = (
        np.column_stack([np.cos(turns), np.sin(turns)]) * (1 + 0.05 * np.sin(40 * turns))[:, None]
    )
    job.boundary(shapely.Polygon(300 * wavy))
    job.footprint(shapely.Polygon(260 * wavy))
    job.shapes("paving", shapely.Polygon(150 * wavy))
    return partial(job.run, folder / "out")


def pipes(folder: Path, count: int) -> _Run:
    """Return a site with so many paved lots, and a pipe below each."""
    job, columns = Job(folder), count // _ROWS
    width_ft, height_ft = columns * _LOT_FT, _ROWS * _LOT_FT
    job.dem(lambda x, y: 900 - 0.02 * np.abs(y - height_ft / 2), half_ft=width_ft / 2 + 700)
    job.shapes("soils", rectangle(9000, 9000), hydgrp=["B"])
    job.boundary(rectangle(width_ft, height_ft))
    job.footprint(rectangle(width_ft, height_ft))
    xs, ys = ((np.arange(n) + 0.5 - n / 2) * _LOT_FT for n in (columns, _ROWS))
    inlets = [
        line((x - 50, y - 45), (x + 55, y - 45), (x + 55, y - 45 - _LOT_FT)) for x in xs for y in ys
    ]
    job.proposal.update(
        impervious=job.shapes("paving", *(rectangle(80, 80, x, y) for x in xs for y in ys)),
        storm_sewers=job.shapes("sewers", *inlets, diameter_in=[24] * count),
        new_impervious_sqft=None,
        land_use="commercial",
    )
    return job.run


def soil_polygons(folder: Path, count: int) -> _Run:
    """Return a site on so many soil polygons."""
    job, box = _paved_site(folder), rectangle(_SIDE_FT + 100, _SIDE_FT + 100)
    seeds = np.random.default_rng(140).uniform(-_SIDE_FT / 2, _SIDE_FT / 2, (count, 2))
    units = shapely.intersection(shapely.voronoi_polygons(shapely.multipoints(seeds)).geoms, box)
    job.shapes("soils", *units, hydgrp=np.resize(["A", "B", "C", "D"], count))
    return partial(job.run, folder / "out")


def tin_faces(folder: Path, count: int) -> _Run:
    """Return a site whose finished grade is a LandXML surface of so many faces."""
    job, across = _paved_site(folder), round(math.sqrt(count / 2)) + 1
    offsets_ft = np.linspace(-250, 250, across)
    points = [
        f'<P id="{row * across + col + 1}">{ORIGIN[1] + y} {ORIGIN[0] + x} {901 + 0.02 * y}</P>'
        for row, y in enumerate(offsets_ft)
        for col, x in enumerate(offsets_ft)
    ]
    firsts = [row * across + col + 1 for row in range(across - 1) for col in range(across - 1)]
    faces = [f"<F>{n} {n + step} {n + across + 1}</F>" for n in firsts for step in (1, across)]
    (folder / "grade.xml").write_text(
        '<LandXML><Units><Imperial linearUnit="USSurveyFoot"/></Units><Surfaces>'
        f'<Surface name="Grade"><Definition surfType="TIN"><Pnts>{"".join(points)}</Pnts>'
        f"<Faces>{''.join(faces)}</Faces></Definition></Surface></Surfaces></LandXML>"
    )
    job.proposal.update(grading={"path": "grade.xml", "crs": COUNTY}, cut_fill_cuyd=None)
    return job.run


def proposals(folder: Path, count: int) -> _Run:
    """Return a village with so many lots, and a footprint on each."""
    village, (points, step_ft) = Village(folder), _lattice(count, 100 * math.sqrt(count))
    village.dem(plane(2), half_ft=1000)
    village.parcels(
        {f"0806{n:04d}": rectangle(step_ft, step_ft, *xy) for n, xy in enumerate(points)}
    )
    names = [f"Garage {number}" for number in range(count)]
    village.layer("proposals", *(rectangle(30, 30, *xy) for xy in points), name=names)
    return village.screen


# What builds each case, and the usual count.
CASES = {
    build.__name__: (build, count)
    for build, count in (
        (outlets, 10),
        (site_outlets, 5),
        (shapes, 100),
        (vertices, 2000),
        (pipes, 10),
        (soil_polygons, 100),
        (tin_faces, 20_000),
        (proposals, 10),
    )
}


def timed(build: Callable[[Path, int], _Run], count: int) -> tuple[float, str]:
    """Return the CPU seconds of one job on files of its own, and how much it found to do."""
    with tempfile.TemporaryDirectory() as scratch:
        run, start = build(Path(scratch), count), time.process_time()
        result = run()
        seconds = time.process_time() - start
    if isinstance(result, VillageResult):
        return seconds, f"{sum(bool(each.findings) for each in result.proposals)} judged"
    tables = ("outlets", "subareas", "reaches", "proposed_basins")
    return seconds, ", ".join(f"{len(getattr(result.runoff, name))} {name}" for name in tables)


def main() -> None:
    """Print a line for each case. Fail if any is over the target."""
    ratios = []
    for name in sys.argv[1:] or CASES:
        build, count = CASES[name]
        timed(build, count // 2)  # Loads the libraries and kernels that this job needs.
        (usual_s, _), (tenfold_s, done) = timed(build, count), timed(build, 10 * count)
        ratios.append(tenfold_s / usual_s)
        print(
            f"{name:14} {count:>7,}: {usual_s:5.2f} s; {10 * count:>7,}: {tenfold_s:5.2f} s; "
            f"{ratios[-1]:4.1f} times ({done})"
        )
    if max(ratios) > MOST_RATIO:
        sys.exit(f"Over {MOST_RATIO} times.")


if __name__ == "__main__":
    main()
