"""The section of a pond, and the profile of a ditch or a pipe, as lines for a chart."""

from typing import Any

import numpy as np
import shapely

from siteanalysis.core.geometry import middle
from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.schema.structures import Pond, Reach
from siteanalysis.workflows.site import Analysis

_Json = dict[str, Any]
_STATIONS = 160
_BEYOND_FT = 30.0


def series(name: str, style: str, x: Any, y: Any) -> _Json:
    """Return a line for a chart. It has a gap wherever a value is missing."""
    rows = np.column_stack(np.broadcast_arrays(x, y)).astype(float).round(3).tolist()
    return {"name": name, "style": style, "points": [None if np.isnan(r[1]) else r for r in rows]}


def _lengthwise(area: Geometry) -> Geometry:
    """Return a line through the roomiest part of an area, along its length and past both ends."""
    box = shapely.get_coordinates(shapely.oriented_envelope(area))
    along = max(np.diff(box[:3], axis=0), key=lambda side: np.hypot(*side))
    along = along / np.hypot(*along)
    at = shapely.get_coordinates(middle(area))[0]
    reach_ft = (box - at) @ along
    return shapely.LineString(
        at + np.outer([reach_ft.min() - _BEYOND_FT, reach_ft.max() + _BEYOND_FT], along)
    )


def _grounds(line: Geometry, analysis: Analysis) -> tuple[FloatArray, FloatArray, list[_Json]]:
    """Return the stations along a line, the finished heights there, and the lines of the ground."""
    stations_ft = np.linspace(0, line.length, _STATIONS)
    xy = shapely.get_coordinates(shapely.line_interpolate_point([line], stations_ft))
    now_ft, after_ft = (
        flow.surface.sample(xy) for flow in (analysis.drainage.before, analysis.drainage.after)
    )
    lines = [series("Existing ground", "before", stations_ft, now_ft)]
    if analysis.evaluation.work.grading:
        lines.append(series("Finished grade", "ground", stations_ft, after_ft))
    return stations_ft, after_ft, lines


def pond_section(
    pond: Pond, area: Geometry, levels_ft: dict[str, float], analysis: Analysis
) -> _Json:
    """Return a section along a pond, with its water at some levels, the lowest first."""
    line = _lengthwise(area)
    stations_ft, bed_ft, lines = _grounds(line, analysis)
    is_inside = shapely.dwithin(area, shapely.line_interpolate_point([line], stations_ft), 0.5)
    ends_ft = stations_ft[is_inside][[0, -1]] if is_inside.any() else stations_ft[[0, -1]]
    for storage in pond.storage:
        low_ft, high_ft = storage.invert_ft, storage.invert_ft + storage.height_ft
        corners_ft = [low_ft, low_ft, high_ft, high_ft, low_ft]
        lines.append(series("Buried storage", "structure", ends_ft[[0, 1, 1, 0, 0]], corners_ft))
    for number, (name, level_ft) in enumerate(levels_ft.items()):
        is_wet = is_inside & ((bed_ft < level_ft) | bool(pond.storage))
        style = "after" if number == len(levels_ft) - 1 else "water"
        water_ft = np.where(is_wet, level_ft, np.nan)
        lines.append(series(f"{name}, {level_ft:.2f} ft", style, stations_ft, water_ft))
    return {"title": "Section, lengthwise", "x": "Feet", "y": "Elevation, ft", "series": lines}


def reach_profile(reach: Reach, line: Geometry, analysis: Analysis) -> _Json:
    """Return the ground along a reach, and its pipe if the levels of that are known."""
    _, _, lines = _grounds(line, analysis)
    if reach.kind != "ditch" and reach.inverts_ft:
        corners_ft = np.array(reach.inverts_ft)[[0, 1, 1, 0, 0]]
        corners_ft += reach.rise_ft * np.array([0, 0, 1, 1, 0])
        ends_ft = line.length * np.array([0, 1, 1, 0, 0])
        lines.append(series(reach.kind.capitalize(), "structure", ends_ft, corners_ft))
    return {"title": "Profile, downstream", "x": "Feet", "y": "Elevation, ft", "series": lines}


def ditch_section(ditch: Reach, name: str, water_ft: float) -> _Json:
    """Return a ditch's cross section, with water of some depth."""
    depth_ft, slope, half_ft = ditch.depth_ft or 0, ditch.side_slope or 0, ditch.bottom_width_ft / 2
    top_ft, wet_ft = (half_ft + slope * each for each in (depth_ft, min(water_ft, depth_ft)))
    lines = [
        series("Ditch", "ground", [-top_ft, -half_ft, half_ft, top_ft], [depth_ft, 0, 0, depth_ft]),
        series(f"{name}, {water_ft:.2f} ft deep", "after", [-wet_ft, wet_ft], water_ft),
    ]
    return {"title": "Cross section", "x": "Feet", "y": "Depth, ft", "series": lines}
