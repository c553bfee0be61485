"""The slow step of a site's job: its layers read, and the ground under it prepared."""

from dataclasses import dataclass, field
from functools import cached_property

from siteanalysis.core.bounds import ColdWater
from siteanalysis.core.grid import Box, Geometry, reach_of
from siteanalysis.io.cache import GridCache
from siteanalysis.io.site import SiteReader, extent_of
from siteanalysis.measure.cold_water.receivers import site_cold_water
from siteanalysis.measure.drainage.delineation import Delineation
from siteanalysis.measure.drainage.ponded_ground import depressions_near
from siteanalysis.measure.drainage.working_grid import WorkingGrid
from siteanalysis.measure.ground.prepared import PreparedTerrain, prepare_ground
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.ground.windows import view_around
from siteanalysis.measure.site.footprint import footprint_of
from siteanalysis.measure.site.soils import soils_on
from siteanalysis.measure.site.water_zones import WaterZones
from siteanalysis.rules.black_earth.ordinance import Ordinance
from siteanalysis.rules.state_and_county.figures import state_figures
from siteanalysis.schema.drainage import Drainage
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.layers import SiteLayers, SoilUnit, Work
from siteanalysis.schema.measurements import Depression, Downstream
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.schema.study import Settings
from siteanalysis.workflows.steps.window import Window, follow_onward, grow_window


@dataclass(frozen=True, kw_only=True)
class PreparedSite:
    """A site on which proposals are evaluated quickly. `view` is where `ground` was derived."""

    layers: SiteLayers
    outline: Geometry
    view: Box
    router: Router
    window: Window
    ground: PreparedTerrain
    cold: ColdWater
    ordinance: Ordinance
    settings: Settings
    # The last drainage that no work had moved, which the next proposal may share.
    unmoved: list[tuple[Delineation, Drainage, list[Downstream]]] = field(default_factory=list)

    def holds(self, work: Work) -> bool:
        """Tell whether preparing for some other work would give the same."""
        layers = self.layers
        outline, view = outline_and_view(layers.boundary, work)
        before, now = (extent_of(layers.boundary, layers.parcels, w) for w in (layers.work, work))
        is_same = (outline, view, now) == (self.outline, self.view, before)
        return is_same and outline.intersects(work.drawn)

    @cached_property
    def soils(self) -> list[SoilUnit]:
        """The soils of the site, with any ground that no survey covers."""
        return soils_on(self.outline, self.layers.around.soils or [])

    @cached_property
    def depressions(self) -> list[Depression]:
        """Those in view that the site's water comes from or passes through."""
        return depressions_near(self.outline, self.window.flow, self.view)

    @cached_property
    def water_zones(self) -> WaterZones:
        """The ground that other authorities regulate."""
        return WaterZones(
            site=self.outline,
            view=self.view,
            around=self.layers.around,
            ground=self.ground,
            settings=self.settings,
            distances=state_figures().distances,
        )

    @cached_property
    def working_grid(self) -> WorkingGrid:
        """The grid on which the site and its work are divided into subcatchments."""
        box = reach_of(self.outline.bounds, footprint_of(self.layers.work).disturbed.bounds)
        return WorkingGrid(self.outline, box, self.window.flow, self.router)


def outline_and_view(boundary: Geometry | None, work: Work) -> tuple[Geometry, Box]:
    """Return the site, which with no boundary is the work, and the box that is looked at."""
    disturbed = footprint_of(work).disturbed
    outline = disturbed if boundary is None else boundary
    return outline, view_around(outline, disturbed)


def prepare_site(
    reader: SiteReader, file: SiteFile, ordinance: Ordinance, cache: GridCache, log: InputLog
) -> PreparedSite:
    """Read a site's layers, route its water, and derive its slopes and channels."""
    layers, settings = reader.read(), file.settings
    around, traced = layers.around, file.site.cold_water is None
    outline, view = outline_and_view(layers.boundary, layers.work)
    router = Router(around.drains, settings.terrain_engine, cache.get_or_compute)
    window = grow_window(
        reader.dem, reader.frame, router, site=outline, view=view, around=around, traced=traced
    )
    log.extend(window.diagnostics)
    window = follow_onward(window, reader, router, view, around)
    return PreparedSite(
        layers=layers,
        outline=outline,
        view=view,
        router=router,
        window=window,
        ground=prepare_ground(window.dem, window.flow.routing, view, settings, reader.dem.doubts),
        cold=site_cold_water(
            window.flow,
            window.routings,
            window.waters,
            outline.area,
            streams_complete=settings.streams_complete,
        ),
        ordinance=ordinance,
        settings=settings,
    )
