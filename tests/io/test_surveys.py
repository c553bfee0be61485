"""Surfaces from contours, points and meshes. The ground is invented, but for the last tests."""

import math

import ezdxf
import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from pyproj import CRS
from shapely.affinity import translate

from siteanalysis import InputError, check_file
from siteanalysis.core.grid import padded
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.elevation import Elevation
from siteanalysis.io.surfaces import conversion
from siteanalysis.schema.input_log import InputLog
from siteanalysis.schema.study import GradingLayer, HeightLayer
from tests.builders import COUNTY, ORIGIN, finding, line, plane, rectangle, valley
from tests.contoured_ground import DEMS, run_survey, tally, write_contours

FRAME = CoordinateSystem(CRS(COUNTY))
X0, Y0 = ORIGIN
TOPO = {"layer": "V-TOPO"}


class Surface:
    """A surface as the program reads it, in feet from the origin."""

    def __init__(self, path, kind=HeightLayer, **options):
        self.log = InputLog()
        layer = kind(path=path, **{"crs": COUNTY} | options)
        elevation = Elevation(layer, "layers.dem", self.log)
        self.grid = elevation.read(FRAME, padded(elevation.extent(FRAME), 10))
        self.doubts = elevation.doubts

    def at(self, x, y):
        return self.grid.sample(np.stack(np.broadcast_arrays(x, y), -1).reshape(-1, 2) + ORIGIN)

    def misfit_ft(self, height, half_ft=90):
        x, y = (axis.ravel() for axis in np.mgrid[-half_ft:half_ft:3, -half_ft:half_ft:3])
        return np.abs(self.at(x, y) - height(x, y)).max()

    def is_unknown_at(self, x, y):
        spot = shapely.Point(X0 + x, Y0 + y)
        return any(np.isinf(doubt.error_ft) and doubt.reaches(spot) for doubt in self.doubts)


def contours(folder, height, name="topo.dxf", interval=1, half_ft=200):
    axis = np.arange(-half_ft, half_ft + 1, 2.0)
    write_contours(folder / name, X0 + axis, Y0 + axis, height(*np.meshgrid(axis, axis)), interval)
    return folder / name


def shots(height, step_ft=25, half_ft=100):
    axis = np.arange(-half_ft, half_ft + 1, step_ft)
    return [(X0 + x + 0.25, Y0 + y, height(x + 0.25, y)) for x in axis for y in axis]


def pnezd(folder, points, form="{p},{n:.3f},{e:.3f},{z:.3f},GND", head="", name="shots.csv"):
    rows = [form.format(p=p, n=n, e=e, z=z) for p, (e, n, z) in enumerate(points, 1)]
    (folder / name).write_text(head + "\n".join(rows) + "\n", encoding="utf-8")
    return folder / name


def drawn(folder, draw, name="topo.dxf"):
    document = ezdxf.new()
    draw(document.modelspace())
    document.saveas(folder / name)
    return folder / name


def square(half_ft, z):
    return [
        (X0 + x * half_ft, Y0 + y * half_ft, z) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]


@pytest.mark.parametrize(("percent", "bearing"), [(1.5, 180), (3, 215), (25, 100)])
def test_a_plane_comes_back_from_its_contours(tmp_path, percent, bearing):
    height = plane(percent, bearing)
    assert Surface(contours(tmp_path, height)).misfit_ft(height, 120) < 0.02


def test_a_valley_floor_has_no_terraces_and_no_steps(tmp_path):
    """A plain TIN is level in the V of every contour, and then drops."""
    height = valley(side_pct=6, fall_pct=2)
    surface = Surface(contours(tmp_path, height))
    grades_pct = 100 * np.diff(surface.at(0, np.arange(-120, 121, 10))) / 10
    # It falls all the way, and is nowhere steeper than the valley's own sides.
    assert 0.25 < grades_pct.min() < grades_pct.max() < math.hypot(6, 2)
    assert surface.misfit_ft(height) < 0.5


def test_a_hilltop_is_rounded_but_stays_under_the_next_contour(tmp_path):
    surface = Surface(contours(tmp_path, lambda x, y: 900.8 - (x**2 + y**2) / 2500))
    assert surface.at(0, 0) == pytest.approx(900.8, abs=0.25)
    assert np.nanmax(surface.grid.values) < 901


