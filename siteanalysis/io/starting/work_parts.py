"""The parts of a file that is dropped at the counter, and what each seems to show."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import shapely

from siteanalysis.core.geometry import nearly_closes
from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError, SeveralLayersError
from siteanalysis.io.describing.contents import AREA, CLOSED_LINE, FACE, OPEN_LINE
from siteanalysis.io.describing.data_files import contents_of
from siteanalysis.io.files.text import as_text, field_key
from siteanalysis.io.formats.kml import kml_layers
from siteanalysis.io.formats.source import InMemory
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.io.starting.candidates import Candidate, candidates_of
from siteanalysis.io.starting.layer_names import meaning_of
from siteanalysis.io.starting.matching import key_of
from siteanalysis.io.surfaces.from_gis import height_column
from siteanalysis.schema.draft import KINDS, Kind

_NAME_COLUMNS = ("name", "layer", "role", "type", "kind", "label", "title", "description")
_MOST_NAMES = 40
_UNNAMED = "Shapes with no name"
_DUG = ("utility", "storm", "pond", "earthwork")
_BURIED = re.compile(r"(?i)\b(water|main|lateral|pipe|cable|fiber|conduit|electric|utility)")
_MAY_BE_WORK = (None, "limits", "paving", "centerline", *_DUG)


@dataclass(frozen=True)
class Part:
    """A layer or, with `numbers`, its features of one name. With no `kind` it is left out."""

    label: str
    layer: str
    kind: Kind | None
    note: str = ""
    numbers: list[int] | None = None

    def narrow(self, file: VectorFile) -> None:
        """Leave only this part's features in its open layer."""
        if self.numbers is None:
            return
        source = file.source
        rows = source.read(source.fields, None, self.numbers, shapes=True)
        file.source = InMemory(source.format, list(rows.shapes), rows.values, source.crs)


def parts_of(path: Path, open_layer: Callable[[str], VectorFile]) -> list[Part]:
    """Return what can be given a role. `open_layer` takes a name, or "" for the only layer."""
    try:
        whole = open_layer("")
    except SeveralLayersError as error:
        if path.suffix.lower() == ".dxf":
            return _of_drawing(path)
        return [part for name in error.names for part in _of_layer(name, open_layer)]
    if whole.is_drawing:
        return _of_drawing(whole.path)
    parts = _by_name(whole, "", whole.source.layer or path.stem)
    folders = kml_layers(whole.path) if whole.source.format == "KML" else []
    if set(folders) - {part.label for part in parts}:
        return [part for name in folders for part in _of_layer(name, open_layer)]
    return parts


def _of_drawing(path: Path) -> list[Part]:
    layers = [
        layer
        for layer in candidates_of(contents_of(path))
        if layer.has(AREA, CLOSED_LINE, OPEN_LINE, FACE) or layer.contents.unread
    ]
    return [_drawn_part(layer, is_alone=len(layers) == 1) for layer in layers]


def _drawn_part(layer: Candidate, *, is_alone: bool) -> Part:
    name, meaning = layer.contents.layer or "", layer.meaning
    if meaning.subject == "heights" or layer.contents.levels > 1:
        return Part(name, name, None, "Contours or heights")
    kind = next((kind for kind in KINDS if key_of(layer) == f"proposal.{kind}"), None)
    may_be_work = meaning.subject in _MAY_BE_WORK and meaning.status != "existing"
    if kind is None and may_be_work and is_alone:
        kind = "disturbance"
    return Part(name, name, kind, "It may be work" if may_be_work and not kind else "")


def _of_layer(name: str, open_layer: Callable[[str], VectorFile]) -> list[Part]:
    try:
        return _by_name(open_layer(name), name, name)
    except InputError:
        return [Part(name, name, None, "It cannot be read, or lies elsewhere")]


def _by_name(file: VectorFile, layer: str, title: str) -> list[Part]:
    """Split a layer by the column that best tells its shapes apart."""
    rows = file.source.read(file.fields, None, None, shapes=True)
    by_key = {field_key(name): name for name in file.fields}
    columns = [
        [as_text(value) for value in rows.values[by_key[key]]]
        for key in _NAME_COLUMNS
        if key in by_key
    ]
    names = max(
        (column for column in columns if len(set(column)) <= _MOST_NAMES),
        key=lambda column: len({meaning_of(name).subject for name in set(column)} - {None}),
        default=[""] * len(rows.numbers),
    )
    groups: dict[str, dict[int, Geometry | None]] = defaultdict(dict)
    for name, number, shape in zip(names, rows.numbers, rows.shapes, strict=True):
        if shapely.get_dimensions(shape) != 0:
            groups[name][number] = shape
    parts = []
    for name, group in groups.items():
        shapes = [shape for shape in group.values() if shape]
        is_lines = bool(shapes) and all(s.area == 0 and not nearly_closes(s) for s in shapes)
        kind = _kind([name, title], is_lines=is_lines, has_heights=bool(height_column(file.fields)))
        if len(groups) == 1:
            return [Part(layer, layer, kind)]
        label = ": ".join(filter(None, [layer, name[:100] or _UNNAMED]))
        parts.append(Part(label, layer, kind, numbers=list(group)))
    return parts or ([] if layer else [Part("", "", "disturbance")])


def _kind(names: list[str], *, is_lines: bool, has_heights: bool) -> Kind | None:
    """Go by the first name that says anything. Shapes of which none does are taken for work."""
    for name in names:
        meaning = meaning_of(name)
        if meaning.status == "existing":
            return None
        if meaning.subject in ("paving", "centerline"):
            return "drives" if is_lines else "impervious"
        if meaning.subject in _DUG or (is_lines and _BURIED.search(name)):
            return "trenches" if is_lines else "disturbance"
        if meaning.subject == "limits" or (meaning.subject == "heights" and not is_lines):
            return None if has_heights and meaning.subject == "heights" else "disturbance"
        if meaning.subject and not meaning.says_more:
            return None
    if is_lines:
        return None if has_heights else "drives"
    return "disturbance"
