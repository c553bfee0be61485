"""Files that are dropped on the design view: a new site from them, or more for an old one."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from siteanalysis.errors import InputError, printable
from siteanalysis.io.files import limits
from siteanalysis.io.files.archives import holder, unpacked_bytes
from siteanalysis.io.site_file import SITE_FILE, nearest_study, read_site_file, read_study_file
from siteanalysis.io.starting.matching import DEM
from siteanalysis.io.starting.site_start import begin_site
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import Study
from siteanalysis.storage.output_folder import move
from siteanalysis.workflows.counter.saving import folder_name
from siteanalysis.workflows.counter.uploads import Upload, safe_name
from siteanalysis.workflows.starter import start_site
from siteanalysis.workflows.workbench import roles
from siteanalysis.workflows.workbench.folders import SiteFolders, free_folder, writing
from siteanalysis.workflows.workbench.site_text import SiteText

MOST_BYTES = limits.UNPACKED_UPLOAD_BYTES
_REVISION = re.compile(r"^(.*?)( rev\d+)?(\..*)?$")


def _revised(name: str, number: int) -> str:
    """Return a file's name in one of its revisions. The first has no mark."""
    return _REVISION.sub(rf"\1 rev{number}\3" if number > 1 else r"\1\3", name)


@contextmanager
def _received(upload: Upload, folder: Path) -> Iterator[list[Path]]:
    """Yield the datasets of an upload, in a folder. A file that is there is never replaced."""
    names = [safe_name(name) for name, _ in upload]
    for name in names:
        if name.lower().endswith(".pdf"):
            raise InputError(f"{name}: A PDF has no coordinates. Ask for the DXF.")
        is_readable = roles.is_dataset(Path(name)) or name.lower().endswith(roles.SIDECARS)
        # A VRT is only a list of other files.
        if not is_readable or name.lower().endswith(".vrt"):
            raise InputError(f"{name}: it is not a drawing, a surface or a layer. Leave it out.")
    if len({name.lower() for name in names}) < len(names):
        raise InputError("Two of those files have the same name. Rename one.")
    number = 1
    while any((folder / _revised(name, number)).exists() for name in names):
        number += 1
    paths = [folder.resolve() / _revised(name, number) for name in names]
    try:
        with writing():
            for path, (_, data) in zip(paths, upload, strict=True):
                path.write_bytes(data)
        datasets = list(filter(roles.is_dataset, paths))
        if not datasets:
            raise InputError(
                f"{names[0]}: it is only part of a file. Drop all of the parts together."
            )
        for path in datasets:
            limits.require_size(path, unpacked_bytes(path), MOST_BYTES)
        yield datasets
    except InputError as error:
        for path in paths:
            path.unlink(missing_ok=True)
        raise InputError(re.sub(re.escape(str(folder.resolve())) + ".", "", str(error))) from None


def new_site(study_folder: Path, name: str, upload: Upload) -> str:
    """Begin a site as `init --from` does, with the files in its folder. Return the folder."""
    sites = study_folder / "sites"
    staging = sites / f"_draft-{uuid.uuid4().hex}"
    try:
        with writing():
            staging.mkdir(parents=True)
            with _received(upload, staging) as datasets:
                start_site(staging, datasets, None)
            text = SiteText(staging / SITE_FILE)
            text.put("name", printable(name).strip() or datasets[0].stem)
            text.path.write_text(text.checked(), encoding="utf-8")
            move(staging, folder := free_folder(sites, folder_name(text.get("name"))))
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return folder.name


def add_files(folders: SiteFolders, upload: Upload) -> None:
    """Match more files' layers. One with the name of an earlier file takes its place."""
    text, stated = SiteText(folders.layout), read_site_file(folders.layout, InputLog())
    with _received(upload, folders.layout.parent) as datasets:
        _forget_earlier(text, datasets)
        study = (
            read_study_file(at, InputLog()) if (at := nearest_study(text.path.parent)) else Study()
        )
        dem = stated.layers.dem if text.get(DEM) else study.layers.dem
        known = Study(layers=study.layers.model_copy(update={"dem": dem}), settings=stated.settings)
        started = begin_site(folders.layout, datasets, known, None)
        for match in started.matches_in_force:
            for number, pick in enumerate((match.pick, *match.more_files)):
                roles.add_pick(text, match.key, pick, is_more=number > 0)
        for pick, _ in started.unsorted:
            roles.add_pick(text, roles.UNSORTED, pick)
        if started.crs and started.crs.value:
            text.put("crs", started.crs.value)
        if started.z_units and started.z_units.value:
            text.put(DEM, text.layers(DEM)[0] | {"z_units": started.z_units.value})
        folders.write({folders.layout: text.checked()})


def _forget_earlier(text: SiteText, datasets: list[Path]) -> None:
    revised = {_revised(path.name, 1).lower() for path in datasets}
    for key in roles.ROLES:
        tables = roles.tables_of(text, key)
        kept = [
            table
            for table in tables
            if _revised(holder(roles.path_of(text, table)).name, 1).lower() not in revised
        ]
        if kept != tables:
            roles.put_tables(text, key, kept)
