"""An invented lot: 400 by 400 ft of meadow that, by default, falls 4% to the south."""

import geopandas
from shapely.affinity import translate

import siteanalysis
from tests.builders import ORIGIN, Job, plane, rectangle
from tests.surface_check import all_faults, shortfalls, unmet

LOT, PAVING, BUILDING = rectangle(400, 400), rectangle(240, 180, 0, 80), rectangle(80, 50, 0, 130)


class Lot(Job):
    def __init__(self, folder, ground=None, group="C"):
        super().__init__(folder)
        self.dem(ground or plane(4), half_ft=480, cell=6)
        self.shapes("soils", rectangle(3000, 3000), hydgrp=[group], kffact=[0.28])
        self.boundary(LOT)
        self.footprint(PAVING.buffer(12, join_style="mitre"))
        self.site |= {"existing_use": "undeveloped", "existing_cover": "meadow"}
        self.site |= {"existing_impervious_sqft": 0, "cold_water": False}
        self.proposal |= {"new_impervious_sqft": None, "cut_fill_cuyd": None}
        self.proposal |= {"impervious": self.shapes("paving", PAVING), "land_use": "commercial"}
        self.brief = self.top["design"] = {"buildings": self.shapes("roofs", BUILDING)}
        self.out = folder / "out"

    def design(self):
        return siteanalysis.design_site(self.write(), self.out)

    def layer(self, name):
        shapes = geopandas.read_file(self.out / "design.gpkg", layer=name).geometry
        return translate(shapes.union_all(), -ORIGIN[0], -ORIGIN[1])

    def passes(self):
        result = self.design()
        assert shortfalls(result) == []
        assert unmet(result) == []
        assert all_faults(self.out, self.folder / "paving.gpkg") == []
        return result


def said(result):
    return " ".join([*result.warnings, *result.provenance.assumptions])