def test_the_ground_beyond_a_bank_is_no_terrace(tmp_path):
    def height(x, y):
        return 900.3 + np.clip(x / 3, -4, 4) + x / 100

    surface = Surface(contours(tmp_path, height))
    assert surface.misfit_ft(height) < 0.5
    # The ground rises 1% on both sides of the bank, and no stretch of it may come out level.
    assert np.diff(surface.at(np.arange(-80, 81, 10), 0)).min() / 10 > 0.0025


@pytest.mark.parametrize("as_points", [False, True])
def test_there_are_no_heights_in_the_notch_of_a_survey(tmp_path, as_points):
    def height(x, y):
        return np.where((x > 0) & (y > 0), np.nan, plane(5, 200)(x, y))

    if as_points:
        path = pnezd(tmp_path, [p for p in shots(height, 20, 200) if np.isfinite(p[2])])
    else:
        path = contours(tmp_path, height)
    surface = Surface(path)
    assert np.isnan(surface.at([70, 100, 40], [70, 60, 140])).all()
    assert surface.at(-100, 100)[0] == pytest.approx(height(-100, 100), abs=0.05)


def test_a_hole_in_a_survey_is_a_doubt(tmp_path):
    points = [p for p in shots(plane(2), 15, 150) if max(abs(p[0] - X0), abs(p[1] - Y0)) > 70]
    surface = Surface(pnezd(tmp_path, points))
    assert surface.is_unknown_at(0, 0)
    assert not surface.is_unknown_at(120, 120)
    assert Surface(tmp_path / "shots.csv", survey_complete=True).doubts == []


def test_a_later_run_takes_the_grid_and_its_doubts_from_the_cache(tmp_path, monkeypatch):
    (tmp_path / "siteanalysis.toml").write_text("")
    ring = [p for p in shots(plane(2), 15, 150) if max(abs(p[0] - X0), abs(p[1] - Y0)) > 70]
    first = Surface(path := pnezd(tmp_path, ring))
    with monkeypatch.context() as later_run:
        later_run.setattr(conversion, "_DONE", {})
        later_run.setattr(conversion, "read_placed_survey", None)
        again = Surface(path)
    np.testing.assert_array_equal(again.grid.values, first.grid.values)
    assert (again.doubts, list(again.log)) == (first.doubts, list(first.log))
    assert again.is_unknown_at(0, 0)

    pnezd(tmp_path, [(x, y, z + 1) for x, y, z in ring])
    assert Surface(path).at(120, 120) == pytest.approx(first.at(120, 120) + 1, abs=0.01)


@pytest.mark.parametrize(
    ("percent", "interval", "complete", "outcome"),
    [
        (3, 1, False, "no"),
        (11, 1, False, "no"),
        (11.8, 1, False, "undetermined"),
        (11.8, 1, True, "no"),
        (13, 1, False, "yes"),
        (8, 5, False, "undetermined"),
        (14, 2, False, "yes"),
    ],
)
def test_the_slope_finding_on_contours(job, percent, interval, complete, outcome):
    job.top["crs"] = COUNTY
    contours(job.folder, plane(percent), interval=interval)
    job.layers["dem"] = {"path": "topo.dxf", "survey_complete": complete}
    result = job.run()
    assert finding(result, "140-5B").outcome == outcome
    if outcome == "undetermined":
        assert "survey_complete" in finding(result, "140-5B").question


def frustum_cuyd(low_side_ft, high_side_ft, height_ft):
    low, high = low_side_ft**2, high_side_ft**2
    return height_ft * (low + high + math.sqrt(low * high)) / 3 / 27


def pad_of_contours(space):
    for step in range(5):
        outline = [corner[:2] for corner in square(42 - 3 * step, 0)]
        space.add_lwpolyline(outline, close=True, dxfattribs=TOPO | {"elevation": 900 + step})


def pad_of_breaklines(space):
    for half_ft, z in ((42, 900), (30, 904)):
        space.add_polyline3d(square(half_ft, z), close=True, dxfattribs=TOPO)


def pad_faces():
    low, high = square(42, 900), square(30, 904)
    return [high, *([low[i - 1], low[i], high[i], high[i - 1]] for i in range(4))]


def pad_of_a_mesh(space):
    with space.add_mesh(TOPO).edit_data() as mesh:
        for face in pad_faces():
            mesh.add_face(face)


def pad_of_a_polygon_mesh(space):
    mesh, places = space.add_polymesh((4, 4), TOPO), (-42, -30, 30, 42)
    for i, j in np.ndindex(4, 4):
        is_top = i in (1, 2) and j in (1, 2)
        mesh.set_mesh_vertex((i, j), (X0 + places[i], Y0 + places[j], 904 if is_top else 900))


