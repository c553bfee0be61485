"""Each real file is read correctly, or refused with the cause."""

import shutil
from collections import Counter

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from pyproj import Geod

from siteanalysis import check_file
from siteanalysis.io.layers.cover import read_cover_grid
from siteanalysis.io.layers.soils import read_soils
from siteanalysis.io.spatial.crs import ground_frame
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.spatial.shapes import read_area, read_streams
from siteanalysis.io.spatial.tiles import open_tiles
from siteanalysis.io.spatial.vectors import ReadingContext, VectorFile
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import CoverLayer, HeightLayer, Layer, LineLayer, SoilLayer
from tests.builders import toml_value

EVERYWHERE = (-1e5, -1e5, 1e5, 1e5)


def opened(layer, role="layers.boundary"):
    file = VectorFile(layer, role, ReadingContext(None, InputLog()))
    return file, ground_frame(file.place)


@pytest.mark.parametrize("zipped", [False, True])
def test_the_roanoke_download(real, tmp_path, zipped):
    folder = real / "wss_roanoke_va161"
    layer = SoilLayer(
        path=shutil.make_archive(tmp_path / "wss", "zip", folder) if zipped else folder
    )
    file, frame = opened(layer, "layers.soils")
    units = {unit.key: unit for unit in read_soils(file, layer, frame, EVERYWHERE, {})}
    groups = Counter(unit.group for unit in units.values())
    assert groups == {"A": 4, "B": 27, "C": 13, "C/D": 1, "D": 13, "unknown": 4}
    for line in next(folder.rglob("muaggatt.txt")).read_text().splitlines():
        row = line.replace('"', "").split("|")
        unit = units[row[39]]
        assert (unit.symbol, unit.hydric_pct) == (row[0], float(row[37]))
        assert unit.bedrock_ft == (round(float(row[5]) / 30.48, 1) if row[5] else None)
    assert sum(unit.k is not None for unit in units.values()) > 50


@pytest.mark.parametrize(
    "name",
    [
        "google_earth/untitled_polygon.kml",
        "black_earth/village_black_earth_ltsb_2025.geojson",
        "dane_yahara_hydro/YaharaLakes_DaneCty.shp",
        "responses/arcgis/us-il-cook/parcel-page-500.json",
    ],
)
def test_areas_match_the_ellipsoids(real, name):
    whole = geopandas.read_file(real / name).to_crs(4326).make_valid().union_all()
    sqm, _ = Geod(ellps="WGS84").geometry_area_perimeter(shapely.orient_polygons(whole))
    assert read_area(*opened(Layer(path=real / name))).area == pytest.approx(
        sqm / 0.3048**2, rel=2e-4
    )


def test_bangors_streams_get_centerlines_between_their_banks(real):
    file, frame = opened(LineLayer(path=real / "bangor_me/stream_polygons.shp"))
    (lines, _), banks = read_streams(file, frame), read_area(file, frame)
    drawn = shapely.MultiLineString([line.geometry for line in lines])
    assert (drawn - banks.buffer(2)).length < 0.02 * drawn.length
    assert sum(line.geometry.length * line.width_ft for line in lines) == pytest.approx(
        banks.area, rel=0.2
    )


def test_coweetas_nlcd(real):
    path = real / "coweeta_nc/nlcd_land_cover.tif"
    tiles = open_tiles(HeightLayer(path=path), "cover")
    frame, box = ground_frame(tiles[0].place), (-3000, -3000, 3000, 3000)
    covers = read_cover_grid(tiles, CoverLayer(path=path), "cover", frame, box, InputLog())
    spots = np.random.default_rng(1).uniform(-3000, 3000, (400, 2))
    with rasterio.open(path) as raster:
        points = geopandas.GeoSeries(shapely.points(spots), crs=frame.crs).to_crs(raster.crs)
        is_forest = np.isin(
            [code for [code] in raster.sample(points.get_coordinates().to_numpy())],
            (41, 42, 43, 90),
        )
    assert 0.5 < is_forest.mean() < 1
    assert (shapely.contains_xy(covers["woods/good"], spots) == is_forest).mean() > 0.99


def test_a_landxml_surface_has_the_area_and_heights_that_cad_wrote_in_it(real):
    layer = HeightLayer(path=real / "landxml/subdivision.xml", layer="FG", crs="EPSG:7599")
    surface = Elevation(layer, "grading", InputLog())
    grid = surface.read(system := surface.tiles[0].system, surface.extent(system))
    assert np.isfinite(grid.values).sum() * grid.cell_sqft == pytest.approx(2_768_516, rel=0.003)
    assert [np.nanmin(grid.values), np.nanmax(grid.values)] == pytest.approx(
        [1150, 1403.566], abs=1
    )


@pytest.mark.parametrize(
    ("key", "name", "said"),
    [
        ("dem", "landxml/Partridge_Survey.xml", "no coordinate system"),
        ("dem", "landxml/olympus-new.xml", "no coordinate system"),
        ("dem", "landxml/subdivision.xml", "Choose from EG, FG"),
        ("dem", "coweeta_nc/dem.tif", "feet or meters"),
        ("dem", "coweeta_nc/nlcd_land_cover.tif", "grids of heights"),
        ("parcels", "wi_parcels_vernon/westby_parcels.gpkg", "parcels_final, parcels_draft"),
        ("cold_water", "black_earth/trout_classes.csv", "'longitude' and 'latitude'"),
    ],
)
def test_what_lacks_something_is_refused_with_the_cause(real, tmp_path, key, name, said):
    (tmp_path / "study.toml").write_text(f"layers = {toml_value({key: str(real / name)})}")
    assert said in check_file(tmp_path / "study.toml").problems[-1]
