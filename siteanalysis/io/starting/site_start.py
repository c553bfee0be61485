"""Beginning a site from the files that an engineer delivers, and trying what was matched."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from siteanalysis.core.grid import Box, Geometry, box_of
from siteanalysis.errors import InputError
from siteanalysis.io.describing.contents import AREA, CELL, CLOSED_LINE, Contents
from siteanalysis.io.describing.data_files import contents_of
from siteanalysis.io.files.archives import is_archive
from siteanalysis.io.spatial.crs import ground_frame, parse_crs
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.spatial.shapes import read_area, read_lines
from siteanalysis.io.spatial.unsorted import ROLE
from siteanalysis.io.spatial.vectors import ReadingContext, VectorFile
from siteanalysis.io.starting.candidates import Candidate, candidates_of
from siteanalysis.io.starting.matching import (
    DEM,
    EXISTING_PAVING,
    GRADING,
    LIMITS,
    NO_BEARING,
    WORK_KEYS,
    Sorter,
)
from siteanalysis.io.starting.placing import guess_height_unit, guess_system, own_system
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.started import Guess, Match, Pick, StartedSite
from siteanalysis.schema.study import GradingLayer, HeightLayer, LineLayer, Study, SurveyLayer

_AREA_KEYS = (LIMITS, "proposal.impervious", "site.boundary", EXISTING_PAVING)
_LINE_KEYS = (
    "proposal.drives",
    "proposal.trenches",
    "proposal.storm_sewers",
    "layers.storm_sewers",
)
_ASK_ALL_PAVING = "Is this all of the paving and roofs there now?"
_ON_THE_LIMITS_FT = 1.0


def begin_site(path: Path, files: list[Path], study: Study, crs: str | None) -> StartedSite:
    """Match the layers of some files to the keys of the site file that will be at `path`."""
    parse_crs(None, crs, path)
    layers = candidates_of([layer for file in files for layer in layers_of(file)])
    site = StartedSite(path, path.resolve().parent.name)
    sorter = Sorter(site, has_dem=study.layers.dem is not None)
    sorter.sort(layers)
    dem = _surface_layer(site.match(DEM), HeightLayer) or study.layers.dem
    if crs:
        site.crs = Guess(crs, "as it was stated", is_guess=False)
    elif not study.settings.crs and (box := _unplaced_box(site, layers, sorter.dug)):
        site.crs = guess_system(box, [layer.contents for layer in layers], _opened(dem))
    crs = (site.crs and site.crs.value) or study.settings.crs
    trial = _Trial(site, layers, crs)
    place = trial.run()
    for pick in sorter.dug:
        if why := trial.why_not_within_limits(pick):
            site.unused = [each for each in site.unused if each[0] != pick]
            site.unsorted.append((pick, f"it may be dug, and {why}"))
        elif (pick, NO_BEARING) in site.unused:
            site.unused[site.unused.index((pick, NO_BEARING))] = pick, "the limits already hold it"
    if dem and site.match(DEM):
        grading = _surface_layer(site.match(GRADING), GradingLayer)
        site.z_units = guess_height_unit(dem, grading, crs, place)
    _doubt_existing_paving(site, layers)
    if dem is None:
        site.lacks.append(DEM)
    if not any(site.match(key) for key in WORK_KEYS):
        site.lacks.append(LIMITS)
    return site


def layers_of(file: Path) -> list[Contents]:
    """Return a file's layers. A folder of tiles is one, and so is a soil survey."""
    layers = contents_of(file)
    if not (file.is_dir() or is_archive(file)):
        return layers
    for layer in layers:
        if (layer.layer or layer.path.stem).lower().startswith(("soilmu_a", "mupolygon")):
            return [replace(layer, path=file, layer=None, fields=[*layer.fields, "hydgrpdcd"])]
    if all(layer.counts[CELL] for layer in layers):
        return [replace(layers[0], path=file)]
    return layers


def _surface_layer(match: Match | None, kind: type[HeightLayer]) -> HeightLayer | None:
    if match is None:
        return None
    more = [SurveyLayer(path=pick.path, layer=[*pick.layers]) for pick in match.more_files]
    return kind(path=match.pick.path, layer=[*match.pick.layers], more_files=more)


def _opened(dem: HeightLayer | None) -> Elevation | None:
    """Return the DEM, if it says where it is."""
    try:
        return Elevation(dem, DEM, InputLog()) if dem else None
    except InputError:
        return None


def _in_pick(layers: list[Candidate], pick: Pick) -> list[Candidate]:
    return [layer for layer in layers if pick.holds(layer.pick)]