def pad_in_a_block(space):
    pad_of_contours(space.doc.blocks.new("surface"))
    space.add_blockref("surface", (0, 0), TOPO)


@pytest.mark.parametrize(
    "draw",
    [
        pad_of_contours,
        pad_of_breaklines,
        pad_of_a_mesh,
        pad_of_a_polygon_mesh,
        pad_in_a_block,
        lambda space: space.add_polyface(TOPO).append_faces(pad_faces()),
        lambda space: [space.add_3dface(face, TOPO) for face in pad_faces()],
    ],
    ids=["contours", "breaklines", "mesh", "polygon mesh", "block", "polyface", "3D faces"],
)
def test_a_pad_has_the_volume_of_its_frustum(tmp_path, draw):
    grid = Surface(drawn(tmp_path, draw), GradingLayer).grid
    cuyd = np.nansum(np.maximum(grid.values - 900, 0)) * grid.cell_sqft / 27
    assert cuyd == pytest.approx(frustum_cuyd(84, 60, 4), rel=0.02)


def test_a_pad_may_be_higher_than_its_last_contour(job):
    """As drawn it holds 313 cu yd. With its top 0.9 ft higher it would hold over 400."""

    def draw(space):
        for step in range(3):
            outline = [corner[:2] for corner in square(35.5 - 3 * step, 0)]
            space.add_lwpolyline(outline, close=True, dxfattribs=TOPO | {"elevation": 900 + step})

    job.dem(plane(0))
    job.footprint(rectangle(71, 71))
    job.top["crs"] = COUNTY
    job.proposal |= {"cut_fill_cuyd": None, "other_earthwork_cuyd": 0}
    job.proposal["grading"] = {"path": drawn(job.folder, draw).name}
    earthwork = finding(job.run(), "140-5C")
    assert earthwork.outcome == "undetermined"
    assert earthwork.value == pytest.approx(frustum_cuyd(71, 59, 2), rel=0.02)
    job.proposal["grading"]["survey_complete"] = True
    assert finding(job.run(), "140-5C").outcome == "no"


def test_a_spot_that_a_tin_misses_is_a_doubt(tmp_path):
    def draw(space):
        space.add_3dface(square(50, 900), TOPO)
        space.add_point((X0, Y0, 903), TOPO)

    assert [doubt.error_ft for doubt in Surface(drawn(tmp_path, draw)).doubts] == [3]


def test_cut_and_fill_between_two_sets_of_contours(job):
    """The mound is a paraboloid 5 ft high and 70 ft in radius, which holds half of its cylinder."""
    contours(job.folder, plane(4))
    mound = lambda x, y: plane(4)(x, y) + np.maximum(5 - (x**2 + y**2) / 980, 0)  # noqa: E731
    contours(job.folder, mound, "finished.dxf", half_ft=100)
    job.footprint(rectangle(150, 150))
    job.site["crs"], job.layers["dem"] = COUNTY, "topo.dxf"
    job.proposal |= {"grading": "finished.dxf", "cut_fill_cuyd": None, "other_earthwork_cuyd": 0}
    result = job.run()
    cuyd = math.pi * 70**2 * 5 / 2 / 27
    assert finding(result, "140-5C").value == pytest.approx(cuyd, rel=0.05)


def test_exploded_contours_are_the_same_contours(tmp_path):
    document = ezdxf.readfile(contours(tmp_path, plane(1, 200)))
    for contour in document.modelspace().query("LWPOLYLINE"):
        contour.explode()
    document.save()
    assert Surface(tmp_path / "topo.dxf").misfit_ft(plane(1, 200)) < 0.02


def test_the_contours_of_two_surfaces_together_are_refused(tmp_path):
    document = ezdxf.readfile(contours(tmp_path, plane(3)))
    for contour in ezdxf.readfile(contours(tmp_path, plane(3, 250), "other.dxf")).modelspace():
        document.modelspace().add_foreign_entity(contour)
    document.save()
    with pytest.raises(InputError, match="may be of two surfaces"):
        Surface(tmp_path / "topo.dxf")


def test_a_breakline_and_a_spot_height_are_kept_among_contours(tmp_path):
    path = contours(tmp_path, plane(2))
    document = ezdxf.readfile(path)
    space = document.modelspace()
    space.add_point((X0 + 50, Y0 + 25, 900.9), TOPO)
    space.add_line((X0 - 60, Y0 + 10, 900.05), (X0 - 60, Y0 + 40, 900.2), TOPO)
    document.save()
    assert Surface(path).at([50, -60], 25) == pytest.approx([900.9, 900.125], abs=0.06)


