"""Sites of very different shapes, for the submittal package. All but Clay Center are invented."""

import geopandas
import numpy as np
import shapely
from shapely.affinity import rotate

from siteanalysis.schema.project import Prices
from tests.builders import ditch, line, rectangle

POND = {
    "name": "North pond",
    "receives": ["Outlet 1"],
    "stage_area": [[880, 20_000], [885, 30_000], [891, 48_000]],
    "outlet": [
        {"kind": "orifice", "invert_ft": 885, "diameter_in": 5},
        {"kind": "weir", "invert_ft": 887.5, "length_ft": 3},
    ],
    "to": "Outfall ditch",
}
DITCH = {
    "name": "Outfall ditch",
    "kind": "ditch",
    "length_ft": 200,
    "slope_pct": 1,
    "manning_n": 0.035,
}
DITCH |= {
    "bottom_width_ft": 4,
    "side_slope": 4,
    "depth_ft": 2,
    "lining": "bluegrass",
    "role": "site_outlet",
}


def quarter_acre(job):
    job.top["name"] = "Garage and drive"
    job.dem(lambda x, y: 900 + 0.035 * y + 0.01 * x + 0.14 * np.maximum(y - 35, 0), cell=2)
    lots = [rectangle(80, 136, x) for x in (0, -80, 80)]
    job.layers["parcels"] = job.shapes("lots", *lots, PARCELID=["080626100011", "2", "3"])
    job.layers["buildings"] = job.shapes(
        "roofs", *(rectangle(36, 28, x - 12, -20) for x in (0, -80, 80))
    )
    job.site.update(boundary=None, parcel_ids=["080626100011"])
    job.footprint(rectangle(34, 36, 20, 32))
    job.proposal.update(
        impervious=job.shapes("roof", rectangle(24, 24, 20, 32)), new_impervious_sqft=None
    )
    job.proposal["drives"] = job.shapes("drive", line((24, -68), (24, 20)))


def subdivision(job):
    def ground(x, y):
        return (
            900
            + 0.015 * y
            + 7 * np.cos(x / 75) * (1 + y / 3000) * 0.6
            + 30 * np.exp(-((x - 500) ** 2 + (y - 450) ** 2) / 170**2)
        )

    job.top |= {"name": "Forty-acre plat", "pond": [POND], "reach": [DITCH]}
    job.top["soil_loss"] = {
        "schedule": [
            {"start": "2027-05-01", "cover": "bare"},
            {"start": "2027-07-15", "cover": "seeding"},
        ],
        "end": "2027-10-01",
    }
    job.dem(ground, half_ft=1700, cell=6)
    job.layers["dem"] = {"path": "dem.tif", "vertical_datum": "NAVD 88"}
    north = rectangle(4000, 2000, y=1100) | shapely.Point(-200, 100).buffer(300)
    job.layers["soils"] = job.shapes(
        "soils",
        north,
        rectangle(4000, 4000) - north,
        hydgrp=["B", "C"],
        musym=["PnB", "7961E2"],
        muname=["Invented silt loam", "Invented loam, eroded"],
        kwfact=[0.32, 0.43],
        brockdepmin=[None, 150],
        wtdepannmin=[122, 60],
    )
    job.layers["streams"] = job.shapes("streams", line((-1700, -780), (0, -740), (1700, -800)))
    job.layers["wetlands"] = job.shapes("wet", shapely.Point(-650, -640).buffer(110))
    job.layers["floodplain"] = job.shapes("flood", rectangle(3400, 200, y=-760))
    job.site.update(existing_use="agricultural", cold_water=True)
    job.site["existing_cover"] = job.shapes(
        "cover",
        shapely.Point(500, 450).buffer(230),
        rectangle(4000, 4000) - shapely.Point(500, 450).buffer(230),
        cover=["woods", "row_crops"],
    )
    job.boundary(rectangle(1320, 1320))
    job.footprint(rectangle(1100, 900, -40, -80))
    streets = [line((-660, 100), (300, 100), (300, -350), (-400, -350), (-400, 100))]
    job.proposal.update(
        drives=job.shapes("streets", *streets, width_ft=[32]),
        new_impervious_sqft=None,
        cut_fill_cuyd=30_000,
    )
    job.proposal.update(subdivision_plat=True, lots=48, impervious_per_lot_sqft=4500)


def road(job):
    center = rotate(line(*((x, 60 * np.sin(x / 500)) for x in range(-1500, 1501, 50))), 55)
    job.top["name"] = "A long thin road"
    job.dem(
        lambda x, y: 900 + 0.01 * x + 5 * np.sin(y / 260) - ditch(x + 300), half_ft=1900, cell=6
    )
    job.layers["soils"] = job.shapes("soils", rectangle(5000, 5000), hydgrp=["B"])
    job.site.update(boundary=None, existing_use="agricultural", existing_cover="pasture")
    job.footprint(center.buffer(33, cap_style="flat"))
    job.proposal.update(
        drives=job.shapes("road", center, width_ft=[24]), new_impervious_sqft=None, land_use="other"
    )


