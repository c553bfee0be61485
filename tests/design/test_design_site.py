"""`design`, where the paving can stay as it is."""

import json
import re
import shutil
import tomllib
from xml.etree import ElementTree

import ezdxf
import geopandas
import numpy as np
import pytest
import shapely

import siteanalysis
from tests.builders import ORIGIN, finding, line, plane, rectangle, run_command, valley
from tests.design.lot import BUILDING, LOT, PAVING, Lot, said
from tests.surface_check import Surface, all_faults, shortfalls, unmet

FILES = {"site.toml", "grading.tif", "grading.xml", "design.gpkg", "design.dxf", "result.json"}


@pytest.fixture
def lot(tmp_path):
    return Lot(tmp_path)


@pytest.fixture(scope="module")
def designed(tmp_path_factory):
    lot = Lot(tmp_path_factory.mktemp("lot"))
    lot.site["cold_water"] = True
    return lot, lot.design()


def test_a_layout_that_fails_gets_a_pond_that_passes(designed):
    lot, result = designed
    assert finding(lot.run(), "140-11B(3)").outcome == "no"
    assert unmet(result) == []
    assert shortfalls(result) == []
    assert {"140-10C(1)(b)", "140-11B(1)(a)", "140-11B(3)"} <= {f.section for f in result.findings}
    assert [pond.kind for pond in result.runoff.ponds] == ["wet"]
    assert all_faults(lot.out, lot.folder / "paving.gpkg") == []
    pond = lot.layer("ponds")
    assert LOT.buffer(-10).contains(pond)
    assert pond.distance(PAVING) > 5
    assert pond.contains(lot.layer("forebays"))


def test_water_enters_by_the_forebay_and_leaves_far_from_it(designed):
    lot, result = designed
    surface = Surface(lot.out)
    forebay = surface.shape("forebays", "Forebay of Wet Pond 1")
    inflows = [r.name for r in result.runoff.reaches if r.to == "Wet Pond 1"]
    assert inflows
    for name in inflows:
        assert forebay.contains(shapely.get_point(surface.shape("pipes", name), -1))
    assert forebay.distance(shapely.get_point(surface.shape("pipes", "Outfall 1"), 0)) > 20


def test_the_verdict_is_that_of_site_on_the_files(designed, tmp_path):
    lot, _ = designed
    assert {path.name for path in lot.out.iterdir()} >= FILES | {"map.html"}
    siteanalysis.analyze_site(lot.out, tmp_path)
    assert (tmp_path / "result.json").read_bytes() == (lot.out / "result.json").read_bytes()
    assert not list(lot.folder.glob(".*.design"))


def test_the_same_input_gives_the_same_design(designed):
    lot, _ = designed
    siteanalysis.design_site(lot.folder, lot.folder / "again")
    for name in FILES:
        assert (lot.folder / "again" / name).read_bytes() == (lot.out / name).read_bytes(), name


def test_the_design_goes_back_into_the_permits(designed):
    lot, result = designed
    limits = lot.layer("limits")
    assert limits.contains(lot.layer("ponds") | PAVING)
    assert result.measurements.disturbed_area_sqft == pytest.approx(limits.area, rel=0.001)
    assert finding(result, "140-5C").outcome == "yes"
    assert "taken to follow the existing ground" in said(result)
    assert "for an engineer to review and seal" in said(result)
    assert "the program's own" in said(result)


def test_trout_water_gets_a_crib_for_the_first_half_inch(designed):
    lot, result = designed
    needed_sqft = PAVING.area * 0.5 / 12 / 0.4 / 4
    assert needed_sqft <= lot.layer("stone_cribs").area < 1.1 * needed_sqft
    # It is in no fill, since stone in the pond's bank would leak.
    crib = Surface(lot.out)
    rows, cols = np.nonzero(crib.mask(crib.layers["stone_cribs"].union_all(), -1))
    x, y = np.subtract(np.transpose(crib.transform @ (cols + 0.5, rows + 0.5)), ORIGIN).T
    assert (crib.z[rows, cols] - plane(4)(x, y)).max() < 0.3
    assert "Stone crib" in finding(result, "140-11B(6)").statement
    assert finding(result, "140-11B(6)").outcome == "undetermined"


def test_erosion_control_is_laid_out(designed):
    lot, result = designed
    assert lot.layer("tracking_pad").area == pytest.approx(50 * 24, rel=0.01)
    assert lot.layer("limits").buffer(0.5).contains(lot.layer("silt_fence"))
    assert "When does the work start?" in said(result)
    assert result.soil_loss.worst_year_tons_per_acre <= 7.5


