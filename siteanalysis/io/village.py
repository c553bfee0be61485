"""Reading a study for a screening of its parcels."""

from pathlib import Path
from typing import Literal

from siteanalysis.core.grid import Box, Grid, padded
from siteanalysis.core.units import FT_PER_MILE
from siteanalysis.errors import InputError
from siteanalysis.io.layers.line_names import STREAM_FIELDS, STREET_FIELDS, read_named_lines
from siteanalysis.io.layers.parcel_rows import ParcelTable
from siteanalysis.io.layers.proposals import Drawn, read_proposals
from siteanalysis.io.spatial.crs import ground_frame
from siteanalysis.io.study import StudyReader
from siteanalysis.schema.cold_water import NamedLine
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import Study

_REGION_FT = 15 * FT_PER_MILE
# Dane County at 10 m is 32 million cells.
_USUAL_CELLS, _MOST_CELLS = 2_000_000, 40_000_000
_MOST_MERGED = 100
# A regional DEM that misses less than this share of the DEM stands in for it.
_MISSED_SHARE = 0.02


class VillageReader(StudyReader):
    """Reads a study into the ground frame at its DEM, which is the same for any of its parcels."""

    # One soil's group that cannot be read must not stop every parcel.
    _forgives_soils = True

    def __init__(self, path: Path, study: Study, log: InputLog) -> None:
        super().__init__(path, study, log)
        layer = study.layers.parcels
        if layer is None:
            raise InputError(f'{path}: no parcels are given. Add parcels = "..." under [layers].')
        file = self._open(layer, "layers.parcels", with_strays=True)
        self.parcels = ParcelTable(file, layer)
        self.frame = ground_frame(self.dem.place)
        self.dem_box = self.dem.extent(self.frame)

    def region_grids(self) -> list[Grid]:
        """Read `regional_dem`, after the DEM itself on merged cells if that does not cover it."""
        dem, regional, frame, box = self.dem, self.regional_dem, self.frame, self.dem_box
        wide = regional.read(frame, padded(box, _REGION_FT), _MOST_CELLS) if regional else None
        if regional and wide and (dem.place - regional.place).area < _MISSED_SHARE * dem.place.area:
            return [wide]
        cells = (box[2] - box[0]) * (box[3] - box[1]) / dem.cell_ft(frame, box) ** 2
        most_cells = int(min(max(cells / _MOST_MERGED, _USUAL_CELLS), _MOST_CELLS))
        return [grid for grid in (dem.read(frame, box, most_cells), wide) if grid]

    def named_lines(self, key: Literal["roads", "streams"], box: Box) -> list[NamedLine]:
        """Read the roads or the streams in a box, with their names, for a map."""
        layer, role = getattr(self._study.layers, key), f"layers.{key}"
        if layer is None:
            return []
        file = self._reading.opened.get(role) or self._open(layer, role)
        fields = STREET_FIELDS if key == "roads" else STREAM_FIELDS
        return read_named_lines(file, self.frame, fields, box)

    def proposals(self) -> list[Drawn]:
        """Read the layer of proposed footprints, if there is one."""
        layer = self._study.layers.proposals
        if layer is None:
            return []
        file = self._open(layer, "layers.proposals")
        return read_proposals(file, layer, self.frame)
