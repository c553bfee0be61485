"""Zip files as folders: a path may lead into one, and its members are unpacked as needed."""

import atexit
import shutil
import tempfile
import threading
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePosixPath

from siteanalysis.errors import InputError, cause_of, is_disk_full, write_remedy
from siteanalysis.io.files import limits

_SUFFIXES = (".zip", ".kmz")
_UNPACKING, _COPYING = threading.Lock(), threading.Lock()


@cache
def _scratch() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="siteanalysis-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def scratch_for(path: Path, *variant: object) -> Path:
    """Return a place, kept until the program ends, for what is made from a file as it is now."""
    stat = holder(path).stat()
    key = repr((path.resolve(), stat.st_size, stat.st_mtime_ns, variant))
    return _scratch() / uuid.uuid5(uuid.NAMESPACE_URL, key).hex


def copy_once(folder: Path, parts: dict[str, Path]) -> None:
    """Copy files and folders to a scratch folder, by these names, unless it is there already."""
    with _COPYING:
        if folder.exists():
            return
        draft = folder.with_suffix(".tmp")
        draft.mkdir(exist_ok=True)
        for name, part in parts.items():
            if part.is_dir():
                shutil.copytree(part, draft / name, dirs_exist_ok=True)
            else:
                shutil.copyfile(part, draft / name)
        draft.rename(folder)


def is_archive(path: Path) -> bool:
    """Tell whether a path is a zip file."""
    return path.suffix.lower() in _SUFFIXES and path.is_file()


def holder(path: Path) -> Path:
    """Return the archive that a path leads into, or else the path itself."""
    return next(filter(is_archive, path.parents), path)


@contextmanager
def _opened(
    archive: Path,
) -> Iterator[tuple[zipfile.ZipFile, dict[PurePosixPath, zipfile.ZipInfo]]]:
    try:
        with zipfile.ZipFile(archive) as file:
            yield file, _members(archive, file.infolist())
    except InputError:
        raise
    # Zipfile reports damage, passwords and rare compression in all of these ways.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and is_disk_full(error):
            raise InputError(
                f"{archive}: there is no room to unpack it in {tempfile.tempdir} "
                f"({cause_of(error)}). {write_remedy(error)}"
            ) from None
        cause = "it needs a password" if "password" in str(error) else str(error).rstrip(".")
        raise InputError(
            f"{archive}: the archive cannot be unpacked ({cause}). Download or zip it again."
        ) from None


def _members(archive: Path, listed: list[zipfile.ZipInfo]) -> dict[PurePosixPath, zipfile.ZipInfo]:
    limits.require_count(archive, len(listed), limits.ARCHIVE_MEMBERS, "files")
    size = sum(member.file_size for member in listed)
    most = max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_RATIO * archive.stat().st_size)
    if size > min(most, limits.ARCHIVE_BYTES):
        raise InputError(
            f"{archive}: it would unpack to {size / limits.MIB:,.0f} MiB, over the limit for an "
            "archive of its size. If you trust it, unpack it yourself and name the folder."
        )
    by_name = {}
    for member in listed:
        name = PurePosixPath(member.filename.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts or ":" in member.filename:
            raise InputError(
                f"{archive}: its member '{member.filename}' leads outside the archive. "
                "Zip the files again, from their own folder."
            )
        if not member.filename.endswith(("/", "\\")) and name.parts:
            by_name[name] = member
    return by_name


def unpacked_bytes(path: Path) -> int:
    """Return the size of a file, or of all that is in an archive."""
    if not is_archive(path):
        return path.stat().st_size
    with _opened(path) as (_, members):
        return sum(member.file_size for member in members.values())


def files_in(path: Path) -> list[Path]:
    """Return the files below a folder or in an archive, and in the archives of a folder."""
    archive = path if is_archive(path) else holder(path)
    if is_archive(archive):
        with _opened(archive) as (_, members):
            paths = [archive / name for name in members if (archive / name).is_relative_to(path)]
    else:
        files = [file for file in path.rglob("*") if file.is_file()]
        paths = [
            each for file in files for each in (files_in(file) if is_archive(file) else [file])
        ]
    hidden = (".", "__MACOSX")
    return sorted(
        f for f in paths if not any(p.startswith(hidden) for p in f.relative_to(path).parts)
    )


def on_disk(path: Path) -> Path:
    """Return a real path. A member comes out with those of its stem, as a Shapefile needs."""
    archive = holder(path)
    if archive == path:
        return path
    inner, folder = PurePosixPath(path.relative_to(archive).as_posix()), scratch_for(archive)
    with _UNPACKING:
        if ".." not in inner.parts and not (folder / inner).exists():
            with _opened(archive) as (file, members):
                wanted = [name for name in members if _goes_with(name, inner)]
                try:
                    for name in wanted:
                        (folder / name).parent.mkdir(parents=True, exist_ok=True)
                        # Written as a plain file, so that a link in the archive leads nowhere.
                        with file.open(members[name]) as packed, (folder / name).open("wb") as out:
                            shutil.copyfileobj(packed, out, limits.MIB)
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
    return path if ".." in inner.parts else folder / inner


def _goes_with(name: PurePosixPath, wanted: PurePosixPath) -> bool:
    is_beside = name.parent == wanted.parent and name.name.lower().startswith(
        f"{wanted.stem.lower()}."
    )
    return is_beside or name.is_relative_to(wanted)
