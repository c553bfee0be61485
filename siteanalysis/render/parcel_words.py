"""A parcel's record in plain words, for the terminal and for its card on the map."""

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.units import SQFT_PER_ACRE
from siteanalysis.schema.village import ParcelRecord, Thresholds

_STACKED_LISTED = 6


def title(parcel: ParcelRecord) -> str:
    """Return what to call a parcel."""
    number = parcel.parcel_id if parcel.status == "not_a_parcel" else f"Parcel {parcel.parcel_id}"
    return number if parcel.parcel_id else "Parcel with no number"


def full_title(parcel: ParcelRecord) -> str:
    """Return a parcel's title with its address."""
    return ", ".join(filter(None, [title(parcel), parcel.address[:60]]))


def _share(fraction: float) -> str:
    """Write a share so that only all is 100% and only none is 0%."""
    return "under 1%" if 0 < fraction < 0.01 else f"{min(fraction, 0.99 + (fraction > 0.998)):.0%}"


def cold_water(parcel: ParcelRecord) -> str:
    """Say whether thermal control applies, and why."""
    if parcel.cold_water != "yes":
        return {
            "no": "No. It drains elsewhere.",
            "undetermined": "Undetermined. Its water could not be followed to the end.",
        }[parcel.cold_water]
    stream = Receiver(parcel.cold_water_stream or "", parcel.cold_water_class or "").label
    feet = parcel.cold_water_flow_ft or 0
    way = f"{feet:,} ft downstream" if feet > 10 else "which it touches"
    also = f", and to {parcel.cold_water_also}" if parcel.cold_water_also else ""
    share = _share(parcel.cold_water_fraction or 0).capitalize()
    return f"Yes. {share} drains to {stream}, {way}{also}."


def _steep(parcel: ParcelRecord) -> str:
    if parcel.steep_slope != "yes":
        return "None." if parcel.steep_slope == "no" else "Not known."
    return f"{parcel.steep_sqft:,} sq ft, {_share(parcel.steep_fraction or 0.001)} of it."


def _checklist(parcel: ParcelRecord, limits: Thresholds) -> str:
    if parcel.simplified_checklist != "no":
        return "Yes, it may be used." if parcel.simplified_checklist == "yes" else "Undetermined."
    reasons = []
    if (parcel.area_sqft or 0) > limits.checklist_sqft:
        reasons.append(f"is over {limits.checklist_sqft:,.0f} sq ft")
    if parcel.over_checklist_slope_sqft:
        reasons.append(f"has slopes over {limits.checklist_pct:g}%")
    return f"No: the parcel {' and '.join(reasons)}. Smaller plan limits may still qualify."


def _soils(parcel: ParcelRecord) -> str:
    if parcel.soil_group is None:
        return ""
    groups = sorted(parcel.hsg_sqft.items(), key=lambda item: -item[1])
    shares = [f"{group} {_share(sqft / (parcel.area_sqft or 1))}" for group, sqft in groups]
    words = [f"Group {', '.join(shares)}."]
    if parcel.erodible_sqft:
        words.append(f"{parcel.erodible_sqft:,} sq ft is erodible.")
    if parcel.hydric_sqft:
        words.append(f"{parcel.hydric_sqft:,} sq ft is wetland soil.")
    for name, feet in (("Bedrock", parcel.bedrock_ft), ("Water table", parcel.water_table_ft)):
        if feet is not None:
            words.append(f"{name} from {feet:g} ft down.")
    return " ".join(words)


def _water(parcel: ParcelRecord) -> str:
    words = []
    if (feet := parcel.to_stream_ft) is not None:
        words.append(f"A stream is {feet:,} ft away." if feet else "A stream touches it.")
    if parcel.wetland_sqft:
        words.append(f"{parcel.wetland_sqft:,} sq ft is wetland.")
    elif (feet := parcel.to_wetland_ft) is not None:
        words.append(f"A wetland is {feet:,} ft away." if feet else "A wetland touches it.")
    if (sqft := parcel.floodplain_sqft) is not None:
        words.append(f"{sqft:,} sq ft is in the floodplain." if sqft else "No mapped floodplain.")
    return " ".join(words)


