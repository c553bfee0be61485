"""The design view's requests: whatever is changed, the page has what `site` makes of the files."""

import json
import shutil
import time
import tomllib

import numpy as np
import pytest

from siteanalysis import analyze_site
from siteanalysis.app.design.fields import FIELDS, as_stated, values_in
from siteanalysis.app.questions import plainly
from siteanalysis.schema.design_edits import Resize, SetKey
from siteanalysis.schema.started import Pick
from siteanalysis.workflows.workbench.bench import Workbench, whole_file
from siteanalysis.workflows.workbench.roles import add_pick
from siteanalysis.workflows.workbench.site_text import SiteText
from tests.app.test_counter import dxf_bytes, geojson_bytes, zipped
from tests.builders import line, rectangle
from tests.counter_study import LOTS, degrees

PLAN = {
    "V-PROP-LINE": LOTS["0806-01"],
    "C-LIMT": rectangle(170, 260, 200, 0),
    "C-PVMT": rectangle(90, 240, 235, 0),
    "MYSTERY": rectangle(20, 20, 150, 100),
}
FACTS = {
    "proposal.land_use": "commercial",
    "proposal.subdivision_plat": False,
    "site.existing_use": "agricultural",
    "site.existing_cover": "row_crops",
    "site.existing_impervious_sqft": 0,
}
POND = """
[[pond]]  # as the engineer typed it
name = "Pond"
outline = {path = "pond.geojson"}
stage_area = [[890, 6000], [896, 12000]]
start_ft = 892
[[pond.outlet]]
Kind = "orifice"
invert_ft = 892
Diameter-in = 4
[[pond.outlet]]
kind = "weir"
invert_ft = 894
length_ft = 6
"""


def dropped(counter, route, files, **query):
    (name, first), *others = files.items()
    sizes = json.dumps([(other, len(data)) for other, data in others])
    body = b"".join([*(data for _, data in others), first])
    return counter.post(f"design/{route}", body, name=name, others=sizes, **query)


class Site:
    def __init__(self, counter, folder):
        self.counter, self.name = counter, folder
        self.folder = counter.folder / "sites" / folder
        self.read()

    @property
    def query(self):
        return {"folder": self.name, "version": self.shown["version"]}

    @property
    def tables(self):
        return tomllib.loads((self.folder / "site.toml").read_text(encoding="utf-8"))

    def read(self, part=""):
        self.shown = self.counter.get("design/site", folder=self.name, part=part)
        return self.shown

    def edit(self, do, **edit):
        answer = self.counter.post("design/edit", {"do": do, **edit}, **self.query)
        if "refused" not in answer:
            self.shown = answer
        return answer.get("refused")

    def type_in(self, keys, more=""):
        text = SiteText(self.folder / "site.toml")
        for key, value in (keys | {"proposal.unsorted": None}).items():
            text.put(key, value)
        text.path.write_text(text.checked() + more, encoding="utf-8")
        self.read()

    def roles(self):
        layers = self.counter.get("design/layers", folder=self.name)
        return {layer["name"] or layer["file"]: layer["keys"] for layer in layers}

    def design(self):
        self.counter.post("design/design", {}, **self.query)
        while not (run := self.counter.get("design/progress", folder=self.name))["is_over"]:
            time.sleep(0.2)
        self.read()
        return run["refusal"]

    def assert_is_that_of_site(self):
        result = analyze_site(self.folder.with_name(self.shown["shown"]))
        check = self.shown["check"]
        assert [row["status"] for row in check["permits"]] == list(dict(result.permits).values())
        assert [row["statement"] for row in check["standards"]] == [
            plainly(finding.statement) for finding in result.findings if finding.kind == "standard"
        ]
        assert [[storm[1:3] for storm in outlet["storms"]] for outlet in check["peaks"]] == [
            [list(storm.governing_cfs) for storm in outlet.storms]
            for outlet in result.runoff.outlets
        ]


