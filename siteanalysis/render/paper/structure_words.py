"""Ponds, outlets, pipes and ditches in a reviewer's words."""

from siteanalysis.schema.structures import BuriedStorage, Device, Reach

POND_KINDS = {
    "wet": "wet pond",
    "dry": "dry basin",
    "infiltration": "infiltration basin",
    "bioretention": "bioretention cell",
    "buried": "buried storage",
    None: "pond",
}
_LININGS = {
    "bare": "bare soil",
    "grass_mixture": "mixed grass",
    "bluegrass": "bluegrass",
    "red_fescue": "red fescue",
    "annuals": "annual grasses",
    None: "lining not stated",
}


def _times(count: int, words: str) -> str:
    return f"{count} \N{MULTIPLICATION SIGN} {words}" if count > 1 else words


def device_words(device: Device) -> str:
    """Name an outlet by its size."""
    match device.kind:
        case "slot":
            words = f"{device.width_in:g} by {device.height_in:g} in slot"
        case "grate":
            words = f"{device.open_area_sqft:g} sq ft grate, {device.perimeter_ft:g} ft around"
        case "weir" | "spillway":
            words = f"{device.length_ft:g}-ft {device.kind}"
        case "v_notch":
            words = f"{device.angle_deg:g}\N{DEGREE SIGN} V-notch weir"
        case _:
            words = f"{device.diameter_in:g}-in {device.kind.replace('culvert', 'barrel')}"
    return _times(device.count, words)


def device_figures(device: Device) -> str:
    """Give what else an outlet was modeled with."""
    figures = []
    if device.kind in ("orifice", "slot", "riser", "grate"):
        figures.append(f"discharge coefficient {device.cd:g}")
    elif device.kind == "weir":
        figures.append(f"weir coefficient {device.coefficient:g}")
    elif device.kind == "spillway":
        figures.append(f"crest {device.breadth_ft:g} ft broad")
    elif device.kind == "culvert":
        figures += [f"{device.length_ft:g} ft long"] if device.length_ft else []
        figures += [f"outlet at {device.end_ft:.2f} ft"] if device.outlet_invert_ft else []
        figures.append(f"n {device.manning_n:g}, entrance loss {device.ke:g}")
    if device.through:
        figures.append(f"discharges through {device.through}")
    return ", ".join(figures)


def storage_words(storage: BuriedStorage) -> str:
    """Describe buried storage."""
    if storage.kind == "pipe":
        return _times(storage.count, f"{storage.length_ft:g} ft of {storage.diameter_in:g}-in pipe")
    if storage.kind == "chamber":
        size = f"{storage.span_in:g} by {storage.rise_in:g} in"
        return _times(storage.count, f"{storage.length_ft:g} ft of {size} chamber")
    size = f"{storage.area_sqft:,.0f} sq ft by {storage.depth_ft:g} ft deep"
    if storage.kind == "vault":
        return f"vault, {size}"
    return f"bed, {size}, {storage.void_pct:g}% voids"


def barrel_words(reach: Reach) -> str:
    """Give the size of a pipe or a culvert."""
    if not reach.is_sized:
        return "not sized"
    if reach.diameter_in:
        return _times(reach.count, f"{reach.diameter_in:g} in")
    return _times(reach.count, f"{reach.span_in:g} by {reach.rise_in:g} in")


def lining_words(reach: Reach) -> str:
    """Say what a ditch is lined with, and what shear that has to stand."""
    words = f"{reach.d50_in:g}-in riprap" if reach.d50_in else _LININGS[reach.lining]
    return f"{words}, to stand {reach.permissible_psf:g} psf" if reach.permissible_psf else words


def reach_words(reach: Reach) -> str:
    """Describe a ditch, a pipe or a culvert as it was modeled."""
    run = f"{reach.length_ft:,.0f} ft long at {100 * reach.slope:.2f}%, n {reach.manning_n:g}"
    if reach.kind == "ditch":
        bed = f"{reach.bottom_width_ft:g}-ft bed" if reach.bottom_width_ft else "V bed"
        shape = f"{bed}, sides {reach.side_slope:g}:1, {reach.depth_ft:g} ft deep"
        words = [shape, run, lining_words(reach)]
    else:
        words = [f"{reach.kind.capitalize()}, {barrel_words(reach)}", run]
    if reach.inlet:
        words.append(f"entrance: {reach.inlet.replace('_', ' ')}")
    if reach.spill_ft is not None:
        words.append(
            f"{'overflow' if reach.road_elev_ft is None else 'road'} at {reach.spill_ft:.2f} ft"
        )
    if reach.tailwater_elev_ft is not None:
        words.append(f"tailwater at {reach.tailwater_elev_ft:.2f} ft")
    if reach.bend_radius_ft:
        words.append(f"a bend of {reach.bend_radius_ft:g} ft radius")
    if reach.other_flow_cfs:
        words.append(f"{reach.other_flow_cfs:g} cfs from elsewhere")
    if reach.bypass_pct:
        words.append(f"{reach.bypass_pct:g}% of its area bypasses it")
    if reach.role:
        words.append(f"the {reach.role.replace('_', ' ')}")
    return "; ".join(words) + "."