def test_the_landxml_and_the_dxf_hold_the_grid_s_surface(designed):
    lot, _ = designed
    root, surface = ElementTree.parse(lot.out / "grading.xml"), Surface(lot.out)
    yxz = np.array([point.text.split() for point in root.iterfind(".//{*}P")], float)
    faces = np.array([face.text.split() for face in root.iterfind(".//{*}F")], int) - 1
    [mesh] = ezdxf.readfile(lot.out / "design.dxf").modelspace().query("MESH")
    in_dxf = np.array(mesh.vertices)[np.array([list(face) for face in mesh.faces])]
    for corners in (yxz[:, [1, 0, 2]][faces], in_dxf):
        middles = corners.mean(axis=1)
        assert np.abs(surface.heights_ft(middles) - middles[:, 2]).max() < 0.25
        area = shapely.union_all(shapely.polygons(corners[..., :2]))
        assert area.contains(surface.shape("ponds", "Wet Pond 1"))


@pytest.mark.parametrize(
    "grading", ['{path = "grading.xml"}', '{path = "design.dxf", layer = "C-TINN"}']
)
def test_site_reads_either_back_to_the_same_pond(designed, grading):
    lot, result = designed
    text = (lot.out / "site.toml").read_text(encoding="utf-8")
    [old] = [each for each in text.splitlines() if each.startswith("grading = ")]
    copy = shutil.copytree(lot.out, lot.folder / f"as {grading[9:15]}")
    new = f'grading = {grading[:-1]}, crs = "EPSG:7599"}}'
    (copy / "site.toml").write_text(text.replace(old, new), encoding="utf-8")
    [pond], [first] = siteanalysis.analyze_site(copy).runoff.ponds, result.runoff.ponds
    assert pond.pool_sqft == pytest.approx(first.pool_sqft, rel=0.03)
    assert pond.storms[-1].peak_stage_ft == pytest.approx(first.storms[-1].peak_stage_ft, abs=0.1)


def test_a_pond_keeps_to_its_pin_and_off_an_easement(lot):
    pin, easement = shapely.Point(-100, -110), rectangle(150, 160, 110, -110)
    lot.brief |= {"pond_at": lot.shapes("pin", pin), "keep_clear": lot.shapes("clear", easement)}
    lot.passes()
    assert lot.layer("ponds").contains(pin)
    assert not lot.layer("limits").intersects(easement.buffer(-5))


@pytest.mark.parametrize(
    ("practice", "group"), [("buried", "C"), ("infiltration", "B"), ("bioretention", "B")]
)
def test_the_engineer_chooses_the_practice(tmp_path, practice, group):
    lot = Lot(tmp_path, group=group)
    lot.site["existing_cover"], lot.brief["practice"] = "row_crops", practice
    result = lot.passes()
    assert {pond.kind for pond in result.runoff.ponds} == {practice}
    assert not lot.layer("ponds").intersects(BUILDING)
    assert ("conditional on a boring" in said(result)) == (practice != "buried")
    assert ("Is any private well" in said(result)) == (practice != "buried")


@pytest.mark.parametrize(
    ("brief", "depths", "reason"),
    [
        ({"fuelling": True}, {}, "fuelling or industrial"),
        ({"private_well_ft": 60}, {}, "a private well is 60 ft away, and has to be 100"),
        ({}, {"depth_to_bedrock_ft": 1}, "too deep for the rock"),
    ],
)
def test_nothing_soaks_in_where_it_may_not(tmp_path, brief, depths, reason):
    lot = Lot(tmp_path, group="B")
    lot.brief |= brief | {"practice": "infiltration"}
    lot.top["practices"] = depths
    result = lot.design()
    assert result.runoff.ponds == []
    assert reason in shortfalls(result)[0]


def test_the_meadow_that_is_sown_counts_in_the_trials(tmp_path):
    # Meadow on group A has a curve number of 30, and a lawn 39, whose runoff nothing here may add.
    lot = Lot(tmp_path, group="A")
    lot.footprint(LOT)
    lot.brief["regrade"] = False
    areas = [area for area in lot.passes().runoff.subareas if area.condition == "post"]
    assert {area.cn for area in areas if not (area.passes or area.impervious_acres)} == {30}


def test_a_dry_basin_is_refused_for_its_sediment_and_not_its_size(lot):
    lot.brief["practice"] = "dry"
    reasons = " ".join(shortfalls(lot.design()))
    assert "A dry basin earns no credit for sediment, and 80% has to be retained" in reasons
    assert "large enough" not in reasons


