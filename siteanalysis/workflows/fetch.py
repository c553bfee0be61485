"""Getting a study's public data, and the study file that names it."""

import hashlib
import json
import math
import re
import shutil
import string
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from os import PathLike
from pathlib import Path

import shapely

from siteanalysis.core.grid import Geometry
from siteanalysis.core.paths import relative_text
from siteanalysis.errors import InputError, cause_of, write_remedy
from siteanalysis.io.files.inputs import sha256_of
from siteanalysis.io.site_file import STUDY_FILE
from siteanalysis.io.spatial.crs import ground_frame
from siteanalysis.io.spatial.shapes import read_area
from siteanalysis.io.spatial.vectors import ReadingContext, VectorFile
from siteanalysis.schema.checks import Fetched, FetchResult
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import Layer
from siteanalysis.sources import arcgis, coverage, elevation, soil_data
from siteanalysis.sources.manifest import Entry, Manifest
from siteanalysis.sources.services import Service, Services, read_services, require_layer
from siteanalysis.sources.web import Download, ServiceError, Web
from siteanalysis.workflows.batch.tasks import Progress
from siteanalysis.workflows.starter import packaged_text

_File = str | PathLike[str]
# For each kind of service: its probe, its download, its file's suffix, and what it counts.
_KINDS = {
    "arcgis": (arcgis.probe, arcgis.fetch, ".gpkg", "features"),
    "soils": (soil_data.probe, soil_data.fetch, ".gpkg", "polygons"),
    "elevation": (elevation.probe, elevation.fetch, "", "tiles"),
    "coverage": (coverage.probe, coverage.fetch, ".tif", "grid"),
}
_MILES_PER_DEGREE = 69.0
_WIDEST_DEGREES = 1.5
# A reply that is JSON, but not of the documented form, fails in one of these ways.
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError)


def fetch_data(
    folder: _File = ".",
    *,
    boundary: _File | None = None,
    services: _File | None = None,
    only: Sequence[str] = (),
    refresh: bool = False,
    check: bool = False,
    progress: Progress | None = None,
) -> FetchResult:
    """Download a study's layers to ``folder/data/raw``, and write its study file.

    A layer that fails is reported in the result, and does not stop the others.

    Parameters
    ----------
    folder
        The study's folder.
    boundary
        A file of the area. By default it is the one fetched before, or the Village of Black Earth.
    services
        Changes to the services' addresses. By default, ``folder/services.toml`` if it is there.
    only
        The layers to get. By default, all.
    refresh
        Download again what is already there. A file that you changed or supplied is still kept.
    check
        Only ask each service whether it answers. Nothing is written.
    progress
        Called with a layer's name, how much of it is finished, and how much there is.

    Raises
    ------
    InputError
        If the boundary, the services file or the folder cannot be used.
    """
    root, log = Path(folder), InputLog()
    own = root / "services.toml"
    listed = read_services(Path(services) if services else own if own.is_file() else None)
    for name in only:
        require_layer(name, list(listed.layers), "--only")
    if root.is_file():
        raise InputError(f"{root}: this is a file. Give the study's folder.")
    raw = root / "data" / "raw"
    with closing(Web(listed)) as web:
        run = _Run(
            web=web,
            services=listed,
            raw=raw,
            manifest=Manifest.of(raw),
            refresh=refresh,
            check=check,
            progress=progress,
            log=log,
        )
        area, outline, fetched = run.area(Path(boundary) if boundary else None, only)
        names = [
            name for name in listed.layers if name != "boundary" and (not only or name in only)
        ]
        fetched += [run.layer(name, area) for name in names]
    study = None if check else _write_study(root, run, outline)
    return FetchResult(
        layers=fetched,
        study_file=study and str(study),
        warnings=log.warnings,
        warning_details=log.warning_details,
    )


