"""Areas that go by a name: an engineer's drainage areas, and the outlines of ponds."""

from collections.abc import Collection
from dataclasses import replace

import shapely

from siteanalysis.core.geometry import polygonal
from siteanalysis.core.grid import Geometry
from siteanalysis.io.spatial.crs import CoordinateSystem
from siteanalysis.io.spatial.drawings import drawn_faces
from siteanalysis.io.spatial.labels import names_for, note_names
from siteanalysis.io.spatial.shapes import LABEL_FIELDS, areas_of, read_named
from siteanalysis.io.spatial.vectors import VectorFile
from siteanalysis.schema.layers import Named

_TO_FIELDS = ("to", "drains_to", "goes_to")


def read_drainage_areas(
    file: VectorFile, frame: CoordinateSystem, known: Collection[str] | None
) -> list[Named]:
    """Return drainage areas. In a drawing, a label that is one of the `known` names is surest.

    With None, the areas will name the outlets themselves, so every one needs a label.
    """
    areas = read_named(file, frame, "area")
    if column := file.field(None, _TO_FIELDS):
        ways = [area.values[column].strip() for area in areas_of(file, frame, [column])]
        areas = [replace(area, to=to) for area, to in zip(areas, ways, strict=True)]
    if not (file.is_drawing and areas):
        return areas
    faces = drawn_faces(file, frame, shapely.union_all([area.geometry for area in areas]))
    labels = names_for(file, frame, faces, known or ())
    names = labels if known is not None or all(labels) else [""] * len(faces)
    if unused := sorted(set(labels) - {"", *names}):
        file.log.assume(
            "unused_labels",
            f"{file.path.name}: {', '.join(map(repr, unused))} named no area of {file.role}, "
            "since not every area has a label. An area with no name joins the outlet that most of "
            "it drains to.",
        )
    if not any(labels):
        return areas
    note_names(file, names)
    return [
        Named(name, face, f"{file.path}: the area {label or number} on layer {file.source.layer}")
        for number, (name, label, face) in enumerate(zip(names, labels, faces, strict=True), 1)
    ]


def read_pond_outline(file: VectorFile, frame: CoordinateSystem, name: str) -> Geometry:
    """Return the areas of a layer that bear a pond's name or, if none does, all of them."""
    column = file.field(None, LABEL_FIELDS)
    areas = areas_of(file, frame, [column])
    names = [area.values[column] for area in areas]
    if file.is_drawing and areas[1:]:
        # A label in the middle of a pond may stand inside the line of its floor.
        whole = [shapely.Polygon(shapely.get_exterior_ring(area.geometry)) for area in areas]
        names = names_for(file, frame, whole, [name])
    own = [a for a, label in zip(areas, names, strict=True) if label.casefold() == name.casefold()]
    # A drawing's label is matched by its place, which is a guess. A column of names is not.
    if file.is_drawing and own and len(own) < len(areas):
        file.log.assume(
            "pond_chosen_by_label",
            f"Of the areas in {file.path.name}, {name} is the one with that name.",
        )
    return polygonal(shapely.union_all([area.geometry for area in own or areas]))
