"""The invented village as files: its layers, its lots and three proposals."""

import shutil
from collections.abc import Sequence
from importlib.resources import as_file, files
from itertools import pairwise
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import shapely
from rasterio.transform import Affine
from shapely.affinity import translate
from shapely.ops import substring

from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.example.landscape import (
    CELL_FT,
    HEIGHT_FT,
    HIGHWAY_Y,
    STREETS_X,
    STREETS_Y,
    WIDTH_FT,
    Landscape,
    cell_centers,
    make_landscape,
)
from siteanalysis.example.upland import LANE_X, LANE_Y, NORTH_FT, Upland, add_upland
from siteanalysis.storage.geotiff import COMPRESSED, geotiff_bytes

PROPOSALS = ("garage", "hillside", "shop")
# A layout with no finished grade, for the designer.
LAYOUT = "clinic"
_CRS = "EPSG:7599"
_ORIGIN_FT = (760_000, 470_000)
_STREET_NAMES = ("Sample Street", "Example Avenue", "Invented Road", "Pretend Highway")
_CROSS_STREET_NAMES = tuple(f"{n} Street" for n in ("First", "Second", "Third", "Fourth", "Fifth"))
_WET_SOIL_CM = 30.0
_LANE_NAME = "Fable Ridge Road"
# The creek is Class I for this far from the east edge, which is above the waterway's mouth.
_CLASS_I_FT = 1150
_HALF_ROW_FT = 33
_LOTS_PER_BLOCK_FACE = 8
_LOT_DEPTH_FT = 142
_GARAGE_LOT = shapely.box(1733, 1533, 1833, 1675)
_HILLSIDE_LOT = shapely.box(2400, 640, 2700, 1117)
_SHOP_LOT = shapely.box(3380, 1690, 4040, 2167)


def _write(path: Path, shapes: Sequence[Geometry], **columns: Any) -> None:
    placed = [translate(shape, *_ORIGIN_FT) for shape in shapes]
    table = geopandas.GeoDataFrame(columns, geometry=placed, crs=_CRS)
    table.assign(source="invented").to_file(path)


def _write_heights(path: Path, z_ft: FloatArray, west_ft: float, north_ft: float) -> None:
    transform = Affine(CELL_FT, 0, _ORIGIN_FT[0] + west_ft, 0, -CELL_FT, _ORIGIN_FT[1] + north_ft)
    tags = {"source": "invented"}
    path.write_bytes(geotiff_bytes(z_ft, transform, "ft", tags, crs=_CRS, tiled=True, **COMPRESSED))


def _lots(rng: np.random.Generator) -> tuple[list[Geometry], list[Geometry]]:
    """Return the house lots along the streets, and a house on each."""
    lots, houses = list[Geometry](), list[Geometry]()
    for street in STREETS_Y:
        for side in (-1, 1):
            front = street + side * _HALF_ROW_FT
            for west, east in pairwise(STREETS_X):
                lines = np.linspace(
                    west + _HALF_ROW_FT, east - _HALF_ROW_FT, _LOTS_PER_BLOCK_FACE + 1
                )
                lines[1:-1] += rng.uniform(-6, 6, _LOTS_PER_BLOCK_FACE - 1).round()
                for left, right in pairwise(lines):
                    lot = shapely.box(left, front, right, front + side * _LOT_DEPTH_FT).normalize()
                    for taken in (_GARAGE_LOT, _HILLSIDE_LOT):
                        lot -= taken
                    if lot.area > 5000:
                        x, y = lot.centroid.x, front + side * rng.uniform(38, 46)
                        half_x, half_y = rng.uniform(15, 21), rng.uniform(12, 17)
                        lots.append(lot)
                        houses.append(shapely.box(x - half_x, y - half_y, x + half_x, y + half_y))
    return lots, houses


def _fields(taken: Geometry) -> list[Geometry]:
    """Return farm and woodland parcels on whatever the lots and streets leave."""
    grid_x, grid_y = (
        (0, 1300, 2600, 3380, 4040, WIDTH_FT),
        (0, 640, 1690, HIGHWAY_Y, 3300, HEIGHT_FT),
    )
    tracts = [
        shapely.box(west, south, east, north) - taken
        for west, east in pairwise(grid_x)
        for south, north in pairwise(grid_y)
    ]
    return [part for part in shapely.get_parts(tracts) if part.area > 20_000]


