"""A layout's folder, the folder of the design made from it, and their earlier versions."""

import hashlib
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ValidationError

from siteanalysis.errors import InputError, cause_of
from siteanalysis.io.files.archives import holder
from siteanalysis.io.files.inputs import sha256_of
from siteanalysis.io.files.text import toml_text
from siteanalysis.io.site_file import SITE_FILE
from siteanalysis.schema.study import Layer
from siteanalysis.storage.output_folder import move
from siteanalysis.storage.shared_file import replace_whole
from siteanalysis.workflows.counter.saving import REPLACED
from siteanalysis.workflows.counter.site_folder import saved_file, stated_in

_LINK_FILE = ".made-from.json"
# A change by hand would leave these saying what is no longer so.
_RESULTS = ("result.json", "map.html")


class Link(BaseModel):
    """Says that the design in `folder` was made from `layout`, when that had this `stamp`."""

    folder: str
    made: str
    layout: str
    stamp: str


class _Version(BaseModel):
    layout_text: str
    design_text: str = ""
    link: Link | None = None


@contextmanager
def writing() -> Iterator[None]:
    """Put a failure to write in plain words."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The sites folder cannot be written to ({cause_of(error)}). Close any of the site's "
            "files that are open elsewhere, and try again."
        ) from None


def free_folder(sites: Path, name: str) -> Path:
    """Return a folder that is not there yet, named as nearly as can be."""
    names = (name if number == 1 else f"{name}-{number}" for number in itertools.count(1))
    return next(
        path for each in names if not ((path := sites / each).exists() or path.is_symlink())
    )


def _link_in(folder: Path) -> Link | None:
    """Return a folder's link, unless it is a copy of another's."""
    with suppress(OSError, ValidationError):
        link = Link.model_validate_json((folder / _LINK_FILE).read_bytes())
        if link.folder == folder.name and Path(link.made).name == link.made:
            return link
    return None


def _files_named(value: object) -> Iterator[Path]:
    if isinstance(value, Layer):
        yield holder(value.path)
    if isinstance(value, BaseModel | list):
        for item in value if isinstance(value, list) else dict(value).values():
            yield from _files_named(item)


def stamp_of_layout(path: Path) -> str:
    """Return what changes whenever a site file does, or any file that it names itself."""
    hashes = [toml_text(path, "the site file")]
    for file in sorted(set(_files_named(stated_in(path)))):
        if file.is_file():
            hashes.append(sha256_of(file))
    return hashlib.sha256("".join(hashes).encode()).hexdigest()


@dataclass(frozen=True)
class SiteFolders:
    """A layout's site file, and the link of its design if it has one, as they are now."""

    layout: Path
    link: Link | None

    @classmethod
    def at(cls, study_folder: Path, name: str) -> "SiteFolders":
        """Find both, given the name of either folder."""
        path = saved_file(study_folder, name)
        if path is None:
            raise InputError(f"There is no saved site in sites/{name}.")
        if (link := _link_in(path.parent)) and (layout := saved_file(study_folder, link.layout)):
            return cls(layout, link)
        designs = sorted(path.parents[1].glob(f"[!_.]*/{_LINK_FILE}"))
        links = (_link_in(each.parent) for each in designs if each.with_name(SITE_FILE).is_file())
        return cls(path, next((link for link in links if link and link.layout == name), None))

    @property
    def sites(self) -> Path:
        """The folder that holds both."""
        return self.layout.parents[1]

    @cached_property
    def design(self) -> Path | None:
        """The design's site file, unless the layout has changed since it was made."""
        if self.link and self.link.stamp == stamp_of_layout(self.layout):
            return self.sites / self.link.folder / SITE_FILE
        return None

    @property
    def shown(self) -> Path:
        """The site file that is checked and drawn."""
        return self.design or self.layout

    @cached_property
    def _contents(self) -> _Version:
        design = self.link and self.sites / self.link.folder / SITE_FILE
        return _Version(
            layout_text=toml_text(self.layout, "the site file"),
            design_text=toml_text(design, "the site file") if design else "",
            link=self.link,
        )

    @property
    def version(self) -> str:
        """A name for both site files as they are."""
        return hashlib.sha256(self._contents.model_dump_json().encode()).hexdigest()[:16]

    def _version_file(self, version: str) -> Path:
        return self.sites / REPLACED / f"{self.layout.parent.name} versions" / f"{version}.json"

    def _aside(self, link: Link) -> Path:
        return self.sites / REPLACED / f"{link.folder} {link.made}"

    def _keep_version(self) -> None:
        path = self._version_file(self.version)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self._contents.model_dump_json(), encoding="utf-8")

    def _write_link(self, link: Link) -> None:
        replace_whole(self.sites / link.folder / _LINK_FILE, link.model_dump_json().encode())

    def write(self, texts: dict[Path, str]) -> None:
        """Replace one site file or both. With both, the design still follows from the layout."""
        with writing():
            self._keep_version()
            for path, text in texts.items():
                replace_whole(path, text.encode())
            if self.link and texts.keys() == {self.layout, self.design}:
                self._write_link(
                    self.link.model_copy(update={"stamp": stamp_of_layout(self.layout)})
                )

    def take_design(self, made: Path, stamp: str) -> None:
        """Put a new design, of the layout when it had this stamp, in the place of the last."""
        name = self.layout.parent.name
        folder = self.link.folder if self.link else free_folder(self.sites, f"{name}-design").name
        link = Link(
            folder=folder, made=f"{datetime.now():%Y-%m-%d %H%M%S.%f}", layout=name, stamp=stamp
        )
        with writing():
            self._keep_version()
            for result in _RESULTS:
                (made / result).unlink(missing_ok=True)
            (made / _LINK_FILE).write_text(link.model_dump_json(), encoding="utf-8")
            if self.link:
                move(self.sites / folder, self._aside(self.link))
            move(made, self.sites / folder)

    def restore(self, version: str) -> None:
        """Make both as they were in another version."""
        gone = InputError(f"That version is no longer in sites/{REPLACED}.")
        try:
            wanted = _Version.model_validate_json(self._version_file(version).read_bytes())
        except (OSError, ValidationError):
            raise gone from None
        now, then = self.link, wanted.link
        is_other_design = (now and now.made) != (then and then.made)
        if is_other_design and then and not self._aside(then).is_dir():
            raise gone
        with writing():
            self._keep_version()
            if is_other_design and now:
                move(self.sites / now.folder, self._aside(now))
            if is_other_design and then:
                move(self._aside(then), self.sites / then.folder)
            replace_whole(self.layout, wanted.layout_text.encode())
            if then:
                replace_whole(self.sites / then.folder / SITE_FILE, wanted.design_text.encode())
                self._write_link(then)