def clay_center(job, real):
    folder, (x, y) = real / "clay_center_ks", (666_500, 4_362_900)
    shapes = {
        "boundary": rectangle(220, 185, x, y),
        "limits": rectangle(150, 110, x, y),
        "paving": rectangle(110, 60, x, y),
    }
    for name, shape in shapes.items():
        (job.folder / f"{name}.gpkg").unlink(missing_ok=True)
        geopandas.GeoSeries([shape], crs=32614).to_file(job.folder / f"{name}.gpkg")
    job.top["name"] = "An invented shop on Clay Center's real ground"
    job.layers = {"dem": {"path": str(folder / "dem.tif"), "z_units": "m"}, "soils": str(folder)}
    job.site.update(existing_use="agricultural", existing_cover="row_crops")
    job.proposal.update(impervious="paving.gpkg", new_impervious_sqft=None, land_use="commercial")


def nothing_stated(job):
    job.layers["soils"] = None
    job.top["name"] = "Nothing stated"
    job.site, job.proposal = {}, {"disturbance": "limits.gpkg"}


PROJECT = {
    "owner": "Invented Stores",
    "preparer": "Example Office",
    "legal_description": "Lot 7 of an invented plat",
    "start": "2027-05-01",
    "end": "2027-11-05",
    "maintained_by": "Invented Upkeep",
    "surfacing": "Invented asphalt",
    "traffic": "One way, by an invented loop",
    "waters": "An invented visit found no water",
    "borings": "Invented borings were dry to 12 ft",
    "oil_and_grease": "An invented separator",
    "prices": dict.fromkeys(Prices.model_fields, 2),
}


def store(job):
    """A plan that lacks nothing: a lot that falls south, to a ditch, a pipe and a pond."""

    def ground(x, y):
        return 900 + 0.02 * y + 0.01 * np.abs(x)

    def graded(x, y):
        outside_floor = np.maximum(np.abs(x) - 50, np.abs(y + 110) - 10)
        return np.minimum(ground(x, y), 892 + np.maximum(outside_floor, 0) / 3)

    job.dem(ground, half_ft=300)
    job.layers["soils"] = job.shapes("soils", rectangle(900, 900), hydgrp=["B"], musym=["PnB"])
    job.boundary(rectangle(300, 300))
    job.footprint(rectangle(240, 260, y=-15))
    job.site.update(existing_use="undeveloped", cold_water=True)
    roof, paving = rectangle(100, 60, -20, 60), rectangle(160, 150, 0, 25)
    job.proposal.update(
        impervious=job.shapes("paving", paving),
        new_impervious_sqft=None,
        cut_fill_cuyd=None,
        grading=job.dem(graded, "grade.tif", cell=2, half_ft=200),
        land_use="commercial",
        tracking_pad=job.shapes("pad", rectangle(20, 50, 60, 90)),
    )
    pond = {"name": "South pond", "outline": job.shapes("pond", rectangle(132, 52, 0, -110))}
    pond["outlet"] = [
        {"kind": "orifice", "invert_ft": 895.2, "diameter_in": 4},
        {"kind": "spillway", "invert_ft": 896.5, "length_ft": 12, "breadth_ft": 8},
    ]
    pipe = {"name": "Yard pipe", "kind": "pipe", "diameter_in": 15, "manning_n": 0.013}
    pipe |= {"length_ft": 40, "invert_ft": 895.6, "outlet_invert_ft": 895.2, "to": "South pond"}
    pipe["line"] = job.shapes("pipe", line((0, -55), (0, -95)))
    swale = DITCH | {"name": "East swale", "length_ft": 80, "role": None, "to": "Yard pipe"}
    swale = {key: value for key, value in swale.items() if value is not None}
    swale["line"] = job.shapes("swale", line((80, -55), (0, -55)))
    fence = job.shapes("fence", line((-120, -145), (120, -145)))
    job.top |= {"name": "Invented store", "pond": [pond], "reach": [pipe, swale]}
    job.top["design"] = {"buildings": job.shapes("roof", roof)}
    job.top["practices"] = {"oil_treatment_cuft": 1000, "thermal": ["An invented crib"]}
    job.top["soil_loss"] = {
        "schedule": [
            {"start": "2027-05-03", "cover": "bare"},
            {"start": "2027-06-21", "cover": "straw_2_tons"},
        ],
        "practice": [{"kind": "silt_fence", "where": fence}],
    }
    job.top["project"] = dict(PROJECT)


def level_drive(job):
    """A drive that is long enough for a permit, on a lot that may use the simplified checklist."""
    job.top |= {"name": "Garage and long drive", "project": dict(PROJECT)}
    job.dem(lambda x, y: 900 + 0.02 * y, cell=2, half_ft=200)
    job.boundary(rectangle(90, 200))
    job.footprint(rectangle(44, 40, 10, 60) | rectangle(20, 140, 10, -30))
    job.proposal.update(
        impervious=job.shapes("garage", rectangle(24, 24, 10, 60)),
        drives=job.shapes("drive", line((10, -100), (10, 48))),
        new_impervious_sqft=None,
        longest_drive_ft=None,
        cut_fill_cuyd=80,
        disturbance_complete=True,
    )