def test_spots_as_blocks_crosses_and_written_heights(tmp_path):
    def draw(space):
        symbol = space.doc.blocks.new("shot")
        symbol.add_circle((0, 0), 1)
        for number, (x, y, z) in enumerate(shots(plane(3))):
            if number % 7 == 0:
                space.doc.blocks.new(f"point {number}").add_circle((x, y, z), 1)
                space.add_blockref(f"point {number}", (0, 0), TOPO)
            elif number % 5 == 0:
                space.add_line((x - 1, y, z), (x + 1, y, z), TOPO)
                space.add_line((x, y - 1, z), (x, y + 1, z), TOPO)
            elif number % 3 == 0:
                space.add_blockref("shot", (x, y, z), TOPO)
            elif number % 3 == 1:
                space.add_blockref("shot", (x, y), TOPO).add_attrib("ELEV", f"{z:.2f}")
            else:
                space.add_point((x, y), TOPO)
                space.add_text(f"x {z:.2f}", dxfattribs=TOPO | {"insert": (x + 1, y), "height": 2})

    surface = Surface(drawn(tmp_path, draw))
    assert surface.misfit_ft(plane(3)) < 0.01
    assert not any("no height" in sentence for sentence in surface.log.assumptions)


@pytest.mark.parametrize("name", ["c.gpkg", "c.shp", "c.geojson"])
@pytest.mark.parametrize("column", ["ELEV", "Contour", None])
def test_contours_in_a_gis_layer(tmp_path, name, column):
    levels = np.arange(895.0, 906)
    lines = [translate(line((-150, 25 * n), (150, 25 * n)), *ORIGIN) for n in levels - 900]
    shapes = lines if column else shapely.force_3d(lines, levels)
    table = geopandas.GeoDataFrame({column: levels} if column else {}, geometry=shapes, crs=COUNTY)
    table.to_crs(4326 if name == "c.geojson" else COUNTY).to_file(tmp_path / name)
    assert Surface(tmp_path / name, crs=None).misfit_ft(plane(4)) < 0.02


def test_spots_from_another_file_join_the_contours(tmp_path):
    more = pnezd(tmp_path, [(X0 + 50, Y0 + 25, 900.9)])
    surface = Surface(contours(tmp_path, plane(2)), more_files=[{"path": more}])
    assert surface.at(50, 25) == pytest.approx(900.9, abs=0.06)


POINT_FILES = {
    "PNEZD": {},
    "PENZD": {"form": "{p},{e:.3f},{n:.3f},{z:.3f},GND"},
    "spaces": {"form": "{p}  {n:.3f} {e:.3f} {z:.3f} EDGE OF 12 FT DRIVE", "name": "a.txt"},
    "tabs and names": {"form": "CP{p}\t{n:.3f}\t{e:.3f}\t{z:.3f}", "name": "a.txt"},
    "XYZ": {"form": "{e:.3f} {n:.3f} {z:.3f}", "name": "a.xyz"},
    "NEZ": {"form": "{n:.3f},{e:.3f},{z:.3f}"},
    "inch marks": {"form": '{p},{n:.3f},{e:.3f},{z:.3f},"12 OAK, DEAD'},
    "thousands": {"form": '{p},"{n:,.3f}","{e:,.3f}",{z:.3f},GND'},
    "a title": {"head": "Job 2027-14, invented\n# 1, 2, 3, 4\n\n"},
    "a header": {"head": "Elev (ft),Easting,Northing\n", "form": "{z:.3f},{e:.3f},{n:.3f}"},
}


@pytest.mark.parametrize("case", POINT_FILES)
def test_point_files_as_surveyors_write_them(tmp_path, case):
    path = pnezd(tmp_path, shots(plane(3, 200)), **POINT_FILES[case])
    assert Surface(path).misfit_ft(plane(3, 200)) < 0.01


