"""The watershed job: a DEM and outlets in; polygons, flow paths and a map out."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from os import PathLike
from pathlib import Path

import shapely

from siteanalysis.core.grid import Box, padded
from siteanalysis.errors import InputError
from siteanalysis.io.files.toml_tables import validated
from siteanalysis.io.site_file import cache_for
from siteanalysis.io.spatial.crs import CoordinateSystem, ground_frame
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.spatial.shapes import read_lines, read_named, read_outlets
from siteanalysis.io.spatial.tiles import MOST_CELLS
from siteanalysis.io.spatial.vectors import NEARBY_MILES, ReadingContext, VectorFile
from siteanalysis.measure.drainage.watershed_labels import (
    WatershedLabels,
    about_voids,
    delineate,
    next_window,
    usual_snap_ft,
)
from siteanalysis.measure.drainage.watersheds import (
    about_watersheds,
    depressions_around,
    describe_watersheds,
    flow_lines,
    ground_around,
)
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.site.cautions import about_depressions
from siteanalysis.schema.display import is_notebook, keep_for_map
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import Drains, Named
from siteanalysis.schema.result import WatershedResult
from siteanalysis.schema.scene import WatershedScene
from siteanalysis.schema.study import HeightLayer, Layer, WatershedOptions
from siteanalysis.terrain.flow import start_engine
from siteanalysis.workflows.steps.outputs import provenance, write_outputs
from siteanalysis.workflows.steps.records import ponded_ground, watershed_record
from siteanalysis.workflows.steps.window import read_or_refuse

_File = str | PathLike[str]
# Up to this many cells, routing the whole DEM once is quicker than growing a window on it.
WHOLE_DEM_CELLS = 45_000_000
_FIRST_MARGIN_CELLS = 1000


def delineate_watersheds(
    dem: _File,
    outlets: _File,
    out_dir: _File | None = None,
    *,
    z_units: str | None = None,
    snap_ft: float | None = None,
    culverts: _File | None = None,
    storm_sewers: _File | None = None,
    closed_depressions: _File | None = None,
    terrain_engine: str = "numba",
) -> WatershedResult:
    """Find the ground that drains to each outlet.

    Parameters
    ----------
    dem
        A grid of heights, or a folder, zip or glob of tiles.
    outlets
        Points, which are moved to the nearest flow line, or lines across the flow.
    out_dir
        Where to write watersheds.gpkg, map.html and result.json. With None, nothing is written.
    z_units
        "ft" or "m", if the DEM does not say.
    snap_ft
        How far a point may move: 30 ft by default, or 1.5 cells if that is more.
    culverts, storm_sewers, closed_depressions
        Lines to cut; lines from inlet to outfall; a point in each depression that never spills.
    terrain_engine
        "numba", or "richdem" to fill with RichDEM.

    Raises
    ------
    InputError
        If an input cannot be used, or a watershed is too large for the DEM's cell size.
    """
    given = {"z_units": z_units, "snap_ft": snap_ft, "terrain_engine": terrain_engine}
    options, log = validated(WatershedOptions, given, Path("watershed")), InputLog()
    surface = Elevation(HeightLayer(path=Path(dem), z_units=options.z_units), "the DEM", log)

    def opened(path: _File, role: str, miles: float = NEARBY_MILES) -> VectorFile:
        return VectorFile(Layer(path=Path(path)), role, ReadingContext(surface, log), miles)

    outlet_file = opened(outlets, "the outlet file", 0)
    frame = ground_frame(outlet_file.place or surface.place)
    points = read_outlets(outlet_file, frame)
    if not points:
        raise InputError(f"{outlets}: the file holds no outlet. Draw a point or a line.")
    drains = Drains(
        read_lines(opened(culverts, "the culvert file"), frame) if culverts else [],
        read_lines(opened(storm_sewers, "the sewer file"), frame) if storm_sewers else [],
        read_named(opened(closed_depressions, "the depression file"), frame, "any")
        if closed_depressions
        else [],
    )
    router = Router(drains, options.terrain_engine, cache_for(Path()).get_or_compute)
    with ThreadPoolExecutor(1) as beside:
        # Reading and routing leave the interpreter free, so these cost little time.
        beside.submit(start_engine)
        if out_dir is not None:
            beside.submit(import_module, "siteanalysis.render.watershed_map")
        labeled, used_snap_ft = _delineate_whole(
            surface, frame, router, outlets=points, snap_ft=options.snap_ft, log=log
        )
    scene = _scene(labeled, frame, drains, log)
    settings = options.model_copy(update={"snap_ft": used_snap_ft})
    result = WatershedResult(
        invented_data=any(tile.file.tags.get("source") == "invented" for tile in surface.tiles),
        watersheds=[watershed_record(watershed, frame) for watershed in scene.watersheds],
        depressions=[ponded_ground(depression, frame) for depression in scene.depressions],
        warnings=log.warnings,
        warning_details=log.warning_details,
        provenance=provenance(log, frame.name, settings),
    )
    if is_notebook():
        keep_for_map(result, scene)
    if out_dir is not None:
        result = write_outputs(Path(out_dir), result, _files(result, scene, frame), log)
    return result


def _files(
    result: WatershedResult, scene: WatershedScene, frame: CoordinateSystem
) -> dict[str, bytes]:
    from siteanalysis.render.geopackage import geopackage, watershed_layers
    from siteanalysis.render.watershed_map import watershed_map_html

    with ThreadPoolExecutor(1) as beside:
        page = beside.submit(watershed_map_html, result, scene)
        layers = geopackage(watershed_layers(result, scene), frame.crs)
    return {"watersheds.gpkg": layers, "map.html": page.result().encode()}


def _delineate_whole(
    dem: Elevation,
    frame: CoordinateSystem,
    router: Router,
    outlets: list[Named],
    snap_ft: float | None,
    log: InputLog,
) -> tuple[WatershedLabels, float]:
    """Grow a window on the DEM until every watershed is inside it or the data ends."""
    extent = dem.extent(frame)
    around = shapely.GeometryCollection([outlet.geometry for outlet in outlets]).bounds
    cell_ft = dem.cell_ft(frame, around)
    snap_ft = usual_snap_ft(cell_ft) if snap_ft is None else snap_ft
    is_small = shapely.box(*extent).area <= WHOLE_DEM_CELLS * cell_ft**2
    box: Box | None = extent if is_small else padded(around, _FIRST_MARGIN_CELLS * cell_ft)
    while box:
        grid = read_or_refuse(dem, frame, box)
        labeled = delineate(router.route(grid), outlets, snap_ft)
        log.extend(labeled.routing.diagnostics)
        box, is_cut = next_window(labeled, box, extent, cell_ft, MOST_CELLS)
        if box is None and not is_cut:
            log.extend([*labeled.diagnostics, *about_voids(labeled, grid)])
            return labeled, snap_ft
        del grid, labeled
    raise InputError(
        f"{dem.layer.path}: a watershed reaches beyond {MOST_CELLS:,} cells of {cell_ft:.1f} ft, "
        "the most that are routed at once. Use a coarser DEM, such as the 10 m one."
    )


def _scene(
    labeled: WatershedLabels, frame: CoordinateSystem, drains: Drains, log: InputLog
) -> WatershedScene:
    with ThreadPoolExecutor(1) as beside:
        lines = beside.submit(flow_lines, labeled)
        watersheds, routing = describe_watersheds(labeled), labeled.routing
    depressions = depressions_around(watersheds, routing)
    log.extend([*about_watersheds(watersheds), *about_depressions(depressions)])
    return WatershedScene(
        frame=frame,
        dem=ground_around(watersheds, routing.surface),
        watersheds=watersheds,
        flow_lines=lines.result(),
        depressions=depressions,
        drains=drains,
    )
