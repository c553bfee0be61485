"""A draft as the files of an ordinary site folder, and such a folder as a draft."""

import hashlib
import json
import re
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import shapely
import tomlkit

from siteanalysis.core.geometry import parts, polygonal, strip
from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError, printable
from siteanalysis.io.files.archives import holder
from siteanalysis.io.files.inputs import sha256_of
from siteanalysis.io.files.text import read_toml, toml_text
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.formats.source import IN_DOUBT
from siteanalysis.io.site import SiteReader
from siteanalysis.io.site_file import SITE_FILE, read_site_file
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.shapes import areas_of, footprint_areas, read_lines
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.launching import command_line
from siteanalysis.measure.site.footprint import ground_of_lost_shapes
from siteanalysis.schema.draft import (
    FACTS,
    KINDS,
    LINE_KINDS,
    MOST_POINTS,
    MOST_SHAPES,
    Draft,
    DrawingError,
    Fact,
    Kind,
    SavedFolder,
    Shape,
)
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import DRIVE_WIDTH_FT
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import Layer, LineLayer
from siteanalysis.schema.toml_table import as_choice
from siteanalysis.workflows.counter.study import OpenStudy

DRAWN_FILES = {kind: f"drawn_{kind}.geojson" for kind in KINDS}
_EDITED = {"name", "site.parcel_ids", *(f"proposal.{kind}" for kind in KINDS)}
_SHAPE_WORDS = {"disturbance": "the disturbed ground", "impervious": "a roof or paving"}
# A fact of None is left out of the file, unless the file has a word for it.
_NONE_WORDS = {"proposal.exemption": "none"}


def saved_file(study_folder: Path, folder: str) -> Path | None:
    """Return the site file of a folder that is directly in the study's `sites`, if it has one."""
    sites = study_folder / "sites"
    matches = (path for path in sites.glob(f"*/{SITE_FILE}") if path.parent.name == folder)
    return next((p for p in matches if p.resolve().parent.parent == sites.resolve()), None)


def base_of(draft: Draft, study: OpenStudy) -> Path | None:
    """Return the site file that a draft was opened from, if that is still there."""
    return saved_file(study.folder, draft.source.folder) if draft.source else None


def stated_in(path: Path) -> SiteFile:
    """Return what a site file itself says, without its study."""
    return validated(SiteFile, read_toml(path, "the site file"), path)


def _facts_in(file: SiteFile) -> dict[Fact, Any]:
    """Return the facts that are stated as values, and not as layers."""
    stated = {}
    for fact in FACTS:
        name, key = fact.split(".")
        table = getattr(file, name)
        if key in table.model_fields_set and not isinstance(getattr(table, key), Layer):
            stated[fact] = getattr(table, key)
    return stated


def stamp_of(path: Path) -> str:
    """Return what changes whenever a site file or its drawing does."""
    files = [path]
    with suppress(InputError):
        proposal = stated_in(path).proposal
        files += [holder(layer.path) for kind in KINDS if (layer := getattr(proposal, kind))]
    hashes = (sha256_of(file) for file in files if file.exists())
    return hashlib.sha256("".join(hashes).encode()).hexdigest()


def changes_to(source: SavedFolder, base: Path | None) -> str | None:
    """Say how a draft's folder has changed since it was opened, if it has."""
    if base and stamp_of(base) == source.stamp:
        return None
    lost = [key for key in source.kept if not base or key not in source_of(base).kept]
    words = (
        f"sites/{source.folder} has changed on disk since it was opened, and this tab still has "
        "the earlier drawing. Open it again to see the new one."
    )
    return f"{words} No longer there, and not counted: {', '.join(lost)}." if lost else words


def source_of(path: Path) -> SavedFolder:
    """Describe a saved folder as it is now."""
    file = stated_in(path)
    keys = file.model_fields_set - {"site", "proposal"} | {
        f"{name}.{key}"
        for name in ("site", "proposal")
        for key in getattr(file, name).model_fields_set
    }
    kept = sorted(keys - _EDITED - set(_facts_in(file)))
    return SavedFolder(folder=path.parent.name, stamp=stamp_of(path), kept=kept)


def _put(table: MutableMapping[str, Any], key: str, value: Any) -> None:
    """Set a key in whatever spelling it has, or with None remove it."""
    spelt = next((name for name in table if as_choice(name) == key), key)
    if value is None:
        table.pop(spelt, None)
    elif table.get(spelt) != value:
        table[spelt] = value


def _as_stated(fact: Fact, value: Any) -> Any:
    return _NONE_WORDS.get(fact) if value is None else value


def site_text(draft: Draft, base: Path | None) -> str:
    """Return a draft's site file: its base, comments and all, with the draft's keys put in."""
    document = tomlkit.parse(toml_text(base, "the site file") if base else "")
    _put(document, "name", printable(draft.name).strip() or None)
    drawn = {shape.kind for shape in draft.shapes}
    values: dict[str, Any] = {
        "site.parcel_ids": draft.parcel_ids or None,
        **{f"proposal.{kind}": DRAWN_FILES[kind] if kind in drawn else None for kind in KINDS},
        **dict.fromkeys(_facts_in(stated_in(base)) if base else []),
        **{fact: _as_stated(fact, draft.facts[fact]) for fact in FACTS if fact in draft.facts},
    }
    for name, value in values.items():
        heading, key = name.split(".")
        spelt = next((each for each in document if as_choice(each) == heading), heading)
        _put(document.setdefault(spelt, tomlkit.table()), key, value)
    return tomlkit.dumps(document)


