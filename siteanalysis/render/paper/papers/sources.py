"""The files that a result was made from, in a reviewer's words."""

import re

from siteanalysis.render.paper.document import Table
from siteanalysis.schema.plan import GRADING_FILE, SHAPES_FILE
from siteanalysis.schema.result import Provenance

_ROLES = {
    "layers.dem": "Ground heights",
    "layers.regional_dem": "Regional ground heights",
    "layers.boundary": "Municipal limits",
    "layers.buildings": "Existing buildings",
    "layers.storm_sewers": "Existing storm sewers",
    "site.boundary": "Property lines",
    "site.drainage_areas": "Existing drainage areas",
    "site.flow_paths": "Existing flow paths",
    "proposal.disturbance": "Limits of disturbance",
    "proposal.impervious": "Proposed impervious area",
    "proposal.grading": "Finished grade",
    "proposal.unsorted": "Other possible work",
    "soil_loss.practice.where": "Erosion controls",
    "the outline": "Pond outlines",
    "the line": "Lines of pipes and ditches",
    "site": "Stated facts",
    "study": "Stated facts of the study",
}


def source_words(role: str) -> str:
    """Say what a file was read for."""
    key = re.sub(r"\[.*\]", "", role.partition(" of ")[0])
    return _ROLES.get(key) or key.rpartition(".")[2].replace("_", " ").capitalize()


def sources_table(provenance: Provenance) -> Table:
    """Return each of the user's files once, with all that it gave."""
    uses: dict[tuple[str, str], dict[str, None]] = {}
    for file in provenance.inputs:
        name = file.name
        if name in (SHAPES_FILE.name, GRADING_FILE.name):
            name = "The design"
        elif name.lower().endswith(".toml"):
            name = "As typed"
        uses.setdefault((name, file.sha256[:16]), {})[source_words(file.role)] = None
    rows = [["; ".join(own), *file] for file, own in uses.items()]
    columns = [("Data", None), ("Source", None), ("SHA-256 begins", None)]
    made = f"Made by siteanalysis {provenance.version}. Measured in {provenance.crs}."
    return Table("Data sources", columns, rows, made, [1.6, 1, 0])
