"""Reading each layer of a file on its own, to say what it is and what is wrong with it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import shapely

from siteanalysis.core.grid import Box, Geometry, corners, padded
from siteanalysis.errors import InputError
from siteanalysis.io.layers.cold_water import read_cold_water
from siteanalysis.io.layers.cover import read_cover, read_cover_grid
from siteanalysis.io.layers.parcel_rows import ParcelTable
from siteanalysis.io.layers.parcels import find_parcels
from siteanalysis.io.layers.pipes import (
    read_inlets,
    read_pipe_lines,
    read_reach_line,
    sizes_in_words,
)
from siteanalysis.io.layers.proposals import read_proposals
from siteanalysis.io.layers.soils import read_soils, with_overrides
from siteanalysis.io.layers.wet_ground import read_floodplain, read_wetlands
from siteanalysis.io.spatial import shapes
from siteanalysis.io.spatial.crs import UNIT_WORDS, CoordinateSystem, ground_frame
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.spatial.tiles import Tile, holds_grids, open_tiles
from siteanalysis.io.spatial.vectors import ReadingContext, VectorFile
from siteanalysis.io.study import CONTEXT_FT, reach_miles
from siteanalysis.schema.checks import CheckedInput
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import UNKNOWN, Line
from siteanalysis.schema.study import (
    ColdWaterLayer,
    CoverLayer,
    HeightLayer,
    Layer,
    LineLayer,
    ParcelLayer,
    SoilLayer,
    VectorEngine,
)

_PIPES = ("culverts", "storm_sewers")
_MOST_SAMPLED_CELLS = 1_000_000


class Inspector:
    """Reads layers one by one, and keeps going. `focus` is the ground that they should cover."""

    def __init__(self, engine: VectorEngine, log: InputLog, crs: str | None = None) -> None:
        self.inputs: dict[str, CheckedInput] = {}
        self.problems: list[str] = []
        self.focus: Geometry | None = None
        self._reading = ReadingContext(None, log, engine, crs=crs)
        self._frame: CoordinateSystem | None = None

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Note a problem instead of stopping at it."""
        try:
            yield
        except (InputError, OSError) as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))

    def open_dem(self, layer: HeightLayer) -> None:
        """Open the DEM, against which the other layers are placed."""
        with self.trying():
            self._reading.dem = self._surface("layers.dem", layer)

    def _surface(self, role: str, layer: HeightLayer) -> Elevation:
        dem, log = self._reading.dem, self._reading.log
        return Elevation(layer, role, log, dem.place if dem else None, usual_crs=self._reading.crs)

    def inspect(self, role: str, layer: Layer) -> Geometry | None:
        """Record what a layer is, and return the ground that it covers if it has areas."""
        with self.trying():
            if isinstance(layer, HeightLayer):
                self._heights(role, layer)
            elif isinstance(layer, CoverLayer) and holds_grids(layer.path):
                self._cover_grid(role, layer)
            else:
                return self._vectors(role, layer)
        return None

    def parcels(self, layer: ParcelLayer, parcel_ids: list[str]) -> Geometry | None:
        """Return the ground of some parcels. Each that is not found is a problem."""
        chosen = []
        for number in parcel_ids:
            with self.trying():
                file = self._open("layers.parcels", layer)
                chosen += find_parcels(file, layer, self._frame_at(file.place), [number])
        return shapely.union_all([parcel.geometry for parcel in chosen]) or None

    def _open(self, role: str, layer: Layer) -> VectorFile:
        return self._reading.opened.get(role) or VectorFile(
            layer, role, self._reading, reach_miles(role), with_strays=role == "layers.parcels"
        )

    def _frame_at(self, place: Geometry | None) -> CoordinateSystem:
        dem = self._reading.dem
        center = dem.place if dem else place
        if self._frame is None and center:
            self._frame = ground_frame(center)
        return self._frame or ground_frame(shapely.Point(0, 0))

    def _box(self, place: Geometry | None) -> Box:
        """Return the box in which a job would read a layer."""
        if self.focus:
            return padded(self.focus.bounds, CONTEXT_FT)
        dem, frame = self._reading.dem, self._frame_at(place)
        xy = frame.from_lonlat(
            shapely.get_coordinates(dem.place if dem else place or shapely.Point(0, 0))
        )
        return padded(shapely.MultiPoint(xy).bounds, 1)

    def _share(self, ground: Geometry | None) -> float | None:
        if ground is None or not (self.focus and self.focus.area):
            return None
        return round(float((ground & self.focus).area / self.focus.area), 3)

    def _vectors(self, role: str, layer: Layer) -> Geometry | None:
        file = self._open(role, layer)
        ground, said = self._read(file, self._frame_at(file.place), self._box(file.place))
        is_covering = (
            isinstance(layer, SoilLayer | CoverLayer | ParcelLayer) or role == "layers.boundary"
        )
        self.inputs[role] = CheckedInput(
            role=role,
            name=layer.path.name,
            format=file.source.format,
            layer=file.source.layer if file.source.layer != file.path.stem else None,
            contents="; ".join([f"{file.source.count:,} feature(s)", *filter(None, [said])]),
            crs=file.system and file.system.name,
            units=file.system and file.system.crs.axis_info[0].unit_name,
            extent=file.place and file.place.bounds,
            coverage=self._share(ground) if is_covering else None,
            fields=file.chosen,
        )
        return ground

    def _read(
        self, file: VectorFile, frame: CoordinateSystem, box: Box
    ) -> tuple[Geometry | None, str]:
        """Read a layer as its job would. Return its ground, and a few words on what it holds."""
        layer, key = file.layer, file.role.rpartition(".")[2]
        if isinstance(layer, ParcelLayer):
            near = [f.number for f in file.features(frame, box=box)] if self.focus else None
            rows = ParcelTable(file, layer).rows(frame, box, near)
            counts = Counter(
                row.status.replace("_", " ") for row in rows if row.status != "screened"
            )
            drawn = [row.geometry for row in rows if row.geometry]
            ground = (
                shapely.union_all(drawn)
                if self.focus
                else shapely.MultiPolygon(shapely.get_parts(drawn).tolist()).convex_hull
            )
            return ground, ", ".join(f"{count:,} {status}" for status, count in counts.items())
        if isinstance(layer, SoilLayer):
            units = read_soils(file, layer, frame, box, {})
            groups = sorted({unit.group for unit in units} - {UNKNOWN})
            said = (
                f"groups {', '.join(groups)} near the site" if groups else "no group near the site"
            )
            return shapely.union_all([unit.geometry for unit in units]), said
        if isinstance(layer, CoverLayer):
            covers = read_cover(file, layer, frame, box)
            return shapely.union_all([*covers.values()]), ", ".join(sorted(covers))
        if isinstance(layer, ColdWaterLayer):
            names = sorted({reach.receiver.label for reach in read_cold_water(file, layer, frame)})
            more = f" and {len(names) - 8} more" if len(names) > 8 else ""
            return None, ", ".join(names[:8]) + more
        if file.role.startswith("the line of "):
            read_reach_line(file, frame, file.role.removeprefix("the line of "))
        elif key == "inlets":
            return None, f"{len(read_inlets(file, frame)):,} inlet(s)"
        elif key == "proposals" and isinstance(layer, LineLayer):
            for each in (each for each in read_proposals(file, layer, frame) if each.fault):
                self.problems.append(f"{file.path}: proposal '{each.name}': {each.fault}")
        elif key in _PIPES:
            lines = read_pipe_lines(file, frame)
            return None, "; ".join(filter(None, [_length_of(lines), sizes_in_words(lines)]))
        elif key in ("drives", "trenches", "streams"):
            is_water = key == "streams"
            lines = (
                shapes.read_streams(file, frame)[0] if is_water else shapes.read_lines(file, frame)
            )
            return None, _length_of(lines)
        elif key == "soil_overrides":
            with_overrides([], file, frame, box)
        elif key == "outlets":
            return None, ", ".join(outlet.name for outlet in shapes.read_outlets(file, frame))
        elif key in ("closed_depressions", "flow_paths"):
            shapes.read_named(file, frame, "line" if key == "flow_paths" else "any")
        elif key in ("roads", "where"):
            file.features(frame, box=box)
        elif isinstance(layer, LineLayer):
            return _with_its_area(shapes.read_footprint(file, layer, frame))
        else:
            is_context = key in ("wetlands", "floodplain", "buildings")
            read = {"wetlands": read_wetlands, "floodplain": read_floodplain}.get(
                key, shapes.read_area
            )
            ground, said = _with_its_area(read(file, frame, box if is_context else None))
            return ground, f"{said} near the site" if is_context else said
        return None, ""

    def _heights(self, role: str, layer: HeightLayer) -> None:
        dem = self._reading.dem
        if role != "layers.dem":
            dem = self._surface(role, layer)
        if dem is None:
            return
        frame, focus = self._frame_at(dem.place), self.focus
        box = padded(focus.bounds, 10) if focus else dem.extent(frame)
        cell_ft = dem.cell_ft(frame, box)
        grid = dem.read(frame, padded(box, cell_ft), _MOST_SAMPLED_CELLS)
        share, span = None, ""
        if grid is None and role != "layers.regional_dem":
            self.problems.append(f"{layer.path}: {role} has no heights at the site, only nodata.")
        if grid is not None:
            span = f"; heights {np.nanmin(grid.values):,.0f} to {np.nanmax(grid.values):,.0f} ft"
        if focus and focus.area:
            low, high = corners(focus.bounds)[[0, 3]]
            spots = np.stack(np.meshgrid(*np.linspace(low, high, 401)[1::2].T), -1).reshape(-1, 2)
            spots = spots[shapely.contains_xy(focus, spots)]
            cells = grid.cells_at(spots) if grid else np.full(len(spots), -1)
            known = (cells >= 0) & (np.isfinite(grid.values.flat[cells]) if grid else False)
            share = round(float(known.mean()), 3) if known.size else None
        heights = " and ".join(sorted({UNIT_WORDS[unit] for unit in dem.units.values()}))
        said = f"cells of {cell_ft:.1f} ft{span}"
        if made := dem.tiles[0].file.made:
            said = f"{made.contents}, laid on {said}"
        self._record_grid(
            role,
            layer,
            dem.tiles,
            said=said,
            share=share,
            heights=heights and f"; heights in {heights}",
        )

    def _cover_grid(self, role: str, layer: CoverLayer) -> None:
        tiles = open_tiles(HeightLayer(path=layer.path, crs=layer.crs), role)
        frame, box = self._frame_at(tiles[0].place), self._box(tiles[0].place)
        covers = read_cover_grid(tiles, layer, role, frame=frame, box=box, log=self._reading.log)
        share = self._share(shapely.union_all([*covers.values()]))
        self._record_grid(
            role, layer, tiles, said=", ".join(sorted(covers)), share=share, heights=""
        )

    def _record_grid(
        self,
        role: str,
        layer: Layer,
        tiles: list[Tile],
        said: str,
        share: float | None,
        heights: str,
    ) -> None:
        def each(words: Iterator[str]) -> str:
            return " and ".join(dict.fromkeys(words))

        self.inputs[role] = CheckedInput(
            role=role,
            name=layer.path.name,
            format=each(tile.file.format for tile in tiles),
            layer=tiles[0].file.made and tiles[0].file.made.layer,
            contents=f"{len(tiles):,} tiles; {said}" if len(tiles) > 1 else said,
            crs=each(tile.system.name for tile in tiles),
            units=each(tile.system.crs.axis_info[0].unit_name for tile in tiles) + heights,
            extent=shapely.union_all([tile.place for tile in tiles]).bounds,
            coverage=share,
        )


def _length_of(lines: list[Line]) -> str:
    return f"{sum(line.geometry.length for line in lines):,.0f} ft of line"


def _with_its_area(ground: Geometry) -> tuple[Geometry, str]:
    return ground, f"{ground.area:,.0f} sq ft"
