"""Reading every layer that a site file names."""

import copy
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import REACH_STEP_FT, Box, Geometry, padded, reach_of
from siteanalysis.errors import InputError
from siteanalysis.hydrology.covers import LAWN, covers
from siteanalysis.io.layers.cover import read_cover, read_cover_grid
from siteanalysis.io.layers.cover_names import cover_name
from siteanalysis.io.layers.line_names import STREAM_FIELDS, STREET_FIELDS, read_named_lines
from siteanalysis.io.layers.named_areas import read_drainage_areas, read_pond_outline
from siteanalysis.io.layers.parcels import find_parcels, parcels_within
from siteanalysis.io.layers.pipes import read_inlets, read_reach_line
from siteanalysis.io.layers.sediment_practices import read_practice
from siteanalysis.io.layers.soil_groups import soil_group
from siteanalysis.io.layers.soils import read_soils
from siteanalysis.io.permits.placing import permits_near
from siteanalysis.io.spatial.crs import CoordinateSystem, ground_frame
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.spatial.shapes import read_area, read_footprint, read_lines, read_outlets
from siteanalysis.io.spatial.tiles import holds_grids, open_tiles
from siteanalysis.io.spatial.unsorted import doubts_about
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.io.study import CONTEXT_FT, StudyReader
from siteanalysis.schema.cold_water import NamedLine
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import (
    UNKNOWN,
    CoverMap,
    DrawnDrainage,
    Named,
    Parcel,
    SiteLayers,
    SoilUnit,
    Work,
)
from siteanalysis.schema.proposal import DRAWN_KEYS, ProposalTable, SiteFile, SiteTable
from siteanalysis.schema.proposed import Proposal
from siteanalysis.schema.study import CoverLayer, HeightLayer, Layer

_GRADING_NEAR_FT = 200.0
_NUMBERED_OUTLET = re.compile(r"(?i)\s*outlet \d+\s*")


def _is_known_without(key: str, work: Work, proposal: ProposalTable) -> bool:
    """Tell whether what an empty layer should have shown is asked for, or bounded, anyway."""
    if key == "impervious":
        return work.disturbance is not None or proposal.new_impervious_sqft is not None
    return key == "drives"


def extent_of(boundary: Geometry | None, parcels: list[Parcel], work: Work) -> Box:
    """Return the box around which a site's layers are read."""
    own = shapely.union_all([boundary or work.drawn, *(parcel.geometry for parcel in parcels)])
    return reach_of(own.bounds, work.drawn.bounds)


def _outlet_names(outlets: list[Named], before: DrawnDrainage) -> set[str]:
    return {outlet.name for outlet in outlets} or {area.name for area in before.areas if area.name}