def _upland_parcels(lane: Geometry) -> tuple[list[Geometry], list[Geometry]]:
    """Return the acre lots along the upland's road and the farms behind, and the lots' houses."""
    lots, houses = list[Geometry](), list[Geometry]()
    for west in (*range(LANE_X[0], 1700, 200), *range(3100, LANE_X[1], 200)):
        for side in (-1, 1):
            front = LANE_Y + side * _HALF_ROW_FT
            lots.append(shapely.box(west, front, west + 200, front + side * 218).normalize())
            houses.append(shapely.box(west + 78, front + side * 50, west + 122, front + side * 80))
    taken = shapely.union_all([lane.buffer(_HALF_ROW_FT, cap_style="square"), *lots])
    farms = [
        shapely.box(west, south, east, north) - taken
        for west, east in pairwise((0, 1300, 2900, 4100, WIDTH_FT))
        for south, north in pairwise((HEIGHT_FT, LANE_Y, NORTH_FT))
    ]
    return lots + farms, houses


def _addresses(parcels: list[Geometry], streets: dict[int, str]) -> list[str]:
    """Return an address on the nearest street for each parcel, odd on the north side."""
    addresses = []
    for parcel in parcels:
        x, y = parcel.centroid.coords[0]
        street_y = min(streets, key=lambda street: abs(street - y))
        addresses.append(f"{2 * int(x / 10) + (y > street_y)} {streets[street_y]}")
    return addresses


