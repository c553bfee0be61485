"""The layers of a site's own files, and the keys of its site file that name each."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.core.paths import relative_text
from siteanalysis.errors import InputError
from siteanalysis.io.describing.contents import AREA, CLOSED_LINE, OPEN_LINE, PIPE, POINT, Contents
from siteanalysis.io.describing.data_files import is_data_file
from siteanalysis.io.files.archives import holder
from siteanalysis.io.spatial import unsorted
from siteanalysis.io.spatial.crs import ground_frame
from siteanalysis.io.spatial.vectors import ReadingContext, VectorFile
from siteanalysis.io.starting.matching import DEM, GRADING, WORK_KEYS
from siteanalysis.io.starting.site_start import layers_of
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.paths import with_slashes
from siteanalysis.schema.started import Pick
from siteanalysis.schema.study import Layer
from siteanalysis.workflows.workbench.site_text import SiteText

UNSORTED = unsorted.ROLE
ROLES = {
    "site.boundary": "Property line",
    "proposal.disturbance": "Limits of disturbance",
    "proposal.impervious": "New roofs and paving",
    "proposal.drives": "Drive centerlines",
    "proposal.trenches": "Trench centerlines",
    "proposal.storm_sewers": "New storm sewers",
    "proposal.inlets": "New inlets",
    "proposal.lot_lines": "New lot lines",
    "proposal.tracking_pad": "Tracking pad",
    "proposal.erosion_mat": "Erosion mat",
    GRADING: "Finished grade",
    DEM: "Existing ground",
    "site.existing_impervious": "Roofs and paving now",
    "proposal.removed_impervious": "Paving to be removed",
    "layers.storm_sewers": "Storm sewers now",
    "layers.culverts": "Culverts now",
    "layers.soils": "Soils",
    "layers.parcels": "Parcels",
    "layers.streams": "Streams",
    "layers.cold_water": "Cold water",
    "layers.wetlands": "Wetlands",
    "layers.floodplain": "Floodplain",
    "site.outlets": "Outlets",
    "site.drainage_areas": "Drainage areas now",
    "proposal.drainage_areas": "Drainage areas after",
    "site.flow_paths": "Flow paths now",
    "proposal.flow_paths": "Flow paths after",
    "design.keep_clear": "Ground to keep clear",
    UNSORTED: "May be more work",
}
SURFACES = (DEM, GRADING)
# Files that go with another, and are not read alone.
SIDECARS = (".shx", ".dbf", ".prj", ".cpg", ".hdr", ".tfw", ".aux.xml", ".shp.xml")
# What the page itself draws is kept in files that begin so.
MARKED = "marked_"
_LISTS = (UNSORTED, "design.keep_clear")
_DRAWINGS = (".dxf", ".xml", ".landxml")
_MOST_POINTS = 30_000


@dataclass(frozen=True)
class SiteLayer:
    """One layer of a file. `keys` name it now, and `fault` says why its file cannot be read."""

    file: str
    contents: Contents
    keys: list[str]
    fault: str = ""

    @property
    def name(self) -> str:
        """Its name in its file, or "" if it needs none."""
        return "" if self.contents.is_sole else self.contents.layer or ""


def is_dataset(path: Path) -> bool:
    """Tell whether a file is read by itself, and is the user's."""
    name = path.name.lower()
    is_own = name.startswith((".", MARKED)) or name == "result.json"
    return not (is_own or name.endswith((*SIDECARS, ".pdf"))) and is_data_file(path)


def path_of(text: SiteText, table: dict[str, Any]) -> Path:
    """Return the file that a layer's table names."""
    return (text.path.parent / with_slashes(table["path"])).resolve()


def _relative(text: SiteText, path: Path) -> str:
    return relative_text(path, text.path.parent.resolve())


def tables_of(text: SiteText, key: str) -> list[dict[str, Any]]:
    """Return each file of a key. A surface has its first, and then any more."""
    tables = text.layers(key)
    if key in SURFACES and tables:
        tables[0].pop("more_files", None)
        tables += text.layers(f"{key}.more_files")
    return tables


def put_tables(text: SiteText, key: str, tables: list[dict[str, Any]]) -> None:
    """Give a key these files."""
    if key in _LISTS or not tables:
        text.put(key, tables or None)
    else:
        text.put(key, tables[0] | ({"more_files": tables[1:]} if tables[1:] else {}))


def _holds(text: SiteText, table: dict[str, Any], pick: Pick) -> bool:
    names = {name.casefold() for name in table.get("layer", [])}
    is_named = not (names and pick.layers) or pick.layers[0].casefold() in names
    return is_named and path_of(text, table) == pick.path