class SiteReader(StudyReader):
    """Reads one site's layers into the ground frame at its footprint."""

    def __init__(self, path: Path, file: SiteFile, log: InputLog) -> None:
        super().__init__(path, file, log)
        self._site_outline: Geometry | None = None
        self._open_drawing(file)

    def redrawn(self, file: SiteFile, log: InputLog) -> "SiteReader":
        """Return a reader of another proposal on the same layers, with the DEMs still open."""
        other = copy.copy(self)
        other._log = log
        other._reading = replace(self._reading, log=log, opened={}, crs=file.settings.crs)
        other._open_drawing(file)
        return other

    def _open_drawing(self, file: SiteFile) -> None:
        self._file = file
        self.drawn = {
            key: self._open(layer, f"proposal.{key}")
            for key in DRAWN_KEYS
            if (layer := getattr(file.proposal, key))
        }
        if not self.drawn:
            raise InputError(
                f'{self._path}: no footprint is given. Add disturbance = "..." under [proposal].'
            )
        places = [drawn.place for drawn in self.drawn.values() if drawn.place is not None]
        if not places:
            raise self._empty_footprint()
        self.frame = ground_frame(shapely.union_all(places) & self.dem.place)

    def drawing_system(self) -> CoordinateSystem:
        """Return the coordinate system of the user's drawing: a CAD file's before any other's."""
        files = [
            file for role, file in self._reading.opened.items() if not role.startswith("layers.")
        ]
        files.sort(key=lambda file: not file.is_drawing)
        systems = (file.system for file in files if file.system and file.system.crs.is_projected)
        # Web Mercator's meters are not meters, so nobody draws in it.
        return next((s for s in systems if "Pseudo-Mercator" not in s.crs.name), self.frame)

    def _empty_footprint(self) -> InputError:
        file = next(iter(self.drawn.values()))
        if file.is_drawing and file.set_aside:
            return InputError(
                f"{file.path}: CAD hides every shape of the footprint ({file.role}). Show the "
                'limits and export them again, or add hidden_shapes = "keep".'
            )
        return InputError(
            f"{file.path}: the footprint ({file.role}) is empty: it holds no shape with any area. "
            "Draw the limits of disturbance and export them again."
        )

    def read(self) -> SiteLayers:
        """Read everything but the DEM."""
        site, layers = self._file.site, self._file.layers
        paved = self._area(site.existing_impervious, "site.existing_impervious") or None
        work = self._without_paving(self._drawing(), paved)
        parcel_file = layers.parcels and self._open(layers.parcels, "layers.parcels")
        parcels: list[Parcel] = []
        if site.parcel_ids:
            if not (layers.parcels and parcel_file):
                raise InputError(
                    f"{self._path}: site.parcel_ids is given, but no parcel layer. "
                    'Add parcels = "..." under [layers].'
                )
            parcels = find_parcels(parcel_file, layers.parcels, self.frame, site.parcel_ids)
        boundary = self._site_outline = self._boundary(parcels, work)
        work = self._with_grading(work)
        extent = extent_of(boundary, parcels, work)
        box = padded(extent, CONTEXT_FT)
        neighbors = (
            parcels_within(parcel_file, layers.parcels, self.frame, box)
            if layers.parcels and parcel_file
            else []
        )
        permits = self.recorded_permits(self._file.settings.permit_record)
        # A property may run far beyond the site.
        lots = shapely.GeometryCollection([shapely.box(*box), *(p.geometry for p in neighbors)])
        existing = site.existing_cover or layers.land_cover
        outlets, drawn_pre, drawn_post = self._drainage()
        read = SiteLayers(
            boundary=boundary,
            parcels=parcels,
            work=work,
            existing_impervious=paved,
            existing_cover=self._cover(existing, "site.existing_cover", extent) or CoverMap(),
            cover_at_adoption=self._cover(site.cover_at_adoption, "site.cover_at_adoption", extent),
            proposed_cover=self._proposed_cover(extent),
            around=self.surroundings(box, neighbors, self._soil_groups()),
            recorded=permits_near(lots.bounds, permits),
            outlets=outlets,
            drawn_pre=drawn_pre,
            drawn_post=drawn_post,
            proposed_sewers=self._pipes(self._file.proposal.storm_sewers, "proposal.storm_sewers")
            or [],
            proposed_inlets=self._inlets(),
            reach_lines={
                reach.name: read_reach_line(
                    self._open(reach.line, f"the line of {reach.name}"), self.frame, reach.name
                )
                for reach in self._file.reach
                if reach.line
            },
            pond_outlines={
                pond.name: read_pond_outline(
                    self._open(pond.outline, f"the outline of {pond.name}"), self.frame, pond.name
                )
                for pond in self._file.pond
                if pond.outline
            },
        )
        known = read.doubts
        return replace(read, own_doubts=[d for d in self._reading.doubts() if d not in known])

    def proposal(self, layers: SiteLayers) -> Proposal:
        """Read the [proposal] table alone, for a site whose layers have been read."""
        table = self._file.proposal
        work = self._with_grading(self._without_paving(self._drawing(), layers.existing_impervious))
        extent = extent_of(layers.boundary, layers.parcels, work)
        names = _outlet_names(layers.outlets, layers.drawn_pre)
        proposal = Proposal(
            facts=self._file,
            work=work,
            drainage=self._drawn_drainage(table, "proposal", names),
            cover=self._proposed_cover(extent),
            sewers=self._pipes(table.storm_sewers, "proposal.storm_sewers") or [],
            inlets=self._inlets(),
        )
        return replace(proposal, doubts=[d for d in self._reading.doubts() if d not in work.doubts])

    def practice(self, layer: Layer, role: str, log: InputLog, *, is_line: bool) -> list[Geometry]:
        """Read a sediment practice. A shape that is lost only loses credit, so is no doubt."""
        file = VectorFile(layer, role, replace(self._reading, log=log, opened={}))
        return read_practice(file, self.frame, is_line=is_line)

    def area(self, layer: Layer, role: str) -> Geometry:
        """Read one more layer of areas."""
        return read_area(self._open(layer, role), self.frame)

    def places(self, layer: Layer, role: str) -> list[Geometry]:
        """Read one more layer, of any kind of shape."""
        return [feature.geometry for feature in self._open(layer, role).features(self.frame)]

    def described(self, layer: Layer, role: str) -> list[tuple[Geometry, str, str]]:
        """Read one more layer's shapes, each with its name and its description."""
        file = self._open(layer, role)
        name, words = file.field(None, ["name"]), file.field(None, ["description"])
        features = file.features(self.frame, [name, words])
        return [(each.geometry, each.values[name], each.values[words]) for each in features]

    def line_names(self, box: Box) -> list[NamedLine]:
        """Read the roads and the streams in a box that have a name."""
        lines, layers = [], self._file.layers
        quiet = self.redrawn(self._file, InputLog())
        for key in ("roads", "streams", "cold_water"):
            if layer := getattr(layers, key):
                file = quiet._open(layer, f"layers.{key}")
                fields = STREET_FIELDS if key == "roads" else STREAM_FIELDS
                lines += read_named_lines(file, self.frame, fields, box)
        return [line for line in lines if line.name]

    def notes_in(self, layer: Layer, role: str) -> list[tuple[shapely.Point, str]]:
        """Read all the text of a layer's drawing, with where it stands. Other files have none."""
        file = self._open(layer, role)
        if not file.is_drawing:
            return []
        from siteanalysis.io.formats.dxf_labels import read_labels

        convert = partial((file.system or self.frame).convert, target=self.frame)
        return [(shapely.transform(each.at, convert), each.text) for each in read_labels(file.path)]

    def off_site_ground(self, box: Box) -> tuple[list[SoilUnit], CoverMap | None]:
        """Read the study's soils and land cover under some run-on. They tell nothing new."""
        layers, other = self._file.layers, self.redrawn(self._file, InputLog())
        soils = []
        if layers.soils:
            file = other._open(layers.soils, "layers.soils")
            soils = read_soils(file, layers.soils, self.frame, box, self._soil_groups())
        return soils, other._cover(layers.land_cover, "layers.land_cover", box)

    def _soil_groups(self) -> dict[str, str]:
        return {
            unit: soil_group(group, f"{self._path}: site.soil_groups.{unit}")
            for unit, group in self._file.site.soil_groups.items()
        }

    def _inlets(self) -> list[Geometry] | None:
        layer = self._file.proposal.inlets
        return read_inlets(self._open(layer, "proposal.inlets"), self.frame) if layer else None

    def _without_paving(self, work: Work, paved: Geometry | None) -> Work:
        """Add the existing paving that is removed."""
        layer = self._file.proposal.removed_impervious
        if layer is None:
            return work
        if paved is None:
            raise InputError(
                f"{self._path}: proposal.removed_impervious needs a map of what is paved now. "
                'Add existing_impervious = "..." under [site].'
            )
        file = self._open(layer, "proposal.removed_impervious")
        removed = polygonal(read_area(file, self.frame) & paved)
        return replace(work, removed=removed or None, doubts=[*work.doubts, *file.doubts])

    def _proposed_cover(self, extent: Box) -> CoverMap:
        cover = self._file.proposal.cover
        return self._cover(cover, "proposal.cover", extent, covers()[LAWN].name) or CoverMap()

    def _drawing(self) -> Work:
        proposal, drawn, frame = self._file.proposal, self.drawn, self.frame
        disturbance = None
        if proposal.disturbance:
            disturbance = read_footprint(drawn["disturbance"], proposal.disturbance, frame)
        work = Work(
            disturbance,
            read_area(drawn["impervious"], frame) or None if proposal.impervious else None,
            read_lines(drawn["drives"], frame) or None if proposal.drives else None,
            read_lines(drawn["trenches"], frame) if proposal.trenches else [],
        )
        if work.drawn.is_empty or (disturbance is not None and disturbance.area < 0.5):
            raise self._empty_footprint()
        for key, file in drawn.items():
            if file.system is None and not _is_known_without(key, work, proposal):
                file.doubt(f"{file.path.name} is empty.", file.ask_for_whole())
        doubts = [doubt for file in drawn.values() for doubt in file.doubts]
        near = shapely.box(*padded(work.drawn.bounds, CONTEXT_FT))
        for layer in proposal.unsorted:
            doubts += doubts_about(layer, self._reading, frame, near)
        return replace(work, doubts=doubts)

    def _with_grading(self, work: Work) -> Work:
        """Add the proposed surface, over all of the site: it may show work that is not drawn."""
        layer = self._file.proposal.grading
        if layer is None:
            return work
        surface = Elevation(
            layer, "proposal.grading", self._log, self.dem.place, usual_crs=self._reading.crs
        )
        near = shapely.box(*padded(work.drawn.bounds, _GRADING_NEAR_FT))
        far = shapely.box(*padded(work.drawn.bounds, CONTEXT_FT))
        wanted = near | (self._site_outline or near) & far
        grid = surface.read(self.frame, wanted.bounds)
        if grid is None or np.isnan(grid.crop(near.bounds).values).all():
            raise InputError(
                f"{layer.path}: the proposed surface does not overlap the footprint. "
                "Check that it is this site's, and its coordinate system."
            )
        return replace(work, grading=grid, grading_doubts=surface.doubts)

    def _boundary(self, parcels: list[Parcel], work: Work) -> Geometry | None:
        layer = self._file.site.boundary
        if layer:
            boundary = read_area(self._open(layer, "site.boundary"), self.frame)
            name = layer.path.name
            if not boundary.area:
                raise InputError(f"{layer.path}: site.boundary is empty. Draw the site's limits.")
        elif parcels:
            boundary = shapely.union_all([parcel.geometry for parcel in parcels])
            name = "parcel " + ", ".join(parcel.parcel_id for parcel in parcels)
        else:
            return None
        if not boundary.intersects(work.drawn):
            raise InputError(
                f"{next(iter(self.drawn.values())).path}: the footprint does not overlap the site "
                f"({name}); it lies {boundary.distance(work.drawn):,.0f} ft away. Correct one of "
                f"them in {self._path.name}, or, for work on no parcel, name no site."
            )
        return boundary

    def _drainage(self) -> tuple[list[Named], DrawnDrainage, DrawnDrainage]:
        """Return the drawn outlets, and the drawn drainage before and after the work."""
        site, nodes = self._file.site, self._file.nodes
        used = {name for node in nodes for name in [*node.receives, node.to] if name}
        used -= {node.name for node in nodes}
        outlets = []
        if site.outlets:
            outlets = read_outlets(self._open(site.outlets, "site.outlets"), self.frame, used)
        names = {outlet.name for outlet in outlets}
        # Labeled areas would rename the outlets that a pond or a reach calls by their numbers.
        is_fixed = bool(outlets) or any(map(_NUMBERED_OUTLET.fullmatch, used))
        before = self._drawn_drainage(site, "site", names if is_fixed else None)
        names = _outlet_names(outlets, before)
        return outlets, before, self._drawn_drainage(self._file.proposal, "proposal", names)

    def _drawn_drainage(
        self, table: SiteTable | ProposalTable, name: str, outlet_names: set[str] | None
    ) -> DrawnDrainage:
        areas, nodes = [], self._file.nodes
        if outlet_names is not None:
            outlet_names = outlet_names | {n for node in nodes for n in (node.name, *node.receives)}
        if table.drainage_areas:
            file = self._open(table.drainage_areas, f"{name}.drainage_areas")
            areas = read_drainage_areas(file, self.frame, outlet_names)
        return DrawnDrainage(areas, self._named(table.flow_paths, f"{name}.flow_paths", "line"))

    def _cover(
        self, cover: str | CoverLayer | None, role: str, box: Box, elsewhere: str = UNKNOWN
    ) -> CoverMap | None:
        if cover is None:
            return None
        if isinstance(cover, str):
            return CoverMap(elsewhere=cover_name(cover, f"{self._path}: {role}"))
        box = padded(box, REACH_STEP_FT + 50)
        if holds_grids(cover.path):
            tiles = open_tiles(HeightLayer(path=cover.path, crs=cover.crs), role, self.dem.place)
            return CoverMap(
                read_cover_grid(tiles, cover, role, self.frame, box, self._log), elsewhere
            )
        return CoverMap(read_cover(self._open(cover, role), cover, self.frame, box), elsewhere)