def paving_on_record(parcel: ParcelRecord, limits: Thresholds) -> str:
    """Say what the permit record shows, and how much it leaves under the cumulative limit."""
    built_sqft, limit_sqft = parcel.recorded_built_sqft, limits.impervious_sqft
    if built_sqft is None or limit_sqft is None:
        return ""
    words = ["None on record as built."]
    if built_sqft >= limit_sqft:
        words = [f"{built_sqft:,} sq ft on record, so the limit of {limit_sqft:,.0f} is reached."]
    elif built_sqft:
        words = [f"{built_sqft:,} sq ft on record, so at most {limit_sqft - built_sqft:,.0f} left."]
    if sqft := parcel.recorded_approved_sqft:
        words.append(f"Up to {sqft:,} sq ft is approved and not yet built.")
    if sqft := parcel.recorded_unsure_sqft:
        words.append(f"Another {sqft:,} sq ft on record may be on this parcel: ask the owner.")
    return " ".join([*words, "Unrecorded paving also counts."])


def _remarks(parcel: ParcelRecord) -> str:
    others = parcel.same_ground_as
    more = f" and {len(others) - _STACKED_LISTED} more" if len(others) > _STACKED_LISTED else ""
    stacked = f"The same ground as {', '.join(others[:_STACKED_LISTED])}{more}." if others else ""
    outside = "It is outside the study's boundary." if parcel.in_boundary == "no" else ""
    return " ".join(filter(None, [stacked, outside, parcel.note]))


def headings(limits: Thresholds) -> list[str]:
    """Return the heading of each of a parcel's `facts`."""
    return [
        *("Cold water", f"Slope over {limits.steep_pct:g}%", "Ditch or waterway"),
        *(
            "Clear of both",
            "Simplified checklist",
            "Added paving",
            "Area",
            "Soils",
            "Water",
            "Note",
        ),
    ]


def facts(parcel: ParcelRecord, limits: Thresholds) -> list[str]:
    """Return the words under each of the `headings`, or "" where there is nothing to say."""
    sqft, feet, free = parcel.area_sqft, parcel.channel_ft, parcel.free_sqft
    if sqft is None:
        return [""] * (len(headings(limits)) - 1) + [parcel.note]
    return [
        cold_water(parcel),
        _steep(parcel),
        "Not known." if feet is None else f"{feet:,.0f} ft." if feet >= 0.5 else "None found.",
        "" if free is None else "All of it." if free >= sqft else f"{free:,} sq ft.",
        _checklist(parcel, limits),
        paving_on_record(parcel, limits),
        f"{sqft:,} sq ft ({sqft / SQFT_PER_ACRE:,.2f} acres).",
        _soils(parcel),
        _water(parcel),
        _remarks(parcel),
    ]


def card(parcel: ParcelRecord, limits: Thresholds) -> list[tuple[str, str]]:
    """Return each heading that has words, with them."""
    return [pair for pair in zip(headings(limits), facts(parcel, limits), strict=True) if pair[1]]


def short_headings(limits: Thresholds) -> list[str]:
    """Return the heading of each of a parcel's `short_facts`."""
    return ["Cold water", f"Slope over {limits.steep_pct:g}%", "Simplified checklist", "Soil group"]


def short_facts(parcel: ParcelRecord) -> list[str]:
    """Return only the answers, which many parcels share."""
    stream = Receiver(parcel.cold_water_stream or "", parcel.cold_water_class or "").label
    cold = f"Yes: {stream}" if parcel.cold_water == "yes" else parcel.cold_water.capitalize()
    answers = (parcel.steep_slope, parcel.simplified_checklist)
    return [cold, *map(str.capitalize, answers), parcel.soil_group or ""]