def test_level_ground_gets_no_pass_and_is_told_what_binds(tmp_path, capsys):
    lot = Lot(tmp_path, plane(0.02))
    lot.brief["regrade"] = False
    assert run_command("design", lot.write(), "-o", lot.out) == 0
    result = siteanalysis.SiteResult.model_validate_json((lot.out / "result.json").read_bytes())
    assert finding(result, "140-11B(3)").outcome == "no"
    assert "Raise the lowest of that ground by" in shortfalls(result)[0]
    assert "THIS DESIGN FALLS SHORT" in capsys.readouterr().out


def test_a_drive_that_dams_a_valley_gets_a_culvert(tmp_path):
    ground, lot = valley(), Lot(tmp_path, valley())
    road_ft = ground(0, 0) + 5
    lot.proposal["grading"] = lot.dem(
        lambda x, y: np.maximum(ground(x, y), road_ft - (np.abs(y) - 8).clip(0) / 3),
        "finished.tif",
        cell=2,
        half_ft=200,
    )
    lot.footprint(rectangle(380, 60))
    lot.proposal |= {"impervious": None, "land_use": "one_two_family", "longest_drive_ft": 370}
    lot.proposal |= {"drives": lot.shapes("drive", line((-185, 0), (185, 0)))}
    lot.proposal["new_impervious_sqft"] = 370 * 12
    lot.storms["depths_in"] = {"25": 4.9}
    result = lot.design()
    [culvert] = result.runoff.reaches
    [storm] = [each for each in culvert.storms if each.years == 25]
    assert (culvert.kind, storm.overtopping_cfs) == ("culvert", 0)
    assert storm.discharge_cfs > 10
    assert lot.layer("pipes").crosses(line((-20, 0), (20, 0)))
    # One size smaller would put that storm over the road.
    path = lot.out / "site.toml"
    text = path.read_text(encoding="utf-8")
    inches = tomllib.loads(text)["reach"][0]["diameter_in"]
    smaller = text.replace(
        f"diameter_in = {inches}", f"diameter_in = {inches - 3 - 3 * (inches > 30)}"
    )
    path.write_text(smaller, encoding="utf-8")
    [culvert] = siteanalysis.analyze_site(path).runoff.reaches
    assert next(each for each in culvert.storms if each.years == 25).overtopping_cfs > 0


def test_a_draw_within_the_limits_is_fenced_along_both_banks(tmp_path):
    lot = Lot(tmp_path, valley(4, 1))
    lot.footprint(rectangle(120, 200))
    lot.proposal["impervious"] = lot.shapes("paving", rectangle(20, 20, 48, 0))
    lot.proposal["land_use"] = "one_two_family"
    lot.brief.clear()
    lot.design()
    fence = lot.layer("silt_fence")
    assert not fence.intersects(line((0, -200), (0, 200)))
    for side in (1, -1):
        assert (fence & rectangle(20, 80, 12 * side, -60)).length > 70


@pytest.mark.parametrize("fall_pct", [6, 0.3])
def test_drawn_sewers_get_inverts_if_they_reach_daylight(tmp_path, fall_pct):
    lot = Lot(tmp_path, plane(fall_pct))
    sewers = line((-80, 60), (0, 40)), line((60, 50), (0, 40)), line((0, 40), (0, -60))
    lot.proposal |= {"storm_sewers": lot.shapes("sewers", *sewers), "land_use": "one_two_family"}
    lot.proposal["impervious"] = lot.shapes("paving", rectangle(180, 80, 0, 60))
    lot.design()
    reaches = tomllib.loads((lot.out / "site.toml").read_text("utf-8"))["reach"]
    _, lead, main = sorted(reaches, key=lambda reach: reach["length_ft"])
    if fall_pct < 1:
        assert "invert_ft" not in lead | main
        return
    # The ground is at 903.6 ft over the lead's inlet, and at 896.4 ft where the main ends.
    assert lead["rim_ft"] == pytest.approx(903.6, abs=0.02)
    assert lead["invert_ft"] + lead["diameter_in"] / 12 <= 903.6 - 2 + 0.02
    assert main["invert_ft"] <= lead["outlet_invert_ft"]
    assert main["outlet_invert_ft"] == pytest.approx(896.4, abs=0.02)


