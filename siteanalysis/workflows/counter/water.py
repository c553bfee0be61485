"""What drains to a point, and where its water goes."""

from dataclasses import dataclass

import shapely

from siteanalysis.core.bounds import Receiver
from siteanalysis.core.grid import Geometry
from siteanalysis.errors import InputError
from siteanalysis.measure.cold_water.receivers import receiver_of
from siteanalysis.measure.drainage.flow_paths import trace_downstream
from siteanalysis.measure.drainage.watershed_labels import usual_snap_ft
from siteanalysis.measure.drainage.watersheds import completed_on, watershed_of
from siteanalysis.measure.ground.routing import Router
from siteanalysis.measure.ground.windows import view_around
from siteanalysis.schema.measurements import Downstream
from siteanalysis.schema.scene import DelineatedWatershed
from siteanalysis.workflows.counter.study import OpenStudy
from siteanalysis.workflows.steps.window import coarser_routings, follow_onward, grow_window


@dataclass(frozen=True)
class PointTrace:
    """The watershed of a point, its way down, and the cold water at the end of that."""

    watershed: DelineatedWatershed
    downstream: Downstream
    receiver: Receiver | None


def follow_water(point: Geometry, study: OpenStudy) -> PointTrace:
    """Trace both ways from the flow line nearest to a point."""
    screening, around = study.screening, study.layers.whole
    reader, spot = screening.reader, point.buffer(usual_snap_ft(screening.cell_ft))
    router = Router(around.drains, study.settings.terrain_engine, screening.cache.get_or_compute)
    view = view_around(spot, spot)
    try:
        window = grow_window(
            reader.dem, reader.frame, router, site=spot, view=view, around=around, traced=True
        )
        watershed = watershed_of(window.flow.routing, point)
    except InputError:
        raise InputError("The study has no ground heights there.") from None
    window = follow_onward(window, reader, router, view, around)
    downstream = trace_downstream(
        window.routings, shapely.get_coordinates(watershed.point)[0], window.waters
    )
    if not watershed.complete:
        edge = window.dem.centers(window.flow.open_ends())
        for routing in coarser_routings(window, edge, reader, router, view):
            watershed = completed_on(watershed, routing)
    return PointTrace(watershed, downstream, receiver_of(downstream, around.cold_reaches or []))
