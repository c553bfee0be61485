"""The keys of a site file that the design view can set, and how each is asked."""

import datetime
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from siteanalysis.app.questions import QUESTIONS, YES_NO, FormField
from siteanalysis.errors import InputError
from siteanalysis.schema.design_edits import SetKey, Value
from siteanalysis.schema.project import Prices, Project, Seeding
from siteanalysis.schema.proposal import SiteFile
from siteanalysis.workflows.workbench.roles import ROLES, SURFACES

_LONG = ("legal_description", "description", "surfacing", "traffic", "waters", "borings")
_LONG_WORDS = {f"project.{key}" for key in (*_LONG, "oil_and_grease")}
_PER = {"each": "$ each", "ft": "$ a ft", "sqft": "$ a sq ft", "sqyd": "$ a sq yd"}
_PER |= {"cuft": "$ a cu ft", "cuyd": "$ a cu yd"}


def _number(label: str, unit: str, question: str = "") -> FormField:
    return FormField(label, question or label, unit=unit)


_FILES = {
    "settings.crs": FormField(
        "Drawings' EPSG code",
        "What coordinate system are the drawings in?",
        help="Dane County's, in feet, is EPSG:7599.",
        typed="line",
    ),
    **{
        f"{key}.z_units": FormField(
            f"{ROLES[key]} is in",
            "What unit are its heights in?",
            [("ft", "Feet"), ("m", "Meters")],
        )
        for key in SURFACES
    },
    "site.parcel_ids": FormField("Parcel numbers, if no property line is drawn", "", typed="line"),
    "proposal.drives.width_ft": _number("Drives' width", "ft"),
    "proposal.trenches.width_ft": _number("Trenches' width", "ft"),
    "proposal.trenches.depth_ft": _number("Trenches' depth", "ft"),
}
_OF_EACH_LAYER = {
    "islands": FormField("inner outlines", "", [(True, "Left out"), (False, "Part of the area")]),
    "hidden_shapes": FormField(
        "hidden shapes", "", [("keep", "They count"), ("drop", "They do not")]
    ),
}
_READING = {
    f"{key}.{option}": replace(field, label=f"{role}: {field.label}")
    for key, role in ROLES.items()
    for option, field in _OF_EACH_LAYER.items()
    if key not in (*SURFACES, "proposal.unsorted", "design.keep_clear")
}
_STEERING = {
    "design.practice": FormField(
        "Kind of practice",
        "What kind of basin is wanted?",
        [
            ("wet", "Wet pond"),
            ("dry", "Dry basin"),
            ("infiltration", "Infiltration basin"),
            ("bioretention", "Bioretention"),
            ("buried", "Buried storage"),
        ],
    ),
    "design.off_site_outfall": FormField("Outfall may leave the lot", "", YES_NO),
    "design.start": FormField("First day of work", "", typed="date"),
    "design.private_well_ft": _number("Nearest private well", "ft"),
    "design.community_well_ft": _number("Nearest community well", "ft"),
    "design.fuelling": FormField("Vehicles are fuelled here", "", YES_NO),
}
_MORE_FACTS = {
    "proposal.disturbance_complete": FormField("The limits hold all of the work", "", YES_NO),
    "practices.depth_to_bedrock_ft": _number("Depth to rock", "ft"),
    "practices.depth_to_water_table_ft": _number("Depth to the water table", "ft"),
    "practices.thermal": FormField("How runoff is cooled", "", typed="text"),
    "practices.oil_treatment_cuft": _number("Treated for oil and grease", "cu ft"),
    "practices.impervious_to_pervious_pct": _number("Paving that drains to grass", "%"),
}


def _of_table(heading: str, table: type[BaseModel]) -> dict[str, FormField]:
    """Return a field for each key that has a title."""
    fields = {}
    for name, info in table.model_fields.items():
        key, field = f"{heading}.{name}", FormField(info.title or "", "", typed="line")
        if table is Prices:
            field = replace(field, typed="number", unit=_PER[name.rpartition("_")[2]])
        elif name.endswith("_per_acre"):
            field = replace(field, typed="number")
        elif name in ("start", "end"):
            field = replace(field, typed="date")
        elif key in _LONG_WORDS:
            field = replace(field, typed="text")
        if info.title:
            fields[key] = field
    return fields


GROUPS: dict[str, dict[str, FormField]] = {
    "files": _FILES,
    "reading": _READING,
    "facts": {str(fact): field for fact, field in QUESTIONS.items()} | _MORE_FACTS,
    "steering": _STEERING,
    "project": _of_table("project", Project),
    "seeding": _of_table("project.seeding", Seeding),
    "prices": _of_table("project.prices", Prices),
}
FIELDS = {key: field for group in GROUPS.values() for key, field in group.items()}
# A file has a word for having no exemption, where it has none for any other fact.
FIELDS["proposal.exemption"] = GROUPS["facts"]["proposal.exemption"] = replace(
    QUESTIONS["proposal.exemption"],
    choices=[
        (value or "none", words) for value, words in QUESTIONS["proposal.exemption"].choices or []
    ],
)


def values_in(file: SiteFile) -> dict[str, Any]:
    """Return each field that is stated. One that is more than the page can show is only named."""
    values = {}
    for key in FIELDS:
        value: Any = file
        for name in key.split("."):
            is_set = isinstance(value, BaseModel) and name in value.model_fields_set
            value = getattr(value, name) if is_set else None
        if is_set and value is None:
            value = "none" if key == "proposal.exemption" else None
        if isinstance(value, BaseModel | dict):
            value = "As in the site file"
        if value is not None:
            values[key] = value.isoformat() if isinstance(value, datetime.date) else value
    return values


def as_stated(edit: SetKey) -> SetKey:
    """Return a change as the file will hold it, if its field can take it. So none names a file."""
    field = FIELDS.get(edit.key)
    if field and edit.value is None:
        return edit
    if field is None or not _fits(field, edit.value):
        raise InputError("That is not a value that this page can give.")
    if edit.key == "settings.crs":
        code = re.fullmatch(r"(?i)\s*(?:EPSG\W*)?(\d{4,6})\s*", str(edit.value))
        if code is None:
            raise InputError("Give the coordinate system by its EPSG code, as EPSG:7599.")
        return edit.model_copy(update={"value": f"EPSG:{code[1]}"})
    if edit.key == "site.parcel_ids":
        return edit.model_copy(update={"value": re.split(r"\s*[,;]\s*", str(edit.value))})
    if field.typed == "date":
        with suppress(ValueError):
            return edit.model_copy(update={"value": datetime.date.fromisoformat(str(edit.value))})
    return edit


def _fits(field: FormField, value: Value) -> bool:
    if field.choices:
        return value in [choice for choice, _ in field.choices]
    return isinstance(value, int | float if field.typed == "number" else str)