def test_a_stated_schedule_that_passes_and_a_users_words_are_kept(lot):
    schedule = [{"start": "2027-10-01", "cover": "bare"}, {"start": "2027-10-20", "cover": "sod"}]
    lot.top |= {"name": 'The "Mill" <b> \\ Lot', "soil_loss": {"schedule": schedule}}
    lot.proposal["cut_fill_cuyd"] = 1000
    result = lot.passes()
    written = tomllib.loads((lot.out / "site.toml").read_text(encoding="utf-8"))
    assert json.loads(json.dumps(written["soil_loss"]["schedule"], default=str)) == schedule
    assert result.name == 'The "Mill" <b> \\ Lot'
    assert written["proposal"]["cut_fill_cuyd"] > 1200


def test_an_outlet_that_a_reach_names_keeps_its_name(tmp_path):
    lot = Lot(tmp_path, lambda x, y: 900 - 0.04 * np.abs(x - 30) + 0.01 * y)
    sizes = {"side_slope": 3, "depth_ft": 3, "length_ft": 99, "slope_pct": 1, "manning_n": 0.03}
    lot.top["reach"] = [{"name": "Road", "kind": "ditch", "receives": "Outlet 2", **sizes}]
    before = lot.run().to_geodataframe("outlets").set_index("name").geometry
    after = lot.design().to_geodataframe("outlets").set_index("name").geometry
    assert before.distance(after[before.index]).max() < 1
    assert lot.layer("outlets").geom_type == "MultiPoint"


def test_the_figures_are_replaceable(lot):
    (lot.folder / "own.toml").write_text("Freeboard-ft = 2\n", encoding="utf-8")
    lot.brief["defaults"] = "own.toml"
    [pond] = lot.passes().runoff.ponds
    assert pond.top_ft - pond.spillway_ft >= 2


@pytest.mark.parametrize(
    ("table", "key", "value", "words"),
    [
        ("site", "boundary", None, "needs the property"),
        ("brief", "practice", "swamp", "practice"),
        ("brief", "defaults", "none.toml", "none.toml"),
    ],
)
def test_bad_input_names_its_cause(lot, table, key, value, words):
    getattr(lot, table)[key] = value
    with pytest.raises(siteanalysis.InputError, match=words):
        lot.design()
    assert not lot.out.exists()


def test_the_site_file_is_never_replaced(lot):
    path = lot.write()
    with pytest.raises(siteanalysis.InputError, match="would replace the site file"):
        siteanalysis.design_site(path, lot.folder)


@pytest.mark.slow
@pytest.mark.parametrize("job", ["retail/no_pond.toml", "plat/no_pond.toml", "redevelopment"])
def test_the_shared_jobs_get_designs_that_pass(shared, tmp_path, job):
    result = siteanalysis.design_site(shared / "jobs" / job, tmp_path / "out")
    assert (unmet(result), shortfalls(result)) == ([], [])
    assert Surface(tmp_path / "out").faults() == []
    assert all(each.outcome == "yes" for each in result.findings if each.section == "140-11B(2)")
    assert "crosses or overlaps itself" not in said(result)
    assert "finished grade: flow is concentrated" not in said(result)
    assert ("have an outlot or an easement" in said(result)) == job.startswith("plat")
    if job.startswith("plat"):
        # Each pond has a drawn outfall of 75 ft, one of which ends higher than it starts.
        reaches = tomllib.loads((tmp_path / "out" / "site.toml").read_text("utf-8"))["reach"]
        drawn = {reach["name"] for reach in reaches if reach["length_ft"] == 75}
        assert drawn == {pond.to for pond in result.runoff.ponds if pond.kind == "wet"}
        storms = [storm for reach in result.runoff.reaches for storm in reach.storms]
        assert not any(storm.overtopping_cfs for storm in storms if storm.years <= 10)
    if job == "redevelopment":
        [bed] = tomllib.loads((tmp_path / "out" / "site.toml").read_text("utf-8"))["pond"]
        roof_ft = bed["storage"][0]["invert_ft"] + bed["storage"][0]["depth_ft"]
        assert 0.3 < roof_ft - result.runoff.ponds[0].storms[-1].peak_stage_ft < 1
        pad, *others = (
            geopandas.read_file(tmp_path / "out" / "design.gpkg", layer=name).union_all()
            for name in ("tracking_pad", "sediment_traps", "ponds")
        )
        assert not shapely.intersects(pad, others).any()


@pytest.mark.slow
def test_a_culvert_that_is_given_is_kept_and_asked_about(shared):
    result = siteanalysis.design_site(shared / "jobs" / "driveway")
    assert "Can Drive culvert be larger? It is kept as it was given" in said(result)


