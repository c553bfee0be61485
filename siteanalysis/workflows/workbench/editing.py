"""Making one change from the design view, in the site file or files that it belongs in."""

import hashlib
import json
from pathlib import Path
from typing import Any

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError
from siteanalysis.schema import design_edits as edits
from siteanalysis.schema.toml_table import spelt
from siteanalysis.workflows.site import Analysis
from siteanalysis.workflows.workbench import roles
from siteanalysis.workflows.workbench.evaluator import SiteEvaluator
from siteanalysis.workflows.workbench.folders import SiteFolders, writing
from siteanalysis.workflows.workbench.site_text import SiteText

# A design is made from these, or has its own in their place. So it does not outlast a change.
_OF_THE_LAYOUT = (
    *("design.", "settings.", "layers.", "proposal.grading", "proposal.disturbance"),
    *("proposal.cut_fill_cuyd", "proposal.compaction", "site.parcel_ids"),
)
_REMARKS = ("design.shortfalls", "design.questions")
_CHANGED = "changed by hand since the design was made, so design.gpkg and design.dxf may differ."


def make(edit: edits.Edit, folders: SiteFolders, evaluator: SiteEvaluator) -> None:
    """Write a change. One that no site file could hold is refused."""
    if isinstance(edit, edits.Restore):
        return folders.restore(edit.version)
    texts = [SiteText(path) for path in _files_for(edit, folders)]
    for text in texts:
        match edit:
            case edits.SetKey():
                _set(text, edit.key, edit.value)
            case edits.SetRoles():
                roles.give_roles(text, edit.file, edit.layer, edit.keys)
            case edits.PinPonds():
                points: list[Geometry] = [shapely.Point(point) for point in edit.points]
                text.put("design.pond_at", _marked(text, "ponds", points) if points else None)
            case edits.KeepClear():
                _keep_clear(text, shapely.Polygon(edit.ring))
            case edits.Release():
                kept = [
                    t for n, t in enumerate(text.layers("design.keep_clear")) if n != edit.place
                ]
                text.put("design.keep_clear", kept or None)
            case edits.Resize():
                if text.node(edit.name) is None:
                    _type_drawn_pipe(text, edit.name, evaluator.check(text.path).analysis)
                _resize(text, edit)
            case edits.DescribeOutlet():
                _describe(text, edit)
            case edits.Dismiss():
                for key in _REMARKS:
                    text.put(
                        key, [each for each in _lines(text, key) if each != edit.words] or None
                    )
    return folders.write({text.path: text.checked() for text in texts})


def _files_for(edit: edits.Edit, folders: SiteFolders) -> list[Path]:
    if isinstance(edit, edits.Resize | edits.DescribeOutlet | edits.Dismiss):
        return [folders.shown]
    if isinstance(edit, edits.SetKey) and not edit.key.startswith(_OF_THE_LAYOUT):
        return list(dict.fromkeys([folders.layout, folders.shown]))
    return [folders.layout]


def _set(text: SiteText, key: str, value: edits.Value) -> None:
    role, _, option = key.rpartition(".")
    if role in roles.ROLES:
        tables = text.layers(role)
        if not tables:
            raise InputError(f"No layer of this site's own is “{roles.ROLES[role]}”.")
        changes = {option: value} | ({"z_units_checked": True} if option == "z_units" else {})
        kept = {name: item for name, item in tables[0].items() if name not in changes}
        text.put(role, kept if value is None else kept | changes)
    elif key == "settings.crs":
        text.put("crs", None)
        text.put("site.crs", None)
        text.put(key, value)
    else:
        text.put(key, value)


def _marked(text: SiteText, what: str, degrees: list[Geometry], name: str = "") -> str:
    """Write some shapes, and return their file's name. No version ever sees that file change."""
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": shape.__geo_interface__}
        for shape in degrees
    ]
    data = json.dumps({"type": "FeatureCollection", "features": features}).encode()
    path = text.path.with_name(
        f"{roles.MARKED}{what}_{hashlib.sha256(data).hexdigest()[:8]}.geojson"
    )
    with writing():
        if not path.exists():
            path.write_bytes(data)
    return path.name


def _keep_clear(text: SiteText, area: Geometry) -> None:
    if not area.is_valid:
        raise InputError("That outline crosses itself, or has no area. Draw it again.")
    added = {"path": _marked(text, "clear", [area])}
    text.put("design.keep_clear", [*text.layers("design.keep_clear"), added])


def _lines(text: SiteText, key: str) -> list[Any]:
    value = text.get(key) or []
    return value if isinstance(value, list) else [value]


def _type_drawn_pipe(text: SiteText, name: str, analysis: Analysis) -> None:
    """Give a pipe that is only drawn a [[reach]] of its own, with the figures that it had."""
    drawn = next((s for s in analysis.drainage.areas.structures if s.name == name), None)
    if drawn is None:
        raise InputError(f"The site no longer has {name}. Reload the page.")
    line = shapely.transform(drawn.geometry, analysis.scene.frame.to_lonlat)
    keys = drawn.node.model_dump(exclude_unset=True, exclude_none=True)
    text.put_reach(keys | {"line": _marked(text, "pipe", [line], name)})


def _resize(text: SiteText, edit: edits.Resize) -> None:
    table: Any = text.node(edit.name)
    if edit.outlet is not None:
        outlets = table.get(spelt(table, "outlet"), [])
        if edit.outlet >= len(outlets):
            raise InputError(f"{edit.name} no longer has that outlet. Reload the page.")
        table = outlets[edit.outlet]
    table[spelt(table, edit.key)] = edit.value
    notes, changed = _lines(text, "design.notes"), f"{edit.name}: {_CHANGED}"
    # Each of the design's notes on a part begins with its name, and gives its old sizes.
    kept = [n for n in notes if n.partition(":")[0].rpartition(" of ")[2] != edit.name]
    if notes and changed not in notes:
        text.put("design.notes", [*kept, changed])


def _describe(text: SiteText, edit: edits.DescribeOutlet) -> None:
    reach: dict[str, Any] = {"name": f"Waterway below {edit.outlet}", "kind": "ditch"}
    reach |= {"role": "ultimate_outlet", "to": edit.outlet, "lining": edit.lining}
    text.put_reach(reach | {str(key): size for key, size in edit.sizes.items()})
