"""A proposed basin in words, and as TOML to paste into the user's file."""

import json

from siteanalysis.design.preliminary.shape import SIDE_SLOPE, BasinShape
from siteanalysis.schema.runoff_result import PondRunoff
from siteanalysis.schema.structures import Device, Pond
from siteanalysis.stormwater.cautions import SLOWEST_DRAWDOWN_H

_KEYS = ("name", "receives", "to", "run_on_acres")


def description(
    outlet: str, shape: BasinShape, pond: Pond, routing: PondRunoff, replaced: list[str]
) -> str:
    """Describe a basin that has passed. It takes the place of the `replaced` ponds and reaches."""
    depth_ft = routing.top_ft - shape.level_ft
    width_ft, length_ft = shape.sides_ft(depth_ft)
    storage_acft = max(storm.peak_storage_acft for storm in routing.storms)
    pool = f" over a permanent pool {shape.pool_depth_ft:g} ft deep" if shape.wet else ""
    sentences = [
        f"Preliminary basin for {outlet}: {width_ft:,.0f} x {length_ft:,.0f} ft at the top, with "
        f"{SIDE_SLOPE}:1 sides, {depth_ft:.1f} ft deep{pool}, holding {storage_acft:,.2f} ac-ft.",
        f"Outlets: {', '.join(map(_device_in_words, pond.outlet))}.",
        "It passes when routed.",
    ]
    hours = max(storm.drawdown_h or 0 for storm in routing.storms)
    if hours > SLOWEST_DRAWDOWN_H:
        sentences.append(f"It takes {hours:,.0f} hours to drain, so consider infiltration.")
    if pond.run_on_acres == 0:
        sentences.append("The run-on has to be led around it.")
    if replaced:
        sentences.append(f"It takes the place of {', '.join(replaced)}.")
    return " ".join(sentences)


def _device_in_words(device: Device) -> str:
    if device.kind == "orifice":
        return f"{device.diameter_in:g} in orifice"
    return f"{device.length_ft:g} ft {device.kind}"


def as_toml(pond: Pond) -> str:
    """Return a [[pond]] table with its outlets."""
    lines = [
        "# Preliminary: for an engineer to fit to the ground and to check.",
        "[[pond]]",
        *_assignments({key: value for key in _KEYS if (value := getattr(pond, key)) is not None}),
        "stage_area = [  # ft, sq ft",
        *(f"  [{stage_ft}, {sqft:.0f}]," for stage_ft, sqft in pond.stage_area),
        "]",
    ]
    for device in pond.outlet:
        lines += ["", "[[pond.outlet]]", *_assignments(device.model_dump(exclude_unset=True))]
    return "\n".join(lines) + "\n"


def _assignments(values: dict[str, object]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