@pytest.mark.parametrize("thousands", ["", ".", " ", "\N{NO-BREAK SPACE}"])
def test_a_point_file_with_decimal_commas(tmp_path, thousands):
    path = pnezd(tmp_path, shots(plane(3)), "{p};{n:,.3f};{e:,.3f};{z:.3f};GND")
    marks = str.maketrans({".": ",", ",": thousands})
    path.write_text(path.read_text().translate(marks), encoding="utf-8")
    assert Surface(path).misfit_ft(plane(3)) < 0.01


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,5000,5000,99\n2,5100,5000,98\n3,5000,5100,97", "northings cannot be told"),
        ("1,505800,724400,900\n2,505900,724400,9O1\n3,505800,724500,902", "line 2 has '9O1'"),
        ("1,505800,724400,900\n2,505900,724400,901\n3,505800", "line 3 has ''"),
        ("1,505800,724400,IRON\n2,505900,724400,IRON", "no columns of northing"),
        ("1,505800,724400,900\n2,505900,724400,901", "too few"),
        ("1,505800,724400,900\n2,505900,724400,901\n3,506000,724400,902", "cover"),
        ("1,505800,724400,0\n2,505900,724400,0\n3,505800,724500,0", "all that is there is at zero"),
    ],
)
def test_point_files_that_are_refused(tmp_path, text, said):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=said):
        Surface(tmp_path / "a.csv")


def test_a_lot_corner_with_no_height_is_left_out(tmp_path):
    points = [*shots(plane(3)), (X0 + 10, Y0 + 10, 0), (X0 + 30, Y0 + 10, -99999)]
    surface = Surface(pnezd(tmp_path, points))
    assert surface.misfit_ft(plane(3)) < 0.01
    assert "2 spot(s) with no height" in " ".join(surface.log.assumptions)


@pytest.mark.parametrize("wrong_ft", [90.03, 9003, 930.3])
def test_a_mistyped_height_is_left_out_and_doubted(tmp_path, wrong_ft):
    path = pnezd(tmp_path, [*shots(plane(3)), (X0 + 10, Y0 + 10, wrong_ft)])
    surface = Surface(path)
    assert surface.misfit_ft(plane(3)) < 0.01
    assert surface.is_unknown_at(10, 10)
    assert not surface.is_unknown_at(-60, -60)
    assert not Surface(path, odd_heights="drop").is_unknown_at(10, 10)
    assert Surface(path, odd_heights="keep").misfit_ft(plane(3)) > 20


def test_an_invert_is_not_the_ground(tmp_path):
    path = pnezd(tmp_path, shots(plane(3)))
    path.write_text(path.read_text() + f"900,{Y0 + 10},{X0 + 10},894.3,STM MH INV\n")
    surface = Surface(path, survey_complete=True)
    assert surface.misfit_ft(plane(3)) < 0.01
    assert [doubt.error_ft for doubt in surface.doubts] == [pytest.approx(6, abs=0.01)]


def test_a_contour_that_lost_its_elevation_is_a_doubt(tmp_path):
    document = ezdxf.readfile(contours(tmp_path, plane(10)))
    document.modelspace().query("*[elevation==900]").first.dxf.elevation = 0
    document.save()
    surface = Surface(tmp_path / "topo.dxf")
    assert surface.misfit_ft(plane(10)) < 0.02
    assert surface.is_unknown_at(0, 0)


def write_tin(path, points, size):
    numbered = "".join(f'<P id="{n}">{y} {x} {z}</P>' for n, (x, y, z) in enumerate(points))
    starts = [i * size + j for i, j in np.ndindex(size - 1, size - 1)]
    faces = "".join(f"<F>{n} {n + 1} {n + size + 1} {n + size}</F>" for n in starts)
    path.write_text(
        '<LandXML><Units><Imperial linearUnit="foot"/></Units><Surfaces><Surface name="FG">'
        f"<Definition><Pnts>{numbered}</Pnts><Faces>{faces}</Faces></Definition></Surface>"
        "</Surfaces></LandXML>"
    )


def test_a_tin_with_one_point_at_zero(job):
    """One foot of fill on 2,000 sq ft is 74 cu yd. The zero would add thousands."""
    points = shots(lambda x, y: plane(2)(x, y) + 1, 10, 30)
    points[24] = (*points[24][:2], 0)
    write_tin(job.folder / "fg.xml", points, 7)
    job.top["crs"] = COUNTY
    job.proposal |= {"grading": "fg.xml", "cut_fill_cuyd": None, "other_earthwork_cuyd": 0}
    result = job.run()
    assert result.measurements.fill_cuyd == pytest.approx(2000 / 27, rel=0.01)
    assert finding(result, "140-5C").outcome == "undetermined"
    assert "odd_heights" in finding(result, "140-5C").question
    job.proposal["grading"] = {"path": "fg.xml", "odd_heights": "drop"}
    assert finding(job.run(), "140-5C").outcome == "no"


