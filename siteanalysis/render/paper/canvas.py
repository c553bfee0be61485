"""A page as a list of shapes and words, in inches from its lower left, for PDF and CAD alike."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import shapely
from PIL import ImageFont
from shapely.affinity import translate

from siteanalysis.core.grid import FloatArray, Geometry
from siteanalysis.errors import printable

PT_PER_IN = 72
LINE_SPACING = 1.22
# The font's reach above and below its baseline, in ems.
ASCENT, DESCENT = 0.76, 0.22
_UNITS_PER_EM = 2048
_LEFT_SHARES = {"left": 0.0, "center": 0.5, "right": 1.0}


def font_folder() -> Path:
    """Return the fonts that come with matplotlib, so that every machine has the same."""
    package = find_spec("matplotlib")
    assert package
    return Path(str(package.origin)).parent / "mpl-data" / "fonts" / "ttf"


def legible(words: str) -> str:
    """Return text without the characters that no page or XML file can hold."""
    return words if words.isprintable() else re.sub("[\ufffe\uffff]", " ", printable(words))


@cache
def _font(weight: str) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if weight == "bold" else "DejaVuSans.ttf"
    return ImageFont.truetype(str(font_folder() / name), _UNITS_PER_EM)


@cache
def _advance_em(letter: str, weight: str) -> float:
    return _font(weight).getlength(letter) / _UNITS_PER_EM


@lru_cache(8192)
def _width_em(words: str, weight: str) -> float:
    return sum(_advance_em(letter, weight) for letter in words)


def width_in(words: str, size_pt: float, weight: str = "normal") -> float:
    """Return how wide one line of text is."""
    return _width_em(words, weight) * size_pt / PT_PER_IN


def wrapped(words: str, room_in: float, size_pt: float, weight: str = "normal") -> list[str]:
    """Break text into lines that fit. Only a word that is too long for a line is broken."""
    lines = [""]
    for word in legible(words).split():
        step = len(word) if width_in(word, size_pt, weight) <= room_in else 1
        for start in range(0, len(word), step):
            piece = word[start : start + step]
            longer = lines[-1] + (piece if start or not lines[-1] else f" {piece}")
            if lines[-1] and width_in(longer, size_pt, weight) > room_in:
                lines.append(piece)
            else:
                lines[-1] = longer
    return lines


def shortened(words: str, most: int) -> str:
    """Return text of at most so many letters, which shows where it was cut."""
    return words if len(words) <= most else words[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"


def rectangle(x: float, y: float, half_x: float, half_y: float, angle_deg: float) -> Geometry:
    """Return a rectangle that is turned about its middle."""
    cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
    corners = [(-half_x, -half_y), (half_x, -half_y), (half_x, half_y), (-half_x, half_y)]
    ring = [(x + u * cos - v * sin, y + u * sin + v * cos) for u, v in corners]
    return cast(Geometry, shapely.polygons(ring))


@dataclass(frozen=True)
class Shape:
    """Areas and lines. A color is a name, "#RRGGBB" or a gray from "0" to "1".

    `linestyle` is an offset and dashes, in line widths. A `hatch` is a slash, a backslash or one of
    ``x-.o``, and more of it is denser. What `is_ground` is a plan's view of something on the site.
    """

    geometry: Geometry
    edgecolor: str = "black"
    facecolor: str = "none"
    linewidth: float = 1.0
    linestyle: tuple[float, tuple[float, ...]] | None = None
    hatch: str | None = None
    capstyle: str = "butt"
    joinstyle: str = "round"
    is_ground: bool = False


@dataclass(frozen=True)
class Text:
    """One line of words, from a point on its baseline."""

    x: float
    y: float
    words: str
    size_pt: float
    ha: Literal["left", "center", "right"] = "left"
    rotation: float = 0
    weight: str = "normal"
    style: str = "normal"
    color: str = "black"

    @property
    def start(self) -> tuple[float, float]:
        """The left end of its baseline."""
        back = width_in(self.words, self.size_pt, self.weight) * _LEFT_SHARES[self.ha]
        angle = math.radians(self.rotation)
        return self.x - back * math.cos(angle), self.y - back * math.sin(angle)

    @property
    def outline(self) -> Geometry:
        """The paper that it covers."""
        width, em = width_in(self.words, self.size_pt, self.weight), self.size_pt / PT_PER_IN
        along, up = width * (0.5 - _LEFT_SHARES[self.ha]), em * (ASCENT - DESCENT) / 2
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        x, y = self.x + along * cos - up * sin, self.y + along * sin + up * cos
        return rectangle(x, y, width / 2, em * (ASCENT + DESCENT) / 2, self.rotation)


class Paper:
    """A page. Each shape lies over those before it, and the words over all."""

    def __init__(self, width_in: float, height_in: float) -> None:
        self.width_in, self.height_in = width_in, height_in
        self.shapes: list[Shape] = []
        self.texts: list[Text] = []

    def draw(self, shape: Geometry, **style: Any) -> None:
        """Draw the areas and lines of a shape, in the style of a `Shape`."""
        if not shape.is_empty:
            self.shapes.append(Shape(shape, **style))

    def line(self, *points: tuple[float, float] | FloatArray, **style: Any) -> None:
        """Draw a line through some points."""
        self.draw(shapely.LineString(np.array(points)), **style)

    def write(
        self, x: float, y: float, words: str, size_pt: float, va: str = "top", **style: Any
    ) -> None:
        """Write lines of text, by default with their upper left at a point."""
        lines, em = words.split("\n"), size_pt / PT_PER_IN
        between = (len(lines) - 1) * LINE_SPACING
        first = {"top": -ASCENT, "center": between / 2 - 0.32, "bottom": between + DESCENT}[va]
        angle = math.radians(style.get("rotation", 0))
        for number, line in enumerate(lines):
            up = (first - number * LINE_SPACING) * em
            at = x - up * math.sin(angle), y + up * math.cos(angle)
            if line.strip():
                self.texts.append(Text(*at, legible(line), size_pt, **style))

    def arrow(self, tail: FloatArray, head: FloatArray, head_in: float, **style: Any) -> None:
        """Draw an arrow with a solid head."""
        along = (head - tail) / np.hypot(*(head - tail)) * head_in
        side = along[::-1] * (0.3, -0.3)
        self.line(tail, head - along / 2, **style)
        tip = shapely.Polygon([head, head - along + side, head - along - side])
        self.draw(tip, facecolor=style.get("edgecolor", "black"), linewidth=0)

    def paste(self, other: "Paper", x: float, y: float) -> None:
        """Lay another paper on this one, with its lower left at a point."""
        self.texts += [replace(text, x=text.x + x, y=text.y + y) for text in other.texts]
        self.shapes += [
            replace(shape, geometry=translate(shape.geometry, x, y), is_ground=False)
            for shape in other.shapes
        ]