@pytest.fixture
def site(counter):
    return Site(counter, dropped(counter, "new", {"plan.dxf": dxf_bytes(**PLAN)}, site="Shop"))


@pytest.fixture
def ponded(site):
    """With its facts, a typed pond, and a sewer that is only drawn."""
    (site.folder / "pond.geojson").write_bytes(geojson_bytes(({}, rectangle(50, 240, 145, 0))))
    (site.folder / "storm.geojson").write_bytes(geojson_bytes(({}, line((260, 0), (168, 0)))))
    site.type_in(FACTS | {"proposal.storm_sewers": "storm.geojson"}, POND)
    return site


def test_dropped_layers_are_matched_and_corrected(site):
    assert site.roles() == {
        "V-PROP-LINE": ["site.boundary"],
        "C-LIMT": ["proposal.disturbance"],
        "C-PVMT": ["proposal.impervious"],
        "MYSTERY": ["proposal.unsorted"],
    }
    before = site.shown["version"]
    site.edit("roles", file="plan.dxf", layer="MYSTERY", keys=["proposal.impervious"])
    assert site.roles()["MYSTERY"] == ["proposal.impervious"]
    new_sqft = analyze_site(site.folder).measurements.new_impervious_sqft
    assert new_sqft == pytest.approx(90 * 240 + 20 * 20, abs=1)
    site.assert_is_that_of_site()
    site.edit("restore", version=before)
    assert site.roles()["MYSTERY"] == ["proposal.unsorted"]


def test_work_that_another_file_displaces_is_not_lost(site):
    roof = geojson_bytes(({}, rectangle(20, 20, 150, -100)))
    site.shown = dropped(site.counter, "add", {"new roof.geojson": roof}, **site.query)
    roles = site.roles()
    assert roles["new roof.geojson"] == ["proposal.impervious"]
    assert roles["C-PVMT"] == ["proposal.unsorted"]


def test_a_revised_drawing_takes_the_place_of_the_first(site):
    before, smaller = site.shown["version"], PLAN | {"C-PVMT": rectangle(50, 50, 235, 0)}
    del smaller["MYSTERY"]
    site.shown = dropped(site.counter, "add", {"plan.dxf": dxf_bytes(**smaller)}, **site.query)
    assert analyze_site(site.folder).measurements.new_impervious_sqft == pytest.approx(2500, abs=1)
    assert "unsorted" not in site.tables["proposal"]
    site.edit("restore", version=before)
    assert site.tables["proposal"]["impervious"]["path"] == "plan.dxf"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"plan.pdf": b"%PDF"}, "A PDF has no coordinates"),
        ({"site.toml": b"name = 'x'"}, "not a drawing"),
        ({"a.vrt": b"<VRTDataset/>"}, "not a drawing"),
        ({"a.dbf": b"x"}, "only part of a file"),
        ({"plan.dxf": b"nonsense"}, "plan.dxf: this cannot be read as a DXF"),
        ({"a.zip": zipped({"../a.shp": b"x"})}, "leads outside"),
    ],
)
def test_a_bad_drop_is_refused_and_leaves_nothing(counter, files, said):
    refusal = dropped(counter, "new", files, site="Bad")["refused"]
    assert said in refusal
    assert "_draft" not in refusal
    assert list((counter.folder / "sites").iterdir()) == []