def write_village(folder: Path, seed: int) -> None:
    """Write the study and its three site folders."""
    rng = np.random.default_rng(seed)
    land = make_landscape(rng)
    with as_file(files(__package__) / "demo") as typed:
        shutil.copytree(str(typed), folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    raw = folder / "data" / "raw"
    raw.mkdir(parents=True, exist_ok=True)
    lots, houses = _lots(rng)
    upland = add_upland(land, rng)
    _write_heights(raw / "dem.tif", upland.z_ft, 0, NORTH_FT)
    lots = [_GARAGE_LOT, _HILLSIDE_LOT, _SHOP_LOT, *lots]
    streets = shapely.MultiLineString(land.roads).buffer(_HALF_ROW_FT, cap_style="square")
    parcels = lots + _fields(shapely.union_all([streets, *lots]))
    upland_parcels, upland_houses = _upland_parcels(upland.lane)
    addresses = _addresses(parcels, dict(zip(STREETS_Y, _STREET_NAMES, strict=True)))
    addresses += _addresses(upland_parcels, {LANE_Y: _LANE_NAME})
    parcels += upland_parcels
    ids = [f"0000{number:08d}" for number in range(1, len(parcels) + 1)]
    _write(raw / "parcels.gpkg", parcels, PARCELID=ids, SITEADRESS=addresses)
    garage_house = shapely.box(1745, 1560, 1787, 1592)
    _write(raw / "buildings.gpkg", [garage_house, *houses, *upland_houses])
    symbols, names, groups, erodibility, areas = zip(
        *land.soils, ("Up", "Invented silt loam, uplands", "B", 0.37, upland.soil), strict=True
    )
    _write(
        raw / "soils.gpkg",
        list(areas),
        musym=symbols,
        muname=names,
        hydgrp=groups,
        kwfact=erodibility,
        hydricrating=["Yes" if "/" in group else "No" for group in groups],
        brockdepmin=[np.nan] * len(groups),
        wtdepannmin=[_WET_SOIL_CM if "/" in group else np.nan for group in groups],
    )
    _write_water(raw, land, upland)
    road_names = [_STREET_NAMES[-1], *_STREET_NAMES[:-1], *_CROSS_STREET_NAMES, _LANE_NAME]
    _write(raw / "roads.gpkg", [*land.roads, upland.lane], name=road_names)
    _write(raw / "culverts.gpkg", land.culverts)
    _write(raw / "boundary.gpkg", [shapely.box(100, 300, WIDTH_FT - 400, NORTH_FT - 200)])
    outlets = [
        shapely.intersection(land.waterway, shapely.LineString([(0, y), (WIDTH_FT, y)]))
        for y in (2500, 1300)
    ]
    _write(raw / "outlets.gpkg", outlets, name=["Below the highway", "Coulee mouth"])
    model = files(__package__).joinpath("starter_model.toml").read_bytes()
    (folder / "sites" / "runoff_model.toml").write_bytes(model)
    _write_garage(folder / "sites" / "garage")
    _write_hillside(folder / "sites" / "hillside")
    _write_shop(folder / "sites" / "shop", land.z_ft)
    _write_clinic(folder / "sites" / LAYOUT)


def _write_water(raw: Path, land: Landscape, upland: Upland) -> None:
    _write(
        raw / "streams.gpkg",
        [land.waterway, upland.run],
        name=["Invented waterway", "Fictional Run"],
        width_ft=[30, 20],
    )
    creek = land.creek
    _write(
        raw / "trout.gpkg",
        [
            substring(creek, _CLASS_I_FT, creek.length),
            substring(creek, 0, _CLASS_I_FT),
            upland.branch,
        ],
        name=["Invented Creek", "Invented Creek", "Imaginary Branch"],
        trout_class=["CLASS II", "CLASS I", "CLASS III"],
        width_ft=[45, 45, 12],
    )
    _write(raw / "kettles.gpkg", [upland.kettle], name=["Invented kettle"])
    _write(raw / "wetlands.gpkg", [land.wetland])
    _write(raw / "floodplain.gpkg", [creek.buffer(190) & shapely.box(0, 0, WIDTH_FT, HEIGHT_FT)])


def _write_garage(folder: Path) -> None:
    _write(folder / "limits.gpkg", [shapely.box(1795, 1604, 1829, 1640)])
    _write(folder / "roof.gpkg", [shapely.box(1800, 1610, 1824, 1634)])
    _write(folder / "drive.gpkg", [shapely.LineString([(1812, 1540), (1812, 1610)])])


def _write_hillside(folder: Path) -> None:
    t = np.linspace(0, 1, 30)
    drive = shapely.LineString(np.column_stack([2450 + 150 * t**2 * (3 - 2 * t), 1115 - 335 * t]))
    shed = shapely.box(2580, 748, 2620, 780)
    _write(folder / "limits.gpkg", [(drive.buffer(14) | shed.buffer(22)) & _HILLSIDE_LOT])
    _write(folder / "roof.gpkg", [shed])
    _write(folder / "drive.gpkg", [drive])


def _write_shop(folder: Path, z_ft: FloatArray) -> None:
    limits = shapely.box(3490, 1890, 3760, 2167).buffer(-25).buffer(25)
    yard = shapely.box(3515, 1915, 3660, 2080)
    _write(folder / "limits.gpkg", [limits])
    _write(folder / "paving.gpkg", [yard])
    _write(folder / "building.gpkg", [shapely.box(3530, 1930, 3630, 1990)])
    _write(folder / "drive.gpkg", [shapely.LineString([(3560, 2080), (3560, 2167)])], width_ft=[24])
    x, y = cell_centers()
    near = np.ix_((y[:, 0] > 1850) & (y[:, 0] < 2200), (x[0] > 3450) & (x[0] < 3800))
    x, y, ground = x[near], y[near], z_ft[near]
    pad = ground[shapely.contains_xy(yard, x, y)].mean() + 0.5 - 0.015 * (x - yard.centroid.x)
    blend = np.clip(1 - shapely.distance(shapely.points(x, y), yard) / 22, 0, 1)
    graded = ground + (pad - ground) * blend
    _write_heights(folder / "grading.tif", graded, x.min() - CELL_FT / 2, y.max() + CELL_FT / 2)


def _write_clinic(folder: Path) -> None:
    lot, building = shapely.box(3790, 1690, 4040, 2167), shapely.box(3900, 1740, 4000, 1810)
    parking, drive = (
        shapely.box(3880, 1810, 4010, 1930),
        shapely.LineString([(3998, 1930), (3998, 2167)]),
    )
    limits = (building | parking | drive.buffer(12)).buffer(12, join_style="mitre") & lot
    _write(folder / "lot.gpkg", [lot])
    _write(folder / "limits.gpkg", [limits])
    _write(folder / "paving.gpkg", [building, parking])
    _write(folder / "building.gpkg", [building])
    _write(folder / "drive.gpkg", [drive], width_ft=[24])
