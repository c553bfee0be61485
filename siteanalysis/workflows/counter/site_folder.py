"""A draft as the files of an ordinary site folder, and such a folder as a draft."""

import hashlib
import json
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from siteanalysis.errors import InputError, printable
from siteanalysis.io.files.archives import holder
from siteanalysis.io.files.inputs import sha256_of
from siteanalysis.io.files.text import read_toml, toml_text
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.formats.source import IN_DOUBT
from siteanalysis.io.site import SiteReader
from siteanalysis.io.site_file import SITE_FILE, read_site_file
from siteanalysis.schema.draft import FACTS, KINDS, Draft, Fact, SavedFolder, Shape
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import Layer
from siteanalysis.schema.toml_table import spelt
from siteanalysis.workflows.counter.shapes import require_few_enough, shapes_in
from siteanalysis.workflows.counter.study import OpenStudy

DRAWN_FILES = {kind: f"drawn_{kind}.geojson" for kind in KINDS}
_EDITED = {"name", "site.parcel_ids", *(f"proposal.{kind}" for kind in KINDS)}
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
    name = spelt(table, key)
    if value is None:
        table.pop(name, None)
    elif table.get(name) != value:
        table[name] = value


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
        _put(document.setdefault(spelt(document, heading), tomlkit.table()), key, value)
    return tomlkit.dumps(document)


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
