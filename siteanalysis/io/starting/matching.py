"""Sorting the layers of some files into the keys of a site file, by their names and shapes."""

from collections import defaultdict
from dataclasses import replace

from siteanalysis.io.describing.contents import (
    AREA,
    CELL,
    CLOSED_LINE,
    FACE,
    NOTE,
    OPEN_LINE,
    PIPE,
    POINT,
    SPOT,
)
from siteanalysis.io.starting.candidates import Candidate
from siteanalysis.schema.started import Match, Pick, StartedSite

DEM, GRADING, LIMITS = "layers.dem", "proposal.grading", "proposal.disturbance"
EXISTING_PAVING = "site.existing_impervious"
WORK_KEYS = (LIMITS, "proposal.impervious", "proposal.drives", "proposal.trenches")
NO_BEARING = "the permits do not rest on it"
_CONTEXT = ("soils", "parcels", "streams", "wetlands", "floodplain")
_DUG = ("pond", "earthwork", "erosion", "storm", "utility")
_SEVERAL_AT_ONCE = ("DXF", "KML", "LandXML")


class Sorter:
    """Puts each layer under a key, among the unsorted, or among the unused.

    `dug` are the layers that add nothing to the disturbance only if the limits hold them.
    """

    def __init__(self, site: StartedSite, *, has_dem: bool) -> None:
        self._site, self._has_dem = site, has_dem
        self._by_key: dict[str, list[Candidate]] = defaultdict(list)
        self.dug: list[Pick] = []

    def sort(self, layers: list[Candidate]) -> None:
        """Fill in the site's matches. A study's DEM is used before any survey of the ground."""
        has_limits = any(key_of(layer) == LIMITS for layer in layers)
        surfaces = []
        for layer in layers:
            if layer.meaning.subject == "heights" and layer.contents.heights:
                surfaces.append(layer)
            elif key := key_of(layer):
                self._by_key[key].append(layer)
            else:
                self._set_aside(layer)
        for key, candidates in self._by_key.items():
            self._match(key, candidates)
        self._sort_surfaces(surfaces)
        self._doubt_grading(layers)
        placed = [pick for pick, _ in self._site.unsorted]
        self.dug = [
            layer.pick
            for layer in layers
            if layer.pick not in placed and self._may_be_dug(layer, has_limits=has_limits)
        ]

    def _may_be_dug(self, layer: Candidate, *, has_limits: bool) -> bool:
        subject, status = layer.meaning.subject, layer.meaning.status
        keys = {match.key for match in self._site.matches_in_force if match.holds(layer.pick)}
        if status == "existing" or keys - {"proposal.storm_sewers"}:
            return False
        if not (layer.has(AREA, CLOSED_LINE, OPEN_LINE, PIPE) or layer.contents.unread):
            return False
        if subject == "heights":
            # Contours that may be either ground reach past any limits.
            return not has_limits or (status == "proposed" and not self._site.match(GRADING))
        return subject in _DUG or layer.has(PIPE) or status == "demolished"

    def _doubt_grading(self, layers: list[Candidate]) -> None:
        """Only offer contours and spots as the finished ground, if other layers may add to them."""
        grading, matches = self._site.match(GRADING), self._site.matches
        if grading is None or any(
            layer.has(CELL, FACE) and grading.holds(layer.pick) for layer in layers
        ):
            return
        others = [
            layer.pick.label
            for layer in layers
            if _may_be_finished_ground(layer) and not any(m.holds(layer.pick) for m in matches)
        ]
        if others:
            question = f"Is this all of the finished ground, without {' or '.join(others)}?"
            matches[matches.index(grading)] = replace(grading, question=question)

    def _set_aside(self, layer: Candidate) -> None:
        subject, status = layer.meaning.subject, layer.meaning.status
        contents, site = layer.contents, self._site
        has_shapes = layer.has(AREA, CLOSED_LINE, OPEN_LINE, FACE) or (
            bool(contents.unread) and contents.format == "DXF"
        )
        if subject == "pond" and status != "existing" and layer.has(AREA, CLOSED_LINE):
            site.ponds.append(layer.pick)
        is_work = subject in (None, "limits", "paving", "centerline") and status != "demolished"
        if not has_shapes:
            site.unused.append((layer.pick, _why_empty(layer)))
        elif not contents.is_own and subject is None:
            site.unused.append((layer.pick, "its blocks draw on other layers"))
        elif layer.pick in site.ponds:
            site.unused.append((layer.pick, "it is offered as a pond's outline"))
        elif status == "existing":
            site.unused.append((layer.pick, "it is named as existing"))
        elif is_work:
            site.unsorted.append((layer.pick, _why_unsorted(layer)))
        elif subject == "heights":
            site.unused.append((layer.pick, "it is all at height zero"))
        else:
            site.unused.append((layer.pick, NO_BEARING))

    def _match(self, key: str, candidates: list[Candidate]) -> None:
        """Take a key's layers from the one file that is surest to have them."""
        candidates = sorted(candidates, key=lambda layer: not layer.meaning.is_standard)
        first = candidates[0]
        taken = [first]
        if first.contents.format in _SEVERAL_AT_ONCE:
            taken = [layer for layer in candidates if layer.contents.path == first.contents.path]
        is_guess = not all(layer.meaning.is_standard for layer in taken)
        match = Match(key, _together(taken), is_guess)
        others = [layer for layer in candidates if layer not in taken]
        if others and key == EXISTING_PAVING:
            match = replace(match, question="Is this all of the paving and roofs there now?")
        self._site.matches.append(match)
        rest = self._site.unsorted if key in WORK_KEYS else self._site.unused
        rest += [(layer.pick, f"{key} is taken from {match.pick.label}") for layer in others]

    def _sort_surfaces(self, layers: list[Candidate]) -> None:
        groups: dict[str | None, list[Candidate]] = defaultdict(list)
        for layer in layers:
            is_shot = layer.has(CELL, SPOT) and layer.meaning.status is None
            groups["existing" if is_shot else layer.meaning.status].append(layer)
        existing, proposed, unsaid = groups["existing"], groups["proposed"], groups[None]
        self._site.unused += [(each.pick, "it is to be removed") for each in groups["demolished"]]
        if unsaid and not existing and (proposed or not self._has_dem):
            existing, unsaid = unsaid, []
        if existing and self._has_dem and not any(layer.has(CELL) for layer in existing):
            self._site.unused += [(layer.pick, "the study has a DEM") for layer in existing]
        elif existing:
            self._match_surface(DEM, existing)
        if proposed:
            self._match_surface(GRADING, proposed)
            self._site.unused += [(layer.pick, "it may be either ground") for layer in unsaid]
        elif unsaid:
            # The existing ground, taken for the finished one, would show no earthwork at all.
            self._match_surface(GRADING, unsaid, "Is this the finished ground, not the existing?")

    def _match_surface(self, key: str, layers: list[Candidate], question: str = "") -> None:
        """Take the finest grid, or else a TIN, or else all of the contours and spots together."""
        grids = sorted((layer for layer in layers if layer.has(CELL)), key=_cell_area)
        tins = [layer for layer in layers if layer.has(FACE)]
        taken = (grids or tins)[:1] or layers
        if tins[1:] and not grids:
            question = question or "Is this the right one of the surfaces?"
        by_file = defaultdict(list)
        for layer in taken:
            by_file[layer.contents.path].append(layer)
        first, *more = map(_together, by_file.values())
        is_guess = not all(
            (layer.meaning.is_standard and layer.meaning.status) or (key == DEM and layer.has(CELL))
            for layer in taken
        )
        self._site.matches.append(
            Match(
                key=key,
                pick=first,
                is_guess=is_guess,
                measured="",
                question=question,
                more_files=tuple(more),
            )
        )
        self._site.unused += [
            (layer.pick, f"{key} is taken from {first.label}")
            for layer in layers
            if layer not in taken
        ]


