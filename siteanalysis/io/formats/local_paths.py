"""Paths in the forms that SQLite and pyogrio take, since both read a path as an address."""

from pathlib import Path, PurePath
from urllib.parse import quote

from pyogrio.util import vsi_path

from siteanalysis.io.files.archives import copy_once, scratch_for


def sqlite_uri(path: PurePath) -> str:
    """Return the URI of an absolute path. SQLite refuses a host, so a server goes in its path."""
    text = path.as_posix()
    if not text.startswith("/"):
        text = "/" + text
    return "file://" + quote(text.encode(errors="surrogateescape"), safe="/:")


def safe_for_pyogrio(path: Path) -> Path:
    """Return a dataset's path, or a copy's if pyogrio would cut it short, as at "!Projects"."""
    if vsi_path(str(path)) == str(path):
        return path
    stem = f"{path.stem.lower()}."
    parts = [part for part in path.parent.iterdir() if part.name.lower().startswith(stem)]
    folder = scratch_for(path, sorted((part.name, part.stat().st_mtime_ns) for part in parts))
    copy_once(folder, {_plain(part.name): part for part in parts if part.is_file() or part == path})
    return folder / _plain(path.name)


def _plain(name: str) -> str:
    return name.replace("!", "_").replace(";", "_")