@lru_cache(64)
def _contents_at(path: Path, _size: int, _modified_ns: int) -> list[Contents]:
    return layers_of(path)


def site_layers(text: SiteText) -> list[SiteLayer]:
    """Return the layers of the files in a site's folder, and of any drawing that it names."""
    tables = {key: tables_of(text, key) for key in ROLES}
    named = {holder(path_of(text, table)) for own in tables.values() for table in own}
    files = {path for path in named if path.suffix.lower() in _DRAWINGS}
    files |= set(filter(is_dataset, text.path.parent.resolve().iterdir()))
    layers = []
    for file in sorted(filter(Path.is_file, files)):
        try:
            contents, fault = _contents_at(file, file.stat().st_size, file.stat().st_mtime_ns), ""
        except InputError as error:
            contents, fault = [Contents(file, "")], str(error).removeprefix(f"{file}: ")
        for each in contents:
            pick = _pick(each)
            keys = [key for key, own in tables.items() if any(_holds(text, t, pick) for t in own)]
            layers.append(SiteLayer(_relative(text, each.path), each, keys, fault))
    return layers


def _pick(contents: Contents) -> Pick:
    is_named = contents.layer and not contents.is_sole
    return Pick(contents.path, (str(contents.layer),) if is_named else ())


def give_roles(text: SiteText, file: str, name: str, keys: list[str]) -> None:
    """Name one layer under some keys, and under no other."""
    in_file = [layer for layer in site_layers(text) if layer.file == file]
    layer = next((layer for layer in in_file if layer.name == name), None)
    if layer is None or not set(keys) <= ROLES.keys():
        raise InputError(f"{file} no longer has that layer. Reload the page.")
    pick, every = _pick(layer.contents), [each.name for each in in_file if each.name]
    for key in set(layer.keys) - set(keys):
        kept = []
        for table in tables_of(text, key):
            rest = [
                n for n in table.get("layer", every) if name and n.casefold() != name.casefold()
            ]
            if not _holds(text, table, pick):
                kept.append(table)
            elif rest:
                kept.append(table | {"layer": rest})
        put_tables(text, key, kept)
    for key in keys:
        add_pick(text, key, pick)


def add_pick(text: SiteText, key: str, pick: Pick, *, is_more: bool = False) -> None:
    """Add some layers to a key. Work from another file that they displace may still be work.

    A surface is replaced, unless this `is_more` of it, or more layers of its drawing.
    """
    tables, names = tables_of(text, key), [*pick.layers]
    if len(names) < 2 and any(_holds(text, table, pick) for table in tables):
        return
    new = {"path": _relative(text, pick.path)} | ({"layer": names} if names else {})
    is_joined = key not in _LISTS and pick.path.suffix.lower() in (".dxf", ".kml", ".kmz")
    is_joined |= key not in (*_LISTS, *SURFACES) and pick.path.suffix.lower() in _DRAWINGS
    same = next((table for table in tables if path_of(text, table) == pick.path), None)
    if same and is_joined:
        same["layer"] = list(dict.fromkeys([*same.get("layer", []), *names]))
    elif key in _LISTS or is_more:
        tables.append(new)
    else:
        for table in tables if key in WORK_KEYS else []:
            kept = {option: table[option] for option in ("path", "layer", "crs") if option in table}
            text.put(UNSORTED, [*text.layers(UNSORTED), kept])
        tables = [new]
    put_tables(text, key, tables)


def degrees_of(layer: SiteLayer, crs: str | None) -> Geometry | None:
    """Return a layer's shapes in longitude and latitude, if it has some that can be placed."""
    contents = layer.contents
    if not contents.counts.keys() & {AREA, CLOSED_LINE, OPEN_LINE, PIPE, POINT}:
        return None
    chosen = Layer(path=contents.path, layer=[*_pick(contents).layers], hidden_shapes="keep")
    try:
        file = VectorFile(chosen, UNSORTED, ReadingContext(None, InputLog(), crs=crs), math.inf)
        if file.place is None:
            return None
        frame = ground_frame(file.place)
        shapes = shapely.simplify([feature.geometry for feature in file.features(frame)], 0.3)
    except InputError:
        return None
    if shapely.get_num_coordinates(shapes).sum() > _MOST_POINTS:
        return None
    return shapely.transform(
        shapely.GeometryCollection(list(shapely.get_parts(shapes))), frame.to_lonlat
    )
