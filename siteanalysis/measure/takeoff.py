"""The quantities of a plan's erosion controls and stormwater practices."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from siteanalysis.core.units import CUFT_PER_CUYD
from siteanalysis.schema.package import Package, Quantity
from siteanalysis.schema.project import Prices

_SQFT_PER_SQYD = 9
_UNITS = {
    "each": "each",
    "ft": "ft",
    "sqft": "sq ft",
    "sqyd": "sq yd",
    "cuft": "cu ft",
    "cuyd": "cu yd",
}
_COUNTED = ("tracking_pad", "ditch_check", "inlet_protection", "sediment_trap", "sediment_basin")


def takeoff(package: Package) -> list[Quantity]:
    """Return each item that the plan has, to the nearest unit, with the user's price for it."""
    prices, quantities = package.facts.project.prices, []
    for key, amount in (*_erosion_controls(package), *_stormwater_practices(package)):
        if round(amount):
            words, unit = str(Prices.model_fields[key].title), _UNITS[key.rpartition("_")[2]]
            quantities.append(Quantity(key, words, round(amount), unit, getattr(prices, key)))
    return quantities + _pipes(package)


def _erosion_controls(package: Package) -> Iterator[tuple[str, float]]:
    controls, scene = package.works.controls, package.scene
    for kind in _COUNTED:
        yield f"{kind}_each", len(controls.get(kind, []))
    for kind in ("silt_fence", "straw_bales"):
        yield f"{kind}_per_ft", sum(line.length for line in controls.get(kind, []))
    yield "erosion_mat_per_sqyd", sum(a.area for a in controls.get("mat", [])) / _SQFT_PER_SQYD
    open_sqft = (scene.disturbed - scene.impervious - package.kept_paving).area
    open_sqft -= sum(p.pool_sqft for p in package.result.runoff.ponds if p.kind != "buried")
    is_sodded = any(stage.cover == "sod" for stage in package.facts.soil_loss.schedule)
    yield "sod_per_sqyd" if is_sodded else "seeding_per_sqyd", max(open_sqft, 0) / _SQFT_PER_SQYD


def _stormwater_practices(package: Package) -> Iterator[tuple[str, float]]:
    works, ponds = package.works, [pond for pond, _ in package.routed_ponds]
    ratings = package.flows.ratings if package.flows else {}
    held_cuft = {
        p.name: float(np.interp(p.top_ft, ratings[p.name].stage_ft, ratings[p.name].storage_cuft))
        for p in ponds
    }
    yield "basin_per_cuyd", sum(held_cuft[p.name] for p in ponds if p.stage_area) / CUFT_PER_CUYD
    yield "buried_storage_per_cuft", sum(held_cuft[p.name] for p in ponds if not p.stage_area)
    yield "outlet_structure_each", sum(bool(pond.outlet) for pond in ponds)
    yield "ditch_per_ft", sum(r.length_ft for r, _ in package.built_reaches if r.kind == "ditch")
    yield "trench_drain_per_ft", sum(line.length for line in works.shapes_of("trench_drains"))
    yield "inlet_each", len(works.shapes_of("inlets"))
    # An apron widens by two thirds of its length.
    riprap_cuft = sum(
        (apron.end_width_ft - apron.length_ft / 3) * apron.length_ft * apron.depth_ft
        for apron in package.aprons.values()
    )
    yield "riprap_per_cuyd", riprap_cuft / CUFT_PER_CUYD
    yield "stone_crib_per_sqft", sum(area.area for area in works.shapes_of("stone_cribs"))
    yield "retaining_wall_per_ft", sum(line.length for line in works.shapes_of("walls"))
    yield "oil_treatment_each", bool(package.facts.practices.oil_treatment_cuft)


def _pipes(package: Package) -> list[Quantity]:
    """Return the length of each size. A box is priced as a pipe of its span."""
    lengths_ft = Counter[tuple[float, float]]()
    for reach, _ in package.built_reaches:
        if reach.kind != "ditch":
            size_in = reach.diameter_in or reach.span_in or 0, reach.rise_in or 0
            lengths_ft[size_in] += round(reach.length_ft * reach.count)
    prices, quantities = package.facts.project.prices.pipe_per_ft, []
    for (span_in, rise_in), length_ft in sorted(lengths_ft.items()):
        size = f"{span_in:g} by {rise_in:g} in" if rise_in else f"{span_in:g} in"
        price = prices.get(round(span_in)) if isinstance(prices, dict) else prices
        words = f"Pipe or culvert, {size if span_in else 'not sized'}"
        quantities.append(Quantity("pipe_per_ft", words, length_ft, "ft", price))
    return quantities
