"""What the design view may ask. A request names a site's `folder`, and a change its `version`."""

import hashlib
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from starlette.responses import Response
from starlette.routing import Route

from siteanalysis.app import downloads
from siteanalysis.app.design import fields
from siteanalysis.app.design.overview import overview
from siteanalysis.app.design.parts import part
from siteanalysis.app.design.plan import plan
from siteanalysis.app.questions import plainly
from siteanalysis.app.requests import Asked, attachment, endpoint
from siteanalysis.errors import InputError
from siteanalysis.schema.design_edits import Edit, SentEdit, SetKey
from siteanalysis.workflows.counter.saving import folder_name, saved_sites
from siteanalysis.workflows.report import checklist_of
from siteanalysis.workflows.workbench import dropped, roles
from siteanalysis.workflows.workbench.bench import Workbench, movable_ponds, whole_file
from siteanalysis.workflows.workbench.folders import SiteFolders
from siteanalysis.workflows.workbench.marks import read_marks
from siteanalysis.workflows.workbench.site_text import SiteText

_EDIT: TypeAdapter[Edit] = TypeAdapter(SentEdit)


class DesignView:
    """The answer to each request. The files on disk are the state of every tab."""

    def __init__(self, folder: Path, *, has_counter: bool) -> None:
        self._bench, self._has_counter = Workbench(folder), has_counter

    def _plain(self, words: str) -> str:
        return plainly(words.replace(f"{self._bench.folder}{os.sep}", ""))

    def start(self, _: Asked) -> Any:
        """Return what the page needs to start."""
        return {
            "key": hashlib.sha256(bytes(self._bench.folder)).hexdigest()[:16],
            "has_counter": self._has_counter,
            "most_upload_bytes": dropped.MOST_BYTES,
            "roles": roles.ROLES,
            "fields": {
                key: asdict(field) | {"group": name}
                for name, group in fields.GROUPS.items()
                for key, field in group.items()
            },
        }

    def saved(self, _: Asked) -> Any:
        """List the saved sites. A design is opened with its layout."""
        folder = self._bench.folder
        return [
            {"folder": each.folder, "name": each.name, "day": f"{each.when:%Y-%m-%d %H:%M}"}
            for each in saved_sites(folder)
            if SiteFolders.at(folder, each.folder).layout.parent.name == each.folder
        ]

    def _site(self, name: str, part_id: str) -> Any:
        with self._bench.holding(name) as folders:
            name, run = folders.layout.parent.name, self._bench.run_of(folders.layout.parent.name)
            site = {
                "folder": name,
                "name": name,
                "shown": folders.shown.parent.name,
                "version": folders.version,
                "is_designed": folders.design is not None,
                "has_old_design": folders.design is None and folders.link is not None,
                "is_designing": run is not None and not run.is_over,
                "values": {},
            }
            try:
                file = whole_file(folders.shown)
                site |= {"name": file.name or name, "values": fields.values_in(file)}
                site["is_invented"] = file.settings.invented_data
                checked = self._bench.check(folders)
            except InputError as error:
                return site | {"fault": self._plain(str(error).removeprefix(f"{folders.shown}: "))}
            site["movable"] = movable_ponds(folders, checked)
            return site | {"check": overview(checked), "part": part(part_id, checked.analysis)}

    def site(self, asked: Asked) -> Any:
        """Return a site as it is on disk, with its check and any one `part`."""
        return self._site(asked["folder"], asked["part"])

    def edit(self, asked: Asked) -> Any:
        """Make a change, and return the site."""
        edit = _EDIT.validate_json(asked.body)
        edit = fields.as_stated(edit) if isinstance(edit, SetKey) else edit
        with self._bench.holding(asked["folder"]):
            self._bench.edit(asked["folder"], asked["version"], edit)
            return self.site(asked)

    def new(self, asked: Asked) -> Any:
        """Begin a site from some files, and return its folder."""
        return dropped.new_site(self._bench.folder, asked["site"][:100], asked.upload)

    def add(self, asked: Asked) -> Any:
        """Add files to a site, and return it."""
        with self._bench.holding(asked["folder"], asked["version"]) as folders:
            dropped.add_files(folders, asked.upload)
            return self.site(asked)

    def layers(self, asked: Asked) -> Any:
        """Return the layers of a site's files, with the keys that name each, and their shapes."""
        with self._bench.holding(asked["folder"]) as folders:
            crs = whole_file(folders.layout).settings.crs
            return [
                {
                    "file": layer.file,
                    "name": layer.name,
                    "keys": layer.keys,
                    "holds": layer.fault or _in_words(layer),
                    "shape": ((shape := roles.degrees_of(layer, crs)) and shape.__geo_interface__)
                    or None,
                }
                for layer in roles.site_layers(SiteText(folders.layout))
            ]

    def plan(self, asked: Asked) -> Any:
        """Return a site's map."""
        with self._bench.holding(asked["folder"]) as folders:
            checked = self._bench.check(folders)
            return plan(checked.analysis, read_marks(checked.analysis)) | {"id": checked.map_id}

    def checklist(self, asked: Asked) -> Any:
        """Return what the application has, and still needs."""
        with self._bench.holding(asked["folder"]) as folders:
            items = checklist_of(self._bench.check(folders).analysis)
        return [item.model_dump() | {"note": plainly(item.note)} for item in items]

    def design(self, asked: Asked) -> Any:
        """Begin to design a site."""
        self._bench.begin_design(asked["folder"], asked["version"])

    def progress(self, asked: Asked) -> Any:
        """Return how far a site's design has got, or None if it was stopped."""
        run = self._bench.run_of(asked["folder"])
        return run and {
            "is_over": run.is_over,
            "doing": run.doing,
            "share": run.share,
            "refusal": self._plain(run.refusal),
        }

    def stop(self, asked: Asked) -> Any:
        """Stop a site's design."""
        self._bench.stop_design(asked["folder"])

    def package(self, asked: Asked) -> Response:
        """Return the submittal package, so long as the site stays as the page has it."""
        with self._bench.holding(asked["folder"], asked["version"]) as folders:
            path = folders.shown
        contents = downloads.zipped_package(path)
        with self._bench.holding(asked["folder"]) as folders:
            if folders.version != asked["version"]:
                raise InputError("The site changed while its package was made. Download it again.")
        return attachment(f"{folder_name(asked['folder'])}-package.zip", contents, "zip")


def _in_words(layer: roles.SiteLayer) -> str:
    counts = layer.contents.counts + layer.contents.unread
    return ", ".join(f"{n:,} {kind}{'' if n == 1 else 's'}" for kind, n in counts.items())


def design_routes(folder: Path, *, has_counter: bool) -> list[Route]:
    """Return the routes of the design view of a folder's sites."""
    view = DesignView(folder, has_counter=has_counter)
    reads = (
        view.start,
        view.saved,
        view.site,
        view.layers,
        view.plan,
        view.checklist,
        view.progress,
    )
    endpoints = [("GET", each.__name__, endpoint(each, folder)) for each in reads]
    for each in (view.edit, view.design, view.stop, view.package):
        endpoints.append(("POST", each.__name__, endpoint(each, folder)))
    for each in (view.new, view.add):
        endpoints.append(("POST", each.__name__, endpoint(each, folder, dropped.MOST_BYTES)))
    return [
        Route(f"/page/design/{name}", answer, methods=[method])
        for method, name, answer in endpoints
    ]