def require_few_enough(shapes: list[Shape]) -> None:
    """Refuse a drawing that the browser could not keep."""
    if len(shapes) > MOST_SHAPES or sum(len(r) for s in shapes for r in s.rings) > MOST_POINTS:
        raise InputError(
            f"That is over {MOST_SHAPES:,} shapes or {MOST_POINTS:,} points, the most that can be "
            f"edited here. Simplify it, or name it in a site file for `{command_line('site')}`."
        )


def require_sound(draft: Draft, study: OpenStudy) -> None:
    """Refuse a shape that does not say plainly which ground it means."""
    require_few_enough(draft.shapes)
    for place, shape in enumerate(draft.shapes):
        drawn = shape.geometry
        if not study.screening.reader.dem.place.intersects(drawn.envelope):
            raise DrawingError("A shape is outside the study's area. Move or delete it.", place)
        feet = study.in_feet(drawn)
        if (feet.length if shape.kind in LINE_KINDS else feet.convex_hull.area) < 1:
            raise DrawingError("A shape has no size. Draw it again, or delete it.", place)
        if not drawn.is_valid:
            at = re.search(r"\[(\S+) (\S+)]", shapely.is_valid_reason(drawn))
            raise DrawingError(
                f"The outline of {_SHAPE_WORDS[shape.kind]} crosses itself, at the red ring. "
                "Drag a corner to untangle it, or undo.",
                place,
                at and tuple(map(float, at.groups())),
            )


def columns_saved(shape: Shape) -> dict[str, Any]:
    """Return what is saved with a shape."""
    return shape.model_dump(include={"width_ft", "depth_ft", IN_DOUBT}, exclude_defaults=True)


def write_drawing(draft: Draft, folder: Path) -> None:
    """Write a draft's shapes, as `site_text` names them."""
    for kind, name in DRAWN_FILES.items():
        features = [
            {
                "type": "Feature",
                "properties": columns_saved(shape),
                "geometry": shape.geometry.__geo_interface__,
            }
            for shape in draft.shapes
            if shape.kind == kind
        ]
        if features:
            (folder / name).unlink(missing_ok=True)
            (folder / name).write_text(
                json.dumps({"type": "FeatureCollection", "features": features})
            )


def as_shapes(
    kind: Kind,
    feet: Geometry,
    frame: CoordinateSystem,
    width_ft: float | None = None,
    depth_ft: float | None = None,
) -> list[Shape]:
    """Return the parts of a geometry as a draft holds them."""
    degrees = shapely.transform(feet, frame.to_lonlat)
    if kind in LINE_KINDS:
        return [
            Shape(kind=kind, rings=[[*line.coords]], width_ft=width_ft, depth_ft=depth_ft)
            for line in parts(degrees, 1)
        ]
    return [
        Shape(kind=kind, rings=[ring.coords[:-1] for ring in shapely.get_rings(polygon)])
        for polygon in parts(shapely.make_valid(degrees), 2)
    ]


def shapes_in(file: VectorFile, kind: Kind, frame: CoordinateSystem) -> list[Shape]:
    """Read a layer as `site` would, but keep its shapes apart."""
    shapes = _sure_shapes(file, kind, frame)
    return shapes + shapes_in_doubt(file, kind, frame, shapes)


def shapes_in_doubt(
    file: VectorFile, kind: Kind, frame: CoordinateSystem, read: list[Shape]
) -> list[Shape]:
    """Return what a layer may also hold, so that the doubt outlives the file.

    Shapes that were lost are stood for by a box around those that were `read`.
    """
    shapes = []
    for doubt in file.doubts:
        ground = doubt.shapes
        if ground is None:
            degrees = shapely.GeometryCollection([shape.geometry for shape in read])
            ground = ground_of_lost_shapes(shapely.transform(degrees, frame.from_lonlat))
        lines = shapely.MultiLineString(parts(ground, 1))
        if kind in LINE_KINDS:
            area_kind: Kind = "impervious" if kind == "drives" else "disturbance"
            doubtful = as_shapes(kind, lines, frame) + as_shapes(
                area_kind, polygonal(ground), frame
            )
        else:
            doubtful = as_shapes(kind, polygonal(ground) | strip(lines, DRIVE_WIDTH_FT), frame)
        shapes += [shape.model_copy(update={IN_DOUBT: doubt.reason[:1000]}) for shape in doubtful]
    return shapes


def _sure_shapes(file: VectorFile, kind: Kind, frame: CoordinateSystem) -> list[Shape]:
    if kind in LINE_KINDS:
        return [
            shape
            for line in read_lines(file, frame)
            for shape in as_shapes(kind, line.geometry, frame, line.width_ft, line.depth_ft)
        ]
    if kind == "disturbance" and isinstance(file.layer, LineLayer):
        areas = footprint_areas(file, file.layer, frame)
    else:
        areas = [feature.geometry for feature in areas_of(file, frame)]
    return [shape for area in areas for shape in as_shapes(kind, area, frame)]


def open_draft(study: OpenStudy, folder: str) -> Draft:
    """Read a saved folder, whether it was saved from the browser or written by hand."""
    path = saved_file(study.folder, folder)
    if path is None:
        raise InputError(f"There is no saved proposal in sites/{folder}.")
    log = InputLog()
    file = read_site_file(path, log)
    reader = SiteReader(path, file, log)
    shapes = [
        shape
        for kind in KINDS
        if kind in reader.drawn
        for shape in shapes_in(reader.drawn[kind], kind, reader.frame)
    ]
    require_few_enough(shapes)
    return Draft(
        name=file.name or folder,
        parcel_ids=[
            parcel[0].parcel_id if (parcel := study.parcel(number)) else number
            for number in file.site.parcel_ids
        ],
        shapes=shapes,
        facts=_facts_in(file),
        source=source_of(path),
    )
