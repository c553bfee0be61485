"""A layout as a plan, whose parts have names and are as yet ample."""

from dataclasses import dataclass, replace

import shapely

from siteanalysis.core.geometry import parts
from siteanalysis.core.grid import Geometry
from siteanalysis.design.basin_plan import Basin
from siteanalysis.design.collectors import Collector
from siteanalysis.design.land import Land
from siteanalysis.design.layout import Layout
from siteanalysis.design.outlet_works import PIPE_N
from siteanalysis.design.swales import Swale
from siteanalysis.design.trial import fresh_names
from siteanalysis.schema.plan import Feature, Plan, own_layer
from siteanalysis.schema.structures import BuriedStorage, Device, Pond, Reach

OVERFLOW_FT = 8.0
_AMPLE_IN = 120
_LEAST_SWALE_FT = 24.0
_RISER_SQFT, _OVER_GRATE_FT = 12.5, 0.5


def on_own_line(reach: Reach) -> Reach:
    """Return a reach whose line is the feature of its name."""
    return reach.model_copy(update={"line": own_layer("ditches" if reach.depth_ft else "pipes")})


@dataclass(frozen=True)
class Works:
    """A layout whose parts have the names of their reaches."""

    layout: Layout
    outfalls: dict[str, Basin]
    pipes: dict[str, Collector]
    swales: dict[str, Swale]
    channels: dict[str, Swale]

    @classmethod
    def named(cls, layout: Layout) -> "Works":
        """Give each part a number. A swale of a few feet is only its inlet's funnel."""
        trial = layout.land.trial
        swales = [each for each in layout.swales if each.line.length >= _LEAST_SWALE_FT]
        return cls(
            layout,
            dict(zip(fresh_names("Outfall", trial), layout.basins, strict=False)),
            dict(zip(fresh_names("Inflow", trial), layout.collectors, strict=False)),
            dict(zip(fresh_names("Swale", trial), swales, strict=False)),
            dict(zip(fresh_names("Channel", trial), layout.outlet_channels, strict=False)),
        )

    def host_of(self, collector: Collector) -> str | None:
        """Return the pipe that a collector drains to, if that is not its own."""
        return next((n for n, each in self.pipes.items() if each.inlet == collector.host), None)

    def added_to(self, plan: Plan) -> Plan:
        """Return a plan with these works, whose pipes and outlets are as yet ample."""
        outfalls = [basin.outfall for basin in self.outfalls.values()]
        plan = plan.without(
            {f.name for f in plan.features if shapely.equals(f.geometry, outfalls).any()}
        )
        land, ponds, reaches, features = self.layout.land, [], [], list[Feature]()
        for name, basin in self.outfalls.items():
            if basin.outfall.is_empty:
                ponds.append(_soakaway(basin, land))
                features.append(Feature("ponds", basin.name, basin.bank))
                continue
            ample = Device(kind="orifice", invert_ft=basin.outlet_ft, diameter_in=12)
            outlet = [ample, overflow_of(basin)]
            keys = {"outline": own_layer("ponds"), "to": name, "outlet": outlet}
            if basin.pond.kind != "buried":
                keys["stage_area"] = []
            ponds.append(basin.pond.model_copy(update=keys | {"fills_pipes": True}))
            below = next((n for n, each in self.channels.items() if each.basin == basin.name), None)
            reaches.append(_ample_pipe(name, basin.outfall, below))
            features.append(Feature("ponds", basin.name, basin.bank))
            if basin.forebay:
                features.append(Feature("forebays", f"Forebay of {basin.name}", basin.forebay))
            features.append(Feature("pipes", name, basin.outfall))
            if basin.spillway:
                words = f"{basin.spillway_ft:g} ft wide at {basin.high_ft:.2f} ft, armored"
                features.append(
                    Feature("spillways", f"Spillway of {basin.name}", basin.spillway, words)
                )
        for name, collector in self.pipes.items():
            reaches.append(_ample_pipe(name, collector.pipe, self.host_of(collector)))
            features.append(Feature("pipes", name, collector.pipe))
            features.append(Feature("inlets", f"Inlet of {name}", collector.inlet))
        for name, swale in (self.swales | self.channels).items():
            reaches.append(on_own_line(swale.reach(name, land.defaults)))
            features.append(Feature("ditches", name, swale.line))
        for swale in self.layout.swales:
            words = "A grated trench, with the swale's capacity"
            features += [
                Feature("trench_drains", "", each, words) for each in parts(swale.trench, 1)
            ]
        regraded = self.layout.regraded
        features += regraded.features if regraded else []
        return replace(
            plan,
            surface=land.surface,
            graded=shapely.union_all(
                [
                    plan.graded,
                    regraded.footprint if regraded else None,
                    *(basin.footprint for basin in self.layout.basins),
                    *(swale.footprint for swale in self.layout.swales),
                    *(channel.footprint for channel in self.channels.values()),
                ]
            ),
            ponds=[*plan.ponds, *ponds],
            reaches=[*plan.reaches, *reaches],
            features=[*plan.features, *features],
            questions=[*plan.questions, *(regraded.questions if regraded else [])],
            basin_below={name: swale.basin for name, swale in self.swales.items()},
        )


def _soakaway(basin: Basin, land: Land) -> Pond:
    """Return a bed whose only outlet is the grate on a riser, which no design storm reaches."""
    ground_ft = land.ground_at_ft(basin.water.centroid)
    top_ft = basin.pond.top_ft
    grate_ft = round(max(ground_ft, top_ft), 2)
    depth_ft = round(grate_ft + _OVER_GRATE_FT - top_ft, 2)
    riser = BuriedStorage(
        kind="vault", invert_ft=round(top_ft, 2), area_sqft=_RISER_SQFT, depth_ft=depth_ft
    )
    grate = Device(kind="weir", invert_ft=grate_ft, length_ft=OVERFLOW_FT)
    keys = {"outline": own_layer("ponds"), "storage": [*basin.pond.storage, riser]}
    return basin.pond.model_copy(update={**keys, "outlet": [grate], "fills_pipes": True})


def overflow_of(basin: Basin) -> Device:
    """Return its spillway, or the weir at the top of a buried one."""
    if basin.spillway is None:
        return Device(kind="weir", invert_ft=basin.high_ft, length_ft=OVERFLOW_FT)
    return Device(
        kind="spillway",
        invert_ft=basin.high_ft,
        length_ft=basin.spillway_ft,
        breadth_ft=basin.section.defaults.top_width_ft,
    )


def _ample_pipe(name: str, line: Geometry, to: str | None) -> Reach:
    pipe = Reach(
        name=name,
        kind="pipe",
        diameter_in=_AMPLE_IN,
        length_ft=round(line.length, 1),
        slope_pct=1,
        sealed=True,
        manning_n=PIPE_N,
    )
    return on_own_line(pipe.model_copy(update={"to": to}) if to else pipe)