@pytest.mark.slow
def test_the_driveway_without_its_culvert_gets_one_for_its_whole_draw(shared, tmp_path):
    job = shared / "jobs" / "driveway"
    lines = (job / "site.toml").read_text(encoding="utf-8").partition("[[reach]]")[0].splitlines()
    text = "\n".join(each for each in lines if not each.startswith("storm_sewers"))
    text = re.sub(r'"([^"]+\.(?:tif|dxf|xml|geojson))"', rf'"{job.as_posix()}/\1"', text)
    text = text.replace("[proposal]", "[proposal]\nnew_impervious_sqft = 7000")
    (tmp_path / "site.toml").write_text(text + "\n[storms.depths_in]\n25 = 4.9", encoding="utf-8")
    result = siteanalysis.design_site(tmp_path, tmp_path / "out")
    assert (unmet(result), shortfalls(result)) == ([], [])
    [culvert] = result.runoff.reaches
    areas = [area for area in result.runoff.subareas if area.condition == "post"]
    assert sum(a.acres for a in areas if a.to == culvert.name) == pytest.approx(66, rel=0.05)
    storm = next(each for each in culvert.storms if each.years == 25)
    # The lowest of the drive's crown, in the job's LandXML.
    assert (storm.overtopping_cfs, storm.headwater_elev_ft <= 1256.4) == (0, True)


def test_the_demo_shows_a_design_that_passes(demo):
    folder = demo[0] / "outputs" / "clinic"
    result = siteanalysis.SiteResult.model_validate_json((folder / "result.json").read_bytes())
    assert (unmet(result), shortfalls(result)) == ([], [])
    assert all_faults(folder, demo[0] / "sites" / "clinic" / "paving.gpkg") == []


@pytest.mark.parametrize(("is_complete", "outcome"), [(True, "no"), (False, "undetermined")])
def test_a_surface_that_leaves_grading_out_gives_no_firm_no(job, is_complete, outcome):
    job.proposal |= {"grading": "dem.tif", "cut_fill_cuyd": None, "other_earthwork_cuyd": 0}
    job.proposal["grading_complete"] = is_complete
    assert finding(job.run(), "140-5C").outcome == outcome


@pytest.mark.parametrize("is_sealed", [True, False])
def test_a_sealed_pipe_takes_no_water_along_its_line(lot, is_sealed):
    way = lot.shapes("pipe", line((-100, 0), (100, -10)))
    sizes = {"diameter_in": 24, "length_ft": 200, "slope_pct": 1, "manning_n": 0.013}
    lot.top["reach"] = [{"name": "A", "kind": "pipe", "line": way, "sealed": is_sealed, **sizes}]
    acres = sum(a.acres for a in lot.run().runoff.subareas if a.to == "A" and a.kind == "own")
    # The lot goes 200 ft up from the pipe, which is 200 ft long and has an inlet a few feet wide.
    assert acres < 0.1 if is_sealed else acres == pytest.approx(200 * 200 / 43560, rel=0.1)


@pytest.mark.parametrize(("sqft", "outcome"), [(20_000, "yes"), (200_000, "no")])
def test_a_vault_that_is_larger_than_its_site_passes_nothing(lot, sqft, outcome):
    floor_ft = float(plane(4)(0, -200)) - 3
    storage = [{"kind": "vault", "invert_ft": floor_ft, "area_sqft": sqft, "depth_ft": 9}]
    outlet = [{"kind": "orifice", "invert_ft": floor_ft + 3.5, "diameter_in": 3}]
    vault = {"name": "V", "receives": "Outlet 1", "storage": storage, "outlet": outlet}
    lot.top["pond"] = [vault | {"run_on_acres": 0}]
    assert finding(lot.run(), "140-11B(1)(a)").outcome == outcome


def test_a_ditch_falls_as_its_bed_does_beside_lower_ground(tmp_path):
    def ground(x, y):
        """A bench that falls 0.5% to the east, whose edge drops away only at its west end."""
        bank_ft = (-y - 5).clip(0) * (x < -120) * 0.6
        return 900 - 0.005 * x + 0.1 * np.abs(y).clip(0, 5) + 0.02 * y.clip(0) - bank_ft

    lot = Lot(tmp_path)
    lot.dem(ground, cell=2, half_ft=300)
    sizes = {"side_slope": 3, "depth_ft": 1, "length_ft": 300, "slope_pct": 0.5, "manning_n": 0.03}
    way = lot.shapes("ditch", line((150, 0), (-150, 0)))
    lot.top["reach"] = [{"name": "A", "kind": "ditch", "line": way, **sizes}]
    [ditch] = lot.run().to_geodataframe("reaches").geometry
    assert ditch.coords[-1][0] - ditch.coords[0][0] == pytest.approx(300, abs=1)