def test_a_change_that_no_file_could_hold_is_refused(site):
    before = site.tables
    for key, value, said in [
        ("site.existing_cover", "../other.gpkg", "not a value"),
        ("layers.soils", "other.gpkg", "not a value"),
        ("settings.crs", "+init=file", "EPSG code"),
        ("design.private_well_ft", -4, "greater than or equal to 0"),
        ("project.start", "soon", "should be a date"),
        ("proposal.trenches.width_ft", 4, "No layer"),
    ]:
        assert said in site.edit("set", key=key, value=value)
    bow = [degrees(*xy) for xy in [(110, 0), (150, 40), (150, 0), (110, 40)]]
    assert "crosses itself" in site.edit("keep_clear", ring=bow)
    assert "no longer" in site.edit("restore", version="0" * 16)
    assert site.tables == before
    assert "no saved site" in site.counter.get("design/site", folder="../sites/shop")["refused"]


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_file_as_it_was_typed_takes_a_change(tmp_path, encoding, ending):
    typed = [
        'reach = [{name = "A", kind = "pipe", length_ft = 9, manning_n = 0.01, slope_pct = 1, '
        "diameter_in = 12}]",
        "[Proposal]  # café",
        'Land-Use = "Commercial"',
        'grading.path = "fg.xml"',
        'grading.layer = "FG"',
        "impervious = {Path = 'cad\\plan.dxf', layers = ['C-BLDG', 'C-PVMT']}",
    ]
    path = tmp_path / "site.toml"
    path.write_bytes(ending.join(typed).encode(encoding))
    text = SiteText(path)
    text.put("proposal.land_use", "industrial")
    text.put("proposal.grading", text.layers("proposal.grading")[0] | {"z_units": "m"})
    add_pick(text, "proposal.impervious", Pick((tmp_path / "cad/plan.dxf").resolve(), ("C-WALK",)))
    text.put_reach(text.get("reach")[0] | {"name": "B"})
    text.put("project.seeding.mix", "Invented mix")
    path.write_bytes(text.checked().encode())
    file = whole_file(path)
    assert (file.proposal.land_use, file.project.seeding.mix) == ("industrial", "Invented mix")
    assert (file.proposal.grading.layer, file.proposal.grading.z_units) == (["FG"], "m")
    assert file.proposal.impervious.layer == ["C-BLDG", "C-PVMT", "C-WALK"]
    assert [reach.name for reach in file.reach] == ["A", "B"]
    assert "# café" in path.read_text(encoding="utf-8")


def test_a_change_made_elsewhere_is_not_overwritten(site):
    with (site.folder / "site.toml").open("a") as file:
        file.write("# typed meanwhile\n")
    assert "changed elsewhere" in site.edit("set", key="project.owner", value="Invented Owner")
    site.read()
    assert site.edit("set", key="project.owner", value='A "B"\n[x]') is None
    assert site.tables["project"] == {"owner": 'A "B"\n[x]'}
    assert "# typed meanwhile" in (site.folder / "site.toml").read_text()
    (site.folder / "site.toml").write_text("[site")
    assert "TOML" in site.read()["fault"]
    assert "TOML" in site.edit("set", key="project.owner", value="Other")


@pytest.mark.slow
def test_each_field_can_be_set_and_cleared(site):
    """With no check between, since a site with every key set at once means nothing."""
    bench, samples = Workbench(site.counter.folder), {"number": 3, "date": "2027-05-15"}

    def put(key, value):
        with bench.holding("shop") as folders:
            bench.edit("shop", folders.version, as_stated(SetKey(do="set", key=key, value=value)))
        return values_in(whole_file(site.folder / "site.toml")).get(key)

    for key, field in FIELDS.items():
        if key.count(".") == 1 or key.startswith(("project.", "proposal.impervious.")):
            value = field.choices[0][0] if field.choices else samples.get(field.typed, "EPSG:7599")
            assert put(key, value) in (value, [value]), key
            assert put(key, None) is None, key


