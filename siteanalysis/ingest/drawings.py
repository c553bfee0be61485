"""The areas of a CAD drawing, which has only lines and hatches."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from siteanalysis.errors import InputError
from siteanalysis.ingest.crs import System
from siteanalysis.ingest.outlines import GAP_FT, Enclosed, enclosed_by
from siteanalysis.ingest.vectors import Feature, VectorFile
from siteanalysis.model.geometry import nearly_closes, parts, polygonal, strip
from siteanalysis.model.grid import Geometry


def drawn_areas(file: VectorFile, frame: System, *, width_ft: float | None = None) -> list[Feature]:
    """Return each area of each layer. A line that closes nothing is an error, but for a width."""
    by_layer: dict[str, list[Feature]] = defaultdict(list)
    for feature in file.features(frame):
        by_layer[feature.values["layer"]].append(feature)
    found = []
    for name, features in by_layer.items():
        strokes = [feature for feature in features if feature.geometry.geom_type == "LineString"]
        enclosed = _enclosed(strokes, islands=file.layer.islands)
        hatched = shapely.union_all([polygonal(shapely.make_valid(f.geometry)) for f in features])
        area = polygonal(enclosed.area | hatched)
        loose = [line for line in enclosed.loose if not hatched.buffer(GAP_FT).covers(line)]
        if width_ft:
            joined = parts(
                shapely.line_merge(shapely.MultiLineString([s.geometry for s in strokes])), 1
            )
            apart = shapely.MultiLineString(loose).buffer(0.01)
            if unclosed := [
                line for line in joined if nearly_closes(line) and line.intersects(apart)
            ]:
                raise _open_outline(file, frame, strokes, unclosed)
            found += [replace(features[0], geometry=strip(line, width_ft)) for line in joined]
        elif loose:
            raise _open_outline(file, frame, strokes, loose)
        elif not area.area:
            raise InputError(f"{file.path}: layer {name} encloses nothing. Draw a closed outline.")
        if enclosed.widest_gap_ft >= 0.01:
            file.notes.assume(
                f"{file.path.name}: gaps of up to {enclosed.widest_gap_ft:.2f} ft on layer {name} "
                "were closed."
            )
        if (hole_sqft := (enclosed.islands - hatched).area) >= 1:
            file.notes.warn(
                f"{file.path.name}: {hole_sqft:,.0f} sq ft inside an inner outline on layer {name} "
                f"was left out as an island. With it the area is {area.area + hole_sqft:,.0f} sq "
                "ft. If it is part of the area, give the layer islands = false."
            )
        found += [replace(features[0], geometry=polygon) for polygon in parts(area, 2)]
    return found


def _enclosed(strokes: list[Feature], *, islands: bool) -> Enclosed:
    """Enclose each block's closed curves apart, so that a symbol cuts no hole in an outline."""
    groups: dict[str, list[Geometry]] = defaultdict(list, {"": []})
    for stroke in strokes:
        groups[stroke.values["block"] * stroke.geometry.is_closed].append(stroke.geometry)
    found = [enclosed_by(lines, islands=islands) for lines in groups.values()]
    area = shapely.union_all([each.area for each in found])
    return Enclosed(
        area,
        shapely.union_all([each.islands for each in found]) - area,
        [line for each in found for line in each.loose if not area.buffer(GAP_FT).covers(line)],
        max(each.widest_gap_ft for each in found),
    )


def _open_outline(
    file: VectorFile, frame: System, strokes: list[Feature], loose: list[Geometry]
) -> InputError:
    """Name the end of the longest loose line, where it is drawn, and how far off the next is."""
    ends = np.array(parts(shapely.MultiLineString(loose).boundary, 0), object)
    longest = max(loose, key=lambda line: line.length)
    end = next((end for end in ends if end.intersects(longest)), shapely.get_point(longest, 0))
    gaps_ft = np.sort(shapely.distance(end, ends))[1:]
    gap = f", {gaps_ft[0]:,.1f} ft from the nearest other end" if gaps_ft.size else ""
    x, y = frame.convert(shapely.get_coordinates(end), file.system or frame)[0]
    nearest = min(strokes, key=lambda feature: feature.geometry.distance(end))
    return InputError(
        f"{file.path}: an outline on layer {nearest.values['layer']} is open at x {x:.1f}, "
        f"y {y:.1f} (handle {nearest.values['handle']}){gap}. Close it, or move the line to "
        f"another layer. Only gaps of up to {GAP_FT:g} ft are closed for you."
    )