def key_of(layer: Candidate) -> str | None:
    """Return the key of a site file that a layer of shapes seems to be for."""
    subject, status = layer.meaning.subject, layer.meaning.status
    has_areas = layer.has(AREA, CLOSED_LINE, FACE)
    has_lines, is_new = layer.has(OPEN_LINE, PIPE), status in (None, "proposed")
    if not layer.contents.is_shown or not (has_areas or has_lines or layer.has(POINT)):
        return None
    if subject in _CONTEXT:
        is_fit = has_lines if subject == "streams" else has_areas
        has_columns = bool(layer.contents.fields) or subject not in ("soils", "parcels")
        return f"layers.{subject}" if is_fit and has_columns else None
    if subject == "outlets":
        return "site.outlets" if layer.has(POINT) else None
    if not (has_areas or has_lines):
        return None
    if subject in ("drainage_areas", "flow_paths"):
        is_after = status == "proposed" or (layer.meaning.is_civil and status is None)
        return f"proposal.{subject}" if is_after else f"site.{subject}"
    if subject == "storm" and has_lines and status != "demolished":
        return "proposal.storm_sewers" if is_new else "layers.storm_sewers"
    if subject == "paving" and status == "existing":
        return EXISTING_PAVING
    keys = {
        "limits": LIMITS,
        "paving": "proposal.impervious",
        "centerline": "proposal.drives",
        "utility": "proposal.trenches" if has_lines else None,
    }
    if subject == "paving" and is_new and not has_areas and _is_one_drive(layer):
        return "proposal.drives"
    if subject == "property":
        return "site.boundary"
    return keys.get(subject or "") if is_new else None


def _together(layers: list[Candidate]) -> Pick:
    names = tuple(name for layer in layers for name in layer.pick.layers)
    return Pick(layers[0].contents.path, names)


def _may_be_finished_ground(layer: Candidate) -> bool:
    subject, status = layer.meaning.subject, layer.meaning.status
    if status in ("existing", "demolished"):
        return False
    if layer.contents.heights:
        return subject in (None, "heights", "pond", "earthwork")
    return subject == "heights" and layer.has(OPEN_LINE, CLOSED_LINE)


def _cell_area(layer: Candidate) -> float:
    west, south, east, north = layer.contents.bounds or (0, 0, 0, 0)
    return (east - west) * (north - south) / layer.contents.counts[CELL]


def _is_one_drive(layer: Candidate) -> bool:
    """Tell a drive's centerline from its edges, which come in pairs."""
    name = (layer.contents.layer or layer.contents.path.stem).upper()
    is_alone = layer.contents.counts[OPEN_LINE] == 1 or layer.contents.format != "DXF"
    return is_alone and any(word in name for word in ("DRIV", "DRWY", "DWY", "ROAD"))


def _why_empty(layer: Candidate) -> str:
    if layer.has(POINT, SPOT):
        return "it has only points"
    if layer.has(NOTE):
        return "it has only text"
    if layer.has(PIPE):
        return "it is to be removed" if layer.contents.carries_runoff else "it carries no runoff"
    return "; ".join(layer.contents.remarks) or "nothing in it can be read"


def _why_unsorted(layer: Candidate) -> str:
    if not layer.contents.is_shown:
        return "it is frozen or off"
    if layer.meaning.subject is None:
        return "its name is not known"
    return "its shapes cannot be read"