@dataclass(frozen=True)
class _Run:
    web: Web
    services: Services
    raw: Path
    manifest: Manifest
    refresh: bool
    check: bool
    progress: Progress | None
    log: InputLog

    def target(self, name: str) -> Path:
        return self.raw / (name + _KINDS[self.services.layers[name].kind][2])

    def area(
        self, given: Path | None, only: Sequence[str]
    ) -> tuple[Geometry, Path | None, list[Fetched]]:
        """Return the area in degrees, its file, and how getting that went."""
        path, fetched = given, []
        if path is None and self.manifest.boundary:
            path = self.raw / self.manifest.boundary
        if path is None:
            path = self.target("boundary")
            if not (only and "boundary" not in only and path.exists()):
                fetched = [self.layer("boundary", None)]
            if not path.exists():
                if not self.check:
                    self.log.warn(
                        "no_boundary",
                        "With no boundary, a box around the Village was fetched instead.",
                    )
                return shapely.box(*self.services.fallback_box), None, fetched
        area = _read_boundary(path)
        if given:
            self.manifest.boundary = relative_text(given, self.raw)
        return area, path, fetched

    def layer(self, name: str, boundary: Geometry | None) -> Fetched:
        """Fetch or probe one layer."""
        service = self.services.layers[name]
        area = boundary and _beyond(boundary, service.miles)
        asked = service.request_text() + (area.wkt if area else "")
        request = hashlib.sha256(asked.encode()).hexdigest()
        tell = partial(self.progress or (lambda *_: None), name)
        download = Download(
            web=self.web,
            service=service,
            area=area,
            pieces=self.raw / ".partial" / name / request[:16],
            progress=tell,
        )
        try:
            if self.check:
                return Fetched(
                    layer=name, status="answers", message=_KINDS[service.kind][0](download)
                )
            return self._fetched(name, download, request)
        except ServiceError as error:
            reason = str(error)
        except InputError as error:
            return Fetched(layer=name, status="failed", message=str(error))
        except OSError as error:
            message = f"{self.target(name)} cannot be written ({cause_of(error)})."
            return Fetched(layer=name, status="failed", message=f"{message} {write_remedy(error)}")
        except _MALFORMED as error:
            reason = f"its reply is not in the documented form ({type(error).__name__}: {error})"
        return Fetched(layer=name, status="failed", message=self._advice(name, service, reason))

    def _fetched(self, name: str, download: Download, request: str) -> Fetched:
        target, entry, service = self.target(name), self.manifest.layers.get(name), download.service
        is_there = any(target.iterdir()) if target.is_dir() else target.exists()
        if is_there and not self.manifest.is_own(name, target):
            message = f"{target.name} is your own, or was edited. Remove it to fetch it again."
            return Fetched(layer=name, status="kept", message=message)
        is_same = is_there and entry and entry.request == request
        if entry and is_same and not self.refresh:
            self._warn_of_shortfalls(name, entry)
            return Fetched(
                layer=name, status="kept", message=f"{target.name}, of {entry.date[:10]}"
            )
        draft = download.pieces.parent / target.name
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)
        draft.parent.mkdir(parents=True, exist_ok=True)
        _, fetch, _, counted = _KINDS[service.kind]
        count = fetch(download, draft)
        if entry and is_same and entry.count and not count:
            raise ServiceError(f"it now has no feature where it had {entry.count:,}")
        if entry and is_same and len(download.shortfalls) > len(entry.shortfalls):
            raise ServiceError("a tile cannot be read now, and an older one would take its place")
        entry = Entry(
            file=target.name,
            source=service.url,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            sha256=sha256_of(draft),
            count=count,
            request=request,
            shortfalls=download.shortfalls,
        )
        self.manifest.install(name, draft, target, entry)
        self._warn_of_shortfalls(name, entry)
        with suppress(OSError):
            draft.parents[1].rmdir()
        if service.caution:
            self.log.warn("source_caution", f"{target.name}: {service.caution}")
        return Fetched(layer=name, status="fetched", message=f"{target.name}, {count:,} {counted}")

    def _warn_of_shortfalls(self, name: str, entry: Entry) -> None:
        for sentence in entry.shortfalls:
            self.log.warn(
                "download_incomplete",
                f"{name}: {sentence} To try again, add --only {name} --refresh.",
            )

    def _advice(self, name: str, service: Service, reason: str) -> str:
        target = self.target(name)
        kept = " The earlier file is kept." if target.exists() and not self.check else ""
        place = "and name it" if target.suffix else "put them in one folder, and name that"
        return f"{reason}.{kept} By hand: {service.by_hand}, {place} as {name} in {STUDY_FILE}."


def _read_boundary(path: Path) -> Geometry:
    file = VectorFile(Layer(path=path), "the boundary", ReadingContext(None, InputLog()))
    if file.place is None:
        raise InputError(f"{path}: the boundary is empty. Draw the area's outline.")
    west, south, east, north = file.place.bounds
    if max(east - west, north - south) > _WIDEST_DEGREES:
        raise InputError(
            f"{path}: it spans over {_WIDEST_DEGREES * _MILES_PER_DEGREE:.0f} miles. Give the "
            "outline of one village or county."
        )
    frame = ground_frame(file.place)
    return shapely.set_precision(shapely.transform(read_area(file, frame), frame.to_lonlat), 1e-7)


def _beyond(boundary: Geometry, miles: float) -> Geometry:
    """Return the boundary itself, or the box that reaches so far past it."""
    if not miles:
        return boundary
    west, south, east, north = boundary.bounds
    up = miles / _MILES_PER_DEGREE
    across = up / math.cos(math.radians(north))
    return shapely.box(west - across, south - up, east + across, north + up)


def _write_study(root: Path, run: _Run, outline: Path | None) -> Path | None:
    """Name the layers that are there. A study file that someone has edited is left alone."""
    paths = {name: run.target(name) for name in run.services.layers} | {"boundary": outline}
    present = {name: path for name, path in paths.items() if path and path.exists()}
    if not present.keys() - {"boundary"}:
        return None
    lines = [
        f"{name} = {json.dumps(relative_text(present[name], root), ensure_ascii=False)}"
        if name in present
        else f'# {name} = "data/raw/..."   # not fetched'
        for name in paths
    ]
    title = string.capwords(re.sub("[-_]", " ", root.resolve().name))
    text = "\n".join(
        [
            "# Written by `siteanalysis fetch`. data/raw/manifest.json has each layer's source.",
            f"name = {json.dumps(title, ensure_ascii=False)}",
            *("", "[layers]", *lines, "", "[settings]"),
            "streams_complete = false   # true: no cold water lies beyond the mapped streams\n",
        ]
    )
    study = root / STUDY_FILE
    if study.exists() and not (
        sha256_of(study) == run.manifest.study_sha256
        or study.read_text("utf-8", "replace") in (text, packaged_text("starter_study.toml"))
    ):
        study = root / "siteanalysis.fetched.toml"
        run.log.warn(
            "study_file_kept",
            f"{STUDY_FILE} has your edits, so {study.name} was written beside it.",
        )
    draft = run.raw / ".study.tmp"
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(study)
        if study.name == STUDY_FILE:
            run.manifest.study_sha256 = sha256_of(study)
        run.manifest.save(run.raw)
    except OSError as error:
        raise InputError(
            f"{study}: it cannot be written ({cause_of(error)}). {write_remedy(error)} "
            "What was downloaded is kept."
        ) from None
    return study