def test_two_surfaces_on_one_layer_are_refused(tmp_path):
    def draw(space):
        for z in (900, 903):
            space.add_3dface(square(50, z), TOPO)

    with pytest.raises(InputError, match="lie over one another"):
        Surface(drawn(tmp_path, draw))


def test_of_several_layers_with_heights_none_is_taken_unasked(tmp_path):
    document = ezdxf.readfile(contours(tmp_path, plane(2)))
    document.modelspace().add_circle((X0, Y0), 5, {"layer": "TREES"})
    document.save()
    assert Surface(tmp_path / "topo.dxf").misfit_ft(plane(2)) < 0.02
    document.modelspace().add_circle((X0, Y0, 903), 5, {"layer": "C-TOPO"})
    document.save()
    with pytest.raises(InputError, match="Choose from C-TOPO, V-TOPO"):
        Surface(tmp_path / "topo.dxf")


def as_float_grid(job):
    with rasterio.open(job.folder / "dem.tif") as dem:
        profile, heights = dem.meta | {"driver": "EHdr", "nodata": -9999}, dem.read()
    with rasterio.open(job.folder / "dem.flt", "w", **profile) as out:
        out.write(heights)
    job.layers["dem"] = "dem.flt"


def test_an_esri_float_grid(job):
    as_float_grid(job)
    assert finding(job.run(), "140-5B").value == 2
    (job.folder / "dem.flt").write_bytes((job.folder / "dem.flt").read_bytes()[:-4000])
    with pytest.raises(InputError, match="cut short"):
        job.run()
    (job.folder / "dem.hdr").unlink()
    with pytest.raises(InputError, match=r"needs dem\.hdr"):
        job.run()


def test_nothing_beside_a_float_grid_is_followed(job, serve):
    server = serve(lambda request: (404, b"", {}))
    as_float_grid(job)
    for suffix in (".ovr", ".flt.ovr"):
        (job.folder / f"dem{suffix}").write_text(
            '<VRTDataset rasterXSize="50" rasterYSize="50"><VRTRasterBand dataType="Float32">'
            f"<SimpleSource><SourceFilename>/vsicurl/{server.url}/a.tif</SourceFilename>"
            "</SimpleSource></VRTRasterBand></VRTDataset>"
        )
    dem = Elevation(HeightLayer(path=job.folder / "dem.flt"), "dem", InputLog())
    assert np.nanmean(dem.read(FRAME, dem.extent(FRAME), 2500).values) == pytest.approx(
        900, abs=0.3
    )
    assert server.requests == []


@pytest.mark.slow
def test_a_real_contour_sheet_passes_through_its_contours(real):
    path, layers = real / "cad_exports/contour_sheet.dxf", ["F0017111", "F0017114"]
    layer = HeightLayer(path=path, layer=layers, crs="EPSG:5186", z_units="m")
    surface = Elevation(layer, "layers.dem", InputLog())
    grid = surface.read(system := surface.tiles[0].system, surface.extent(system))
    lines = [each for each in ezdxf.readfile(path).modelspace() if each.dxf.layer in layers]
    points = np.array([vertex.xyz for each in lines for vertex in each.vertices_in_wcs()])
    errors_m = np.abs(grid.sample(points[:, :2]) * 0.3048 - points[:, 2])
    assert np.isfinite(errors_m).mean() > 0.98
    assert np.nanpercentile(errors_m, 99) < 0.5
    assert -0.5 < np.nanmin(grid.values) * 0.3048 < np.nanmax(grid.values) * 0.3048 < 40.5


def test_a_real_field_book_is_described(real):
    """The file's text has 2,896 CgPoint elements."""
    [points, *_] = check_file(real / "landxml/Partridge_Survey.xml").inputs
    assert (points.layer, points.units) == ("CgPoints", "feet")
    assert "2,896 spot heights" in points.contents


@pytest.mark.slow
@pytest.mark.parametrize("name", DEMS)
def test_contours_give_back_the_findings_of_their_dem(real, tmp_path_factory, name):
    folders = (tmp_path_factory.mktemp("survey") for _ in range(10))
    counts = tally([p for n, f in enumerate(folders) for p in run_survey(real, name, n, f)])
    assert counts["false no"] == 0
    assert counts["same 140-5B"] >= 95
    assert abs(counts["error of the total"]) <= 0.05