def _unplaced_box(site: StartedSite, layers: list[Candidate], dug: list[Pick]) -> Box | None:
    """Return the box of some matched layers with no system of their own, the work's if it can."""
    matches = sorted(site.matches, key=lambda match: match.key not in WORK_KEYS)
    for pick in [*(match.pick for match in matches), *(pick for pick, _ in site.unsorted), *dug]:
        boxes = [
            layer.contents.bounds
            for layer in _in_pick(layers, pick)
            if layer.contents.bounds and own_system(layer.contents) is None
        ]
        if boxes:
            return box_of(np.reshape(boxes, (-1, 2)))
    return None


class _Trial:
    """Reads each match as the site will, and takes out the layers that cannot serve."""

    def __init__(self, site: StartedSite, layers: list[Candidate], crs: str | None) -> None:
        self._site, self._layers, self._crs = site, layers, crs
        self._place: Geometry | None = None

    def run(self) -> Geometry | None:
        """Return where the site is, if that is known."""
        tried = [self._tried(match) for match in self._site.matches]
        self._site.matches = [match for match in tried if match]
        return self._place

    def why_not_within_limits(self, pick: Pick) -> str | None:
        """Say why the limits of disturbance may not hold some layers, unless they surely do."""
        limits = self._site.match(LIMITS)
        if limits is None:
            return "no limits are drawn"
        try:
            outline, file = self._open(LIMITS, limits.pick), self._open(ROLE, pick)
            if outline.place is None:
                return "the limits are empty"
            frame = ground_frame(outline.place)
            held = read_area(outline, frame).buffer(_ON_THE_LIMITS_FT)
            is_held = all(held.covers(each.geometry) for each in file.features(frame))
        except InputError:
            return "it cannot yet be compared with the limits"
        return None if is_held and not file.doubts else "it reaches beyond the limits"

    def _open(self, key: str, pick: Pick) -> VectorFile:
        layer = LineLayer(path=pick.path, layer=[*pick.layers])
        return VectorFile(layer, key, ReadingContext(None, InputLog(), crs=self._crs), math.inf)

    def _tried(self, match: Match) -> Match | None:
        layers = _in_pick(self._layers, match.pick)
        is_placed = self._crs or all(own_system(layer.contents) for layer in layers)
        if match.key not in (*_AREA_KEYS, *_LINE_KEYS) or not is_placed:
            return match
        try:
            return replace(match, measured=self._measured(match.key, match.pick))
        except InputError as error:
            if match.key == LIMITS:
                # The limits have to be mended, and `site` will say how.
                return replace(
                    match, measured=f"it cannot be read yet: {_cause(error, match.pick)}"
                )
        sound: list[str] = []
        for layer in layers:
            try:
                self._measured(match.key, layer.pick)
                sound += layer.pick.layers
            except InputError as error:
                rest = self._site.unsorted if match.key in WORK_KEYS else self._site.unused
                rest.append((layer.pick, f"as {match.key}, {_cause(error, layer.pick)}"))
        if not sound:
            return None
        pick = Pick(match.pick.path, tuple(sound))
        try:
            measured = self._measured(match.key, pick)
        except InputError as error:
            measured = f"it cannot be read yet: {_cause(error, pick)}"
        question = _ASK_ALL_PAVING if match.key == EXISTING_PAVING else ""
        return replace(match, pick=pick, measured=measured, question=question)

    def _measured(self, key: str, pick: Pick) -> str:
        file = self._open(key, pick)
        if file.place is None:
            return ""
        if key in WORK_KEYS:
            self._place = shapely.union_all([self._place, file.place])
        frame = ground_frame(file.place)
        if key in _AREA_KEYS:
            return f"{read_area(file, frame).area:,.0f} sq ft"
        return f"{sum(line.geometry.length for line in read_lines(file, frame)):,.0f} ft of line"


def _cause(error: InputError, pick: Pick) -> str:
    """Return the first sentence of a refusal, without the file's name."""
    return str(error).removeprefix(f"{pick.path}: ").split(". ")[0].rstrip(".")


def _doubt_existing_paving(site: StartedSite, layers: list[Candidate]) -> None:
    """Only offer the existing paving, if some other existing layer may hold more of it."""
    is_unsure = any(
        layer.meaning.status in ("existing", "demolished")
        and (layer.meaning.subject is None or layer.meaning.subject == "paving")
        and layer.has(AREA, CLOSED_LINE)
        and any(layer.pick == pick for pick, _ in site.unused + site.unsorted)
        for layer in layers
    )
    if is_unsure:
        site.matches = [
            replace(match, question=_ASK_ALL_PAVING) if match.key == EXISTING_PAVING else match
            for match in site.matches
        ]
