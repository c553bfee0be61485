"""From a DEM and what the user knows of it to flow directions: the whole of conditioning."""

from dataclasses import dataclass

import numpy as np

from siteanalysis.core.grid import Array
from siteanalysis.schema.study import Engine
from siteanalysis.terrain import conditioning, flow, richdem_engine
from siteanalysis.terrain.compiled import SINK, in_bands
from siteanalysis.terrain.depressions import measure_depressions, notable

_END_SEARCH_FT = 10.0


@dataclass(frozen=True)
class DrainageInputs:
    """All that decides where water goes. Lines are (column, row) points; `closed` are cells.

    Water stops at the `sinks`, and no breach is cut through the `regraded` cells. Each sewer
    comes after the one that it flows into.
    """

    z_ft: Array
    cell_ft: float
    culverts: list[Array]
    sewers: list[Array]
    closed: list[Array]
    engine: Engine
    sinks: Array
    regraded: Array


def drain(terrain: DrainageInputs) -> dict[str, Array]:
    """Cut the culverts, breach narrow embankments, fill what is left, and lay the sewers.

    Return `directions`, the notable `depressions` before breaching, the cells in `sewers`, and
    for each of `closed` whether it `is_in_depression`.
    """
    z = _working_copy(terrain.z_ft)
    search_cells = round(_END_SEARCH_FT / terrain.cell_ft)
    for culvert in terrain.culverts:
        conditioning.cut_culvert(z, culvert, search_cells)
    directions, depressions, is_in_depression = _open_depressions(z, terrain)
    if directions is None:
        sinks = np.append(terrain.sinks, depressions["lowest"][depressions["closed"]])
        directions = flow.route(z, sinks).directions
    piped = [conditioning.lay_sewer(z, directions, line, search_cells) for line in terrain.sewers]
    directions.ravel()[terrain.sinks] = SINK
    sewers = np.concatenate([np.empty(0, int), *piped])
    return {
        "directions": directions,
        "depressions": depressions,
        "sewers": sewers,
        "is_in_depression": is_in_depression,
    }


def _working_copy(z_ft: Array) -> Array:
    """Copy on every core, since the system takes longer to supply the memory than to fill it."""
    z, cols = np.empty(z_ft.shape, np.float32), z_ft.shape[1]

    def copy_band(start: int, stop: int) -> None:
        z[start // cols : stop // cols] = z_ft[start // cols : stop // cols]

    in_bands(copy_band, z.shape)
    return z


def _open_depressions(z: Array, terrain: DrainageInputs) -> tuple[Array | None, Array, Array]:
    """Find the depressions, close the marked ones, and breach the rest in place if a cut will do.

    The directions are None if that has made them stale.
    """
    routed = flow.route(z, terrain.sinks)
    water = richdem_engine.filled(z) if terrain.engine == "richdem" else None
    depressions = measure_depressions(z, routed, water)

    def pools_at(cells: Array) -> Array:
        return np.asarray(routed.pool[routed.basins.ravel()[cells]])

    def levels_at(cells: Array) -> Array:
        if water is None:
            return np.asarray(routed.level_ft[routed.basins.ravel()[cells]])
        return np.asarray(water.ravel()[cells])

    marked = [pools_at(cells[levels_at(cells) > z.ravel()[cells]]) for cells in terrain.closed]
    for pools in (pools for pools in marked if pools.size):
        depressions["closed"][pools[depressions["depth_ft"][pools].argmax()]] = True
    deep = routed.pits[routed.dam_ft >= conditioning.BREACH_FROM_DEPTH_FT]
    deep = deep[~depressions["closed"][pools_at(deep)] & ~np.isin(deep, terrain.regraded)]
    finished_ft = z.ravel()[terrain.regraded]
    z.ravel()[terrain.regraded] = np.inf
    cuts = conditioning.breach(z, deep, terrain.cell_ft)
    z.ravel()[terrain.regraded] = finished_ft
    # Cuts come highest first, so a depression keeps its lowest way out.
    for cut in cuts[levels_at(cuts[:, 1]) < levels_at(cuts[:, 0])]:
        depressions["cut"][pools_at(cut[0])] = cut
    stale = cuts.size or depressions["closed"].any()
    is_in_depression = np.array([pools.size > 0 for pools in marked], bool)
    return (
        None if stale else routed.directions,
        notable(depressions, terrain.cell_ft**2),
        is_in_depression,
    )