@pytest.mark.slow
def test_after_any_change_of_size_the_check_is_that_of_site(ponded):
    rng, bench = np.random.default_rng(3), Workbench(ponded.counter.folder)
    [pipe] = [each["name"] for each in ponded.shown["check"]["network"] if each["kind"] == "reach"]
    for name, outlet, key, low, high in [
        ("Pond", 0, "diameter_in", 1, 12),
        (pipe, None, "diameter_in", 8, 30),
        ("Pond", 1, "invert_ft", 892.2, 895),
        ("Pond", 0, "diameter_in", 12, 30),
    ]:
        with bench.holding("shop") as folders:
            bench.check(folders)
            value = round(rng.uniform(low, high), 1)
            edit = Resize(do="resize", name=name, outlet=outlet, key=key, value=value)
            bench.edit("shop", folders.version, edit)
        with bench.holding("shop") as folders:
            ours = bench.check(folders).analysis.result
        theirs = analyze_site(ponded.folder)
        assert ours.runoff == theirs.runoff.model_copy(update={"proposed_basins": []})
        assert (ours.findings, ours.soil_loss) == (theirs.findings, theirs.soil_loss)
    assert ponded.tables["pond"][0]["outlet"][0]["Diameter-in"] == value
    assert "# as the engineer typed it" in (ponded.folder / "site.toml").read_text()


def test_a_size_that_cannot_be_routed_is_taken_back(ponded):
    before = ponded.tables
    refusal = ponded.edit("resize", name="Pond", outlet=0, key="invert_ft", value=850)
    assert "below the pond's floor" in refusal
    assert ponded.tables == before


def test_each_part_has_its_numbers_and_its_hydrograph(ponded):
    runoff = analyze_site(ponded.folder).runoff
    for item in ponded.shown["check"]["network"]:
        part = ponded.read(item["id"])["part"]
        assert part["name"] == item["name"]
        assert all(part["charts"][0]["storms"].values())
    pond, greatest = ponded.read("node:Pond")["part"], runoff.ponds[0].storms[-1]
    peaks = [max(cfs for _, cfs in each["points"]) for each in pond["charts"][0]["storms"]["100"]]
    assert peaks == pytest.approx([greatest.inflow_cfs, greatest.outflow_cfs], abs=0.006)
    assert ponded.read("node:Gone")["part"] is None
    shapes = ponded.counter.get("design/plan", folder="shop")["pieces"]
    assert {"node:Pond", "outlet:Outlet 1"} <= {piece["part"] for piece in shapes}


@pytest.mark.slow
def test_a_file_that_changes_on_disk_is_read_again(ponded):
    peaks = ponded.shown["check"]["peaks"]
    (ponded.folder / "plan.dxf").write_bytes(
        dxf_bytes(**PLAN | {"C-PVMT": rectangle(9, 9, 235, 0)})
    )
    assert ponded.read()["check"]["peaks"] != peaks
    ponded.assert_is_that_of_site()


@pytest.mark.slow
def test_a_design_is_shown_only_while_it_follows_from_the_layout(site):
    assert "What covers the whole site now" in site.design()
    site.type_in(FACTS)
    undesigned = site.shown["version"]
    assert site.design() == ""
    assert site.shown["shown"] == "shop-design"
    assert [each["folder"] for each in site.counter.get("design/saved")] == ["shop"]
    site.assert_is_that_of_site()

    site.edit("set", key="project.owner", value="Invented Owner")
    assert site.shown["is_designed"]
    assert site.tables["project"]["owner"] == site.shown["values"]["project.owner"]
    designed = site.shown["version"]
    site.edit("roles", file="plan.dxf", layer="MYSTERY", keys=["proposal.impervious"])
    assert (site.shown["shown"], site.shown["has_old_design"]) == ("shop", True)
    site.edit("restore", version=undesigned)
    assert not site.folder.with_name("shop-design").exists()
    site.edit("restore", version=designed)
    assert site.shown["is_designed"]

    shutil.copytree(site.folder.with_name("shop-design"), site.folder.with_name("copy"))
    assert Site(site.counter, "copy").shown["shown"] == "copy"
    (site.folder / "plan.dxf").write_bytes(dxf_bytes(**PLAN | {"C-PVMT": rectangle(9, 9, 235, 0)}))
    assert not site.read()["is_designed"]
